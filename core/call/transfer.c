#include "call/transfer.h"

#include "call/memory.h"
#include "registry/devices.h"
#include "schema/attr.h"
#include "tensor/copy.h"

static tn_status copy_on_device(tn_context *context, tn_device device, const tn_view *to,
                                const tn_view *from)
{
    const tn_device_def *def;
    TN_TRY(tn_device_open(context->runtime, device, &def, context->error));
    tn_error cause;
    cause.message[0] = '\0';
    tn_status status = def->copy(def->data, context->options.stream, to, from, &cause);
    return tn_device_outcome(def, device.index, status, &cause, context->error);
}

/* Halves a large copy along its outermost axis, so that it can be cancelled between the pieces. */
static tn_status copy_on_cpu(tn_context *context, const tn_view *to, const tn_view *from)
{
    enum { PIECE_ELEMENTS = 1 << 23 };
    if (tn_view_count(to) <= PIECE_ELEMENTS) {
        tn_view_copy(to, from);
        return TN_OK;
    }
    if (*context->cancel)
        return tn_error_set(context->error, TN_CANCELLED, "cancelled");
    int32_t axis = 0;
    while (to->shape[axis] == 1)
        axis++;
    int64_t shape[TN_MAX_RANK];
    memcpy(shape, to->shape, (size_t)to->rank * sizeof *shape);
    tn_view halves[] = {*to, *from};
    halves[0].shape = halves[1].shape = shape;
    shape[axis] /= 2;
    TN_TRY(copy_on_cpu(context, &halves[0], &halves[1]));
    for (tn_view *view = halves; view < halves + 2; view++)
        view->data =
            (char *)view->data + shape[axis] * view->strides[axis] * tn_dtype_size(to->dtype);
    shape[axis] = to->shape[axis] - shape[axis];
    return copy_on_cpu(context, &halves[0], &halves[1]);
}

/* Copies in two steps, through a dense tensor on `device`. */
static tn_status transfer_through(tn_context *context, const tn_view *to, const tn_view *from,
                                  tn_device device)
{
    tn_tensor *middle;
    TN_TRY(tn_transfer_new(context, from, device, &middle));
    tn_status status = tn_transfer(context, to, &middle->view);
    tn_memory_release(context, middle);
    return status;
}

tn_status tn_transfer(tn_context *context, const tn_view *to, const tn_view *from)
{
    bool to_cpu = to->device.type == TN_CPU;
    bool from_cpu = from->device.type == TN_CPU;
    if (tn_view_count(to) == 0)
        return TN_OK;
    if (to_cpu && from_cpu)
        return copy_on_cpu(context, to, from);
    if (tn_same_device(to->device, from->device))
        return copy_on_device(context, to->device, to, from);
    if (!to_cpu && !from_cpu)
        return transfer_through(context, to, from, tn_cpu);
    if (!tn_view_is_dense(from))
        return transfer_through(context, to, from, from->device);
    if (!tn_view_is_dense(to))
        return transfer_through(context, to, from, to->device);
    return copy_on_device(context, to_cpu ? from->device : to->device, to, from);
}

/* Fills a tensor that was just allocated, or releases it. */
static tn_status fill(tn_context *context, tn_tensor **tensor, const tn_view *from)
{
    tn_status status = tn_transfer(context, &(*tensor)->view, from);
    if (status != TN_OK) {
        tn_memory_release(context, *tensor);
        *tensor = NULL;
    }
    return status;
}

tn_status tn_transfer_new(tn_context *context, const tn_view *from, tn_device device,
                          tn_tensor **out_tensor)
{
    tn_view type = *from;
    type.device = device;
    TN_TRY(tn_memory_allocate(context, &type, out_tensor));
    return fill(context, out_tensor, from);
}

tn_status tn_tensor_copy(tn_context *context, const tn_tensor *tensor, tn_device device,
                         tn_tensor **out_tensor, tn_error *error)
{
    *out_tensor = NULL;
    TN_TRY(tn_context_enter(context, error));
    device = tn_device_or(device, tn_cpu);
    return tn_context_leave(context, tn_transfer_new(context, &tensor->view, device, out_tensor));
}

tn_status tn_tensor_assign(tn_context *context, tn_tensor *to, const tn_tensor *from,
                           tn_error *error)
{
    if (!to || !from)
        return tn_error_set(error, TN_INVALID, "a tensor is a null pointer");
    TN_TRY(tn_context_enter(context, error));
    return tn_context_leave(context, tn_deliver(context, &from->view, to->view.device, 0, &to));
}

tn_status tn_transfer_attr(tn_context *context, const tn_param *param, const tn_view *view,
                           tn_arg *out_attr)
{
    if (view->device.type == TN_CPU)
        return tn_attr_read(param, view, out_attr, &context->scratch, context->error);
    TN_TRY(tn_attr_unknown(param, view, out_attr, context->error));
    tn_tensor *copy;
    TN_TRY(tn_transfer_new(context, view, tn_cpu, &copy));
    tn_status status =
        tn_attr_read(param, &copy->view, out_attr, &context->scratch, context->error);
    tn_memory_release(context, copy);
    return status;
}

tn_status tn_destination_check(const tn_tensor *destination, const tn_view *type, int32_t index,
                               tn_error *error)
{
    const tn_view *view = &destination->view;
    if (type->dtype == TN_NO_DTYPE)
        return tn_error_set(error, TN_INVALID, "output %d was given, but is absent", index);
    if (!tn_same_type(view, type))
        return tn_error_set(
            error, view->dtype == type->dtype ? TN_INVALID : TN_TYPE_ERROR,
            "output %d must be %s%s, but is %s%s", index, tn_dtype_name(type->dtype),
            tn_shape_format(type->rank, type->shape).text, tn_dtype_name(view->dtype),
            tn_shape_format(view->rank, view->shape).text);
    if (tn_tensor_is_read_only(destination))
        return tn_error_set(error, TN_INVALID, "output %d is read-only", index);
    for (int32_t axis = 0; axis < view->rank; axis++)
        if (view->strides[axis] == 0 && view->shape[axis] > 1 && tn_view_count(view) > 0)
            return tn_error_set(error, TN_INVALID,
                                "output %d is broadcast, so its elements share memory", index);
    return TN_OK;
}

tn_status tn_destinations_check(tn_tensor *const *destinations, int32_t count, tn_error *error)
{
    for (int32_t i = 1; i < count; i++) {
        const tn_tensor *later = destinations[i];
        for (int32_t j = 0; later && j < i; j++) {
            const tn_tensor *earlier = destinations[j];
            if (earlier && tn_same_device(earlier->view.device, later->view.device) &&
                tn_views_share_memory(&earlier->view, &later->view))
                return tn_error_set(error, TN_INVALID,
                                    "outputs %d and %d share memory, so one would be lost", j, i);
        }
    }
    return TN_OK;
}

bool tn_destination_is_plain(const tn_tensor *destination, tn_device device)
{
    const tn_view *view = &destination->view;
    return tn_same_device(view->device, device) && !tn_misalignment(view) && tn_view_is_dense(view);
}

tn_status tn_deliver(tn_context *context, const tn_view *value, tn_device device, int32_t index,
                     tn_tensor **result)
{
    if (*result) {
        TN_TRY(tn_destination_check(*result, value, index, context->error));
        const tn_view *to = &(*result)->view;
        if (tn_same_device(to->device, value->device) && tn_views_overlap(to, value))
            return transfer_through(context, to, value, value->device);
        return tn_transfer(context, to, value);
    }
    if (value->dtype == TN_NO_DTYPE)
        return TN_OK;
    tn_view type = {.device = device, .rank = value->rank, .dtype = value->dtype};
    type.shape = value->shape;
    TN_TRY(tn_memory_result(context, &type, result));
    return fill(context, result, value);
}
