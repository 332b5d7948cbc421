#include "ir/passes.h"

#include "ir/program.h"
#include "loader/registrar.h"
#include "schema/attr.h"
#include "support/buffer.h"
#include "support/error.h"

#include <stdlib.h>

static tn_status replace_node(tn_node *old, tn_node *node, tn_error *error)
{
    for (int32_t i = 0; i < old->result_count; i++)
        TN_TRY(tn_value_replace(&old->results[i], &node->results[i], error));
    return tn_node_erase(old, error);
}

static tn_status fold_results(tn_node *node, const tn_op *constant_op, tn_error *error)
{
    for (int32_t i = 0; i < node->result_count; i++) {
        tn_arg value = tn_arg_tensor(node->results[i].constant);
        tn_node *constant;
        TN_TRY(tn_program_insert(node->program, node, constant_op, &value, 1, &constant, error));
        TN_TRY(tn_value_replace(&node->results[i], &constant->results[0], error));
    }
    return tn_node_erase(node, error);
}

/* Turns each mutable attribute that is a constant into a literal. */
static tn_status fold_attrs(tn_node *node, tn_error *error)
{
    tn_arg args[TN_MAX_PARAMS];
    bool changed = false;
    for (int32_t i = 0; i < node->op->param_count; i++) {
        args[i] = node->args[i];
        if ((node->op->params[i]->flags & TN_PARAM_MUTABLE) && args[i].kind == TN_ARG_VALUE &&
            args[i].value->constant) {
            args[i] = tn_arg_tensor(args[i].value->constant);
            changed = true;
        }
    }
    if (!changed)
        return TN_OK;
    tn_node *folded;
    tn_status status = tn_program_insert(node->program, node, node->op, args, node->op->param_count,
                                         &folded, error);
    if (status != TN_OK) {
        tn_error_at_node(error, node);
        return status;
    }
    folded->lowered = node->lowered;
    folded->kernel = node->kernel;
    return replace_node(node, folded, error);
}

static tn_status fold(tn_pass *pass)
{
    const tn_op *constant_op = tn_constant_op(pass->runtime);
    for (tn_node *node = pass->program->first; node; node = node->next) {
        if (node->op->flags & TN_OP_CONSTANT)
            continue;
        if (constant_op && !node->lowered && tn_node_evaluate(node))
            TN_TRY(fold_results(node, constant_op, pass->error));
        else
            TN_TRY(fold_attrs(node, pass->error));
    }
    return TN_OK;
}

/* A large constant is known by its address, as comparing its bytes would cost more than it saves.
 */
static void write_tensor(tn_buffer *key, const tn_tensor *tensor)
{
    enum { MOST_BYTES = 4096 };
    const tn_view *view = tn_tensor_view(tensor);
    size_t bytes = (size_t)tn_view_bytes(view);
    tn_buffer_append(key, (const char *)&view->dtype, sizeof view->dtype);
    tn_buffer_append(key, (const char *)&view->rank, sizeof view->rank);
    tn_buffer_append(key, (const char *)view->shape, (size_t)view->rank * sizeof *view->shape);
    if (bytes <= MOST_BYTES)
        tn_buffer_append(key, view->data, bytes);
    else
        tn_buffer_append(key, (const char *)&view->data, sizeof view->data);
}

/* Two nodes compute the same if they write the same key. */
static void write_key(tn_buffer *key, const tn_node *node)
{
    const void *identity[] = {node->op, node->kernel};
    tn_buffer_append(key, (const char *)identity, sizeof identity);
    for (const tn_arg *arg = node->args; arg < node->args + node->op->param_count; arg++) {
        const void *bytes;
        size_t head[] = {arg->kind, tn_attr_bytes(arg, &bytes)};
        tn_buffer_append(key, (const char *)head, sizeof head);
        if (arg->kind == TN_ARG_TENSOR)
            write_tensor(key, arg->tensor);
        else if (arg->kind != TN_ARG_STRS)
            tn_buffer_append(key, bytes, head[1]);
        for (int32_t i = 0; arg->kind == TN_ARG_STRS && i < arg->count; i++)
            tn_buffer_append(key, arg->strs[i], strlen(arg->strs[i]) + 1);
    }
}

typedef struct seen_nodes {
    tn_map by_key;
    tn_arena keys;
    tn_buffer key;
} seen_nodes;

static tn_status merge(seen_nodes *seen, tn_node *node, tn_error *error)
{
    tn_buffer *key = &seen->key;
    key->length = 0;
    write_key(key, node);
    if (key->failed)
        return tn_error_memory(error);
    tn_node *earlier = tn_map_get(&seen->by_key, key->text, key->length);
    if (earlier)
        return replace_node(node, earlier, error);
    const void *kept = tn_arena_copy(&seen->keys, key->text, key->length, 1);
    if (!kept || !tn_map_put(&seen->by_key, kept, key->length, node))
        return tn_error_memory(error);
    return TN_OK;
}

static tn_status merge_common(tn_pass *pass)
{
    seen_nodes seen = {0};
    tn_status status = TN_OK;
    for (tn_node *node = pass->program->first; node && status == TN_OK; node = node->next)
        if (!(node->op->flags & TN_OP_EFFECTS))
            status = merge(&seen, node, pass->error);
    tn_map_free(&seen.by_key);
    tn_arena_free(&seen.keys);
    free(seen.key.text);
    return status;
}

static tn_status drop_dead(tn_pass *pass)
{
    for (tn_node *node = pass->program->last; node; node = node->previous) {
        bool is_dead = !(tn_node_flags(node) & (TN_OP_EFFECTS | TN_OP_CHECKS));
        for (int32_t i = 0; is_dead && i < node->result_count; i++)
            is_dead = node->results[i].use_count == 0;
        if (is_dead)
            TN_TRY(tn_node_erase(node, pass->error));
    }
    return TN_OK;
}

tn_status tn_register_core_passes(tn_registrar *registrar)
{
    static const tn_pass_def passes[] = {
        {sizeof(tn_pass_def), TN_STAGE_SIMPLIFY, "fold",
         "Computes what depends on no input, and makes constant attributes literal.", fold, NULL,
         TN_PASS_ANY_EDITION},
        {sizeof(tn_pass_def), TN_STAGE_SIMPLIFY, "cse", "Computes each repeated op once.",
         merge_common, NULL, TN_PASS_ANY_EDITION},
        {sizeof(tn_pass_def), TN_STAGE_SIMPLIFY, "dce", "Drops ops whose results are unused.",
         drop_dead, NULL, TN_PASS_ANY_EDITION},
    };
    for (size_t i = 0; i < sizeof passes / sizeof passes[0]; i++)
        TN_TRY(tn_add_pass(registrar, &passes[i]));
    return TN_OK;
}
