/* Runs a loop or a branch whose items go their own ways, on just those that are active.
 *
 * The active items are kept together at the front of dense buffers. Their number is rounded up to a
 * power of two, so that there are few plans, and the rest of that repeats an active item. So an
 * item that has finished, or that takes the other branch, never fails and never keeps a loop going.
 */
#include "map.h"

enum { BUCKETS = 64 };

/* The rows of one operand or result, for all the items. */
typedef struct rows {
    tn_view view; /**< Its first size is that of the plan in hand. */
    int64_t bytes;
} rows;

struct flow_active {
    flow_work *work;
    const flow_map *map;
    const tn_node *node;
    bool is_loop;
    int32_t result_count;
    bool *varies; /**< For each operand: it is mapped, or a carry. */
    rows *inputs; /**< Of the regions, if they vary. */
    rows *outputs;
    tn_view *views; /**< What a plan is given. */
    const tn_plan *plans[2][BUCKETS];
};

static char *row(const rows *all, int64_t index)
{
    return (char *)all->view.data + index * all->bytes;
}

static void copy_row(char *to, const char *from, int64_t bytes)
{
    if (bytes == sizeof(double))
        memcpy(to, from, sizeof(double));
    else if (bytes > 0)
        memcpy(to, from, (size_t)bytes);
}

static tn_status describe_rows(const flow_active *self, const tn_value *item, rows *out_rows)
{
    const tn_view *type = self->work->ir->value_type(item);
    out_rows->bytes = flow_bytes(type);
    TN_TRY(flow_stack_type(self->work, self->map->extent, type, &out_rows->view));
    out_rows->view.device = (tn_device){TN_CPU, 0};
    return TN_OK;
}

tn_status flow_prepare_active(flow_work *work, const flow_map *map, flow_active **out_active)
{
    const tn_ir *ir = work->ir;
    flow_active *self = *out_active = FLOW_NEW(work, flow_active, 1);
    if (!self)
        return TN_OUT_OF_MEMORY;
    self->work = work;
    self->map = map;
    self->node = ir->first(map->body);
    self->is_loop = flow_node_is(ir, self->node, "flow.while");
    self->result_count = flow_result_count(ir, self->node);
    self->varies = FLOW_NEW(work, bool, map->count);
    self->inputs = FLOW_NEW(work, rows, map->count);
    self->outputs = FLOW_NEW(work, rows, self->result_count);
    self->views = FLOW_NEW(work, tn_view, map->count + self->result_count + 1);
    if (!self->varies || !self->inputs || !self->outputs || !self->views)
        return TN_OUT_OF_MEMORY;
    for (int32_t i = 0; i < map->count; i++) {
        self->varies[i] = map->mapped[i] || (self->is_loop ? i < self->result_count : i == 0);
        if (self->varies[i])
            TN_TRY(describe_rows(self, ir->input(map->body, i), &self->inputs[i]));
    }
    for (int32_t i = 0; i < self->result_count; i++)
        TN_TRY(describe_rows(self, ir->output(map->body, i), &self->outputs[i]));
    return TN_OK;
}

/* A region, with an input for each of the node's values: a branch ignores the predicate. */
static tn_status widen(flow_work *work, const flow_active *self, const tn_program *region,
                       tn_program **out_body)
{
    const tn_ir *ir = work->ir;
    int32_t count = flow_output_count(ir, region);
    tn_view *types = FLOW_NEW(work, tn_view, self->map->count);
    tn_value **outputs = FLOW_NEW(work, tn_value *, count);
    if (!types || !outputs)
        return TN_OUT_OF_MEMORY;
    for (int32_t i = 0; i < self->map->count; i++)
        types[i] = *ir->value_type(ir->input(self->map->body, i));
    tn_value **inputs;
    TN_TRY(flow_start_program(work, types, self->map->count, out_body, &inputs));
    TN_TRY(ir->append(*out_body, region, NULL, inputs + !self->is_loop, outputs, work->error));
    for (int32_t i = 0; i < count; i++)
        TN_TRY(ir->add_output(*out_body, outputs[i], work->error));
    return TN_OK;
}

/* A map of one region, over the inputs in `self->views`. */
static tn_status plan_region(flow_work *work, const flow_active *self, int32_t region,
                             const tn_plan **out_plan)
{
    const tn_ir *ir = work->ir;
    int32_t count = self->map->count;
    int64_t *axes = FLOW_NEW(work, int64_t, count);
    if (!axes)
        return TN_OUT_OF_MEMORY;
    for (int32_t i = 0; i < count; i++)
        axes[i] = self->varies[i] ? 0 : FLOW_SHARED;
    tn_program *body;
    tn_program *program;
    tn_value **inputs;
    tn_node *map;
    TN_TRY(widen(work, self, flow_attrs_of(ir, self->node)[region].region, &body));
    TN_TRY(flow_start_program(work, self->views, count, &program, &inputs));
    tn_arg args[] = {tn_arg_values(inputs, count), tn_arg_region(body), tn_arg_ints(axes, count)};
    TN_TRY(ir->insert_at(program, NULL, ir->node_place(self->node),
                         ir->find_op(work->runtime, "flow.map"), args, 3, &map, work->error));
    for (int32_t i = 0; ir->node_result(map, i); i++)
        TN_TRY(ir->add_output(program, ir->node_result(map, i), work->error));
    return flow_plan(self->work, program, (tn_device){TN_CPU, 0}, "", out_plan);
}

static int32_t bucket_of(int64_t count)
{
    return count == 1 ? 0 : 64 - __builtin_clzll((uint64_t)count - 1);
}

static int64_t padded(const flow_active *self, int64_t count)
{
    int64_t size = (int64_t)1 << bucket_of(count);
    return size < self->map->extent ? size : self->map->extent;
}

static void pad(const flow_active *self, int64_t count)
{
    for (int32_t i = 0; i < self->map->count; i++)
        for (int64_t index = count; self->varies[i] && index < padded(self, count); index++)
            copy_row(row(&self->inputs[i], index), row(&self->inputs[i], 0), self->inputs[i].bytes);
}

/* Runs a region on `count` active items and their padding. */
static tn_status run_region(tn_call *call, flow_active *self, int32_t region, int64_t count,
                            rows *outputs, int32_t output_count)
{
    tn_view *views = self->views;
    for (int32_t i = 0; i < self->map->count; i++) {
        views[i] = self->varies[i] ? self->inputs[i].view : self->map->operands[i];
        if (self->varies[i])
            views[i].shape[0] = padded(self, count);
    }
    for (int32_t i = 0; i < output_count; i++) {
        outputs[i].view.shape[0] = padded(self, count);
        views[self->map->count + i] = outputs[i].view;
    }
    const tn_plan **plan = &self->plans[region][bucket_of(count)];
    if (!*plan) {
        flow_work brief = flow_work_beside(self->work);
        tn_status status = plan_region(&brief, self, region, plan);
        flow_work_free(&brief);
        TN_TRY(status);
    }
    return self->work->runner->run(call, -1, *plan, views, views + self->map->count,
                                   self->work->error);
}

static tn_status fail(const flow_active *self, tn_status status)
{
    flow_fail(self->work, status == TN_CANCELLED ? "cancelled" : "out of memory");
    return self->work->error->code = status;
}

static tn_status take_room(tn_call *call, const flow_active *self, rows *all)
{
    all->view.shape[0] = self->map->extent;
    all->view.data = tn_workspace(call, flow_bytes(&all->view));
    return all->view.data ? TN_OK : fail(self, TN_OUT_OF_MEMORY);
}

/* Copies operand `index` for every item, also if they share it. */
static tn_status take_operand(tn_call *call, const flow_active *self, int32_t index, rows *all)
{
    tn_view from = self->map->operands[index];
    int64_t strides[TN_MAX_RANK] = {0};
    TN_TRY(take_room(call, self, all));
    if (!self->map->mapped[index]) {
        memcpy(strides + 1, from.strides, (size_t)from.rank * sizeof *strides);
        from.rank++;
        from.shape = all->view.shape;
        from.strides = strides;
    }
    tn_status status = tn_copy(call, &all->view, &from);
    return status == TN_OK ? TN_OK : fail(self, status);
}

static void hand_over(const tn_call *call, const rows *results, int64_t index, int64_t item)
{
    for (int32_t i = 0; i < call->output_count; i++)
        if (results[i].bytes > 0)
            copy_row(tn_output(call, i, item), row(&results[i], index), results[i].bytes);
}

/* Hands over the items that have finished, and moves the last active ones into their places. */
static int64_t retire(const tn_call *call, const flow_active *self, const char *goes_on,
                      int64_t *items, int64_t count)
{
    for (int64_t index = count - 1; index >= 0; index--) {
        if (goes_on[index])
            continue;
        hand_over(call, self->inputs, index, items[index]);
        items[index] = items[--count];
        for (int32_t i = 0; index < count && i < self->map->count; i++)
            if (self->varies[i])
                copy_row(row(&self->inputs[i], index), row(&self->inputs[i], count),
                         self->inputs[i].bytes);
    }
    return count;
}

static tn_status run_loop(tn_call *call, flow_active *self, int64_t *items)
{
    int64_t count = self->map->extent;
    rows verdicts = {{NULL, {TN_CPU, 0}, 1, TN_BOOL, (int64_t[]){0}, (int64_t[]){1}, 0}, 1};
    TN_TRY(take_room(call, self, &verdicts));
    for (int32_t i = 0; i < self->map->count; i++)
        if (self->varies[i])
            TN_TRY(take_operand(call, self, i, &self->inputs[i]));
    for (int64_t index = 0; index < count; index++)
        items[index] = index;
    for (;;) {
        TN_TRY(run_region(call, self, WHILE_CONDITION, count, &verdicts, 1));
        if (memchr(verdicts.view.data, 0, (size_t)count)) {
            count = retire(call, self, verdicts.view.data, items, count);
            if (count == 0)
                return TN_OK;
            pad(self, count);
        }
        TN_TRY(run_region(call, self, WHILE_BODY, count, self->outputs, self->result_count));
        for (int32_t i = 0; i < self->result_count; i++) {
            void *used = self->inputs[i].view.data;
            self->inputs[i].view.data = self->outputs[i].view.data;
            self->outputs[i].view.data = used;
        }
    }
}

/* `all` has each operand that varies, for every item. */
static tn_status run_branch(tn_call *call, flow_active *self, int32_t region, char *const *all,
                            int64_t *items)
{
    int64_t count = 0;
    for (int64_t item = 0; item < self->map->extent; item++) {
        items[count] = item;
        count += (all[0][item] != 0) == (region == COND_ON_TRUE);
    }
    if (count == 0)
        return TN_OK;
    for (int32_t i = 0; i < self->map->count; i++) {
        const rows *to = &self->inputs[i];
        for (int64_t index = 0; self->varies[i] && index < count; index++)
            copy_row(row(to, index), all[i] + items[index] * to->bytes, to->bytes);
    }
    pad(self, count);
    TN_TRY(run_region(call, self, region, count, self->outputs, self->result_count));
    for (int64_t index = 0; index < count; index++)
        hand_over(call, self->outputs, index, items[index]);
    return TN_OK;
}

static tn_status run_branches(tn_call *call, flow_active *self, int64_t *items)
{
    char **all = tn_workspace(call, self->map->count * (int64_t)sizeof *all);
    if (!all)
        return fail(self, TN_OUT_OF_MEMORY);
    for (int32_t i = 0; i < self->map->count; i++) {
        if (!self->varies[i])
            continue;
        TN_TRY(take_operand(call, self, i, &self->inputs[i]));
        all[i] = self->inputs[i].view.data;
        TN_TRY(take_room(call, self, &self->inputs[i]));
    }
    TN_TRY(run_branch(call, self, COND_ON_TRUE, all, items));
    return run_branch(call, self, COND_ON_FALSE, all, items);
}

tn_status flow_run_active(tn_call *call, flow_active *self)
{
    int64_t *items = tn_workspace(call, self->map->extent * (int64_t)sizeof *items);
    if (!items)
        return fail(self, TN_OUT_OF_MEMORY);
    for (int32_t i = 0; i < self->result_count; i++)
        TN_TRY(take_room(call, self, &self->outputs[i]));
    return self->is_loop ? run_loop(call, self, items) : run_branches(call, self, items);
}
