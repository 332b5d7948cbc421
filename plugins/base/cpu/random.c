/* The loops that make random numbers. */
#include <math.h>

#include "x86.h"

enum { LANES = VECTOR_BYTES / 8, CHAINS = 4 };

/* Interleaving the even lanes of two vectors, and then the odd ones, is cheap. The counters are
 * dealt to the lanes so that this puts them in order. */
#if VECTOR_BYTES == 64
#define COUNTER_ORDER 0, 4, 1, 5, 2, 6, 3, 7
#define EVEN_LANES 0, 8, 2, 10, 4, 12, 6, 14
#define ODD_LANES 1, 9, 3, 11, 5, 13, 7, 15
#elif VECTOR_BYTES == 32
#define COUNTER_ORDER 0, 2, 1, 3
#define EVEN_LANES 0, 4, 2, 6
#define ODD_LANES 1, 5, 3, 7
#else
#define COUNTER_ORDER 0, 1
#define EVEN_LANES 0, 2
#define ODD_LANES 1, 3
#endif

/* The products of the low halves of the lanes. */
TN_INLINE tn_bits multiply_halves(tn_bits a, tn_bits b)
{
#ifdef X86
    return (tn_bits)X86(mul_epu32)((X86_INTEGERS)a, (X86_INTEGERS)b);
#else
    return (a & UINT32_MAX) * (b & UINT32_MAX);
#endif
}

/* One counter in each lane. A word is the low half of its lane; the high half is left over. */
typedef struct counters {
    tn_bits a, b, c, d;
} counters;

TN_INLINE counters mix(counters x, tn_bits first_key, tn_bits second_key)
{
    const tn_bits zero = {0};
    tn_bits first = multiply_halves(x.a, zero + 0xD2511F53U);
    tn_bits second = multiply_halves(x.c, zero + 0xCD9E8D57U);
    return (counters){second >> 32U ^ (x.b ^ first_key), second, first >> 32U ^ (x.d ^ second_key),
                      first};
}

TN_INLINE void store_words(u32 *out, counters x)
{
    typedef u64 stored TN_VECTOR_OF(u32, VECTOR_BYTES);
    tn_bits front = (x.a & UINT32_MAX) | x.b << 32U;
    tn_bits back = (x.c & UINT32_MAX) | x.d << 32U;
    ((stored *)out)[0] = __builtin_shufflevector(front, back, EVEN_LANES);
    ((stored *)out)[1] = __builtin_shufflevector(front, back, ODD_LANES);
}

/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): ten rounds of a keyed bijection, applied to
 * a counter. Any part of the stream can be had without the parts before it. */
static void philox(int64_t count, uint32_t *out, uint64_t first, uint64_t key)
{
    tn_bits keys[10][2];
    for (u64 round = 0; round < 10; round++) {
        keys[round][0] = (tn_bits){0} + (key + round * 0x9E3779B9U);
        keys[round][1] = (tn_bits){0} + ((key >> 32U) + round * 0xBB67AE85U);
    }
    for (int64_t done = 0; done < count; done += CHAINS * LANES) {
        counters chains[CHAINS];
        TN_UNROLLED
        for (int64_t i = 0; i < CHAINS; i++) {
            tn_bits counter = (tn_bits){COUNTER_ORDER} + (first + (u64)(done + i * LANES));
            chains[i] = (counters){.a = counter, .b = counter >> 32U};
        }
        TN_UNROLLED
        for (int64_t round = 0; round < 10; round++) {
            TN_UNROLLED
            for (int64_t i = 0; i < CHAINS; i++)
                chains[i] = mix(chains[i], keys[round][0], keys[round][1]);
        }
        TN_UNROLLED
        for (int64_t i = 0; i < CHAINS; i++)
            store_words(out + 4 * (done + i * LANES), chains[i]);
    }
}

/* The words were written as u32. */
typedef u64 word_pair __attribute__((may_alias));

/* From here on the kit is scalar, in loops that the compiler vectorises. */
#undef TN_BITS
#undef TN_BYTES
#define TN_BYTES 0

#define T f32
#define TN_BITS 32
#define SINE_TERMS 1.57079637F, -0.64596349F, 0.0796802193F, -0.00460214913F
#define Bits u32
#define SQRT sqrtf
#define NEXT_AFTER nextafterf
#include "random.inc"

#define T f64
#define TN_BITS 64
#define SINE_TERMS                                                                                 \
    1.5707963267948966, -0.6459640975062443, 0.07969262624604301, -0.004681754132340976,           \
        0.0001604411507421909, -3.59864335298231e-06, 5.633933781537854e-08
#define Bits word_pair
#define SQRT sqrt
#define NEXT_AFTER nextafter
#include "random.inc"

const base_random_loops FOR_ISA(base_random) = {
    .philox = philox,
    .uniform = {[SLOT(TN_F32)] = uniform_f32, [SLOT(TN_F64)] = uniform_f64},
    .gaussian = {[SLOT(TN_F32)] = gaussian_f32, [SLOT(TN_F64)] = gaussian_f64},
};
