#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/equation.hpp>
#include <threebody/random.hpp>

// The levels of the equation on one plane. As the energy rises, an eigenvalue of the kernel passes
// 1 at each level, so the eigenvalues above 1 count the levels below.

namespace threebody::faddeev::detail {

struct State {
    double energy;
    Matrix coefficients;  ///< on the nodes
};

/// Whether two states on one plane are one and the same.
[[nodiscard]] inline bool is_same(const State& a, const State& b) {
    return std::abs(a.coefficients.cwiseProduct(b.coefficients).sum()) >
           0.99 * a.coefficients.norm() * b.coefficients.norm();
}

/// A state interpolated to a plane with at least as many waves.
[[nodiscard]] inline State transferred(const State& state, const Plane& from, const Plane& to) {
    const Matrix across = from.x.transfer_to(to.x).transpose();
    const Matrix along = from.y.transfer_to(to.y);
    State result{state.energy, Matrix::Zero(to.y.size(), to.waves * to.x.size())};
    parallel_for(static_cast<std::size_t>(from.waves), [&](std::size_t wave) {
        const auto w = static_cast<Index>(wave);
        to.wave(result.coefficients, w) = along * Matrix(from.wave(state.coefficients, w) * across);
    });
    return result;
}

/// The most vectors in a Krylov space: 300, or what fits into 600 MB.
[[nodiscard]] inline Index krylov_limit(const Equation& equation) {
    return std::min<Index>(300, 150'000'000 / equation.plane().size());
}

/// The kernel's leading eigenvalues at one energy, in descending order.
class Spectrum {
public:
    /// It grows a Krylov space until settled(pairs) accepts the first `count` pairs. `hint` holds
    /// nodal coefficients that are close to their vectors, or nothing.
    template <class Settled>
    Spectrum(const Equation& equation, double energy, std::size_t count, const Matrix& hint,
             Settled settled)
        : equation_(&equation),
          energy_(energy),
          scales_(equation.scales(energy)),
          space_([this](const Amplitudes& x) { return equation_->kernel(x, scales_); }, start(hint),
                 krylov_limit(equation)),
          pairs_(arnoldi(space_, count, settled)) {
        if (pairs_.empty()) throw Stalled("the count of the levels did not settle");
    }
    Spectrum(const Spectrum&) = delete;
    Spectrum& operator=(const Spectrum&) = delete;
    ~Spectrum() = default;

    [[nodiscard]] double operator[](std::size_t index) const { return pairs_.at(index).value; }

    [[nodiscard]] State state(std::size_t index) const {
        return combined(pairs_.at(index).coefficients);
    }

    /// An estimate of how fast the logarithm of an eigenvalue rises with the energy.
    [[nodiscard]] double slope(std::size_t index) const {
        return space_.combine(pairs_.at(index).coefficients)
            .cwiseProduct(scales_.reshaped())
            .squaredNorm();
    }

    /// A hint for the spectrum at a nearby energy.
    [[nodiscard]] Matrix hint() const {
        Vector sum = Vector::Zero(space_.size());
        for (const Ritz& pair : pairs_) sum += pair.coefficients;
        return combined(sum).coefficients;
    }

private:
    [[nodiscard]] State combined(const Vector& coefficients) const {
        return {energy_, equation_->to_nodes(space_.combine(coefficients), scales_)};
    }

    /// It is partly random, so that it holds every state.
    [[nodiscard]] Amplitudes start(const Matrix& hint) const {
        const Plane& plane = equation_->plane();
        Random random(1);
        Amplitudes noise(plane.size());
        for (Index k = 0; k < noise.size(); ++k) {
            const Index wave = k / (plane.x.size() * plane.y.size());
            noise[k] = static_cast<float>(random.uniform(-1, 1)) /
                       static_cast<float>((1 + wave) * (1 + wave));
        }
        noise = equation_->kernel(noise, scales_).normalized();
        if (hint.size() == 0) return noise;
        return equation_->to_modes(hint, scales_.cwiseInverse()).normalized() + 0.02F * noise;
    }

    const Equation* equation_;
    double energy_;
    RoughMatrix scales_;
    Krylov<float> space_;
    std::vector<Ritz> pairs_;
};

struct Census {
    std::size_t levels;
    double margin;  ///< how far below 1 the next eigenvalue lies, if the levels are all counted
};

/// Counts the levels below an energy, up to `most`.
[[nodiscard]] inline Census census(const Equation& equation, double energy, std::size_t most) {
    Census result{};
    const Spectrum spectrum(equation, energy, most, {}, [&](const std::vector<Ritz>& pairs) {
        result = {};
        for (const auto& [value, residual, vector] : pairs) {
            if (residual > 0.15 * std::max(std::abs(value - 1), 1e-3)) return false;
            result.margin = std::max(0.0, 1 - value);
            if (value < 1) break;
            ++result.levels;
        }
        return true;
    });
    return result;
}

/// Finds the levels one after another from the lowest, well enough for `polish`.
class Locator {
public:
    /// `depth` is a guess at how far the lowest level lies below the threshold. A `care` below 1
    /// tightens all the tests.
    Locator(const Equation& equation, double depth, double care = 1)
        : equation_(&equation), care_(care), at_(std::log(depth)) {}

    /// The next level, which must exist. This is the secant method for the logarithm of its
    /// eigenvalue against that of its depth, kept within a bracket.
    [[nodiscard]] State next() {
        double low = std::log(1e-3 * equation_->resolution());
        double high = index_ == 0 ? std::numeric_limits<double>::infinity() : at_ + 1;
        double before = at_;
        double excess = -gap_;
        double low_excess = 0;  // at `low`, once it has been there
        for (int step = 0; step < 60; ++step) {
            if (index_ > 0 || step > 0) {
                before = at_;
                at_ += excess > 0 ? std::log1p(std::expm1(excess) / slope_)
                                  : std::max(excess / slope_, -7.0);
                // Above 1, an eigenvalue is quicker to find.
                at_ -= 0.05 * care_ * std::min(1.0, gap_ / slope_);
                if (!(at_ > low && at_ < high) ||
                    (std::isfinite(high) &&
                     (step > 12 || (excess < 0 && low_excess > 0 && gap_ < -excess))))
                    at_ = std::midpoint(low, high);
            }
            const Spectrum spectrum(
                *equation_, equation_->threshold() - std::exp(at_), index_ + 2, hint_,
                [&](const std::vector<Ritz>& pairs) { return is_clear(pairs); });
            hint_ = spectrum.hint();
            const auto log = [&](std::size_t index) {
                return std::log(std::max(spectrum[index], 1e-3));
            };
            double previous = std::exchange(excess, log(index_));
            // Just below 1, a core's crowd of eigenvalues says nothing about the slope.
            if (excess > 0 && low_excess > 0) {
                before = low;
                previous = low_excess;
            }
            slope_ = index_ > 0 || step > 0
                         ? std::clamp((excess - previous) / (before - at_), slope_ / 4, 1.0)
                         : std::exp(at_) * spectrum.slope(0);
            gap_ = excess - log(index_ + 1);
            const double isolation = index_ == 0 ? gap_ : std::min(gap_, log(index_ - 1) - excess);
            if (std::abs(excess) < care_ * std::min(0.25 * isolation, 0.4 * slope_) ||
                high - low < 1e-4) {
                gap_ -= excess;
                return spectrum.state(index_++);
            }
            (excess > 0 ? low : high) = at_;
            if (excess > 0) low_excess = excess;
        }
        throw Stalled("a level could not be located");
    }

    /// Roughly how far below 1 the next eigenvalue lies at the last level.
    [[nodiscard]] double margin() const { return -std::expm1(-gap_); }

private:
    /// Whether each eigenvalue up to the wanted one is told apart from the next, or from 1. Below 1
    /// lies the crowd that a core makes, and an eigenvalue above may still be hidden behind it.
    [[nodiscard]] bool is_clear(const std::vector<Ritz>& pairs) const {
        for (std::size_t i = 0; i <= index_; ++i) {
            const double gap = pairs[i].value - pairs[i + 1].value;
            const bool apart = pairs[i].value > 1 || pairs[i + 1].residual < 0.1 * gap;
            const double room = std::max({apart ? gap : 0, std::abs(pairs[i].value - 1), 1e-3});
            if (pairs[i].residual > 0.05 * care_ * room) return false;
        }
        return true;
    }

    const Equation* equation_;
    double care_;
    std::size_t index_ = 0;
    double at_;         ///< ln(depth)
    double slope_ = 1;  ///< the fall of ln(eigenvalue) with it
    double gap_ = 0;    ///< from the last level's ln(eigenvalue) to the next one's
    Matrix hint_;
};

struct Correction {
    Amplitudes amplitudes;
    double deeper;  ///< the fall of the energy
    bool last;      ///< whether it brings the energy to its accuracy
};

/// One step of Newton's method for a state of unit amplitudes, at this depth below the threshold.
/// `accuracy` is absolute.
[[nodiscard]] inline Correction correct(const Equation& equation, const RoughMatrix& scales,
                                        const Amplitudes& unit, const Amplitudes& residual,
                                        double depth, double accuracy) {
    // The part of the unknown along the state stands for the change of the energy, whose effect on
    // the equation is `push`. Their overlap is the inverse of the mean of d - e.
    const Amplitudes push = unit.cwiseProduct(scales.cwiseAbs2().reshaped());
    const double overlap = unit.dot(push);
    const Amplitudes border = unit - push / static_cast<float>(overlap);
    const double safe = std::max(accuracy * overlap, 1e-13);
    constexpr double rounding = 1e-5;  // of the kernel
    const double start = residual.norm();
    std::vector<double> parts;
    std::vector<double> history;
    Correction result{};
    result.amplitudes = solve_fixed_point<float>(
        [&](const Amplitudes& x) {
            const float along = unit.dot(x);
            parts.push_back(along);
            return Amplitudes(equation.kernel(x - along * unit, scales) + along * border);
        },
        -residual, krylov_limit(equation),
        [&](const Vector& coefficients, double left) {
            result.deeper = history.emplace_back(
                Eigen::Map<const Vector>(parts.data(), coefficients.size()).dot(coefficients) /
                overlap);
            // In a core, the residual is mostly in components that cancel, and the energy settles
            // first.
            const auto recent = std::ranges::minmax(
                std::span(history).last(std::min(history.size(), 5 + history.size() / 4)));
            const bool settled = left < safe || (left < 1e3 * safe && history.size() > 5 &&
                                                 recent.max - recent.min < accuracy);
            const double nonlinear =
                std::abs(result.deeper) *
                (coefficients.norm() + std::abs(result.deeper) / depth + rounding);
            result.last = settled && nonlinear < accuracy && rounding * start < 1e3 * safe;
            return settled || left < std::min(0.1 * start, std::max(0.1 * nonlinear * overlap,
                                                                    rounding * start));
        });
    result.amplitudes -= static_cast<float>(result.deeper * overlap) * unit;
    return result;
}

/// Newton's method, until the energy has this relative accuracy. Returns false if the level leaves
/// through the threshold.
[[nodiscard]] inline bool polish(const Equation& equation, State& state, double accuracy) {
    const double threshold = equation.threshold();
    const double least = 1e-3 * equation.resolution();
    double depth = std::max(threshold - state.energy, least);
    for (int step = 0; step < 20; ++step) {
        const RoughMatrix scales = equation.scales(threshold - depth);
        const Amplitudes amplitudes = equation.to_modes(state.coefficients, scales.cwiseInverse());
        state.coefficients /= amplitudes.norm();
        const Amplitudes residual =
            equation.to_modes(equation.residual(state.coefficients, threshold - depth), scales);
        // The box follows from the depth, so that needs a few digits however small it is.
        const auto [change, deeper, last] =
            correct(equation, scales, amplitudes.normalized(), residual, depth,
                    std::min(accuracy * (depth - threshold), 0.02 * depth));
        state.coefficients += equation.to_nodes(change, scales);
        depth = deeper > -depth / 2 ? depth + deeper
                                    : depth / 2 * std::exp(std::max(-3.0, 1 + 2 * deeper / depth));
        if (depth < least) return false;
        state.energy = threshold - depth;
        if (last) return true;
    }
    throw Stalled("Newton's method did not settle");
}

}  // namespace threebody::faddeev::detail
