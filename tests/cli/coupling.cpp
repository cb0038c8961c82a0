#include <cmath>
#include <filesystem>
#include <numbers>
#include <sstream>

#include <threebody/io/table.hpp>

#include "support/check.hpp"
#include "workspace.hpp"

using nlohmann::json;
using std::numbers::pi;
using support::Words;
using support::operator+;

namespace {

std::string table_of(const json& radii, const json& values) {
    std::string text;
    for (std::size_t i = 0; i < radii.size(); ++i)
        text += radii[i].dump() + ' ' + values[i].dump() + '\n';
    return text;
}

}  // namespace

TEST_CASE("coupling reproduces the 40-digit tables") {
    const test::Workspace work;
    for (const json& c : json::parse(test::contents(TEST_DATA "/coupling.json"))) {
        if (!c.contains("coupling")) continue;
        const std::string at = c["log_cutoffs"].dump();
        const json result =
            work.json({"coupling", "-", "--node", c["node"].dump(), "--alpha", c["alpha"].dump(),
                       "--convention", c["convention"], "--at=" + at.substr(1, at.size() - 2)},
                      table_of(c["radii"], c["values"]));
        for (const char* key : {"log_poles", "coupling"}) {
            REQUIRE(result[key].size() == c[key].size());
            for (std::size_t i = 0; i < c[key].size(); ++i)
                CHECK(test::error(result[key][i].get<double>(), c[key][i].get<double>()) < 1e-10);
        }
        CHECK(result["lc_loss"].is_null() == !c.contains("lc_loss"));
        CHECK(result["settings"]["node"] == c["node"]);
        CHECK(result["version"].is_string());
    }
}

TEST_CASE("coupling takes a power law and a narrower window") {
    const test::Workspace work;
    const Words figure{"coupling", "--power",      "2",        "--displacement",
                       "0.125",    "--convention", "published"};
    const json whole = work.json(figure);
    REQUIRE(whole["log_poles"].size() == 7);
    const json part = work.json(figure + Words{"--window=-10,-3"});
    CHECK(part["log_poles"].size() == 4);
    CHECK(part["poles_below_window"] == whole["poles_below_window"].get<int>() + 1);
    CHECK(test::error(part["coverage"].get<double>(), 3 * 1.8051450144628587 / 7) < 1e-8);
    CHECK(test::contains(work.run(figure).out, "Log-period  1.805145014"));
}

TEST_CASE("coupling resamples a smooth table in physical units") {
    const test::Workspace work;
    std::ostringstream table;
    table.precision(17);
    table << "r [fm],V [MeV]\n";
    for (int i = 1; i <= 300; ++i) table << 0.05 * i << ',' << -900 / (0.0025 * i * i) << '\n';
    const json result = work.json({"coupling", "-", "--smooth", "--hbar2-over-m", "41.47",
                                   "--steps", "20000", "--alpha", "pi/4"},
                                  table.str());
    CHECK(test::error(result["log_period"].get<double>(), pi / std::sqrt(3 * 2 * 900 / 41.47 - 4)) <
          1e-7);
}

TEST_CASE("coupling writes the curve and the wave function") {
    const test::Workspace work;
    work.json({"coupling", "-", "--order", "0.5", "--weight", "1", "--alpha", "pi/4", "--out",
               "h.csv", "--wavefunction", "w.csv", "--energy", "11"},
              "0.1 -25\n2 -25\n");
    const auto curve = threebody::io::Table::read(work / "h.csv").numbers({{0}, {1}});
    const auto table = threebody::io::Table::read(work / "w.csv");
    const auto wave = table.numbers({table.column("R"), table.column("f")});
    for (std::size_t i = 0; i < wave[0].size(); i += 99) {
        const double r = wave[0][i];
        CHECK(test::error(curve[1][i], 1 - 5 * r / std::tan(5 * r)) < 1e-10);
        CHECK(std::abs(wave[1][i] / wave[1][0] - std::sin(6 * r) / std::sin(0.6)) < 1e-12);
    }
}

TEST_CASE("a file name in a plot stays text") {
    const test::Workspace work;
    const std::string name = "a\"'`touch ran`@x\n_^\\.dat";
    threebody::io::write_file(work / name, "0.1 -900\n1 -400\n");
    for (const auto& [ending, mark] :
         {std::pair{".png", "PNG"}, {".pdf", "%PDF"}, {".svg", "`touch ran`@x _^"}}) {
        work.json({"coupling", name, "--plot", '|' + name + ending});
        CHECK(test::contents(work / ('|' + name + ending)).find(mark) != std::string::npos);
    }
    CHECK_FALSE(std::filesystem::exists(work / "ran"));
    CHECK(work.execute({"LC_ALL=C", THREEBODY_COMMAND, "coupling", name, "--plot", "c.png"})
              .error.empty());
    // One row has no window, and no poles.
    CHECK(work.run({"coupling", "-", "--plot", "one.png"}, "1 0\n").status == 0);
}

TEST_CASE("bad usage and input exit with 2 and name the cause") {
    const test::Workspace work;
    threebody::io::write_file(work / "good", "1 -5\n2 -5\n");
    threebody::io::write_file(work / "nan", "1 -5\n2 nan\n");
    threebody::io::write_file(work / "deep", "1 0\n2 -1e17\n");
    const std::vector<std::pair<Words, std::string>> cases{
        {{}, "subcommand"},
        {{"couple"}, "couple"},
        {{"coupling"}, "needs a table"},
        {{"coupling", "missing"}, "missing: No such file"},
        {{"coupling", "."}, "directory"},
        {{"coupling", "nan"}, "nan, line 2"},
        {{"coupling", "deep"}, "limit"},
        {{"coupling", "good", "--node", "0"}, "node"},
        {{"coupling", "good", "--node", "1.5"}, "node"},
        {{"coupling", "good", "--alpha", "1.6"}, "alpha"},
        {{"coupling", "good", "--alpha", "nan"}, "alpha"},
        {{"coupling", "good", "--alpha", "pi3"}, "alpha"},
        {{"coupling", "good", "--at=1,nan"}, "--at"},
        {{"coupling", "good", "--window=5,6"}, "outside"},
        {{"coupling", "good", "--steps", "50"}, "--smooth"},
        {{"coupling", "good", "--plot", "a.jpg"}, ".png"},
        {{"coupling", "good", "--out", "no/a.csv"}, "does not exist"},
        {{"coupling", "good", "--out", "./good"}, "is the input"},
        {{"generate", "--count", "-1", "--out", "x.npy"}, "whole number"},
        {{"loss", "good"}, "not a .npy"},
        {{"search", "--model", "good"}, "not a model"},
        {{"search", "--model", "good", "--epochs", "3"}, "already trained"},
        {{"search", "--node", "2"}, "no poles"},
    };
    for (const auto& [arguments, cause] : cases) {
        const test::Outcome outcome = work.run(arguments);
        CHECK(test::contains(outcome.error, cause));
        CHECK(outcome.status == 2);
        CHECK(outcome.out.empty());
    }
    for (const char* name : {"coupling", "generate", "loss", "train", "search"}) {
        CHECK(test::contains(work.run({name, "--help"}).out, std::string("threebody ") + name));
    }
}
