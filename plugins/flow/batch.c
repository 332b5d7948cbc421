#include "batch.h"

#include "axes.h"

tn_status flow_new_values(flow_work *work, int32_t count, flow_values *out_values)
{
    tn_value **values = flow_allocate(work, count, sizeof(tn_value *) + sizeof(bool));
    if (!values)
        return TN_OUT_OF_MEMORY;
    *out_values = (flow_values){values, (bool *)(values + count), count};
    return TN_OK;
}

static tn_batch batch_of(const flow_batcher *self, const tn_node *node)
{
    return (tn_batch){.size = sizeof(tn_batch),
                      .ir = self->work->ir,
                      .runtime = self->work->runtime,
                      .node = node,
                      .extent = self->extent,
                      .program = self->program,
                      .error = self->work->error};
}

tn_status flow_make_mapped(flow_batcher *self, const tn_node *model, flow_values *list,
                           int32_t index)
{
    tn_batch batch = batch_of(self, model);
    if (list->mapped[index])
        return TN_OK;
    list->mapped[index] = true;
    return flow_repeat(&batch, &list->values[index]);
}

tn_status flow_find_mapped(flow_work *work, const tn_program *body, const bool *mapped,
                           bool *outputs, bool **out_by_id)
{
    const tn_ir *ir = work->ir;
    bool *by_id = FLOW_NEW(work, bool, ir->id_limit(body));
    if (!by_id)
        return TN_OUT_OF_MEMORY;
    for (int32_t i = 0; ir->input(body, i); i++)
        by_id[ir->value_id(ir->input(body, i))] = mapped[i];
    for (const tn_node *node = ir->first(body); node; node = ir->next(node)) {
        bool depends = false;
        for (int32_t i = 0; ir->node_value(node, i); i++)
            depends |= by_id[ir->value_id(ir->node_value(node, i))];
        for (int32_t i = 0; ir->node_result(node, i); i++)
            by_id[ir->value_id(ir->node_result(node, i))] = depends;
    }
    for (int32_t i = 0; outputs && ir->output(body, i); i++)
        outputs[i] = by_id[ir->value_id(ir->output(body, i))];
    if (out_by_id)
        *out_by_id = by_id;
    return TN_OK;
}

/* Appends `node` as it is, on other values. */
static tn_status copy_node(const flow_work *work, tn_program *program, const tn_node *node,
                           tn_value *const *values, tn_value **results)
{
    tn_arg args[TN_MAX_PARAMS];
    flow_put_values(work->ir->node_op(node), work->ir->node_args(node), values, args);
    return tn_batch_finish(&(tn_batch){.ir = work->ir,
                                       .node = node,
                                       .program = program,
                                       .args = args,
                                       .results = results,
                                       .error = work->error});
}

/* A program of just `node`, whose inputs are its values and whose outputs are its results. */
static tn_status isolate(flow_work *work, const tn_node *node, const flow_values *operands,
                         flow_values *results, tn_program **out_body)
{
    const tn_ir *ir = work->ir;
    tn_view *types = FLOW_NEW(work, tn_view, operands->count);
    if (!types)
        return TN_OUT_OF_MEMORY;
    for (int32_t i = 0; i < operands->count; i++) {
        const tn_view *type = ir->value_type(operands->values[i]);
        types[i] = operands->mapped[i] ? flow_item_of(type) : *type;
    }
    tn_value **inputs;
    TN_TRY(flow_start_program(work, types, operands->count, out_body, &inputs));
    TN_TRY(copy_node(work, *out_body, node, inputs, results->values));
    for (int32_t i = 0; i < results->count; i++) {
        if (ir->value_type(results->values[i])->dtype == TN_NO_DTYPE)
            return TN_UNSUPPORTED;
        TN_TRY(ir->add_output(*out_body, results->values[i], work->error));
    }
    return TN_OK;
}

static tn_status add_leaf(flow_batcher *self, const tn_node *node, const flow_values *operands,
                          flow_values *results)
{
    flow_work *work = self->work;
    const tn_ir *ir = work->ir;
    int64_t *axes = FLOW_NEW(work, int64_t, operands->count);
    if (!axes)
        return TN_OUT_OF_MEMORY;
    for (int32_t i = 0; i < operands->count; i++)
        axes[i] = operands->mapped[i] ? 0 : FLOW_SHARED;
    tn_program *body;
    TN_TRY(isolate(work, node, operands, results, &body));
    tn_arg args[] = {tn_arg_values(operands->values, operands->count), tn_arg_region(body),
                     tn_arg_ints(axes, operands->count)};
    tn_node *leaf;
    TN_TRY(ir->insert_at(self->program, NULL, ir->node_place(node),
                         ir->find_op(work->runtime, "flow.map"), args, 3, &leaf, work->error));
    for (int32_t i = 0; i < results->count; i++) {
        results->values[i] = ir->node_result(leaf, i);
        results->mapped[i] = true;
    }
    self->leaves++;
    return TN_OK;
}

static tn_status ask_op(flow_batcher *self, const tn_node *node, flow_values *operands,
                        flow_values *results)
{
    const tn_ir *ir = self->work->ir;
    tn_arg args[TN_MAX_PARAMS];
    int64_t room[TN_AXES_ROOM];
    flow_put_values(ir->node_op(node), ir->node_args(node), operands->values, args);
    tn_batch batch = batch_of(self, node);
    batch.mapped = operands->mapped;
    batch.args = args;
    batch.room = room;
    batch.results = results->values;
    TN_TRY(flow_batch_node(&batch));
    for (int32_t i = 0; i < results->count; i++) {
        const tn_view *item = ir->value_type(ir->node_result(node, i));
        const tn_view *type = results->values[i] ? ir->value_type(results->values[i]) : NULL;
        if (item->dtype == TN_NO_DTYPE && type)
            continue;
        tn_view given = type && type->rank > 0 ? flow_item_of(type) : (tn_view){0};
        if (!type || !flow_types_agree(&given, item) ||
            (type->shape[0] != self->extent && type->shape[0] > 1))
            return flow_fail(self->work, "the axes of %s do not give a batch of its result %d, %s",
                             ir->node_op(node)->name, i, flow_type_text(item).text);
        results->mapped[i] = true;
    }
    return TN_OK;
}

/* By the ids of a body's values: what they have become. */
static tn_status look_up(flow_work *work, const flow_values *table, const tn_node *node,
                         flow_values *out_operands)
{
    const tn_ir *ir = work->ir;
    TN_TRY(flow_new_values(work, flow_value_count(ir, node), out_operands));
    for (int32_t i = 0; i < out_operands->count; i++) {
        int32_t id = ir->value_id(ir->node_value(node, i));
        out_operands->values[i] = table->values[id];
        out_operands->mapped[i] = table->mapped[id];
    }
    return TN_OK;
}

static tn_status batch_operation(flow_batcher *self, const flow_values *table, const tn_node *node,
                                 flow_values *results)
{
    const tn_op *op = self->work->ir->node_op(node);
    flow_values operands;
    TN_TRY(look_up(self->work, table, node, &operands));
    if (!memchr(operands.mapped, true, (size_t)operands.count))
        return copy_node(self->work, self->program, node, operands.values, results->values);

    tn_status status = strcmp(op->plugin, "flow") == 0
                           ? flow_batch_regions(self, node, &operands, results)
                           : ask_op(self, node, &operands, results);
    if (status != TN_UNSUPPORTED)
        return status;
    TN_TRY(look_up(self->work, table, node, &operands));
    return add_leaf(self, node, &operands, results);
}

tn_status flow_batch_body(flow_batcher *self, const tn_program *body, const flow_values *inputs,
                          flow_values *out_outputs)
{
    const tn_ir *ir = self->work->ir;
    flow_values table;
    TN_TRY(flow_new_values(self->work, ir->id_limit(body), &table));
    for (int32_t i = 0; i < inputs->count; i++) {
        table.values[ir->value_id(ir->input(body, i))] = inputs->values[i];
        table.mapped[ir->value_id(ir->input(body, i))] = inputs->mapped[i];
    }
    for (const tn_node *node = ir->first(body); node; node = ir->next(node)) {
        flow_values results;
        TN_TRY(flow_new_values(self->work, flow_result_count(ir, node), &results));
        TN_TRY(batch_operation(self, &table, node, &results));
        for (int32_t i = 0; i < results.count; i++) {
            if (!results.values[i] ||
                (results.mapped[i] && flow_bytes(ir->value_type(results.values[i])) == INT64_MAX))
                return TN_UNSUPPORTED;
            table.values[ir->value_id(ir->node_result(node, i))] = results.values[i];
            table.mapped[ir->value_id(ir->node_result(node, i))] = results.mapped[i];
        }
    }
    TN_TRY(flow_new_values(self->work, flow_output_count(ir, body), out_outputs));
    for (int32_t i = 0; i < out_outputs->count; i++) {
        out_outputs->values[i] = table.values[ir->value_id(ir->output(body, i))];
        out_outputs->mapped[i] = table.mapped[ir->value_id(ir->output(body, i))];
    }
    return TN_OK;
}

/* If the same op made `*value` by dropping some of its operand's axes, one pass does for both. */
static tn_status reduce_items(const flow_batcher *self, const char *name, tn_value **value)
{
    const tn_ir *ir = self->work->ir;
    const tn_node *maker = ir->value_node(*value);
    int64_t axes[TN_MAX_RANK + 1] = {0};
    int32_t count = 1;
    if (maker && strcmp(ir->node_op(maker)->name, name) == 0 &&
        ir->node_op(maker)->param_count > 1) {
        const tn_arg *args = ir->node_args(maker);
        if (args[0].kind == TN_ARG_VALUE && args[1].kind == TN_ARG_INTS && args[1].count > 0 &&
            ir->value_type(args[0].value)->rank == ir->value_type(*value)->rank + args[1].count) {
            memcpy(axes + 1, args[1].ints, (size_t)args[1].count * sizeof *axes);
            count += args[1].count;
            *value = args[0].value;
        }
    }
    return flow_apply(self->work, self->program, NULL, maker, name, value,
                      tn_arg_ints(axes, count));
}

tn_status flow_batch_map(flow_work *work, const tn_program *body, const tn_arg *attrs,
                         const tn_view *types, int64_t extent, tn_program **out_program,
                         int32_t *out_leaves)
{
    flow_batcher self = {work, NULL, extent, 0};
    flow_values inputs;
    flow_values outputs;
    TN_TRY(flow_new_values(work, attrs[MAP_AXES].count, &inputs));
    TN_TRY(flow_start_program(work, types, inputs.count, &self.program, &inputs.values));
    for (int32_t i = 0; i < inputs.count; i++)
        inputs.mapped[i] = attrs[MAP_AXES].ints[i] != FLOW_SHARED;
    TN_TRY(flow_batch_body(&self, body, &inputs, &outputs));
    for (int32_t i = 0; i < outputs.count; i++) {
        TN_TRY(flow_make_mapped(&self, NULL, &outputs, i));
        if (flow_reduction_of(attrs, i))
            TN_TRY(reduce_items(&self, flow_reduction_of(attrs, i), &outputs.values[i]));
        TN_TRY(work->ir->add_output(self.program, outputs.values[i], work->error));
    }
    *out_program = self.program;
    if (out_leaves)
        *out_leaves = self.leaves;
    return TN_OK;
}
