/* The `strips` engine's matrix product. A strip of b stays in the first-level cache while a block
 * of rows of a streams from the second. */

enum {
    MAX_BLOCK_ROWS =
        PANEL * 64 / TN_BITS, /* No fewer, since solves pack a panel's triangle here. */
    MIN_BLOCK_ROWS = 48,
    MAX_UNPACKED = 96, /* Rows and depth up to which `a` is read where it lies. */
    PACKED_STRIDE = PANEL + LA_CACHE_LINE / (int)sizeof(real),
    PACKED_BYTES = MAX_BLOCK_ROWS * PACKED_STRIDE * (int)sizeof(real),
};

/* A product whose result is row-major. */
typedef struct product_job {
    la_matrix to;
    la_matrix from; /* Its data is NULL for zero. */
    la_matrix a;
    la_matrix b;
    real alpha;
    bool lower;
    bool upper;
    int64_t a_diagonal; /* Row i of `a` is zero before column i plus this. */
    int64_t block_rows;
} product_job;

static NEVER_INLINE void add_ragged_row(real *to, const real *from, real alpha, const real *sums,
                                        int64_t count)
{
    for (int64_t index = 0; index < count; index++)
        to[index] = alpha * sums[index] + (from ? from[index] : 0);
}

/* The product of `part`, whose b is the one strip `b`. */
TN_INLINE void multiply_tiles(const product_job *part, strip b, int width)
{
    const la_matrix to = part->to;
    const la_matrix from = part->from;
    const la_matrix a = part->a;
    for (int64_t row = 0; row < to.rows; row += TILE_ROWS) {
        int64_t count = la_min(TILE_ROWS, to.rows - row);
        for (int64_t r = 0; r < count && from.data; r++) {
            __builtin_prefetch(at(&from, row + r, 0));
            __builtin_prefetch(at(&from, row + r, to.columns / 2));
            __builtin_prefetch(at(&from, row + r, to.columns - 1));
        }
        tile sums;
        accumulate(sums, &a, row, count, b, la_max(row + part->a_diagonal, 0), a.columns, width);
        if (count == TILE_ROWS && to.columns == width * LANES) {
            TN_UNROLLED
            for (int r = 0; r < TILE_ROWS; r++) {
                tn_loose_vector *target = (tn_loose_vector *)at(&to, row + r, 0);
                TN_UNROLLED
                for (int v = 0; v < width; v++)
                    target[v] =
                        part->alpha * sums[r][v] +
                        (from.data ? ((tn_loose_vector *)at(&from, row + r, 0))[v] : (vec){0});
            }
            continue;
        }
        tile spilled;
        TN_UNROLLED
        for (int r = 0; r < TILE_ROWS; r++) {
            TN_UNROLLED
            for (int v = 0; v < width; v++)
                spilled[r][v] = sums[r][v];
        }
        for (int64_t r = 0; r < count; r++)
            add_ragged_row(at(&to, row + r, 0), from.data ? at(&from, row + r, 0) : NULL,
                           part->alpha, (const real *)spilled[r], to.columns);
    }
}

static NEVER_INLINE void multiply_strip(const product_job *part, char *buffer)
{
    pack_strip((vec *)buffer, &part->b);
    WITH_CONSTANT_WIDTH(la_pieces(part->to.columns, LANES), multiply_tiles, part, strip_in(buffer));
}

/* Rows `first` to `end` of the result, over the depth of one panel from `k` on. */
static void multiply_block(const product_job *job, int64_t first, int64_t end, int64_t k,
                           char *buffer)
{
    int64_t depth = la_min(PANEL, job->a.columns - k);
    const la_matrix *from = k > 0 ? &job->to : &job->from;
    la_matrix a = slice(&job->a, first, k, end - first, depth);
    if (job->a.rows > MAX_UNPACKED && depth > MAX_UNPACKED && job->to.columns > 2 * WIDTH) {
        la_matrix packed = {buffer + STRIP_BYTES, a.rows, depth, PACKED_STRIDE, 1};
        copy(&packed, &a);
        a = packed;
    }
    int64_t end_column = job->lower ? end : job->to.columns;
    for (int64_t column = job->upper ? first : 0; column < end_column; column += WIDTH) {
        int64_t columns = la_min(WIDTH, end_column - column);
        int64_t row = job->lower ? la_max(first, column) : first;
        int64_t rows = (job->upper ? la_min(end, column + columns) : end) - row;
        product_job part = {.to = slice(&job->to, row, column, rows, columns),
                            .a = slice(&a, row - first, 0, rows, depth),
                            .b = slice(&job->b, k, column, depth, columns),
                            .alpha = job->alpha,
                            .a_diagonal = job->a_diagonal + row - k};
        if (from->data)
            part.from = slice(from, row, column, rows, columns);
        multiply_strip(&part, buffer);
    }
}

/* The longest rows of a triangle come first, so that threads finish together. */
static void multiply_blocks(const void *data, int64_t begin, int64_t end, char *buffer)
{
    const product_job *job = data;
    int64_t count = la_pieces(job->to.rows, job->block_rows);
    for (int64_t index = begin; index < end; index++) {
        int64_t first = (job->lower ? count - 1 - index : index) * job->block_rows;
        for (int64_t k = 0; k < job->a.columns; k += PANEL)
            multiply_block(job, first, la_min(first + job->block_rows, job->to.rows), k, buffer);
    }
}

/* Blocks start at multiples of WIDTH, so their size has no effect on any rounding. */
static int64_t choose_block_rows(const la_worker *worker, int64_t rows)
{
    int64_t threads = worker->spreads ? worker->call->thread_count : 1;
    if (threads == 1)
        return MAX_BLOCK_ROWS;
    return la_min(la_round_up(la_pieces(rows, 4 * threads), MIN_BLOCK_ROWS), MAX_BLOCK_ROWS);
}

static void multiply(la_worker *worker, const la_product *product)
{
    const la_matrix *to = product->to;
    bool direct = to->column_stride == 1 && (to->columns > 1 || to->row_stride > 1);
    product_job job = {.to = direct ? *to : la_transposed(to),
                       .a = direct ? *product->a : la_transposed(product->b),
                       .b = direct ? *product->b : la_transposed(product->a),
                       .alpha = (real)product->alpha,
                       .lower = product->lower && direct,
                       .upper = product->lower && !direct,
                       .a_diagonal = product->a_is_upper && direct ? 0 : -to->rows - to->columns};
    if (product->from)
        job.from = direct ? *product->from : la_transposed(product->from);
    job.block_rows = choose_block_rows(worker, job.to.rows);
    la_spread(worker, la_pieces(job.to.rows, job.block_rows),
              job.block_rows * job.to.columns * job.a.columns, multiply_blocks, &job);
}
