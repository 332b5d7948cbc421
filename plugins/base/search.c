/* The ops that give the places of elements: argmax, argmin, searchsorted and nonzero. */
#include "lines.h"

static const base_order *order_of(const tn_call *call)
{
    return &((const base_loops *)call->data)->order->of[base_slot(call->inputs[0].dtype)];
}

/* argmax and argmin. Long lines are cut into stretches, whose winners then meet. */

typedef struct contest {
    const base_order *order;
    bool least;
    int64_t size;
    base_lines lines;
    const char *x;
    int64_t stretch;
    int64_t stretches;
    int64_t *places; /* Both are [stretches, lines]. */
    char *winners;   /* NULL if there is one stretch. */
} contest;

static tn_status find_winners(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const contest *job = data;
    const base_lines *lines = &job->lines;
    for (int64_t index = begin; index < end; index++) {
        int64_t stretch = index % job->stretches;
        int64_t start = stretch * job->stretch;
        base_block block = base_block_get(lines, index / job->stretches);
        const char *x = job->x + (block.offset + start * lines->inner) * job->size;
        block.plane.data = x;
        block.plane.columns = base_min(job->stretch, lines->length - start);
        int64_t first = stretch * lines->outer * lines->inner + block.line;
        job->order->find_extremes(job->places + first, &block.plane, job->least);
        for (int64_t i = 0; job->winners && i < block.plane.rows; i++) {
            int64_t offset = i * block.plane.row_stride + job->places[first + i] * lines->inner;
            memcpy(job->winners + (first + i) * job->size, x + offset * job->size,
                   (size_t)job->size);
            job->places[first + i] += start;
        }
    }
    return TN_OK;
}

static tn_status find_extremes(tn_call *call, base_lines lines, const char *x, bool least,
                               int64_t *out)
{
    contest job = {order_of(call), least, tn_dtype_size(call->inputs[0].dtype),
                   lines,          x,     .places = out};
    int64_t count = lines.outer * lines.inner;
    int64_t blocks = base_block_count(&lines);
    job.stretch = base_block_stretch(&lines, job.size);
    job.stretches = base_parts(lines.length, job.stretch);
    if (job.stretches == 1)
        return tn_parallel_for(call, blocks, job.stretch / lines.length, find_winners, &job);

    job.places = tn_workspace(call, job.stretches * count * (8 + job.size));
    if (!job.places)
        return TN_OUT_OF_MEMORY;
    job.winners = (char *)(job.places + job.stretches * count);
    TN_TRY(tn_parallel_for(call, blocks * job.stretches, 1, find_winners, &job));
    TN_TRY(find_extremes(call, (base_lines){1, job.stretches, count}, job.winners, least, out));
    for (int64_t line = 0; line < count; line++)
        out[line] = job.places[out[line] * count + line];
    return TN_OK;
}

static tn_status run_extreme(tn_call *call, bool least)
{
    const tn_view *x = &call->inputs[0];
    return find_extremes(call, base_lines_of(x, call->attrs[0].i), x->data, least,
                         call->outputs[0].data);
}

static tn_status run_argmax(tn_call *call)
{
    return run_extreme(call, false);
}

static tn_status run_argmin(tn_call *call)
{
    return run_extreme(call, true);
}

static tn_status infer_extreme(tn_call *call)
{
    const tn_view *x = &call->inputs[0];
    int64_t axis = call->attrs[0].i;
    TN_TRY(base_resolve_axis(call, &axis, x->rank));
    if (x->shape[axis] == 0)
        return tn_fail(call, TN_INVALID, "axis %" PRId64 " is empty, and so has no extreme", axis);
    int64_t shape[TN_MAX_RANK];
    for (int32_t i = 0; i < x->rank - 1; i++)
        shape[i] = x->shape[i + (i >= axis)];
    return tn_set_result(call, 0, TN_I64, x->rank - 1, shape);
}

/* searchsorted */

static tn_status search_range(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const tn_call *call = data;
    int64_t size = tn_dtype_size(call->inputs[0].dtype);
    int64_t length = call->dims[1];
    int64_t first = begin % length;
    for (int64_t item = begin / length; begin < end; item++, first = 0) {
        int64_t count = base_min(length - first, end - begin);
        order_of(call)->search((int64_t *)call->outputs[0].data + begin, tn_input(call, 0, item),
                               call->dims[0], (const char *)tn_input(call, 1, item) + first * size,
                               count, call->attrs[0].i);
        begin += count;
    }
    return TN_OK;
}

static tn_status run_searchsorted(tn_call *call)
{
    enum { GRAIN = 4096 };
    return tn_parallel_for(call, call->batch * call->dims[1], GRAIN, search_range, call);
}

/* nonzero. Each piece but the last is counted, which tells the next where its places go. */

enum { PIECE = GRAIN_BYTES / 4 };

typedef struct listing {
    const base_running_loops *loops;
    const uint8_t *x;
    int64_t count;
    int64_t *out;
    int64_t *starts;
    int64_t total;
} listing;

static tn_status count_pieces(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const listing *job = data;
    for (int64_t piece = begin; piece < end; piece++)
        job->starts[piece + 1] = job->loops->count_true(job->x + piece * PIECE, PIECE);
    return TN_OK;
}

static tn_status list_pieces(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    listing *job = data;
    int64_t start = job->starts[begin];
    int64_t found = job->loops->list_true(job->out + start, job->x, begin * PIECE,
                                          base_min(end * PIECE, job->count));
    if (end * PIECE >= job->count)
        job->total = start + found;
    return TN_OK;
}

static tn_status run_nonzero(tn_call *call)
{
    listing job = {((const base_loops *)call->data)->running, call->inputs[0].data, call->dims[0],
                   call->outputs[0].data, .total = 0};
    int64_t pieces = base_max(1, base_parts(job.count, PIECE));
    job.starts = tn_workspace(call, pieces * 8);
    if (!job.starts)
        return TN_OUT_OF_MEMORY;
    job.starts[0] = 0;
    TN_TRY(tn_parallel_for(call, pieces - 1, 8, count_pieces, &job));
    for (int64_t piece = 1; piece < pieces; piece++)
        job.starts[piece] += job.starts[piece - 1];
    TN_TRY(tn_parallel_for(call, pieces, 1, list_pieces, &job));
    return tn_set_dim(call, 1, job.total);
}

#define EXTREME(op, word)                                                                          \
    SCHEMA(#op, "(T x, int axis = -1) -> i64 where T in (" ORDERED ")"),                           \
        .infer = infer_extreme, .run = run_##op, .sample = base_sample_along,                      \
        .doc = "The index along an axis of the first NaN, or else of the first " word " element."

const base_op base_search_ops[] = {
    {EXTREME(argmax, "greatest")},
    {EXTREME(argmin, "least")},
    {SCHEMA("searchsorted", "(T[..., n] sorted, T[..., m] values, bool right = false) -> "
                            "i64[..., m] where T in (" ORDERED ")"),
     .run = run_searchsorted,
     .doc = "For each value, how many of `sorted` are less than it, or with `right`, not greater. "
            "NaN is the greatest."},
    {SCHEMA("nonzero", "(bool[n] x) -> i64[k <= n]"), .run = run_nonzero,
     .doc = "The indices of the true elements, in order."},
    {0},
};
