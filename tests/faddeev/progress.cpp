#include <algorithm>
#include <functional>
#include <vector>

#include <threebody/faddeev/adiabatic.hpp>
#include <threebody/faddeev/models.hpp>
#include <threebody/faddeev/oscillator.hpp>
#include <threebody/faddeev/three_body_force.hpp>
#include <threebody/faddeev/trimers_on_grid.hpp>
#include <threebody/faddeev/wave_table.hpp>

#include "support/check.hpp"

using namespace threebody::faddeev;

TEST_CASE("Each long call reports shares that rise to 1, and can be stopped") {
    using threebody::Progress;
    struct Stop {};
    const PairPotential well = model("volkov").potential();
    const TrimerOptions quick{.tolerance = 1e-3, .states = 1, .l_max = 0};
    TrimerOptions forced = quick;
    forced.three_body = gaussian_force(1, 2);
    const Trimers found = trimers(well, quick);
    const std::vector<std::function<void(const Progress&)>> calls{
        [&](const Progress& to) { CHECK(dimers(well, {}, to).converged()); },
        [&](const Progress& to) { CHECK(unitary_strength(well, 0, to) < 1); },
        [&](const Progress& to) { CHECK(trimers(well, quick, to).converged()); },
        [&](const Progress& to) { CHECK(trimers_on(found.grid, well, quick, to).size() == 1); },
        [&](const Progress& to) { CHECK(tune_three_body(well, forced, -8, 0, to).converged()); },
        [&](const Progress& to) { CHECK(wave_table(found.waves, to).converged()); },
        [&](const Progress& to) {
            CHECK(adiabatic(well, std::vector{1.0, 3.0}, {}, to).size() == 2);
        },
        [&](const Progress& to) {
            CHECK(oscillator_levels(well, {20}, {.nmax = 8}, to).size() == 5);
        }};
    for (int index = 0; const auto& call : calls) {
        INFO("call " << index++);
        std::vector<double> shares;
        call([&](double share) { shares.push_back(share); });
        REQUIRE(!shares.empty());
        CHECK((std::ranges::is_sorted(shares) && shares.front() >= 0 && shares.back() == 1));
    }
    const Progress stop = [](double) { throw Stop{}; };
    CHECK_THROWS_AS(dimers(well, {}, stop), Stop);
    CHECK_THROWS_AS(unitary_strength(well, 0, stop), Stop);
    CHECK_THROWS_AS(trimers(well, quick, stop), Stop);
    CHECK_THROWS_AS(trimers_on(found.grid, well, quick, stop), Stop);
    CHECK_THROWS_AS(tune_three_body(well, forced, -8, 0, stop), Stop);
    CHECK_THROWS_AS(wave_table(found.waves, stop), Stop);
    CHECK_THROWS_AS(adiabatic(well, std::vector{1.0, 3.0}, {}, stop), Stop);
    CHECK_THROWS_AS(oscillator_levels(well, {20}, {}, stop), Stop);
}
