#include <cmath>
#include <string>

#include <fmt/format.h>

#include <threebody/faddeev/models.hpp>
#include <threebody/io/table.hpp>

#include "support/check.hpp"
#include "workspace.hpp"

namespace {

/// Volkov's potential in bohr-like units, with its zero at 7.
std::string foreign_volkov() {
    std::string table = "r;V\r\n";
    for (int i = 0; i <= 240; ++i)
        table += fmt::format("{};{}\r\n", i / 10.0,
                             7 + threebody::faddeev::model("volkov").v(i / 20.0) / 4);
    return table;
}

}  // namespace

TEST_CASE("trimer takes a model, or a table with its units") {
    const test::Workspace work;
    const auto model = work.json({"trimer", "--model", "volkov", "--plot", "p.svg", "--out",
                                  "o.csv", "--wavefunction", "w.csv"});
    CHECK(test::error(model["dimer"]["energy"].get<double>(), -0.54592101909) < 1e-9);
    REQUIRE(model["trimers"].size() == 2);
    CHECK(test::error(model["trimers"][0]["energy"].get<double>(), -8.46488578) < 1e-6);
    CHECK(test::contains(test::contents(work / "p.svg"), "E = -8.46489"));
    CHECK(threebody::io::Table::read(work / "o.csv").rows() == 2);
    CHECK(threebody::io::Table::read(work / "w.csv").column("psi1").index == 4);

    test::Words words{"trimer",          "-", "--hbar2-over-m", "41.47", "--length-factor", "0.5",
                      "--energy-factor", "4", "--l-max",        "0"};
    words.insert(words.end(), {"--shift", "tail"});
    CHECK(test::error(work.json(words, foreign_volkov())["trimers"][0]["energy"].get<double>(),
                      -8.4309356265) < 1e-6);
    CHECK(test::contains(work.run({"trimer", "-"}, foreign_volkov()).error, "--hbar2-over-m"));
}

TEST_CASE("trimer names its method, takes either, and writes waves of norm 1") {
    const test::Workspace work;
    test::Words words{"trimer", "--model",     "unitary", "--scale",        "50",   "--states",
                      "4",      "--tolerance", "1e-4",    "--wavefunction", "w.csv"};
    for (const std::string method : {"perimetric", "faddeev"}) {
        if (method == "faddeev") words.insert(words.end(), {"--method", method});
        const auto found = work.json(words);
        CHECK(found["method"] == method);
        CHECK(test::error(found["trimers"][3]["energy"].get<double>(), -221.6379256) < 1e-4);
        const auto file = threebody::io::Table::read(work / "w.csv");
        const auto columns = file.numbers({file.column("psi3"), file.column("weight")});
        double norm = 0;
        for (std::size_t i = 0; i < columns[0].size(); ++i)
            norm += columns[1][i] * columns[0][i] * columns[0][i];
        CHECK(std::abs(norm - 1) < 1e-3);
    }
    CHECK(work.run({"trimer", "--model", "volkov", "--method", "perimetric", "--l-max", "0"})
              .status == 2);
}

TEST_CASE("trimer says when there are more levels, or none") {
    const test::Workspace work;
    CHECK(test::contains(
        work.run({"trimer", "--model", "unitary", "--l-max", "0", "--states", "2"}).out,
        "the lowest 2"));
    const auto none =
        work.json({"trimer", "--model", "unitary", "--scale", "0.5", "--plot", "p.png"});
    CHECK((none["dimer"].is_null() && none["trimers"].is_array() && none["trimers"].empty()));
    const auto tuned = work.json(
        {"trimer", "--model", "volkov", "--l-max", "0", "--three-body-width", "2", "--tune-to=-8"});
    CHECK(test::error(tuned["trimers"][0]["energy"].get<double>(), -8.0) < 1e-6);
}

TEST_CASE("dimer gives the scale that makes a model unitary") {
    const test::Workspace work;
    const auto pair = work.json({"dimer", "--model", "lm2m2", "--unitary", "0", "--plot", "p.png"});
    CHECK(test::error(pair["scattering_length"].get<double>(), 100.23) < 1e-4);
    const auto tuned =
        work.json({"dimer", "--model", "lm2m2", "--scale", pair["unitary_scale"].dump()});
    CHECK(std::abs(tuned["inverse_scattering_length"].get<double>()) < 1e-10);
}

TEST_CASE("adiabatic takes a potential, zero range or an inverse square") {
    const test::Workspace work;
    CHECK(test::error(work.json({"adiabatic", "--model", "volkov", "--radii", "3,20", "--plot",
                                 "p.png"})["lambda"][1][1]
                          .get<double>(),
                      9.64040825) < 1e-7);
    CHECK(test::error(work.json({"adiabatic", "--zero-range", "0"})["lambda"][0][0].get<double>(),
                      -5.0125145606676) < 1e-13);
    CHECK(test::error(work.json({"adiabatic", "--inverse-square", "0.25"})["s0"].get<double>(),
                      0.5155771131768) < 1e-12);
    CHECK(work.run({"adiabatic", "--inverse-square", "0.5"}).status == 2);
}

TEST_CASE("oscillator writes a table for extrapolate") {
    const test::Workspace work;
    const auto table = work.json(
        {"oscillator", "--model", "volkov", "--hw", "20,10", "--out", "t.csv", "--plot", "p.png"});
    CHECK(test::error(table["levels"].back()["energy"].get<double>(), -8.317111555666507) < 1e-10);
    CHECK(test::contents(work / "t.csv").starts_with("nmax,hw,energy,radius\n0,10,-4.7139757"));
}

TEST_CASE("coupling takes the models and the unit options") {
    const test::Workspace work;
    const test::Words common{"coupling", "--at=0", "--steps", "4000", "--log-range", "4"};
    const auto at_one = [&](test::Words words, const std::string& input) {
        words.insert(words.begin(), common.begin(), common.end());
        return work.json(words, input)["coupling"][0].get<double>();
    };
    CHECK(test::error(at_one({"-", "--smooth", "--hbar2-over-m", "41.47", "--length-factor", "0.5",
                              "--energy-factor", "4", "--shift", "7"},
                             foreign_volkov()),
                      at_one({"--model", "volkov", "--r-max", "12"}, "")) < 1e-4);
}

TEST_CASE("the helium example prints the dimer and both trimers") {
    const std::string out = test::Workspace().execute({THREEBODY_FIGURES "/../helium_trimer"}).out;
    for (const char* level : {"Dimer: -1.303", "Trimer: -126.4", "Trimer: -2.271"})
        CHECK(test::contains(out, level));
}
