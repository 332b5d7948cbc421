/* ABI 1.0's names for a bound call, which no library of major version 1 may drop. */
#include "support/error.h"

#include <stdlib.h>
#include <tenon/host.h>

struct tn_repeat {
    tn_bound_call *call;
    tn_context *context;
};

tn_status tn_repeat_create(tn_context *context, const tn_op *op, const tn_arg *args,
                           int32_t arg_count, tn_repeat **out_repeat, tn_error *error)
{
    *out_repeat = NULL;
    tn_bound_call *call;
    TN_TRY(tn_op_bind(context, op, args, arg_count, &call, error));
    *out_repeat = malloc(sizeof **out_repeat);
    if (!*out_repeat) {
        tn_bound_call_release(call);
        return tn_error_memory(error);
    }
    **out_repeat = (tn_repeat){call, context};
    return TN_OK;
}

void tn_repeat_release(tn_repeat *repeat)
{
    if (repeat)
        tn_bound_call_release(repeat->call);
    free(repeat);
}

const tn_view *tn_repeat_result(const tn_repeat *repeat, int32_t index)
{
    return tn_bound_call_result(repeat->call, index);
}

tn_status tn_repeat_run(tn_repeat *repeat, void *const *data, tn_error *error)
{
    return tn_bound_call_run(repeat->call, repeat->context, data, error);
}
