#include <array>
#include <cmath>
#include <string>
#include <vector>

#include <threebody/extrapolate/extrapolation.hpp>
#include <threebody/io/csv.hpp>
#include <threebody/io/table.hpp>

#include "support/check.hpp"
#include "workspace.hpp"

using namespace threebody;
using extrapolate::Observable;
using support::operator+;
using test::Words;

namespace {

/// One folder with the Baker table, so that the tests share what is trained.
const test::Workspace& baker() {
    static const test::Workspace work;
    std::vector<io::Column> columns{{"radius", {}}, {"hw", {}}, {"energy", {}}, {"nmax", {}}};
    const auto radii = extrapolate::baker_table(Observable::radius).table;
    const auto energies = extrapolate::baker_table(Observable::energy).table;
    for (std::size_t i = 0; i < radii.points().size(); ++i) {
        const auto [nmax, hw, energy] = energies.points()[i];
        const std::array row{radii.points()[i].value, hw, energy, static_cast<double>(nmax)};
        for (std::size_t c = 0; c < row.size(); ++c) columns[c].values.push_back(row[c]);
    }
    io::write_csv(work / "t.csv", columns);
    return work;
}

/// The sizes of the figures' --reduced.
Words small() {
    return {"extrapolate",     "t.csv", "--interactions", "48",
            "--tuda-networks", "10",    "--draws",        "10000"};
}

double number(const std::string& path, const std::string& name) {
    const auto table = io::Table::read(path);
    return table.numbers({table.column(name)}).front().back();
}

}  // namespace

TEST_CASE("extrapolate recommends a value beside all the methods, and keeps its networks") {
    const test::Workspace& work = baker();
    const double exact = extrapolate::baker_table(Observable::energy).limit;
    const Words arguments =
        small() + Words{"--networks", "40", "--protons", "1", "--neutrons", "2"};
    const nlohmann::json result =
        work.json(arguments + Words{"--threads", "2", "--plot", "t.svg", "--out", "o.csv"});
    const double bound = result["variational_bound"];
    CHECK(std::abs(result["value"].get<double>() - exact) < bound - exact);
    CHECK(result["lower"] < result["value"]);
    CHECK(result["value"] < result["upper"]);
    CHECK(result["upper"] <= bound);
    CHECK(result["methods"]["isu"]["counts"]["trained"] == 40);
    CHECK(result["methods"]["tuda"]["hw"].size() == 5);
    CHECK(result["methods"]["crossing"]["reason"] == "it applies to radii");
    CHECK(test::contains(test::contents(work / "t.svg"), "recommended"));
    CHECK(number(work / "o.csv", "value") == result["value"]);
    CHECK(work.kept("tuda-energy").size() == 1);
    CHECK(work.json(arguments + Words{"--threads", "1"})["methods"] == result["methods"]);
}

TEST_CASE("extrapolate has the numbers of the library's call", "[same-build]") {
    const nlohmann::json methods = baker().json(small() + Words{"--networks", "300"})["methods"];
    const extrapolate::Extrapolation found = extrapolate::extrapolate_table(
        extrapolate::baker_table(Observable::energy).table,
        {.isu_networks = 300, .training = extrapolate::TrainingOptions::reduced()});
    for (const extrapolate::Method method : extrapolate::all_methods) {
        const auto& estimate = found[method].estimate;
        CHECK(methods[name_of(method)]["value"] ==
              (estimate ? nlohmann::json(estimate->value) : nlohmann::json()));
    }
}

TEST_CASE("the example converged_energy comes closer to the limit than its table") {
    const test::Outcome outcome =
        test::Workspace().execute({THREEBODY_FIGURES "/../converged_energy"});
    REQUIRE(outcome.status == 0);
    const auto printed = [&](const std::string& label) {
        return std::stod(outcome.out.substr(outcome.out.find(label) + label.size()));
    };
    const double exact = printed("exact: ");
    CHECK(std::abs(printed("recommended: ") - exact) < printed("table: ") - exact);
}

TEST_CASE("extrapolate says what a table lacks") {
    const test::Workspace& work = baker();
    const Words exponential{"extrapolate", "t.csv", "--method", "exponential"};
    CHECK(work.json(exponential + Words{"--nmax", "6"})["lower"].is_null());
    CHECK(work.json(exponential + Words{"--nmin", "12", "--hw", "15,25"})["points"] == 20);
    const auto fails = [&](int status, const std::string& words, const Words& arguments) {
        const test::Outcome outcome = work.run(Words{"extrapolate", "t.csv"} + arguments);
        CHECK(outcome.status == status);
        CHECK(test::contains(outcome.error, words));
    };
    fails(2, "3 values of Nmax", {"--nmax", "4"});
    fails(2, "--protons", {"--method", "infrared"});
    fails(2, "applies to radii", {"--method", "crossing"});
    fails(2, "--hw", {"--hw", "30,10"});
    fails(2, "is the input", {"--out", "t.csv"});
    fails(2, "--limits", {"--training", "t.csv"});
    // No network predicts the test points of a table this rough.
    std::string rough = "nmax hw E\n";
    for (int i = 0; i < 24; ++i)
        rough += std::to_string(i / 6 * 2) + ' ' + std::to_string(10 + i % 6) + " -" +
                 std::to_string(i / 6 * 20 + i * i % 17) + '\n';
    const test::Outcome none =
        work.run({"extrapolate", "-", "--method", "isu", "--networks", "8"}, rough);
    CHECK(none.status == 1);
    CHECK(test::contains(none.error, "none is left"));
}

TEST_CASE("TUDa learns from a user's own tables") {
    const test::Workspace& work = baker();
    const auto taught = [&](const std::string& limit) {
        return work
            .json(small() + Words{"--method", "tuda", "--nmax", "12", "--training", "t.csv",
                                  "--limits=" + limit})["value"]
            .get<double>();
    };
    CHECK(taught("-9.9") < taught("-9.78") - 0.06);
}

#ifdef THREEBODY_MPIEXEC
TEST_CASE("two MPI ranks share the ISU networks, with the bits of one process") {
    const test::Workspace& work = baker();
    const Words arguments =
        small() + Words{"--networks", "101", "--protons", "1", "--neutrons", "2", "--threads", "1"};
    const test::Outcome shared = work.execute(test::mpirun() + Words{"-n", "2", THREEBODY_COMMAND} +
                                              arguments + Words{"--json"});
    INFO(shared.error);
    REQUIRE(shared.status == 0);
    CHECK(nlohmann::json::parse(shared.out)["methods"] == work.json(arguments)["methods"]);
}
#endif

TEST_CASE("the figures of the extrapolation show tables with known limits") {
    const test::Workspace& work = baker();
    for (const std::string name : {"histograms", "calibration"}) {
        const test::Outcome outcome =
            work.execute({THREEBODY_FIGURES "/extrapolation_" + name, "--reduced", "--out", "."});
        INFO(outcome.error);
        REQUIRE(outcome.status == 0);
    }
    for (const std::string name : {"fig01_isu", "fig02_tuda"}) {
        CHECK(test::contents(work / name + ".png").size() > 10'000);
        CHECK(test::error(number(work / name + "_numbers.csv", "energy"),
                          number(work / name + "_numbers.csv", "exact_energy")) < 0.005);
    }
    CHECK(number(work / "extrapolation_calibration_numbers.csv", "energy_median_error_ratio") < 1);
}
