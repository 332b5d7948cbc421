/* Large matrix products in f32, f64, c64 and c128: a static library for the bundled plugins.
 *
 * It has no threads, memory or state of its own. The caller cuts a product into tiles, and does
 * each on any thread, with a buffer from its workspace. How it is cut changes no bit of a result.
 */
#ifndef TENON_GEMM_H
#define TENON_GEMM_H

#include <tenon/call.h>

/** Strides count elements, and may be anything. */
typedef struct gemm_operand {
    const void *data;
    int64_t row_stride;
    int64_t column_stride;
    bool conjugate;
} gemm_operand;

/** c = alpha a b, of sizes [m, k] and [k, n], none of them 0. `c` overlaps neither operand, and
 * unless it is a vector, one of its strides is 1. */
typedef struct gemm_product {
    int32_t isa; /**< TN_ISA_* */
    tn_dtype dtype;
    int64_t m, n, k;
    double alpha;
    gemm_operand a;
    gemm_operand b;
    void *c;
    int64_t c_row_stride;
    int64_t c_column_stride;
    bool accumulates; /**< It adds to `c`. */
    bool lower;       /**< Only the lower triangle is wanted; the rest of `c` may get anything. */
} gemm_product;

/** The tiles of a result. */
typedef struct gemm_grid {
    int64_t count;
    int64_t across;
    int64_t rows; /**< Of a tile, as are `columns`. */
    int64_t columns;
} gemm_grid;

/** Cuts a product into tiles that keep `threads` threads busy, or fewer if it is small. */
gemm_grid gemm_cut(const gemm_product *product, int64_t threads);

/** Memory that one thread has to itself, aligned to 64 bytes. */
typedef struct gemm_buffer {
    char *data;
    int64_t bytes;
} gemm_buffer;

/** The size of a buffer that serves any product, and is the best for up to `order` rows. It is a
 * multiple of 64, and under 4 MiB. */
int64_t gemm_buffer_bytes(int64_t order);

/** Computes tile `index`. It polls `call` as it goes, and fails only with TN_CANCELLED. */
tn_status gemm_run_tile(tn_call *call, const gemm_product *product, const gemm_grid *grid,
                        int64_t index, gemm_buffer buffer);

#endif
