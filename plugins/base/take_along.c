/* base.take_along_axis, which has an index for each element of its result. */
#include "base.h"
#include "space.h"

enum { X, INDICES }; /* The operands of the index space, in which x does not move along the axis. */

static tn_status infer(tn_call *call)
{
    const tn_view *x = &call->inputs[X];
    const tn_view *indices = &call->inputs[INDICES];
    int64_t axis = call->attrs[0].i;
    TN_TRY(base_resolve_axis(call, &axis, x->rank));
    bool fits = indices->rank == x->rank;
    int64_t shape[TN_MAX_RANK];
    for (int32_t i = 0; fits && i < x->rank; i++) {
        int64_t size = i == axis ? 1 : x->shape[i];
        shape[i] = indices->shape[i];
        if (shape[i] == 1)
            shape[i] = size;
        else if (size != 1)
            fits = base_unify(&shape[i], size);
    }
    if (fits)
        return tn_set_result(call, 0, x->dtype, x->rank, shape);
    return tn_fail(call, TN_INVALID,
                   "'x' is %s and 'indices' is %s, but they must have one rank, and broadcast "
                   "apart from axis %" PRId64,
                   base_shape_text(x).text, base_shape_text(indices).text, axis);
}

/* The result is cut into pieces of rows, or of one long row. */
typedef struct picking {
    tn_call *call;
    int32_t axis;
    base_pieces rows;
    base_axis columns;
} picking;

/* Returns an index that is out of range, or else NULL. Inlined for each `bytes`. */
__attribute__((always_inline)) static inline const int64_t *
pick_each(const picking *job, const base_piece *piece, int64_t bytes)
{
    const tn_view *in = job->call->inputs;
    const base_axis rows = job->rows.axis;
    const base_axis columns = job->columns;
    const int64_t size = in[X].shape[job->axis];
    const int64_t stride = in[X].strides[job->axis];
    const int64_t length = piece->length;
    const char *x = (const char *)in[X].data + piece->offsets.of[X] * bytes;
    const int64_t *indices = (const int64_t *)in[INDICES].data + piece->offsets.of[INDICES];
    char *out = (char *)job->call->outputs[0].data + piece->first * columns.size * bytes;
    for (int64_t i = 0; i < length; i++) {
        for (int64_t j = 0; j < columns.size; j++, out += bytes) {
            const int64_t *given =
                indices + i * rows.strides[INDICES] + j * columns.strides[INDICES];
            int64_t index = base_wrap(*given, size);
            if ((uint64_t)index >= (uint64_t)size)
                return given;
            int64_t offset = i * rows.strides[X] + j * columns.strides[X] + index * stride;
            memcpy(out, x + offset * bytes, (size_t)bytes);
        }
    }
    return NULL;
}

static const int64_t *pick(const picking *job, const base_piece *piece)
{
    switch (tn_dtype_size(job->call->inputs[X].dtype)) {
    case 1:
        return pick_each(job, piece, 1);
    case 2:
        return pick_each(job, piece, 2);
    case 4:
        return pick_each(job, piece, 4);
    case 8:
        return pick_each(job, piece, 8);
    default:
        return pick_each(job, piece, MAX_ELEMENT);
    }
}

static tn_status pick_pieces(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const picking *job = data;
    for (int64_t index = begin; index < end; index++) {
        base_piece piece = base_pieces_get(&job->rows, index);
        const int64_t *wrong = pick(job, &piece);
        if (wrong)
            return base_fail_index(job->call, *wrong, job->axis,
                                   job->call->inputs[X].shape[job->axis]);
    }
    return TN_OK;
}

static tn_status run(tn_call *call)
{
    enum { GRAIN = GRAIN_BYTES / 16 };
    const tn_view *in = call->inputs;
    const tn_view *out = &call->outputs[0];
    picking job = {call, base_axis_index(call->attrs[0].i, out->rank), .columns.size = 1};
    base_space *outer = &job.rows.outer;
    for (int32_t i = 0; i < out->rank; i++) {
        base_axis next = {.size = out->shape[i]};
        next.strides[X] = i == job.axis || in[X].shape[i] == 1 ? 0 : in[X].strides[i];
        next.strides[INDICES] = in[INDICES].shape[i] == 1 ? 0 : in[INDICES].strides[i];
        base_space_append(outer, next);
    }
    if (outer->rank > 0 && outer->axes[outer->rank - 1].size <= GRAIN)
        job.columns = base_space_take_last(outer);
    job.rows.axis = base_space_take_last(outer);
    base_pieces_cut(&job.rows, GRAIN / job.columns.size);
    int64_t grain = GRAIN / (job.rows.length * job.columns.size);
    return tn_parallel_for(call, job.rows.count, grain, pick_pieces, &job);
}

static tn_status sample_take_along(tn_sample *sample)
{
    int64_t shape[] = {5, 5, 5};
    int64_t axis = base_sample_size(sample, 0, 3) - 1;
    shape[axis] = base_sample_size(sample, 1, 20);
    if (!SAMPLE_OPERAND(sample, X, 5, 5, 5) || base_sample_indices(sample, 3, shape))
        return TN_OUT_OF_MEMORY;
    return sample->set_attr(sample, 2, tn_arg_int(axis));
}

const base_op base_take_along_ops[] = {
    {SCHEMA("take_along_axis", "(T x, i64 indices, int axis = -1) -> T"), .flags = TN_OP_CHECKS,
     .infer = infer, .run = run, .kernel_flags = TN_KERNEL_STRIDED, .sample = sample_take_along,
     .doc = "From each line of x along an axis, the elements at the indices in that line of "
            "`indices`. The other axes broadcast. Indices are as in `take`."},
    {0},
};
