/* la.cholesky and la.cholesky_ex, on every kernel, instruction set and dtype. */
#include "la_support.h"

#include <float.h>
#include <stdio.h>

/* One item, and enough to fill the widest vectors and leave some over. */
static const int64_t batches[] = {1, 19};

/* Each way of factoring, and each way in which an order can be ragged. */
static const int64_t orders[] = {1, 2, 3, 5, 8, 10, 16, 23, 33, 50};

/* Filled with NaN, to show an element that the kernel leaves unwritten. */
static tn_tensor *dirty_like(const tn_tensor *a)
{
    const tn_view *view = tn_tensor_view(a);
    tn_tensor *result = make_tensor(dtype, view->rank, view->shape, NULL);
    memset(tn_tensor_view(result)->data, 0xFF, (size_t)(count_of(a) * tn_dtype_size(dtype)));
    return result;
}

static tn_tensor *cholesky(tn_tensor *a, bool upper)
{
    tn_tensor *factor = dirty_like(a);
    assert_ok(call_op("la.cholesky", ARGS(TENSOR(a), FLAG(upper)), &factor, 1));
    return factor;
}

static bool is_a_factor(const tn_tensor *factor, bool upper)
{
    int64_t n = tn_tensor_view(factor)->shape[1];
    for (int64_t line = count_of(factor) / n - 1; line >= 0; line--) {
        int64_t row = line % n;
        number pivot = get(factor, line * n + row);
        if (!(creal(pivot) > 0) || cimag(pivot) != 0)
            return false;
        for (int64_t column = upper ? 0 : row + 1; column < (upper ? row : n); column++)
            if (get(factor, line * n + column) != 0)
                return false;
    }
    return true;
}

static void assert_factors(const tn_tensor *a)
{
    const int64_t *shape = tn_tensor_view(a)->shape;
    for (int upper = 0; upper < 2; upper++) {
        tn_tensor *factor = cholesky(poisoned(a, upper), upper);
        double residual = factor_residual(a, factor, upper);
        ck_assert_msg(residual < RESIDUAL_BOUND && is_a_factor(factor, upper),
                      "batch %d, n %d, upper %d: residual %g", (int)shape[0], (int)shape[1], upper,
                      residual);
    }
}

/* Asserts that `item` alone fails, at `minor`, and that the others are factored. */
static void assert_indefinite(tn_tensor *a, int64_t item, int64_t minor)
{
    int64_t batch = tn_tensor_view(a)->shape[0];
    int64_t n = tn_tensor_view(a)->shape[1];
    char message[100];
    snprintf(message, sizeof message, "matrix [%d] is not positive definite (leading minor %d)",
             (int)item, (int)minor);
    for (int upper = 0; upper < 2; upper++) {
        tn_tensor *results[2] = {NULL};
        assert_fails(call_op("la.cholesky", ARGS(TENSOR(a), FLAG(upper)), results, 1),
                     TN_LINALG_ERROR, message);
        assert_ok(call_op("la.cholesky_ex", ARGS(TENSOR(a), FLAG(upper)), results, 2));
        bool right = true;
        for (int64_t index = 0; index < batch; index++)
            right &= get(results[1], index) == (index == item ? minor : 0);
        for (int64_t index = 0; index < batch * n * n; index++)
            right &= !isnan(creal(get(results[0], index))) == (index / (n * n) != item);
        ck_assert_msg(right, "batch %d, n %d, upper %d", (int)batch, (int)n, upper);
        if (item > 0)
            ck_assert(factor_residual(view_of(a, 0, SHAPE(item, n, n), NULL), results[0], upper) <
                      RESIDUAL_BOUND);
    }
}

START_TEST(every_small_order_is_factored)
{
    use_variant(_i, 1);
    for (int64_t n = 1; n <= 66; n++) {
        assert_factors(random_definite(1, n, 100, 1));
        if (_i < SIMD_VARIANTS && n <= 50)
            assert_factors(random_definite(n <= 26 ? 19 : 16, n, 100, 1));
    }
    assert_factors(random_definite(401, 3, 100, 1));
}
END_TEST

START_TEST(large_matrices_are_as_accurate_as_the_lapack_kernel_makes_them)
{
    static const int64_t large_orders[] = {127, 256, 385, 601};
    use_variant(_i, 1);
    for (int index = 0; index < LENGTH(large_orders); index++) {
        tn_tensor *a = random_definite(1, large_orders[index], index % 2 ? 2 : 1000, 1);
        use_kernel("lapack", 1);
        double reference = factor_residual(a, cholesky(a, false), false);
        use_kernel("simd", 1);
        for (int upper = 0; upper < 2; upper++) {
            tn_tensor *factor = cholesky(poisoned(a, upper), upper);
            ck_assert(is_a_factor(factor, upper));
            ck_assert_double_lt(factor_residual(a, factor, upper), 4 * reference);
        }
    }
}
END_TEST

START_TEST(lapacks_matrix_types_are_factored)
{
    use_variant(_i, 1);
    double small = 0.25 * (is_single() ? FLT_MIN : DBL_MIN) / epsilon();
    const double types[][2] = {
        {2, 1}, {sqrt(0.1 / epsilon()), 1}, {0.1 / epsilon(), 1}, {2, small}, {2, 1 / small}};
    for (int index = 0; index < LENGTH(orders) * 2; index++) {
        int64_t n = orders[index / 2];
        int64_t batch = batches[index % 2];
        for (int type = 0; type < LENGTH(types); type++)
            assert_factors(random_definite(batch, n, types[type][0], types[type][1]));

        tn_tensor *diagonal = make_tensor(dtype, SHAPE(batch, n, n), NULL);
        for (int64_t line = 0; line < batch * n; line++)
            set(diagonal, line * n + line % n, 1 + (double)line / 7);
        assert_factors(diagonal);
    }
}
END_TEST

static void assert_zeroed_lines_fail(int64_t batch, int64_t n)
{
    const int64_t zeroed[] = {0, n / 2, n - 1};
    int64_t item = batch * 2 / 3;
    tn_tensor *good = random_definite(batch, n, 2, 1);
    for (int index = 0; index < LENGTH(zeroed); index++) {
        tn_tensor *a = converted(good, dtype);
        for (int64_t k = 0; k < n; k++) {
            set(a, (item * n + zeroed[index]) * n + k, 0);
            set(a, (item * n + k) * n + zeroed[index], 0);
        }
        assert_indefinite(a, item, zeroed[index] + 1);
    }
}

START_TEST(a_zeroed_row_and_column_is_the_failing_minor)
{
    use_variant(_i, 1);
    for (int index = 0; index < LENGTH(orders) * 2; index++)
        assert_zeroed_lines_fail(batches[index % 2], orders[index / 2]);
    assert_zeroed_lines_fail(1, 390);
}
END_TEST

START_TEST(nan_and_infinity_fail_at_their_row)
{
    const double values[] = {NAN, INFINITY, -INFINITY};
    use_variant(_i, 1);
    for (int index = 0; index < LENGTH(orders) * 2; index++) {
        int64_t n = orders[index / 2];
        int64_t item = batches[index % 2] - 1;
        tn_tensor *good = random_definite(item + 1, n, 2, 1);
        for (int trial = 0; trial < 2 * LENGTH(values); trial++) {
            tn_tensor *a = converted(good, dtype);
            int64_t row = n * 2 / 3;
            int64_t column = trial % 2 ? row : row / 2;
            set(a, (item * n + row) * n + column, values[trial / 2]);
            set(a, (item * n + column) * n + row, values[trial / 2]);
            assert_indefinite(a, item, row + 1);
        }
    }
}
END_TEST

START_TEST(known_indefinite_matrices_fail)
{
    use_variant(_i, 1);
    assert_indefinite(tensor_of(SHAPE(1, 2, 2), NUMBERS(NAN, NAN, NAN, NAN)), 0, 1);
    assert_indefinite(tensor_of(SHAPE(1, 2, 2), NUMBERS(1, 1, 1, 1)), 0, 2);
    assert_indefinite(tensor_of(SHAPE(1, 2, 2), NUMBERS(1, 2, 2, 1)), 0, 2);
    assert_indefinite(tensor_of(SHAPE(3, 2, 2), NUMBERS(1, 0, 0, 1, -1, 0, 0, -1, 1, 0, 0, 1)), 1,
                      1);
}
END_TEST

static void assert_exact_factor(const number *a, bool upper, const number *expected)
{
    tn_tensor *three_times =
        view_of(tensor_of(SHAPE(2, 2), a), 0, SHAPE(3, 2, 2), STRIDES(0, 2, 1));
    tn_tensor *factors = cholesky(three_times, upper);
    for (int index = 0; index < 12; index++)
        ck_assert(get(factors, index) == expected[index % 4]);
}

START_TEST(known_factors_are_exact)
{
    use_variant(_i, 1);
    assert_exact_factor(NUMBERS(4, NAN, 2, 5), false, NUMBERS(2, 0, 1, 2));
    assert_exact_factor(NUMBERS(4, 2, 0, 5), true, NUMBERS(2, 1, 0, 2));
    if (tn_dtype_is_complex(dtype))
        assert_exact_factor(NUMBERS(1, -2 * I, 2 * I, 5), true, NUMBERS(1, -2 * I, 0, 1));
}
END_TEST

START_TEST(scales_may_be_mixed_in_a_batch_and_in_a_matrix)
{
    use_variant(_i, 1);
    for (int index = 0; index < LENGTH(orders); index++) {
        int64_t n = orders[index];
        tn_tensor *by_item = random_definite(21, n, 10, 1);
        tn_tensor *by_row = converted(by_item, dtype);
        for (int64_t at = 0; at < 21 * n * n; at++) {
            int64_t item = at / (n * n);
            set(by_item, at, get(by_item, at) * pow(10, (double)(3 * item - 30)));
            set(by_row, at, get(by_row, at) * pow(1e15, (double)(at / n % n % 3 + at % n % 3 - 2)));
        }
        assert_factors(by_item);
        assert_factors(by_row);
    }
}
END_TEST

START_TEST(subnormal_diagonals_have_exact_roots)
{
    use_variant(_i, 1);
    double root = is_single() ? 0x1p-72 : 0x1p-530;
    for (int index = 0; index < LENGTH(orders) * 2; index++) {
        int64_t n = orders[index / 2];
        tn_tensor *a = make_tensor(dtype, SHAPE(batches[index % 2], n, n), NULL);
        tn_tensor *expected = converted(a, dtype);
        for (int64_t line = 0; line < count_of(a) / n; line++) {
            set(a, line * n + line % n, 9 * root * root);
            set(expected, line * n + line % n, 3 * root);
        }
        ck_assert(relative_difference(cholesky(a, false), expected) == 0);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_small_order_is_factored, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, large_matrices_are_as_accurate_as_the_lapack_kernel_makes_them, 0,
                        SIMD_VARIANTS);
    tcase_add_loop_test(tests, lapacks_matrix_types_are_factored, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, a_zeroed_row_and_column_is_the_failing_minor, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, nan_and_infinity_fail_at_their_row, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, known_indefinite_matrices_fail, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, known_factors_are_exact, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, scales_may_be_mixed_in_a_batch_and_in_a_matrix, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, subnormal_diagonals_have_exact_roots, 0, ALL_VARIANTS);
}
