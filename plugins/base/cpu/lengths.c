/* The loops for the length and the direction of a pair of numbers. */
#include <math.h>

#include "map.h"

/* No square overflows or vanishes: a double holds that of a float, and is itself scaled first. */
TN_INLINE f32 length_f32(f32 x, f32 y)
{
    f32 length = (f32)sqrt((f64)x * x + (f64)y * y);
    return ((fabsf(x) == INFINITY) | (fabsf(y) == INFINITY)) ? INFINITY : length;
}

TN_INLINE f64 length_f64(f64 x, f64 y)
{
    f64 larger = fabs(x) > fabs(y) ? fabs(x) : fabs(y);
    f64 scale = larger > 0x1p400 ? 0x1p-600 : larger < 0x1p-400 ? 0x1p600 : 1;
    f64 undo = larger > 0x1p400 ? 0x1p600 : larger < 0x1p-400 ? 0x1p-600 : 1;
    f64 length = sqrt(x * scale * (x * scale) + y * scale * (y * scale)) * undo;
    return ((fabs(x) == INFINITY) | (fabs(y) == INFINITY)) ? INFINITY : length;
}

/* A complex number with a single infinite part has the direction of that part. */
#define LOOPS(T, Real, f)                                                                          \
    TN_INLINE void direction_##T(T *out, Real re, Real im)                                         \
    {                                                                                              \
        Real length = length_##Real(re, im);                                                       \
        bool re_leads = (fabs##f(re) == INFINITY) & (fabs##f(im) != INFINITY);                     \
        bool im_leads = (fabs##f(im) == INFINITY) & (fabs##f(re) != INFINITY);                     \
        Real cosine = ((length == 0) | im_leads) ? 0 : re / length;                                \
        Real sine = ((length == 0) | re_leads) ? 0 : im / length;                                  \
        set_##T(out, re_leads ? copysign##f(1, re) : cosine,                                       \
                im_leads ? copysign##f(1, im) : sine);                                             \
    }                                                                                              \
    MAP(sign_##T, 1, T, T, T, direction_##T(out + i, x[i].re, x[i].im))                            \
    UNARY(abs_##T, Real, T, length_##Real(x[i].re, x[i].im))                                       \
    BINARY(hypot_##Real, Real, Real, length_##Real(x[i], y[i]))

LOOPS(c64, f32, f)
LOOPS(c128, f64, )

const base_length_loops FOR_ISA(base_lengths) = {
    .abs = {COMPLEX_ENTRIES(abs)},
    .sign = {COMPLEX_ENTRIES(sign)},
    .hypot = {FLOAT_ENTRIES(hypot)},
};
