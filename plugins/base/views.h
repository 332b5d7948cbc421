/* Which elements `slice` and `take` pick, for the ops that change those elements. */
#ifndef TENON_BASE_VIEWS_H
#define TENON_BASE_VIEWS_H

#include <tenon/call.h>

typedef struct base_layout {
    int32_t rank;
    int64_t shape[TN_MAX_RANK];
    int64_t strides[TN_MAX_RANK];
    int64_t offset;
} base_layout;

/** Describes the slice of `x` that the call's attributes give. `out` starts as zeros. */
tn_status base_describe_slice(tn_call *call, const tn_view *x, base_layout *out);

/** Sets the rank and the shape of what the call's second operand takes from its first, along the
 * axis in its first attribute. `out->shape` has room for any rank. */
tn_status base_taken_shape(tn_call *call, tn_view *out);

#endif
