/* The work that the GPU does for base's ops. Each function queues it on the call's stream.
 *
 * A job takes any dtypes. It converts what it reads to the dtype `computed`, which is i64, u64,
 * f32, f64, c64 or c128, and converts what it writes as base.cast does. */
#ifndef TENON_BASE_CUDA_KERNELS_H
#define TENON_BASE_CUDA_KERNELS_H

#include <tenon/call.h>

#include "../axes.h"

typedef struct base_gpu_array {
    void *data;
    tn_dtype dtype;
} base_gpu_array;

static inline base_gpu_array base_gpu_array_of(const tn_view *view)
{
    base_gpu_array array = {view->data, view->dtype};
    return array;
}

/** The `computed` dtype that holds every value of `dtype`. */
static inline tn_dtype base_gpu_computed(tn_dtype dtype)
{
    if (dtype == TN_F16 || dtype == TN_BF16)
        return TN_F32;
    if (tn_dtype_is_signed(dtype))
        return TN_I64;
    return dtype == TN_BOOL || tn_dtype_is_unsigned(dtype) ? (tn_dtype)TN_U64 : dtype;
}

typedef enum base_gpu_formula {
    GPU_ADD,
    GPU_SUB,
    GPU_MUL,
    GPU_NEG,
    GPU_LESS,
    GPU_EQUAL,
    GPU_WHERE,
    GPU_CAST,
    GPU_DIV, /**< This and those after it are never computed in integers. */
    GPU_EXP,
    GPU_LOG,
    GPU_SQRT,
} base_gpu_formula;

/** Element i of `out` comes from point i of `space`. */
typedef struct base_gpu_map {
    base_gpu_formula formula;
    tn_dtype computed;
    int64_t count;
    base_gpu_array out;
    base_gpu_array in[MAX_OPERANDS]; /**< The first is always there. */
    base_space space;
} base_gpu_map;

TN_EXTERN_C tn_status base_gpu_run_map(tn_call *call, const base_gpu_map *job);

/** Sets `count` elements of the call's result, which are `step` apart, to a number. */
TN_EXTERN_C tn_status base_gpu_fill(tn_call *call, int64_t count, int64_t step, tn_arg value);

/** Does a call of base.tril or base.triu. */
TN_EXTERN_C tn_status base_gpu_keep_triangle(tn_call *call, bool upper);

typedef enum base_gpu_reduction_kind {
    GPU_SUM,
    GPU_MEAN,
    GPU_MAX,
    GPU_LOGSUMEXP
} base_gpu_reduction_kind;

/** One pass of a reduction. At each of the `rows` points of `kept`, it deals the `length` points of
 * `reduced` out into `parts` parts, and reduces each. */
typedef struct base_gpu_reduction {
    base_gpu_reduction_kind kind;
    tn_dtype computed; /**< Not f32 or c64. */
    bool by_rows;      /**< Whether `out` is [rows, parts], rather than [parts, rows]. */
    int64_t rows;
    int64_t length;
    int64_t parts;
    double divisor; /**< Of a mean. */
    base_gpu_array out;
    base_gpu_array in;
    base_space kept;
    base_space reduced;
} base_gpu_reduction;

TN_EXTERN_C tn_status base_gpu_run_reduction(tn_call *call, const base_gpu_reduction *job);

/** Each element of `out` is a sum of `length` products. Their first factors are at its point of
 * `space`, and the next ones `steps` further. */
typedef struct base_gpu_products {
    int64_t count;
    int64_t length;
    int64_t steps[2];
    base_gpu_array out;
    base_gpu_array in[2];
    base_space space;
} base_gpu_products;

TN_EXTERN_C tn_status base_gpu_run_products(tn_call *call, const base_gpu_products *job);

#endif
