#include <cmath>
#include <cstddef>
#include <string>

#include <fmt/format.h>

#include <threebody/io/table.hpp>

#include "support/check.hpp"
#include "workspace.hpp"

namespace {

/// The words for a subcommand on one of the tables in data/tables/.
test::Words on_table(const std::string& command, const std::string& name,
                     const std::string& mass_term, const test::Words& more = {}) {
    test::Words words{command, TEST_DATA "/tables/" + name, "--hbar2-over-m", mass_term};
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

/// Whether a level's error covers the exact energy, and is below `most`.
bool covers(const nlohmann::json& level, double exact, double most) {
    UNSCOPED_INFO(level.dump());
    const double error = level["error"];
    return std::abs(level["energy"].get<double>() - exact) <= error && error < most &&
           level["table_error"].get<double>() <= error;
}

constexpr double helium_dimer = -0.001303483;

}  // namespace

TEST_CASE("rounded rows do not hide a tail") {
    const auto pair = test::Workspace().json(on_table("dimer", "rounded_tail.dat", "0.08"));
    const double error = pair["scattering_length_error"];
    CHECK(std::abs(pair["scattering_length"].get<double>() + 3.422) < error);
    CHECK(error < 0.3);
}

TEST_CASE("a short table of helium gets a fitted tail, or a given one") {
    const test::Workspace work;
    const auto dimer = [&](const test::Words& more) {
        return work.json(on_table("dimer", "helium_to_9.csv", "12.12", more))["dimer"];
    };
    CHECK(covers(dimer({}), helium_dimer, 2e-5));
    CHECK(covers(dimer({"--shift", "tail"}), helium_dimer, 2e-4));
    CHECK(covers(dimer({"--dispersion", "10130.54,27397.4"}), helium_dimer, 2e-7));
}

TEST_CASE("a coarse table says so in its error, and the solver still converges") {
    const auto pair = test::Workspace().json(on_table("dimer", "helium_coarse.csv", "12.12"));
    CHECK(covers(pair["dimer"], helium_dimer, 3e-4));
    CHECK(pair["converged"] == true);
}

TEST_CASE("levels that do not feel the ends of a table need no threshold") {
    const test::Workspace work;
    const auto coulomb = work.json(on_table("dimer", "slow_tail.dat", "1", {"--states", "1"}));
    CHECK(covers(coulomb["dimer"], -1, 1e-8));
    CHECK(coulomb["scattering_length"].is_null());

    const auto well = work.json(on_table("dimer", "well_only.dat", "4", {"--plot", "p.png"}));
    REQUIRE(well["levels"].size() >= 10);
    for (double n = 0.5; const auto& level : well["levels"]) {
        CHECK(covers(level, 20000 - std::pow(std::sqrt(20000.0) - 3.6 * n, 2), n < 3 ? 0.2 : 3));
        n += 1;
    }
}

TEST_CASE("--shift tail is advised only where the tail is flat") {
    const test::Workspace work;
    for (const char* name : {"slow_tail.dat", "well_only.dat"}) {
        const test::Outcome solved = work.run(on_table("dimer", name, "4"));
        const test::Outcome refused = work.run(on_table("adiabatic", name, "4"));
        CHECK((solved.status == 0 && refused.status == 2));
        CHECK(!test::contains(solved.out + refused.error, "--shift"));
    }
    CHECK(work.run(on_table("dimer", "well_only.dat", "4", {"--shift", "tail"})).status == 2);

    std::string raised;
    for (int i = 0; i < 100; ++i)
        raised += fmt::format("{} {}\n", i / 10.0, 7 - std::exp(-i * i / 100.0));
    const test::Outcome unbound = work.run({"dimer", "-", "--hbar2-over-m", "1"}, raised);
    CHECK((unbound.status == 2 && test::contains(unbound.error, "flat at 7, which --shift tail")));
}

TEST_CASE("placeholders in a core are left out") {
    const test::Workspace work;
    const auto pair = work.json(on_table("dimer", "zero_padded_core.dat", "1"));
    CHECK(covers(pair["dimer"], -8.530076957, 1e-6));
    CHECK(pair["settings"]["placeholder_rows"] == 5);
    const auto three =
        work.json(on_table("trimer", "tiny_first_row.dat", "1", {"--tolerance", "1e-3"}));
    CHECK(test::error(three["trimers"].at(0)["energy"].get<double>(), -1.634) < 1e-3);
    CHECK(test::error(three["trimers"].at(1)["energy"].get<double>(), -0.75415) < 1e-3);
}

TEST_CASE("coupling does not ring in the core of a coarse table") {
    const auto result =
        test::Workspace().json(on_table("coupling", "argon_coarse.csv", "1.214", {"--smooth"}));
    CHECK(result["log_poles"].size() == 14);
}

TEST_CASE("a mass with named units serves for hbar^2/m") {
    const test::Workspace work;
    const auto argon = work.json({"dimer", "--model", "morse", "--depth", "99", "--r-min", "3.757",
                                  "--steepness", "1.717", "--mass", "39.96238", "--length-unit",
                                  "angstrom", "--energy-unit", "cm-1"});
    // hbar^2 / (2 u) is 16.8576292 angstrom^2 / cm.
    const double mass_term = 2 * 16.8576292 / 39.96238;
    CHECK(test::error(argon["dimer"]["energy"].get<double>(),
                      -std::pow(std::sqrt(99.0) - 1.717 * std::sqrt(mass_term) / 2, 2)) < 1e-8);
    CHECK(work.json({"dimer", "--model", "lm2m2", "--mass", "3.016"})["dimer"].is_null());
    CHECK(test::contains(work.run({"dimer", "-", "--mass", "4"}).error, "--length-unit"));
    CHECK(test::contains(
        work.run({"dimer", "--model", "lennard-jones", "--hbar2-over-m", "1"}).error, "--sigma"));
}

TEST_CASE("the wave functions of a dimer's file are normalised, halos included") {
    const test::Workspace work;
    const auto pair =
        work.json({"dimer", "--model", "lennard-jones", "--depth", "42.2", "--sigma", "1",
                   "--hbar2-over-m", "1", "--wavefunction", "u.csv", "--plot", "p.svg"});
    REQUIRE(pair["levels"].size() == 2);
    CHECK(test::contains(test::contents(work / "p.svg"), "level 1"));
    const auto columns = threebody::io::Table::read(work / "u.csv").numbers({{0}, {1}, {2}});
    for (std::size_t level = 1; level <= 2; ++level) {
        double norm = 0;
        for (std::size_t i = 1; i < columns[0].size(); ++i) {
            norm += (columns[0][i] - columns[0][i - 1]) *
                    (std::pow(columns[level][i], 2) + std::pow(columns[level][i - 1], 2)) / 2;
        }
        CHECK(std::abs(norm - 1) < 1e-3);
    }
}
