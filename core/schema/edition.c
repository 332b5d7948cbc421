#include "schema/edition.h"

#include "schema/attr.h"
#include "schema/schema.h"
#include "support/error.h"

#include <string.h>

static bool same_param(const tn_param *a, const tn_param *b)
{
    bool same = strcmp(a->name, b->name) == 0 && a->kind == b->kind &&
                ((a->flags ^ b->flags) & ~(uint32_t)TN_PARAM_LATER) == 0 && a->dtype == b->dtype &&
                a->variable == b->variable && a->tied == b->tied && a->rank == b->rank &&
                tn_attr_equal(&a->default_value, &b->default_value);
    for (int32_t axis = 0; same && axis < a->rank; axis++)
        same = a->dims[axis] == b->dims[axis];
    return same;
}

static tn_status check_kept(const tn_param *const *old, int32_t old_count,
                            const tn_param *const *now, int32_t count, tn_error *error)
{
    for (int32_t i = 0; i < old_count; i++)
        if (i >= count || !same_param(old[i], now[i]))
            return tn_error_set(error, TN_INVALID, "'%s' is gone, moved or changed", old[i]->name);
    return TN_OK;
}

static tn_status check_added(const tn_op *earlier, const tn_op *op, tn_error *error)
{
    for (int32_t i = earlier->param_count; i < op->param_count; i++)
        if (!tn_param_may_be_later(op->params[i]))
            return tn_error_set(error, TN_INVALID,
                                "'%s' is new, and is not an attribute that calls may leave out",
                                op->params[i]->name);
    if (op->result_count > earlier->result_count)
        return tn_error_set(error, TN_INVALID, "the result '%s' is new",
                            op->results[earlier->result_count]->name);
    return TN_OK;
}

static bool takes_all_of(const tn_variable *variable, const tn_variable *earlier)
{
    bool takes = earlier->dtype_count > 0 || variable->dtype_count == 0;
    for (int32_t i = 0; takes && i < earlier->dtype_count; i++)
        takes = tn_variable_allows(variable, earlier->dtypes[i]);
    return takes;
}

tn_status tn_edition_check(const tn_op *earlier, const tn_op *op, tn_error *error)
{
    if (strcmp(earlier->name, op->name) != 0)
        return tn_error_set(error, TN_INVALID, "the names differ");
    TN_TRY(check_kept(earlier->params, earlier->param_count, op->params, op->param_count, error));
    TN_TRY(
        check_kept(earlier->results, earlier->result_count, op->results, op->result_count, error));
    TN_TRY(check_added(earlier, op, error));

    /* The tensors are alike, so both have as many variables and dimensions. */
    for (int32_t i = 0; i < op->variable_count; i++)
        if (!takes_all_of(op->variables[i], earlier->variables[i]))
            return tn_error_set(error, TN_INVALID, "%s has lost a dtype", op->variables[i]->name);
    for (int32_t i = 0; i < op->dim_count; i++)
        if (op->dims[i]->bound != earlier->dims[i]->bound ||
            op->dims[i]->param != earlier->dims[i]->param)
            return tn_error_set(error, TN_INVALID, "the dimension '%s' is decided otherwise",
                                op->dims[i]->name);
    return TN_OK;
}

tn_status tn_edition_parse(const char *schema, const tn_op *op, tn_runtime *runtime,
                           tn_arena *arena, tn_op *out_edition, tn_error *error)
{
    *out_edition = (tn_op){.size = sizeof(tn_op), .flags = TN_OP_INFERS, .schema = schema};
    TN_TRY(tn_schema_parse(out_edition, runtime, arena, error));
    return tn_edition_check(out_edition, op, error);
}
