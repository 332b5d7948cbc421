/* The kernel of flow.map: runs a plan of the batched body on one slice of the items after another,
 * so that what lies between its ops stays in the cache.
 *
 * Slices of one item need no batching. That serves effects, sizes that depend on values, and large
 * items, whose own first axis is then grouped in turn. */
#include "batch.h"
#include "map.h"

#include <inttypes.h>

enum {
    TASK_BYTES = 512 * 1024,
    /** Of the slices' partial results. Past that, they are combined in rounds. */
    PARTIAL_BYTES = 4 << 20,
    LEAST_ROUND = 16,
    /** Of a tensor, in a run that is made only to word a failure. */
    MOST_EXPLAINING_BYTES = 256 << 20,
    /** A smaller shared operand is not worth making dense for all slices at once. */
    DENSE_BYTES = 4096,
};

/* What one thread has to itself. */
typedef struct lane {
    tn_view *views;   /**< A slice's inputs, and then its outputs. */
    tn_view *stacked; /**< The same, for a batched plan; its first sizes are the slice's. */
    int64_t failed;   /**< The first slice that it saw fail; or INT64_MAX. */
    tn_error error;
} lane;

typedef struct runner {
    flow_prepared base;
    flow_map map;
    tn_arg attrs[MAP_ATTRS];
    flow_slicing slicing;
    int64_t slice_count;
    bool is_leaf;    /**< Batching the body gives just this map again. */
    bool is_batched; /**< Otherwise a slice is one item. */
    bool in_order;   /**< On the caller's thread. */
    flow_active *active;

    /* Those that are needed; the last two may be made to explain a failure. */
    const tn_plan *full;
    const tn_plan *rest;
    const tn_plan *combining;
    const tn_plan *item;
    const tn_plan *whole;

    tn_view *sources;  /**< The operands, and then the results or their partial results. */
    tn_view *partials; /**< The inputs of `combining`, and then its outputs. */
    int32_t partial_count;
    int64_t round_rows;  /**< Partial results that there is room for. */
    int64_t round_first; /**< The slice that goes in row 0 of those. */
    int64_t task_first;  /**< The slice that is item 0 of the loop in hand. */
    lane *lanes;
} runner;

static int32_t view_count(const tn_call *call)
{
    return call->input_count + call->output_count;
}

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Preparing */

/* The plan for `length` items; TN_UNSUPPORTED if they cannot be batched. */
static tn_status plan_batch(const tn_call *call, runner *self, int64_t length,
                            const tn_plan **out_plan)
{
    const flow_map *map = &self->map;
    flow_work brief = flow_work_beside(&self->base.work);
    tn_view *types = FLOW_NEW(&brief, tn_view, map->count);
    tn_status status = types ? TN_OK : TN_OUT_OF_MEMORY;
    for (int32_t i = 0; status == TN_OK && i < map->count; i++) {
        status = flow_stack_type(&brief, FLOW_NO_AXIS, &map->operands[i], &types[i]);
        if (status == TN_OK && map->mapped[i] && types[i].shape[0] == map->extent)
            types[i].shape[0] = length;
    }
    tn_program *program;
    int32_t leaves = 0;
    if (status == TN_OK)
        status = flow_batch_map(&brief, map->body, map->attrs, types, length, &program, &leaves);
    self->is_leaf = leaves > 0 && flow_is_one_node(brief.ir, map->body) && !self->partial_count &&
                    !map->attrs[MAP_BROADCASTS].i;
    if (status == TN_OK && out_plan)
        status = flow_plan(&self->base.work, program, call->device, "cse,dce,chain", out_plan);
    flow_work_free(&brief);
    return status;
}

static tn_status plan_item(const tn_call *call, runner *self)
{
    return flow_plan(&self->base.work, self->map.body, call->device, "fuse,chain", &self->item);
}

static tn_status plan_combining(const tn_call *call, runner *self)
{
    flow_work *work = &self->base.work;
    int64_t row_bytes = 1;
    self->partials = FLOW_NEW(work, tn_view, 2 * self->partial_count);
    if (!self->partials)
        return TN_OUT_OF_MEMORY;
    for (int32_t i = 0, used = 0; i < call->output_count; i++) {
        if (!flow_reduction_of(call->attrs, i))
            continue;
        TN_TRY(flow_stack_type(work, TN_UNKNOWN_DIM, &call->outputs[i], &self->partials[used++]));
        row_bytes += smaller(flow_bytes(&call->outputs[i]), PARTIAL_BYTES);
    }
    int64_t rows = PARTIAL_BYTES / row_bytes;
    self->round_rows = smaller(self->slice_count, rows > LEAST_ROUND ? rows : LEAST_ROUND);

    tn_program *program;
    tn_value **values;
    TN_TRY(flow_start_program(work, self->partials, self->partial_count, &program, &values));
    for (int32_t i = 0; i < call->output_count; i++) {
        if (!flow_reduction_of(call->attrs, i))
            continue;
        TN_TRY(flow_apply(work, program, NULL, NULL, flow_reduction_of(call->attrs, i), values,
                          tn_arg_ints((int64_t[]){0}, 1)));
        TN_TRY(work->ir->add_output(program, *values++, work->error));
    }
    return flow_plan(work, program, call->device, "", &self->combining);
}

static tn_status make_lanes(const tn_call *call, runner *self)
{
    flow_work *work = &self->base.work;
    self->sources = FLOW_NEW(work, tn_view, view_count(call));
    self->lanes = FLOW_NEW(work, lane, call->thread_count);
    if (!self->sources || !self->lanes)
        return TN_OUT_OF_MEMORY;
    for (lane *own = self->lanes; own < self->lanes + call->thread_count; own++) {
        own->views = FLOW_NEW(work, tn_view, view_count(call));
        own->stacked = FLOW_NEW(work, tn_view, view_count(call));
        if (!own->views || !own->stacked)
            return TN_OUT_OF_MEMORY;
        for (int32_t i = 0; i < view_count(call); i++) {
            const tn_view *type = i < call->input_count ? &self->map.operands[i]
                                                        : &call->outputs[i - call->input_count];
            TN_TRY(flow_stack_type(work, FLOW_NO_AXIS, type, &own->stacked[i]));
        }
    }
    return TN_OK;
}

/* Whether every operand and result has all the items, or is an operand that broadcasts. */
static bool can_slice(const tn_call *call, const flow_map *map)
{
    bool fits = call->device.type == TN_CPU;
    for (int32_t i = 0; i < call->output_count; i++)
        fits &= map->result_extents[i] == map->extent;
    for (int32_t i = 0; i < map->count; i++)
        if (map->mapped[i])
            fits &= map->operands[i].shape[0] == map->extent || map->operands[i].shape[0] == 1;
    return fits;
}

static bool has_active_items(const tn_call *call, const runner *self)
{
    const tn_ir *ir = self->base.work.ir;
    const tn_node *node = ir->first(self->map.body);
    return call->device.type == TN_CPU && !(ir->node_flags(node) & TN_OP_EFFECTS) &&
           (flow_node_is(ir, node, "flow.while") || flow_node_is(ir, node, "flow.cond"));
}

/* Decides between batched slices and single items. Batching all of them also finds, in the words
 * of the op, any mismatch that single items would hide. */
static tn_status choose_way(const tn_call *call, runner *self)
{
    const flow_map *map = &self->map;
    uint32_t flags = flow_program_flags(self->base.work.ir, map->body);
    self->in_order = (flags & (TN_OP_EFFECTS | TN_OP_WHOLE)) || call->device.type != TN_CPU;
    TN_TRY(flow_choose_slicing(&self->base.work, map, &self->slicing));
    tn_status status =
        flags & TN_OP_EFFECTS ? TN_UNSUPPORTED : plan_batch(call, self, map->extent, NULL);
    if (status != TN_OK && status != TN_UNSUPPORTED)
        return status;

    bool is_sliced = can_slice(call, map) && !(flags & TN_OP_WHOLE) && map->extent > 0;
    if (!is_sliced)
        self->slicing.step = map->extent;
    self->is_batched = status == TN_OK && (!is_sliced || self->slicing.step > 1) &&
                       (!self->is_leaf || has_active_items(call, self));
    if (self->is_batched)
        return TN_OK;
    self->slicing.step = 1;
    for (int32_t i = 0; i < call->output_count; i++)
        if (map->result_extents[i] != map->extent || (map->extent == 0 && self->partial_count))
            return flow_fail(&self->base.work, "its items cannot be run one by one");
    return TN_OK;
}

static tn_status fill(tn_call *call, void *state)
{
    runner *self = state;
    flow_work *work = &self->base.work;
    const flow_map *map = &self->map;
    memcpy(self->attrs, call->attrs, sizeof self->attrs);
    TN_TRY(flow_describe_map(work, self->attrs, call->inputs, call->input_count, &self->map));
    for (int32_t i = 0; i < call->output_count; i++)
        self->partial_count += flow_reduction_of(call->attrs, i) != NULL;
    if (map->extent == 0 && !self->partial_count && !call->attrs[MAP_BROADCASTS].i)
        return TN_OK;
    TN_TRY(choose_way(call, self));
    TN_TRY(make_lanes(call, self));

    int64_t step = self->slicing.step;
    if (self->is_batched && step >= map->extent) {
        self->slice_count = 1;
        if (self->is_leaf)
            return flow_prepare_active(work, map, &self->active);
        return plan_batch(call, self, map->extent, &self->whole);
    }
    self->slice_count = map->extent / step + (map->extent % step > 0);
    if (self->partial_count > 0)
        TN_TRY(plan_combining(call, self));
    if (!self->is_batched)
        return plan_item(call, self);
    TN_TRY(plan_batch(call, self, step, &self->full));
    return map->extent % step > 0 ? plan_batch(call, self, map->extent % step, &self->rest) : TN_OK;
}

tn_status flow_prepare_map(tn_call *call)
{
    return flow_prepare(call, sizeof(runner), fill);
}

/* Running */

/* Points a lane at `length` items from `first`, or if that is 0, at just that item. Partial results
 * go to `row`. */
static void locate(const tn_call *call, lane *own, int64_t first, int64_t length, int64_t row)
{
    const runner *self = call->prepared;
    for (int32_t i = 0; i < view_count(call); i++) {
        const tn_view *source = &self->sources[i];
        bool is_input = i < call->input_count;
        bool is_partial = !is_input && flow_reduction_of(call->attrs, i - call->input_count);
        own->views[i] = *source;
        if (is_input && !self->map.mapped[i])
            continue;
        bool broadcasts = is_input && source->shape[0] == 1;
        if (length == 0 || is_partial) {
            own->views[i] = flow_item_of(source);
        } else if (!broadcasts) {
            own->views[i].shape = own->stacked[i].shape;
            own->views[i].shape[0] = length;
        }
        if (source->data)
            own->views[i].data = tn_view_item(source, is_partial ? row : broadcasts ? 0 : first);
    }
}

static tn_status run_slices(void *data, int64_t begin, int64_t end, int32_t thread)
{
    tn_call *call = data;
    const runner *self = call->prepared;
    lane *own = &self->lanes[thread < 0 ? 0 : thread];
    int64_t step = self->slicing.step;
    for (int64_t slice = self->task_first + begin; slice < self->task_first + end; slice++) {
        int64_t length = self->is_batched ? smaller(step, self->map.extent - slice * step) : 0;
        const tn_plan *plan = length == 0 ? self->item : length == step ? self->full : self->rest;
        locate(call, own, slice * step, length, slice - self->round_first);
        tn_status status = tn_poll(call);
        if (status != TN_OK)
            return status;
        status = self->base.work.runner->run(call, thread, plan, own->views,
                                             own->views + call->input_count, &own->error);
        if (status != TN_OK) {
            own->failed = slice;
            return status;
        }
    }
    return TN_OK;
}

/* A few large slices would leave threads idle, so their ops get the threads instead. */
static tn_status run_round(tn_call *call, int64_t first, int64_t count)
{
    runner *self = call->prepared;
    int64_t bytes = self->slicing.step * self->slicing.item_bytes;
    bool are_few = self->slice_count < 4 * (int64_t)call->thread_count;
    self->task_first = first;
    if (self->in_order || (are_few && bytes > TASK_BYTES && !self->slicing.has_loop))
        return run_slices(call, 0, count, -1);
    int64_t grain = self->slicing.has_loop ? 1 : smaller(TASK_BYTES / bytes + 1, 64);
    return tn_parallel_for(call, count, grain, run_slices, call);
}

/* Combines `rows` partial results into the results. With `again`, those are the next round's first.
 */
static tn_status combine(tn_call *call, int64_t rows, bool again)
{
    runner *self = call->prepared;
    const tn_runner *host = self->base.work.runner;
    tn_view *results = self->partials + self->partial_count;
    for (int32_t i = 0; i < self->partial_count; i++)
        self->partials[i].shape[0] = rows;
    if (host->run(call, -1, self->combining, self->partials, results, &self->base.error) != TN_OK)
        return host->forward(call, &self->base.error);
    for (int32_t i = 0; again && i < self->partial_count; i++) {
        tn_view row = flow_item_of(&self->partials[i]);
        TN_TRY(tn_copy(call, &row, &results[i]));
    }
    return TN_OK;
}

static bool is_worth_making_dense(const tn_view *operand)
{
    for (int32_t axis = 0; axis < operand->rank; axis++)
        if (operand->strides[axis] == 0 && operand->shape[axis] > 1)
            return false;
    return flow_bytes(operand) > DENSE_BYTES && !tn_view_is_dense(operand);
}

static tn_status find_sources(tn_call *call)
{
    runner *self = call->prepared;
    for (int32_t i = 0; i < call->input_count; i++) {
        tn_view *source = &self->sources[i];
        self->map.operands[i].data = call->inputs[i].data;
        *source = self->map.operands[i];
        if (self->map.mapped[i] || self->slice_count == 1 || !is_worth_making_dense(source))
            continue;
        *source = self->lanes->stacked[i];
        source->data = tn_workspace(call, flow_bytes(source));
        TN_TRY(source->data ? tn_copy(call, source, &call->inputs[i]) : TN_OUT_OF_MEMORY);
    }
    for (int32_t i = 0, used = 0; i < call->output_count; i++) {
        self->sources[call->input_count + i] = call->outputs[i];
        if (!self->combining || !flow_reduction_of(call->attrs, i))
            continue;
        tn_view *partial = &self->partials[used];
        partial->shape[0] = self->round_rows;
        partial->data = tn_workspace(call, flow_bytes(partial));
        if (!partial->data)
            return TN_OUT_OF_MEMORY;
        self->sources[call->input_count + i] = *partial;
        self->partials[self->partial_count + used++] = call->outputs[i];
    }
    return TN_OK;
}

static tn_status run_whole(tn_call *call)
{
    runner *self = call->prepared;
    if (!self->whole)
        TN_TRY(plan_batch(call, self, self->map.extent, &self->whole));
    return self->base.work.runner->run(call, -1, self->whole, self->map.operands, call->outputs,
                                       &self->base.error);
}

/* Runs items one by one from `first`, up to the first that fails. */
static tn_status find_failing_item(tn_call *call, int64_t first, int64_t end)
{
    runner *self = call->prepared;
    if (!self->item)
        TN_TRY(plan_item(call, self));
    for (int64_t item = first; item < end; item++) {
        tn_view *views = self->lanes->views;
        locate(call, self->lanes, item, 0, 0);
        tn_status status = self->base.work.runner->run(
            call, -1, self->item, views, views + call->input_count, &self->base.error);
        if (status != TN_OK) {
            flow_add_to_message(&self->base.error, ", for item [%" PRId64 "] of the map", item);
            return status;
        }
    }
    return TN_OK;
}

/* A slice's failure counts items from the slice's start, and an earlier op may fail on a later
 * slice. Running the body whole finds the failure that the same ops have without a map. */
static tn_status explain(tn_call *call, int64_t slice, tn_error *cause)
{
    runner *self = call->prepared;
    const flow_map *map = &self->map;
    const tn_runner *host = self->base.work.runner;
    if (cause->code == TN_CANCELLED || cause->code == TN_OUT_OF_MEMORY)
        return host->forward(call, cause);
    bool is_group = map->attrs[MAP_BROADCASTS].i;
    if (!self->is_batched && !is_group) {
        flow_add_to_message(cause, ", for item [%" PRId64 "] of the map", slice);
        return host->forward(call, cause);
    }
    bool can_afford = is_group || map->extent <= MOST_EXPLAINING_BYTES / self->slicing.item_bytes;
    tn_status status = can_afford && !self->is_leaf ? run_whole(call) : TN_UNSUPPORTED;
    int64_t first = slice * self->slicing.step;
    if (status == TN_UNSUPPORTED || status == TN_OUT_OF_MEMORY)
        status = find_failing_item(call, first, smaller(first + self->slicing.step, map->extent));
    return host->forward(call, status == TN_OK ? cause : &self->base.error);
}

static tn_status explain_first(tn_call *call, tn_status status)
{
    const runner *self = call->prepared;
    lane *first = self->lanes;
    for (lane *own = first; own < self->lanes + call->thread_count; own++)
        first = own->failed < first->failed ? own : first;
    return first->failed < INT64_MAX ? explain(call, first->failed, &first->error) : status;
}

tn_status flow_run_map(tn_call *call)
{
    runner *self = call->prepared;
    if (self->slice_count == 0)
        return TN_OK;
    TN_TRY(find_sources(call));
    if (self->active) {
        if (flow_run_active(call, self->active) == TN_OK)
            return TN_OK;
        self->lanes->error = self->base.error;
        return explain(call, 0, &self->lanes->error);
    }
    if (self->is_batched && self->slice_count == 1)
        return run_whole(call) == TN_OK ? TN_OK
                                        : self->base.work.runner->forward(call, &self->base.error);

    for (int32_t thread = 0; thread < call->thread_count; thread++)
        self->lanes[thread].failed = INT64_MAX;
    int64_t rows = self->combining ? self->round_rows : self->slice_count;
    for (int64_t done = 0; done < self->slice_count;) {
        self->round_first = done > 0 ? done - 1 : 0;
        int64_t end = smaller(self->round_first + rows, self->slice_count);
        tn_status status = run_round(call, done, end - done);
        if (status != TN_OK)
            return explain_first(call, status);
        done = end;
        if (self->combining)
            TN_TRY(combine(call, end - self->round_first, done < self->slice_count));
    }
    return TN_OK;
}
