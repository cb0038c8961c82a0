#pragma once

#include <cstddef>

#include <threebody/faddeev/trimer.hpp>
#include <threebody/numerics/compiled.hpp>

namespace threebody::faddeev {

/// The trimers with a tuned three-body force. It has a failure too if the energy was not reached.
struct TunedForce : Trimers {
    double strength = 0;  ///< the factor on the given force
};

/// Finds the factor on `options.three_body` that puts a level, counted from 0, at this energy, to
/// within the tolerance. The given force must be nowhere negative.
[[nodiscard]] THREEBODY_HEAVY TunedForce tune_three_body(const PairPotential& potential,
                                                         const TrimerOptions& options,
                                                         double energy, std::size_t level = 0,
                                                         const Progress& progress = {});

}  // namespace threebody::faddeev

#ifndef THREEBODY_COMPILED
#include <threebody/faddeev/impl/three_body_force.hpp>
#endif
