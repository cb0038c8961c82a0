#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <threebody/faddeev/detail/field.hpp>

namespace threebody::faddeev::detail {

/// Where a plane is too coarse for its states. It predicts each element's share of the relative
/// error of an energy from the kinetic energy in the element's highest polynomial.
class Roughness {
public:
    /// The plane must outlive it.
    explicit Roughness(const Plane& plane)
        : plane_(&plane),
          x_(Vector::Zero(plane.x.elements())),
          y_(Vector::Zero(plane.y.elements())) {}

    void include(const Matrix& coefficients, double energy) {
        Vector across = Vector::Zero(x_.size());
        Vector along = Vector::Zero(y_.size());
        for (Index w = 0; w < plane_->waves; ++w) {
            across += highest(plane_->x, plane_->wave(coefficients, w));
            along += highest(plane_->y, plane_->wave(coefficients, w).transpose());
        }
        // It is empirical, and only steers: the stated error is a measured change.
        constexpr double error_per_energy = 0.3;
        const double scale = error_per_energy / (-energy * coefficients.squaredNorm());
        x_ = x_.cwiseMax(scale * across);
        y_ = y_.cwiseMax(scale * along);
    }

    [[nodiscard]] double error() const { return x_.sum() + y_.sum(); }

    /// A plane on which the predicted error is `goal`, and is spread evenly. No element grows.
    [[nodiscard]] Plane refined(double goal, const Edges& pins) const {
        // An element's share falls with this power of its width.
        constexpr double power = 2 * degree - 1;
        constexpr double most_parts = 3;  // of one element, as far as the prediction holds
        const double effort = x_.array().pow(1 / power).sum() + y_.array().pow(1 / power).sum();
        const double density = std::pow(effort / goal, 1 / (power - 1));
        const auto refine = [&](const Axis& axis, const Vector& shares, const Edges& kept) {
            std::vector<double> counts;
            for (const double share : shares)
                counts.push_back(std::clamp(density * std::pow(share, 1 / power), 1.0, most_parts));
            return Axis(distribute(axis.edges(), counts, kept));
        };
        return {refine(plane_->x, x_, pins), refine(plane_->y, y_, {}), plane_->waves};
    }

private:
    /// For each element of the axis, which runs along the columns.
    template <class Coefficients>
    [[nodiscard]] static Vector highest(const Axis& axis, const Coefficients& coefficients) {
        Vector result(axis.elements());
        for (Index e = 0; e < axis.elements(); ++e) {
            Vector top = Vector::Zero(coefficients.rows());
            for (Index i = 0; i < order; ++i) {
                if (const Index node = axis.index(e, i); node >= 0)
                    top += element().top[i] / axis.roots()[node] * coefficients.col(node);
            }
            result[e] = degree * order * top.squaredNorm() / axis.half(e);
        }
        return result;
    }

    const Plane* plane_;
    Vector x_;
    Vector y_;
};

}  // namespace threebody::faddeev::detail
