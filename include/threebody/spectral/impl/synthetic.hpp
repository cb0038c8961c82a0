#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include <boost/random/chi_squared_distribution.hpp>

#include <threebody/numerics/symmetric_eigenvalues.hpp>
#include <threebody/spectral/synthetic.hpp>

namespace threebody::spectral {

THREEBODY_HEAVY Eigen::MatrixXd white_noise(std::size_t samples, std::size_t variables,
                                            const Random& random, const Progress& progress) {
    limits::check_shape(samples, variables);
    Eigen::MatrixXd noise(samples, variables);
    const auto draw_column = [&](std::size_t j) {
        Random own = random.stream(j);
        for (double& entry : noise.col(static_cast<Eigen::Index>(j))) entry = own.normal();
    };
    numerics::parallel_for(variables, draw_column, progress);
    return noise;
}

THREEBODY_HEAVY Eigen::MatrixXd with_signal(Eigen::MatrixXd noise, const Signal& signal,
                                            const Random& random, const Progress& progress) {
    numerics::require(std::cmp_less_equal(signal.rank, noise.cols()),
                      "with_signal: the rank must not exceed the number of variables");
    numerics::require(signal.strength >= 0 && std::isfinite(signal.strength),
                      "with_signal: the strength must be finite and not negative");
    if (signal.rank == 0 || signal.strength == 0) return noise;
    const double ratio = static_cast<double>(noise.cols()) / static_cast<double>(noise.rows());
    const double stretch = std::sqrt(1 + signal.strength * std::sqrt(ratio)) - 1;
    Eigen::MatrixXd directions = white_noise(noise.cols(), signal.rank, random);
    for (Eigen::Index j = 0; j < directions.cols(); ++j) {
        numerics::report(progress, 0);
        for (Eigen::Index i = 0; i < j; ++i)
            directions.col(j) -= directions.col(i).dot(directions.col(j)) * directions.col(i);
        directions.col(j).normalize();
    }
    constexpr std::size_t rows_per_task = 256;
    const auto stretch_rows = [&](std::size_t begin, std::size_t end) {
        Eigen::Ref<Eigen::MatrixXd> rows = noise.middleRows(static_cast<Eigen::Index>(begin),
                                                            static_cast<Eigen::Index>(end - begin));
        const Eigen::MatrixXd along = stretch * rows * directions;
        rows.noalias() += along * directions.transpose();
    };
    numerics::parallel_blocks(noise.rows(), rows_per_task, stretch_rows, progress);
    return noise;
}

THREEBODY_HEAVY SampleSpectrum noise_spectrum(std::size_t degrees, std::size_t variables,
                                              Random random, const Progress& progress) {
    constexpr int bits = 27;  // 1e-8
    const auto [shorter, longer] = std::minmax(degrees, variables);
    limits::check_shape(shorter, shorter);
    const auto chi = [&](std::size_t freedom) {
        boost::random::chi_squared_distribution<double> square(static_cast<double>(freedom));
        return std::sqrt(square(random) / static_cast<double>(degrees));
    };
    // B B^T, for a lower bidiagonal B whose entries follow chi laws.
    numerics::Tridiagonal matrix;
    double previous_diagonal = 0;
    for (std::size_t i = 0; i < shorter; ++i) {
        const double beside = i == 0 ? 0 : chi(shorter - i);
        const double diagonal = chi(longer - i);
        matrix.add_row(previous_diagonal * beside, diagonal * diagonal + beside * beside);
        previous_diagonal = diagonal;
    }
    return {numerics::tridiagonal_eigenvalues(matrix, bits, progress), degrees, variables};
}

}  // namespace threebody::spectral
