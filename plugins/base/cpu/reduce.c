/* The loops that sum a plane's rows or columns, or take their maxima. */
#include "x86.h"

#define COMBINE(a, b) ((a) + (b))
#define COMBINE_VECTORS COMBINE
#define PARTS 2

#define NAME sum_c64
#define T f32
#include "reduce.inc"

#define NAME sum_c128
#define T f64
#include "reduce.inc"

#undef PARTS
#define PARTS 1

#define NAME sum_u64
#define T u64
#include "reduce.inc"

#define NAME sum_f32
#define T f32
#include "reduce.inc"

#define NAME sum_f64
#define T f64
#include "reduce.inc"

#undef COMBINE
#undef COMBINE_VECTORS

/* C has no `?:` for vectors. */
#define BLEND(mask, a, b)                                                                          \
    (Vector)(((mask) & (__typeof__(mask))(a)) | (~(mask) & (__typeof__(mask))(b)))

#define COMBINE(a, b) ((a) > (b) ? (a) : (b))
#define COMBINE_VECTORS(a, b) BLEND((a) > (b), a, b)

#define NAME max_i8
#define T i8
#include "reduce.inc"

#define NAME max_i16
#define T i16
#include "reduce.inc"

#define NAME max_i32
#define T i32
#include "reduce.inc"

#define NAME max_i64
#define T i64
#include "reduce.inc"

#define NAME max_u8
#define T u8
#include "reduce.inc"

#define NAME max_u16
#define T u16
#include "reduce.inc"

#define NAME max_u32
#define T u32
#include "reduce.inc"

#define NAME max_u64
#define T u64
#include "reduce.inc"

#undef COMBINE
#undef COMBINE_VECTORS

/* x86 has this choice as one instruction, which the compiler does not find. */
#ifdef X86
#define GREATER(a, b) _Generic((T)0, f32 : X86(max_ps), f64 : X86(max_pd))(a, b)
#else
#define GREATER(a, b) BLEND((a) > (b), a, b)
#endif

/* A NaN in `a` wins the choice; one in `b` sets every bit, which is a NaN too. */
#define COMBINE(a, b) (__builtin_isnan(a) ? (a) : ((a) > (b) ? (a) : (b)))
#define COMBINE_VECTORS(a, b) (Vector)((tn_bits)GREATER(b, a) | (tn_bits)((b) != (b)))

#define NAME max_f32
#define T f32
#include "reduce.inc"

#define NAME max_f64
#define T f64
#include "reduce.inc"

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

#define REDUCER(name)                                                                              \
    {                                                                                              \
        each_row_##name, each_column_##name                                                        \
    }

const base_reduce_loops FOR_ISA(base_reduce) = {
    .sum =
        {
            [SLOT(TN_I64)] = REDUCER(sum_u64),
            [SLOT(TN_U64)] = REDUCER(sum_u64),
            [SLOT(TN_F32)] = REDUCER(sum_f32),
            [SLOT(TN_F64)] = REDUCER(sum_f64),
            [SLOT(TN_C64)] = REDUCER(sum_c64),
            [SLOT(TN_C128)] = REDUCER(sum_c128),
        },
    .max =
        {
            [SLOT(TN_BOOL)] = {each_row_max_bool, each_column_max_u8},
            [SLOT(TN_I8)] = REDUCER(max_i8),
            [SLOT(TN_I16)] = REDUCER(max_i16),
            [SLOT(TN_I32)] = REDUCER(max_i32),
            [SLOT(TN_I64)] = REDUCER(max_i64),
            [SLOT(TN_U8)] = REDUCER(max_u8),
            [SLOT(TN_U16)] = REDUCER(max_u16),
            [SLOT(TN_U32)] = REDUCER(max_u32),
            [SLOT(TN_U64)] = REDUCER(max_u64),
            [SLOT(TN_F32)] = REDUCER(max_f32),
            [SLOT(TN_F64)] = REDUCER(max_f64),
        },
};
