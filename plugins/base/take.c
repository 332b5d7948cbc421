/* base.take, which picks elements by their indices. */
#include "base.h"
#include "map.h"
#include "space.h"
#include "views.h"

tn_status base_taken_shape(tn_call *call, tn_view *out)
{
    const tn_view *x = &call->inputs[0];
    const tn_view *indices = &call->inputs[1];
    int64_t axis = call->attrs[0].i;
    if (base_resolve_axis(call, &axis, x->rank) ||
        base_check_rank(call, x->rank - 1 + indices->rank))
        return TN_INVALID;
    out->rank = 0;
    for (int32_t i = 0; i < x->rank; i++) {
        if (i != axis)
            out->shape[out->rank++] = x->shape[i];
        for (int32_t j = 0; i == axis && j < indices->rank; j++)
            out->shape[out->rank++] = indices->shape[j];
    }
    return TN_OK;
}

static tn_status infer_take(tn_call *call)
{
    int64_t shape[TN_MAX_RANK];
    tn_view taken = {.shape = shape};
    if (call->attrs[0].kind == TN_ARG_NONE)
        taken = call->inputs[1];
    else if (base_taken_shape(call, &taken))
        return TN_INVALID;
    return tn_set_result(call, 0, call->inputs[0].dtype, taken.rank, taken.shape);
}

/* x is [outer, size, bytes], and the result is [outer, count, bytes]. */
typedef struct taking {
    tn_call *call;
    const int64_t *indices;
    int64_t count;
    const char *x;
    int64_t size;
    int64_t bytes;
    int64_t outer_step; /* In bytes, as is `step`. */
    int64_t step;
    bool negative_counts_from_end;
} taking;

/* Returns how many it copied before an index that is out of range. Inlined for common `bytes`. */
__attribute__((always_inline)) static inline int64_t take_each(char *out, const char *in,
                                                               const int64_t *indices,
                                                               int64_t count, const taking *job,
                                                               int64_t bytes)
{
    uint64_t size = (uint64_t)job->size;
    int64_t step = job->step;
    int64_t wrap = job->negative_counts_from_end ? job->size : 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        uint64_t index = (uint64_t)indices[i];
        if (__builtin_expect(index >= size, 0)) {
            if (indices[i] >= 0 || indices[i] < -wrap)
                return i;
            index += size;
        }
        memcpy(out + i * bytes, in + (int64_t)index * step, (size_t)bytes);
    }
    return count;
}

static int64_t take_run(char *out, const char *in, const int64_t *indices, int64_t count,
                        const taking *job)
{
    switch (job->bytes) {
    case 1:
        return take_each(out, in, indices, count, job, 1);
    case 2:
        return take_each(out, in, indices, count, job, 2);
    case 4:
        return take_each(out, in, indices, count, job, 4);
    case 8:
        return take_each(out, in, indices, count, job, 8);
    case 16:
        return take_each(out, in, indices, count, job, 16);
    case 32:
        return take_each(out, in, indices, count, job, 32);
    default:
        return take_each(out, in, indices, count, job, job->bytes);
    }
}

static tn_status fail_take(const taking *job, int64_t index)
{
    tn_call *call = job->call;
    if (index < 0 && !job->negative_counts_from_end)
        return tn_fail(call, TN_INVALID, "index %" PRIu64 " is out of range", (uint64_t)index);
    int64_t axis = call->attrs[0].kind == TN_ARG_NONE ? 0 : call->attrs[0].i;
    return base_fail_index(call, index, base_axis_index(axis, call->inputs[0].rank), job->size);
}

static tn_status take_range(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const taking *job = data;
    int64_t first = begin % job->count;
    for (int64_t outer = begin / job->count; begin < end; outer++) {
        int64_t count = base_min(job->count - first, end - begin);
        const char *in = job->x + outer * job->outer_step;
        char *out = (char *)job->call->outputs[0].data + begin * job->bytes;
        int64_t done = take_run(out, in, job->indices + first, count, job);
        if (done < count)
            return fail_take(job, job->indices[first + done]);
        begin += count;
        first = 0;
    }
    return TN_OK;
}

/* For rows so long that each is cut up. Items are their pieces. */
static tn_status take_pieces(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const taking *job = data;
    int64_t pieces = base_parts(job->bytes, GRAIN_BYTES);
    for (int64_t index = begin; index < end; index++) {
        int64_t row = index / pieces;
        int64_t start = index % pieces * GRAIN_BYTES;
        const int64_t *wanted = &job->indices[row % job->count];
        const char *in = job->x + row / job->count * job->outer_step + start;
        char *out = (char *)job->call->outputs[0].data + row * job->bytes + start;
        if (!take_each(out, in, wanted, 1, job, base_min(GRAIN_BYTES, job->bytes - start)))
            return fail_take(job, *wanted);
    }
    return TN_OK;
}

/* Whether the axes from `begin` to `end` are evenly spaced, and if so, by how many bytes. */
static bool find_step(const tn_view *x, int32_t begin, int32_t end, int64_t *out_step)
{
    base_space space;
    space.rank = 0;
    for (int32_t i = begin; i < end; i++)
        base_space_append(&space, (base_axis){x->shape[i], {x->strides[i]}});
    *out_step = (space.rank > 0 ? space.axes[0].strides[0] : 1) * tn_dtype_size(x->dtype);
    return space.rank <= 1;
}

/* x is read where it lies if its axes merge into three, with the last one dense. */
static tn_status find_source(taking *job, int32_t axis, int32_t after)
{
    const tn_view *x = &job->call->inputs[0];
    int64_t inner_step;
    if (find_step(x, 0, axis, &job->outer_step) && find_step(x, axis, after, &job->step) &&
        find_step(x, after, x->rank, &inner_step) && inner_step == tn_dtype_size(x->dtype))
        return TN_OK;
    int64_t strides[TN_MAX_RANK];
    tn_view dense = base_allocate_dense(job->call, x, x->dtype, strides);
    job->x = dense.data;
    job->step = job->bytes;
    job->outer_step = job->size * job->bytes;
    return dense.data ? tn_copy(job->call, &dense, x) : TN_OUT_OF_MEMORY;
}

static tn_status find_indices(taking *job)
{
    tn_view indices = job->call->inputs[1];
    int64_t strides[TN_MAX_RANK];
    TN_TRY(
        base_make_dense(job->call, &indices, indices.dtype == TN_U64 ? TN_U64 : TN_I64, strides));
    job->indices = indices.data;
    return TN_OK;
}

static tn_status run_take(tn_call *call)
{
    const tn_view *x = &call->inputs[0];
    const tn_view *indices = &call->inputs[1];
    bool flat = call->attrs[0].kind == TN_ARG_NONE;
    int32_t axis = flat ? 0 : base_axis_index(call->attrs[0].i, x->rank);
    int32_t after = flat ? x->rank : axis + 1;
    taking job = {.call = call,
                  .x = x->data,
                  .count = tn_view_count(indices),
                  .size = base_size_product(x->shape, axis, after),
                  .bytes = base_size_product(x->shape, after, x->rank) * tn_dtype_size(x->dtype),
                  .negative_counts_from_end = tn_dtype_is_signed(indices->dtype)};
    tn_status status = find_indices(&job);
    if (!status && job.size > 0) /* Otherwise the first index fails. */
        status = find_source(&job, axis, after);
    if (status)
        return status;
    int64_t rows = base_size_product(x->shape, 0, axis) * job.count;
    if (job.bytes > GRAIN_BYTES)
        return tn_parallel_for(call, rows * base_parts(job.bytes, GRAIN_BYTES), 1, take_pieces,
                               &job);
    return tn_parallel_for(call, rows, base_parts(GRAIN_BYTES, job.bytes + 16), take_range, &job);
}

static tn_status sample_take(tn_sample *sample)
{
    int64_t count = base_sample_size(sample, 0, 50);
    if (base_sample_indices(sample, 1, &count) || !SAMPLE_OPERAND(sample, 0, 5, 6, 7))
        return TN_OUT_OF_MEMORY;
    return sample->set_attr(sample, 2, tn_arg_int(base_sample_size(sample, 1, 3) - 1));
}

const base_op base_take_ops[] = {
    {SCHEMA("take", "(T x, I indices, int? axis) -> T where I in (" INTEGERS ")"),
     .flags = TN_OP_CHECKS, .infer = infer_take, .run = run_take, .kernel_flags = TN_KERNEL_STRIDED,
     .sample = sample_take,
     .doc = "The elements of x at `indices` along an axis, or without one, of x flattened. A "
            "negative index counts from the end, and one out of range is an error."},
    {0},
};
