#include <cmath>
#include <fstream>
#include <vector>

#include <nlohmann/json.hpp>

#include <threebody/score.hpp>
#include <threebody/search/random_potentials.hpp>

#include "support/check.hpp"
#include "support/threads.hpp"

using namespace threebody;
using namespace threebody::search;

TEST_CASE("Algorithms 1 and 2 give what SciPy's splines and filters give") {
    const auto cases = nlohmann::json::parse(std::ifstream(TEST_DATA "/scipy_potentials.json"));
    REQUIRE(cases.size() == 8);
    const PotentialGenerator generator;
    for (const auto& c : cases) {
        const std::vector<double> walk = c["walk"];
        const Eigen::VectorXd potential =
            generator({c["knot"], c["heights"],
                       Eigen::Map<const Eigen::VectorXd>(walk.data(), std::ssize(walk))});
        const std::vector<double> expected = c["every_37th"];
        // SciPy's own weights are good to about 1e-11 at a window of 601.
        for (std::size_t i = 0; i < expected.size(); ++i)
            CHECK(std::abs(potential[static_cast<ml::Index>(37 * i)] - expected[i]) < 1e-9);
    }
}

TEST_CASE("the filter leaves a cubic alone, and has the published weights") {
    const Eigen::ArrayXd x = Eigen::ArrayXd::LinSpaced(5000, -1, 2);
    const Eigen::VectorXd cubic = 1 + x * (2 - x * (3 + x));
    for (const ml::Index window : {5, 101, 4999})
        CHECK((SavitzkyGolay(window)(cubic) - cubic).cwiseAbs().maxCoeff() < 1e-12);

    const Eigen::VectorXd response = SavitzkyGolay(7)(Eigen::VectorXd::Unit(21, 10));
    CHECK((21 * response.segment(7, 7) - Eigen::Vector<double, 7>(-2, 3, 6, 7, 6, 3, -2)).norm() <
          1e-13);
    CHECK_REFUSES("odd", SavitzkyGolay(6));
    CHECK_REFUSES("longer", SavitzkyGolay(23)(response));
}

TEST_CASE("a random potential depends only on the seed and its number") {
    const PotentialGenerator generator({.steps = 99});
    const Array<> all = test::on_threads(3, [&] { return generator.rows(100, 5); });
    const Array<> tail = test::on_threads(1, [&] { return generator.rows(30, 5, 70); });
    CHECK(as_rows(all).bottomRows(30) == as_rows(tail));
    CHECK(as_rows(all) != as_rows(generator.rows(100, 6)));
    CHECK(as_rows(all).rightCols(1).isZero(0));
    CHECK_REFUSES("steps", PotentialGenerator({.steps = 5}));
}

TEST_CASE("random potentials get 98 to 101 poles from the closed-form displacement") {
    double sum = 0;
    for (const Score<>& score : scores(log_grid<double>(), PotentialGenerator().rows(500, 1),
                                       {.channel = Channel::published(1)})) {
        REQUIRE(score.pole_count >= 98);
        REQUIRE(score.pole_count <= 101);
        sum += static_cast<double>(score.pole_count);
    }
    CHECK(std::abs(sum / 500 - 99.7) < 0.15);
}
