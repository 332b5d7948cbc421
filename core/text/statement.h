/* One line of a function's body as it was written, and turning it into a node. */
#ifndef TENON_TEXT_STATEMENT_H
#define TENON_TEXT_STATEMENT_H

#include "ir/program.h"
#include "text/reader.h"

typedef struct tn_value_list {
    tn_value **values;
    int32_t count;
} tn_value_list;

typedef struct tn_type_list {
    const char *where; /**< NULL if the text leaves the types out. */
    struct tn_given_type {
        const char *where;
        tn_view type;
    } * types;
    int32_t count;
} tn_type_list;

typedef struct tn_attribute {
    const char *where;
    const char *name;
    tn_arg value;
} tn_attribute;

/** What it points to is in the reader's scratch memory. */
typedef struct tn_statement {
    const char *where; /**< Of the op's name. */
    const char *name;
    tn_value_list operands;
    tn_program *regions[TN_MAX_PARAMS]; /**< Whoever reads the statement releases them. */
    int32_t region_count;
    tn_attribute *attributes;
    int32_t attribute_count;
    tn_type_list operand_types;
    tn_type_list result_types;
} tn_statement;

/** Checks `statement` against its op and its types, and appends it to the reader's program. An
 * obsolete op is replaced by its expansion. `out_results` is in the reader's scratch memory. */
TN_NODISCARD tn_status tn_statement_add(tn_reader *reader, const tn_statement *statement,
                                        tn_value_list *out_results);

/** Checks the types that the text gives, if any, for `values`, each of which is a `noun`. */
TN_NODISCARD tn_status tn_types_check(tn_reader *reader, const tn_type_list *given,
                                      const tn_value_list *values, const char *noun);

/** The name that a node goes by in text: its op's, or once lowered, its kernel's choice. */
static inline const char *tn_node_text_name(const tn_node *node)
{
    if (!node->lowered)
        return node->op->name;
    return node->kernel ? node->kernel->info.lowers_to : "kernel.call";
}

#endif
