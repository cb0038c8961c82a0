#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <type_traits>
#include <vector>

#include <threebody/faddeev/detail/kernel/interpolator.hpp>
#include <threebody/faddeev/detail/kernel/legendre.hpp>
#include <threebody/faddeev/detail/kernel/tiled_component.hpp>

namespace threebody::faddeev::detail {

/// The other two Faddeev components, projected on the waves of the first at chosen points. With
/// tan(alpha) = x / y, this is the operator K of [KM] Eq. (10), extended to higher waves:
///
///     (K phi)_l = 4 / sqrt(3) sum_l' int p_l(u) p_l'(u') phi_l'(x', y') d alpha'
///
/// along an arc of constant R, where p_l = sqrt(2l + 1) P_l.
class Exchange {
public:
    enum class Part : unsigned char {
        whole,
        upper,  ///< only alpha' > alpha: half of the symmetric kernel, and smooth in alpha
    };

    /// Adds a point. The number of quadrature points on its arc grows with `arc_density`, which is
    /// 1 or a little more.
    void add(const JacobiGrid& grid, double x, double y, double arc_density,
             Part part = Part::whole) {
        constexpr double sine = std::numbers::sqrt3 / 2;
        const double radius = std::sqrt(x * x + y * y);
        // The arc runs from (x0, y0) to (x1, y1).
        double x0 = std::abs(sine * y - x / 2);
        double y0 = sine * x + y / 2;
        const double x1 = sine * y + x / 2;
        const double y1 = std::abs(sine * x - y / 2);
        if (part == Part::upper && x0 < x) {
            x0 = x;
            y0 = y;
        }
        Axis::Place in_x = grid.x.place(x0);
        Axis::Place in_y = grid.y.place(y0);
        // About the number of elements that the arc crosses.
        const auto position = [](const Axis::Place& place) {
            return static_cast<double>(place.element) + std::min(place.at, 1.0) / 2;
        };
        const double crossed = position(grid.x.place(x1, in_x.element)) - position(in_x) +
                               position(in_y) - position(grid.y.place(y1, in_y.element));
        if (!(x1 > x0 && x0 < grid.x.length() && y1 < grid.y.length())) {
            arcs_.push_back({0, 0});
            return;
        }
        // An empirical degree for a polynomial that follows the component along the arc: more for
        // each element, and for the oscillation of the highest wave. Waves above it get nothing.
        const auto l_max = static_cast<double>(2 * (grid.waves - 1));
        const double oscillation = l_max * std::min(1.0, 1.5 * std::min(x / y, y / x));
        const double needed =
            arc_density * (3 + 5 * std::sqrt(std::abs(crossed)) + 2 * crossed) + 0.7 * oscillation;
        const Index waves = std::min(grid.waves, static_cast<Index>(needed / 2) + 1);
        const Index packs = std::min<Index>(
            max_gauss_points / lanes, (static_cast<Index>(needed / 2) + waves + lanes - 1) / lanes);
        arcs_.push_back({packs, waves});

        // The quadrature is that of Gauss in t, the tangent of half the angle from the arc's start.
        const double last = (x1 * y0 - y1 * x0) / (radius * radius + x1 * x0 + y1 * y0);
        const std::vector<QuadraturePoint>& rule = gauss_rule(static_cast<int>(packs * lanes));
        for (std::size_t first = 0; first < rule.size(); first += lanes) {
            const V t = mad(gather<V>(&rule[first].at, 2), V(last / 2), V(last / 2));
            const V inverse = V(1.0) / mad(t, t, V(1.0));
            const V cos = (V(1.0) - t * t) * inverse;
            const V sin = (t + t) * inverse;
            const V other_x = mad(V(x0), cos, V(V(y0) * sin));
            const V other_y = V(y0) * cos - V(x0) * sin;
            Pack& pack = packs_.emplace_back();
            const V gap = (other_x - V(sine * y)) * (other_x + V(sine * y)) - V(x * x / 4);
            const V other_gap =
                V(x * x) - other_x * other_x * V(0.25) - other_y * other_y * V(0.75);
            const auto bounded = [](const V& u) { return smaller(larger(u, V(-1.0)), V(1.0)); };
            store(pack.u.data(), bounded(gap / V(sine * x * y)));
            store(pack.other_u.data(), bounded(other_gap / (V(sine) * other_x * other_y)));
            store(pack.weight.data(),
                  V(gather<V>(&rule[first].weight, 2) * inverse * V(2 * last / sine)));
            store(pack.x.data(), other_x);
            store(pack.y.data(), other_y);
            for (std::size_t i = 0; i < lanes; ++i) {
                in_x = grid.x.place(pack.x[i], in_x.element);
                in_y = grid.y.place(pack.y[i], in_y.element);
                pack.cell[i] = static_cast<int>(grid.cell(in_x.element, in_y.element));
                pack.x[i] = std::min(in_x.at, 1.0);
                pack.y[i] = std::min(in_y.at, 1.0);
            }
        }
    }

    /// K phi, with a row for each point and a column for each wave.
    template <class T>
    [[nodiscard]] Matrix apply(const TiledComponent<T>& component, Index waves) const {
        Matrix result = Matrix::Zero(std::ssize(arcs_), waves);
        // The iterations are in single precision, and there S-waves gain from a loop of known
        // length.
        if constexpr (std::is_same_v<T, float>) {
            if (waves == 1) {
                integrate(component, std::integral_constant<Index, 1>(), result);
                return result;
            }
        }
        integrate(component, waves, result);
        return result;
    }

private:
    /// Four quadrature points, or as many as a register holds.
    using V = Lanes<double, std::max(1, 4 / packet_size<double>)>;
    static constexpr int lanes = static_cast<int>(lane_count<V>);
    using Line = std::array<double, lanes>;

    /// Quadrature points of one arc, one on each lane.
    struct Pack {
        Line x;  ///< x' within its element
        Line y;  ///< y' within its element
        Line u;
        Line other_u;  ///< u'
        Line weight;
        std::array<int, lanes> cell;
    };

    /// How many packs a point has, and how many waves get a share of its integral.
    struct Arc {
        Index packs;
        Index waves;
    };

    template <class T, class Waves>
    THREEBODY_KERNEL void integrate(const TiledComponent<T>& component, Waves waves,
                                    Matrix& result) const {
        const Interpolator<T> interpolate;
        std::array<std::array<T, lanes>, max_waves> harmonics;
        std::array<V, max_waves> sums;
        const Pack* pack = packs_.data();
        for (Index point = 0; const Arc& arc : arcs_) {
            const Index filled = std::min<Index>(arc.waves, waves);
            std::fill_n(sums.begin(), filled, V(0.0));
            for (const Pack* end = pack + arc.packs; pack != end; ++pack) {
                for_even_legendre(load<V>(pack->other_u.data()), waves, [&](Index w, const V& p) {
                    std::ranges::copy(unpack<double>(p),
                                      harmonics[static_cast<std::size_t>(w)].begin());
                });
                Line values;
                THREEBODY_UNROLL
                for (std::size_t s = 0; s < lanes; ++s) {
                    values[s] = interpolate(
                        component.tiles(pack->cell[s]), pack->x[s], pack->y[s], waves,
                        [&](Index w) { return harmonics[static_cast<std::size_t>(w)][s]; });
                }
                const V weighted = gather<V>(values.data(), 1) * load<V>(pack->weight.data());
                for_even_legendre(load<V>(pack->u.data()), filled, [&](Index w, const V& p) {
                    V& sum = sums[static_cast<std::size_t>(w)];
                    sum = mad(weighted, p, sum);
                });
            }
            for (Index w = 0; w < filled; ++w)
                result(point, w) = total(sums[static_cast<std::size_t>(w)]);
            ++point;
        }
    }

    std::vector<Arc> arcs_;
    std::vector<Pack> packs_;
};

}  // namespace threebody::faddeev::detail
