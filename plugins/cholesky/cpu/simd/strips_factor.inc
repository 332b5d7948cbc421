/* The `strips` engine's Cholesky factorization.
 *
 * A strip holds a few rows of L as its columns. Left of the diagonal they are the solution of a
 * triangular system with the rows above them, so the input is read and the factor written just
 * once, in order. */

/* Finishes the strip's TILE_ROWS rows from `row` on, whose diagonal starts in its column `column`.
 * The `width` vectors from the one that holds that column have work to do. */
TN_INLINE void factor_diagonal_tile(char *buffer, int64_t row, int64_t column, real *reciprocals,
                                    int width)
{
    const la_matrix transposed = {(real *)buffer + column, TILE_ROWS, row, 1, WIDTH};
    strip x = strip_in(buffer);
    x.data += column / LANES;
    tile sums;
    accumulate(sums, &transposed, 0, TILE_ROWS, x, 0, row, width);

    real block[TILE_ROWS][TILE_ROWS];
    TN_UNROLLED
    for (int r = 0; r < TILE_ROWS; r++) {
        TN_UNROLLED
        for (int v = 0; v < width; v++)
            *strip_at(x, row + r, v) -= sums[r][v];
        TN_UNROLLED
        for (int c = r; c < TILE_ROWS; c++)
            block[c][r] = *at(&transposed, c, row + r);
    }
    factor_block(block, reciprocals + row, TILE_ROWS);

    mask lanes = tn_lane_numbers();
    TN_UNROLLED
    for (int r = 0; r < TILE_ROWS; r++) {
        TN_UNROLLED
        for (int v = 0; v < width; v++) {
            vec value = *strip_at(x, row + r, v);
            TN_UNROLLED
            for (int known = 0; known < r; known++)
                value -= block[r][known] * sums[known][v];
            sums[r][v] = value * reciprocals[row + r];
            value = sums[r][v];
            if (v * LANES < TILE_ROWS) {
                tn_integer diagonal = (tn_integer)(column % LANES + r - v * LANES);
                value = tn_select((mask)(lanes == diagonal), tn_splat(block[r][r]),
                                  (vec)((mask)value & (mask)(lanes > diagonal)));
            }
            *strip_at(x, row + r, v) = value;
        }
    }
}

static int64_t diagonal_tile_work(int64_t first)
{
    return first / 2 + 4 * TILE_OVERHEAD;
}

/* Factors the square at the bottom of a strip, from row `first`, and zeroes below its diagonal. */
static NEVER_INLINE void factor_square(char *buffer, int64_t first, int64_t columns,
                                       real *reciprocals, la_lookahead *lookahead)
{
    strip x = strip_in(buffer);
    for (int64_t row = first + columns; row % TILE_ROWS != 0; row++)
        for (int v = 0; v < TILE_VECTORS; v++)
            *strip_at(x, row, v) = (vec){0};
    for (int64_t column = 0; column < columns; column += TILE_ROWS) {
        int64_t skipped = column / LANES;
        la_prefetch_some(lookahead, diagonal_tile_work(first));
        WITH_CONSTANT_WIDTH(la_pieces(columns, LANES) - skipped, factor_diagonal_tile, buffer,
                            first + column, column, reciprocals);
        TN_UNROLLED
        for (int v = 0; v < TILE_VECTORS - 1; v++) {
            TN_UNROLLED
            for (int r = 0; r < TILE_ROWS; r++)
                if (v < skipped)
                    *strip_at(x, first + column + r, v) = (vec){0};
        }
    }
}

/* The rows of the next strip and of this one's result, over the time that this one takes. */
static la_lookahead look_to_next_strip(const la_matrix *a, const la_matrix *l, int64_t first,
                                       int64_t columns)
{
    int64_t work = first / TILE_ROWS * (first / 2 + TILE_OVERHEAD) +
                   la_pieces(columns, TILE_ROWS) * diagonal_tile_work(first);
    return (la_lookahead){.active = true,
                          .input = (const char *)at(a, first + columns, 0),
                          .output = (const char *)at(l, first, 0),
                          .pace = WIDTH * a->rows * sizeof(real) * LA_PACE_UNIT / work};
}

static void factor_directly(la_worker *worker, const la_matrix *a, const la_matrix *l)
{
    const la_matrix source = la_transposed(a);
    const la_matrix target = la_transposed(l);
    real reciprocals[MAX_DIRECT];
    int64_t n = a->rows;

    /* Looking ahead to the next matrix would push this one out of the cache. */
    enum { CROWDING_BYTES = 320 << 10 };
    bool is_crowded = worker->lookahead.active && worker->clears_factor && a->row_stride == n &&
                      n * n * (int64_t)sizeof(real) > CROWDING_BYTES;

    /* A narrow strip is slower for its size, so it comes first, where strips are short. */
    int64_t end = (la_round_up(n, la_max(LANES, TILE_ROWS)) - 1) % WIDTH + 1;
    for (int64_t first = 0; first < n; first = end, end += WIDTH) {
        int64_t columns = la_min(end, n) - first;
        la_matrix from = slice(&source, 0, first, first + columns, columns);
        la_matrix to = slice(&target, 0, first, first + columns, columns);
        triangle above = {slice(l, 0, 0, first, first), reciprocals, 1, false};
        if (is_crowded)
            worker->lookahead = look_to_next_strip(a, l, first, columns);
        pack_strip((vec *)worker->buffer, &from);
        if (first > 0)
            substitute_forward(&above, worker->buffer, columns, &worker->lookahead);
        factor_square(worker->buffer, first, columns, reciprocals, &worker->lookahead);
        unpack_strip(&to, (vec *)worker->buffer);
        if (worker->clears_factor && end < n) {
            la_matrix beyond = slice(l, first, end, columns, n - end);
            clear(&beyond);
        }
    }
}

static void clear_rows(const void *data, int64_t begin, int64_t end, char *buffer)
{
    const la_matrix *matrix = data;
    la_matrix rows = slice(matrix, begin, 0, end - begin, matrix->columns);
    (void)buffer;
    clear(&rows);
}

/* Right-looking. What is left to factor lies in `a` at first, and then in `l`. */
static void factor_panels(la_worker *worker, const la_matrix *a, const la_matrix *l)
{
    int64_t n = a->rows;
    int64_t first = 0;
    for (; n - first > PANEL + PANEL / 2; first += PANEL, a = l) {
        int64_t next = first + PANEL;
        int64_t left = n - next;
        la_matrix diagonal_from = slice(a, first, first, PANEL, PANEL);
        la_matrix diagonal = slice(l, first, first, PANEL, PANEL);
        factor_directly(worker, &diagonal_from, &diagonal);

        la_matrix panel_from = slice(a, next, first, left, PANEL);
        la_matrix panel = slice(l, next, first, left, PANEL);
        la_matrix columns_from = la_transposed(&panel_from);
        la_matrix columns = la_transposed(&panel);
        solve_directly(worker, &diagonal, LA_FORWARD, &columns_from, &columns);

        la_matrix rest_from = slice(a, next, next, left, left);
        la_matrix rest = slice(l, next, next, left, left);
        multiply(worker, &(la_product){&rest, &rest_from, -1, &panel, &columns, .lower = true});

        la_matrix beyond = slice(l, first, next, PANEL, left);
        la_matrix lines = oriented(&beyond, &beyond);
        if (worker->clears_factor)
            la_spread(worker, lines.rows, 8 * lines.columns, clear_rows, &lines);
    }
    la_matrix last_from = slice(a, first, first, n - first, n - first);
    la_matrix last = slice(l, first, first, n - first, n - first);
    factor_directly(worker, &last_from, &last);
}

static void factor(la_worker *worker, const la_matrix *a, const la_matrix *l)
{
    if (a->rows <= MAX_DIRECT)
        factor_directly(worker, a, l);
    else
        factor_panels(worker, a, l);
    worker->info[0] = worker->status == TN_OK ? first_bad_pivot(l, l->rows, 0) : 0;
    worker->failed = worker->info[0] != 0;
}
