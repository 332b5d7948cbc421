/* What makes a schema meaningful, once it has been parsed. */
#include "schema/schema.h"

#include "support/error.h"

#include <string.h>

const tn_param *tn_params_find(const tn_param *const *params, int32_t count, const char *name)
{
    for (int32_t i = 0; i < count; i++)
        if (strcmp(params[i]->name, name) == 0)
            return params[i];
    return NULL;
}

bool tn_variable_allows(const tn_variable *variable, tn_dtype dtype)
{
    for (int32_t i = 0; i < variable->dtype_count; i++)
        if (variable->dtypes[i] == dtype)
            return true;
    return variable->dtype_count == 0;
}

const tn_param *tn_op_operand(const tn_op *op, int32_t index)
{
    const tn_param *operand = NULL;
    for (int32_t i = 0; i < op->param_count; i++)
        if (op->params[i]->kind == TN_ARG_TENSOR && op->params[i]->slot <= index)
            operand = op->params[i];
    return operand;
}

/* What the operands and attributes decide: a bit for each variable and named dimension. */
typedef struct known {
    uint64_t variables;
    uint64_t dims;
    bool batch;
} known;

static known known_from_params(const tn_op *op)
{
    known from = {0};
    for (int32_t i = 0; i < op->param_count; i++) {
        const tn_param *param = op->params[i];
        if (param->variable >= 0)
            from.variables |= (uint64_t)1 << param->variable;
        for (int32_t axis = 0; axis < param->rank; axis++)
            if (param->dims[axis] < 0)
                from.dims |= (uint64_t)1 << ~param->dims[axis];
        from.batch = from.batch || (param->flags & TN_PARAM_BATCHED);
    }
    for (int32_t i = 0; i < op->dim_count; i++)
        if (op->dims[i]->param >= 0 || op->dims[i]->bound >= 0)
            from.dims |= (uint64_t)1 << i;
    return from;
}

static tn_status check_result_dims(const tn_op *op, const tn_param *result, known from,
                                   tn_error *error)
{
    for (int32_t axis = 0; axis < result->rank; axis++) {
        if (result->dims[axis] >= 0)
            continue;
        const tn_dim *dim = op->dims[~result->dims[axis]];
        if (dim->bound >= 0 && (axis > 0 || from.batch))
            return tn_error_set(error, TN_INVALID,
                                "the bounded size '%s' must come first in its result, in an op "
                                "without '...'",
                                dim->name);
        if (!(op->flags & (TN_OP_INFERS | TN_OP_OBSOLETE)) &&
            !(from.dims >> ~result->dims[axis] & 1U))
            return tn_error_set(error, TN_INVALID,
                                "no operand or int attribute gives '%s'; bound it, as in "
                                "'%s <= n', or set it in an infermeta function",
                                dim->name, dim->name);
    }
    return TN_OK;
}

static tn_status check_result(const tn_op *op, const tn_param *result, known from, tn_error *error)
{
    if ((result->flags & TN_PARAM_INPLACE) && result->tied < 0)
        return tn_error_set(error, TN_INVALID, "'!' belongs on the operand, and not on a result");
    if ((result->flags & TN_PARAM_BATCHED) && !from.batch)
        return tn_error_set(error, TN_INVALID, "a result has '...', but no operand does");
    bool has_dtype = result->dtype != TN_NO_DTYPE ||
                     (result->variable >= 0 && (from.variables >> result->variable & 1U));
    bool has_shape = (result->flags & (TN_PARAM_SHAPED | TN_PARAM_LIST)) == TN_PARAM_SHAPED;
    if (!(has_dtype && has_shape) && result->tied < 0 &&
        !(op->flags & (TN_OP_INFERS | TN_OP_OBSOLETE)))
        return tn_error_set(error, TN_INVALID,
                            "the operands do not decide the result '%s', so the op needs an "
                            "infermeta function",
                            result->type_text);
    return check_result_dims(op, result, from, error);
}

static tn_status check_names(const tn_param *const *params, int32_t count, int32_t last_slot,
                             tn_error *error)
{
    for (int32_t i = 0; i < count; i++) {
        if (tn_params_find(params, i, params[i]->name))
            return tn_error_set(error, TN_INVALID, "the name '%s' is used twice", params[i]->name);
        if ((params[i]->flags & TN_PARAM_LIST) && params[i]->slot != last_slot)
            return tn_error_set(error, TN_INVALID, "the list '%s' must be the last of the tensors",
                                params[i]->name);
    }
    return TN_OK;
}

/* Whether every tensor among `params` has `flags`, and is not a list. */
static bool all_have(const tn_param *const *params, int32_t count, uint32_t flags)
{
    for (int32_t i = 0; i < count; i++)
        if (params[i]->kind == TN_ARG_TENSOR &&
            (params[i]->flags & (flags | TN_PARAM_LIST)) != flags)
            return false;
    return true;
}

static tn_status check_role(const tn_op *op, tn_error *error)
{
    const uint32_t unusual = TN_PARAM_OPTIONAL | TN_PARAM_LIST | TN_PARAM_INPLACE;
    bool one_result = op->result_count == 1 && !(op->results[0]->flags & unusual);
    if ((op->flags & TN_OP_CONSTANT) &&
        !(one_result && op->param_count == 1 && op->params[0]->kind == TN_ARG_DENSE))
        return tn_error_set(error, TN_INVALID,
                            "a constant op has one 'dense' attribute and one result");
    if ((op->flags & TN_OP_VIEW) &&
        !(one_result && op->operand_count > 0 && !(tn_op_operand(op, 0)->flags & unusual)))
        return tn_error_set(error, TN_INVALID, "a view op has a first operand and one result");
    return TN_OK;
}

tn_status tn_schema_check(tn_op *op, tn_error *error)
{
    TN_TRY(check_names(op->params, op->param_count, op->operand_count - 1, error));
    TN_TRY(check_names(op->results, op->result_count, op->result_count - 1, error));
    known from = known_from_params(op);
    for (int32_t i = 0; i < op->result_count; i++)
        TN_TRY(check_result(op, op->results[i], from, error));
    TN_TRY(check_role(op, error));
    for (int32_t i = 0; i < op->param_count; i++)
        if (op->params[i]->kind == TN_ARG_REGION)
            op->flags |= TN_OP_REGIONS | TN_OP_EFFECTS;

    if (!(op->flags & TN_OP_VIEW) && all_have(op->params, op->param_count, TN_PARAM_SHAPED) &&
        all_have(op->results, op->result_count, TN_PARAM_SHAPED)) {
        op->flags |= TN_OP_PATTERN;
        if (from.batch && all_have(op->results, op->result_count, TN_PARAM_BATCHED))
            op->flags |= TN_OP_ITEMWISE;
    }
    return TN_OK;
}
