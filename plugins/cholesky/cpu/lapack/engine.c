/* The primitives by LAPACK's recursive methods: halve the triangle, and join the halves with a
 * matrix product. It is built once for each instruction set and dtype, LA_DTYPE, as LA_ENGINE. */
#include "../../engine.h"
#include "../../../gemm/gemm.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <tenon/kit.h>

#if TN_NATIVE_BYTES == 64
enum { ISA = TN_ISA_AVX512 };
#elif TN_NATIVE_BYTES == 32
enum { ISA = TN_ISA_AVX2 };
#else
enum { ISA = TN_ISA_GENERIC };
#endif

typedef LA_REAL real;
#if LA_COMPLEX
typedef LA_REAL _Complex element;
#define RE(value) (__real__(value))
#define IM(value) (__imag__(value))
#define ELEMENT(re, im) __builtin_complex((real)(re), (real)(im))
#else
typedef real element;
#define RE(value) (value)
#define IM(value) ((real)0)
#define ELEMENT(re, im) ((void)(im), (real)(re))
#endif

#define ELEMENT_LANES 1
#define LANE(value, lane) (value)
#include "../elementwise.inc"

#include "leaves.inc"

enum { MOVING_WORK = 8 }; /* What moving an element costs, in multiplications. */

/* Products */

typedef struct product_job {
    const la_worker *worker;
    const gemm_product *product;
    gemm_grid grid;
} product_job;

static void multiply_tiles(const void *data, int64_t begin, int64_t end, char *buffer)
{
    const product_job *job = data;
    gemm_buffer room = {buffer, job->worker->buffer_bytes};
    for (int64_t index = begin; index < end; index++)
        if (gemm_run_tile(job->worker->call, job->product, &job->grid, index, room) != TN_OK)
            return;
}

static gemm_operand operand(const la_matrix *matrix, bool conjugate)
{
    return (gemm_operand){matrix->data, matrix->row_stride, matrix->column_stride, conjugate};
}

/* to -= a b, over `depth`. */
static gemm_product difference(const la_matrix *to, gemm_operand a, gemm_operand b, int64_t depth)
{
    return (gemm_product){
        ISA,      LA_DTYPE,       to->rows,          to->columns,        depth, -1, a, b,
        to->data, to->row_stride, to->column_stride, .accumulates = true};
}

static void run_product(la_worker *worker, const gemm_product *product)
{
    product_job job = {worker, product,
                       gemm_cut(product, worker->spreads ? worker->call->thread_count : 1)};
    int64_t work =
        (product->m + MOVING_WORK) * (product->n + MOVING_WORK) * product->k * PARTS * PARTS;
    la_spread(worker, job.grid.count, la_pieces(work, job.grid.count), multiply_tiles, &job);
    if (worker->status == TN_OK) /* A tile may have stopped halfway. */
        worker->status = tn_poll(worker->call);
}

static void multiply(la_worker *worker, const la_product *wanted)
{
    if (wanted->from && wanted->from->data != wanted->to->data)
        copy_elements(wanted->to, wanted->from);
    gemm_product product = difference(wanted->to, operand(wanted->a, false),
                                      operand(wanted->b, false), wanted->a->columns);
    product.alpha = wanted->alpha;
    product.accumulates = wanted->from != NULL;
    product.lower = wanted->lower;
    run_product(worker, &product);
}

/* Solves */

/* About half of an order above `most`, such that the leaves are full. */
static int64_t first_half(int64_t n, int64_t most)
{
    return la_round_up(n / 2, most);
}

static void substitute(la_worker *worker, const triangle *t, const la_matrix *x)
{
    int64_t n = x->rows;
    if (worker->status != TN_OK)
        return;
    if (n <= SOLVE_LEAF) {
        substitute_leaf(worker, t, x);
        return;
    }
    int64_t half = first_half(n, SOLVE_LEAF);
    const int64_t starts[] = {0, half};
    const int64_t sizes[] = {half, n - half};
    la_matrix rows[2];
    triangle corners[2] = {*t, *t};
    for (int i = 0; i < 2; i++) {
        rows[i] = slice(x, starts[i], 0, sizes[i], x->columns);
        corners[i].matrix = slice(&t->matrix, starts[i], starts[i], sizes[i], sizes[i]);
    }
    int first = t->upper;
    int second = !t->upper;
    la_matrix between =
        slice(&t->matrix, starts[second], starts[first], sizes[second], sizes[first]);
    gemm_product product = difference(&rows[second], operand(&between, t->conjugate),
                                      operand(&rows[first], false), sizes[first]);
    substitute(worker, &corners[first], &rows[first]);
    run_product(worker, &product);
    substitute(worker, &corners[second], &rows[second]);
}

/* An upper factor arrives as L = U^T, so that the matrix is conj(L) L^T. */
static void substitute_twice(la_worker *worker, const la_matrix *l, const la_matrix *x)
{
    substitute(worker, &(triangle){*l, .conjugate = worker->upper}, x);
    substitute(worker, &(triangle){la_transposed(l), .upper = true, .conjugate = !worker->upper},
               x);
}

typedef struct copy_job {
    la_matrix to;
    la_matrix from;
} copy_job;

static void copy_rows(const void *data, int64_t begin, int64_t end, char *buffer)
{
    (void)buffer;
    const copy_job *job = data;
    la_matrix to = slice(&job->to, begin, 0, end - begin, job->to.columns);
    la_matrix from = slice(&job->from, begin, 0, end - begin, job->to.columns);
    if (!are_dense(&to, &from))
        copy_elements(&to, &from);
    for (int64_t row = 0; are_dense(&to, &from) && row < to.rows; row++)
        memcpy(at(&to, row, 0), at(&from, row, 0), (size_t)to.columns * sizeof(element));
}

static void copy_on_threads(la_worker *worker, const la_matrix *to, const la_matrix *from)
{
    copy_job job = {oriented(to, to), oriented(from, to)};
    la_spread(worker, job.to.rows, MOVING_WORK * PARTS * job.to.columns, copy_rows, &job);
}

static void solve(la_worker *worker, const la_matrix *l, la_sweep sweep, const la_matrix *b,
                  const la_matrix *x)
{
    check_diagonal(worker, l);
    if (x->data != b->data)
        copy_on_threads(worker, x, b);
    bool backward = sweep & LA_BACKWARD;
    if (backward && (sweep & LA_FORWARD))
        substitute_twice(worker, l, x);
    else
        substitute(worker,
                   &(triangle){backward ? la_transposed(l) : *l, .upper = backward,
                               .unit_diagonal = worker->unit_diagonal},
                   x);
}

/* Factoring */

/* Returns the 1-based position of the first bad pivot, or 0. It may spoil the upper triangle. */
static int32_t factor_in_place(la_worker *worker, const la_matrix *a)
{
    int64_t n = a->rows;
    if (worker->status != TN_OK)
        return 0;
    if (n <= FACTOR_LEAF)
        return factor_leaf(a);
    int64_t half = first_half(n, FACTOR_LEAF);
    la_matrix corner = slice(a, 0, 0, half, half);
    int32_t info = factor_in_place(worker, &corner);
    if (info != 0)
        return info;

    /* L21 L11^H = A21 is conj(L11) L21^T = A21^T. What is left to factor is A22 - L21 L21^H. */
    la_matrix below = slice(a, half, 0, n - half, half);
    la_matrix columns = la_transposed(&below);
    la_matrix rest = slice(a, half, half, n - half, n - half);
    substitute(worker, &(triangle){corner, .conjugate = true}, &columns);
    gemm_product product = difference(&rest, operand(&below, false), operand(&columns, true), half);
    product.lower = true;
    run_product(worker, &product);
    info = factor_in_place(worker, &rest);
    return info != 0 ? (int32_t)half + info : 0;
}

/* Zeroes what some of the matrix's lines have above the diagonal. */
static void clear_lines(const void *data, int64_t begin, int64_t end, char *buffer)
{
    (void)buffer;
    const la_matrix *l = data;
    for (int64_t line = begin; line < end; line++) {
        if (by_rows(l))
            memset(at(l, line, line + 1), 0, (size_t)(l->rows - 1 - line) * sizeof(element));
        else
            memset(at(l, 0, line), 0, (size_t)line * sizeof(element));
    }
}

static void factor(la_worker *worker, const la_matrix *a, const la_matrix *l)
{
    copy_on_threads(worker, l, a);
    worker->info[0] = factor_in_place(worker, l);
    worker->failed = worker->info[0] != 0;
    if (worker->clears_factor)
        la_spread(worker, l->rows, MOVING_WORK * l->rows, clear_lines, l);
}

/* Inverting */

static void mirror_columns(const la_matrix *matrix, int64_t begin, int64_t end)
{
    for (int64_t row = begin; row < matrix->rows; row++) {
        for (int64_t column = begin; column < la_min(row, end); column++) {
            element value = *at(matrix, row, column);
            *at(matrix, column, row) = ELEMENT(RE(value), -IM(value));
        }
    }
}

static void mirror(const la_matrix *matrix)
{
    mirror_columns(matrix, 0, matrix->columns);
}

static void set_identity_rows(const void *data, int64_t begin, int64_t end, char *buffer)
{
    (void)buffer;
    const la_matrix *panel = data;
    for (int64_t row = begin; row < end; row++)
        for (int64_t column = 0; column < panel->columns; column++)
            *at(panel, row, column) = row == column;
}

/* From any diagonal element on, the inverse is that of the same corner of L times its adjoint. So
 * each panel of columns is solved only from its diagonal down, in a third of the time. */
static void invert(la_worker *worker, const la_matrix *l, const la_matrix *inverse)
{
    enum { PANELS = 8, MAX_PANEL = 384 };
    int64_t n = l->rows;
    int64_t width = la_min(la_round_up(la_pieces(n, PANELS), SOLVE_LEAF), MAX_PANEL);
    check_diagonal(worker, l);
    for (int64_t first = 0; first < n; first += width) {
        la_matrix corner = slice(l, first, first, n - first, n - first);
        la_matrix panel = slice(inverse, first, first, n - first, la_min(width, n - first));
        /* The first panel faults in the pages of whole rows, which takes longer than to fill it. */
        la_spread(worker, panel.rows, MOVING_WORK * PARTS * n, set_identity_rows, &panel);
        substitute_twice(worker, &corner, &panel);
        if (worker->status != TN_OK)
            return;
        for (int64_t row = 0; row < panel.columns; row++)
            *at(&panel, row, row) = RE(*at(&panel, row, row));
        mirror_columns(inverse, first, first + panel.columns);
    }
}

const la_engine LA_ENGINE = {
    ELEMENTWISE_PRIMITIVES, .buffer_bytes = gemm_buffer_bytes,
    .factor = factor,       .solve = solve,
    .invert = invert,       .multiply = multiply,
    .copy = copy_elements,  .mirror = mirror,
};
