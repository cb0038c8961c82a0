#pragma once

#include <stdexcept>
#include <string>

#include <threebody/numerics/ieee.hpp>

namespace threebody {

/// The status of a result. Every result that can miss its tolerance derives from it.
struct Outcome {
    /// Why the tolerance was not met, or empty. After a failure, the rest of the result is the best
    /// that was reached.
    std::string failure{};

    [[nodiscard]] bool converged() const { return failure.empty(); }
};

/// An iteration has not converged. A call whose result is an `Outcome` turns this into its
/// `failure`; only a call that returns bare numbers lets it through.
struct NotConverged : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace threebody
