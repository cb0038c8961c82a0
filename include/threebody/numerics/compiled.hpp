#pragma once

// The solvers that are slow to compile are declared THREEBODY_HEAVY in their public header, which
// ends by including their definitions from the part's impl/ folder. The CMake target
// threebody::compiled defines THREEBODY_COMPILED, which leaves that include out, and has the
// definitions compiled once, from src/.

#include <threebody/numerics/eigen.hpp>

#ifdef THREEBODY_COMPILED
#define THREEBODY_HEAVY

namespace threebody::numerics {

/// Eigen allocates in another way for each alignment, which follows -march. So a program whose
/// alignment differs from that of threebody::compiled must not link with it.
template <int EigenAlignment>
void compile_threebody_with_the_same_march();

[[gnu::used]] inline constexpr auto alignment_check =
    &compile_threebody_with_the_same_march<EIGEN_DEFAULT_ALIGN_BYTES>;

}  // namespace threebody::numerics
#else
#define THREEBODY_HEAVY inline
#endif
