/* Reading a function's body: named values, statements and the return. */
#ifndef TENON_TEXT_BODY_H
#define TENON_TEXT_BODY_H

#include "text/statement.h"

/** A reader, and the names that the text has defined so far. */
typedef struct tn_parser {
    tn_reader reader;
    const struct tn_parser *outer; /**< If it reads a region. */
    tn_arena arena;                /**< Holds the definitions. */
    tn_map definitions;
    const char **names;
    size_t name_count;
} tn_parser;

/** The parser that a callback of tn_read_list is working for. */
static inline tn_parser *tn_parser_of(tn_reader *reader)
{
    return TN_CONTAINER(tn_parser, reader, reader);
}

/** Frees all that it holds, but for its program. */
void tn_parser_free(tn_parser *parser);

/** Adds an input to its program, which the text calls `word`. A NULL `name` is that word's. */
TN_NODISCARD tn_status tn_parser_add_input(tn_parser *parser, tn_word word, const char *name,
                                           const tn_view *type);

/** Reads one type, or any number in parentheses. */
TN_NODISCARD tn_status tn_read_types(tn_reader *reader, tn_type_list *out_types);

/** Reads statements up to and including the return or the yield, and frees the reader's scratch
 * memory as it goes. `declared` is where the function's result types are in the text, or NULL. */
TN_NODISCARD tn_status tn_read_body(tn_parser *parser, const char *declared);

#endif
