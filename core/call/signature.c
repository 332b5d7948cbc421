#include "call/signature.h"

#include "call/frame.h"
#include "registry/registry.h"
#include "schema/schema.h"
#include "support/error.h"
#include "tensor/view.h"

enum { UNDECLARED = -1 }; /* The rank of a result that nothing has decided yet. */

typedef struct matcher {
    tn_signature *signature;
    tn_error *error;
    /* The dtype of each variable that is set in `bound`, and the parameter that gave it. */
    uint64_t bound;
    tn_dtype dtypes[TN_MAX_PARAMS];
    const char *givers[TN_MAX_PARAMS];
} matcher;

static tn_status bind_variable(matcher *m, const tn_param *param, tn_dtype dtype)
{
    const tn_variable *variable = m->signature->op->variables[param->variable];
    if (!tn_variable_allows(variable, dtype)) {
        tn_error_write(m->error, TN_TYPE_ERROR, "'%s' must be", param->name);
        for (int32_t i = 0; i < variable->dtype_count; i++) {
            const char *separator = i + 1 < variable->dtype_count ? "," : " or";
            tn_error_append(m->error, "%s %s", i > 0 ? separator : "",
                            tn_dtype_name(variable->dtypes[i]));
        }
        tn_error_append(m->error, ", but is %s", tn_dtype_name(dtype));
        return TN_TYPE_ERROR;
    }
    m->bound |= (uint64_t)1 << param->variable;
    m->dtypes[param->variable] = dtype;
    m->givers[param->variable] = param->name;
    return TN_OK;
}

/* TN_NO_DTYPE if nothing has decided it. */
static tn_dtype expected_dtype(const matcher *m, const tn_param *param)
{
    if (param->variable < 0 || !(m->bound >> param->variable & 1U))
        return param->dtype;
    tn_dtype dtype = m->dtypes[param->variable];
    return param->flags & TN_PARAM_REAL ? tn_dtype_real(dtype) : dtype;
}

static tn_status match_dtype(matcher *m, const tn_param *param, tn_dtype dtype)
{
    tn_dtype expected = expected_dtype(m, param);
    if (expected == TN_NO_DTYPE)
        return param->variable >= 0 ? bind_variable(m, param, dtype) : TN_OK;
    if (dtype == expected)
        return TN_OK;
    if (param->variable < 0)
        return tn_error_set(m->error, TN_TYPE_ERROR, "'%s' must be %s, but is %s", param->name,
                            tn_dtype_name(expected), tn_dtype_name(dtype));
    if (m->givers[param->variable] == param->name)
        return tn_error_set(m->error, TN_TYPE_ERROR, "'%s' must have one dtype, but has %s and %s",
                            param->name, tn_dtype_name(expected), tn_dtype_name(dtype));
    return tn_error_set(m->error, TN_TYPE_ERROR, "'%s' must be %s, as '%s' is, but is %s",
                        param->name, tn_dtype_name(expected), m->givers[param->variable],
                        tn_dtype_name(dtype));
}

static tn_status wrong_shape(const matcher *m, const tn_param *param, const tn_view *view,
                             uint64_t known)
{
    const tn_signature *signature = m->signature;
    const char *pattern = strchr(param->type_text, '[');
    tn_error_write(m->error, TN_INVALID, "'%s' must be %.*s", param->name,
                   (int)strcspn(pattern, "]") + 1, pattern);
    const char *separator = " with";
    for (int32_t axis = 0; axis < param->rank; axis++) {
        int64_t index = ~param->dims[axis];
        if (index < 0 || !(known >> index & 1U))
            continue;
        known &= ~((uint64_t)1 << index);
        tn_error_append(m->error, "%s %s = %jd", separator, signature->op->dims[index]->name,
                        (intmax_t)signature->dims[index]);
        separator = ",";
    }
    tn_error_append(m->error, ", but is %s", tn_shape_format(view->rank, view->shape).text);
    return TN_INVALID;
}

/* Merges `size` into `*merged`, which may be unknown. Returns false if they conflict. */
static bool unify(int64_t *merged, int64_t size)
{
    if (*merged == TN_UNKNOWN_DIM)
        *merged = size;
    return size == TN_UNKNOWN_DIM || size == *merged;
}

static tn_status match_shape(matcher *m, const tn_param *param, const tn_view *view)
{
    int64_t *dims = m->signature->dims;
    uint64_t known = 0;
    for (int32_t i = 0; i < m->signature->op->dim_count; i++)
        known |= (uint64_t)(dims[i] != TN_UNKNOWN_DIM) << i;

    int32_t leading = view->rank - param->rank;
    if (leading < 0 || (leading > 0 && !(param->flags & TN_PARAM_BATCHED)))
        return wrong_shape(m, param, view, known);
    for (int32_t axis = 0; axis < param->rank; axis++) {
        int64_t dim = param->dims[axis];
        if (!unify(dim < 0 ? &dims[~dim] : &dim, view->shape[leading + axis]))
            return wrong_shape(m, param, view, known);
    }
    return TN_OK;
}

static tn_status match(matcher *m, const tn_param *param, const tn_view *view)
{
    TN_TRY(match_dtype(m, param, view->dtype));
    return param->flags & TN_PARAM_SHAPED ? match_shape(m, param, view) : TN_OK;
}

/* `batch` is filled from its end, as broadcasting aligns the last dimensions. */
static tn_status broadcast(matcher *m, const tn_param *param, const tn_view *view, int64_t *batch)
{
    int32_t *rank = &m->signature->batch_rank;
    int32_t own = view->rank - param->rank;
    for (int32_t i = 1; i <= own; i++) {
        int64_t size = view->shape[own - i];
        int64_t merged = i <= *rank ? batch[TN_MAX_RANK - i] : 1;
        if (merged != 1 && size != 1 && !unify(&merged, size))
            return tn_error_set(m->error, TN_INVALID,
                                "the leading dimensions %s of '%s' do not broadcast with %s",
                                tn_shape_format(own, view->shape).text, param->name,
                                tn_shape_format(*rank, batch + TN_MAX_RANK - *rank).text);
    }
    for (int32_t i = 1; i <= own; i++) {
        int64_t size = view->shape[own - i];
        int64_t *merged = &batch[TN_MAX_RANK - i];
        if (i > *rank || *merged == 1 || (*merged == TN_UNKNOWN_DIM && size != 1))
            *merged = size;
    }
    if (own > *rank)
        *rank = own;
    return TN_OK;
}

static tn_status read_attr_dims(matcher *m)
{
    tn_signature *signature = m->signature;
    const tn_op *op = signature->op;
    for (int32_t i = 0; i < op->dim_count; i++) {
        signature->dims[i] = TN_UNKNOWN_DIM;
        if (op->dims[i]->param < 0)
            continue;
        const tn_arg *attr = &signature->attrs[op->params[op->dims[i]->param]->slot];
        if (attr->kind == TN_ARG_INT && attr->i < 0)
            return tn_error_set(m->error, TN_INVALID, "'%s' is a size, but is %jd",
                                op->dims[i]->name, (intmax_t)attr->i);
        if (attr->kind == TN_ARG_INT)
            signature->dims[i] = attr->i;
    }
    return TN_OK;
}

static tn_status match_operands(matcher *m, bool *out_all_present)
{
    tn_signature *signature = m->signature;
    int64_t batch[TN_MAX_RANK];
    *out_all_present = true;
    for (int32_t i = 0; i < signature->input_count; i++) {
        const tn_param *param = tn_op_operand(signature->op, i);
        const tn_view *view = &signature->inputs[i];
        if (view->dtype == TN_NO_DTYPE && !(param->flags & TN_PARAM_OPTIONAL))
            return tn_error_set(m->error, TN_TYPE_ERROR, "'%s' (%s) is missing", param->name,
                                param->type_text);
        if (view->dtype == TN_NO_DTYPE) {
            *out_all_present = false;
            continue;
        }
        TN_TRY(match(m, param, view));
        if (param->flags & TN_PARAM_BATCHED)
            TN_TRY(broadcast(m, param, view, batch));
    }
    signature->batch_shape =
        tn_arena_copy(signature->arena, batch + TN_MAX_RANK - signature->batch_rank,
                      (size_t)signature->batch_rank, sizeof *batch);
    return signature->batch_shape ? TN_OK : tn_error_memory(m->error);
}

static tn_status store_result(tn_signature *signature, int32_t index, const tn_view *type,
                              tn_error *error)
{
    int32_t rank = type->rank > 0 ? type->rank : 0;
    int64_t *shape = tn_arena_copy(signature->arena, type->shape, (size_t)rank, sizeof *shape);
    if (index == signature->result_count) {
        tn_view *results =
            tn_arena_grow(signature->arena, signature->results, (size_t)index, sizeof *results);
        if (!results)
            return tn_error_memory(error);
        signature->results = results;
        signature->result_count++;
    }
    signature->results[index] = (tn_view){.rank = type->rank, .dtype = type->dtype, .shape = shape};
    return shape ? TN_OK : tn_error_memory(error);
}

static tn_status declare_result(matcher *m, const tn_param *result, bool all_present)
{
    tn_signature *signature = m->signature;
    int64_t shape[2 * TN_MAX_RANK];
    tn_view type = {.rank = UNDECLARED, .dtype = expected_dtype(m, result), .shape = shape};
    if ((result->flags & TN_PARAM_OPTIONAL) && !all_present) {
        type = (tn_view){0};
    } else if (result->flags & TN_PARAM_SHAPED) {
        int32_t leading = result->flags & TN_PARAM_BATCHED ? signature->batch_rank : 0;
        memcpy(shape, signature->batch_shape, (size_t)leading * sizeof *shape);
        for (int32_t axis = 0; axis < result->rank; axis++) {
            int64_t dim = result->dims[axis];
            shape[leading + axis] = dim < 0 ? signature->dims[~dim] : dim;
        }
        type.rank = leading + result->rank;
    } else if (result->tied >= 0) {
        type = signature->inputs[signature->op->params[result->tied]->slot];
    }
    return store_result(signature, result->slot, &type, m->error);
}

/* Writes the named dimensions that are known by now into the results. */
static void apply_dims(tn_signature *signature)
{
    for (int32_t i = 0; i < signature->result_count; i++) {
        const tn_param *result = tn_op_result(signature->op, i);
        const tn_view *type = &signature->results[i];
        for (int32_t axis = 0; type->rank >= result->rank && axis < result->rank; axis++)
            if (result->dims[axis] < 0)
                unify(&type->shape[type->rank - result->rank + axis],
                      signature->dims[~result->dims[axis]]);
    }
}

tn_status tn_signature_set_dim(tn_signature *signature, int32_t index, int64_t value,
                               tn_error *error)
{
    const tn_op *op = signature->op;
    if (index < 0 || index >= op->dim_count || op->dims[index]->bound >= 0)
        return tn_error_set(error, TN_KERNEL_ERROR, "infermeta cannot set dimension %d", index);
    if (value < TN_UNKNOWN_DIM || !unify(&signature->dims[index], value))
        return tn_error_set(error, TN_INVALID, "'%s' cannot be %jd", op->dims[index]->name,
                            (intmax_t)value);
    apply_dims(signature);
    return TN_OK;
}

tn_status tn_signature_set_result(tn_signature *signature, int32_t index, const tn_view *type,
                                  tn_error *error)
{
    const tn_op *op = signature->op;
    bool has_list = tn_op_returns_list(op);
    if (index < 0 || index >= signature->result_count + has_list)
        return tn_error_set(error, TN_KERNEL_ERROR, "infermeta set result %d, but there are %d",
                            index, signature->result_count);
    if (type->dtype == TN_NO_DTYPE && (tn_op_result(op, index)->flags & TN_PARAM_OPTIONAL))
        return store_result(signature, index, &(tn_view){0}, error);
    TN_TRY(tn_type_check(type->dtype, type->rank, type->shape, TN_UNKNOWN_DIM, error));
    return store_result(signature, index, type, error);
}

static tn_status run_infermeta(tn_signature *signature, tn_error *error)
{
    const tn_op_def *def = &tn_op_entry_of(signature->op)->def;
    tn_view *types = TN_ARENA_NEW(signature->arena, tn_view, (size_t)signature->input_count);
    if (!types)
        return tn_error_memory(error);
    for (int32_t i = 0; i < signature->input_count; i++) {
        const tn_view *input = &signature->inputs[i];
        types[i] = (tn_view){.rank = input->rank, .dtype = input->dtype, .shape = input->shape};
    }
    tn_frame frame;
    tn_frame_init(&frame, signature, TN_INFERRING, error);
    frame.call.inputs = types;
    frame.call.data = def->data;
    return tn_frame_outcome(&frame, def->infer(&frame.call), "its infermeta function");
}

/* Whether the last `rank` dimensions of two shapes could be the same. */
static bool ends_agree(const int64_t *a_end, const int64_t *b_end, int32_t rank)
{
    for (int32_t i = 1; i <= rank; i++)
        if (!unify(&(int64_t){a_end[-i]}, b_end[-i]))
            return false;
    return true;
}

/* Kernels and passes rely on the schema, so infermeta may add to it but not contradict it. */
static tn_status check_result(matcher *m, const tn_param *result, const tn_view *type)
{
    const tn_signature *signature = m->signature;
    if (type->dtype == TN_NO_DTYPE && type->rank == 0 && (result->flags & TN_PARAM_OPTIONAL))
        return TN_OK;
    if (type->dtype == TN_NO_DTYPE || type->rank == UNDECLARED)
        return tn_error_set(m->error, TN_KERNEL_ERROR, "nothing declared the result '%s'",
                            result->name);
    TN_TRY(tn_type_check(type->dtype, type->rank, type->shape, TN_UNKNOWN_DIM, m->error));
    TN_TRY(match(m, result, type));

    int32_t leading = type->rank - result->rank;
    if ((result->flags & TN_PARAM_BATCHED) &&
        (leading != signature->batch_rank ||
         !ends_agree(type->shape + leading, signature->batch_shape + leading, leading)))
        return tn_error_set(m->error, TN_KERNEL_ERROR,
                            "infermeta gave '%s' leading dimensions other than the operands'",
                            result->name);
    if (result->tied < 0)
        return TN_OK;
    const tn_param *param = signature->op->params[result->tied];
    const tn_view *operand = &signature->inputs[param->slot];
    bool batched = param->flags & result->flags & TN_PARAM_BATCHED;
    int32_t rank = batched ? param->rank : operand->rank;
    if (operand->dtype != type->dtype || rank != (batched ? result->rank : type->rank) ||
        !ends_agree(operand->shape + operand->rank, type->shape + type->rank, rank))
        return tn_error_set(m->error, TN_INVALID,
                            "'%s' is updated in place, so its result must have its type",
                            param->name);
    return TN_OK;
}

static tn_dtype key_dtype(const matcher *m)
{
    const tn_signature *signature = m->signature;
    if (m->bound & 1U)
        return m->dtypes[0];
    for (int32_t i = 0; i < signature->input_count; i++)
        if (signature->inputs[i].dtype != TN_NO_DTYPE)
            return signature->inputs[i].dtype;
    return signature->result_count > 0 ? signature->results[0].dtype : TN_NO_DTYPE;
}

tn_status tn_signature_infer(tn_signature *signature, tn_arena *arena, tn_error *error)
{
    const tn_op *op = signature->op;
    signature->arena = arena;
    signature->result_count = 0;
    signature->batch_rank = 0;
    signature->dims = TN_ARENA_NEW(arena, int64_t, (size_t)op->dim_count);
    if (!signature->dims)
        return tn_error_memory(error);

    matcher m;
    m.signature = signature;
    m.error = error;
    m.bound = 0;
    bool all_present;
    TN_TRY(read_attr_dims(&m));
    TN_TRY(match_operands(&m, &all_present));
    for (int32_t i = 0; i < op->result_count && !(op->results[i]->flags & TN_PARAM_LIST); i++)
        TN_TRY(declare_result(&m, op->results[i], all_present));
    if (op->flags & TN_OP_INFERS)
        TN_TRY(run_infermeta(signature, error));
    for (int32_t i = 0; i < signature->result_count; i++)
        TN_TRY(check_result(&m, tn_op_result(op, i), &signature->results[i]));
    apply_dims(signature);
    signature->dtype = key_dtype(&m);
    return TN_OK;
}
