#include "call/memory.h"

#include "registry/devices.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct device_memory {
    tn_runtime *runtime;
    const tn_device_def *device;
    int32_t index;
    void *stream;
    void *memory;
} device_memory;

static void free_device_memory(void *owner)
{
    device_memory *held = owner;
    held->device->free(held->device->data, held->index, held->stream, held->memory);
    tn_runtime_release(held->runtime);
    free(held);
}

static tn_status allocate_on_device(tn_context *context, const tn_view *type, int64_t bytes,
                                    tn_tensor **out_tensor)
{
    const tn_device_def *device;
    TN_TRY(tn_device_open(context->runtime, type->device, &device, context->error));
    device_memory *held = malloc(sizeof *held);
    if (!held)
        return tn_error_memory(context->error);
    *held = (device_memory){context->runtime, device, type->device.index, context->options.stream,
                            NULL};
    tn_error cause;
    cause.message[0] = '\0';
    tn_status status = device->allocate(device->data, held->index, held->stream,
                                        bytes > 0 ? bytes : 1, &held->memory, &cause);
    if (status != TN_OK) {
        free(held);
        return tn_device_outcome(device, type->device.index, status, &cause, context->error);
    }
    tn_runtime_retain(context->runtime);
    tn_view view = {held->memory, type->device, type->rank, type->dtype, type->shape, NULL, 0};
    *out_tensor = tn_tensor_describe(&view, TN_TENSOR_ALLOCATED, free_device_memory, held);
    if (*out_tensor)
        return TN_OK;
    free_device_memory(held);
    return tn_error_memory(context->error);
}

static tn_status charge(tn_context *context, int64_t bytes)
{
    if (bytes > context->room)
        return tn_error_set(context->error, TN_OUT_OF_MEMORY,
                            "%" PRId64 " more bytes would pass the memory cap of %" PRId64, bytes,
                            context->options.memory_cap);
    context->room -= bytes;
    return TN_OK;
}

static tn_status allocate_on_cpu(const tn_view *type, tn_tensor **out_tensor, tn_error *error)
{
    *out_tensor = tn_tensor_allocate(type);
    if (!*out_tensor)
        return tn_error_set(error, TN_OUT_OF_MEMORY, "out of memory for %" PRId64 " bytes",
                            tn_view_bytes(type));
    return TN_OK;
}

tn_status tn_memory_allocate(tn_context *context, const tn_view *type, tn_tensor **out_tensor)
{
    int64_t bytes = tn_view_bytes(type);
    TN_TRY(charge(context, bytes));
    if (type->device.type != TN_CPU)
        return allocate_on_device(context, type, bytes, out_tensor);
    return allocate_on_cpu(type, out_tensor, context->error);
}

typedef tn_status (*allocator)(void *data, const tn_view *type, tn_tensor **out_tensor);

static tn_status ask_caller(tn_context *context, allocator allocate, const tn_view *type,
                            tn_tensor **out_tensor)
{
    tn_tensor *tensor = NULL;
    tn_status status = allocate(context->options.data, type, &tensor);
    if (status != TN_OK)
        return tn_error_set(context->error, status, "the caller's allocator failed");
    if (!tensor || !tn_same_type(&tensor->view, type) || !tn_view_is_dense(&tensor->view) ||
        !tn_same_device(tensor->view.device, type->device) || tn_misalignment(&tensor->view) ||
        tn_tensor_is_read_only(tensor)) {
        tn_tensor_release(tensor);
        return tn_error_set(context->error, TN_INVALID,
                            "the caller's allocator did not give a dense, aligned, writable tensor "
                            "of the type that was asked for");
    }
    *out_tensor = tensor;
    return TN_OK;
}

tn_status tn_memory_result(tn_context *context, const tn_view *type, tn_tensor **out_tensor)
{
    if (!context->options.allocate)
        return tn_memory_allocate(context, type, out_tensor);
    TN_TRY(charge(context, tn_view_bytes(type)));
    return ask_caller(context, context->options.allocate, type, out_tensor);
}

void tn_memory_release(tn_context *context, tn_tensor *tensor)
{
    if ((tensor->flags & TN_TENSOR_ALLOCATED) && tn_tensor_is_unshared(tensor) &&
        tn_view_bytes(&tensor->view) <= context->options.memory_cap - context->room)
        context->room += tn_view_bytes(&tensor->view);
    tn_tensor_release(tensor);
}

int32_t tn_pool_class(int64_t bytes)
{
    uint64_t last = bytes > 256 ? (uint64_t)bytes - 1 : 255;
    int32_t power = 63 - __builtin_clzll(last);
    return 4 * power + (int32_t)(last >> (power - 2) & 3U);
}

static int64_t class_bytes(int32_t pool_class)
{
    return (int64_t)(5 + pool_class % 4) << (pool_class / 4 - 2);
}

/* Shapes that keep changing would leave buffers of every class behind. So a pool holds no more than
 * a few times what was ever in use at once; the same shapes again need less than that. */
static void make_room(tn_context *context, int64_t bytes)
{
    enum { SLACK = 4 };
    tn_pool *pool = &context->pool;
    int64_t in_use = context->options.memory_cap - context->room + bytes;
    if (in_use > pool->peak)
        pool->peak = in_use;
    if (pool->idle_bytes / SLACK > pool->peak || pool->idle_bytes > context->room - bytes)
        tn_pool_empty(pool);
}

static tn_status check_size(tn_context *context, int64_t bytes)
{
    if (bytes < 0 || bytes > INT64_MAX / 4)
        return tn_error_set(context->error, TN_OUT_OF_MEMORY, "out of memory for %" PRIu64 " bytes",
                            (uint64_t)bytes);
    return TN_OK;
}

tn_status tn_buffer_take(tn_context *context, tn_device device, int64_t bytes,
                         tn_tensor **out_buffer)
{
    TN_TRY(check_size(context, bytes));
    /* A device's own allocator pools its memory. */
    int32_t pool_class = device.type == TN_CPU ? tn_pool_class(bytes) : 0;
    *out_buffer = tn_buffer_reuse(context, pool_class);
    if (*out_buffer)
        return TN_OK;
    if (pool_class != 0) {
        bytes = class_bytes(pool_class);
        make_room(context, bytes);
    }
    tn_view type = {.device = device, .rank = 1, .dtype = TN_U8, .shape = &bytes};
    TN_TRY(tn_memory_allocate(context, &type, out_buffer));
    (*out_buffer)->pool_class = pool_class;
    return TN_OK;
}

static tn_status take_from_caller(tn_context *context, tn_device device, int64_t bytes,
                                  tn_tensor **out_buffer)
{
    TN_TRY(check_size(context, bytes));
    /* An empty tensor's data may be NULL, which a kernel would take for a failure. */
    bytes = bytes > 0 ? bytes : 1;
    tn_view type = {.device = device, .rank = 1, .dtype = TN_U8, .shape = &bytes};
    return ask_caller(context, context->options.allocate_buffer, &type, out_buffer);
}

tn_status tn_buffer_borrow(tn_context *context, tn_device device, int64_t bytes,
                           tn_tensor **out_buffer)
{
    TN_TRY(context->options.allocate_buffer ? take_from_caller(context, device, bytes, out_buffer)
                                            : tn_buffer_take(context, device, bytes, out_buffer));
    (*out_buffer)->next = context->temporaries;
    context->temporaries = *out_buffer;
    return TN_OK;
}

tn_status tn_memory_for_kernel(tn_context *context, const tn_view *type, tn_tensor **out_tensor)
{
    if (!context->options.allocate_buffer)
        return tn_memory_allocate(context, type, out_tensor);
    tn_tensor *buffer;
    TN_TRY(take_from_caller(context, type->device, tn_view_bytes(type), &buffer));
    tn_view view = {buffer->view.data, type->device, type->rank, type->dtype, type->shape, NULL, 0};
    *out_tensor = tn_tensor_alias(&view, buffer, 0);
    tn_tensor_release(buffer);
    return *out_tensor ? TN_OK : tn_error_memory(context->error);
}

/* The largest go first, since the process keeps some large blocks for whoever needs them next. */
static void trim(tn_pool *pool, int64_t bytes)
{
    for (int32_t i = TN_POOL_CLASSES - 1; i >= 0 && pool->idle_bytes > bytes; i--) {
        while (pool->idle[i] && pool->idle_bytes > bytes) {
            tn_tensor *buffer = pool->idle[i];
            pool->idle[i] = buffer->next;
            pool->idle_bytes -= buffer->sizes[0];
            tn_tensor_release(buffer);
        }
    }
}

void tn_pool_rest(tn_pool *pool)
{
    enum { RESTING_BYTES = 16 << 20 };
    pool->limit = pool->peak = RESTING_BYTES;
    trim(pool, RESTING_BYTES);
}

void tn_pool_empty(tn_pool *pool)
{
    trim(pool, 0);
}

tn_status tn_tensor_create(tn_context *context, tn_dtype dtype, int32_t rank, const int64_t *shape,
                           tn_tensor **out_tensor, tn_error *error)
{
    *out_tensor = NULL;
    TN_TRY(tn_type_check(dtype, rank, shape, 0, error));
    tn_view type = {.rank = rank, .dtype = dtype, .shape = (int64_t *)shape};
    if (!context)
        return allocate_on_cpu(&type, out_tensor, error);
    type.device = context->options.device;
    TN_TRY(tn_context_enter(context, error));
    return tn_context_leave(context, tn_memory_allocate(context, &type, out_tensor));
}
