/* What the files that define ops share. */
#ifndef TENON_BASE_H
#define TENON_BASE_H

#include <inttypes.h>
#include <tenon/plugin.h>
#include <tenon/sample.h>

#include "loops.h"

/** An op and its one kernel, which takes every dtype that the op does. */
typedef struct base_op {
    const char *name;
    const char *schema;
    const char *doc;
    uint32_t flags;
    uint32_t kernel_flags;
    tn_call_fn infer;
    tn_call_fn run; /**< Its `data` is the base_loops. */
    tn_call_fn supports;
    tn_status (*view)(tn_call *call, int64_t *strides, int64_t *offset);
    tn_status (*sample)(tn_sample *sample);
} base_op;

/** The first two fields of a base_op. */
#define SCHEMA(op, rest) .name = "base." op, .schema = "base." op rest

/* Each list ends with an op that has no name. */
extern const base_op base_creation_ops[];
extern const base_op base_elementwise_ops[];
extern const base_op base_reduction_ops[];
extern const base_op base_view_ops[];
extern const base_op base_join_ops[];
extern const base_op base_take_ops[];
extern const base_op base_cumulative_ops[];
extern const base_op base_search_ops[];
extern const base_op base_sort_ops[];
extern const base_op base_take_along_ops[];
extern const base_op base_update_ops[];
extern const base_op base_triangle_ops[];
extern const base_op base_matmul_ops[];
extern const base_op base_random_ops[];

/* For `where` clauses. */
#define INTEGERS "i8, i16, i32, i64, u8, u16, u32, u64"
#define FLOATS "f16, bf16, f32, f64"
#define REALS INTEGERS ", " FLOATS
#define NUMBERS REALS ", c64, c128"
#define ORDERED "bool, " INTEGERS ", " FLOATS

/** Bytes of memory traffic that are worth handing to another thread. */
enum { GRAIN_BYTES = 1 << 19 };

/** Makes `*axis`, which may count from the end, an index below `rank`. */
tn_status base_resolve_axis(tn_call *call, int64_t *axis, int32_t rank);

/** Sets a bit of `*out_mask` for each axis in `list`, none of which may be given twice. */
tn_status base_resolve_axes(tn_call *call, const tn_arg *list, int32_t rank, uint64_t *out_mask);

/** The index of an axis that infermeta has checked. */
static inline int32_t base_axis_index(int64_t axis, int32_t rank)
{
    return (int32_t)(axis < 0 ? axis + rank : axis);
}

static inline bool base_has_axis(uint64_t mask, int32_t axis)
{
    return (mask >> (uint32_t)axis & 1U) != 0;
}

/** The product of `sizes` from `begin` to `end`. */
static inline int64_t base_size_product(const int64_t *sizes, int32_t begin, int32_t end)
{
    int64_t count = 1;
    for (int32_t i = begin; i < end; i++)
        count *= sizes[i];
    return count;
}

/** Fails because `index` is out of range. */
tn_status base_fail_index(tn_call *call, int64_t index, int32_t axis, int64_t size);

/** Fails if a result would have too many dimensions. */
tn_status base_check_rank(tn_call *call, int64_t rank);

/** Declares the result with the shape in an IntArray, which may be unknown. */
tn_status base_infer_from_shape(tn_call *call, tn_dtype dtype, const tn_arg *shape);

/** Makes `*size` what is known from it and `other`. False if both are known, and differ. */
bool base_unify(int64_t *size, int64_t other);

/** A shape as text, for a message: base_shape_text(view).text. */
typedef struct base_text {
    char text[TN_MAX_RANK * 22 + 3];
} base_text;
base_text base_shape_text(const tn_view *view);

/** The same for a known list of at most TN_MAX_RANK integers, in which -1 is no unknown size. */
base_text base_ints_text(const tn_arg *list);

/** Replaces operand `param` of a trial by one of the trial's dtype and the given dimensions. */
#define SAMPLE_OPERAND(sample, param, ...)                                                         \
    (sample)->set_operand(sample, param, (sample)->dtype, LENGTH(__VA_ARGS__),                     \
                          (const int64_t[]){__VA_ARGS__})

/** Sets attribute `param` of a trial to a list of integers. */
#define SAMPLE_INTS(sample, param, ...)                                                            \
    (sample)->set_attr(sample, param,                                                              \
                       tn_arg_ints((const int64_t[]){__VA_ARGS__}, LENGTH(__VA_ARGS__)))

#define LENGTH(...) (int32_t)(sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

/** A size from 1 to `limit` that varies with the trial, and with `which`. */
int64_t base_sample_size(const tn_sample *sample, uint32_t which, int64_t limit);

/** Replaces the second operand of a trial by indices for an axis of size 5 or more. */
tn_status base_sample_indices(tn_sample *sample, int32_t rank, const int64_t *shape);

#endif
