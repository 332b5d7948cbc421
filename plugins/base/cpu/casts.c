/* The loops that convert between dtypes. */
#include <math.h>

#include "map.h"
#include "narrow.h"

typedef union number {
    f64 value;
    u64 bits;
} number;

/* Before AVX-512, vectors cannot convert between f64 and 64-bit integers. The next three functions
 * do it through the low bits of floats whose last digit has a known weight. */

/* Gives value - bias, rounded once. */
TN_INLINE f64 from_halves(u64 value, f64 bias)
{
    f64 high = (number){.bits = value >> 32U | (number){0x1p84}.bits}.value;
    f64 low = (number){.bits = (value & UINT32_MAX) | (number){0x1p52}.bits}.value;
    return (high - (0x1p84 + 0x1p52 + bias)) + low;
}

TN_INLINE f64 from_signed_halves(i64 value)
{
    return from_halves((u64)value ^ (u64)1 << 63U, 0x1p63);
}

/* Truncates a number below 2^51 in size. */
TN_INLINE u64 small_to_u64(f64 value)
{
    return (number){trunc(value) + 0x1.8p52}.bits - (number){0x1.8p52}.bits;
}

#define PLAIN_CAST(T, Out) UNARY(T##_to_##Out, Out, T, x[i])

#if VECTOR_BYTES == 32
/* Keeps the low 1 or 2 bytes of each 64-bit integer in a block. */
TN_INLINE void store_low_bytes(void *out, const void *block, int64_t size)
{
    __m256i mask = _mm256_set1_epi32(size == 1 ? UINT8_MAX : UINT16_MAX);
    __m256i words[WORD_VECTORS];
    TN_UNROLLED
    for (int64_t i = 0; i < WORD_VECTORS; i++)
        words[i] = load_evens((const u64 *)block + 8 * i, 4) & mask;
    store_words(out, words, size, false);
}

#define NARROWING_CAST(T, Out)                                                                     \
    MAP_BLOCKS(T##_to_##Out, 1, Out, T, T, out[i] = (Out)x[i], store_low_bytes(out, x, sizeof(Out)))
#else
#define NARROWING_CAST PLAIN_CAST
#endif

#define NARROW_TO_BOOL(T) UNARY(T##_to_bool, u8, T, x[i] != 0)
#define WIDE_TO_BOOL(T) PREDICATE(T##_to_bool, 1, T, x[i] != 0)

#define FROM_REAL(T, TO_BOOL, to_f64)                                                              \
    TO_BOOL(T)                                                                                     \
    PLAIN_CAST(T, f32)                                                                             \
    UNARY(T##_to_f64, f64, T, to_f64)

/* An integer converts to the unsigned dtype of each width, which also serves the signed one. */
#define FROM_INTEGER(T, TO_BOOL, TO_NARROW, to_f64)                                                \
    TO_NARROW(T, u8)                                                                               \
    TO_NARROW(T, u16)                                                                              \
    PLAIN_CAST(T, u32)                                                                             \
    PLAIN_CAST(T, u64)                                                                             \
    FROM_REAL(T, TO_BOOL, to_f64)

FROM_INTEGER(i8, NARROW_TO_BOOL, PLAIN_CAST, x[i])
FROM_INTEGER(i16, NARROW_TO_BOOL, PLAIN_CAST, x[i])
FROM_INTEGER(i32, WIDE_TO_BOOL, PLAIN_CAST, x[i])
FROM_INTEGER(i64, WIDE_TO_BOOL, NARROWING_CAST, from_signed_halves(x[i]))
FROM_INTEGER(u8, NARROW_TO_BOOL, PLAIN_CAST, x[i])
FROM_INTEGER(u16, NARROW_TO_BOOL, PLAIN_CAST, x[i])
FROM_INTEGER(u32, WIDE_TO_BOOL, PLAIN_CAST, x[i])
FROM_INTEGER(u64, WIDE_TO_BOOL, NARROWING_CAST, from_halves(x[i], 0))

/* Any byte but 0 is true. */
#define FROM_BOOL(Out) UNARY(bool_to_##Out, Out, u8, x[i] != 0)

FROM_BOOL(u8)
FROM_BOOL(u16)
FROM_BOOL(u32)
FROM_BOOL(u64)
FROM_BOOL(f32)

/* GCC would convert with a branch, which a mask mispredicts. */
UNARY(bool_to_f64, f64, u8, (number){.bits = (x[i] != 0 ? UINT64_MAX : 0) & (number){1}.bits}.value)

/* Whether a whole block lies strictly between two numbers. */
#define BLOCK_TEST(T)                                                                              \
    TN_INLINE bool T##_within(const T *block, T low, T high)                                       \
    {                                                                                              \
        typedef T vector TN_VECTOR_OF(T, VECTOR_BYTES);                                            \
        tn_bits inside = ~(tn_bits){0};                                                            \
        TN_UNROLLED                                                                                \
        for (size_t i = 0; i < BLOCK * sizeof(T) / VECTOR_BYTES; i++) {                            \
            vector x = ((const vector *)block)[i];                                                 \
            if (low == -high)                                                                      \
                inside &= (tn_bits)((vector)((tn_bits)x & ~(tn_bits) - (vector){0}) < high);       \
            else                                                                                   \
                inside &= (tn_bits)(x > low) & (tn_bits)(x < high);                                \
        }                                                                                          \
        return !tn_any_bit(~inside);                                                               \
    }

BLOCK_TEST(f32)
BLOCK_TEST(f64)

/* Each of these two defines a quick way to truncate a block, which says whether it could. */
#define IF_WITHIN(T, Out, low, high)                                                               \
    TN_INLINE bool T##_quickly_as_##Out(Out *out, const T *x)                                      \
    {                                                                                              \
        T limit = sizeof(Out) == 8 ? (T)0x1p51 : (T)(high);                                        \
        if (!T##_within(x, (low) < 0 ? -limit : -1, limit))                                        \
            return false;                                                                          \
        VECTORISED                                                                                 \
        EACH_IN_BLOCK out[i] = sizeof(Out) == 8 ? (Out)small_to_u64(x[i]) : (Out)x[i];             \
        return true;                                                                               \
    }

#if VECTOR_BYTES == 32
TN_INLINE __m256i f32_as_words(const f32 *x)
{
    return _mm256_cvttps_epi32(_mm256_loadu_ps(x));
}

TN_INLINE __m256i f64_as_words(const f64 *x)
{
    return _mm256_setr_m128i(_mm256_cvttpd_epi32(_mm256_loadu_pd(x)),
                             _mm256_cvttpd_epi32(_mm256_loadu_pd(x + 4)));
}

/* x86 gives INT32_MIN for NaN, and for a number that does not fit in a word. */
#define THROUGH_WORDS(T, Out, low, high)                                                           \
    TN_INLINE bool T##_quickly_as_##Out(Out *out, const T *x)                                      \
    {                                                                                              \
        __m256i words[WORD_VECTORS];                                                               \
        TN_UNROLLED                                                                                \
        for (int64_t i = 0; i < WORD_VECTORS; i++)                                                 \
            words[i] = T##_as_words(x + 8 * i);                                                    \
        store_words(out, words, sizeof(Out), (low) < 0);                                           \
        __m256i least = _mm256_min_epi32(_mm256_min_epi32(words[0], words[1]),                     \
                                         _mm256_min_epi32(words[2], words[3]));                    \
        return !_mm256_movemask_epi8(_mm256_cmpeq_epi32(least, _mm256_set1_epi32(INT32_MIN)));     \
    }
#else
#define THROUGH_WORDS IF_WITHIN
#endif

/* C leaves a float that does not fit undefined. Here it saturates, and NaN gives 0. `high` may
 * round up to a power of two as a float, so the comparison with it is strict. Most blocks need none
 * of that care. */
#define TRUNCATE(T, Out, low, high, QUICK_WAY)                                                     \
    QUICK_WAY(T, Out, low, high)                                                                   \
    TN_INLINE Out T##_as_##Out(T value)                                                            \
    {                                                                                              \
        T fitting = value < (T)(high) ? value : 0;                                                 \
        Out whole = (Out)(fitting > (T)(low) ? fitting : (T)(low));                                \
        return value >= (T)(high) ? (high) : whole;                                                \
    }                                                                                              \
    TN_INLINE void T##_block_as_##Out(Out *out, const T *x)                                        \
    {                                                                                              \
        prefetch_stream(x, BLOCK * sizeof(T));                                                     \
        if (__builtin_expect(T##_quickly_as_##Out(out, x), 1))                                     \
            return;                                                                                \
        EACH_IN_BLOCK out[i] = T##_as_##Out(x[i]);                                                 \
    }                                                                                              \
    MAP_BLOCKS(T##_to_##Out, 1, Out, T, T, out[i] = T##_as_##Out(x[i]), T##_block_as_##Out(out, x))

#define FROM_FLOAT(T)                                                                              \
    FROM_REAL(T, WIDE_TO_BOOL, x[i])                                                               \
    TRUNCATE(T, i8, INT8_MIN, INT8_MAX, THROUGH_WORDS)                                             \
    TRUNCATE(T, i16, INT16_MIN, INT16_MAX, THROUGH_WORDS)                                          \
    TRUNCATE(T, i32, INT32_MIN, INT32_MAX, THROUGH_WORDS)                                          \
    TRUNCATE(T, i64, INT64_MIN, INT64_MAX, IF_WITHIN)                                              \
    TRUNCATE(T, u8, 0, UINT8_MAX, THROUGH_WORDS)                                                   \
    TRUNCATE(T, u16, 0, UINT16_MAX, THROUGH_WORDS)                                                 \
    TRUNCATE(T, u32, 0, UINT32_MAX, IF_WITHIN)                                                     \
    TRUNCATE(T, u64, 0, UINT64_MAX, IF_WITHIN)                                                     \
    UNARY(T##_to_bf16, u16, T, tn_float_to_bf16((f32)x[i]))                                        \
    COMPLEX_MAP(T##_to_c64, 1, c64, T, (f32)x[i], 0)                                               \
    COMPLEX_MAP(T##_to_c128, 1, c128, T, x[i], 0)

FROM_FLOAT(f32)
FROM_FLOAT(f64)

#define FROM_COMPLEX(T, Real)                                                                      \
    UNARY(T##_to_bool, u8, T, (x[i].re != 0) | (x[i].im != 0))                                     \
    UNARY(T##_to_##Real, Real, T, x[i].re)                                                         \
    COMPLEX_MAP(T##_to_c64, 1, c64, T, (f32)x[i].re, (f32)x[i].im)                                 \
    COMPLEX_MAP(T##_to_c128, 1, c128, T, x[i].re, x[i].im)

FROM_COMPLEX(c64, f32)
FROM_COMPLEX(c128, f64)

UNARY(bf16_to_f32, f32, u16, tn_bf16_to_float(x[i]))

static void f16_to_f32(int64_t count, void *result, const base_operand *in)
{
    f32 *out = result;
    const u16 *x = in->data;
    int64_t i = 0;
#ifdef __F16C__
    for (; count - i >= 8; i += 8)
        _mm256_storeu_ps(out + i, _mm256_cvtph_ps(_mm_loadu_si128((void *)(x + (i & in->mask)))));
#endif
    for (; i < count; i++)
        out[i] = tn_f16_to_float(x[i & in->mask]);
}

static void f32_to_f16(int64_t count, void *result, const base_operand *in)
{
    u16 *out = result;
    const f32 *x = in->data;
    int64_t i = 0;
#ifdef __F16C__
    for (; count - i >= 8; i += 8) {
        __m256 wide = _mm256_loadu_ps(x + (i & in->mask));
        _mm_storeu_si128((void *)(out + i), _mm256_cvtps_ph(wide, _MM_FROUND_TO_NEAREST_INT));
    }
#endif
    for (; i < count; i++)
        out[i] = tn_double_to_f16(x[i & in->mask]);
}

/* Cuts `value` to f32's digits, of which the last is set if any that were cut was. Rounding that to
 * f16 gives what rounding `value` itself would. */
TN_INLINE f32 round_to_odd(f64 value)
{
    const u64 cut = ((u64)1 << 29U) - 1;
    u64 bits = (number){.value = value}.bits;
    return (f32)(number){.bits = (bits | ((bits & cut) + cut)) & ~cut}.value;
}

UNARY(f64_to_odd_f32, f32, f64, round_to_odd(x[i]))

static void f64_to_f16(int64_t count, void *result, const base_operand *in)
{
    enum { PIECE = 8 * BLOCK };
    for (int64_t start = 0; start < count; start += PIECE) {
        f32 singles[PIECE];
        int64_t length = base_min(PIECE, count - start);
        base_operand piece = {(const f64 *)in->data + (start & in->mask), in->mask};
        f64_to_odd_f32(length, singles, &piece);
        base_apply(f32_to_f16, length, (u16 *)result + start, singles);
    }
}

#define INTEGER_ROW(T)                                                                             \
    {                                                                                              \
        [SLOT(TN_BOOL)] = T##_to_bool, INTEGER_ENTRIES(T##_to), FLOAT_ENTRIES(T##_to),             \
    }

#define FLOAT_ROW(T)                                                                               \
    {                                                                                              \
        [SLOT(TN_BOOL)] = T##_to_bool, [SLOT(TN_I8)] = T##_to_i8, [SLOT(TN_I16)] = T##_to_i16,     \
        [SLOT(TN_I32)] = T##_to_i32, [SLOT(TN_I64)] = T##_to_i64, [SLOT(TN_U8)] = T##_to_u8,       \
        [SLOT(TN_U16)] = T##_to_u16, [SLOT(TN_U32)] = T##_to_u32, [SLOT(TN_U64)] = T##_to_u64,     \
        [SLOT(TN_F16)] = T##_to_f16, [SLOT(TN_BF16)] = T##_to_bf16, FLOAT_ENTRIES(T##_to),         \
        COMPLEX_ENTRIES(T##_to),                                                                   \
    }

const base_cast_loops FOR_ISA(base_casts) = {{
    [SLOT(TN_BOOL)] = {[SLOT(TN_BOOL)] = bool_to_u8,
                       INTEGER_ENTRIES(bool_to),
                       FLOAT_ENTRIES(bool_to)},
    [SLOT(TN_I8)] = INTEGER_ROW(i8),
    [SLOT(TN_I16)] = INTEGER_ROW(i16),
    [SLOT(TN_I32)] = INTEGER_ROW(i32),
    [SLOT(TN_I64)] = INTEGER_ROW(i64),
    [SLOT(TN_U8)] = INTEGER_ROW(u8),
    [SLOT(TN_U16)] = INTEGER_ROW(u16),
    [SLOT(TN_U32)] = INTEGER_ROW(u32),
    [SLOT(TN_U64)] = INTEGER_ROW(u64),
    [SLOT(TN_F16)] = {[SLOT(TN_F16)] = u16_to_u16, [SLOT(TN_F32)] = f16_to_f32},
    [SLOT(TN_BF16)] = {[SLOT(TN_BF16)] = u16_to_u16, [SLOT(TN_F32)] = bf16_to_f32},
    [SLOT(TN_F32)] = FLOAT_ROW(f32),
    [SLOT(TN_F64)] = FLOAT_ROW(f64),
    [SLOT(TN_C64)] = {[SLOT(TN_BOOL)] = c64_to_bool,
                      [SLOT(TN_F32)] = c64_to_f32,
                      COMPLEX_ENTRIES(c64_to)},
    [SLOT(TN_C128)] = {[SLOT(TN_BOOL)] = c128_to_bool,
                       [SLOT(TN_F64)] = c128_to_f64,
                       COMPLEX_ENTRIES(c128_to)},
}};
