#include "batch.h"

#include <tenon/strides.h>

/* Whether the op has the attribute at `index`, and it is true. */
static bool option(const tn_call *call, int32_t index)
{
    return index < call->op->attr_count && call->attrs[index].i;
}

enum { UPPER, TRANSPOSE_A, UNIT_DIAGONAL, LEFT_SIDE };

static bool on_right_side(const tn_call *call)
{
    return call->op->attr_count > LEFT_SIDE && !option(call, LEFT_SIDE);
}

static la_operand describe_operand(const tn_call *call, const la_recipe *recipe, la_role role,
                                   const tn_view *view, int32_t batch_rank)
{
    bool has_rows = on_right_side(call) || recipe->sums_points;
    int64_t rows = view->rank > batch_rank ? view->shape[batch_rank] : 1;
    int64_t columns = view->rank > batch_rank + 1 ? view->shape[batch_rank + 1] : 1;
    la_matrix item = {NULL, rows, columns, columns, 1};
    if ((role == LA_TRIANGLE && option(call, UPPER)) || (role == LA_COLUMNS && has_rows))
        item = la_transposed(&item);
    return (la_operand){role, item, tn_dtype_size(view->dtype)};
}

static void describe_operands(la_batch *batch, const tn_call *call, int32_t batch_rank)
{
    for (int32_t track = 0; track < LA_ITEM; track++) {
        la_role role = track < LA_FIRST_OUTPUT ? batch->recipe->inputs[track]
                                               : batch->recipe->outputs[track - LA_FIRST_OUTPUT];
        if (role == LA_ABSENT)
            continue;
        batch->operands[track] =
            describe_operand(call, batch->recipe, role, la_view_of(call, track), batch_rank);
        if (role == LA_COLUMNS)
            batch->k = batch->operands[track].item.columns;
    }
    batch->n = batch->operands[batch->recipe->matrix].item.rows;
}

static void collect_axes(la_batch *batch, const tn_call *call, int32_t batch_rank)
{
    int64_t items = 1;
    for (int32_t index = batch_rank - 1; index >= 0; index--) {
        la_axis axis = {.length = call->outputs[0].shape[index], .strides[LA_ITEM] = items};
        items *= axis.length;
        for (int32_t track = 0; track < LA_ITEM; track++)
            if (batch->operands[track].role != LA_ABSENT)
                axis.strides[track] = la_view_of(call, track)->strides[index];
        batch->axis_count = TN_APPEND_OUTER_AXIS(batch->axes, batch->axis_count, &axis);
    }
}

void la_batch_describe(la_batch *batch, const tn_call *call, const la_recipe *recipe)
{
    int32_t batch_rank = call->inputs[recipe->matrix].rank - 2;
    batch->recipe = recipe;
    describe_operands(batch, call, batch_rank);
    collect_axes(batch, call, batch_rank);
    batch->upper = option(call, UPPER);
    batch->transposed = batch->upper ^ option(call, TRANSPOSE_A) ^ on_right_side(call);
    batch->unit_diagonal = option(call, UNIT_DIAGONAL);
    batch->hollow = batch->n == 0 || (batch->k == 0 && recipe->inputs[1] == LA_COLUMNS);
}
