/* What a map is, for operands of given types, and the ways of running one. */
#ifndef FLOW_MAP_H
#define FLOW_MAP_H

#include "ops.h"

typedef struct flow_map {
    const tn_arg *attrs;
    const tn_program *body; /**< For the items' types. */
    tn_view *operands;      /**< Each with its mapped axis first. */
    bool *mapped;
    int32_t count;
    int64_t extent;
    /** For each result, the items that it comes from. With `broadcasts`, that may be fewer. */
    int64_t *result_extents;
} flow_map;

/** Checks a map's attributes against its operands. */
tn_status flow_describe_map(flow_work *work, const tn_arg *attrs, const tn_view *operands,
                            int32_t count, flow_map *out_map);

/** Whether `body` is as a leaf's is: one node, whose values and results are its inputs and outputs.
 */
bool flow_is_one_node(const tn_ir *ir, const tn_program *body);

/** How a map is best cut up. It depends on shapes alone, never on the threads. */
typedef struct flow_slicing {
    int64_t step;       /**< Items in a slice. */
    int64_t item_bytes; /**< Of the largest tensor that one item needs. */
    bool has_loop;
} flow_slicing;

tn_status flow_choose_slicing(flow_work *work, const flow_map *map, flow_slicing *out_slicing);

/** Runs a leaf that is a flow.while or a flow.cond, on the items that are active in it. */
typedef struct flow_active flow_active;
tn_status flow_prepare_active(flow_work *work, const flow_map *map, flow_active **out_active);

/** A failure is in the work's error, but has the wrong index of an item. */
tn_status flow_run_active(tn_call *call, flow_active *self);

#endif
