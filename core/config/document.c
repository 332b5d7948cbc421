/* The tree is built from libyaml's events, because its own loader has no limits to set. */
#include "config/document.h"

#include "support/file.h"
#include "support/map.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

enum {
    MAX_BYTES = 4 << 20,
    MAX_DEPTH = 16,
    MAX_WEIGHT = 4 * MAX_BYTES, /* Nodes and bytes of text, with every alias written out. */
};

typedef struct anchor {
    const tn_yaml *node;
    size_t weight;
} anchor;

typedef struct reader {
    tn_document *document;
    const char *text;
    size_t length;
    yaml_parser_t parser;
    yaml_event_t event;
    int32_t line; /* Of the event. */
    tn_map anchors;
    size_t weight;
} reader;

tn_status tn_document_at(const tn_document *document, int32_t line, tn_status status)
{
    if (status != TN_OK)
        tn_error_at(document->error, document->path, line, 0);
    return status;
}

/* A mark's column counts characters, which leaves out UTF-8's continuation bytes. */
static bool is_tab(const reader *read, yaml_mark_t mark)
{
    size_t line = 0;
    size_t column = 0;
    for (const char *at = read->text; at < read->text + read->length; at++) {
        if (line == mark.line && column == mark.column && *at == '\t')
            return true;
        line += *at == '\n';
        column = *at == '\n' ? 0 : column + (((unsigned char)*at & 0xC0U) != 0x80U);
    }
    return false;
}

static int32_t line_at(const reader *read, size_t offset)
{
    int32_t line = 1;
    for (size_t i = 0; i < offset && i < read->length; i++)
        line += read->text[i] == '\n';
    return line;
}

/* Text that is pasted from a web page has these. They look right, and may fail on a later line. */
static void mention_no_break_space(const reader *read)
{
    const char *found = memmem(read->text, read->length, "\u00A0", strlen("\u00A0"));
    if (found)
        tn_error_append(read->document->error,
                        "; line %d has a no-break space, which is not a space to YAML",
                        line_at(read, (size_t)(found - read->text)));
}

static tn_status report_syntax(const reader *read)
{
    const yaml_parser_t *parser = &read->parser;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return tn_error_memory(read->document->error);
    int32_t line = (int32_t)parser->problem_mark.line + 1;
    if (parser->error == YAML_READER_ERROR) /* A fault in the encoding has only an offset. */
        line = line_at(read, parser->problem_offset);
    if (parser->error == YAML_SCANNER_ERROR && is_tab(read, parser->problem_mark))
        return tn_document_fail(read->document, line, "there is a tab here; YAML takes spaces");
    if (!parser->context)
        return tn_document_fail(read->document, line, "%s", parser->problem);
    return tn_document_fail(read->document, line, "%s (%s on line %zu)", parser->problem,
                            parser->context, parser->context_mark.line + 1);
}

static tn_status advance(reader *read)
{
    yaml_event_delete(&read->event);
    if (!yaml_parser_parse(&read->parser, &read->event)) {
        tn_status status = report_syntax(read);
        if (status == TN_INVALID)
            mention_no_break_space(read);
        return status;
    }
    read->line = (int32_t)read->event.start_mark.line + 1;
    return TN_OK;
}

static bool spells_null(const char *text)
{
    static const char *const spellings[] = {"", "~", "null", "Null", "NULL"};
    for (size_t i = 0; i < sizeof spellings / sizeof spellings[0]; i++)
        if (strcmp(text, spellings[i]) == 0)
            return true;
    return false;
}

static tn_status read_text(reader *read, tn_yaml *node)
{
    const char *text = (const char *)read->event.data.scalar.value;
    size_t length = read->event.data.scalar.length;
    if (strlen(text) != length)
        return tn_document_fail(read->document, read->line, "text may not hold a NUL character");
    bool is_null = read->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && spells_null(text);
    node->kind = is_null ? TN_YAML_NULL : TN_YAML_TEXT;
    node->text = tn_arena_text(&read->document->arena, text, length);
    read->weight += length;
    return node->text ? TN_OK : tn_error_memory(read->document->error);
}

static tn_status check_key(const tn_document *document, const tn_yaml *key, tn_map *seen)
{
    TN_TRY(tn_document_expect(document, key, TN_YAML_TEXT, "a key"));
    const tn_yaml *first = tn_map_get(seen, key->text, strlen(key->text));
    if (first)
        return tn_document_fail(document, key->line, "the key '%.127s' is already on line %d",
                                key->text, first->line);
    return tn_map_put(seen, key->text, strlen(key->text), (void *)key)
               ? TN_OK
               : tn_error_memory(document->error);
}

static tn_status check_keys(const tn_document *document, const tn_yaml *map)
{
    tn_map seen = {0};
    tn_status status = TN_OK;
    for (size_t i = 0; status == TN_OK && i < map->count; i++)
        status = check_key(document, map->items[2 * i], &seen);
    tn_map_free(&seen);
    return status;
}

static tn_status read_node(reader *read, int depth, const tn_yaml **out_node);

static tn_status read_items(reader *read, int depth, tn_yaml *node)
{
    if (depth == MAX_DEPTH)
        return tn_document_fail(read->document, read->line, "it nests more than %d deep",
                                MAX_DEPTH);
    node->kind = read->event.type == YAML_MAPPING_START_EVENT ? TN_YAML_MAP : TN_YAML_LIST;
    size_t count = 0;
    TN_TRY(advance(read));
    while (read->event.type != YAML_MAPPING_END_EVENT &&
           read->event.type != YAML_SEQUENCE_END_EVENT) {
        node->items = tn_arena_grow(&read->document->arena, node->items, count, sizeof(tn_yaml *));
        if (!node->items)
            return tn_error_memory(read->document->error);
        TN_TRY(read_node(read, depth + 1, &node->items[count++]));
        TN_TRY(advance(read));
    }
    node->count = node->kind == TN_YAML_MAP ? count / 2 : count;
    return node->kind == TN_YAML_MAP ? check_keys(read->document, node) : TN_OK;
}

static tn_status read_alias(reader *read, tn_yaml *node)
{
    const char *name = (const char *)read->event.data.alias.anchor;
    const anchor *found = tn_map_get(&read->anchors, name, strlen(name));
    if (!found)
        return tn_document_fail(read->document, read->line, "no anchor '&%.127s' comes before this",
                                name);
    *node = *found->node;
    node->line = read->line;
    read->weight += found->weight;
    if (read->weight > MAX_WEIGHT)
        return tn_document_fail(read->document, read->line,
                                "its aliases make it larger than the limit of %d MiB",
                                MAX_WEIGHT >> 20);
    return TN_OK;
}

static const char *anchor_name(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return (const char *)event->data.scalar.anchor;
    if (event->type == YAML_SEQUENCE_START_EVENT)
        return (const char *)event->data.sequence_start.anchor;
    return (const char *)event->data.mapping_start.anchor;
}

/* Reads the node that starts with the current event, and stops on its last. */
static tn_status read_node(reader *read, int depth, const tn_yaml **out_node)
{
    tn_arena *arena = &read->document->arena;
    tn_yaml *node = TN_ARENA_NEW(arena, tn_yaml, 1);
    if (!node)
        return tn_error_memory(read->document->error);
    *out_node = node;
    node->line = read->line;
    if (read->event.type == YAML_ALIAS_EVENT)
        return read_alias(read, node);

    bool is_anchored = anchor_name(&read->event) != NULL;
    const char *name = is_anchored ? tn_arena_string(arena, anchor_name(&read->event)) : NULL;
    size_t weight_before = read->weight++;
    TN_TRY(read->event.type == YAML_SCALAR_EVENT ? read_text(read, node)
                                                 : read_items(read, depth, node));
    if (!is_anchored)
        return TN_OK;
    anchor *named =
        tn_arena_copy(arena, &(anchor){node, read->weight - weight_before}, 1, sizeof(anchor));
    return name && named && tn_map_put(&read->anchors, name, strlen(name), named)
               ? TN_OK
               : tn_error_memory(read->document->error);
}

static tn_status read_stream(reader *read)
{
    static const tn_yaml nothing = {.kind = TN_YAML_NULL, .line = 1};
    read->document->root = &nothing;
    TN_TRY(advance(read)); /* The start of the stream. */
    TN_TRY(advance(read));
    if (read->event.type == YAML_STREAM_END_EVENT)
        return TN_OK;
    TN_TRY(advance(read));
    TN_TRY(read_node(read, 0, &read->document->root));
    TN_TRY(advance(read)); /* The end of the document. */
    TN_TRY(advance(read));
    if (read->event.type != YAML_STREAM_END_EVENT)
        return tn_document_fail(read->document, read->line, "a second document starts here");
    return TN_OK;
}

static tn_status parse(tn_document *document, const char *text, size_t length)
{
    reader read = {.document = document, .text = text, .length = length};
    if (!yaml_parser_initialize(&read.parser))
        return tn_error_memory(document->error);
    yaml_parser_set_input_string(&read.parser, (const unsigned char *)text, length);
    tn_status status = read_stream(&read);
    yaml_event_delete(&read.event);
    yaml_parser_delete(&read.parser);
    tn_map_free(&read.anchors);
    return status;
}

/* The folder of the file itself, behind any link. For a pipe it is the working folder. */
static tn_status find_folder(tn_document *document)
{
    char path[PATH_MAX];
    if (realpath(document->path, path))
        *strrchr(path, '/') = '\0';
    else if (!realpath(".", path))
        return tn_error_set(document->error, TN_IO_ERROR, "cannot find the folder of %s: %s",
                            document->path, strerror(errno));
    document->folder = tn_arena_string(&document->arena, path[0] != '\0' ? path : "/");
    return document->folder ? TN_OK : tn_error_memory(document->error);
}

tn_status tn_document_read(tn_document *document)
{
    char *text;
    size_t length;
    TN_TRY(tn_file_read(document->path, MAX_BYTES, &text, &length, document->error));
    tn_status status = parse(document, text, length);
    free(text);
    return status == TN_OK ? find_folder(document) : status;
}

tn_status tn_document_expect(const tn_document *document, const tn_yaml *node, tn_yaml_kind kind,
                             const char *what)
{
    static const char *const kinds[] = {"empty", "text", "a list", "a map"};
    if (node->kind == kind || (node->kind == TN_YAML_NULL && kind != TN_YAML_TEXT))
        return TN_OK;
    return tn_document_fail(document, node->line, "%.127s must be %s, but is %s", what, kinds[kind],
                            kinds[node->kind]);
}

static tn_status refuse_key(const tn_document *document, const tn_yaml *key,
                            const char *const *keys, size_t count)
{
    tn_error *error = document->error;
    tn_error_write(error, TN_INVALID, "unknown key '%.127s'", key->text);
    tn_error_suggest(error, key->text, keys, count);
    for (size_t i = 0; i < count; i++)
        tn_error_append(error, "%s%s", i == 0 ? " (the keys here are " : ", ", keys[i]);
    tn_error_append(error, ")");
    tn_document_at(document, key->line, TN_INVALID);
    return TN_INVALID;
}

tn_status tn_document_fields(const tn_document *document, const tn_yaml *map,
                             const char *const *keys, size_t count, const tn_yaml **out_values)
{
    for (size_t i = 0; i < count; i++)
        out_values[i] = NULL;
    for (size_t pair = 0; pair < map->count; pair++) {
        const tn_yaml *key = map->items[2 * pair];
        size_t index = 0;
        while (index < count && strcmp(keys[index], key->text) != 0)
            index++;
        if (index == count)
            return refuse_key(document, key, keys, count);
        out_values[index] = map->items[2 * pair + 1];
    }
    return TN_OK;
}

tn_status tn_document_integer(const tn_document *document, const tn_yaml *node, const char *key,
                              int32_t *out_value)
{
    char *end = NULL;
    long long value = node->kind == TN_YAML_TEXT ? strtoll(node->text, &end, 10) : 0;
    if (!end || end == node->text || *end != '\0' || value < INT32_MIN || value > INT32_MAX)
        return tn_document_fail(document, node->line, "%s must be a whole number of 32 bits", key);
    *out_value = (int32_t)value;
    return TN_OK;
}

tn_status tn_document_boolean(const tn_document *document, const tn_yaml *node, const char *key,
                              bool *out_value)
{
    /* Those of YAML 1.1, in pairs. YAML 1.2 kept the first. */
    static const char *const spellings[] = {"false", "true", "no", "yes", "n", "y", "off", "on"};
    for (size_t i = 0; node->kind == TN_YAML_TEXT && i < sizeof spellings / sizeof *spellings;
         i++) {
        if (strcasecmp(node->text, spellings[i]) == 0) {
            *out_value = i % 2 == 1;
            return TN_OK;
        }
    }
    return tn_document_fail(document, node->line, "%s must be true or false", key);
}

const char *tn_document_resolve(tn_document *document, const char *path)
{
    if (path[0] == '/')
        return path;
    size_t size = strlen(document->folder) + strlen(path) + 2;
    char *joined = tn_arena_alloc(&document->arena, size, 1);
    if (joined)
        snprintf(joined, size, "%s/%s", document->folder, path);
    return joined;
}
