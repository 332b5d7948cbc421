/* base_products for elements of type T. The includer defines T, T_BYTES, and MAX_BYTES, the widest
 * vector to use.
 *
 * The result is covered by tiles that are held in registers: a few rows of one or two vectors. Each
 * tile has a function of its own, which runs through all the products, so that a tiny product pays
 * for no dispatch. Columns that do not fill a vector are covered by one that overlaps the one
 * before, or by narrower vectors: masked stores are slow on many CPUs. */

#define BYTES T_BYTES
#include "matmul_tiles.inc"
#if MAX_BYTES >= 8 && T_BYTES < 8
#define BYTES 8
#include "matmul_tiles.inc"
#endif
#if MAX_BYTES >= 16
#define BYTES 16
#include "matmul_tiles.inc"
#endif
#if MAX_BYTES >= 32
#define BYTES 32
#include "matmul_tiles.inc"
#endif
#if MAX_BYTES >= 64
#define BYTES 64
#include "matmul_tiles.inc"
#endif

#if defined(__AVX2__) && MAX_BYTES >= 32
#define BYTES 16
#include "matmul_rows.inc"
#define BYTES 32
#include "matmul_rows.inc"
#endif

/* The widest vectors that a row of the result can fill. */
static const tile_set *TYPED(choose_tiles)(int64_t n)
{
    const tile_set *widest_first[] = {
#if MAX_BYTES >= 64
        &TYPED(tiles_64),
#endif
#if MAX_BYTES >= 32
        &TYPED(tiles_32),
#endif
#if MAX_BYTES >= 16
        &TYPED(tiles_16),
#endif
#if MAX_BYTES >= 8 && T_BYTES < 8
        &TYPED(tiles_8),
#endif
        &TYPED(TN_JOIN(tiles, T_BYTES)),
    };
    const tile_set *const *set = widest_first;
    while ((*set)->lanes > n)
        set++;
    return *set;
}

typedef T TYPED(wide) TN_VECTOR_OF(T, MAX_BYTES);

/* `rows` elements of each a b, where b is a vector: their dot products run along vectors. */
TN_INLINE void TYPED(dot_rows)(const base_products *products, int64_t first, int64_t rows)
{
    const base_products p = *products;
    const int64_t lanes = MAX_BYTES / T_BYTES;
    const int64_t whole = p.k / lanes * lanes;
    for (int64_t item = 0; item < p.count; item++) {
        const T *a = (const T *)p.a + item * p.a_step + first * p.a_row_stride;
        const T *b = (const T *)p.b + item * p.b_step;
        TYPED(wide) sums[DOT_ROWS] = {{0}};
        int64_t l = 0;
        /* A lone row gets its independent chains by taking several vectors at a time. */
        for (; rows == 1 && whole - l >= DOT_ROWS * lanes; l += DOT_ROWS * lanes) {
            TN_UNROLLED
            for (int64_t i = 0; i < DOT_ROWS; i++)
                sums[i] += ((const TYPED(wide) *)(a + l))[i] * ((const TYPED(wide) *)(b + l))[i];
        }
        if (rows == 1)
            sums[0] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        for (; l < whole; l += lanes) {
            TN_UNROLLED
            for (int64_t i = 0; i < rows; i++)
                sums[i] += *(const TYPED(wide) *)(a + i * p.a_row_stride + l) *
                           *(const TYPED(wide) *)(b + l);
        }
        TN_UNROLLED
        for (int64_t i = 0; i < rows; i++) {
            TN_UNROLLED
            for (int64_t bytes = MAX_BYTES / 2; bytes >= T_BYTES; bytes /= 2)
                sums[i] += SHIFT_DOWN(sums[i], bytes);
            T sum = sums[i][0];
            for (l = whole; l < p.k; l++)
                sum += a[i * p.a_row_stride + l] * b[l];
            ((T *)p.c)[item * p.c_step + first + i] = sum;
        }
    }
}

static void TYPED(multiply)(const base_products *p)
{
#if MAX_BYTES == 64
    /* Short dot products fill narrower vectors better. */
    if (p->n == 1 && p->k * T_BYTES >= MAX_BYTES && p->k * T_BYTES < 4 * MAX_BYTES) {
        base_loops_avx2.matmul->multiply[T_BYTES == 4 ? SLOT(TN_F32) : SLOT(TN_F64)](p);
        return;
    }
#endif
    if (p->n == 1 && p->a_column_stride == 1 && p->b_row_stride == 1 &&
        p->k * T_BYTES >= 2 * MAX_BYTES) {
        int64_t row = 0;
        for (; p->m - row >= DOT_ROWS; row += DOT_ROWS)
            TYPED(dot_rows)(p, row, DOT_ROWS);
        for (; row < p->m; row++)
            TYPED(dot_rows)(p, row, 1);
        return;
    }
#if defined(__AVX2__) && MAX_BYTES >= 32
    int64_t bytes = p->n * T_BYTES;
    if (p->k <= MAX_HELD && p->n > 1 && bytes <= 64) {
        (bytes <= 16 ? TYPED(rows_16) : TYPED(rows_32))[p->k][bytes > 32](p);
        return;
    }
#endif
    cover_with_tiles(p, TYPED(choose_tiles)(p->n), T_BYTES);
}

#undef T
#undef T_BYTES
