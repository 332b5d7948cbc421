/* The loops that multiply small matrices. */
#include "x86.h"

enum {
    MAX_ROWS = 8,
    MAX_VECTORS = 3,
    DOT_ROWS = 4,
    MAX_HELD = 8,       /* Rows of a B that is held in registers. */
    GROUP_BYTES = 2048, /* Of the operands that the tiles pass over in turn. */
};

#ifdef __AVX2__
typedef __m128 words_16;
typedef __m256 words_32;

TN_INLINE __m256i leading_words(int64_t bytes)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)bytes),
                              _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
}

/* These touch only the first `bytes` bytes of a vector, a multiple of 4. The rest loads as 0. */

TN_INLINE words_16 load_16(const void *from, int64_t bytes)
{
    return _mm_maskload_ps(from, _mm256_castsi256_si128(leading_words(bytes)));
}

TN_INLINE words_32 load_32(const void *from, int64_t bytes)
{
    return _mm256_maskload_ps(from, leading_words(bytes));
}

TN_INLINE void store_16(void *to, words_16 words, int64_t bytes)
{
    _mm_maskstore_ps(to, _mm256_castsi256_si128(leading_words(bytes)), words);
}

TN_INLINE void store_32(void *to, words_32 words, int64_t bytes)
{
    _mm256_maskstore_ps(to, leading_words(bytes), words);
}
#endif

/* Hides where a pointer came from. The compiler would otherwise keep a running copy of each address
 * that derives from it, and spend longer setting those up than a small tile takes. */
#define HIDE(pointer) __asm__("" : "+r"(pointer))

#define EACH_HEIGHT(X, vectors) X(1, vectors) X(2, vectors) X(3, vectors) X(4, vectors)
#define EACH_TILE(X) EACH_HEIGHT(X, 1) EACH_HEIGHT(X, 2) X(5, 1) X(5, 2) X(6, 1) X(6, 2)
#define EACH_HELD(X, vectors)                                                                      \
    EACH_HEIGHT(X, vectors) X(5, vectors) X(6, vectors) X(7, vectors) X(8, vectors)

/* By the rows of B, and its vectors less one. */
typedef void (*row_set[MAX_HELD + 1][2])(const base_products *products);

/* A tile of the results of products `first` to `end`. */
typedef struct tile_place {
    int64_t first;
    int64_t end;
    int64_t row;
    int64_t column;
    int64_t last; /* Columns from its first vector to its last. */
} tile_place;

typedef struct tile_set {
    int64_t lanes;
    int64_t max_rows[MAX_VECTORS];
    void (*by_shape[MAX_ROWS + 1][MAX_VECTORS])(const base_products *products,
                                                const tile_place *place);
} tile_set;

/* The operands and results of a later group, which are prefetched in order, a part before each
 * tile. Tiles jump about, so the hardware would fetch each line only when it is needed. */
typedef struct lookahead {
    const char *starts[3];
    int64_t pace; /* Bytes of each, for each element of one result. */
    int64_t done;
    int64_t due;
} lookahead;

TN_INLINE void prefetch_for(lookahead *ahead, int64_t elements)
{
    for (ahead->due += elements * ahead->pace; ahead->done < ahead->due; ahead->done += 64) {
        TN_UNROLLED
        for (int64_t i = 0; i < 3; i++)
            __builtin_prefetch(ahead->starts[i] + ahead->done);
    }
}

/* Covers a strip of columns from top to bottom, so that its part of B stays in the cache. The tiles
 * share the rows evenly, as a short one is bound by latency. */
TN_INLINE void cover_strip(const base_products *p, const tile_set *tiles, tile_place *place,
                           int64_t vectors, lookahead *ahead)
{
    int64_t most = tiles->max_rows[vectors - 1];
    for (place->row = 0; place->row < p->m;) {
        int64_t left = p->m - place->row;
        int64_t height = left >= 2 * most ? most : left > most ? (left + 1) / 2 : left;
        prefetch_for(ahead, height * (place->last + tiles->lanes));
        tiles->by_shape[height][vectors - 1](p, place);
        place->row += height;
    }
}

static void cover_with_tiles(const base_products *p, const tile_set *tiles, int64_t size)
{
    int64_t lanes = tiles->lanes;
    int64_t own_b = p->b_step ? p->k * p->n : 0;
    int64_t group = base_parts(GROUP_BYTES, size * (p->m * (p->k + p->n) + own_b));
    int64_t largest = base_max(p->m * base_max(p->k, p->n), own_b);
    int64_t pace = p->is_past_cache ? base_parts(group * largest * size, p->m * p->n) : 0;
    for (int64_t first = 0; first < p->count; first += group) {
        tile_place place = {.first = first, .end = base_min(first + group, p->count)};
        int64_t later = (first + 2 * group) * size;
        lookahead ahead = {{(const char *)p->a + later * p->a_step,
                            (const char *)p->b + later * p->b_step,
                            (const char *)p->c + later * p->c_step},
                           .pace = pace};
        for (int64_t done = 0; done < p->n;) {
            int64_t left = p->n - done;
            int64_t vectors = left > lanes ? 2 : 1;
            if (left > 2 * lanes && left <= 3 * lanes && tiles->by_shape[1][2])
                vectors = 3;
            place.column = base_min(done, p->n - lanes);
            done = base_min(done + vectors * lanes, p->n);
            place.last = done - lanes - place.column;
            cover_strip(p, tiles, &place, vectors, &ahead);
        }
    }
}

#define MAX_BYTES VECTOR_BYTES
#define SHIFT_DOWN(vector, bytes) (__typeof__(vector))tn_shift_down((tn_bits)(vector), bytes)

#define T f32
#define T_BYTES 4
#include "matmul.inc"

#define T f64
#define T_BYTES 8
#include "matmul.inc"

/* Few CPUs multiply vectors of 64-bit integers quickly. */
#undef MAX_BYTES
#undef SHIFT_DOWN
#define MAX_BYTES 8
#define SHIFT_DOWN(vector, bytes) (vector)

#define T u64
#define T_BYTES 8
#include "matmul.inc"

const base_matmul_loops FOR_ISA(base_matmul) = {
    {[SLOT(TN_F32)] = multiply_f32, [SLOT(TN_F64)] = multiply_f64, [SLOT(TN_U64)] = multiply_u64},
};
