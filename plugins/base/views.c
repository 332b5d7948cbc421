/* The ops that only re-index their operand, and so copy nothing.
 *
 * Most are one function that describes the result. Infermeta takes the shape from that; the view
 * callback, which alone has the operand's strides, takes the rest. */
#include "views.h"

#include "base.h"

typedef tn_status (*describe_fn)(tn_call *call, const tn_view *x, base_layout *out);

static void append(base_layout *out, int64_t size, int64_t stride)
{
    out->shape[out->rank] = size;
    out->strides[out->rank++] = stride;
}

static tn_status infer_with(tn_call *call, describe_fn describe)
{
    static int64_t no_strides[TN_MAX_RANK];
    tn_view x = call->inputs[0];
    x.strides = no_strides;
    base_layout out;
    out.rank = 0;
    out.offset = 0;
    tn_status status = describe(call, &x, &out);
    return status ? status : tn_set_result(call, 0, x.dtype, out.rank, out.shape);
}

static tn_status view_with(tn_call *call, describe_fn describe, int64_t *strides, int64_t *offset)
{
    base_layout out;
    out.rank = 0;
    out.offset = 0;
    tn_status status = describe(call, &call->inputs[0], &out);
    for (int32_t i = 0; i < out.rank; i++)
        strides[i] = out.strides[i];
    *offset = tn_view_count(&call->outputs[0]) > 0 ? out.offset : 0;
    return status;
}

#define CALLBACKS(op, describe)                                                                    \
    static tn_status infer_##op(tn_call *call)                                                     \
    {                                                                                              \
        return infer_with(call, describe);                                                         \
    }                                                                                              \
    static tn_status view_##op(tn_call *call, int64_t *strides, int64_t *offset)                   \
    {                                                                                              \
        return view_with(call, describe, strides, offset);                                         \
    }

static tn_status describe_transpose(tn_call *call, const tn_view *x, base_layout *out)
{
    const tn_arg *axes = &call->attrs[0];
    bool given = axes->kind != TN_ARG_NONE;
    uint64_t mask;
    if (given && axes->count != x->rank)
        return tn_fail(call, TN_INVALID, "'axes' has %d axes, but 'x' has rank %d", axes->count,
                       x->rank);
    if (given && base_resolve_axes(call, axes, x->rank, &mask))
        return TN_INVALID;
    for (int32_t i = 0; i < x->rank; i++) {
        int32_t axis = base_axis_index(given ? axes->ints[i] : -1 - i, x->rank);
        append(out, x->shape[axis], x->strides[axis]);
    }
    return TN_OK;
}

static tn_status describe_expand_dims(tn_call *call, const tn_view *x, base_layout *out)
{
    int64_t rank = (int64_t)x->rank + call->attrs[0].count;
    uint64_t added;
    if (base_check_rank(call, rank) || base_resolve_axes(call, call->attrs, (int32_t)rank, &added))
        return TN_INVALID;
    for (int32_t i = 0, axis = 0; i < rank; i++) {
        if (base_has_axis(added, i)) {
            append(out, 1, 0);
        } else {
            append(out, x->shape[axis], x->strides[axis]);
            axis++;
        }
    }
    return TN_OK;
}

static tn_status describe_diagonal(tn_call *call, const tn_view *x, base_layout *out)
{
    int64_t offset = call->attrs[0].i;
    tn_arg axes = tn_arg_ints((int64_t[]){call->attrs[1].i, call->attrs[2].i}, 2);
    uint64_t mask;
    if (base_resolve_axes(call, &axes, x->rank, &mask))
        return TN_INVALID;
    for (int32_t i = 0; i < x->rank; i++) {
        if (!base_has_axis(mask, i))
            append(out, x->shape[i], x->strides[i]);
    }

    /* The diagonal starts some way along one of the axes, and at 0 on the other. */
    int32_t moved = base_axis_index(axes.ints[offset > 0], x->rank);
    int32_t other = base_axis_index(axes.ints[offset <= 0], x->rank);
    int64_t size = TN_UNKNOWN_DIM;
    if (x->shape[moved] != TN_UNKNOWN_DIM && x->shape[other] != TN_UNKNOWN_DIM) {
        int64_t start =
            offset > 0 ? base_min(offset, x->shape[moved]) : -base_max(offset, -x->shape[moved]);
        size = base_min(x->shape[moved] - start, x->shape[other]);
        out->offset = start * x->strides[moved];
    }
    append(out, size, x->strides[moved] + x->strides[other]);
    return TN_OK;
}

enum { SLICE_AXES, SLICE_STARTS, SLICE_ENDS, SLICE_STEPS, SLICE_DROP_AXES };

static tn_status check_slice(tn_call *call, uint64_t *out_dropped)
{
    const tn_arg *attrs = call->attrs;
    int32_t count = attrs[SLICE_AXES].count;
    int32_t rank = call->inputs[0].rank;
    uint64_t sliced;
    if (base_resolve_axes(call, &attrs[SLICE_AXES], rank, &sliced) ||
        base_resolve_axes(call, &attrs[SLICE_DROP_AXES], rank, out_dropped))
        return TN_INVALID;
    if (attrs[SLICE_STARTS].count != count || attrs[SLICE_ENDS].count != count ||
        (attrs[SLICE_STEPS].count != count && attrs[SLICE_STEPS].count != 0))
        return tn_fail(call, TN_INVALID,
                       "'starts', 'ends' and 'steps' must each have one entry for each of the %d "
                       "in 'axes'",
                       count);
    if (*out_dropped & ~sliced)
        return tn_fail(call, TN_INVALID, "each axis in 'drop_axes' must also be in 'axes'");
    for (int32_t i = 0; i < attrs[SLICE_STEPS].count; i++) {
        if (attrs[SLICE_STEPS].ints[i] == 0)
            return tn_fail(call, TN_INVALID, "a step must not be 0");
    }
    return TN_OK;
}

/* Python's rule: a bound may count from the end, and is then clamped to what the step can reach. */
static int64_t clamp_bound(int64_t bound, int64_t size, int64_t step)
{
    int64_t lowest = step < 0 ? -1 : 0;
    return bound < 0 ? base_max(bound + size, lowest) : base_min(bound, size + lowest);
}

/* Applies entry `entry` of the slice's lists to `axis` of `view`. */
static tn_status slice_axis(tn_call *call, int32_t entry, int32_t axis, bool drop,
                            base_layout *view)
{
    const tn_arg *attrs = call->attrs;
    int64_t size = view->shape[axis];
    view->shape[axis] = TN_UNKNOWN_DIM;
    if (size == TN_UNKNOWN_DIM || attrs[SLICE_STARTS].kind == TN_ARG_UNKNOWN ||
        (!drop && attrs[SLICE_ENDS].kind == TN_ARG_UNKNOWN))
        return TN_OK;

    int64_t start = attrs[SLICE_STARTS].ints[entry];
    if (drop) {
        if (start < -size || start >= size)
            return base_fail_index(call, start, axis, size);
        view->offset += (start < 0 ? start + size : start) * view->strides[axis];
        return TN_OK;
    }
    int64_t step = attrs[SLICE_STEPS].count ? attrs[SLICE_STEPS].ints[entry] : 1;
    start = clamp_bound(start, size, step);
    int64_t span = clamp_bound(attrs[SLICE_ENDS].ints[entry], size, step) - start;
    bool empty = step > 0 ? span <= 0 : span >= 0;
    view->shape[axis] = empty ? 0 : (span + (step > 0 ? -1 : 1)) / step + 1;
    view->offset += start * view->strides[axis];
    if (view->shape[axis] > 1)
        view->strides[axis] *= step;
    return TN_OK;
}

tn_status base_describe_slice(tn_call *call, const tn_view *x, base_layout *out)
{
    uint64_t dropped;
    if (check_slice(call, &dropped))
        return TN_INVALID;
    for (int32_t i = 0; i < x->rank; i++)
        append(out, x->shape[i], x->strides[i]);
    const tn_arg *axes = &call->attrs[SLICE_AXES];
    for (int32_t i = 0; i < axes->count; i++) {
        int32_t axis = base_axis_index(axes->ints[i], x->rank);
        if (slice_axis(call, i, axis, base_has_axis(dropped, axis), out))
            return TN_INVALID;
    }
    out->rank = 0;
    for (int32_t i = 0; i < x->rank; i++) {
        if (!base_has_axis(dropped, i))
            append(out, out->shape[i], out->strides[i]);
    }
    return TN_OK;
}

static tn_status describe_broadcast_to(tn_call *call, const tn_view *x, base_layout *out)
{
    const tn_arg *shape = &call->attrs[0];
    if (base_check_rank(call, shape->count))
        return TN_INVALID;
    bool fits = shape->count >= x->rank;
    for (int32_t i = 0; fits && i < shape->count; i++) {
        int32_t axis = i - (shape->count - x->rank);
        int64_t size = tn_arg_known_item(shape, i);
        bool repeats = axis < 0 || x->shape[axis] == 1;
        if (size == TN_UNKNOWN_ITEM)
            size = TN_UNKNOWN_DIM;
        else if (size < 0)
            return tn_fail(call, TN_INVALID, "'shape' must have no negative size");
        fits = repeats || x->shape[axis] == TN_UNKNOWN_DIM || base_unify(&size, x->shape[axis]);
        append(out, size, repeats ? 0 : x->strides[axis]);
    }
    if (fits)
        return TN_OK;
    return tn_fail(call, TN_INVALID, "%s does not broadcast to %s", base_shape_text(x).text,
                   shape->kind == TN_ARG_INTS ? base_ints_text(shape).text : "'shape'");
}

CALLBACKS(broadcast_to, describe_broadcast_to)
CALLBACKS(transpose, describe_transpose)
CALLBACKS(expand_dims, describe_expand_dims)
CALLBACKS(diagonal, describe_diagonal)
CALLBACKS(slice, base_describe_slice)

/* The product of the known sizes, or INT64_MAX if that overflows. Counts the others. */
static int64_t known_product(const int64_t *sizes, int32_t count, int32_t *out_unknown)
{
    int64_t product = 1;
    *out_unknown = 0;
    for (int32_t i = 0; i < count; i++) {
        if (sizes[i] < 0)
            ++*out_unknown;
        else if (__builtin_mul_overflow(product, sizes[i], &product))
            product = INT64_MAX;
    }
    return product;
}

static tn_status infer_reshape(tn_call *call)
{
    const tn_view *x = &call->inputs[0];
    const tn_arg *wanted = &call->attrs[0];
    if (wanted->kind == TN_ARG_UNKNOWN || wanted->count > TN_MAX_RANK)
        return base_infer_from_shape(call, x->dtype, wanted);

    int32_t unknown;
    int32_t free;
    int64_t have = known_product(x->shape, x->rank, &unknown);
    int64_t want = known_product(wanted->ints, wanted->count, &free);
    bool exact = unknown == 0 || have == 0;
    int64_t shape[TN_MAX_RANK];
    for (int32_t i = 0; i < wanted->count; i++) {
        shape[i] = wanted->ints[i];
        if (shape[i] < -1 || free > 1)
            return tn_fail(call, TN_INVALID, "'shape' may have one -1, and no other negative size");
        if (shape[i] == -1 && exact && want > 0)
            shape[i] = have / want;
    }
    bool fits = exact ? have == want : want % have == 0;
    if (free)
        fits = want > 0 && (!exact || have % want == 0);
    if (fits)
        return tn_set_result(call, 0, x->dtype, wanted->count, shape);
    return tn_fail(call, TN_INVALID, "cannot reshape %s to %s", base_shape_text(x).text,
                   base_ints_text(wanted).text);
}

/* From the last axis back, each new axis takes its elements from a run of evenly spaced ones. */
static tn_status view_reshape(tn_call *call, int64_t *strides, int64_t *offset)
{
    const tn_view *x = &call->inputs[0];
    const tn_view *out = &call->outputs[0];
    bool empty = tn_view_count(x) == 0;
    int32_t next = x->rank - 1;
    int64_t run = 1;
    int64_t stride = 1;
    for (int32_t i = out->rank - 1; i >= 0; i--) {
        for (; !empty && run % out->shape[i] != 0; next--) {
            if (run == 1)
                stride = x->strides[next];
            else if (x->shape[next] != 1 && x->strides[next] != run * stride)
                return TN_UNSUPPORTED;
            run *= x->shape[next];
        }
        strides[i] = stride;
        if (!empty) {
            stride *= out->shape[i];
            run /= out->shape[i];
        }
    }
    *offset = 0;
    return TN_OK;
}

static tn_status sample_cube(tn_sample *sample)
{
    return SAMPLE_OPERAND(sample, 0, base_sample_size(sample, 0, 9), 4, 6) ? TN_OK
                                                                           : TN_OUT_OF_MEMORY;
}

static tn_status sample_reshape(tn_sample *sample)
{
    return sample_cube(sample) ? TN_OUT_OF_MEMORY : SAMPLE_INTS(sample, 1, 3, -1, 2);
}

static tn_status sample_broadcast_to(tn_sample *sample)
{
    return SAMPLE_OPERAND(sample, 0, 4, 1) ? SAMPLE_INTS(sample, 1, 2, 4, 3) : TN_OUT_OF_MEMORY;
}

static tn_status sample_expand_dims(tn_sample *sample)
{
    return SAMPLE_INTS(sample, 1, base_sample_size(sample, 0, 2) - 2);
}

static tn_status sample_slice(tn_sample *sample)
{
    bool failed = sample_cube(sample) || SAMPLE_INTS(sample, 1 + SLICE_AXES, 0, -1) ||
                  SAMPLE_INTS(sample, 1 + SLICE_STARTS, 1, -1) ||
                  SAMPLE_INTS(sample, 1 + SLICE_ENDS, 7, 0) ||
                  SAMPLE_INTS(sample, 1 + SLICE_STEPS, 1, -2);
    return failed ? TN_OUT_OF_MEMORY : TN_OK;
}

#define VIEW(op) .infer = infer_##op, .view = view_##op

const base_op base_view_ops[] = {
    {SCHEMA("reshape", "(T x, IntArray shape) -> T"), VIEW(reshape), .sample = sample_reshape,
     .doc = "The elements of x, in row-major order, in another shape. One size may be -1, for "
            "whatever is left."},
    {SCHEMA("broadcast_to", "(T x, IntArray shape) -> T"), VIEW(broadcast_to),
     .sample = sample_broadcast_to,
     .doc = "x repeated along new leading axes, and along its axes of size 1, to fill `shape`."},
    {SCHEMA("transpose", "(T x, int[]? axes) -> T"), VIEW(transpose),
     .doc = "x with its axes in the given order, or else reversed."},
    {SCHEMA("expand_dims", "(T x, int[] axis) -> T"), VIEW(expand_dims),
     .sample = sample_expand_dims,
     .doc = "x with new axes of size 1, at the given places in the result."},
    {SCHEMA("diagonal", "(T x, int offset = 0, int axis1 = 0, int axis2 = 1) -> T"), VIEW(diagonal),
     .sample = sample_cube,
     .doc = "The elements of x at i on `axis1` and i + `offset` on `axis2`, as a new last axis in "
            "place of those two."},
    {SCHEMA("slice", "(T x, int[] axes, IntArray starts, IntArray ends, int[] steps = [], "
                     "int[] drop_axes = []) -> T"),
     VIEW(slice), .flags = TN_OP_CHECKS, .sample = sample_slice,
     .doc = "x[start:end:step] on each of `axes`, as in Python: a bound may be negative or beyond "
            "the end. An axis that is also in `drop_axes` gets x[start] instead, which must be in "
            "range."},
    {0},
};
