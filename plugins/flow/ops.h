/* The plugin's ops and passes. */
#ifndef FLOW_OPS_H
#define FLOW_OPS_H

#include "work.h"

/* The attributes of each op, as a call has them. Among a node's arguments they come after its list
 * of operands, and those of a cond after its predicate too. */
enum { MAP_BODY, MAP_AXES, MAP_REDUCTIONS, MAP_BROADCASTS, MAP_ATTRS };
enum { SCAN_BODY, SCAN_CARRIES, SCAN_SCANNED, SCAN_LENGTH, SCAN_REVERSE };
enum { WHILE_CONDITION, WHILE_BODY, WHILE_CARRIES };
enum { COND_ON_TRUE, COND_ON_FALSE };

/** In a map's `axes`: every item gets the whole operand. */
enum { FLOW_SHARED = -1 };

/** Tensors of up to this size stay in the cache without being sliced. */
enum { FLOW_SMALL_BYTES = 128 * 1024 };

static inline const tn_arg *flow_attrs_of(const tn_ir *ir, const tn_node *node)
{
    return ir->node_args(node) + ir->node_op(node)->operand_count;
}

/** What each kernel's prepared state starts with. */
typedef struct flow_prepared {
    flow_work work;
    tn_error error;
} flow_prepared;

/** For a `prepare`: makes a zeroed state of `size` bytes, and has `fill` fill it in. */
tn_status flow_prepare(tn_call *call, size_t size, tn_status (*fill)(tn_call *call, void *state));

/** For an `infer`: runs it with work that lasts as long. */
tn_status flow_infer(tn_call *call, tn_status (*infer)(tn_call *call, flow_work *work));

/** For such an `infer`: declares result `index` as `count` of `item`; see flow_stack_type. */
tn_status flow_declare(tn_call *call, flow_work *work, int32_t index, int64_t count,
                       const tn_view *item);

tn_status flow_infer_map(tn_call *call);
tn_status flow_prepare_map(tn_call *call);
tn_status flow_run_map(tn_call *call);

tn_status flow_infer_scan(tn_call *call);
tn_status flow_prepare_scan(tn_call *call);
tn_status flow_run_scan(tn_call *call);

tn_status flow_infer_while(tn_call *call);
tn_status flow_prepare_while(tn_call *call);
tn_status flow_run_while(tn_call *call);

tn_status flow_infer_cond(tn_call *call);
tn_status flow_prepare_cond(tn_call *call);
tn_status flow_run_cond(tn_call *call);

tn_status flow_prune(tn_pass *pass);
tn_status flow_hoist(tn_pass *pass);
tn_status flow_fuse(tn_pass *pass);

#endif
