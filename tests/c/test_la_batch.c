/* How the `la` kernels walk a batch: layouts, broadcasting, threads, and extreme sizes. */
#include "la_support.h"

#include <sys/mman.h>

static const int64_t orders[] = {1, 3, 8, 13, 70};

static tn_tensor *dense_copy(const tn_tensor *tensor)
{
    tn_tensor *copy;
    assert_ok(tn_tensor_copy(context, tensor, (tn_device){TN_CPU, 0}, &copy, &error));
    return keep(copy);
}

static tn_tensor *call_on(const char *op, tn_tensor *a, tn_tensor *b)
{
    if (strcmp(op, "la.mvn_logpdf") == 0) {
        const tn_view *view = tn_tensor_view(b);
        tn_tensor *x = view_of(b, 0, view->rank - 1, view->shape, view->strides);
        tn_tensor *mean = make_tensor(dtype, SHAPE(view->shape[view->rank - 2]), NULL);
        set(mean, 0, 1);
        return result_of(op, ARGS(TENSOR(x), TENSOR(mean), TENSOR(a)));
    }
    tn_arg args[] = {TENSOR(a), TENSOR(b), TENSOR(b)};
    return result_of(op, args, tn_runtime_find_op(runtime, op)->operand_count);
}

/* Those that take complex numbers come first. */
static const char *const ops[] = {
    "la.cholesky",  "la.triangular_solve", "la.cholesky_solve", "la.cholesky_inverse",
    "la.spd_solve", "la.spd_logdet",       "la.mvn_logpdf",     "la.spd_solve_grad",
};

static int op_count(void)
{
    return LENGTH(ops) - (tn_dtype_is_complex(dtype) ? 2 : 0);
}

static void assert_same_as_dense(tn_tensor *a, tn_tensor *b)
{
    tn_tensor *dense_a = dense_copy(a);
    tn_tensor *dense_b = dense_copy(b);
    for (int op = 0; op < op_count(); op++) {
        double difference =
            relative_difference(call_on(ops[op], a, b), call_on(ops[op], dense_a, dense_b));
        ck_assert_msg(difference < 30 * epsilon(), "%s: %g", ops[op], difference);
    }
    ck_assert(relative_difference(dense_copy(a), dense_a) == 0);
    ck_assert(relative_difference(dense_copy(b), dense_b) == 0);
}

START_TEST(any_layout_gives_what_a_dense_copy_does)
{
    use_variant(_i, 1);
    for (int index = 0; index < LENGTH(orders); index++) {
        int64_t n = orders[index];
        int64_t size = n * n;
        int64_t half = n < 20 ? 18 : 3;
        tn_tensor *a = random_definite(2 * half, n, 2, 0.1);
        tn_tensor *b = random_tensor(SHAPE(2 * half, n, 1));
        assert_same_as_dense(view_of(a, size, SHAPE(half, n, n), STRIDES(2 * size, n, 1)),
                             view_of(b, half * n, SHAPE(half, n, 1), STRIDES(-n, 1, 1)));
        assert_same_as_dense(view_of(a, half * size, SHAPE(half, n, n), STRIDES(-size, 1, n)),
                             view_of(b, 1, SHAPE(half, n, 1), STRIDES(1, half, 1)));
        assert_same_as_dense(view_of(a, 0, SHAPE(half, 2, n, n), STRIDES(size, half * size, n, 1)),
                             view_of(b, 0, SHAPE(half, 2, n, 1), STRIDES(2 * n, n, 1, 1)));
    }
}
END_TEST

START_TEST(broadcast_operands_give_what_repeated_ones_do)
{
    use_variant(_i, 1);
    for (int index = 0; index < LENGTH(orders) * 2; index++) {
        int64_t n = orders[index / 2];
        int64_t k = 1 + index % 2;
        int64_t many = n < 10 ? 193 : 5;
        tn_tensor *a = random_definite(many, n, 2, 0.1);
        tn_tensor *b = random_tensor(SHAPE(many, 2, n, k));
        assert_same_as_dense(view_of(a, 0, SHAPE(many, 3, n, n), STRIDES(0, n * n, n, 1)),
                             view_of(b, 0, SHAPE(many, 3, n, k), STRIDES(n * k, 0, k, 1)));
        assert_same_as_dense(view_of(a, 0, SHAPE(many, 2, n, n), STRIDES(n * n, 0, n, 1)), b);
        assert_same_as_dense(view_of(a, 0, SHAPE(many, n, n), STRIDES(0, n, 1)),
                             view_of(b, 0, SHAPE(many, n, k), STRIDES(0, k, 1)));
    }
}
END_TEST

START_TEST(a_failure_is_named_in_the_callers_shape_and_spares_the_rest)
{
    use_variant(_i, 2);
    tn_tensor *a = random_definite(3, 4, 2, 1);
    tn_tensor *b = random_tensor(SHAPE(9000, 1, 4, 1));
    tn_tensor *x = make_tensor(dtype, SHAPE(9000, 3, 4, 1), NULL);
    tn_tensor *good = call_on("la.spd_solve", a, b);
    set(a, 16 + 5, -1);
    assert_fails(call_op("la.spd_solve", ARGS(TENSOR(a), TENSOR(b)), &x, 1), TN_LINALG_ERROR,
                 "matrix [0, 1] is not positive definite (leading minor 2)");
    bool right = true;
    for (int64_t at = count_of(x) - 1; at >= 0; at--)
        right &= at / 4 % 3 == 1 ? isnan(creal(get(x, at))) : get(x, at) == get(good, at);
    ck_assert(right);
}
END_TEST

/* The batch, n, k, and whether the items share a matrix. */
static const int64_t threaded[][4] = {{3001, 3, 1, 0}, {387, 12, 2, 0}, {3073, 9, 1, 1},
                                      {19, 70, 1, 0},  {1, 5, 9001, 0}, {1, 500, 50, 0}};

START_TEST(results_depend_neither_on_threads_nor_on_place)
{
    use_variant(_i, 1);
    for (int index = 0; index < LENGTH(threaded); index++) {
        int64_t batch = threaded[index][0];
        int64_t n = threaded[index][1];
        int64_t k = threaded[index][2];
        int64_t stride = threaded[index][3] ? 0 : n * n;
        tn_tensor *matrices = random_definite(stride ? batch : 1, n, 10, 1);
        tn_tensor *a = view_of(matrices, 0, SHAPE(batch, n, n), STRIDES(stride, n, 1));
        tn_tensor *b = random_tensor(SHAPE(batch, n, k));
        tn_tensor *a_reversed =
            view_of(a, (batch - 1) * stride, SHAPE(batch, n, n), STRIDES(-stride, n, 1));
        tn_tensor *b_reversed =
            view_of(b, (batch - 1) * n * k, SHAPE(batch, n, k), STRIDES(-n * k, k, 1));
        for (int op = 0; op < LENGTH(ops); op++) {
            use_kernel("simd", 1);
            tn_tensor *expected = call_on(ops[op], a, b);
            use_kernel("simd", 3);
            tn_tensor *reversed = call_on(ops[op], a_reversed, b_reversed);
            int64_t size = count_of(reversed) / batch;
            tn_tensor *actual = dense_copy(
                view_of(reversed, (batch - 1) * size, SHAPE(batch, size), STRIDES(-size, 1)));
            ck_assert_msg(relative_difference(actual, expected) == 0, "%s, n %d", ops[op], (int)n);
        }
    }
}
END_TEST

/* Such a pivot sends the whole vector of items down another path. */
START_TEST(a_subnormal_pivot_has_no_effect_on_its_neighbours)
{
    enum { BATCH = 32, N = 11 };
    use_variant(_i, 1);
    tn_tensor *a = random_definite(BATCH, N, 10, 1);
    tn_tensor *odd_one_last = converted(a, dtype);
    set(odd_one_last, count_of(a) - 1, is_single() ? 0x1p-140 : 0x1p-1060);
    for (int index = 0; index < 6; index++) {
        const char *op = ops[1 + index / 2];
        tn_tensor *b = random_tensor(SHAPE(BATCH, N, 1 + index % 2));
        const tn_view *expected = tn_tensor_view(call_on(op, a, b));
        const tn_view *actual = tn_tensor_view(call_on(op, odd_one_last, b));
        size_t bytes = (size_t)((BATCH - 1) * actual->strides[0] * tn_dtype_size(dtype));
        ck_assert_msg(memcmp(actual->data, expected->data, bytes) == 0, "%s", op);
    }
}
END_TEST

START_TEST(empty_operands_give_empty_results_or_empty_sums)
{
    static const int64_t shapes[][3] = {{0, 3, 1}, {0, 2, 1}, {3, 0, 2}, {3, 2, 0}};
    use_variant(_i, 1);
    for (int index = 0; index < LENGTH(shapes); index++) {
        int64_t batch = shapes[index][0];
        int64_t n = shapes[index][1];
        tn_tensor *a = make_tensor(dtype, SHAPE(batch, n, n), NULL);
        tn_tensor *b = make_tensor(dtype, SHAPE(batch, n, shapes[index][2]), NULL);
        tn_tensor *x = call_on("la.cholesky_solve", a, b);
        ck_assert_mem_eq(tn_tensor_view(x)->shape, shapes[index], sizeof shapes[index]);
    }
    tn_tensor *no_rows = make_tensor(dtype, SHAPE(3, 0, 0), NULL);
    tn_tensor *results[] = {NULL, make_tensor(TN_I32, SHAPE(3), (int32_t[]){7, 7, 7})};
    assert_ok(call_op("la.cholesky_ex", ARGS(TENSOR(no_rows)), results, 2));
    ck_assert(get(results[1], 0) == 0 && get(results[1], 2) == 0);
    ck_assert(get(call_on("la.spd_logdet", no_rows, NULL), 2) == 0);
    ck_assert_int_eq(count_of(call_on("la.cholesky", make_tensor(dtype, SHAPE(0, 0), NULL), NULL)),
                     0);
    if (!tn_dtype_is_complex(dtype)) {
        tn_tensor *no_columns = make_tensor(dtype, SHAPE(1, 2, 0), NULL);
        ck_assert(get(call_on("la.spd_solve_grad", random_definite(1, 2, 2, 1), no_columns), 3) ==
                  0);
    }
}
END_TEST

START_TEST(very_many_items_and_right_hand_sides)
{
    enum { MANY = 600000 };
    use_variant(_i, 2);
    tn_tensor *identity = tensor_of(SHAPE(2, 2), NUMBERS(1, 0, 0, 1));
    tn_tensor *identities = dense_copy(view_of(identity, 0, SHAPE(MANY, 2, 2), STRIDES(0, 2, 1)));
    tn_tensor *factors = call_on("la.cholesky", identities, NULL);
    ck_assert(relative_difference(call_on("la.cholesky_solve", factors, factors), identities) == 0);

    tn_tensor *a = random_definite(1, 2, 2, 1);
    tn_tensor *b = random_tensor(SHAPE(2, MANY));
    tn_tensor *together = call_on("la.spd_solve", a, b);
    tn_tensor *apart =
        call_on("la.spd_solve", a, view_of(b, 0, SHAPE(MANY, 2, 1), STRIDES(1, MANY, 1)));
    ck_assert(relative_difference(dense_copy(view_of(apart, 0, SHAPE(2, MANY), STRIDES(1, 2))),
                                  together) < 30 * epsilon());
}
END_TEST

/* The matrices lie 2^31 elements apart in memory that is mapped but never touched. */
START_TEST(offsets_pass_32_bits)
{
    use_variant(_i, 1);
    int64_t stride = (int64_t)1 << 31U;
    int64_t element = tn_dtype_size(dtype);
    size_t bytes = (size_t)(3 * stride * element);
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert_ptr_ne(memory, MAP_FAILED);
    for (int index = 0; index < LENGTH(orders); index++) {
        int64_t n = orders[index];
        tn_view view = *tn_tensor_view(random_definite(3, n, 2, 1));
        for (int item = 0; item < 3; item++)
            memcpy(memory + item * stride * element, (char *)view.data + item * n * n * element,
                   (size_t)(n * n * element));
        view.data = memory;
        view.strides = STRIDES(stride, n, 1);
        tn_tensor *far_apart;
        assert_ok(tn_tensor_wrap(&view, 0, NULL, NULL, &far_apart, &error));
        assert_same_as_dense(keep(far_apart), random_tensor(SHAPE(3, n, 1)));
    }
    munmap(memory, bytes);
}
END_TEST

enum { FENCE_BYTES = 1 << 20 };

static void unmap_with_fence(void *memory)
{
    munmap(memory, 2 * FENCE_BYTES);
}

/* A copy that ends where the readable memory does. */
static tn_tensor *fenced(const tn_tensor *tensor)
{
    tn_view view = *tn_tensor_view(tensor);
    size_t bytes = (size_t)(count_of(tensor) * tn_dtype_size(view.dtype));
    char *memory = mmap(NULL, 2 * FENCE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(bytes <= FENCE_BYTES && mprotect(memory, FENCE_BYTES, PROT_READ | PROT_WRITE) == 0);
    view.data = memcpy(memory + FENCE_BYTES - bytes, view.data, bytes);
    tn_tensor *copy;
    assert_ok(tn_tensor_wrap(&view, 0, unmap_with_fence, memory, &copy, &error));
    return keep(copy);
}

static void assert_stays_inside(const char *name, tn_tensor *a, tn_tensor *b, bool upper)
{
    const tn_op *op = tn_runtime_find_op(runtime, name);
    tn_arg args[] = {TENSOR(a), TENSOR(b), FLAG(upper)};
    args[op->operand_count] = FLAG(upper);
    int32_t count = op->operand_count + (op->param_count > op->operand_count);
    tn_tensor *expected = result_of(name, args, count);
    tn_tensor *actual = fenced(expected);
    assert_ok(call_op(name, args, count, &actual, 1));
    ck_assert(relative_difference(actual, expected) < 30 * epsilon());
}

START_TEST(nothing_past_an_operand_or_a_result_is_touched)
{
    use_variant(_i, 1);
    for (int index = 0; index < LENGTH(orders) * 6; index++) {
        int64_t n = orders[index / 6];
        int64_t batch = index % 2 && n < 20 ? 15 : 1;
        tn_tensor *a = fenced(random_definite(batch, n, 2, 1));
        tn_tensor *b = fenced(random_tensor(SHAPE(batch, n, STRIDES(1, 2, 53)[index % 3])));
        for (int op = 0; op < 12; op++)
            assert_stays_inside(ops[op / 2], a, b, op % 2);
    }
}
END_TEST

START_TEST(a_large_factorization_can_be_cancelled)
{
    use_variant(_i, 1);
    tn_tensor *a = random_definite(1, 400, 2, 1);
    tn_tensor *factor = NULL;
    tn_context_cancel(context);
    assert_fails(call_op("la.cholesky", ARGS(TENSOR(a)), &factor, 1), TN_CANCELLED, "");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_layout_gives_what_a_dense_copy_does, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, broadcast_operands_give_what_repeated_ones_do, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, a_failure_is_named_in_the_callers_shape_and_spares_the_rest, 0,
                        ALL_VARIANTS);
    tcase_add_loop_test(tests, results_depend_neither_on_threads_nor_on_place, 0, SIMD_VARIANTS);
    tcase_add_loop_test(tests, a_subnormal_pivot_has_no_effect_on_its_neighbours, 0, SIMD_VARIANTS);
    tcase_add_loop_test(tests, empty_operands_give_empty_results_or_empty_sums, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, very_many_items_and_right_hand_sides, 0, REAL_VARIANTS);
    tcase_add_loop_test(tests, offsets_pass_32_bits, 0, REAL_VARIANTS);
    tcase_add_loop_test(tests, nothing_past_an_operand_or_a_result_is_touched, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, a_large_factorization_can_be_cancelled, 0, 1);
}
