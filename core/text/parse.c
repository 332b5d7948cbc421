/* Reading a program: the module and the function around its body, in MLIR's short form or in its
 * generic one. */
#include "support/file.h"
#include "text/attributes.h"
#include "text/body.h"
#include "text/types.h"

#include <stdlib.h>

/* Lines, columns and counts then fit in 32 bits. */
enum { MOST_TEXT_BYTES = 1 << 30 };

typedef struct function {
    const char *results;      /**< Where its result types are in the text, or NULL. */
    const char **input_names; /**< From the generic form's `arg_attrs`; one may be NULL. */
    size_t name_count;
} function;

static tn_status read_input_attribute(tn_reader *reader, void *out_name)
{
    const char *start = tn_read_peek(reader);
    const char *key;
    TN_TRY(tn_read_key(reader, &key));
    if (strcmp(key, "tenon.name") != 0)
        return tn_read_fail(reader, start, "an input's one attribute is 'tenon.name', not '%s'",
                            key);
    return tn_read_string(reader, out_name);
}

static tn_status read_input(tn_reader *reader, void *data)
{
    const function *header = data;
    tn_word word;
    tn_view type;
    TN_TRY(tn_read_name(reader, '%', &word));
    TN_TRY(tn_read_expect(reader, ":"));
    TN_TRY(tn_read_type(reader, &type));
    size_t index = (size_t)reader->program->input_count;
    const char *name = index < header->name_count ? header->input_names[index] : NULL;
    if (tn_read_accept(reader, "{"))
        TN_TRY(tn_read_list(reader, "}", read_input_attribute, (void *)&name));
    return tn_parser_add_input(tn_parser_of(reader), word, name, &type);
}

/* Reads `-> types`, and notes where they are. The body's return is checked against them. */
static tn_status read_results(tn_reader *reader, function *header)
{
    tn_type_list types;
    TN_TRY(tn_read_expect(reader, "->"));
    header->results = reader->at;
    return tn_read_types(reader, &types);
}

static tn_status read_short_function(tn_parser *parser)
{
    tn_reader *reader = &parser->reader;
    function header = {0};
    tn_word name;
    TN_TRY(tn_read_name(reader, '@', &name));
    TN_TRY(tn_read_expect(reader, "("));
    TN_TRY(tn_read_list(reader, ")", read_input, &header));
    if (*tn_read_peek(reader) == '-')
        TN_TRY(read_results(reader, &header));
    TN_TRY(tn_read_expect(reader, "{"));
    TN_TRY(tn_read_body(parser, header.results));
    return tn_read_expect(reader, "}");
}

static tn_status read_input_attributes(tn_reader *reader, void *data)
{
    function *header = data;
    const char *name = NULL;
    TN_TRY(tn_read_expect(reader, "{"));
    TN_TRY(tn_read_list(reader, "}", read_input_attribute, (void *)&name));
    header->input_names =
        tn_arena_grow(&reader->scratch, header->input_names, header->name_count, sizeof name);
    if (!header->input_names)
        return tn_error_memory(reader->error);
    header->input_names[header->name_count++] = name;
    return TN_OK;
}

static tn_status read_function_attribute(tn_reader *reader, void *header)
{
    const char *key;
    TN_TRY(tn_read_key(reader, &key));
    if (strcmp(key, "arg_attrs") == 0) {
        TN_TRY(tn_read_expect(reader, "["));
        return tn_read_list(reader, "]", read_input_attributes, header);
    }
    if (strcmp(key, "function_type") == 0) {
        tn_type_list inputs;
        TN_TRY(tn_read_types(reader, &inputs));
        return read_results(reader, header);
    }
    const char *name;
    return tn_read_string(reader, &name);
}

/* Expects each of the tokens in a NULL-terminated list. */
static tn_status expect_each(tn_reader *reader, const char *const *tokens)
{
    for (; *tokens; tokens++)
        TN_TRY(tn_read_expect(reader, *tokens));
    return TN_OK;
}

static const char *const region_start[] = {"(", ")", "(", "{", NULL};
static const char *const region_end[] = {"}", ")", NULL};
static const char *const empty_signature[] = {":", "(", ")", "->", "(", ")", NULL};

static tn_status read_generic_function(tn_parser *parser)
{
    /* The inputs' names come after the body, so read that part first. */
    tn_reader *reader = &parser->reader;
    function header = {0};
    TN_TRY(expect_each(reader, region_start));
    const char *body = reader->at;
    TN_TRY(tn_read_skip(reader, '}'));
    TN_TRY(expect_each(reader, (const char *const[]){")", "{", NULL}));
    TN_TRY(tn_read_list(reader, "}", read_function_attribute, &header));
    TN_TRY(expect_each(reader, empty_signature));
    const char *end = reader->at;

    reader->at = body;
    if (tn_read_accept(reader, "^")) {
        tn_read_word(reader);
        TN_TRY(tn_read_expect(reader, "("));
        TN_TRY(tn_read_list(reader, ")", read_input, &header));
        TN_TRY(tn_read_expect(reader, ":"));
    }
    TN_TRY(tn_read_body(parser, header.results));
    TN_TRY(expect_each(reader, region_end));
    reader->at = end;
    return TN_OK;
}

static tn_status read_function(tn_parser *parser)
{
    tn_reader *reader = &parser->reader;
    if (tn_read_accept(reader, "\"func.func\"")) {
        TN_TRY(read_generic_function(parser));
    } else {
        TN_TRY(tn_read_expect(reader, "func.func"));
        TN_TRY(read_short_function(parser));
    }
    TN_TRY(tn_read_location(reader));
    const char *next = tn_read_peek(reader);
    if (tn_read_accept(reader, "func.func") || tn_read_accept(reader, "\"func.func\""))
        return tn_read_fail(reader, next, "a program has only one function");
    return TN_OK;
}

/* Skips definitions such as `#loc1 = loc(...)`. */
static tn_status skip_location_aliases(tn_reader *reader)
{
    while (tn_read_accept(reader, "#")) {
        tn_read_word(reader);
        TN_TRY(expect_each(reader, (const char *const[]){"=", "loc", "(", NULL}));
        TN_TRY(tn_read_skip(reader, ')'));
    }
    return TN_OK;
}

static tn_status read_module(tn_parser *parser)
{
    tn_reader *reader = &parser->reader;
    if (tn_read_accept(reader, "module")) {
        TN_TRY(tn_read_expect(reader, "{"));
        TN_TRY(read_function(parser));
        return tn_read_expect(reader, "}");
    }
    if (tn_read_accept(reader, "\"builtin.module\"")) {
        TN_TRY(expect_each(reader, region_start));
        TN_TRY(read_function(parser));
        TN_TRY(expect_each(reader, region_end));
        return expect_each(reader, empty_signature);
    }
    return read_function(parser);
}

static tn_status read_program(tn_parser *parser, const char *end, const char *source)
{
    tn_reader *reader = &parser->reader;
    tn_place place = {.source = source};
    if (!tn_program_own_place(reader->program, &place))
        return tn_error_memory(reader->error);
    reader->program->source = place.source;
    if (strncmp(reader->text, "\xEF\xBB\xBF", 3) == 0)
        reader->text += 3;
    reader->at = reader->text;
    const char *nul = reader->text + strlen(reader->text);
    if (nul != end)
        return tn_read_fail(reader, nul, "there is a NUL byte here; a program is text in UTF-8");

    TN_TRY(skip_location_aliases(reader));
    TN_TRY(read_module(parser));
    TN_TRY(tn_read_location(reader));
    TN_TRY(skip_location_aliases(reader));
    return tn_read_peek(reader) == end ? TN_OK : tn_read_expected(reader, "the end of the text");
}

/* `text` has a NUL after its end. This frees it. */
static tn_status parse_owned(tn_runtime *runtime, char *text, size_t length, const char *source,
                             tn_program **out_program, tn_error *error)
{
    tn_parser parser = {.reader = {.text = text, .error = error}};
    tn_status status = tn_program_create(runtime, &parser.reader.program, error);
    if (status == TN_OK)
        status = read_program(&parser, text + length, source);
    if (status == TN_OK)
        *out_program = parser.reader.program;
    else
        tn_program_release(parser.reader.program);
    tn_parser_free(&parser);
    free(text);
    return status;
}

tn_status tn_program_parse(tn_runtime *runtime, const char *text, size_t length, const char *source,
                           tn_program **out_program, tn_error *error)
{
    *out_program = NULL;
    if (length > MOST_TEXT_BYTES)
        return tn_error_set(error, TN_INVALID, "the program is larger than the limit of %d MiB",
                            MOST_TEXT_BYTES / (1024 * 1024));
    char *copy = malloc(length + 1);
    if (!copy)
        return tn_error_memory(error);
    if (length > 0)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return parse_owned(runtime, copy, length, source, out_program, error);
}

tn_status tn_program_load(tn_runtime *runtime, const char *path, tn_program **out_program,
                          tn_error *error)
{
    *out_program = NULL;
    char *text;
    size_t length;
    TN_TRY(tn_file_read(path, MOST_TEXT_BYTES, &text, &length, error));
    return parse_owned(runtime, text, length, path, out_program, error);
}
