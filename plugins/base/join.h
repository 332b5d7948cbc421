/* A call of base.stack or base.concat as copies, for any device. */
#ifndef TENON_BASE_JOIN_H
#define TENON_BASE_JOIN_H

#include <string.h>
#include <tenon/call.h>

/** Copies each input by itself to its place in the result. If `rows` is not 0, it copies only that
 * many steps along the first axis, from `top`. */
static inline tn_status base_join_each(tn_call *call, int32_t axis, int64_t top, int64_t rows)
{
    const tn_view *out = &call->outputs[0];
    int64_t size = tn_dtype_size(out->dtype);
    bool stacks = out->rank > call->inputs[0].rank;
    int64_t strides[TN_MAX_RANK];
    for (int32_t i = 0; i < call->inputs[0].rank; i++)
        strides[i] = out->strides[i + (stacks && i >= axis)];
    char *place = (char *)out->data + top * out->strides[0] * size;
    tn_status status = TN_OK;
    for (int32_t i = 0; !status && i < call->input_count; i++) {
        tn_view x = call->inputs[i];
        int64_t shape[TN_MAX_RANK];
        if (rows && tn_view_count(&x) > 0) {
            x.shape = memcpy(shape, x.shape, (size_t)x.rank * sizeof *shape);
            x.data = (char *)x.data + top * x.strides[0] * size;
            shape[0] = rows;
        }
        status =
            tn_copy(call, &(tn_view){place, x.device, x.rank, x.dtype, x.shape, strides, 0}, &x);
        place += (stacks ? 1 : x.shape[axis]) * out->strides[axis] * size;
    }
    return status;
}

#endif
