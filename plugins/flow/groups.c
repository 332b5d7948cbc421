/* The `fuse` pass.
 *
 * A node *passes its items* to a user that takes them one by one. Any other use needs the whole
 * result, and so puts the user a level higher; an op with effects starts a level of its own.
 * Members of one level are grouped if one passes its items to the other, or both read the same
 * ones. No two groups of a level then need each other, so there can be no cycle. */
#include "groups.h"

#include "axes.h"

#include <stdlib.h>

typedef struct search {
    flow_work *work;
    const tn_ir *ir;
    flow_unit *units; /**< In the program's order. */
    flow_unit **order;
    int32_t count;
    flow_unit **by_id; /**< For a node, its unit; for a value, a member that reads its items. */
} search;

static int32_t smaller(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static const tn_view *first_result_type(const tn_ir *ir, const tn_node *node)
{
    return ir->value_type(ir->node_result(node, 0));
}

/* Whether the node can run several times, at another place, with shapes known in advance. */
static bool is_movable(const tn_ir *ir, const tn_node *node)
{
    const tn_op *op = ir->node_op(node);
    if ((ir->node_flags(node) & (TN_OP_EFFECTS | TN_OP_WHOLE)) || ir->node_is_lowered(node) ||
        !ir->node_value(node, 0) || !ir->node_result(node, 0))
        return false;
    for (int32_t i = 0; i < op->param_count; i++)
        if (op->params[i]->kind != TN_ARG_TENSOR && ir->node_args(node)[i].kind == TN_ARG_VALUE)
            return false;
    for (int32_t i = 0; ir->node_value(node, i); i++)
        if (ir->value_type(ir->node_value(node, i))->dtype == TN_NO_DTYPE)
            return false;
    for (int32_t i = 0; ir->node_result(node, i); i++)
        if (ir->value_type(ir->node_result(node, i))->dtype == TN_NO_DTYPE)
            return false;
    return true;
}

/* A map merges with its neighbours if nothing about its items could be taken for broadcasting. */
static bool split_map(const tn_ir *ir, const tn_node *node, bool *mapped)
{
    const tn_arg *attrs = flow_attrs_of(ir, node);
    bool fits = attrs[MAP_REDUCTIONS].count == 0;
    for (int32_t i = 0; fits && i < attrs[MAP_AXES].count; i++) {
        mapped[i] = attrs[MAP_AXES].ints[i] == 0;
        fits = mapped[i] ? ir->value_type(ir->node_value(node, i))->shape[0] > 1
                         : attrs[MAP_AXES].ints[i] == FLOW_SHARED;
    }
    return fits;
}

/* Keeps the item's arguments, some of whose lists are in the callback's room. */
static tn_status keep_args(flow_work *work, const tn_split *split, flow_unit *unit)
{
    int32_t count = split->op ? split->op->param_count : 0;
    int64_t numbers = 0;
    for (int32_t i = 0; i < count; i++)
        numbers += split->args[i].kind == TN_ARG_INTS ? split->args[i].count : 0;
    unit->args = FLOW_NEW(work, tn_arg, count + numbers);
    if (!unit->args)
        return TN_OUT_OF_MEMORY;
    int64_t *room = (int64_t *)(unit->args + count);
    for (int32_t i = 0; i < count; i++) {
        unit->args[i] = split->args[i];
        if (unit->args[i].kind == TN_ARG_INTS && unit->args[i].count > 0) {
            unit->args[i].ints =
                memcpy(room, split->args[i].ints, (size_t)split->args[i].count * sizeof *room);
            room += split->args[i].count;
        }
    }
    return TN_OK;
}

/* Sets `mapped` and the rest, if the node can be in a map. */
static tn_status split_unit(const search *self, flow_unit *unit, bool *mapped)
{
    const tn_ir *ir = self->ir;
    const tn_op *op = ir->node_op(unit->node);
    if (!is_movable(ir, unit->node))
        return TN_OK;
    if (op->flags & TN_OP_REGIONS) {
        if (flow_node_is(ir, unit->node, "flow.map") && split_map(ir, unit->node, mapped))
            unit->mapped = mapped;
        return TN_OK;
    }
    tn_arg args[TN_MAX_PARAMS];
    int64_t room[TN_AXES_ROOM];
    memcpy(args, ir->node_args(unit->node), (size_t)op->param_count * sizeof *args);
    tn_split split = {sizeof split, false, ir,   self->work->runtime, unit->node, mapped,
                      op,           args,  room, .reduction = NULL};
    if (flow_split_node(&split) != TN_OK)
        return TN_OK;
    bool takes_items = false;
    for (int32_t i = 0; ir->node_value(unit->node, i); i++) {
        if (mapped[i] && ir->value_type(ir->node_value(unit->node, i))->rank == 0)
            return TN_OK;
        takes_items |= mapped[i];
    }
    if (!takes_items || (!split.reduction && first_result_type(ir, unit->node)->rank == 0))
        return TN_OK;
    unit->mapped = mapped;
    unit->op = split.op;
    unit->reduction = split.reduction;
    unit->divisor = split.divisor;
    unit->keeps_axis = split.keeps_axis;
    return keep_args(self->work, &split, unit);
}

static flow_unit *maker_of(const search *self, const flow_unit *user, int32_t index)
{
    const tn_node *node = self->ir->value_node(self->ir->node_value(user->node, index));
    return node ? self->by_id[self->ir->node_id(node)] : NULL;
}

/* Whether `user` takes the items of its value `index` one for one, and does not broadcast them. */
static bool reads_items(const search *self, const flow_unit *user, int32_t index)
{
    const tn_ir *ir = self->ir;
    return user->mapped && user->mapped[index] &&
           (user->reduction || ir->value_type(ir->node_value(user->node, index))->shape[0] != 1 ||
            first_result_type(ir, user->node)->shape[0] == 1);
}

static bool passes_items(const search *self, const flow_unit *user, int32_t index)
{
    const flow_unit *maker = maker_of(self, user, index);
    return maker && maker->is_member && !maker->reduction && reads_items(self, user, index);
}

static bool is_work(const search *self, const flow_unit *unit)
{
    return !(self->ir->node_op(unit->node)->flags & TN_OP_VIEW);
}

/* A view costs nothing where it is, and a reduction alone is one pass already. */
static void find_level(const search *self, flow_unit *unit, int32_t floor)
{
    unit->is_member = unit->mapped && is_work(self, unit) && !unit->reduction;
    for (int32_t i = 0; self->ir->node_value(unit->node, i); i++)
        unit->is_member |= passes_items(self, unit, i);
    unit->level = floor;
    for (int32_t i = 0; self->ir->node_value(unit->node, i); i++) {
        const flow_unit *maker = maker_of(self, unit, i);
        int32_t level =
            maker ? maker->level + (maker->is_member && !passes_items(self, unit, i)) : 0;
        unit->level = level > unit->level ? level : unit->level;
    }
}

static tn_status list_units(search *self, const tn_program *program)
{
    const tn_ir *ir = self->ir;
    int64_t values = 0;
    for (const tn_node *node = ir->first(program); node; node = ir->next(node), self->count++)
        values += flow_value_count(ir, node);
    bool *mapped = FLOW_NEW(self->work, bool, values);
    self->units = FLOW_NEW(self->work, flow_unit, self->count);
    self->order = FLOW_NEW(self->work, flow_unit *, self->count);
    self->by_id = FLOW_NEW(self->work, flow_unit *, ir->id_limit(program));
    if (!mapped || !self->units || !self->order || !self->by_id)
        return TN_OUT_OF_MEMORY;

    int32_t floor = 0;
    int32_t highest = 0;
    flow_unit *unit = self->units;
    for (tn_node *node = ir->first(program); node; node = ir->next(node), unit++) {
        int32_t index = (int32_t)(unit - self->units);
        *unit = (flow_unit){.node = node, .leader = unit, .index = index, .wanted = INT32_MAX};
        self->order[index] = self->by_id[ir->node_id(node)] = unit;
        TN_TRY(split_unit(self, unit, mapped));
        mapped += flow_value_count(ir, node);
        if (ir->node_flags(node) & TN_OP_EFFECTS)
            floor = highest + 1;
        find_level(self, unit, floor);
        highest = unit->level > highest ? unit->level : highest;
    }
    for (int32_t ceiling = INT32_MAX; unit-- > self->units;) {
        unit->ceiling = ceiling;
        if (ir->node_flags(unit->node) & TN_OP_EFFECTS)
            ceiling = unit->level - 1;
    }
    return TN_OK;
}

/* The leader of a group is its first member. */
static flow_unit *leader_of(flow_unit *unit)
{
    while (unit->leader != unit)
        unit = unit->leader = unit->leader->leader;
    return unit;
}

static void join(flow_unit *a, flow_unit *b)
{
    if (a->level != b->level)
        return;
    a = leader_of(a);
    b = leader_of(b);
    (a < b ? b : a)->leader = a < b ? a : b;
}

/* In a level, what is in no group comes first, since a group may need it. */
static int by_level(const void *left, const void *right)
{
    const flow_unit *a = *(flow_unit *const *)left;
    const flow_unit *b = *(flow_unit *const *)right;
    if (a->level != b->level)
        return a->level - b->level;
    if (a->is_member != b->is_member)
        return a->is_member - b->is_member;
    return a->leader != b->leader ? a->leader->index - b->leader->index : a->index - b->index;
}

static void sort_by_level(const search *self)
{
    for (flow_unit *unit = self->units; unit < self->units + self->count; unit++)
        unit->leader = leader_of(unit);
    qsort((void *)self->order, (size_t)self->count, sizeof(flow_unit *), by_level);
}

static void join_makers(const search *self)
{
    for (flow_unit *unit = self->units; unit < self->units + self->count; unit++)
        for (int32_t i = 0; self->ir->node_value(unit->node, i); i++)
            if (passes_items(self, unit, i))
                join(unit, maker_of(self, unit, i));
    sort_by_level(self);
}

/* The units are sorted, so each level's readers of a value meet one after another. */
static void join_fellow_readers(const search *self)
{
    for (int32_t at = 0; at < self->count; at++) {
        flow_unit *unit = self->order[at];
        for (int32_t i = 0; unit->is_member && self->ir->node_value(unit->node, i); i++) {
            if (!reads_items(self, unit, i))
                continue;
            flow_unit **reader =
                &self->by_id[self->ir->value_id(self->ir->node_value(unit->node, i))];
            if (*reader)
                join(unit, *reader);
            *reader = unit;
        }
    }
    sort_by_level(self);
}

/* Where the group that ends just before `end` starts in the order. */
static int32_t group_start(const search *self, int32_t end)
{
    int32_t start = end - 1;
    while (start > 0 && self->order[start - 1]->leader == self->order[start]->leader)
        start--;
    return start;
}

/* Lifts a group to the level of one that wants its items, if nothing needs its results sooner. */
static void lift_groups(const search *self)
{
    for (int32_t end = self->count, start; end > 0; end = start) {
        start = group_start(self, end);
        flow_unit *leader = self->order[start];
        int32_t level = leader->wanted <= leader->ceiling && leader->wanted < INT32_MAX
                            ? leader->wanted
                            : leader->level;
        for (int32_t at = start; at < end; at++) {
            flow_unit *unit = self->order[at];
            unit->level = level;
            for (int32_t i = 0; self->ir->node_value(unit->node, i); i++) {
                flow_unit *maker = maker_of(self, unit, i);
                if (!maker || !maker->is_member || maker->leader == leader)
                    continue;
                if (passes_items(self, unit, i))
                    maker->leader->wanted = smaller(maker->leader->wanted, level);
                else
                    maker->leader->ceiling = smaller(maker->leader->ceiling, level - 1);
            }
        }
    }
}

static bool is_worth_a_map(const search *self, int32_t start, int32_t end)
{
    int32_t passes = 0;
    bool may_be_large = false;
    for (int32_t at = start; at < end && self->order[at]->is_member; at++) {
        passes += is_work(self, self->order[at]);
        may_be_large |=
            flow_bytes(first_result_type(self->ir, self->order[at]->node)) > FLOW_SMALL_BYTES;
    }
    return passes > 1 && may_be_large;
}

/* Returns whether any group is left. */
static bool dissolve_small_groups(const search *self)
{
    bool found = false;
    for (int32_t end = self->count, start; end > 0; end = start) {
        start = group_start(self, end);
        bool stays = is_worth_a_map(self, start, end);
        found |= stays;
        for (int32_t at = start; !stays && at < end; at++)
            self->order[at]->leader = self->order[at];
    }
    return found;
}

/* A group runs where its first check of values stood, so that failures keep their order where they
 * can; or else where its last member did. What it needs moves up with it. */
static void find_positions(const search *self)
{
    for (int32_t at = 0; at < self->count; at++) {
        self->order[at]->rank = at;
        self->order[at]->position = INT32_MAX;
    }
    for (int32_t end = self->count, start; end > 0; end = start) {
        start = group_start(self, end);
        int32_t position = self->order[end - 1]->index;
        for (int32_t at = start; at < end; at++) {
            const flow_unit *unit = self->order[at];
            position = smaller(position, unit->position);
            if (is_work(self, unit) && (self->ir->node_flags(unit->node) & TN_OP_CHECKS))
                position = smaller(position, unit->index);
        }
        for (int32_t at = start; at < end; at++) {
            flow_unit *unit = self->order[at];
            unit->position = position;
            for (int32_t i = 0; self->ir->node_value(unit->node, i); i++) {
                flow_unit *maker = maker_of(self, unit, i);
                if (maker)
                    maker->position = smaller(maker->position, position);
            }
        }
    }
}

static int by_position(const void *left, const void *right)
{
    const flow_unit *a = *(flow_unit *const *)left;
    const flow_unit *b = *(flow_unit *const *)right;
    return a->position != b->position ? a->position - b->position : a->rank - b->rank;
}

static tn_status move_into_order(const search *self, tn_pass *pass)
{
    int32_t last_check = -1;
    for (int32_t at = 0; at < self->count; at++) {
        const flow_unit *unit = self->order[at];
        TN_TRY(self->ir->move(unit->node, NULL, pass->error));
        if (self->ir->node_flags(unit->node) & TN_OP_CHECKS) {
            pass->reordered_checks |= unit->index < last_check;
            last_check = unit->index;
        }
    }
    return TN_OK;
}

/* Groups have their items on first axes, so a map that is to join one takes views that do. */
static tn_status put_items_first(flow_work *work, tn_program *program, tn_node *map)
{
    const tn_ir *ir = work->ir;
    tn_arg args[1 + MAP_ATTRS];
    memcpy(args, ir->node_args(map), sizeof args);
    int32_t count = args[0].count;
    tn_value **values = FLOW_NEW(work, tn_value *, count);
    int64_t *axes = FLOW_NEW(work, int64_t, count);
    if (!values || !axes)
        return TN_OUT_OF_MEMORY;
    bool changed = false;
    for (int32_t i = 0; i < count; i++) {
        int64_t axis = args[1 + MAP_AXES].ints[i];
        values[i] = args[0].values[i];
        axes[i] = axis == FLOW_SHARED ? FLOW_SHARED : 0;
        changed |= axis > 0;
        TN_TRY(flow_bring_to_front(work, program, map, map, &values[i], axis));
    }
    args[0] = tn_arg_values(values, count);
    args[1 + MAP_AXES] = tn_arg_ints(axes, count);
    return changed ? flow_replace_node(work, program, map, args) : TN_OK;
}

static tn_status fuse(flow_work *work, tn_pass *pass)
{
    for (tn_node *node = pass->ir->first(pass->program); node; node = pass->ir->next(node))
        if (flow_node_is(pass->ir, node, "flow.map") && is_movable(pass->ir, node))
            TN_TRY(put_items_first(work, pass->program, node));
    search self = {.work = work, .ir = pass->ir};
    TN_TRY(list_units(&self, pass->program));
    join_makers(&self);
    lift_groups(&self);
    join_makers(&self);
    join_fellow_readers(&self);
    if (!dissolve_small_groups(&self))
        return TN_OK;
    find_positions(&self);
    qsort((void *)self.order, (size_t)self.count, sizeof(flow_unit *), by_position);
    TN_TRY(move_into_order(&self, pass));

    flow_outliner outliner = {.work = work, .pass = pass};
    for (int32_t start = 0, end = 0; start < self.count; start = end) {
        while (end < self.count && self.order[end]->leader == self.order[start]->leader)
            end++;
        if (end - start > 1)
            TN_TRY(flow_outline(&outliner, self.order + start, end - start));
    }
    return TN_OK;
}

tn_status flow_fuse(tn_pass *pass)
{
    if (pass->device.type != TN_CPU || pass->depth == TN_MAX_NESTING)
        return TN_OK;
    flow_work work = flow_work_for_pass(pass);
    tn_status status = fuse(&work, pass);
    flow_work_free(&work);
    return status;
}
