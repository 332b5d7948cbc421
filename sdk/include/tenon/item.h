/* Item bodies: an op written for one item of its batch, from which its kernels are made.
 *
 * A body is a file, NAME.item, of plain C with no includes. Its numbers have the type `T`, which
 * holds one number of each of several items:
 *
 *     TN_BODY
 *     {
 *         const T *x = TN_INPUT(0);
 *         T squares = tn_splat(0);
 *         for (int64_t i = 0; i < TN_DIM(0); i++)
 *             squares += x[i] * x[i];
 *         *TN_OUTPUT(0) = tn_sqrt(squares);
 *     }
 *
 * A plugin compiles it for each dtype and instruction set with these two lines,
 *
 *     #define TN_ITEM norm
 *     #include <tenon/item.inc>
 *
 * and gives it to an op with `TN_ADD_ITEM(registrar, "geo.norm", norm)`. ABI 1.1. */
#ifndef TENON_ITEM_H
#define TENON_ITEM_H

#include <tenon/interface.h>
#include <tenon/kit.h>

/* What a body may use, beside C and the names of <tenon/kit.h>. Operands, results, dimensions and
 * attributes each count from 0, as in a tn_call. */

/** Starts the function that computes an item. It sets every element of every result. */
#define TN_BODY TN_BODY_WITH_SCRATCH(0)

/** The same, with `count` of T at TN_SCRATCH, which hold anything at first. `count` is a formula in
 * TN_DIM, and is worked out in doubles, so that it cannot overflow. */
#define TN_BODY_WITH_SCRATCH(count)                                                                \
    __attribute__((unused)) static inline double TN_LOCAL(tn_scratch)(                             \
        const tn_item_sizes *tn_this)                                                              \
    {                                                                                              \
        (void)tn_this;                                                                             \
        return (count);                                                                            \
    }                                                                                              \
    TN_INLINE void TN_LOCAL(tn_body)(__attribute__((unused)) const tn_item *tn_this,               \
                                     __attribute__((unused)) tn_mask *tn_active)

/** The name of a function of the body's own: `TN_INLINE T TN_LOCAL(square)(T x)`. */
#define TN_LOCAL(name) TN_VARIANT(TN_JOIN(TN_ITEM, name))

/** The elements of a float operand or result, in row-major order; NULL if it is absent. A complex
 * element is two of T, the real part first. */
#define TN_INPUT(index) ((const T *)tn_item_find(tn_this, &tn_this->inputs[index]))
#define TN_OUTPUT(index) ((T *)tn_item_find(tn_this, &tn_this->outputs[index]))

/** The same for integers, and for bools, which are masks. */
#define TN_INTEGER_INPUT(index) ((const tn_integers *)TN_INPUT(index))
#define TN_INTEGER_OUTPUT(index) ((tn_integers *)TN_OUTPUT(index))

#define TN_DIM(index) (tn_this->dims[index])
#define TN_ATTR(index) (tn_this->attrs[index]) /**< A tn_arg. */
#define TN_SCRATCH ((T *)tn_this->scratch)

/** The mask of the lanes that hold an item which has not failed. The others go on computing, and
 * must not keep a loop alive. */
#define TN_ACTIVE (+*tn_active)

/** Fails the items of a mask. The arguments after `code` are those of tn_fail_item: a noun, a
 * format, and values that are the same in all lanes. Only an item's first failure counts. With
 * TN_CALL_PREFERS_NAN, a TN_LINALG_ERROR gives the item NaN, and 0 in its integer results. */
#define TN_FAIL_IF(mask, code, ...)                                                                \
    do {                                                                                           \
        tn_mask tn_failing = TN_ACTIVE & (mask);                                                   \
        if (__builtin_expect(tn_any(tn_failing), 0)) {                                             \
            *tn_active &= ~tn_failing;                                                             \
            TN_ON_FAILURE(tn_failing, code, __VA_ARGS__);                                          \
        }                                                                                          \
    } while (0)

/* The rest is for those who compile bodies: <tenon/item.inc>, and code generators. One includes a
 * variant of the kit, defines TN_ITEM as a name, `T` as tn_vector and TN_ON_FAILURE, and then
 * includes the body's text. That defines TN_LOCAL(tn_body), which takes a tn_item and the active
 * mask. Where the tn_item's sizes and attributes are constants, they are so in the body too. */

/** The elements of an operand or result, for each of several groups of items. */
typedef struct tn_item_array {
    void *first;  /**< NULL if it is absent. */
    int64_t step; /**< Bytes from a group to the next. */
} tn_item_array;

/** What a body sees of a group of items, one for each lane. */
typedef struct tn_item {
    const tn_item_array *inputs;
    const tn_item_array *outputs; /**< They overlap nothing. */
    const int64_t *dims;
    const tn_arg *attrs;
    void *scratch;
    int64_t group;
    void *owner; /**< For TN_ON_FAILURE. */
} tn_item;

TN_INLINE void *tn_item_find(const tn_item *item, const tn_item_array *array)
{
    return (void *)((uintptr_t)array->first + (uintptr_t)(item->group * array->step));
}

/** The op's named dimensions. */
typedef struct tn_item_sizes {
    double dims[TN_MAX_PARAMS];
} tn_item_sizes;

/** The interface of an op that has a body. Version 1. */
#define TN_ITEM_BODY "tenon.item"

typedef struct tn_item_body {
    uint32_t size;
    uint32_t abi_minor; /**< Of the kit that it was written with. */
    const char *source;
    double (*scratch)(const tn_item_sizes *sizes); /**< How many of T it needs. */
} tn_item_body;

/** The least TN_BITS whose lanes hold `dtype`. A body runs with the most that any of the call's
 * operands and results needs, and the others are converted. */
static inline int32_t tn_item_bits(tn_dtype dtype)
{
    return dtype == TN_U32 || tn_dtype_size(tn_dtype_real(dtype)) == 8 ? 64 : 32;
}

#endif
