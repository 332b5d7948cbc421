/* The ops that give a copy of a tensor with some elements changed: scatter and update_slice. */
#include "items.h"
#include "lines.h"
#include "map.h"
#include "views.h"

#include <tenon/reuse.h>

enum { X, INDICES };

static const tn_view *updates_of(const tn_call *call)
{
    return &call->inputs[call->input_count - 1];
}

/* Declares the result, if the updates broadcast to the `part` of it that changes. */
static tn_status infer_update(tn_call *call, const tn_view *part)
{
    const tn_view *x = &call->inputs[X];
    const tn_view *updates = updates_of(call);
    bool fits = updates->rank <= part->rank;
    for (int32_t i = 1; fits && i <= updates->rank; i++) {
        int64_t size = updates->shape[updates->rank - i];
        fits = size == 1 || base_unify(&size, part->shape[part->rank - i]);
    }
    if (fits)
        return tn_set_result(call, 0, x->dtype, x->rank, x->shape);
    return tn_fail(call, TN_INVALID, "'updates' is %s, which does not broadcast to %s",
                   base_shape_text(updates).text, base_shape_text(part).text);
}

/* The updates in the shape of `part`. */
static tn_view broadcast_updates(const tn_call *call, const tn_view *part, int64_t *strides)
{
    tn_view updates = *updates_of(call);
    for (int32_t i = 0; i < part->rank; i++) {
        int32_t axis = i - (part->rank - updates.rank);
        strides[i] = axis < 0 || updates.shape[axis] == 1 ? 0 : updates.strides[axis];
    }
    return (tn_view){updates.data, updates.device, part->rank, updates.dtype,
                     part->shape,  strides,        0};
}

/* A plan may have given the result the memory of x. */
static tn_status copy_operand(tn_call *call)
{
    const tn_view *x = &call->inputs[X];
    return call->outputs[0].data == x->data ? TN_OK : tn_copy(call, call->outputs, x);
}

/* update_slice */

static tn_status infer_update_slice(tn_call *call)
{
    static int64_t no_strides[TN_MAX_RANK];
    tn_view x = call->inputs[X];
    x.strides = no_strides;
    base_layout slice = {0};
    TN_TRY(base_describe_slice(call, &x, &slice));
    return infer_update(call, &(tn_view){.rank = slice.rank, .shape = slice.shape});
}

static tn_status run_update_slice(tn_call *call)
{
    tn_view part = call->outputs[0];
    base_layout slice = {0};
    TN_TRY(base_describe_slice(call, &part, &slice));
    TN_TRY(copy_operand(call));
    part.rank = slice.rank;
    part.shape = slice.shape;
    part.strides = slice.strides;
    if (tn_view_count(&part) == 0)
        return TN_OK;
    part.data = (char *)part.data + slice.offset * tn_dtype_size(part.dtype);
    int64_t strides[TN_MAX_RANK];
    tn_view updates = broadcast_updates(call, &part, strides);
    return tn_copy(call, &part, &updates);
}

static tn_status sample_update_slice(tn_sample *sample)
{
    bool failed = !SAMPLE_OPERAND(sample, X, base_sample_size(sample, 0, 9), 4, 6) ||
                  !SAMPLE_OPERAND(sample, 1, 4, 3) || SAMPLE_INTS(sample, 2, -1) ||
                  SAMPLE_INTS(sample, 3, -1) || SAMPLE_INTS(sample, 4, 0) ||
                  SAMPLE_INTS(sample, 5, -2);
    return failed ? TN_OUT_OF_MEMORY : TN_OK;
}

/* scatter. Each line takes its updates in order, on one thread. */

enum { AXIS, ADD };

static tn_status infer_scatter(tn_call *call)
{
    int64_t shape[TN_MAX_RANK];
    tn_view part = {.shape = shape};
    TN_TRY(base_taken_shape(call, &part));
    return infer_update(call, &part);
}

typedef struct scattering {
    tn_call *call;
    base_scatter_fn loop;
    base_scatter whole;  /* Of the first line. */
    int64_t update_step; /* From one outer index to the next. */
    int64_t size;
} scattering;

static tn_status check_indices(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const scattering *job = data;
    const int64_t *indices = job->whole.indices;
    int64_t size = job->whole.size;
    for (int64_t i = begin; i < end; i++) {
        if ((uint64_t)indices[i] + (uint64_t)size >= 2 * (uint64_t)size)
            return base_fail_index(
                job->call, indices[i],
                base_axis_index(job->call->attrs[AXIS].i, job->call->inputs[X].rank), size);
    }
    return TN_OK;
}

/* Items are blocks of lines that lie side by side. */
static tn_status scatter_blocks(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const scattering *job = data;
    const base_scatter *whole = &job->whole;
    int64_t per_outer = base_parts(whole->width, LINE_BLOCK);
    for (int64_t index = begin; index < end; index++) {
        int64_t outer = index / per_outer;
        int64_t first = index % per_outer * LINE_BLOCK;
        base_scatter part = *whole;
        part.width = base_min(LINE_BLOCK, whole->width - first);
        part.out = (char *)whole->out + (outer * whole->size * whole->stride + first) * job->size;
        int64_t stretch = GRAIN_BYTES / 8 / part.width;
        for (int64_t start = 0; start < whole->count; start += stretch) {
            if (start > 0 && tn_poll(job->call))
                return TN_CANCELLED;
            int64_t offset = outer * job->update_step + start * whole->update_stride + first;
            part.updates = (const char *)whole->updates + offset * job->size;
            part.indices = whole->indices + start;
            part.count = base_min(stretch, whole->count - start);
            job->loop(&part);
        }
    }
    return TN_OK;
}

/* Gives the updates the result's dtype, and dense rows. Those that every index shares stay so. */
static tn_status find_updates(scattering *job, tn_dtype dtype)
{
    tn_call *call = job->call;
    int64_t shape[TN_MAX_RANK];
    int64_t strides[TN_MAX_RANK] = {0};
    tn_view part = {.shape = shape};
    TN_TRY(base_taken_shape(call, &part));
    int32_t axis = base_axis_index(call->attrs[AXIS].i, call->inputs[X].rank);
    int32_t after = axis + call->inputs[INDICES].rank;
    tn_view updates = broadcast_updates(call, &part, strides);
    bool is_shared = true;
    for (int32_t i = 0; i < after; i++)
        is_shared &= strides[i] == 0;
    for (int32_t i = 0; is_shared && i < after; i++)
        shape[i] = 1;
    job->whole.update_stride = is_shared ? 0 : job->whole.width;
    job->update_step = job->whole.count * job->whole.update_stride;
    int64_t dense_strides[TN_MAX_RANK];
    TN_TRY(base_make_dense(call, &updates, dtype, dense_strides));
    job->whole.updates = updates.data;
    return TN_OK;
}

static tn_status run_scatter(tn_call *call)
{
    const base_running_loops *loops = ((const base_loops *)call->data)->running;
    tn_view out = call->outputs[0];
    tn_view indices = call->inputs[INDICES];
    int64_t strides[TN_MAX_RANK];
    TN_TRY(copy_operand(call));
    if (tn_view_count(&indices) == 0)
        return TN_OK;
    TN_TRY(base_make_dense(call, &indices, TN_I64, strides));
    if (call->attrs[ADD].i && base_is_half(out.dtype))
        TN_TRY(base_widen(call, &out));

    base_lines lines = base_lines_of(&out, call->attrs[AXIS].i);
    scattering job = {
        .call = call,
        .loop = (call->attrs[ADD].i ? loops->add_at : loops->set_at)[base_slot(out.dtype)],
        .whole = {.out = out.data,
                  .size = lines.length,
                  .stride = lines.inner,
                  .width = lines.inner,
                  .indices = indices.data,
                  .count = tn_view_count(&indices)},
        .size = tn_dtype_size(out.dtype)};
    TN_TRY(tn_parallel_for(call, job.whole.count, GRAIN_BYTES / 8, check_indices, &job));
    TN_TRY(find_updates(&job, out.dtype));
    int64_t grain =
        base_parts(GRAIN_BYTES / 8, job.whole.count * base_min(lines.inner, LINE_BLOCK));
    TN_TRY(tn_parallel_for(call, lines.outer * base_parts(lines.inner, LINE_BLOCK), grain,
                           scatter_blocks, &job));
    return out.data == call->outputs[0].data ? TN_OK : base_cast(call, call->outputs, &out);
}

static tn_status sample_scatter(tn_sample *sample)
{
    int64_t count = base_sample_size(sample, 0, 20);
    bool failed = !SAMPLE_OPERAND(sample, X, 4, 5, 6) || base_sample_indices(sample, 1, &count) ||
                  !SAMPLE_OPERAND(sample, 2, count, 6) ||
                  sample->set_attr(sample, 3 + AXIS, tn_arg_int(1));
    return failed ? TN_OUT_OF_MEMORY : TN_OK;
}

const base_op base_update_ops[] = {
    {SCHEMA("scatter", "(T x, i64 indices, T updates, int axis = 0, bool add = false) -> T"),
     .flags = TN_OP_CHECKS, .infer = infer_scatter, .run = run_scatter,
     .kernel_flags = TN_KERNEL_STRIDED, .sample = sample_scatter,
     .doc = "A copy of x in which the elements that `take` would give are set to `updates`, which "
            "broadcasts, or have it added. Repeated indices take effect in order."},
    {SCHEMA("update_slice", "(T x, T updates, int[] axes, IntArray starts, IntArray ends, "
                            "int[] steps = [], int[] drop_axes = []) -> T"),
     .flags = TN_OP_CHECKS, .infer = infer_update_slice, .run = run_update_slice,
     .kernel_flags = TN_KERNEL_STRIDED, .sample = sample_update_slice,
     .doc = "A copy of x in which the elements that `slice` would give are set to `updates`, which "
            "broadcasts."},
    {0},
};

void base_add_reuse(tn_registrar *registrar)
{
    static const tn_reuse reuse = {sizeof reuse};
    for (const base_op *op = base_update_ops; op->name; op++)
        TN_ADD_INTERFACE(registrar, .version = 1, .op = op->name, .name = TN_REUSE,
                         .table = &reuse);
}
