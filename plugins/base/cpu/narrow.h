/* Narrows the lanes of a BLOCK with AVX2, whose packs treat each half of a vector apart. The
 * compiler would put the lanes back in order after each step; once at the end is enough. */
#ifndef TENON_BASE_CPU_NARROW_H
#define TENON_BASE_CPU_NARROW_H

#include "map.h"
#include "x86.h"

#if VECTOR_BYTES == 32
enum { WORD_VECTORS = BLOCK / 8 }; /**< Vectors that hold a block of 32-bit words. */

TN_INLINE __m256i order_bytes(__m256i bytes)
{
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

/** The even elements, of 4 or 8 bytes, of the two vectors at `from`. */
TN_INLINE __m256i load_evens(const void *from, int64_t size)
{
    __m256 a = _mm256_loadu_ps(from);
    __m256 b = _mm256_loadu_ps((const f32 *)from + 8);
    __m256 evens = size == 4 ? _mm256_shuffle_ps(a, b, 0x88) : _mm256_shuffle_ps(a, b, 0x44);
    return _mm256_permute4x64_epi64((__m256i)evens, 0xD8);
}

/** Stores a block of signed words as integers of 1, 2 or 4 bytes, which saturate. */
TN_INLINE void store_words(void *result, const __m256i *words, int64_t size, bool is_signed)
{
    __m256i *out = result;
    if (size == 1) {
        __m256i low = _mm256_packs_epi32(words[0], words[1]);
        __m256i high = _mm256_packs_epi32(words[2], words[3]);
        __m256i bytes = is_signed ? _mm256_packs_epi16(low, high) : _mm256_packus_epi16(low, high);
        _mm256_storeu_si256(out, order_bytes(bytes));
    }
    TN_UNROLLED
    for (int64_t i = 0; size == 2 && i < 2; i++) {
        __m256i shorts = is_signed ? _mm256_packs_epi32(words[2 * i], words[2 * i + 1])
                                   : _mm256_packus_epi32(words[2 * i], words[2 * i + 1]);
        _mm256_storeu_si256(out + i, _mm256_permute4x64_epi64(shorts, 0xD8));
    }
    TN_UNROLLED
    for (int64_t i = 0; size == 4 && i < WORD_VECTORS; i++)
        _mm256_storeu_si256(out + i, words[i]);
}

/** Stores a block of masks, whose lanes have 4 or 8 bytes, as bools. It overwrites the masks. */
TN_INLINE void store_bools(u8 *out, __m256i *masks, int64_t size)
{
    TN_UNROLLED
    for (int64_t i = 0; size == 8 && i < WORD_VECTORS; i++)
        masks[i] = _mm256_packs_epi32(masks[2 * i], masks[2 * i + 1]);
    __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(masks[0], masks[1]),
                                       _mm256_packs_epi32(masks[2], masks[3]));
    if (size == 8) {
        __m128i low = _mm256_castsi256_si128(bytes);
        __m128i high = _mm256_extracti128_si256(bytes, 1);
        bytes = _mm256_setr_m128i(_mm_unpacklo_epi16(low, high), _mm_unpackhi_epi16(low, high));
    } else {
        bytes = order_bytes(bytes);
    }
    _mm256_storeu_si256((__m256i *)out, _mm256_abs_epi8(bytes));
}

/** As MAP with a bool result, for a T of 4 or 8 bytes. Vectors must take the `condition` too. */
#define PREDICATE(name, arity, T, condition)                                                       \
    TN_INLINE void name##_block(u8 *out, const T *first, const T *second)                          \
    {                                                                                              \
        typedef T vector TN_VECTOR_OF(T, VECTOR_BYTES);                                            \
        const vector *x = (const vector *)first;                                                   \
        const vector *y __attribute__((unused)) = (const vector *)second;                          \
        __m256i masks[sizeof(T)];                                                                  \
        TN_UNROLLED                                                                                \
        for (size_t i = 0; i < sizeof(T); i++)                                                     \
            masks[i] = (__m256i)(condition);                                                       \
        store_bools(out, masks, sizeof(T));                                                        \
    }                                                                                              \
    MAP_BLOCKS(name, arity, u8, T, T, out[i] = (condition), name##_block(out, x, y))
#else
#define PREDICATE(name, arity, T, condition) MAP(name, arity, u8, T, T, out[i] = (condition))
#endif

#endif
