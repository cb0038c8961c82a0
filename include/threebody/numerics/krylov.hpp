#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include <threebody/numerics/eigen.hpp>
// After the header above, which must be the first to include Eigen.
#include <Eigen/Eigenvalues>

#include <threebody/numerics/outcome.hpp>
#include <threebody/numerics/parallel.hpp>
#include <threebody/numerics/scalar.hpp>

// Arnoldi's method and GMRES, for operators that are not symmetric; see Saad, Iterative Methods for
// Sparse Linear Systems, chapter 6. Eigen's own GMRES runs on one thread, and it has no Arnoldi
// eigensolver. The bits of the results do not depend on the thread count.

namespace threebody::numerics {

template <class T>
using LinearMap = std::function<Eigen::VectorX<T>(const Eigen::VectorX<T>&)>;

/// An orthonormal basis of the Krylov space of v, A v, A^2 v, ..., and the Hessenberg matrix of A
/// in it.
template <class T>
class ArnoldiSpace {
public:
    /// It may grow to `most` vectors.
    ArnoldiSpace(LinearMap<T> map, const Eigen::VectorX<T>& start, Eigen::Index most)
        : map_(std::move(map)), most_(std::min(most, start.size())) {
        basis_.push_back(start.normalized());
    }

    [[nodiscard]] Eigen::Index size() const { return std::ssize(columns_); }

    /// Whether the space may grow, and is not yet invariant.
    [[nodiscard]] bool can_grow() const {
        return size() < most_ && (size() == 0 || columns_.back()[size()] > 0);
    }

    /// Adds a vector, and returns the new column of the Hessenberg matrix.
    const Eigen::VectorXd& grow() {
        // Gram-Schmidt is repeated if it leaves less than this share of the vector.
        constexpr double cancellation = 0.2;
        Eigen::VectorX<T> next = map_(basis_.back());
        const double before = next.norm();
        Eigen::VectorXd column = Eigen::VectorXd::Zero(size() + 2);
        double length = before;
        for (int pass = 0; pass < 2 && (pass == 0 || length < cancellation * before); ++pass) {
            const Eigen::VectorXd parts = overlaps(next);
            add(-1, parts, next);
            for (Eigen::Index j = 0; j < parts.size(); ++j) column[j] += parts[j];
            length = next.norm();
        }
        column[size() + 1] = length;
        next /= static_cast<T>(length);
        basis_.push_back(std::move(next));
        columns_.push_back(std::move(column));
        return columns_.back();
    }

    /// With one more row than columns.
    [[nodiscard]] Eigen::MatrixXd hessenberg() const {
        Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(size() + 1, size());
        for (Eigen::Index j = 0; const Eigen::VectorXd& column : columns_)
            std::copy_n(column.data(), column.size(), &matrix(0, j++));
        return matrix;
    }

    /// The vector with these coefficients.
    [[nodiscard]] Eigen::VectorX<T> combine(const Eigen::VectorXd& coefficients) const {
        Eigen::VectorX<T> sum = Eigen::VectorX<T>::Zero(basis_.front().size());
        add(1, coefficients, sum);
        return sum;
    }

private:
    /// The threads share a vector in chunks of this many entries.
    static constexpr Eigen::Index chunk = 4096;
    /// A basis with fewer entries is not worth waking a thread for.
    static constexpr Eigen::Index least_shared = 100'000;

    [[nodiscard]] Eigen::Index chunks() const {
        return (basis_.front().size() + chunk - 1) / chunk;
    }

    /// Calls task(first, count) for each chunk.
    template <class Task>
    void for_chunks(Task task) const {
        const Eigen::Index length = basis_.front().size();
        parallel_for(
            static_cast<std::size_t>(chunks()),
            [&](std::size_t number) {
                const Eigen::Index first = static_cast<Eigen::Index>(number) * chunk;
                task(first, std::min(chunk, length - first));
            },
            length * size() < least_shared ? Sharing::serial : Sharing::pinned);
    }

    [[nodiscard]] Eigen::VectorXd overlaps(const Eigen::VectorX<T>& x) const {
        Eigen::MatrixXd parts(std::ssize(basis_), chunks());
        for_chunks([&](Eigen::Index first, Eigen::Index count) {
            for (Eigen::Index j = 0; const Eigen::VectorX<T>& vector : basis_)
                parts(j++, first / chunk) =
                    vector.segment(first, count).dot(x.segment(first, count));
        });
        Eigen::VectorXd sums = Eigen::VectorXd::Zero(parts.rows());
        for (Eigen::Index k = 0; k < parts.cols(); ++k) {
            for (Eigen::Index j = 0; j < parts.rows(); ++j) sums[j] += parts(j, k);
        }
        return sums;
    }

    /// Adds `sign` times a combination of the basis to x.
    void add(double sign, const Eigen::VectorXd& coefficients, Eigen::VectorX<T>& x) const {
        for_chunks([&](Eigen::Index first, Eigen::Index count) {
            for (Eigen::Index j = 0; j < coefficients.size(); ++j)
                x.segment(first, count) +=
                    static_cast<T>(sign * coefficients[j]) *
                    basis_[static_cast<std::size_t>(j)].segment(first, count);
        });
    }

    LinearMap<T> map_;
    std::vector<Eigen::VectorX<T>> basis_;
    std::vector<Eigen::VectorXd> columns_;
    Eigen::Index most_;
};

/// GMRES for x - A x = right. It ends after `most` steps, or when enough(coefficients, residual)
/// holds. These are the coefficients of x on the vectors that `map` was given so far.
template <class T, class Enough>
[[nodiscard]] Eigen::VectorX<T> gmres(const Plain<LinearMap<T>>& map,
                                      const Eigen::VectorX<T>& right, Eigen::Index most,
                                      Enough enough) {
    ArnoldiSpace<T> space(map, right, most);
    // Givens rotations keep the least-squares problem triangular.
    std::vector<Eigen::JacobiRotation<double>> rotations;
    const auto rotate = [&](Eigen::Index i, double* column) {
        const Eigen::JacobiRotation<double>& turn = rotations[static_cast<std::size_t>(i)];
        const double upper = column[i];
        column[i] = turn.c() * upper - turn.s() * column[i + 1];
        column[i + 1] = turn.s() * upper + turn.c() * column[i + 1];
    };
    Eigen::MatrixXd triangle(most + 1, most);
    Eigen::VectorXd rotated = Eigen::VectorXd::Zero(most + 1);
    rotated[0] = right.norm();
    Eigen::VectorXd coefficients;
    while (space.can_grow()) {
        const Eigen::Index j = space.size();
        const Eigen::VectorXd& image = space.grow();
        for (Eigen::Index i = 0; i < j + 2; ++i) triangle(i, j) = (i == j ? 1 : 0) - image[i];
        for (Eigen::Index i = 0; i < j; ++i) rotate(i, &triangle(0, j));
        rotations.emplace_back().makeGivens(triangle(j, j), triangle(j + 1, j));
        rotate(j, &triangle(0, j));
        rotate(j, rotated.data());
        coefficients = rotated.head(j + 1);
        for (Eigen::Index k = j; k >= 0; --k) {
            const double known = coefficients[k] /= triangle(k, k);
            for (Eigen::Index i = 0; i < k; ++i) coefficients[i] -= known * triangle(i, k);
        }
        if (enough(coefficients, std::abs(rotated[j + 1]))) break;
    }
    return space.combine(coefficients);
}

/// An approximate eigenpair. A complex eigenvalue is given by its real part.
struct Ritz {
    double value;
    double residual;
    Eigen::VectorXd coefficients;  ///< of its vector in the basis; of length 1
};

/// The eigenpairs of a matrix with the largest real parts, in descending order. If the matrix is
/// the projection of an operator on a Krylov space, `remainder` is the next entry of its
/// subdiagonal, which gives the residuals. Throws NotConverged if the QR iteration fails.
[[nodiscard]] THREEBODY_APART inline std::vector<Ritz> leading_pairs(const Eigen::MatrixXd& matrix,
                                                                     std::size_t count,
                                                                     double remainder = 0) {
    const Eigen::Index n = matrix.cols();
    Eigen::EigenSolver<Eigen::MatrixXd> solver;
    serially([&] { solver.compute(matrix); });
    if (solver.info() != Eigen::Success) throw NotConverged("the Arnoldi iteration broke down");
    const Eigen::MatrixXd& vectors = solver.pseudoEigenvectors();
    std::vector<double> unranked;
    for (Eigen::Index i = 0; i < n; ++i) unranked.push_back(solver.eigenvalues()[i].real());
    std::vector<Ritz> pairs;
    while (pairs.size() < std::min(count, unranked.size())) {
        const auto largest = std::ranges::max_element(unranked);
        const Eigen::Index i = largest - unranked.begin();
        const Eigen::VectorXd own = vectors.col(i);
        // A complex pair has the real and imaginary parts of its vector in neighbouring columns.
        const double imaginary = solver.eigenvalues()[i].imag();
        Eigen::VectorXd other = Eigen::VectorXd::Zero(n);
        if (imaginary != 0) other = vectors.col(imaginary < 0 ? i - 1 : i + 1);
        const double last =
            std::hypot(own[n - 1], other[n - 1]) / std::hypot(own.norm(), other.norm());
        pairs.push_back({*largest, remainder * last, own.normalized()});
        *largest = -std::numeric_limits<double>::infinity();
    }
    return pairs;
}

/// Grows the space until settled(pairs) accepts its `count` leading pairs; none if it never does.
template <class T, class Settled>
[[nodiscard]] std::vector<Ritz> arnoldi(ArnoldiSpace<T>& space, std::size_t count,
                                        Settled settled) {
    // A test costs the cube of the size, so they come ever more rarely.
    for (Eigen::Index next = 2 + 2 * static_cast<Eigen::Index>(count); space.can_grow();
         next += 2 + next / 4) {
        while (space.can_grow() && space.size() < next) space.grow();
        const Eigen::MatrixXd hessenberg = space.hessenberg();
        const Eigen::Index n = space.size();
        std::vector<Ritz> pairs = leading_pairs(hessenberg.topRows(n), count, hessenberg(n, n - 1));
        if (settled(pairs)) return pairs;
    }
    return {};
}

}  // namespace threebody::numerics
