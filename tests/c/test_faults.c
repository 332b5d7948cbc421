/* Running out of memory at each allocation in turn gives an error, leaks nothing, and spoils
 * nothing: the same step then succeeds on the same objects.
 *
 * Check allocates, so a step reports through its status and asserts nothing. */
#include "heap.h"
#include "sample_job.h"
#include "toy_ops.h"

#include <stdio.h>

typedef tn_status (*step)(void);

/* What the steps of one attempt have made. */
static struct {
    tn_runtime *runtime;
    tn_context *context;
    tn_program *program;
    tn_plan *plan;
    tn_trace *trace;
    tn_tensor *tensors[4];
    char *text;
} made;

static void release_tensors(void)
{
    for (size_t i = 0; i < sizeof made.tensors / sizeof made.tensors[0]; i++) {
        tn_tensor_release(made.tensors[i]);
        made.tensors[i] = NULL;
    }
}

static void release_all(void)
{
    release_tensors();
    tn_free(made.text);
    tn_plan_release(made.plan);
    tn_program_release(made.program);
    tn_context_release(made.context);
    tn_trace_release(made.trace);
    tn_runtime_release(made.runtime);
    memset(&made, 0, sizeof made);
}

/* Returns how many allocations failed. */
static long attempt(step before, step tested, step after, long granted, long refused)
{
    assert_ok(before());
    error.message[0] = '\0';
    heap_fail(granted, refused);
    tn_status status = tested();
    long failures = heap_recover();
    if (status != TN_OK) {
        ck_assert_msg(failures > 0 && status == TN_OUT_OF_MEMORY && error.code == status &&
                          error.message[0] != '\0',
                      "allocation %ld: status %d \"%.900s\"", granted, status, error.message);
        assert_ok(tested());
    }
    assert_ok(after());
    release_all();
    return failures;
}

/* Fails each allocation of `tested`: alone, and every fourth also with all that follow it. */
static void sweep(step before, step tested, step after)
{
    /* The C library keeps some memory from the first use of a library or a thread. */
    attempt(before, tested, after, 0, 0);
    attempt(before, tested, after, 0, 0);
    long blocks = heap_blocks();
    long granted = 0;
    for (; attempt(before, tested, after, granted, 1) > 0; granted++) {
        if (granted % 4 == 0)
            attempt(before, tested, after, granted, INT32_MAX);
        long leaked = heap_blocks() - blocks;
        ck_assert_msg(leaked <= 0, "allocation %ld: %ld blocks leaked", granted, leaked);
    }
    ck_assert_int_gt(granted, 0);
}

static tn_status nothing(void)
{
    return TN_OK;
}

static tn_status expect(bool holds, const char *what)
{
    if (holds)
        return TN_OK;
    snprintf(error.message, sizeof error.message, "it is not true that %s", what);
    return TN_KERNEL_ERROR;
}
#define EXPECT(condition) expect(condition, #condition)

static tn_status create_context(tn_runtime *owner, const tn_context_options *options)
{
    return made.context ? TN_OK : tn_context_create(owner, options, &made.context, &error);
}

/* Leaves the first result in `made.tensors[0]`. */
static tn_status call(tn_runtime *owner, const char *name, const tn_arg *args, int32_t count)
{
    const tn_op *op;
    release_tensors();
    TN_TRY(create_context(owner, NULL));
    TN_TRY(tn_runtime_get_op(owner, name, &op, &error));
    return tn_op_call(made.context, op, args, count, made.tensors, op->result_count, &error);
}

/* Loading. */

static const char *path;

static tn_status create_runtime(uint32_t flags)
{
    flags |= TN_RUNTIME_NO_ENVIRONMENT;
    return tn_runtime_create(TN_SIZED(tn_runtime_options, .flags = flags), &made.runtime, &error);
}

static tn_status create_full_runtime(void)
{
    return create_runtime(0);
}

static tn_status create_bare_runtime(void)
{
    return create_runtime(TN_RUNTIME_NO_BUNDLED);
}

static tn_status call_bundled(void)
{
    TN_TRY(call(made.runtime, "base.neg", ARGS(tn_arg_float(2))));
    TN_TRY(expect_total(made.tensors[0], -2, &error));
    return EXPECT(tn_runtime_find_op(made.runtime, "la.mvn_logpdf_grad") != NULL);
}

START_TEST(creating_a_runtime)
{
    sweep(nothing, create_full_runtime, call_bundled);
}
END_TEST

static tn_status load_config(void)
{
    tn_status status = tn_runtime_load_config(made.runtime, path, &error);
    TN_TRY(EXPECT(status == TN_OK || !tn_runtime_find_op(made.runtime, "good.seven")));
    return status;
}

static tn_status call_extern(void)
{
    TN_TRY(call(made.runtime, "m.hypot", ARGS(tn_arg_float(3), tn_arg_float(4))));
    return expect_total(made.tensors[0], 5, &error);
}

START_TEST(loading_externs)
{
    path = job_config();
    sweep(create_bare_runtime, load_config, call_extern);
}
END_TEST

static tn_status call_lazy_kernel(void)
{
    TN_TRY(call(made.runtime, "lazy.seven", NULL, 0));
    return EXPECT(*(int32_t *)tn_tensor_view(made.tensors[0])->data == 7);
}

static tn_status create_and_configure(void)
{
    TN_TRY(create_bare_runtime());
    return load_config();
}

START_TEST(loading_plugins_and_then_their_modules)
{
    char text[4096];
    snprintf(text, sizeof text,
             "plugins:\n- %s\n- %s\n- %s\n- %s\n- %s\n- {name: %s, options: {a: b, c: [d, e]}}\n",
             fixture("good"), fixture("needy"), fixture("lazy"), fixture("lazy_device"),
             fixture("externs"), fixture("config_options"));
    path = write_text("plugins.yaml", text);
    sweep(create_bare_runtime, load_config, call_lazy_kernel);
    sweep(create_and_configure, call_lazy_kernel, nothing);
}
END_TEST

/* Programs. */

static const char *expected_text;
static tn_tensor *vector;

static tn_status parse(void)
{
    return tn_program_load(runtime, path, &made.program, &error);
}

static tn_status compile(void)
{
    return tn_plan_create(made.program, NULL, &made.plan, &error);
}

static tn_status parse_and_compile(void)
{
    TN_TRY(parse());
    return compile();
}

static tn_status print(void)
{
    TN_TRY(tn_program_print(made.program, &made.text, &error));
    return EXPECT(strcmp(made.text, expected_text) == 0);
}

static tn_status draw(void)
{
    TN_TRY(tn_program_draw(made.program, &made.text, &error));
    return EXPECT(strstr(made.text, "output2") != NULL);
}

static tn_status run_job(void)
{
    TN_TRY(create_context(runtime, TN_SIZED(tn_context_options, .threads = 1)));
    return job_run(made.plan, made.context, 3, &error);
}

static void write_job(void)
{
    assert_ok(tn_runtime_load_config(runtime, job_config(), &error));
    path = write_text("job.mlir", job_text);
}

START_TEST(parsing_printing_and_drawing)
{
    write_job();
    char *text;
    assert_ok(parse_and_compile());
    assert_ok(tn_program_print(_i ? tn_plan_program(made.plan) : made.program, &text, &error));
    release_all();
    expected_text = text;
    if (_i) {
        ck_assert(strstr(text, "flow.map") != NULL);
        path = write_text("lowered.mlir", text);
    }
    sweep(nothing, parse, print);
    sweep(parse, print, nothing);
    sweep(parse, draw, nothing);
    tn_free(text);
}
END_TEST

START_TEST(compiling)
{
    write_job();
    sweep(parse, compile, run_job);
}
END_TEST

/* Each row of zeros takes two steps to reach twice the limit. */
static tn_status run_loops(void)
{
    static double limit = 1;
    static double zero;
    tn_view rows = {&zero, {TN_CPU, 0}, 2, TN_F64, (int64_t[]){3, 4}, (int64_t[]){0, 0}, 0};
    release_tensors();
    TN_TRY(create_context(runtime, TN_SIZED(tn_context_options, .threads = 1)));
    TN_TRY(tn_tensor_wrap(&rows, 0, NULL, NULL, &made.tensors[0], &error));
    TN_TRY(tn_tensor_wrap(&(tn_view){&limit, {TN_CPU, 0}, .dtype = TN_F64}, 0, NULL, NULL,
                          &made.tensors[1], &error));
    TN_TRY(tn_plan_run(made.plan, made.context, made.tensors, 2, made.tensors + 2, 2, &error));
    return expect_total(made.tensors[2], 6, &error);
}

START_TEST(regions)
{
    path = LOOPS_PROGRAM;
    assert_ok(parse());
    char *text;
    assert_ok(tn_program_print(made.program, &text, &error));
    release_all();
    expected_text = text;
    sweep(nothing, parse, print);
    sweep(parse, print, nothing);
    sweep(parse, compile, run_loops);
    tn_free(text);
    sweep(parse_and_compile, run_loops, nothing);
}
END_TEST

START_TEST(running)
{
    write_job();
    sweep(parse_and_compile, run_job, nothing);
}
END_TEST

static tn_status run_on_threads(void)
{
    TN_TRY(create_context(runtime, TN_SIZED(tn_context_options, .threads = 2)));
    TN_TRY(tn_plan_run(made.plan, made.context, &vector, 1, made.tensors, 1, &error));
    return expect_total(made.tensors[0], 2 + 12, &error);
}

START_TEST(running_slices_on_threads)
{
    enum { LENGTH = 140000 };
    path = write_text("long.mlir", "func.func @main(%x: tensor<?xf64>) {\n"
                                   "  %square = \"base.mul\"(%x, %x)\n"
                                   "  %more = \"base.add\"(%square, %x)\n"
                                   "  %total = \"base.sum\"(%more)\n"
                                   "  return %total\n"
                                   "}\n");
    vector = make_tensor(TN_F64, SHAPE(LENGTH), NULL);
    double *elements = tn_tensor_view(vector)->data;
    elements[0] = 1;
    elements[LENGTH - 1] = 3;
    sweep(parse_and_compile, run_on_threads, nothing);
}
END_TEST

static tn_status add_node(const char *name, const tn_arg *args, int32_t count, tn_value **out_value)
{
    tn_node *node;
    TN_TRY(tn_program_add(made.program, tn_runtime_find_op(runtime, name), args, count, &node,
                          &error));
    *out_value = tn_node_result(node, 0);
    return TN_OK;
}

/* A second try goes on with what the first one left. */
static tn_status build(void)
{
    if (!made.program)
        TN_TRY(tn_program_create(runtime, &made.program, &error));
    tn_value *x = tn_program_input(made.program, 0);
    if (!x)
        TN_TRY(tn_program_add_input(made.program, "x", TN_F64, SHAPE(-1), &x, &error));
    tn_value *y;
    TN_TRY(add_node("base.add", ARGS(tn_arg_value(x), tn_arg_int(1)), &y));
    TN_TRY(add_node("base.concat", ARGS(tn_arg_values((tn_value *[]){x, y}, 2)), &y));
    TN_TRY(add_node("toy.double", ARGS(tn_arg_value(y)), &y));
    TN_TRY(add_node("toy.positive", ARGS(tn_arg_value(y)), &y));
    TN_TRY(add_node("toy.reverse", ARGS(tn_arg_value(y)), &y));
    return tn_program_add_output(made.program, y, &error);
}

static tn_status run_built(void)
{
    if (!made.plan)
        TN_TRY(compile());
    TN_TRY(create_context(runtime, NULL));
    TN_TRY(tn_plan_run(made.plan, made.context, &vector, 1, made.tensors, 1, &error));
    return expect_total(made.tensors[0], 2 * (1 + 3 + 2 + 4), &error);
}

START_TEST(building)
{
    define_toy_ops();
    vector = VECTOR(1, -5, 3);
    sweep(nothing, build, run_built);
    sweep(build, run_built, nothing);
}
END_TEST

/* Eager calls. */

static struct {
    const char *op;
    const tn_arg *args;
    int32_t count;
    double total;
} eager;

static tn_status call_eagerly(void)
{
    TN_TRY(call(runtime, eager.op, eager.args, eager.count));
    TN_TRY(tn_tensor_copy(made.context, made.tensors[0], (tn_device){TN_CPU, 0}, &made.tensors[3],
                          &error));
    return expect_total(made.tensors[3], eager.total, &error);
}

static void sweep_call(const char *op, const tn_arg *args, int32_t count, double total)
{
    eager.op = op;
    eager.args = args;
    eager.count = count;
    eager.total = total;
    sweep(nothing, call_eagerly, nothing);
}

START_TEST(calling_bundled_ops)
{
    tn_tensor *matrix = lend(DOUBLES(4, 2, 2, 10), TN_F64, SHAPE(2, 2), (int64_t[]){1, 2});
    tn_arg a = tn_arg_tensor(matrix);
    tn_arg first = tn_arg_tensor(make_tensor(TN_I64, SHAPE(1), NULL));
    tn_arg pair = tn_arg_tensors((tn_tensor *[]){matrix, matrix}, 2);
    sweep_call("base.add", ARGS(a, tn_arg_int(1)), 22);
    sweep_call("base.sum", ARGS(a, first), 18);
    sweep_call("base.mean", ARGS(a, tn_arg_ints((int64_t[]){1}, 1)), 9);
    sweep_call("base.reshape", ARGS(a, tn_arg_ints((int64_t[]){4}, 1)), 18);
    sweep_call("base.concat", ARGS(pair), 36);
    sweep_call("base.take", ARGS(a, first, tn_arg_int(0)), 6);
    sweep_call("base.matmul", ARGS(a, a), 180);
    sweep_call("la.cholesky", ARGS(a), 6);
    sweep_call("la.spd_solve", ARGS(a, a), 2);
}
END_TEST

START_TEST(calling_each_kind_of_op)
{
    define_toy_ops();
    assert_ok(tn_runtime_load(runtime, fixture("shadow_device"), &error));
    assert_ok(tn_runtime_load_config(runtime, job_config(), &error));
    tn_arg x = tn_arg_tensor(VECTOR(1, -5, 3));
    sweep_call("toy.positive", ARGS(x), 4);
    sweep_call("toy.reverse", ARGS(x), -1);
    sweep_call("toy.repeat", ARGS(tn_arg_float(3)), 3);
    sweep_call("toy.double", ARGS(tn_arg_float(3)), 6);
    sweep_call("m.frexp", ARGS(tn_arg_float(48)), 0.75);

    tn_tensor *there;
    assert_ok(tn_tensor_copy(context, x.tensor, (tn_device){12, 0}, &there, &error));
    sweep_call("shadow.add", ARGS(tn_arg_tensor(keep(there)), tn_arg_int(2)), 5);
}
END_TEST

static tn_status repeat_a_call(void)
{
    tn_repeat *repeat;
    double result[3];
    TN_TRY(create_context(runtime, NULL));
    TN_TRY(tn_repeat_create(made.context, tn_runtime_find_op(runtime, "base.sub"),
                            ARGS(tn_arg_int(10), tn_arg_tensor(vector)), &repeat, &error));
    tn_status status = tn_repeat_run(repeat, (void *[]){DOUBLES(1, 2, 3), result}, &error);
    tn_repeat_release(repeat);
    return status == TN_OK ? EXPECT(result[2] == 7) : status;
}

static tn_status bind_a_plan(void)
{
    tn_bound_call *call;
    double total = 0;
    TN_TRY(create_context(runtime, NULL));
    TN_TRY(tn_plan_bind(made.plan, made.context, &vector, 1, &call, &error));
    tn_status status =
        tn_bound_call_run(call, made.context, (void *[]){DOUBLES(1, 2, 3), &total}, &error);
    tn_bound_call_release(call);
    return status == TN_OK ? EXPECT(total == 14) : status;
}

START_TEST(binding_a_plan)
{
    path = write_text("bound.mlir", "func.func @main(%x: tensor<?xf64>) {\n"
                                    "  %square = \"base.mul\"(%x, %x)\n"
                                    "  %total = \"base.sum\"(%square)\n"
                                    "  return %total\n"
                                    "}\n");
    vector = VECTOR(0, 0, 0);
    sweep(parse_and_compile, bind_a_plan, nothing);
}
END_TEST

START_TEST(repeating_a_call)
{
    vector = VECTOR(0, 0, 0);
    sweep(nothing, repeat_a_call, nothing);
}
END_TEST

static int count_whole_events(const char *text)
{
    static const char event[] =
        "{\"ph\":\"X\",\"cat\":\"op\",\"name\":\"base.neg\",\"pid\":%*d,\"tid\":%*d,\"ts\":%*f,"
        "\"dur\":%*f,\"args\":{\"kernel\":\"%*[a-z]\",\"device\":\"cpu\",\"inputs\":[\"f64[1]\"]}}%"
        "n";
    int count = 0;
    for (text = strchr(text, '\n'); text; text = strchr(text + 1, '\n')) {
        int length = 0;
        sscanf(text + 1, event, &length);
        count += length > 0;
    }
    return count;
}

/* Enough events to outgrow the trace's first buffer. One that has lost an event stays spoilt, so
 * each try starts anew. */
static tn_status trace_calls(void)
{
    enum { EVENTS = 70 };
    release_all();
    TN_TRY(tn_trace_create(&made.trace, &error));
    TN_TRY(create_context(runtime, TN_SIZED(tn_context_options, .op_begin = tn_trace_begin,
                                            .op_end = tn_trace_end, .data = made.trace)));
    for (int i = 0; i < EVENTS; i++)
        TN_TRY(call(runtime, "base.neg", ARGS(tn_arg_tensor(vector))));
    TN_TRY(tn_trace_print(made.trace, &made.text, &error));
    return EXPECT(count_whole_events(made.text) == EVENTS);
}

START_TEST(tracing)
{
    vector = VECTOR(1);
    sweep(nothing, trace_calls, nothing);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, creating_a_runtime);
    tcase_add_test(tests, loading_externs);
    tcase_add_test(tests, loading_plugins_and_then_their_modules);
    tcase_add_loop_test(tests, parsing_printing_and_drawing, 0, 2);
    tcase_add_test(tests, compiling);
    tcase_add_test(tests, running);
    tcase_add_test(tests, regions);
    tcase_add_test(tests, running_slices_on_threads);
    tcase_add_test(tests, building);
    tcase_add_test(tests, calling_bundled_ops);
    tcase_add_test(tests, calling_each_kind_of_op);
    tcase_add_test(tests, binding_a_plan);
    tcase_add_test(tests, repeating_a_call);
    tcase_add_test(tests, tracing);
}
