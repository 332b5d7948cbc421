/* The inner loops of a product, which loops.c builds once for each instruction set.
 *
 * They multiply real numbers only. A complex product is a real one of twice the depth and width:
 * `a` as it lies is [m, 2k], and each element of `b` is packed as [[re, im], [-im, re]]. */
#ifndef TENON_GEMM_LOOPS_H
#define TENON_GEMM_LOOPS_H

#include "gemm.h"

/** Elements that every instruction set's register tile divides, down and across. */
enum { GEMM_ALIGNMENT = 48 };

/** A part of an operand. Sizes and strides count elements, each of `parts` real numbers. */
typedef struct gemm_block {
    const void *data;
    int64_t rows;
    int64_t columns;
    int64_t row_stride;
    int64_t column_stride;
    int64_t parts;
    bool conjugate;
} gemm_block;

/** Where sums go: c = alpha sums, plus c if it `accumulates`. */
typedef struct gemm_target {
    void *c;
    int64_t stride; /**< Of its rows, in real numbers. */
    double alpha;
    bool accumulates;
} gemm_target;

/** Up to a register tile's rows of a real product. Sizes and strides count real numbers. */
typedef struct gemm_band {
    int64_t rows;
    int64_t columns;
    int64_t depth;
    const void *a;
    int64_t a_stride;
    const void *strips;
    gemm_target target;
} gemm_band;

typedef struct gemm_loops {
    int64_t tile_rows;
    int64_t strip_width; /**< In real numbers, as is `block_width`. */
    int64_t block_width; /**< Of the strips that the second-level cache holds together. */

    /** Copies a block into dense rows that start `stride` real numbers apart. */
    void (*pack_rows)(void *out, int64_t stride, const gemm_block *in);
    /** Packs a block of `b` as strips of whole vectors, one after the other. */
    void (*pack_strips)(void *out, const gemm_block *in);
    void (*multiply)(const gemm_band *band);

    /** Each sets `sums` to a matrix times a dense vector, and conjugates nothing. The first is for
     * dense rows, and the second for dense columns. `spare` holds twice the longer vector. */
    void (*dot_rows)(void *sums, const gemm_block *matrix, const void *vector, void *spare);
    void (*add_columns)(void *sums, const gemm_block *matrix, const void *vector, void *spare);
    /** Stores a dense column of sums. */
    void (*store_column)(const gemm_target *target, const gemm_block *sums);
} gemm_loops;

/* For f32, and then f64. */
extern const gemm_loops *const gemm_loops_generic[2];
extern const gemm_loops *const gemm_loops_avx2[2];
extern const gemm_loops *const gemm_loops_avx512[2];

static inline int64_t gemm_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/** `a / b`, rounded up. */
static inline int64_t gemm_pieces(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

#endif
