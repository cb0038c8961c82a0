#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <threebody/ml/random.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/search/arrays.hpp>
#include <threebody/search/grid_shape.hpp>
#include <threebody/search/savitzky_golay.hpp>

namespace threebody::search {

/// The random numbers of one potential.
struct PotentialDraw {
    static constexpr ml::Index max_walk = 20;

    double knot;  ///< the middle node of Algorithm 1, as a share of the range from r = 1 inwards
    std::array<double, 3> heights;  ///< its three values, descending, for a range of 12
    Eigen::VectorXd walk;           ///< the 2 to 20 values of Algorithm 2

    [[nodiscard]] static PotentialDraw from(ml::Random random) {
        PotentialDraw draw{random.uniform(0.3, 0.7), {}, {}};
        for (double& height : draw.heights) height = random.uniform(0, 7.5);
        std::ranges::sort(draw.heights, std::greater{});
        draw.walk.setOnes(static_cast<ml::Index>(2 + random.index(max_walk - 1)));
        for (ml::Index i = 1; i < draw.walk.size(); ++i)
            draw.walk[i] = draw.walk[i - 1] + random.uniform(-0.5, 0.5);
        return draw;
    }
};

/// Random scaled potentials: Algorithms 1 and 2, multiplied as in Eq. (54). On another grid than
/// the paper's, the filter windows scale with the steps, and the heights with the range.
class PotentialGenerator {
public:
    static constexpr std::size_t max_steps = 100'000;

    THREEBODY_HEAVY explicit PotentialGenerator(const GridShape& shape = {});

    [[nodiscard]] THREEBODY_HEAVY Eigen::VectorXd operator()(const PotentialDraw& draw) const;

    /// The potentials numbered from `first` on, as rows, on all threads. Each depends only on the
    /// seed and its number.
    template <class Real = float>
    [[nodiscard]] Array<Real> rows(std::size_t count, std::uint64_t seed, std::size_t first = 0,
                                   const Progress& progress = {}) const {
        auto array = Array<Real>::from_shape({count, static_cast<std::size_t>(steps_)});
        const ml::Random root(seed);
        constexpr std::size_t block = 32;
        const auto draw_rows = [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                Eigen::Map<Eigen::Matrix<Real, Eigen::Dynamic, 1>>(&array(i, 0), steps_) =
                    (*this)(PotentialDraw::from(root.stream(first + i))).template cast<Real>();
            }
        };
        numerics::parallel_blocks(count, block, draw_rows, progress);
        return array;
    }

private:
    ml::Index steps_;
    double height_scale_;
    Eigen::ArrayXd depths_;  ///< -ln r over the range
    SavitzkyGolay short_filter_;
    std::vector<Eigen::MatrixXd> long_range_;
};

}  // namespace threebody::search

#ifndef THREEBODY_COMPILED
#include <threebody/search/impl/random_potentials.hpp>
#endif
