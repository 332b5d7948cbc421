/* The `strips` engine's solves of a small system for many right-hand sides.
 *
 * A short strip is a chain of tiles that wait for each other, and costs as much to set up as to
 * solve. So several strips go abreast: each tile is done in all of them before the next. */

enum { MAX_ABREAST_ORDER = 64, ABREAST_ROWS = 192 };

/* Whole strips side by side, in the caller's memory or in the buffer. Strides count numbers. */
typedef struct strips {
    real *data;
    int64_t row_stride;
    int64_t strip_stride;
} strips;

TN_INLINE tn_loose_vector *row_of(strips all, int64_t index, int64_t row)
{
    return (tn_loose_vector *)(all.data + index * all.strip_stride + row * all.row_stride);
}

static strips reversed_strips(strips all, int64_t n)
{
    return (strips){all.data + (n - 1) * all.row_stride, -all.row_stride, all.strip_stride};
}

/* The solution goes to `known`, which is in the buffer, and to `x`. Any two may be the same. */
typedef struct abreast_sweep {
    triangle system;
    strips b;
    strips known;
    strips x;
    int64_t count;
} abreast_sweep;

TN_INLINE void solve_tile_abreast(const abreast_sweep *job, int64_t row, int64_t rows)
{
    for (int64_t index = 0; index < job->count; index++) {
        strip known = {(vec *)row_of(job->known, index, 0), job->known.row_stride / LANES, 1};
        tile sums;
        accumulate(sums, &job->system.matrix, row, TILE_ROWS, known, 0, row, TILE_VECTORS);
        TN_UNROLLED
        for (int r = 0; r < TILE_ROWS; r++) {
            const tn_loose_vector *b = row_of(job->b, index, row + la_min(r, rows - 1));
            TN_UNROLLED
            for (int v = 0; v < TILE_VECTORS; v++)
                sums[r][v] = b[v] - sums[r][v];
        }
        eliminate(sums, &job->system, known, row, rows, TILE_VECTORS);
        if (job->x.data == job->known.data)
            continue;
        TN_UNROLLED
        for (int r = 0; r < TILE_ROWS; r++) {
            TN_UNROLLED
            for (int v = 0; v < TILE_VECTORS; v++)
                if (r < rows)
                    row_of(job->x, index, row + r)[v] = sums[r][v];
        }
    }
}

static NEVER_INLINE void sweep_abreast(const abreast_sweep *given, la_lookahead *lookahead)
{
    const abreast_sweep job = *given;
    int64_t ragged = job.system.matrix.rows % TILE_ROWS;
    if (ragged > 0)
        solve_tile_abreast(&job, 0, ragged);
    for (int64_t row = ragged; row < job.system.matrix.rows; row += TILE_ROWS) {
        la_prefetch_some(lookahead, job.count * (row + TILE_OVERHEAD));
        solve_tile_abreast(&job, row, TILE_ROWS);
    }
}

static strips strips_of(const la_matrix *matrix, strips buffer)
{
    return matrix->column_stride == 1 ? (strips){matrix->data, matrix->row_stride, WIDTH} : buffer;
}

/* `b` and `x` are whole strips, with up to ABREAST_ROWS in all. */
static void solve_abreast(const triangle *system, la_sweep sweep, const la_matrix *b,
                          const la_matrix *x, char *buffer, la_lookahead *lookahead)
{
    int64_t n = b->rows;
    int64_t count = b->columns / WIDTH;
    strips known = {(real *)buffer, WIDTH, n * WIDTH};
    strips from = strips_of(b, known);
    strips to = strips_of(x, known);
    for (int64_t index = 0; index < count && from.data == known.data; index++) {
        la_matrix part = slice(b, 0, index * WIDTH, n, WIDTH);
        pack_strip((vec *)row_of(known, index, 0), &part);
    }
    if (sweep & LA_FORWARD)
        sweep_abreast(&(abreast_sweep){*system, from, known, sweep == LA_BOTH ? known : to, count},
                      lookahead);
    if (sweep & LA_BACKWARD)
        sweep_abreast(&(abreast_sweep){transposed_from_far_end(system),
                                       reversed_strips(sweep == LA_BOTH ? known : from, n),
                                       reversed_strips(known, n), reversed_strips(to, n), count},
                      lookahead);
    for (int64_t index = 0; index < count && to.data == known.data; index++) {
        la_matrix part = slice(x, 0, index * WIDTH, n, WIDTH);
        unpack_strip(&part, (vec *)row_of(known, index, 0));
    }
}
