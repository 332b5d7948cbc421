/* The schemas, documentation and shape checks of the `la` ops. */
#include "ops.h"

#include "samples.h"

#define ANY_FLOAT " where T in (f32, f64, c64, c128)"
#define REAL " where T in (f32, f64)"
#define SOLVE_OPTIONS                                                                              \
    "bool upper = false, bool transpose_a = false, bool unit_diagonal = false, "                   \
    "bool left_side = true"

/* Which dimension of `b` must be `n` depends on an attribute, which no pattern can say. */
static tn_status check_side(tn_call *call)
{
    bool left_side = call->attrs[3].i;
    int64_t order = call->dims[0];
    int64_t matching = call->dims[left_side ? 1 : 2];
    if (order == TN_UNKNOWN_DIM || matching == TN_UNKNOWN_DIM || order == matching)
        return TN_OK;
    return tn_fail(call, TN_INVALID, "'b' must have %lld %s, as 'a' has, but has %lld",
                   (long long)order, left_side ? "rows" : "columns", (long long)matching);
}

static void add_factorizations(tn_registrar *registrar)
{
    TN_ADD_OP(registrar,
              .schema = "la.cholesky(T[..., n, n] a, bool upper = false) -> T[..., n, n]" ANY_FLOAT,
              .doc = "The Cholesky factor of each matrix: lower L with a = L L^H, or upper U with "
                     "a = U^H U. Reads only the triangle that it returns, and zeroes the other. "
                     "Fails on a matrix that is not positive definite.",
              .flags = TN_OP_CHECKS, .grad = "la.cholesky_grad", .sample = la_sample_first);
    TN_ADD_OP(registrar,
              .schema = "la.cholesky_ex(T[..., n, n] a, bool upper = false) "
                        "-> (T[..., n, n] factor, i32[...] info)" ANY_FLOAT,
              .doc = "Like cholesky, but never fails for values. `info` is 0, or the order of the "
                     "first leading minor that is not positive, in which case that factor is NaN.",
              .grad = "la.cholesky_ex_grad", .sample = la_sample_first);
}

static void add_solves(tn_registrar *registrar)
{
    TN_ADD_OP(registrar,
              .schema = "la.triangular_solve(T[..., n, n] a, T[..., r, c] b, " SOLVE_OPTIONS
                        ") -> T[..., r, c]" ANY_FLOAT,
              .doc = "Solves a x = b, or x a = b without `left_side`, reading one triangle of `a`. "
                     "`transpose_a` does not conjugate. Fails on a zero on the diagonal.",
              .flags = TN_OP_CHECKS, .infer = check_side, .grad = "la.triangular_solve_grad",
              .sample = la_sample_triangular_solve);
    TN_ADD_OP(registrar,
              .schema = "la.cholesky_solve(T[..., n, n] factor, T[..., n, k] b, "
                        "bool upper = false) -> T[..., n, k]" ANY_FLOAT,
              .doc = "Solves a x = b, given the Cholesky factor of a. Reads one triangle, and "
                     "fails on a zero on its diagonal.",
              .flags = TN_OP_CHECKS, .grad = "la.cholesky_solve_grad", .sample = la_sample_first);
    TN_ADD_OP(registrar,
              .schema = "la.cholesky_inverse(T[..., n, n] factor, bool upper = false) "
                        "-> T[..., n, n]" ANY_FLOAT,
              .doc = "The whole inverse of a matrix, given its Cholesky factor. Reads one "
                     "triangle, and fails on a zero on its diagonal.",
              .flags = TN_OP_CHECKS, .grad = "la.cholesky_inverse_grad", .sample = la_sample_first);
}

static void add_fused_ops(tn_registrar *registrar)
{
    TN_ADD_OP(registrar,
              .schema = "la.spd_solve(T[..., n, n] a, T[..., n, k] b) -> T[..., n, k]" ANY_FLOAT,
              .doc = "Solves a x = b for a positive definite `a`, of which it reads the lower "
                     "triangle. Fails as cholesky does.",
              .flags = TN_OP_CHECKS, .grad = "la.spd_solve_grad", .sample = la_sample_first);
    TN_ADD_OP(registrar, .schema = "la.spd_logdet(T[..., n, n] a) -> real(T)[...]" ANY_FLOAT,
              .doc = "The logarithm of the determinant of a positive definite matrix, of which it "
                     "reads the lower triangle. Fails as cholesky does.",
              .flags = TN_OP_CHECKS, .grad = "la.spd_logdet_grad", .sample = la_sample_first);
    TN_ADD_OP(registrar,
              .schema =
                  "la.mvn_logpdf(T[..., n] x, T[..., n] mean, T[..., n, n] cov) -> T[...]" REAL,
              .doc = "The log density of the multivariate normal distribution at `x`. Reads the "
                     "lower triangle of `cov`, and fails as cholesky does.",
              .flags = TN_OP_CHECKS, .grad = "la.mvn_logpdf_grad", .sample = la_sample_covariance);
}

static void add_gradients(tn_registrar *registrar)
{
    TN_ADD_OP(registrar,
              .schema = "la.cholesky_grad(T[..., n, n] out, T[..., n, n] grad_out, "
                        "bool upper = false) -> (T[..., n, n] grad_a)" REAL,
              .doc = "The gradient of cholesky, as a symmetric matrix.", .sample = la_sample_first);
    TN_ADD_OP(registrar,
              .schema = "la.cholesky_ex_grad(T[..., n, n] factor, T[..., n, n] grad_factor, "
                        "bool upper = false) -> (T[..., n, n] grad_a)" REAL,
              .doc = "The gradient of cholesky_ex, as a symmetric matrix.",
              .sample = la_sample_first);
    TN_ADD_OP(registrar,
              .schema = "la.triangular_solve_grad(T[..., n, n] a, T[..., r, c] out, "
                        "T[..., r, c] grad_out, " SOLVE_OPTIONS
                        ") -> (T[..., n, n] grad_a, T[..., r, c] grad_b)" REAL,
              .doc = "The gradients of triangular_solve. `grad_a` is zero where `a` is not read.",
              .infer = check_side, .sample = la_sample_triangular_solve);
    TN_ADD_OP(registrar,
              .schema = "la.cholesky_solve_grad(T[..., n, n] factor, T[..., n, k] out, "
                        "T[..., n, k] grad_out, bool upper = false) "
                        "-> (T[..., n, n] grad_factor, T[..., n, k] grad_b)" REAL,
              .doc = "The gradients of cholesky_solve. `grad_factor` is triangular.",
              .sample = la_sample_first);
    TN_ADD_OP(registrar,
              .schema = "la.cholesky_inverse_grad(T[..., n, n] factor, T[..., n, n] out, "
                        "T[..., n, n] grad_out, bool upper = false) "
                        "-> (T[..., n, n] grad_factor)" REAL,
              .doc = "The gradient of cholesky_inverse, which is triangular.",
              .sample = la_sample_first);
    TN_ADD_OP(registrar,
              .schema = "la.spd_solve_grad(T[..., n, n] a, T[..., n, k] out, "
                        "T[..., n, k] grad_out) -> (T[..., n, n] grad_a, T[..., n, k] grad_b)" REAL,
              .doc = "The gradients of spd_solve. `grad_a` is symmetric.",
              .sample = la_sample_first);
    TN_ADD_OP(registrar,
              .schema = "la.spd_logdet_grad(T[..., n, n] a, T[...] grad_out) "
                        "-> (T[..., n, n] grad_a)" REAL,
              .doc = "The gradient of spd_logdet, as a symmetric matrix.",
              .sample = la_sample_first);
    TN_ADD_OP(registrar,
              .schema = "la.mvn_logpdf_grad(T[..., n] x, T[..., n] mean, T[..., n, n] cov, "
                        "T[...] grad_out) "
                        "-> (T[..., n] grad_x, T[..., n] grad_mean, T[..., n, n] grad_cov)" REAL,
              .doc = "The gradients of mvn_logpdf. `grad_cov` is symmetric.",
              .sample = la_sample_covariance);
    TN_ADD_OP(registrar,
              .schema = "la.mvn_logpdf_grad_summed(T[..., m, n] x, T[..., m, n] mean, "
                        "T[..., n, n] cov, T[..., m] grad_out) -> (T[..., m, n] grad_x, "
                        "T[..., m, n] grad_mean, T[..., n, n] grad_cov)" REAL,
              .doc = "The gradients of mvn_logpdf at m points that share a covariance. `grad_cov` "
                     "is their sum.",
              .sample = la_sample_covariance);
}

void la_add_ops(tn_registrar *registrar)
{
    TN_ADD_DIALECT(registrar, .name = "la",
                   .doc = "Batched Cholesky factorization, and the solves that build on it.");
    add_gradients(registrar);
    add_factorizations(registrar);
    add_solves(registrar);
    add_fused_ops(registrar);
}
