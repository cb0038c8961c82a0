#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <threebody/faddeev/detail/basis/jacobi_grid.hpp>

namespace threebody::faddeev::detail {

/// The a posteriori error indicator that steers the refinement of a grid. It predicts each
/// element's share of the relative error of an energy from the kinetic energy in the element's
/// highest polynomial.
class ErrorIndicator {
public:
    /// The grid must outlive it.
    explicit ErrorIndicator(const JacobiGrid& grid)
        : grid_(&grid), x_(grid.x.edges().size() - 1), y_(grid.y.edges().size() - 1) {}

    /// Raises each element's share to what this state gives it.
    void include(const Matrix& coefficients, double energy) {
        // It is empirical, and only steers: the stated error is a measured change.
        constexpr double error_per_energy = 0.3;
        const double scale = error_per_energy / (-energy * coefficients.squaredNorm());
        Shares of_x(x_.size());
        Shares of_y(y_.size());
        for (Index w = 0; w < grid_->waves; ++w) {
            const Matrix wave = grid_->wave(coefficients, w);
            add_top_energies(grid_->x, wave, of_x);
            add_top_energies(grid_->y, wave.transpose(), of_y);
        }
        for (std::size_t e = 0; e < x_.size(); ++e) x_[e] = std::max(x_[e], scale * of_x[e]);
        for (std::size_t e = 0; e < y_.size(); ++e) y_[e] = std::max(y_[e], scale * of_y[e]);
    }

    /// The predicted relative error.
    [[nodiscard]] double error() const { return sum_of_powers(1); }

    /// A grid on which the predicted error is `goal`, and is spread evenly. No element grows.
    [[nodiscard]] JacobiGrid refined(double goal, const Edges& jumps) const {
        // An element's share falls with this power of its width.
        constexpr double power = 2 * degree - 1;
        constexpr double most_parts = 3;  // of one element, as far as the prediction holds
        const double effort = sum_of_powers(1 / power);
        const double density = std::pow(effort / goal, 1 / (power - 1));
        const auto refine = [&](const Axis& axis, const Shares& shares, const Edges& kept) {
            std::vector<double> counts;
            for (const double share : shares)
                counts.push_back(std::clamp(density * std::pow(share, 1 / power), 1.0, most_parts));
            return Axis(distribute(axis.edges(), counts, kept));
        };
        return {refine(grid_->x, x_, jumps), refine(grid_->y, y_, {}), grid_->waves};
    }

private:
    using Shares = std::vector<double>;  ///< one for each element of an axis

    [[nodiscard]] double sum_of_powers(double power) const {
        double sum = 0;
        for (const double share : x_) sum += std::pow(share, power);
        for (const double share : y_) sum += std::pow(share, power);
        return sum;
    }

    /// Adds the kinetic energy in the highest polynomial of each element. The coefficients have a
    /// column for each node of the axis.
    static void add_top_energies(const Axis& axis, const Matrix& coefficients, Shares& energies) {
        for (Index e = 0; double& energy : energies) {
            Vector top = Vector::Zero(coefficients.rows());
            for (Index i = 0; i < order; ++i) {
                if (const Index node = axis.index(e, i); node >= 0)
                    top += element().top[i] / axis.roots()[node] * coefficients.col(node);
            }
            energy += degree * order * top.squaredNorm() / axis.half(e++);
        }
    }

    const JacobiGrid* grid_;
    Shares x_;
    Shares y_;
};

}  // namespace threebody::faddeev::detail
