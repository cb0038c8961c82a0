#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <threebody/ml/random.hpp>
#include <threebody/numerics/spline.hpp>
#include <threebody/search/arrays.hpp>
#include <threebody/search/grid_shape.hpp>
#include <threebody/search/savitzky_golay.hpp>

namespace threebody::search {

/// The random numbers of one potential.
struct PotentialDraw {
    double knot;  ///< the middle node of Algorithm 1, as a share of the range from r = 1 inwards
    std::array<double, 3> heights;  ///< its three values, descending, for a range of 12
    Eigen::VectorXd walk;           ///< the 2 to 20 values of Algorithm 2

    [[nodiscard]] static PotentialDraw from(ml::Random random) {
        PotentialDraw draw{random.uniform(0.3, 0.7), {}, {}};
        for (double& height : draw.heights) height = random.uniform(0, 7.5);
        std::ranges::sort(draw.heights, std::greater{});
        draw.walk.setOnes(static_cast<ml::Index>(2 + random.index(19)));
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

    explicit PotentialGenerator(const GridShape& shape = {})
        : steps_(checked_steps(shape)),
          height_scale_(shape.log_range / 12),
          depths_(Eigen::ArrayXd::LinSpaced(steps_, 1, 0)),
          short_filter_(window(0.6)) {
        // Algorithm 2 is linear in its walk, so its spline and both filters fold into one matrix.
        const SavitzkyGolay filter(window(0.1));
        const Eigen::ArrayXd radii = (-shape.log_range * depths_).exp();
        for (ml::Index count = 2; count <= 20; ++count) {
            Eigen::MatrixXd basis = numerics::quadratic_interpolation(count, radii);
            for (ml::Index i = 0; i < count; ++i) basis.col(i) = filter(filter(basis.col(i)));
            long_range_.push_back(std::move(basis));
        }
    }

    [[nodiscard]] Eigen::VectorXd operator()(const PotentialDraw& draw) const {
        // Three nodes make the quadratic spline a single parabola.
        const auto [inner, middle, outer] = draw.heights;
        const double slope = (middle - outer) / draw.knot;
        const double bend = (inner - middle) / (1 - draw.knot) - slope;
        Eigen::VectorXd values = outer + depths_ * (slope + bend * (depths_ - draw.knot));
        sort_descending(values);
        values = short_filter_(values);
        sort_descending(values);
        const Eigen::VectorXd long_range =
            long_range_.at(static_cast<std::size_t>(draw.walk.size() - 2)) * draw.walk;
        const double last = values[steps_ - 1];
        values.array() = height_scale_ * (values.array() - last) * long_range.array();
        return values;
    }

    /// The potentials numbered from `first` on, as rows, on all threads. Each depends only on the
    /// seed and its number.
    template <class Real = float>
    [[nodiscard]] Array<Real> rows(std::size_t count, std::uint64_t seed,
                                   std::size_t first = 0) const {
        auto array = Array<Real>::from_shape({count, static_cast<std::size_t>(steps_)});
        const ml::Random root(seed);
        numerics::parallel_blocks(count, 32, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                Eigen::Map<Eigen::Matrix<Real, Eigen::Dynamic, 1>>(&array(i, 0), steps_) =
                    (*this)(PotentialDraw::from(root.stream(first + i))).template cast<Real>();
            }
        });
        return array;
    }

private:
    static ml::Index checked_steps(const GridShape& shape) {
        numerics::require(shape.steps >= 9 && shape.steps <= max_steps,
                          "random potentials need 9 to ", max_steps, " steps, not ", shape.steps);
        numerics::require(shape.log_range > 0 && shape.log_range <= 100,
                          "random potentials need a range of ln r in (0, 100], not ",
                          shape.log_range);
        return static_cast<ml::Index>(shape.steps);
    }

    [[nodiscard]] ml::Index window(double share) const {
        return std::max<ml::Index>(5, std::lround(share * static_cast<double>(steps_) / 2) * 2 + 1);
    }

    /// The values consist of a few monotonic runs, which are merged.
    static void sort_descending(Eigen::VectorXd& values) {
        double* const begin = values.data();
        double* const end = begin + values.size();
        double* sorted = std::is_sorted_until(begin, end, std::greater{});
        for (int run = 0; sorted != end; ++run) {
            if (run == 8) {
                std::sort(begin, end, std::greater{});
                return;
            }
            double* next = std::is_sorted_until(sorted, end);
            std::reverse(sorted, next);
            next = std::is_sorted_until(sorted, end, std::greater{});
            std::inplace_merge(std::upper_bound(begin, sorted, *sorted, std::greater{}), sorted,
                               next, std::greater{});
            sorted = next;
        }
    }

    ml::Index steps_;
    double height_scale_;
    Eigen::ArrayXd depths_;  ///< -ln r over the range
    SavitzkyGolay short_filter_;
    std::vector<Eigen::MatrixXd> long_range_;
};

}  // namespace threebody::search
