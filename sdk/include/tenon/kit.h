/* The kit that CPU kernels are written with: vectors, masks, elementary functions and transposes.
 *
 * The kit is a template. A file says which variant it wants, and includes <tenon/kit.inc>:
 *
 *     #define TN_BITS 64               // Of a real number: 32 or 64.
 *     #define TN_BYTES TN_NATIVE_BYTES // Of a vector: 16, 32 or 64; or 0 for scalars.
 *     #include <tenon/kit.inc>
 *
 * A file may include several variants, each once. A name such as `tn_vector` or `tn_exp` means that
 * of the variant that the two macros name where it is used. The files in kit/ document the names.
 * The compiler must be allowed the instructions of a variant's width. Vectors need GCC 12 or Clang.
 *
 * <tenon/item.h> does all this for an op whose items are independent. ABI 1.1. */
#ifndef TENON_KIT_H
#define TENON_KIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** Bytes in the widest vector that the compiler's flags allow. */
#if defined(__AVX512F__)
#define TN_NATIVE_BYTES 64
#elif defined(__AVX2__)
#define TN_NATIVE_BYTES 32
#else
#define TN_NATIVE_BYTES 16
#endif

/* These expand their arguments first. */
#define TN_JOIN(a, b) TN_JOIN_TOKENS(a, b)
#define TN_JOIN_TOKENS(a, b) a##_##b
#define TN_QUOTE(...) TN_QUOTE_TOKENS(__VA_ARGS__)
#define TN_QUOTE_TOKENS(...) #__VA_ARGS__

#define TN_PRAGMA(...) _Pragma(TN_QUOTE(__VA_ARGS__))

/* TN_INLINE starts a function, and TN_UNROLL(most) precedes a loop, so that sizes become constants
 * and arrays become registers. Under a sanitizer they would only multiply the checks to compile:
 * define TN_NO_UNROLLING there. */
#if defined(__CUDACC__)
#define TN_INLINE static __host__ __device__ inline
#define TN_UNROLL(most)
#elif defined(__OPTIMIZE__) && !defined(TN_NO_UNROLLING)
#define TN_INLINE static inline __attribute__((always_inline))
#define TN_UNROLL(most) TN_PRAGMA(GCC unroll most)
#else
#define TN_INLINE static inline
#define TN_UNROLL(most)
#endif

/** Precedes a loop whose count is a constant. */
#define TN_UNROLLED TN_UNROLL(64)
/** Precedes a loop that is better left as it is. */
#define TN_ROLLED TN_UNROLL(1)

/* The functions between these two may use more instructions than the flags allow, such as "avx2".
 */
#ifdef __clang__
#define TN_BEGIN_TARGET(features)                                                                  \
    TN_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define TN_END_TARGET() TN_PRAGMA(clang attribute pop)
#else
#define TN_BEGIN_TARGET(features) TN_PRAGMA(GCC push_options) TN_PRAGMA(GCC target(features))
#define TN_END_TARGET() TN_PRAGMA(GCC pop_options)
#endif

/** Makes a typedef a vector of `bytes` that may be loaded from any array of `type`. */
#define TN_VECTOR_OF(type, bytes)                                                                  \
    __attribute__((vector_size(bytes), aligned(sizeof(type)), may_alias))

/** A name that is particular to the variant, such as name_64_32. */
#define TN_VARIANT(name) TN_JOIN(TN_JOIN(name, TN_BITS), TN_BYTES)

/** The numbers in one of the variant's vectors. */
#define TN_LANES (TN_BYTES ? 8 * TN_BYTES / TN_BITS : 1)

/** Hides where a pointer came from, so that the addresses near it are that pointer plus an offset.
 * Otherwise the compiler keeps a running pointer for each of them, and runs out of registers. */
#ifndef __CUDACC__
TN_INLINE void *tn_opaque(const void *pointer)
{
    __asm__("" : "+r"(pointer));
    return (void *)pointer;
}

/** Asks for the cache lines of `bytes` bytes. */
TN_INLINE void tn_prefetch(const void *first, size_t bytes)
{
    TN_UNROLL(8)
    for (size_t offset = 0; offset < bytes; offset += 64)
        __builtin_prefetch((const char *)first + offset);
}
#endif

/** The start of the piece after the one at `start`, when `count` is covered by pieces of `width`.
 * The last piece overlaps the one before it, so that nothing is left over. */
TN_INLINE int64_t tn_next_piece(int64_t start, int64_t width, int64_t count)
{
    if (start + width == count)
        return count;
    return start + width < count - width ? start + width : count - width;
}

#endif
