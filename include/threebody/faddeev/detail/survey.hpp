#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

#include <threebody/faddeev/detail/panels.hpp>
#include <threebody/faddeev/detail/rules.hpp>
#include <threebody/faddeev/pair_potential.hpp>

namespace threebody::faddeev::detail {

/// Nothing is resolved beyond this many ranges: a longer scattering length counts as infinite.
inline constexpr double horizon = 1e11;

/// The scales of U = V m / hbar^2, found without knowing its units, and meshes that suit them.
/// The potential must outlive it.
class Survey {
public:
    struct Point {
        double r;
        double u;

        [[nodiscard]] double strength() const { return r * r * u; }
    };

    /// A repulsive core is levelled off where a wave has fallen by exp(-opacity) in it. The higher
    /// the core, the slower Faddeev's equation converges.
    Survey(const PairPotential& potential, double opacity) : potential_(&potential) {
        require(potential.v && potential.hbar2_over_m > 0 && std::isfinite(potential.hbar2_over_m),
                "a pair potential needs a function, and a positive hbar2_over_m");
        scan();
        level_core(opacity);
        find_scales();
        Edges seeds{core_};
        for (int step = 0; seeds.back() < end_; ++step)
            seeds.push_back(step == 0 ? inner_
                                      : seeds.back() *
                                            (seeds.back() < 64 * range_ ? std::numbers::sqrt2 : 2));
        seeds.back() = end_;
        for (std::size_t i = 0; i < potential.knots.size() && potential.knots[i] < end_; i += 32)
            seeds.push_back(potential.knots[i]);
        std::erase_if(seeds, [&](double r) { return r <= 0 || r < core_; });
        std::ranges::sort(seeds);
        panels_ = smooth_panels(*this, seeds, potential.knots);
        pins_ = find_jumps(panels_);
    }

    /// U(r).
    [[nodiscard]] double operator()(double r) const { return raw(std::max(r, core_)); }

    /// U is smooth on each, and negligible beyond the last.
    [[nodiscard]] const Edges& panels() const { return panels_; }
    /// Radii that should be edges of elements.
    [[nodiscard]] const Edges& pins() const { return pins_; }
    /// Where U ends in effect: outside it, a wave of zero energy is nearly straight.
    [[nodiscard]] double range() const { return range_; }
    [[nodiscard]] double hbar2_over_m() const { return potential_->hbar2_over_m; }

    [[nodiscard]] bool has_core() const { return core_ > 0; }

    /// Near the minimum of U.
    [[nodiscard]] Point bottom() const { return std::ranges::min(scan_, {}, &Point::u); }

    /// The radius beyond which r^power |U| stays below `level`.
    [[nodiscard]] double reach(double level, int power = 2) const {
        for (std::size_t i = scan_.size() - 1; i-- > 0;) {
            const double size = std::abs(scan_[i].u);
            if (size > 0 && std::pow(scan_[i].r, power) * size > level) return scan_[i + 1].r;
        }
        return inner_;
    }

    /// Whether U falls faster than 1/r^power.
    [[nodiscard]] bool falls_faster_than(int power) const {
        const auto weight = [&](const Point& p) {
            return std::pow(p.r / range_, power) * std::abs(p.u);
        };
        return weight(scan_.back()) <= 0.5 * weight(scan_[scan_.size() - 9]);
    }

    enum class Coordinate : unsigned char { pair, spectator };

    /// A first mesh of this length. Elements span about `phase` radians, and where U is weak they
    /// grow by `ratio`. The spectator moves as fast as a pair does in any well further out. If the
    /// `lowest` pair level is given, the mesh follows only the motion near it.
    [[nodiscard]] Edges mesh(Coordinate coordinate, double length, double ratio, double phase,
                             double lowest = 0) const {
        const double most = lowest < 0 ? 9 * std::abs(lowest - bottom().u)
                                       : std::numeric_limits<double>::infinity();
        Edges guide{0};
        for (std::size_t i = 1; i <= panels_.size() && guide.back() < length; ++i) {
            const double low = guide.back();
            const double high = i < panels_.size() ? std::min(panels_[i], length) : length;
            const int parts = high - low > 0.05 * high && low < 8 * range_ ? 4 : 1;
            for (int k = 1; k <= parts; ++k) guide.push_back(std::lerp(low, high, 1.0 * k / parts));
        }
        std::vector<double> counts(guide.size() - 1);
        double fastest = 0;
        for (std::size_t i = counts.size(); i-- > 0;) {
            const double middle = std::midpoint(guide[i], guide[i + 1]);
            double u = middle > wall_ && middle < end_ ? raw(middle) : 0;
            if (u < 0) u = u < 0.03 * lowest ? std::max(u, -most) : 0;
            fastest = std::max(fastest, -u * std::min(1.0, std::pow(middle / well_, 2)));
            const double wave_number =
                std::sqrt(coordinate == Coordinate::pair ? std::abs(u) : fastest);
            counts[i] = std::log((guide[i + 1] + inner_) / (guide[i] + inner_)) / std::log(ratio) +
                        wave_number * (guide[i + 1] - guide[i]) / phase;
        }
        require(std::reduce(counts.begin(), counts.end()) < 20'000,
                "the potential is too strong: a wave turns through more than the limit of ",
                20'000 * phase,
                " radians in it. Are hbar^2/m and the potential in the same units?");
        Edges pins = coordinate == Coordinate::pair ? pins_ : Edges{};
        if (!pins.empty() && wall_ > 0) pins.insert(std::ranges::lower_bound(pins, wall_), wall_);
        return distribute(guide, counts, pins);
    }

private:
    /// An infinite wall is given a height that moves it by a billionth of its radius.
    [[nodiscard]] double raw(double r) const {
        return std::min(potential_->v(r) / potential_->hbar2_over_m, 1e18 / (r * r));
    }

    void scan() {
        Edges radii;
        for (int quarter = -280; quarter < 280; ++quarter)
            radii.push_back(std::exp2(quarter / 4.0));
        const auto regular = std::ssize(radii);
        std::ranges::copy_if(potential_->knots, std::back_inserter(radii),
                             [](double r) { return r > 0; });
        std::inplace_merge(radii.begin(), radii.begin() + regular, radii.end());
        for (const double r : radii) scan_.push_back({r, raw(r)});
        // Formulas with a damping factor end in infinity times zero.
        while (!scan_.empty() && std::isnan(scan_.back().u)) scan_.pop_back();
        require(scan_.size() > 9, "the potential is not a number");
        const double far = std::abs(scan_.back().strength());
        require(
            far < 1e-9 || (far < 1e9 && far < 1.01 * std::abs(scan_[scan_.size() - 9].strength())),
            "the potential does not go to zero: it must fall off at least like 1/r^2");

        // A formula may fail deep inside its core, as Buckingham's does, where no wave can feel it.
        const auto broken = std::find_if(scan_.rbegin(), scan_.rend(), [&](const Point& p) {
            return !(p.strength() > (&p == scan_.data() ? -0.2 : -1e12));
        });
        if (broken == scan_.rend()) return;
        double depth = 0;
        auto point = scan_.rbegin();
        for (; point != broken && depth < 30; ++point)
            depth = point->u > 0 ? depth + std::sqrt(point->u) * (point->r - (point + 1)->r) : 0;
        require(depth >= 30,
                "the potential is not a number, or so attractive that the pair collapses, at r = ",
                broken->r);
        scan_.erase(scan_.begin(), point.base());
        core_ = scan_.front().r;
    }

    void level_core(double opacity) {
        const auto outside = std::ranges::find_if(scan_, [](const Point& p) { return p.u <= 0; });
        if (outside == scan_.begin()) return;
        const auto last = std::find_if(std::reverse_iterator(outside), scan_.rend(),
                                       [](const Point& p) { return p.strength() > 0.1; });
        if (last == scan_.rend() || last == scan_.rbegin()) return;
        const double least = std::max(core_, std::ranges::find_if(scan_, [](const Point& p) {
                                                 return p.strength() > 0.1;
                                             })->r);
        double r = last.base()->r;
        double step = 0.05 * r;
        for (double depth = 0; depth < opacity;) {
            if (r < least) {
                if (depth < 12) wall_ = 0;
                return;
            }
            const double wave_number = std::sqrt(std::max(0.0, raw(r - step)));
            if (wave_number * step > 0.4 && step > 1e-14 * r) {
                step /= 2;
                continue;
            }
            depth += step * std::midpoint(wave_number, std::sqrt(std::max(0.0, raw(r))));
            r -= step;
            if (depth < 12) wall_ = r;
            step = std::min(1.5 * step, 0.05 * r);
        }
        core_ = r;
        const double height = raw(r);
        for (Point& point : scan_) point.u = point.r < r ? height : point.u;
    }

    void find_scales() {
        const auto size = [](const Point& p) { return std::abs(p.strength()); };
        const double peak = size(std::ranges::max(scan_, {}, size));
        if (peak == 0) return;
        const double level = std::min(peak / 2, 0.5);
        wall_ = std::max(wall_, core_);
        inner_ = std::max(wall_, std::ranges::find_if(scan_, [&](const Point& p) {
                                     return size(p) >= level;
                                 })->r);
        // A 1/r^2 tail never ends; its range is where it sets in.
        range_ =
            size(scan_.back()) > 1e-3 * level ? 4 * inner_ : std::max(inner_, reach(level / 2));
        well_ =
            std::ranges::min(scan_, {}, [](const Point& p) { return p.u * std::pow(p.r, 1.5); }).r;
        well_ = std::clamp(well_, inner_, range_);
        end_ = std::clamp(reach(1e-17 * peak * std::pow(range_, 3) / std::max(1.0, peak), 5),
                          range_, 10 * horizon * range_);
    }

    const PairPotential* potential_;
    std::vector<Point> scan_;
    double core_ = 0;   ///< U is level inside
    double wall_ = 0;   ///< inside it, a mesh need not follow the fall of a wave
    double inner_ = 1;  ///< where U begins to bend a wave
    double well_ = 1;   ///< where its attraction acts most
    double range_ = 1;
    double end_ = 1;
    Edges panels_;
    Edges pins_;
};

}  // namespace threebody::faddeev::detail
