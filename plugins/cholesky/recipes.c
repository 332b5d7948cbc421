/* The mathematics of each op and of its gradient.
 *
 * Comments write A = L L^T for the matrix, X for the op's result, and G for that result's
 * cotangent. */
#include "recipes.h"

enum { COVARIANCE = 2 };

static void factor(la_worker *worker, int32_t input)
{
    if (worker->new_matrix)
        worker->engine->factor(worker, &worker->in[input], &worker->factor);
}

static void factor_and_invert(la_worker *worker, int32_t input, const la_matrix *inverse)
{
    factor(worker, input);
    if (worker->new_matrix)
        worker->engine->invert(worker, &worker->factor, inverse);
}

/* The triangle `from` with zeros above it. With lanes it is a copy already, and needs no `room`. */
static const la_matrix *with_zeros(la_worker *worker, const la_matrix *from, const la_matrix *room)
{
    if (worker->engine->lanes == 1) {
        worker->engine->copy(room, from);
        from = room;
    }
    worker->engine->clear_upper(from, false);
    return from;
}

/* The lower triangle of to = from + alpha a b^T. */
static void outer_lower(la_worker *worker, const la_matrix *to, const la_matrix *from, double alpha,
                        const la_matrix *a, const la_matrix *b)
{
    la_matrix b_transposed = la_transposed(b);
    worker->engine->multiply(worker,
                             &(la_product){to, from, alpha, a, &b_transposed, .lower = true});
}

static void subtract_mean(la_worker *worker, const la_matrix *to)
{
    worker->engine->copy(to, &worker->in[0]);
    worker->engine->add(to, -1, &worker->in[1]);
}

static void cholesky(la_worker *worker)
{
    factor(worker, 0);
}

static void triangular_solve(la_worker *worker)
{
    worker->engine->solve(worker, &worker->in[0], la_one_sweep(worker), &worker->in[1],
                          &worker->out[0]);
}

static void cholesky_solve(la_worker *worker)
{
    worker->engine->solve(worker, &worker->in[0], LA_BOTH, &worker->in[1], &worker->out[0]);
}

static void cholesky_inverse(la_worker *worker)
{
    worker->engine->invert(worker, &worker->in[0], &worker->out[0]);
}

static void spd_solve(la_worker *worker)
{
    factor(worker, 0);
    worker->engine->solve(worker, &worker->factor, LA_BOTH, &worker->in[1], &worker->out[0]);
}

static void spd_logdet(la_worker *worker)
{
    factor(worker, 0);
    worker->engine->log_determinant(&worker->out[0], &worker->factor);
}

static void mvn_logpdf(la_worker *worker)
{
    const la_engine *engine = worker->engine;
    const la_matrix *whitened = &worker->scratch[0];
    const la_matrix *log_determinant = &worker->scratch[1];
    factor(worker, COVARIANCE);
    if (worker->new_matrix)
        engine->log_determinant(log_determinant, &worker->factor);
    subtract_mean(worker, whitened);
    engine->solve(worker, &worker->factor, LA_FORWARD, whitened, whitened);
    engine->log_density(&worker->out[0], log_determinant, whitened);
    engine->mend_density(&worker->out[0], &worker->in[0], &worker->in[1]);
}

/* L^-T S L^-1, where S is symmetric, and its lower triangle is that of L^T G / 2. */
static void cholesky_grad(la_worker *worker)
{
    const la_engine *engine = worker->engine;
    const la_matrix *l = with_zeros(worker, &worker->in[0], &worker->scratch[0]);
    const la_matrix *cotangent = with_zeros(worker, &worker->in[1], &worker->scratch[1]);
    const la_matrix *grad = &worker->out[0];
    la_matrix l_transposed = la_transposed(l);
    la_matrix grad_transposed = la_transposed(grad);

    engine->multiply(worker, &(la_product){grad, NULL, 0.5, &l_transposed, cotangent, .lower = true,
                                           .a_is_upper = true});
    engine->mirror(grad);
    engine->solve(worker, l, LA_BACKWARD, &grad_transposed, &grad_transposed);
    engine->solve(worker, l, LA_BACKWARD | LA_LOWER_ONLY, grad, grad);
    engine->mirror(grad);
}

/* For X = M^-1 B, B's gradient is M^-T G, and M's is minus that times X^T. */
static void triangular_solve_grad(la_worker *worker)
{
    const la_matrix *x = &worker->in[1];
    const la_matrix *grad_l = &worker->out[0];
    const la_matrix *grad_b = &worker->out[1];
    worker->engine->solve(worker, &worker->in[0], worker->transposed ? LA_FORWARD : LA_BACKWARD,
                          &worker->in[2], grad_b);
    if (worker->transposed)
        outer_lower(worker, grad_l, NULL, -1, x, grad_b);
    else
        outer_lower(worker, grad_l, NULL, -1, grad_b, x);
    worker->engine->clear_upper(grad_l, worker->unit_diagonal);
}

/* B's gradient is A^-1 G, and L's is -X (L^-1 G)^T - A^-1 G (L^T X)^T. */
static void cholesky_solve_grad(la_worker *worker)
{
    const la_engine *engine = worker->engine;
    const la_matrix *l = with_zeros(worker, &worker->in[0], &worker->scratch[0]);
    const la_matrix *halfway = &worker->scratch[1];
    const la_matrix *x = &worker->in[1];
    const la_matrix *grad_l = &worker->out[0];
    const la_matrix *grad_b = &worker->out[1];
    la_matrix l_transposed = la_transposed(l);

    engine->solve(worker, l, LA_FORWARD, &worker->in[2], halfway);
    engine->solve(worker, l, LA_BACKWARD, halfway, grad_b);
    outer_lower(worker, grad_l, NULL, -1, x, halfway);
    engine->multiply(worker, &(la_product){halfway, NULL, 1, &l_transposed, x, .a_is_upper = true});
    outer_lower(worker, grad_l, grad_l, -1, grad_b, halfway);
    engine->clear_upper(grad_l, false);
}

/* -X (G + G^T) L^-T */
static void cholesky_inverse_grad(la_worker *worker)
{
    const la_engine *engine = worker->engine;
    const la_matrix *sum = &worker->scratch[0];
    la_matrix cotangent_transposed = la_transposed(&worker->in[2]);

    engine->copy(sum, &cotangent_transposed);
    engine->add(sum, 1, &worker->in[2]);
    engine->solve(worker, &worker->in[0], LA_FORWARD, sum, sum);
    outer_lower(worker, &worker->out[0], NULL, -1, &worker->in[1], sum);
    engine->clear_upper(&worker->out[0], false);
}

/* B's gradient is A^-1 G, and A's is the symmetric part of minus that times X^T. */
static void spd_solve_grad(la_worker *worker)
{
    const la_matrix *x = &worker->in[1];
    const la_matrix *grad_a = &worker->out[0];
    const la_matrix *grad_b = &worker->out[1];
    factor(worker, 0);
    worker->engine->solve(worker, &worker->factor, LA_BOTH, &worker->in[2], grad_b);
    outer_lower(worker, grad_a, NULL, -0.5, grad_b, x);
    outer_lower(worker, grad_a, grad_a, -0.5, x, grad_b);
    worker->engine->mirror(grad_a);
}

/* G A^-1 */
static void spd_logdet_grad(la_worker *worker)
{
    factor_and_invert(worker, 0, &worker->scratch[0]);
    worker->engine->scale(&worker->out[0], 1, &worker->in[1], &worker->scratch[0]);
}

/* With z = A^-1 (x - mean): -G z for x, G z for the mean, and -G (A^-1 - z z^T) / 2 for A. */
static void mvn_logpdf_grad(la_worker *worker)
{
    const la_engine *engine = worker->engine;
    const la_matrix *inverse = &worker->scratch[0];
    const la_matrix *z = &worker->scratch[1];
    const la_matrix *cotangent = &worker->in[3];
    const la_matrix *grad_covariance = &worker->out[COVARIANCE];
    la_matrix z_transposed = la_transposed(z);

    factor_and_invert(worker, COVARIANCE, inverse);
    subtract_mean(worker, z);
    engine->solve(worker, &worker->factor, LA_BOTH, z, z);
    engine->scale(&worker->out[0], -1, cotangent, z);
    engine->scale(&worker->out[1], 1, cotangent, z);
    engine->multiply(worker,
                     &(la_product){grad_covariance, inverse, -1, z, &z_transposed, .lower = false});
    engine->scale(grad_covariance, -0.5, cotangent, grad_covariance);
}

/* The same for the columns of Z, and for A the sum: (Z diag(G) Z^T - sum(G) A^-1) / 2. */
static void mvn_logpdf_grad_summed(la_worker *worker)
{
    const la_engine *engine = worker->engine;
    const la_matrix *inverse = &worker->scratch[0];
    const la_matrix *total = &worker->scratch[1];
    const la_matrix *cotangents = &worker->in[3];
    const la_matrix *z = &worker->out[0];
    const la_matrix *grad_mean = &worker->out[1];
    const la_matrix *grad_covariance = &worker->out[COVARIANCE];

    factor_and_invert(worker, COVARIANCE, inverse);
    subtract_mean(worker, z);
    engine->drop_columns(z, cotangents);
    engine->solve(worker, &worker->factor, LA_BOTH, z, z);
    engine->scale(grad_mean, 1, cotangents, z);
    engine->add_up(total, cotangents);
    engine->scale(grad_covariance, -0.5, total, inverse);
    outer_lower(worker, grad_covariance, grad_covariance, 0.5, grad_mean, z);
    engine->mirror(grad_covariance);
    engine->scale(z, -1, cotangents, z);
}

const la_recipe la_recipes[] = {
    {.op = "la.cholesky",
     .run = cholesky,
     .inputs = {LA_TRIANGLE},
     .outputs = {LA_TRIANGLE},
     .factors = true,
     .returns_factor = true},
    {.op = "la.cholesky_ex",
     .run = cholesky,
     .inputs = {LA_TRIANGLE},
     .outputs = {LA_TRIANGLE, LA_INFO},
     .factors = true,
     .returns_factor = true},
    {.op = "la.triangular_solve",
     .run = triangular_solve,
     .inputs = {LA_TRIANGLE, LA_COLUMNS},
     .outputs = {LA_COLUMNS},
     .sweeps = 1,
     .merges = true},
    {.op = "la.cholesky_solve",
     .run = cholesky_solve,
     .inputs = {LA_TRIANGLE, LA_COLUMNS},
     .outputs = {LA_COLUMNS},
     .sweeps = 2,
     .merges = true},
    {.op = "la.cholesky_inverse",
     .run = cholesky_inverse,
     .inputs = {LA_TRIANGLE},
     .outputs = {LA_SQUARE}},
    {.op = "la.spd_solve",
     .run = spd_solve,
     .inputs = {LA_TRIANGLE, LA_COLUMNS},
     .outputs = {LA_COLUMNS},
     .factors = true,
     .merges = true},
    {.op = "la.spd_logdet",
     .run = spd_logdet,
     .inputs = {LA_TRIANGLE},
     .outputs = {LA_NUMBER},
     .factors = true},
    {.op = "la.mvn_logpdf",
     .run = mvn_logpdf,
     .inputs = {LA_COLUMNS, LA_COLUMNS, LA_TRIANGLE},
     .outputs = {LA_NUMBER},
     .scratch = {LA_COLUMNS, LA_NUMBER},
     .matrix = COVARIANCE,
     .factors = true,
     .merges = true},

    {.op = "la.cholesky_grad",
     .run = cholesky_grad,
     .inputs = {LA_TRIANGLE, LA_TRIANGLE},
     .outputs = {LA_SQUARE},
     .scratch = {LA_SQUARE, LA_SQUARE},
     .is_gradient = true},
    {.op = "la.cholesky_ex_grad",
     .run = cholesky_grad,
     .inputs = {LA_TRIANGLE, LA_TRIANGLE},
     .outputs = {LA_SQUARE},
     .scratch = {LA_SQUARE, LA_SQUARE},
     .is_gradient = true},
    {.op = "la.triangular_solve_grad",
     .run = triangular_solve_grad,
     .inputs = {LA_TRIANGLE, LA_COLUMNS, LA_COLUMNS},
     .outputs = {LA_TRIANGLE, LA_COLUMNS},
     .is_gradient = true},
    {.op = "la.cholesky_solve_grad",
     .run = cholesky_solve_grad,
     .inputs = {LA_TRIANGLE, LA_COLUMNS, LA_COLUMNS},
     .outputs = {LA_TRIANGLE, LA_COLUMNS},
     .scratch = {LA_SQUARE, LA_COLUMNS},
     .is_gradient = true},
    {.op = "la.cholesky_inverse_grad",
     .run = cholesky_inverse_grad,
     .inputs = {LA_TRIANGLE, LA_SQUARE, LA_SQUARE},
     .outputs = {LA_TRIANGLE},
     .scratch = {LA_SQUARE},
     .is_gradient = true},
    {.op = "la.spd_solve_grad",
     .run = spd_solve_grad,
     .inputs = {LA_TRIANGLE, LA_COLUMNS, LA_COLUMNS},
     .outputs = {LA_SQUARE, LA_COLUMNS},
     .factors = true,
     .is_gradient = true},
    {.op = "la.spd_logdet_grad",
     .run = spd_logdet_grad,
     .inputs = {LA_TRIANGLE, LA_NUMBER},
     .outputs = {LA_SQUARE},
     .scratch = {LA_SQUARE},
     .factors = true,
     .is_gradient = true},
    {.op = "la.mvn_logpdf_grad",
     .run = mvn_logpdf_grad,
     .inputs = {LA_COLUMNS, LA_COLUMNS, LA_TRIANGLE, LA_NUMBER},
     .outputs = {LA_COLUMNS, LA_COLUMNS, LA_SQUARE},
     .scratch = {LA_SQUARE, LA_COLUMNS},
     .matrix = COVARIANCE,
     .factors = true,
     .is_gradient = true},
    {.op = "la.mvn_logpdf_grad_summed",
     .run = mvn_logpdf_grad_summed,
     .inputs = {LA_COLUMNS, LA_COLUMNS, LA_TRIANGLE, LA_NUMBER},
     .outputs = {LA_COLUMNS, LA_COLUMNS, LA_SQUARE},
     .scratch = {LA_SQUARE, LA_NUMBER},
     .matrix = COVARIANCE,
     .factors = true,
     .is_gradient = true,
     .sums_points = true},
    {.op = NULL},
};
