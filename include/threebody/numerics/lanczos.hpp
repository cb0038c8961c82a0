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

#include <threebody/numerics/checks.hpp>
#include <threebody/numerics/outcome.hpp>
#include <threebody/numerics/tridiagonal.hpp>

// The largest eigenvalues of a symmetric operator A, by Lanczos's method; for the lowest, pass -A.
// The operator is a function apply(x, image) that sets image = A x. Both are Eigen::VectorX<T> of
// the right size. It may use threads and report progress; nothing else here does.

namespace threebody::numerics {

/// A pair has converged when |A x - value x| <= tolerance |value| + absolute_tolerance. The value
/// is then off by about the square of that, over the gap to the next eigenvalue.
struct LanczosOptions {
    double tolerance = 1e-10;
    double absolute_tolerance = 0;
    Eigen::Index max_vectors = 1000;  ///< of one Krylov space
    int max_restarts = 100;           ///< of `largest_eigenpair`

    [[nodiscard]] double allowed_residual(double value) const {
        return tolerance * std::abs(value) + absolute_tolerance;
    }
};

template <class T>
struct Eigenpair : Outcome {
    double value = 0;
    Eigen::VectorX<T> vector{};  ///< of unit length
};

template <class T>
struct Eigenpairs : Outcome {
    std::vector<double> values{};              ///< descending
    std::vector<Eigen::VectorX<T>> vectors{};  ///< orthonormal
};

/// The Lanczos vectors of a Krylov space, and the tridiagonal matrix of the operator between them.
template <class T>
class LanczosSpace {
public:
    using Vector = Eigen::VectorX<T>;

    /// `norm` is a lower bound on that of the operator, if one is known.
    explicit LanczosSpace(Vector start, double norm = 0)
        : newest_(start.size()),
          remainder_(std::move(start)),
          remainder_norm_(remainder_.norm()),
          basis_(remainder_.size(), first_capacity),
          norm_(norm) {
        require(remainder_norm_ > 0, "Lanczos: the start vector must not vanish");
        matrix_.diagonal.reserve(first_capacity);
        matrix_.subdiagonal.reserve(first_capacity);
    }

    [[nodiscard]] Eigen::Index size() const { return static_cast<Eigen::Index>(matrix_.size()); }
    [[nodiscard]] Eigen::Index dimension() const { return remainder_.size(); }
    [[nodiscard]] const Tridiagonal& matrix() const { return matrix_; }

    /// The length of the part of A v that lies outside the space, for the newest vector v. Times a
    /// Ritz vector's last coefficient, it is that vector's residual.
    [[nodiscard]] double remainder_norm() const { return remainder_norm_; }

    /// The residual that rounding alone can cause.
    [[nodiscard]] double rounding() const { return 4 * std::numeric_limits<T>::epsilon() * norm_; }

    /// False once the space is invariant, or a number is not finite.
    [[nodiscard]] bool can_grow() const { return size() == 0 || remainder_norm_ > rounding(); }

    /// Adds a vector by the three-term recurrence.
    template <class Apply>
    void grow(Apply& apply) {
        const Eigen::Index k = size();
        if (k == basis_.cols()) basis_.conservativeResize(Eigen::NoChange, 4 * k);
        newest_ = remainder_ * static_cast<T>(1 / remainder_norm_);
        basis_.col(k) = newest_;
        apply(std::as_const(newest_), remainder_);
        if (k > 0) remainder_ -= static_cast<T>(remainder_norm_) * basis_.col(k - 1);
        const T diagonal = newest_.dot(remainder_);
        remainder_ -= diagonal * newest_;
        matrix_.add_row(remainder_norm_, diagonal);
        remainder_norm_ = remainder_.norm();
        norm_ = std::max<double>(norm_, std::abs(diagonal));
    }

    /// Makes the next vector orthogonal to all before it, and to some other orthonormal vectors.
    void reorthogonalise(const std::vector<Vector>& others) {
        for (int pass = 0; pass < 2; ++pass) {
            for (const Vector& other : others) remainder_ -= other.dot(remainder_) * other;
            for (Eigen::Index j = 0; j < size(); ++j)
                remainder_ -= basis_.col(j).dot(remainder_) * basis_.col(j);
        }
        remainder_norm_ = remainder_.norm();
    }

    /// The unit vector along this combination of the Lanczos vectors.
    [[nodiscard]] Vector combine(const Eigen::VectorXd& coefficients) const {
        Vector sum = Vector::Zero(dimension());
        for (Eigen::Index j = 0; j < size(); ++j)
            sum += static_cast<T>(coefficients[j]) * basis_.col(j);
        sum.normalize();
        return sum;
    }

    /// Whether enough vectors have been added for another test of convergence to be worth its cost.
    [[nodiscard]] bool is_test_due() const {
        constexpr Eigen::Index interval = 6;
        constexpr Eigen::Index size_per_interval = 60;
        return size() % (interval * (1 + size() / size_per_interval)) == 0 || size() == dimension();
    }

private:
    static constexpr Eigen::Index first_capacity = 64;

    Vector newest_;
    Vector remainder_;
    double remainder_norm_;
    Eigen::MatrixX<T> basis_;
    Tridiagonal matrix_;
    double norm_;
};

namespace lanczos_detail {

/// An eigenpair of a space's tridiagonal matrix.
struct RitzPair {
    double value;
    Eigen::VectorXd coefficients;
    bool converged;
};

/// Grows the space until its largest Ritz pair has `share` of the allowed residual, or the space is
/// full. The vectors lose their orthogonality only along converged Ritz vectors (Paige's theorem),
/// which does this pair no harm, so they are not reorthogonalised.
template <class T, class Apply>
[[nodiscard]] RitzPair converge_largest(LanczosSpace<T>& space, Apply& apply,
                                        const LanczosOptions& options, double share) {
    double ceiling = INFINITY;  // likely above the next Ritz value
    while (true) {
        if (space.can_grow()) space.grow(apply);
        const bool last = !space.can_grow() || space.size() >= options.max_vectors;
        if (!last && !space.is_test_due()) continue;
        const double value = largest_eigenvalue(space.matrix(), ceiling);
        Eigen::VectorXd coefficients = top_eigenvector(space.matrix(), value);
        const double residual = space.remainder_norm() * std::abs(coefficients[space.size() - 1]);
        const bool converged =
            residual <= std::max(share * options.allowed_residual(value), space.rounding());
        if (converged || last) return {value, std::move(coefficients), converged};
        ceiling = value + residual;
    }
}

/// Grows a space that is orthogonal to the pairs `found`, until its largest Ritz pair and all that
/// belong among the `count` largest have converged. Returns the latter, in descending order.
template <class T, class Apply>
[[nodiscard]] std::vector<RitzPair> converge_further(LanczosSpace<T>& space, Apply& apply,
                                                     const Eigenpairs<T>& found, Eigen::Index count,
                                                     const LanczosOptions& options) {
    const Eigen::Index known = std::ssize(found.values);
    space.reorthogonalise(found.vectors);
    while (true) {
        space.grow(apply);
        space.reorthogonalise(found.vectors);
        const Eigen::Index n = space.size();
        const bool complete = n + known == space.dimension();
        const bool last = complete || !space.can_grow() || n >= options.max_vectors;
        if (!last && (n + known <= count || !space.is_test_due())) continue;

        // Eigen's test for a negligible entry assumes a matrix of order 1.
        const double unit =
            std::max(space.matrix().norm_bound(), std::numeric_limits<double>::min());
        using Entries = Eigen::Map<const Eigen::VectorXd>;
        Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> ritz;
        ritz.computeFromTridiagonal(Entries(space.matrix().diagonal.data(), n) / unit,
                                    Entries(space.matrix().subdiagonal.data() + 1, n - 1) / unit);
        std::vector<RitzPair> pairs;
        for (Eigen::Index rank = 0; rank < std::min(n, count); ++rank) {
            const double value = unit * ritz.eigenvalues()[n - 1 - rank];
            const Eigen::VectorXd coefficients = ritz.eigenvectors().col(n - 1 - rank);
            const double allowed = std::max(options.allowed_residual(value), space.rounding());
            const bool converged =
                space.remainder_norm() * std::abs(coefficients[n - 1]) <= allowed;
            const auto above = std::ranges::count_if(
                found.values, [&](double other) { return other >= value - allowed; });
            if (rank + above >= count && (rank > 0 || converged)) break;
            pairs.push_back({value, coefficients, converged});
        }
        if (last || std::ranges::all_of(pairs, &RitzPair::converged)) return pairs;
    }
}

}  // namespace lanczos_detail

/// The largest eigenvalue alone. `start` must not be orthogonal to its vector. Throws NotConverged
/// if one Krylov space does not suffice.
template <class T, class Apply>
[[nodiscard]] double largest_eigenvalue(Apply apply, Eigen::VectorX<T> start,
                                        const LanczosOptions& options = {}) {
    LanczosSpace<T> space(std::move(start));
    const lanczos_detail::RitzPair ritz =
        lanczos_detail::converge_largest(space, apply, options, 1);
    if (!ritz.converged) throw NotConverged("the largest eigenvalue has not converged");
    return ritz.value;
}

/// The largest eigenvalue and its vector, from a guess that is not orthogonal to it. The value is
/// the vector's Rayleigh quotient, and the residual is computed, not estimated. So the tolerances
/// must allow for the rounding error of `apply`.
template <class T, class Apply>
[[nodiscard]] Eigenpair<T> largest_eigenpair(Apply apply, const Eigen::VectorX<T>& guess,
                                             const LanczosOptions& options = {}) {
    constexpr double share = 0.5;  // of the tolerance; the rest is for rounding
    Eigenpair<T> pair;
    pair.vector = guess.normalized();
    for (int restart = 0;; ++restart) {
        // The first step from a vector gives its Rayleigh quotient and its residual.
        LanczosSpace<T> space(pair.vector);
        space.grow(apply);
        pair.value = space.matrix().diagonal.front();
        if (space.remainder_norm() <= options.allowed_residual(pair.value)) return pair;
        if (restart > options.max_restarts || !space.can_grow()) break;
        pair.vector = space.combine(
            lanczos_detail::converge_largest(space, apply, options, share).coefficients);
    }
    pair.failure = "the largest eigenpair has not converged";
    return pair;
}

/// The `count` largest eigenvalues, with their multiplicities, and their vectors. Each call of
/// draw_start() must give a new random vector: a Krylov space holds only one vector of each
/// eigenvalue, so further spaces, orthogonal to the pairs found, are searched until one adds none.
template <class T, class Apply, class Draw>
[[nodiscard]] Eigenpairs<T> largest_eigenpairs(Apply apply, Draw draw_start, Eigen::Index count,
                                               const LanczosOptions& options = {}) {
    Eigenpairs<T> found;
    for (bool searching = true; searching;) {
        LanczosSpace<T> space(draw_start(), found.values.empty() ? 0 : std::abs(found.values[0]));
        require(count >= 1 && count <= std::min(space.dimension(), options.max_vectors),
                "Lanczos: cannot find ", count, " eigenpairs in ", space.dimension(),
                " dimensions with ", options.max_vectors, " vectors");
        const auto pairs = lanczos_detail::converge_further(space, apply, found, count, options);
        for (const auto& [value, coefficients, converged] : pairs) {
            const auto place = std::ranges::upper_bound(found.values, value, std::greater{}) -
                               found.values.begin();
            found.values.insert(found.values.begin() + place, value);
            found.vectors.insert(found.vectors.begin() + place, space.combine(coefficients));
            if (!converged) found.failure = "the largest eigenpairs have not converged";
        }
        searching =
            !pairs.empty() && found.converged() && std::ssize(found.values) < space.dimension();
    }
    const std::size_t wanted = std::min(static_cast<std::size_t>(count), found.values.size());
    found.values.resize(wanted);
    found.vectors.resize(wanted);
    return found;
}

}  // namespace threebody::numerics
