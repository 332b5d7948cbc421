/* The tile_set for elements of type T in vectors of BYTES bytes. */

#define SIZED(name) TYPED(TN_JOIN(name, BYTES))
#define Vector SIZED(vector)

#if BYTES == T_BYTES
typedef T Vector;
#else
typedef T Vector TN_VECTOR_OF(T, BYTES);
#endif

#define COLUMN(v) ((v) == vectors - 1 && vectors > 1 ? place.last : (v) * (BYTES / T_BYTES))

TN_INLINE void SIZED(tile)(const base_products *products, tile_place place, int64_t rows,
                           int64_t vectors)
{
    const base_products p = *products;
    for (int64_t item = place.first; item < place.end; item++) {
        const T *a = (const T *)p.a + item * p.a_step + place.row * p.a_row_stride;
        const T *b = (const T *)p.b + item * p.b_step + place.column;
        T *c = (T *)p.c + item * p.c_step + place.row * p.n + place.column;
        HIDE(a);
        HIDE(b);
        Vector sums[MAX_ROWS][MAX_VECTORS];
        TN_UNROLLED
        for (int64_t i = 0; i < rows; i++) {
            TN_UNROLLED
            for (int64_t v = 0; v < vectors; v++)
                sums[i][v] = a[i * p.a_row_stride] * *(const Vector *)(b + COLUMN(v));
        }
        for (int64_t l = 1; l < p.k; l++) {
            a += p.a_column_stride;
            b += p.b_row_stride;
            TN_UNROLLED
            for (int64_t i = 0; i < rows; i++) {
                TN_UNROLLED
                for (int64_t v = 0; v < vectors; v++)
                    sums[i][v] += a[i * p.a_row_stride] * *(const Vector *)(b + COLUMN(v));
            }
        }
        TN_UNROLLED
        for (int64_t i = 0; i < rows; i++, c += p.n) {
            HIDE(c);
            TN_UNROLLED
            for (int64_t v = 0; v < vectors; v++)
                *(Vector *)(c + COLUMN(v)) = sums[i][v];
        }
    }
}

#define TILE(rows, vectors) SIZED(tile_##rows##x##vectors)
#define DEFINE_TILE(rows, vectors)                                                                 \
    static void TILE(rows, vectors)(const base_products *products, const tile_place *place)        \
    {                                                                                              \
        SIZED(tile)(products, *place, rows, vectors);                                              \
    }
#define TILE_ENTRY(rows, vectors) [rows][(vectors)-1] = TILE(rows, vectors),

/* Sums take up to 12 of 16 registers, or 24 of AVX-512's 32. Narrower vectors only serve results
 * that two of them cover. */
#if BYTES == 64
#define EACH_SHAPE(X) EACH_HELD(X, 1) EACH_HELD(X, 2) EACH_HELD(X, 3)
#define HEIGHTS 8, 8, 8
#elif BYTES == MAX_BYTES
#define EACH_SHAPE(X) EACH_TILE(X) EACH_HEIGHT(X, 3)
#define HEIGHTS 6, 6, 4
#else
#define EACH_SHAPE(X) EACH_TILE(X)
#define HEIGHTS 6, 6
#endif

EACH_SHAPE(DEFINE_TILE)

static const tile_set SIZED(tiles) = {BYTES / T_BYTES, {HEIGHTS}, {EACH_SHAPE(TILE_ENTRY)}};

#undef EACH_SHAPE
#undef HEIGHTS
#undef COLUMN
#undef TILE_ENTRY
#undef DEFINE_TILE
#undef TILE
#undef Vector
#undef SIZED
#undef BYTES
