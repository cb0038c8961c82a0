#include <algorithm>

#include <threebody/numerics/band.hpp>
#include <threebody/numerics/dense.hpp>

#include "support/check.hpp"
#include "support/matrices.hpp"

namespace band_test {

using Eigen::Index, test::random_matrix, threebody::Random;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using threebody::numerics::band_times, threebody::numerics::times_band,
    threebody::numerics::to_dense;

constexpr int diagonals = 8;
using Band = threebody::numerics::BandMatrix<diagonals>;
using BandFactors = threebody::numerics::BandLdlt<diagonals>;

namespace {

Band random_band(Random& random, Index size) {
    Band band = random_matrix(random, diagonals, size);
    for (Index d = 1; d < diagonals; ++d) band.row(d).tail(std::min(d, size)).setZero();
    return band;
}

}  // namespace

TEST_CASE("A band matrix multiplies like its dense form") {
    Random random(41);
    for (const Index size : {1, 5, 8, 40}) {
        const Band band = random_band(random, size);
        const Matrix rows = random_matrix(random, 3, size);
        CHECK(to_dense(band) == to_dense(band).transpose());
        CHECK((times_band(rows, band) - rows * to_dense(band)).norm() < 1e-14);
        CHECK((band_times(band, Vector(rows.row(0))) - to_dense(band) * rows.row(0).transpose())
                  .norm() < 1e-14);
    }
}

TEST_CASE("Band factors count the eigenvalues below a shift, and solve like dense LU") {
    Random random(42);
    for (const Index size : {1, 2, 7, 8, 9, 60}) {
        const Band band = random_band(random, size);
        const Vector values = threebody::numerics::eigensystem(to_dense(band)).values;
        const Vector right = random_matrix(random, size, 1);
        for (Index below = 0; below <= size; ++below) {
            const double lower = below == 0 ? values[0] - 2 : values[below - 1];
            const double upper = below == size ? values[size - 1] + 2 : values[below];
            const double shift = (lower + upper) / 2;
            const BandFactors factors(band, shift);
            CHECK(factors.count() == below);
            const Vector exact =
                (to_dense(band) - shift * Matrix::Identity(size, size)).partialPivLu().solve(right);
            // Without pivoting, an indefinite matrix costs some digits.
            CHECK((factors.solve(right) - exact).norm() < 1e-9 * exact.norm());
        }
    }
}

TEST_CASE("Band factors count a multiple eigenvalue fully, and pass a pivot of zero") {
    Band band = Band::Zero(diagonals, 6);
    band.row(0).setConstant(2);
    band.row(1) << 1, 0, 1, 0, 1, 0;  // three blocks with the eigenvalues 1 and 3
    CHECK(BandFactors(band, 1 - 1e-12).count() == 0);
    CHECK(BandFactors(band, 1 + 1e-12).count() == 3);
    CHECK(BandFactors(band, 2).count() == 3);
    CHECK(BandFactors(band, 3 + 1e-12).count() == 6);
}

}  // namespace band_test
