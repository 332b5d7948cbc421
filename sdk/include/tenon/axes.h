/* The interface "tenon.axes": how an op treats a leading axis of independent items.
 *
 * With it, an op joins the maps that grouping makes, and runs on a whole slice of items at once
 * inside a map. An op whose results all start with `...` has it from its schema. Any other op that
 * lacks it stays outside groups, and inside a `vmap` is called once for each item.
 *
 * A node's *values* are those among its arguments, in order, with each member of a list. ABI 1.1.
 */
#ifndef TENON_AXES_H
#define TENON_AXES_H

#include <tenon/interface.h>

/** Version 1. */
#define TN_AXES "tenon.axes"

/** From a batch to one item: what `node` does for each index of its results' first axis. */
typedef struct tn_split {
    uint32_t size;
    /** For `reduction`: whether the node's result keeps that axis, with a size of 1. */
    bool keeps_axis;
    const tn_ir *ir;
    tn_runtime *runtime;
    const tn_node *node;
    /** For each value: whether an item takes one index of its first axis, and not all of it. That
     * axis may have a size of 1 that broadcasts. Each starts as false. */
    bool *mapped;
    /** What one item does. They start as the node's own, whose values must stay where they are. A
     * NULL `op` means that the item is just that of the first value. */
    const tn_op *op;
    tn_arg *args;
    int64_t *room; /**< TN_AXES_ROOM integers, for new lists in `args`. */
    /** If the node's one result combines the items' results: the op that does so. It takes
     * `(x, int[] axis)`, keeps the dtype, and gives the same however its work is bracketed. */
    const tn_op *reduction;
    double divisor; /**< If not 0, what `reduction` gives is then divided by it. */
} tn_split;

/** From one item to a batch: what `node` does, for `extent` items at once. */
typedef struct tn_batch {
    uint32_t size;
    const tn_ir *ir;
    tn_runtime *runtime;
    const tn_node *node; /**< Its types are those of one item. */
    const bool *mapped;  /**< For each value: whether it has a first axis of items. Some has. */
    int64_t extent;
    tn_program *program; /**< Where the ops for the batch go, at the end. */
    tn_arg *args;  /**< The node's, with values of `program`. The callback may change them, and the
                      members of their lists. */
    int64_t *room; /**< As in tn_split. */
    tn_value **results; /**< To set: one for each of the node's, with the items first. */
    tn_error *error;
} tn_batch;

enum { TN_AXES_ROOM = 4 * TN_MAX_RANK };

enum {
    /** It may be a `reduction`, and so may be named among a map's `reductions`. */
    TN_AXES_COMBINES = 1U << 0U,
    /** An item reads only a part of what the items share, so a large operand needs no large slice.
     */
    TN_AXES_PICKS = 1U << 1U,
};

/** Either `along` or the callbacks. Each of those may be NULL, and returns TN_UNSUPPORTED for a
 * node that it cannot do. */
typedef struct tn_axes {
    uint32_t size;
    uint32_t flags; /**< TN_AXES_* */
    /** For an op that works along some axes of all its operands, and treats the axes before those
     * as items: the names of the `int` and `int[]` attributes that give them, between spaces. A
     * negative axis counts from the end. */
    const char *along;
    tn_status (*split)(tn_split *split);
    tn_status (*batch)(tn_batch *batch);
} tn_axes;

/** Attaches a tn_axes that has static storage to the op called `op_name`. */
#define TN_ADD_AXES(registrar, op_name, axes)                                                      \
    TN_ADD_INTERFACE(registrar, .version = 1, .op = (op_name), .name = TN_AXES, .table = (axes))

/** Appends a use of the node's own op, with `batch->args`, and takes its results as the batch's. */
static inline tn_status tn_batch_finish(tn_batch *batch)
{
    const tn_op *op = batch->ir->node_op(batch->node);
    tn_node *added;
    TN_TRY(batch->ir->insert_like(batch->program, NULL, batch->node, op, batch->args,
                                  op->param_count, &added, batch->error));
    for (int32_t index = 0; batch->ir->node_result(batch->node, index); index++)
        batch->results[index] = batch->ir->node_result(added, index);
    return TN_OK;
}

/** Replaces `*value` with the result of the op called `name` on it, and on `argument`. */
static inline tn_status tn_batch_apply(tn_batch *batch, const char *name, tn_value **value,
                                       tn_arg argument)
{
    const tn_arg args[] = {tn_arg_value(*value), argument};
    tn_place place = {NULL, 0, 0};
    tn_node *added;
    if (batch->node)
        place = batch->ir->node_place(batch->node);
    TN_TRY(batch->ir->insert_at(batch->program, NULL, place,
                                batch->ir->find_op(batch->runtime, name), args, 2, &added,
                                batch->error));
    *value = batch->ir->node_result(added, 0);
    return TN_OK;
}

/** Gives the mapped `*value` that many axes of size 1, after that of its items. */
static inline tn_status tn_batch_pad(tn_batch *batch, tn_value **value, int32_t count)
{
    int64_t axes[TN_MAX_RANK];
    for (int32_t index = 0; index < count; index++)
        axes[index] = 1 + index;
    return count > 0 ? tn_batch_apply(batch, "base.expand_dims", value, tn_arg_ints(axes, count))
                     : (tn_status)TN_OK;
}

#endif
