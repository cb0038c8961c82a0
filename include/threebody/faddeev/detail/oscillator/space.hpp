#pragma once

#include <cmath>
#include <vector>

#include <threebody/faddeev/detail/oscillator/pair_matrix.hpp>

// The oscillator bases of two and three bodies. Shell s holds the states with 2 s quanta, and a
// vector lists shell after shell, so a smaller Nmax is the head of a larger one.

namespace threebody::faddeev::detail::oscillator {

/// One state a shell.
struct TwoBodies {
    static constexpr double radius_share = 0.5;  ///< r_rms^2 / <x^2>, in units of h / hbar omega

    [[nodiscard]] static Index channels(Index /*shell*/) { return 1; }
    [[nodiscard]] static Index size(Index shells) { return shells; }
    [[nodiscard]] static double order(Index /*channel*/) { return 0.5; }

    static void add_potential(const Eigen::MatrixXd& pair, Index shells, const Eigen::VectorXd& x,
                              Eigen::VectorXd& sum) {
        sum.noalias() += pair.topLeftCorner(shells, shells) * x;
    }
};

/// Channel j of a shell is the hyperangular mode sin(2 (j + 1) alpha), with K = 2 j. In the basis
/// of a pair's and a spectator's quanta, V is the two-body matrix. So it is applied as a rotation
/// within each shell, that matrix, and the rotation back: Nmax^3 operations, not Nmax^4.
class ThreeBodies {
public:
    static constexpr double radius_share = 1.0 / 3;

    explicit ThreeBodies(Index shells) {
        for (Index shell = 0; shell < shells; ++shell) {
            Eigen::MatrixXd& rotation = rotations_.emplace_back(shell + 1, shell + 1);
            for (Index j = 0; j <= shell; ++j) rotation.col(j) = root_weight(j) * mode(shell, j);
        }
    }

    [[nodiscard]] static Index channels(Index shell) { return shell + 1; }
    [[nodiscard]] static Index size(Index shells) { return shells * (shells + 1) / 2; }
    [[nodiscard]] static double order(Index channel) {
        return 2 * static_cast<double>(channel + 1);
    }

    /// Adds sqrt(1 + K) V sqrt(1 + K) x.
    void add_potential(const Eigen::MatrixXd& pair, Index shells, const Eigen::VectorXd& x,
                       Eigen::VectorXd& sum) const {
        // Rows count the pair's quanta and columns the spectator's, so a shell is an antidiagonal.
        Eigen::MatrixXd product = Eigen::MatrixXd::Zero(shells, shells);
        Eigen::VectorXd line(shells);
        for (Index s = 0; s < shells; ++s) {
            line.head(s + 1).noalias() = rotation(s) * x.segment(size(s), s + 1);
            for (Index n = 0; n <= s; ++n) product(n, s - n) = line[n];
        }
        product = pair.topLeftCorner(shells, shells) * product;
        for (Index s = 0; s < shells; ++s) {
            for (Index n = 0; n <= s; ++n) line[n] = product(n, s - n);
            sum.segment(size(s), s + 1).noalias() += rotation(s).transpose() * line.head(s + 1);
        }
    }

private:
    [[nodiscard]] const Eigen::MatrixXd& rotation(Index shell) const {
        return rotations_[static_cast<std::size_t>(shell)];
    }

    /// The root of the eigenvalue of 1 + K. It is exactly 0 for the spurious sin(4 alpha), which
    /// therefore never mixes in.
    [[nodiscard]] static double root_weight(Index channel) {
        const Index n = channel + 1;
        if (n % 3 == 0) return 1;
        return std::sqrt(1 + (n % 3 == 1 ? 2 : -2) / static_cast<double>(n));
    }

    /// The amplitudes of a hyperangular mode on the pair's quanta. It is an eigenvector of the
    /// tridiagonal product of the total raising and lowering operators. Its recurrence is stable up
    /// to the middle, and the exchange of pair and spectator gives the rest.
    [[nodiscard]] static Eigen::VectorXd mode(Index shell, Index channel) {
        const auto eigenvalue = static_cast<double>((shell - channel) * (shell + channel + 2));
        const auto lower = [](Index n) { return ladder(n - 1, 0.5); };
        const auto link = [&](Index n) { return lower(n + 1) * lower(shell - n); };
        Eigen::VectorXd amplitudes = Eigen::VectorXd::Ones(shell + 1);
        for (Index n = 0; n < shell / 2; ++n) {
            const double diagonal = lower(n) * lower(n) + lower(shell - n) * lower(shell - n);
            const double before = n > 0 ? link(n - 1) * amplitudes[n - 1] : 0;
            amplitudes[n + 1] = ((eigenvalue - diagonal) * amplitudes[n] - before) / link(n);
        }
        for (Index n = 0; 2 * n < shell; ++n)
            amplitudes[shell - n] = channel % 2 == 0 ? amplitudes[n] : -amplitudes[n];
        return amplitudes.normalized();
    }

    std::vector<Eigen::MatrixXd> rotations_;
};

/// The operators p^2 and x^2, which join neighbouring shells within a channel.
template <class Space>
class Squares {
public:
    explicit Squares(Index shells) : links_(Space::size(shells)) {
        for (Index s = 0; s < shells; ++s) {
            for (Index j = 0; j < Space::channels(s); ++j)
                links_[Space::size(s) + j] = ladder(s - j, Space::order(j));
        }
    }

    /// p^2 x for the sign +1, and x^2 x for -1.
    [[nodiscard]] Eigen::VectorXd times(double sign, Index shells, const Eigen::VectorXd& x) const {
        Eigen::VectorXd result(x.size());
        for (Index s = 0; s < shells; ++s) {
            const Index at = Space::size(s);
            result.segment(at, Space::channels(s)) =
                (2 * static_cast<double>(s) + Space::order(0) + 1) *
                x.segment(at, Space::channels(s));
            for (Index below = s > 0 ? Space::size(s - 1) : at, i = at; below < at; ++below, ++i) {
                result[i] += sign * links_[below] * x[below];
                result[below] += sign * links_[below] * x[i];
            }
        }
        return result;
    }

private:
    Eigen::VectorXd links_;
};

}  // namespace threebody::faddeev::detail::oscillator
