#include <cmath>
#include <filesystem>
#include <string>

#include <threebody/io/file.hpp>

#include "support/check.hpp"
#include "workspace.hpp"

namespace {

/// The words for a subcommand on one of the files in data/tables/.
test::Words on_file(const std::string& command, const std::string& name,
                    const test::Words& more = {}) {
    test::Words words{command, TEST_DATA "/tables/" + name};
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

bool asks_for(const test::Outcome& outcome, const std::string& option) {
    return test::contains(outcome.error, option) && outcome.status == 2 && outcome.out.empty();
}

}  // namespace

TEST_CASE("dimer reads tables with a wave function, a numbered header, a count or a closing word") {
    const test::Workspace work;
    for (const char* name : {"three_columns.csv", "pandas_header.csv"}) {
        const nlohmann::json found = work.json(on_file("dimer", name, {"--hbar2-over-m", "41.47"}));
        CHECK(std::abs(found["dimer"]["energy"].get<double>() + 0.545921) < 1e-6);
        CHECK(found["input"]["columns"] == nlohmann::json{1, 2});
    }
    const nlohmann::json counted = work.json(
        on_file("dimer", "counted_header.table", {"--hbar2-over-m", "1", "--columns", "2,3"}));
    const nlohmann::json closed =
        work.json(on_file("dimer", "closed_block.inp", {"--hbar2-over-m", "1"}));
    CHECK(counted["levels"] == closed["levels"]);
    REQUIRE(closed["levels"].size() == 5);
    // Half a unit of the last digit that is given.
    for (int i = 0; const double energy : {-39.9559, -23.2427, -11.0295, -3.3163, -0.10308})
        CHECK(std::abs(closed["levels"][i++]["energy"].get<double>() - energy) < 5e-5);
    CHECK(counted["input"]["rows"] == 58);
    CHECK(counted["input"]["skipped"].back() ==
          nlohmann::json{{"first", 4}, {"last", 4}, {"kind", "count"}});
    CHECK(
        test::contains(work.run(on_file("dimer", "closed_block.inp", {"--hbar2-over-m", "1"})).out,
                       "61 (closing words)"));
}

TEST_CASE("extrapolate finds its columns by their exact names, or by elimination") {
    const test::Workspace work;
    const test::Words crossing{"--observable", "radius", "--method", "crossing"};
    const nlohmann::json protons = work.json(on_file("extrapolate", "two_radii.csv", crossing));
    CHECK(std::abs(protons["value"].get<double>() - 1.7302) < 5e-5);
    CHECK(protons["input"]["names"] == nlohmann::json{"Nmax", "hw", "rms-p"});
    CHECK(std::abs(work.json(on_file("extrapolate", "radius_unnamed.dat", crossing))["value"]
                       .get<double>() -
                   2.00055) < 5e-6);
    // The table has six decimals.
    CHECK(std::abs(work.json(on_file("extrapolate", "value_named.dat",
                                     {"--method", "exponential"}))["value"]
                       .get<double>() +
                   9) < 1e-4);
}

TEST_CASE("detect takes no header for a sample, and no sample for a comment") {
    const test::Workspace work;
    const auto detect = [&](const std::string& name, const test::Words& more = {}) {
        return work.json(on_file("detect", name, more));
    };
    CHECK(asks_for(work.run(on_file("detect", "years_header.csv")), "--header"));
    const nlohmann::json years = detect("years_header.csv", {"--header", "yes"});
    CHECK((years["signal"] == false && years["samples"] == 40));

    CHECK(asks_for(work.run(on_file("detect", "series_header.csv", {"--samples", "200"})),
                   "--header"));
    const nlohmann::json series =
        detect("series_header.csv", {"--samples", "200", "--header", "yes"});
    CHECK(std::abs(series["p_value"].get<double>() - 0.717) < 5e-4);
    CHECK(asks_for(work.run(on_file("detect", "decimal_comma_column.csv")), "--decimal"));
    const nlohmann::json commas =
        detect("decimal_comma_column.csv", {"--samples", "200", "--decimal", ","});
    CHECK((commas["signal"] == false && commas["variables"] == 20));

    const nlohmann::json labelled = detect("hash_labels.csv");
    CHECK((labelled["samples"] == 40 && labelled["variables"] == 6));
    CHECK(labelled["p_value"] == years["p_value"]);
    const nlohmann::json named = detect("column_named_sample.csv");
    CHECK((named["signal"] == true && named["variables"] == 6));
    const nlohmann::json sized = detect("size_line.csv");
    CHECK((sized["signal"] == true && sized["samples"] == 200 && sized["variables"] == 6));
}

TEST_CASE("every subcommand that reads a table takes its dialect, and says what it read") {
    const test::Workspace work;
    std::string text = "a short run\n10:20\n";
    for (int i = 0; i < 60; ++i) {
        std::string row = std::to_string(0.1 * (i + 1)) + ':' +
                          std::to_string(-9 * std::exp(-0.01 * (i + 1) * (i + 1)));
        std::ranges::replace(row, '.', ',');
        text += row + '\n';
    }
    text += "1:1\n";
    const test::Words mass{"--hbar2-over-m", "1"};
    for (test::Words words : std::vector<test::Words>{
             {"coupling"},
             {"dimer", mass[0], mass[1]},
             {"trimer", mass[0], mass[1], "--states", "1", "--tolerance", "1e-2"},
             {"adiabatic", mass[0], mass[1], "--tolerance", "1e-2"},
             {"oscillator", mass[0], mass[1], "--nmax", "4"},
             {"detect"},
             {"flow", "--transpose", "--columns", "1", "--samples", "900"}}) {
        INFO(words[0]);
        words.insert(words.end(), {"-", "--delimiter", ":", "--decimal", "comma", "--header", "yes",
                                   "--lines", ":62"});
        const nlohmann::json input = work.json(words, text)["input"];
        CHECK(input["rows"] == 60);
        CHECK(input["skipped"].size() == 3);
        CHECK(test::contains(work.run(words, text).out, "Read 60 rows of columns 1 \"10\""));
    }
    for (const char* lines : {"5", "0:4", "9:3", "a:b", "1:2:3"})
        CHECK(asks_for(work.run({"coupling", "-", "--lines", lines}, text), "--lines"));
    CHECK(asks_for(work.run({"coupling", "-", "--delimiter", "5"}, text), "--delimiter"));
    CHECK(asks_for(work.run({"coupling", "-", "--decimal", ";"}, text), "--decimal"));
    CHECK(asks_for(work.run({"coupling", "-"}, "r,V,U\n1,-2,-4\n2,-1,-2\n"), "--columns"));
}

TEST_CASE("coupling does not take a column named V for U") {
    const test::Workspace work;
    const std::string rows = "\n0.5,-900\n1,-300\n";
    for (const std::string names : {"r,V", "r,V (MeV)", "r,energy"}) {
        CHECK(asks_for(work.run({"coupling", "-"}, names + rows), "--hbar2-over-m"));
        CHECK(work.json({"coupling", "-", "--hbar2-over-m", "2"}, names + rows)["log_poles"] ==
              work.json({"coupling", "-"}, "r,U" + rows)["log_poles"]);
    }
}

TEST_CASE("an array of potentials is scored and learnt on its own grid") {
    const test::Workspace work;
    work.json({"generate", "--count", "40", "--steps", "50", "--log-range", "7", "--out", "X.npy"});
    const nlohmann::json own = work.json({"loss", "X.npy"});
    CHECK(own["settings"]["log_range"] == 7);
    CHECK(asks_for(work.run({"loss", "X.npy", "--log-range", "12"}), "X.grid.json"));
    CHECK(asks_for(work.run({"loss", "X.npy", "--out", "X.grid.json"}), "X.grid.json"));
    CHECK(work.json({"train", "--codec", "pca", "--members", "2", "--data", "X.npy", "--out",
                     "m.safetensors"})["settings"]["log_range"] == 7);
    work.run({"search", "--codec", "pca", "--members", "2", "--data", "X.npy", "--populations", "2",
              "--poles", "10", "--out", "found"});
    CHECK(work.json({"loss", "found/potentials.npy"})["settings"]["log_range"] == 7);

    threebody::io::write_file(work / "X.grid.json", R"({"steps": 60, "log_range": 7})");
    CHECK(asks_for(work.run({"loss", "X.npy"}), "60 steps"));
    threebody::io::write_file(work / "X.grid.json", "[7");
    CHECK(asks_for(work.run({"loss", "X.npy"}), "must be JSON"));
    std::filesystem::remove(work / "X.grid.json");
    CHECK(test::contains(work.run({"loss", "X.npy"}).out, "ln r from -12 to 0 is assumed"));
    CHECK(work.json({"loss", "X.npy", "--log-range", "7"})["lc_loss"] == own["lc_loss"]);
}
