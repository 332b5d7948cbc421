/* The headers of ABI 1.1, by `./dev abi`. */

#ifndef TENON_ARG_H
#define TENON_ARG_H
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
#define TN_MAX_NESTING 16
#define TN_MAX_NAME 127
#define TN_UNKNOWN_DIM (-1)

typedef struct tn_runtime tn_runtime;
typedef struct tn_context tn_context;
typedef struct tn_tensor tn_tensor;
typedef struct tn_program tn_program;
typedef struct tn_node tn_node;
typedef struct tn_value tn_value;
typedef struct tn_plan tn_plan;

typedef int32_t tn_status;
enum {
    TN_OK = 0,
    TN_INVALID = 1,
    TN_TYPE_ERROR = 2,
    TN_NOT_FOUND = 3,
    TN_UNSUPPORTED = 4,
    TN_OUT_OF_MEMORY = 5,
    TN_PLUGIN_ERROR = 6,
    TN_LINALG_ERROR = 7,
    TN_KERNEL_ERROR = 8,
    TN_DEVICE_ERROR = 9,
    TN_IO_ERROR = 10,
    TN_CANCELLED = 11,
};
#define TN_TRY(call)                                                                               \
    do {                                                                                           \
        tn_status tn_tried = (call);                                                               \
        if (__builtin_expect(tn_tried != TN_OK, 0))                                                \
            return tn_tried;                                                                       \
    } while (0)
typedef struct tn_error {
    tn_status code;
    int32_t line;
    char op[TN_MAX_NAME + 1];
    char plugin[TN_MAX_NAME + 1];
    char message[4096];
} tn_error;
enum { TN_LOG_ERROR = 1, TN_LOG_WARNING = 2, TN_LOG_INFO = 3, TN_LOG_DEBUG = 4 };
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
typedef struct tn_device {
    int32_t type;
    int32_t index;
} tn_device;
enum { TN_CPU = 1 };
typedef struct tn_view {
    void *data;
    tn_device device;
    int32_t rank;
    tn_dtype dtype;
    int64_t *shape;
    int64_t *strides;
    uint64_t byte_offset;
} tn_view;
static inline int64_t tn_dtype_size(tn_dtype dtype)
{
    return (dtype >> 11U) & 0x1FU;
}
static inline int64_t tn_view_count(const tn_view *view)
{
    int64_t count = 1;
    for (int32_t axis = 0; axis < view->rank; axis++)
        count *= view->shape[axis];
    return count;
}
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
static inline const tn_view *tn_tensor_view(const tn_tensor *tensor)
{
    return (const tn_view *)(const void *)tensor;
}

#endif

typedef uint32_t tn_kind;
enum {
    TN_ARG_NONE = 0,
    TN_ARG_BOOL = 1,
    TN_ARG_INT = 2,
    TN_ARG_FLOAT = 3,
    TN_ARG_COMPLEX = 4,
    TN_ARG_STR = 5,
    TN_ARG_DTYPE = 6,
    TN_ARG_DEVICE = 7,
    TN_ARG_BOOLS = 8,
    TN_ARG_INTS = 9,
    TN_ARG_FLOATS = 10,
    TN_ARG_STRS = 11,
    TN_ARG_TENSOR = 12,
    TN_ARG_TENSORS = 13,
    TN_ARG_VALUE = 14,
    TN_ARG_VALUES = 15,
    TN_ARG_UNKNOWN = 16,
    TN_ARG_SCALAR = 17,
    TN_ARG_DENSE = 18,
    TN_ARG_REGION = 19,
};
typedef struct tn_arg {
    tn_kind kind;
    int32_t count;
    union {
        double z[2];
        int64_t i;
        double f;
        const char *s;
        tn_dtype dtype;
        tn_device device;
        const int64_t *ints;
        const double *floats;
        const char *const *strs;
        tn_tensor *tensor;
        tn_tensor *const *tensors;
        tn_value *value;
        tn_value *const *values;
        const tn_program *region;
    };
} tn_arg;
#define TN_UNKNOWN_ITEM INT64_MIN
static inline int64_t tn_arg_known_item(const tn_arg *arg, int32_t index)
{
    return arg->ints ? arg->ints[index] : TN_UNKNOWN_ITEM;
}

#define TN_DEFINE_ARG(name, arg_kind, type, field)                                                 \
    static inline tn_arg name(type given)                                                          \
    {                                                                                              \
        tn_arg arg = {arg_kind, 0, {{0, 0}}};                                                      \
        arg.field = given;                                                                         \
        return arg;                                                                                \
    }
#define TN_DEFINE_LIST_ARG(name, arg_kind, type, field)                                            \
    static inline tn_arg name(type given, int32_t count)                                           \
    {                                                                                              \
        tn_arg arg = {arg_kind, count, {{0, 0}}};                                                  \
        arg.field = given;                                                                         \
        return arg;                                                                                \
    }
TN_DEFINE_ARG(tn_arg_bool, TN_ARG_BOOL, bool, i)
TN_DEFINE_ARG(tn_arg_int, TN_ARG_INT, int64_t, i)
TN_DEFINE_ARG(tn_arg_float, TN_ARG_FLOAT, double, f)
TN_DEFINE_ARG(tn_arg_str, TN_ARG_STR, const char *, s)
TN_DEFINE_ARG(tn_arg_dtype, TN_ARG_DTYPE, tn_dtype, dtype)
TN_DEFINE_ARG(tn_arg_device, TN_ARG_DEVICE, tn_device, device)
TN_DEFINE_ARG(tn_arg_tensor, TN_ARG_TENSOR, tn_tensor *, tensor)
TN_DEFINE_ARG(tn_arg_value, TN_ARG_VALUE, tn_value *, value)
TN_DEFINE_ARG(tn_arg_region, TN_ARG_REGION, const tn_program *, region)
TN_DEFINE_LIST_ARG(tn_arg_bools, TN_ARG_BOOLS, const int64_t *, ints)
TN_DEFINE_LIST_ARG(tn_arg_ints, TN_ARG_INTS, const int64_t *, ints)
TN_DEFINE_LIST_ARG(tn_arg_floats, TN_ARG_FLOATS, const double *, floats)
TN_DEFINE_LIST_ARG(tn_arg_strs, TN_ARG_STRS, const char *const *, strs)
TN_DEFINE_LIST_ARG(tn_arg_tensors, TN_ARG_TENSORS, tn_tensor *const *, tensors)
TN_DEFINE_LIST_ARG(tn_arg_values, TN_ARG_VALUES, tn_value *const *, values)

#undef TN_DEFINE_ARG
#undef TN_DEFINE_LIST_ARG
static inline bool tn_arg_is_list(const tn_arg *arg)
{
    return arg->kind >= TN_ARG_BOOLS && arg->kind <= TN_ARG_STRS;
}
static inline tn_arg tn_arg_item(const tn_arg *list, int32_t index)
{
    if (list->kind == TN_ARG_STRS)
        return tn_arg_str(list->strs[index]);
    if (list->kind == TN_ARG_FLOATS)
        return tn_arg_float(list->floats[index]);
    int64_t item = list->ints[index];
    return list->kind == TN_ARG_BOOLS ? tn_arg_bool(item != 0) : tn_arg_int(item);
}

#endif
#ifndef TENON_AXES_H
#define TENON_AXES_H
#ifndef TENON_INTERFACE_H
#define TENON_INTERFACE_H
#ifndef TENON_IR_H
#define TENON_IR_H
#ifndef TENON_PLUGIN_H
#define TENON_PLUGIN_H
#ifndef TENON_CALL_H
#define TENON_CALL_H

#include <stdarg.h>
#ifndef TENON_SCHEMA_H
#define TENON_SCHEMA_H
#define TN_MAX_PARAMS 64

enum {
    TN_PARAM_OPTIONAL = 1U << 0U,
    TN_PARAM_INPLACE = 1U << 1U,
    TN_PARAM_LIST = 1U << 2U,
    TN_PARAM_SHAPED = 1U << 3U,
    TN_PARAM_BATCHED = 1U << 4U,
    TN_PARAM_REAL = 1U << 5U,
    TN_PARAM_MUTABLE = 1U << 6U,
    TN_PARAM_LATER = 1U << 7U,
};
typedef struct tn_param {
    uint32_t size;
    tn_kind kind;
    uint32_t flags;
    int32_t slot;
    const char *name;
    const char *type_text;
    const char *default_text;
    tn_arg default_value;
    tn_dtype dtype;
    int32_t variable;
    int32_t tied;
    int32_t rank;
    const int64_t *dims;
} tn_param;
static inline bool tn_param_is_required(const tn_param *param)
{
    return !param->default_text && !(param->flags & TN_PARAM_OPTIONAL);
}
typedef struct tn_variable {
    uint32_t size;
    int32_t dtype_count;
    const tn_dtype *dtypes;
    const char *name;
    int32_t later_dtype_count;
} tn_variable;
typedef struct tn_dim {
    uint32_t size;
    int32_t bound;
    const char *name;
    int32_t param;
} tn_dim;

enum {
    TN_OP_EFFECTS = 1U << 0U,
    TN_OP_CHECKS = 1U << 1U,
    TN_OP_CONSTANT = 1U << 2U,
    TN_OP_STACKS = 1U << 3U,
    TN_OP_WHOLE = 1U << 4U,
    TN_OP_OBSOLETE = 1U << 5U,
    TN_OP_RETAINS = 1U << 6U,
    TN_OP_PATTERN = 1U << 16U,
    TN_OP_ITEMWISE = 1U << 17U,
    TN_OP_VIEW = 1U << 18U,
    TN_OP_INFERS = 1U << 19U,
    TN_OP_REGIONS = 1U << 20U,
};

typedef struct tn_op {
    uint32_t size;
    uint32_t flags;
    const char *name;
    const char *schema;
    const char *doc;
    const char *plugin;
    const char *grad;
    int32_t param_count;
    int32_t result_count;
    int32_t variable_count;
    int32_t dim_count;
    int32_t operand_count;
    int32_t attr_count;
    const tn_param *const *params;
    const tn_param *const *results;
    const tn_variable *const *variables;
    const tn_dim *const *dims;
} tn_op;

#endif

typedef struct tn_call tn_call;
typedef tn_status (*tn_task_fn)(void *data, int64_t begin, int64_t end, int32_t thread);
typedef struct tn_call_api {
    uint32_t size;
    tn_status (*fail)(tn_call *call, tn_status code, int64_t item, const char *noun,
                      const char *format, va_list arguments);
    tn_status (*set_result)(tn_call *call, int32_t index, tn_dtype dtype, int32_t rank,
                            const int64_t *shape);
    tn_status (*set_dim)(tn_call *call, int32_t index, int64_t value);
    void *(*workspace)(tn_call *call, int64_t bytes);
    tn_status (*parallel_for)(tn_call *call, int64_t count, int64_t grain, tn_task_fn task,
                              void *data);
    tn_status (*poll)(tn_call *call);
    tn_status (*copy)(tn_call *call, const tn_view *to, const tn_view *from);
    tn_status (*retain)(tn_call *call, const tn_view *view, tn_tensor **out_tensor);
    void (*waited)(tn_call *call, const char *reason, int64_t nanoseconds);
} tn_call_api;
enum { TN_ISA_GENERIC = 0, TN_ISA_AVX2 = 1, TN_ISA_AVX512 = 2 };

enum {
    TN_CALL_PREFERS_NAN = 1U << 0U,
};
struct tn_call {
    uint32_t size;
    int32_t thread_count;
    const tn_call_api *api;
    const tn_view *inputs;
    const tn_view *outputs;
    const tn_arg *attrs;
    const int64_t *dims;
    int64_t batch;
    void *data;
    void *prepared;
    int32_t input_count;
    int32_t output_count;
    void *state;
    void *stream;
    tn_device device;
    const tn_op *op;
    uint64_t flags;
};
static inline void *tn_view_item(const tn_view *view, int64_t item)
{
    if (view->dtype == TN_NO_DTYPE)
        return NULL;
    return (char *)view->data + item * view->strides[0] * tn_dtype_size(view->dtype);
}
static inline const void *tn_input(const tn_call *call, int32_t index, int64_t item)
{
    return tn_view_item(&call->inputs[index], item);
}
static inline void *tn_output(const tn_call *call, int32_t index, int64_t item)
{
    return tn_view_item(&call->outputs[index], item);
}
TN_PRINTF(3, 4)
static inline tn_status tn_fail(tn_call *call, tn_status code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (call->api->fail)(call, code, -1, NULL, format, arguments);
    va_end(arguments);
    return code;
}
TN_PRINTF(5, 6)
static inline tn_status tn_fail_item(tn_call *call, tn_status code, int64_t item, const char *noun,
                                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (call->api->fail)(call, code, item, noun, format, arguments);
    va_end(arguments);
    return code;
}
static inline tn_status tn_set_result(tn_call *call, int32_t index, tn_dtype dtype, int32_t rank,
                                      const int64_t *shape)
{
    return call->api->set_result(call, index, dtype, rank, shape);
}
static inline tn_status tn_set_dim(tn_call *call, int32_t index, int64_t value)
{
    return call->api->set_dim(call, index, value);
}
static inline void *tn_workspace(tn_call *call, int64_t bytes)
{
    return call->api->workspace(call, bytes);
}
static inline tn_status tn_parallel_for(tn_call *call, int64_t count, int64_t grain,
                                        tn_task_fn task, void *data)
{
    return call->api->parallel_for(call, count, grain, task, data);
}
static inline tn_status tn_poll(tn_call *call)
{
    return call->api->poll(call);
}
static inline tn_status tn_copy(tn_call *call, const tn_view *to, const tn_view *from)
{
    return call->api->copy(call, to, from);
}
static inline tn_status tn_retain(tn_call *call, const tn_view *view, tn_tensor **out_tensor)
{
    return call->api->retain(call, view, out_tensor);
}
static inline void tn_waited(tn_call *call, const char *reason, int64_t nanoseconds)
{
    call->api->waited(call, reason, nanoseconds);
}

#endif
#ifndef TENON_DTYPE_H
#define TENON_DTYPE_H

#include <string.h>
#define TN_EACH_DTYPE(X)                                                                           \
    X(TN_BOOL, "bool")                                                                             \
    X(TN_I8, "i8")                                                                                 \
    X(TN_I16, "i16")                                                                               \
    X(TN_I32, "i32")                                                                               \
    X(TN_I64, "i64")                                                                               \
    X(TN_U8, "u8")                                                                                 \
    X(TN_U16, "u16")                                                                               \
    X(TN_U32, "u32")                                                                               \
    X(TN_U64, "u64")                                                                               \
    X(TN_F16, "f16")                                                                               \
    X(TN_BF16, "bf16")                                                                             \
    X(TN_F32, "f32")                                                                               \
    X(TN_F64, "f64")                                                                               \
    X(TN_C64, "c64")                                                                               \
    X(TN_C128, "c128")
static inline const char *tn_dtype_name(tn_dtype dtype)
{
#define TN_DTYPE_CASE(constant, name)                                                              \
    case constant:                                                                                 \
        return name;
    switch (dtype) {
        TN_EACH_DTYPE(TN_DTYPE_CASE)
    default:
        return NULL;
    }
#undef TN_DTYPE_CASE
}
static inline tn_dtype tn_dtype_find(const char *text, size_t length)
{
#define TN_DTYPE_ENTRY(constant, name) constant,
    static const tn_dtype all[] = {TN_EACH_DTYPE(TN_DTYPE_ENTRY)};
#undef TN_DTYPE_ENTRY
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++) {
        const char *name = tn_dtype_name(all[i]);
        if (strlen(name) == length && memcmp(name, text, length) == 0)
            return all[i];
    }
    return TN_NO_DTYPE;
}

static inline bool tn_dtype_is_signed(tn_dtype dtype)
{
    return dtype == TN_I8 || dtype == TN_I16 || dtype == TN_I32 || dtype == TN_I64;
}

static inline bool tn_dtype_is_unsigned(tn_dtype dtype)
{
    return dtype == TN_U8 || dtype == TN_U16 || dtype == TN_U32 || dtype == TN_U64;
}

static inline bool tn_dtype_is_integer(tn_dtype dtype)
{
    return tn_dtype_is_signed(dtype) || tn_dtype_is_unsigned(dtype);
}
static inline bool tn_dtype_is_float(tn_dtype dtype)
{
    return dtype == TN_F16 || dtype == TN_BF16 || dtype == TN_F32 || dtype == TN_F64;
}

static inline bool tn_dtype_is_complex(tn_dtype dtype)
{
    return dtype == TN_C64 || dtype == TN_C128;
}
static inline tn_dtype tn_dtype_real(tn_dtype dtype)
{
    if (dtype == TN_C64)
        return TN_F32;
    return dtype == TN_C128 ? (tn_dtype)TN_F64 : dtype;
}

static inline float tn_bf16_to_float(uint16_t half)
{
    uint32_t bits = (uint32_t)half << 16U;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
static inline uint16_t tn_float_to_bf16(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    if ((bits & 0x7FFFFFFFU) > 0x7F800000U)
        return (uint16_t)((bits >> 16U) | 0x40U);
    return (uint16_t)((bits + 0x7FFFU + ((bits >> 16U) & 1U)) >> 16U);
}

static inline float tn_f16_to_float(uint16_t half)
{
    uint32_t bits = ((uint32_t)(half & 0x8000U) << 16U) | ((uint32_t)(half & 0x7FFFU) << 13U);
    if ((half & 0x7C00U) == 0x7C00U)
        bits |= 0x7F800000U;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value * 0x1p112F;
}
static inline uint16_t tn_double_to_f16(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint16_t sign = (uint16_t)((bits >> 48U) & 0x8000U);
    double magnitude = sign ? -value : value;
    if (!(magnitude < 65520.0))
        return (uint16_t)(sign | (magnitude > 0 ? 0x7C00U : 0x7E00U));
    if (magnitude < 0x1p-14)
        return (uint16_t)(sign | (uint16_t)((magnitude * 0x1p24 + 0x1p52) - 0x1p52));
    bits = (bits << 1U >> 1U) - ((uint64_t)(1023 - 15) << 52U);
    return (uint16_t)(sign | ((bits + ((uint64_t)1 << 41U) - 1 + ((bits >> 42U) & 1U)) >> 42U));
}

#endif
#ifndef TENON_SIZED_H
#define TENON_SIZED_H

#ifdef __cplusplus
#define TN_SIZED(type, ...) tn_address_of(TN_FIELDS(type, __VA_ARGS__))
#define TN_FIELDS(type, ...)                                                                       \
    [&] {                                                                                          \
        type tn_made{};                                                                            \
        tn_made.size = sizeof(type);                                                               \
        TN_ASSIGN_FIELDS(__VA_ARGS__, , , , , , , , , , , , , , , , , , , , , , , , , )            \
        return tn_made;                                                                            \
    }()
#define TN_ASSIGN_FIELDS(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x,   \
                         excess, ...)                                                              \
    static_assert(sizeof #excess == 1, "at most 24 fields can be set");                            \
    TN_ASSIGN_SIX(a, b, c, d, e, f);                                                               \
    TN_ASSIGN_SIX(g, h, i, j, k, l);                                                               \
    TN_ASSIGN_SIX(m, n, o, p, q, r);                                                               \
    TN_ASSIGN_SIX(s, t, u, v, w, x);
#define TN_ASSIGN_SIX(a, b, c, d, e, f)                                                            \
    (void)(tn_made a), (void)(tn_made b), (void)(tn_made c), (void)(tn_made d), (void)(tn_made e), \
        (void)(tn_made f)

template <typename Struct> const Struct *tn_address_of(const Struct &temporary)
{
    return &temporary;
}

#else

#define TN_SIZED(type, ...) (&(type)TN_FIELDS(type, __VA_ARGS__))
#define TN_FIELDS(type, ...)                                                                       \
    {                                                                                              \
        .size = sizeof(type), __VA_ARGS__                                                          \
    }

#endif

#endif

typedef struct tn_registrar tn_registrar;
typedef struct tn_plugin tn_plugin;
typedef struct tn_sample tn_sample;
typedef struct tn_interface_def tn_interface_def;
typedef struct tn_extern_def tn_extern_def;

typedef tn_status (*tn_call_fn)(tn_call *call);
typedef tn_status (*tn_register_fn)(tn_registrar *registrar);
typedef struct tn_dialect_def {
    uint32_t size;
    const char *name;
    const char *doc;
} tn_dialect_def;

typedef struct tn_op_def {
    uint32_t size;
    uint32_t flags;
    const char *schema;
    const char *doc;
    tn_call_fn infer;
    const char *grad;
    tn_status (*sample)(tn_sample *sample);
    tn_status (*view)(tn_call *call, int64_t *strides, int64_t *offset);
    void *data;
    void (*retire)(void *data);
} tn_op_def;

enum {
    TN_KERNEL_STRIDED_BATCH = 1U << 0U,
    TN_KERNEL_STRIDED_ITEMS = 1U << 1U,
    TN_KERNEL_STRIDED = TN_KERNEL_STRIDED_BATCH | TN_KERNEL_STRIDED_ITEMS,
};
typedef struct tn_kernel_def {
    uint32_t size;
    uint32_t flags;
    const char *op;
    const char *name;
    const char *device;
    tn_dtype dtype;
    int32_t priority;
    tn_call_fn run;
    void *data;
    tn_call_fn supports;
    tn_call_fn prepare;
    void (*forget)(void *prepared);
    tn_call_fn open;
    void (*close)(void *state);
    const char *lowers_to;
    const char *schema;
} tn_kernel_def;
typedef struct tn_module_def {
    uint32_t size;
    int32_t device_type;
    const char *file;
    const char *device;
    const char *dialect;
} tn_module_def;
typedef struct tn_host {
    uint32_t size;
    uint16_t abi_major;
    uint16_t abi_minor;
    tn_status (*fail)(tn_registrar *registrar, const char *format, va_list arguments);
    tn_status (*add_dialect)(tn_registrar *registrar, const tn_dialect_def *dialect);
    tn_status (*add_op)(tn_registrar *registrar, const tn_op_def *op);
    tn_status (*add_kernel)(tn_registrar *registrar, const tn_kernel_def *kernel);
    tn_status (*add_extern)(tn_registrar *registrar, const tn_extern_def *kernel);
    tn_status (*add_module)(tn_registrar *registrar, const tn_module_def *module);
    const void *(*table)(const char *name, uint32_t version);
    tn_status (*extend)(tn_plugin *plugin, tn_register_fn callback, void *data, tn_error *error);
    void (*log)(tn_plugin *plugin, int32_t level, const char *message);
    tn_status (*add_interface)(tn_registrar *registrar, const tn_interface_def *interface);
} tn_host;
typedef struct tn_option {
    uint32_t size;
    int32_t count;
    const char *key;
    const char *const *values;
    const char *folder;
    int32_t line;
} tn_option;
struct tn_registrar {
    uint32_t size;
    int32_t isa;
    const tn_host *host;
    tn_plugin *plugin;
    tn_runtime *runtime;
    const char *path;
    void *data;
};

typedef struct tn_plugin_def {
    uint32_t size;
    uint16_t abi_major;
    uint16_t abi_minor;
    const char *name;
    tn_register_fn load;
    const char *version;
    const char *needs;
    tn_status (*configure)(tn_registrar *registrar, const tn_option *const *options, int32_t count);
    void (*unload)(void *data);
} tn_plugin_def;
TN_API const tn_plugin_def *tn_plugin_entry(const tn_host *host);
#ifndef TN_NEEDS_ABI_MINOR
#define TN_NEEDS_ABI_MINOR TN_ABI_MINOR
#endif
#define TN_PLUGIN(...)                                                                             \
    const tn_plugin_def *tn_plugin_entry(const tn_host *tn_loader)                                 \
    {                                                                                              \
        static const tn_plugin_def tn_definition =                                                 \
            TN_FIELDS(tn_plugin_def, .abi_major = TN_ABI_MAJOR, .abi_minor = TN_NEEDS_ABI_MINOR,   \
                      __VA_ARGS__);                                                                \
        (void)tn_loader;                                                                           \
        return &tn_definition;                                                                     \
    }
#define TN_ADD_DIALECT(registrar, ...)                                                             \
    (registrar)->host->add_dialect(registrar, TN_SIZED(tn_dialect_def, __VA_ARGS__))
#define TN_ADD_OP(registrar, ...)                                                                  \
    (registrar)->host->add_op(registrar, TN_SIZED(tn_op_def, __VA_ARGS__))
#define TN_ADD_KERNEL(registrar, ...)                                                              \
    (registrar)->host->add_kernel(registrar, TN_SIZED(tn_kernel_def, __VA_ARGS__))
#define TN_ADD_MODULE(registrar, ...)                                                              \
    (registrar)->host->add_module(registrar, TN_SIZED(tn_module_def, __VA_ARGS__))
TN_PRINTF(2, 3)
static inline tn_status tn_refuse(tn_registrar *registrar, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (registrar->host->fail)(registrar, format, arguments);
    va_end(arguments);
    return TN_PLUGIN_ERROR;
}

#endif

typedef struct tn_ir tn_ir;
typedef struct tn_place {
    const char *source;
    int32_t line;
    int32_t column;
} tn_place;
typedef struct tn_pass {
    uint32_t size;
    tn_device device;
    const tn_ir *ir;
    tn_runtime *runtime;
    tn_program *program;
    void *data;
    tn_error *error;
    int32_t depth;
    bool reordered_checks;
} tn_pass;
enum {
    TN_STAGE_ON_REQUEST = 0,
    TN_STAGE_SIMPLIFY = 100,
    TN_STAGE_REWRITE = 200,
    TN_STAGE_FUSE = 300,
};

enum {
    TN_PASS_ANY_EDITION = 1U << 0U,
};

typedef struct tn_pass_def {
    uint32_t size;
    int32_t stage;
    const char *name;
    const char *doc;
    tn_status (*run)(tn_pass *pass);
    void *data;
    uint32_t flags;
} tn_pass_def;

struct tn_ir {
    uint32_t size;
    tn_status (*add_pass)(tn_registrar *registrar, const tn_pass_def *pass);
    const tn_op *(*find_op)(tn_runtime *runtime, const char *name);

    tn_status (*create)(tn_runtime *runtime, tn_program **out_program, tn_error *error);
    tn_status (*parse)(tn_runtime *runtime, const char *text, size_t length, const char *source,
                       tn_program **out_program, tn_error *error);
    tn_status (*print)(const tn_program *program, char **out_text, tn_error *error);
    void (*free_text)(void *text);
    void (*release)(tn_program *program);
    tn_status (*add_input)(tn_program *program, const char *name, tn_dtype dtype, int32_t rank,
                           const int64_t *shape, tn_value **out_value, tn_error *error);
    tn_status (*add_output)(tn_program *program, tn_value *value, tn_error *error);
    tn_value *(*input)(const tn_program *program, int32_t index);
    tn_value *(*output)(const tn_program *program, int32_t index);
    tn_node *(*first)(const tn_program *program);
    tn_node *(*last)(const tn_program *program);
    tn_node *(*next)(const tn_node *node);
    tn_node *(*previous)(const tn_node *node);

    const tn_op *(*node_op)(const tn_node *node);
    const tn_arg *(*node_args)(const tn_node *node);
    tn_value *(*node_result)(const tn_node *node, int32_t index);
    bool (*node_is_lowered)(const tn_node *node);

    const tn_view *(*value_type)(const tn_value *value);
    tn_node *(*value_node)(const tn_value *value);
    int32_t (*value_use_count)(const tn_value *value);
    tn_tensor *(*value_constant)(const tn_value *value);
    int32_t (*node_id)(const tn_node *node);
    int32_t (*value_id)(const tn_value *value);
    int32_t (*id_limit)(const tn_program *program);
    tn_status (*insert)(tn_program *program, tn_node *before, const tn_op *op, const tn_arg *args,
                        int32_t arg_count, tn_node **out_node, tn_error *error);
    tn_status (*replace)(tn_value *old, tn_value *value, tn_error *error);
    tn_status (*erase)(tn_node *node, tn_error *error);

    tn_place (*node_place)(const tn_node *node);
    tn_status (*insert_at)(tn_program *program, tn_node *before, tn_place place, const tn_op *op,
                           const tn_arg *args, int32_t arg_count, tn_node **out_node,
                           tn_error *error);
    const void *(*find_interface)(const tn_node *node, const char *name, uint32_t version);
    uint32_t (*node_flags)(const tn_node *node);
    tn_value *(*node_value)(const tn_node *node, int32_t index);
    int32_t (*value_users)(const tn_value *value, tn_node **users, int32_t room);
    tn_status (*move)(tn_node *node, tn_node *before, tn_error *error);
    tn_status (*insert_like)(tn_program *program, tn_node *before, const tn_node *model,
                             const tn_op *op, const tn_arg *args, int32_t arg_count,
                             tn_node **out_node, tn_error *error);
    tn_status (*append)(tn_program *program, const tn_program *other, const tn_place *place,
                        tn_value *const *inputs, tn_value **outputs, tn_error *error);
};
static inline const tn_ir *tn_ir_table(const tn_host *host)
{
    return (const tn_ir *)host->table("tenon.ir", 1);
}

#endif
struct tn_interface_def {
    uint32_t size;
    uint32_t version;
    const char *op;
    const char *name;
    const void *table;
};
#define TN_ADD_INTERFACE(registrar, ...)                                                           \
    (registrar)->host->add_interface(registrar, TN_SIZED(tn_interface_def, __VA_ARGS__))
#define TN_EXPANSION "tenon.expansion"

typedef struct tn_expansion {
    uint32_t size;
    tn_status (*expand)(const tn_ir *ir, tn_runtime *runtime, const tn_op *op, const tn_arg *args,
                        tn_program **out_program, tn_error *error);
} tn_expansion;

#endif
#define TN_AXES "tenon.axes"
typedef struct tn_split {
    uint32_t size;
    bool keeps_axis;
    const tn_ir *ir;
    tn_runtime *runtime;
    const tn_node *node;
    bool *mapped;
    const tn_op *op;
    tn_arg *args;
    int64_t *room;
    const tn_op *reduction;
    double divisor;
} tn_split;
typedef struct tn_batch {
    uint32_t size;
    const tn_ir *ir;
    tn_runtime *runtime;
    const tn_node *node;
    const bool *mapped;
    int64_t extent;
    tn_program *program;
    tn_arg *args;
    int64_t *room;
    tn_value **results;
    tn_error *error;
} tn_batch;

enum { TN_AXES_ROOM = 4 * TN_MAX_RANK };

enum {
    TN_AXES_COMBINES = 1U << 0U,
    TN_AXES_PICKS = 1U << 1U,
};
typedef struct tn_axes {
    uint32_t size;
    uint32_t flags;
    const char *along;
    tn_status (*split)(tn_split *split);
    tn_status (*batch)(tn_batch *batch);
} tn_axes;
#define TN_ADD_AXES(registrar, op_name, axes)                                                      \
    TN_ADD_INTERFACE(registrar, .version = 1, .op = (op_name), .name = TN_AXES, .table = (axes))
static inline tn_status tn_batch_finish(tn_batch *batch)
{
    const tn_op *op = batch->ir->node_op(batch->node);
    tn_node *added;
    TN_TRY(batch->ir->insert_like(batch->program, NULL, batch->node, op, batch->args,
                                  op->param_count, &added, batch->error));
    for (int32_t index = 0; batch->ir->node_result(batch->node, index); index++)
        batch->results[index] = batch->ir->node_result(added, index);
    return TN_OK;
}
static inline tn_status tn_batch_apply(tn_batch *batch, const char *name, tn_value **value,
                                       tn_arg argument)
{
    const tn_arg args[] = {tn_arg_value(*value), argument};
    tn_place place = {NULL, 0, 0};
    tn_node *added;
    if (batch->node)
        place = batch->ir->node_place(batch->node);
    TN_TRY(batch->ir->insert_at(batch->program, NULL, place,
                                batch->ir->find_op(batch->runtime, name), args, 2, &added,
                                batch->error));
    *value = batch->ir->node_result(added, 0);
    return TN_OK;
}
static inline tn_status tn_batch_pad(tn_batch *batch, tn_value **value, int32_t count)
{
    int64_t axes[TN_MAX_RANK];
    for (int32_t index = 0; index < count; index++)
        axes[index] = 1 + index;
    return count > 0 ? tn_batch_apply(batch, "base.expand_dims", value, tn_arg_ints(axes, count))
                     : (tn_status)TN_OK;
}

#endif
#ifndef TENON_CTYPE_H
#define TENON_CTYPE_H
typedef uint32_t tn_ctype;
enum {
    TN_C_VOID = 0,
    TN_C_CHAR = 1,
    TN_C_OTHER = 2,
    TN_C_POINTER = 1U << 24U,
    TN_C_CONST = 1U << 25U,
};

#define TN_C_SIGNED(type) (0x10000U | (unsigned)sizeof(type) << 11U)
#define TN_C_UNSIGNED(type) (TN_C_SIGNED(type) | 1U)
#define TN_EACH_C_TYPE(X)                                                                          \
    X(void, TN_C_VOID)                                                                             \
    X(char, TN_C_CHAR)                                                                             \
    X(bool, TN_BOOL)                                                                               \
    X(signed char, TN_I8)                                                                          \
    X(unsigned char, TN_U8)                                                                        \
    X(short, TN_I16)                                                                               \
    X(unsigned short, TN_U16)                                                                      \
    X(int, TN_I32)                                                                                 \
    X(unsigned, TN_U32)                                                                            \
    X(long, TN_C_SIGNED(long))                                                                     \
    X(unsigned long, TN_C_UNSIGNED(long))                                                          \
    X(long long, TN_I64)                                                                           \
    X(unsigned long long, TN_U64)                                                                  \
    X(float, TN_F32)                                                                               \
    X(double, TN_F64)                                                                              \
    X(float _Complex, TN_C64)                                                                      \
    X(double _Complex, TN_C128)
#ifdef __cplusplus

#include <type_traits>

template <typename T, bool = std::is_enum<T>::value> struct tn_ctype_of {
    static constexpr tn_ctype code = TN_C_OTHER;
};
template <typename T> struct tn_ctype_of<T, true> : tn_ctype_of<std::underlying_type_t<T>> {
};
template <typename T> struct tn_ctype_of<T *, false> {
    static constexpr tn_ctype code =
        (std::is_pointer<T>::value ? tn_ctype{TN_C_OTHER}
                                   : tn_ctype_of<std::remove_cv_t<T>>::code) |
        TN_C_POINTER | (std::is_const<T>::value ? tn_ctype{TN_C_CONST} : 0);
};
#define TN_C_TRAIT(type, type_code)                                                                \
    __extension__ template <> struct tn_ctype_of<type, false> {                                    \
        static constexpr tn_ctype code = type_code;                                                \
    };
TN_EACH_C_TYPE(TN_C_TRAIT)
#undef TN_C_TRAIT

template <typename Function> struct tn_ctypes_of;
template <typename Result, typename... Params> struct tn_ctypes_of<Result(Params...)> {
    static constexpr tn_ctype codes[] = {tn_ctype_of<Result>::code, tn_ctype_of<Params>::code...,
                                         TN_C_VOID};
};

#define TN_C_TYPES(result, params) tn_ctypes_of<result params>::codes
#define TN_C_FUNCTION(result, name, params)                                                        \
    reinterpret_cast<void (*)()>(static_cast<result(*) params>(name))

#else
struct tn_no_prototype;
#define TN_C_FUNCTION(result, name, params)                                                        \
    (void (*)(void)) _Generic(_Generic(name, result(*)(struct tn_no_prototype *) : 0, default      \
                                       : name),                                                    \
                              result(*) params                                                     \
                              : name)

#define TN_C_TYPES(result, params)                                                                 \
    ((const tn_ctype[]){TN_C_TYPE(result), TN_C_APPLY(TN_C_COUNT params) params})
#define TN_C_APPLY(count) TN_C_PASTE(count)
#define TN_C_PASTE(count) TN_C_TYPES_##count

#define TN_C_TYPE(type)                                                                            \
    _Generic((type *)0, TN_EACH_C_TYPE(TN_C_CASES) default                                         \
             : TN_C_OTHER | TN_C_FLAGS(TN_C_VALUE(type)))
#define TN_C_CASES(type, code)                                                                     \
    type * : (code),                                                                               \
             type ** : (code) | TN_C_POINTER,                                                      \
             const type ** : (code) | TN_C_POINTER | TN_C_CONST,
#define TN_C_VALUE(type) (*_Generic((type *)0, void * : (int *)0, default : (type *)0))
#define TN_C_IS_POINTER(value)                                                                     \
    (__builtin_classify_type(value) == __builtin_classify_type((void *)0))
#define TN_C_FLAGS(value)                                                                          \
    (TN_C_IS_POINTER(value) * TN_C_POINTER | \
     _Generic(1 ? __builtin_choose_expr(TN_C_IS_POINTER(value), value, "") : (void *)"", const void *: TN_C_CONST, default: 0))

#define TN_C_TYPES_1(type) TN_C_TYPE(type)
#define TN_C_TYPES_2(type, ...) TN_C_TYPE(type), TN_C_TYPES_1(__VA_ARGS__)
#define TN_C_TYPES_3(type, ...) TN_C_TYPE(type), TN_C_TYPES_2(__VA_ARGS__)
#define TN_C_TYPES_4(type, ...) TN_C_TYPE(type), TN_C_TYPES_3(__VA_ARGS__)
#define TN_C_TYPES_5(type, ...) TN_C_TYPE(type), TN_C_TYPES_4(__VA_ARGS__)
#define TN_C_TYPES_6(type, ...) TN_C_TYPE(type), TN_C_TYPES_5(__VA_ARGS__)
#define TN_C_TYPES_7(type, ...) TN_C_TYPE(type), TN_C_TYPES_6(__VA_ARGS__)
#define TN_C_TYPES_8(type, ...) TN_C_TYPE(type), TN_C_TYPES_7(__VA_ARGS__)
#define TN_C_TYPES_9(type, ...) TN_C_TYPE(type), TN_C_TYPES_8(__VA_ARGS__)
#define TN_C_TYPES_10(type, ...) TN_C_TYPE(type), TN_C_TYPES_9(__VA_ARGS__)
#define TN_C_TYPES_11(type, ...) TN_C_TYPE(type), TN_C_TYPES_10(__VA_ARGS__)
#define TN_C_TYPES_12(type, ...) TN_C_TYPE(type), TN_C_TYPES_11(__VA_ARGS__)
#define TN_C_TYPES_13(type, ...) TN_C_TYPE(type), TN_C_TYPES_12(__VA_ARGS__)
#define TN_C_TYPES_14(type, ...) TN_C_TYPE(type), TN_C_TYPES_13(__VA_ARGS__)
#define TN_C_TYPES_15(type, ...) TN_C_TYPE(type), TN_C_TYPES_14(__VA_ARGS__)
#define TN_C_TYPES_16(type, ...) TN_C_TYPE(type), TN_C_TYPES_15(__VA_ARGS__)
#define TN_C_TYPES_17(type, ...) TN_C_TYPE(type), TN_C_TYPES_16(__VA_ARGS__)
#define TN_C_TYPES_18(type, ...) TN_C_TYPE(type), TN_C_TYPES_17(__VA_ARGS__)
#define TN_C_TYPES_19(type, ...) TN_C_TYPE(type), TN_C_TYPES_18(__VA_ARGS__)
#define TN_C_TYPES_20(type, ...) TN_C_TYPE(type), TN_C_TYPES_19(__VA_ARGS__)
#define TN_C_TYPES_21(type, ...) TN_C_TYPE(type), TN_C_TYPES_20(__VA_ARGS__)
#define TN_C_TYPES_22(type, ...) TN_C_TYPE(type), TN_C_TYPES_21(__VA_ARGS__)
#define TN_C_TYPES_23(type, ...) TN_C_TYPE(type), TN_C_TYPES_22(__VA_ARGS__)
#define TN_C_TYPES_24(type, ...) TN_C_TYPE(type), TN_C_TYPES_23(__VA_ARGS__)

#endif
#define TN_C_COUNT(...)                                                                            \
    TN_C_PICK(__VA_ARGS__, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, \
              5, 4, 3, 2, 1, 0)
#define TN_C_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, count,   \
                  ...)                                                                             \
    count

#endif
#ifndef TENON_DEVICE_H
#define TENON_DEVICE_H
typedef struct tn_device_def {
    uint32_t size;
    int32_t type;
    const char *name;
    void *data;
    tn_status (*open)(void *data, int32_t index, tn_error *error);
    tn_status (*allocate)(void *data, int32_t index, void *stream, int64_t bytes, void **out_memory,
                          tn_error *error);
    void (*free)(void *data, int32_t index, void *stream, void *memory);
    tn_status (*copy)(void *data, void *stream, const tn_view *to, const tn_view *from,
                      tn_error *error);
    tn_status (*synchronize)(void *data, int32_t index, void *stream, tn_error *error);
    tn_status (*enter)(void *data, int32_t index, int64_t *out_previous, tn_error *error);
    void (*leave)(void *data, int32_t index, int64_t previous);
} tn_device_def;

typedef struct tn_devices {
    uint32_t size;
    tn_status (*add)(tn_registrar *registrar, const tn_device_def *device);
} tn_devices;
static inline const tn_devices *tn_devices_table(const tn_host *host)
{
    return (const tn_devices *)host->table("tenon.device", 1);
}

#endif
#ifndef TENON_EXTERN_H
#define TENON_EXTERN_H

struct tn_extern_def {
    uint32_t size;
    int32_t type_count;
    const tn_ctype *types;
    void (*function)(void);
    const char *symbol;
    const char *prototype;

    const char *op;
    const char *call;
    tn_status (*explain)(tn_call *call, int64_t item, int64_t status);
    const char *name;
    const char *device;
    tn_dtype dtype;
    int32_t priority;
    void *data;
    tn_call_fn supports;
    tn_call_fn open;
    void (*close)(void *state);
    const char *header;
    uint32_t flags;
    const char *schema;
};
#define TN_ADD_EXTERN(registrar, result, name, params, ...)                                        \
    (registrar)->host->add_extern(                                                                 \
        registrar,                                                                                 \
        TN_SIZED(tn_extern_def, .type_count = 1 + TN_C_COUNT params,                               \
                 .types = TN_C_TYPES(result, params),                                              \
                 .function = TN_C_FUNCTION(result, name, params), .symbol = TN_C_TEXT(name),       \
                 .prototype = TN_C_TEXT(result name) TN_C_TEXT(params), __VA_ARGS__))
#define TN_C_TEXT(...) #__VA_ARGS__

#endif
#ifndef TENON_HOST_H
#define TENON_HOST_H
#ifndef TENON_HOST_BOUND_H
#define TENON_HOST_BOUND_H
#ifndef TENON_HOST_CONTEXT_H
#define TENON_HOST_CONTEXT_H
#ifndef TENON_HOST_REGISTRY_H
#define TENON_HOST_REGISTRY_H

typedef struct tn_sample tn_sample;

typedef struct tn_plugin_info {
    uint32_t size;
    uint16_t abi_major;
    uint16_t abi_minor;
    const char *name;
    const char *version;
    const char *path;
} tn_plugin_info;

typedef struct tn_kernel_info {
    uint32_t size;
    uint32_t flags;
    const char *name;
    const char *plugin;
    const char *device;
    tn_dtype dtype;
    int32_t priority;
    const char *lowers_to;
    const char *symbol;
    const char *prototype;
    const char *header;
} tn_kernel_info;
typedef struct tn_topic {
    uint32_t size;
    int32_t stage;
    const char *name;
    const char *doc;
} tn_topic;
TN_API const tn_op *tn_runtime_find_op(tn_runtime *runtime, const char *name);
TN_API TN_NODISCARD tn_status tn_runtime_get_op(tn_runtime *runtime, const char *name,
                                                const tn_op **out_op, tn_error *error);
TN_API uint64_t tn_runtime_generation(const tn_runtime *runtime);
TN_API const tn_plugin_info **tn_runtime_plugins(tn_runtime *runtime);
TN_API const tn_topic **tn_runtime_dialects(tn_runtime *runtime);
TN_API const tn_topic **tn_runtime_passes(tn_runtime *runtime);
TN_API const tn_op **tn_runtime_ops(tn_runtime *runtime);
TN_API const tn_kernel_info **tn_op_kernels(const tn_op *op);
static inline const tn_param *tn_op_result(const tn_op *op, int32_t index)
{
    return op->results[index < op->result_count ? index : op->result_count - 1];
}
static inline bool tn_op_returns_list(const tn_op *op)
{
    return op->result_count > 0 && (op->results[op->result_count - 1]->flags & TN_PARAM_LIST);
}
TN_API TN_NODISCARD tn_status tn_op_find_param(const tn_op *op, const char *name,
                                               int32_t *out_index, tn_error *error);
TN_API TN_NODISCARD tn_status tn_op_parse_arg(const tn_op *op, int32_t index, const char *text,
                                              tn_arg **out_arg, tn_error *error);
TN_API TN_NODISCARD tn_status tn_op_check_edition(const tn_op *op, const char *schema,
                                                  tn_error *error);
TN_API TN_NODISCARD tn_status tn_op_sample(const tn_op *op, tn_sample *sample);
TN_API const char *tn_suggest(const char *word, const char *const *candidates, size_t count);

#endif
typedef struct tn_event {
    uint32_t size;
    int32_t line;
    const tn_op *op;
    const tn_kernel_info *kernel;
    const tn_view *inputs;
    int32_t input_count;
    tn_status status;
    const char *waited_for;
    int64_t waited_nanoseconds;
} tn_event;
typedef struct tn_context_options {
    uint32_t size;
    int32_t threads;
    tn_device device;
    void *stream;
    const char *kernel;
    int64_t memory_cap;
    tn_status (*allocate)(void *data, const tn_view *type, tn_tensor **out_tensor);
    void (*op_begin)(void *data, const tn_event *event);
    void (*op_end)(void *data, const tn_event *event);
    void (*before_large)(void *data);
    int64_t large_elements;
    void *data;
    tn_status (*allocate_buffer)(void *data, const tn_view *type, tn_tensor **out_tensor);
    uint64_t call_flags;
} tn_context_options;
TN_API TN_NODISCARD tn_status tn_context_create(tn_runtime *runtime,
                                                const tn_context_options *options,
                                                tn_context **out_context, tn_error *error);
TN_API void tn_context_release(tn_context *context);
TN_API void tn_context_set_stream(tn_context *context, void *stream);
TN_API TN_NODISCARD tn_status tn_context_synchronize(tn_context *context, tn_device device,
                                                     tn_error *error);
TN_API void tn_context_cancel(tn_context *context);
TN_API TN_NODISCARD tn_status tn_op_call(tn_context *context, const tn_op *op, const tn_arg *args,
                                         int32_t arg_count, tn_tensor **results,
                                         int32_t result_count, tn_error *error);

#endif
#ifndef TENON_HOST_PLAN_H
#define TENON_HOST_PLAN_H
#ifndef TENON_OPTIONS_H
#define TENON_OPTIONS_H

enum {
    TN_TENSOR_READ_ONLY = 1U << 0U,
};
typedef void (*tn_release_fn)(void *owner);

typedef struct tn_plan_options {
    uint32_t size;
    tn_device device;
    const char *kernel;
    const char *passes;
    void (*after_pass)(void *data, const char *pass, const tn_program *program);
    void *data;
} tn_plan_options;

#endif
TN_API TN_NODISCARD tn_status tn_plan_create(const tn_program *program,
                                             const tn_plan_options *options, tn_plan **out_plan,
                                             tn_error *error);
TN_API void tn_plan_release(tn_plan *plan);
TN_API const tn_program *tn_plan_program(const tn_plan *plan);
TN_API TN_NODISCARD tn_status tn_plan_run(const tn_plan *plan, tn_context *context,
                                          tn_tensor *const *inputs, int32_t input_count,
                                          tn_tensor **outputs, int32_t output_count,
                                          tn_error *error);

#endif

typedef struct tn_bound_call tn_bound_call;
TN_API TN_NODISCARD tn_status tn_op_bind(tn_context *context, const tn_op *op, const tn_arg *args,
                                         int32_t arg_count, tn_bound_call **out_call,
                                         tn_error *error);
TN_API TN_NODISCARD tn_status tn_plan_bind(const tn_plan *plan, tn_context *context,
                                           tn_tensor *const *inputs, int32_t input_count,
                                           tn_bound_call **out_call, tn_error *error);

TN_API void tn_bound_call_release(tn_bound_call *call);
TN_API const tn_view *tn_bound_call_result(const tn_bound_call *call, int32_t index);
TN_API TN_NODISCARD tn_status tn_bound_call_run(tn_bound_call *call, tn_context *context,
                                                void *const *data, tn_error *error);

#endif
#ifndef TENON_HOST_PROGRAM_H
#define TENON_HOST_PROGRAM_H

TN_API TN_NODISCARD tn_status tn_program_create(tn_runtime *runtime, tn_program **out_program,
                                                tn_error *error);
TN_API void tn_program_release(tn_program *program);
TN_API TN_NODISCARD tn_status tn_program_add_input(tn_program *program, const char *name,
                                                   tn_dtype dtype, int32_t rank,
                                                   const int64_t *shape, tn_value **out_value,
                                                   tn_error *error);
TN_API TN_NODISCARD tn_status tn_program_add(tn_program *program, const tn_op *op,
                                             const tn_arg *args, int32_t arg_count,
                                             tn_node **out_node, tn_error *error);
TN_API TN_NODISCARD tn_status tn_program_add_at(tn_program *program, const char *source,
                                                int32_t line, const tn_op *op, const tn_arg *args,
                                                int32_t arg_count, tn_node **out_node,
                                                tn_error *error);

TN_API TN_NODISCARD tn_status tn_program_add_output(tn_program *program, tn_value *value,
                                                    tn_error *error);
TN_API tn_value *tn_program_input(const tn_program *program, int32_t index);
TN_API tn_value *tn_program_output(const tn_program *program, int32_t index);
TN_API tn_value *tn_node_result(const tn_node *node, int32_t index);

TN_API int32_t tn_program_input_count(const tn_program *program);
TN_API int32_t tn_program_output_count(const tn_program *program);
TN_API const tn_view *tn_value_type(const tn_value *value);
TN_API const char *tn_value_name(const tn_value *value);
TN_API TN_NODISCARD tn_status tn_program_parse(tn_runtime *runtime, const char *text, size_t length,
                                               const char *source, tn_program **out_program,
                                               tn_error *error);
TN_API TN_NODISCARD tn_status tn_program_load(tn_runtime *runtime, const char *path,
                                              tn_program **out_program, tn_error *error);
TN_API TN_NODISCARD tn_status tn_program_print(const tn_program *program, char **out_text,
                                               tn_error *error);
TN_API TN_NODISCARD tn_status tn_program_draw(const tn_program *program, char **out_text,
                                              tn_error *error);
TN_API TN_NODISCARD tn_status tn_program_optimize(const tn_program *program,
                                                  const tn_plan_options *options,
                                                  tn_program **out_program, tn_error *error);

#endif
#ifndef TENON_HOST_REPEAT_H
#define TENON_HOST_REPEAT_H

typedef struct tn_repeat tn_repeat;
TN_API TN_NODISCARD tn_status tn_repeat_create(tn_context *context, const tn_op *op,
                                               const tn_arg *args, int32_t arg_count,
                                               tn_repeat **out_repeat, tn_error *error);
TN_API void tn_repeat_release(tn_repeat *repeat);
TN_API const tn_view *tn_repeat_result(const tn_repeat *repeat, int32_t index);
TN_API TN_NODISCARD tn_status tn_repeat_run(tn_repeat *repeat, void *const *data, tn_error *error);

#endif
#ifndef TENON_HOST_RUNTIME_H
#define TENON_HOST_RUNTIME_H

struct tn_option;

enum {
    TN_RUNTIME_NO_BUNDLED = 1U << 0U,
    TN_RUNTIME_NO_ENVIRONMENT = 1U << 1U,
};

typedef struct tn_runtime_options {
    uint32_t size;
    uint32_t flags;
    const char *config;
    void (*log)(void *data, int32_t level, const char *message);
    void *log_data;
} tn_runtime_options;
TN_API const char *tn_version(void);
TN_API void tn_free(void *memory);
TN_API TN_NODISCARD tn_status tn_runtime_create(const tn_runtime_options *options,
                                                tn_runtime **out_runtime, tn_error *error);
TN_API tn_runtime *tn_runtime_retain(tn_runtime *runtime);
TN_API void tn_runtime_release(tn_runtime *runtime);
TN_API TN_NODISCARD tn_status tn_runtime_load(tn_runtime *runtime, const char *plugin,
                                              tn_error *error);
TN_API TN_NODISCARD tn_status tn_runtime_configure(tn_runtime *runtime, const char *plugin,
                                                   const struct tn_option *const *options,
                                                   int32_t count, tn_error *error);
TN_API TN_NODISCARD tn_status tn_runtime_load_config(tn_runtime *runtime, const char *path,
                                                     tn_error *error);
TN_API int32_t tn_runtime_threads(const tn_runtime *runtime);
TN_API TN_NODISCARD tn_status tn_device_parse(tn_runtime *runtime, const char *text,
                                              tn_device *out_device, tn_error *error);
TN_API const char *tn_device_name(tn_runtime *runtime, int32_t type);

#endif
#ifndef TENON_HOST_TENSOR_H
#define TENON_HOST_TENSOR_H
TN_API TN_NODISCARD tn_status tn_tensor_wrap(const tn_view *view, uint32_t flags,
                                             tn_release_fn release, void *owner,
                                             tn_tensor **out_tensor, tn_error *error);
TN_API TN_NODISCARD tn_status tn_tensor_create(tn_context *context, tn_dtype dtype, int32_t rank,
                                               const int64_t *shape, tn_tensor **out_tensor,
                                               tn_error *error);
TN_API TN_NODISCARD tn_status tn_tensor_copy(tn_context *context, const tn_tensor *tensor,
                                             tn_device device, tn_tensor **out_tensor,
                                             tn_error *error);
TN_API TN_NODISCARD tn_status tn_tensor_assign(tn_context *context, tn_tensor *to,
                                               const tn_tensor *from, tn_error *error);

TN_API tn_tensor *tn_tensor_retain(tn_tensor *tensor);
TN_API void tn_tensor_release(tn_tensor *tensor);
TN_API bool tn_tensor_is_read_only(const tn_tensor *tensor);
TN_API tn_arg tn_element_read(tn_dtype dtype, const void *element);
static inline int64_t tn_view_bytes(const tn_view *view)
{
    return tn_view_count(view) * tn_dtype_size(view->dtype);
}
static inline bool tn_same_type(const tn_view *a, const tn_view *b)
{
    bool same = a->dtype == b->dtype && a->rank == b->rank;
    for (int32_t axis = 0; same && axis < a->rank; axis++)
        same = a->shape[axis] == b->shape[axis];
    return same;
}
static inline bool tn_type_is_static(const tn_view *type)
{
    for (int32_t axis = 0; axis < type->rank; axis++)
        if (type->shape[axis] == TN_UNKNOWN_DIM)
            return false;
    return true;
}

#endif
#ifndef TENON_HOST_TRACE_H
#define TENON_HOST_TRACE_H

#include <stdio.h>

typedef struct tn_trace tn_trace;
TN_API TN_NODISCARD tn_status tn_trace_create(tn_trace **out_trace, tn_error *error);
TN_API void tn_trace_release(tn_trace *trace);
TN_API void tn_trace_begin(void *trace, const tn_event *event);
TN_API void tn_trace_end(void *trace, const tn_event *event);
TN_API TN_NODISCARD tn_status tn_trace_print(tn_trace *trace, char **out_text, tn_error *error);
TN_API void tn_json_write_string(FILE *stream, const char *text);

#endif

#endif
#ifndef TENON_ITEM_H
#define TENON_ITEM_H
#ifndef TENON_KIT_H
#define TENON_KIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#if defined(__AVX512F__)
#define TN_NATIVE_BYTES 64
#elif defined(__AVX2__)
#define TN_NATIVE_BYTES 32
#else
#define TN_NATIVE_BYTES 16
#endif
#define TN_JOIN(a, b) TN_JOIN_TOKENS(a, b)
#define TN_JOIN_TOKENS(a, b) a##_##b
#define TN_QUOTE(...) TN_QUOTE_TOKENS(__VA_ARGS__)
#define TN_QUOTE_TOKENS(...) #__VA_ARGS__

#define TN_PRAGMA(...) _Pragma(TN_QUOTE(__VA_ARGS__))
#if defined(__CUDACC__)
#define TN_INLINE static __host__ __device__ inline
#define TN_UNROLL(most)
#elif defined(__OPTIMIZE__) && !defined(TN_NO_UNROLLING)
#define TN_INLINE static inline __attribute__((always_inline))
#define TN_UNROLL(most) TN_PRAGMA(GCC unroll most)
#else
#define TN_INLINE static inline
#define TN_UNROLL(most)
#endif
#define TN_UNROLLED TN_UNROLL(64)
#define TN_ROLLED TN_UNROLL(1)
#ifdef __clang__
#define TN_BEGIN_TARGET(features)                                                                  \
    TN_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define TN_END_TARGET() TN_PRAGMA(clang attribute pop)
#else
#define TN_BEGIN_TARGET(features) TN_PRAGMA(GCC push_options) TN_PRAGMA(GCC target(features))
#define TN_END_TARGET() TN_PRAGMA(GCC pop_options)
#endif
#define TN_VECTOR_OF(type, bytes)                                                                  \
    __attribute__((vector_size(bytes), aligned(sizeof(type)), may_alias))
#define TN_VARIANT(name) TN_JOIN(TN_JOIN(name, TN_BITS), TN_BYTES)
#define TN_LANES (TN_BYTES ? 8 * TN_BYTES / TN_BITS : 1)
#ifndef __CUDACC__
TN_INLINE void *tn_opaque(const void *pointer)
{
    __asm__("" : "+r"(pointer));
    return (void *)pointer;
}
TN_INLINE void tn_prefetch(const void *first, size_t bytes)
{
    TN_UNROLL(8)
    for (size_t offset = 0; offset < bytes; offset += 64)
        __builtin_prefetch((const char *)first + offset);
}
#endif
TN_INLINE int64_t tn_next_piece(int64_t start, int64_t width, int64_t count)
{
    if (start + width == count)
        return count;
    return start + width < count - width ? start + width : count - width;
}

#endif
#define TN_BODY TN_BODY_WITH_SCRATCH(0)
#define TN_BODY_WITH_SCRATCH(count)                                                                \
    __attribute__((unused)) static inline double TN_LOCAL(tn_scratch)(                             \
        const tn_item_sizes *tn_this)                                                              \
    {                                                                                              \
        (void)tn_this;                                                                             \
        return (count);                                                                            \
    }                                                                                              \
    TN_INLINE void TN_LOCAL(tn_body)(__attribute__((unused)) const tn_item *tn_this,               \
                                     __attribute__((unused)) tn_mask *tn_active)
#define TN_LOCAL(name) TN_VARIANT(TN_JOIN(TN_ITEM, name))
#define TN_INPUT(index) ((const T *)tn_item_find(tn_this, &tn_this->inputs[index]))
#define TN_OUTPUT(index) ((T *)tn_item_find(tn_this, &tn_this->outputs[index]))
#define TN_INTEGER_INPUT(index) ((const tn_integers *)TN_INPUT(index))
#define TN_INTEGER_OUTPUT(index) ((tn_integers *)TN_OUTPUT(index))

#define TN_DIM(index) (tn_this->dims[index])
#define TN_ATTR(index) (tn_this->attrs[index])
#define TN_SCRATCH ((T *)tn_this->scratch)
#define TN_ACTIVE (+*tn_active)
#define TN_FAIL_IF(mask, code, ...)                                                                \
    do {                                                                                           \
        tn_mask tn_failing = TN_ACTIVE & (mask);                                                   \
        if (__builtin_expect(tn_any(tn_failing), 0)) {                                             \
            *tn_active &= ~tn_failing;                                                             \
            TN_ON_FAILURE(tn_failing, code, __VA_ARGS__);                                          \
        }                                                                                          \
    } while (0)
typedef struct tn_item_array {
    void *first;
    int64_t step;
} tn_item_array;
typedef struct tn_item {
    const tn_item_array *inputs;
    const tn_item_array *outputs;
    const int64_t *dims;
    const tn_arg *attrs;
    void *scratch;
    int64_t group;
    void *owner;
} tn_item;

TN_INLINE void *tn_item_find(const tn_item *item, const tn_item_array *array)
{
    return (void *)((uintptr_t)array->first + (uintptr_t)(item->group * array->step));
}
typedef struct tn_item_sizes {
    double dims[TN_MAX_PARAMS];
} tn_item_sizes;
#define TN_ITEM_BODY "tenon.item"

typedef struct tn_item_body {
    uint32_t size;
    uint32_t abi_minor;
    const char *source;
    double (*scratch)(const tn_item_sizes *sizes);
} tn_item_body;
static inline int32_t tn_item_bits(tn_dtype dtype)
{
    return dtype == TN_U32 || tn_dtype_size(tn_dtype_real(dtype)) == 8 ? 64 : 32;
}

#endif
#ifndef TENON_REUSE_H
#define TENON_REUSE_H
#define TN_REUSE "tenon.reuse"

typedef struct tn_reuse {
    uint32_t size;
} tn_reuse;

#endif
#ifndef TENON_REWRITE_H
#define TENON_REWRITE_H

static inline tn_status tn_register_pass(tn_registrar *registrar, const tn_pass_def *pass)
{
    const tn_ir *ir = tn_ir_table(registrar->host);
    if (!ir)
        return tn_refuse(registrar, "this host has no version 1 of the table \"tenon.ir\"");
    return ir->add_pass(registrar, pass);
}
#define TN_ADD_PASS(registrar, ...) tn_register_pass(registrar, TN_SIZED(tn_pass_def, __VA_ARGS__))
static inline tn_status tn_pass_visit(tn_pass *pass, tn_status (*visit)(tn_pass *, tn_node *))
{
    tn_status status = TN_OK;
    for (tn_node *node = pass->ir->first(pass->program); node && status == TN_OK;
         node = pass->ir->next(node))
        status = visit(pass, node);
    return status;
}
static inline bool tn_node_is(const tn_ir *ir, const tn_node *node, const char *name)
{
    return node && !ir->node_is_lowered(node) && strcmp(ir->node_op(node)->name, name) == 0;
}
static inline tn_status tn_node_substitute(tn_pass *pass, tn_node *old, tn_place place,
                                           const tn_op *op, const tn_arg *args)
{
    const tn_ir *ir = pass->ir;
    tn_node *node;
    tn_status status =
        ir->insert_at(pass->program, old, place, op, args, op->param_count, &node, pass->error);
    if (status == TN_OK)
        status = ir->replace(ir->node_result(old, 0), ir->node_result(node, 0), pass->error);
    return status == TN_OK ? ir->erase(old, pass->error) : status;
}
static inline tn_value *tn_value_untransposed(const tn_ir *ir, const tn_value *value)
{
    const tn_node *maker = ir->value_node(value);
    int32_t rank = ir->value_type(value)->rank;
    if (!tn_node_is(ir, maker, "base.transpose") || rank < 2)
        return NULL;
    const tn_arg *axes = &ir->node_args(maker)[1];
    for (int32_t axis = 0; axis < rank; axis++) {
        int64_t source = axes->count > 0 ? (axes->ints[axis] + rank) % rank : rank - 1 - axis;
        if (source != (axis < rank - 2 ? axis : 2 * rank - 3 - axis))
            return NULL;
    }
    return ir->node_args(maker)[0].value;
}

#endif
#ifndef TENON_RUNNER_H
#define TENON_RUNNER_H

typedef struct tn_runner {
    uint32_t size;
    tn_status (*tensor_wrap)(const tn_view *view, uint32_t flags, tn_release_fn release,
                             void *owner, tn_tensor **out_tensor, tn_error *error);
    void (*tensor_release)(tn_tensor *tensor);
    tn_status (*plan_create)(const tn_program *program, const tn_plan_options *options,
                             tn_plan **out_plan, tn_error *error);
    void (*plan_release)(tn_plan *plan);
    tn_status (*run)(tn_call *call, int32_t thread, const tn_plan *plan, const tn_view *inputs,
                     const tn_view *outputs, tn_error *error);
    tn_status (*forward)(tn_call *call, const tn_error *error);
} tn_runner;
static inline const tn_runner *tn_runner_table(const tn_host *host)
{
    return (const tn_runner *)host->table("tenon.runner", 1);
}

#endif
#ifndef TENON_SAMPLE_H
#define TENON_SAMPLE_H
struct tn_sample {
    uint32_t size;
    tn_dtype dtype;
    const tn_op *op;
    void *data;
    uint64_t seed;
    const tn_arg *args;
    const tn_view *(*set_operand)(tn_sample *sample, int32_t param, tn_dtype dtype, int32_t rank,
                                  const int64_t *shape);
    tn_status (*set_attr)(tn_sample *sample, int32_t param, tn_arg value);
};

#endif
#ifndef TENON_STRIDES_H
#define TENON_STRIDES_H

#include <string.h>
static inline bool tn_axis_continues(const void *outer, const void *inner, size_t bytes)
{
    const int64_t *far = (const int64_t *)outer;
    const int64_t *near = (const int64_t *)inner;
    for (size_t i = 1; i < bytes / sizeof(int64_t); i++) {
        if (far[i] != near[0] * near[i])
            return false;
    }
    return true;
}

static inline int32_t tn_axes_append(void *axes, int32_t rank, const void *axis, size_t bytes,
                                     bool is_inner)
{
    int64_t size = *(const int64_t *)axis;
    char *end = (char *)axes + (size_t)rank * bytes;
    if (size == 1)
        return rank;
    if (rank > 0) {
        int64_t *last = (int64_t *)(void *)(end - bytes);
        if (is_inner ? tn_axis_continues(last, axis, bytes)
                     : tn_axis_continues(axis, last, bytes)) {
            size *= *last;
            if (is_inner)
                memcpy(last, axis, bytes);
            *last = size;
            return rank;
        }
    }
    memcpy(end, axis, bytes);
    return rank + 1;
}
#define TN_APPEND_INNER_AXIS(axes, rank, axis)                                                     \
    tn_axes_append(axes, rank, axis, sizeof *(axes), true)
#define TN_APPEND_OUTER_AXIS(axes, rank, axis)                                                     \
    tn_axes_append(axes, rank, axis, sizeof *(axes), false)

#endif
