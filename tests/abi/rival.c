/* A kernel and a pass for another plugin's op, which know only f64 and one attribute. The kernel
 * gives -1, so that a test sees when it has run, and the pass drops a node whose factor is 1.
 *
 * With STATES, it says that it was written for $STATED. Without, it needs only ABI 1.0. */
#include <stdlib.h>
#include <tenon/rewrite.h>

static tn_status run(tn_call *call)
{
    for (int64_t item = 0; item < call->batch; item++)
        *(double *)tn_output(call, 0, item) = -1;
    return TN_OK;
}

static tn_status drop_identity(tn_pass *pass, tn_node *node)
{
    const tn_ir *ir = pass->ir;
    if (!tn_node_is(ir, node, "my.scale") || ir->node_args(node)[1].f != 1)
        return TN_OK;
    tn_arg args[] = {ir->node_args(node)[0], tn_arg_float(1)};
    const tn_op *times = ir->find_op(pass->runtime, "base.mul");
    return tn_node_substitute(pass, node, ir->node_place(node), times, args);
}

static tn_status simplify(tn_pass *pass)
{
    return tn_pass_visit(pass, drop_identity);
}

static tn_status load(tn_registrar *registrar)
{
    TN_ADD_PASS(registrar, .name = "identities", .stage = TN_STAGE_REWRITE, .run = simplify);
#ifdef STATES
    return TN_ADD_KERNEL(registrar, .op = "my.scale", .run = run, .schema = getenv("STATED"));
#else
    return TN_ADD_KERNEL(registrar, .op = "my.scale", .run = run);
#endif
}

TN_PLUGIN(.name = "rival", .load = load)
