/* Running an op or a plan that the fuzzer defined, on small tensors of zeros. */
#include "fuzz.h"

#include <signal.h>
#include <time.h>

#include <string.h>

enum { SIZE = 2, MOST_ELEMENTS = 4096, MOST_TENSORS = 32, MEMORY_CAP = 1 << 16 };

static tn_dtype dtype_for(const tn_op *op, const tn_param *param)
{
    if (param->dtype != TN_NO_DTYPE)
        return param->dtype;
    bool is_limited = param->variable >= 0 && op->variables[param->variable]->dtype_count > 0;
    return is_limited ? op->variables[param->variable]->dtypes[0] : TN_F64;
}

/* A negative size stands for any. NULL if there would be too many elements. */
static tn_tensor *zeros(tn_dtype dtype, bool is_batched, int32_t rank, const int64_t *sizes)
{
    int64_t shape[TN_MAX_RANK + 1] = {SIZE};
    double count = 1;
    for (int32_t axis = 0; axis < rank; axis++) {
        shape[is_batched + axis] = sizes[axis] < 0 ? SIZE : sizes[axis];
        count *= (double)shape[is_batched + axis];
    }
    tn_tensor *tensor;
    if (count > MOST_ELEMENTS ||
        !succeeds(tn_tensor_create(NULL, dtype, is_batched + rank, shape, &tensor, &error)))
        return NULL;
    const tn_view *view = tn_tensor_view(tensor);
    if (count > 0)
        memset(view->data, 0, (size_t)(tn_view_count(view) * tn_dtype_size(view->dtype)));
    return tensor;
}

static tn_context *capped_context(tn_runtime *runtime)
{
    tn_context_options options = {.size = sizeof options, .threads = 1, .memory_cap = MEMORY_CAP};
    tn_context *context;
    require(tn_context_create(runtime, &options, &context, &error) == TN_OK, "a context starts");
    return context;
}

static tn_arg arg_for(const tn_op *op, const tn_param *param)
{
    if (param->kind == TN_ARG_TENSOR || param->kind == TN_ARG_DENSE)
        return tn_arg_tensor(
            zeros(dtype_for(op, param), param->flags & TN_PARAM_BATCHED, param->rank, param->dims));
    if (!tn_param_is_required(param))
        return (tn_arg){0};
    if (param->kind == TN_ARG_STR)
        return tn_arg_str("text");
    return param->kind == TN_ARG_BOOL ? tn_arg_bool(true) : tn_arg_int(SIZE);
}

void exercise_op(tn_runtime *runtime, const tn_op *op)
{
    tn_context *context = capped_context(runtime);
    tn_arg args[TN_MAX_PARAMS];
    tn_tensor *results[TN_MAX_PARAMS] = {0};
    for (int32_t i = 0; i < op->param_count; i++)
        args[i] = arg_for(op, op->params[i]);

    succeeds(tn_op_call(context, op, args, op->param_count, results, op->result_count, &error));

    for (int32_t i = 0; i < op->result_count; i++)
        tn_tensor_release(results[i]);
    for (int32_t i = 0; i < op->param_count; i++)
        if (args[i].kind == TN_ARG_TENSOR)
            tn_tensor_release(args[i].tensor);
    tn_context_release(context);
}

static tn_context *running;

static void cancel_running(int signal)
{
    (void)signal;
    tn_context_cancel(running);
}

/* A loop may rightly go on for ever, so the run is cancelled, as a user would. */
static timer_t limit_time(tn_context *context)
{
    timer_t timer;
    running = context;
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = cancel_running, .sa_flags = SA_RESTART},
              NULL);
    require(timer_create(CLOCK_MONOTONIC,
                         &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN},
                         &timer) == 0,
            "a timer starts");
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 50000000}, NULL);
    return timer;
}

void exercise_plan(tn_runtime *runtime, const tn_plan *plan)
{
    const tn_program *program = tn_plan_program(plan);
    int32_t inputs = tn_program_input_count(program);
    int32_t outputs = tn_program_output_count(program);
    if (inputs + outputs > MOST_TENSORS)
        return;
    tn_context *context = capped_context(runtime);
    tn_tensor *tensors[MOST_TENSORS] = {0};
    for (int32_t i = 0; i < inputs; i++) {
        const tn_view *type = tn_value_type(tn_program_input(program, i));
        tensors[i] = zeros(type->dtype, false, type->rank, type->shape);
    }

    timer_t timer = limit_time(context);
    succeeds(tn_plan_run(plan, context, tensors, inputs, tensors + inputs, outputs, &error));
    timer_delete(timer);

    for (int32_t i = 0; i < inputs + outputs; i++)
        tn_tensor_release(tensors[i]);
    tn_context_release(context);
}
