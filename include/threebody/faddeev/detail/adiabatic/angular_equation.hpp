#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <numbers>
#include <vector>

#include <threebody/faddeev/detail/adiabatic/shift_invert.hpp>
#include <threebody/faddeev/detail/basis/axis.hpp>
#include <threebody/faddeev/detail/potential/analyzed_potential.hpp>

namespace threebody::faddeev::detail {

/// The angular part of [KM] Eq. (10) at one hyperradius. The pair is at r = sqrt(2) R sin(alpha).
/// Its eigenvalues are nu^2 = lambda + 4.
class AngularEquation {
public:
    struct Solution {
        std::vector<double> lambda;  ///< the lowest, ascending; none if the iteration failed
        /// The error indicator of each element: the largest share of a channel's nu^2 that its
        /// highest polynomial has.
        std::vector<double> indicators;
    };

    /// The potential must outlive it.
    AngularEquation(const AnalyzedPotential& analyzed, double radius, std::size_t channels)
        : analyzed_(&analyzed),
          longest_(std::numbers::sqrt2 * radius),
          channels_(channels),
          panels_(angles(analyzed.panels())),
          fixed_edges_(angles(analyzed.jumps())) {
        // At alpha = 0, K takes the function at pi/3, and its value is most accurate at an edge.
        fixed_edges_.insert(std::ranges::lower_bound(fixed_edges_, pi / 3), pi / 3);
    }

    /// The pair's mesh, with enough elements for the free channels too.
    [[nodiscard]] Edges first_mesh() const {
        constexpr double ratio = 3;
        constexpr double phase = 3.5;
        constexpr double elements_per_channel = 0.6;  // in a radian; channel j has 2j radians in it
        const Edges pair =
            angles(analyzed_->mesh(AnalyzedPotential::Coordinate::pair, longest_, ratio, phase));
        Edges background;
        std::ranges::set_union(pair, fixed_edges_, std::back_inserter(background));
        std::vector<double> counts;
        for (std::size_t i = 1; i < background.size(); ++i) {
            const auto above = std::ranges::lower_bound(pair, background[i]);
            counts.push_back((background[i] - background[i - 1]) *
                             std::max(1 / (above[0] - above[-1]),
                                      1 + elements_per_channel * static_cast<double>(channels_)));
        }
        return divided(background, counts);
    }

    /// A mesh with about counts[i] elements in place of element i.
    [[nodiscard]] Edges divided(const Edges& mesh, const std::vector<double>& counts) const {
        return distribute(mesh, counts, fixed_edges_);
    }

    /// The tolerance is that of the iteration, relative to |lambda| + 4.
    [[nodiscard]] Solution solve(const Edges& mesh, double tolerance) const {
        const Axis axis(mesh);
        const double least = least_repulsion(axis);
        // The nodal rule overstates the norm of an element's highest polynomial twofold. Integrated
        // exactly, a high plateau would therefore have false levels halfway up. So it is added as
        // a multiple of the identity.
        Band potential =
            axis.multiplication([&](double alpha) { return scaled(alpha) - least; }, panels_);
        potential.row(0).array() += least;
        const Band local = axis.kinetic() + potential;
        const Matrix matrix = to_dense(local) + times_band(exchange(axis), potential).transpose();
        // sin(4 alpha) is an eigenvector for every potential, since 1 + K annihilates it.
        const Vector spurious =
            axis.roots().cwiseProduct((4 * axis.nodes()).array().sin().matrix()).normalized();
        const std::vector<Eigenpair> pairs = ShiftInvertArnoldi(matrix, spurious, tolerance)
                                                 .lowest(channels_, floor(local, potential, least),
                                                         axis.roots().cwiseQuotient(axis.nodes()));

        Solution solution{{}, std::vector<double>(mesh.size() - 1)};
        for (const Eigenpair& pair : pairs) {
            solution.lambda.push_back(pair.value - 4);
            for (Index e = 0; double& indicator : solution.indicators)
                indicator = std::max(indicator, top_share(axis, pair, e++));
        }
        return solution;
    }

private:
    using Eigenpair = ShiftInvertArnoldi::Eigenpair;
    static constexpr double pi = std::numbers::pi;

    /// The angles of those radii that a pair can reach, and then pi/2.
    [[nodiscard]] Edges angles(const Edges& radii) const {
        constexpr double sliver = 1e-6;  // of the longest distance; no element is left so near it
        Edges result;
        for (const double r : radii) {
            if (r < (1 - sliver) * longest_) result.push_back(std::asin(r / longest_));
        }
        result.push_back(pi / 2);
        return result;
    }

    /// 2 R^2 U.
    [[nodiscard]] double scaled(double alpha) const {
        return longest_ * longest_ * (*analyzed_)(longest_ * std::sin(alpha));
    }

    /// The minimum of 2 R^2 U if the pair is repelled at every angle, or else 0.
    [[nodiscard]] double least_repulsion(const Axis& axis) const {
        double least = scaled(pi / 2);
        for (const double alpha : axis.nodes()) least = std::min(least, scaled(alpha));
        return std::max(least, 0.0);
    }

    /// The energy in the highest polynomial of an element, relative to the eigenvalue.
    [[nodiscard]] static double top_share(const Axis& axis, const Eigenpair& pair, Index e) {
        const double top = element().top.dot(axis.values(pair.vector, e));
        const double size = ShiftInvertArnoldi::size(pair.value);
        return top * top * (degree * order / (axis.half(e) * size) + axis.half(e) / degree);
    }

    /// The transpose of K, which integrates from |pi/3 - alpha| to pi/2 - |pi/6 - alpha|.
    [[nodiscard]] static Matrix exchange(const Axis& axis) {
        Matrix result = Matrix::Zero(axis.size(), axis.size());
        for (Index i = 0; const double alpha : axis.nodes()) {
            const Axis::Place from = axis.place(std::abs(pi / 3 - alpha));
            const Axis::Place to = axis.place(pi / 2 - std::abs(pi / 6 - alpha), from.element);
            for (Index e = from.element; e <= to.element; ++e) {
                Nodal integrals = element().weights;
                if (e == from.element || e == to.element) {
                    integrals.setZero();
                    for_gauss_points(order / 2, e == from.element ? from.at : -1,
                                     e == to.element ? to.at : 1, [&](double at, double weight) {
                                         integrals += weight * element().values(at);
                                     });
                }
                axis.add_to(&result(0, i), e,
                            4 / std::numbers::sqrt3 * axis.half(e) * axis.roots()[i] * integrals);
            }
            ++i;
        }
        return result;
    }

    /// A value below all nu^2. With S-waves, the three pairs together are no deeper than one pair
    /// with a third of the kinetic energy. And 1 + K is at least 3/5, but for the spurious mode.
    [[nodiscard]] static double floor(const Band& local, const Band& potential, double least) {
        constexpr double margin = 4;  // the lowest nu^2 of free motion
        const Band tripled = local + 2 * potential;
        double shift = -2 * margin;
        while (std::isfinite(shift) && BandFactors(tripled, shift).count() > 0) shift *= 2;
        return shift - margin + least / 2;
    }

    const AnalyzedPotential* analyzed_;
    double longest_;  ///< the pair distance at alpha = pi/2
    std::size_t channels_;
    Edges panels_;
    Edges fixed_edges_;
};

}  // namespace threebody::faddeev::detail
