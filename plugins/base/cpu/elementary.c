/* The loops for trigonometric, hyperbolic and other elementary functions, and for powers.
 *
 * A real function is the kit's where that is as fast as any, so that an item body agrees with the
 * op. The others are those of glibc's libmvec. Complex functions are the C library's, as NumPy's
 * are. */
#define _DEFAULT_SOURCE /* NOLINT: for lgamma_r */
#include <complex.h>
#include <math.h>

#include "map.h"

/* libmvec's names follow the vector function ABI: an instruction set, lanes, and a `v` for each
 * operand. */
#if defined(__x86_64__) && VECTOR_BYTES == 64
#define ENTRIES_32 "_ZGVeN16"
#define ENTRIES_64 "_ZGVeN8"
#elif defined(__x86_64__) && VECTOR_BYTES == 32
#define ENTRIES_32 "_ZGVdN8"
#define ENTRIES_64 "_ZGVdN4"
#elif defined(__x86_64__)
#define ENTRIES_32 "_ZGVbN4"
#define ENTRIES_64 "_ZGVbN2"
#else
#define ENTRIES_32 "_ZGVnN4"
#define ENTRIES_64 "_ZGVnN2"
#endif

typedef double complex wide_complex;

static wide_complex complex_expm1(wide_complex z)
{
    double x = creal(z);
    double y = cimag(z);
    if (!(fabs(x) < 1) || !isfinite(y))
        return cexp(z) - 1;
    double half_sine = sin(y / 2);
    double grown = expm1(x);
    double lost = 2 * half_sine * half_sine; /* 1 - cos(y) */
    return __builtin_complex(grown * (1 - lost) - lost, (grown + 1) * sin(y));
}

static wide_complex complex_log1p(wide_complex z)
{
    double x = creal(z);
    double y = cimag(z);
    if (!(fabs(x) < 0.5 && fabs(y) < 0.5))
        return __builtin_complex(log(hypot(1 + x, y)), atan2(y, 1 + x));
    return __builtin_complex(log1p(x * (2 + x) + y * y) / 2, atan2(y, 1 + x));
}

/* A small whole power is a product, so that the square of i is exactly -1. */
static wide_complex complex_power(wide_complex x, wide_complex y)
{
    double power = fabs(creal(y));
    if (y == 0)
        return 1;
    if (x == 0)
        return creal(y) > 0 ? 0 : __builtin_complex((double)NAN, (double)NAN);
    if (cimag(y) != 0 || !(power < 100) || power != (int)power)
        return cpow(x, y);
    unsigned bits = (unsigned)power;
    for (; bits % 2 == 0; bits /= 2)
        x *= x;
    wide_complex product = x;
    while (bits /= 2) {
        x *= x;
        if (bits % 2)
            product *= x;
    }
    return creal(y) < 0 ? 1 / product : product;
}

#define T f64
#define Complex c128
#define C_NAME(name) name
#include "elementary.inc"

#undef TN_BITS
#define TN_BITS 32
#include <tenon/kit.inc>

#define T f32
#define Complex c64
#define C_NAME(name) name##f
#include "elementary.inc"

/* Squares and multiplies a whole block at once, for as many bits as its largest exponent has. The
 * power of 1 or -1 depends only on the lowest bit, and any other negative power is a fraction. */
#define INTEGER_POWER(T, Unsigned)                                                                 \
    TN_INLINE void powers_##T(T *out, const T *x, const T *y, int64_t count)                       \
    {                                                                                              \
        Unsigned factors[BLOCK];                                                                   \
        Unsigned bits[BLOCK];                                                                      \
        Unsigned left = 0;                                                                         \
        TN_PRAGMA(omp simd reduction(| : left))                                                    \
        for (int64_t i = 0; i < count; i++) {                                                      \
            bool is_negative = (y[i] != 0) & !(y[i] > 0);                                          \
            bool vanishes = is_negative & (x[i] != 1) & (x[i] != (T)-1);                           \
            out[i] = (T)(vanishes ? 0 : (Unsigned)y[i] % 2 ? x[i] : 1);                            \
            factors[i] = (Unsigned)x[i];                                                           \
            bits[i] = is_negative ? 0 : (Unsigned)y[i];                                            \
            left |= bits[i];                                                                       \
        }                                                                                          \
        while (left /= 2) {                                                                        \
            VECTORISED                                                                             \
            for (int64_t i = 0; i < count; i++) {                                                  \
                factors[i] = (Unsigned)(1U * factors[i] * factors[i]);                             \
                bits[i] /= 2;                                                                      \
                out[i] = (T)(1U * (Unsigned)out[i] * (bits[i] % 2 ? factors[i] : 1U));             \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    MAP_BLOCKS(pow_##T, 2, T, T, T, powers_##T(out + i, x + i, y + i, 1),                          \
               powers_##T(out, x, y, BLOCK))

EACH_INTEGER(INTEGER_POWER)

#define BOTH(name) .name = {FLOAT_ENTRIES(name), COMPLEX_ENTRIES(name)}
#define REAL(name) .name = {FLOAT_ENTRIES(name)}

const base_elementary_loops FOR_ISA(base_elementary) = {
    BOTH(sin),
    BOTH(cos),
    BOTH(tan),
    BOTH(asin),
    BOTH(acos),
    BOTH(atan),
    BOTH(sinh),
    BOTH(cosh),
    BOTH(tanh),
    BOTH(asinh),
    BOTH(acosh),
    BOTH(atanh),
    BOTH(expm1),
    BOTH(log1p),
    BOTH(log2),
    BOTH(log10),
    REAL(erf),
    REAL(erfc),
    REAL(lgamma),
    REAL(cbrt),
    REAL(atan2),
    REAL(logaddexp),
    .pow = {EACH_INTEGER_ENTRY(pow), FLOAT_ENTRIES(pow), COMPLEX_ENTRIES(pow)},
};
