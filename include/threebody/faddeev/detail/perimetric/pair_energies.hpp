#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <utility>
#include <vector>

#include <boost/math/special_functions/chebyshev.hpp>

#include <threebody/faddeev/detail/basis/axis.hpp>
#include <threebody/faddeev/detail/perimetric/lagrange_mesh.hpp>
#include <threebody/faddeev/detail/potential/analyzed_potential.hpp>

namespace threebody::faddeev::detail {

/// The first Chebyshev coefficients of r U(r) in the variable t of a mesh. The integrals follow the
/// panels of U, so they miss no detail.
template <class Function>
[[nodiscard]] std::vector<double> chebyshev_series(const Function& u, const Edges& smooth_between,
                                                   const LagrangeMesh& mesh, std::size_t terms) {
    constexpr double pi = std::numbers::pi;
    Edges panels{0};  // in theta, where t = -cos(theta)
    for (const double r : smooth_between) {
        if (r > mesh.grid().inner && r < mesh.grid().outer)
            panels.push_back(
                std::max(panels.back(), std::acos(std::clamp(-mesh.reference(r), -1.0, 1.0))));
    }
    panels.push_back(pi);
    // On each element the last term turns by pi, so polynomials follow it.
    const Axis axis(distribute({0, pi}, {static_cast<double>(terms)}));
    std::vector<double> series(terms);
    for (Index e = 0; e < axis.elements(); ++e) {
        Nodal moments = Nodal::Zero();
        axis.for_points(e, panels, [&](double theta, double weight, const Nodal& polynomials) {
            const double r = mesh.coordinate(-std::cos(theta));
            if (r > 0) moments += weight * r * u(r) * polynomials;
        });
        for (Index i = 0; i < order; ++i) {
            const double t = -std::cos(axis.edge(e) + axis.half(e) * (1 + element().nodes[i]));
            double lower = t;
            double value = 1;
            for (double& coefficient : series) {
                coefficient += 2 / pi * moments[i] * value;
                lower = std::exchange(value, 2 * t * value - lower);
            }
        }
    }
    return series;
}

/// Whether U changes its form within less than the spacing of a mesh.
[[nodiscard]] inline bool has_fine_detail(const AnalyzedPotential& pair, const LagrangeMesh& mesh) {
    // Two panels may be this narrow by chance, but not three in a row.
    const Edges& panels = pair.panels();
    for (std::size_t i = 3; i < panels.size() && panels[i] < mesh.grid().outer; ++i) {
        if (panels[i] - panels[i - 3] < mesh.spacing(panels[i]) && panels[i] > mesh.spacing(0))
            return true;
    }
    return false;
}

/// U without the detail that is too fine for a mesh.
///
/// Samples of a kink, a thin shell or the rounding noise of a table would make the energies jump
/// from mesh to mesh. A low-pass filter keeps the integral of U with every density that the mesh
/// can hold. The arguments must outlive the result.
[[nodiscard]] inline std::function<double(double)> filtered(const AnalyzedPotential& pair,
                                                            const LagrangeMesh& mesh) {
    // The mesh integrates polynomials up to about twice its size, so the filter's edge lies at that
    // degree. The edge is an erfc whose width is 1 / `sharpness` of it, cut off after `tail`
    // widths.
    constexpr double degree_per_point = 2.2;
    constexpr double sharpness = 4.5;
    constexpr double tail = 3.5;
    // A core would ring into the well, so what exceeds this many depths is sampled as it is.
    constexpr double highest = 30;
    const double height = highest * std::max(-pair.bottom().u, std::pow(pair.range(), -2));
    const auto bounded = [=](double u) { return u > 0 ? height * std::tanh(u / height) : u; };

    const double edge = degree_per_point * static_cast<double>(mesh.size());
    std::vector<double> series =
        chebyshev_series([&](double r) { return bounded(pair(r)); }, pair.panels(), mesh,
                         static_cast<std::size_t>(edge * (1 + tail / sharpness)));
    for (double k = 0; double& coefficient : series)
        coefficient *= std::erfc(sharpness * (k++ / edge - 1)) / std::erfc(-sharpness);
    return [=, &pair, &mesh](double r) {
        const double u = pair(r);
        return u - bounded(u) +
               boost::math::chebyshev_clenshaw_recurrence(series.data(), series.size(),
                                                          mesh.reference(r)) /
                   r;
    };
}

/// U at the distances (x_i + x_j) / 2 of a mesh.
[[nodiscard]] inline Matrix pair_energies(const AnalyzedPotential& pair, const LagrangeMesh& mesh) {
    const std::function<double(double)> u =
        has_fine_detail(pair, mesh) ? filtered(pair, mesh) : std::cref(pair);
    Matrix result(mesh.size(), mesh.size());
    for (Index i = 0; i < mesh.size(); ++i) {
        for (Index j = 0; j <= i; ++j)
            result(i, j) = result(j, i) = u((mesh.nodes()[i] + mesh.nodes()[j]) / 2);
    }
    return result;
}

}  // namespace threebody::faddeev::detail
