#pragma once

#include <cstddef>

// xtensor 0.26 moved its headers. Test for the new place: with both versions installed, the old
// path would mix them.
#if __has_include(<xtensor/containers/xtensor.hpp>)
#include <xtensor/containers/xtensor.hpp>
#else
#include <xtensor/xtensor.hpp>
#endif

#include <threebody/ml/rows.hpp>

namespace threebody::search {

/// A data set with one row for each item, such as a scaled potential.
template <class Real = float>
using Array = xt::xtensor<Real, 2>;

/// The same numbers as `ml` reads them, without a copy.
template <class Real>
[[nodiscard]] Eigen::Map<const ml::Rows<Real>> as_rows(const Array<Real>& array) {
    return {array.data(), static_cast<ml::Index>(array.shape(0)),
            static_cast<ml::Index>(array.shape(1))};
}

}  // namespace threebody::search
