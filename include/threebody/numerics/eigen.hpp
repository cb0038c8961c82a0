#pragma once

// With AVX-512, g++ 12 reports false uninitialized reads inside its own intrinsics. The report is
// tied to the place where they are first included, so every header takes Eigen through this one.
#if defined(__GNUC__) && !defined(__clang__) && defined(__AVX512F__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

#include <Eigen/Core>

#include <threebody/numerics/ieee.hpp>

// A kernel has all its calls inlined, at -O2 too. Code that may see a multiprecision type must use
// `as_kernel` instead: the compiler would not finish.
#if defined(__GNUC__)
#define THREEBODY_INLINE [[gnu::always_inline]] inline
#define THREEBODY_INLINE_LAMBDA __attribute__((always_inline))
#define THREEBODY_KERNEL [[gnu::flatten, gnu::noinline]]
#define THREEBODY_APART [[gnu::noinline]]
#define THREEBODY_UNROLL _Pragma("GCC unroll 32")
#else
#define THREEBODY_INLINE inline
#define THREEBODY_INLINE_LAMBDA
#define THREEBODY_KERNEL
#define THREEBODY_APART
#define THREEBODY_UNROLL
#endif
