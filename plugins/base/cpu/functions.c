/* The loops for exp, log and sqrt. */
#include <complex.h>

#include "elementary.h"
#include "map.h"

#define EXPONENTIAL(T)                                                                             \
    static void exp_##T(int64_t count, void *result, const base_operand *in)                       \
    {                                                                                              \
        for (int64_t start = 0; start < count; start = next_piece(start, BLOCK, count)) {          \
            const T *x = (const T *)in->data + (start & in->mask);                                 \
            if (count < BLOCK) {                                                                   \
                for (int64_t i = 0; i < count; i++)                                                \
                    ((T *)result)[i] = exponential_##T(x[i]);                                      \
                return;                                                                            \
            }                                                                                      \
            exponentials_##T((T *)result + start, x);                                              \
        }                                                                                          \
    }

EXPONENTIAL(f32)
EXPONENTIAL(f64)
UNARY(log_f32, f32, f32, logarithm_f32(x[i]))
UNARY(log_f64, f64, f64, logarithm_f64(x[i]))
UNARY(sqrt_f32, f32, f32, sqrtf(x[i]))
UNARY(sqrt_f64, f64, f64, sqrt(x[i]))
UNARY(drop_ones_f32, f32, f32, x[i] == 1 ? 0 : x[i])
UNARY(drop_ones_f64, f64, f64, x[i] == 1 ? 0 : x[i])

UNARY(exp_c64, float complex, float complex, cexpf(x[i]))
UNARY(exp_c128, double complex, double complex, cexp(x[i]))
UNARY(log_c64, float complex, float complex, clogf(x[i]))
UNARY(log_c128, double complex, double complex, clog(x[i]))
UNARY(sqrt_c64, float complex, float complex, csqrtf(x[i]))
UNARY(sqrt_c128, double complex, double complex, csqrt(x[i]))

const base_function_loops FOR_ISA(base_functions) = {
    .exp = {FLOAT_ENTRIES(exp), COMPLEX_ENTRIES(exp)},
    .log = {FLOAT_ENTRIES(log), COMPLEX_ENTRIES(log)},
    .sqrt = {FLOAT_ENTRIES(sqrt), COMPLEX_ENTRIES(sqrt)},
    .drop_ones = {FLOAT_ENTRIES(drop_ones)},
};
