/* Cuts a product into tiles for the threads, and each tile into blocks for the caches.
 *
 * A block of `b` is packed into strips, which stay in the second-level cache while the rows of `a`
 * go by, a few at a time. An element of the result is summed in order along each block's depth, and
 * then block by block. The depths follow from k alone, so tiles have no effect on any rounding. */
#include "loops.h"

#include <tenon/dtype.h>

enum {
    DEPTH_BYTES = 2048,           /* Of a row of a block of `a`. */
    ROW_BYTES = DEPTH_BYTES + 64, /* Packed rows would otherwise compete for a few cache sets. */
    STRIPS_BYTES = 240 * DEPTH_BYTES, /* For the widest block of any instruction set. */
    MAX_BLOCK_ROWS = 32 * GEMM_ALIGNMENT,
    VECTOR_BLOCK_BYTES = 512 * GEMM_ALIGNMENT, /* Of either vector, beside a matrix. */
    MAX_SHARED_SIDE = 2048,                    /* Of a tile, so that a slow thread can do fewer. */
    MIN_TILE_WORK = 1 << 19,                   /* In multiplications. */
    READING_WORK = 8,                          /* What reading a number costs, in the same. */
};

/* A tile as a product of its own, whose result has dense rows or is one column. */
typedef struct tile {
    tn_call *call;
    const gemm_loops *loops;
    int64_t real_bytes;
    gemm_block a;
    gemm_block b;
    gemm_target target;
    /* Element (i, j) is wanted if j - i is from `lowest` to `highest`. */
    int64_t lowest;
    int64_t highest;
} tile;

static int64_t round_up(int64_t count, int64_t step)
{
    return gemm_pieces(count, step) * step;
}

/* The length, a multiple of `step`, that cuts `count` evenly into pieces of at most `most`. */
static int64_t even_length(int64_t count, int64_t most, int64_t step)
{
    return count <= most ? count : round_up(gemm_pieces(count, gemm_pieces(count, most)), step);
}

static gemm_block transposed(gemm_block x)
{
    return (gemm_block){x.data,       x.columns, x.rows,     x.column_stride,
                        x.row_stride, x.parts,   x.conjugate};
}

/* At most `rows` by `columns` of `x`. */
static gemm_block slice(const tile *job, gemm_block x, int64_t top, int64_t left, int64_t rows,
                        int64_t columns)
{
    int64_t offset = top * x.row_stride + left * x.column_stride;
    x.data = (const char *)x.data + offset * x.parts * job->real_bytes;
    x.rows = gemm_min(rows, x.rows - top);
    x.columns = gemm_min(columns, x.columns - left);
    return x;
}

/* Where the sums go that start at a row, a column in real numbers, and a depth. */
static gemm_target target_at(const tile *job, int64_t top, int64_t left, int64_t depth)
{
    gemm_target target = job->target;
    target.c = (char *)target.c + (top * target.stride + left) * job->real_bytes;
    target.accumulates |= depth > 0;
    return target;
}

/* Multiplies the real rows `a` by `strips`, which hold `b`, and skips the strips that are not
 * wanted. The blocks start at row `top`, column `left` and `depth` of the tile. */
static void multiply_block(const tile *job, const gemm_block *a, const gemm_block *b,
                           const char *strips, int64_t top, int64_t left, int64_t depth)
{
    const gemm_loops *loops = job->loops;
    int64_t parts = b->parts;
    int64_t width = loops->strip_width;
    gemm_band band = {.depth = b->rows * parts, .a_stride = a->row_stride * parts};
    for (int64_t row = 0; row < a->rows; row += loops->tile_rows) {
        band.rows = gemm_min(loops->tile_rows, a->rows - row);
        int64_t first = (top + row + job->lowest - left) * parts;
        int64_t end = (top + row + band.rows + job->highest - left) * parts;
        if (end <= 0 || first >= b->columns * parts)
            continue;
        first = first > 0 ? first / width * width : 0;
        end = end < b->columns * parts ? round_up(end, width) : end;
        band.columns = gemm_min(end, b->columns * parts) - first;
        band.a = (const char *)a->data + row * band.a_stride * job->real_bytes;
        band.strips = strips + first * band.depth * job->real_bytes;
        band.target = target_at(job, top + row, left * parts + first, depth);
        loops->multiply(&band);
    }
}

/* Takes a block of `a` across the tile. One that meets a single block of `b` need not be packed. */
static tn_status multiply_across(const tile *job, gemm_block a, int64_t top, int64_t depth,
                                 char *buffer)
{
    const gemm_loops *loops = job->loops;
    int64_t width = loops->block_width / a.parts;
    if (a.column_stride != 1 || a.conjugate || job->b.columns > width) {
        int64_t stride = gemm_min(a.columns * a.parts * job->real_bytes + 127, ROW_BYTES) / 64 * 64;
        loops->pack_rows(buffer + STRIPS_BYTES, stride / job->real_bytes, &a);
        a.data = buffer + STRIPS_BYTES;
        a.row_stride = stride / job->real_bytes / a.parts;
    }
    width = even_length(job->b.columns, width, loops->strip_width / a.parts);
    for (int64_t left = 0; left < job->b.columns; left += width) {
        if (left + width <= top + job->lowest || left >= top + a.rows + job->highest)
            continue;
        if (tn_poll(job->call))
            return TN_CANCELLED;
        gemm_block b = slice(job, job->b, depth, left, a.columns, width);
        loops->pack_strips(buffer, &b);
        multiply_block(job, &a, &b, buffer, top, left, depth);
    }
    return TN_OK;
}

static tn_status multiply_matrices(const tile *job, gemm_buffer buffer)
{
    int64_t room = (buffer.bytes - STRIPS_BYTES) / ROW_BYTES / GEMM_ALIGNMENT * GEMM_ALIGNMENT;
    int64_t rows = even_length(job->a.rows, room, GEMM_ALIGNMENT);
    int64_t deepest = DEPTH_BYTES / (job->real_bytes * job->a.parts);
    int64_t step = even_length(job->a.columns, deepest, 16);
    tn_status status = TN_OK;
    for (int64_t top = 0; !status && top < job->a.rows; top += rows)
        for (int64_t depth = 0; !status && depth < job->a.columns; depth += step)
            status = multiply_across(job, slice(job, job->a, top, depth, rows, step), top, depth,
                                     buffer.data);
    return status;
}

/* Each element of the matrix is used once, so it is read where it lies. conj(a) b = conj(a
 * conj(b)).
 */
static tn_status multiply_vector(const tile *job, char *buffer)
{
    const gemm_loops *loops = job->loops;
    int64_t step = VECTOR_BLOCK_BYTES / (job->real_bytes * job->a.parts);
    char *packed = buffer + VECTOR_BLOCK_BYTES;
    char *spare = packed + VECTOR_BLOCK_BYTES;
    for (int64_t top = 0; top < job->a.rows; top += step) {
        for (int64_t depth = 0; depth < job->a.columns; depth += step) {
            if (tn_poll(job->call))
                return TN_CANCELLED;
            gemm_block a = slice(job, job->a, top, depth, step, step);
            gemm_block x = transposed(slice(job, job->b, depth, 0, step, 1));
            x.conjugate ^= a.conjugate;
            if (x.column_stride != 1 || x.conjugate) {
                loops->pack_rows(packed, 0, &x);
                x.data = packed;
            }
            (a.column_stride == 1 ? loops->dot_rows : loops->add_columns)(buffer, &a, x.data,
                                                                          spare);
            gemm_target target = target_at(job, top, 0, depth);
            loops->store_column(&target,
                                &(gemm_block){buffer, a.rows, 1, 1, 1, a.parts, a.conjugate});
        }
    }
    return TN_OK;
}

static const gemm_loops *choose_loops(const gemm_product *product)
{
    bool wide = tn_dtype_real(product->dtype) == TN_F64;
#ifdef HAS_AVX_KERNELS
    if (product->isa >= TN_ISA_AVX512)
        return gemm_loops_avx512[wide];
    if (product->isa == TN_ISA_AVX2)
        return gemm_loops_avx2[wide];
#endif
    return gemm_loops_generic[wide];
}

static gemm_block block_of(const gemm_operand *x, int64_t rows, int64_t columns, int64_t parts)
{
    return (gemm_block){
        x->data, rows, columns, x->row_stride, x->column_stride, parts, x->conjugate && parts == 2};
}

/* (a b)' = b' a' */
static void transpose_tile(tile *job, int64_t target_stride)
{
    tile old = *job;
    job->a = transposed(old.b);
    job->b = transposed(old.a);
    job->target.stride = target_stride;
    job->lowest = -old.highest;
    job->highest = -old.lowest;
}

static bool has_dense_lines(const gemm_operand *x)
{
    return x->row_stride == 1 || x->column_stride == 1;
}

/* The method follows from the whole product, since a tile at the edge may be a vector too. The
 * lowest tiles come first, which in a triangle are the fullest. */
tn_status gemm_run_tile(tn_call *call, const gemm_product *product, const gemm_grid *grid,
                        int64_t index, gemm_buffer buffer)
{
    int64_t top = (grid->count - 1 - index) / grid->across * grid->rows;
    int64_t left = index % grid->across * grid->columns;
    if (product->lower && left >= top + grid->rows)
        return TN_OK;
    int64_t parts = tn_dtype_is_complex(product->dtype) ? 2 : 1;
    int64_t k = product->k;
    tile job = {call, choose_loops(product), tn_dtype_size(product->dtype) / parts,
                .lowest = -grid->rows, .highest = product->lower ? top - left : grid->columns};
    job.a = slice(&job, block_of(&product->a, product->m, k, parts), top, 0, grid->rows, k);
    job.b = slice(&job, block_of(&product->b, k, product->n, parts), 0, left, k, grid->columns);
    int64_t offset = top * product->c_row_stride + left * product->c_column_stride;
    job.target = (gemm_target){(char *)product->c + offset * parts * job.real_bytes,
                               product->c_row_stride * parts, product->alpha, product->accumulates};

    if (product->n == 1 && has_dense_lines(&product->a) &&
        (product->m > 1 || product->a.column_stride == 1))
        return multiply_vector(&job, buffer.data);
    bool is_row = product->m == 1 && has_dense_lines(&product->b);
    if (is_row || (product->n > 1 && product->c_column_stride != 1))
        transpose_tile(&job, product->c_column_stride * parts);
    return is_row ? multiply_vector(&job, buffer.data) : multiply_matrices(&job, buffer);
}

static gemm_grid make_grid(const gemm_product *product, int64_t down, int64_t across)
{
    gemm_grid grid = {.rows = round_up(gemm_pieces(product->m, down), GEMM_ALIGNMENT),
                      .columns = round_up(gemm_pieces(product->n, across), GEMM_ALIGNMENT)};
    grid.across = gemm_pieces(product->n, grid.columns);
    grid.count = gemm_pieces(product->m, grid.rows) * grid.across;
    return grid;
}

/* Each tile packs its own operands, so tiles should be few, and nearly square. */
gemm_grid gemm_cut(const gemm_product *product, int64_t threads)
{
    double m = (double)product->m;
    double n = (double)product->n;
    double work = (m * n + READING_WORK * (m + n)) * (double)product->k;
    double most = work * (tn_dtype_is_complex(product->dtype) ? 4 : 1) / MIN_TILE_WORK;
    if (threads == 1 || most < 2)
        return make_grid(product, 1, 1);

    int64_t wanted = product->lower ? 4 * threads : threads;
    int64_t down = gemm_pieces(product->m, MAX_SHARED_SIDE);
    int64_t across = gemm_pieces(product->n, MAX_SHARED_SIDE);
    for (;;) {
        gemm_grid grid = make_grid(product, down, across);
        bool busy = 8 * grid.count >= 7 * round_up(grid.count, wanted);
        if (busy || 2 * (double)grid.count > most || grid.rows + grid.columns == 2 * GEMM_ALIGNMENT)
            return grid;
        if (grid.rows >= grid.columns)
            down++;
        else
            across++;
    }
}

int64_t gemm_buffer_bytes(int64_t order)
{
    return STRIPS_BYTES + gemm_min(round_up(order + 1, GEMM_ALIGNMENT), MAX_BLOCK_ROWS) * ROW_BYTES;
}
