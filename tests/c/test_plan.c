/* Building programs, the core's passes, and running plans. */
#include "toy_ops.h"

#include <pthread.h>
#include <tenon/ir.h>

static tn_program *program;
static tn_plan *plan;

static void start(void)
{
    define_toy_ops();
    assert_ok(tn_program_create(runtime, &program, &error));
}

static void finish(void)
{
    tn_plan_release(plan);
    tn_program_release(program);
    tn_tensor_release(toy_kept);
    plan = NULL;
}

static tn_value *input(const char *name, tn_dtype dtype, int32_t rank, const int64_t *shape)
{
    tn_value *value;
    assert_ok(tn_program_add_input(program, name, dtype, rank, shape, &value, &error));
    return value;
}

static tn_status try_add(const char *op, const tn_arg *args, int32_t count, tn_node **out_node)
{
    return tn_program_add(program, tn_runtime_find_op(runtime, op), args, count, out_node, &error);
}

static tn_value *add(const char *op, const tn_arg *args, int32_t count)
{
    tn_node *node;
    assert_ok(try_add(op, args, count, &node));
    return tn_node_result(node, 0);
}

static tn_value *unary(const char *op, tn_value *x)
{
    return add(op, ARGS(tn_arg_value(x)));
}

static tn_value *sum(tn_value *x, tn_value *y)
{
    return add("toy.add", ARGS(tn_arg_value(x), tn_arg_value(y)));
}

static void output(tn_value *value)
{
    assert_ok(tn_program_add_output(program, value, &error));
}

static tn_status compile(const char *passes)
{
    tn_plan_release(plan);
    return tn_plan_create(program, TN_SIZED(tn_plan_options, .passes = passes), &plan, &error);
}

/* Runs a plan of one input, and keeps the outputs that it creates. */
static tn_status run(tn_tensor *x, tn_tensor **outputs)
{
    int32_t count = tn_program_output_count(program);
    tn_tensor *supplied[8];
    memcpy((void *)supplied, (void *)outputs, (size_t)count * sizeof(void *));
    tn_status status = tn_plan_run(plan, context, &x, 1, outputs, count, &error);
    for (int32_t i = 0; i < count; i++)
        if (!supplied[i])
            keep(outputs[i]);
    return status;
}

static tn_tensor *run_one(tn_tensor *x)
{
    tn_tensor *result = NULL;
    assert_ok(run(x, &result));
    return result;
}

START_TEST(a_plan_follows_its_inputs_shapes_and_survives_failures)
{
    start();
    tn_value *x = input("x", TN_F64, SHAPE(-1));
    output(sum(add("toy.add", ARGS(tn_arg_value(x), tn_arg_int(10))), unary("toy.reverse", x)));
    assert_ok(compile(""));
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_doubles(run_one(VECTOR(1, 2)), 13, 13);
        assert_doubles(run_one(VECTOR(3, 2)), 15, 15);
        assert_doubles(run_one(VECTOR(1, 2, 4)), 15, 14, 15);
        assert_doubles(run_one(lend(DOUBLES(1, 0, 5), TN_F64, SHAPE(2), (int64_t[]){2})), 16, 16);
        assert_fails(run(VECTOR(1, __builtin_nan("")), (tn_tensor *[]){NULL}), TN_INVALID,
                     "toy.add: sum [1] is not a number");
        assert_fails(run(make_tensor(TN_F32, SHAPE(2), NULL), (tn_tensor *[]){NULL}), TN_TYPE_ERROR,
                     "the input 'x' must be f64[?], but is f32[2]");
    }
    finish();
}
END_TEST

START_TEST(sizes_that_depend_on_values_flow_through_a_plan)
{
    start();
    tn_value *kept = unary("toy.positive", input("x", TN_F64, SHAPE(3)));
    ck_assert_int_eq(tn_value_type(kept)->shape[0], TN_UNKNOWN_DIM);
    output(sum(kept, kept));
    output(unary("toy.repeat", kept));
    output(kept);
    assert_ok(compile(NULL));
    tn_tensor *outputs[3] = {NULL};
    assert_ok(run(VECTOR(1, 0, 3), outputs));
    assert_doubles(outputs[0], 2, 6);
    assert_doubles(outputs[1], 1);
    assert_doubles(outputs[2], 1, 3);
    memset((void *)outputs, 0, sizeof outputs);
    assert_ok(run(VECTOR(0, 2, 0), outputs));
    assert_doubles(outputs[0], 4);
    assert_doubles(outputs[1], 1, 1);
    finish();
}
END_TEST

START_TEST(a_mutable_attribute_is_static_when_constant_and_read_when_not)
{
    start();
    tn_value *four =
        add("base.full", ARGS(tn_arg_ints(NULL, 0), tn_arg_int(4), tn_arg_dtype(TN_I64)));
    ck_assert_int_eq(tn_value_type(unary("toy.ones", four))->shape[0], 4);
    tn_value *ones = unary("toy.ones", input("n", TN_I64, 0, NULL));
    ck_assert_int_eq(tn_value_type(ones)->shape[0], TN_UNKNOWN_DIM);
    output(sum(ones, ones));
    assert_ok(compile(NULL));
    assert_doubles(run_one(make_tensor(TN_I64, 0, NULL, (int64_t[]){2})), 2, 2);
    assert_doubles(run_one(make_tensor(TN_I64, 0, NULL, (int64_t[]){3})), 2, 2, 2);
    finish();
}
END_TEST

START_TEST(an_update_in_place_never_changes_a_value_that_is_still_needed)
{
    start();
    tn_value *x = input("x", TN_F64, SHAPE(2));
    tn_value *twice = unary("toy.double", x);
    tn_value *viewed = unary("toy.reverse", twice);
    tn_value *eight = unary("toy.double", unary("toy.double", twice));
    output(sum(sum(eight, viewed), x));
    assert_ok(compile(""));
    tn_tensor *given = VECTOR(1, 100);
    assert_doubles(run_one(given), 209, 902);
    assert_doubles(run_one(given), 209, 902);
    finish();
}
END_TEST

START_TEST(many_outputs_may_overlap_an_input_but_not_each_other)
{
    enum { COUNT = 50 };
    start();
    tn_value *x = input("x", TN_F64, SHAPE(2));
    tn_value *total = x;
    tn_tensor *outputs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        output(total = sum(total, x));
        outputs[i] = VECTOR(0, 0);
    }
    assert_ok(compile(NULL));
    for (int overlaps = 0; overlaps < 2; overlaps++) {
        tn_tensor *given = VECTOR(1, 2);
        outputs[7] = overlaps ? given : outputs[7];
        assert_ok(tn_plan_run(plan, context, &given, 1, outputs, COUNT, &error));
        for (int i = 0; i < COUNT; i++)
            assert_doubles(outputs[i], i + 2, 2 * i + 4);
    }
    outputs[40] = outputs[3];
    assert_fails(
        tn_plan_run(plan, context, (tn_tensor *[]){VECTOR(1, 2)}, 1, outputs, COUNT, &error),
        TN_INVALID, "outputs 3 and 40 share memory");
    finish();
}
END_TEST

START_TEST(outputs_share_memory_with_nothing)
{
    start();
    tn_value *x = input("x", TN_F64, SHAPE(2));
    tn_value *twice = sum(x, x);
    output(unary("toy.reverse", unary("toy.reverse", twice)));
    output(twice);
    output(twice);
    output(x);
    output(add("toy.ones", ARGS(tn_arg_int(2))));
    assert_ok(compile(NULL));
    tn_tensor *given = VECTOR(1, 2);
    for (int attempt = 0; attempt < 2; attempt++) {
        tn_tensor *outputs[5] = {NULL};
        assert_ok(run(given, outputs));
        const double firsts[] = {2, 2, 2, 1, 1};
        for (size_t i = 0; i < 5; i++) {
            double *first = tn_tensor_view(outputs[i])->data;
            ck_assert(*first == firsts[i] && !tn_tensor_is_read_only(outputs[i]));
            *first = -1;
        }
    }
    finish();
}
END_TEST

START_TEST(supplied_outputs_may_be_the_inputs)
{
    start();
    tn_value *x = input("x", TN_F64, SHAPE(2));
    output(sum(sum(x, x), unary("toy.reverse", x)));
    output(unary("toy.reverse", x));
    output(x);
    assert_ok(compile(""));
    for (int attempt = 0; attempt < 2; attempt++) {
        tn_tensor *outputs[] = {VECTOR(1, 10), VECTOR(0, 0), NULL};
        assert_ok(run(outputs[0], outputs));
        assert_doubles(outputs[0], 12, 21);
        assert_doubles(outputs[1], 10, 1);
        assert_doubles(outputs[2], 1, 10);
    }
    assert_fails(run(VECTOR(1, 2), (tn_tensor *[]){VECTOR(0), NULL, NULL}), TN_INVALID,
                 "output 0 must be f64[2], but is f64[1]");
    finish();
}
END_TEST

START_TEST(buffers_are_reused_unless_a_kernel_keeps_them)
{
    start();
    tn_value *x = input("x", TN_F64, SHAPE(-1));
    tn_value *chain = sum(x, x);
    unary("toy.keep", chain);
    for (int i = 0; i < 100; i++)
        chain = sum(chain, x);
    output(chain);
    assert_ok(compile(""));
    assert_doubles(run_one(VECTOR(1)), 102);
    tn_tensor *first = keep(tn_tensor_retain(toy_kept));
    assert_doubles(run_one(VECTOR(2)), 204);
    assert_doubles(first, 2);

    USE_CONTEXT(.memory_cap = (int64_t)4 * 8192);
    run_one(make_tensor(TN_F64, SHAPE(1024), NULL));
    finish();
}
END_TEST

START_TEST(the_core_s_passes_fold_merge_and_drop)
{
    start();
    tn_value *x = input("x", TN_F64, SHAPE(1));
    tn_value *three = add("toy.add", ARGS(tn_arg_int(1), tn_arg_int(2)));
    sum(x, x);
    output(sum(sum(x, three), sum(x, three)));
    const char *pipelines[] = {"", "fold", "cse", "dce", "fold,cse,dce"};
    const int runs[] = {5, 4, 4, 4, 2};
    for (size_t i = 0; i < 5; i++) {
        assert_ok(compile(pipelines[i]));
        toy_runs = 0;
        assert_doubles(run_one(VECTOR(10)), 26);
        ck_assert_int_eq(toy_runs, runs[i]);
    }
    assert_fails(compile("fold,cs"), TN_NOT_FOUND, "there is no pass 'cs'; did you mean 'cse'?");
    finish();
}
END_TEST

START_TEST(a_refused_node_leaves_the_program_as_it_was)
{
    start();
    tn_value *x = input("x", TN_F64, SHAPE(2));
    output(x);
    char *before;
    char *after;
    assert_ok(tn_program_print(program, &before, &error));
    tn_node *node;
    assert_fails(try_add("toy.add", ARGS(tn_arg_tensor(VECTOR(1, 2, 3)), tn_arg_value(x)), &node),
                 TN_INVALID, "do not broadcast");
    assert_fails(tn_program_add_input(program, "x", TN_F64, 0, NULL, &x, &error), TN_INVALID,
                 "two inputs are called 'x'");
    assert_ok(tn_program_print(program, &after, &error));
    ck_assert_str_eq(before, after);
    tn_free(before);
    tn_free(after);
    finish();
}
END_TEST

static tn_status use_too_early(tn_pass *pass)
{
    const tn_ir *ir = pass->ir;
    tn_node *first = ir->first(pass->program);
    tn_arg late = tn_arg_value(ir->node_result(first, 0));
    tn_node *node;
    return ir->insert(pass->program, first, ir->node_op(first), ARGS(late, late), &node,
                      pass->error);
}

static tn_status add_pass(tn_registrar *registrar)
{
    return tn_ir_table(registrar->host)
        ->add_pass(registrar, TN_SIZED(tn_pass_def, .name = "early", .run = use_too_early));
}

START_TEST(the_verifier_names_a_pass_that_breaks_the_program)
{
    start();
    assert_ok(extend(add_pass, NULL));
    tn_value *x = input("x", TN_F64, SHAPE(2));
    output(sum(x, x));
    assert_ok(compile(NULL));
    assert_fails(compile("early"), TN_INVALID, "before it is computed (in the pass 'early')");
    finish();
}
END_TEST

START_TEST(a_plan_keeps_an_op_that_is_redefined)
{
    start();
    tn_value *x = input("x", TN_F64, SHAPE(1));
    output(sum(x, x));
    assert_ok(compile(NULL));
    assert_ok(DEFINE_OP("toy.add(i8[...] x) -> i8[...]", .run = NULL));
    assert_doubles(run_one(VECTOR(4)), 8);
    ck_assert_int_eq(tn_runtime_find_op(runtime, "toy.add")->param_count, 1);
    finish();
}
END_TEST

static void count_retirement(void *count)
{
    ++*(int *)count;
}

static tn_status run_nothing(tn_call *call)
{
    (void)call;
    return TN_OK;
}

static void define_retiring(int *count)
{
    assert_ok(define_op(TN_SIZED(tn_op_def, .schema = "toy.add(f64[n] x, f64[n] y) -> f64[n]",
                                 .data = count, .retire = count_retirement),
                        TN_SIZED(tn_kernel_def, .run = run_nothing)));
}

START_TEST(a_redefined_op_retires_with_its_last_plan)
{
    int counts[3] = {0};
    start();
    define_retiring(&counts[0]);
    tn_value *x = input("x", TN_F64, SHAPE(1));
    output(sum(x, x));
    assert_ok(compile(NULL));
    define_retiring(&counts[1]);
    define_retiring(&counts[2]);
    ck_assert_mem_eq(counts, ((int[]){0, 1, 0}), sizeof counts);
    finish();
    ck_assert_mem_eq(counts, ((int[]){1, 1, 0}), sizeof counts);
}
END_TEST

static void *run_often(void *data)
{
    double *value = data;
    tn_context *own;
    bool right = tn_context_create(runtime, NULL, &own, NULL) == TN_OK;
    for (int64_t i = 0; right && i < 2000; i++) {
        tn_view view = {value, {TN_CPU, 0}, 1, TN_F64, &(int64_t){1 + i % 3}, &(int64_t){0}, 0};
        tn_tensor *x = NULL;
        tn_tensor *result = NULL;
        right = tn_tensor_wrap(&view, 0, NULL, NULL, &x, NULL) == TN_OK &&
                tn_plan_run(plan, own, &x, 1, &result, 1, NULL) == TN_OK &&
                ((double *)tn_tensor_view(result)->data)[i % 3] == 3 * *value;
        tn_tensor_release(x);
        tn_tensor_release(result);
    }
    tn_context_release(own);
    return right ? data : NULL;
}

START_TEST(threads_share_a_plan)
{
    start();
    tn_value *x = input("x", TN_F64, SHAPE(-1));
    output(sum(sum(x, x), x));
    assert_ok(compile(NULL));
    pthread_t threads[8];
    double values[8];
    for (int i = 0; i < 8; i++) {
        values[i] = i;
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_often, &values[i]), 0);
    }
    for (int i = 0; i < 8; i++) {
        void *outcome;
        pthread_join(threads[i], &outcome);
        ck_assert_ptr_nonnull(outcome);
    }
    finish();
}
END_TEST

START_TEST(a_malformed_list_is_refused_by_calls_and_by_programs)
{
    start();
    assert_ok(DEFINE_OP("t.f(Tensor* xs, str[] names = []) -> ()", .run = NULL));
    const tn_arg lists[][2] = {
        {tn_arg_tensors(NULL, 1)},
        {tn_arg_tensors(NULL, -1)},
        {tn_arg_tensors(NULL, 0), tn_arg_strs((const char *[]){"a", NULL}, 2)},
    };
    for (size_t i = 0; i < 3; i++) {
        tn_node *node;
        assert_fails(try_add("t.f", lists[i], 2, &node), TN_INVALID, "null pointer or a negative");
        assert_fails(call_op("t.f", lists[i], 2, NULL, 0), TN_INVALID,
                     "null pointer or a negative");
    }
    finish();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_plan_follows_its_inputs_shapes_and_survives_failures);
    tcase_add_test(tests, sizes_that_depend_on_values_flow_through_a_plan);
    tcase_add_test(tests, a_mutable_attribute_is_static_when_constant_and_read_when_not);
    tcase_add_test(tests, an_update_in_place_never_changes_a_value_that_is_still_needed);
    tcase_add_test(tests, many_outputs_may_overlap_an_input_but_not_each_other);
    tcase_add_test(tests, outputs_share_memory_with_nothing);
    tcase_add_test(tests, supplied_outputs_may_be_the_inputs);
    tcase_add_test(tests, buffers_are_reused_unless_a_kernel_keeps_them);
    tcase_add_test(tests, the_core_s_passes_fold_merge_and_drop);
    tcase_add_test(tests, a_refused_node_leaves_the_program_as_it_was);
    tcase_add_test(tests, the_verifier_names_a_pass_that_breaks_the_program);
    tcase_add_test(tests, a_plan_keeps_an_op_that_is_redefined);
    tcase_add_test(tests, a_redefined_op_retires_with_its_last_plan);
    tcase_add_test(tests, threads_share_a_plan);
    tcase_add_test(tests, a_malformed_list_is_refused_by_calls_and_by_programs);
}
