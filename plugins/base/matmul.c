/* base.matmul, and its own kernel, which is for products whose B stays in the cache, and for
 * integers and halves. */
#include "matmul.h"

#include "base.h"
#include "map.h"

enum {
    PACKED_BYTES = 1 << 14, /* Of the operands of a chunk, if it is packed. */
    CHUNK_BYTES = 1 << 17,
    CACHED_CHUNKS = 64,     /* More are not likely to be in any cache. */
    SMALL_BYTES = 96 << 10, /* Of the largest B for which this kernel beats `blas`. */
    BAND = 12,              /* Rows in each of the products that a tall one is cut into. */
    SHARED_ELEMENTS = 4096, /* Of the largest A that is packed to multiply a batch of vectors. */
    LONG_DOT = 64,
    GRAIN_FLOPS = 1 << 20,
};

static tn_status fail_shapes(tn_call *call, const char *reason)
{
    return tn_fail(call, TN_INVALID, "cannot multiply %s%s by %s%s: %s",
                   base_shape_text(&call->inputs[A]).text, call->attrs[A].i ? " transposed" : "",
                   base_shape_text(&call->inputs[B]).text, call->attrs[B].i ? " transposed" : "",
                   reason);
}

/* An operand's size on the batch axis that is `back` places before its matrices. */
static int64_t batch_size(const tn_view *x, int32_t back)
{
    return back <= base_batch_rank(x) ? x->shape[base_batch_rank(x) - back] : 1;
}

static tn_status infer_matmul(tn_call *call)
{
    const tn_view *x = &call->inputs[A];
    const tn_view *y = &call->inputs[B];
    if (x->rank == 0 || y->rank == 0)
        return fail_shapes(call, "each must have at least one axis");
    base_plane a = base_matmul_operand(call, A);
    base_plane b = base_matmul_operand(call, B);
    if (!base_unify(&a.columns, b.rows))
        return fail_shapes(call, "the inner sizes differ");

    int64_t shape[TN_MAX_RANK];
    int32_t rank = 0;
    for (int32_t back = (int32_t)base_max(base_batch_rank(x), base_batch_rank(y)); back > 0;
         back--) {
        int64_t size = batch_size(x, back);
        int64_t other = batch_size(y, back);
        if (size != 1 && other != 1 && !base_unify(&size, other))
            return fail_shapes(call, "the leading axes do not broadcast");
        shape[rank++] = size == 1 ? other : size;
    }
    if (x->rank > 1)
        shape[rank++] = a.rows;
    if (y->rank > 1)
        shape[rank++] = b.columns;
    return tn_set_result(call, 0, x->dtype, rank, shape);
}

/* A complex B is packed to twice its size first, and loses to `blas` sooner. */
static bool is_small(base_plane b, tn_dtype dtype)
{
    int64_t size = tn_dtype_size(base_multiplied_as(dtype)) * (tn_dtype_is_complex(dtype) ? 12 : 1);
    return b.rows * b.columns <= SMALL_BYTES / size;
}

static bool suits_blas(tn_dtype dtype)
{
    return base_multiplied_as(dtype) == tn_dtype_real(dtype) && dtype != TN_U64;
}

static tn_status supports_matmul(tn_call *call)
{
    tn_dtype dtype = call->inputs[A].dtype;
    bool supported = !suits_blas(dtype) || is_small(base_matmul_operand(call, B), dtype);
    return supported ? TN_OK : TN_UNSUPPORTED;
}

/* The loops take f32, f64 and u64, and a B with dense rows. Other operands are packed, a chunk of
 * the batch at a time. Complex ones become real: A as it lies is [m, 2k], and each b of B becomes
 * [[re, im], [-im, re]]. */
typedef struct multiplying {
    const tn_call *call;
    const base_loops *loops;
    base_plane a;
    base_plane b;
    int64_t c_offset;
    base_pieces chunks;
    tn_dtype computed;
    int64_t parts; /* 2 if complex. */
    bool converts;
    bool packs_a;
    bool packs_b;
    char *scratch; /* For each thread: a buffer to gather into, and one each for A, B and C. */
    int64_t buffer_bytes;
} multiplying;

/* Follows each of `rows` rows of complex numbers by itself times i. */
static void expand_complex(const multiplying *job, char *out, const char *in, int64_t rows)
{
    int64_t width = 2 * job->b.columns;
    int64_t bytes = width * tn_dtype_size(job->computed);
    for (int64_t row = 0; row < rows; row++, in += bytes, out += 2 * bytes) {
        memcpy(out, in, (size_t)bytes);
        for (int64_t j = 0; job->computed == TN_F32 && j < width; j += 2) {
            ((float *)out)[width + j] = -((const float *)in)[j + 1];
            ((float *)out)[width + j + 1] = ((const float *)in)[j];
        }
        for (int64_t j = 0; job->computed == TN_F64 && j < width; j += 2) {
            ((double *)out)[width + j] = -((const double *)in)[j + 1];
            ((double *)out)[width + j + 1] = ((const double *)in)[j];
        }
    }
}

/* Packs a chunk of one operand into its buffer. */
static void pack(const multiplying *job, int32_t which, const void *first, int64_t count,
                 char *scratch)
{
    base_plane matrix = which == A ? job->a : job->b;
    matrix.data = first;
    int64_t step = job->chunks.axis.strides[which];
    count = step ? count : 1;
    char *out = scratch + (1 + which) * job->buffer_bytes;
    bool expands = which == B && job->parts == 2;
    job->loops->gather->stack_by_size[tn_dtype_size(job->call->inputs[A].dtype)](
        job->converts || expands ? scratch : out, &matrix, count, step);
    if (expands)
        expand_complex(job, out, scratch, count * matrix.rows);
    if (job->converts)
        base_apply(base_cast_loop(job->loops, job->call->inputs[A].dtype, job->computed),
                   count * matrix.rows * matrix.columns, out, scratch);
}

/* The products of a chunk, apart from their number, and the operands that are used in place. */
static base_products describe_chunk(const multiplying *job, char *scratch)
{
    const int64_t *steps = job->chunks.axis.strides;
    int64_t parts = job->parts;
    base_products p = {.m = job->a.rows,
                       .n = job->b.columns * parts,
                       .k = job->a.columns * parts,
                       .a_step = steps[A] * parts,
                       .a_row_stride = job->a.row_stride * parts,
                       .a_column_stride = job->a.column_stride,
                       .b_step = steps[B],
                       .b_row_stride = job->b.row_stride};
    p.c_step = p.m * p.n;
    p.is_past_cache = !job->packs_a && job->chunks.count > CACHED_CHUNKS;
    if (job->packs_a) {
        p.a = scratch + (1 + A) * job->buffer_bytes;
        p.a_step = steps[A] ? p.m * p.k : 0;
        p.a_row_stride = p.k;
        p.a_column_stride = 1;
    }
    if (job->packs_b) {
        p.b = scratch + (1 + B) * job->buffer_bytes;
        p.b_step = steps[B] ? p.k * p.n : 0;
        p.b_row_stride = p.n;
    }
    return p;
}

static tn_status multiply_chunks(void *data, int64_t begin, int64_t end, int32_t thread)
{
    const multiplying *job = data;
    const tn_view *result = &job->call->outputs[0];
    int64_t size = tn_dtype_size(result->dtype);
    char *scratch = job->packs_b ? job->scratch + 4 * job->buffer_bytes * thread : NULL;
    base_products p = describe_chunk(job, scratch);
    const char *packed_b = NULL;
    for (int64_t index = begin; index < end; index++) {
        base_piece chunk = base_pieces_get(&job->chunks, index);
        const char *a = (const char *)job->a.data + chunk.offsets.of[A] * size;
        const char *b = (const char *)job->b.data + chunk.offsets.of[B] * size;
        char *c = (char *)result->data + (job->c_offset + chunk.offsets.of[C]) * size;
        if (job->packs_a)
            pack(job, A, a, chunk.length, scratch);
        else
            p.a = a;
        if (!job->packs_b)
            p.b = b;
        else if (b != packed_b || p.b_step != 0)
            pack(job, B, packed_b = b, chunk.length, scratch);
        p.count = chunk.length;
        p.c = job->converts ? scratch + (1 + C) * job->buffer_bytes : c;
        job->loops->matmul->multiply[base_slot(job->computed)](&p);
        if (job->converts)
            base_apply(base_cast_loop(job->loops, job->computed, result->dtype), p.count * p.c_step,
                       c, p.c);
    }
    return TN_OK;
}

static void choose_packing(multiplying *job)
{
    tn_dtype dtype = job->call->inputs[A].dtype;
    job->parts = tn_dtype_is_complex(dtype) ? 2 : 1;
    job->computed = base_multiplied_as(dtype);
    job->converts = job->parts == 1 && tn_dtype_size(dtype) != tn_dtype_size(job->computed);
    job->packs_a = job->converts || (job->parts == 2 && job->a.column_stride != 1);
    job->packs_b =
        job->converts || job->parts == 2 || (job->b.columns > 1 && job->b.column_stride != 1);
}

/* Multiplies `rows` rows of each A from `first` on, and if `bands` is more than 1, as many more
 * bands of that height below them. */
static tn_status multiply_rows(tn_call *call, const base_product *product, int64_t first,
                               int64_t rows, int64_t bands)
{
    multiplying job; /* Too large to clear on each call. */
    job.call = call;
    job.loops = call->data;
    job.a = product->a;
    job.a.data =
        (const char *)job.a.data + first * job.a.row_stride * tn_dtype_size(call->inputs[A].dtype);
    job.a.rows = rows;
    job.b = product->b;
    int64_t n = job.b.columns;
    int64_t k = job.b.rows;
    job.c_offset = first * n;
    choose_packing(&job);

    /* Within a chunk, results must follow one another, which they do unless rows are left out. */
    base_space *outer = &job.chunks.outer;
    outer->rank = 0;
    for (int32_t i = 0; i < product->batch.rank; i++)
        base_space_append(outer, product->batch.axes[i]);
    if (rows == product->a.rows)
        job.chunks.axis = base_space_take_last(outer);
    else
        job.chunks.axis = (base_axis){bands, {[A] = rows * job.a.row_stride, [C] = rows * n}};
    int64_t size = tn_dtype_size(job.computed) * job.parts;
    int64_t own_b = job.chunks.axis.strides[B] ? k * n * job.parts : 0;
    bool packs_each = job.packs_a || (job.packs_b && own_b);
    int64_t chunk_bytes = packs_each ? PACKED_BYTES : CHUNK_BYTES;
    base_pieces_cut(&job.chunks, chunk_bytes / ((rows * k + own_b + rows * n) * size));

    int64_t length = job.chunks.length;
    int64_t grain =
        base_parts(GRAIN_FLOPS, length * (2 * rows * n * k + 16 * (rows * (k + n) + own_b)));
    bool threaded = job.chunks.count > grain;
    int64_t largest = base_max(length * base_max(rows * base_max(k, n), own_b), k * n * job.parts);
    job.buffer_bytes = base_parts(largest * size, 64) * 64;
    if (job.packs_b) {
        job.scratch =
            tn_workspace(call, 4 * job.buffer_bytes * (threaded ? call->thread_count : 1));
        if (!job.scratch)
            return TN_OUT_OF_MEMORY;
    }
    if (!threaded)
        return multiply_chunks(&job, 0, job.chunks.count, 0);
    return tn_parallel_for(call, job.chunks.count, grain, multiply_chunks, &job);
}

/* A result that is a vector lies the same way when transposed, and (A B)' = B' A'. Of the two
 * forms, take the one that makes the batch one tall matrix, or else the one in which the matrix is
 * read along its dense direction. */
static bool is_better_transposed(const base_product *product)
{
    const base_plane *a = &product->a;
    const base_plane *b = &product->b;
    const base_space *batch = &product->batch;
    if (b->columns > 1)
        return a->rows == 1 && b->column_stride != 1;
    bool shares_a = batch->rank > 0 && batch->axes[batch->rank - 1].strides[A] == 0;
    if (shares_a && a->rows * a->columns <= SHARED_ELEMENTS)
        return true;
    return a->rows > 1 && a->row_stride == 1 && a->column_stride != 1;
}

static void transpose_product(base_product *product)
{
    base_plane first = base_transposed(product->b);
    product->b = base_transposed(product->a);
    product->a = first;
    for (int32_t i = 0; i < product->batch.rank; i++) {
        int64_t *strides = product->batch.axes[i].strides;
        int64_t stride = strides[A];
        strides[A] = strides[B];
        strides[B] = stride;
    }
    base_product_merge_rows(product);
}

/* Packed, a complex vector is two columns, which would leave most lanes empty. */
static bool has_long_complex_dots(const base_product *product, tn_dtype dtype)
{
    return tn_dtype_is_complex(dtype) && product->b.columns == 1 && product->b.rows >= LONG_DOT;
}

static tn_status run_matmul(tn_call *call)
{
    base_product product;
    base_product_describe(call, &product);
    if (product.a.columns == 0)
        return base_fill(call, call->outputs, TN_F32, &(float){0});
    if (is_better_transposed(&product))
        transpose_product(&product);
    tn_dtype dtype = call->inputs[A].dtype;
    if (!is_small(product.b, dtype) || has_long_complex_dots(&product, dtype))
        return (suits_blas(dtype) ? base_multiply_packed : base_multiply_in_blocks)(call, &product);

    /* A tall product is a batch of short ones, which share their B. */
    int64_t m = product.a.rows;
    if (m <= 8 * BAND && m * (product.b.rows + 8) * (product.b.columns + 8) < GRAIN_FLOPS)
        return multiply_rows(call, &product, 0, m, 1);
    int64_t whole = m / BAND * BAND;
    tn_status status = whole ? multiply_rows(call, &product, 0, BAND, m / BAND) : TN_OK;
    return status || whole == m ? status : multiply_rows(call, &product, whole, m - whole, 1);
}

static tn_status sample_matmul(tn_sample *sample)
{
    int64_t k = base_sample_size(sample, 0, 20);
    int64_t n = base_sample_size(sample, 1, 20);
    if (base_sample_size(sample, 3, 4) == 1) { /* Large enough for `blas`. */
        k += 160;
        n += 160;
    }
    int64_t m = base_sample_size(sample, 2, 20);
    bool flip_a = base_sample_size(sample, 4, 2) == 1;
    bool flip_b = base_sample_size(sample, 5, 2) == 1;
    bool made = SAMPLE_OPERAND(sample, A, 3, flip_a ? k : m, flip_a ? m : k) &&
                SAMPLE_OPERAND(sample, B, 2, 1, flip_b ? n : k, flip_b ? k : n) &&
                !sample->set_attr(sample, 2 + A, tn_arg_bool(flip_a)) &&
                !sample->set_attr(sample, 2 + B, tn_arg_bool(flip_b));
    return made ? TN_OK : TN_OUT_OF_MEMORY;
}

const base_op base_matmul_ops[] = {
    {SCHEMA("matmul", "(T a, T b, bool transpose_a = false, bool transpose_b = false) -> T"),
     .infer = infer_matmul, .run = run_matmul, .supports = supports_matmul,
     .kernel_flags = TN_KERNEL_STRIDED, .sample = sample_matmul,
     .doc = "The matrix product over the last two axes; the others broadcast. An operand of rank 1 "
            "is a vector, which transposing leaves as it is, and whose axis the result lacks."},
    {0},
};
