/* The loops that only take a number apart or choose between two: signs, sizes, whole parts, order
 * and bits. */
#include <math.h>

#include "map.h"
#include "narrow.h"

/* Integers */

/* A count that is negative is also too large, once it is unsigned. */
#define INTEGER_LOOPS(T, Unsigned)                                                                 \
    UNARY(abs_##T, T, T, x[i] > 0 ? (Unsigned)x[i] : (T)-1 > 0 ? 0U : 0U - (Unsigned)x[i])         \
    UNARY(sign_##T, T, T, x[i] > 0 ? 1 : x[i] == 0 ? 0 : -1)                                       \
    BINARY(maximum_##T, T, T, x[i] > y[i] ? x[i] : y[i])                                           \
    BINARY(minimum_##T, T, T, x[i] < y[i] ? x[i] : y[i])                                           \
    BINARY(right_shift_##T, T, T,                                                                  \
           (Unsigned)y[i] < 8 * sizeof(T) ? x[i] >> y[i] : x[i] >> (8 * sizeof(T) - 1) >> 1)

#define BIT_LOOPS(T)                                                                               \
    UNARY(same_##T, T, T, x[i])                                                                    \
    UNARY(bitwise_not_##T, T, T, ~x[i])                                                            \
    BINARY(bitwise_and_##T, T, T, x[i] & y[i])                                                     \
    BINARY(bitwise_or_##T, T, T, x[i] | y[i])                                                      \
    BINARY(bitwise_xor_##T, T, T, x[i] ^ y[i])                                                     \
    BINARY(left_shift_##T, T, T, y[i] < 8 * sizeof(T) ? 1U * x[i] << y[i] : 0)

EACH_INTEGER(INTEGER_LOOPS) /* NOLINT(hicpp-signed-bitwise) */
BIT_LOOPS(u8)
BIT_LOOPS(u16)
BIT_LOOPS(u32)
BIT_LOOPS(u64)

/* Any byte but 0 is true. */
UNARY(same_bool, u8, u8, x[i] != 0)
UNARY(not_bool, u8, u8, x[i] == 0)
BINARY(and_bool, u8, u8, (x[i] != 0) & (y[i] != 0))
BINARY(or_bool, u8, u8, (x[i] | y[i]) != 0)
BINARY(xor_bool, u8, u8, (x[i] == 0) != (y[i] == 0))

static void never(int64_t count, void *out, const base_operand *in)
{
    (void)in;
    memset(out, 0, (size_t)count);
}

static void always(int64_t count, void *out, const base_operand *in)
{
    (void)in;
    memset(out, 1, (size_t)count);
}

/* Floats */

/* Numbers of one sign are in the order of their bits, so a neighbour is 1 away. */
#define NEXT_AFTER(name, Bits, Signed, infinity)                                                   \
    TN_INLINE Bits next_##name(Bits from, Bits to)                                                 \
    {                                                                                              \
        const Bits sign = (Bits)((Bits)1 << (8 * sizeof(Bits) - 1));                               \
        Signed size = (Signed)(from & (Bits)~sign);                                                \
        Signed goal = (Signed)(to & (Bits)~sign);                                                  \
        bool shrinks = (size > goal) | ((Signed)(from ^ to) < 0);                                  \
        Bits next =                                                                                \
            size == 0 ? (Bits)((to & sign) | 1U) : (Bits)(shrinks ? from - 1U : from + 1U);        \
        bool stays = (from == to) | ((size == 0) & (goal == 0)) | (goal > (infinity));             \
        return size > (infinity) ? from : stays ? to : next;                                       \
    }                                                                                              \
    BINARY(nextafter_##name, Bits, Bits, next_##name(x[i], y[i]))

NEXT_AFTER(f16, u16, i16, 0x7C00)
NEXT_AFTER(bf16, u16, i16, 0x7F80)
NEXT_AFTER(f32, u32, i32, 0x7F800000)
NEXT_AFTER(f64, u64, i64, 0x7FF0000000000000)

/* NOLINTBEGIN(misc-redundant-expression): only NaN differs from itself. */
#define FLOAT_LOOPS(T, Signed, f)                                                                  \
    UNARY(abs_##T, T, T, fabs##f(x[i]))                                                            \
    UNARY(floor_##T, T, T, floor##f(x[i]))                                                         \
    UNARY(ceil_##T, T, T, ceil##f(x[i]))                                                           \
    UNARY(trunc_##T, T, T, trunc##f(x[i]))                                                         \
    UNARY(round_##T, T, T, rint##f(x[i]))                                                          \
    UNARY(sign_##T, T, T, x[i] > 0 ? 1 : x[i] < 0 ? -1 : fabs##f(x[i]))                            \
    PREDICATE(signbit_##T, 1, Signed, x[i] < 0)                                                    \
    PREDICATE(isnan_##T, 1, T, x[i] != x[i])                                                       \
    PREDICATE(isinf_##T, 1, T, (x[i] == (T)INFINITY) | (x[i] == -(T)INFINITY))                     \
    PREDICATE(isfinite_##T, 1, T, x[i] - x[i] == 0)                                                \
    BINARY(maximum_##T, T, T, ((x[i] > y[i]) | (x[i] != x[i])) ? x[i] : y[i])                      \
    BINARY(minimum_##T, T, T, ((x[i] < y[i]) | (x[i] != x[i])) ? x[i] : y[i])                      \
    BINARY(copysign_##T, T, T, copysign##f(x[i], y[i]))

FLOAT_LOOPS(f32, i32, f)
FLOAT_LOOPS(f64, i64, )

#define COMPLEX_LOOPS(T, Real, f)                                                                  \
    UNARY(real_##T, Real, T, x[i].re)                                                              \
    UNARY(imag_##T, Real, T, x[i].im)                                                              \
    COMPLEX_MAP(conj_##T, 1, T, T, x[i].re, -x[i].im)                                              \
    COMPLEX_MAP(round_##T, 1, T, T, rint##f(x[i].re), rint##f(x[i].im))                            \
    COMPLEX_MAP(from_parts_##Real, 2, T, Real, x[i], y[i])                                         \
    UNARY(isnan_##T, u8, T, (x[i].re != x[i].re) | (x[i].im != x[i].im))                           \
    UNARY(isinf_##T, u8, T, (fabs##f(x[i].re) == INFINITY) | (fabs##f(x[i].im) == INFINITY))       \
    UNARY(isfinite_##T, u8, T, (x[i].re - x[i].re == 0) & (x[i].im - x[i].im == 0))

COMPLEX_LOOPS(c64, f32, f)
COMPLEX_LOOPS(c128, f64, )
/* NOLINTEND(misc-redundant-expression) */

#define WHOLE_ENTRIES [SLOT(TN_BOOL)] = same_bool, INTEGER_ENTRIES(same)
#define WITH_INTEGERS(name, loop)                                                                  \
    [SLOT(TN_BOOL)] = (loop), [SLOT(TN_I8)] = (loop), [SLOT(TN_I16)] = (loop),                     \
    [SLOT(TN_I32)] = (loop), [SLOT(TN_I64)] = (loop), [SLOT(TN_U8)] = (loop),                      \
    [SLOT(TN_U16)] = (loop), [SLOT(TN_U32)] = (loop), [SLOT(TN_U64)] = (loop),                     \
    FLOAT_ENTRIES(name), COMPLEX_ENTRIES(name)
#define REAL_ENTRIES(name) EACH_INTEGER_ENTRY(name), FLOAT_ENTRIES(name)

const base_exact_loops FOR_ISA(base_exact) = {
    .abs = {REAL_ENTRIES(abs), [SLOT(TN_BOOL)] = same_bool},
    .sign = {REAL_ENTRIES(sign)},
    .floor = {WHOLE_ENTRIES, FLOAT_ENTRIES(floor)},
    .ceil = {WHOLE_ENTRIES, FLOAT_ENTRIES(ceil)},
    .trunc = {WHOLE_ENTRIES, FLOAT_ENTRIES(trunc)},
    .round = {WHOLE_ENTRIES, FLOAT_ENTRIES(round), COMPLEX_ENTRIES(round)},
    .signbit = {FLOAT_ENTRIES(signbit)},
    .isnan = {WITH_INTEGERS(isnan, never)},
    .isinf = {WITH_INTEGERS(isinf, never)},
    .isfinite = {WITH_INTEGERS(isfinite, always)},
    .real = {COMPLEX_ENTRIES(real)},
    .imag = {COMPLEX_ENTRIES(imag)},
    .conj = {COMPLEX_ENTRIES(conj)},
    .from_parts = {FLOAT_ENTRIES(from_parts)},
    .maximum = {REAL_ENTRIES(maximum), [SLOT(TN_BOOL)] = or_bool},
    .minimum = {REAL_ENTRIES(minimum), [SLOT(TN_BOOL)] = and_bool},
    .copysign = {FLOAT_ENTRIES(copysign)},
    .nextafter = {FLOAT_ENTRIES(nextafter), [SLOT(TN_F16)] = nextafter_f16,
                  [SLOT(TN_BF16)] = nextafter_bf16},
    .bitwise_not = {INTEGER_ENTRIES(bitwise_not), [SLOT(TN_BOOL)] = not_bool},
    .bitwise_and = {INTEGER_ENTRIES(bitwise_and), [SLOT(TN_BOOL)] = and_bool},
    .bitwise_or = {INTEGER_ENTRIES(bitwise_or), [SLOT(TN_BOOL)] = or_bool},
    .bitwise_xor = {INTEGER_ENTRIES(bitwise_xor), [SLOT(TN_BOOL)] = xor_bool},
    .left_shift = {INTEGER_ENTRIES(left_shift)},
    .right_shift = {EACH_INTEGER_ENTRY(right_shift)},
};
