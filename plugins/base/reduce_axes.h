/* Reduces a tensor with any strides over any of its axes. */
#ifndef TENON_BASE_REDUCE_AXES_H
#define TENON_BASE_REDUCE_AXES_H

#include <tenon/call.h>

typedef enum base_reduction {
    REDUCE_SUM,
    REDUCE_MEAN,
    REDUCE_PROD,
    REDUCE_MAX,
    REDUCE_MIN,
    REDUCE_LOGSUMEXP
} base_reduction;

static inline bool base_is_extreme(base_reduction kind)
{
    return kind == REDUCE_MAX || kind == REDUCE_MIN;
}

/** Reduces the call's input, which is not empty, over the axes in the mask, into its output.
 *
 * Elements are combined in a balanced tree whose form depends on shapes and strides alone, so the
 * error of a sum grows with the logarithm of its length, and threads do not change the result. */
tn_status base_reduce_axes(tn_call *call, base_reduction kind, uint64_t axes);

#endif
