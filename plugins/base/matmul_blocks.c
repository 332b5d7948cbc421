/* Large products of integers and halves. A thread takes a tile of the result, and sums along its
 * depth the products of blocks, each of which it converts into a buffer for the small loops. */
#include "matmul.h"

enum {
    SIDE = 192,             /* Of a tile. */
    CAPACITY = SIDE * SIDE, /* Elements in a buffer. */
    B_BYTES = 1 << 16,      /* Of a block of B, which should stay in the cache. */
    GRAIN_WORK = 1 << 18,   /* In multiplications. */
};

/* A thread's buffers. */
enum { GATHERED, BLOCK_A, BLOCK_B, TERM, TOTAL, NEXT_TOTAL, BUFFER_COUNT };

typedef struct multiplying {
    tn_call *call;
    const base_loops *loops;
    const base_product *product;
    tn_dtype dtype;
    tn_dtype computed;
    int64_t rows; /* Of a block, as are `columns` and `depth`. */
    int64_t columns;
    int64_t depth;
    int64_t down; /* Tiles of one result, as are `across`. */
    int64_t across;
    char *scratch;
    int64_t buffer_bytes;
} multiplying;

static void convert(const multiplying *job, tn_dtype from, tn_dtype to, int64_t count, void *out,
                    const void *in)
{
    base_apply(base_cast_loop(job->loops, from, to), count, out, in);
}

/* The block `offset` elements into `x`, with dense rows in the computed dtype: where it lies, or
 * else in `out`. */
static base_plane load(const multiplying *job, char *out, base_plane x, int64_t offset,
                       char *gathered)
{
    int64_t size = tn_dtype_size(job->dtype);
    x.data = (const char *)x.data + offset * size;
    if (size == tn_dtype_size(job->computed) && (x.column_stride == 1 || x.columns == 1))
        return x;
    base_plane source = x.columns == 1 ? base_transposed(x) : x;
    job->loops->gather->by_size[size](gathered, source.columns, &source);
    convert(job, job->dtype, job->computed, x.rows * x.columns, out, gathered);
    return (base_plane){out, x.rows, x.columns, x.columns, 1};
}

static tn_status multiply_tile(const multiplying *job, int64_t index, char **buffers)
{
    const base_product *product = job->product;
    base_plane a = product->a;
    base_plane b = product->b;
    base_offsets offsets = base_space_locate(&product->batch, index / (job->down * job->across));
    int64_t top = index / job->across % job->down * job->rows;
    int64_t left = index % job->across * job->columns;
    a.rows = base_min(job->rows, a.rows - top);
    b.columns = base_min(job->columns, b.columns - left);
    int64_t count = a.rows * b.columns;
    int32_t slot = base_slot(job->computed);
    char *total = buffers[TOTAL];

    for (int64_t done = 0; done < product->b.rows; done += job->depth) {
        if (tn_poll(job->call))
            return TN_CANCELLED;
        a.columns = b.rows = base_min(job->depth, product->b.rows - done);
        base_plane x =
            load(job, buffers[BLOCK_A], a,
                 offsets.of[A] + top * a.row_stride + done * a.column_stride, buffers[GATHERED]);
        base_plane y =
            load(job, buffers[BLOCK_B], b,
                 offsets.of[B] + done * b.row_stride + left * b.column_stride, buffers[GATHERED]);
        job->loops->matmul->multiply[slot](&(base_products){.count = 1,
                                                            .m = a.rows,
                                                            .n = b.columns,
                                                            .k = b.rows,
                                                            .a = x.data,
                                                            .a_row_stride = x.row_stride,
                                                            .a_column_stride = 1,
                                                            .b = y.data,
                                                            .b_row_stride = y.row_stride,
                                                            .c = done ? buffers[TERM] : total,
                                                            .c_step = count});
        if (done == 0)
            continue;
        base_operand terms[] = {{total, DENSE}, {buffers[TERM], DENSE}};
        total = buffers[total == buffers[TOTAL] ? NEXT_TOTAL : TOTAL];
        job->loops->arithmetic->add[slot](count, total, terms);
    }

    int64_t size = tn_dtype_size(job->dtype);
    int64_t n = product->b.columns;
    char *c = (char *)job->call->outputs[0].data + (offsets.of[C] + top * n + left) * size;
    convert(job, job->computed, job->dtype, count, buffers[GATHERED], total);
    job->loops->gather->by_size[size](
        c, n, &(base_plane){buffers[GATHERED], a.rows, b.columns, b.columns, 1});
    return TN_OK;
}

static tn_status multiply_tiles(void *data, int64_t begin, int64_t end, int32_t thread)
{
    const multiplying *job = data;
    char *buffers[BUFFER_COUNT];
    for (int64_t i = 0; i < BUFFER_COUNT; i++)
        buffers[i] = job->scratch + ((int64_t)thread * BUFFER_COUNT + i) * job->buffer_bytes;
    tn_status status = TN_OK;
    for (int64_t index = begin; !status && index < end; index++)
        status = multiply_tile(job, index, buffers);
    return status;
}

tn_status base_multiply_in_blocks(tn_call *call, const base_product *product)
{
    tn_dtype dtype = call->outputs[0].dtype;
    multiplying job = {call, call->data, product, dtype, .computed = base_multiplied_as(dtype)};
    int64_t size = tn_dtype_size(job.computed);
    int64_t k = product->b.rows;
    job.rows = base_min(product->a.rows, SIDE);
    job.columns = base_min(product->b.columns, job.rows > 1 ? SIDE : 4 * SIDE);
    job.depth = base_min(k, base_min(CAPACITY / job.rows, B_BYTES / size / job.columns));
    job.down = base_parts(product->a.rows, job.rows);
    job.across = base_parts(product->b.columns, job.columns);
    job.buffer_bytes = CAPACITY * size;

    int64_t count = base_space_count(&product->batch) * job.down * job.across;
    int64_t grain = base_parts(base_parts(GRAIN_WORK, k), job.rows * job.columns);
    job.scratch = tn_workspace(call, BUFFER_COUNT * job.buffer_bytes *
                                         (count > grain ? call->thread_count : 1));
    if (!job.scratch)
        return TN_OUT_OF_MEMORY;
    return tn_parallel_for(call, count, grain, multiply_tiles, &job);
}
