#pragma once

#include <functional>

#include <threebody/numerics/ieee.hpp>

namespace threebody {

/// Is told the finished share of a job, from 0 to 1, on the thread that started the job. It may
/// throw to stop the job. A job that cannot know its share says `unknown_share` until it ends.
using Progress = std::function<void(double)>;

inline constexpr double unknown_share = 0;

namespace numerics {

inline void report(const Progress& progress, double share = unknown_share) {
    if (progress) progress(share);
}

/// For a stage that takes a job from one known share to another. It refers to `whole`.
[[nodiscard]] inline Progress stage_of(const Progress& whole, double from, double to) {
    return [&whole, from, to](double share) { report(whole, from + share * (to - from)); };
}

/// For a stage whose share of the job is not known. It refers to `whole`.
[[nodiscard]] inline Progress unknown_stage_of(const Progress& whole) {
    return [&whole](double /*share*/) { report(whole); };
}

}  // namespace numerics

}  // namespace threebody
