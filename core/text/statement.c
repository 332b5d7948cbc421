#include "text/statement.h"

#include "ir/passes.h"
#include "registry/kernels.h"
#include "registry/runtime.h"
#include "schema/schema.h"
#include "tensor/view.h"
#include "text/operands.h"
#include "text/types.h"

#include <stdlib.h>

/* The attributes that are the text form's own, and not an op's. */
enum { NOTE_OP, NOTE_KERNEL, NOTE_SYMBOL, NOTE_PROTOTYPE, NOTE_OPERANDS, NOTE_COUNT };
static const char *const note_names[NOTE_COUNT] = {"tenon.op", "tenon.kernel", "tenon.symbol",
                                                   "tenon.prototype", "tenon.operands"};

static bool is_note(const tn_attribute *attribute)
{
    return strncmp(attribute->name, "tenon.", strlen("tenon.")) == 0;
}

static tn_status fail_twice(tn_reader *reader, const tn_attribute *attribute)
{
    return tn_read_fail(reader, attribute->where, "'%s' is given twice", attribute->name);
}

static tn_status take_note(tn_reader *reader, const tn_attribute *attribute,
                           const tn_attribute **notes)
{
    int note = 0;
    while (note < NOTE_COUNT && strcmp(note_names[note], attribute->name) != 0)
        note++;
    if (note == NOTE_COUNT) {
        tn_error_write(reader->error, TN_INVALID, "there is no attribute '%s'", attribute->name);
        tn_error_suggest(reader->error, attribute->name, note_names, NOTE_COUNT);
        return tn_read_check(reader, attribute->where, TN_INVALID);
    }
    if (notes[note])
        return fail_twice(reader, attribute);
    if (attribute->value.kind != (note == NOTE_OPERANDS ? TN_ARG_INTS : TN_ARG_STR))
        return tn_read_fail(reader, attribute->where, "'%s' must be %s", attribute->name,
                            note == NOTE_OPERANDS ? "a list of integers" : "a string");
    notes[note] = attribute;
    return TN_OK;
}

static tn_status take_notes(tn_reader *reader, const tn_statement *statement,
                            const tn_attribute **notes)
{
    for (int32_t i = 0; i < statement->attribute_count; i++) {
        if (is_note(&statement->attributes[i]))
            TN_TRY(take_note(reader, &statement->attributes[i], notes));
    }
    for (int note = NOTE_KERNEL; note <= NOTE_PROTOTYPE; note++) {
        int needed = note == NOTE_KERNEL ? NOTE_OP : NOTE_KERNEL;
        if (notes[note] && !notes[needed])
            return tn_read_fail(reader, notes[note]->where, "'%s' needs '%s' beside it",
                                note_names[note], note_names[needed]);
    }
    return TN_OK;
}

static tn_status take_literals(tn_reader *reader, const tn_statement *statement, const tn_op *op,
                               tn_arg *args)
{
    for (int32_t i = 0; i < statement->attribute_count; i++) {
        const tn_attribute *attribute = &statement->attributes[i];
        if (is_note(attribute))
            continue;
        int32_t index;
        TN_TRY(tn_read_check(reader, attribute->where,
                             tn_op_find_param(op, attribute->name, &index, reader->error)));
        if (args[index].kind != TN_ARG_NONE)
            return fail_twice(reader, attribute);
        args[index] = attribute->value;
    }
    return TN_OK;
}

/* Reads `tenon.operands` into a count for each parameter. Returns whether it fits. */
static bool take_counts(const tn_arg *given, const tn_op *op, const tn_arg *args, int32_t total,
                        int32_t *counts)
{
    int32_t used = 0;
    for (int32_t i = 0; i < op->param_count; i++) {
        counts[i] = 0;
        if (!tn_param_takes_values(op->params[i]))
            continue;
        /* Text from an earlier edition of the op has no count for the attributes it lacked. */
        if (used == given->count && tn_param_may_be_later(op->params[i]))
            continue;
        int64_t count = used < given->count ? given->ints[used++] : -1;
        int64_t most = op->params[i]->flags & TN_PARAM_LIST ? total : args[i].kind == TN_ARG_NONE;
        if (count < 0 || count > most || count > total)
            return false;
        counts[i] = (int32_t)count;
        total -= counts[i];
    }
    return used == given->count && total == 0;
}

static tn_status take_operands(tn_reader *reader, const tn_statement *statement,
                               const tn_attribute *given, const tn_op *op, tn_arg *args)
{
    int32_t total = statement->operands.count;
    int32_t counts[TN_MAX_PARAMS];
    if (given && !take_counts(&given->value, op, args, total, counts))
        return tn_read_fail(reader, given->where,
                            "'tenon.operands' must share the %d operands among the parameters of "
                            "%s that take values",
                            total, op->schema);
    int32_t surplus = given ? 0 : tn_operands_share(op, args, total, counts);
    if (surplus > 0) {
        tn_error_write(reader->error, TN_TYPE_ERROR, "it has %d operands, but room for %d: %s",
                       total, total - surplus, op->schema);
        tn_error_in_op(reader->error, op);
        return tn_read_check(reader, statement->where, TN_TYPE_ERROR);
    }
    for (int32_t i = 0, used = 0; i < op->param_count; used += counts[i++]) {
        tn_value **values = counts[i] > 0 ? statement->operands.values + used : NULL;
        if ((op->params[i]->flags & TN_PARAM_LIST) && args[i].kind == TN_ARG_NONE)
            args[i] = tn_arg_values(values, counts[i]);
        else if (values)
            args[i] = tn_arg_value(*values);
    }
    return TN_OK;
}

static tn_status take_regions(tn_reader *reader, const tn_statement *statement, const tn_op *op,
                              tn_arg *args)
{
    int32_t room = 0;
    for (int32_t i = 0; i < op->param_count; i++)
        if (op->params[i]->kind == TN_ARG_REGION && room++ < statement->region_count)
            args[i] = tn_arg_region(statement->regions[room - 1]);
    if (statement->region_count > room)
        return tn_read_fail(reader, statement->where, "%s: it has %d regions, but room for %d",
                            op->name, statement->region_count, room);
    return TN_OK;
}

static tn_status check_note(tn_reader *reader, const tn_attribute *note, const char *actual)
{
    if (!note || (actual && strcmp(note->value.s, actual) == 0))
        return TN_OK;
    if (!actual)
        return tn_read_fail(reader, note->where, "the kernel is not an extern, so has no '%s'",
                            note->name);
    return tn_read_fail(reader, note->where, "'%s' is \"%s\", but the kernel's is \"%s\"",
                        note->name, note->value.s, actual);
}

/* The text only picks among registered kernels. The rest of what it says is checked, not used. */
static tn_status resolve_kernel(tn_reader *reader, const tn_statement *statement,
                                const tn_attribute *const *notes, tn_node *node)
{
    node->lowered = true;
    if (notes[NOTE_KERNEL]) {
        tn_kernel_query query = {.op = node->op,
                                 .device = reader->program->device,
                                 .dtype = node->dtype,
                                 .name = notes[NOTE_KERNEL]->value.s};
        tn_status status = tn_kernel_find(&query, &node->kernel, reader->error);
        if (status != TN_OK)
            tn_error_in_op(reader->error, node->op);
        TN_TRY(tn_read_check(reader, notes[NOTE_KERNEL]->where, status));
        /* Stored text outlives a plugin's choice to call a library for this kernel. */
        if (!node->kernel->info.symbol && strcmp(statement->name, "kernel.custom_call") == 0)
            return TN_OK;
        TN_TRY(check_note(reader, notes[NOTE_SYMBOL], node->kernel->info.symbol));
        TN_TRY(check_note(reader, notes[NOTE_PROTOTYPE], node->kernel->info.prototype));
    }
    if (strcmp(statement->name, tn_node_text_name(node)) != 0)
        return tn_read_fail(reader, statement->where, "%s lowers to \"%s\" here, not \"%s\"",
                            node->op->name, tn_node_text_name(node), statement->name);
    return TN_OK;
}

static tn_status fail_mismatch(tn_reader *reader, const struct tn_given_type *given,
                               const tn_view *actual, const char *noun, int32_t index)
{
    tn_buffer buffer = {0};
    tn_write_type(&buffer, actual, NULL);
    tn_buffer_puts(&buffer, ", not ");
    tn_write_type(&buffer, &given->type, NULL);
    char *types;
    TN_TRY(tn_buffer_finish(&buffer, &types, reader->error));
    tn_status code = actual->dtype == given->type.dtype ? TN_INVALID : TN_TYPE_ERROR;
    tn_error_write(reader->error, code, "%s %d is %s", noun, index, types);
    free(types);
    return tn_read_check(reader, given->where, code);
}

/* Text may leave a size open, but not claim one that nothing would hold the program to. */
static bool covers(const tn_view *given, const tn_view *actual)
{
    bool holds = tn_types_agree(given, actual);
    for (int32_t axis = 0; holds && axis < given->rank; axis++)
        holds = given->shape[axis] == TN_UNKNOWN_DIM || given->shape[axis] == actual->shape[axis];
    return holds;
}

tn_status tn_types_check(tn_reader *reader, const tn_type_list *given, const tn_value_list *values,
                         const char *noun)
{
    if (given->where && given->count != values->count)
        return tn_read_fail(reader, given->where, "expected a type for each %s (%d), but found %d",
                            noun, values->count, given->count);
    for (int32_t i = 0; i < given->count; i++) {
        const tn_view *actual = &values->values[i]->type;
        if (!values->values[i]->migrated && !covers(&given->types[i].type, actual))
            return fail_mismatch(reader, &given->types[i], actual, noun, i);
    }
    return TN_OK;
}

static tn_status make_list(tn_reader *reader, int32_t count, tn_value_list *out_list)
{
    *out_list = (tn_value_list){TN_ARENA_NEW(&reader->scratch, tn_value *, (size_t)count), count};
    return out_list->values ? TN_OK : tn_error_memory(reader->error);
}

static tn_status append_expansion(tn_reader *reader, const tn_statement *statement,
                                  const tn_program *expansion, tn_value_list *out_results)
{
    if (expansion->input_count != statement->operands.count)
        return tn_read_fail(reader, statement->where, "it has %d operands, but needs %d",
                            statement->operands.count, expansion->input_count);
    tn_place place = tn_read_place(reader, statement->where);
    TN_TRY(make_list(reader, expansion->output_count, out_results));
    TN_TRY(tn_program_append(reader->program, expansion, &place, statement->operands.values,
                             out_results->values, reader->error));
    for (int32_t i = 0; i < out_results->count; i++)
        out_results->values[i]->migrated = true;
    return TN_OK;
}

static tn_status migrate(tn_reader *reader, const tn_statement *statement, const tn_op *op,
                         const tn_arg *args, tn_value_list *out_results)
{
    const tn_expansion *table = tn_interface_find(op, TN_EXPANSION, 1, false);
    if (!table)
        return tn_read_fail(reader, statement->where, "%s is obsolete, and nothing replaces it",
                            op->name);
    tn_program *expansion = NULL;
    tn_runtime *runtime = reader->program->runtime;
    tn_status status = table->expand(runtime->ir, runtime, op, args, &expansion, reader->error);
    if (status == TN_OK) {
        status = append_expansion(reader, statement, expansion, out_results);
    } else {
        tn_error_in_op(reader->error, op);
        tn_read_locate(reader, statement->where);
    }
    tn_program_release(expansion);
    return status;
}

tn_status tn_statement_add(tn_reader *reader, const tn_statement *statement,
                           tn_value_list *out_results)
{
    const tn_attribute *notes[NOTE_COUNT] = {0};
    TN_TRY(take_notes(reader, statement, notes));
    const char *name = notes[NOTE_OP] ? notes[NOTE_OP]->value.s : statement->name;
    const tn_op *op;
    TN_TRY(tn_read_check(reader, statement->where,
                         tn_runtime_get_op(reader->program->runtime, name, &op, reader->error)));

    tn_arg args[TN_MAX_PARAMS];
    memset(args, 0, (size_t)op->param_count * sizeof *args);
    TN_TRY(take_literals(reader, statement, op, args));
    TN_TRY(take_operands(reader, statement, notes[NOTE_OPERANDS], op, args));
    TN_TRY(tn_types_check(reader, &statement->operand_types, &statement->operands, "operand"));
    TN_TRY(take_regions(reader, statement, op, args));
    if (op->flags & TN_OP_OBSOLETE)
        return migrate(reader, statement, op, args, out_results);

    tn_node *node;
    TN_TRY(tn_program_insert_at(reader->program, NULL, tn_read_place(reader, statement->where), op,
                                args, op->param_count, &node, reader->error));
    TN_TRY(make_list(reader, node->result_count, out_results));
    for (int32_t i = 0; i < node->result_count; i++)
        out_results->values[i] = &node->results[i];
    TN_TRY(tn_types_check(reader, &statement->result_types, out_results, "result"));
    return notes[NOTE_OP] ? resolve_kernel(reader, statement, notes, node) : TN_OK;
}
