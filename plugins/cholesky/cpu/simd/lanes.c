/* The `lanes` engine, for batches of small matrices: an item in each lane of a vector.
 *
 * No lane is ever idle and nothing is shuffled between loading and storing, and one square root
 * serves every lane. The price is that a group needs LANES times the cache of one matrix. */
#include "build.h"
#include "outlet.h"
#include "pivots.h"
#include "variants.h"

typedef vec element;
#define ELEMENT_LANES LANES
#define LANE(value, lane) (value)[lane]
#define ROOT tn_sqrt
#define SPLAT(value) (value)
#define TILE_VECTORS (TN_BYTES == 64 ? 4 : LANES == 2 ? 2 : 3)
#include "../elementwise.inc"
#include "tile.inc"

#include "lanes_move.inc"

/* Factors the diagonal block of `size` columns from `first` on. */
TN_INLINE void factor_diagonal(const la_matrix *l, int64_t first, vec *reciprocals,
                               pivot_check *check, int size)
{
    vec block[TILE_ROWS][TILE_ROWS] = {0};
    TN_ROLLED
    for (int64_t k = 0; k < first; k++) {
        TN_UNROLLED
        for (int r = 0; r < size; r++) {
            TN_UNROLLED
            for (int c = 0; c <= r; c++)
                block[r][c] += *at(l, first + r, k) * *at(l, first + c, k);
        }
    }
    TN_UNROLLED
    for (int r = 0; r < size; r++) {
        TN_UNROLLED
        for (int c = 0; c <= r; c++)
            block[r][c] = *at(l, first + r, first + c) - block[r][c];
    }
    factor_block(block, reciprocals, size);
    TN_UNROLLED
    for (int r = 0; r < size; r++) {
        check_pivot(check, block[r][r]);
        TN_UNROLLED
        for (int c = 0; c <= r; c++)
            *at(l, first + r, first + c) = block[r][c];
    }
}

/* Finishes those columns in `width` rows from `row` on. Read as a strip, the rows are the unknowns
 * of a system with the part of the factor that is done. */
TN_INLINE void factor_below(const triangle *done, int64_t first, int64_t row, int size, int width)
{
    strip rows = {at(&done->matrix, row, 0), done->matrix.column_stride, done->matrix.row_stride};
    tile sums;
    accumulate(sums, &done->matrix, first, TILE_ROWS, rows, 0, first, width);
    finish_rows(sums, done, rows, rows, first, size, width);
}

TN_INLINE void factor_columns(const la_matrix *l, int64_t first, vec *reciprocals,
                              pivot_check *check, la_lookahead *lookahead, int size)
{
    triangle done = {*l, reciprocals, 1, false};
    int64_t row = first + size;
    factor_diagonal(l, first, reciprocals + first, check, size);
    la_prefetch_some(lookahead, first + 4 * TILE_OVERHEAD);
    for (; size == TILE_ROWS && TILE_VECTORS == 4 && row < l->rows; row += 4) {
        la_prefetch_some(lookahead, (first + TILE_OVERHEAD) * 4 / 3);
        factor_below(&done, first, row, size, TILE_VECTORS);
    }
    for (; size == TILE_ROWS && TILE_VECTORS == 3 && l->rows - row >= 6; row += 6) {
        TN_ROLLED
        for (int half = 0; half < 6; half += 3) {
            la_prefetch_some(lookahead, first + TILE_OVERHEAD);
            factor_below(&done, first, row + half, size, TILE_VECTORS);
        }
    }
    for (; row < l->rows; row += 2) {
        la_prefetch_some(lookahead, (first + TILE_OVERHEAD) * 2 / 3);
        factor_below(&done, first, row, size, 2);
    }
}

/* Left-looking, TILE_ROWS columns at a time. The odd columns come first, so that what lies below
 * every block is whole tiles. */
TN_INLINE void factor_in_place(la_worker *worker, const la_matrix l)
{
    vec reciprocals[LA_LANES_ORDER];
    pivot_check check = start_pivot_check();
    la_lookahead *lookahead = &worker->lookahead;
    int64_t ragged = l.rows % TILE_ROWS;

    if (ragged == 1)
        factor_columns(&l, 0, reciprocals, &check, lookahead, 1);
    else if (ragged == 2)
        factor_columns(&l, 0, reciprocals, &check, lookahead, 2);
    else if (ragged == 3)
        factor_columns(&l, 0, reciprocals, &check, lookahead, 3);
    for (int64_t first = ragged; first < l.rows; first += TILE_ROWS)
        factor_columns(&l, first, reciprocals, &check, lookahead, TILE_ROWS);
    worker->failed = finish_pivot_check(&check, worker->info);
}

/* Knowing which stride is 1 saves a tenth of the time. */
static void factor(la_worker *worker, const la_matrix *a, const la_matrix *in_place)
{
    (void)in_place;
    if (a->column_stride == 1)
        factor_in_place(worker, (la_matrix){a->data, a->rows, a->rows, a->row_stride, 1});
    else
        factor_in_place(worker, (la_matrix){a->data, a->rows, a->rows, 1, a->column_stride});
}

TN_INLINE triangle prepare_triangle(la_worker *worker, const la_matrix *l, vec *reciprocals)
{
    triangle system = {*l, reciprocals, 1, false};
    bool unit_diagonal = worker->unit_diagonal;
    mask subnormal = {0};
    for (int64_t row = 0; row < system.matrix.rows; row++) {
        vec pivot = unit_diagonal ? (vec){0} + 1 : *at(&system.matrix, row, row);
        reciprocals[row] = 1 / pivot;
        subnormal |= is_subnormal(pivot);
    }
    system.has_subnormal = tn_any(subnormal);
    if (system.has_subnormal)
        check_diagonal(worker, l);
    return system;
}

static strip columns_from(const la_matrix *matrix, int64_t row, int64_t column)
{
    return (strip){at(matrix, row, column), matrix->row_stride, matrix->column_stride};
}

TN_INLINE void solve_tile(const triangle *system, strip b, strip x, int64_t row, int64_t count,
                          int64_t column, int64_t first_known, int width)
{
    b.data += column * b.column_stride;
    x.data += column * x.column_stride;
    tile sums;
    accumulate(sums, &system->matrix, row, TILE_ROWS, x, first_known, row, width);
    finish_rows(sums, system, b, x, row, count, width);
}

/* Solves `count` rows from `row` on. The tiles side by side do not wait for each other. */
TN_INLINE void solve_rows(const triangle *system, la_sweep sweep, strip b, strip x, int64_t columns,
                          int64_t row, int64_t count)
{
    if (sweep & LA_LOWER_ONLY)
        columns = sweep & LA_FORWARD ? row + count : columns - row;
    bool skips_zeros = sweep == (LA_LOWER_ONLY | LA_FORWARD);
    for (int64_t column = 0; column < columns;) {
        int64_t left = columns - column;
        int64_t width = left == TILE_VECTORS + 1 ? 2 : left;
        WITH_CONSTANT_WIDTH(width, solve_tile, system, b, x, row, count, column,
                            skips_zeros ? column : 0);
        column += la_min(width, TILE_VECTORS);
    }
}

/* `sweep` has one direction. */
TN_INLINE void sweep_columns(triangle system, la_sweep sweep, const la_matrix *b,
                             const la_matrix *x, la_lookahead *lookahead)
{
    int64_t n = system.matrix.rows;
    int64_t columns = x->columns;
    strip from = columns_from(b, 0, 0);
    strip to = columns_from(x, 0, 0);
    if (sweep & LA_BACKWARD) {
        system = transposed_from_far_end(&system);
        from = from_last_row(from, n - 1);
        to = from_last_row(to, n - 1);
    }
    if (system.has_subnormal) {
        triangle copy = system;
        substitute_carefully(&copy, from, to, columns);
        return;
    }
    if (n % TILE_ROWS != 0)
        solve_rows(&system, sweep, from, to, columns, 0, n % TILE_ROWS);
    for (int64_t row = n % TILE_ROWS; row < n; row += TILE_ROWS) {
        la_prefetch_some(lookahead, (row + TILE_OVERHEAD) * (columns / 4 + 1));
        solve_rows(&system, sweep, from, to, columns, row, TILE_ROWS);
    }
}

static void solve(la_worker *worker, const la_matrix *l, la_sweep sweep, const la_matrix *b,
                  const la_matrix *x)
{
    vec reciprocals[LA_LANES_ORDER];
    triangle system = prepare_triangle(worker, l, reciprocals);
    TN_ROLLED
    for (la_sweep direction = LA_FORWARD; direction <= LA_BACKWARD; direction++) {
        if (!(sweep & direction))
            continue;
        sweep_columns(system, sweep & (direction | LA_LOWER_ONLY), b, x, &worker->lookahead);
        b = x;
    }
}

static void mirror(const la_matrix *matrix)
{
    const la_matrix square = *matrix;
    for (int64_t row = 1; row < square.rows; row++)
        for (int64_t column = 0; column < row; column++)
            *at(&square, column, row) = *at(&square, row, column);
}

TN_INLINE void multiply_columns(const la_product *product, int64_t column, int width)
{
    const la_matrix a = *product->a;
    strip b = columns_from(product->b, 0, column);
    strip to = columns_from(product->to, 0, column);
    strip from = product->from ? columns_from(product->from, 0, column) : (strip){0};
    real alpha = (real)product->alpha;
    for (int64_t row = product->lower ? column : 0; row < a.rows; row += TILE_ROWS) {
        tile sums;
        accumulate(sums, &a, row, a.rows - row, b, product->a_is_upper ? row : 0, a.columns, width);
        TN_UNROLLED
        for (int r = 0; r < TILE_ROWS; r++) {
            if (row + r >= a.rows)
                break;
            TN_UNROLLED
            for (int v = 0; v < width; v++)
                *strip_at(to, row + r, v) =
                    alpha * sums[r][v] + (from.data ? *strip_at(from, row + r, v) : (vec){0});
        }
    }
}

static void multiply(la_worker *worker, const la_product *product)
{
    int64_t columns = product->to->columns;
    (void)worker;
    for (int64_t column = 0; column < columns; column += TILE_VECTORS)
        WITH_CONSTANT_WIDTH(columns - column, multiply_columns, product, column);
}

const la_engine VARIANT(la_lanes) = {
    ELEMENTWISE_PRIMITIVES, .load = load,          .store = store,
    .factor = factor,       .solve = solve,        .invert = invert,
    .multiply = multiply,   .copy = copy_elements, .mirror = mirror,
};
