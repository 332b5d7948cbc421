/* Copying a program, without inferring its types again. */
#include "ir/program.h"

#include "support/error.h"

typedef struct cloner {
    tn_program *clone;
    tn_value **copies; /* Of each value, by its id. */
    tn_arena scratch;
} cloner;

static bool clone_node(cloner *c, const tn_node *node)
{
    tn_view *types = TN_ARENA_NEW(&c->scratch, tn_view, (size_t)node->result_count);
    if (!types)
        return false;
    for (int32_t i = 0; i < node->result_count; i++)
        types[i] = node->results[i].type;
    tn_node *copy = tn_node_create(c->clone, node->op, node->args, types, node->result_count);
    if (!copy)
        return false;
    for (int32_t i = 0; i < copy->use_count; i++)
        *copy->uses[i].place = c->copies[(*copy->uses[i].place)->id];
    for (int32_t i = 0; i < node->result_count; i++)
        c->copies[node->results[i].id] = &copy->results[i];
    for (int32_t i = 0; i < node->op->param_count; i++)
        if (node->args[i].kind == TN_ARG_TENSOR &&
            !tn_program_hold(c->clone, tn_tensor_retain(node->args[i].tensor)))
            return false;
    copy->place = node->place;
    copy->dtype = node->dtype;
    copy->lowered = node->lowered;
    copy->kernel = node->kernel;
    tn_node_link(copy, NULL);
    return tn_program_own_place(c->clone, &copy->place);
}

static tn_status fill(cloner *c, const tn_program *program, tn_error *error)
{
    c->clone->device = program->device;
    c->copies = TN_ARENA_NEW(&c->scratch, tn_value *, (size_t)program->id_limit);
    if (!c->copies)
        return tn_error_memory(error);

    for (int32_t i = 0; i < program->input_count; i++) {
        const tn_value *input = program->inputs[i];
        TN_TRY(tn_program_add_input(c->clone, input->name, input->type.dtype, input->type.rank,
                                    input->type.shape, &c->copies[input->id], error));
    }
    for (const tn_node *node = program->first; node; node = node->next)
        if (!clone_node(c, node))
            return tn_error_memory(error);
    for (int32_t i = 0; i < program->output_count; i++)
        TN_TRY(
            tn_program_add_output(c->clone, c->copies[tn_program_output(program, i)->id], error));
    return TN_OK;
}

tn_status tn_program_clone(const tn_program *program, int32_t depth, tn_program **out_clone,
                           tn_error *error)
{
    cloner c = {0};
    tn_status status = tn_program_create(program->runtime, &c.clone, error);
    if (status == TN_OK) {
        c.clone->depth = depth;
        status = fill(&c, program, error);
    }
    tn_arena_free(&c.scratch);
    if (status != TN_OK)
        tn_program_release(c.clone);
    *out_clone = status == TN_OK ? c.clone : NULL;
    return status;
}
