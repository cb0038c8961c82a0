#pragma once

#include <threebody/numerics/compiled.hpp>

namespace threebody::spectral {

/// The chance that a Tracy-Widom variable for real matrices exceeds s, to about 1e-12 relative.
[[nodiscard]] THREEBODY_HEAVY double tracy_widom_tail(double s);

/// The s that is exceeded with this chance.
[[nodiscard]] THREEBODY_HEAVY double tracy_widom_threshold(double tail);

}  // namespace threebody::spectral

#ifndef THREEBODY_COMPILED
#include <threebody/spectral/impl/tracy_widom.hpp>
#endif
