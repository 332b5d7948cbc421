/* Vectors of the dtype and the instruction set that a file is being built for.
 *
 * The build defines LA_BITS (32 or 64) and LA_ISA. Everything is written with the
 * compiler's vector extensions, so that one source serves every width and every architecture. */
#ifndef LA_VECTOR_H
#define LA_VECTOR_H

#include "../streaming.h"

#include <math.h>

/* Inlining and unrolling put tiles in registers. Under a sanitizer they would only multiply the
 * checks to compile, so the build asks for them when it wants speed. */
#ifdef LA_SPECIALIZE
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 64")
#else
#define ALWAYS_INLINE inline
#define UNROLLED
#endif
#define NEVER_INLINE __attribute__((noinline))
#define ROLLED _Pragma("GCC unroll 1")

#define VARIANT_TOKENS(name, isa, bits) name##_##isa##_f##bits
#define VARIANT_OF(name, isa, bits) VARIANT_TOKENS(name, isa, bits)
/** A name that is particular to this build, such as la_lanes_avx2_f64. */
#define VARIANT(name) VARIANT_OF(name, LA_ISA, LA_BITS)

#if LA_BITS == 32
typedef float real;
typedef int32_t integer;
#define REAL_ABS fabsf
#define REAL_ROOT sqrtf
#define REAL_MIN 0x1p-126F
#else
typedef double real;
typedef int64_t integer;
#define REAL_ABS fabs
#define REAL_ROOT sqrt
#define REAL_MIN 0x1p-1022
#endif

#define LANES (8 * LA_VECTOR_BYTES / LA_BITS)

typedef real vec __attribute__((vector_size(LA_VECTOR_BYTES)));
typedef integer mask __attribute__((vector_size(LA_VECTOR_BYTES)));

/* For the caller's memory, which is aligned only as its dtype is. */
typedef real loose_vec __attribute__((vector_size(LA_VECTOR_BYTES), aligned(sizeof(real))));
typedef real quad __attribute__((vector_size(4 * sizeof(real)), aligned(sizeof(real))));

/** Hides where a pointer came from, so that the addresses near it are that pointer plus an offset.
 * Otherwise the compiler keeps a running pointer for each of them, and runs out of registers. */
static ALWAYS_INLINE void *opaque(const void *pointer)
{
    __asm__("" : "+r"(pointer));
    return (void *)pointer;
}

static ALWAYS_INLINE vec vec_root(vec value)
{
    union {
        vec whole;
        real lanes[LANES];
    } roots = {value};
    ROLLED
    for (int lane = 0; lane < LANES; lane++)
        roots.lanes[lane] = REAL_ROOT(roots.lanes[lane]);
    return roots.whole;
}

static ALWAYS_INLINE bool any(mask lanes)
{
#if LA_VECTOR_BYTES == 32 && defined(__AVX__)
    typedef float signs __attribute__((vector_size(32)));
    return __builtin_ia32_movmskps256((signs)lanes) != 0;
#elif LA_VECTOR_BYTES == 64
    typedef int32_t signs __attribute__((vector_size(64)));
    return __builtin_ia32_cvtd2mask512((signs)lanes) != 0;
#else
    integer all = 0;
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        all |= lanes[lane];
    return all != 0;
#endif
}

static ALWAYS_INLINE vec splat(real value)
{
    return value - (vec){0};
}

/** 0, 1, 2 and so on. */
static ALWAYS_INLINE mask lane_numbers(void)
{
    mask numbers = {0};
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        numbers[lane] = lane;
    return numbers;
}

static ALWAYS_INLINE vec select_lanes(mask chosen, vec yes, vec no)
{
    return (vec)(((mask)yes & chosen) | ((mask)no & ~chosen));
}

/** Or zero: the numbers whose reciprocals may overflow. */
static ALWAYS_INLINE mask is_subnormal(vec value)
{
    return (mask)((vec)((mask)value & ~(mask)splat(-0.0F)) < REAL_MIN);
}

static ALWAYS_INLINE void prefetch_bytes(const void *first, size_t bytes)
{
    _Pragma("GCC unroll 8") for (size_t offset = 0; offset < bytes; offset += LA_CACHE_LINE)
        __builtin_prefetch((const char *)first + offset);
}

/** Asks for the part of the next group that goes with `work` units of this one's, and writes a
 * part of the last. Spread over a computation, these calls let the memory work at the same time as
 * the arithmetic does. Writing is the faster, since it must be over before this group is stored. */
static ALWAYS_INLINE void prefetch_some(la_lookahead *lookahead, uint64_t work)
{
    enum { FETCHED = 4 * LA_CACHE_LINE, WRITTEN = 6 * LA_CACHE_LINE };
    if (!lookahead->active)
        return;
    uint64_t end = (lookahead->work += work) * lookahead->pace / LA_PACE_UNIT;
    uint64_t offset = lookahead->offset;
    const char *input = lookahead->input;
    const char *output = lookahead->output;
    ROLLED
    for (; offset < end; offset += FETCHED) {
        prefetch_bytes(input + offset, FETCHED);
        if (output)
            prefetch_bytes(output + offset, FETCHED);
        else if (lookahead->pending.bytes >= WRITTEN)
            la_pending_write(&lookahead->pending, WRITTEN);
    }
    lookahead->offset = offset;
}

#endif
