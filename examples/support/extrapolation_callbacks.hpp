#pragma once

#include <nlohmann/json.hpp>

#include <threebody/extrapolate/callbacks.hpp>

namespace support {

/// The cache, the MPI ranks and progress bars, for an extrapolation. Under MPI, only the root may
/// choose a method other than ISU, since only it may use the cache.
[[nodiscard]] threebody::extrapolate::Callbacks extrapolation_callbacks();

/// All the options, with the user's own tables as checksums.
[[nodiscard]] nlohmann::json training_json(const threebody::extrapolate::TrainingOptions& options);

}  // namespace support
