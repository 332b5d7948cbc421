/* The op flow.map: its checks and its results' types. */
#include "map.h"

#include "batch.h"

#include <inttypes.h>

enum { NO_ITEMS = -3, MISMATCH = -4 };

/* How many items two operands make together. */
static int64_t join_extents(int64_t a, int64_t b, bool broadcasts)
{
    if (a == MISMATCH || b == MISMATCH)
        return MISMATCH;
    if (a == b || b == NO_ITEMS)
        return a;
    if (a == NO_ITEMS || (broadcasts && a == 1))
        return b;
    if ((broadcasts && b == 1) || b == TN_UNKNOWN_DIM)
        return a;
    return a == TN_UNKNOWN_DIM ? b : MISMATCH;
}

static tn_status put_axis_first(flow_work *work, const tn_view *operand, int64_t first,
                                tn_view *out_view)
{
    TN_TRY(flow_stack_type(work, FLOW_NO_AXIS, operand, out_view));
    for (int32_t axis = 0; axis < operand->rank; axis++) {
        int64_t from = axis == 0 ? first : axis <= first ? axis - 1 : axis;
        out_view->shape[axis] = operand->shape[from];
        if (operand->strides)
            out_view->strides[axis] = operand->strides[from];
    }
    return TN_OK;
}

static tn_status describe_operands(flow_work *work, const tn_view *operands, flow_map *map,
                                   tn_view *items)
{
    const tn_arg *axes = &map->attrs[MAP_AXES];
    bool broadcasts = map->attrs[MAP_BROADCASTS].i;
    if (axes->count != map->count)
        return flow_fail(work, "'axes' must have an entry for each of the %d operands", map->count);
    for (int32_t i = 0; i < map->count; i++) {
        int64_t axis = axes->ints[i];
        if (axis < FLOW_SHARED || axis >= operands[i].rank)
            return flow_fail(work, "operand %d is %s, and has no axis %" PRId64, i,
                             flow_type_text(&operands[i]).text, axis);
        map->mapped[i] = axis != FLOW_SHARED;
        TN_TRY(put_axis_first(work, &operands[i], map->mapped[i] ? axis : 0, &map->operands[i]));
        items[i] = map->mapped[i] ? flow_item_of(&map->operands[i]) : map->operands[i];
        if (!map->mapped[i])
            continue;
        int64_t joined = join_extents(map->extent, operands[i].shape[axis], broadcasts);
        if (joined == MISMATCH && !broadcasts)
            return flow_fail(work, "it has %" PRId64 " items, but operand %d is %s", map->extent, i,
                             flow_type_text(&operands[i]).text);
        map->extent = joined == MISMATCH ? map->extent : joined;
    }
    return map->extent == NO_ITEMS ? flow_fail(work, "some operand must have an axis") : TN_OK;
}

/* The ops themselves, on whole operands, say best what does not broadcast. */
static tn_status explain_mismatch(flow_work *work, const flow_map *map)
{
    tn_program *whole;
    tn_status status =
        flow_batch_map(work, map->body, map->attrs, map->operands, map->extent, &whole, NULL);
    if (status != TN_OK && status != TN_UNSUPPORTED)
        return status;
    return flow_fail(work, "the operands have numbers of items that do not broadcast");
}

/* In a group, a result has as many items as the operands that it comes from. */
static tn_status trace_extents(flow_work *work, flow_map *map)
{
    const tn_ir *ir = work->ir;
    int64_t *by_id = FLOW_NEW(work, int64_t, ir->id_limit(map->body));
    if (!by_id)
        return TN_OUT_OF_MEMORY;
    for (int32_t i = 0; i < map->count; i++)
        by_id[ir->value_id(ir->input(map->body, i))] =
            map->mapped[i] ? map->operands[i].shape[0] : NO_ITEMS;
    for (const tn_node *node = ir->first(map->body); node; node = ir->next(node)) {
        int64_t extent = NO_ITEMS;
        for (int32_t i = 0; ir->node_value(node, i); i++)
            extent = join_extents(extent, by_id[ir->value_id(ir->node_value(node, i))], true);
        if (extent == MISMATCH)
            return explain_mismatch(work, map);
        for (int32_t i = 0; ir->node_result(node, i); i++)
            by_id[ir->value_id(ir->node_result(node, i))] = extent;
    }
    for (int32_t i = 0; ir->output(map->body, i); i++) {
        int64_t extent = by_id[ir->value_id(ir->output(map->body, i))];
        map->result_extents[i] = extent == NO_ITEMS ? map->extent : extent;
    }
    return TN_OK;
}

tn_status flow_describe_map(flow_work *work, const tn_arg *attrs, const tn_view *operands,
                            int32_t count, flow_map *out_map)
{
    int32_t result_count = flow_output_count(work->ir, attrs[MAP_BODY].region);
    *out_map = (flow_map){.attrs = attrs,
                          .operands = FLOW_NEW(work, tn_view, count),
                          .mapped = FLOW_NEW(work, bool, count),
                          .count = count,
                          .extent = NO_ITEMS,
                          .result_extents = FLOW_NEW(work, int64_t, result_count)};
    tn_view *items = FLOW_NEW(work, tn_view, count);
    if (!out_map->operands || !out_map->mapped || !out_map->result_extents || !items)
        return TN_OUT_OF_MEMORY;
    if (attrs[MAP_REDUCTIONS].count != 0 && attrs[MAP_REDUCTIONS].count != result_count)
        return flow_fail(work, "'reductions' must have an entry for each of the %d results",
                         result_count);
    TN_TRY(describe_operands(work, operands, out_map, items));
    TN_TRY(flow_specialize(work, attrs[MAP_BODY].region, "body", items, count, &out_map->body));
    if (attrs[MAP_BROADCASTS].i)
        return trace_extents(work, out_map);
    for (int32_t i = 0; i < result_count; i++)
        out_map->result_extents[i] = out_map->extent;
    return TN_OK;
}

bool flow_is_one_node(const tn_ir *ir, const tn_program *body)
{
    const tn_node *node = ir->first(body);
    if (!node || node != ir->last(body))
        return false;
    for (int32_t i = 0; ir->input(body, i) || ir->node_value(node, i); i++)
        if (ir->input(body, i) != ir->node_value(node, i))
            return false;
    for (int32_t i = 0; ir->output(body, i) || ir->node_result(node, i); i++)
        if (ir->output(body, i) != ir->node_result(node, i))
            return false;
    return true;
}

/* Slices are combined by the same op again, so it must give the type that it takes. */
static tn_status check_reduction(flow_work *work, const char *name, const tn_view *item)
{
    tn_view stacked;
    tn_program *trial;
    tn_value **value;
    TN_TRY(flow_stack_type(work, TN_UNKNOWN_DIM, item, &stacked));
    TN_TRY(flow_start_program(work, &stacked, 1, &trial, &value));
    TN_TRY(flow_apply(work, trial, NULL, NULL, name, value, tn_arg_ints((int64_t[]){0}, 1)));
    const tn_node *node = work->ir->last(trial);
    const tn_axes *axes = work->ir->find_interface(node, TN_AXES, 1);
    if (axes && (axes->flags & TN_AXES_COMBINES) &&
        flow_types_agree(work->ir->value_type(*value), item))
        return TN_OK;
    return flow_fail(work, "%s cannot combine items of %s", name, flow_type_text(item).text);
}

static tn_status infer(tn_call *call, flow_work *work)
{
    flow_map map;
    TN_TRY(flow_describe_map(work, call->attrs, call->inputs, call->input_count, &map));
    if (call->attrs[MAP_BROADCASTS].i && (flow_program_flags(work->ir, map.body) & TN_OP_EFFECTS))
        return flow_fail(work, "with 'broadcasts', the body can have no effects");
    for (int32_t i = 0; work->ir->output(map.body, i); i++) {
        const tn_view *item = flow_output_type(work->ir, map.body, i);
        const char *reduction = flow_reduction_of(call->attrs, i);
        if (reduction)
            TN_TRY(check_reduction(work, reduction, item));
        TN_TRY(flow_declare(call, work, i, reduction ? FLOW_NO_AXIS : map.result_extents[i], item));
    }
    return TN_OK;
}

tn_status flow_infer_map(tn_call *call)
{
    return flow_infer(call, infer);
}
