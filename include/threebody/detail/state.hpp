#pragma once

#include <threebody/numerics/lanes.hpp>

// The radial equation is (R d/dR)^2 w + (q - nu^2) w = 0 with q = (k^2 - c u) R^2. The propagators
// carry y = w / R^nu and z = R dy/dR = (R w' - nu w) / R^nu instead. Without a potential y = 1 and
// z = 0, so z keeps its relative accuracy however weak the potential is, and H is a multiple of
// z/y.

namespace threebody::detail {

using namespace numerics;

template <class V>
struct State {
    V y;
    V z;
};

/// Carries a State across a cell.
template <class V>
struct Transfer {
    V yy;
    V yz;
    V zy;
    V zz;
};

template <class V>
THREEBODY_INLINE State<V> operator*(const Transfer<V>& m, const State<V>& s) {
    return {mad(m.yy, s.y, V(m.yz * s.z)), mad(m.zy, s.y, V(m.zz * s.z))};
}

template <class V>
THREEBODY_INLINE Transfer<V> operator*(const Transfer<V>& a, const Transfer<V>& b) {
    const State<V> left = a * State<V>{b.yy, b.zy};
    const State<V> right = a * State<V>{b.yz, b.zz};
    return {left.y, right.y, left.z, right.z};
}

}  // namespace threebody::detail
