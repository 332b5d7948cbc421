/* Defines elementwise loops from what they do to one element.
 *
 * A loop of exactly BLOCK steps vectorises with no prologue and no remainder, so each op and dtype
 * costs one short vector loop, and one scalar loop for arrays shorter than a block. */
#ifndef TENON_BASE_CPU_MAP_H
#define TENON_BASE_CPU_MAP_H

#include "build.h"

/** Defines base_map_fn `name`, in which `statement` sets `out[i]` from `x[i]`, `y[i]` and `z[i]`.
 */
#define MAP(name, arity, Out, X, Y, statement)                                                     \
    MAP_BLOCKS(name, arity, Out, X, Y, statement, VECTORISED EACH_IN_BLOCK statement)

#define EACH_IN_BLOCK for (int64_t i = 0; i < BLOCK; i++)

/** Like MAP, with a statement of its own that does a whole block. */
#define MAP_BLOCKS(name, arity, Out, X, Y, statement, whole_block)                                 \
    static void name(int64_t count, void *result, const base_operand *in)                          \
    {                                                                                              \
        const base_operand first = in[0];                                                          \
        const base_operand second = in[(arity) / 2];                                               \
        const base_operand third = in[(arity)-1];                                                  \
        for (int64_t next = 0; next < count; next += BLOCK) {                                      \
            int64_t start = count < BLOCK ? 0 : base_min(next, count - BLOCK);                     \
            Out *out = (Out *)result + start;                                                      \
            const X *x = (const X *)first.data + (start & first.mask);                             \
            const Y *y __attribute__((unused)) = (const Y *)second.data + (start & second.mask);   \
            const Y *z __attribute__((unused)) = (const Y *)third.data + (start & third.mask);     \
            if (count < BLOCK) {                                                                   \
                for (int64_t i = 0; i < count; i++)                                                \
                    statement;                                                                     \
                return;                                                                            \
            }                                                                                      \
            whole_block;                                                                           \
        }                                                                                          \
    }

#define UNARY(name, Out, In, value) MAP(name, 1, Out, In, In, out[i] = (Out)(value))
#define BINARY(name, Out, In, value) MAP(name, 2, Out, In, In, out[i] = (Out)(value))

/** Defines a loop whose `value`, from `x` and `y`, is too costly to gain from blocks. */
#define ONE_BY_ONE(name, arity, T, value)                                                          \
    static void name(int64_t count, void *result, const base_operand *in)                          \
    {                                                                                              \
        for (int64_t i = 0; i < count; i++) {                                                      \
            T x = ((const T *)in[0].data)[i & in[0].mask];                                         \
            T y __attribute__((unused)) = ((const T *)in[(arity)-1].data)[i & in[(arity)-1].mask]; \
            ((T *)result)[i] = (T)(value);                                                         \
        }                                                                                          \
    }

/** Like UNARY and BINARY, with an expression for each part of a complex result. */
#define COMPLEX_MAP(name, arity, Out, In, real, imaginary)                                         \
    MAP(name, arity, Out, In, In, set_##Out(out + i, real, imaginary))

TN_INLINE void set_c64(c64 *out, f32 real, f32 imaginary)
{
    out->re = real;
    out->im = imaginary;
}

TN_INLINE void set_c128(c128 *out, f64 real, f64 imaginary)
{
    out->re = real;
    out->im = imaginary;
}

/** Expands to X(T, the unsigned type of its width) for each integer dtype. */
#define EACH_INTEGER(X)                                                                            \
    X(i8, u8) X(u8, u8) X(i16, u16) X(u16, u16) X(i32, u32) X(u32, u32) X(i64, u64) X(u64, u64)

/** Table entries for both integer dtypes of each width, which share a loop. */
#define INTEGER_ENTRIES(name)                                                                      \
    [SLOT(TN_I8)] = name##_u8, [SLOT(TN_U8)] = name##_u8, [SLOT(TN_I16)] = name##_u16,             \
    [SLOT(TN_U16)] = name##_u16, [SLOT(TN_I32)] = name##_u32, [SLOT(TN_U32)] = name##_u32,         \
    [SLOT(TN_I64)] = name##_u64, [SLOT(TN_U64)] = name##_u64
/** The same, for loops that differ with the sign. */
#define EACH_INTEGER_ENTRY(name)                                                                   \
    [SLOT(TN_I8)] = name##_i8, [SLOT(TN_U8)] = name##_u8, [SLOT(TN_I16)] = name##_i16,             \
    [SLOT(TN_U16)] = name##_u16, [SLOT(TN_I32)] = name##_i32, [SLOT(TN_U32)] = name##_u32,         \
    [SLOT(TN_I64)] = name##_i64, [SLOT(TN_U64)] = name##_u64
#define FLOAT_ENTRIES(name) [SLOT(TN_F32)] = name##_f32, [SLOT(TN_F64)] = name##_f64
#define COMPLEX_ENTRIES(name) [SLOT(TN_C64)] = name##_c64, [SLOT(TN_C128)] = name##_c128
#define NUMBER_ENTRIES(name) INTEGER_ENTRIES(name), FLOAT_ENTRIES(name), COMPLEX_ENTRIES(name)

#endif
