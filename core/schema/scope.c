#include "schema/scope.h"

#include "schema/attr.h"
#include "schema/edition.h"
#include "schema/schema.h"
#include "support/error.h"

static uint64_t bit(int32_t index)
{
    return UINT64_C(1) << (unsigned)index;
}

/* Holds the kernel to `edition`; if `is_first`, to what that has before its semicolons. */
static tn_status hold_to(tn_kernel *kernel, const tn_op *edition, bool is_first, tn_error *error)
{
    const tn_op *op = kernel->op;
    for (int32_t i = 0; i < op->param_count; i++)
        if (i >= edition->param_count || (is_first && (edition->params[i]->flags & TN_PARAM_LATER)))
            kernel->scope.unknown_params |= bit(i);

    tn_variable *known =
        TN_ARENA_NEW(&kernel->entry.arena, tn_variable, (size_t)op->variable_count);
    if (!known)
        return tn_error_memory(error);
    for (int32_t i = 0; i < op->variable_count; i++) {
        bool is_named = i == 0 && kernel->def.dtype != TN_NO_DTYPE;
        known[i] = *(is_named ? op : edition)->variables[i];
        if (is_first && !is_named)
            known[i].dtype_count -= known[i].later_dtype_count;
        if (known[i].dtype_count != op->variables[i]->dtype_count)
            kernel->scope.variables = known;
    }
    return TN_OK;
}

static tn_status hold_to_stated(tn_kernel *kernel, tn_error *error)
{
    const tn_op *op = kernel->op;
    tn_op stated;
    tn_status status = tn_edition_parse(kernel->def.schema, op, tn_op_runtime(op),
                                        &kernel->entry.arena, &stated, error);
    if (status == TN_OK)
        return hold_to(kernel, &stated, false, error);
    tn_error_prefix(error, "it was written for %.600s, but the op is %.600s: ", kernel->def.schema,
                    op->schema);
    return status;
}

/* An op that was redefined has had an earlier schema, which is the one that others may know. */
static tn_status hold_to_first(tn_kernel *kernel, tn_error *error)
{
    const tn_entry *first = &tn_op_entry_of(kernel->op)->entry;
    for (const tn_entry *entry = first; entry; entry = tn_entry_next_namesake(entry))
        first = entry;
    const tn_op *edition = &((const tn_op_entry *)first)->op;
    tn_status status = tn_edition_check(edition, kernel->op, error);
    if (status == TN_OK)
        return hold_to(kernel, edition, true, error);
    tn_error_prefix(error, "it must state its schema, because the op was first defined as %.600s: ",
                    edition->schema);
    return status;
}

/* Whether a kernel that never reads the attribute may still obey it, through its tensors' types. */
static bool shows_in_types(const tn_op *op, int32_t index)
{
    for (int32_t i = 0; i < op->dim_count; i++)
        if (op->dims[i]->param == index)
            return true;
    return op->params[index]->kind == TN_ARG_DTYPE || op->params[index]->kind == TN_ARG_DEVICE;
}

/* The op's author may have meant a rule to ignore a parameter of the first edition. */
static tn_status hold_to_rule(tn_kernel *kernel, bool is_own, tn_error *error)
{
    const tn_op *op = kernel->op;
    for (int32_t i = 0; i < op->param_count; i++) {
        const tn_param *param = op->params[i];
        bool is_given = is_own || tn_param_is_required(param) || shows_in_types(op, i);
        if (!is_given || (param->flags & TN_PARAM_LATER))
            kernel->scope.unknown_params |= bit(i);
    }
    return is_own ? TN_OK : hold_to(kernel, op, true, error);
}

tn_status tn_scope_settle(tn_kernel *kernel, tn_usage usage, tn_error *error)
{
    bool is_own = kernel->entry.owner == tn_op_entry_of(kernel->op)->entry.owner;
    if (kernel->def.schema)
        TN_TRY(hold_to_stated(kernel, error));
    else if (usage.is_complete)
        TN_TRY(hold_to_rule(kernel, is_own, error));
    else if (!is_own)
        TN_TRY(hold_to_first(kernel, error));
    kernel->scope.unknown_params &= ~usage.params;
    return TN_OK;
}

static bool has_unknown_dtype(const tn_scope *scope, const tn_param *param, tn_dtype dtype)
{
    return scope->variables && dtype != TN_NO_DTYPE && param->variable >= 0 &&
           !(param->flags & TN_PARAM_REAL) &&
           !tn_variable_allows(&scope->variables[param->variable], dtype);
}

static bool is_left_out(const tn_param *param, const tn_call *call)
{
    if (param->kind == TN_ARG_TENSOR)
        return call->inputs[param->slot].dtype == TN_NO_DTYPE;
    return tn_attr_equal(&call->attrs[param->slot], &param->default_value);
}

const tn_param *tn_scope_exceeded_by(const tn_kernel *kernel, const tn_call *call)
{
    const tn_scope *scope = &kernel->scope;
    const tn_op *op = kernel->op;
    if (!tn_scope_is_partial(scope))
        return NULL;
    for (int32_t i = 0; i < op->param_count; i++)
        if ((scope->unknown_params & bit(i)) && !is_left_out(op->params[i], call))
            return op->params[i];
    for (int32_t i = 0; i < call->input_count; i++)
        if (has_unknown_dtype(scope, tn_op_operand(op, i), call->inputs[i].dtype))
            return tn_op_operand(op, i);
    for (int32_t i = 0; i < call->output_count; i++)
        if (has_unknown_dtype(scope, tn_op_result(op, i), call->outputs[i].dtype))
            return tn_op_result(op, i);
    return NULL;
}

tn_status tn_op_check_edition(const tn_op *op, const char *schema, tn_error *error)
{
    tn_arena arena = {0};
    tn_op edition;
    tn_status status = tn_edition_parse(schema, op, tn_op_runtime(op), &arena, &edition, error);
    tn_arena_free(&arena);
    return status;
}
