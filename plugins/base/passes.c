#include "passes.h"

#include <tenon/rewrite.h>

static tn_status fold_transposes(tn_pass *pass, tn_node *node)
{
    const tn_ir *ir = pass->ir;
    if (!tn_node_is(ir, node, "base.matmul"))
        return TN_OK;
    tn_arg args[4]; /* a, b, transpose_a, transpose_b */
    memcpy(args, ir->node_args(node), sizeof args);
    bool changed = false;
    for (int32_t i = 0; i < 2; i++) {
        tn_value *original = tn_value_untransposed(ir, args[i].value);
        if (original) {
            args[i].value = original;
            args[2 + i].i = !args[2 + i].i;
            changed = true;
        }
    }
    return changed ? tn_node_substitute(pass, node, ir->node_place(node), ir->node_op(node), args)
                   : TN_OK;
}

static tn_status run(tn_pass *pass)
{
    return tn_pass_visit(pass, fold_transposes);
}

tn_status base_add_passes(tn_registrar *registrar)
{
    return TN_ADD_PASS(registrar, .name = "matmul-transposes", .stage = TN_STAGE_REWRITE,
                       .doc = "Folds the transposes of its operands into a matmul.", .run = run,
                       .flags = TN_PASS_ANY_EDITION);
}
