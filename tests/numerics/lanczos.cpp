#include <cmath>
#include <numbers>
#include <vector>

#include <threebody/numerics/lanczos.hpp>
#include <threebody/random.hpp>

#include "support/check.hpp"

namespace numerics = threebody::numerics;

namespace {

Eigen::VectorXd lanczos_start(Eigen::Index size, threebody::Random& random) {
    Eigen::VectorXd start(size);
    for (double& entry : start) entry = random.normal();
    return start;
}

/// The operator with these eigenvalues, whose vectors are the columns of a reflection.
auto operator_with(const Eigen::VectorXd& eigenvalues) {
    const Eigen::VectorXd normal =
        Eigen::VectorXd::LinSpaced(eigenvalues.size(), 1, 2).normalized();
    return [=](const Eigen::VectorXd& x, Eigen::VectorXd& image) {
        image = eigenvalues.cwiseProduct(x - 2 * normal.dot(x) * normal);
        image -= 2 * normal.dot(image) * normal;
    };
}

template <class Apply>
double eigen_residual(Apply apply, double value, const Eigen::VectorXd& vector) {
    Eigen::VectorXd image(vector.size());
    apply(vector, image);
    return (image - value * vector).norm();
}

}  // namespace

TEST_CASE("the top eigenpair of a chain is a sine") {
    for (const int n : {1, 2, 7, 400}) {
        for (const double unit : {1e-40, 1.0, 1e40}) {
            numerics::Tridiagonal chain;
            for (int i = 0; i < n; ++i) chain.add_row(unit, -2 * unit);
            const double angle = std::numbers::pi / (n + 1);
            const double value = numerics::largest_eigenvalue(chain);
            CHECK(std::abs(value / unit - (2 * std::cos(angle) - 2)) < 1e-14);
            const Eigen::VectorXd sine = Eigen::ArrayXd::LinSpaced(n, angle, n * angle).sin();
            // Rounding, over a gap of 2e-4.
            CHECK((numerics::top_eigenvector(chain, value) - sine.normalized()).norm() < 1e-11);
        }
    }
}

TEST_CASE("Lanczos finds the largest eigenvalue of min(i, j) in float") {
    threebody::Random random(1);
    for (const int n : {1, 2, 5, 13, 200}) {
        const auto apply = [n](const Eigen::VectorXf& x, Eigen::VectorXf& image) {
            for (int i = 0; i < n; ++i) {
                double sum = 0;
                for (int j = 0; j < n; ++j) sum += (std::min(i, j) + 1.0) * x[j];
                image[i] = static_cast<float>(sum);
            }
        };
        const double value = numerics::largest_eigenvalue<float>(
            apply, lanczos_start(n, random).cast<float>(), {.tolerance = 5e-5});
        CHECK(test::error(value, std::pow(2 * std::sin(std::numbers::pi / (4 * n + 2)), -2)) <
              1e-6);
    }
}

TEST_CASE("Lanczos finds the ground state of a stiff operator, with and without restarts") {
    threebody::Random random(2);
    const Eigen::VectorXd levels = Eigen::ArrayXd::LinSpaced(300, 1, 300).square();
    const auto apply = operator_with(-levels);
    for (const Eigen::Index vectors : {1000, 100}) {
        const auto pair = numerics::largest_eigenpair(apply, lanczos_start(300, random),
                                                      {.tolerance = 1e-9, .max_vectors = vectors});
        REQUIRE(pair.converged());
        CHECK(test::error(pair.value, -1.0) < 1e-11);  // the rounding of a norm of 9e4
        CHECK(eigen_residual(apply, pair.value, pair.vector) < 1.1e-9);
    }
}

TEST_CASE("Lanczos finds repeated and vanishing eigenvalues") {
    threebody::Random random(3);
    Eigen::VectorXd decaying = Eigen::ArrayXd::LinSpaced(200, 1, 200).inverse();
    decaying.head(5) << 3, 3, 3, 2, 2;
    Eigen::VectorXd low_rank = Eigen::VectorXd::Zero(30);
    low_rank.head(3) << 5e20, 1e20, 1e20;
    for (const Eigen::VectorXd& values :
         std::vector<Eigen::VectorXd>{decaying, 1e-30 * decaying, low_rank, decaying.head(7),
                                      Eigen::VectorXd::Ones(9), Eigen::VectorXd::Zero(9)}) {
        const auto apply = operator_with(values);
        const auto found = numerics::largest_eigenpairs<double>(
            apply, [&] { return lanczos_start(values.size(), random); }, 7);
        REQUIRE(found.converged());
        REQUIRE(found.values.size() == 7);
        for (std::size_t i = 0; i < 7; ++i) {
            CHECK(std::abs(found.values[i] - values[static_cast<Eigen::Index>(i)]) <=
                  1e-14 * values[0]);
            CHECK(eigen_residual(apply, found.values[i], found.vectors[i]) <= 2e-10 * values[0]);
            for (std::size_t j = 0; j <= i; ++j)
                CHECK(std::abs(found.vectors[i].dot(found.vectors[j]) - (i == j ? 1 : 0)) < 1e-13);
        }
    }
}

TEST_CASE("Lanczos says when it has not converged") {
    threebody::Random random(4);
    const auto draw = [&] { return lanczos_start(100, random); };
    const numerics::LanczosOptions cramped{.max_vectors = 4, .max_restarts = 1};
    for (const double top : {1.0, std::nan("")}) {
        const auto apply = operator_with(Eigen::VectorXd::LinSpaced(100, 0, top));
        CHECK_THROWS_AS(numerics::largest_eigenvalue(apply, draw(), cramped),
                        threebody::NotConverged);
        CHECK_FALSE(numerics::largest_eigenpair(apply, draw(), cramped).converged());
        CHECK_FALSE(numerics::largest_eigenpairs<double>(apply, draw, 2, cramped).converged());
        CHECK_REFUSES("101 eigenpairs", numerics::largest_eigenpairs<double>(apply, draw, 101));
        CHECK_REFUSES("vanish", numerics::largest_eigenvalue<double>(apply, 0 * draw()));
    }
}
