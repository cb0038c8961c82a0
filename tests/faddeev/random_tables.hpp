#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include <threebody/faddeev/dimer.hpp>
#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/tabulated.hpp>
#include <threebody/numerics/root.hpp>
#include <threebody/random.hpp>

// Seeded tables of known potentials, with the faults of published ones.

namespace test {

/// The number that printf would print.
inline double printed(double value, const char* format, int digits) {
    std::array<char, 400> text{};
    static_cast<void>(std::snprintf(text.data(), text.size(), format, digits, value));
    return std::strtod(text.data(), nullptr);
}

struct RandomTable {
    /// What limits the table; in the other respects it is good.
    enum class Fault : unsigned char { spacing, digits, ends, all, turning_points };
    static constexpr std::array fault_names{"spacing", "digits", "ends", "all", "turning points"};

    Fault fault;
    std::string well;
    threebody::faddeev::PairPotential exact;  ///< the rows hold exact.v + exact.offset
    std::vector<double> radii;
    std::vector<double> values;
    threebody::faddeev::TableOptions options;

    explicit RandomTable(std::uint64_t seed)
        : fault(static_cast<Fault>(seed % fault_names.size())), random_(seed) {
        choose_well();
        if (fault == Fault::turning_points) {
            choose_turning_points();
        } else {
            choose_radii();
        }
        print_rows();
    }

private:
    double log_uniform(double low, double high) {
        return std::exp(random_.uniform(std::log(low), std::log(high)));
    }

    [[nodiscard]] bool has(Fault one) const { return fault == one || fault == Fault::all; }

    /// From halos to a few dozen levels.
    void choose_well() {
        using namespace threebody::faddeev;
        const bool deep = fault == Fault::turning_points;
        const double strength = deep ? log_uniform(100, 3000) : log_uniform(1.05, 100);
        const double shape = random_.uniform();
        size_ = log_uniform(0.7, 5);
        std::function<double(double)> form;
        switch (random_.index(deep ? 3 : 6)) {
            case 0:
                well = "Morse";
                form = [=](double x) {
                    const double fall = std::exp((2.5 + 4 * shape) * (1 - x));
                    return fall * (fall - 2);
                };
                break;
            case 1:
                well = "Lennard-Jones";
                form = [](double x) { return std::pow(x, -6) * (std::pow(x, -6) - 2); };
                break;
            case 2:
                well = "LM2M2";
                form = [](double x) { return model("lm2m2").v(2.9695 * x) / 10.97; };
                break;
            case 3:
                well = "Gaussians";
                form = [=](double x) {
                    return 4 * shape * std::exp(-4 * x * x) - std::exp(-x * x);
                };
                break;
            case 4:
                well = "Yukawas";
                form = [=](double x) { return (3 * shape * std::exp(-2 * x) - std::exp(-x)) / x; };
                break;
            default:
                well = "Woods-Saxon";
                form = [=](double x) {
                    return -1 / (1 + std::exp((x - 1) / (0.15 + 0.2 * shape)));
                };
        }
        has_core_ = form(0.5) > 3;
        const double mass_term = log_uniform(0.01, 50);
        depth_ = strength * unitary_strength({form}) * mass_term / (size_ * size_);
        exact = {[form, depth = depth_, size = size_](double r) { return depth * form(r / size); },
                 mass_term};
    }

    /// The radius beyond the well at which the potential has fallen to this share of its depth.
    [[nodiscard]] double outer_radius(double share) const {
        double r = 1.5 * size_;
        while (std::abs(exact.v(r)) > share * depth_ || std::abs(exact.v(1.3 * r)) > share * depth_)
            r *= 1.02;
        return r;
    }

    void choose_radii() {
        const double step =
            size_ * (has_core_ ? 1 : 2.5) *
            (has(Fault::spacing) ? log_uniform(0.025, 0.17) : log_uniform(0.004, 0.015));
        const double last = outer_radius(has(Fault::ends) ? log_uniform(1e-5, 1e-2) : 1e-10);
        double first =
            well == "Yukawas" || random_.index(2) == 0 ? step * random_.uniform(0.2, 1) : 0;
        if (has_core_) {
            // Where the wall has reached some multiple of the depth, and of the kinetic energy.
            const double height = (depth_ + 30 * exact.hbar2_over_m / (size_ * size_)) *
                                  (has(Fault::ends) ? log_uniform(10, 100) : 1e4);
            first = 0.9 * size_;
            while (exact.v(first) < height && first > 0.1 * size_) first *= 0.99;
        } else if (has(Fault::ends)) {
            first = size_ * random_.uniform(0.02, 0.1);
        }
        const std::size_t spacing = random_.index(3);
        for (double r = first; r < last + step || radii.size() < 12;) {
            radii.push_back(r);
            const double stretch = std::max(r / size_, has_core_ ? 0 : 0.2);
            if (spacing == 0) {
                r += step * std::max(1.0, std::floor(stretch / 8) * 4);
            } else {
                r += step * (spacing == 1
                                 ? stretch
                                 : std::max(1.0, stretch / 1.5) * random_.uniform(0.6, 1.4));
            }
        }
    }

    /// An RKR curve: the turning points of the lower levels, with the zero at the well's bottom.
    void choose_turning_points() {
        const std::vector<threebody::faddeev::Level> levels =
            threebody::faddeev::dimers(exact).levels;
        const auto count = static_cast<std::size_t>(random_.uniform(0.25, 0.8) *
                                                    static_cast<double>(levels.size()));
        for (std::size_t n = 0; n < std::max<std::size_t>(count, 5); ++n) {
            const auto excess = [&](double r) { return exact.v(r) - levels.at(n).energy; };
            radii.push_back(threebody::numerics::root(excess, 0.3 * size_, size_));
            radii.push_back(threebody::numerics::root(excess, size_, 100 * size_));
        }
        if (random_.index(2) == 0) radii.push_back(size_);
        std::ranges::sort(radii);
        exact.offset = depth_;
    }

    void print_rows() {
        const bool rounded = has(Fault::digits) || fault == Fault::turning_points;
        const int digits = rounded ? 3 + static_cast<int>(random_.index(5)) : 15;
        const bool fixed = rounded && random_.index(2) == 0;
        const int decimals = digits + 1 - static_cast<int>(std::log10(depth_));
        if (fault == Fault::all && random_.index(3) == 0) {
            // A tail that tends to a constant, as total energies do.
            exact.offset = depth_ * random_.uniform(-2, 2);
            options.from_threshold = random_.index(2) == 0;
        }
        for (const double r : radii) {
            const double value = exact.v(r) + exact.offset;
            values.push_back(fixed ? printed(value, "%.*f", std::max(0, decimals))
                                   : printed(value, "%.*e", digits));
        }
        if (options.from_threshold) exact.offset = 0;
        if (fault != Fault::turning_points) return;
        const int places = 4 + static_cast<int>(random_.index(4));
        for (double& r : radii) r = printed(r, "%.*f", places);
    }

    threebody::Random random_;
    double size_ = 1;
    double depth_ = 1;
    bool has_core_ = false;
};

}  // namespace test
