#pragma once

#include <vector>

#include <threebody/extrapolate/estimate.hpp>
#include <threebody/numerics/compiled.hpp>

namespace threebody::extrapolate {

/// The mean and deviation of the Gaussian whose distribution function fits that of the values in
/// least squares. Like a fit to their histogram it follows the peak and not a heavy tail, but it
/// needs no bins. Throws NotConverged if the fit does not end.
[[nodiscard]] THREEBODY_HEAVY Estimate fit_gaussian(std::vector<double> values);

}  // namespace threebody::extrapolate

#ifndef THREEBODY_COMPILED
#include <threebody/extrapolate/impl/gaussian_fit.hpp>
#endif
