/* Reductions, as a tree with one launch for each level. Its shape depends only on the operand's
 * layout, so a result is the same on every run, and its error grows with the logarithm of the
 * length. Floats are summed in f64. */
#include <math.h>
#include <stdlib.h>

#include "../base.h"
#include "../space.h"
#include "module.h"

enum { BRANCHES = 32 }; /* Elements that a thread reduces. */

static bool is_reduced(const tn_call *call, int32_t axis)
{
    const tn_arg *axes = &call->attrs[0];
    for (int32_t i = 0; i < axes->count; i++) {
        if (base_axis_index(axes->ints[i], call->inputs[0].rank) == axis)
            return true;
    }
    return axes->count == 0;
}

static int64_t innermost_step(const base_space *space)
{
    return space->rank > 0 ? llabs(space->axes[space->rank - 1].strides[0]) : INT64_MAX;
}

static void describe_operand(const tn_call *call, base_gpu_reduction *job)
{
    const tn_view *x = &call->inputs[0];
    job->in = base_gpu_array_of(x);
    for (int32_t axis = 0; axis < x->rank; axis++)
        base_space_append(is_reduced(call, axis) ? &job->reduced : &job->kept,
                          (base_axis){x->shape[axis], {x->strides[axis]}});
    job->rows = base_space_count(&job->kept);
    job->length = base_space_count(&job->reduced);

    /* Neighbouring threads should read neighbouring elements. */
    job->by_rows = innermost_step(&job->reduced) < innermost_step(&job->kept);
}

/* Makes the job read what it has just written. */
static void climb(base_gpu_reduction *job)
{
    job->in = job->out;
    job->length = job->parts;
    job->kept.rank = 0;
    job->reduced.rank = 0;
    base_space_append(&job->kept, (base_axis){job->rows, {job->by_rows ? job->length : 1}});
    base_space_append(&job->reduced, (base_axis){job->length, {job->by_rows ? 1 : job->rows}});
}

static tn_dtype total_dtype(tn_dtype result)
{
    if (tn_dtype_is_complex(result))
        return TN_C128;
    return tn_dtype_is_float(result) ? TN_F64 : base_gpu_computed(result);
}

static tn_status reduce_nothing(tn_call *call, base_gpu_reduction_kind kind)
{
    static const double results[] = {[GPU_SUM] = 0, [GPU_MEAN] = NAN, [GPU_LOGSUMEXP] = -INFINITY};
    return base_gpu_fill(call, tn_view_count(call->outputs), 1, tn_arg_float(results[kind]));
}

tn_status base_gpu_reduce(tn_call *call, base_gpu_reduction_kind kind)
{
    if (tn_view_count(&call->inputs[0]) == 0)
        return reduce_nothing(call, kind);

    base_gpu_reduction job = {
        .kind = kind, .computed = total_dtype(call->outputs->dtype), .divisor = 1};
    describe_operand(call, &job);
    int64_t whole_length = job.length;
    while ((job.parts = base_parts(job.length, BRANCHES)) > 1) {
        int64_t bytes = job.rows * job.parts * tn_dtype_size(job.computed);
        job.out = (base_gpu_array){tn_workspace(call, bytes), job.computed};
        tn_status status = job.out.data ? base_gpu_run_reduction(call, &job) : TN_OUT_OF_MEMORY;
        if (status)
            return status;
        climb(&job);
    }
    job.out = base_gpu_array_of(call->outputs);
    job.divisor = kind == GPU_MEAN ? (double)whole_length : 1;
    return base_gpu_run_reduction(call, &job);
}
