#pragma once

#include <functional>
#include <vector>

#include <threebody/extrapolate/basis_table.hpp>

namespace test {

/// A function at the even Nmax from 2, and at hw from 10 in steps of 2.5.
inline threebody::extrapolate::BasisTable tabulate(
    const std::function<double(int, double)>& value, int last_nmax, double last_hw = 30,
    threebody::extrapolate::Observable observable = threebody::extrapolate::Observable::energy) {
    std::vector<threebody::extrapolate::Point> points;
    for (int nmax = 2; nmax <= last_nmax; nmax += 2) {
        for (int i = 4; 2.5 * i <= last_hw; ++i)
            points.push_back({nmax, 2.5 * i, value(nmax, 2.5 * i)});
    }
    return {points, observable};
}

}  // namespace test
