/* The ops that join tensors. */
#include "join.h"

#include "base.h"

enum { NARROW_BYTES = 256, BAND_BYTES = 1 << 15 }; /* Of a row of the result, and of a band. */

/* Finds the one shape of all the inputs, apart from axis `free`, which may be -1 for none. */
static tn_status unify_inputs(tn_call *call, int64_t free, int64_t *shape)
{
    const tn_view *first = &call->inputs[0];
    for (int32_t axis = 0; axis < first->rank; axis++)
        shape[axis] = first->shape[axis];
    for (int32_t i = 1; i < call->input_count; i++) {
        const tn_view *x = &call->inputs[i];
        bool same = x->rank == first->rank;
        for (int32_t axis = 0; same && axis < x->rank; axis++)
            same = axis == free || base_unify(&shape[axis], x->shape[axis]);
        if (!same)
            return tn_fail(call, TN_INVALID, "tensor %d is %s, which does not match %s", i,
                           base_shape_text(x).text,
                           base_shape_text(&(tn_view){.rank = first->rank, .shape = shape}).text);
    }
    return TN_OK;
}

static tn_status check_some(tn_call *call)
{
    return call->input_count > 0 ? TN_OK : tn_fail(call, TN_INVALID, "'xs' must not be empty");
}

static tn_status infer_stack(tn_call *call)
{
    if (check_some(call))
        return TN_INVALID;
    int32_t rank = call->inputs[0].rank + 1;
    int64_t axis = call->attrs[0].i;
    int64_t shape[TN_MAX_RANK];
    if (base_check_rank(call, rank) || base_resolve_axis(call, &axis, rank) ||
        unify_inputs(call, -1, shape))
        return TN_INVALID;
    memmove(shape + axis + 1, shape + axis, (size_t)(rank - 1 - axis) * sizeof *shape);
    shape[axis] = call->input_count;
    return tn_set_result(call, 0, call->inputs[0].dtype, rank, shape);
}

static tn_status infer_concat(tn_call *call)
{
    int64_t axis = call->attrs[0].i;
    int64_t shape[TN_MAX_RANK];
    if (check_some(call) || base_resolve_axis(call, &axis, call->inputs[0].rank) ||
        unify_inputs(call, axis, shape))
        return TN_INVALID;
    int64_t total = 0;
    for (int32_t i = 0; total != TN_UNKNOWN_DIM && i < call->input_count; i++) {
        int64_t size = call->inputs[i].shape[axis];
        if (size == TN_UNKNOWN_DIM)
            total = TN_UNKNOWN_DIM;
        else if (__builtin_add_overflow(total, size, &total))
            return tn_fail(call, TN_INVALID, "the result would be too large");
    }
    shape[axis] = total;
    return tn_set_result(call, 0, call->inputs[0].dtype, call->inputs[0].rank, shape);
}

/* For stack and concat alike, each input is a matrix whose rows span the axes before the joined
 * one, and the result has those matrices side by side. */
typedef struct joining {
    tn_call *call;
    int32_t axis;
    int64_t width; /* Of the result. */
} joining;

/* Copies the parts of the result's rows `top` to `bottom` that lie in columns `left` to `right`. */
static void join_rectangle(const joining *job, int64_t top, int64_t bottom, int64_t left,
                           int64_t right)
{
    const tn_call *call = job->call;
    const base_loops *loops = call->data;
    int64_t size = tn_dtype_size(call->outputs[0].dtype);
    int64_t start = 0;
    for (int32_t i = 0; i < call->input_count && start < right; i++) {
        const tn_view *x = &call->inputs[i];
        int64_t width = base_size_product(x->shape, job->axis, x->rank);
        int64_t first = base_max(left, start);
        int64_t columns = base_min(right, start + width) - first;
        if (columns > 0) {
            const char *from = (const char *)x->data + (top * width + first - start) * size;
            char *to = (char *)call->outputs[0].data + (top * job->width + first) * size;
            loops->gather->by_size[size](to, job->width,
                                         &(base_plane){from, bottom - top, columns, width, 1});
        }
        start += width;
    }
}

/* Writes a range of the result's elements. Narrow inputs go a few rows at a time, so that the
 * cache lines that they share are still there for the next. */
static tn_status join_range(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const joining *job = data;
    int64_t band = base_max(16, 2048 / job->width);
    while (begin < end) {
        int64_t top = begin / job->width;
        int64_t left = begin % job->width;
        int64_t right = base_min(job->width, left + end - begin);
        int64_t rows = right - left < job->width ? 1 : base_min(band, (end - begin) / job->width);
        join_rectangle(job, top, top + rows, left, right);
        begin += rows * (right - left);
    }
    return TN_OK;
}

static tn_status join_bands(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const joining *job = data;
    const tn_view *out = &job->call->outputs[0];
    int64_t band = BAND_BYTES / (out->strides[0] * tn_dtype_size(out->dtype));
    tn_status status = TN_OK;
    for (; !status && begin < end; begin += band)
        status = base_join_each(job->call, job->axis, begin, base_min(band, end - begin));
    return status;
}

/* Narrow inputs share the result's cache lines, so they take turns on each band of its rows. */
static tn_status join_strided(joining *job)
{
    const tn_view *out = &job->call->outputs[0];
    int64_t row_bytes = tn_view_count(out) / out->shape[0] * tn_dtype_size(out->dtype);
    if (job->axis == 0 || row_bytes > NARROW_BYTES || out->shape[0] < GRAIN_BYTES / row_bytes)
        return base_join_each(job->call, job->axis, 0, 0);
    return tn_parallel_for(job->call, out->shape[0], GRAIN_BYTES / row_bytes, join_bands, job);
}

static tn_status run_join(tn_call *call)
{
    const tn_view *out = &call->outputs[0];
    int32_t axis = base_axis_index(call->attrs[0].i, out->rank);
    joining job = {call, axis, base_size_product(out->shape, axis, out->rank)};
    for (int32_t i = 0; i < call->input_count; i++) {
        if (!tn_view_is_dense(&call->inputs[i]))
            return join_strided(&job);
    }

    /* Each range looks at every input, so it must be long beside their number. */
    int64_t grain = base_max(GRAIN_BYTES / tn_dtype_size(out->dtype), 64L * call->input_count);
    return tn_parallel_for(call, tn_view_count(out), grain, join_range, &job);
}

static tn_status sample_join(tn_sample *sample)
{
    return sample->set_attr(sample, 1, tn_arg_int(base_sample_size(sample, 0, 2) - 2));
}

const base_op base_join_ops[] = {
    {SCHEMA("stack", "(T* xs, int axis = 0) -> T"), .flags = TN_OP_STACKS, .infer = infer_stack,
     .run = run_join, .kernel_flags = TN_KERNEL_STRIDED, .sample = sample_join,
     .doc = "Tensors of one shape, joined along a new axis."},
    {SCHEMA("concat", "(T* xs, int axis = 0) -> T"), .infer = infer_concat, .run = run_join,
     .kernel_flags = TN_KERNEL_STRIDED, .sample = sample_join,
     .doc = "Tensors joined along an axis, which is the only one where their shapes may differ."},
    {0},
};
