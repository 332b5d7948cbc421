/* Comparing a gradient op with finite differences.
 *
 * With random weights w, the loss is the sum of w * result. For each operand, its slope is taken
 * along the line towards a second sample. That line keeps whatever the op's `sample` ensures, such
 * as symmetry, which a step in one element would break. */
#include "detectors.h"

#include <math.h>

enum { MAX_REDRAWS = 16 };

static const run_options plain = {.place.poison = 0xFF};

typedef struct study {
    const trial *given;
    const outcome *real;
    const tn_op *grad;
    tn_tensor *weights[TN_MAX_PARAMS]; /* One for each result. */
    trial second;
    outcome gradients;
} study;

typedef struct sum {
    double value;
    double magnitude; /* Of its terms together, which is the scale of its rounding errors. */
} sum;

static void add_term(sum *total, double term)
{
    total->value += term;
    total->magnitude += fabs(term);
}

static int32_t find(const tn_param *const *params, int32_t count, const char *name)
{
    for (int32_t i = 0; i < count; i++)
        if (strcmp(params[i]->name, name) == 0)
            return i;
    return -1;
}

static tn_arg tensor_or_none(tn_tensor *tensor)
{
    return tensor ? tn_arg_tensor(tensor) : (tn_arg){0};
}

/* The runtime has checked at load that each name is one of these. */
static tn_arg saved_arg(const study *work, const tn_param *param)
{
    const call_args *call = &work->given->call;
    const tn_op *op = call->op;
    int32_t index = find(op->params, op->param_count, param->name);
    if (index >= 0)
        return call->args[index].kind == TN_ARG_NONE ? op->params[index]->default_value
                                                     : call->args[index];
    if (param->kind != TN_ARG_TENSOR)
        return (tn_arg){0};
    index = find(op->results, op->result_count, param->name);
    if (index >= 0)
        return tensor_or_none(work->real->results[index]);
    index = find(op->results, op->result_count, param->name + strlen("grad_"));
    return tensor_or_none(index >= 0 ? work->weights[index] : NULL);
}

/* Only the results whose gradient the gradient op takes count towards the loss. */
static tn_status make_weights(study *work, tn_error *error)
{
    const tn_op *op = work->given->call.op;
    uint64_t state = work->given->random;
    for (int32_t i = 0; i < op->result_count; i++) {
        char name[TN_MAX_NAME + 8];
        snprintf(name, sizeof name, "grad_%s", op->results[i]->name);
        const tn_view *view = result_view(work->real, i);
        if (!view || find(work->grad->params, work->grad->param_count, name) < 0)
            continue;
        TN_TRY(
            tn_tensor_create(NULL, view->dtype, view->rank, view->shape, &work->weights[i], error));
        fill_random(tn_tensor_view(work->weights[i]), false, &state);
    }
    return TN_OK;
}

/* NaN if the op did not give results like the real ones. */
static sum loss_of(const study *work, const outcome *done)
{
    sum total = {0, 0};
    for (int32_t i = 0; i < work->given->call.op->result_count; i++) {
        const tn_view *weights = tn_tensor_view(work->weights[i]);
        const tn_view *result = result_view(done, i);
        if (weights && (!result || !tn_same_type(weights, result)))
            return (sum){NAN, NAN};
        for (int64_t j = 0; weights && j < part_count(weights); j++)
            add_term(&total, part_get(weights, j) * part_get(result, j));
    }
    return total;
}

static tn_status loss_at(const study *work, int32_t operand, double step, double *out_loss,
                         tn_error *error)
{
    call_args call = work->given->call;
    const tn_view *from = tn_tensor_view(call.args[operand].tensor);
    const tn_view *to = tn_tensor_view(work->second.call.args[operand].tensor);
    tn_tensor *moved;
    TN_TRY(tn_tensor_create(NULL, from->dtype, from->rank, from->shape, &moved, error));
    for (int64_t i = 0; i < part_count(from); i++)
        part_set(tn_tensor_view(moved), i,
                 part_get(from, i) + step * (part_get(to, i) - part_get(from, i)));

    call.args[operand] = tn_arg_tensor(moved);
    outcome done;
    run_call(&call, plain, &done);
    *out_loss = loss_of(work, &done).value;
    outcome_release(&done);
    tn_tensor_release(moved);
    return TN_OK;
}

static bool broadcasts_to(const tn_view *operand, const tn_view *gradient)
{
    int32_t extra = gradient->rank - operand->rank;
    bool fits = extra >= 0 && operand->dtype == gradient->dtype;
    for (int32_t axis = 0; fits && axis < operand->rank; axis++)
        fits = operand->shape[axis] == 1 || operand->shape[axis] == gradient->shape[axis + extra];
    return fits;
}

/* The gradient times the direction, which also sums it over the dimensions that were broadcast. */
static sum claimed_slope(const tn_view *gradient, const tn_view *from, const tn_view *to)
{
    sum total = {0, 0};
    int32_t extra = gradient->rank - from->rank;
    for (int64_t element = 0; element < part_count(gradient); element++) {
        int64_t index = 0;
        int64_t rest = element;
        for (int32_t axis = from->rank - 1; axis >= 0; axis--) {
            index += rest % from->shape[axis] * from->strides[axis];
            rest /= gradient->shape[axis + extra];
        }
        add_term(&total,
                 part_get(gradient, element) * (part_get(to, index) - part_get(from, index)));
    }
    return total;
}

/* The precision of the least precise among the operand and the results; 0 if one is neither f32 nor
 * f64, and so too coarse, or complex. */
static double epsilon_of(const study *work, tn_dtype operand)
{
    bool is_single = operand == TN_F32;
    bool suits = is_single || operand == TN_F64;
    for (int32_t i = 0; i < work->given->call.op->result_count; i++) {
        tn_dtype dtype = work->weights[i] ? tn_tensor_view(work->weights[i])->dtype : TN_F64;
        is_single = is_single || dtype == TN_F32;
        suits = suits && (dtype == TN_F32 || dtype == TN_F64);
    }
    return !suits ? 0 : is_single ? 0x1p-23 : 0x1p-52;
}

static tn_status check_operand(const study *work, int32_t operand, const tn_view *gradient,
                               tn_error *error)
{
    const char *name = work->given->call.op->params[operand]->name;
    const tn_view *from = tn_tensor_view(work->given->call.args[operand].tensor);
    double epsilon = epsilon_of(work, from->dtype);
    if (epsilon == 0)
        return TN_OK;
    if (!gradient || !broadcasts_to(from, gradient))
        return found(FOUND_GRADIENT, "'%s' is %s, but %s gives %s for it", name,
                     type_text(from).text, work->grad->name, type_text(gradient).text);

    double step = cbrt(epsilon) / 2;
    double ahead;
    double behind;
    TN_TRY(loss_at(work, operand, step, &ahead, error));
    TN_TRY(loss_at(work, operand, -step, &behind, error));
    sum here = loss_of(work, work->real);
    sum claimed =
        claimed_slope(gradient, from, tn_tensor_view(work->second.call.args[operand].tensor));
    double measured = (ahead - behind) / (2 * step);

    /* Where the two one-sided slopes differ, as they do at a kink, the truth may be either. */
    double bend = fabs(ahead - 2 * here.value + behind) / step;
    double rounding = 8 * epsilon * here.magnitude / step;
    if (!isfinite(measured) ||
        fabs(measured - claimed.value) <= 2 * bend + rounding + step * claimed.magnitude)
        return TN_OK;
    return found(
        FOUND_GRADIENT,
        "along a change of '%s', %s gives a slope of %.7g, but finite differences give %.7g", name,
        work->grad->name, claimed.value, measured);
}

static bool has_like_operands(const call_args *a, const call_args *b)
{
    for (int32_t i = 0; i < a->op->param_count; i++)
        if (a->args[i].kind == TN_ARG_TENSOR &&
            (b->args[i].kind != TN_ARG_TENSOR ||
             !tn_same_type(tn_tensor_view(a->args[i].tensor), tn_tensor_view(b->args[i].tensor))))
            return false;
    return true;
}

/* Fails with TN_UNSUPPORTED if the op's `sample` never gives these shapes again. */
static tn_status draw_second(study *work, tn_error *error)
{
    const call_args *call = &work->given->call;
    trial_key key = work->given->key;
    for (key.redraw = 1; key.redraw <= MAX_REDRAWS; key.redraw++) {
        trial_free(&work->second);
        tn_status status = trial_make(call->runtime, call->op, key, &work->second, error);
        if (status == TN_OK ? has_like_operands(call, &work->second.call)
                            : status != TN_UNSUPPORTED)
            return status;
    }
    return TN_UNSUPPORTED;
}

/* An op that has effects may still give the same results each time, as most Python ops do. */
static bool repeats(const study *work)
{
    outcome again;
    run_call(&work->given->call, plain, &again);
    bool is_same = loss_of(work, &again).value == loss_of(work, work->real).value;
    outcome_release(&again);
    return is_same;
}

/* Meanwhile the board names the gradient op, so that a crash there is not blamed on the op. */
static void run_backward(study *work)
{
    call_args backward = {.runtime = work->given->call.runtime, .op = work->grad};
    for (int32_t i = 0; i < work->grad->param_count; i++)
        backward.args[i] = saved_arg(work, work->grad->params[i]);
    size_t length = strlen(board->input);
    snprintf(board->input + length, sizeof board->input - length, ", in the gradient op %s",
             work->grad->name);
    run_call(&backward, plain, &work->gradients);
    board->input[length] = '\0';
}

static tn_status run_study(study *work, tn_error *error)
{
    const call_args *call = &work->given->call;
    TN_TRY(make_weights(work, error));
    if (!isfinite(loss_of(work, work->real).value) ||
        ((call->op->flags & TN_OP_EFFECTS) && !repeats(work)))
        return TN_OK;
    TN_TRY(draw_second(work, error));

    run_backward(work);
    tn_status status = work->gradients.status;
    if (status == TN_TYPE_ERROR || status == TN_NOT_FOUND || status == TN_UNSUPPORTED)
        return TN_OK; /* It may serve fewer dtypes than the op does. */
    if (status != TN_OK)
        return found(FOUND_GRADIENT, "the op succeeds, but its gradient fails: %s",
                     work->gradients.error.message);

    for (int32_t i = 0; i < work->grad->result_count; i++) {
        const char *name = work->grad->results[i]->name + strlen("grad_");
        int32_t operand = find(call->op->params, call->op->param_count, name);
        if (operand >= 0 && call->args[operand].kind == TN_ARG_TENSOR)
            TN_TRY(check_operand(work, operand, result_view(&work->gradients, i), error));
    }
    return TN_OK;
}

tn_status check_gradient(const trial *given, const outcome *real, tn_error *error)
{
    const tn_op *op = given->call.op;
    if (!op->grad || !given->suits_gradient || tn_op_returns_list(op))
        return TN_OK;
    study work = {.given = given, .real = real};
    TN_TRY(tn_runtime_get_op(given->call.runtime, op->grad, &work.grad, error));
    tn_status status = run_study(&work, error);
    for (int32_t i = 0; i < op->result_count; i++)
        tn_tensor_release(work.weights[i]);
    trial_free(&work.second);
    outcome_release(&work.gradients);
    return status == TN_UNSUPPORTED ? TN_OK : status;
}
