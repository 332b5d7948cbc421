#include "call/transfer.h"

#include "call/memory.h"
#include "registry/devices.h"
#include "registry/runtime.h"
#include "schema/attr.h"
#include "support/workers.h"
#include "tensor/copy.h"

#include <stdlib.h>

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

/* A large copy is halved, and the halves are too, into pieces for threads to share. */
enum { PIECE_BYTES = 1 << 19 };

typedef struct halved_copy {
    const tn_view *to;
    const tn_view *from;
    int32_t isa;
    int32_t depth;
} halved_copy;

/* The outermost axis keeps a piece's memory together. But a short one stays whole while another
 * is long, since a transposition reads along it. */
static int32_t axis_to_halve(const int64_t *shape, int32_t rank)
{
    enum { SHORT = 31 };
    int32_t longest = 0;
    for (int32_t axis = 1; axis < rank && shape[longest] <= SHORT; axis++)
        longest = shape[axis] > shape[longest] ? axis : longest;
    return longest;
}

/* The bits of a piece's number say which half it is in, each time. */
static tn_status copy_pieces(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const halved_copy *copy = data;
    for (int64_t piece = begin; piece < end; piece++) {
        int64_t shape[TN_MAX_RANK];
        memcpy(shape, copy->to->shape, (size_t)copy->to->rank * sizeof *shape);
        tn_view ends[] = {*copy->to, *copy->from};
        ends[0].shape = ends[1].shape = shape;
        for (int32_t bit = copy->depth - 1; bit >= 0; bit--) {
            int32_t axis = axis_to_halve(shape, ends->rank);
            int64_t skipped = piece >> bit & 1 ? shape[axis] / 2 : 0;
            shape[axis] = piece >> bit & 1 ? shape[axis] - skipped : shape[axis] / 2;
            for (tn_view *view = ends; view < ends + 2; view++)
                view->data =
                    (char *)view->data + skipped * view->strides[axis] * tn_dtype_size(view->dtype);
        }
        tn_view_copy(&ends[0], &ends[1], copy->isa);
    }
    return TN_OK;
}

static tn_status copy_on_cpu(tn_context *context, const tn_view *to, const tn_view *from)
{
    int64_t bytes = tn_view_count(to) * tn_dtype_size(to->dtype);
    if (bytes <= PIECE_BYTES || context->in_loop) {
        tn_view_copy(to, from, context->runtime->isa);
        return TN_OK;
    }
    halved_copy copy = {to, from, context->runtime->isa, 1};
    while (bytes >> copy.depth > PIECE_BYTES)
        copy.depth++;
    tn_loop loop = {(int64_t)1 << copy.depth, 1, context->options.threads, copy_pieces, &copy,
                    context->cancel};
    if (tn_workers_run(context->runtime->workers, &loop) != TN_OK)
        return tn_error_set(context->error, TN_CANCELLED, "cancelled");
    return TN_OK;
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

typedef struct use {
    tn_span memory;
    bool writes;
} use;

static int by_start(const void *a, const void *b)
{
    uintptr_t first = ((const use *)a)->memory.begin;
    uintptr_t second = ((const use *)b)->memory.begin;
    return (first > second) - (first < second);
}

bool tn_destinations_are_apart(tn_tensor *const *outputs, int32_t output_count,
                               tn_tensor *const *inputs, int32_t input_count)
{
    int64_t count = (int64_t)output_count + input_count;
    use *uses = malloc((size_t)count * sizeof *uses);
    if (!uses)
        return false;
    for (int64_t i = 0; i < count; i++) {
        const tn_tensor *tensor = i < output_count ? outputs[i] : inputs[i - output_count];
        uses[i] = (use){tensor ? tn_view_span(&tensor->view) : (tn_span){0, 0}, i < output_count};
    }
    qsort(uses, (size_t)count, sizeof *uses, by_start);

    uintptr_t reached = 0;
    uintptr_t reached_by_writes = 0;
    const use *next = uses;
    for (; next < uses + count; next++) {
        if (next->memory.begin < (next->writes ? reached : reached_by_writes))
            break;
        reached = next->memory.end > reached ? next->memory.end : reached;
        reached_by_writes = next->writes ? next->memory.end : reached_by_writes;
    }
    bool are_apart = next == uses + count;
    free(uses);
    return are_apart;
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
