#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include <threebody/extrapolate/isu.hpp>
#include <threebody/extrapolate/results.hpp>
#include <threebody/extrapolate/trained_networks.hpp>
#include <threebody/numerics/compiled.hpp>

// All the methods of extrapolation, and the recommended value, in one call.

namespace threebody::extrapolate {

struct ExtrapolationOptions {
    std::set<Method> methods{all_methods.begin(), all_methods.end()};

    /// The infrared method needs it. In the s shell it sharpens the recommended value.
    std::optional<Nucleus> nucleus{};
    double least_cutoff = default_least_cutoff;  ///< of the naive infrared fit, in MeV

    /// If empty, as many as take a few seconds, and at most 3000. The paper has 200,000.
    std::optional<std::size_t> isu_networks{};
    Selection isu_window = paper_isu_window;
    bool paper_cuts = false;  ///< leaves out ISU's settling cut
    std::uint64_t seed = 0;   ///< of ISU

    TrainingOptions training{};
};

/// Applies the chosen methods to a table; the recommended value is in `recommended.estimate`.
/// Without a cache it trains the networks that it needs, which by default takes a few core-minutes.
/// A table that does not suit a method is no error: that method's result says what it lacks.
[[nodiscard]] THREEBODY_HEAVY Extrapolation
extrapolate_table(const BasisTable& table, const ExtrapolationOptions& options = {},
                  const Callbacks& callbacks = {}, const Progress& progress = {});

/// `extrapolate_table` for many tables, with networks that are trained or loaded only once.
class Extrapolator {
public:
    THREEBODY_HEAVY explicit Extrapolator(const ExtrapolationOptions& options = {},
                                          const Callbacks& callbacks = {});

    [[nodiscard]] THREEBODY_HEAVY Extrapolation operator()(const BasisTable& table,
                                                           const Progress& progress = {});

    /// The results for the table cut off at each of its last `count` Nmax, in ascending order.
    [[nodiscard]] THREEBODY_HEAVY std::vector<Extrapolation> by_nmax(const BasisTable& table,
                                                                     std::size_t count,
                                                                     const Progress& progress = {});

private:
    ExtrapolationOptions options_;
    Callbacks callbacks_;
    TrainedNetworks networks_;
};

}  // namespace threebody::extrapolate

#ifndef THREEBODY_COMPILED
#include <threebody/extrapolate/impl/extrapolation.hpp>
#endif
