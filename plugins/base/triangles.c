/* The ops that keep one triangle of each matrix. */
#include "base.h"

enum { MASK_BYTES = 4096 };

typedef struct trimming {
    const tn_call *call;
    bool upper;
    int64_t row_bytes;
    int64_t item_bytes;
} trimming;

/* Some bytes of a row. */
typedef struct span {
    int64_t begin;
    int64_t end;
} span;

/* Those of `part` that are kept. */
static span kept_span(const trimming *job, int64_t row, span part)
{
    const tn_call *call = job->call;
    int64_t columns = call->dims[1];
    int64_t k = base_max(-call->dims[0], base_min(call->attrs[0].i, columns));
    int64_t split = (row + k + !job->upper) * tn_dtype_size(call->outputs[0].dtype);
    split = base_max(part.begin, base_min(split, part.end));
    return job->upper ? (span){split, part.end} : (span){part.begin, split};
}

/* Items are the bytes of the result, so a range may start and end within a row. */
static tn_status trim_rows(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const trimming *job = data;
    int64_t item = begin / job->item_bytes;
    int64_t row = begin % job->item_bytes / job->row_bytes;
    for (int64_t start = begin - begin % job->row_bytes; start < end; start += job->row_bytes) {
        const char *in = (const char *)tn_input(job->call, 0, item) + row * job->row_bytes;
        char *out = (char *)job->call->outputs[0].data + start;
        span part = {base_max(begin - start, 0), base_min(end - start, job->row_bytes)};
        span kept = kept_span(job, row, part);
        memcpy(out + kept.begin, in + kept.begin, (size_t)(kept.end - kept.begin));
        memset(out + (job->upper ? part.begin : kept.end), 0,
               (size_t)(part.end - part.begin - (kept.end - kept.begin)));
        if (++row == job->call->dims[0]) {
            row = 0;
            item++;
        }
    }
    return TN_OK;
}

/* Small matrices that follow one another are masked, several at a time. */
static tn_status mask_matrices(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const trimming *job = data;
    const base_loops *loops = job->call->data;
    int64_t group = base_min(MASK_BYTES / job->item_bytes, end - begin);
    _Alignas(64) char mask[MASK_BYTES];
    memset(mask, 0, (size_t)job->item_bytes);
    for (int64_t row = 0; row < job->call->dims[0]; row++) {
        span kept = kept_span(job, row, (span){0, job->row_bytes});
        memset(mask + row * job->row_bytes + kept.begin, 0xFF, (size_t)(kept.end - kept.begin));
    }
    for (int64_t i = 1; i < group; i++)
        memcpy(mask + i * job->item_bytes, mask, (size_t)job->item_bytes);

    for (; begin < end; begin += group) {
        base_operand operands[] = {{tn_input(job->call, 0, begin), DENSE}, {mask, DENSE}};
        loops->arithmetic->and_bytes(base_min(group, end - begin) * job->item_bytes,
                                     tn_output(job->call, 0, begin), operands);
    }
    return TN_OK;
}

static tn_status run_triangle(tn_call *call, bool upper)
{
    int64_t row_bytes = call->dims[1] * tn_dtype_size(call->outputs[0].dtype);
    trimming job = {call, upper, row_bytes, call->dims[0] * row_bytes};
    bool adjacent = call->inputs[0].strides[0] == call->dims[0] * call->dims[1];
    if (adjacent && call->batch > 1 && job.item_bytes <= MASK_BYTES)
        return tn_parallel_for(call, call->batch, GRAIN_BYTES / job.item_bytes, mask_matrices,
                               &job);
    return tn_parallel_for(call, call->batch * job.item_bytes, GRAIN_BYTES, trim_rows, &job);
}

static tn_status run_tril(tn_call *call)
{
    return run_triangle(call, false);
}

static tn_status run_triu(tn_call *call)
{
    return run_triangle(call, true);
}

const base_op base_triangle_ops[] = {
    {SCHEMA("tril", "(T[..., m, n] x, int k = 0) -> T[..., m, n]"), .run = run_tril,
     .doc = "Each matrix with zeros above diagonal k, where 0 is the main one and 1 is above it."},
    {SCHEMA("triu", "(T[..., m, n] x, int k = 0) -> T[..., m, n]"), .run = run_triu,
     .doc = "Each matrix with zeros below diagonal k, where 0 is the main one and 1 is above it."},
    {0},
};
