/* `tenon list`: what the plugins have registered, for people or as JSON. */
#include "gen.h"

typedef struct listing {
    FILE *out;
    const tn_plugin_info **plugins;
    const tn_topic **dialects;
    const tn_topic **passes;
    const tn_op *const *ops;
} listing;

static void print_overview(const listing *all)
{
    fputs("Plugins:\n", all->out);
    for (const tn_plugin_info **plugin = all->plugins; *plugin; plugin++)
        fprintf(all->out, "  %-12s %-8s %s\n", (*plugin)->name, (*plugin)->version,
                (*plugin)->path);
    fputs("\nOps:\n", all->out);
    for (const tn_op *const *op = all->ops; *op; op++)
        fprintf(all->out, "  %s\n", (*op)->schema);
    fputs("\nPasses:\n", all->out);
    for (const tn_topic **pass = all->passes; *pass; pass++)
        fprintf(all->out, "  %-21s %s\n", (*pass)->name, (*pass)->doc ? (*pass)->doc : "");
}

static void print_op(FILE *out, const tn_op *op, const tn_kernel_info **kernels)
{
    fprintf(out, "%s\n", op->schema);
    if (op->doc[0] != '\0')
        fprintf(out, "  %s\n", op->doc);
    fprintf(out, "  Plugin: %s\n", op->plugin);
    if (op->grad)
        fprintf(out, "  Gradient: %s\n", op->grad);
    if (!*kernels)
        fprintf(out, "  Kernels: none%s\n", op->flags & TN_OP_VIEW ? "; its result is a view" : "");
    else
        fputs("  Kernels, most preferred first:\n", out);
    for (; *kernels; kernels++) {
        const tn_kernel_info *kernel = *kernels;
        const char *dtype = tn_dtype_name(kernel->dtype);
        fprintf(out, "    %-12s %-5s %-5s from %s", kernel->name, kernel->device,
                dtype ? dtype : "any", kernel->plugin);
        if (kernel->symbol)
            fprintf(out, ", calling %s", kernel->symbol);
        fputc('\n', out);
    }
}

/* `before` is the "{" that opens an object, or the ", " after its last field. */
static void json_field(FILE *out, const char *before, const char *key, const char *value)
{
    fprintf(out, "%s\"%s\": ", before, key);
    tn_json_write_string(out, value);
}

static void json_params(FILE *out, const char *key, const tn_param *const *params, int32_t count)
{
    fprintf(out, ", \"%s\": [", key);
    for (int32_t i = 0; i < count; i++) {
        json_field(out, i > 0 ? ", {" : "{", "name", params[i]->name);
        json_field(out, ", ", "type", params[i]->type_text);
        if (params[i]->default_text)
            json_field(out, ", ", "default", params[i]->default_text);
        fputc('}', out);
    }
    fputc(']', out);
}

static void json_op(FILE *out, const tn_op *op, const tn_kernel_info **kernels)
{
    json_field(out, "\n  {", "name", op->name);
    json_field(out, ", ", "schema", op->schema);
    json_field(out, ", ", "doc", op->doc);
    json_field(out, ", ", "plugin", op->plugin);
    json_field(out, ", ", "grad", op->grad);
    json_params(out, "params", op->params, op->param_count);
    json_params(out, "results", op->results, op->result_count);
    fputs(", \"kernels\": [", out);
    for (size_t i = 0; kernels[i]; i++) {
        json_field(out, i > 0 ? ", {" : "{", "name", kernels[i]->name);
        json_field(out, ", ", "device", kernels[i]->device);
        json_field(out, ", ", "dtype", tn_dtype_name(kernels[i]->dtype));
        json_field(out, ", ", "plugin", kernels[i]->plugin);
        json_field(out, ", ", "symbol", kernels[i]->symbol);
        json_field(out, ", ", "prototype", kernels[i]->prototype);
        fprintf(out, ", \"priority\": %d}", kernels[i]->priority);
    }
    fputs("]}", out);
}

static void json_topics(FILE *out, const char *key, const tn_topic **topics)
{
    fprintf(out, "\"%s\": [", key);
    for (size_t i = 0; topics[i]; i++) {
        json_field(out, i > 0 ? ",\n  {" : "\n  {", "name", topics[i]->name);
        json_field(out, ", ", "doc", topics[i]->doc);
        fputc('}', out);
    }
    fputs("],\n", out);
}

static void json_plugins(FILE *out, const tn_plugin_info **plugins)
{
    fputs("\"plugins\": [", out);
    for (size_t i = 0; plugins[i]; i++) {
        json_field(out, i > 0 ? ",\n  {" : "\n  {", "name", plugins[i]->name);
        json_field(out, ", ", "version", plugins[i]->version);
        json_field(out, ", ", "path", plugins[i]->path);
        fprintf(out, ", \"abi\": \"%d.%d\"}", plugins[i]->abi_major, plugins[i]->abi_minor);
    }
    fputs("],\n", out);
}

static tn_status each_op(const listing *all, const char *separator,
                         void (*write)(FILE *out, const tn_op *op, const tn_kernel_info **kernels),
                         tn_error *error)
{
    for (size_t i = 0; all->ops[i]; i++) {
        const tn_kernel_info **kernels = tn_op_kernels(all->ops[i]);
        if (!kernels)
            return fail_memory(error);
        fputs(i > 0 ? separator : "", all->out);
        write(all->out, all->ops[i], kernels);
        tn_free(kernels);
    }
    return TN_OK;
}

static tn_status write_listing(const cli_line *line, const listing *all, tn_error *error)
{
    if (option_value(line, &json_option)) {
        fputs("{\n", all->out);
        json_plugins(all->out, all->plugins);
        json_topics(all->out, "dialects", all->dialects);
        json_topics(all->out, "passes", all->passes);
        fputs("\"ops\": [", all->out);
        TN_TRY(each_op(all, ",", json_op, error));
        fputs("]\n}\n", all->out);
        return TN_OK;
    }
    if (line->operand_count > 0)
        return each_op(all, "\n", print_op, error);
    print_overview(all);
    return TN_OK;
}

/* A device's kernels load only once something uses it. */
static tn_status use_device(const gen_job *job, tn_error *error)
{
    tn_device device;
    TN_TRY(read_device(job->line, job->runtime, &device, error));
    tn_context *context;
    TN_TRY(tn_context_create(job->runtime, NULL, &context, error));
    tn_status status = tn_context_synchronize(context, device, error);
    tn_context_release(context);
    return status;
}

static tn_status list_ops(const gen_job *job, tn_error *error)
{
    TN_TRY(use_device(job, error));
    listing all = {
        .out = job->out,
        .plugins = tn_runtime_plugins(job->runtime),
        .dialects = tn_runtime_dialects(job->runtime),
        .passes = tn_runtime_passes(job->runtime),
        .ops = job->ops,
    };
    bool listed = all.plugins && all.dialects && all.passes;
    tn_status status = listed ? write_listing(job->line, &all, error) : fail_memory(error);
    tn_free(all.plugins);
    tn_free(all.dialects);
    tn_free(all.passes);
    return status;
}

static tn_status list(const cli_line *line, tn_error *error)
{
    return gen_run(line, list_ops, error);
}

const cli_command list_command = {
    .name = "list",
    .summary = "List the plugins, ops and passes, or describe some ops and their kernels",
    .operands = "[DIALECT|OP...]",
    .max_operands = ANY_NUMBER,
    .options = {&json_option, &device_option, RUNTIME_OPTIONS},
    .run = list,
};
