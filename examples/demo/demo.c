/* The program behind `./dev demo`: a C host that loads its plugins from a config file, factors a
 * large batch on two kernels, checks the factors, and compares the kernels' speed. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tenon/host.h>
#include <time.h>

enum { BATCH = 50000, N = 8, REPEATS = 10, RESIDUAL_LIMIT = 30 };

typedef double matrix[N][N];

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

static tn_status try_kernel(tn_runtime *runtime, const char *kernel, tn_tensor *batch, outcome *out,
                            tn_error *error)
{
    const tn_op *op;
    tn_status status = tn_runtime_get_op(runtime, "la.cholesky", &op, error);
    if (status != TN_OK)
        return status;
    tn_context_options options = {.size = sizeof options, .threads = 1, .kernel = kernel};
    tn_context *context;
    status = tn_context_create(runtime, &options, &context, error);
    if (status == TN_OK)
        status = time_calls(context, op, batch, out, error);
    tn_context_release(context);
    if (status == TN_OK)
        printf("%-8s %8.2f ms %10.1f ns %16.2f\n", kernel, out->seconds * 1e3,
               out->seconds * 1e9 / BATCH, out->residual);
    return status;
}

static tn_status compare(tn_runtime *runtime, outcome *simd, outcome *lapack, tn_error *error)
{
    tn_tensor *batch;
    tn_status status = tn_tensor_create(NULL, TN_F64, 3, (int64_t[]){BATCH, N, N}, &batch, error);
    if (status != TN_OK)
        return status;
    matrix *a = tn_tensor_view(batch)->data;
    unsigned short random[3] = {1, 2, 3};
    for (int i = 0; i < BATCH; i++)
        fill(a[i], random);

    printf("Factoring %d matrices of %d x %d in f64, on one thread.\n\n", BATCH, N, N);
    printf("%-8s %11s %13s %16s\n", "kernel", "batch", "each", "worst residual");
    status = try_kernel(runtime, "simd", batch, simd, error);
    if (status == TN_OK)
        status = try_kernel(runtime, "lapack", batch, lapack, error);
    tn_tensor_release(batch);
    return status;
}

int main(int count, char **words)
{
    if (count != 2) {
        fputs("usage: demo CONFIG\n", stderr);
        return 2;
    }
    tn_runtime_options options = {
        .size = sizeof options,
        .flags = TN_RUNTIME_NO_BUNDLED,
        .config = words[1],
    };
    tn_error error;
    tn_runtime *runtime;
    outcome simd;
    outcome lapack;
    tn_status status = tn_runtime_create(&options, &runtime, &error);
    if (status == TN_OK) {
        printf("Tenon %s loaded its plugins from %s.\n", tn_version(), options.config);
        status = compare(runtime, &simd, &lapack, &error);
    }
    tn_runtime_release(runtime);
    if (status != TN_OK) {
        fprintf(stderr, "demo: %s\n", error.message);
        return 1;
    }
    if (!(worse(simd.residual, lapack.residual) < RESIDUAL_LIMIT)) {
        fprintf(stderr, "demo: a residual is not below %d\n", RESIDUAL_LIMIT);
        return 1;
    }
    printf("\nEvery residual is below LAPACK's limit of %d. simd is %.1f times as fast as the "
           "kernel `lapack`,\nwhich is Tenon's own, for one matrix at a time.\n",
           RESIDUAL_LIMIT, lapack.seconds / simd.seconds);
    return 0;
}
