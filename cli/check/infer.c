/* Comparing what infermeta promises a program with what the op then gives. */
#include "detectors.h"

/* What a program does not know: some dimensions, or the values of mutable attributes. */
typedef enum hidden {
    HIDE_ALL,
    HIDE_FIRST_OPERAND,
    HIDE_OTHER_OPERANDS,
    HIDE_FIRST_AXIS,
    HIDE_ATTRIBUTES,
    HIDE_COUNT
} hidden;

typedef struct builder {
    tn_program *program;
    hidden hide;
    tn_value *values[TN_MAX_PARAMS + MAX_MEMBERS];
    int32_t count;
    char inputs[512]; /* Their types, for messages. */
} builder;

static tn_status add_input(builder *build, const tn_view *real, tn_error *error)
{
    int64_t shape[TN_MAX_RANK];
    bool whole = build->hide == HIDE_ALL ||
                 build->hide == (build->count == 0 ? HIDE_FIRST_OPERAND : HIDE_OTHER_OPERANDS);
    for (int32_t axis = 0; axis < real->rank; axis++) {
        bool is_hidden = whole || (build->hide == HIDE_FIRST_AXIS && axis == 0);
        shape[axis] = is_hidden ? TN_UNKNOWN_DIM : real->shape[axis];
    }
    char name[16];
    snprintf(name, sizeof name, "x%d", build->count);
    tn_value **value = &build->values[build->count++];
    TN_TRY(
        tn_program_add_input(build->program, name, real->dtype, real->rank, shape, value, error));
    size_t length = strlen(build->inputs);
    snprintf(build->inputs + length, sizeof build->inputs - length, "%s%s", length > 0 ? ", " : "",
             type_text(tn_value_type(*value)).text);
    return TN_OK;
}

/* Replaces a mutable attribute with a value that the program would compute. */
static tn_status hide_attribute(builder *build, const tn_param *param, tn_arg *arg, tn_error *error)
{
    tn_arg given = arg->kind == TN_ARG_NONE ? param->default_value : *arg;
    if (given.kind != TN_ARG_INT && given.kind != TN_ARG_INTS && given.kind != TN_ARG_FLOAT)
        return TN_OK;
    tn_view type = {.dtype = given.kind == TN_ARG_FLOAT ? TN_F64 : TN_I64,
                    .rank = given.kind == TN_ARG_INTS,
                    .shape = &(int64_t){given.count}};
    TN_TRY(add_input(build, &type, error));
    size_t length = strlen(build->inputs);
    snprintf(build->inputs + length, sizeof build->inputs - length, " as '%s'", param->name);
    *arg = tn_arg_value(build->values[build->count - 1]);
    return TN_OK;
}

static bool admits(const tn_view *promised, const tn_view *real)
{
    if (!promised || promised->dtype == TN_NO_DTYPE || !real)
        return !real && (!promised || promised->dtype == TN_NO_DTYPE);
    bool fits = promised->dtype == real->dtype && promised->rank == real->rank;
    for (int32_t axis = 0; fits && axis < real->rank; axis++)
        fits =
            promised->shape[axis] == TN_UNKNOWN_DIM || promised->shape[axis] == real->shape[axis];
    return fits;
}

static tn_status compare_promise(builder *build, const call_args *call, const outcome *real,
                                 tn_error *error)
{
    const tn_op *op = call->op;
    tn_arg args[TN_MAX_PARAMS];
    for (int32_t i = 0; i < op->param_count; i++) {
        tn_tensor *const *tensors;
        int32_t count =
            op->params[i]->kind == TN_ARG_TENSOR ? tensors_of(&call->args[i], &tensors) : 0;
        tn_value **first = &build->values[build->count];
        for (int32_t member = 0; member < count; member++)
            TN_TRY(add_input(build, tn_tensor_view(tensors[member]), error));
        args[i] = call->args[i];
        if (count > 0)
            args[i] =
                args[i].kind == TN_ARG_TENSORS ? tn_arg_values(first, count) : tn_arg_value(*first);
        if (build->hide == HIDE_ATTRIBUTES && (op->params[i]->flags & TN_PARAM_MUTABLE))
            TN_TRY(hide_attribute(build, op->params[i], &args[i], error));
    }

    tn_node *node;
    tn_status status = tn_program_add(build->program, op, args, op->param_count, &node, error);
    if (status == TN_UNSUPPORTED || status == TN_OUT_OF_MEMORY)
        return status == TN_UNSUPPORTED ? TN_OK : status;
    if (status != TN_OK)
        return found(FOUND_INFERMETA, "it takes the real shapes, but refuses %s: %s", build->inputs,
                     error->message);
    for (int32_t i = 0; i < MAX_RESULTS; i++) {
        const tn_value *value = tn_node_result(node, i);
        const tn_view *promised = value ? tn_value_type(value) : NULL;
        if (!admits(promised, result_view(real, i)))
            return found(FOUND_INFERMETA, "for %s it promises that '%s' is %s, but that is %s",
                         build->inputs, tn_op_result(op, i)->name, type_text(promised).text,
                         type_text(result_view(real, i)).text);
    }
    return TN_OK;
}

tn_status check_infermeta(const trial *given, const outcome *real, tn_error *error)
{
    const call_args *call = &given->call;
    if (!(call->op->flags & TN_OP_INFERS))
        return TN_OK;
    for (hidden hide = HIDE_ALL; hide < HIDE_COUNT; hide++) {
        builder build = {.hide = hide};
        TN_TRY(tn_program_create(call->runtime, &build.program, error));
        tn_status status = compare_promise(&build, call, real, error);
        tn_program_release(build.program);
        TN_TRY(status);
    }
    return TN_OK;
}
