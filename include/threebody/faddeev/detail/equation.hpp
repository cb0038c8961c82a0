#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/exchange.hpp>
#include <threebody/faddeev/detail/krylov.hpp>
#include <threebody/faddeev/detail/problem.hpp>

namespace threebody::faddeev::detail {

/// Iterations run in single precision, which is twice as fast. They only find corrections to a
/// residual that is formed in double.
using RoughMatrix = MatrixOf<float>;
using Amplitudes = VectorOf<float>;

/// (T + U + W - e) phi + U K phi = 0 on one plane.
///
/// T + U is a sum of an operator in x and one in y for each wave, so their eigenvectors, the modes,
/// diagonalise it. With its eigenvalues d, a component is described by its amplitudes: its
/// coefficients on the modes times sqrt(d - e). Their length is its norm in energy, which weighs
/// all the length scales of an Efimov state alike. The equation then says that the kernel
/// -(d - e)^(-1/2) (U K + W) (d - e)^(-1/2) has the eigenvalue 1.
class Equation {
public:
    /// The problem must outlive it. `fineness` is that of `Exchange`.
    Equation(const Problem& problem, Plane plane, double fineness)
        : problem_(&problem),
          plane_(std::move(plane)),
          waves_(static_cast<std::size_t>(plane_.waves)),
          diagonal_(plane_.y.size(), plane_.waves * plane_.x.size()) {
        const Axis& x = plane_.x;
        const Axis& y = plane_.y;
        potential_ = x.multiplication(*problem.pair, problem.pair->panels());
        const RoughMatrix coupling =
            dense(potential_).topRows(reached(problem.reach)).cast<float>();
        exchanges_.resize(static_cast<std::size_t>(coupling.rows()));
        const Matrix across = dense(x.kinetic() + potential_);
        const Matrix along = dense(y.kinetic());
        parallel_for(2 * waves_.size() + exchanges_.size(), [&](std::size_t job) {
            if (job < 2 * waves_.size()) {
                Wave& wave = waves_[job / 2];
                const auto w = static_cast<Index>(job / 2);
                if (job % 2 == 1) {
                    wave.y = Modes(along, barrier(y, w));
                    return;
                }
                wave.x = Modes(across, barrier(x, w));
                wave.coupling = coupling * wave.x.vectors;
                return;
            }
            const std::size_t column = job - 2 * waves_.size();
            for (const double spectator : y.nodes())
                exchanges_[column].add(plane_, x.nodes()[static_cast<Index>(column)], spectator,
                                       fineness);
        });
        for (Index w = 0; const Wave& wave : waves_) {
            plane_.wave(diagonal_, w++) = wave.y.energies.replicate(1, x.size()) +
                                          wave.x.energies.transpose().replicate(y.size(), 1);
        }
        if (!problem.three_body) return;
        three_body_ = Matrix::NullaryExpr(y.size(), x.size(), [&](Index j, Index i) {
            return problem.three_body(std::hypot(x.nodes()[i], y.nodes()[j]) / std::numbers::sqrt2);
        });
        require(three_body_.allFinite(), "trimers: the three-body force is not finite");
    }

    [[nodiscard]] const Plane& plane() const { return plane_; }

    /// The energy at which the lowest dimer, or else three free particles, can leave.
    [[nodiscard]] double threshold() const { return std::min(0.0, waves_.front().x.energies[0]); }

    /// The depth of the lowest mode of the spectator: shallower levels do not fit on the plane.
    [[nodiscard]] double resolution() const { return waves_.front().y.energies[0]; }

    /// (d - e)^(-1/2), for an energy up to the threshold.
    [[nodiscard]] RoughMatrix scales(double energy) const {
        return (diagonal_.array() - energy).cast<float>().sqrt().inverse();
    }

    [[nodiscard]] Matrix to_nodes(const Amplitudes& amplitudes, const RoughMatrix& scales) const {
        RoughMatrix result = amplitudes.reshaped(scales.rows(), scales.cols()).cwiseProduct(scales);
        for_waves([&](Index w, const Wave& wave) {
            plane_.wave(result, w) = wave.to_nodes(plane_.wave(result, w));
        });
        return result.cast<double>();
    }

    /// The coefficients on the modes, times the factors.
    [[nodiscard]] Amplitudes to_modes(const Matrix& nodal, const RoughMatrix& factors) const {
        RoughMatrix coefficients = nodal.cast<float>();
        for_waves([&](Index w, const Wave& wave) {
            plane_.wave(coefficients, w) =
                wave.y.vectors.transpose() *
                RoughMatrix(plane_.wave(coefficients, w) * wave.x.vectors);
        });
        return coefficients.cwiseProduct(factors).reshaped();
    }

    /// The kernel times amplitudes.
    [[nodiscard]] Amplitudes kernel(const Amplitudes& amplitudes, const RoughMatrix& scales) const {
        if (problem_->tick) problem_->tick();
        const Eigen::Map<const RoughMatrix> input(amplitudes.data(), scales.rows(), scales.cols());
        Amplitudes result(amplitudes.size());
        Eigen::Map<RoughMatrix> output(result.data(), scales.rows(), scales.cols());
        Field<float> field(plane_);
        for_waves([&](Index w, const Wave& wave) {
            const RoughMatrix nodal =
                wave.to_nodes(plane_.wave(input, w).cwiseProduct(plane_.wave(scales, w)));
            field.set(w, nodal);
            if (three_body_.size() > 0)
                plane_.wave(output, w) =
                    RoughMatrix(three_body_.cast<float>().cwiseProduct(nodal)) * wave.x.vectors;
        });
        const RoughMatrix others = exchange(field);
        for_waves([&](Index w, const Wave& wave) {
            RoughMatrix source =
                others.middleCols(w * wave.coupling.rows(), wave.coupling.rows()) * wave.coupling;
            if (three_body_.size() > 0) source += plane_.wave(output, w);
            plane_.wave(output, w).noalias() = wave.y.vectors.transpose() * source;
            plane_.wave(output, w).array() *= -plane_.wave(scales, w).array();
        });
        return result;
    }

    /// The left side of the equation for nodal coefficients. It does without the modes, whose
    /// rounding therefore slows an iteration at worst.
    [[nodiscard]] Matrix residual(const Matrix& coefficients, double energy) const {
        const Matrix others = exchange(Field<double>(plane_, coefficients));
        const auto columns = std::ssize(exchanges_);
        Matrix result = -energy * coefficients;
        for_waves([&](Index w, const Wave&) {
            const auto phi = plane_.wave(coefficients, w);
            auto sum = plane_.wave(result, w);
            Matrix whole = phi;
            whole.leftCols(columns) += others.middleCols(w * columns, columns);
            sum += times_rows(whole, potential_);
            sum +=
                barrier(plane_.y, w).asDiagonal() * phi + phi * barrier(plane_.x, w).asDiagonal();
            if (three_body_.size() > 0) sum += three_body_.cwiseProduct(phi);
            for (Index i = 0; i < phi.cols(); ++i) sum.col(i) += plane_.y.apply_kinetic(phi.col(i));
            for (Index j = 0; j < phi.rows(); ++j)
                sum.row(j) += plane_.x.apply_kinetic(phi.row(j)).transpose();
        });
        return result;
    }

private:
    struct Modes {
        Vector energies;
        RoughMatrix vectors;

        Modes() = default;
        Modes(Matrix matrix, const Vector& barrier) {
            matrix.diagonal() += barrier;
            const Eigen::SelfAdjointEigenSolver<Matrix> solver(matrix);
            if (solver.info() != Eigen::Success)
                throw NotConverged("an axis could not be diagonalised");
            energies = solver.eigenvalues();
            // Their far tails would make subnormal products, which are slow.
            vectors = (solver.eigenvectors().array().abs() > 1e-15)
                          .select(solver.eigenvectors(), 0)
                          .cast<float>();
        }
    };

    struct Wave {
        Modes x;
        Modes y;
        RoughMatrix coupling;  ///< U, from the nodes within its reach to the modes

        [[nodiscard]] RoughMatrix to_nodes(const RoughMatrix& modal) const {
            return RoughMatrix(y.vectors * modal) * x.vectors.transpose();
        }
    };

    [[nodiscard]] static Vector barrier(const Axis& axis, Index wave) {
        return static_cast<double>(2 * wave * (2 * wave + 1)) *
               axis.nodes().array().square().inverse();
    }

    /// The number of nodes in x that U couples to those within a radius.
    [[nodiscard]] Index reached(double radius) const {
        return std::min(plane_.x.size(), (plane_.x.place(radius).element + 1) * degree);
    }

    template <class Task>
    void for_waves(Task task) const {
        parallel_for(waves_.size(), [&](std::size_t w) { task(static_cast<Index>(w), waves_[w]); });
    }

    /// The coefficients of K phi on the columns within the reach of U, wave after wave.
    template <class T>
    [[nodiscard]] MatrixOf<T> exchange(const Field<T>& field) const {
        const auto columns = std::ssize(exchanges_);
        MatrixOf<T> result = MatrixOf<T>::Zero(plane_.y.size(), plane_.waves * columns);
        parallel_for(exchanges_.size(), [&](std::size_t column) {
            const auto i = static_cast<Index>(column);
            exchanges_[column].apply(field, plane_.waves, [&](Index j, Index w, double value) {
                result(j, w * columns + i) =
                    static_cast<T>(value * plane_.x.roots()[i] * plane_.y.roots()[j]);
            });
        });
        return result;
    }

    const Problem* problem_;
    Plane plane_;
    std::vector<Wave> waves_;
    std::vector<Exchange> exchanges_;  ///< one for each node in x
    Matrix diagonal_;                  ///< d
    Band potential_;                   ///< U in x
    Matrix three_body_;                ///< W at the nodes, or empty
};

}  // namespace threebody::faddeev::detail
