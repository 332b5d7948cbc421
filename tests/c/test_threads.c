/* Threads that share a runtime, and children forked among them. ThreadSanitizer runs this too. */
#include "sample_job.h"
#include "toy_ops.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 8, ROUNDS = 12 };

/* Enough matrices for the pool to share the slices of a fused op. */
enum { LARGE_BATCH = 35000 };

typedef struct worker {
    pthread_t thread;
    tn_status (*work)(struct worker *self);
    tn_context *context;
    tn_status status;
    tn_error error;
} worker;

static tn_program *program;
static tn_plan *plan;
static tn_trace *trace;

static void *serve(void *data)
{
    worker *self = data;
    self->status = self->work(self);
    return NULL;
}

static tn_status create_traced_context(tn_context **out_context)
{
    return tn_context_create(runtime,
                             TN_SIZED(tn_context_options, .threads = 3, .op_begin = tn_trace_begin,
                                      .op_end = tn_trace_end, .data = trace),
                             out_context, &error);
}

static void start(worker *self, tn_status (*work)(worker *self))
{
    self->work = work;
    assert_ok(create_traced_context(&self->context));
    ck_assert_int_eq(pthread_create(&self->thread, NULL, serve, self), 0);
}

static tn_status join(worker *self)
{
    ck_assert_int_eq(pthread_join(self->thread, NULL), 0);
    tn_context_release(self->context);
    error = self->error;
    return self->status;
}

static void compile_job(void)
{
    assert_ok(tn_runtime_load_config(runtime, job_config(), &error));
    assert_ok(tn_program_parse(runtime, job_text, strlen(job_text), NULL, &program, &error));
    assert_ok(tn_plan_create(program, NULL, &plan, &error));
    assert_ok(tn_trace_create(&trace, &error));
}

static void release_job(void)
{
    tn_trace_release(trace);
    tn_plan_release(plan);
    tn_program_release(program);
}

static tn_status compile_and_run(worker *self)
{
    tn_plan *own;
    TN_TRY(tn_plan_create(program, NULL, &own, &self->error));
    tn_status status = job_run(own, self->context, 5, &self->error);
    tn_plan_release(own);
    return status;
}

/* Its kernel is in a module, which the threads race to load. */
static tn_status call_lazy_kernel(worker *self)
{
    const tn_op *op;
    tn_tensor *seven = NULL;
    TN_TRY(tn_runtime_get_op(runtime, "lazy.seven", &op, &self->error));
    TN_TRY(tn_op_call(self->context, op, NULL, 0, &seven, 1, &self->error));
    bool is_right = *(int32_t *)tn_tensor_view(seven)->data == 7;
    tn_tensor_release(seven);
    return is_right ? TN_OK : TN_KERNEL_ERROR;
}

static tn_status use_everything(worker *self)
{
    for (int round = 0; round < ROUNDS; round++) {
        TN_TRY(call_lazy_kernel(self));
        TN_TRY(job_run(plan, self->context, round == 1 ? LARGE_BATCH : 1 + round, &self->error));
        TN_TRY(compile_and_run(self));
        tn_free((void *)tn_runtime_ops(runtime));
    }
    return TN_OK;
}

START_TEST(eight_threads_share_a_plan_while_another_loads_plugins)
{
    assert_ok(tn_runtime_load(runtime, fixture("lazy"), &error));
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++)
        start(&workers[i], use_everything);

    const char *plugins[] = {"good", "needy", "externs", "probe", "shadow_device"};
    for (size_t i = 0; i < sizeof plugins / sizeof plugins[0]; i++) {
        assert_ok(tn_runtime_load(runtime, fixture(plugins[i]), &error));
        assert_fails(tn_runtime_load(runtime, fixture("half"), &error), TN_PLUGIN_ERROR, "moon");
        for (int j = 0; j < 10; j++)
            define_toy_ops();
        char *text;
        assert_ok(tn_trace_print(trace, &text, &error));
        tn_free(text);
    }
    for (int i = 0; i < THREADS; i++)
        assert_ok(join(&workers[i]));
    ck_assert_ptr_nonnull(tn_runtime_find_op(runtime, "needy.seven"));
    ck_assert_ptr_null(tn_runtime_find_op(runtime, "half.seven"));
}
END_TEST

static sem_t is_busy;

static tn_status run_until_cancelled(worker *self)
{
    tn_status status = job_run(plan, self->context, 1, &self->error);
    sem_post(&is_busy);
    while (status == TN_OK)
        status = job_run(plan, self->context, LARGE_BATCH, &self->error);
    return status == TN_CANCELLED ? job_run(plan, self->context, 1, &self->error) : status;
}

START_TEST(another_thread_cancels_a_run_and_the_next_one_works)
{
    sem_init(&is_busy, 0, 0);
    for (useconds_t delay = 1; delay < 10000; delay *= 3) {
        worker runner;
        start(&runner, run_until_cancelled);
        sem_wait(&is_busy);
        usleep(delay);
        tn_context_cancel(runner.context);
        assert_ok(join(&runner));
    }
}
END_TEST

/* Runs `work` in a forked child, which an alarm ends if it hangs. */
static void assert_works_in_child(bool (*work)(void))
{
    pid_t child = fork();
    if (child == 0) {
        signal(SIGALRM, SIG_DFL);
        alarm(30);
        _exit(work() ? 0 : 1);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}

static atomic_bool should_stop;

static tn_status print_until_stopped(worker *self)
{
    TN_TRY(job_run(plan, self->context, LARGE_BATCH, &self->error));
    sem_post(&is_busy);
    while (!should_stop) {
        char *text;
        TN_TRY(tn_trace_print(trace, &text, &self->error));
        tn_free(text);
    }
    return TN_OK;
}

static bool runs_the_job(void)
{
    tn_context *own;
    return create_traced_context(&own) == TN_OK && job_run(plan, own, LARGE_BATCH, &error) == TN_OK;
}

START_TEST(a_child_works_although_other_threads_held_the_pool_and_the_trace)
{
    sem_init(&is_busy, 0, 0);
    worker printer;
    worker runner;
    start(&printer, print_until_stopped);
    start(&runner, run_until_cancelled);
    sem_wait(&is_busy);
    sem_wait(&is_busy);
    for (int i = 0; i < 8; i++)
        assert_works_in_child(runs_the_job);
    should_stop = true;
    tn_context_cancel(runner.context);
    assert_ok(join(&printer));
    assert_ok(join(&runner));
}
END_TEST

static sem_t may_finish;

static tn_status register_slowly(tn_registrar *registrar)
{
    TN_ADD_OP(registrar, .schema = "slow.op() -> ()");
    sem_post(&is_busy);
    sem_wait(&may_finish);
    return TN_OK;
}

static tn_status extend_slowly(worker *self)
{
    (void)self;
    return extend(register_slowly, NULL);
}

static tn_status load_without_the_slow_op(worker *self)
{
    TN_TRY(tn_runtime_load(runtime, fixture("good"), &self->error));
    return tn_runtime_find_op(runtime, "slow.op") ? TN_INVALID : TN_OK;
}

/* A new thread of the child gets the stack and the id of the one that did not come along. */
static bool loads_on_a_new_thread(void)
{
    worker loader = {.work = load_without_the_slow_op};
    return pthread_create(&loader.thread, NULL, serve, &loader) == 0 &&
           pthread_join(loader.thread, NULL) == 0 && loader.status == TN_OK &&
           tn_runtime_find_op(runtime, "good.seven");
}

START_TEST(a_child_forgets_what_another_thread_had_half_loaded)
{
    sem_init(&is_busy, 0, 0);
    sem_init(&may_finish, 0, 0);
    worker extender;
    start(&extender, extend_slowly);
    sem_wait(&is_busy);
    assert_works_in_child(loads_on_a_new_thread);
    sem_post(&may_finish);
    assert_ok(join(&extender));
    ck_assert_ptr_nonnull(tn_runtime_find_op(runtime, "slow.op"));
}
END_TEST

/* ThreadSanitizer lets no child of several threads start one. ASan's allocator may stay locked. */
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
enum { CAN_FORK = false };
#else
enum { CAN_FORK = true };
#endif

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, compile_job, release_job);
    tcase_add_test(tests, eight_threads_share_a_plan_while_another_loads_plugins);
    tcase_add_test(tests, another_thread_cancels_a_run_and_the_next_one_works);
    if (CAN_FORK) {
        tcase_add_test(tests, a_child_works_although_other_threads_held_the_pool_and_the_trace);
        tcase_add_test(tests, a_child_forgets_what_another_thread_had_half_loaded);
    }
}
