#include "tensor/view.h"

#include "support/error.h"

#include <stdlib.h>

tn_status tn_type_check(tn_dtype dtype, int32_t rank, const int64_t *shape, int64_t lowest,
                        tn_error *error)
{
    if (!tn_dtype_name(dtype))
        return tn_error_set(error, TN_TYPE_ERROR, "%#x is not a dtype that Tenon has", dtype);
    if (rank < 0 || rank > TN_MAX_RANK)
        return tn_error_set(error, TN_INVALID, "the rank is %d, but must be from 0 to %d", rank,
                            TN_MAX_RANK);
    int64_t bytes = 2 * tn_dtype_size(dtype);
    for (int32_t axis = 0; axis < rank; axis++) {
        if (shape[axis] < lowest)
            return tn_error_set(error, TN_INVALID, "dimension %d is %jd, which is negative", axis,
                                (intmax_t)shape[axis]);
        if (shape[axis] > 0 && __builtin_mul_overflow(bytes, shape[axis], &bytes))
            return tn_error_set(error, TN_INVALID, "the shape %s is too large",
                                tn_shape_format(rank, shape).text);
    }
    return TN_OK;
}

bool tn_types_agree(const tn_view *a, const tn_view *b)
{
    bool agree = a->dtype == b->dtype && a->rank == b->rank;
    for (int32_t axis = 0; agree && axis < a->rank; axis++)
        agree = a->shape[axis] == b->shape[axis] || a->shape[axis] == TN_UNKNOWN_DIM ||
                b->shape[axis] == TN_UNKNOWN_DIM;
    return agree;
}

bool tn_view_own(tn_view *view, tn_arena *arena)
{
    int64_t *shape = TN_ARENA_NEW(arena, int64_t, 2 * (size_t)view->rank);
    if (!shape)
        return false;
    int64_t *strides = shape + view->rank;
    for (int32_t axis = 0; axis < view->rank; axis++) {
        shape[axis] = view->shape[axis];
        strides[axis] = view->strides ? view->strides[axis] : 0;
    }
    if (!view->strides)
        tn_dense_strides(view->rank, shape, strides);
    view->shape = shape;
    view->strides = strides;
    return true;
}

tn_span tn_view_span(const tn_view *view)
{
    int64_t size = tn_dtype_size(view->dtype);
    tn_span reach = {(uintptr_t)view->data, (uintptr_t)view->data + (uintptr_t)size};
    for (int32_t axis = 0; axis < view->rank; axis++) {
        if (view->shape[axis] == 0)
            return (tn_span){0, 0};
        int64_t extent = (view->shape[axis] - 1) * view->strides[axis] * size;
        *(extent < 0 ? &reach.begin : &reach.end) += (uintptr_t)extent;
    }
    return reach;
}

bool tn_views_overlap(const tn_view *a, const tn_view *b)
{
    tn_span first = tn_view_span(a);
    tn_span second = tn_view_span(b);
    return first.begin < second.end && second.begin < first.end;
}

/* A sum of `step * x`, with each x from 0 to `most`. The steps descend. */
typedef struct term {
    int64_t step;
    int64_t most;
} term;

typedef struct sum {
    term terms[2 * TN_MAX_RANK + 1];
    int32_t count;
    int64_t tries_left;
} sum;

static void add_term(sum *total, term added)
{
    if (added.step == 0 || added.most == 0)
        return;
    int32_t place = 0;
    while (place < total->count && total->terms[place].step > added.step)
        place++;
    term *here = &total->terms[place];
    if (place < total->count && here->step == added.step) {
        here->most += added.most;
        return;
    }
    memmove(here + 1, here, (size_t)(total->count++ - place) * sizeof *here);
    *here = added;
}

/* Whether the terms from `first` on, which add up to at most `reach`, can give `target`. */
static bool can_give(sum *total, int32_t first, int64_t reach, int64_t target)
{
    if (first == total->count)
        return target == 0;
    term own = total->terms[first];
    reach -= own.step * own.most;
    int64_t x = target / own.step < own.most ? target / own.step : own.most;
    for (; x >= 0 && target - x * own.step <= reach && total->tries_left-- > 0; x--)
        if (can_give(total, first + 1, reach, target - x * own.step))
            return true;
    return false;
}

/* A common byte is some way up from the start of `a`, and some way down from the end of `b`. */
bool tn_views_share_memory(const tn_view *a, const tn_view *b)
{
    if (!tn_views_overlap(a, b))
        return false;
    sum total = {.tries_left = 1 << 20};
    const tn_view *both[] = {a, b};
    int64_t reach = 0;
    for (int32_t i = 0; i < 2; i++) {
        const tn_view *view = both[i];
        int64_t size = tn_dtype_size(view->dtype);
        add_term(&total, (term){1, size - 1});
        for (int32_t axis = 0; axis < view->rank; axis++)
            add_term(&total, (term){llabs(view->strides[axis]) * size, view->shape[axis] - 1});
        reach += (int64_t)(tn_view_span(view).end - 1 - tn_view_span(view).begin);
    }
    return can_give(&total, 0, reach, (int64_t)(tn_view_span(b).end - 1 - tn_view_span(a).begin));
}
