/* Bound calls: an op or a plan that is checked once, and run again on other memory. */
#include "toy_ops.h"

#include <stdio.h>

static tn_bound_call *call;
static tn_plan *plan;

static void finish(void)
{
    tn_bound_call_release(call);
    tn_plan_release(plan);
    tn_tensor_release(toy_kept);
    call = NULL;
    plan = NULL;
    toy_kept = NULL;
}

static tn_status bind_op(const char *name, const tn_arg *args, int32_t count)
{
    return tn_op_bind(context, tn_runtime_find_op(runtime, name), args, count, &call, &error);
}

/* Binds a program of one vector, %x, to `x`. */
static tn_status bind_plan(const char *body, tn_tensor *x)
{
    char text[512];
    snprintf(text, sizeof text, "func.func @main(%%x: tensor<?xf64>) {\n%s\n}\n", body);
    tn_program *program;
    finish();
    assert_ok(tn_program_parse(runtime, text, strlen(text), "text", &program, &error));
    assert_ok(tn_plan_create(program, NULL, &plan, &error));
    tn_program_release(program);
    return tn_plan_bind(plan, context, &x, 1, &call, &error);
}

static tn_tensor *zeros(int64_t length)
{
    return make_tensor(TN_F64, SHAPE(length), NULL);
}

#define RUN(...) tn_bound_call_run(call, context, (void *[]){__VA_ARGS__}, &error)

START_TEST(an_op_keeps_its_numbers_and_reads_new_memory)
{
    assert_ok(bind_op("base.sub", ARGS(tn_arg_int(10), tn_arg_tensor(zeros(2)))));
    ck_assert_int_eq(tn_bound_call_result(call, 0)->shape[0], 2);
    ck_assert_ptr_null(tn_bound_call_result(call, 1));

    for (int step = 0; step < 3; step++) {
        double result[2];
        assert_ok(RUN((double[]){step, -step}, result));
        ck_assert_double_eq(result[0], 10 - step);
        ck_assert_double_eq(result[1], 10 + step);
    }
}
END_TEST

START_TEST(a_failed_run_names_the_op_and_leaves_the_call_usable)
{
    assert_ok(bind_op("la.cholesky", ARGS(tn_arg_tensor(make_tensor(TN_F64, SHAPE(1, 1), NULL)))));
    double factor = 0;
    assert_fails(RUN(&(double){-4}, &factor), TN_LINALG_ERROR, "la.cholesky: ");
    assert_ok(RUN(&(double){4}, &factor));
    ck_assert_double_eq(factor, 2);
}
END_TEST

START_TEST(a_wrong_or_involved_op_is_refused)
{
    tn_arg wide = tn_arg_tensor(make_tensor(TN_F64, SHAPE(2, 3), NULL));
    tn_arg empty = tn_arg_tensor(zeros(0));
    assert_fails(bind_op("la.cholesky", ARGS(wide)), TN_INVALID, "'a' must be");
    assert_fails(bind_op("base.transpose", ARGS(wide)), TN_UNSUPPORTED, "too involved");
    assert_fails(bind_op("base.add", ARGS(empty, tn_arg_int(1))), TN_UNSUPPORTED, "too involved");
    assert_fails(bind_op("base.absent", ARGS(wide)), TN_NOT_FOUND, "null pointer");
    ck_assert_ptr_null(call);
}
END_TEST

START_TEST(it_runs_in_any_context_with_as_many_threads)
{
    tn_context *others[2];
    for (int32_t i = 0; i < 2; i++) {
        int32_t threads = tn_runtime_threads(runtime) + i;
        assert_ok(tn_context_create(runtime, TN_SIZED(tn_context_options, .threads = threads),
                                    &others[i], &error));
    }
    assert_ok(bind_plan("%y = \"toy.add\"(%x, %x)\nreturn %y", zeros(1)));
    double result = 0;
    void *data[] = {&(double){3}, &result};
    assert_fails(tn_bound_call_run(call, others[1], data, &error), TN_INVALID, "thread count");
    tn_context_cancel(others[0]);
    assert_fails(tn_bound_call_run(call, others[0], data, &error), TN_CANCELLED, "cancelled");
    assert_ok(tn_bound_call_run(call, others[0], data, &error));
    ck_assert_double_eq(result, 6);
    tn_context_release(others[0]);
    tn_context_release(others[1]);
}
END_TEST

START_TEST(a_plan_fills_outputs_that_are_inputs_views_or_the_same)
{
    toy_runs = 0;
    assert_ok(bind_plan("%y = \"toy.add\"(%x, %x)\n"
                        "%r = \"toy.reverse\"(%y)\n"
                        "%d = \"toy.double\"(%x)\n"
                        "return %y, %r, %x, %y, %d",
                        zeros(2)));
    ck_assert_int_eq(toy_runs, 0);
    ck_assert_int_eq(tn_bound_call_result(call, 1)->shape[0], 2);
    ck_assert_int_eq(tn_bound_call_result(call, 1)->strides[0], 1);

    for (int k = 1; k < 4; k++) {
        double x[] = {k, 10 * k};
        double out[5][2] = {0};
        assert_ok(RUN(x, out[0], out[1], out[2], out[3], out[4]));
        const double expected[5][2] = {
            {2 * k, 20 * k}, {20 * k, 2 * k}, {k, 10 * k}, {2 * k, 20 * k}, {2 * k, 20 * k}};
        for (int i = 0; i < 10; i++)
            ck_assert_double_eq(out[i / 2][i % 2], expected[i / 2][i % 2]);
        ck_assert_double_eq(x[0], k);
    }
}
END_TEST

START_TEST(a_plan_serves_other_layouts_and_outlasts_a_failure)
{
    assert_ok(bind_plan("%y = \"toy.add\"(%x, %x)\n%z = \"toy.add\"(%y, %x)\nreturn %z", zeros(1)));
    for (int k = 1; k < 4; k++) {
        double result = 0;
        assert_fails(RUN(&(double){__builtin_nan("")}, &result), TN_INVALID, "text:2:");
        tn_tensor *x = make_tensor(TN_F64, SHAPE(3), (double[]){0, 0, k});
        tn_tensor *y = NULL;
        assert_ok(tn_plan_run(plan, context, &x, 1, &y, 1, &error));
        ck_assert_double_eq(((double *)tn_tensor_view(keep(y))->data)[2], 3 * k);
        assert_ok(RUN(&(double){-k}, &result));
        ck_assert_double_eq(result, -3 * k);
    }
}
END_TEST

START_TEST(a_kernel_that_keeps_lent_memory_gets_a_copy)
{
    assert_ok(bind_plan("\"toy.keep\"(%x)\nreturn", zeros(1)));
    double x = 5;
    assert_ok(RUN(&x));
    x = 6;
    ck_assert_double_eq(*(double *)tn_tensor_view(toy_kept)->data, 5);
}
END_TEST

START_TEST(a_wrong_or_involved_plan_is_refused)
{
    const char *same = "return %x";
    assert_fails(bind_plan(same, NULL), TN_TYPE_ERROR, "'x' is missing");
    assert_fails(bind_plan(same, make_tensor(TN_F32, SHAPE(1), NULL)), TN_TYPE_ERROR, "must be");
    assert_fails(tn_plan_bind(plan, context, NULL, 0, &call, &error), TN_TYPE_ERROR, "1 inputs");
    assert_fails(bind_plan("%y = \"toy.positive\"(%x)\nreturn %y", zeros(2)), TN_UNSUPPORTED,
                 "too involved");
    ck_assert_ptr_null(call);
}
END_TEST

START_TEST(the_names_of_the_first_abi_still_work)
{
    tn_repeat *repeat;
    assert_ok(tn_repeat_create(context, tn_runtime_find_op(runtime, "base.neg"),
                               ARGS(tn_arg_tensor(zeros(1))), &repeat, &error));
    double result = 0;
    ck_assert_int_eq(tn_repeat_result(repeat, 0)->dtype, TN_F64);
    assert_ok(tn_repeat_run(repeat, (void *[]){&(double){3}, &result}, &error));
    ck_assert_double_eq(result, -3);
    tn_repeat_release(repeat);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, define_toy_ops, finish);
    tcase_add_test(tests, an_op_keeps_its_numbers_and_reads_new_memory);
    tcase_add_test(tests, a_failed_run_names_the_op_and_leaves_the_call_usable);
    tcase_add_test(tests, a_wrong_or_involved_op_is_refused);
    tcase_add_test(tests, it_runs_in_any_context_with_as_many_threads);
    tcase_add_test(tests, a_plan_fills_outputs_that_are_inputs_views_or_the_same);
    tcase_add_test(tests, a_plan_serves_other_layouts_and_outlasts_a_failure);
    tcase_add_test(tests, a_kernel_that_keeps_lent_memory_gets_a_copy);
    tcase_add_test(tests, a_wrong_or_involved_plan_is_refused);
    tcase_add_test(tests, the_names_of_the_first_abi_still_work);
}
