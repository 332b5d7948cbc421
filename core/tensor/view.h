/* Arithmetic on views. */
#ifndef TENON_TENSOR_VIEW_H
#define TENON_TENSOR_VIEW_H

#include "support/arena.h"

#include <tenon/dtype.h>
#include <tenon/host/tensor.h>

/** Checks the dtype, the rank, and that the size in bytes cannot overflow whichever dimensions are
 * multiplied. A dimension may be as low as `lowest`: 0, or TN_UNKNOWN_DIM. */
TN_NODISCARD tn_status tn_type_check(tn_dtype dtype, int32_t rank, const int64_t *shape,
                                     int64_t lowest, tn_error *error);

/** Whether two types could be those of one tensor: an unknown dimension agrees with any. */
bool tn_types_agree(const tn_view *a, const tn_view *b);

/** How far the data is from being aligned for its dtype. On the CPU, a complex one needs only its
 * parts' alignment. */
static inline uintptr_t tn_misalignment(const tn_view *view)
{
    tn_dtype unit = view->device.type > TN_CPU ? view->dtype : tn_dtype_real(view->dtype);
    return (uintptr_t)view->data & (uintptr_t)(tn_dtype_size(unit) - 1);
}

/** Whether a kernel that was set up for `a` serves for `b`. */
static inline bool tn_same_layout(const tn_view *a, const tn_view *b)
{
    bool same =
        a->dtype == b->dtype && a->rank == b->rank && tn_misalignment(a) == tn_misalignment(b);
    for (int32_t axis = 0; same && axis < a->rank; axis++)
        same = a->shape[axis] == b->shape[axis] && a->strides[axis] == b->strides[axis];
    return same;
}

static inline void tn_dense_strides(int32_t rank, const int64_t *shape, int64_t *strides)
{
    int64_t stride = 1;
    for (int32_t axis = rank - 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride *= shape[axis] > 1 ? shape[axis] : 1;
    }
}

/** Gives the view a shape and strides of its own; dense ones if it has none. Returns false when out
 * of memory. */
bool tn_view_own(tn_view *view, tn_arena *arena);

typedef struct tn_span {
    uintptr_t begin;
    uintptr_t end;
} tn_span;

/** The memory that a view reaches; {0, 0} if it is empty. */
tn_span tn_view_span(const tn_view *view);

/** Whether the spans of memory that two views reach have a byte in common. */
bool tn_views_overlap(const tn_view *a, const tn_view *b);

/** Whether their elements do, as those of interleaved views do not. Strides that no slicing gives
 * can make that too hard to find out, and the answer is then no. */
bool tn_views_share_memory(const tn_view *a, const tn_view *b);

#endif
