/* The loops for exp, log and sqrt. */
#include <complex.h>
#include <math.h>

#include "map.h"

/* Here the kit is scalar, in loops that the compiler vectorises. */
#undef TN_BITS
#undef TN_BYTES
#define TN_BYTES 0

#define T f32
#define TN_BITS 32
#include "functions.inc"

#define T f64
#define TN_BITS 64
#include "functions.inc"

UNARY(sqrt_f32, f32, f32, sqrtf(x[i]))
UNARY(sqrt_f64, f64, f64, sqrt(x[i]))
UNARY(drop_ones_f32, f32, f32, x[i] == 1 ? 0 : x[i])
UNARY(drop_ones_f64, f64, f64, x[i] == 1 ? 0 : x[i])

ONE_BY_ONE(exp_c64, 1, float complex, cexpf(x))
ONE_BY_ONE(exp_c128, 1, double complex, cexp(x))
ONE_BY_ONE(log_c64, 1, float complex, clogf(x))
ONE_BY_ONE(log_c128, 1, double complex, clog(x))
ONE_BY_ONE(sqrt_c64, 1, float complex, csqrtf(x))
ONE_BY_ONE(sqrt_c128, 1, double complex, csqrt(x))

const base_function_loops FOR_ISA(base_functions) = {
    .exp = {FLOAT_ENTRIES(exp), COMPLEX_ENTRIES(exp)},
    .log = {FLOAT_ENTRIES(log), COMPLEX_ENTRIES(log)},
    .sqrt = {FLOAT_ENTRIES(sqrt), COMPLEX_ENTRIES(sqrt)},
    .drop_ones = {FLOAT_ENTRIES(drop_ones)},
};
