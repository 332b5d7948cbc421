/* Checking that a gradient op's names tie it to the op that it differentiates. */
#include "loader/registrar.h"

#include "registry/runtime.h"
#include "schema/schema.h"
#include "support/error.h"

/* The `x` of "grad_x"; "" for any other name. */
static const char *differentiated(const char *name)
{
    static const char prefix[] = "grad_";
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : "";
}

static bool can_supply(const tn_op *op, const tn_param *needed)
{
    const tn_param *param = tn_params_find(op->params, op->param_count, needed->name);
    if (param)
        return param->kind == needed->kind;
    if (needed->kind != TN_ARG_TENSOR)
        return !tn_param_is_required(needed);
    return tn_params_find(op->results, op->result_count, needed->name) ||
           tn_params_find(op->results, op->result_count, differentiated(needed->name));
}

static tn_status check_gradient(const tn_op *op, tn_error *error)
{
    const tn_op *grad;
    TN_TRY(tn_runtime_get_op(tn_op_runtime(op), op->grad, &grad, error));
    for (int32_t i = 0; i < grad->param_count; i++)
        if (!can_supply(op, grad->params[i]))
            return tn_error_set(
                error, TN_PLUGIN_ERROR,
                "%s takes '%s', which is not a parameter of that type, a result, or "
                "grad_<result> (an unnamed result is 'out')",
                grad->name, grad->params[i]->name);
    for (int32_t i = 0; i < grad->result_count; i++) {
        const char *name = grad->results[i]->name;
        const tn_param *param = tn_params_find(op->params, op->param_count, differentiated(name));
        if (!param || param->kind != TN_ARG_TENSOR)
            return tn_error_set(error, TN_PLUGIN_ERROR,
                                "%s returns '%s', but each result must be named grad_<operand>",
                                grad->name, name);
    }
    return TN_OK;
}

tn_status tn_gradients_check(const tn_registration *registration, tn_error *error)
{
    tn_entry *entry = tn_registry_newest(&registration->registrar.runtime->registry, TN_ENTRY_OP);
    for (int32_t left = registration->op_count; left > 0; entry = tn_entry_next_older(entry)) {
        const tn_op_entry *added = (const tn_op_entry *)entry;
        if (added->callback != registration->callback)
            continue;
        left--;
        tn_status status = added->op.grad ? check_gradient(&added->op, error) : TN_OK;
        if (status != TN_OK) {
            tn_error_prefix(error, "the gradient of %s: ", added->op.name);
            return status;
        }
    }
    return TN_OK;
}
