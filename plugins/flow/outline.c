/* Moves a group into the body of a map. */
#include "groups.h"

/* What a value of the program is within the body that `owner` leads. */
typedef struct double_of {
    const flow_unit *owner;
    tn_value *values[2]; /**< Whole, and as one item. */
    int32_t inner_uses;
} double_of;

/* A result that is used outside the group. */
typedef struct output {
    const flow_unit *maker;
    tn_value *value;
} output;

typedef struct outline {
    flow_work work;
    const flow_outliner *shared;
    const flow_unit *owner;
    tn_program *body;

    tn_value **inputs; /**< These three have room for every value that a member uses. */
    int64_t *axes;
    tn_value **operands;
    int32_t input_count;

    output *outputs; /**< These three have room for every result. */
    const char **reductions;
    tn_value **results;
    int32_t output_count;
    bool reduces;
} outline;

static double_of *double_for(const outline *self, const tn_value *value)
{
    double_of *known = &self->shared->doubles[self->work.ir->value_id(value)];
    if (known->owner != self->owner)
        *known = (double_of){.owner = self->owner};
    return known;
}

static tn_status find_double(outline *self, tn_value *value, bool mapped, tn_value **out_value)
{
    double_of *known = double_for(self, value);
    if (!known->values[mapped]) {
        const tn_view *whole = self->work.ir->value_type(value);
        tn_view type = mapped ? flow_item_of(whole) : *whole;
        TN_TRY(flow_add_input(&self->work, self->body, self->input_count, &type,
                              &known->values[mapped]));
        self->inputs[self->input_count] = value;
        self->axes[self->input_count++] = mapped ? 0 : FLOW_SHARED;
    }
    known->inner_uses++;
    *out_value = known->values[mapped];
    return TN_OK;
}

/* Adds what a member does for one item, from `self->operands` to `self->results`. */
static tn_status add_item(outline *self, const flow_unit *member)
{
    const tn_ir *ir = self->work.ir;
    if (!member->args)
        return ir->append(self->body, flow_attrs_of(ir, member->node)[MAP_BODY].region, NULL,
                          self->operands, self->results, self->work.error);
    self->results[0] = self->operands[0];
    if (!member->op)
        return TN_OK;
    tn_arg args[TN_MAX_PARAMS];
    tn_node *copy;
    flow_put_values(member->op, member->args, self->operands, args);
    TN_TRY(ir->insert_like(self->body, NULL, member->node, member->op, args,
                           member->op->param_count, &copy, self->work.error));
    for (int32_t i = 0; ir->node_result(member->node, i); i++) {
        self->results[i] = ir->node_result(copy, i);
        if (!self->results[i])
            return flow_fail(&self->work, "the axes of %s give an item no result %d",
                             ir->node_op(member->node)->name, i);
    }
    return TN_OK;
}

static tn_status copy_member(outline *self, const flow_unit *member)
{
    const tn_ir *ir = self->work.ir;
    for (int32_t i = 0; ir->node_value(member->node, i); i++)
        TN_TRY(find_double(self, ir->node_value(member->node, i), member->mapped[i],
                           &self->operands[i]));
    TN_TRY(add_item(self, member));
    for (int32_t i = 0; ir->node_result(member->node, i); i++)
        double_for(self, ir->node_result(member->node, i))->values[true] = self->results[i];
    return TN_OK;
}

static tn_status add_outputs(outline *self, const flow_unit *member)
{
    const tn_ir *ir = self->work.ir;
    for (int32_t i = 0; ir->node_result(member->node, i); i++) {
        tn_value *result = ir->node_result(member->node, i);
        const double_of *known = double_for(self, result);
        if (ir->value_use_count(result) == known->inner_uses)
            continue;
        self->reduces |= member->reduction != NULL;
        self->reductions[self->output_count] = member->reduction ? member->reduction->name : "";
        self->outputs[self->output_count++] = (output){member, result};
        TN_TRY(ir->add_output(self->body, known->values[true], self->work.error));
    }
    return TN_OK;
}

static tn_status replace_output(const outline *self, const output *old, tn_value *value,
                                tn_node *before)
{
    tn_program *program = self->shared->pass->program;
    const flow_unit *maker = old->maker;
    if (maker->reduction && maker->keeps_axis)
        TN_TRY(flow_apply(&self->work, program, before, maker->node, "base.expand_dims", &value,
                          tn_arg_int(0)));
    if (maker->reduction && maker->divisor != 0)
        TN_TRY(flow_apply(&self->work, program, before, maker->node, "base.div", &value,
                          tn_arg_float(maker->divisor)));
    return self->work.ir->replace(old->value, value, self->work.error);
}

static tn_status replace_members(const outline *self, flow_unit *const *members, int32_t count)
{
    const tn_ir *ir = self->work.ir;
    tn_node *first = members[0]->node;
    tn_arg args[] = {tn_arg_values(self->inputs, self->input_count), tn_arg_region(self->body),
                     tn_arg_ints(self->axes, self->input_count),
                     tn_arg_strs(self->reductions, self->reduces ? self->output_count : 0),
                     tn_arg_bool(true)};
    tn_node *map;
    TN_TRY(ir->insert(self->shared->pass->program, first,
                      ir->find_op(self->work.runtime, "flow.map"), args, 1 + MAP_ATTRS, &map,
                      self->work.error));
    for (int32_t i = 0; i < self->output_count; i++)
        TN_TRY(replace_output(self, &self->outputs[i], ir->node_result(map, i), first));
    while (count-- > 0)
        TN_TRY(ir->erase(members[count]->node, self->work.error));
    return TN_OK;
}

static tn_status move_into_body(outline *self, flow_unit *const *members, int32_t count)
{
    flow_work *work = &self->work;
    int64_t values = 0;
    int64_t results = 0;
    for (int32_t i = 0; i < count; i++) {
        values += flow_value_count(work->ir, members[i]->node);
        results += flow_result_count(work->ir, members[i]->node);
    }
    tn_value **no_inputs;
    TN_TRY(flow_start_program(work, NULL, 0, &self->body, &no_inputs));
    self->inputs = FLOW_NEW(work, tn_value *, values);
    self->axes = FLOW_NEW(work, int64_t, values);
    self->operands = FLOW_NEW(work, tn_value *, values);
    self->outputs = FLOW_NEW(work, output, results);
    self->reductions = FLOW_NEW(work, const char *, results);
    self->results = FLOW_NEW(work, tn_value *, results);
    if (!self->inputs || !self->axes || !self->operands || !self->outputs || !self->reductions ||
        !self->results)
        return TN_OUT_OF_MEMORY;

    for (int32_t i = 0; i < count; i++)
        TN_TRY(copy_member(self, members[i]));
    for (int32_t i = 0; i < count; i++)
        TN_TRY(add_outputs(self, members[i]));
    return replace_members(self, members, count);
}

tn_status flow_outline(flow_outliner *self, flow_unit *const *members, int32_t count)
{
    /* Each map adds values, which later groups may use. */
    int32_t needed = self->work->ir->id_limit(self->pass->program);
    if (needed > self->capacity) {
        self->capacity = needed + needed / 2;
        self->doubles = FLOW_NEW(self->work, double_of, self->capacity);
        if (!self->doubles)
            return TN_OUT_OF_MEMORY;
    }
    outline group = {.work = flow_work_beside(self->work), .shared = self, .owner = members[0]};
    tn_status status = move_into_body(&group, members, count);
    flow_work_free(&group.work);
    return status;
}
