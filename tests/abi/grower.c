/* A plugin that defines the op in $SCHEMA. Its kernel gives x * factor, plus any
 * offset, and is tried last. Use nothing newer than ABI 1.0 here. */
#include <stdlib.h>
#include <tenon/plugin.h>

static tn_status run(tn_call *call)
{
    double offset = call->op->attr_count > 1 ? call->attrs[1].f : 0;
    for (int64_t item = 0; item < call->batch; item++) {
        const void *x = tn_input(call, 0, item);
        void *y = tn_output(call, 0, item);
        if (call->inputs[0].dtype == TN_F64)
            *(double *)y = *(const double *)x * call->attrs[0].f + offset;
        else
            *(float *)y = (float)(*(const float *)x * call->attrs[0].f + offset);
    }
    return TN_OK;
}

static tn_status load(tn_registrar *registrar)
{
    TN_ADD_OP(registrar, .schema = getenv("SCHEMA"));
    return TN_ADD_KERNEL(registrar, .op = "my.scale", .priority = -1, .run = run);
}

TN_PLUGIN(.name = "grower", .load = load)
