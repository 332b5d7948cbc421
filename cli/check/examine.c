/* Running one trial in several ways that must all give the same results. */
#include "detectors.h"

#include <math.h>
#include <pthread.h>

enum { THREADS = 4, ROUNDS_AT_ONCE = 2 };

/* In each floating-point dtype, the first poison is a NaN and the second a huge number. */
static const placement usual = {.poison = 0xFF};
static const placement mirrored = {.at_start = true, .poison = 0x7B};

/* How two runs differ, for the message of a finding. */
typedef struct contrast {
    finding_kind kind;
    const char *first;
    const char *second;
} contrast;

/* A result is no more exact than the least exact operand. */
static double tolerance_for(const call_args *call, tn_dtype result)
{
    double tolerance = tolerance_of(result);
    for (int32_t i = 0; i < call->op->param_count; i++) {
        tn_tensor *const *tensors;
        if (tensors_of(&call->args[i], &tensors) > 0)
            tolerance = fmax(tolerance, tolerance_of(tn_tensor_view(tensors[0])->dtype));
    }
    return tolerance;
}

static tn_status compare_result(const call_args *call, const char *name, const tn_view *a,
                                const tn_view *b, contrast how)
{
    if (!a || !b || !tn_same_type(a, b))
        return found(how.kind, "'%s' is %s %s, but %s %s", name, type_text(a).text, how.first,
                     type_text(b).text, how.second);
    int64_t part = first_difference(a, b, tolerance_for(call, a->dtype));
    if (part < 0)
        return TN_OK;
    return found(how.kind, "%s%s is %.12g %s, but %.12g %s", name,
                 index_text(a, tn_dtype_is_complex(a->dtype) ? part / 2 : part).text,
                 part_get(a, part), how.first, part_get(b, part), how.second);
}

static tn_status compare(const call_args *call, const outcome *a, const outcome *b, contrast how)
{
    if (call->op->flags & TN_OP_EFFECTS)
        return TN_OK;
    if ((a->status == TN_OK) != (b->status == TN_OK))
        return found(how.kind, "it succeeds %s, but fails %s: %s",
                     a->status == TN_OK ? how.first : how.second,
                     a->status == TN_OK ? how.second : how.first,
                     (a->status == TN_OK ? b : a)->error.message);
    for (int32_t i = 0; i < MAX_RESULTS; i++)
        if (a->results[i] || b->results[i])
            TN_TRY(compare_result(call, tn_op_result(call->op, i)->name, result_view(a, i),
                                  result_view(b, i), how));
    return TN_OK;
}

static bool is_poison(const tn_view *view, int64_t part, unsigned char poison)
{
    int64_t size = tn_dtype_size(tn_dtype_real(view->dtype));
    const unsigned char *bytes = (const unsigned char *)view->data + part * size;
    for (int64_t i = 0; i < size; i++)
        if (bytes[i] != poison)
            return false;
    return true;
}

/* A right value may look like one poison, but not like both. */
static tn_status check_written(const tn_op *op, const outcome *first, const outcome *second)
{
    for (int32_t i = 0; i < MAX_RESULTS; i++) {
        const tn_view *a = result_view(first, i);
        const tn_view *b = result_view(second, i);
        int64_t count = a && b && tn_same_type(a, b) ? part_count(a) : 0;
        for (int64_t part = 0; part < count; part++)
            if (is_poison(b, part, mirrored.poison) && is_poison(a, part, usual.poison))
                return found(FOUND_UNWRITTEN, "%s%s is never set, or is read before it is",
                             tn_op_result(op, i)->name,
                             index_text(a, tn_dtype_is_complex(a->dtype) ? part / 2 : part).text);
    }
    return TN_OK;
}

static tn_status check_repeat(const call_args *call, const char *kernel, const outcome *first)
{
    outcome second;
    run_call(call, (run_options){.kernel = kernel, .place = mirrored}, &second);
    tn_status status = check_written(call->op, first, &second);
    if (status == TN_OK)
        status =
            compare(call, first, &second, (contrast){FOUND_VARIES, "in one run", "in the next"});
    outcome_release(&second);
    return status;
}

/* Whether the op has no such kernel for this input, which is not a fault. */
static bool is_declined(const outcome *done)
{
    return done->status == TN_NOT_FOUND || done->status == TN_UNSUPPORTED;
}

static tn_status check_variant(const call_args *call, run_options options, const outcome *first,
                               const char *first_text, const char *text)
{
    outcome other;
    run_call(call, options, &other);
    tn_status status = is_declined(&other) ? TN_OK
                                           : compare(call, first, &other,
                                                     (contrast){FOUND_VARIES, first_text, text});
    outcome_release(&other);
    return status;
}

typedef struct caller {
    const call_args *call;
    run_options options;
    pthread_barrier_t *start;
    outcome done[ROUNDS_AT_ONCE];
} caller;

static void *call_in_rounds(void *data)
{
    caller *self = data;
    for (int round = 0; round < ROUNDS_AT_ONCE; round++) {
        pthread_barrier_wait(self->start);
        run_call(self->call, self->options, &self->done[round]);
    }
    return NULL;
}

/* Kernels must be reentrant. */
static tn_status check_at_once(const call_args *call, const char *kernel, const outcome *first,
                               tn_error *error)
{
    pthread_barrier_t start;
    if (pthread_barrier_init(&start, NULL, 2) != 0)
        return fail_memory(error);
    caller callers[2] = {
        {.call = call, .options = {.kernel = kernel, .place = usual}, .start = &start}};
    callers[1] = callers[0];
    callers[0].options.stalls = true;
    pthread_t thread;
    errno = pthread_create(&thread, NULL, call_in_rounds, &callers[1]);
    tn_status status = errno == 0 ? TN_OK : fail_system(error, "start", "a thread");
    if (status == TN_OK) {
        call_in_rounds(&callers[0]);
        pthread_join(thread, NULL);
    }
    pthread_barrier_destroy(&start);

    contrast how = {FOUND_VARIES, "in a call alone", "when two threads call at once"};
    for (int i = 0; i < 2 * ROUNDS_AT_ONCE; i++) {
        outcome *done = &callers[i % 2].done[i / 2];
        if (status == TN_OK)
            status = compare(call, first, done, how);
        outcome_release(done);
    }
    return status;
}

static tn_status check_kernel(const trial *given, const char *kernel, const outcome *first,
                              tn_error *error)
{
    const call_args *call = &given->call;
    TN_TRY(check_repeat(call, kernel, first));
    run_options options = {.kernel = kernel, .place = usual};
    if (given->is_large) {
        options.threads = THREADS;
        options.stalls = true;
        TN_TRY(check_variant(call, options, first, "on one thread", "on several"));
        /* An op with effects may well have state that its callers must guard. */
        return call->op->flags & TN_OP_EFFECTS ? TN_OK : check_at_once(call, kernel, first, error);
    }
    if (call->op->operand_count == 0)
        return TN_OK;
    options.place.layout = LAYOUT_SPACED;
    TN_TRY(check_variant(call, options, first, "on dense operands",
                         "when their first axis is strided"));
    options.place.layout = LAYOUT_TRANSPOSED;
    return check_variant(call, options, first, "on dense operands", "on transposed ones");
}

/* The first kernel that took the trial, which the others must agree with. */
typedef struct reference {
    const char *kernel;
    outcome done;
} reference;

static tn_status compare_kernels(const call_args *call, const reference *known, const char *kernel,
                                 const outcome *done)
{
    char first[TN_MAX_NAME + 32];
    char second[TN_MAX_NAME + 32];
    snprintf(first, sizeof first, "with the kernel '%s'", known->kernel);
    snprintf(second, sizeof second, "with '%s'", kernel);
    return compare(call, &known->done, done, (contrast){FOUND_KERNELS_DISAGREE, first, second});
}

static tn_status try_kernel(const trial *given, const char *kernel, reference *known,
                            tn_error *error)
{
    snprintf(board->kernel, sizeof board->kernel, "%s", kernel ? kernel : "");
    guard_forget();
    bool is_first = is_declined(&known->done);
    outcome other;
    outcome *done = is_first ? &known->done : &other;
    if (is_first)
        known->kernel = kernel;
    run_call(&given->call, (run_options){.kernel = kernel, .place = usual}, done);

    tn_status status = done->status == TN_OK ? check_kernel(given, kernel, done, error) : TN_OK;
    if (is_first)
        return status;
    if (status == TN_OK && !is_declined(done))
        status = compare_kernels(&given->call, known, kernel, done);
    outcome_release(done);
    return status;
}

static bool is_new_cpu_kernel(const tn_kernel_info *const *kernels, size_t index)
{
    for (size_t i = 0; i <= index; i++)
        if (strcmp(kernels[i]->device, "cpu") == 0 &&
            strcmp(kernels[i]->name, kernels[index]->name) == 0)
            return i == index;
    return false;
}

static tn_status try_trial(const trial *given, const tn_kernel_info *const *kernels,
                           reference *known, tn_error *error)
{
    trial_describe(given, board->input, sizeof board->input);
    bool has_run = false;
    for (size_t i = 0; kernels[i]; i++) {
        if (is_new_cpu_kernel(kernels, i)) {
            TN_TRY(try_kernel(given, kernels[i]->name, known, error));
            has_run = true;
        }
    }
    if (!has_run) /* A view has no kernels. */
        TN_TRY(try_kernel(given, NULL, known, error));
    board->kernel[0] = '\0';
    if (known->done.status != TN_OK)
        return TN_OK;
    TN_TRY(check_infermeta(given, &known->done, error));
    return check_gradient(given, &known->done, error);
}

/* Whether the op may have wanted other values: it refused these, or has no number to give. */
static bool wants_tame_values(const outcome *done)
{
    if (done->status != TN_OK)
        return !is_declined(done) && done->status != TN_TYPE_ERROR;
    for (int32_t i = 0; i < MAX_RESULTS; i++)
        if (done->results[i] && !all_finite(result_view(done, i)))
            return true;
    return false;
}

/* No kernel runs for results that are all empty. */
static bool has_computed(const tn_op *op, const outcome *done)
{
    bool has_run = op->flags & TN_OP_EFFECTS;
    for (int32_t i = 0; i < MAX_RESULTS; i++)
        has_run = has_run || (done->results[i] && tn_view_count(result_view(done, i)) > 0);
    return done->status == TN_OK && has_run;
}

static bool deserves_another_attempt(const trial *given, const outcome *done)
{
    if (given->has_moved_default)
        return !has_computed(given->call.op, done) || wants_tame_values(done);
    return given->key.attempt == ATTEMPT_WILD && wants_tame_values(done);
}

static void count_outcome(const tn_op *op, const outcome *done)
{
    if (done->status != TN_OK) {
        board->refused++;
        /* That a dtype has no kernel says less than any other reason. */
        static bool is_telling;
        if (!is_telling)
            snprintf(board->refusal, sizeof board->refusal, "%.511s", done->error.message);
        is_telling = is_telling || wants_tame_values(done);
        return;
    }
    board->accepted += has_computed(op, done);
}

tn_status examine(tn_runtime *runtime, const tn_op *op, const tn_kernel_info *const *kernels,
                  int32_t number, tn_error *error)
{
    board->trial = number;
    tn_status status = TN_OK;
    bool is_settled = false;
    for (trial_key key = {.number = number}; !is_settled; key.attempt++) {
        snprintf(board->input, sizeof board->input, "none yet: the op's `sample` is making it");
        trial given;
        reference known = {.done.status = TN_NOT_FOUND};
        status = trial_make(runtime, op, key, &given, error);
        if (status == TN_OK)
            status = try_trial(&given, kernels, &known, error);
        is_settled = status != TN_OK || !deserves_another_attempt(&given, &known.done);
        if (is_settled && status == TN_OK)
            count_outcome(op, &known.done);
        outcome_release(&known.done);
        trial_free(&given);
    }
    return status == TN_UNSUPPORTED ? TN_OK : status;
}
