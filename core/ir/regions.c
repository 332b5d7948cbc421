/* Regions: the programs that a node owns. */
#include "ir/program.h"

#include "schema/attr.h"
#include "support/error.h"

/* Of the regions within regions below `program`. */
static int32_t height_of(const tn_program *program)
{
    int32_t highest = 0;
    for (const tn_node *node = program->first; node; node = node->next) {
        const tn_program *region;
        for (int32_t i = 0; (region = tn_node_next_region(node, &i));) {
            int32_t height = height_of(region) + 1;
            highest = height > highest ? height : highest;
        }
    }
    return highest;
}

tn_status tn_region_check(const tn_program *program, const tn_param *param, const tn_arg *given,
                          tn_error *error)
{
    if (!given->region || given->region == program || given->region->runtime != program->runtime)
        return tn_error_set(error, TN_INVALID, "'%s' must be another program of the same runtime",
                            param->name);
    if (program->depth + 1 + height_of(given->region) > TN_MAX_NESTING)
        return tn_error_set(error, TN_INVALID, "regions are nested more than %d deep",
                            TN_MAX_NESTING);
    return TN_OK;
}

bool tn_node_own_regions(tn_node *node)
{
    tn_program *program = node->program;
    for (int32_t i = 0; i < node->op->param_count; i++) {
        if (node->args[i].kind != TN_ARG_REGION)
            continue;
        tn_program *copy;
        if (tn_program_clone(node->args[i].region, program->depth + 1, &copy, NULL) != TN_OK)
            return false;
        copy->older_region = program->newest_region;
        program->newest_region = copy;
        node->args[i].region = copy;
    }
    return true;
}

uint32_t tn_program_flags(const tn_program *program)
{
    uint32_t flags = 0;
    for (const tn_node *node = program->first; node; node = node->next)
        flags |= tn_node_flags(node);
    return flags & (TN_OP_EFFECTS | TN_OP_CHECKS | TN_OP_WHOLE);
}

uint32_t tn_node_flags(const tn_node *node)
{
    uint32_t flags = node->op->flags;
    if (!(flags & TN_OP_REGIONS))
        return flags;
    flags = (flags & ~TN_OP_EFFECTS) | (tn_op_entry_of(node->op)->def.flags & TN_OP_EFFECTS);
    const tn_program *region;
    for (int32_t i = 0; (region = tn_node_next_region(node, &i));)
        flags |= tn_program_flags(region);
    return flags;
}

static tn_status append_node(tn_program *program, const tn_node *node, const tn_place *place,
                             tn_value **copies, tn_arena *arena, tn_error *error)
{
    tn_arg *args = tn_attrs_copy(arena, node->args, node->op->param_count);
    if (!args)
        return tn_error_memory(error);
    for (int32_t i = 0; i < node->op->param_count; i++) {
        tn_value *const *values;
        for (int32_t j = tn_arg_values_of(&args[i], &values) - 1; j >= 0; j--)
            ((tn_value **)values)[j] = copies[values[j]->id];
    }
    tn_node *copy;
    if (place)
        TN_TRY(tn_program_insert_at(program, NULL, *place, node->op, args, node->op->param_count,
                                    &copy, error));
    else
        TN_TRY(tn_program_insert_like(program, NULL, node, node->op, args, node->op->param_count,
                                      &copy, error));
    if (copy->result_count != node->result_count)
        return tn_error_set(error, TN_INVALID, "%s gives %d results for these inputs, and not %d",
                            node->op->name, copy->result_count, node->result_count);
    for (int32_t i = 0; i < node->result_count; i++)
        copies[node->results[i].id] = &copy->results[i];
    return TN_OK;
}

static tn_status append_all(tn_program *program, const tn_program *other, const tn_place *place,
                            tn_value *const *inputs, tn_value **outputs, tn_arena *arena,
                            tn_error *error)
{
    tn_value **copies = TN_ARENA_NEW(arena, tn_value *, (size_t)other->id_limit);
    if (!copies)
        return tn_error_memory(error);
    for (int32_t i = 0; i < other->input_count; i++)
        copies[other->inputs[i]->id] = inputs[i];
    for (const tn_node *node = other->first; node; node = node->next)
        TN_TRY(append_node(program, node, place, copies, arena, error));
    for (int32_t i = 0; i < other->output_count; i++)
        outputs[i] = copies[tn_program_output(other, i)->id];
    return TN_OK;
}

tn_status tn_program_append(tn_program *program, const tn_program *other, const tn_place *place,
                            tn_value *const *inputs, tn_value **outputs, tn_error *error)
{
    if (other == program)
        return tn_error_set(error, TN_INVALID, "a program cannot be appended to itself");
    tn_arena arena = {0};
    tn_status status = append_all(program, other, place, inputs, outputs, &arena, error);
    tn_arena_free(&arena);
    return status;
}
