/* The table "tenon.ir". */
#include "host/tables.h"

#include "ir/program.h"
#include "loader/registrar.h"

static tn_node *first(const tn_program *program)
{
    return program->first;
}

static tn_node *last(const tn_program *program)
{
    return program->last;
}

/* An erased node keeps its links, but they may lead to nodes that have been erased since. */
static tn_node *next(const tn_node *node)
{
    tn_node *neighbour = node->next;
    while (neighbour && neighbour->erased)
        neighbour = neighbour->next;
    return neighbour;
}

static tn_node *previous(const tn_node *node)
{
    tn_node *neighbour = node->previous;
    while (neighbour && neighbour->erased)
        neighbour = neighbour->previous;
    return neighbour;
}

static const tn_op *node_op(const tn_node *node)
{
    return node->op;
}

static const tn_arg *node_args(const tn_node *node)
{
    return node->args;
}

static bool node_is_lowered(const tn_node *node)
{
    return node->lowered;
}

static tn_place node_place(const tn_node *node)
{
    return node->place;
}

static tn_node *value_node(const tn_value *value)
{
    return value->node;
}

static int32_t value_use_count(const tn_value *value)
{
    return value->use_count;
}

static tn_tensor *value_constant(const tn_value *value)
{
    return value->constant;
}

static int32_t node_id(const tn_node *node)
{
    return node->id;
}

static int32_t value_id(const tn_value *value)
{
    return value->id;
}

static int32_t id_limit(const tn_program *program)
{
    return program->id_limit;
}

static const void *find_interface(const tn_node *node, const char *name, uint32_t version)
{
    return tn_interface_find(node->op, name, version, tn_node_uses_later_attribute(node));
}

static tn_value *node_value(const tn_node *node, int32_t index)
{
    return index >= 0 && index < node->use_count ? *node->uses[index].place : NULL;
}

static int32_t value_users(const tn_value *value, tn_node **users, int32_t room)
{
    int32_t count = 0;
    for (const tn_use *use = value->uses; use; use = use->next)
        if (use->user && !use->user->erased && count++ < room)
            users[count - 1] = use->user;
    return count;
}

const tn_ir tn_ir_functions = {
    .size = sizeof(tn_ir),
    .add_pass = tn_add_pass,
    .find_op = tn_runtime_find_op,
    .create = tn_program_create,
    .parse = tn_program_parse,
    .print = tn_program_print,
    .free_text = tn_free,
    .release = tn_program_release,
    .add_input = tn_program_add_input,
    .add_output = tn_program_add_output,
    .input = tn_program_input,
    .output = tn_program_output,
    .first = first,
    .last = last,
    .next = next,
    .previous = previous,
    .node_op = node_op,
    .node_args = node_args,
    .node_result = tn_node_result,
    .node_is_lowered = node_is_lowered,
    .value_type = tn_value_type,
    .value_node = value_node,
    .value_use_count = value_use_count,
    .value_constant = value_constant,
    .node_id = node_id,
    .value_id = value_id,
    .id_limit = id_limit,
    .insert = tn_program_insert,
    .replace = tn_value_replace,
    .erase = tn_node_erase,
    .node_place = node_place,
    .insert_at = tn_program_insert_at,
    .find_interface = find_interface,
    .node_flags = tn_node_flags,
    .node_value = node_value,
    .value_users = value_users,
    .move = tn_node_move,
    .insert_like = tn_program_insert_like,
    .append = tn_program_append,
};
