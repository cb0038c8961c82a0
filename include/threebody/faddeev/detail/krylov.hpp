#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include <Eigen/Eigenvalues>

#include <threebody/faddeev/detail/rules.hpp>
#include <threebody/numerics/outcome.hpp>
#include <threebody/numerics/parallel.hpp>

// Eigen's own GMRES uses Householder reflections on one thread, and has no Arnoldi eigensolver.

namespace threebody::faddeev::detail {

template <class T>
using LinearMap = std::function<VectorOf<T>(const VectorOf<T>&)>;

/// An orthonormal basis of v, A v, A^2 v, ..., and the Hessenberg matrix of A in it.
template <class T>
class Krylov {
public:
    Krylov(LinearMap<T> map, const VectorOf<T>& start, Index most)
        : map_(std::move(map)), basis_{start.normalized()}, most_(std::min(most, start.size())) {}

    [[nodiscard]] Index size() const { return std::ssize(columns_); }

    /// Whether the space may grow, and is not yet invariant.
    [[nodiscard]] bool can_grow() const {
        return size() < most_ && (size() == 0 || columns_.back()[size()] > 0);
    }

    /// Adds a vector, and returns the new column of the Hessenberg matrix.
    const Vector& grow() {
        VectorOf<T> next = map_(basis_.back());
        const double before = next.norm();
        Vector column = Vector::Zero(size() + 2);
        double length = before;
        for (int pass = 0; pass < 2 && (pass == 0 || length < 0.2 * before); ++pass) {
            const Vector parts = overlaps(next);
            add(-parts, next);
            column.head(parts.size()) += parts;
            length = next.norm();
        }
        column[size() + 1] = length;
        basis_.emplace_back(next / static_cast<T>(length));
        return columns_.emplace_back(std::move(column));
    }

    /// With one more row than columns.
    [[nodiscard]] Matrix hessenberg() const {
        Matrix matrix = Matrix::Zero(size() + 1, size());
        for (Index j = 0; const Vector& column : columns_)
            matrix.col(j++).head(column.size()) = column;
        return matrix;
    }

    /// The vector with these coefficients.
    [[nodiscard]] VectorOf<T> combine(const Vector& coefficients) const {
        VectorOf<T> sum = VectorOf<T>::Zero(basis_.front().size());
        add(coefficients, sum);
        return sum;
    }

private:
    static constexpr Index chunk = 4096;

    /// Calls task(chunk number, first, count). The chunks do not depend on the number of threads.
    template <class Task>
    void for_chunks(Task task) const {
        const Index length = basis_.front().size();
        parallel_for(
            static_cast<std::size_t>((length + chunk - 1) / chunk),
            [&](std::size_t number) {
                const Index first = static_cast<Index>(number) * chunk;
                task(first / chunk, first, std::min(chunk, length - first));
            },
            length * size() < 100'000 ? Sharing::serial : Sharing::pinned);
    }

    [[nodiscard]] Vector overlaps(const VectorOf<T>& x) const {
        Matrix parts(std::ssize(basis_), (x.size() + chunk - 1) / chunk);
        for_chunks([&](Index number, Index first, Index count) {
            for (Index j = 0; const VectorOf<T>& vector : basis_)
                parts(j++, number) = vector.segment(first, count).dot(x.segment(first, count));
        });
        return parts.rowwise().sum();
    }

    void add(const Vector& coefficients, VectorOf<T>& x) const {
        for_chunks([&](Index, Index first, Index count) {
            for (Index j = 0; j < coefficients.size(); ++j)
                x.segment(first, count) +=
                    static_cast<T>(coefficients[j]) *
                    basis_[static_cast<std::size_t>(j)].segment(first, count);
        });
    }

    LinearMap<T> map_;
    std::vector<VectorOf<T>> basis_;
    std::vector<Vector> columns_;
    Index most_;
};

/// GMRES for x - A x = right. It ends after `most` steps, or when enough(coefficients, residual)
/// holds. These are the coefficients of x on the vectors that `map` was given so far.
template <class T, class Enough>
[[nodiscard]] VectorOf<T> solve_fixed_point(const Plain<LinearMap<T>>& map,
                                            const VectorOf<T>& right, Index most, Enough enough) {
    Krylov<T> space(map, right, most);
    Matrix triangle(most + 1, most);
    Vector rotated = static_cast<double>(right.norm()) * Vector::Unit(most + 1, 0);
    std::vector<Eigen::JacobiRotation<double>> rotations;
    Vector coefficients;
    while (space.can_grow()) {
        const Index j = space.size();
        auto column = triangle.col(j);
        column.head(j + 2) = Vector::Unit(j + 2, j) - space.grow();
        for (Index i = 0; const auto& rotation : rotations) {
            column.applyOnTheLeft(i, i + 1, rotation.adjoint());
            ++i;
        }
        rotations.emplace_back().makeGivens(column[j], column[j + 1]);
        column.applyOnTheLeft(j, j + 1, rotations.back().adjoint());
        rotated.applyOnTheLeft(j, j + 1, rotations.back().adjoint());
        coefficients = triangle.topLeftCorner(j + 1, j + 1)
                           .triangularView<Eigen::Upper>()
                           .solve(rotated.head(j + 1));
        if (enough(coefficients, std::abs(rotated[j + 1]))) break;
    }
    return space.combine(coefficients);
}

/// An approximate eigenvalue. A complex one is given by its real part.
struct Ritz {
    double value;
    double residual;
    Vector coefficients;  ///< of its vector in the Krylov space
};

/// The Ritz pairs with the largest real parts, in descending order.
[[nodiscard]] inline std::vector<Ritz> leading_pairs(const Matrix& hessenberg, std::size_t count) {
    const Index n = hessenberg.cols();
    const Eigen::EigenSolver<Matrix> solver(hessenberg.topRows(n));
    if (solver.info() != Eigen::Success) throw NotConverged("the Arnoldi iteration broke down");
    const Vector values = solver.eigenvalues().real();
    std::vector<Index> ranking(static_cast<std::size_t>(n));
    std::iota(ranking.begin(), ranking.end(), 0);
    std::ranges::stable_sort(ranking, std::greater{}, [&](Index i) { return values[i]; });
    ranking.resize(std::min(count, ranking.size()));
    std::vector<Ritz> pairs;
    for (const Index i : ranking) {
        // A complex pair has the real and imaginary parts of its vector in neighbouring columns.
        const double imaginary = solver.eigenvalues()[i].imag();
        const auto parts = solver.pseudoEigenvectors().middleCols(imaginary < 0 ? i - 1 : i,
                                                                  imaginary == 0 ? 1 : 2);
        pairs.push_back({values[i], hessenberg(n, n - 1) * parts.row(n - 1).norm() / parts.norm(),
                         solver.pseudoEigenvectors().col(i).normalized()});
    }
    return pairs;
}

/// Grows the space until settled(pairs) accepts its leading pairs; none if it never does.
template <class T, class Settled>
[[nodiscard]] std::vector<Ritz> arnoldi(Krylov<T>& space, std::size_t count, Settled settled) {
    for (Index next = 2 + 2 * static_cast<Index>(count); space.can_grow(); next += 2 + next / 4) {
        while (space.can_grow() && space.size() < next) space.grow();
        std::vector<Ritz> pairs = leading_pairs(space.hessenberg(), count);
        if (settled(pairs)) return pairs;
    }
    return {};
}

}  // namespace threebody::faddeev::detail
