/* tn_arg: the value given for one parameter of an op. Frozen for ABI 1. */
#ifndef TENON_ARG_H
#define TENON_ARG_H

#include <tenon/types.h>

typedef uint32_t tn_kind;
enum {
    TN_ARG_NONE = 0,     /**< Not given: the default applies, or an optional one is absent. */
    TN_ARG_BOOL = 1,     /**< `i`, 0 or 1 */
    TN_ARG_INT = 2,      /**< `i` */
    TN_ARG_FLOAT = 3,    /**< `f` */
    TN_ARG_COMPLEX = 4,  /**< `z`, real part first */
    TN_ARG_STR = 5,      /**< `s`, in UTF-8 */
    TN_ARG_DTYPE = 6,    /**< `dtype` */
    TN_ARG_DEVICE = 7,   /**< `device` */
    TN_ARG_BOOLS = 8,    /**< `count` of `ints`, each 0 or 1 */
    TN_ARG_INTS = 9,     /**< `count` of `ints` */
    TN_ARG_FLOATS = 10,  /**< `count` of `floats` */
    TN_ARG_STRS = 11,    /**< `count` of `strs` */
    TN_ARG_TENSOR = 12,  /**< `tensor` */
    TN_ARG_TENSORS = 13, /**< `count` of `tensors` */
    TN_ARG_VALUE = 14,   /**< `value`, in a program */
    TN_ARG_VALUES = 15,  /**< `count` of `values`, in a program */
    /** Seen by infermeta alone: a mutable attribute that the program has yet to compute. For an
     * IntArray, `count` is its length, and tn_arg_known_item gives the items that are constants. */
    TN_ARG_UNKNOWN = 16,
    TN_ARG_SCALAR = 17, /**< Of a parameter alone: takes BOOL, INT, FLOAT or COMPLEX. */
    TN_ARG_DENSE = 18,  /**< Of a parameter alone: an attribute that takes a CPU TENSOR. */
    /** `region`, in a program: a nested program, which uses nothing from outside but its inputs.
     * The node keeps a copy. ABI 1.1. */
    TN_ARG_REGION = 19,
};

/** It borrows whatever it points to. */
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

/** Stands for an item of an IntArray that the program has yet to compute. */
#define TN_UNKNOWN_ITEM INT64_MIN

/** Item `index` of an IntArray, whose kind is TN_ARG_INTS or TN_ARG_UNKNOWN. */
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

/* Constructors, such as tn_arg_int(3) and tn_arg_ints(axes, 2). */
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

/** Whether it is BOOLS, INTS, FLOATS or STRS. */
static inline bool tn_arg_is_list(const tn_arg *arg)
{
    return arg->kind >= TN_ARG_BOOLS && arg->kind <= TN_ARG_STRS;
}

/** Item `index` of such a list. */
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
