/* exp, log and sine for one f32 or f64, without branches or tables, so that loops over them
 * vectorise. Each polynomial interpolates its function at Chebyshev nodes; lowest power first.
 *
 * exp is a normal number from EXP_LOWEST to EXP_HIGHEST, and 0 below EXP_ZERO. No subnormal number
 * goes into or comes out of a multiplication, which takes many times as long over them. */
#ifndef TENON_BASE_CPU_ELEMENTARY_H
#define TENON_BASE_CPU_ELEMENTARY_H

#include <float.h>
#include <math.h>

#include "isa.h"

#define T f32
#define Bits u32
#define FRACTION_BITS 23U
#define EXPONENT_BIAS 127U
#define SMALLEST_NORMAL FLT_MIN
#define EXP_ZERO (-105.0F)
#define EXP_LOWEST (-87.33654F)
#define EXP_HIGHEST 88.72283F
#define LN2_HIGH 0x1.62ep-1F
#define LN2_LOW 0x1.0bfbe8p-15F
#define EXP_TERMS 0.5F, 0.166666672F, 0.041666463F, 0.00833331048F, 0.00139337312F, 0.000198910799F
#define LOG_TERMS 0.666666865F, 0.3998878F, 0.295799494F
#define SINE_TERMS 1.57079637F, -0.64596349F, 0.0796802193F, -0.00460214913F
#define FUSED __builtin_fmaf
#include "elementary.inc"

#define T f64
#define Bits u64
#define FRACTION_BITS 52U
#define EXPONENT_BIAS 1023U
#define SMALLEST_NORMAL DBL_MIN
#define EXP_ZERO (-746.0)
#define EXP_LOWEST (-708.3964185322641)
#define EXP_HIGHEST 709.782712893384
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33
#define EXP_TERMS                                                                                  \
    0.5000000000000001, 0.16666666666666669, 0.041666666666623824, 0.008333333333330039,           \
        0.0013888888917367081, 0.00019841269863171557, 2.4801521057868204e-05,                     \
        2.7557268276905696e-06, 2.7620201591031547e-07, 2.5100472505694996e-08
#define LOG_TERMS                                                                                  \
    0.666666666666667, 0.39999999999899505, 0.28571428625975487, 0.2222221113479508,               \
        0.18182889125261723, 0.15331721600556042, 0.14616449685043406
#define SINE_TERMS                                                                                 \
    1.5707963267948966, -0.6459640975062443, 0.07969262624604301, -0.004681754132340976,           \
        0.0001604411507421909, -3.59864335298231e-06, 5.633933781537854e-08
#define FUSED __builtin_fma
#include "elementary.inc"

#endif
