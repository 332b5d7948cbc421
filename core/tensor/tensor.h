/* The tensor object. */
#ifndef TENON_TENSOR_TENSOR_H
#define TENON_TENSOR_TENSOR_H

#include "tensor/view.h"

#include <stdatomic.h>
#include <tenon/host.h>

enum {
    /** The caller only lent the memory, so whoever would keep it must copy it. */
    TN_TENSOR_LENT = 1U << 8U,
    /** Dense, on the CPU, and never to change: programs share it in place of copying it. */
    TN_TENSOR_FROZEN = 1U << 9U,
    /** It is the only way to its memory, which Tenon allocated. */
    TN_TENSOR_ALLOCATED = 1U << 10U,
};

struct tn_tensor {
    tn_view view;
    atomic_long references;
    uint32_t flags;
    int32_t pool_class; /**< 0 unless it is a buffer from a pool. */
    tn_release_fn release;
    void *owner;
    tn_tensor *next; /**< In a pool, or among a kernel's temporary buffers. */
    size_t block_bytes;
    int64_t sizes[]; /**< The shape, then the strides, then the elements if they are few. */
};

/** A dense tensor on the CPU, for a type that has been checked. NULL when out of memory. */
tn_tensor *tn_tensor_allocate(const tn_view *type);

/** Checks a view that comes from outside the core. */
TN_NODISCARD tn_status tn_view_check(const tn_view *view, tn_error *error);

/** The bytes of a tensor, without its elements. */
static inline size_t tn_tensor_size(int32_t rank)
{
    return sizeof(tn_tensor) + 2 * (size_t)rank * sizeof(int64_t);
}

/** Makes `memory` a tensor of `view`, which has been checked. The caller owns the memory, and so
 * does not release the first reference. */
tn_tensor *tn_tensor_place(void *memory, const tn_view *view, uint32_t flags);

/** A tensor of `view`, which has been checked. NULL when out of memory. */
tn_tensor *tn_tensor_describe(const tn_view *view, uint32_t flags, tn_release_fn release,
                              void *owner);

/** A tensor of part of `owner`'s memory, which keeps that alive. NULL when out of memory. */
tn_tensor *tn_tensor_alias(const tn_view *view, tn_tensor *owner, uint32_t flags);

static inline bool tn_tensor_is_unshared(const tn_tensor *tensor)
{
    return atomic_load_explicit(&tensor->references, memory_order_acquire) == 1;
}

#endif
