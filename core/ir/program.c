/* A program's structure: its inputs, outputs, nodes and uses. */
#include "ir/program.h"

#include "registry/kernels.h"
#include "schema/attr.h"
#include "support/error.h"
#include "tensor/view.h"

#include <stdlib.h>

tn_status tn_program_create(tn_runtime *runtime, tn_program **out_program, tn_error *error)
{
    *out_program = calloc(1, sizeof **out_program);
    if (!*out_program)
        return tn_error_memory(error);
    (*out_program)->runtime = tn_runtime_retain(runtime);
    return TN_OK;
}

void tn_program_release(tn_program *program)
{
    if (!program)
        return;
    for (size_t i = 0; i < program->tensor_count; i++)
        tn_tensor_release(program->tensors[i]);
    for (size_t i = 0; i < program->held_op_count; i++)
        tn_op_let_go(program->held_ops[i]);
    for (tn_program *region = program->newest_region, *older; region; region = older) {
        older = region->older_region;
        tn_program_release(region);
    }
    tn_map_free(&program->input_names);
    tn_map_free(&program->sources);
    tn_arena_free(&program->arena);
    tn_runtime_release(program->runtime);
    free(program);
}

bool tn_program_hold(tn_program *program, tn_tensor *tensor)
{
    tn_tensor **tensors = (tn_tensor **)tn_arena_grow(&program->arena, (void *)program->tensors,
                                                      program->tensor_count, sizeof(void *));
    if (!tensors) {
        tn_tensor_release(tensor);
        return false;
    }
    program->tensors = tensors;
    tensors[program->tensor_count++] = tensor;
    return true;
}

bool tn_program_own_place(tn_program *program, tn_place *place)
{
    if (!place->source)
        return true;
    size_t length = strlen(place->source);
    char *own = tn_map_get(&program->sources, place->source, length);
    if (!own) {
        own = tn_arena_string(&program->arena, place->source);
        if (!own || !tn_map_put(&program->sources, own, length, own))
            return false;
    }
    place->source = own;
    return true;
}

static bool init_value(tn_value *value, tn_program *program, const tn_view *type, int32_t index)
{
    value->type = (tn_view){.rank = type->rank, .dtype = type->dtype};
    value->type.shape =
        tn_arena_copy(&program->arena, type->shape, (size_t)type->rank, sizeof(int64_t));
    value->program = program;
    value->index = index;
    value->id = program->id_limit++;
    return value->type.shape != NULL;
}

static void add_use(tn_use *use)
{
    tn_value *value = *use->place;
    use->next = value->uses;
    value->uses = use;
    value->use_count++;
}

tn_status tn_program_add_input(tn_program *program, const char *name, tn_dtype dtype, int32_t rank,
                               const int64_t *shape, tn_value **out_value, tn_error *error)
{
    *out_value = NULL;
    size_t length = name ? strlen(name) : 0;
    if (length == 0 || length > TN_MAX_NAME)
        return tn_error_set(error, TN_INVALID, "an input's name must be 1 to %d bytes long",
                            TN_MAX_NAME);
    if (tn_map_get(&program->input_names, name, length))
        return tn_error_set(error, TN_INVALID, "two inputs are called '%s'", name);
    tn_status status = tn_type_check(dtype, rank, shape, TN_UNKNOWN_DIM, error);
    if (status != TN_OK) {
        tn_error_prefix(error, "the input '%s': ", name);
        return status;
    }

    tn_value *value = TN_ARENA_NEW(&program->arena, tn_value, 1);
    tn_value **inputs = (tn_value **)tn_arena_grow(&program->arena, (void *)program->inputs,
                                                   (size_t)program->input_count, sizeof(void *));
    name = tn_arena_text(&program->arena, name, length);
    tn_view type = {.rank = rank, .dtype = dtype, .shape = (int64_t *)shape};
    if (!value || !inputs || !name || !init_value(value, program, &type, program->input_count) ||
        !tn_map_put(&program->input_names, name, length, value))
        return tn_error_memory(error);
    value->name = name;
    program->inputs = inputs;
    inputs[program->input_count++] = value;
    *out_value = value;
    return TN_OK;
}

tn_status tn_program_add_output(tn_program *program, tn_value *value, tn_error *error)
{
    if (!value || value->program != program)
        return tn_error_set(error, TN_INVALID, "an output must be a value of the same program");
    tn_use *use = TN_ARENA_NEW(&program->arena, tn_use, 1);
    tn_value **place = TN_ARENA_NEW(&program->arena, tn_value *, 1);
    tn_use **outputs = (tn_use **)tn_arena_grow(&program->arena, (void *)program->outputs,
                                                (size_t)program->output_count, sizeof(void *));
    if (!use || !place || !outputs)
        return tn_error_memory(error);
    *place = value;
    use->place = place;
    add_use(use);
    program->outputs = outputs;
    outputs[program->output_count++] = use;
    return TN_OK;
}

static bool list_uses(tn_node *node)
{
    tn_value *const *values;
    for (int32_t i = 0; i < node->op->param_count; i++)
        node->use_count += tn_arg_values_of(&node->args[i], &values);
    node->uses = TN_ARENA_NEW(&node->program->arena, tn_use, (size_t)node->use_count);
    tn_use *use = node->uses;
    for (int32_t i = 0; use && i < node->op->param_count; i++) {
        int32_t count = tn_arg_values_of(&node->args[i], &values);
        for (int32_t j = 0; j < count; j++)
            *use++ = (tn_use){.place = (tn_value **)&values[j], .user = node};
    }
    return node->uses != NULL;
}

static bool hold_op(tn_program *program, const tn_op *op)
{
    if (!tn_op_entry_of(op)->def.retire)
        return true;
    const tn_op **ops = (const tn_op **)tn_arena_grow(&program->arena, (void *)program->held_ops,
                                                      program->held_op_count, sizeof(void *));
    if (!ops)
        return false;
    program->held_ops = ops;
    ops[program->held_op_count++] = op;
    tn_op_hold(op);
    return true;
}

tn_node *tn_node_create(tn_program *program, const tn_op *op, const tn_arg *args,
                        const tn_view *results, int32_t result_count)
{
    tn_node *node = TN_ARENA_NEW(&program->arena, tn_node, 1);
    if (!node || !hold_op(program, op))
        return NULL;
    node->program = program;
    node->op = op;
    node->id = program->id_limit++;
    node->args = tn_attrs_copy(&program->arena, args, op->param_count);
    node->results = TN_ARENA_NEW(&program->arena, tn_value, (size_t)result_count);
    node->result_count = result_count;
    if (!node->args || !node->results || !list_uses(node) || !tn_node_own_regions(node))
        return NULL;
    for (int32_t i = 0; i < result_count; i++) {
        node->results[i].node = node;
        if (!init_value(&node->results[i], program, &results[i], i))
            return NULL;
    }
    if (op->flags & TN_OP_CONSTANT)
        node->results[0].constant = args[0].tensor;
    return node;
}

static void put_before(tn_node *node, tn_node *before)
{
    tn_program *program = node->program;
    node->next = before;
    node->previous = before ? before->previous : program->last;
    *(node->previous ? &node->previous->next : &program->first) = node;
    *(before ? &before->previous : &program->last) = node;
}

/* The node keeps its own links. */
static void take_out(const tn_node *node)
{
    *(node->previous ? &node->previous->next : &node->program->first) = node->next;
    *(node->next ? &node->next->previous : &node->program->last) = node->previous;
}

void tn_node_link(tn_node *node, tn_node *before)
{
    put_before(node, before);
    for (int32_t i = 0; i < node->use_count; i++)
        add_use(&node->uses[i]);
}

tn_status tn_node_move(tn_node *node, tn_node *before, tn_error *error)
{
    if (node->erased || (before && (before->program != node->program || before->erased)))
        return tn_error_set(error, TN_INVALID, "a node can be moved only within its program");
    if (node != before) {
        take_out(node);
        put_before(node, before);
    }
    return TN_OK;
}

bool tn_node_uses_later_attribute(const tn_node *node)
{
    const tn_op *op = node->op;
    for (int32_t i = op->param_count - 1; i >= 0 && (op->params[i]->flags & TN_PARAM_LATER); i--)
        if (!tn_attr_equal(&node->args[i], &op->params[i]->default_value))
            return true;
    return false;
}

tn_status tn_node_erase(tn_node *node, tn_error *error)
{
    bool is_used = false;
    for (int32_t i = 0; i < node->result_count; i++)
        is_used = is_used || node->results[i].use_count > 0;
    if (is_used || node->erased)
        return tn_error_set(error, TN_INVALID, "cannot erase %s: it is %s", node->op->name,
                            is_used ? "still used" : "erased already");
    node->erased = true;
    take_out(node);
    for (int32_t i = 0; i < node->use_count; i++)
        (*node->uses[i].place)->use_count--;
    return TN_OK;
}

tn_status tn_value_replace(tn_value *old, tn_value *value, tn_error *error)
{
    if (old->program != value->program || !tn_types_agree(&old->type, &value->type))
        return tn_error_set(error, TN_INVALID,
                            "a value can be replaced only by one of its program and type");
    tn_use *use = old->uses;
    old->uses = NULL;
    old->use_count = 0;
    for (tn_use *next; use; use = next) {
        next = use->next;
        if (use->user && use->user->erased)
            continue;
        /* The node that computes the new value from the old one keeps the old one. */
        if (!use->user || use->user != value->node)
            *use->place = value;
        add_use(use);
    }
    return TN_OK;
}

void tn_error_at_node(tn_error *error, const tn_node *node)
{
    if (error && error->line == 0)
        tn_error_at(error, node->place.source, node->place.line, node->place.column);
}

tn_value *tn_program_input(const tn_program *program, int32_t index)
{
    return index >= 0 && index < program->input_count ? program->inputs[index] : NULL;
}

tn_value *tn_program_output(const tn_program *program, int32_t index)
{
    return index >= 0 && index < program->output_count ? *program->outputs[index]->place : NULL;
}

tn_value *tn_node_result(const tn_node *node, int32_t index)
{
    return index >= 0 && index < node->result_count ? &node->results[index] : NULL;
}

int32_t tn_program_input_count(const tn_program *program)
{
    return program->input_count;
}

int32_t tn_program_output_count(const tn_program *program)
{
    return program->output_count;
}

const tn_view *tn_value_type(const tn_value *value)
{
    return &value->type;
}

const char *tn_value_name(const tn_value *value)
{
    return value->name;
}
