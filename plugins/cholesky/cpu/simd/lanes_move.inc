/* The `lanes` engine's loads and stores, which transpose a group's items a square at a time.
 *
 * A triangle of order LANES or more moves line by line, and only those squares that hold a part of
 * it. An upper one is a lower one read from its far end. Anything else moves whole. */

/* What a square costs, in the units of la_prefetch_some. */
enum { SQUARE_WORK = LANES * TN_BYTES / 128 + 1 };

/* Small squares are paced a line at a time. */
enum { PACES_SQUARES = LANES > 4 };

/* Where the square that is `offset` along a line starts. */
TN_INLINE int64_t square_start(int64_t offset, int64_t n, bool upper)
{
    return upper ? la_max(n - LANES - offset, 0) : la_min(offset, n - LANES);
}

static void load_triangle(const la_matrix *to, const la_items *from, la_lookahead *lookahead)
{
    bool upper = from->first.column_stride != 1;
    const la_matrix lines = upper ? la_transposed(to) : *to;
    const real *first = from->first.data;
    int64_t n = lines.rows;
    tn_lane_rows rows;
    tn_place_rows(&rows, from->stride, from->count);
    for (int64_t line = 0; line < n; line++) {
        int64_t length = upper ? n - line : line + 1;
        if (!PACES_SQUARES)
            la_prefetch_some(lookahead, SQUARE_WORK * length / LANES);
        for (int64_t offset = 0; offset < length; offset += LANES) {
            int64_t start = square_start(offset, n, upper);
            if (PACES_SQUARES)
                la_prefetch_some(lookahead, SQUARE_WORK);
            tn_gather_square(at(&lines, line, start), tn_opaque(first + line * n + start), &rows);
        }
    }
}

static void load(la_worker *worker, const la_matrix *to, const la_items *from, bool lower)
{
    if (lower && to->rows >= LANES) {
        load_triangle(to, from, &worker->lookahead);
        return;
    }
    const real *first = from->first.data;
    int64_t size = to->rows * to->columns;
    tn_lane_rows rows;
    tn_place_rows(&rows, from->stride, from->count);
    if (size < LANES) {
        tn_interleave_few(to->data, LANES, first, &rows, size);
        return;
    }
    for (int64_t offset = 0; offset < size; offset += LANES) {
        int64_t start = la_min(offset, size - LANES);
        la_prefetch_some(&worker->lookahead, SQUARE_WORK);
        tn_gather_square((vec *)to->data + start, tn_opaque(first + start), &rows);
    }
}

TN_INLINE void write_rows(real *first, const tn_lane_rows *rows, const vec *values,
                          la_writing writing)
{
    TN_UNROLLED
    for (int lane = LANES - 1; lane >= 0; lane--) {
        if (writing == LA_STREAMED)
            la_stream(first + rows->offsets[lane], (la_stream_unit)values[lane]);
        else
            *(tn_loose_vector *)(first + rows->offsets[lane]) = values[lane];
    }
}

/* Stores the elements of a square that are `kept`, and zeros for the rest. */
TN_INLINE void store_part(real *first, const tn_lane_rows *rows, const vec *from, mask kept,
                          la_writing writing)
{
    vec values[LANES];
    TN_UNROLLED
    for (int index = 0; index < LANES; index++)
        values[index] = from[index];
    tn_transpose_square(values);
    TN_UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        values[lane] = (vec)((mask)values[lane] & kept);
    write_rows(first, rows, values, writing);
}

/* Stores one line of a triangle, whose lines are the rows of `lines`. */
TN_INLINE void store_line(real *first, const tn_lane_rows *rows, const la_matrix *lines,
                          int64_t line, bool upper, la_lookahead *lookahead, la_writing writing)
{
    const vec zeros[LANES] = {0};
    int64_t n = lines->rows;
    int64_t length = upper ? n - line : line + 1;
    if (!PACES_SQUARES)
        la_prefetch_some(lookahead, SQUARE_WORK * length / LANES);
    for (int64_t offset = la_round_up(length, LANES); offset < n && writing != LA_STAGED;
         offset += LANES)
        write_rows(tn_opaque(first + square_start(offset, n, upper)), rows, zeros, writing);
    for (int64_t offset = 0; offset < length; offset += LANES) {
        int64_t start = square_start(offset, n, upper);
        mask before = (mask)(tn_lane_numbers() < (tn_integer)(line - start + !upper));
        if (PACES_SQUARES)
            la_prefetch_some(lookahead, SQUARE_WORK);
        store_part(tn_opaque(first + start), rows, at(lines, line, start), upper ? ~before : before,
                   writing);
    }
}

TN_INLINE void store_lines(la_worker *worker, const la_items *to, const la_matrix lines, bool upper,
                           la_writing writing)
{
    real *first = to->first.data;
    tn_lane_rows rows;
    tn_place_rows(&rows, to->stride, to->count);
    for (int64_t line = 0; line < lines.rows; line++)
        store_line(first + line * lines.rows, &rows, &lines, line, upper, &worker->lookahead,
                   writing);
}

static void store_in_bands(la_worker *worker, const la_items *to, const la_matrix lines, bool upper)
{
    outlet out;
    tn_lane_rows rows;
    open_outlet(&out, to, worker->stage);
    tn_place_rows(&rows, out.pitch / (int64_t)sizeof(real), LANES);
    for (int64_t line = 0; line < lines.rows; line++) {
        if (out.filled >= LA_BAND_BYTES)
            drain_outlet(&out);
        store_line((real *)(out.stage + out.filled), &rows, &lines, line, upper, &worker->lookahead,
                   LA_CACHED);
        out.filled += lines.rows * (int64_t)sizeof(real);
    }
    close_outlet(&out);
}

static void store_triangle(la_worker *worker, const la_items *to, const la_matrix *from,
                           la_writing writing)
{
    bool upper = to->first.column_stride != 1;
    la_matrix lines = upper ? la_transposed(from) : *from;
    if (sizeof(vec) < LA_CACHE_LINE || writing != LA_STREAMED)
        store_lines(worker, to, lines, upper, writing == LA_STAGED ? LA_STAGED : LA_CACHED);
    else if (lines.rows % LANES == 0 && to->count == LANES && skew(to->first.data) == 0)
        store_lines(worker, to, lines, upper, LA_STREAMED);
    else
        store_in_bands(worker, to, lines, upper);
}

static void store(la_worker *worker, const la_items *to, const la_matrix *from, bool lower,
                  la_writing writing)
{
    if (lower && from->rows >= LANES) {
        store_triangle(worker, to, from, writing);
        return;
    }
    if (lower)
        clear_upper(from, false);
    real *first = to->first.data;
    int64_t size = from->rows * from->columns;
    tn_lane_rows rows;
    tn_place_rows(&rows, to->stride, to->count);
    if (size < LANES) {
        tn_deinterleave_few(first, &rows, from->data, 1, size);
        return;
    }
    for (int64_t offset = 0; offset < size; offset += LANES) {
        int64_t start = la_min(offset, size - LANES);
        la_prefetch_some(&worker->lookahead, SQUARE_WORK);
        tn_scatter_square(tn_opaque(first + start), &rows, (const vec *)from->data + start, 1);
    }
}
