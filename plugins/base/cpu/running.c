/* The loops in which each step builds on the last: running totals, sums at given indices, and the
 * places of true elements. */
#include "map.h"

#define PLUS(T, a, b) (T)((a) + (b))
#define TIMES(T, a, b) (T)(1U * (a) * (b))
#define COMPLEX_PLUS(T, a, b) ((T){(a).re + (b).re, (a).im + (b).im})
#define EITHER(T, a, b) (T)(((a) | (b)) != 0)

/* A line's total stays in a register; lines that lie side by side go together. */
#define RUNNING(name, T, combine)                                                                  \
    static void name##_##T(void *result, const base_plane *lines, bool continues)                  \
    {                                                                                              \
        const base_plane in = *lines;                                                              \
        T *out = result;                                                                           \
        const T *x = in.data;                                                                      \
        for (int64_t i = 0; in.column_stride == 1 && i < in.rows; i++) {                           \
            int64_t first = i * in.row_stride;                                                     \
            T total = out[first] = continues ? combine(T, out[first - 1], x[first]) : x[first];    \
            for (int64_t j = first + 1; j < first + in.columns; j++)                               \
                out[j] = total = combine(T, total, x[j]);                                          \
        }                                                                                          \
        if (in.column_stride == 1)                                                                 \
            return;                                                                                \
        if (!continues)                                                                            \
            memcpy(out, x, (size_t)in.rows * sizeof(T));                                           \
        for (int64_t j = !continues; j < in.columns; j++) {                                        \
            int64_t first = j * in.column_stride;                                                  \
            VECTORISED                                                                             \
            for (int64_t i = first; i < first + in.rows; i++)                                      \
                out[i] = combine(T, out[i - in.column_stride], x[i]);                              \
        }                                                                                          \
    }

#define SCATTER(name, T, combine)                                                                  \
    static void name##_##T(const base_scatter *job)                                                \
    {                                                                                              \
        const base_scatter it = *job;                                                              \
        const T *update = it.updates;                                                              \
        for (int64_t i = 0; it.width == 1 && i < it.count; i++, update += it.update_stride) {      \
            T *out = (T *)it.out + base_wrap(it.indices[i], it.size) * it.stride;                  \
            *out = combine(T, *out, *update);                                                      \
        }                                                                                          \
        for (int64_t i = 0; it.width > 1 && i < it.count; i++, update += it.update_stride) {       \
            T *out = (T *)it.out + base_wrap(it.indices[i], it.size) * it.stride;                  \
            VECTORISED                                                                             \
            for (int64_t j = 0; j < it.width; j++)                                                 \
                out[j] = combine(T, out[j], update[j]);                                            \
        }                                                                                          \
    }

#define SECOND(T, a, b) (b)
#define LOOPS(T, plus, times)                                                                      \
    RUNNING(cumsum, T, plus)                                                                       \
    RUNNING(cumprod, T, times)                                                                     \
    SCATTER(add_at, T, plus)                                                                       \
    SCATTER(set_at, T, SECOND)

LOOPS(u8, PLUS, TIMES)
LOOPS(u16, PLUS, TIMES)
LOOPS(u32, PLUS, TIMES)
LOOPS(u64, PLUS, TIMES)
LOOPS(f32, PLUS, TIMES)
LOOPS(f64, PLUS, TIMES)
LOOPS(c64, COMPLEX_PLUS, COMPLEX_TIMES)
LOOPS(c128, COMPLEX_PLUS, COMPLEX_TIMES)
SCATTER(or_at, u8, EITHER)

static int64_t count_true(const uint8_t *x, int32_t count)
{
    int32_t total = 0;
#pragma omp simd reduction(+ : total)
    for (int32_t i = 0; i < count; i++)
        total += x[i] != 0;
    return total;
}

/* A bit for each of 64 bools. The product gathers the low bits of 8 bytes into its highest. */
TN_INLINE u64 true_bits(const uint8_t *x)
{
    union {
        u8 bytes[64];
        u64 words[8];
    } flags;
    VECTORISED
    for (int i = 0; i < 64; i++)
        flags.bytes[i] = x[i] != 0;
    u64 bits = 0;
    TN_UNROLLED
    for (u32 i = 0; i < 8; i++)
        bits |= flags.words[i] * UINT64_C(0x0102040810204080) >> 56U << (8 * i);
    return bits;
}

static int64_t list_true(int64_t *out, const uint8_t *x, int64_t begin, int64_t end)
{
    int64_t count = 0;
    for (; end - begin >= 64; begin += 64) {
        for (u64 bits = true_bits(x + begin); bits; bits &= bits - 1)
            out[count++] = begin + __builtin_ctzll(bits);
    }
    for (; begin < end; begin++) {
        if (x[begin])
            out[count++] = begin;
    }
    return count;
}

const base_running_loops FOR_ISA(base_running) = {
    .cumsum = {NUMBER_ENTRIES(cumsum)},
    .cumprod = {NUMBER_ENTRIES(cumprod)},
    .add_at = {NUMBER_ENTRIES(add_at), [SLOT(TN_BOOL)] = or_at_u8},
    .set_at = {NUMBER_ENTRIES(set_at), [SLOT(TN_BOOL)] = set_at_u8, [SLOT(TN_F16)] = set_at_u16,
               [SLOT(TN_BF16)] = set_at_u16},
    .count_true = count_true,
    .list_true = list_true,
};
