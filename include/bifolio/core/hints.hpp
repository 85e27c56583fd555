// Hints for the compiler's optimiser.
#pragma once

#define BIFOLIO_PRAGMA(text) _Pragma(#text)

/// Asks for a plain loop to be vectorised, at -O2 too. For integer work, which Eigen 3.4 leaves
/// four lanes wide.
#ifdef _OPENMP
#define BIFOLIO_SIMD_LOOP(...) BIFOLIO_PRAGMA(omp simd __VA_ARGS__)
#else
#define BIFOLIO_SIMD_LOOP(...)
#endif

/// Unrolls a loop of constant length, so that the array it indexes can live in registers.
#define BIFOLIO_UNROLL BIFOLIO_PRAGMA(GCC unroll 16)

/// Keeps -O3 from unrolling a loop that gains nothing by it, which saves compile time.
#define BIFOLIO_PLAIN_LOOP BIFOLIO_PRAGMA(GCC unroll 1)

/// Compiles a function once, and not again inside or for each caller.
#if defined(__clang__)
#define BIFOLIO_OUT_OF_LINE [[gnu::noinline]]
#else
#define BIFOLIO_OUT_OF_LINE [[gnu::noinline, gnu::noclone]]
#endif
