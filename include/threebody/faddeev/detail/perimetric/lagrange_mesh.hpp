#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include <threebody/faddeev/detail/basis/algebra.hpp>
#include <threebody/faddeev/trimer_grid.hpp>
#include <threebody/numerics/dense.hpp>
#include <threebody/numerics/quadrature.hpp>

namespace threebody::faddeev::detail {

/// The points lie evenly in s, where x = scale sinh(v) and v = thinning sinh(s / thinning). The
/// first step spreads them geometrically where the forces have died out. The second thins them
/// further, because a tail needs fewer for each factor of e than a core does.
inline constexpr double thinning = 2;

/// s at x.
[[nodiscard]] inline double stretched(double x, double scale) {
    return thinning * std::asinh(std::asinh(x / scale) / thinning);
}

/// The length of a grid in s.
[[nodiscard]] inline double span(const PerimetricGrid& grid) {
    return stretched(grid.outer, grid.scale) - stretched(grid.inner, grid.scale);
}

/// The kinetic energy along one coordinate is about this times its squared wave number, and is
/// exactly so for a particle far from a pair.
inline constexpr double free_metric = 3;

/// The energy of such a particle, if a quarter of its wavelength fills the box.
[[nodiscard]] inline double quarter_wave_energy(const PerimetricGrid& grid) {
    return free_metric * std::pow(std::numbers::pi / (2 * grid.outer), 2);
}

/// One perimetric coordinate on a Lagrange-Legendre mesh; see Baye, Phys. Rep. 565, 1 (2015).
/// Functions vanish at the outer end, and at the inner one unless it is 0: there the triangle is a
/// straight line, and the metric needs no boundary condition.
///
/// s is an arc cosine of the Gauss points t, which undoes most of their crowding at the ends
/// (Kosloff and Tal-Ezer).
class LagrangeMesh {
public:
    explicit LagrangeMesh(const PerimetricGrid& grid)
        : grid_(grid),
          first_(stretched(grid.inner, grid.scale)),
          span_(span(grid)),
          opening_(grid.inner > 0 ? wall_angle
                                  : std::clamp(face_width / span_, wall_angle, largest_angle)),
          gauss_(size()),
          nodes_(size()),
          weights_(size()),
          norms_(size()),
          slopes_(size(), size()) {
        Vector stretch(size());  // dx / dt
        for (Index i = 0; const auto& [t, weight] : gauss_rule(static_cast<int>(size()))) {
            gauss_[i] = t;
            nodes_[i] = coordinate(t);
            stretch[i] = rate(nodes_[i]) * span_ / angles() * cosines() / (2 * std::sin(angle(t)));
            weights_[i] = weight * stretch[i];
            ++i;
        }
        for (Index i = 0; i < size(); ++i) {
            norms_[i] = envelope(gauss_[i], nodes_[i]);
            for (Index j = 0; j < size(); ++j) norms_[i] *= j == i ? 1 : gauss_[i] - gauss_[j];
        }
        for (Index i = 0; i < size(); ++i) {
            // The logarithmic derivative by t of function i: of its envelope, and then of each
            // factor.
            double own = 1 / (gauss_[i] - 1) + (grid.inner > 0 ? 1 / (gauss_[i] + 1) : 0) -
                         stretch[i] / (nodes_[i] + grid.scale);
            for (Index j = 0; j < size(); ++j) {
                if (j == i) continue;
                own += 1 / (gauss_[i] - gauss_[j]);
                slopes_(i, j) = norms_[i] / norms_[j] / (gauss_[i] - gauss_[j]) / stretch[i];
            }
            slopes_(i, i) = own / stretch[i];
        }
    }

    [[nodiscard]] const PerimetricGrid& grid() const { return grid_; }
    [[nodiscard]] Index size() const { return static_cast<Index>(grid_.points); }
    [[nodiscard]] const Vector& nodes() const { return nodes_; }
    [[nodiscard]] const Vector& weights() const { return weights_; }
    /// The derivative of Lagrange function j at node i.
    [[nodiscard]] const Matrix& slopes() const { return slopes_; }

    /// About the distance of the nodes near x, apart from their crowding at the ends.
    [[nodiscard]] double spacing(double x) const {
        return rate(x) * span_ / static_cast<double>(size());
    }

    /// x at a value of t from -1 to 1.
    [[nodiscard]] double coordinate(double t) const {
        const double s = first_ + span_ * (angle(t) - opening_) / angles();
        return grid_.scale * std::sinh(thinning * std::sinh(s / thinning));
    }

    /// t at x.
    [[nodiscard]] double reference(double x) const {
        const double turned = angles() * (stretched(x, grid_.scale) - first_) / span_;
        return 2 * (std::cos(opening_) - std::cos(opening_ + turned)) / cosines() - 1;
    }

    /// All the Lagrange functions at x.
    [[nodiscard]] Vector values(double x) const {
        if (x < grid_.inner || x > grid_.outer) return Vector::Zero(size());
        const double t = reference(x);
        Vector result = envelope(t, x) * norms_.cwiseInverse();
        double left = 1;
        double right = 1;
        for (Index i = 1; i < size(); ++i) {
            result[i] *= left *= t - gauss_[i - 1];
            result[size() - 1 - i] *= right *= t - gauss_[size() - i];
        }
        return result;
    }

private:
    // The arc cosine is singular at these angles from the ends, which adds an error of
    // exp(-2 angle points) times the density there. At a wall there is hardly any density.
    static constexpr double wall_angle = 0.2;
    static constexpr double largest_angle = 0.9;
    /// In s. Next to x = 0 a wave is a function of sqrt(x), which crowded points suit.
    static constexpr double face_width = 1.3;

    /// dx / ds.
    [[nodiscard]] double rate(double x) const {
        return std::hypot(grid_.scale, x) * std::hypot(1.0, std::asinh(x / grid_.scale) / thinning);
    }

    [[nodiscard]] double angles() const { return std::numbers::pi - wall_angle - opening_; }
    [[nodiscard]] double cosines() const { return std::cos(opening_) + std::cos(wall_angle); }
    [[nodiscard]] double angle(double t) const {
        return std::acos(std::cos(opening_) - (t + 1) * cosines() / 2);
    }

    /// The functions are polynomials in t times this. Its fall cancels the growth of the volume
    /// far out, where the quadrature would otherwise bind false levels.
    [[nodiscard]] double envelope(double t, double x) const {
        return (1 - t) * (grid_.inner > 0 ? 1 + t : 1) / (x + grid_.scale);
    }

    PerimetricGrid grid_;
    double first_;    ///< s at the inner end
    double span_;     ///< of s
    double opening_;  ///< the angle at the inner end
    Vector gauss_;
    Vector nodes_;
    Vector weights_;
    Vector norms_;  ///< Lagrange function j is a product over the other nodes, divided by this
    Matrix slopes_;
};

/// A function on the product of three meshes, as a matrix with the first coordinate along its
/// columns. This applies a matrix, from the right, to each of the three.
template <class T>
[[nodiscard]] MatrixOf<T> along_all_axes(MatrixOf<T> cube, const MatrixOf<T>& matrix) {
    for (int axis = 0; axis < 3; ++axis) {
        const Eigen::Map<const MatrixOf<T>> lines(cube.data(), matrix.rows(),
                                                  cube.size() / matrix.rows());
        cube = inner_products(lines, matrix);  // this also makes the next axis the first
    }
    cube.resize(matrix.cols(), matrix.cols() * matrix.cols());
    return cube;
}

}  // namespace threebody::faddeev::detail
