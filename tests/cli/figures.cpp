#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>
#include <string>
#include <vector>

#include <threebody/io/table.hpp>

#include "support/check.hpp"
#include "workspace.hpp"

using Values = std::vector<double>;

namespace {

/// One folder for all figures, which share a model and a search.
const test::Workspace& workspace() {
    static const test::Workspace work;
    return work;
}

/// Draws a figure at its reduced size, and reads its data.
class Figure {
public:
    explicit Figure(const std::string& name) : stem_(workspace() / name) {
        const test::Outcome outcome =
            workspace().execute({THREEBODY_FIGURES "/" + name, "--reduced", "--out", "."});
        INFO(outcome.error);
        REQUIRE(outcome.status == 0);
        CHECK(outcome.error.empty());
        // The saved script and data alone give the same picture.
        const std::string picture = test::contents(stem_ + ".png");
        CHECK(picture.size() > 10'000);
        std::filesystem::remove(stem_ + ".png");
        CHECK(workspace().execute({"gnuplot", name + ".gp"}).status == 0);
        CHECK((test::contents(stem_ + ".png") == picture));
    }

    [[nodiscard]] Values column(const std::string& data, const std::string& name) const {
        const auto table =
            threebody::io::Table::read(stem_ + (data.empty() ? "" : '_' + data) + ".csv");
        return table.numbers({table.column(name)}).front();
    }

    [[nodiscard]] double number(const std::string& name) const {
        return column("numbers", name).front();
    }

private:
    std::string stem_;
};

double mean_distance(const Values& a, const Values& b) {
    REQUIRE(a.size() == b.size());
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += std::abs(a[i] - b[i]);
    return sum / static_cast<double>(a.size());
}

}  // namespace

TEST_CASE("Figs. 1 to 3 show the potentials") {
    CHECK(test::error(Figure("fig01_steps").column("edges", "R2").back(),
                      0.6 / std::numbers::sqrt2) < 1e-15);

    const Figure shell("fig02_delta_shell");
    Values expected = shell.column("map", "y");
    for (double& y : expected)
        y = y < 0.4 / std::numbers::sqrt2 ? 0 : std::min(0.0, std::numbers::sqrt2 * y - 1);
    CHECK(mean_distance(shell.column("map", "regularised"), expected) < 1e-15);

    const Values potential = Figure("fig03_potentials").column("", "u10");
    CHECK(potential.front() > 0);
    CHECK(potential.back() == 0);
}

TEST_CASE("Figs. 4 to 7 show the trained ensemble") {
    const Figure layers("fig04_architecture");
    const Values input = layers.column("ends", "input");
    CHECK(mean_distance(layers.column("ends", "output"), input) <
          0.3 * mean_distance(input, Values(input.size())));
    CHECK(layers.column("encoder2", "value").size() == 16UL * 28);
    CHECK(std::ranges::min(layers.column("decoder2", "value")) > -0.17);  // the minimum of GELU

    const Figure boosting("fig05_boosting");
    const auto miss = [&](const char* name) {
        return mean_distance(boosting.column("potential", name),
                             boosting.column("potential", "original"));
    };
    CHECK(miss("C8") < miss("C1") / 5);
    CHECK(boosting.number("test_loss_all_members") < boosting.number("test_loss_one_member") / 5);

    const Figure latent("fig06_latent");
    CHECK(latent.column("points", "z83").size() == 200);
    CHECK(latent.number("least_spread") > 0.05);

    const Figure families("fig07_synthetic");
    const auto from_origin = [&](const char* name) {
        return mean_distance(families.column("", name), families.column("", "u31"));
    };
    CHECK(from_origin("u1") < from_origin("u10") / 4);
}

TEST_CASE("Figs. 8 and 9 and the pole counts show the search") {
    const Figure loss("fig08_lc_loss");
    CHECK(std::abs(loss.number("pole_count") - 100) <= 2);
    CHECK(loss.number("lc_loss") > 0.1);

    const Figure winners("fig09_winners");
    CHECK(winners.number("best_loss") < 0.1);
    CHECK(std::abs(winners.number("p") - 2) < 0.15);
    CHECK(std::abs(winners.column("bands", "winners").back() - 0.77) < 0.15);

    const Figure counts("pole_counts");
    CHECK(std::abs(counts.number("mean") - 100) < 5);
    CHECK(counts.number("deviation") < 21.2);
    CHECK(counts.number("closed_deviation") < 1);
}

TEST_CASE("Figs. 10 to 12 show the limit cycle") {
    const Figure exponents("fig10_exponent_scan");
    const Values losses = exponents.column("map", "exact");
    CHECK(exponents.column("map", "p")[std::ranges::min_element(losses) - losses.begin()] == 2);
    CHECK(test::error(exponents.number("exact_at_half_pi"), 1.0724e-7) < 1e-4);
    CHECK(exponents.number("least_sampled") > 5e-5);
    CHECK(exponents.number("greatest_sampled") < 2e-3);

    const Figure periods("fig11_period_scan");
    CHECK(mean_distance(periods.column("map", "poles"), periods.column("map", "closed_form")) <
          1e-6);
    CHECK(mean_distance(periods.column("map", "poles"), periods.column("map", "fit")) < 0.03);
    CHECK(test::error(periods.number("closed_form_at_winners"), 0.1327727) < 1e-6);
    CHECK(periods.number("poles_at_eighth") == 7);

    const Figure cycle("fig12_limit_cycle");
    CHECK(cycle.column("poles", "log_pole").size() == 7);
    CHECK(test::error(cycle.number("log_period"), 1.8051450144628587) < 1e-12);
}

TEST_CASE("without gnuplot a figure still writes its data") {
    const test::Workspace work;
    const test::Outcome outcome =
        work.execute({"PATH=/nowhere", THREEBODY_FIGURES "/fig12_limit_cycle", "--out", "."});
    CHECK(outcome.status == 0);
    CHECK(std::ranges::count(outcome.error, '\n') == 1);
    CHECK(test::contains(outcome.error, "gnuplot"));
    CHECK(std::filesystem::exists(work / "fig12_limit_cycle_curve.csv"));
}

TEST_CASE("the examples find their limit cycles") {
    CHECK(test::contains(workspace().execute({THREEBODY_FIGURES "/../limit_cycle"}).out, "e-08"));
    const std::string found = workspace().execute({THREEBODY_FIGURES "/../own_loss"}).out;
    CHECK(std::abs(std::stod(found.substr(found.find('^') + 1)) - 2) < 0.02);
    CHECK(std::stod(found.substr(found.find("by ") + 3)) < 1e-2);
}

TEST_CASE("the example of ml learns its curve and its noise") {
    const std::string found = workspace().execute({THREEBODY_FIGURES "/../learn_quantiles"}).out;
    // A tenth of the examples lie near the point, so the errors are a few thousandths.
    CHECK(std::abs(std::stod(found.substr(found.find('=') + 1)) - std::sin(1)) < 0.02);
    CHECK(std::abs(std::stod(found.substr(found.find("+-") + 2)) - 0.1) < 0.02);
}

TEST_CASE("The figures of the Faddeev equation show their known numbers") {
    CHECK(test::error(Figure("inverse_square").number("critical_strength"), 0.2475338235729) <
          1e-12);
    CHECK(std::abs(Figure("efimov_plot").number("second_ratio") - 515.19) < 0.005);
}
