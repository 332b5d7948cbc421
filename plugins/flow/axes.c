#include "axes.h"

static const tn_axes *axes_of(const tn_ir *ir, const tn_node *node)
{
    return ir->find_interface(node, TN_AXES, 1);
}

uint32_t flow_axes_flags(const tn_ir *ir, const tn_node *node)
{
    const tn_axes *axes = axes_of(ir, node);
    return axes ? axes->flags : 0;
}

/* The values in one argument, which the holder of `arg` may change. */
static int32_t values_in(tn_arg *arg, tn_value ***out_values)
{
    *out_values = arg->kind == TN_ARG_VALUES ? (tn_value **)arg->values : &arg->value;
    return arg->kind == TN_ARG_VALUES ? arg->count : arg->kind == TN_ARG_VALUE;
}

/* Visits each value among `args`. */
typedef struct cursor {
    const tn_op *op;
    tn_arg *args;
    int32_t param;
    int32_t next;   /**< Within that argument. */
    int32_t number; /**< Among all the values; it starts at -1. */
    tn_value **value;
} cursor;

static bool advance(cursor *at)
{
    for (; at->param < at->op->param_count; at->param++, at->next = 0) {
        tn_value **values;
        if (at->next < values_in(&at->args[at->param], &values)) {
            at->value = &values[at->next++];
            at->number++;
            return true;
        }
    }
    return false;
}

static const tn_view *result_type(const tn_ir *ir, const tn_node *node)
{
    return ir->value_type(ir->node_result(node, 0));
}

tn_status flow_repeat(tn_batch *batch, tn_value **value)
{
    const tn_view *type = batch->ir->value_type(*value);
    int64_t shape[TN_MAX_RANK + 1] = {batch->extent};
    if (flow_bytes(type) == INT64_MAX)
        return TN_UNSUPPORTED;
    for (int32_t axis = 0; axis < type->rank; axis++)
        shape[axis + 1] = type->shape[axis];
    return tn_batch_apply(batch, "base.broadcast_to", value, tn_arg_ints(shape, type->rank + 1));
}

/* Ops whose operands' leading axes broadcast, as the `...` of their schemas say */

/* How many leading axes a value has for `param`; -1 if that has none to broadcast. */
static int32_t batch_rank(const tn_param *param, const tn_view *type)
{
    return param->flags & TN_PARAM_BATCHED ? type->rank - param->rank : -1;
}

static int32_t result_batch_rank(const tn_ir *ir, const tn_node *node)
{
    const tn_op *op = ir->node_op(node);
    return batch_rank(op->results[0], result_type(ir, node));
}

static bool has_bounded_size(const tn_op *op)
{
    for (int32_t dim = 0; dim < op->dim_count; dim++)
        if (op->dims[dim]->bound >= 0)
            return true;
    return false;
}

/* An infermeta function may leave a result's own dimension for the kernel to find. */
static bool has_foreseen_items(const tn_op *op)
{
    for (int32_t dim = 0; dim < op->dim_count; dim++) {
        bool is_given = op->dims[dim]->param >= 0;
        for (int32_t i = 0; i < op->param_count; i++)
            for (int32_t axis = 0; axis < op->params[i]->rank; axis++)
                is_given |= op->params[i]->dims[axis] == ~(int64_t)dim;
        if (!is_given)
            return false;
    }
    return true;
}

static tn_status split_broadcast(tn_split *split)
{
    const tn_op *op = split->op;
    int32_t rank = result_batch_rank(split->ir, split->node);
    if (rank < 1 || !has_foreseen_items(op))
        return TN_UNSUPPORTED;
    for (cursor at = {op, split->args, .number = -1}; advance(&at);)
        split->mapped[at.number] =
            batch_rank(op->params[at.param], split->ir->value_type(*at.value)) == rank;
    return TN_OK;
}

static tn_status batch_broadcast(tn_batch *batch)
{
    const tn_ir *ir = batch->ir;
    const tn_op *op = ir->node_op(batch->node);
    int32_t rank = result_batch_rank(ir, batch->node);
    if (rank < 0 || has_bounded_size(op))
        return TN_UNSUPPORTED;
    for (cursor at = {op, batch->args, .number = -1}; advance(&at);) {
        const tn_param *param = op->params[at.param];
        int32_t own = batch_rank(param, ir->value_type(ir->node_value(batch->node, at.number)));
        bool is_mapped = batch->mapped[at.number];
        if (!is_mapped && !(param->flags & TN_PARAM_INPLACE))
            continue;
        if (own < 0)
            return TN_UNSUPPORTED;
        if (!is_mapped)
            TN_TRY(flow_repeat(batch, at.value));
        TN_TRY(tn_batch_pad(batch, at.value, rank - own));
    }
    return tn_batch_finish(batch);
}

/* Ops that work along the axes in some attributes */

static bool is_among(const char *names, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = names; (at = strstr(at, name)); at++)
        if ((at == names || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

/* Adds `change` to each axis that counts from the start. False if one is below `lowest`. */
static bool shift_axes(const tn_ir *ir, const tn_node *node, tn_arg *args, int64_t *room,
                       int32_t change, int32_t lowest)
{
    const tn_op *op = ir->node_op(node);
    const char *names = axes_of(ir, node)->along;
    int32_t rank = ir->value_type(ir->node_value(node, 0))->rank;
    if (result_type(ir, node)->rank > rank)
        rank = result_type(ir, node)->rank;
    const int64_t *end = room + TN_AXES_ROOM;
    for (int32_t i = 0; i < op->param_count; i++) {
        if (!is_among(names, op->params[i]->name))
            continue;
        int64_t *axes = &args[i].i;
        int32_t count = 1;
        if (args[i].kind == TN_ARG_INTS && args[i].count <= end - room) {
            count = args[i].count;
            axes = count > 0 ? memcpy(room, args[i].ints, (size_t)count * sizeof *room) : room;
            args[i].ints = axes;
            room += count;
        } else if (args[i].kind != TN_ARG_INT) {
            return false;
        }
        for (int32_t j = 0; j < count; j++) {
            if ((axes[j] < 0 ? axes[j] + rank : axes[j]) < lowest)
                return false;
            axes[j] += axes[j] < 0 ? 0 : change;
        }
    }
    return true;
}

static tn_status split_along(tn_split *split)
{
    if (!shift_axes(split->ir, split->node, split->args, split->room, -1, 1))
        return TN_UNSUPPORTED;
    for (cursor at = {split->op, split->args, .number = -1}; advance(&at);)
        split->mapped[at.number] = true;
    return TN_OK;
}

static tn_status batch_along(tn_batch *batch)
{
    const tn_op *op = batch->ir->node_op(batch->node);
    if (!shift_axes(batch->ir, batch->node, batch->args, batch->room, 1, 0))
        return TN_UNSUPPORTED;
    for (cursor at = {op, batch->args, .number = -1}; advance(&at);) {
        bool is_operand = op->params[at.param]->kind == TN_ARG_TENSOR;
        if (batch->mapped[at.number] && !is_operand)
            return TN_UNSUPPORTED;
        if (!batch->mapped[at.number] && is_operand)
            TN_TRY(flow_repeat(batch, at.value));
    }
    return tn_batch_finish(batch);
}

static const tn_axes *rules_of(const tn_ir *ir, const tn_node *node)
{
    static const tn_axes none = {.size = sizeof none};
    static const tn_axes broadcast = {.split = split_broadcast, .batch = batch_broadcast};
    static const tn_axes along = {.split = split_along, .batch = batch_along};
    if (!ir->node_result(node, 0))
        return &none;
    const tn_axes *own = axes_of(ir, node);
    if (!own)
        return ir->node_op(node)->flags & TN_OP_ITEMWISE ? &broadcast : &none;
    return own->along ? &along : own;
}

tn_status flow_split_node(tn_split *split)
{
    const tn_axes *rules = rules_of(split->ir, split->node);
    return rules->split ? rules->split(split) : TN_UNSUPPORTED;
}

tn_status flow_batch_node(tn_batch *batch)
{
    const tn_axes *rules = rules_of(batch->ir, batch->node);
    return rules->batch ? rules->batch(batch) : TN_UNSUPPORTED;
}
