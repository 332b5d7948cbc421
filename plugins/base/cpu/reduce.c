/* The loops that reduce a plane's rows or columns. */
#include "x86.h"

#define COMBINE(a, b) ((a) + (b))
#define COMBINE_VECTORS COMBINE

#define NAME TYPED(complex_sum)
#define PARTS 2
#define T f32
#include "reduce.inc"
#define T f64
#include "reduce.inc"
#undef PARTS
#undef NAME

#define NAME TYPED(sum)
#define PARTS 1
#define T u64
#include "reduce.inc"
#define T f32
#include "reduce.inc"
#define T f64
#include "reduce.inc"
#undef NAME
#undef COMBINE

#define COMBINE(a, b) ((a) * (b))
#define NAME TYPED(prod)
#define T u64
#include "reduce.inc"
#define T f32
#include "reduce.inc"
#define T f64
#include "reduce.inc"
#undef NAME
#undef COMBINE
#undef COMBINE_VECTORS

/* A complex product mixes the parts, which the lanes of a vector keep apart. */
#define COMPLEX_PRODUCTS(T)                                                                        \
    static void each_row_prod_##T(void *result, const base_plane *plane)                           \
    {                                                                                              \
        for (int64_t i = 0; i < plane->rows; i++) {                                                \
            const T *row = (const T *)plane->data + i * plane->row_stride;                         \
            T total = row[0];                                                                      \
            for (int64_t j = 1; j < plane->columns; j++)                                           \
                total = COMPLEX_TIMES(T, total, row[j * plane->column_stride]);                    \
            ((T *)result)[i] = total;                                                              \
        }                                                                                          \
    }                                                                                              \
    static void each_column_prod_##T(void *result, const base_plane *plane)                        \
    {                                                                                              \
        base_plane columns = base_transposed(*plane);                                              \
        each_row_prod_##T(result, &columns);                                                       \
    }

COMPLEX_PRODUCTS(c64)
COMPLEX_PRODUCTS(c128)

/* C has no `?:` for vectors. */
#define BLEND(mask, a, b)                                                                          \
    (Vector)(((mask) & (__typeof__(mask))(a)) | (~(mask) & (__typeof__(mask))(b)))

#define EXTREME max
#define BEATS >
#include "extremes.inc"

#define EXTREME min
#define BEATS <
#include "extremes.inc"

/* The maximum of bools is known at the first that is true. */
static u8 any_in_row(const u8 *row, int64_t count)
{
    enum { STEP = 8 * VECTOR_BYTES };
    for (; count >= 2 * STEP; row += STEP, count -= STEP) {
        if (tn_any_bit((tn_bits)fold_vectors_max_u8((const vector_max_u8 *)row, 8)))
            return 1;
    }
    u8 largest;
    each_row_max_u8(&largest, &(base_plane){row, .rows = 1, .columns = count});
    return largest;
}

static void each_row_max_bool(void *result, const base_plane *plane)
{
    for (int64_t i = 0; i < plane->rows; i++)
        ((u8 *)result)[i] =
            any_in_row((const u8 *)plane->data + i * plane->row_stride, plane->columns);
}

static void each_row_min_bool(void *result, const base_plane *plane)
{
    for (int64_t i = 0; i < plane->rows; i++)
        ((u8 *)result)[i] =
            !memchr((const u8 *)plane->data + i * plane->row_stride, 0, (size_t)plane->columns);
}

#define REDUCER(name)                                                                              \
    {                                                                                              \
        each_row_##name, each_column_##name                                                        \
    }

#define EXTREMES(name)                                                                             \
    [SLOT(TN_I8)] = REDUCER(name##_i8), [SLOT(TN_I16)] = REDUCER(name##_i16),                      \
    [SLOT(TN_I32)] = REDUCER(name##_i32), [SLOT(TN_I64)] = REDUCER(name##_i64),                    \
    [SLOT(TN_U8)] = REDUCER(name##_u8), [SLOT(TN_U16)] = REDUCER(name##_u16),                      \
    [SLOT(TN_U32)] = REDUCER(name##_u32), [SLOT(TN_U64)] = REDUCER(name##_u64),                    \
    [SLOT(TN_F32)] = REDUCER(name##_f32), [SLOT(TN_F64)] = REDUCER(name##_f64)
#define TOTALS(name)                                                                               \
    [SLOT(TN_I64)] = REDUCER(name##_u64), [SLOT(TN_U64)] = REDUCER(name##_u64),                    \
    [SLOT(TN_F32)] = REDUCER(name##_f32), [SLOT(TN_F64)] = REDUCER(name##_f64)

const base_reduce_loops FOR_ISA(base_reduce) = {
    .sum = {TOTALS(sum), [SLOT(TN_C64)] = REDUCER(complex_sum_f32),
            [SLOT(TN_C128)] = REDUCER(complex_sum_f64)},
    .prod = {TOTALS(prod), [SLOT(TN_C64)] = REDUCER(prod_c64),
             [SLOT(TN_C128)] = REDUCER(prod_c128)},
    .max = {EXTREMES(max), [SLOT(TN_BOOL)] = {each_row_max_bool, each_column_max_u8}},
    .min = {EXTREMES(min), [SLOT(TN_BOOL)] = {each_row_min_bool, each_column_min_u8}},
};
