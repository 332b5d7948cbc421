#include "tensor/tensor.h"

#include "support/error.h"
#include "tensor/blocks.h"

#include <stdlib.h>

enum { ALIGNMENT = 64 };

static inline void start(tn_tensor *tensor, const tn_view *view, const int64_t *strides,
                         uint32_t flags)
{
    int32_t rank = view->rank;
    tensor->view = (tn_view){
        .device = view->device.type != 0 ? view->device : (tn_device){TN_CPU, 0},
        .rank = rank,
        .dtype = view->dtype,
        .shape = tensor->sizes,
        .strides = tensor->sizes + rank,
    };
    atomic_init(&tensor->references, 1);
    tensor->flags = flags;
    tensor->pool_class = 0;
    tensor->release = NULL;

    int64_t dense = 1;
    for (int32_t axis = rank - 1; axis >= 0; axis--) {
        int64_t size = view->shape[axis];
        tensor->sizes[axis] = size;
        tensor->sizes[rank + axis] = strides ? strides[axis] : dense;
        dense *= size > 1 ? size : 1;
    }
}

static void give_block(void *owner)
{
    const tn_tensor *tensor = owner;
    tn_block_give((tn_block){tensor->view.data, tensor->block_bytes});
}

tn_tensor *tn_tensor_allocate(const tn_view *type)
{
    size_t bytes = (size_t)tn_view_bytes(type);
    bool is_large = bytes >= TN_BLOCK_MINIMUM;
    tn_tensor *tensor = malloc(tn_tensor_size(type->rank) + (is_large ? 0 : bytes + ALIGNMENT));
    if (!tensor)
        return NULL;
    start(tensor, type, NULL, TN_TENSOR_ALLOCATED);
    tensor->view.device = (tn_device){TN_CPU, 0};
    if (!is_large) {
        char *end = (char *)(tensor->sizes + 2 * (size_t)type->rank);
        tensor->view.data = end + (-(uintptr_t)end & (ALIGNMENT - 1U));
        return tensor;
    }
    tn_block block = tn_block_take(bytes);
    if (!block.memory) {
        free(tensor);
        return NULL;
    }
    tensor->view.data = block.memory;
    tensor->block_bytes = block.bytes;
    tensor->release = give_block;
    tensor->owner = tensor;
    return tensor;
}

tn_tensor *tn_tensor_place(void *memory, const tn_view *view, uint32_t flags)
{
    tn_tensor *tensor = memory;
    start(tensor, view, view->strides, flags);
    tensor->view.data = view->byte_offset ? (char *)view->data + view->byte_offset : view->data;
    return tensor;
}

tn_tensor *tn_tensor_describe(const tn_view *view, uint32_t flags, tn_release_fn release,
                              void *owner)
{
    tn_tensor *tensor = malloc(tn_tensor_size(view->rank));
    if (tensor) {
        tn_tensor_place(tensor, view, flags);
        tensor->release = release;
        tensor->owner = owner;
    }
    return tensor;
}

static void release_owner(void *owner)
{
    tn_tensor_release(owner);
}

tn_tensor *tn_tensor_alias(const tn_view *view, tn_tensor *owner, uint32_t flags)
{
    flags |= owner->flags & (TN_TENSOR_READ_ONLY | TN_TENSOR_LENT);
    /* A view of a view holds the original, so that no chain grows. */
    if (owner->release == release_owner)
        owner = owner->owner;
    tn_tensor *alias = tn_tensor_describe(view, flags, release_owner, owner);
    if (alias)
        tn_tensor_retain(owner);
    return alias;
}

tn_status tn_view_check(const tn_view *view, tn_error *error)
{
    TN_TRY(tn_type_check(view->dtype, view->rank, view->shape, 0, error));
    if (!view->data && tn_view_count(view) > 0)
        return tn_error_set(error, TN_INVALID, "a tensor of shape %s has no data",
                            tn_shape_format(view->rank, view->shape).text);
    return TN_OK;
}

tn_status tn_tensor_wrap(const tn_view *view, uint32_t flags, tn_release_fn release, void *owner,
                         tn_tensor **out_tensor, tn_error *error)
{
    *out_tensor = NULL;
    TN_TRY(tn_view_check(view, error));
    flags = (flags & TN_TENSOR_READ_ONLY) | (release ? 0 : TN_TENSOR_LENT);
    *out_tensor = tn_tensor_describe(view, flags, release, owner);
    return *out_tensor ? TN_OK : tn_error_memory(error);
}

tn_tensor *tn_tensor_retain(tn_tensor *tensor)
{
    atomic_fetch_add_explicit(&tensor->references, 1, memory_order_relaxed);
    return tensor;
}

void tn_tensor_release(tn_tensor *tensor)
{
    if (!tensor || (!tn_tensor_is_unshared(tensor) && --tensor->references > 0))
        return;
    if (tensor->release)
        tensor->release(tensor->owner);
    free(tensor);
}

bool tn_tensor_is_read_only(const tn_tensor *tensor)
{
    return tensor->flags & TN_TENSOR_READ_ONLY;
}
