/* The `prune` pass: a map, a scan or a branch stops making the results that nothing uses. So a scan
 * whose caller wants only the last carry stores no steps. */
#include "ops.h"

#include <tenon/rewrite.h>

static tn_status prune_program(const flow_work *work, tn_program *program);

static bool is_used(const tn_ir *ir, const tn_node *node, int32_t result)
{
    return ir->value_use_count(ir->node_result(node, result)) > 0;
}

/* How many of its first results a node has to keep. */
static int32_t fixed_count(const tn_ir *ir, const tn_node *node)
{
    if (tn_node_is(ir, node, "flow.scan"))
        return (int32_t)flow_attrs_of(ir, node)[SCAN_CARRIES].i;
    if (tn_node_is(ir, node, "flow.map") || tn_node_is(ir, node, "flow.cond"))
        return 0;
    return INT32_MAX;
}

static bool stays(const tn_ir *ir, const tn_node *node, int32_t result)
{
    return is_used(ir, node, result) || result < fixed_count(ir, node);
}

/* Replaces the region in `arg` with one that has just the outputs that stay. */
static tn_status narrow_region(flow_work *work, const tn_node *node, tn_arg *arg)
{
    const tn_ir *ir = work->ir;
    int32_t count = flow_input_count(ir, arg->region);
    tn_view *types = FLOW_NEW(work, tn_view, count);
    tn_value **outputs = FLOW_NEW(work, tn_value *, flow_result_count(ir, node));
    if (!types || !outputs)
        return TN_OUT_OF_MEMORY;
    for (int32_t i = 0; i < count; i++)
        types[i] = *ir->value_type(ir->input(arg->region, i));
    tn_program *copy;
    tn_value **inputs;
    TN_TRY(flow_start_program(work, types, count, &copy, &inputs));
    TN_TRY(ir->append(copy, arg->region, NULL, inputs, outputs, work->error));
    for (int32_t i = 0; ir->node_result(node, i); i++)
        if (stays(ir, node, i))
            TN_TRY(ir->add_output(copy, outputs[i], work->error));
    arg->region = copy;
    return prune_program(work, copy);
}

static tn_status narrow_reductions(flow_work *work, const tn_node *node, tn_arg *arg)
{
    const char **names = FLOW_NEW(work, const char *, arg->count);
    if (!names)
        return TN_OUT_OF_MEMORY;
    int32_t count = 0;
    for (int32_t i = 0; i < arg->count; i++)
        if (stays(work->ir, node, i))
            names[count++] = arg->strs[i];
    arg->strs = names;
    arg->count = count;
    return TN_OK;
}

static tn_status narrow(flow_work *work, tn_program *program, tn_node *node)
{
    const tn_ir *ir = work->ir;
    const tn_op *op = ir->node_op(node);
    tn_arg args[TN_MAX_PARAMS];
    memcpy(args, ir->node_args(node), (size_t)op->param_count * sizeof *args);
    for (int32_t i = 0; i < op->param_count; i++)
        if (args[i].kind == TN_ARG_REGION)
            TN_TRY(narrow_region(work, node, &args[i]));
    if (flow_node_is(ir, node, "flow.map"))
        TN_TRY(narrow_reductions(work, node, &args[op->operand_count + MAP_REDUCTIONS]));
    tn_node *made;
    TN_TRY(ir->insert(program, node, op, args, op->param_count, &made, work->error));
    for (int32_t i = 0, kept = 0; ir->node_result(node, i); i++)
        if (stays(ir, node, i))
            TN_TRY(
                ir->replace(ir->node_result(node, i), ir->node_result(made, kept++), work->error));
    return ir->erase(node, work->error);
}

static tn_status prune_node(flow_work *work, tn_program *program, tn_node *node)
{
    const tn_ir *ir = work->ir;
    bool is_needed = ir->node_flags(node) & (TN_OP_EFFECTS | TN_OP_CHECKS);
    bool has_surplus = false;
    for (int32_t i = 0; ir->node_result(node, i); i++) {
        is_needed |= is_used(ir, node, i);
        has_surplus |= !stays(ir, node, i);
    }
    if (!is_needed)
        return ir->erase(node, work->error);
    return has_surplus ? narrow(work, program, node) : TN_OK;
}

/* It goes backwards and erases what is dead, so that each node's uses are final when it is met. */
static tn_status prune_program(const flow_work *work, tn_program *program)
{
    tn_status status = TN_OK;
    for (tn_node *node = work->ir->last(program), *earlier; node && status == TN_OK;
         node = earlier) {
        earlier = work->ir->previous(node);
        flow_work brief = flow_work_beside(work);
        status = prune_node(&brief, program, node);
        flow_work_free(&brief);
    }
    return status;
}

tn_status flow_prune(tn_pass *pass)
{
    flow_work work = flow_work_for_pass(pass);
    return prune_program(&work, pass->program);
}
