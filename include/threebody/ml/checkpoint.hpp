#pragma once

#include <functional>

#include <threebody/numerics/ieee.hpp>

namespace threebody::ml {

/// How a long job is saved and resumed. A job that starts from a state that it saved, with the same
/// arguments, ends in the same bits as one that was never stopped.
template <class State>
struct Checkpoint {
    // With `start{}`, g++ 12 wrongly warns the callers of an uninitialized read.
    State start = State();                     ///< empty for a new job
    std::function<void(const State&)> save{};  ///< if set, it is called after each step
};

}  // namespace threebody::ml
