/* base.matmul's kernel for large products in f32, f64, c64 and c128: those that a BLAS would do. */
#include "../gemm/gemm.h"
#include "base.h"
#include "matmul.h"

enum {
    GRAIN_WORK = 1 << 19, /* In multiplications. */
    MIRROR_ROWS = 32,
};

typedef struct multiplying {
    tn_call *call;
    const base_space *batch;
    gemm_product first; /* Of the batch. */
    gemm_grid grid;
    char *buffers;
    int64_t buffer_bytes;
} multiplying;

/* Items are the tiles of all the products. */
static tn_status multiply_tiles(void *data, int64_t begin, int64_t end, int32_t thread)
{
    const multiplying *job = data;
    int64_t size = tn_dtype_size(job->first.dtype);
    gemm_buffer buffer = {job->buffers + thread * job->buffer_bytes, job->buffer_bytes};
    tn_status status = TN_OK;
    for (int64_t index = begin; !status && index < end; index++) {
        base_offsets offsets = base_space_locate(job->batch, index / job->grid.count);
        gemm_product item = job->first;
        item.a.data = (const char *)item.a.data + offsets.of[A] * size;
        item.b.data = (const char *)item.b.data + offsets.of[B] * size;
        item.c = (char *)item.c + offsets.of[C] * size;
        status = gemm_run_tile(job->call, &item, &job->grid, index % job->grid.count, buffer);
    }
    return status;
}

/* Copies each result's lower triangle over its upper one. Items are bands of rows. */
static tn_status mirror_bands(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const multiplying *job = data;
    const base_loops *loops = job->call->data;
    int64_t size = tn_dtype_size(job->first.dtype);
    base_gather_fn gather = loops->gather->by_size[size];
    int64_t n = job->first.n;
    int64_t bands = base_parts(n, MIRROR_ROWS);
    for (int64_t index = begin; index < end; index++) {
        int64_t top = index % bands * MIRROR_ROWS;
        int64_t rows = base_min(MIRROR_ROWS, n - top);
        char *corner = (char *)job->first.c + ((index / bands * n + top) * n + top) * size;
        for (int64_t i = 0; i < rows - 1; i++) {
            char *diagonal = corner + i * (n + 1) * size;
            gather(diagonal + size, n, &(base_plane){diagonal + n * size, 1, rows - 1 - i, 1, n});
        }
        if (top + rows < n)
            gather(corner + rows * size, n,
                   &(base_plane){corner + rows * n * size, rows, n - top - rows, 1, n});
    }
    return TN_OK;
}

/* Whether each product is x x', of which one triangle takes half the time. */
static bool is_symmetric(const base_product *product)
{
    const base_plane *a = &product->a;
    const base_plane *b = &product->b;
    bool symmetric = a->data == b->data && a->rows == b->columns && a->rows > 1 &&
                     a->row_stride == b->column_stride && a->column_stride == b->row_stride;
    for (int32_t i = 0; i < product->batch.rank; i++)
        symmetric &= product->batch.axes[i].strides[A] == product->batch.axes[i].strides[B];
    return symmetric;
}

static gemm_product describe_first(const tn_call *call, const base_product *product)
{
    const base_loops *loops = call->data;
    const base_plane *a = &product->a;
    const base_plane *b = &product->b;
    return (gemm_product){.isa = loops->isa,
                          .dtype = call->outputs[0].dtype,
                          .m = a->rows,
                          .n = b->columns,
                          .k = a->columns,
                          .alpha = 1,
                          .a = {a->data, a->row_stride, a->column_stride, false},
                          .b = {b->data, b->row_stride, b->column_stride, false},
                          .c = call->outputs[0].data,
                          .c_row_stride = b->columns,
                          .c_column_stride = 1,
                          .lower = is_symmetric(product)};
}

tn_status base_multiply_packed(tn_call *call, const base_product *product)
{
    multiplying job = {call, &product->batch, .first = describe_first(call, product)};
    const gemm_product *first = &job.first;
    int64_t items = base_space_count(&product->batch);
    int64_t threads = call->thread_count;
    job.grid = gemm_cut(first, items >= 4 * threads || items % threads == 0 ? 1 : threads);

    int64_t count = items * job.grid.count;
    int64_t grain = base_parts(base_parts(GRAIN_WORK * job.grid.count, first->k),
                               (first->m + 8) * (first->n + 8));
    job.buffer_bytes = gemm_buffer_bytes(base_min(first->m, job.grid.rows));
    job.buffers = tn_workspace(call, job.buffer_bytes * (count > grain ? threads : 1));
    if (!job.buffers)
        return TN_OUT_OF_MEMORY;
    tn_status status = tn_parallel_for(call, count, grain, multiply_tiles, &job);
    if (status || !first->lower)
        return status;
    int64_t band_bytes = MIRROR_ROWS * first->n * tn_dtype_size(first->dtype);
    return tn_parallel_for(call, items * base_parts(first->n, MIRROR_ROWS),
                           base_parts(GRAIN_BYTES, band_bytes), mirror_bands, &job);
}

static tn_status run(tn_call *call)
{
    base_product product;
    base_product_describe(call, &product);
    return base_multiply_packed(call, &product);
}

static tn_status supports(tn_call *call)
{
    return base_matmul_operand(call, B).rows > 0 ? TN_OK : TN_UNSUPPORTED;
}

void base_add_blas_kernels(tn_registrar *registrar, const base_loops *loops)
{
    static const tn_dtype dtypes[] = {TN_F32, TN_F64, TN_C64, TN_C128};
    for (size_t i = 0; i < sizeof dtypes / sizeof dtypes[0]; i++)
        TN_ADD_KERNEL(registrar, .op = "base.matmul", .name = "blas", .dtype = dtypes[i],
                      .priority = -1, .flags = TN_KERNEL_STRIDED, .run = run, .supports = supports,
                      .data = (void *)loops);
}
