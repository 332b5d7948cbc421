/* The loops for whole quotients and their remainders. */
#include <math.h>

#include "map.h"

/* No processor divides vectors of integers. But a quotient that is not whole stays so when it is
 * rounded to a float that holds the dividend, so floats can do the work. */
#define THROUGH_FLOATS(T, Unsigned, Real, Wide, f)                                                 \
    TN_INLINE T rounded_##T(T x, T y, bool down)                                                   \
    {                                                                                              \
        Real quotient = (Real)x / (y == 0 ? (Real)INFINITY : (Real)y);                             \
        return (T)(Wide)(down ? floor##f(quotient) : quotient);                                    \
    }                                                                                              \
    TN_INLINE T rest_##T(T x, T y, T quotient)                                                     \
    {                                                                                              \
        return (T)(y == 0 ? 0U : (Unsigned)x - 1U * (Unsigned)quotient * (Unsigned)y);             \
    }                                                                                              \
    BINARY(floor_divide_##T, T, T, rounded_##T(x[i], y[i], true))                                  \
    BINARY(remainder_##T, T, T, rest_##T(x[i], y[i], rounded_##T(x[i], y[i], true)))               \
    BINARY(fmod_##T, T, T, rest_##T(x[i], y[i], rounded_##T(x[i], y[i], false)))

THROUGH_FLOATS(i8, u8, f32, i32, f)
THROUGH_FLOATS(u8, u8, f32, i32, f)
THROUGH_FLOATS(i16, u16, f32, i32, f)
THROUGH_FLOATS(u16, u16, f32, i32, f)
THROUGH_FLOATS(i32, u32, f64, i64, )
THROUGH_FLOATS(u32, u32, f64, i64, )

typedef enum wanted { QUOTIENT, REMAINDER, TRUNCATED_REMAINDER } wanted;

TN_INLINE u64 divide_u64(u64 x, u64 y, wanted part)
{
    return y == 0 ? 0 : part == QUOTIENT ? x / y : x % y;
}

/* The least integer over -1 would trap. */
TN_INLINE i64 divide_i64(i64 x, i64 y, wanted part)
{
    if (y == 0 || y == -1)
        return part == QUOTIENT ? (i64)((u64)x * (u64)y) : 0;
    i64 rest = x % y;
    bool rounded_up = (rest != 0) & ((rest < 0) != (y < 0));
    if (part == QUOTIENT)
        return x / y - rounded_up;
    return rest + (part == REMAINDER && rounded_up ? y : 0);
}

/* The low bits of a double near this one are an integer, of either sign, below 2^51. */
#define CARRIER 0x1.8p52

typedef union either {
    f64 real;
    u64 bits;
} either;

TN_INLINE f64 to_real(u64 integer)
{
    return (either){.bits = integer + (either){CARRIER}.bits}.real - CARRIER;
}

TN_INLINE u64 to_integer(f64 whole)
{
    return (either){whole + CARRIER}.bits - (either){CARRIER}.bits;
}

/* Does a block of 64-bit integers through doubles, if they are all small enough. */
TN_INLINE bool divide_small(u64 *out, const u64 *x, const u64 *y, bool is_signed, wanted part)
{
    const u64 offset = is_signed ? UINT64_C(1) << 49U : 0;
    u64 bits = 0;
#pragma omp simd reduction(| : bits)
    EACH_IN_BLOCK bits |= (x[i] + offset) | (y[i] + offset);
    if (bits >> 50U)
        return false;
    VECTORISED EACH_IN_BLOCK
    {
        f64 divisor = to_real(y[i]);
        f64 quotient = to_real(x[i]) / divisor;
        quotient = part == TRUNCATED_REMAINDER ? trunc(quotient) : floor(quotient);
        f64 result = part == QUOTIENT ? quotient : to_real(x[i]) - quotient * divisor;
        out[i] = to_integer(divisor == 0 ? 0 : result);
    }
    return true;
}

#define WIDE_LOOP(name, T, part)                                                                   \
    MAP_BLOCKS(name##_##T, 2, T, T, T, out[i] = divide_##T(x[i], y[i], part),                      \
               if (!divide_small((u64 *)out, (const u64 *)x, (const u64 *)y, (T)-1 < 1, part))     \
                   EACH_IN_BLOCK out[i] = divide_##T(x[i], y[i], part))

/* Python's results, from the exact remainder `rest`. What that leaves of x is a multiple of y, so
 * the quotient is whole but for rounding. */
#define FLOAT_DIVISION(T, f)                                                                       \
    TN_INLINE T finish_##T(T x, T y, T rest, wanted part)                                          \
    {                                                                                              \
        bool rounded_up = (rest != 0) & ((rest < 0) != (y < 0));                                   \
        if (part == TRUNCATED_REMAINDER)                                                           \
            return rest;                                                                           \
        if (part == REMAINDER)                                                                     \
            return copysign##f(rounded_up ? rest + y : rest, y);                                   \
        T nearly = (x - rest) / y - (rounded_up ? 1 : 0);                                          \
        T whole = floor##f(nearly) + (nearly - floor##f(nearly) > (T)0.5 ? 1 : 0);                 \
        return y == 0 ? x / y : copysign##f(whole, x / y);                                         \
    }                                                                                              \
    TN_INLINE T divide_##T(T x, T y, wanted part)                                                  \
    {                                                                                              \
        return finish_##T(x, y, fmod##f(x, y), part);                                              \
    }                                                                                              \
    /* A fused product gives the remainder exactly, while the quotient is off by at most 1. */     \
    TN_INLINE bool divide_fused_##T(T *out, const T *x, const T *y, wanted part)                   \
    {                                                                                              \
        T doubts = 0;                                                                              \
        TN_PRAGMA(omp simd reduction(+ : doubts))                                                  \
        EACH_IN_BLOCK                                                                              \
        {                                                                                          \
            T quotient = trunc##f(fabs##f(x[i] / y[i]));                                           \
            T rest = fma##f(-quotient, fabs##f(y[i]), fabs##f(x[i]));                              \
            rest = rest < 0 ? fma##f(1 - quotient, fabs##f(y[i]), fabs##f(x[i])) : rest;           \
            doubts += ((quotient >= WHOLE_##T) | (fabs##f(y[i]) == INFINITY)) ? 1 : 0;             \
            out[i] = finish_##T(x[i], y[i], copysign##f(rest, x[i]), part);                        \
        }                                                                                          \
        return doubts == 0;                                                                        \
    }

#define WHOLE_f32 0x1p23F
#define WHOLE_f64 0x1p52

FLOAT_DIVISION(f32, f)
FLOAT_DIVISION(f64, )

#ifdef FP_FAST_FMA
enum { FUSES = true };
#else
enum { FUSES = false };
#endif

#define FLOAT_LOOP(name, T, part)                                                                  \
    MAP_BLOCKS(name##_##T, 2, T, T, T, out[i] = divide_##T(x[i], y[i], part),                      \
               if (!FUSES || !divide_fused_##T(out, x, y, part)) EACH_IN_BLOCK out[i] =            \
                   divide_##T(x[i], y[i], part))

#define LOOPS(name, part)                                                                          \
    WIDE_LOOP(name, i64, part)                                                                     \
    WIDE_LOOP(name, u64, part)                                                                     \
    FLOAT_LOOP(name, f32, part)                                                                    \
    FLOAT_LOOP(name, f64, part)

LOOPS(floor_divide, QUOTIENT)
LOOPS(remainder, REMAINDER)
LOOPS(fmod, TRUNCATED_REMAINDER)

const base_division_loops FOR_ISA(base_division) = {
    .floor_divide = {EACH_INTEGER_ENTRY(floor_divide), FLOAT_ENTRIES(floor_divide)},
    .remainder = {EACH_INTEGER_ENTRY(remainder), FLOAT_ENTRIES(remainder)},
    .fmod = {EACH_INTEGER_ENTRY(fmod), FLOAT_ENTRIES(fmod)},
};
