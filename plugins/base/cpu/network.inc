/* A base_network for keys of type T, which have WIDTH bits and which x86 calls PACKED. It is
 * Batcher's bitonic sorter.
 *
 * Each merge starts by comparing the first half with the second in mirrored order. After that,
 * every comparison puts the lesser key first. So the vectors past the end, which would hold the
 * greatest key, never change, and need not exist. */

#define Vector TYPED(vector)
#define LANES (VECTOR_BYTES / (int)sizeof(T))

typedef T Vector TN_VECTOR_OF(T, VECTOR_BYTES);

/* NOLINTBEGIN(hicpp-signed-bitwise) */
TN_INLINE Vector TYPED(lane_numbers)(void)
{
    Vector numbers = {0};
    TN_UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        numbers[lane] = lane;
    return numbers;
}

/* Each lane takes the key of the one whose number differs from its own in the bits of `mask`. */
TN_INLINE Vector TYPED(partners)(Vector keys, int mask)
{
#ifdef __clang__
    Vector swapped = keys;
    TN_UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        swapped[lane] = keys[lane ^ mask];
    return swapped;
#else
    return __builtin_shuffle(keys, TYPED(lane_numbers)() ^ mask);
#endif
}

TN_INLINE void TYPED(compare)(Vector *low, Vector *high)
{
    Vector a = *low;
    Vector b = *high;
#if defined(X86) && (VECTOR_BYTES == 64 || (VECTOR_BYTES == 32 && WIDTH == 32))
    *low = (Vector)X86_OF(TN_JOIN(min, PACKED))((X86_INTEGERS)a, (X86_INTEGERS)b);
    *high = (Vector)X86_OF(TN_JOIN(max, PACKED))((X86_INTEGERS)a, (X86_INTEGERS)b);
#else
    Vector change = (a ^ b) & (Vector)(a > b);
    *low = a ^ change;
    *high = b ^ change;
#endif
}

/* Compares the lanes that are partners under `mask`, whose highest bit is `bit`. */
TN_INLINE Vector TYPED(compare_lanes)(Vector keys, int mask, int bit)
{
    Vector other = TYPED(partners)(keys, mask);
    TYPED(compare)(&keys, &other);
    Vector is_high = (Vector)((TYPED(lane_numbers)() & bit) != 0);
#ifdef __clang__
    return (other & is_high) | (keys & ~is_high);
#else
    return __builtin_shuffle(keys, other, TYPED(lane_numbers)() + (is_high & LANES));
#endif
}

/* Sorts each run of 2^levels lanes, which is bitonic. */
TN_INLINE Vector TYPED(settle_lanes)(Vector keys, int levels)
{
    TN_UNROLLED
    for (int level = levels - 1; level >= 0; level--)
        keys = TYPED(compare_lanes)(keys, 1 << level, 1 << level);
    return keys;
}

TN_INLINE Vector TYPED(sort_lanes)(Vector keys)
{
    TN_UNROLLED
    for (int level = 0; level < __builtin_ctz(LANES); level++)
        keys = TYPED(settle_lanes)(TYPED(compare_lanes)(keys, (2 << level) - 1, 1 << level), level);
    return keys;
}

/* The stages of a merge among 2^levels vectors in registers. The second half is left with its lanes
 * mirrored, which the later stages do not mind. */
TN_INLINE void TYPED(compare_vectors)(Vector *held, int levels, bool mirrors)
{
    TN_UNROLLED
    for (int level = levels - 1; level >= 0; level--) {
        bool is_mirrored = mirrors && level == levels - 1;
        TN_UNROLLED
        for (int i = 0; i < 1 << levels; i++) {
            int other = i ^ (is_mirrored ? (2 << level) - 1 : 1 << level);
            if (i < other && is_mirrored)
                held[other] = TYPED(partners)(held[other], LANES - 1);
            if (i < other)
                TYPED(compare)(&held[i], &held[other]);
        }
    }
}

TN_INLINE Vector TYPED(load)(const Vector *keys, int64_t count, int64_t place)
{
    if (place < count)
        return keys[place];
    return (Vector){0} + (T)(UINT64_MAX >> (65 - WIDTH));
}

/* Sorts up to 2^levels vectors in registers. */
TN_INLINE void TYPED(sort_few)(Vector *keys, int64_t count, int levels)
{
    Vector held[NETWORK_RADIX];
    TN_UNROLLED
    for (int i = 0; i < 1 << levels; i++)
        held[i] = TYPED(sort_lanes)(TYPED(load)(keys, count, i));
    TN_UNROLLED
    for (int level = 1; level <= levels; level++) {
        TN_UNROLLED
        for (int run = 0; run < 1 << (levels - level); run++)
            TYPED(compare_vectors)(held + (run << level), level, true);
        TN_UNROLLED
        for (int i = 0; i < 1 << levels; i++)
            held[i] = TYPED(settle_lanes)(held[i], __builtin_ctz(LANES));
    }
    TN_UNROLLED
    for (int i = 0; i < 1 << levels; i++) {
        if (i < count)
            keys[i] = held[i];
    }
}

/* Takes 2^levels vectors that lie `step` apart through that many stages, or through all the rest.
 */
TN_INLINE void TYPED(exchange_group)(Vector *keys, int64_t count, int64_t step, int64_t first,
                                     int levels, bool mirrors, bool finishes)
{
    Vector held[NETWORK_RADIX];
    int64_t places[NETWORK_RADIX];
    TN_UNROLLED
    for (int i = 0; i < 1 << levels; i++) {
        places[i] = i * step + (mirrors && i >> (levels - 1) ? step - 1 - first : first);
        held[i] = TYPED(load)(keys, count, places[i]);
    }
    TYPED(compare_vectors)(held, levels, mirrors);
    TN_UNROLLED
    for (int i = 0; i < 1 << levels; i++) {
        if (places[i] < count)
            keys[places[i]] = TYPED(settle_lanes)(held[i], finishes ? __builtin_ctz(LANES) : 0);
    }
}
/* NOLINTEND(hicpp-signed-bitwise) */

static void TYPED(exchange)(void *keys, const base_exchange *pass, int64_t begin, int64_t end)
{
    const base_exchange it = *pass;
    for (int64_t i = begin; i < end; i++) {
        if (!it.mirrors)
            TYPED(exchange_group)(keys, it.count, it.step, i, 3, false, false);
        else if (it.span == 8 * it.step)
            TYPED(exchange_group)(keys, it.count, it.step, i, 3, true, false);
        else if (it.span == 4 * it.step)
            TYPED(exchange_group)(keys, it.count, it.step, i, 2, true, false);
        else
            TYPED(exchange_group)(keys, it.count, it.step, i, 1, true, false);
    }
}

static void TYPED(settle)(void *keys, int64_t count, int64_t span, bool mirrors)
{
    base_exchange pass = base_plan_exchange(count, span, mirrors);
    TYPED(exchange)(keys, &pass, 0, pass.step);
    for (int64_t start = 0; start < count; start += pass.step) {
        Vector *part = (Vector *)keys + start;
        if (pass.step == NETWORK_RADIX)
            TYPED(exchange_group)(part, count - start, 1, 0, 3, false, true);
        else
            TYPED(settle)(part, base_min(pass.step, count - start), pass.step, false);
    }
}

static void TYPED(sort)(void *keys, int64_t count)
{
    if (count == 1) {
        TYPED(sort_few)(keys, count, 0);
    } else if (count == 2) {
        TYPED(sort_few)(keys, count, 1);
    } else if (count <= 4) {
        TYPED(sort_few)(keys, count, 2);
    } else if (count <= NETWORK_RADIX) {
        TYPED(sort_few)(keys, count, 3);
    } else {
        int64_t half = INT64_C(1) << base_floor_log2((uint64_t)count - 1);
        TYPED(sort)(keys, half);
        TYPED(sort)((Vector *)keys + half, count - half);
        TYPED(settle)(keys, count, 2 * half, true);
    }
}

#undef Vector
#undef LANES
#undef T
#undef WIDTH
#undef PACKED
