#include "plan/runner.h"

#include "call/frame.h"
#include "plan/plan.h"

/* Whoever keeps a lent tensor copies it, so these can live in an arena, and a run allocates
 * nothing. An absent view leaves its tensor NULL. */
static tn_status lend_all(tn_arena *arena, const tn_view *views, int32_t count, uint32_t flags,
                          tn_tensor **tensors, tn_error *error)
{
    for (int32_t i = 0; i < count; i++) {
        const tn_view *view = &views[i];
        if (view->dtype == TN_NO_DTYPE)
            continue;
        TN_TRY(tn_view_check(view, error));
        void *memory = tn_arena_alloc(arena, 1, tn_tensor_size(view->rank));
        if (!memory)
            return tn_error_memory(error);
        tensors[i] = tn_tensor_place(memory, view, flags | TN_TENSOR_LENT);
    }
    return TN_OK;
}

/* Profilers hear only from the caller's own thread, which is a loop's thread 0. They are shown how
 * a loop starts, since all of its steps would take memory without bound. */
static void pass_on_watchers(tn_context *context, tn_context *child)
{
    enum { MOST_WATCHED_RUNS = 8 };
    const tn_context_options *options = &context->options;
    bool is_watched =
        (options->op_begin || options->op_end) && context->nested_runs++ < MOST_WATCHED_RUNS;
    child->options.op_begin = is_watched ? options->op_begin : NULL;
    child->options.op_end = is_watched ? options->op_end : NULL;
    child->options.data = options->data;
    child->watched_elements = is_watched ? 0 : INT64_MAX;
}

static tn_status run(tn_call *call, int32_t thread, const tn_plan *plan, const tn_view *inputs,
                     const tn_view *outputs, tn_error *error)
{
    const tn_frame *frame = (const tn_frame *)call;
    if (frame->phase != TN_RUNNING)
        return tn_error_set(error, TN_KERNEL_ERROR, "only a running kernel can run a plan");
    tn_context *child;
    TN_TRY(tn_context_child(frame->context, thread, &child, error));
    if (thread <= 0)
        pass_on_watchers(frame->context, child);

    int32_t input_count = plan->program->input_count;
    int32_t output_count = plan->program->output_count;
    size_t count = (size_t)input_count + (size_t)output_count;
    tn_tensor **tensors = TN_ARENA_NEW(&child->lent, tn_tensor *, count);
    if (!tensors)
        return tn_error_memory(error);
    tn_status status =
        lend_all(&child->lent, inputs, input_count, TN_TENSOR_READ_ONLY, tensors, error);
    if (status == TN_OK)
        status = lend_all(&child->lent, outputs, output_count, 0, tensors + input_count, error);
    if (status == TN_OK)
        status = tn_plan_run(plan, child, tensors, input_count, tensors + input_count, output_count,
                             error);
    tn_arena_reset(&child->lent);
    return status;
}

static tn_status forward(tn_call *call, const tn_error *error)
{
    tn_frame *frame = (tn_frame *)call;
    frame->failed = true;
    frame->failed_item = -1;
    if (frame->error)
        *frame->error = *error;
    return error->code;
}

const tn_runner tn_runner_functions = {
    .size = sizeof(tn_runner),
    .tensor_wrap = tn_tensor_wrap,
    .tensor_release = tn_tensor_release,
    .plan_create = tn_plan_create,
    .plan_release = tn_plan_release,
    .run = run,
    .forward = forward,
};
