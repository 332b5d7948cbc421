/* The variant of the SDK's kit that an engine is being built for, under the engines' short names.
 * The build defines TN_BITS and LA_ISA. */
#ifndef LA_BUILD_H
#define LA_BUILD_H

#include "../streaming.h"

#include <math.h>

#define TN_BYTES TN_NATIVE_BYTES
#include <tenon/kit.inc>

#define LANES TN_LANES
typedef tn_real real;
typedef tn_vector vec;
typedef tn_mask mask;

#define NEVER_INLINE __attribute__((noinline))

#define VARIANT_TOKENS(name, isa, bits) name##_##isa##_f##bits
#define VARIANT_OF(name, isa, bits) VARIANT_TOKENS(name, isa, bits)
/** A name that is particular to this build, such as la_lanes_avx2_f64. */
#define VARIANT(name) VARIANT_OF(name, LA_ISA, TN_BITS)

#if TN_BITS == 32
#define REAL_ABS fabsf
#define REAL_ROOT sqrtf
#else
#define REAL_ABS fabs
#define REAL_ROOT sqrt
#endif

/** Or zero: the numbers whose reciprocals may overflow. */
TN_INLINE mask is_subnormal(vec value)
{
    return tn_less(tn_abs(value), TN_SMALLEST_NORMAL);
}

#endif
