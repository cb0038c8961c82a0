#pragma once

#include <cstddef>

#include <threebody/faddeev/trimer_types.hpp>
#include <threebody/progress.hpp>

// The trimer solver takes a minute to compile, so the programs share one copy of it.

namespace support {

namespace faddeev = threebody::faddeev;

/// `faddeev::trimers`.
[[nodiscard]] faddeev::Trimers solve_trimers(const faddeev::PairPotential& potential,
                                             const faddeev::TrimerOptions& options,
                                             const threebody::Progress& progress = {});

/// `faddeev::tune_three_body`.
[[nodiscard]] faddeev::TunedForce solve_tuned(const faddeev::PairPotential& potential,
                                              const faddeev::TrimerOptions& options, double energy,
                                              std::size_t level,
                                              const threebody::Progress& progress);

}  // namespace support
