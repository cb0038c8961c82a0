#include <cmath>
#include <numbers>

#include <threebody/ml/boosting.hpp>
#include <threebody/ml/pca.hpp>
#include <threebody/ml/regressor.hpp>
#include <threebody/ml/vae_ensemble.hpp>
// It must follow numerics/eigen.hpp.
#include <Eigen/Eigenvalues>

#include "support/check.hpp"
#include "support/threads.hpp"

using namespace threebody::ml;

namespace {

/// Sums of twelve sine waves of falling amplitude. The last column is always 0.
Rows<> waves(Index rows, Index columns, Random random) {
    Rows<> data = Rows<>::Zero(rows, columns);
    const Eigen::ArrayXf x = Eigen::ArrayXf::LinSpaced(columns, std::numbers::pi_v<float>, 0);
    for (Index i = 0; i < rows; ++i) {
        for (int k = 1; k <= 12; ++k) {
            data.row(i) += (static_cast<float>(random.normal(1, std::pow(0.6, k))) *
                            (static_cast<float>(k) * x).sin())
                               .matrix()
                               .transpose();
        }
    }
    return data;
}

VaeEnsemble boosted(const VaeOptions& options, std::size_t members, VaeEnsemble start = {}) {
    Booster<Vae<>> booster({{}, waves(2400, 110, Random(1))}, {{}, waves(100, 110, Random(2))},
                           options, Random(3), std::move(start));
    while (booster.ensemble().stages.size() < members) booster.add_member();
    return booster.ensemble();
}

}  // namespace

TEST_CASE("each member of a boosted ensemble lowers the test loss, and none collapses") {
    for (const VaeOptions& options : {VaeOptions(), VaeOptions::printed()}) {
        const VaeEnsemble ensemble = boosted(options, 4);
        for (std::size_t i = 1; i < 4; ++i)
            CHECK(ensemble.stages[i].test_loss < 0.9 * ensemble.stages[i - 1].test_loss);

        const Rows<> test = waves(100, 110, Random(2));
        const Rows<> curves = encode(ensemble, test);
        REQUIRE(curves.cols() == 12);
        CHECK(column_moments(curves).deviation.minCoeff() > 0.05);
        for (const Index members : {1, 4}) {
            const double loss =
                (decode(ensemble, curves.leftCols(3 * members)) - test).cwiseAbs().mean();
            CHECK(test::error(loss, ensemble.stages[members - 1].test_loss) < 1e-4);
        }
        CHECK(reconstruct(ensemble, test).rightCols(1).isZero(0));
    }
}

TEST_CASE("training has the same bits on any threads, and after resuming") {
    VaeOptions options;
    options.schedule.epochs = 1;
    const Rows<> curves = Rows<>::Constant(1, 9, 0.3F);
    const Rows<> expected =
        test::on_threads(1, [&] { return decode(boosted(options, 3), curves); });
    CHECK(test::on_threads(2, [&] {
              return decode(boosted(options, 3, boosted(options, 2)), curves);
          }) == expected);
}

TEST_CASE("boosted regressors learn a smooth function") {
    const auto examples = [](Index count, Random random) {
        const Rows<> inputs = standard_normal(count, 4, random);
        return Examples{inputs,
                        5 + inputs.col(0).array().sin() + 0.3 * inputs.col(1).array().square()};
    };
    RegressorOptions options{.features = 45};
    options.schedule.epochs = 15;
    Booster<Regressor> booster(examples(1500, Random(1)), examples(200, Random(2)), options,
                               Random(3));
    booster.add_member();
    booster.add_member();
    const Examples test = examples(200, Random(2));
    const double loss = (predict(booster.ensemble(), test.inputs) - test.targets).cwiseAbs().mean();
    CHECK(test::error(loss, booster.ensemble().stages.back().test_loss) < 1e-4);
    CHECK(loss < 0.06);  // a tenth of the spread of the targets
}

TEST_CASE("bad training data are refused") {
    Rows<> data = waves(10, 20, Random(1));
    CHECK_REFUSES("equal length",
                  Booster<Vae<>>({{}, data}, {{}, data.leftCols(19)}, {}, Random(1)));
    data(3, 3) = NAN;
    CHECK_REFUSES("finite", Booster<Vae<>>({{}, data}, {{}, data}, {}, Random(1)));
    CHECK_REFUSES("finite", fit_pca(data, 2, Random(1)));
}

TEST_CASE("PCA finds the eigenvectors of the covariance") {
    const Rows<> data = waves(500, 60, Random(4));
    const Pca pca = test::on_threads(1, [&] { return fit_pca(data, 5, Random(1)); });
    CHECK(test::on_threads(3, [&] { return fit_pca(data, 5, Random(1)); }).axes == pca.axes);
    const Eigen::MatrixXd centred = (data.rowwise() - data.colwise().mean()).cast<double>();
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> exact(centred.transpose() * centred);
    for (Index k = 0; k < 5; ++k) {
        CHECK(std::abs(pca.axes.row(k).cast<double>().dot(exact.eigenvectors().col(59 - k))) >
              1 - 1e-6);
    }
    // More components than the data have.
    const Pca full = fit_pca(data, 20, Random(1));
    CHECK((decode(full, encode(full, data)) - data).cwiseAbs().maxCoeff() < 1e-5);
}
