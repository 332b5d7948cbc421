/* Lists of axes that several operands share, merged wherever all of them allow it, so that a
 * kernel's loops are few and long.
 *
 * An axis is a struct of the caller's, of int64_t alone: its size, and then a stride for each
 * operand. A stride that no operand uses is 0. ABI 1.1. */
#ifndef TENON_STRIDES_H
#define TENON_STRIDES_H

#include <string.h>
#include <tenon/types.h>

/** Whether a step along `outer` takes every operand just past the end of `inner`, so that one loop
 * can walk both. An axis has `bytes`. */
static inline bool tn_axis_continues(const void *outer, const void *inner, size_t bytes)
{
    const int64_t *far = (const int64_t *)outer;
    const int64_t *near = (const int64_t *)inner;
    for (size_t i = 1; i < bytes / sizeof(int64_t); i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): loses the fields. */
        if (far[i] != near[0] * near[i])
            return false;
    }
    return true;
}

static inline int32_t tn_axes_append(void *axes, int32_t rank, const void *axis, size_t bytes,
                                     bool is_inner)
{
    int64_t size = *(const int64_t *)axis;
    char *end = (char *)axes + (size_t)rank * bytes;
    if (size == 1)
        return rank;
    if (rank > 0) {
        int64_t *last = (int64_t *)(void *)(end - bytes);
        if (is_inner ? tn_axis_continues(last, axis, bytes)
                     : tn_axis_continues(axis, last, bytes)) {
            size *= *last;
            if (is_inner)
                memcpy(last, axis, bytes);
            *last = size;
            return rank;
        }
    }
    memcpy(end, axis, bytes);
    return rank + 1;
}

/** Adds `*axis` to the `rank` axes of an array whose outermost is first, and gives their new count.
 * It is dropped if its size is 1, and merged with the last if it can be. */
#define TN_APPEND_INNER_AXIS(axes, rank, axis)                                                     \
    tn_axes_append(axes, rank, axis, sizeof *(axes), true)

/** The same, for an array whose innermost axis is first. */
#define TN_APPEND_OUTER_AXIS(axes, rank, axis)                                                     \
    tn_axes_append(axes, rank, axis, sizeof *(axes), false)

#endif
