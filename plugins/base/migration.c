/* How program text of release 0.1.0 opens. Its `base.fused` held a group of ops as a string. Those
 * ops take its place, and the `fuse` pass groups them again.
 *
 * They compute the same on whole tensors as they did on slices. A reduction over the slices gave a
 * result for each, which a second one combined; that one now finds a single result to combine. */
#include "migration.h"

#include <stdio.h>
#include <tenon/interface.h>

enum { FUSED_BODY = 1 };

static tn_status refuse(tn_error *error, const char *reason)
{
    if (error) {
        *error = (tn_error){.code = TN_INVALID};
        snprintf(error->message, sizeof error->message, "%s", reason);
    }
    return TN_INVALID;
}

static tn_status read_body(const tn_ir *ir, tn_runtime *runtime, const tn_op *op,
                           const tn_arg *args, tn_program **out_program, tn_error *error)
{
    static _Thread_local bool is_reading;
    (void)op;
    if (is_reading)
        return refuse(error, "it cannot be inside another");
    if (args[FUSED_BODY].kind != TN_ARG_STR)
        return refuse(error, "'body' must be a string");
    is_reading = true;
    const char *text = args[FUSED_BODY].s;
    tn_status status = ir->parse(runtime, text, strlen(text), "body", out_program, error);
    is_reading = false;
    return status;
}

void base_add_migrations(tn_registrar *registrar)
{
    static const tn_expansion expansion = {sizeof expansion, read_body};
    TN_ADD_OP(registrar,
              .schema = "base.fused(Tensor* inputs, str body, int depth = 0, int[] offsets = [], "
                        "bool[] partial = [], str source = \"\", int[] places = []) -> Tensor*",
              .flags = TN_OP_OBSOLETE);
    TN_ADD_INTERFACE(registrar, .version = 1, .op = "base.fused", .name = TN_EXPANSION,
                     .table = &expansion);
}
