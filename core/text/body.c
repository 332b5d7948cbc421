#include "text/body.h"

#include "text/attributes.h"
#include "text/types.h"

typedef struct definition {
    const char *where;
    tn_value **values;
    int32_t count;
} definition;

/* The names before an op's `=`, such as `%a, %b:2`. */
typedef struct result_names {
    struct result_name {
        tn_word name;
        int64_t count;
    } * items;
    size_t count;
    int64_t total;
} result_names;

void tn_parser_free(tn_parser *parser)
{
    tn_reader_forget(&parser->reader);
    tn_arena_free(&parser->reader.scratch);
    tn_arena_free(&parser->arena);
    tn_map_free(&parser->definitions);
}

static tn_status define(tn_parser *parser, tn_word name, tn_value **values, int32_t count)
{
    tn_reader *reader = &parser->reader;
    const definition *earlier = tn_map_get(&parser->definitions, name.text, (size_t)name.length);
    if (earlier)
        return tn_read_fail(reader, name.text, "%.*s is already defined, on line %d", name.length,
                            name.text, tn_read_place(reader, earlier->where).line);

    definition *made = TN_ARENA_NEW(&parser->arena, definition, 1);
    char *text = tn_arena_text(&parser->arena, name.text, (size_t)name.length);
    parser->names = tn_arena_grow(&parser->arena, parser->names, parser->name_count, sizeof text);
    values = tn_arena_copy(&parser->arena, values, (size_t)count, sizeof(tn_value *));
    if (!made || !text || !values || !parser->names ||
        !tn_map_put(&parser->definitions, text, (size_t)name.length, made))
        return tn_error_memory(reader->error);
    *made = (definition){name.text, values, count};
    parser->names[parser->name_count++] = text;
    return TN_OK;
}

tn_status tn_parser_add_input(tn_parser *parser, tn_word word, const char *name,
                              const tn_view *type)
{
    tn_reader *reader = &parser->reader;
    if (!name)
        name = tn_arena_text(&reader->scratch, word.text + 1, (size_t)word.length - 1);
    if (!name)
        return tn_error_memory(reader->error);
    tn_value *value;
    TN_TRY(tn_read_check(reader, word.text,
                         tn_program_add_input(reader->program, name, type->dtype, type->rank,
                                              type->shape, &value, reader->error)));
    TN_TRY(define(parser, word, &value, 1));
    return tn_read_location(reader);
}

static tn_status fail_undefined(tn_parser *parser, tn_word name)
{
    tn_reader *reader = &parser->reader;
    for (const tn_parser *outer = parser->outer; outer; outer = outer->outer)
        if (tn_map_get(&outer->definitions, name.text, (size_t)name.length))
            return tn_read_fail(reader, name.text,
                                "%.*s is outside this region, which can use only its own inputs",
                                name.length, name.text);
    const char *text = tn_arena_text(&reader->scratch, name.text, (size_t)name.length);
    if (!text)
        return tn_error_memory(reader->error);
    tn_error_write(reader->error, TN_INVALID, "%s is not defined above", text);
    tn_error_suggest(reader->error, text, parser->names, parser->name_count);
    return tn_read_check(reader, name.text, TN_INVALID);
}

static tn_status read_operand(tn_reader *reader, void *data)
{
    tn_parser *parser = tn_parser_of(reader);
    tn_value_list *list = data;
    tn_word name;
    TN_TRY(tn_read_name(reader, '%', &name));
    const definition *found = tn_map_get(&parser->definitions, name.text, (size_t)name.length);
    if (!found)
        return fail_undefined(parser, name);
    int64_t index = 0;
    if (tn_read_accept(reader, "#"))
        TN_TRY(tn_read_size(reader, found->count - 1, &index));

    list->values =
        tn_arena_grow(&reader->scratch, list->values, (size_t)list->count, sizeof(tn_value *));
    if (!list->values)
        return tn_error_memory(reader->error);
    list->values[list->count++] = found->values[index];
    return TN_OK;
}

static tn_status read_given_type(tn_reader *reader, void *data)
{
    tn_type_list *list = data;
    list->types =
        tn_arena_grow(&reader->scratch, list->types, (size_t)list->count, sizeof *list->types);
    if (!list->types)
        return tn_error_memory(reader->error);
    struct tn_given_type *given = &list->types[list->count++];
    given->where = tn_read_peek(reader);
    return tn_read_type(reader, &given->type);
}

tn_status tn_read_types(tn_reader *reader, tn_type_list *out_types)
{
    *out_types = (tn_type_list){.where = tn_read_peek(reader)};
    if (tn_read_accept(reader, "("))
        return tn_read_list(reader, ")", read_given_type, out_types);
    return read_given_type(reader, out_types);
}

static tn_status read_attribute(tn_reader *reader, void *data)
{
    tn_statement *statement = data;
    statement->attributes = tn_arena_grow(&reader->scratch, statement->attributes,
                                          (size_t)statement->attribute_count, sizeof(tn_attribute));
    if (!statement->attributes)
        return tn_error_memory(reader->error);
    tn_attribute *attribute = &statement->attributes[statement->attribute_count++];
    attribute->where = tn_read_peek(reader);
    TN_TRY(tn_read_key(reader, &attribute->name));
    return tn_read_attribute(reader, &attribute->value);
}

static tn_status read_region_input(tn_reader *reader, void *data)
{
    tn_word word;
    tn_view type;
    (void)data;
    TN_TRY(tn_read_name(reader, '%', &word));
    TN_TRY(tn_read_expect(reader, ":"));
    TN_TRY(tn_read_type(reader, &type));
    return tn_parser_add_input(tn_parser_of(reader), word, NULL, &type);
}

static tn_status read_block(tn_parser *parser)
{
    tn_reader *reader = &parser->reader;
    TN_TRY(tn_read_expect(reader, "{"));
    if (tn_read_accept(reader, "^")) {
        tn_read_word(reader);
        if (tn_read_accept(reader, "("))
            TN_TRY(tn_read_list(reader, ")", read_region_input, NULL));
        TN_TRY(tn_read_expect(reader, ":"));
    }
    TN_TRY(tn_read_body(parser, NULL));
    return tn_read_expect(reader, "}");
}

/* A parser of its own reads it, since a region has its own names and its own program. */
static tn_status read_region(tn_reader *reader, void *data)
{
    tn_statement *statement = data;
    tn_program *outer = reader->program;
    if (outer->depth == TN_MAX_NESTING)
        return tn_read_fail(reader, tn_read_peek(reader), "regions are nested more than %d deep",
                            TN_MAX_NESTING);
    if (statement->region_count == TN_MAX_PARAMS)
        return tn_read_fail(reader, tn_read_peek(reader), "an op has at most %d regions",
                            TN_MAX_PARAMS);
    tn_program *region;
    TN_TRY(tn_program_create(outer->runtime, &region, reader->error));
    statement->regions[statement->region_count++] = region;
    region->source = outer->source;
    region->device = outer->device;
    region->depth = outer->depth + 1;

    tn_read_place(reader, statement->where);
    tn_parser inner = {.outer = tn_parser_of(reader),
                       .reader = {reader->text, reader->at, region, reader->error,
                                  .constant_bytes = reader->constant_bytes,
                                  .counted = reader->counted, .place = reader->place}};
    tn_status status = read_block(&inner);
    reader->at = inner.reader.at;
    reader->constant_bytes = inner.reader.constant_bytes;
    outer->device = region->device;
    tn_parser_free(&inner);
    return status;
}

/* Reads `"name"(operands) (regions) {attributes} : (types) -> types`, of which the last three are
 * optional. */
static tn_status read_statement(tn_reader *reader, tn_statement *statement, bool takes_regions)
{
    statement->where = tn_read_peek(reader);
    if (*statement->where != '"')
        return tn_read_expected(reader, "an op's name in double quotes, or 'return'");
    TN_TRY(tn_read_string(reader, &statement->name));
    TN_TRY(tn_read_expect(reader, "("));
    TN_TRY(tn_read_list(reader, ")", read_operand, &statement->operands));
    if (takes_regions && tn_read_accept(reader, "("))
        TN_TRY(tn_read_list(reader, ")", read_region, statement));
    if (tn_read_accept(reader, "{"))
        TN_TRY(tn_read_list(reader, "}", read_attribute, statement));
    if (tn_read_accept(reader, ":")) {
        TN_TRY(tn_read_types(reader, &statement->operand_types));
        TN_TRY(tn_read_expect(reader, "->"));
        TN_TRY(tn_read_types(reader, &statement->result_types));
    }
    return tn_read_location(reader);
}

static tn_status read_result_name(tn_reader *reader, void *data)
{
    result_names *names = data;
    struct result_name item = {.count = 1};
    TN_TRY(tn_read_name(reader, '%', &item.name));
    if (tn_read_accept(reader, ":"))
        TN_TRY(tn_read_size(reader, INT32_MAX, &item.count));
    if (item.count == 0)
        return tn_read_fail(reader, item.name.text, "a name must stand for at least one result");
    names->items = tn_arena_grow(&reader->scratch, names->items, names->count, sizeof item);
    if (!names->items)
        return tn_error_memory(reader->error);
    names->items[names->count++] = item;
    names->total += item.count;
    return TN_OK;
}

static tn_status read_node(tn_parser *parser)
{
    tn_reader *reader = &parser->reader;
    const char *start = tn_read_peek(reader);
    result_names names = {0};
    if (*start == '%')
        TN_TRY(tn_read_list(reader, "=", read_result_name, &names));
    tn_statement statement = {0};
    tn_value_list results;
    tn_status status = read_statement(reader, &statement, true);
    if (status == TN_OK)
        status = tn_statement_add(reader, &statement, &results);
    for (int32_t i = 0; i < statement.region_count; i++)
        tn_program_release(statement.regions[i]);
    TN_TRY(status);

    if (names.count > 0 && names.total != results.count)
        return tn_read_fail(reader, start, "%s has %d result%s, but the text names %lld",
                            statement.name, results.count, results.count == 1 ? "" : "s",
                            (long long)names.total);
    tn_value **values = results.values;
    for (size_t i = 0; i < names.count; values += names.items[i++].count)
        TN_TRY(define(parser, names.items[i].name, values, (int32_t)names.items[i].count));
    return TN_OK;
}

/* Reads the `%a, %b : types` after the word `return`. */
static tn_status read_short_return(tn_reader *reader, tn_statement *statement)
{
    if (*tn_read_peek(reader) == '%') {
        do
            TN_TRY(read_operand(reader, &statement->operands));
        while (tn_read_accept(reader, ","));
    }
    if (tn_read_accept(reader, ":")) {
        statement->operand_types.where = tn_read_peek(reader);
        do
            TN_TRY(read_given_type(reader, &statement->operand_types));
        while (tn_read_accept(reader, ","));
    }
    return tn_read_location(reader);
}

static tn_status add_outputs(tn_reader *reader, const tn_statement *statement, const char *declared)
{
    const tn_value_list *outputs = &statement->operands;
    TN_TRY(tn_types_check(reader, &statement->operand_types, outputs, "output"));
    if (declared) {
        const char *end = reader->at;
        tn_type_list types;
        reader->at = declared;
        TN_TRY(tn_read_types(reader, &types));
        TN_TRY(tn_types_check(reader, &types, outputs, "output"));
        reader->at = end;
    }
    for (int32_t i = 0; i < outputs->count; i++)
        TN_TRY(tn_read_check(
            reader, statement->where,
            tn_program_add_output(reader->program, outputs->values[i], reader->error)));
    return TN_OK;
}

tn_status tn_read_body(tn_parser *parser, const char *declared)
{
    tn_reader *reader = &parser->reader;
    for (;;) {
        tn_reader_forget(reader);
        tn_statement last = {.where = tn_read_peek(reader)};
        if (tn_read_accept(reader, "return") || tn_read_accept(reader, "func.return")) {
            TN_TRY(read_short_return(reader, &last));
            return add_outputs(reader, &last, declared);
        }
        if (tn_read_accept(reader, parser->outer ? "\"tenon.yield\"" : "\"func.return\"")) {
            reader->at = last.where;
            TN_TRY(read_statement(reader, &last, false));
            return add_outputs(reader, &last, declared);
        }
        TN_TRY(read_node(parser));
    }
}
