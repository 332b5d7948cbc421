/* Drawing a program in Graphviz's language: a box for each node, an arrow for each use, and a
 * frame around each region. */
#include "text/attributes.h"
#include "text/statement.h"
#include "text/types.h"

#include <stdlib.h>

enum { LONGEST_ATTRIBUTE = 48 };

/* Writes text inside a quoted label, where Graphviz gives meaning to `"`, `\` and `&`. */
static void write_label(tn_buffer *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            tn_buffer_printf(out, "\\%c", *text);
        else if (*text == '&')
            tn_buffer_puts(out, "&amp;");
        else
            tn_buffer_append(out, (unsigned char)*text < ' ' ? " " : text, 1);
    }
}

static void write_attribute(tn_buffer *out, const tn_node *node, int32_t index)
{
    tn_buffer value = {0};
    tn_write_attribute(&value, node->program->runtime, &node->args[index]);
    out->failed |= value.failed;
    if (!value.failed) {
        if (value.length > LONGEST_ATTRIBUTE)
            memcpy(value.text + LONGEST_ATTRIBUTE - strlen("..."), "...", sizeof "...");
        tn_buffer_printf(out, "\\n%s = ", node->op->params[index]->name);
        write_label(out, value.text);
    }
    free(value.text);
}

/* The shapes of each region have numbers of their own, from `first` on. */
typedef struct drawing {
    tn_buffer out;
    int32_t first;
    int32_t unused; /**< The least number that no region has. */
} drawing;

/* Draws the arrow from whatever makes `value` to the shape called `kind` and `number`. */
static void draw_use(drawing *self, const tn_value *value, const char *kind, int32_t number)
{
    tn_buffer *out = &self->out;
    tn_buffer_printf(out, "  %s%d -> %s%d [label=\" ", value->node ? "node" : "input",
                     self->first + (value->node ? value->node->id : value->index), kind,
                     self->first + number);
    if (value->node && value->node->result_count > 1)
        tn_buffer_printf(out, "#%d: ", value->index);
    tn_write_type(out, &value->type, NULL);
    tn_buffer_puts(out, "\"];\n");
}

static void draw_program(drawing *self, const tn_program *program);

static void draw_regions(drawing *self, const tn_node *node)
{
    const tn_program *region;
    for (int32_t i = 0; (region = tn_node_next_region(node, &i));) {
        int32_t first = self->unused;
        tn_buffer_printf(&self->out, "  subgraph cluster%d {\n  label=\"%s: %s\";\n", first,
                         node->op->name, node->op->params[i - 1]->name);
        draw_program(self, region);
        tn_buffer_puts(&self->out, "  }\n");
        for (int32_t j = 0; j < region->output_count; j++)
            tn_buffer_printf(&self->out, "  output%d -> node%d [style=dashed];\n", first + j,
                             self->first + node->id);
    }
}

static void draw_node(drawing *self, const tn_node *node)
{
    tn_buffer *out = &self->out;
    tn_buffer_printf(out, "  node%d [shape=box, label=\"%s", self->first + node->id,
                     node->op->name);
    if (node->kernel) {
        tn_buffer_puts(out, "\\nkernel: ");
        write_label(out, node->kernel->info.name);
    }
    for (int32_t i = 0; i < node->op->param_count; i++) {
        if (tn_arg_is_literal(&node->args[i]))
            write_attribute(out, node, i);
    }
    tn_buffer_puts(out, "\"];\n");
    for (int32_t i = 0; i < node->use_count; i++)
        draw_use(self, *node->uses[i].place, "node", node->id);
    draw_regions(self, node);
}

static void draw_program(drawing *self, const tn_program *program)
{
    tn_buffer *out = &self->out;
    int32_t outer_first = self->first;
    self->first = self->unused;
    self->unused += program->id_limit + program->output_count + 1;
    for (int32_t i = 0; i < program->input_count; i++) {
        tn_buffer_printf(out, "  input%d [label=\"", self->first + i);
        write_label(out, program->inputs[i]->name);
        tn_buffer_puts(out, "\"];\n");
    }
    for (const tn_node *node = program->first; node; node = node->next)
        draw_node(self, node);
    for (int32_t i = 0; i < program->output_count; i++) {
        tn_buffer_printf(out, "  output%d [peripheries=2, label=\"output %d\"];\n", self->first + i,
                         i);
        draw_use(self, tn_program_output(program, i), "output", i);
    }
    self->first = outer_first;
}

tn_status tn_program_draw(const tn_program *program, char **out_text, tn_error *error)
{
    drawing self = {0};
    tn_buffer_puts(&self.out, "digraph program {\n");
    draw_program(&self, program);
    tn_buffer_puts(&self.out, "}\n");
    return tn_buffer_finish(&self.out, out_text, error);
}
