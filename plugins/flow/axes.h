/* Asks any op how it treats a leading axis of items: through its "tenon.axes", or its schema. */
#ifndef FLOW_AXES_H
#define FLOW_AXES_H

#include "work.h"

/** Its op's TN_AXES_* flags. */
uint32_t flow_axes_flags(const tn_ir *ir, const tn_node *node);

/* As the callbacks of tn_axes. */
tn_status flow_split_node(tn_split *split);
tn_status flow_batch_node(tn_batch *batch);

/** Gives `*value` a first axis of `batch->extent` items that are all the same. */
tn_status flow_repeat(tn_batch *batch, tn_value **value);

#endif
