#pragma once

#ifdef _OPENMP
#include <omp.h>
#endif

namespace test {

/// The result of `action` on this many threads.
template <class Action>
auto on_threads([[maybe_unused]] int count, Action action) {
#ifdef _OPENMP
    const int before = omp_get_max_threads();
    omp_set_num_threads(count);
    auto result = action();
    omp_set_num_threads(before);
    return result;
#else
    return action();
#endif
}

}  // namespace test
