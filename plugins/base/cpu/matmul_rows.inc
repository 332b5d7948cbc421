/* The row_set for elements of type T in vectors of BYTES bytes, for products whose whole B fits in
 * registers. Each row of the result is then a combination of those registers.
 *
 * A row narrower than a vector is still stored as a whole one, and the next row overwrites the
 * excess. Only at the end of the results is a store masked, which is slow on many CPUs. */

#define SIZED(name) TYPED(TN_JOIN(name, BYTES))
#define Vector SIZED(vector)
#define LANES (BYTES / T_BYTES)

TN_INLINE void SIZED(by_rows)(const base_products *products, int64_t k, int64_t vectors)
{
    const base_products p = *products;
    const int64_t second = p.n - LANES;
    const int64_t bytes = p.n * T_BYTES;
    T *c = p.c;
    const uintptr_t last_whole = (uintptr_t)(c + p.count * p.c_step) - BYTES;
    for (int64_t item = 0; item < p.count; item++) {
        const T *b = (const T *)p.b + item * p.b_step;
        Vector held[MAX_HELD][2];
        TN_UNROLLED
        for (int64_t l = 0; l < k; l++, b += p.b_row_stride) {
            held[l][0] = vectors == 2 ? *(const Vector *)b : (Vector)TN_JOIN(load, BYTES)(b, bytes);
            held[l][1] = vectors == 2 ? *(const Vector *)(b + second) : held[l][0];
        }
        const T *a = (const T *)p.a + item * p.a_step;
        const T *end = c + p.c_step;
        do {
            Vector sums[2] = {a[0] * held[0][0], a[0] * held[0][1]};
            TN_UNROLLED
            for (int64_t l = 1; l < k; l++) {
                sums[0] += a[l * p.a_column_stride] * held[l][0];
                sums[1] += a[l * p.a_column_stride] * held[l][1];
            }
            if (__builtin_expect(vectors == 2 || (uintptr_t)c <= last_whole, 1))
                *(Vector *)c = sums[0];
            else
                TN_JOIN(store, BYTES)(c, (TN_JOIN(words, BYTES))sums[0], bytes);
            if (vectors == 2)
                *(Vector *)(c + second) = sums[1];
            a += p.a_row_stride;
            c += p.n;
        } while (c != end);
    }
}

#define ROWS(k, vectors) SIZED(rows_##k##x##vectors)
#define DEFINE_ROWS(k, vectors)                                                                    \
    static void ROWS(k, vectors)(const base_products *products)                                    \
    {                                                                                              \
        SIZED(by_rows)(products, k, vectors);                                                      \
    }
#define ROWS_ENTRY(k, vectors) [k][(vectors)-1] = ROWS(k, vectors),

/* Two narrow vectors are never better than one wide one. */
#if BYTES == 16
#define EACH_SHAPE(X) EACH_HELD(X, 1)
#else
#define EACH_SHAPE(X) EACH_HELD(X, 1) EACH_HELD(X, 2)
#endif

EACH_SHAPE(DEFINE_ROWS)

static const row_set SIZED(rows) = {EACH_SHAPE(ROWS_ENTRY)};

#undef EACH_SHAPE
#undef ROWS_ENTRY
#undef DEFINE_ROWS
#undef ROWS
#undef LANES
#undef Vector
#undef SIZED
#undef BYTES
