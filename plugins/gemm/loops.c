/* One instruction set's gemm_loops. The build gives its name as ISA. */
#include "loops.h"

#include <stdlib.h>
#include <string.h>
#include <tenon/kit.h>

#define TYPED(name) TN_JOIN(name, T)

/* A tile of sums takes three quarters of the vector registers. */
#if TN_NATIVE_BYTES == 64
enum { TILE_ROWS = 8, TILE_VECTORS = 3, BLOCK_WIDTH = 240 };
#else
enum { TILE_ROWS = 6, TILE_VECTORS = 2, BLOCK_WIDTH = 96 };
#endif

enum {
    SLAB = 16,   /* Rows that are packed together, so that reads and writes both stay close. */
    STREAMS = 4, /* Lines of a matrix that are read side by side, to multiply a vector. */
};

#define Vector TYPED(vector)
#define LANES (TN_NATIVE_BYTES / (int64_t)sizeof(T))
#define WIDTH (TILE_VECTORS * LANES)

#define T float
#include "loops.inc"
#undef T

#define T double
#include "loops.inc"
#undef T

const gemm_loops *const TN_JOIN(gemm_loops, ISA)[2] = {&loops_float, &loops_double};
