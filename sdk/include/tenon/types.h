/* The vocabulary that plugins and hosts share: statuses, errors, dtypes, devices and views.
 *
 * Everything in this file is frozen for ABI 1: no number changes and no struct grows. */
#ifndef TENON_TYPES_H
#define TENON_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Tenon needs a little-endian target"
#endif

#ifdef __cplusplus
#define TN_EXTERN_C extern "C"
#else
#define TN_EXTERN_C extern
#endif

#define TN_API TN_EXTERN_C __attribute__((visibility("default")))
#define TN_NODISCARD __attribute__((warn_unused_result))
#define TN_PRINTF(text, first) __attribute__((format(printf, text, first)))

#define TN_ABI_MAJOR 1
#define TN_ABI_MINOR 1

#define TN_MAX_RANK 32
#define TN_MAX_NESTING 16   /**< Regions within regions. */
#define TN_MAX_NAME 127     /**< Bytes in the name of an op, kernel, plugin, pass or input. */
#define TN_UNKNOWN_DIM (-1) /**< A dimension that is not known until the program runs. */

typedef struct tn_runtime tn_runtime; /**< Owns the plugins and all that they register. */
typedef struct tn_context tn_context; /**< One thread's settings and scratch memory. */
typedef struct tn_tensor tn_tensor;   /**< A reference-counted view and its memory. */
typedef struct tn_program tn_program; /**< A function: inputs, nodes in order, outputs. */
typedef struct tn_node tn_node;       /**< One use of an op in a program. */
typedef struct tn_value tn_value;     /**< A program's input, or a node's result. */
typedef struct tn_plan tn_plan;       /**< A program that is ready to run on one device. */

typedef int32_t tn_status;
enum {
    TN_OK = 0,
    TN_INVALID = 1,       /**< A wrong value or shape, or malformed text. */
    TN_TYPE_ERROR = 2,    /**< A wrong dtype, or a missing argument or one of the wrong kind. */
    TN_NOT_FOUND = 3,     /**< No op, kernel, pass or device goes by that name or fits. */
    TN_UNSUPPORTED = 4,   /**< Valid, but not something that this code does. */
    TN_OUT_OF_MEMORY = 5, /**< An allocation failed, or would pass the context's cap. */
    TN_PLUGIN_ERROR = 6,  /**< A plugin or config file was refused. */
    TN_LINALG_ERROR = 7,  /**< A matrix is singular or not positive definite. */
    TN_KERNEL_ERROR = 8,  /**< A kernel failed for a reason of its own. */
    TN_DEVICE_ERROR = 9,  /**< A device is absent or failed. */
    TN_IO_ERROR = 10,
    TN_CANCELLED = 11,
};

/** Returns from the calling function if `call` gives a status other than TN_OK. */
#define TN_TRY(call)                                                                               \
    do {                                                                                           \
        tn_status tn_tried = (call);                                                               \
        if (__builtin_expect(tn_tried != TN_OK, 0))                                                \
            return tn_tried;                                                                       \
    } while (0)

/** Why a call failed. The caller provides it, usually on the stack, and never frees it. A call
 * writes it only when it fails. NULL may be passed wherever one is asked for. */
typedef struct tn_error {
    tn_status code;
    int32_t line;                 /**< In the program or config file; 0 if there is none. */
    char op[TN_MAX_NAME + 1];     /**< Empty if no op is involved. */
    char plugin[TN_MAX_NAME + 1]; /**< Empty if no plugin is involved. */
    char message[4096];           /**< Complete in itself: the place, the op and the cause. */
} tn_error;

/** How much a line of the log matters. TENON_LOG names the last level that is shown. */
enum { TN_LOG_ERROR = 1, TN_LOG_WARNING = 2, TN_LOG_INFO = 3, TN_LOG_DEBUG = 4 };

/** An element type. Its four bytes are those of DLPack's DLDataType. */
typedef uint32_t tn_dtype;
enum {
    TN_NO_DTYPE = 0,
    TN_I8 = 0x10800,
    TN_I16 = 0x11000,
    TN_I32 = 0x12000,
    TN_I64 = 0x14000,
    TN_U8 = 0x10801,
    TN_U16 = 0x11001,
    TN_U32 = 0x12001,
    TN_U64 = 0x14001,
    TN_F16 = 0x11002,
    TN_F32 = 0x12002,
    TN_F64 = 0x14002,
    TN_BF16 = 0x11004,
    TN_C64 = 0x14005,
    TN_C128 = 0x18005,
    TN_BOOL = 0x10806,
};

/** Where memory lives, as in DLPack's DLDevice. Type 0 means that none is given. */
typedef struct tn_device {
    int32_t type;
    int32_t index;
} tn_device;
enum { TN_CPU = 1 };

/** Borrowed elements. The layout is that of DLPack's DLTensor.
 *
 * A view that Tenon hands out always has strides, and a `byte_offset` of 0. */
typedef struct tn_view {
    void *data;
    tn_device device;
    int32_t rank;
    tn_dtype dtype;
    int64_t *shape;
    int64_t *strides; /**< In elements; any sign. In a view given to Tenon, NULL means dense. */
    uint64_t byte_offset;
} tn_view;

/** Bytes in one element. */
static inline int64_t tn_dtype_size(tn_dtype dtype)
{
    return (dtype >> 11U) & 0x1FU;
}

/** Elements in a view whose dimensions are all known. */
static inline int64_t tn_view_count(const tn_view *view)
{
    int64_t count = 1;
    for (int32_t axis = 0; axis < view->rank; axis++)
        count *= view->shape[axis];
    return count;
}

/** Whether the elements lie in row-major order with no gaps. */
static inline bool tn_view_is_dense(const tn_view *view)
{
    bool dense = true;
    int64_t expected = 1;
    for (int32_t axis = view->rank - 1; axis >= 0; axis--) {
        if (view->shape[axis] != 1 && view->strides[axis] != expected)
            dense = false;
        expected *= view->shape[axis];
    }
    return dense || expected == 0;
}

/** A tensor's view, which lives as long as the tensor does. */
static inline const tn_view *tn_tensor_view(const tn_tensor *tensor)
{
    return (const tn_view *)(const void *)tensor;
}

#endif
