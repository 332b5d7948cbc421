/* The loops for arithmetic, comparison and choice. */
#include <math.h>

#include "map.h"
#include "narrow.h"

/* Signed integers use the unsigned loops, which wrap around. `1U *` keeps a product of narrow ones
 * from being computed in `int`, which could overflow. */
#define REAL_LOOPS(T)                                                                              \
    BINARY(add_##T, T, T, x[i] + y[i])                                                             \
    BINARY(sub_##T, T, T, x[i] - y[i])                                                             \
    BINARY(mul_##T, T, T, 1U * x[i] * y[i])                                                        \
    UNARY(neg_##T, T, T, -x[i])

REAL_LOOPS(u8)
REAL_LOOPS(u16)
REAL_LOOPS(u32)
REAL_LOOPS(u64)
REAL_LOOPS(f32)
REAL_LOOPS(f64)

#define COMPARE(name, T, relation) BINARY(name##_##T, u8, T, x[i] relation y[i])
#define COMPARE_WIDE(name, T, relation) PREDICATE(name##_##T, 2, T, x[i] relation y[i])

#define EQUALITY(DEFINE, T) DEFINE(equal, T, ==) DEFINE(not_equal, T, !=)
#define ORDER(DEFINE, T) DEFINE(less, T, <) DEFINE(less_equal, T, <=)

EQUALITY(COMPARE, u8)
EQUALITY(COMPARE, u16)
EQUALITY(COMPARE_WIDE, u32)
EQUALITY(COMPARE_WIDE, u64)
EQUALITY(COMPARE_WIDE, f32)
EQUALITY(COMPARE_WIDE, f64)
ORDER(COMPARE, i8)
ORDER(COMPARE, u8)
ORDER(COMPARE, i16)
ORDER(COMPARE, u16)
ORDER(COMPARE_WIDE, i32)
ORDER(COMPARE_WIDE, u32)
ORDER(COMPARE_WIDE, i64)
ORDER(COMPARE_WIDE, u64)
ORDER(COMPARE_WIDE, f32)
ORDER(COMPARE_WIDE, f64)

/* Only division gains from the widest vectors, into which the compiler cuts a whole block. */
#define DIVIDE(T)                                                                                  \
    typedef T block_##T TN_VECTOR_OF(T, BLOCK * sizeof(T));                                        \
    MAP_BLOCKS(div_##T, 2, T, T, T, out[i] = x[i] / y[i],                                          \
               *(block_##T *)out = *(const block_##T *)x / *(const block_##T *)y)

DIVIDE(f32)
DIVIDE(f64)

BINARY(and_bytes, u8, u8, x[i] & y[i])

/* As in NumPy, any byte but 0 is true. An image's mask often has 255. */
BINARY(add_bool, u8, u8, (x[i] | y[i]) != 0)
BINARY(mul_bool, u8, u8, (x[i] != 0) & (y[i] != 0))
BINARY(equal_bool, u8, u8, (x[i] == 0) == (y[i] == 0))
BINARY(not_equal_bool, u8, u8, (x[i] == 0) != (y[i] == 0))
BINARY(less_equal_bool, u8, u8, (x[i] == 0) | (y[i] != 0))
BINARY(less_bool, u8, u8, (x[i] == 0) & (y[i] != 0))

/* Both choices are read, so that there is no branch to mispredict. The mask comes from a carry,
 * since a comparison would go through AVX-512's mask registers, which is slower. */
#define WHERE_LOOP(T)                                                                              \
    TN_INLINE T choose_##T(u8 condition, T yes, T no)                                              \
    {                                                                                              \
        T mask = (T)(0 - (((T)condition + 255U) >> 8U));                                           \
        return (T)((yes & mask) | (no & ~mask));                                                   \
    }                                                                                              \
    MAP(where_##T, 3, T, u8, T, out[i] = choose_##T(x[i], y[i], z[i]))

/* c64 is aligned to only half of its size. */
typedef u64 pair __attribute__((aligned(4), may_alias));

WHERE_LOOP(u8)
WHERE_LOOP(u16)
WHERE_LOOP(u32)
WHERE_LOOP(pair)
MAP(where_c128, 3, c128, u8, c128, out[i] = (x[i] ? y : z)[i])

#define MULTIPLY(T)                                                                                \
    set_##T(out + i, x[i].re * y[i].re - x[i].im * y[i].im, x[i].re * y[i].im + x[i].im * y[i].re)

#if VECTOR_BYTES == 32
/* The compiler would separate the parts first, across the halves of each vector. */
TN_INLINE void multiply_vector_c64(c64 *out, const c64 *x, const c64 *y)
{
    __m256 a = _mm256_loadu_ps(&x->re);
    __m256 b = _mm256_loadu_ps(&y->re);
    _mm256_storeu_ps(&out->re,
                     _mm256_addsub_ps(a * _mm256_moveldup_ps(b),
                                      _mm256_permute_ps(a, 0xB1) * _mm256_movehdup_ps(b)));
}

TN_INLINE void multiply_vector_c128(c128 *out, const c128 *x, const c128 *y)
{
    __m256d a = _mm256_loadu_pd(&x->re);
    __m256d b = _mm256_loadu_pd(&y->re);
    _mm256_storeu_pd(&out->re,
                     _mm256_addsub_pd(a * _mm256_movedup_pd(b),
                                      _mm256_permute_pd(a, 0x5) * _mm256_permute_pd(b, 0xF)));
}

#define MULTIPLY_BLOCK(T)                                                                          \
    TN_UNROLLED                                                                                    \
    for (size_t i = 0; i < BLOCK; i += VECTOR_BYTES / sizeof(T))                                   \
    multiply_vector_##T(out + i, x + i, y + i)
#else
#define MULTIPLY_BLOCK(T) VECTORISED EACH_IN_BLOCK MULTIPLY(T)
#endif

/* Division is Smith's: scaling by the divisor's larger part avoids needless overflow. */
#define COMPLEX_LOOPS(T, Real, absolute)                                                           \
    TN_INLINE void divide_##T(T *out, Real a, Real b, Real c, Real d)                              \
    {                                                                                              \
        bool wide = absolute(c) >= absolute(d);                                                    \
        Real large = wide ? c : d;                                                                 \
        Real small = wide ? d : c;                                                                 \
        bool by_zero = (c == 0) & (d == 0);                                                        \
        Real ratio = by_zero ? 0 : small / large;                                                  \
        Real scale = 1 / (by_zero ? 0 : large + small * ratio);                                    \
        Real a_part = by_zero ? 0 : a * ratio;                                                     \
        Real b_part = by_zero ? 0 : b * ratio;                                                     \
        out->re = (wide ? a + b_part : a_part + b) * scale;                                        \
        out->im = (wide ? b - a_part : b_part - a) * scale;                                        \
    }                                                                                              \
    MAP(div_##T, 2, T, T, T, divide_##T(out + i, x[i].re, x[i].im, y[i].re, y[i].im))              \
    COMPLEX_MAP(add_##T, 2, T, T, x[i].re + y[i].re, x[i].im + y[i].im)                            \
    COMPLEX_MAP(sub_##T, 2, T, T, x[i].re - y[i].re, x[i].im - y[i].im)                            \
    MAP_BLOCKS(mul_##T, 2, T, T, T, MULTIPLY(T), MULTIPLY_BLOCK(T))                                \
    COMPLEX_MAP(neg_##T, 1, T, T, -x[i].re, -x[i].im)                                              \
    BINARY(equal_##T, u8, T, (x[i].re == y[i].re) & (x[i].im == y[i].im))                          \
    BINARY(not_equal_##T, u8, T, (x[i].re != y[i].re) | (x[i].im != y[i].im))

COMPLEX_LOOPS(c64, f32, fabsf)
COMPLEX_LOOPS(c128, f64, fabs)

const base_arithmetic_loops FOR_ISA(base_arithmetic) = {
    .and_bytes = and_bytes,
    .add = {NUMBER_ENTRIES(add), [SLOT(TN_BOOL)] = add_bool},
    .sub = {NUMBER_ENTRIES(sub)},
    .mul = {NUMBER_ENTRIES(mul), [SLOT(TN_BOOL)] = mul_bool},
    .div = {FLOAT_ENTRIES(div), COMPLEX_ENTRIES(div)},
    .neg = {NUMBER_ENTRIES(neg)},
    .equal = {NUMBER_ENTRIES(equal), [SLOT(TN_BOOL)] = equal_bool},
    .not_equal = {NUMBER_ENTRIES(not_equal), [SLOT(TN_BOOL)] = not_equal_bool},
    .less = {EACH_INTEGER_ENTRY(less), FLOAT_ENTRIES(less), [SLOT(TN_BOOL)] = less_bool},
    .less_equal = {EACH_INTEGER_ENTRY(less_equal), FLOAT_ENTRIES(less_equal),
                   [SLOT(TN_BOOL)] = less_equal_bool},
    .where =
        {
            [SLOT(TN_BOOL)] = where_u8,
            [SLOT(TN_I8)] = where_u8,
            [SLOT(TN_U8)] = where_u8,
            [SLOT(TN_I16)] = where_u16,
            [SLOT(TN_U16)] = where_u16,
            [SLOT(TN_F16)] = where_u16,
            [SLOT(TN_BF16)] = where_u16,
            [SLOT(TN_I32)] = where_u32,
            [SLOT(TN_U32)] = where_u32,
            [SLOT(TN_F32)] = where_u32,
            [SLOT(TN_I64)] = where_pair,
            [SLOT(TN_U64)] = where_pair,
            [SLOT(TN_F64)] = where_pair,
            [SLOT(TN_C64)] = where_pair,
            [SLOT(TN_C128)] = where_c128,
        },
};
