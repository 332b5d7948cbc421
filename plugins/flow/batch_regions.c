/* Batching the ops that have regions. A loop or a branch that all items take alike stays one, with
 * batched regions. A map within a map is batched twice, which leaves no map. */
#include "batch.h"
#include "map.h"

/* Makes each carry mapped that the body may make so, in any number of steps. */
static tn_status settle_carries(flow_batcher *self, const tn_node *node, const tn_program *body,
                                flow_values *operands, int32_t carries)
{
    bool *outputs = FLOW_NEW(self->work, bool, flow_output_count(self->work->ir, body));
    if (!outputs)
        return TN_OUT_OF_MEMORY;
    for (bool changed = true; changed;) {
        flow_work brief = flow_work_beside(self->work);
        tn_status status = flow_find_mapped(&brief, body, operands->mapped, outputs, NULL);
        flow_work_free(&brief);
        TN_TRY(status);
        changed = false;
        for (int32_t i = 0; i < carries; i++) {
            changed |= outputs[i] && !operands->mapped[i];
            if (outputs[i])
                TN_TRY(flow_make_mapped(self, node, operands, i));
        }
    }
    return TN_OK;
}

/* How to batch one region. */
typedef struct region_job {
    const flow_values *operands; /**< What its inputs come from. */
    int32_t first_scanned;       /**< From here to `end_scanned`, an input is one step of that. */
    int32_t end_scanned;
    const bool *wanted; /**< Which of its first `wanted_count` outputs must be mapped. */
    int32_t wanted_count;
    bool *mapped; /**< If not NULL, gets which outputs are. */
} region_job;

/* Replaces the region in `arg` with its batched form. */
static tn_status batch_region(const flow_batcher *outer, const tn_node *node, const region_job *job,
                              tn_arg *arg)
{
    flow_work *work = outer->work;
    flow_values inputs = *job->operands;
    tn_view *types = FLOW_NEW(work, tn_view, inputs.count);
    if (!types)
        return TN_OUT_OF_MEMORY;
    for (int32_t i = 0; i < inputs.count; i++) {
        const tn_view *type = work->ir->value_type(inputs.values[i]);
        types[i] = i >= job->first_scanned && i < job->end_scanned ? flow_item_of(type) : *type;
    }
    flow_batcher self = {work, NULL, outer->extent, 0};
    flow_values outputs;
    TN_TRY(flow_start_program(work, types, inputs.count, &self.program, &inputs.values));
    TN_TRY(flow_batch_body(&self, arg->region, &inputs, &outputs));
    for (int32_t i = 0; i < outputs.count; i++) {
        if (i < job->wanted_count && job->wanted[i])
            TN_TRY(flow_make_mapped(&self, node, &outputs, i));
        if (job->mapped)
            job->mapped[i] = outputs.mapped[i];
        TN_TRY(work->ir->add_output(self.program, outputs.values[i], work->error));
    }
    arg->region = self.program;
    return TN_OK;
}

/* Appends a use of the node's op with `attrs`. */
static tn_status add_node(const flow_batcher *self, const tn_node *node,
                          const flow_values *operands, const tn_arg *attrs, flow_values *results)
{
    const tn_ir *ir = self->work->ir;
    const tn_op *op = ir->node_op(node);
    tn_arg args[TN_MAX_PARAMS];
    flow_put_values(op, ir->node_args(node), operands->values, args);
    memcpy(args + op->operand_count, attrs, (size_t)op->attr_count * sizeof *attrs);
    return tn_batch_finish(&(tn_batch){.ir = ir,
                                       .node = node,
                                       .program = self->program,
                                       .args = args,
                                       .results = results->values,
                                       .error = self->work->error});
}

/* The steps come before the items in what is scanned and stacked, so each step is one block. */
static tn_status batch_scan(flow_batcher *self, const tn_node *node, flow_values *operands,
                            tn_arg *attrs, flow_values *results)
{
    int32_t carries = (int32_t)attrs[SCAN_CARRIES].i;
    int32_t shared = carries + (int32_t)attrs[SCAN_SCANNED].i;
    TN_TRY(settle_carries(self, node, attrs[SCAN_BODY].region, operands, carries));
    for (int32_t i = carries; i < shared; i++)
        if (operands->mapped[i])
            TN_TRY(flow_bring_to_front(self->work, self->program, NULL, node, &operands->values[i],
                                       1));
    region_job job = {operands, carries, shared, operands->mapped, carries, results->mapped};
    TN_TRY(batch_region(self, node, &job, &attrs[SCAN_BODY]));
    TN_TRY(add_node(self, node, operands, attrs, results));
    for (int32_t i = carries; i < results->count; i++)
        if (results->mapped[i])
            TN_TRY(
                flow_bring_to_front(self->work, self->program, NULL, node, &results->values[i], 1));
    return TN_OK;
}

static tn_status batch_while(flow_batcher *self, const tn_node *node, flow_values *operands,
                             tn_arg *attrs, flow_values *results)
{
    bool differs;
    TN_TRY(settle_carries(self, node, attrs[WHILE_BODY].region, operands, results->count));
    TN_TRY(flow_find_mapped(self->work, attrs[WHILE_CONDITION].region, operands->mapped, &differs,
                            NULL));
    if (differs)
        return TN_UNSUPPORTED;
    region_job job = {operands, 0, 0, operands->mapped, results->count, results->mapped};
    TN_TRY(batch_region(self, node, &(region_job){.operands = operands}, &attrs[WHILE_CONDITION]));
    TN_TRY(batch_region(self, node, &job, &attrs[WHILE_BODY]));
    return add_node(self, node, operands, attrs, results);
}

static tn_status batch_cond(flow_batcher *self, const tn_node *node, const flow_values *operands,
                            tn_arg *attrs, flow_values *results)
{
    if (operands->mapped[0])
        return TN_UNSUPPORTED;
    flow_values rest = {operands->values + 1, operands->mapped + 1, operands->count - 1};
    bool *on_false = FLOW_NEW(self->work, bool, results->count);
    if (!on_false)
        return TN_OUT_OF_MEMORY;
    TN_TRY(flow_find_mapped(self->work, attrs[COND_ON_TRUE].region, rest.mapped, results->mapped,
                            NULL));
    TN_TRY(flow_find_mapped(self->work, attrs[COND_ON_FALSE].region, rest.mapped, on_false, NULL));
    for (int32_t i = 0; i < results->count; i++)
        results->mapped[i] |= on_false[i];
    region_job job = {.operands = &rest, .wanted = results->mapped, .wanted_count = results->count};
    TN_TRY(batch_region(self, node, &job, &attrs[COND_ON_TRUE]));
    TN_TRY(batch_region(self, node, &job, &attrs[COND_ON_FALSE]));
    return add_node(self, node, operands, attrs, results);
}

static tn_status batch_map(flow_batcher *self, const tn_node *node, flow_values *operands,
                           const tn_arg *attrs, flow_values *results)
{
    flow_work *work = self->work;
    tn_view *types = FLOW_NEW(work, tn_view, operands->count);
    if (!types)
        return TN_OUT_OF_MEMORY;
    for (int32_t i = 0; i < operands->count; i++) {
        const tn_view *type = work->ir->value_type(operands->values[i]);
        types[i] = operands->mapped[i] ? flow_item_of(type) : *type;
        if (flow_bytes(type) == INT64_MAX)
            return TN_UNSUPPORTED;
    }
    flow_map inner;
    tn_program *flat;
    int32_t leaves;
    TN_TRY(flow_describe_map(work, attrs, types, operands->count, &inner));
    TN_TRY(flow_batch_map(work, inner.body, attrs, inner.operands, inner.extent, &flat, &leaves));
    if (leaves > 0 && flow_is_one_node(work->ir, inner.body))
        return TN_UNSUPPORTED;

    /* The inner axis of each operand goes first within an outer item. */
    for (int32_t i = 0; i < operands->count; i++) {
        int64_t axis = attrs[MAP_AXES].ints[i];
        tn_value **value = &operands->values[i];
        if (axis <= 0)
            continue;
        TN_TRY(flow_bring_to_front(work, self->program, NULL, node, value,
                                   axis + operands->mapped[i]));
        TN_TRY(flow_bring_to_front(work, self->program, NULL, node, value, operands->mapped[i]));
    }
    return flow_batch_body(self, flat, operands, results);
}

tn_status flow_batch_regions(flow_batcher *self, const tn_node *node, flow_values *operands,
                             flow_values *results)
{
    const tn_ir *ir = self->work->ir;
    tn_arg attrs[TN_MAX_PARAMS];
    memcpy(attrs, flow_attrs_of(ir, node), (size_t)ir->node_op(node)->attr_count * sizeof *attrs);
    if (flow_node_is(ir, node, "flow.scan"))
        return batch_scan(self, node, operands, attrs, results);
    if (flow_node_is(ir, node, "flow.while"))
        return batch_while(self, node, operands, attrs, results);
    if (flow_node_is(ir, node, "flow.cond"))
        return batch_cond(self, node, operands, attrs, results);
    return batch_map(self, node, operands, attrs, results);
}
