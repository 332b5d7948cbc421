/* Memory for a context's current call, counted against its cap. Failures go to its `error`.
 *
 * A result is a tensor of its own. Anything else is a buffer: a tensor that is only a holder of
 * bytes, and that goes back to the pool unless someone has retained it. */
#ifndef TENON_CALL_MEMORY_H
#define TENON_CALL_MEMORY_H

#include "call/context.h"

/** A dense tensor of the dtype, shape and device in `type`. */
TN_NODISCARD tn_status tn_memory_allocate(tn_context *context, const tn_view *type,
                                          tn_tensor **out_tensor);

/** The same, but from the caller's allocator if there is one. */
TN_NODISCARD tn_status tn_memory_result(tn_context *context, const tn_view *type,
                                        tn_tensor **out_tensor);

/** The same, for a result whose size the kernel decides, and whose shape may yet be cut. */
TN_NODISCARD tn_status tn_memory_for_kernel(tn_context *context, const tn_view *type,
                                            tn_tensor **out_tensor);

/** The class of the CPU buffers that hold `bytes`. Classes are a quarter of a power of two apart.
 */
int32_t tn_pool_class(int64_t bytes);

TN_NODISCARD tn_status tn_buffer_take(tn_context *context, tn_device device, int64_t bytes,
                                      tn_tensor **out_buffer);

/** A buffer that the context takes back when the kernel has returned. */
TN_NODISCARD tn_status tn_buffer_borrow(tn_context *context, tn_device device, int64_t bytes,
                                        tn_tensor **out_buffer);

/** An idle buffer of this class, or NULL. Class 0 has none. */
static inline tn_tensor *tn_buffer_reuse(tn_context *context, int32_t pool_class)
{
    tn_pool *pool = &context->pool;
    tn_tensor *buffer = pool->idle[pool_class];
    if (!buffer || buffer->sizes[0] > context->room)
        return NULL;
    pool->idle[pool_class] = buffer->next;
    pool->idle_bytes -= buffer->sizes[0];
    context->room -= buffer->sizes[0];
    return buffer;
}

void tn_memory_release(tn_context *context, tn_tensor *tensor);

/** Lets go of a buffer or any other tensor. */
static inline void tn_buffer_give(tn_context *context, tn_tensor *buffer)
{
    tn_pool *pool = &context->pool;
    if (buffer->pool_class == 0 || !tn_tensor_is_unshared(buffer) ||
        pool->idle_bytes + buffer->sizes[0] > pool->limit) {
        tn_memory_release(context, buffer);
        return;
    }
    buffer->next = pool->idle[buffer->pool_class];
    pool->idle[buffer->pool_class] = buffer;
    pool->idle_bytes += buffer->sizes[0];
    context->room += buffer->sizes[0];
}

/** Takes back what tn_buffer_borrow lent. */
static inline void tn_buffers_recall(tn_context *context)
{
    while (context->temporaries) {
        tn_tensor *buffer = context->temporaries;
        context->temporaries = buffer->next;
        tn_buffer_give(context, buffer);
    }
}

/** Cuts the pool down to the little that it keeps between calls. */
void tn_pool_rest(tn_pool *pool);

void tn_pool_empty(tn_pool *pool);

#endif
