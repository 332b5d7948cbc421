/* The `strips` engine's copies: into a strip and out of it, and between any two layouts. */

/* Copies `from`, of up to WIDTH columns. The lanes past its last column get harmless numbers. */
static NEVER_INLINE void pack_strip(vec *to, const la_matrix *from)
{
    const la_matrix source = *from;
    if (source.column_stride != 1) {
        for (int64_t column = 0; column < source.columns; column += LANES) {
            tn_lane_rows rows;
            tn_place_rows(&rows, source.column_stride, source.columns - column);
            tn_interleave((real *)to + column, WIDTH, at(&source, 0, column), &rows, source.rows);
        }
        return;
    }
    int64_t whole = source.columns / LANES;
    for (int64_t row = 0; row < source.rows; row++) {
        const real *numbers = at(&source, row, 0);
        TN_UNROLLED
        for (int v = 0; v < TILE_VECTORS; v++)
            if (v < whole)
                to[row * TILE_VECTORS + v] = *(const tn_loose_vector *)(numbers + v * LANES);
    }
    if (whole * LANES == source.columns)
        return;
    tn_lane_rows rest;
    tn_place_rows(&rest, 1, source.columns - whole * LANES);
    for (int64_t row = 0; row < source.rows; row++)
        to[row * TILE_VECTORS + whole] = tn_gather_one(at(&source, row, whole * LANES), &rest);
}

static NEVER_INLINE void unpack_strip(const la_matrix *to, const vec *from)
{
    const la_matrix target = *to;
    if (target.column_stride != 1) {
        for (int64_t column = 0; column < target.columns; column += LANES) {
            tn_lane_rows rows;
            tn_place_rows(&rows, target.column_stride, target.columns - column);
            tn_deinterleave(at(&target, 0, column), &rows, from + column / LANES, TILE_VECTORS,
                            target.rows);
        }
        return;
    }
    int64_t whole = target.columns / LANES;
    for (int64_t row = 0; row < target.rows; row++) {
        real *numbers = at(&target, row, 0);
        TN_UNROLLED
        for (int v = 0; v < TILE_VECTORS; v++)
            if (v < whole)
                *(tn_loose_vector *)(numbers + v * LANES) = from[row * TILE_VECTORS + v];
    }
    for (int64_t column = whole * LANES; column < target.columns; column++)
        for (int64_t row = 0; row < target.rows; row++)
            *at(&target, row, column) = ((const real *)from)[row * WIDTH + column];
}

static void copy(const la_matrix *to, const la_matrix *from)
{
    enum { ROWS_AT_ONCE = 64 }; /* Their cache lines stay while the columns go by. */
    const la_matrix target = oriented(to, to);
    const la_matrix source = oriented(from, to);
    if (target.column_stride != 1 || target.columns < LANES) {
        copy_elements(to, from);
    } else if (source.column_stride == 1) {
        for (int64_t row = 0; row < target.rows; row++)
            memcpy(at(&target, row, 0), at(&source, row, 0), (size_t)target.columns * sizeof(real));
    } else {
        tn_lane_rows rows;
        tn_place_rows(&rows, source.column_stride, LANES);
        for (int64_t row = 0; row < target.rows; row += ROWS_AT_ONCE) {
            for (int64_t next = 0; next < target.columns; next += LANES) {
                int64_t column = la_min(next, target.columns - LANES);
                tn_interleave(at(&target, row, column), target.row_stride, at(&source, row, column),
                              &rows, la_min(ROWS_AT_ONCE, target.rows - row));
            }
        }
    }
}

static void clear(const la_matrix *matrix)
{
    const la_matrix lines = matrix->column_stride == 1 ? *matrix : la_transposed(matrix);
    for (int64_t line = 0; line < lines.rows && lines.columns > 0; line++)
        memset(at(&lines, line, 0), 0, (size_t)lines.columns * sizeof(real));
}

/* `matrix` is row-major. */
static void mirror(const la_matrix *matrix)
{
    const la_matrix square = *matrix;
    for (int64_t first = 0; first < square.rows; first += LANES) {
        int64_t count = la_min(LANES, square.rows - first);
        la_matrix left = slice(&square, first, 0, count, first);
        la_matrix above = slice(&square, 0, first, first, count);
        la_matrix source = la_transposed(&left);
        if (first > 0)
            copy(&above, &source);
        for (int64_t row = first + 1; row < first + count; row++)
            for (int64_t column = first; column < row; column++)
                *at(&square, column, row) = *at(&square, row, column);
    }
}
