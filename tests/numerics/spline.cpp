#include <cmath>
#include <vector>

#include <threebody/numerics/spline.hpp>
#include <threebody/random.hpp>

#include "support/check.hpp"

namespace numerics = threebody::numerics;

TEST_CASE("the cubic spline is exact for cubics, and through three points for parabolas") {
    threebody::Random random(5);
    for (const int count : {3, 4, 5, 40}) {
        const auto exact = [&](double x) { return 2 + x * (1 + x * (3 + (count > 3 ? x : 0))); };
        std::vector<double> x;
        std::vector<double> y;
        for (int i = 0; i < count; ++i) {
            x.push_back(i + random.uniform(0, 0.8));
            y.push_back(exact(x.back()));
        }
        const numerics::CubicSpline spline(x, y);
        for (int trial = 0; trial < 20; ++trial) {
            const double place = random.uniform(x.front(), x.back());
            CHECK(test::error(spline(place), exact(place)) < 1e-13);
        }
    }
    CHECK_REFUSES("three points", numerics::CubicSpline({0, 1}, {0, 1}));
}

TEST_CASE("B-splines add up to one, and without inner knots are Bernstein's polynomials") {
    const Eigen::ArrayXd x = Eigen::ArrayXd::LinSpaced(21, 0, 1);
    const Eigen::MatrixXd basis = numerics::spline_basis(x, 3, Eigen::Array2d(0.2, 0.7));
    CHECK(basis.cols() == 6);
    CHECK((basis.rowwise().sum().array() - 1).abs().maxCoeff() < 1e-15);
    const Eigen::MatrixXd bernstein = numerics::spline_basis(x, 2, Eigen::ArrayXd());
    CHECK((bernstein.col(1).array() - 2 * x * (1 - x)).abs().maxCoeff() < 1e-15);
}

TEST_CASE("quadratic interpolation is exact for parabolas, and from two nodes for lines") {
    const Eigen::ArrayXd x = Eigen::ArrayXd::LinSpaced(50, 0, 1);
    for (const int count : {2, 3, 4, 20}) {
        const int power = count == 2 ? 1 : 2;
        const Eigen::VectorXd nodes = Eigen::ArrayXd::LinSpaced(count, 0, 1).pow(power);
        const Eigen::ArrayXd found = numerics::quadratic_interpolation(count, x) * nodes;
        CHECK((found - x.pow(power)).abs().maxCoeff() < 1e-14);
    }
}
