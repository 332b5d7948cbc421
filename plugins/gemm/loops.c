/* One instruction set's gemm_loops. The build gives its name as ISA. */
#include "loops.h"

#include <stdlib.h>
#include <string.h>

#define PASTE(a, b) a##_##b
#define JOIN(a, b) PASTE(a, b)
#define TYPED(name) JOIN(name, T)

/* Inlining and unrolling make sizes constant. Under a sanitizer they would only slow the build. */
#ifdef GEMM_SPECIALIZE
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")
#else
#define ALWAYS_INLINE static inline
#define UNROLLED
#endif

/* A tile of sums takes three quarters of the vector registers. */
#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64, TILE_ROWS = 8, TILE_VECTORS = 3, BLOCK_WIDTH = 240 };
#elif defined(__AVX2__)
enum { VECTOR_BYTES = 32, TILE_ROWS = 6, TILE_VECTORS = 2, BLOCK_WIDTH = 96 };
#else
enum { VECTOR_BYTES = 16, TILE_ROWS = 6, TILE_VECTORS = 2, BLOCK_WIDTH = 96 };
#endif

enum {
    SLAB = 16,   /* Rows that are packed together, so that reads and writes both stay close. */
    STREAMS = 4, /* Lines of a matrix that are read side by side, to multiply a vector. */
};

#define Vector TYPED(vector)
#define LANES (VECTOR_BYTES / (int64_t)sizeof(T))
#define WIDTH (TILE_VECTORS * LANES)

#define T float
#include "loops.inc"
#undef T

#define T double
#include "loops.inc"
#undef T

const gemm_loops *const JOIN(gemm_loops, ISA)[2] = {&loops_float, &loops_double};
