#include "run.h"

#include "stall.h"

#include <malloc.h>

/* Guarded copies of a call's arguments. */
typedef struct guarded {
    tn_arg args[TN_MAX_PARAMS];
    tn_tensor *tensors[TN_MAX_PARAMS + MAX_MEMBERS];
    int32_t count;
} guarded;

static tn_status allocate(void *data, const tn_view *type, tn_tensor **out_tensor)
{
    return guard_result(type, *(const placement *)data, out_tensor);
}

static tn_status allocate_buffer(void *data, const tn_view *type, tn_tensor **out_tensor)
{
    return guard_buffer(type, *(const placement *)data, out_tensor);
}

static tn_status guard_args(const call_args *call, placement place, guarded *copy)
{
    for (int32_t i = 0; i < call->op->param_count; i++) {
        const tn_param *param = call->op->params[i];
        tn_tensor *const *tensors;
        int32_t count = param->kind == TN_ARG_TENSOR ? tensors_of(&call->args[i], &tensors) : 0;
        tn_tensor **first = &copy->tensors[copy->count];
        for (int32_t member = 0; member < count; member++, copy->count++)
            TN_TRY(guard_operand(tn_tensor_view(tensors[member]), param, place, &first[member]));
        copy->args[i] = call->args[i];
        if (count > 0)
            copy->args[i] = call->args[i].kind == TN_ARG_TENSORS ? tn_arg_tensors(first, count)
                                                                 : tn_arg_tensor(*first);
    }
    return TN_OK;
}

static tn_status call_in(tn_context *context, const tn_op *op, const guarded *copy, outcome *out)
{
    int32_t count = tn_op_returns_list(op) ? MAX_RESULTS : op->result_count;
    TN_TRY(tn_op_call(context, op, copy->args, op->param_count, out->results, count, &out->error));
    for (int32_t i = 0; i < count; i++) {
        tn_tensor *result = out->results[i];
        if (!result || tn_view_is_dense(tn_tensor_view(result)))
            continue;
        tn_status status =
            tn_tensor_copy(context, result, (tn_device){TN_CPU, 0}, &out->results[i], &out->error);
        tn_tensor_release(result);
        TN_TRY(status);
    }
    return TN_OK;
}

void run_call(const call_args *call, run_options options, outcome *out)
{
    board->steps++;
    /* The C library then poisons the kernel's own memory too. It fills that with the inverse of
     * the low byte; the higher bit keeps the setting from being 0. */
    mallopt(M_PERTURB, (int)(0x1FFU ^ options.place.poison));
    memset((void *)out->results, 0, sizeof out->results);
    tn_context_options settings = {
        .size = sizeof settings,
        .threads = options.threads > 0 ? options.threads : 1,
        .kernel = options.kernel,
        .memory_cap = MEMORY_CAP,
        .allocate = allocate,
        .op_begin = options.stalls ? stall_begin : NULL,
        .op_end = options.stalls ? stall_end : NULL,
        .data = &options.place,
        .allocate_buffer = allocate_buffer,
    };
    guarded copy = {0};
    tn_context *context = NULL;
    out->status = guard_args(call, options.place, &copy) == TN_OK
                      ? tn_context_create(call->runtime, &settings, &context, &out->error)
                      : fail_memory(&out->error);
    if (out->status == TN_OK)
        out->status = call_in(context, call->op, &copy, out);
    tn_context_release(context);
    for (int32_t i = 0; i < copy.count; i++)
        tn_tensor_release(copy.tensors[i]);
}

void outcome_release(outcome *done)
{
    for (int32_t i = 0; i < MAX_RESULTS; i++) {
        tn_tensor_release(done->results[i]);
        done->results[i] = NULL;
    }
}
