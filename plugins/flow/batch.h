/* Batching: turns a program for one item into one for many, whose ops use their ordinary kernels.
 *
 * A value that differs between items is *mapped*, and gets a first axis for them. The others stay
 * as they are, and are computed once. A node that has no batched form becomes a *leaf*: a map of
 * just that node, which runs it item by item, or if it is a loop or a branch, on the active items.
 */
#ifndef FLOW_BATCH_H
#define FLOW_BATCH_H

#include "ops.h"

typedef struct flow_batcher {
    flow_work *work;
    tn_program *program; /**< Where the batched ops go. */
    int64_t extent;
    int32_t leaves; /**< That it has put there. */
} flow_batcher;

/** Some values of the batcher's program, and which of them are mapped. */
typedef struct flow_values {
    tn_value **values;
    bool *mapped;
    int32_t count;
} flow_values;

tn_status flow_new_values(flow_work *work, int32_t count, flow_values *out_values);

/** Appends the batched form of `body`, which has no effects. TN_UNSUPPORTED, with no message, means
 * that an item has a size which depends on values, so that items cannot lie side by side. */
tn_status flow_batch_body(flow_batcher *self, const tn_program *body, const flow_values *inputs,
                          flow_values *out_outputs);

/** Makes value `index` mapped, if it is not. `model` gives the place for a message. */
tn_status flow_make_mapped(flow_batcher *self, const tn_node *model, flow_values *list,
                           int32_t index);

/** Sets, for each output of `body`, whether it depends on an input that is `mapped`. With
 * `out_by_id`, it also gives that for every value. */
tn_status flow_find_mapped(flow_work *work, const tn_program *body, const bool *mapped,
                           bool *outputs, bool **out_by_id);

/** Makes a program for a whole map: it takes the operands, each with its mapped axis first, and
 * gives the results. `attrs` are the map's. `out_leaves` may be NULL. */
tn_status flow_batch_map(flow_work *work, const tn_program *body, const tn_arg *attrs,
                         const tn_view *types, int64_t extent, tn_program **out_program,
                         int32_t *out_leaves);

/** For flow_batch_body: does one of this plugin's ops, or returns TN_UNSUPPORTED for a leaf. */
tn_status flow_batch_regions(flow_batcher *self, const tn_node *node, flow_values *operands,
                             flow_values *results);

/** The name of the op that combines a map's result `index`; NULL if it is stacked. */
static inline const char *flow_reduction_of(const tn_arg *attrs, int32_t index)
{
    const tn_arg *names = &attrs[MAP_REDUCTIONS];
    return index < names->count && names->strs[index][0] ? names->strs[index] : NULL;
}

#endif
