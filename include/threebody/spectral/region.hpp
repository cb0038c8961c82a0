#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <threebody/spectral/batch.hpp>
#include <threebody/spectral/limits.hpp>

namespace threebody::spectral {

struct Axis {
    double low;
    double high;
    std::size_t cells;

    [[nodiscard]] double centre(std::size_t cell) const {
        return low + (high - low) * (static_cast<double>(cell) + 0.5) / static_cast<double>(cells);
    }
};

/// A box of initial barred couplings. R0 is not compact, so its size is relative to a box.
struct Box {
    Axis leading{-0.2, 0, 20};
    Axis quartic{0, 0.05, 20};
    Axis sextic{0, 0.01, 5};

    /// A box that holds the Gaussian and the Wilson-Fisher point of a model.
    [[nodiscard]] static Box usual(const Model& model) {
        Box box;
        if (model.scheme != Scheme::symmetric) box = {{0, 20, 20}, {0, 0.03, 20}, {0, 1e-3, 5}};
        if (model.truncation == Truncation::quartic) box.sextic = {0, 0, 1};
        return box;
    }

    /// The centres of the cells. The sextic coupling varies fastest.
    [[nodiscard]] std::vector<Couplings> centres() const {
        std::size_t count = 1;
        for (const Axis& axis : {leading, quartic, sextic}) {
            numerics::require(axis.low <= axis.high && axis.cells > 0,
                              "Box: each axis needs low <= high, and at least one cell");
            numerics::require(axis.cells <= limits::cells / count,
                              "Box: it has more than the limit of ", limits::cells, " cells");
            count *= axis.cells;
        }
        std::vector<Couplings> points;
        points.reserve(count);
        for (std::size_t i = 0; i < leading.cells; ++i) {
            for (std::size_t j = 0; j < quartic.cells; ++j) {
                for (std::size_t k = 0; k < sextic.cells; ++k)
                    points.push_back({leading.centre(i), quartic.centre(j), sextic.centre(k)});
            }
        }
        return points;
    }
};

enum class Cell : std::uint8_t {
    unknown,  ///< its trajectory is `undefined` or `unconverged`
    outside,
    inside,    ///< in R0
    physical,  ///< in R0, and in its subset epsilon0
};

struct RegionOptions {
    FlowOptions flow{};
    /// epsilon0 holds the cells whose barred mass ends above this. At 1, u2 has settled at a finite
    /// value above the last scale, as [LOT] Sec. 3.1.4 asks. Only the symmetric scheme has a mass.
    double least_mass = 1;
};

/// It has `converged()` unless a cell is unknown.
struct Region : Outcome {
    std::vector<Cell> cells;  ///< in the order of `Box::centres`

    [[nodiscard]] std::size_t count(Cell kind) const {
        return static_cast<std::size_t>(std::ranges::count(cells, kind));
    }
    /// The cells in R0.
    [[nodiscard]] std::size_t size() const { return count(Cell::inside) + count(Cell::physical); }
    [[nodiscard]] double share() const {
        return static_cast<double>(size()) / static_cast<double>(cells.size());
    }
};

/// R0, the initial couplings whose flow ends in the symmetric phase.
[[nodiscard]] THREEBODY_HEAVY Region symmetric_region(const Spectrum& spectrum, const Box& box,
                                                      const Scales& scales,
                                                      const RegionOptions& options = {},
                                                      const Progress& progress = {});

}  // namespace threebody::spectral

#ifndef THREEBODY_COMPILED
#include <threebody/spectral/impl/region.hpp>
#endif
