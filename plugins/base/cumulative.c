/* The running sum and product along an axis. Each line is taken in order, as NumPy does. */
#include "lines.h"
#include "map.h"

typedef struct running {
    tn_call *call;
    base_running_fn loop;
    base_lines lines;
    int64_t size;
    const char *x;
    char *out;
} running;

static tn_status run_blocks(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const running *job = data;
    int64_t stretch = base_block_stretch(&job->lines, job->size);
    for (int64_t index = begin; index < end; index++) {
        base_block block = base_block_get(&job->lines, index);
        for (int64_t start = 0; start < job->lines.length; start += stretch) {
            if (start > 0 && tn_poll(job->call))
                return TN_CANCELLED;
            int64_t offset = (block.offset + start * job->lines.inner) * job->size;
            block.plane.data = job->x + offset;
            block.plane.columns = base_min(stretch, job->lines.length - start);
            job->loop(job->out + offset, &block.plane, start > 0);
        }
    }
    return TN_OK;
}

static tn_status run(tn_call *call, const base_running_fn *by_dtype)
{
    tn_view x = call->inputs[0];
    tn_view out = call->outputs[0];
    if (base_is_half(x.dtype)) {
        TN_TRY(base_widen(call, &x));
        out = x;
    }
    running job = {call,
                   by_dtype[base_slot(x.dtype)],
                   base_lines_of(&x, call->attrs[0].i),
                   tn_dtype_size(x.dtype),
                   x.data,
                   out.data};
    int64_t grain = base_parts(base_block_stretch(&job.lines, job.size), job.lines.length);
    TN_TRY(tn_parallel_for(call, base_block_count(&job.lines), grain, run_blocks, &job));
    return out.data == call->outputs[0].data ? TN_OK : base_cast(call, call->outputs, &out);
}

static tn_status run_cumsum(tn_call *call)
{
    return run(call, ((const base_loops *)call->data)->running->cumsum);
}

static tn_status run_cumprod(tn_call *call)
{
    return run(call, ((const base_loops *)call->data)->running->cumprod);
}

static tn_status infer(tn_call *call)
{
    return base_infer_along(call, call->inputs[0].dtype);
}

#define RUNNING(op)                                                                                \
    SCHEMA(#op, "(T x, int axis = -1) -> T where T in (" NUMBERS ")"),                             \
        .infer = infer, .run = run_##op, .sample = base_sample_along

const base_op base_cumulative_ops[] = {
    {RUNNING(cumsum), .doc = "The sum of each element and those before it along an axis."},
    {RUNNING(cumprod), .doc = "The product of each element and those before it along an axis."},
    {0},
};
