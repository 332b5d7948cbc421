/* The solves, the inverse and the fused ops, on every kernel, instruction set and dtype. */
#include "la_support.h"

#include <float.h>

typedef struct problem {
    int batch;
    int n;
    int k;
} problem;

/* Across lanes; one vector at a time; whole and ragged strips; strips abreast; panels. */
static const problem problems[] = {
    {1, 1, 1},  {19, 1, 2}, {19, 2, 1},  {1, 3, 2},    {19, 3, 3},  {19, 4, 4},  {19, 7, 5},
    {1, 8, 1},  {19, 9, 1}, {19, 16, 7}, {17, 22, 2},  {2, 2, 101}, {2, 6, 53},  {1, 13, 1},
    {1, 18, 2}, {1, 19, 9}, {2, 39, 1},  {1, 45, 3},   {1, 64, 24}, {1, 101, 1}, {1, 77, 67},
    {19, 3, 1}, {19, 8, 1}, {17, 23, 1}, {1, 10, 999},
};
static const problem large_problems[] = {{1, 397, 1}, {1, 397, 110}};

#define assert_accurate(residual, size)                                                            \
    do {                                                                                           \
        double measured = residual;                                                                \
        ck_assert_msg(measured < RESIDUAL_BOUND, "batch %d, n %d, k %d: residual %g",              \
                      (size).batch, (size).n, (size).k, measured);                                 \
    } while (0)

static tn_tensor *factor_of(tn_tensor *a, bool upper)
{
    return poisoned(result_of("la.cholesky", ARGS(TENSOR(a), FLAG(upper))), upper);
}

/* The worst residual of a x = b, or of x a = b, in a batch. */
static double solve_residual(matrix a, const tn_tensor *x, const tn_tensor *b, bool left_side)
{
    double worst = 0;
    for (a.item = 0; a.item < tn_tensor_view(x)->shape[0]; a.item++) {
        matrix solution = {.tensor = x, .item = a.item};
        matrix given = {.tensor = b, .item = a.item};
        worst = fmax(worst, left_side ? product_residual(a, solution, given)
                                      : product_residual(solution, a, given));
    }
    return worst;
}

static void check_triangular_solves(problem size, unsigned step)
{
    tn_tensor *a = random_definite(size.batch, size.n, 10, 3);
    tn_tensor *triangles[] = {poisoned(a, false), poisoned(a, true)};
    tn_tensor *sides[] = {random_tensor(SHAPE(size.batch, size.k, size.n)),
                          random_tensor(SHAPE(size.batch, size.n, size.k))};
    for (unsigned options = 0; options < 16; options += step) {
        bool upper = options & 1U;
        bool left_side = options & 8U;
        matrix system = {.tensor = a,
                         .part = upper ? UPPER : LOWER,
                         .transposed = options & 2U,
                         .unit_diagonal = options & 4U};
        tn_tensor *x =
            result_of("la.triangular_solve",
                      ARGS(TENSOR(triangles[upper]), TENSOR(sides[left_side]), FLAG(upper),
                           FLAG(system.transposed), FLAG(system.unit_diagonal), FLAG(left_side)));
        assert_accurate(solve_residual(system, x, sides[left_side], left_side), size);
    }
}

START_TEST(triangular_solve_honours_every_option)
{
    use_variant(_i, 1);
    for (int index = 0; index < LENGTH(problems); index++)
        check_triangular_solves(problems[index], 1);
    for (int index = 0; index < LENGTH(large_problems); index++)
        check_triangular_solves(large_problems[index], 3);
}
END_TEST

static void check_definite_solves(problem size, double condition, double scale)
{
    tn_tensor *a = random_definite(size.batch, size.n, condition, scale);
    tn_tensor *b = random_tensor(SHAPE(size.batch, size.n, size.k));
    tn_tensor *identity = make_tensor(dtype, SHAPE(size.batch, size.n, size.n), NULL);
    for (int line = 0; line < size.batch * size.n; line++)
        set(identity, line * size.n + line % size.n, 1);

    matrix system = {.tensor = a};
    tn_tensor *x = result_of("la.spd_solve", ARGS(TENSOR(poisoned(a, false)), TENSOR(b)));
    assert_accurate(solve_residual(system, x, b, true), size);
    for (int upper = 0; upper < 2; upper++) {
        tn_tensor *factor = factor_of(a, upper);
        x = result_of("la.cholesky_solve", ARGS(TENSOR(factor), TENSOR(b), FLAG(upper)));
        assert_accurate(solve_residual(system, x, b, true), size);
        x = result_of("la.cholesky_inverse", ARGS(TENSOR(factor), FLAG(upper)));
        assert_accurate(solve_residual(system, x, identity, true), size);
    }
}

START_TEST(definite_systems_are_solved_and_inverted)
{
    use_variant(_i, 1);
    double small = (is_single() ? FLT_MIN : DBL_MIN) / epsilon();
    for (int index = 0; index < LENGTH(problems); index++) {
        check_definite_solves(problems[index], 2, index % 2 ? small : 1 / small);
        check_definite_solves(problems[index], 0.1 / epsilon(), 1);
    }
    for (int index = 0; index < LENGTH(large_problems); index++)
        check_definite_solves(large_problems[index], sqrt(0.1 / epsilon()), 1);
}
END_TEST

/* random_definite's eigenvalues have the geometric mean scale / sqrt(condition). */
static double known_log_determinant(int n, double condition, double scale)
{
    return n * log(scale) - (n > 1 ? n * log(condition) / 2 : 0);
}

START_TEST(log_determinants_neither_overflow_nor_underflow)
{
    use_variant(_i, 1);
    double huge = is_single() ? 1e30 : 1e290;
    const double scales[] = {1, huge, 1 / huge};
    for (int index = 0; index < LENGTH(problems) * 3; index++) {
        problem size = problems[index / 3];
        tn_tensor *a = poisoned(random_definite(size.batch, size.n, 9, scales[index % 3]), false);
        tn_tensor *result = result_of("la.spd_logdet", ARGS(TENSOR(a)));
        double expected = known_log_determinant(size.n, 9, scales[index % 3]);
        ck_assert_uint_eq(tn_tensor_view(result)->dtype, tn_dtype_real(dtype));
        for (int item = 0; item < size.batch; item++)
            ck_assert_double_eq_tol(creal(get(result, item)), expected,
                                    30 * epsilon() * (size.n + fabs(expected)));
    }
}
END_TEST

/* With x = mean + A z, the quadratic form is z . A z. */
START_TEST(log_densities_follow_the_formula)
{
    use_variant(_i, 1);
    for (int index = 0; index < LENGTH(problems); index++) {
        int batch = problems[index].batch;
        int n = problems[index].n;
        tn_tensor *a = random_definite(batch, n, 9, 2);
        tn_tensor *z = random_tensor(SHAPE(batch, n));
        tn_tensor *mean = random_tensor(SHAPE(batch, n));
        tn_tensor *x = converted(mean, dtype);
        tn_tensor *expected = make_tensor(TN_F64, SHAPE(batch), NULL);
        for (int item = 0; item < batch; item++) {
            number sum = n * log(2 * M_PI) + known_log_determinant(n, 9, 2);
            for (int line = item * n; line < (item + 1) * n; line++) {
                number offset = 0;
                for (int k = 0; k < n; k++)
                    offset += get(a, line * n + k) * get(z, item * n + k);
                set(x, line, get(mean, line) + offset);
                sum += get(z, line) * offset;
            }
            set(expected, item, -sum / 2);
        }
        tn_tensor *result =
            result_of("la.mvn_logpdf", ARGS(TENSOR(x), TENSOR(mean), TENSOR(poisoned(a, false))));
        ck_assert_double_lt(relative_difference(result, expected), 30 * epsilon());
    }
}
END_TEST

/* Each kind of point comes in turn, and is far or NaN in the element that its place decides. */
static void check_distant_points(int n, int count, bool shares_mean, bool shares_covariance)
{
    enum { NEAR, FAR, FAR_MEAN, OVERFLOWS, NOT_A_NUMBER, FAR_AND_NAN, BOTH_FAR, KINDS };
    tn_tensor *x = random_tensor(SHAPE(count, n));
    tn_tensor *mean = random_tensor(SHAPE(shares_mean ? 1 : count, n));
    tn_tensor *cov = random_definite(shares_covariance ? 1 : count, n, 2, 1e-4);
    int kinds[300];
    for (int item = 0; item < count; item++) {
        int kind = (item + 1) % KINDS;
        kinds[item] = kind = shares_mean && (kind == FAR_MEAN || kind == BOTH_FAR) ? NEAR : kind;
        int at = item * n + item / KINDS % (n - 1);
        if (kind == FAR || kind == FAR_AND_NAN || kind == BOTH_FAR)
            set(x, at, INFINITY);
        if (kind == FAR_MEAN || kind == BOTH_FAR)
            set(mean, at, INFINITY);
        if (kind == OVERFLOWS)
            set(x, at, is_single() ? -3e38 : -1e308);
        if (kind == NOT_A_NUMBER || kind == FAR_AND_NAN)
            set(x, item * n + n - 1, NAN);
    }
    tn_tensor *result = result_of("la.mvn_logpdf", ARGS(TENSOR(x), TENSOR(mean), TENSOR(cov)));
    for (int item = 0; item < count; item++) {
        double density = creal(get(result, item));
        ck_assert_msg(kinds[item] == NEAR           ? isfinite(density)
                      : kinds[item] >= NOT_A_NUMBER ? isnan(density)
                                                    : density == -INFINITY,
                      "n %d, item %d of %d is %g", n, item, count, density);
    }
}

START_TEST(an_infinitely_distant_point_has_no_density)
{
    static const int sizes[][2] = {{2, 1}, {5, 1}, {3, 40}, {9, 300}, {70, 15}};
    use_variant(_i, 1);
    for (int index = 0; index < LENGTH(sizes); index++)
        for (int shared = 0; shared < 3; shared++)
            check_distant_points(sizes[index][0], sizes[index][1], shared > 1, shared > 0);
}
END_TEST

START_TEST(failures_name_the_first_matrix_and_the_place)
{
    static const char singular[] = "matrix [5] is singular (diagonal element 3 is zero)";
    static const char indefinite[] = "matrix [5] is not positive definite (leading minor 3)";
    use_variant(_i, 1);
    for (int n = 4; n < 100; n += 66) {
        tn_tensor *a = random_definite(19, n, 2, 1);
        tn_tensor *b = random_tensor(SHAPE(n, 1));
        tn_tensor *x = NULL;
        set(a, (5 * n + 2) * n + 2, 0);
        set(a, (5 * n + 3) * n + 3, 0);
        set(a, 17 * n * n, 0);
        assert_fails(call_op("la.triangular_solve", ARGS(TENSOR(a), TENSOR(b)), &x, 1),
                     TN_LINALG_ERROR, singular);
        assert_fails(call_op("la.cholesky_solve", ARGS(TENSOR(a), TENSOR(b)), &x, 1),
                     TN_LINALG_ERROR, singular);
        assert_fails(call_op("la.cholesky_inverse", ARGS(TENSOR(a)), &x, 1), TN_LINALG_ERROR,
                     singular);
        assert_fails(call_op("la.spd_solve", ARGS(TENSOR(a), TENSOR(b)), &x, 1), TN_LINALG_ERROR,
                     indefinite);
        assert_fails(call_op("la.spd_logdet", ARGS(TENSOR(a)), &x, 1), TN_LINALG_ERROR, indefinite);
        result_of("la.triangular_solve",
                  ARGS(TENSOR(a), TENSOR(b), FLAG(false), FLAG(false), FLAG(true)));
    }
}
END_TEST

START_TEST(a_subnormal_diagonal_does_not_overflow)
{
    use_variant(_i, 1);
    double tiny = is_single() ? 0x1p-140 : 0x1p-1060;
    for (int index = 0; index < LENGTH(problems) * 2; index++) {
        problem size = problems[index / 2];
        tn_tensor *a = make_tensor(dtype, SHAPE(size.batch, size.n, size.n), NULL);
        tn_tensor *b = make_tensor(dtype, SHAPE(size.batch, size.n, size.k), NULL);
        tn_tensor *expected = converted(b, dtype);
        for (int line = 0; line < size.batch * size.n; line++)
            set(a, line * size.n + line % size.n, tiny);
        for (int64_t at = count_of(b) - 1; at >= 0; at--) {
            set(b, at, (double)(at % 5) * tiny);
            set(expected, at, (double)(at % 5));
        }
        tn_tensor *x =
            result_of("la.triangular_solve", ARGS(TENSOR(a), TENSOR(b), FLAG(index % 2)));
        ck_assert(relative_difference(x, expected) == 0);
    }
}
END_TEST

START_TEST(a_complex_solve_keeps_the_imaginary_part)
{
    use_variant(_i, 1);
    tn_tensor *a = tensor_of(SHAPE(1, 1), NUMBERS(2));
    tn_tensor *b = tensor_of(SHAPE(1, 1), NUMBERS(2 * I));
    ck_assert(get(result_of("la.triangular_solve", ARGS(TENSOR(a), TENSOR(b))), 0) == I);
}
END_TEST

START_TEST(the_side_decides_which_dimension_must_match)
{
    tn_tensor *a = make_tensor(TN_F64, SHAPE(3, 3), NULL);
    tn_tensor *wide = make_tensor(TN_F64, SHAPE(2, 3), NULL);
    tn_tensor *tall = make_tensor(TN_F64, SHAPE(3, 2), NULL);
    tn_tensor *x = NULL;
    assert_fails(call_op("la.triangular_solve", ARGS(TENSOR(a), TENSOR(wide)), &x, 1), TN_INVALID,
                 "'b' must have 3 rows, as 'a' has, but has 2");
    assert_fails(
        call_op("la.triangular_solve",
                ARGS(TENSOR(a), TENSOR(tall), FLAG(false), FLAG(false), FLAG(false), FLAG(false)),
                &x, 1),
        TN_INVALID, "'b' must have 3 columns, as 'a' has, but has 2");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_infinitely_distant_point_has_no_density, 0, REAL_VARIANTS);
    tcase_add_loop_test(tests, triangular_solve_honours_every_option, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, definite_systems_are_solved_and_inverted, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, log_determinants_neither_overflow_nor_underflow, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, log_densities_follow_the_formula, 0, REAL_VARIANTS);
    tcase_add_loop_test(tests, failures_name_the_first_matrix_and_the_place, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, a_subnormal_diagonal_does_not_overflow, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, a_complex_solve_keeps_the_imaginary_part, REAL_VARIANTS,
                        ALL_VARIANTS);
    tcase_add_test(tests, the_side_decides_which_dimension_must_match);
}
