#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include <threebody/detail/hankel.hpp>
#include <threebody/detail/series.hpp>

namespace threebody::detail {

/// Makes std::vector leave new numbers unset, for arrays that are written before they are read.
template <class T>
struct UnsetAllocator : std::allocator<T> {
    UnsetAllocator() = default;
    template <class U>
    explicit UnsetAllocator(const UnsetAllocator<U>& /*other*/) {}
    template <class U>
    struct rebind {  // NOLINT(readability-identifier-naming): the standard's name
        using other = UnsetAllocator<U>;
    };
    template <class U>
    void construct(U* place) {
        ::new (static_cast<void*>(place)) U;
    }
};

template <class T>
using Buffer = std::vector<T, UnsetAllocator<T>>;

/// A solution at the edges of the cells into which the steps were cut. A cell is either thin,
/// within reach of the Taylor series, or thick, within reach of Hankel's expansion. Node i starts
/// cell i.
template <class Scalar>
struct Trace {
    using Real = real_t<Scalar>;

    /// From `node` on, y and z are stored divided by a further exp(log_factor).
    struct Rescaling {
        std::size_t node;
        Real log_factor;
    };

    std::size_t cells = 0;
    Buffer<Real> radius;  ///< r, not R
    Buffer<Scalar> q;
    Buffer<Scalar> y;
    Buffer<Scalar> z;
    std::vector<std::size_t> thick;  ///< the thick cells, ascending
    std::vector<Rescaling> rescalings;
    std::size_t first_window_cell = 0;  ///< the cells before it belong to the first step
    std::size_t origin_zeros = 0;       ///< zeros below node 0
    Scalar origin_q{};                  ///< q just below node 0

    void clear() {
        cells = 0;
        thick.clear();
        rescalings.clear();
    }

    /// Makes room for `count` more nodes.
    void reserve(std::size_t count) {
        if (cells + count > radius.size()) resize(std::max(cells + count, 2 * radius.size()));
    }

    THREEBODY_APART void resize(std::size_t size) {
        radius.resize(size);
        q.resize(size);
        y.resize(size);
        z.resize(size);
    }

    /// Writes the node after the last cell.
    void record(const Real& r, const Scalar& q_ahead, const State<Scalar>& state) {
        reserve(2);
        radius[cells] = r;
        radius[cells + 1] = std::numeric_limits<Real>::max();  // stops `cell_of`
        q[cells] = q_ahead;
        y[cells] = state.y;
        z[cells] = state.z;
    }

    void record_thick(const Real& r, const Scalar& q_ahead, const State<Scalar>& state,
                      const Real& log_factor) {
        record(r, q_ahead, state);
        thick.push_back(cells++);
        rescalings.push_back({cells, log_factor});
    }

    THREEBODY_APART void rescale(std::size_t nodes_ahead, const Real& factor) {
        using std::log;
        rescalings.push_back({cells + nodes_ahead, log(factor)});
    }

    [[nodiscard]] State<Scalar> state(std::size_t node) const { return {y[node], z[node]}; }

    /// x at the radius r of a cell.
    [[nodiscard]] Real offset(std::size_t cell, const Real& r) const {
        return (r - radius[cell]) / radius[cell];
    }

    [[nodiscard]] Real width(std::size_t cell) const { return offset(cell, radius[cell + 1]); }

    /// q at a radius below node 0.
    [[nodiscard]] Scalar q_near_origin(const Real& r) const {
        const Real ratio = r / radius[0];
        return origin_q * ratio * ratio;
    }

    [[nodiscard]] bool covers(const Real& r) const { return r >= radius[0] && r < radius[cells]; }

    /// The cell of a covered radius. It is found at once if it is `hint` or the next.
    [[nodiscard]] std::size_t cell_of(const Real& r, std::size_t hint = 0) const {
        if (r >= radius[hint]) {
            if (r < radius[hint + 1]) return hint;
            if (r < radius[hint + 2]) return hint + 1;
        }
        // Written without a branch: on scattered radii, half of them would be mispredicted.
        std::size_t first = 0;
        for (std::size_t count = cells; count > 1; count -= count / 2) {
            first = radius[first + count / 2] <= r ? first + count / 2 : first;
        }
        return first;
    }

    [[nodiscard]] Real phase_squared(std::size_t cell, const Real& x) const {
        return size_of(q[cell]) * x * x;
    }

    /// The reach of the Taylor series; the margin covers the rounding of radii.
    [[nodiscard]] static Real thin_phase_squared() { return Real(1.08 * max_phase * max_phase); }

    [[nodiscard]] static bool is_thin(const Real& phase_squared) {
        return phase_squared <= thin_phase_squared();
    }

    /// The state at the offset x of a cell, on the scale of the cell's first node.
    [[nodiscard]] Scaled<Scalar> inside(const Series<Real>& series, std::size_t cell,
                                        const Real& x) const {
        const Real phase2 = phase_squared(cell, x);
        if (!is_thin(phase2)) return hankel_advance(series.order(), state(cell), q[cell], x);
        return {series.advance(state(cell), q[cell], x, series.terms(x, phase2)), 0};
    }
};

}  // namespace threebody::detail
