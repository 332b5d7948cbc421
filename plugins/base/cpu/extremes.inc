/* The reducers that take an extreme, for each real dtype. The includer defines EXTREME, which is
 * max or min, and BEATS, which is > or <. */

#define COMBINE(a, b) ((a)BEATS(b) ? (a) : (b))
#define COMBINE_VECTORS(a, b) BLEND((a)BEATS(b), a, b)
#define NAME TN_JOIN(EXTREME, T)

#define T i8
#include "reduce.inc"
#define T i16
#include "reduce.inc"
#define T i32
#include "reduce.inc"
#define T i64
#include "reduce.inc"
#define T u8
#include "reduce.inc"
#define T u16
#include "reduce.inc"
#define T u32
#include "reduce.inc"
#define T u64
#include "reduce.inc"

#undef COMBINE
#undef COMBINE_VECTORS

/* x86 has this choice as one instruction, which the compiler does not find. */
#ifdef X86
#define CHOOSE(a, b)                                                                               \
    _Generic((T)0, f32 : TN_JOIN(X86_OF(EXTREME), ps), f64 : TN_JOIN(X86_OF(EXTREME), pd))(a, b)
#else
#define CHOOSE(a, b) BLEND((a)BEATS(b), a, b)
#endif

/* A NaN in `a` wins the choice; one in `b` sets every bit, which is a NaN too. */
#define COMBINE(a, b) (__builtin_isnan(a) ? (a) : ((a)BEATS(b) ? (a) : (b)))
#define COMBINE_VECTORS(a, b) (Vector)((tn_bits)CHOOSE(b, a) | (tn_bits)((b) != (b)))

#define T f32
#include "reduce.inc"
#define T f64
#include "reduce.inc"

#undef COMBINE
#undef COMBINE_VECTORS
#undef NAME
#undef EXTREME
#undef BEATS
