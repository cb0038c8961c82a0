#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <vector>

#include <threebody/faddeev/dimer.hpp>
#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/tabulated.hpp>
#include <threebody/random.hpp>

#include "random_tables.hpp"
#include "sampled.hpp"
#include "support/check.hpp"

using namespace threebody::faddeev;
using test::error;

namespace {

/// Rows at r = first, first + step, ..., which are round numbers.
InterpolatedTable even_table(const std::function<double(double)>& v, double first, double step,
                             int rows, double mass_term, const TableOptions& options = {}) {
    std::vector<double> radii;
    std::vector<double> values;
    for (int i = 0; i < rows; ++i) {
        radii.push_back(test::printed(first + step * i, "%.*f", 6));
        values.push_back(v(radii.back()));
    }
    return interpolate_table(radii, values, mass_term, options);
}

Level lowest_dimer(const PairPotential& potential) {
    return dimers(potential).levels.at(0);
}

/// Whether the stated error holds, and is no larger than `most`.
bool holds(const Level& level, double exact, double most) {
    UNSCOPED_INFO(level.energy - exact << " +- " << level.error);
    return std::abs(level.energy - exact) <= level.error && level.error < most;
}

/// The true errors of levels in units of the stated ones, for each fault of the seeded tables.
struct Calibration {
    std::array<std::vector<double>, test::RandomTable::fault_names.size()> ratios;
    int refused = 0;

    Calibration(std::uint64_t first_seed, std::uint64_t count) {
        for (std::uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
            try {
                add(test::RandomTable(seed));
            } catch (const std::invalid_argument&) {
                ++refused;
            }
        }
        for (std::vector<double>& list : ratios) std::ranges::sort(list);
    }

    void add(const test::RandomTable& table) {
        const Dimers exact = dimers(table.exact, {.tolerance = 1e-11});
        const Dimers found =
            dimers(tabulated(table.radii, table.values, table.exact.hbar2_over_m, table.options));
        CHECK(found.converged());
        for (std::size_t i = 0; i < found.levels.size(); ++i) {
            const Level& level = found.levels[i];
            const double energy =
                i < exact.levels.size() ? exact.levels[i].energy : table.exact.offset;
            // Otherwise the table is as good as the potential, and the solver's error rules.
            if (level.table_error > level.error / 2 ||
                std::abs(level.energy - energy) > level.error)
                ratios[static_cast<std::size_t>(table.fault)].push_back(
                    std::abs(level.energy - energy) / level.error);
        }
    }

    [[nodiscard]] double share_below(std::size_t fault, double ratio) const {
        const std::vector<double>& list = ratios[fault];
        return static_cast<double>(std::ranges::lower_bound(list, ratio) - list.begin()) /
               static_cast<double>(list.size());
    }
};

}  // namespace

TEST_CASE("A table gives the dimer of the function that it samples") {
    const auto energy = [](const PairPotential& potential) {
        return dimers(potential).levels.at(0).energy;
    };
    const PairPotential halo = test::lennard_jones(23.2);
    CHECK(error(energy(test::sampled(halo, 0.01, 30, 3000, false)), energy(halo)) < 1e-8);
    CHECK(error(energy(test::sampled(halo, 0.3, 300, 400, true)), energy(halo)) < 2e-7);
    const PairPotential yukawas = model("mtv").potential();
    CHECK(error(energy(test::sampled(yukawas, 0.05, 20, 400, false)), energy(yukawas)) < 1e-8);
    CHECK(error(energy(test::sampled(yukawas, 0.01, 20, 300, true)), energy(yukawas)) < 1e-7);
    const PairPotential gaussians = model("volkov").potential();
    CHECK(error(energy(test::sampled(gaussians, 0, 10, 101, false)), energy(gaussians)) < 1e-8);
}

TEST_CASE("A jump in a table makes no well beside it") {
    const PairPotential steps{[](double r) {
        if (r < 0.705) return 1e8;
        return r < 1.705 ? -4.0 : 0.0;
    }};
    const PairPotential table = test::sampled(steps, 0, 3, 301, false);
    for (int i = 0; i < 3000; ++i) REQUIRE(table.v(i / 1000.0 + 1e-4) >= -4 - 1e-6);
    CHECK(dimers(table).levels.size() == 1);
}

TEST_CASE("The stated errors of seeded tables hold, and are not far too large") {
    const Calibration study(100'000, 100);
    CHECK(study.refused == 0);
    for (std::size_t fault = 0; fault < study.ratios.size(); ++fault) {
        INFO(test::RandomTable::fault_names[fault]);
        CHECK(study.share_below(fault, 3) == 1);
        CHECK(study.share_below(fault, 1.0 / 30) < 0.5);
    }
}

TEST_CASE("The study of seeded tables", "[.table-study]") {
    const Calibration study(300'000, 2000);
    std::printf(
        "%d refused\nfault           levels  within 1  within 3  below 1/30  median  largest\n",
        study.refused);
    for (std::size_t fault = 0; const std::vector<double>& list : study.ratios) {
        std::printf("%-15s %6zu %9.3f %9.3f %11.3f %7.2f %8.1f\n",
                    test::RandomTable::fault_names[fault], list.size(), study.share_below(fault, 1),
                    study.share_below(fault, 3), study.share_below(fault, 1.0 / 30),
                    list[list.size() / 2], list.back());
        ++fault;
    }
}

TEST_CASE("Placeholders deep in a core change nothing") {
    const auto v = test::lennard_jones(120).v;
    const double exact = lowest_dimer({v}).energy;
    const std::array<std::function<double(double)>, 5> padded{
        [&](double r) { return r < 0.7 ? 0 : v(r); },
        [&](double r) { return r < 0.5 ? 1e99 : v(r); },
        [&](double r) { return r == 0 ? 1e4 : std::min(v(r), 1e4); },
        [&](double r) { return v(std::max(r, 0.02)); },
        [&](double r) {
            if (r == 0) return 0.0;
            return r < 0.1 ? 1e99 : std::min(v(r), 1e8);
        }};
    for (const auto& rows : padded) {
        const InterpolatedTable table = even_table(rows, 0, 0.02, 401, 1);
        CHECK(table.placeholders > 0);
        CHECK(holds(lowest_dimer(table.potential), exact, 1e-7));
    }
    CHECK_REFUSES("45 rows up to r = 0.88 are zeros",
                  even_table([&](double r) { return r < 0.89 ? 0 : v(r); }, 0, 0.02, 401, 1));
}

TEST_CASE("A row that stands in for the origin of a Yukawa core changes nothing") {
    const PairPotential yukawas = model("mtv").potential();
    for (const double stand_in : {0.0, 1e5, 1e99, yukawas.v(0.05)}) {
        const InterpolatedTable table = even_table(
            [&](double r) { return r > 0 ? yukawas.v(r) : stand_in; }, 0, 0.05, 401, 41.47);
        CHECK(holds(lowest_dimer(table.potential), lowest_dimer(yukawas).energy, 1e-8));
    }
}

TEST_CASE("The first row of a coarse table is no placeholder") {
    const auto soft = [](double r) { return 40 * std::exp(-4 * r * r) - 25 * std::exp(-r * r); };
    for (const double step : {0.3, 0.35, 0.4, 0.45, 0.5}) {
        const InterpolatedTable table = even_table(soft, 0, step, 14, 1);
        CHECK((table.placeholders == 0 && table.potential.threshold_known()));
    }
}

TEST_CASE("A well behind an opaque barrier is no placeholder") {
    const InterpolatedTable table = even_table(
        [](double r) { return r < 1.005 ? -50 : 1e4 * std::exp(5 * (1 - r)); }, 0, 0.01, 800, 1);
    CHECK((table.placeholders == 0 && dimers(table.potential).levels.size() == 2));
}

TEST_CASE("A tail that tends to a constant gives levels from either zero") {
    const auto v = test::lennard_jones(120).v;
    const Dimers exact = dimers({v});
    const auto raised = [&](double r) { return test::printed(v(r) + 500, "%.*f", 6); };
    const InterpolatedTable own = even_table(raised, 0.6, 0.02, 300, 1);
    CHECK((!own.potential.threshold_known() && std::abs(own.flat_tail.value_or(0) - 500) < 1e-5));
    CHECK(holds(lowest_dimer(own.potential), exact.levels[0].energy + 500, 1e-5));
    CHECK(!dimers(own.potential).scattering_length);
    CHECK_THROWS_AS(unitary_strength(own.potential), UnknownThreshold);

    const Dimers shifted =
        dimers(even_table(raised, 0.6, 0.02, 300, 1, {.from_threshold = true}).potential);
    CHECK(holds(shifted.levels.at(0), exact.levels[0].energy, 1e-4));
    CHECK(std::abs(shifted.scattering_length.value_or(0) - exact.scattering_length.value_or(0)) <
          shifted.scattering_length_error);
}

TEST_CASE("Dispersion coefficients continue a short table") {
    const PairPotential helium = model("lm2m2").potential();
    const double c6 = 10.97 * 1.34687065 * std::pow(2.9695, 6);
    const double c8 = 10.97 * 0.41308398 * std::pow(2.9695, 8);
    const auto with = [&](const std::vector<double>& dispersion) {
        return lowest_dimer(
            even_table(helium.v, 1.5, 0.05, 91, 12.12, {.dispersion = dispersion}).potential);
    };
    const double exact = lowest_dimer(helium).energy;
    CHECK(holds(with({}), exact, 2e-4));
    CHECK(holds(with({c6, c8}), exact, 2e-6));
    CHECK_REFUSES("dispersion coefficients give", with({-c6}));
}

TEST_CASE("Scatter counts as an error, though all digits are printed") {
    const auto v = [](double r) { return -10 * std::exp(-r * r); };
    threebody::Random random(3);
    const Level level = lowest_dimer(
        even_table([&](double r) { return v(r) + random.normal(0, 1e-4); }, 0, 0.05, 200, 1)
            .potential);
    CHECK(std::abs(level.energy - lowest_dimer({v}).energy) < 3 * level.error);
    CHECK(level.error < 1e-4);
}

TEST_CASE("A table may be cut off to zero, or end in a wall") {
    const auto cut = [](double r) { return std::min(r * r - 40, 0.0); };
    CHECK(holds(lowest_dimer(even_table(cut, 0, 0.05, 200, 1).potential), -37, 1e-4));
    const auto rounded = [&](double r) { return test::printed(cut(r), "%.*f", 4); };
    CHECK(holds(lowest_dimer(even_table(rounded, 0, 0.05, 201, 1).potential), -37, 1e-4));
    const auto open = [](double r) { return r * r; };
    CHECK(holds(lowest_dimer(even_table(open, 0, 0.05, 200, 1).potential), 3, 1e-4));
}

TEST_CASE("Scaling a table scales its errors") {
    const PairPotential coarse = test::sampled(model("volkov").potential(), 0, 12, 30, false);
    PairPotential doubled = scaled(coarse, 2);
    doubled.hbar2_over_m *= 2;
    CHECK(error(lowest_dimer(doubled).table_error, 2 * lowest_dimer(coarse).table_error) < 1e-6);
}

TEST_CASE("A table that settles no level is refused") {
    const PairPotential gaussians = model("volkov").potential();
    CHECK_THROWS_AS(dimers(test::sampled(gaussians, 0, 3, 100, false)), UnknownThreshold);
    CHECK_REFUSES("smaller r", test::sampled(gaussians, 0.6, 12, 300, false));
    CHECK_REFUSES("8 rows", test::sampled(gaussians, 0, 12, 7, false));
}

TEST_CASE("Rows that arithmetic has left inexact read like the printed ones") {
    const auto dimer = [](bool printed) {
        std::vector<double> radii;
        std::vector<double> values;
        for (int i = 0; i < 29; ++i) {
            const double r = radii.emplace_back(printed ? (25 + 4 * i) / 10.0 : 2.5 + i * 0.4);
            const double units =
                std::round(99e6 * (std::pow(std::expm1(1.717 * (3.757 - r)), 2) - 1));
            values.push_back(printed ? units / 1e6 : units * 1e-6);
        }
        return dimers(tabulated(radii, values, 0.843678), {.states = 1}).levels.at(0);
    };
    CHECK(test::error(dimer(false).energy, dimer(true).energy) < 1e-9);
    CHECK(test::error(dimer(false).table_error, dimer(true).table_error) < 1e-3);
}

TEST_CASE("Rows are converted with the threshold of their kind") {
    std::vector<double> radii;
    std::vector<double> values;
    for (int i = 1; i <= 40; ++i) {
        radii.push_back(i / 10.0);
        values.push_back(5 - std::exp(-2 * radii.back()));
    }
    const TableOptions options =
        scaled(TableOptions{.shift = 1, .from_threshold = true, .length_factor = 2}, 3);
    std::vector<double> step_radii = radii;
    std::vector<double> steps = values;
    convert_rows(step_radii, steps, RowKind::steps, options);
    CHECK((step_radii.back() == 8 && std::abs(steps.back()) < 1e-14));
    convert_rows(radii, values, RowKind::samples, options);
    CHECK(error(values.back(), -3 * std::exp(-8)) < 1e-4);
}
