#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/kernel/exchange.hpp>
#include <threebody/faddeev/detail/system/problem.hpp>
#include <threebody/numerics/dense.hpp>
#include <threebody/numerics/parallel.hpp>

namespace threebody::faddeev::detail {

/// Iterations run in single precision, which is twice as fast. They only find corrections to a
/// residual that is formed in double.
using Amplitudes = VectorOf<float>;

/// The Faddeev equation (T + U + W - e) phi + U K phi = 0 on one grid. T is the kinetic energy, U
/// the pair's own potential, W the three-body force and K the `Exchange`.
///
/// T + U is a sum of an operator in x and one in y for each partial wave, so their eigenvectors,
/// the modes, diagonalise it. With its eigenvalues d, a component is described by its amplitudes:
/// its coefficients on the modes times sqrt(d - e). Their length is its norm in energy, which
/// weighs all the length scales of an Efimov state alike. The equation then says that the kernel
/// -(d - e)^(-1/2) (U K + W) (d - e)^(-1/2) has the eigenvalue 1.
class FaddeevEquation {
public:
    /// The problem must outlive it. `arc_density` is that of `Exchange`.
    FaddeevEquation(const Problem& problem, JacobiGrid grid, double arc_density)
        : problem_(&problem),
          grid_(std::move(grid)),
          waves_(static_cast<std::size_t>(grid_.waves)),
          exchanges_(static_cast<std::size_t>(nodes_within(problem.reach))),
          diagonal_(grid_.size()),
          potential_(grid_.x.multiplication(std::cref(*problem.pair), problem.pair->panels())) {
        const FloatMatrix coupling =
            Matrix(to_dense(potential_).topRows(std::ssize(exchanges_))).cast<float>();
        const Matrix in_x = to_dense(Band(grid_.x.kinetic() + potential_));
        const Matrix in_y = to_dense(grid_.y.kinetic());
        // One list of jobs, with the long ones first, keeps all threads busy.
        parallel_for(2 * waves_.size() + exchanges_.size(), [&](std::size_t job) {
            if (job >= 2 * waves_.size()) {
                add_arcs(job - 2 * waves_.size(), arc_density);
                return;
            }
            PartialWave& wave = waves_[job / 2];
            const auto w = static_cast<Index>(job / 2);
            if (job % 2 == 1) {
                wave.y = modes_of(in_y, grid_.y, w);
                return;
            }
            wave.x = modes_of(in_x, grid_.x, w);
            wave.x_transposed = wave.x.vectors.transpose();
            wave.coupling = matrix_product(coupling, wave.x.vectors);
        });
        for (Index k = 0; const PartialWave& wave : waves_) {
            for (Index i = 0; i < grid_.x.size(); ++i) {
                for (Index j = 0; j < grid_.y.size(); ++j)
                    diagonal_[k++] = wave.y.energies[j] + wave.x.energies[i];
            }
        }
        if (problem.three_body) sample_three_body();
    }

    [[nodiscard]] const JacobiGrid& grid() const { return grid_; }

    /// The energy at which the lowest dimer, or else three free particles, can leave.
    [[nodiscard]] double threshold() const { return std::min(0.0, waves_.front().x.energies[0]); }

    /// The energy of the spectator's lowest mode: shallower levels do not fit on the grid.
    [[nodiscard]] double resolution() const { return waves_.front().y.energies[0]; }

    /// (d - e)^(-1/2), for an energy up to the threshold.
    [[nodiscard]] Amplitudes scales(double energy) const {
        Amplitudes result(diagonal_.size());
        for (Index k = 0; k < result.size(); ++k)
            result[k] = static_cast<float>(diagonal_[k] - energy);
        return result.cwiseSqrt().cwiseInverse();
    }

    /// The coefficients on the nodes.
    [[nodiscard]] Matrix to_nodes(const Amplitudes& amplitudes, const Amplitudes& scales) const {
        FloatMatrix result(grid_.y.size(), grid_.waves * grid_.x.size());
        for_waves([&](Index w, const PartialWave& wave) {
            grid_.wave(result, w) =
                wave.to_nodes(part(amplitudes, w).cwiseProduct(part(scales, w)));
        });
        return result.cast<double>();
    }

    /// The coefficients on the modes, times the factors.
    [[nodiscard]] Amplitudes to_modes(const Matrix& nodal, const Amplitudes& factors) const {
        const FloatMatrix coefficients = nodal.cast<float>();
        Amplitudes result(factors.size());
        for_waves([&](Index w, const PartialWave& wave) {
            part(result, w) =
                inner_products(wave.y.vectors,
                               matrix_product(grid_.wave(coefficients, w), wave.x.vectors))
                    .cwiseProduct(part(factors, w));
        });
        return result;
    }

    /// The kernel times amplitudes.
    [[nodiscard]] Amplitudes kernel(const Amplitudes& amplitudes, const Amplitudes& scales) const {
        report(problem_->progress);
        TiledComponent<float> component(grid_);
        std::vector<FloatMatrix> forced(waves_.size());  // W phi, on the modes in x
        for_waves([&](Index w, const PartialWave& wave) {
            const FloatMatrix nodal =
                wave.to_nodes(part(amplitudes, w).cwiseProduct(part(scales, w)));
            component.set(w, nodal);
            if (has_three_body())
                forced[static_cast<std::size_t>(w)] = matrix_product(
                    FloatMatrix(float_three_body_.cwiseProduct(nodal)), wave.x.vectors);
        });
        const FloatMatrix others = exchange(component);
        const auto columns = std::ssize(exchanges_);
        Amplitudes result(amplitudes.size());
        for_waves([&](Index w, const PartialWave& wave) {
            FloatMatrix source =
                matrix_product(others.middleCols(w * columns, columns), wave.coupling);
            if (has_three_body()) source += forced[static_cast<std::size_t>(w)];
            part(result, w) = -inner_products(wave.y.vectors, source).cwiseProduct(part(scales, w));
        });
        return result;
    }

    /// The left side of the equation for nodal coefficients. It does without the modes, whose
    /// rounding therefore slows an iteration at worst.
    [[nodiscard]] Matrix residual(const Matrix& coefficients, double energy) const {
        const Matrix others = exchange(TiledComponent<double>(grid_, coefficients));
        const auto columns = std::ssize(exchanges_);
        Matrix result(coefficients.rows(), coefficients.cols());
        for_waves([&](Index w, const PartialWave&) {
            const Matrix phi = grid_.wave(coefficients, w);
            Matrix whole = phi;
            whole.leftCols(columns) += others.middleCols(w * columns, columns);
            Matrix sum = times_band(whole, potential_);
            const Vector x_barrier = barrier(grid_.x, w);
            const Vector y_barrier = barrier(grid_.y, w);
            for (Index i = 0; i < phi.cols(); ++i) {
                const Vector kinetic = grid_.y.apply_kinetic(phi.col(i));
                for (Index j = 0; j < phi.rows(); ++j) {
                    const double force = has_three_body() ? three_body_(j, i) : 0;
                    sum(j, i) +=
                        (x_barrier[i] + y_barrier[j] + force - energy) * phi(j, i) + kinetic[j];
                }
            }
            Vector row(phi.cols());
            for (Index j = 0; j < phi.rows(); ++j) {
                for (Index i = 0; i < phi.cols(); ++i) row[i] = phi(j, i);
                const Vector kinetic = grid_.x.apply_kinetic(row);
                for (Index i = 0; i < phi.cols(); ++i) sum(j, i) += kinetic[i];
            }
            grid_.wave(result, w) = sum;
        });
        return result;
    }

private:
    /// The eigenpairs of T + U in x, or of T in y, for one partial wave.
    struct Modes {
        Vector energies;
        FloatMatrix vectors;
    };

    struct PartialWave {
        Modes x;
        Modes y;
        FloatMatrix x_transposed;  ///< of the vectors
        FloatMatrix coupling;      ///< U, from the nodes within its reach to the modes

        [[nodiscard]] FloatMatrix to_nodes(const FloatMatrix& modal) const {
            return matrix_product(matrix_product(y.vectors, modal), x_transposed);
        }
    };

    /// The centrifugal barrier l (l + 1) / x^2 at the nodes, for l = 2 wave.
    [[nodiscard]] static Vector barrier(const Axis& axis, Index wave) {
        Vector result(axis.size());
        for (Index i = 0; i < axis.size(); ++i)
            result[i] = static_cast<double>(2 * wave * (2 * wave + 1)) /
                        (axis.nodes()[i] * axis.nodes()[i]);
        return result;
    }

    /// Those of the S-wave's matrix plus the barrier of a wave.
    [[nodiscard]] static Modes modes_of(Matrix matrix, const Axis& axis, Index wave) {
        // The far tails of the vectors would make subnormal products, which are slow.
        constexpr double negligible = 1e-15;
        const Vector centrifugal = barrier(axis, wave);
        for (Index i = 0; i < axis.size(); ++i) matrix(i, i) += centrifugal[i];
        auto [energies, vectors] = eigensystem(matrix);
        for (Index k = 0; k < vectors.size(); ++k) {
            if (std::abs(vectors(k)) <= negligible) vectors(k) = 0;
        }
        return {std::move(energies), vectors.cast<float>()};
    }

    /// The number of nodes in x that U couples to those within a radius.
    [[nodiscard]] Index nodes_within(double radius) const {
        return std::min(grid_.x.size(), (grid_.x.place(radius).element + 1) * degree);
    }

    /// Prepares K at one node in x, for all nodes in y.
    void add_arcs(std::size_t column, double arc_density) {
        const double x = grid_.x.nodes()[static_cast<Index>(column)];
        for (Index j = 0; j < grid_.y.size(); ++j)
            exchanges_[column].add(grid_, x, grid_.y.nodes()[j], arc_density);
    }

    void sample_three_body() {
        three_body_.resize(grid_.y.size(), grid_.x.size());
        for (Index i = 0; i < grid_.x.size(); ++i) {
            for (Index j = 0; j < grid_.y.size(); ++j) {
                const double radius =
                    std::hypot(grid_.x.nodes()[i], grid_.y.nodes()[j]) / std::numbers::sqrt2;
                three_body_(j, i) = problem_->finite_three_body(radius);
            }
        }
        float_three_body_ = three_body_.cast<float>();
    }

    [[nodiscard]] bool has_three_body() const { return three_body_.size() > 0; }

    /// The amplitudes of one wave, with a row for each mode in y.
    [[nodiscard]] Eigen::Map<const FloatMatrix> part(const Amplitudes& all, Index w) const {
        return {all.data() + w * grid_.x.size() * grid_.y.size(), grid_.y.size(), grid_.x.size()};
    }
    [[nodiscard]] Eigen::Map<FloatMatrix> part(Amplitudes& all, Index w) const {
        return {all.data() + w * grid_.x.size() * grid_.y.size(), grid_.y.size(), grid_.x.size()};
    }

    void for_waves(const std::function<void(Index, const PartialWave&)>& task) const {
        parallel_for(waves_.size(), [&](std::size_t w) { task(static_cast<Index>(w), waves_[w]); });
    }

    /// The coefficients of K phi on the columns within the reach of U, wave after wave.
    template <class T>
    [[nodiscard]] MatrixOf<T> exchange(const TiledComponent<T>& component) const {
        const auto columns = std::ssize(exchanges_);
        MatrixOf<T> result(grid_.y.size(), grid_.waves * columns);
        parallel_for(exchanges_.size(), [&](std::size_t column) {
            const auto i = static_cast<Index>(column);
            const Matrix values = exchanges_[column].apply(component, grid_.waves);
            for (Index w = 0; w < values.cols(); ++w) {
                for (Index j = 0; j < values.rows(); ++j)
                    result(j, w * columns + i) =
                        static_cast<T>(values(j, w) * grid_.x.roots()[i] * grid_.y.roots()[j]);
            }
        });
        return result;
    }

    const Problem* problem_;
    JacobiGrid grid_;
    std::vector<PartialWave> waves_;
    std::vector<Exchange> exchanges_;  ///< one for each node in x within the reach of U
    Vector diagonal_;                  ///< d
    Band potential_;                   ///< U in x
    Matrix three_body_;                ///< W at the nodes, or empty
    FloatMatrix float_three_body_;
};

}  // namespace threebody::faddeev::detail
