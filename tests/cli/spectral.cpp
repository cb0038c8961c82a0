#include <cmath>
#include <filesystem>
#include <sstream>
#include <string>

#include <threebody/io/table.hpp>
#include <threebody/spectral/synthetic.hpp>

#include "support/check.hpp"
#include "workspace.hpp"

using nlohmann::json;
using support::Words;
using support::operator+;

namespace {

std::string table_of(const Eigen::MatrixXd& matrix) {
    std::ostringstream text;
    text << matrix.format(Eigen::IOFormat(17, Eigen::DontAlignCols, ","));
    return text.str();
}

Eigen::MatrixXd sample(double strength) {
    return 2 * threebody::spectral::planted_data(90, 40, {2, strength}, threebody::Random(1));
}

double error(const json& value, const json& expected) {
    return test::error(value.get<double>(), expected.get<double>());
}

void check_refusal(const Words& arguments, const std::string& words,
                   const std::string& input = "") {
    const test::Outcome outcome = test::Workspace().run(arguments, input);
    CHECK(outcome.status == 2);
    CHECK(test::contains(outcome.error, words));
}

std::vector<double> column(const std::string& file, const std::string& name) {
    const auto table = threebody::io::Table::read(file);
    return table.numbers({table.column(name)}).front();
}

}  // namespace

TEST_CASE("flow gives the reference values") {
    const test::Workspace work;
    const json noise = work.json({"flow", "--ratio", "0.75", "--out", "u.csv", "--plot", "u.svg"});
    CHECK(error(noise["lambda0_squared"], 0.16212905680001138) < 1e-12);
    CHECK(noise["region"]["inside"] == 1079);
    CHECK(noise["trajectory"]["status"] == "reached_end");
    CHECK(test::error(column(work / "u.csv", "u2_bar").back(), 6.398108905100624) < 1e-8);
    CHECK(test::contains(test::contents(work / "u.svg"), "canonical dimension"));

    const json ising =
        work.json({"flow", "--dimension", "3", "--scheme", "lpa-prime", "--truncation", "quartic",
                   "--kinematics", "isotropic", "--running-regulator"});
    CHECK(error(ising["fixed_point"]["nu"], 0.5526780748205424) < 1e-10);
    CHECK(ising["lambda0_squared"].is_null());

    const json found =
        work.json({"flow", "--ratio", "0.75", "--samples", "200", "--rank", "6", "--threshold"});
    CHECK(found["threshold"]["scan"][4]["inside"] == found["region"]["inside"]);

    check_refusal({"flow"}, "needs a FILE");
    check_refusal({"flow", "--ratio", "1", "--initial=-2,0"}, "above -0.95");
    check_refusal({"flow", "--ratio", "1", "--cells", "9999,9999,9999"}, "limit");
}

TEST_CASE("data, their covariance and its eigenvalues give the same results") {
    const test::Workspace work;
    const Eigen::MatrixXd data = sample(5);
    const Eigen::MatrixXd centred = data.rowwise() - data.colwise().mean();
    const std::string covariance = table_of(centred.transpose() * centred / 89);
    const json bare = work.json({"detect", "-", "--samples", "90", "--out", "l.csv"}, covariance);
    CHECK(bare["calibration"] == "white Gaussian noise");
    CHECK(bare["outliers"] == 2);
    CHECK(error(work.json({"detect", "l.csv", "--samples", "90"})["p_value"], bare["p_value"]) <
          1e-9);

    const json flow = work.json({"flow", "-"}, table_of(data));
    for (const json& other :
         {work.json({"flow", "-", "--samples", "90"}, covariance),
          work.json({"flow", "l.csv", "--samples", "90"}),
          work.json({"flow", "-", "--transpose"}, table_of(data.transpose()))}) {
        CHECK(error(other["lambda0_squared"], flow["lambda0_squared"]) < 1e-12);
        CHECK(other["region"] == flow["region"]);
    }
    check_refusal({"detect", "-"}, "--samples", covariance);
    check_refusal({"flow", "-", "--zero-mean"}, "leave out --samples", table_of(data));
    check_refusal({"flow", "-", "--input", "eigenvalues"}, "--columns", covariance);
}

TEST_CASE("detect gives its verdict, with the same bits on any number of threads") {
    const test::Workspace work;
    Eigen::MatrixXd data = sample(5);
    data.col(4).setOnes();
    json one = work.json({"detect", "-", "--threads", "1", "--plot", "s.svg"}, table_of(data));
    CHECK(one["signal"] == true);
    CHECK(one["p_value"] == 0.005);
    CHECK(one["constant_columns"] == json{5});
    CHECK(error(one["noise_variance"], 4.0) < 0.07);  // three standard errors
    CHECK(one["diagnostics"]["region_share"]["low"] < one["diagnostics"]["region_share"]["high"]);
    CHECK(test::contains(test::contents(work / "s.svg"), "noise law"));
    one["settings"]["threads"] = 3;
    CHECK(work.json({"detect", "-", "--threads", "3"}, table_of(data)) == one);

    CHECK(work.run({"detect", "-"}, table_of(sample(0)))
              .out.starts_with("No signal at the 5% level"));
    check_refusal({"detect", "-", "--level", "5"}, "0.05", table_of(data));
    check_refusal({"detect", "-"}, "line 2: column 2 is empty", "5,1,2\n3,,4\n1,1,7\n2,3,3\n");
}

TEST_CASE("the example hidden_signal tells a signal from noise") {
    const test::Outcome outcome =
        test::Workspace().execute({THREEBODY_FIGURES "/../hidden_signal"});
    CHECK(outcome.status == 0);
    CHECK(test::contains(outcome.out, "strength 0: no signal"));
    CHECK(test::contains(outcome.out, "strength 2: signal (p = 0.005)"));
}

TEST_CASE("the figures of the spectral flow show what their page says") {
    const test::Workspace work;
    for (const std::string name : {"flow_noise", "flow_signal", "detection_power"}) {
        const test::Outcome outcome =
            work.execute({THREEBODY_FIGURES "/" + name, "--reduced", "--out", "."});
        INFO(outcome.error);
        REQUIRE(outcome.status == 0);
        CHECK(outcome.error.empty());
    }
    int pictures = 0;
    for (const auto& entry : std::filesystem::directory_iterator(work / ""))
        pictures += entry.path().extension() == ".png" && entry.file_size() > 10'000 ? 1 : 0;
    CHECK(pictures == 13);
    const auto number = [&](const std::string& figure, const std::string& name) {
        return column(work / (figure + "_numbers.csv"), name).front();
    };
    CHECK(test::error(number("fig07_dimensions", "lambda0_squared_wide"), 0.14109299242472242 / 4) <
          1e-12);
    CHECK(std::abs(number("fig13_finite_mass", "exponent") + 1) < 1e-3);
    CHECK(number("fig11_region", "signal_share") < number("fig11_region", "noise_share"));
    CHECK(number("fig12_potential", "noise_end") > 0);
    CHECK(number("fig12_potential", "signal_end") < 0);
    CHECK(number("fig15_lpa_potential", "noise_end") == 0);
    CHECK(number("fig15_lpa_potential", "signal_end") > 0);
    CHECK(number("fig16_eta", "strongest_peak") > 0.2);
    const std::vector<double> power = column(work / "detection_power.csv", "detect");
    CHECK(power[5] + power[6] + power[7] > power[0] + power[1] + power[2] + 30);
}
