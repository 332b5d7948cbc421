/* Checks of axes and shapes that several ops make. */
#include "base.h"

#include <stdio.h>

tn_status base_resolve_axis(tn_call *call, int64_t *axis, int32_t rank)
{
    if (*axis < -rank || *axis >= rank)
        return tn_fail(call, TN_INVALID, "axis %" PRId64 " is out of range for rank %d", *axis,
                       rank);
    *axis = base_axis_index(*axis, rank);
    return TN_OK;
}

tn_status base_resolve_axes(tn_call *call, const tn_arg *list, int32_t rank, uint64_t *out_mask)
{
    *out_mask = 0;
    for (int32_t i = 0; i < list->count; i++) {
        int64_t axis = list->ints[i];
        if (base_resolve_axis(call, &axis, rank))
            return TN_INVALID;
        if (base_has_axis(*out_mask, (int32_t)axis))
            return tn_fail(call, TN_INVALID, "axis %" PRId64 " is given twice", axis);
        *out_mask |= (uint64_t)1 << (uint64_t)axis;
    }
    return TN_OK;
}

tn_status base_fail_index(tn_call *call, int64_t index, int32_t axis, int64_t size)
{
    return tn_fail(call, TN_INVALID,
                   "index %" PRId64 " is out of range for axis %d, of size %" PRId64, index, axis,
                   size);
}

tn_status base_check_rank(tn_call *call, int64_t rank)
{
    if (rank <= TN_MAX_RANK)
        return TN_OK;
    return tn_fail(call, TN_INVALID, "the result would have rank %" PRId64 ", and the limit is %d",
                   rank, TN_MAX_RANK);
}

tn_status base_infer_from_shape(tn_call *call, tn_dtype dtype, const tn_arg *shape)
{
    if (base_check_rank(call, shape->count))
        return TN_INVALID;
    bool known = shape->kind != TN_ARG_UNKNOWN;
    int64_t sizes[TN_MAX_RANK];
    for (int32_t i = 0; i < shape->count; i++) {
        int64_t size = tn_arg_known_item(shape, i);
        if (known && size < 0)
            return tn_fail(call, TN_INVALID, "'shape' has the negative size %" PRId64, size);
        sizes[i] = size < 0 ? TN_UNKNOWN_DIM : size;
    }
    return tn_set_result(call, 0, dtype, shape->count, sizes);
}

bool base_unify(int64_t *size, int64_t other)
{
    if (*size == TN_UNKNOWN_DIM)
        *size = other;
    return other == TN_UNKNOWN_DIM || other == *size;
}

static base_text sizes_text(const int64_t *sizes, int32_t count, const char *unknown)
{
    base_text result = {"["};
    char *end = result.text + 1;
    for (int32_t i = 0; i < count; i++) {
        end = stpcpy(end, i > 0 ? ", " : "");
        if (sizes[i] == TN_UNKNOWN_DIM)
            end = stpcpy(end, unknown);
        else
            end += sprintf(end, "%" PRId64, sizes[i]);
    }
    *end = ']';
    return result;
}

base_text base_shape_text(const tn_view *view)
{
    return sizes_text(view->shape, view->rank, "?");
}

base_text base_ints_text(const tn_arg *list)
{
    return sizes_text(list->ints, list->count, "-1");
}

int64_t base_sample_size(const tn_sample *sample, uint32_t which, int64_t limit)
{
    uint64_t mixed = (sample->seed + 1) * 0x9E3779B97F4A7C15U;
    return 1 + (int64_t)((mixed >> (56U - 8U * which)) % (uint64_t)limit);
}

tn_status base_sample_indices(tn_sample *sample, int32_t rank, const int64_t *shape)
{
    const tn_view *indices = sample->set_operand(sample, 1, TN_I64, rank, shape);
    if (!indices)
        return TN_OUT_OF_MEMORY;
    for (int64_t i = 0; i < tn_view_count(indices); i++)
        ((int64_t *)indices->data)[i] = i * 7 % 10 - 5;
    return TN_OK;
}
