#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <threebody/extrapolate/isu_cuts.hpp>
#include <threebody/numerics/compiled.hpp>
#include <threebody/progress.hpp>

namespace threebody::extrapolate {

/// The frequencies that the paper gives to the ISU networks.
inline constexpr Selection paper_isu_window{.least_hw = 10, .hw = 30};

struct IsuOptions {
    std::optional<IsuCuts> cuts{};  ///< if empty, `IsuCuts::of` the observable
    int epochs = 1000;              ///< at most; a network that has converged stops earlier
    double tolerance = 5e-4;  ///< the relative fall of its cost in four epochs, at convergence
    std::uint64_t seed = 0;
};

/// The ISU method: each 2-8-1 network learns value(Nmax, hw) from its own 85% of a table, is tested
/// on the rest, and is read at a large Nmax.
class IsuEnsemble {
public:
    static constexpr std::size_t least_points = 20;
    static constexpr std::size_t max_points = 5000;

    /// Throws TooLittleData if the table does not suit the method.
    THREEBODY_HEAVY explicit IsuEnsemble(BasisTable table, const IsuOptions& options = {});

    /// Trains the networks `first` to `first + count - 1`, on all threads. A verdict depends only
    /// on the seed and the network's number.
    [[nodiscard]] THREEBODY_HEAVY std::vector<IsuVerdict> train(
        std::size_t first, std::size_t count, const Progress& progress = {}) const;

    /// Trains the first `networks` networks, shared among processes, and gives each the tally of
    /// all. Its memory does not grow with their number.
    [[nodiscard]] THREEBODY_HEAVY IsuTally tally(std::size_t networks,
                                                 const ShareRows& share = all_rows_here,
                                                 const Progress& progress = {}) const;

private:
    BasisTable table_;
    IsuOptions options_;
};

}  // namespace threebody::extrapolate

#ifndef THREEBODY_COMPILED
#include <threebody/extrapolate/impl/isu.hpp>
#endif
