/* Each method of the `simd` kernels, and each way of writing their results. */
#include "la_support.h"

#include <stdlib.h>

static const char *const methods[] = {"tiny", "vectors", "lanes", "strips"};

static void use_method(const char *method, int variant, int32_t threads)
{
    setenv("TENON_LA_METHOD", method, 1);
    use_variant(variant, threads);
    unsetenv("TENON_LA_METHOD");
}

static void assert_same_as_lapack(const char *op, const tn_arg *args, int32_t count)
{
    use_kernel("lapack", 1);
    tn_tensor *expected = result_of(op, args, count);
    use_kernel("simd", 1);
    double difference = relative_difference(result_of(op, args, count), expected);
    ck_assert_msg(difference < 100 * epsilon(), "%s: %g", op, difference);
}

START_TEST(each_method_agrees_with_lapack)
{
    static const int64_t orders[] = {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 20, 32, 35};
    use_method(methods[_i % LENGTH(methods)], _i / LENGTH(methods), 1);
    for (int index = 0; index < 2 * LENGTH(orders); index++) {
        int64_t n = orders[index / 2];
        bool upper = index % 2;
        tn_tensor *a = poisoned(random_definite(19, n, 2, 1), upper);
        tn_tensor *b = random_tensor(SHAPE(19, n, 1));
        tn_tensor *l = poisoned(result_of("la.cholesky", ARGS(TENSOR(a), FLAG(upper))), upper);
        assert_same_as_lapack("la.cholesky", ARGS(TENSOR(a), FLAG(upper)));
        assert_same_as_lapack("la.cholesky_inverse", ARGS(TENSOR(l), FLAG(upper)));
        assert_same_as_lapack("la.cholesky_solve", ARGS(TENSOR(l), TENSOR(b), FLAG(upper)));
        assert_same_as_lapack("la.triangular_solve_grad",
                              ARGS(TENSOR(l), TENSOR(b), TENSOR(b), FLAG(upper)));
    }
}
END_TEST

START_TEST(an_unknown_method_is_refused)
{
    tn_runtime *refused;
    setenv("TENON_LA_METHOD", "lane", 1);
    assert_fails(tn_runtime_create(NULL, &refused, &error), TN_PLUGIN_ERROR,
                 "TENON_LA_METHOD is 'lane', but must be tiny, vectors, lanes or strips");
    unsetenv("TENON_LA_METHOD");
}
END_TEST

/* Past 8 MiB, a result is always written past the cache. A part is too small ever to be. */
enum { STREAMED_BYTES = (8 << 20) + 1, PART = 3, MARGIN = 128, UNTOUCHED = 0x5A };

/* Repeats `part`, and writes the results `shift` elements into a cache line of `memory`. */
static void assert_same_as_part(const char *op, tn_tensor *part, bool upper, int64_t shift,
                                char *memory)
{
    int64_t n = tn_tensor_view(part)->shape[1];
    size_t bytes = (size_t)(count_of(part) * tn_dtype_size(dtype));
    size_t parts = STREAMED_BYTES / bytes + 1;
    char *input = memory + 2 * (size_t)STREAMED_BYTES;
    for (size_t index = 0; index < parts; index++)
        memcpy(input + index * bytes, tn_tensor_view(part)->data, bytes);
    char *output = memory + MARGIN + shift * tn_dtype_size(dtype);
    memset(memory, UNTOUCHED, parts * bytes + 3 * (size_t)MARGIN);

    tn_view view = {input, {TN_CPU, 0}, 3, dtype, STRIDES((int64_t)parts * PART, n, n), NULL, 0};
    tn_tensor *a;
    tn_tensor *results[2] = {NULL, NULL};
    assert_ok(tn_tensor_wrap(&view, 0, NULL, NULL, &a, &error));
    view.data = output;
    assert_ok(tn_tensor_wrap(&view, 0, NULL, NULL, &results[0], &error));
    keep(results[0]);
    assert_ok(call_op(op, ARGS(TENSOR(keep(a)), FLAG(upper)), results,
                      tn_runtime_find_op(runtime, op)->result_count));

    const char *expected = tn_tensor_view(result_of(op, ARGS(TENSOR(part), FLAG(upper))))->data;
    int wrong = 0;
    for (size_t index = 0; index < parts; index++)
        wrong += memcmp(output + index * bytes, expected, bytes) != 0;
    for (int index = 0; index < MARGIN; index++)
        wrong += output[-1 - index] != UNTOUCHED || output[parts * bytes + index] != UNTOUCHED;
    ck_assert_msg(wrong == 0, "%s, n %d, shift %d", op, (int)n, (int)shift);
}

START_TEST(a_streamed_result_is_what_its_parts_would_be)
{
    /* The order, whether it is upper, and the shift. */
    static const int64_t cases[][3] = {{3, 0, 0},  {7, 1, 0},  {8, 0, 1},  {11, 1, 3},
                                       {16, 0, 0}, {16, 1, 5}, {21, 0, 0}, {23, 1, 7},
                                       {32, 1, 0}, {7, 0, 3},  {6, 1, 7},  {5, 0, 2}};
    char *memory = aligned_alloc(MARGIN, 32 << 20);
    ck_assert_ptr_nonnull(memory);
    for (int index = 0; index < LENGTH(cases); index++) {
        int64_t n = cases[index][0];
        use_method(n <= 8 ? "tiny" : "lanes", _i, 1 + index % 3);
        tn_tensor *part = random_definite(PART, n, 10, 1);
        if (index % 4 == 3)
            set(part, n * n, -1);
        assert_same_as_part("la.cholesky_ex", part, cases[index][1], cases[index][2], memory);
        if (n == 11)
            assert_same_as_part("la.cholesky_inverse", part, false, cases[index][2], memory);
    }
    free(memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_method_agrees_with_lapack, 0, SIMD_VARIANTS * LENGTH(methods));
    tcase_add_test(tests, an_unknown_method_is_refused);
    tcase_add_loop_test(tests, a_streamed_result_is_what_its_parts_would_be, 0, SIMD_VARIANTS);
}
