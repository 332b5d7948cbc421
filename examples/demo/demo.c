/* The program behind `./dev demo`: a C host that loads its plugins from a config file, factors a
 * batch that no cache holds in several ways, checks the factors, and compares each way's speed with
 * that of copying the batch. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tenon/host.h>
#include <time.h>

enum { BATCH = 200000, N = 8, REPEATS = 5, RESIDUAL_LIMIT = 30 };

typedef double matrix[N][N];

typedef struct way {
    const char *kernel;
    const char *isa; /**< The widest instruction set that it may use; empty for the CPU's best. */
} way;

static const way ways[] = {{"simd", ""}, {"simd", "avx2"}, {"simd", "generic"}, {"lapack", ""}};

enum { WAYS = sizeof ways / sizeof ways[0] };

typedef struct outcome {
    double seconds;
    double residual;
} outcome;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Symmetric, and positive definite because the diagonal dominates. */
static void fill(matrix a, unsigned short random[3])
{
    for (int row = 0; row < N; row++) {
        for (int column = 0; column < row; column++)
            a[row][column] = a[column][row] = 2 * erand48(random) - 1;
        a[row][row] = N + erand48(random);
    }
}

/* Unlike fmax, it keeps a NaN. */
static double worse(double one, double other)
{
    return one > other || isnan(one) ? one : other;
}

/* LAPACK's own test: |L L' - A| / (n |A| epsilon), in the 1-norm. */
static double residual(matrix a, matrix l)
{
    double norm = 0;
    double error_norm = 0;
    for (int column = 0; column < N; column++) {
        double sum = 0;
        double error_sum = 0;
        for (int row = 0; row < N; row++) {
            double product = 0;
            for (int k = 0; k < N; k++)
                product += l[row][k] * l[column][k];
            sum += fabs(a[row][column]);
            error_sum += fabs(product - a[row][column]);
        }
        norm = worse(norm, sum);
        error_norm = worse(error_norm, error_sum);
    }
    return error_norm / (N * norm * DBL_EPSILON / 2);
}

static tn_status time_calls(tn_context *context, const tn_op *op, tn_tensor *batch, outcome *out,
                            tn_error *error)
{
    *out = (outcome){.seconds = INFINITY};
    tn_arg args[] = {tn_arg_tensor(batch)};
    tn_tensor *factors = NULL;
    for (int i = 0; i < REPEATS; i++) {
        tn_tensor_release(factors);
        factors = NULL;
        double start = now();
        tn_status status = tn_op_call(context, op, args, 1, &factors, 1, error);
        if (status != TN_OK)
            return status;
        out->seconds = fmin(out->seconds, now() - start);
    }
    matrix *a = tn_tensor_view(batch)->data;
    matrix *l = tn_tensor_view(factors)->data;
    for (int i = 0; i < BATCH; i++)
        out->residual = worse(out->residual, residual(a[i], l[i]));
    tn_tensor_release(factors);
    return TN_OK;
}

static tn_status try_way(const char *config, way how, tn_tensor *batch, outcome *out,
                         tn_error *error)
{
    tn_runtime_options loading = {sizeof loading, TN_RUNTIME_NO_BUNDLED, .config = config};
    tn_context_options running = {.size = sizeof running, .threads = 1, .kernel = how.kernel};
    tn_runtime *runtime = NULL;
    tn_context *context = NULL;
    const tn_op *op;
    setenv("TENON_ISA", how.isa, 1);
    tn_status status = tn_runtime_create(&loading, &runtime, error);
    if (status == TN_OK)
        status = tn_runtime_get_op(runtime, "la.cholesky", &op, error);
    if (status == TN_OK)
        status = tn_context_create(runtime, &running, &context, error);
    if (status == TN_OK)
        status = time_calls(context, op, batch, out, error);
    tn_context_release(context);
    tn_runtime_release(runtime);
    return status;
}

static tn_status time_copy(const tn_tensor *batch, double *out_seconds, tn_error *error)
{
    const tn_view *view = tn_tensor_view(batch);
    tn_tensor *copy;
    tn_status status = tn_tensor_create(NULL, view->dtype, view->rank, view->shape, &copy, error);
    *out_seconds = INFINITY;
    for (int i = 0; i < REPEATS && status == TN_OK; i++) {
        double start = now();
        memcpy(tn_tensor_view(copy)->data, view->data, BATCH * sizeof(matrix));
        *out_seconds = fmin(*out_seconds, now() - start);
    }
    tn_tensor_release(copy);
    return status;
}

static tn_status compare(const char *config, outcome outcomes[WAYS], tn_error *error)
{
    tn_tensor *batch;
    tn_status status = tn_tensor_create(NULL, TN_F64, 3, (int64_t[]){BATCH, N, N}, &batch, error);
    if (status != TN_OK)
        return status;
    matrix *a = tn_tensor_view(batch)->data;
    unsigned short random[3] = {1, 2, 3};
    for (int i = 0; i < BATCH; i++)
        fill(a[i], random);

    double copy;
    status = time_copy(batch, &copy, error);
    printf("Factoring %d matrices of %d x %d in f64, on one thread.\n", BATCH, N, N);
    printf("Copying their %zu MB takes %.2f ms.\n\n", BATCH * sizeof(matrix) / 1000000, copy * 1e3);
    printf("%-8s %-9s %11s %13s %8s %16s\n", "kernel", "vectors", "batch", "each", "copies",
           "worst residual");
    for (int i = 0; i < WAYS && status == TN_OK; i++) {
        status = try_way(config, ways[i], batch, &outcomes[i], error);
        double seconds = outcomes[i].seconds;
        if (status == TN_OK)
            printf("%-8s %-9s %8.2f ms %10.1f ns %8.2f %16.2f\n", ways[i].kernel,
                   *ways[i].isa ? ways[i].isa : "default", seconds * 1e3, seconds * 1e9 / BATCH,
                   seconds / copy, outcomes[i].residual);
    }
    tn_tensor_release(batch);
    return status;
}

int main(int count, char **words)
{
    if (count != 2) {
        fputs("usage: demo CONFIG\n", stderr);
        return 2;
    }
    printf("Tenon %s, with the plugins of %s.\n", tn_version(), words[1]);
    tn_error error;
    outcome outcomes[WAYS] = {0};
    if (compare(words[1], outcomes, &error) != TN_OK) {
        fprintf(stderr, "demo: %s\n", error.message);
        return 1;
    }
    for (int i = 0; i < WAYS; i++) {
        if (!(outcomes[i].residual < RESIDUAL_LIMIT)) {
            fprintf(stderr, "demo: a residual is not below %d\n", RESIDUAL_LIMIT);
            return 1;
        }
    }
    printf(
        "\nEvery residual is below LAPACK's limit of %d. simd is %.1f times as fast as lapack.\n",
        RESIDUAL_LIMIT, outcomes[WAYS - 1].seconds / outcomes[0].seconds);
    return 0;
}
