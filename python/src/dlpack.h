/* DLPack 1.3, the protocol by which array libraries share memory: its layouts, and tensors to and
 * from them. A tn_view is its DLTensor. */
#ifndef TENON_PYTHON_DLPACK_H
#define TENON_PYTHON_DLPACK_H

#include "common.h"

enum { TN_DLPACK_MAJOR = 1, TN_DLPACK_MINOR = 3 };
enum { TN_DLPACK_READ_ONLY = 1, TN_DLPACK_IS_COPIED = 2 };

/** Numbers in the `stream` of `__dlpack__` that are not addresses. */
enum { TN_DLPACK_ANY_STREAM = -1, TN_DLPACK_DEFAULT_STREAM = 1 };
enum { TN_DLPACK_CUDA = 2, TN_DLPACK_PINNED = 3 };

/** DLManagedTensorVersioned */
typedef struct tn_dlpack_tensor {
    uint32_t major;
    uint32_t minor;
    void *owner;
    void (*deleter)(struct tn_dlpack_tensor *self);
    uint64_t flags;
    tn_view view;
} tn_dlpack_tensor;

/** DLPackExchangeAPI. Each function returns 0, or -1 with an exception. */
typedef struct tn_dlpack_exchange {
    uint32_t major;
    uint32_t minor;
    const struct tn_dlpack_exchange *older;
    /** Unlike the others, it needs no GIL, and reports through `fail`. */
    int (*allocate)(const tn_view *type, tn_dlpack_tensor **out_tensor, void *data,
                    void (*fail)(void *data, const char *kind, const char *message));
    int (*share)(void *object, tn_dlpack_tensor **out_tensor);
    int (*adopt)(tn_dlpack_tensor *tensor, void **out_object);
    int (*lend)(void *object, tn_view *out_view); /**< May be NULL. */
    int (*current_stream)(int32_t device_type, int32_t device_index, void **out_stream);
} tn_dlpack_exchange;

/** The C exchange API of an array type; NULL, and no exception, if it has none that we know. */
const tn_dlpack_exchange *tn_dlpack_find_exchange(PyTypeObject *type);

/** Makes a tensor of `managed`, which it takes even if it fails. */
tn_tensor *tn_dlpack_import(tn_dlpack_tensor *managed);

/** Makes a tensor through `object.__dlpack__()`. On CUDA, that orders it before `stream`. */
tn_tensor *tn_dlpack_import_object(PyObject *object, tn_device device, void *stream);

/** The stream that a number stands for; NULL for the default one. It may set an exception. */
void *tn_dlpack_read_stream(PyObject *number);

/** Has a library allocate a dense tensor like `type`. Threads: it needs no GIL. */
tn_status tn_dlpack_borrow_memory(const tn_dlpack_exchange *exchange, const tn_view *type,
                                  tn_tensor **out_tensor, tn_error *error);

/** Describes `tensor`, which it takes even if it fails. */
tn_dlpack_tensor *tn_dlpack_export(tn_tensor *tensor);

/** A small, dense CPU tensor of the dtype and shape in `type`, all in one allocation. */
tn_dlpack_tensor *tn_dlpack_allocate(const tn_view *type);

/** A capsule for `__dlpack__` to return. It borrows `tensor`, which may be read-only only if
 * the capsule is `versioned`. */
PyObject *tn_dlpack_capsule(tn_tensor *tensor, bool versioned, bool is_copy);

#endif
