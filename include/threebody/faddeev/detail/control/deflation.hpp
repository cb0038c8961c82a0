#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include <threebody/faddeev/detail/basis/algebra.hpp>
#include <threebody/numerics/krylov.hpp>
#include <threebody/random.hpp>

// One Krylov space holds one vector of each cluster of eigenvalues until it is large enough to
// split the cluster, and never more than one of a degenerate eigenvalue. Small residuals therefore
// do not show that Arnoldi's method has found them all. Here the vectors found are projected out,
// and a fresh random start has to show that nothing is left.

namespace threebody::faddeev::detail {

/// The largest eigenvalues of a map.
template <class T>
struct LeadingModes {
    std::vector<double> values;        ///< descending; those below 1 are only estimates
    std::vector<VectorOf<T>> vectors;  ///< for as many of them as have converged

    [[nodiscard]] std::size_t above_one() const {
        return static_cast<std::size_t>(
            std::ranges::count_if(values, [](double value) { return value > 1; }));
    }
};

/// Independent entries of mean 0 and variance 1.
template <class T>
[[nodiscard]] VectorOf<T> white_noise(Index size, Random random) {
    VectorOf<T> noise(size);
    for (Index i = 0; i < size; ++i) noise[i] = static_cast<T>(random() >> 63U) * 2 - 1;
    return noise;
}

/// The largest share that the start of a Krylov space can have of any eigenvector with an
/// eigenvalue from 1 up, if all Ritz values lie below 1. With the characteristic polynomial p of
/// the Hessenberg matrix, that share times p(eigenvalue) is at most |p(A) start|, which is the
/// product of the subdiagonal.
[[nodiscard]] inline double hidden_share(const Matrix& hessenberg) {
    // Hyman's recurrence gives p(1) over that product.
    const Index n = hessenberg.cols();
    Vector row(n + 1);
    row[0] = 1;
    for (Index j = 0; j < n; ++j) {
        if (hessenberg(j + 1, j) == 0) return 0;
        double sum = 0;
        for (Index i = 0; i <= j; ++i) sum += row[i] * hessenberg(i, j);
        row[j + 1] = (row[j] - sum) / hessenberg(j + 1, j);
    }
    return 1 / std::abs(row[n]);
}

/// Collects the eigenvalues of a map above 1, each as often as it occurs.
template <class T>
class Deflation {
public:
    /// `limit` is the most vectors in a Krylov space.
    Deflation(LinearMap<T> map, Index size, Index limit)
        : map_(std::move(map)), size_(size), limit_(limit) {}

    /// All of them and the next few, or else at least `enough` of them.
    [[nodiscard]] LeadingModes<T> run(std::size_t enough, const Random& random) && {
        // A round finds at least one, but may have to improve on those of the last.
        for (std::size_t round = 0; round < 2 * enough + 4; ++round) {
            if (!search(enough - basis_.size(), random.stream(round))) return std::move(modes_);
            rayleigh_ritz();
            if (basis_.size() >= enough) return std::move(modes_);
        }
        throw NotConverged("the count of the levels did not settle");
    }

private:
    /// White noise has less than this of a given unit vector about once in 400 times.
    static constexpr double unlikely_share = 3e-3;
    /// A vector is taken when its residual is this share of its eigenvalue's distance from 1.
    static constexpr double resolved = 0.05;
    static constexpr double least_distance = 1e-3;  ///< a smaller distance counts as this

    [[nodiscard]] VectorOf<T> projected(VectorOf<T> x) const {
        for (const VectorOf<T>& vector : basis_) x -= vector.dot(x) * vector;
        return x;
    }

    void append(const VectorOf<T>& x) { basis_.push_back(projected(projected(x)).normalized()); }

    /// Adds what a random start finds in the complement of the basis. Returns false if that start
    /// has shown that nothing is there.
    bool search(std::size_t wanted, Random random) {
        const VectorOf<T> noise = projected(white_noise<T>(size_, random));
        ArnoldiSpace<T> space([&](const VectorOf<T>& x) { return projected(map_(x)); }, noise,
                              limit_);
        std::size_t found = 0;
        const std::vector<Ritz> pairs = arnoldi(space, wanted, [&](const std::vector<Ritz>& ritz) {
            // Projecting out an inexact vector leaves about residual^2 / value of its eigenvalue
            // behind. That must stay below 1, so the square root bounds the residual of a large
            // one.
            const auto is_resolved = [](const Ritz& pair) {
                return pair.value > 1 &&
                       pair.residual < resolved * std::clamp(pair.value - 1, least_distance,
                                                             std::sqrt(pair.value));
            };
            found = static_cast<std::size_t>(std::ranges::find_if_not(ritz, is_resolved) -
                                             ritz.begin());
            if (found < ritz.size() && ritz[found].value > 1) return found > 0 && !space.can_grow();
            return found > 0 || hidden_share(space.hessenberg()) * noise.norm() < unlikely_share;
        });
        if (pairs.empty()) throw NotConverged("the count of the levels did not settle");
        for (std::size_t i = 0; i < found; ++i) append(space.combine(pairs[i].coefficients));
        if (found > 0) return true;
        for (const Ritz& pair : pairs) modes_.values.push_back(pair.value);
        return false;
    }

    /// Keeps the Ritz pairs of the basis that lie above 1.
    void rayleigh_ritz() {
        const std::vector<VectorOf<T>> basis = std::exchange(basis_, {});
        const auto n = std::ssize(basis);
        Matrix projection(n, n);
        for (Index j = 0; const VectorOf<T>& right : basis) {
            const VectorOf<T> image = map_(right);
            for (Index i = 0; const VectorOf<T>& left : basis) projection(i++, j) = left.dot(image);
            ++j;
        }
        modes_ = {};
        for (const Ritz& pair : leading_pairs(projection, basis.size())) {
            if (pair.value <= 1) break;
            VectorOf<T>& sum = modes_.vectors.emplace_back(VectorOf<T>::Zero(size_));
            for (Index j = 0; const VectorOf<T>& vector : basis)
                sum += static_cast<T>(pair.coefficients[j++]) * vector;
            modes_.values.push_back(pair.value);
            append(sum);
        }
    }

    LinearMap<T> map_;
    Index size_;
    Index limit_;
    std::vector<VectorOf<T>> basis_;  ///< orthonormal, and spanning the modes
    LeadingModes<T> modes_;
};

}  // namespace threebody::faddeev::detail
