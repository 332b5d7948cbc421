/* The primitives that touch each element once, for any kind of element.
 *
 * The includer defines the types `element` and `real`; ELEMENT_LANES, the items in an element; and
 * LANE(value, lane), one item's part of it. */
#include "../engine.h"

#include <math.h>
#include <string.h>

static inline element *at(const la_matrix *matrix, int64_t row, int64_t column)
{
    return (element *)matrix->data + row * matrix->row_stride + column * matrix->column_stride;
}

static inline la_matrix slice(const la_matrix *matrix, int64_t row, int64_t column, int64_t rows,
                              int64_t columns)
{
    return (la_matrix){at(matrix, row, column), rows, columns, matrix->row_stride,
                       matrix->column_stride};
}

/* Whether the elements of a row, rather than those of a column, make the better inner loop. */
static inline bool by_rows(const la_matrix *matrix)
{
    return matrix->rows == 1 || (matrix->column_stride == 1 && matrix->columns > 1);
}

/* `matrix`, transposed unless `model` goes by rows. */
static inline la_matrix oriented(const la_matrix *matrix, const la_matrix *model)
{
    return by_rows(model) ? *matrix : la_transposed(matrix);
}

/* Whether a loop along their rows is one that the compiler can vectorize. */
static inline bool are_dense(const la_matrix *a, const la_matrix *b)
{
    return ELEMENT_LANES == 1 && a->column_stride == 1 && b->column_stride == 1;
}

static inline void copy_elements(const la_matrix *to, const la_matrix *from)
{
    la_matrix target = oriented(to, to);
    la_matrix source = oriented(from, to);
    for (int64_t row = 0; row < target.rows; row++)
        for (int64_t column = 0; column < target.columns; column++)
            *at(&target, row, column) = *at(&source, row, column);
}

/* The 1-based position of the first of `count` diagonal elements that is not a finite, positive
 * number; 0 if there is none. */
static inline int32_t first_bad_pivot(const la_matrix *l, int64_t count, int64_t lane)
{
    (void)lane;
    for (int64_t row = 0; row < count; row++) {
        real pivot = (real)LANE(*at(l, row, row), lane);
        if (!(pivot > 0 && pivot < INFINITY))
            return (int32_t)(row + 1);
    }
    return 0;
}

/* Sets `info` to the first zero on the diagonal, in each lane that has not failed already. */
static void check_diagonal(la_worker *worker, const la_matrix *l)
{
    for (int64_t row = 0; row < l->rows && !worker->unit_diagonal; row++) {
        for (int64_t lane = 0; lane < ELEMENT_LANES; lane++) {
            if (LANE(*at(l, row, row), lane) == 0 && worker->info[lane] == 0) {
                worker->info[lane] = (int32_t)(row + 1);
                worker->failed = true;
            }
        }
    }
}

static void clear_upper(const la_matrix *matrix, bool diagonal)
{
    la_matrix lines = oriented(matrix, matrix);
    for (int64_t line = 0; line < lines.rows; line++) {
        int64_t begin = by_rows(matrix) ? line + !diagonal : 0;
        int64_t end = by_rows(matrix) ? lines.columns : line + diagonal;
        if (ELEMENT_LANES == 1 && lines.column_stride == 1 && begin < end)
            memset(at(&lines, line, begin), 0, (size_t)(end - begin) * sizeof(element));
        else
            for (int64_t index = begin; index < end; index++)
                *at(&lines, line, index) = (element){0};
    }
}

static void add(const la_matrix *to, double alpha, const la_matrix *from)
{
    la_matrix target = oriented(to, to);
    la_matrix source = oriented(from, to);
    for (int64_t row = 0; row < target.rows; row++) {
        element *sums = at(&target, row, 0);
        if (source.column_stride == 0) {
            element term = (real)alpha * *at(&source, row, 0);
            for (int64_t column = 0; column < target.columns; column++)
                sums[column * target.column_stride] += term;
        } else if (are_dense(&target, &source)) {
            const element *terms = at(&source, row, 0);
            for (int64_t column = 0; column < target.columns; column++)
                sums[column] += (real)alpha * terms[column];
        } else {
            for (int64_t column = 0; column < target.columns; column++)
                sums[column * target.column_stride] += (real)alpha * *at(&source, row, column);
        }
    }
}

static void scale_evenly(const la_matrix *to, double alpha, const la_matrix *weight,
                         const la_matrix *from)
{
    la_matrix target = oriented(to, to);
    la_matrix source = oriented(from, to);
    element factor = (real)alpha * *at(weight, 0, 0);
    for (int64_t row = 0; row < target.rows; row++) {
        element *products = at(&target, row, 0);
        const element *values = at(&source, row, 0);
        if (are_dense(&target, &source))
            for (int64_t column = 0; column < target.columns; column++)
                products[column] = factor * values[column];
        else
            for (int64_t column = 0; column < target.columns; column++)
                products[column * target.column_stride] =
                    factor * values[column * source.column_stride];
    }
}

static void scale(const la_matrix *to, double alpha, const la_matrix *weight, const la_matrix *from)
{
    int64_t width = weight->rows == 1 ? to->columns : 1;
    for (int64_t index = 0; index < weight->rows; index++) {
        la_matrix target = slice(to, 0, index, to->rows, width);
        la_matrix source = slice(from, 0, index, to->rows, width);
        la_matrix factor = slice(weight, index, 0, 1, 1);
        scale_evenly(&target, alpha, &factor, &source);
    }
}

/* One item's part of an element that is real. */
static inline real *part(const la_matrix *matrix, int64_t row, int64_t column, int64_t lane)
{
    return (real *)at(matrix, row, column) + lane;
}

static void drop_columns(const la_matrix *matrix, const la_matrix *weights)
{
    for (int64_t column = 0; column < matrix->columns; column++)
        for (int64_t lane = 0; lane < ELEMENT_LANES; lane++)
            for (int64_t row = 0; *part(weights, column, 0, lane) == 0 && row < matrix->rows; row++)
                *part(matrix, row, column, lane) = 0;
}

static void add_up(const la_matrix *to, const la_matrix *from)
{
    for (int64_t lane = 0; lane < ELEMENT_LANES; lane++) {
        double sum = 0;
        for (int64_t row = 0; row < from->rows; row++)
            sum += *part(from, row, 0, lane);
        *part(to, 0, 0, lane) = (real)sum;
    }
}

/* One logarithm serves as many pivots as can be multiplied safely: each is a square root, and so
 * lies between 1e-162 and 1e155. */
static void log_determinant(const la_matrix *to, const la_matrix *l)
{
    for (int64_t lane = 0; lane < ELEMENT_LANES; lane++) {
        double sum = 0;
        double product = 1;
        for (int64_t row = 0; row < l->rows; row++) {
            product *= (real)LANE(*at(l, row, row), lane);
            if (product < 1e-140 || product > 1e140) {
                sum += log(product);
                product = 1;
            }
        }
        ((real *)to->data)[lane] = (real)(2 * (sum + log(product)));
    }
}

static void log_density(const la_matrix *to, const la_matrix *determinant,
                        const la_matrix *whitened)
{
    enum { COLUMNS = ELEMENT_LANES > 1 ? 1 : LA_MAX_GROUP };
    int64_t count = la_min(whitened->columns, COLUMNS);
    element squares[COLUMNS];
    for (int64_t column = 0; column < count; column++)
        squares[column] = (element){0};
    for (int64_t row = 0; row < whitened->rows; row++) {
        const element *values = at(whitened, row, 0);
        for (int64_t column = 0; column < count; column++)
            squares[column] += values[column] * values[column];
    }
    element constant = *at(determinant, 0, 0) + (real)((double)whitened->rows * LA_LOG_TWO_PI);
    for (int64_t column = 0; column < count; column++)
        *at(to, 0, column) = (real)-0.5 * (squares[column] + constant);
}

static void mend_density(const la_matrix *to, const la_matrix *x, const la_matrix *mean)
{
    for (int64_t column = 0; column < to->columns; column++) {
        for (int64_t lane = 0; lane < ELEMENT_LANES; lane++) {
            bool is_far = isnan(*part(to, 0, column, lane));
            for (int64_t row = 0; is_far && row < x->rows; row++)
                is_far = !isnan(*part(x, row, column, lane) - *part(mean, row, column, lane));
            if (is_far)
                *part(to, 0, column, lane) = -INFINITY;
        }
    }
}

#define ELEMENTWISE_PRIMITIVES                                                                     \
    .lanes = ELEMENT_LANES, .element_bytes = sizeof(element), .clear_upper = clear_upper,          \
    .add = add, .scale = scale, .log_determinant = log_determinant, .log_density = log_density,    \
    .mend_density = mend_density, .drop_columns = drop_columns, .add_up = add_up
