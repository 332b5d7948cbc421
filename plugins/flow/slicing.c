/* How many items go in a slice of a map. */
#include "axes.h"
#include "batch.h"
#include "map.h"

enum {
    /** Of a slice's largest tensor: several fit in the second-level cache, and each op's work
     * outweighs the cost of starting it. */
    SLICE_BYTES = 64 * 1024,
    /** Kernels that put an item in each SIMD lane want this many, and multiples of it... */
    LANES = 16,
    /** ...of items up to this size. Larger ones have kernels that work within one item. */
    MOST_LANE_BYTES = 32 * 1024,
    /** A shared matrix is packed or factored anew for each slice, so a slice must be this many
     * times its size. */
    REUSE = 4,
    /** What a loop scans or stacks passes through the cache a step at a time, so only memory limits
     * it. */
    MOST_STEPS_BYTES = 8 << 20,
};

/* Sizes are in bytes, for one item. */
typedef struct survey {
    const tn_ir *ir;
    int64_t widest;
    int64_t widest_in_loop;
    int64_t shared_matrix;
    bool wants_lanes;
} survey;

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* That many times `type`, up to a size beyond any slice's; 0 if it is unknown. */
static int64_t times(int64_t count, const tn_view *type)
{
    enum { HUGE_BYTES = 1 << 30 };
    int64_t bytes = flow_bytes(type);
    if (bytes == INT64_MAX || count < 0)
        return 0;
    return count > 0 && bytes > HUGE_BYTES / count ? HUGE_BYTES : count * bytes;
}

/* Whether the op is one of small matrices or vectors, and the item has too few to fill lanes. */
static bool wants_lanes(const tn_ir *ir, const tn_node *node, int64_t repeats)
{
    const tn_op *op = ir->node_op(node);
    if (!(op->flags & TN_OP_ITEMWISE) || op->dim_count == 0 || !ir->node_result(node, 0))
        return false;
    tn_view batch = *ir->value_type(ir->node_result(node, 0));
    batch.rank = (int32_t)larger(batch.rank - op->results[0]->rank, 0);
    batch.dtype = TN_U8;
    return times(repeats, &batch) < LANES;
}

static void survey_node(survey *self, const tn_node *node, int64_t repeats, bool in_loop);

/* Within a region, everything is taken to be mapped. */
static void survey_regions(survey *self, const tn_node *node, int64_t repeats, bool in_loop)
{
    const tn_ir *ir = self->ir;
    const tn_arg *args = ir->node_args(node);
    if (flow_node_is(ir, node, "flow.map")) {
        const tn_arg *axes = &flow_attrs_of(ir, node)[MAP_AXES];
        int64_t extent = 1;
        for (int32_t i = 0; i < axes->count; i++)
            if (axes->ints[i] != FLOW_SHARED)
                extent = larger(extent, ir->value_type(args[0].values[i])->shape[axes->ints[i]]);
        repeats = times(repeats, &(tn_view){.rank = 1, .dtype = TN_U8, .shape = &extent});
    } else {
        in_loop |= !flow_node_is(ir, node, "flow.cond");
    }
    for (int32_t i = 0; i < ir->node_op(node)->param_count; i++)
        if (args[i].kind == TN_ARG_REGION)
            for (const tn_node *inner = ir->first(args[i].region); inner; inner = ir->next(inner))
                survey_node(self, inner, repeats, in_loop);
}

static void survey_node(survey *self, const tn_node *node, int64_t repeats, bool in_loop)
{
    const tn_ir *ir = self->ir;
    uint32_t flags = ir->node_op(node)->flags;
    if (flags & (TN_OP_VIEW | TN_OP_CONSTANT))
        return;
    for (int32_t i = 0; ir->node_result(node, i); i++) {
        int64_t bytes = times(repeats, ir->value_type(ir->node_result(node, i)));
        self->widest = larger(self->widest, bytes);
        if (in_loop)
            self->widest_in_loop = larger(self->widest_in_loop, larger(bytes, 1));
    }
    self->wants_lanes |= wants_lanes(ir, node, repeats);
    if (flags & TN_OP_REGIONS)
        survey_regions(self, node, repeats, in_loop);
}

static void survey_body(survey *self, const tn_program *body, const bool *mapped_by_id)
{
    const tn_ir *ir = self->ir;
    for (const tn_node *node = ir->first(body); node; node = ir->next(node)) {
        bool is_mapped = false;
        int64_t shared = 0;
        for (int32_t i = 0; ir->node_value(node, i); i++) {
            const tn_value *value = ir->node_value(node, i);
            if (mapped_by_id[ir->value_id(value)])
                is_mapped = true;
            else if (ir->value_type(value)->rank >= 2)
                shared = larger(shared, times(1, ir->value_type(value)));
        }
        if (!is_mapped)
            continue;
        survey_node(self, node, 1, false);
        if (!(flow_axes_flags(ir, node) & TN_AXES_PICKS) &&
            !(ir->node_op(node)->flags & TN_OP_REGIONS))
            self->shared_matrix = larger(self->shared_matrix, shared);
    }
}

tn_status flow_choose_slicing(flow_work *work, const flow_map *map, flow_slicing *out_slicing)
{
    survey found = {.ir = work->ir, .widest = 1};
    bool *mapped_by_id;
    TN_TRY(flow_find_mapped(work, map->body, map->mapped, NULL, &mapped_by_id));
    survey_body(&found, map->body, mapped_by_id);
    bool has_loop = found.widest_in_loop > 0;
    for (int32_t i = 0; i < map->count && !has_loop; i++)
        if (map->mapped[i])
            found.widest =
                larger(found.widest, times(1, work->ir->value_type(work->ir->input(map->body, i))));

    int64_t bytes = has_loop ? found.widest_in_loop : found.widest;
    int64_t step = SLICE_BYTES / bytes;
    if (found.wants_lanes && bytes <= MOST_LANE_BYTES)
        step = larger(step, LANES);
    if (found.shared_matrix > found.widest)
        step = larger(step, REUSE * found.shared_matrix / bytes);
    if (has_loop && step > MOST_STEPS_BYTES / found.widest)
        step = MOST_STEPS_BYTES / found.widest;
    if (step > LANES)
        step -= step % LANES;
    if (!has_loop && map->extent <= FLOW_SMALL_BYTES / bytes)
        step = map->extent;
    *out_slicing = (flow_slicing){larger(step, 1), found.widest, has_loop};
    return TN_OK;
}
