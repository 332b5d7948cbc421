/* The arithmetic of both engines: a tile of vectors in registers, and substitution built on it.
 *
 * The includer defines `element`, of which matrices are made, ROOT(element), SPLAT(element), a
 * vector, and TILE_VECTORS, a tile's width. Twelve sums, three operands and a coefficient fill the
 * sixteen registers of AVX2.
 *
 * Where a vector holds one number of several items, an element is such a vector. Where it
 * holds several columns of one item, an element is a number, and the same expressions broadcast it.
 *
 * Sums start from zero and are subtracted once. Taking each product straight from a large diagonal
 * element would round at that element's scale every time. */
#include "build.h"

#include <string.h>

enum { TILE_ROWS = 4 };

/* Work is counted in a tile's steps of accumulation. Finishing the tile costs about this many. */
enum { TILE_OVERHEAD = 6 };

typedef vec tile[TILE_ROWS][TILE_VECTORS];

/* Rows of up to TILE_VECTORS vectors. */
typedef struct strip {
    vec *data;
    int64_t row_stride;
    int64_t column_stride;
} strip;

/* A lower triangular system. With negative strides, it is an upper one read from its far end. */
typedef struct triangle {
    la_matrix matrix;
    const element *reciprocals; /* Of the diagonal. */
    int64_t reciprocal_stride;
    bool has_subnormal; /* On the diagonal, whose reciprocal is then of no use. */
} triangle;

TN_INLINE triangle trailing_triangle(const triangle *system, int64_t first)
{
    int64_t order = system->matrix.rows - first;
    return (triangle){slice(&system->matrix, first, first, order, order),
                      system->reciprocals + first * system->reciprocal_stride,
                      system->reciprocal_stride, system->has_subnormal};
}

TN_INLINE vec *strip_at(strip vectors, int64_t row, int64_t column)
{
    return vectors.data + row * vectors.row_stride + column * vectors.column_stride;
}

/* Calls `function` with its last argument a constant, so that its loops unroll into registers. */
#define WITH_CONSTANT_WIDTH(width, function, ...)                                                  \
    do {                                                                                           \
        if ((width) >= TILE_VECTORS)                                                               \
            function(__VA_ARGS__, TILE_VECTORS);                                                   \
        else if (TILE_VECTORS > 3 && (width) == 3)                                                 \
            function(__VA_ARGS__, 3);                                                              \
        else if (TILE_VECTORS > 2 && (width) == 2)                                                 \
            function(__VA_ARGS__, 2);                                                              \
        else                                                                                       \
            function(__VA_ARGS__, 1);                                                              \
    } while (0)

/* sums = a b, for `count` rows of `a` from `row` on, and its columns `begin` to `end`. If the rows
 * are too few, the last repeats. */
TN_INLINE void accumulate(tile sums, const la_matrix *a, int64_t row, int64_t count, strip b,
                          int64_t begin, int64_t end, int width)
{
    int64_t offsets[TILE_ROWS];
    TN_UNROLLED
    for (int r = 0; r < TILE_ROWS; r++) {
        offsets[r] = la_min(r, count - 1) * a->row_stride;
        TN_UNROLLED
        for (int v = 0; v < width; v++)
            sums[r][v] = (vec){0};
    }
    const element *column = at(a, row, begin);
    int64_t step = a->column_stride;
    b.data = strip_at(b, begin, 0);
    TN_ROLLED
    for (int64_t k = begin; k < end; k++) {
        column = tn_opaque(column);
        b.data = tn_opaque(b.data);
        TN_UNROLLED
        for (int r = 0; r < TILE_ROWS; r++) {
            element coefficient = column[offsets[r]];
            TN_UNROLLED
            for (int v = 0; v < width; v++)
                sums[r][v] += coefficient * *strip_at(b, 0, v);
        }
        column += step;
        b.data += b.row_stride;
    }
}

/* Solves `count` rows from `row` on, whose right-hand sides, less what the rows before them
 * contribute, are in `sums`. The solution replaces them, and goes to `x` too. */
TN_INLINE void eliminate(tile sums, const triangle *system, strip x, int64_t row, int64_t count,
                         int width)
{
    TN_UNROLLED
    for (int r = 0; r < TILE_ROWS; r++) {
        if (r >= count)
            return;
        TN_UNROLLED
        for (int known = 0; known < r; known++) {
            element coefficient = *at(&system->matrix, row + r, row + known);
            TN_UNROLLED
            for (int v = 0; v < width; v++)
                sums[r][v] -= coefficient * sums[known][v];
        }
        element reciprocal = system->reciprocals[(row + r) * system->reciprocal_stride];
        TN_UNROLLED
        for (int v = 0; v < width; v++) {
            sums[r][v] *= reciprocal;
            *strip_at(x, row + r, v) = sums[r][v];
        }
    }
}

/* The same, given what the rows before them contribute. */
TN_INLINE void finish_rows(tile sums, const triangle *system, strip b, strip x, int64_t row,
                           int64_t count, int width)
{
    triangle corner = trailing_triangle(system, row);
    corner.matrix.data = tn_opaque(corner.matrix.data);
    b.data = tn_opaque(strip_at(b, row, 0));
    x.data = tn_opaque(strip_at(x, row, 0));
    TN_UNROLLED
    for (int r = 0; r < TILE_ROWS; r++) {
        TN_UNROLLED
        for (int v = 0; v < width; v++)
            if (r < count)
                sums[r][v] = *strip_at(b, r, v) - sums[r][v];
    }
    eliminate(sums, &corner, x, 0, count, width);
}

/* The rows that do not fill a tile come first, where there is nothing to accumulate. */
TN_INLINE void substitute_tiles(const triangle *system, strip b, strip x, la_lookahead *lookahead,
                                int width)
{
    int64_t order = system->matrix.rows;
    int64_t ragged = order % TILE_ROWS;
    tile sums = {0};
    finish_rows(sums, system, b, x, 0, ragged, width);
    for (int64_t row = ragged; row < order; row += TILE_ROWS) {
        la_prefetch_some(lookahead, row + TILE_OVERHEAD);
        accumulate(sums, &system->matrix, row, TILE_ROWS, x, 0, row, width);
        finish_rows(sums, system, b, x, row, TILE_ROWS, width);
    }
}

/* Divides by a subnormal pivot. Otherwise it rounds just as the tiles do, so that one lane's
 * pivots have no effect on its neighbours. */
static NEVER_INLINE void substitute_carefully(const triangle *system, strip b, strip x,
                                              int64_t width)
{
    int64_t order = system->matrix.rows;
    for (int64_t row = 0; row < order; row++) {
        int64_t tile_start = la_max(row - (row + TILE_ROWS - order % TILE_ROWS) % TILE_ROWS, 0);
        vec pivot = SPLAT(*at(&system->matrix, row, row));
        for (int64_t v = 0; v < width; v++) {
            vec sum = {0};
            for (int64_t k = 0; k < tile_start; k++)
                sum += *at(&system->matrix, row, k) * *strip_at(x, k, v);
            sum = *strip_at(b, row, v) - sum;
            for (int64_t k = tile_start; k < row; k++)
                sum -= *at(&system->matrix, row, k) * *strip_at(x, k, v);
            *strip_at(x, row, v) = tn_select(is_subnormal(pivot), sum / pivot, sum * (1 / pivot));
        }
    }
}

/* Solves for `width` vectors in each row. `x` may be `b`. */
TN_INLINE void substitute(const triangle *system, strip b, strip x, int64_t width,
                          la_lookahead *lookahead)
{
    if (system->has_subnormal)
        substitute_carefully(system, b, x, width);
    else
        WITH_CONSTANT_WIDTH(width, substitute_tiles, system, b, x, lookahead);
}

TN_INLINE strip from_last_row(strip vectors, int64_t last)
{
    return (strip){strip_at(vectors, last, 0), -vectors.row_stride, vectors.column_stride};
}

TN_INLINE triangle transposed_from_far_end(const triangle *system)
{
    const la_matrix *l = &system->matrix;
    int64_t last = l->rows - 1;
    return (triangle){{at(l, last, last), l->rows, l->rows, -l->column_stride, -l->row_stride},
                      system->reciprocals + last,
                      -1,
                      system->has_subnormal};
}

/* `inverse` is row-major. */
static void invert(la_worker *worker, const la_matrix *l, const la_matrix *inverse)
{
    const la_matrix square = *inverse;
    memset(square.data, 0, (size_t)(square.rows * square.row_stride) * sizeof(element));
    for (int64_t row = 0; row < square.rows; row++)
        *at(&square, row, row) = (element){0} + 1;
    worker->engine->solve(worker, l, LA_BOTH | LA_LOWER_ONLY, inverse, inverse);
    worker->engine->mirror(inverse);
}

/* Factors the lower triangle of a block of `size`, and gives the reciprocals of its diagonal.
 *
 * Everything else waits for this. So the next column is updated with a quotient, as in L D L^T, and
 * its pivot follows after one division rather than after a square root and a division. */
TN_INLINE void factor_block(element block[TILE_ROWS][TILE_ROWS], element *reciprocals, int size)
{
    TN_UNROLLED
    for (int pivot = 0; pivot < size; pivot++) {
        if (pivot + 1 < size) {
            element quotient = block[pivot + 1][pivot] / block[pivot][pivot];
            TN_UNROLLED
            for (int row = pivot + 1; row < size; row++)
                block[row][pivot + 1] -= quotient * block[row][pivot];
        }
        block[pivot][pivot] = ROOT(block[pivot][pivot]);
        element reciprocal = 1 / block[pivot][pivot];
        reciprocals[pivot] = reciprocal;
        TN_UNROLLED
        for (int row = pivot + 1; row < size; row++) {
            block[row][pivot] *= reciprocal;
            TN_UNROLLED
            for (int column = pivot + 2; column <= row; column++)
                block[row][column] -= block[row][pivot] * block[column][pivot];
        }
    }
}
