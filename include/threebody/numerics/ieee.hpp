#pragma once

// Every public header includes this one, which refuses the flags that give up IEEE arithmetic.
// Assuming finite numbers removes the checks for NaN, and loops that wait for one never end.
// Regrouping sums undoes deliberate rounding, as in `decay`, which is then 40% off.

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || \
    defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "threebody needs IEEE arithmetic: add -fno-fast-math after -ffast-math, -Ofast or the like"
#elif defined(__clang__)
// clang has no macros for the other flags. Under them it rejects this pragma, and shows its line.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"  // some CPUs do not have it
#pragma float_control(except, on, push)  // threebody needs IEEE arithmetic: add -fno-fast-math
#pragma float_control(pop)
#pragma clang diagnostic pop
#endif
