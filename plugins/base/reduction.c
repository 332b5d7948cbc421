/* The ops that reduce over axes. */
#include <math.h>

#include "base.h"
#include "map.h"
#include "reduce_axes.h"

enum { AXIS, KEEPDIM };

static tn_status find_reduced_axes(tn_call *call, uint64_t *out_mask)
{
    *out_mask = UINT64_MAX;
    if (call->attrs[AXIS].count == 0)
        return TN_OK;
    return base_resolve_axes(call, &call->attrs[AXIS], call->inputs[0].rank, out_mask);
}

static tn_dtype result_dtype(base_reduction kind, tn_dtype dtype)
{
    if (base_is_extreme(kind) || (dtype != TN_BOOL && !tn_dtype_is_integer(dtype)))
        return dtype;
    if (kind != REDUCE_SUM && kind != REDUCE_PROD)
        return TN_F64;
    return tn_dtype_is_unsigned(dtype) ? TN_U64 : TN_I64;
}

/* Only the number of axes is known, and so only the result's rank. */
static tn_status infer_unknown_axes(tn_call *call, tn_dtype dtype)
{
    int32_t rank = call->inputs[0].rank;
    int32_t count = call->attrs[AXIS].count;
    if (count > rank)
        return tn_fail(call, TN_INVALID, "'axis' has %d axes, but 'x' has rank %d", count, rank);
    return base_infer_from_shape(
        call, dtype,
        &(tn_arg){TN_ARG_UNKNOWN, .count = call->attrs[KEEPDIM].i ? rank : rank - count});
}

static tn_status infer(tn_call *call, base_reduction kind)
{
    const tn_view *x = &call->inputs[0];
    tn_dtype dtype = result_dtype(kind, x->dtype);
    if (call->attrs[AXIS].kind == TN_ARG_UNKNOWN && call->attrs[AXIS].count > 0)
        return infer_unknown_axes(call, dtype);
    uint64_t reduced;
    if (find_reduced_axes(call, &reduced))
        return TN_INVALID;

    int64_t shape[TN_MAX_RANK];
    int32_t rank = 0;
    for (int32_t i = 0; i < x->rank; i++) {
        if (!base_has_axis(reduced, i))
            shape[rank++] = x->shape[i];
        else if (base_is_extreme(kind) && x->shape[i] == 0)
            return tn_fail(call, TN_INVALID, "axis %d is empty, and so has no %s", i,
                           kind == REDUCE_MAX ? "maximum" : "minimum");
        else if (call->attrs[KEEPDIM].i)
            shape[rank++] = 1;
    }
    return tn_set_result(call, 0, dtype, rank, shape);
}

static tn_status run(tn_call *call, base_reduction kind)
{
    static const double of_nothing[][2] = {[REDUCE_SUM] = {0, 0},
                                           [REDUCE_PROD] = {1, 0},
                                           [REDUCE_MEAN] = {NAN, NAN},
                                           [REDUCE_LOGSUMEXP] = {-INFINITY, 0}};
    if (tn_view_count(&call->inputs[0]) == 0)
        return base_fill(call, call->outputs, TN_C128, of_nothing[kind]);
    uint64_t reduced;
    tn_status status = find_reduced_axes(call, &reduced);
    return status ? status : base_reduce_axes(call, kind, reduced);
}

#define CALLBACKS(op, kind)                                                                        \
    static tn_status infer_##op(tn_call *call)                                                     \
    {                                                                                              \
        return infer(call, kind);                                                                  \
    }                                                                                              \
    static tn_status run_##op(tn_call *call)                                                       \
    {                                                                                              \
        return run(call, kind);                                                                    \
    }

CALLBACKS(sum, REDUCE_SUM)
CALLBACKS(mean, REDUCE_MEAN)
CALLBACKS(prod, REDUCE_PROD)
CALLBACKS(max, REDUCE_MAX)
CALLBACKS(min, REDUCE_MIN)
CALLBACKS(logsumexp, REDUCE_LOGSUMEXP)

static tn_status sample_reduction(tn_sample *sample)
{
    if (!SAMPLE_OPERAND(sample, 0, base_sample_size(sample, 0, 40), 3,
                        base_sample_size(sample, 1, 40)))
        return TN_OUT_OF_MEMORY;
    return SAMPLE_INTS(sample, 1, base_sample_size(sample, 2, 3) - 2);
}

#define REDUCTION(op, dtypes)                                                                      \
    SCHEMA(#op, "(T x, IntArray axis = [], bool keepdim = false) -> Tensor" dtypes),               \
        .infer = infer_##op, .run = run_##op, .kernel_flags = TN_KERNEL_STRIDED,                   \
        .sample = sample_reduction
#define OVER_AXES " over the given axes, or over all if none are given."

const base_op base_reduction_ops[] = {
    {REDUCTION(sum, ""),
     .doc = "The sum" OVER_AXES " Unsigned integers give u64; other integers and bool give i64."},
    {REDUCTION(prod, ""), .doc = "The product" OVER_AXES " Its dtype is that of `sum`."},
    {REDUCTION(mean, ""), .doc = "The mean" OVER_AXES " Integers and bool give f64."},
    {REDUCTION(max, " where T in (" ORDERED ")"),
     .doc = "The maximum" OVER_AXES " It is NaN if any element is."},
    {REDUCTION(min, " where T in (" ORDERED ")"),
     .doc = "The minimum" OVER_AXES " It is NaN if any element is."},
    {REDUCTION(logsumexp, " where T in (" ORDERED ")"),
     .doc = "log(sum(exp(x))), without overflow," OVER_AXES " Integers and bool give f64."},
    {0},
};
