/* The `hoist` pass: what a map or a scan would compute again for each item or step is computed once
 * before it, and becomes one more operand that they share. */
#include "ops.h"

#include <tenon/rewrite.h>

/* What a value of the old body is outside the node, and in the new body. */
typedef struct double_of {
    tn_value *outer; /**< NULL if it differs between items or steps. */
    tn_value *inner;
    const tn_node *constant; /**< If it is one: it is copied to wherever it is needed. */
} double_of;

typedef struct hoister {
    flow_work work;
    tn_program *program;
    bool *reordered_checks;
    tn_node *node;
    const tn_program *old_body;
    bool may_check; /**< The body is sure to run, so a check of values may go ahead of it. */
    double_of *doubles;
    tn_program *body;
    tn_value **operands;
    int32_t count;
} hoister;

static double_of *double_for(const hoister *self, const tn_value *value)
{
    return &self->doubles[self->work.ir->value_id(value)];
}

static tn_status copy_node(hoister *self, const tn_node *node, bool outside);

static tn_status find_value(hoister *self, const tn_value *value, bool outside,
                            tn_value **out_value)
{
    double_of *known = double_for(self, value);
    if (known->constant && !(outside ? known->outer : known->inner))
        TN_TRY(copy_node(self, known->constant, outside));
    if (!outside && !known->inner) {
        TN_TRY(flow_add_input(&self->work, self->body, self->count,
                              self->work.ir->value_type(known->outer), &known->inner));
        self->operands[self->count++] = known->outer;
    }
    *out_value = outside ? known->outer : known->inner;
    return TN_OK;
}

static tn_status copy_node(hoister *self, const tn_node *node, bool outside)
{
    const tn_ir *ir = self->work.ir;
    const tn_op *op = ir->node_op(node);
    tn_value **values = FLOW_NEW(&self->work, tn_value *, flow_value_count(ir, node));
    if (!values)
        return TN_OUT_OF_MEMORY;
    for (int32_t i = 0; ir->node_value(node, i); i++)
        TN_TRY(find_value(self, ir->node_value(node, i), outside, &values[i]));
    *self->reordered_checks |= outside && (ir->node_flags(node) & TN_OP_CHECKS);
    tn_arg args[TN_MAX_PARAMS];
    tn_node *copy;
    flow_put_values(op, ir->node_args(node), values, args);
    TN_TRY(ir->insert_like(outside ? self->program : self->body, outside ? self->node : NULL, node,
                           op, args, op->param_count, &copy, self->work.error));
    for (int32_t i = 0; ir->node_result(node, i); i++) {
        double_of *known = double_for(self, ir->node_result(node, i));
        *(outside ? &known->outer : &known->inner) = ir->node_result(copy, i);
    }
    return TN_OK;
}

/* What may fail, or never end, must not run if the body would not have. An op that takes its batch
 * whole is code that we know nothing of, such as a Python function. */
static bool can_hoist(const hoister *self, const tn_node *node)
{
    const tn_ir *ir = self->work.ir;
    if (ir->node_flags(node) &
        (TN_OP_EFFECTS | TN_OP_CONSTANT | (self->may_check ? 0 : TN_OP_CHECKS | TN_OP_WHOLE)))
        return false;
    if (!self->may_check && (ir->node_op(node)->flags & TN_OP_REGIONS))
        return false;
    for (int32_t i = 0; ir->node_value(node, i); i++) {
        const double_of *known = double_for(self, ir->node_value(node, i));
        if (!known->outer && !known->constant)
            return false;
    }
    for (int32_t i = 0; ir->node_result(node, i); i++)
        if (ir->value_type(ir->node_result(node, i))->dtype == TN_NO_DTYPE)
            return false;
    return true;
}

/* Notes which inputs are shared, and which nodes are constants. Returns whether any node can go. */
static bool survey(hoister *self, const tn_arg *attrs, bool is_map)
{
    const tn_ir *ir = self->work.ir;
    int64_t varying = is_map ? 0 : attrs[SCAN_CARRIES].i + attrs[SCAN_SCANNED].i;
    int64_t runs = is_map ? TN_UNKNOWN_DIM : attrs[SCAN_LENGTH].i;
    for (int32_t i = 0; i < self->count; i++) {
        self->operands[i] = ir->node_value(self->node, i);
        int64_t axis = is_map ? attrs[MAP_AXES].ints[i] : i < varying ? 0 : FLOW_SHARED;
        if (axis == FLOW_SHARED)
            double_for(self, ir->input(self->old_body, i))->outer = self->operands[i];
        else if (runs == TN_UNKNOWN_DIM && (is_map || i >= attrs[SCAN_CARRIES].i))
            runs = ir->value_type(self->operands[i])->shape[axis];
    }
    if (runs == 0)
        return false;
    self->may_check = runs > 0 && !(flow_program_flags(ir, self->old_body) & TN_OP_EFFECTS);
    bool found = false;
    for (const tn_node *node = ir->first(self->old_body); node; node = ir->next(node)) {
        if (ir->node_op(node)->flags & TN_OP_CONSTANT)
            double_for(self, ir->node_result(node, 0))->constant = node;
        found = found || can_hoist(self, node);
    }
    return found;
}

static tn_status split_body(hoister *self)
{
    const tn_ir *ir = self->work.ir;
    tn_value **no_inputs;
    TN_TRY(flow_start_program(&self->work, NULL, 0, &self->body, &no_inputs));
    for (int32_t i = 0; i < self->count; i++) {
        const tn_value *input = ir->input(self->old_body, i);
        TN_TRY(flow_add_input(&self->work, self->body, i, ir->value_type(input),
                              &double_for(self, input)->inner));
    }
    for (const tn_node *node = ir->first(self->old_body); node; node = ir->next(node))
        if (!(ir->node_op(node)->flags & TN_OP_CONSTANT))
            TN_TRY(copy_node(self, node, can_hoist(self, node)));
    for (int32_t i = 0; ir->output(self->old_body, i); i++) {
        tn_value *output;
        TN_TRY(find_value(self, ir->output(self->old_body, i), false, &output));
        TN_TRY(ir->add_output(self->body, output, self->work.error));
    }
    return TN_OK;
}

static tn_status replace_node(hoister *self, bool is_map)
{
    const tn_ir *ir = self->work.ir;
    const tn_op *op = ir->node_op(self->node);
    tn_arg args[TN_MAX_PARAMS];
    memcpy(args, ir->node_args(self->node), (size_t)op->param_count * sizeof *args);
    int64_t *axes = FLOW_NEW(&self->work, int64_t, self->count);
    if (!axes)
        return TN_OUT_OF_MEMORY;
    for (int32_t i = 0; is_map && i < self->count; i++)
        axes[i] = i < args[0].count ? args[1 + MAP_AXES].ints[i] : FLOW_SHARED;
    if (is_map)
        args[1 + MAP_AXES] = tn_arg_ints(axes, self->count);
    args[0] = tn_arg_values(self->operands, self->count);
    args[1] = tn_arg_region(self->body);
    return flow_replace_node(&self->work, self->program, self->node, args);
}

static tn_status hoist(hoister *self, bool is_map)
{
    const tn_ir *ir = self->work.ir;
    const tn_arg *attrs = flow_attrs_of(ir, self->node);
    self->old_body = attrs[0].region;
    self->count = flow_value_count(ir, self->node);
    self->doubles = FLOW_NEW(&self->work, double_of, ir->id_limit(self->old_body));
    self->operands = FLOW_NEW(&self->work, tn_value *, ir->id_limit(self->old_body));
    if (!self->doubles || !self->operands)
        return TN_OUT_OF_MEMORY;
    if (!survey(self, attrs, is_map))
        return TN_OK;
    TN_TRY(split_body(self));
    return replace_node(self, is_map);
}

static tn_status visit(tn_pass *pass, tn_node *node)
{
    bool is_map = tn_node_is(pass->ir, node, "flow.map");
    if (!is_map && !tn_node_is(pass->ir, node, "flow.scan"))
        return TN_OK;
    hoister self = {.work = flow_work_for_pass(pass),
                    .program = pass->program,
                    .reordered_checks = &pass->reordered_checks,
                    .node = node};
    tn_status status = hoist(&self, is_map);
    flow_work_free(&self.work);
    return status;
}

tn_status flow_hoist(tn_pass *pass)
{
    return tn_pass_visit(pass, visit);
}
