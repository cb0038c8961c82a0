#include <cmath>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <threebody/numerics/root.hpp>
#include <threebody/random.hpp>
#include <threebody/spectral/empirical.hpp>
#include <threebody/spectral/fixed_point.hpp>
#include <threebody/spectral/threshold.hpp>

#include "support/check.hpp"
#include "support/threads.hpp"

using namespace threebody::spectral;
using nlohmann::json;
using test::error;
using threebody::Random;

namespace {

const json& reference(const char* key) {
    static const json all = json::parse(std::ifstream(TEST_DATA "/spectral.json"));
    return all.at(key);
}

double number(const json& value) {
    return value.get<double>();
}

const MarchenkoPastur noise(0.75);

Scales paper_scales() {
    return noise_scales(noise, 2000);
}

/// The model that a name in the reference stands for.
Model model_of(const std::string& name) {
    const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
    const Scheme broken = has("lpap") || has("prime") ? Scheme::lpa_prime : Scheme::lpa;
    return {has("sym") ? Scheme::symmetric : broken,
            has("4") ? Truncation::quartic : Truncation::sextic,
            has("iso") ? Kinematics::isotropic : Kinematics::scalar, has("reg")};
}

/// Eigenvalues at evenly spaced quantiles of the noise law, from its top down.
std::vector<double> quantiles(int count) {
    std::vector<double> values{noise.top()};
    for (int i = 1; i < count; ++i) {
        const auto miss = [&](double x) { return noise.share(x) - (i + 0.5) / count; };
        values.push_back(noise.eigenvalue(threebody::numerics::root(miss, 0, 100)));
    }
    return values;
}

void check_couplings(const Couplings& found, const json& expected, double tolerance,
                     double floor = 0) {
    CHECK(error(found.leading, number(expected[0]), floor) < tolerance);
    CHECK(error(found.quartic, number(expected[1]), floor) < tolerance);
    CHECK(error(found.sextic, expected.size() > 2 ? number(expected[2]) : 0.0, floor) < tolerance);
}

}  // namespace

TEST_CASE("a power law has the dimensions of ordinary field theory") {
    for (const double d : {1.0, 2.5, 3.0, 4.0}) {
        const Dimensions found = dimensions(PowerLaw(d), 0.37).value();
        for (const int n : {1, 2, 3, 4})
            CHECK(error(found.coupling(2 * n), (d - n * (d - 2)) / d, 1) < 1e-14);
        CHECK(error(found.field(), (d - 2) / d, 1) < 1e-14);
        CHECK(error(found.potential(), 1.0) < 1e-14);
    }
    CHECK_FALSE(lambda0_squared(PowerLaw(3), 1e-3, 10));
}

TEST_CASE("Marchenko-Pastur matches the tables") {
    for (const json& row : reference("modes")) {
        const double x = row["x"];
        CHECK(error(noise.modes(x).density, number(row["rho"])) < 1e-12);
        CHECK(error(noise.share(x), number(row["F"])) < 1e-12);
        for (const int power : {2, 4, 6, 8, 10}) {
            const double expected = row["dim_u" + std::to_string(power)];
            CHECK(error(dimensions(noise, x)->coupling(power), expected, 1) < 1e-11);
        }
    }
    for (const auto& [ratio, row] : reference("lambda0").items()) {
        const double k = std::stod(ratio);
        CHECK(error(lambda0_squared(MarchenkoPastur(k)).value(), number(row["x0"])) < 1e-11);
        // The transposed matrix has the same eigenvalues, apart from a factor.
        CHECK(error(lambda0_squared(MarchenkoPastur(1 / k, 3 * k)).value(), number(row["x0"]) / 3) <
              1e-11);
    }
}

TEST_CASE("Marchenko-Pastur keeps its digits at the edge and for narrow laws") {
    CHECK(error(dimensions(noise, 1e-14)->quartic, 1.0 / 3) < 1e-12);
    CHECK_FALSE(dimensions(noise, 100));
    CHECK(noise.share(100) == 1);
    // The semicircle, whose first correction is of the order of sqrt(K).
    const MarchenkoPastur narrow(1e-10);
    CHECK(error(narrow.share(narrow.scale(1)), 0.5) < 1e-5);
    CHECK_FALSE(lambda0_squared(narrow));
    CHECK(error(narrow.share(noise_scales(narrow, 1).start), 0.5) < 1e-9);
    CHECK_REFUSES("ratio", MarchenkoPastur(NAN));
}

TEST_CASE("the kernel estimate matches SciPy's, and a gap has no dimensions") {
    std::vector<double> values{0, 0};
    for (int i = 1; i <= 40; ++i) values.push_back(i * i / 400.0);
    const Empirical spectrum(values, {.smoothing = 0.5, .drop = 2});
    for (const json& row : reference("kernel")) {
        const Modes modes = spectrum.modes(row["x"]);
        CHECK(error(modes.density, number(row["rho"])) < 1e-12);
        CHECK(error(modes.share, number(row["F"])) < 1e-12);
        CHECK(error(modes.slope, number(row["slope"]), 1) < 1e-12);
    }
    CHECK(spectrum.share(1e-9) == 1.0 / 38);

    const Empirical gapped({1, 1.01, 1.02, 10}, {.smoothing = 0.01});
    CHECK_FALSE(dimensions(gapped, 0.1));
    CHECK(flow(gapped, {0, 0.01}, {0.1, 0.01}).status == Status::undefined);
    CHECK(symmetric_region(gapped, {}, {0.1, 0.01}).count(Cell::unknown) == 2000);
    CHECK_FALSE(ending(flow(gapped, {0, 0.01}, {0.1, 0.01})).converged());
    const auto unknown = [&](double) { return symmetric_region(gapped, {}, {0.1, 0.01}); };
    CHECK_FALSE(unknown(0).converged());
    CHECK_FALSE(shrinking_threshold(unknown, {.steps = 1}).converged());
    CHECK_REFUSES("all equal", Empirical({2, 2, 2}));
    CHECK_REFUSES("negative", Empirical({2, 1, -1}));
}

TEST_CASE("every truncation has its Wilson-Fisher point in three dimensions") {
    for (const auto& [name, row] : reference("fixed_points").items()) {
        INFO(name);
        const FixedPoint found = fixed_point(PowerLaw(3), 0.7, model_of(name)).value();
        check_couplings(found.couplings, row["point"], 1e-10);
        CHECK(error(found.eta, number(row["eta"])) < 1e-10);
        CHECK(error(found.nu, number(row["nu"])) < 1e-10);
        REQUIRE(found.exponents.size() == row["eig_t"].size());
        for (std::size_t i = 0; i < found.exponents.size(); ++i) {
            const std::complex expected(number(row["eig_t"][i][0]), number(row["eig_t"][i][1]));
            CHECK(error(found.exponents[i], expected) < 1e-10);
        }
        // The dimensionful flow stays there. Over a decade, errors grow by 10^(1 / 2 nu) < 11.
        const Model model = model_of(name);
        const Trajectory path = flow(PowerLaw(3), found.couplings, {1, 0.1}, {model, 1e-12});
        check_couplings(barred(PowerLaw(3), model.scheme, path.points.back()).value(), row["point"],
                        1e-9);
    }
    CHECK_FALSE(fixed_point(PowerLaw(4), 1));
}

TEST_CASE("the quartic pseudo-fixed point has a closed form") {
    for (const double x : {1e-3, 0.16, 1.0}) {
        const auto [d2, d4] = dimensions(noise, x).value();
        const Couplings u = fixed_point(noise, x, {.truncation = Truncation::quartic})->couplings;
        CHECK(error(u.leading, -d4 / (6 * d2 + d4)) < 1e-12);
        CHECK(error(u.quartic, d4 * std::pow(1 + u.leading, 3) / 12) < 1e-12);
    }
}

TEST_CASE("trajectories match the reference") {
    for (const json& row : reference("trajectories")) {
        INFO(row.dump());
        const Model model = model_of(row["scheme"]);
        const json& u = row["initial"];
        const Trajectory path = flow(noise, {u[0], u[1], u[2]}, paper_scales(), {model});
        const Point& last = path.points.back();
        CHECK(name(path.status) == row["status"].get<std::string>());
        // The reference is good to 1e-8 relative, or 1e-10 absolute.
        CHECK(error(last.scale, number(row["x_final"])) < 1e-8);
        check_couplings(last.couplings, row["dimensionful"], 1e-8, 1e-2);
        check_couplings(barred(noise, model.scheme, last).value(), row["barred"], 1e-8, 1e-2);
        CHECK(error(last.eta, number(row["eta_final"]), 1e-2) < 1e-8);
        if (row["dimensionful"].size() == 4)
            CHECK(error(last.z, number(row["dimensionful"][3])) < 1e-8);
    }
    CHECK_REFUSES("above -0.95", flow(noise, {-1, 0}, paper_scales()));
    CHECK_REFUSES("positive", flow(noise, {1, 0}, paper_scales(), {{Scheme::lpa}}));
    CHECK_REFUSES("u6 = 0", flow(noise, {0, 1, 1}, paper_scales(), {model_of("sym4")}));
    CHECK_REFUSES("end < start", flow(noise, {0, 1}, {1, 2}));
}

TEST_CASE("on a staircase, a weak coupling shifts the mass by a sum over the modes") {
    const std::vector<double> values{4, 3.5, 3.5, 3, 2, 1};
    const Scales scales{0.4, 0.01, 1};
    const double u4 = 1e-9;
    double shift = 0;
    for (const double value : values) {
        const double momentum = std::clamp(1 / value - 0.25, scales.end, scales.start);
        shift += u4 * scales.start / 12 * (1 / momentum - 1 / scales.start);
    }
    const Trajectory path = flow(Empirical(values), {0, u4}, scales, {.tolerance = 1e-13});
    CHECK(error(path.points.back().couplings.leading, shift) < 1e-5);  // second order is 1e-6
}

TEST_CASE("the two expansions describe the same potential") {
    CHECK(error(effective_potential(Scheme::symmetric, {2, 24, 720}, 2), 84.0) < 1e-15);
    // u4 (chi - 2)^2 / 2 + u6 (chi - 2)^3 / 6, multiplied out for u4 = 1 and u6 = 0.3.
    for (const double field : {0.0, 0.7, 3.0}) {
        CHECK(error(effective_potential(Scheme::lpa, {2, 1, 0.3}, field),
                    effective_potential(Scheme::symmetric, {-1.4, 1.2, 4.5}, field)) < 1e-14);
    }
}

TEST_CASE("the field scale is the minimum of the broken potential") {
    // U' / M = -3 + M^2 + 2 M^4.
    CHECK(error(field_scale(Scheme::symmetric, {-3, 6, 240}), 1.0) < 1e-15);
    CHECK(field_scale(Scheme::lpa, {2, 1, 0.3}) == 2);
}

TEST_CASE("R0 holds the same cells as with NumPy, on any number of threads") {
    const auto scan = [] { return symmetric_region(noise, {}, paper_scales()); };
    const Region region = test::on_threads(1, scan);
    std::string cells;
    for (const Cell cell : region.cells) cells += cell == Cell::outside ? '0' : '1';
    CHECK(region.size() == 1079);
    CHECK(cells == reference("region").get<std::string>());
    CHECK(test::on_threads(3, scan).cells == region.cells);
    CHECK(symmetric_region(noise, {{-0.2, 0, 32}, {0, 0.05, 32}, {0, 0.01, 32}}, paper_scales())
              .size() == 17633);

    const std::vector<Couplings> starts = Box().centres();
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const Ending last = ending(flow(noise, starts[i], paper_scales()));
        const bool heavy = last.leading > 1.0 / 2000;
        wrong += heavy != (region.cells[i] == Cell::physical) ? 1 : 0;
        wrong += (phase(Scheme::symmetric, last) == Phase::symmetric) !=
                         (region.cells[i] != Cell::outside)
                     ? 1
                     : 0;
    }
    CHECK(wrong == 0);
    CHECK_REFUSES("limit", Box{{0, 1, 1000}, {0, 1, 1000}, {0, 1, 1000}}.centres());
}

TEST_CASE("LPA and LPA' end as with SciPy in the Wilson-Fisher box") {
    const std::vector<Couplings> starts = Box{{0, 20, 10}, {0, 0.03, 8}, {0, 1e-3, 3}}.centres();
    for (const auto& [scheme, expected] : reference("survey").items()) {
        std::map<std::string, int> counts;
        for (const Ending& last : flow_batch(noise, starts, paper_scales(), {model_of(scheme)}))
            ++counts[std::string(name(last.status))];
        CHECK(json(counts) == expected);
    }
}

TEST_CASE("batches agree with single trajectories, within their error") {
    Random random(8);
    const Empirical stairs(quantiles(200));
    for (const std::string scheme : {"sym6", "sym4", "lpa6", "lpap4", "lpap_iso6"}) {
        const FlowOptions options{model_of(scheme)};
        std::vector<Couplings> starts(301);
        for (Couplings& u : starts) {
            const auto size = [&] { return std::pow(10, random.uniform(-4, 0.5)); };
            u = scheme.starts_with("sym")
                    ? Couplings{random.uniform(-0.9, 0.2), size() * random.uniform(-0.3, 1)}
                    : Couplings{random.uniform(0.1, 30), size()};
            if (scheme.ends_with('6')) u.sextic = size() * size() * random.uniform(-0.3, 1);
        }
        for (const Spectrum* spectrum : std::array<const Spectrum*, 2>{&noise, &stairs}) {
            const auto endings = flow_batch(*spectrum, starts, paper_scales(), options);
            for (std::size_t i = 0; i < starts.size(); ++i) {
                INFO(scheme << ' ' << i);
                const Ending exact = ending(flow(*spectrum, starts[i], paper_scales(), options));
                REQUIRE(exact.status != Status::unconverged);
                REQUIRE(endings[i].status == exact.status);
                if (exact.status == Status::reached_end)
                    REQUIRE(std::abs(endings[i].leading - exact.leading) <= endings[i].error);
            }
        }
    }
}

TEST_CASE("R0 drops no trajectory that would have ended symmetric") {
    const Empirical stairs(quantiles(60));
    const PowerLaw plane(2);
    // Strong couplings rescue masses that start close to the pole.
    for (const Box& box : {Box{{-0.94, -0.3, 12}, {-0.05, 0.6, 12}, {-0.1, 2, 6}},
                           Box{{-0.94, 0, 12}, {0, 20, 8}, {0, 500, 6}}}) {
        for (const Spectrum* spectrum : std::array<const Spectrum*, 3>{&noise, &stairs, &plane}) {
            const Scales scales{0.16, 1e-3};
            std::vector<Cell> exact;
            for (const Couplings& start : box.centres()) {
                const double mass = ending(flow(*spectrum, start, scales)).leading;
                exact.push_back(mass > 0 ? Cell::physical : Cell::outside);
            }
            CHECK(std::ranges::count(exact, Cell::physical) > 10);
            CHECK((symmetric_region(*spectrum, box, scales, {.least_mass = 0}).cells == exact));
        }
    }
}

TEST_CASE("a cell next to the border of R0 falls on the right side") {
    const auto mass = [](double u2) {
        return flow(noise, {u2, 0.02, 0.002}, paper_scales()).points.back().couplings.leading;
    };
    const double critical = threebody::numerics::root(mass, -0.2, 0);
    const Box box{{critical - 2e-8, critical + 2e-8, 2}, {0.02, 0.02, 1}, {0.002, 0.002, 1}};
    CHECK(symmetric_region(noise, box, paper_scales()).cells ==
          std::vector{Cell::outside, Cell::inside});
}

TEST_CASE("the threshold is where R0 first cuts into the physical cells") {
    const auto region_at = [](double strength) {
        const auto until = [&](double limit, Cell cell) {
            return strength < limit ? cell : Cell::outside;
        };
        return Region{{}, {until(0.3, Cell::inside), until(1.37, Cell::physical), Cell::physical}};
    };
    const Threshold found = shrinking_threshold(region_at);
    CHECK(found.strength.value() >= 1.37);
    CHECK(found.strength.value() - found.error < 1.37);
    CHECK(found.error == 0.25 / 32);
    CHECK(found.scan[2].region == 2);
    CHECK(found.scan.back().kept == 1);
    CHECK_FALSE(shrinking_threshold(region_at, {.strongest = 1}).strength);
}
