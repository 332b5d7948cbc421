/* Adding a node: fitting its arguments to the schema, and inferring its results. */
#include "ir/program.h"

#include "registry/runtime.h"
#include "schema/attr.h"
#include "schema/element.h"
#include "support/error.h"
#include "tensor/copy.h"
#include "tensor/tensor.h"

typedef struct builder {
    tn_program *program;
    tn_error *error;
    tn_arena scratch;
    /* Constants made for arguments, chained through `next`. They join the program with the node. */
    tn_node *constants;
} builder;

const tn_op *tn_constant_op(tn_runtime *runtime)
{
    const tn_op *first = runtime->registry.constant_op;
    if (first)
        return first;
    const tn_entry *entry = tn_registry_newest(&runtime->registry, TN_ENTRY_OP);
    for (; entry; entry = tn_entry_next_older(entry))
        if (((const tn_op_entry *)entry)->op.flags & TN_OP_CONSTANT)
            first = &((const tn_op_entry *)entry)->op;
    if (first && tn_entry_is_live(&tn_op_entry_of(first)->entry))
        runtime->registry.constant_op = first;
    return first;
}

/* The program keeps a copy, as the caller may go on to change its own. */
static tn_status freeze(builder *b, const tn_param *param, const tn_view *view, tn_tensor *tensor,
                        tn_arg *out_arg)
{
    if (view->device.type != TN_CPU)
        return tn_error_set(b->error, TN_INVALID,
                            "'%s' must be on the CPU to become a constant; or make it an input",
                            param->name);
    if (tensor && (tensor->flags & TN_TENSOR_FROZEN)) {
        tn_tensor_retain(tensor);
    } else {
        tensor = tn_tensor_allocate(view);
        if (!tensor)
            return tn_error_memory(b->error);
        tn_view_copy(&tensor->view, view, TN_ISA_GENERIC);
        tensor->flags = TN_TENSOR_FROZEN | TN_TENSOR_READ_ONLY;
    }
    *out_arg = tn_arg_tensor(tensor);
    return tn_program_hold(b->program, tensor) ? TN_OK : tn_error_memory(b->error);
}

static tn_status make_constant(builder *b, const tn_param *param, const tn_view *view,
                               tn_tensor *tensor, tn_value **out_value)
{
    const tn_op *op = tn_constant_op(b->program->runtime);
    if (!op)
        return tn_error_set(b->error, TN_NOT_FOUND,
                            "'%s' is a constant, but no loaded plugin has an op for those",
                            param->name);
    tn_arg frozen;
    TN_TRY(freeze(b, param, view, tensor, &frozen));
    tn_node *node = tn_node_create(b->program, op, &frozen, view, 1);
    if (!node)
        return tn_error_memory(b->error);
    node->dtype = view->dtype;
    node->next = b->constants;
    b->constants = node;
    *out_value = &node->results[0];
    return TN_OK;
}

static tn_status fit_value(builder *b, const tn_param *param, const tn_arg *given,
                           tn_value **out_value)
{
    if (given->kind == TN_ARG_TENSOR && given->tensor)
        return make_constant(b, param, &given->tensor->view, given->tensor, out_value);
    if (given->kind != TN_ARG_VALUE || !given->value)
        return tn_attr_mismatch(param, "a value or a tensor", given, b->error);
    *out_value = given->value;
    if (given->value->program != b->program || (given->value->node && given->value->node->erased))
        return tn_error_set(b->error, TN_INVALID, "'%s' is not a value of this program",
                            param->name);
    return TN_OK;
}

static tn_status fit_list(builder *b, const tn_param *param, const tn_arg *given, tn_arg *out_arg)
{
    TN_TRY(tn_arg_check(param, given, b->error));
    bool is_list = given->kind == TN_ARG_VALUES || given->kind == TN_ARG_TENSORS;
    int32_t count = is_list ? given->count : 1;
    tn_value **values = TN_ARENA_NEW(&b->scratch, tn_value *, (size_t)count);
    if (!values)
        return tn_error_memory(b->error);
    for (int32_t i = 0; i < count; i++) {
        tn_arg item = *given;
        if (is_list)
            item = given->kind == TN_ARG_VALUES ? tn_arg_value(given->values[i])
                                                : tn_arg_tensor(given->tensors[i]);
        TN_TRY(fit_value(b, param, &item, &values[i]));
    }
    *out_arg = tn_arg_values(values, count);
    return TN_OK;
}

static tn_status fit_attr(builder *b, const tn_param *param, const tn_arg *given, tn_arg *out_arg)
{
    if (param->kind == TN_ARG_REGION && given->kind == TN_ARG_REGION) {
        *out_arg = *given;
        return tn_region_check(b->program, param, given, b->error);
    }
    bool is_tensor = given->kind == TN_ARG_TENSOR && given->tensor;
    if (is_tensor && (param->kind == TN_ARG_DENSE || given->tensor->view.device.type != TN_CPU))
        return freeze(b, param, &given->tensor->view, given->tensor, out_arg);
    if (given->kind != TN_ARG_VALUE || !(param->flags & TN_PARAM_MUTABLE))
        return tn_attr_coerce(b->program->runtime, param, given, out_arg, &b->scratch, b->error);
    *out_arg = *given;
    return fit_value(b, param, given, &out_arg->value);
}

static tn_dtype dtype_of(const tn_arg *arg)
{
    if (arg->kind == TN_ARG_TENSOR && arg->tensor)
        return arg->tensor->view.dtype;
    return arg->kind == TN_ARG_VALUE && arg->value ? arg->value->type.dtype : TN_NO_DTYPE;
}

static tn_status fit_arg(builder *b, const tn_op *op, const tn_arg *args, int32_t arg_count,
                         int32_t index, tn_arg *out_arg)
{
    const tn_param *param = op->params[index];
    tn_arg given = index < arg_count ? args[index] : (tn_arg){0};
    if (param->kind != TN_ARG_TENSOR)
        return fit_attr(b, param, &given, out_arg);
    if (param->flags & TN_PARAM_LIST)
        return fit_list(b, param, &given, out_arg);
    if (given.kind == TN_ARG_NONE && (param->flags & TN_PARAM_OPTIONAL)) {
        *out_arg = given;
        return TN_OK;
    }
    *out_arg = tn_arg_value(NULL);
    if (!tn_kind_is_number(given.kind))
        return fit_value(b, param, &given, &out_arg->value);
    tn_element element;
    TN_TRY(tn_element_for_operand(op, args, arg_count, index, dtype_of, &element, b->error));
    tn_view number = {.data = element.bytes, .device = {TN_CPU, 0}, .dtype = element.dtype};
    return make_constant(b, param, &number, NULL, &out_arg->value);
}

/* Gives an unknown IntArray the constants that `node` stacks into it. */
static tn_status describe_items(const tn_node *node, tn_arena *arena, tn_arg *attr, tn_error *error)
{
    if (!node || !(node->op->flags & TN_OP_STACKS) || node->use_count != attr->count)
        return TN_OK;
    int64_t *items = TN_ARENA_NEW(arena, int64_t, (size_t)attr->count);
    if (!items)
        return tn_error_memory(error);
    for (int32_t i = 0; i < attr->count; i++) {
        tn_value *value = *node->uses[i].place;
        const tn_tensor *known = value->type.rank == 0 ? tn_value_evaluate(value) : NULL;
        tn_arg item = known ? tn_element_read(known->view.dtype, known->view.data) : (tn_arg){0};
        items[i] = item.kind == TN_ARG_INT ? item.i : TN_UNKNOWN_ITEM;
    }
    attr->ints = items;
    return TN_OK;
}

static tn_status describe_attr(const tn_param *param, const tn_arg *arg, tn_arena *arena,
                               tn_arg *out_attr, tn_error *error)
{
    *out_attr = *arg;
    if (arg->kind != TN_ARG_VALUE)
        return TN_OK;
    TN_TRY(tn_attr_unknown(param, &arg->value->type, out_attr, error));
    const tn_tensor *known = tn_value_evaluate(arg->value);
    if (known)
        return tn_attr_read(param, &known->view, out_attr, arena, error);
    return param->kind == TN_ARG_INTS ? describe_items(arg->value->node, arena, out_attr, error)
                                      : TN_OK;
}

tn_status tn_args_describe(const tn_op *op, const tn_arg *args, tn_arena *arena,
                           tn_signature *out_signature, tn_error *error)
{
    size_t most = (size_t)op->operand_count;
    for (int32_t i = 0; i < op->param_count; i++)
        most += args[i].kind == TN_ARG_VALUES ? (size_t)args[i].count : 0;
    tn_view *inputs = TN_ARENA_NEW(arena, tn_view, most);
    tn_arg *attrs = TN_ARENA_NEW(arena, tn_arg, (size_t)op->attr_count);
    if (!inputs || !attrs)
        return tn_error_memory(error);

    *out_signature = (tn_signature){.op = op, .inputs = inputs, .attrs = attrs};
    for (int32_t i = 0; i < op->param_count; i++) {
        const tn_param *param = op->params[i];
        if (param->kind != TN_ARG_TENSOR) {
            TN_TRY(describe_attr(param, &args[i], arena, &attrs[param->slot], error));
            continue;
        }
        tn_value *const *values;
        int32_t count = tn_arg_values_of(&args[i], &values);
        for (int32_t j = 0; j < count; j++)
            inputs[out_signature->input_count++] = values[j]->type;
        out_signature->input_count += args[i].kind == TN_ARG_NONE;
    }
    return TN_OK;
}

/* Links the constants in the order of the arguments, and then the node. */
static void link_all(builder *b, tn_node *node, tn_node *before)
{
    node->next = b->constants;
    for (tn_node *next; node; node = next) {
        next = node->next;
        node->place = before ? before->place : (tn_place){0};
        tn_node_link(node, before);
        before = node;
    }
}

static tn_status build(builder *b, tn_node *before, const tn_op *op, const tn_arg *args,
                       int32_t arg_count, tn_node **out_node)
{
    if (tn_op_runtime(op) != b->program->runtime)
        return tn_error_set(b->error, TN_INVALID, "the op belongs to another runtime");
    if (before && (before->program != b->program || before->erased))
        return tn_error_set(b->error, TN_INVALID,
                            "the node to insert before is not in the program");
    if (arg_count < 0 || arg_count > op->param_count)
        return tn_error_set(b->error, TN_TYPE_ERROR, "it takes %d arguments, but got %d",
                            op->param_count, arg_count);
    if (op->flags & TN_OP_OBSOLETE)
        return tn_error_set(b->error, TN_NOT_FOUND, "it is obsolete, and only stored text has it");
    tn_arg fitted[TN_MAX_PARAMS];
    for (int32_t i = 0; i < op->param_count; i++)
        TN_TRY(fit_arg(b, op, args, arg_count, i, &fitted[i]));

    tn_signature signature;
    TN_TRY(tn_args_describe(op, fitted, &b->scratch, &signature, b->error));
    TN_TRY(tn_signature_infer(&signature, &b->scratch, b->error));
    tn_node *node =
        tn_node_create(b->program, op, fitted, signature.results, signature.result_count);
    if (!node)
        return tn_error_memory(b->error);
    node->dtype = signature.dtype;
    link_all(b, node, before);
    *out_node = node;
    return TN_OK;
}

tn_status tn_program_insert(tn_program *program, tn_node *before, const tn_op *op,
                            const tn_arg *args, int32_t arg_count, tn_node **out_node,
                            tn_error *error)
{
    *out_node = NULL;
    if (!op)
        return tn_error_set(error, TN_NOT_FOUND, "the op is a null pointer");
    builder b = {.program = program, .error = error};
    tn_status status = build(&b, before, op, args, arg_count, out_node);
    tn_arena_free(&b.scratch);
    /* A failure within a region names its own op. */
    if (status != TN_OK && error && !((op->flags & TN_OP_REGIONS) && error->op[0] != '\0'))
        tn_error_in_op(error, op);
    return status;
}

tn_status tn_program_insert_at(tn_program *program, tn_node *before, tn_place place,
                               const tn_op *op, const tn_arg *args, int32_t arg_count,
                               tn_node **out_node, tn_error *error)
{
    *out_node = NULL;
    if (!tn_program_own_place(program, &place))
        return tn_error_memory(error);
    const tn_node *older = before ? before->previous : program->last;
    tn_status status = tn_program_insert(program, before, op, args, arg_count, out_node, error);
    if (status != TN_OK && error && error->line == 0)
        tn_error_at(error, place.source, place.line, place.column);
    /* Constants that were made for its arguments come just before it. */
    for (tn_node *node = *out_node; node && node != older; node = node->previous)
        node->place = place;
    return status;
}

tn_status tn_program_insert_like(tn_program *program, tn_node *before, const tn_node *model,
                                 const tn_op *op, const tn_arg *args, int32_t arg_count,
                                 tn_node **out_node, tn_error *error)
{
    TN_TRY(
        tn_program_insert_at(program, before, model->place, op, args, arg_count, out_node, error));
    if (op == model->op && (*out_node)->dtype == model->dtype) {
        (*out_node)->lowered = model->lowered;
        (*out_node)->kernel = model->kernel;
    }
    return TN_OK;
}

tn_status tn_program_add(tn_program *program, const tn_op *op, const tn_arg *args,
                         int32_t arg_count, tn_node **out_node, tn_error *error)
{
    return tn_program_insert(program, NULL, op, args, arg_count, out_node, error);
}

tn_status tn_program_add_at(tn_program *program, const char *source, int32_t line, const tn_op *op,
                            const tn_arg *args, int32_t arg_count, tn_node **out_node,
                            tn_error *error)
{
    tn_place place = {source, line, 0};
    return tn_program_insert_at(program, NULL, place, op, args, arg_count, out_node, error);
}
