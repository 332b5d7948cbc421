/* Printing a program as MLIR, with each op in the generic form. */
#include "text/attributes.h"
#include "text/operands.h"
#include "text/statement.h"
#include "text/types.h"

#include <stdlib.h>

typedef struct printer {
    const tn_program *program; /**< The outermost, whose device the types name. */
    int32_t depth;             /**< Of the region in hand. */
    tn_buffer out;
    /** By the id of a value in that region: the number in its name, or -1 for an input that goes by
     * its own. */
    int32_t *numbers;
    int32_t next_number;
    int32_t list_length; /**< Of the list that is being printed. */
} printer;

static void put(printer *self, const char *text)
{
    tn_buffer_puts(&self->out, text);
}

static void start_list(printer *self, const char *opening)
{
    put(self, opening);
    self->list_length = 0;
}

static void start_item(printer *self)
{
    if (self->list_length++ > 0)
        put(self, ", ");
}

static void print_value(printer *self, const tn_value *value)
{
    start_item(self);
    if (self->numbers[value->id] < 0)
        tn_buffer_printf(&self->out, "%%%s", value->name);
    else
        tn_buffer_printf(&self->out, "%%%d", self->numbers[value->id]);
    if (value->node && value->node->result_count > 1)
        tn_buffer_printf(&self->out, "#%d", value->index);
}

static void print_type(printer *self, const tn_value *value)
{
    start_item(self);
    tn_write_type(&self->out, &value->type, self->program);
}

static void print_operands(printer *self, const tn_node *node,
                           void (*print)(printer *, const tn_value *))
{
    start_list(self, "(");
    for (int32_t i = 0; i < node->op->param_count; i++) {
        tn_value *const *values;
        int32_t count = tn_arg_values_of(&node->args[i], &values);
        for (int32_t j = 0; j < count; j++)
            print(self, values[j]);
    }
    put(self, ")");
}

static void print_key(printer *self, const char *name)
{
    put(self, self->list_length++ > 0 ? ", " : " {");
    put(self, name);
    put(self, " = ");
}

static void print_note(printer *self, const char *name, const char *text)
{
    if (text) {
        print_key(self, name);
        tn_write_string(&self->out, text);
    }
}

/* Says how many operands each parameter has, unless a reader would assume just that. */
static void print_operand_counts(printer *self, const tn_node *node)
{
    const tn_op *op = node->op;
    int32_t counts[TN_MAX_PARAMS];
    int32_t assumed[TN_MAX_PARAMS];
    int32_t total = 0;
    for (int32_t i = 0; i < op->param_count; i++) {
        tn_value *const *values;
        counts[i] = tn_arg_values_of(&node->args[i], &values);
        total += counts[i];
    }
    tn_operands_share(op, node->args, total, assumed);
    if (memcmp(counts, assumed, (size_t)op->param_count * sizeof *counts) == 0)
        return;
    print_key(self, "tenon.operands");
    const char *before = "array<i32: ";
    for (int32_t i = 0; i < op->param_count; i++) {
        if (tn_param_takes_values(op->params[i])) {
            tn_buffer_printf(&self->out, "%s%d", before, counts[i]);
            before = ", ";
        }
    }
    put(self, ">");
}

static void print_attributes(printer *self, const tn_node *node)
{
    start_list(self, "");
    if (node->lowered)
        print_note(self, "tenon.op", node->op->name);
    if (node->lowered && node->kernel) {
        print_note(self, "tenon.kernel", node->kernel->info.name);
        print_note(self, "tenon.symbol", node->kernel->info.symbol);
        print_note(self, "tenon.prototype", node->kernel->info.prototype);
    }
    for (int32_t i = 0; i < node->op->param_count; i++) {
        if (tn_arg_is_literal(&node->args[i])) {
            print_key(self, node->op->params[i]->name);
            tn_write_attribute(&self->out, self->program->runtime, &node->args[i]);
        }
    }
    print_operand_counts(self, node);
    put(self, self->list_length > 0 ? "}" : "");
}

static void print_node(printer *self, const tn_node *node);

static void indent(printer *self, int32_t further)
{
    tn_buffer_printf(&self->out, "%*s", 2 * (self->depth + further), "");
}

/* MLIR lets a region see the names around it, so its own go on from the same count. */
static void print_region(printer *self, const tn_program *region)
{
    put(self, "{\n");
    indent(self, 0);
    start_list(self, "^bb0(");
    for (int32_t i = 0; i < region->input_count; i++) {
        self->numbers[region->inputs[i]->id] = self->next_number++;
        print_value(self, region->inputs[i]);
        put(self, ": ");
        tn_write_type(&self->out, &region->inputs[i]->type, self->program);
    }
    put(self, "):\n");
    for (const tn_node *node = region->first; node; node = node->next)
        print_node(self, node);
    indent(self, 1);
    start_list(self, "\"tenon.yield\"(");
    for (int32_t i = 0; i < region->output_count; i++)
        print_value(self, tn_program_output(region, i));
    start_list(self, ") : (");
    for (int32_t i = 0; i < region->output_count; i++)
        print_type(self, tn_program_output(region, i));
    put(self, ") -> ()\n");
    indent(self, 0);
    put(self, "}");
}

static void print_regions(printer *self, const tn_node *node)
{
    int32_t *outer_numbers = self->numbers;
    int32_t count = 0;
    const tn_program *region;
    self->depth++;
    for (int32_t i = 0; (region = tn_node_next_region(node, &i));) {
        put(self, count++ > 0 ? ", " : " (");
        self->numbers = calloc((size_t)region->id_limit + 1, sizeof(int32_t));
        self->out.failed |= !self->numbers;
        if (self->numbers)
            print_region(self, region);
        free(self->numbers);
    }
    put(self, count > 0 ? ")" : "");
    self->depth--;
    self->numbers = outer_numbers;
}

static void print_node(printer *self, const tn_node *node)
{
    int32_t count = node->result_count;
    for (int32_t i = 0; i < count; i++)
        self->numbers[node->results[i].id] = self->next_number;
    indent(self, 1);
    if (count == 1)
        tn_buffer_printf(&self->out, "%%%d = ", self->next_number++);
    else if (count > 1)
        tn_buffer_printf(&self->out, "%%%d:%d = ", self->next_number++, count);

    tn_write_string(&self->out, tn_node_text_name(node));
    print_operands(self, node, print_value);
    print_regions(self, node);
    print_attributes(self, node);
    put(self, " : ");
    print_operands(self, node, print_type);
    start_list(self, count == 1 ? " -> " : " -> (");
    for (int32_t i = 0; i < count; i++)
        print_type(self, &node->results[i]);
    put(self, count == 1 ? "\n" : ")\n");
}

static bool is_identifier(const char *name)
{
    tn_scanner scanner = {.text = name, .at = name};
    size_t length = (size_t)tn_scan_word(&scanner).length;
    return length > 0 && length == strlen(name);
}

static void print_input(printer *self, const tn_value *input)
{
    self->numbers[input->id] = is_identifier(input->name) ? -1 : self->next_number++;
    print_value(self, input);
    put(self, ": ");
    tn_write_type(&self->out, &input->type, self->program);
    /* mlir-opt renames values, but keeps attributes. */
    put(self, " {tenon.name = ");
    tn_write_string(&self->out, input->name);
    put(self, "}");
}

static void print_outputs(printer *self, const char *opening,
                          void (*print)(printer *, const tn_value *))
{
    start_list(self, self->program->output_count > 0 ? opening : "");
    for (int32_t i = 0; i < self->program->output_count; i++)
        print(self, tn_program_output(self->program, i));
}

tn_status tn_program_print(const tn_program *program, char **out_text, tn_error *error)
{
    *out_text = NULL;
    printer self = {.program = program,
                    .numbers = calloc((size_t)program->id_limit + 1, sizeof(int32_t))};
    if (!self.numbers)
        return tn_error_memory(error);

    start_list(&self, "func.func @main(");
    for (int32_t i = 0; i < program->input_count; i++)
        print_input(&self, program->inputs[i]);
    put(&self, ")");
    print_outputs(&self, program->output_count > 1 ? " -> (" : " -> ", print_type);
    put(&self, program->output_count > 1 ? ") {\n" : " {\n");
    for (const tn_node *node = program->first; node; node = node->next)
        print_node(&self, node);
    put(&self, "  return");
    print_outputs(&self, " ", print_value);
    print_outputs(&self, " : ", print_type);
    put(&self, "\n}\n");

    free(self.numbers);
    return tn_buffer_finish(&self.out, out_text, error);
}
