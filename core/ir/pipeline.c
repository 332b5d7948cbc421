/* The pass manager. */
#include "ir/passes.h"

#include "ir/program.h"
#include "registry/devices.h"
#include "registry/kernels.h"
#include "registry/runtime.h"
#include "support/error.h"
#include "support/sized.h"

#include <stdio.h>

typedef struct pipeline {
    tn_program *program;
    tn_plan_options options;
    tn_error *error;
} pipeline;

/* A pass that rewrote another plugin's op would drop an attribute that it has never heard of. */
static bool understands(const tn_topic_entry *entry, const tn_program *program)
{
    if (entry->pass.flags & TN_PASS_ANY_EDITION)
        return true;
    for (const tn_node *node = program->first; node; node = node->next)
        if (tn_node_uses_later_attribute(node) &&
            tn_op_entry_of(node->op)->entry.owner != entry->entry.owner)
            return false;
    return true;
}

static tn_status run_within(const pipeline *line, const tn_topic_entry *entry, tn_program *program,
                            tn_error *cause)
{
    for (const tn_node *node = program->first; node; node = node->next) {
        tn_program *region;
        for (int32_t i = 0; !node->lowered && (region = tn_node_next_region(node, &i));)
            TN_TRY(run_within(line, entry, region, cause));
    }
    if (!understands(entry, program)) {
        tn_log(program->runtime, TN_LOG_INFO,
               "the pass '%s' is skipped: the program uses an attribute that it may not know",
               entry->topic.name);
        return TN_OK;
    }
    tn_pass pass = {sizeof pass,
                    line->options.device,
                    line->program->runtime->ir,
                    program->runtime,
                    program,
                    entry->pass.data,
                    cause,
                    program->depth,
                    false};
    TN_TRY(entry->pass.run(&pass));
    line->program->checks_are_reordered |= pass.reordered_checks;
    return tn_program_verify(program, cause);
}

static tn_status run_pass(const pipeline *line, const tn_topic_entry *entry)
{
    tn_error cause;
    tn_error_write(&cause, TN_OK, "it gave no reason");
    tn_status status = run_within(line, entry, line->program, &cause);
    if (status == TN_OK) {
        if (line->options.after_pass)
            line->options.after_pass(line->options.data, entry->topic.name, line->program);
        return TN_OK;
    }
    if (status == TN_OUT_OF_MEMORY)
        return tn_error_memory(line->error);
    if (line->error) {
        *line->error = cause;
        line->error->code = status;
        tn_error_append(line->error, " (in the pass '%s')", entry->topic.name);
    }
    return status;
}

static tn_status run_named(const pipeline *line, const char *names)
{
    tn_runtime *runtime = line->program->runtime;
    for (names += strspn(names, ", "); *names; names += strspn(names, ", ")) {
        char name[TN_MAX_NAME + 2];
        size_t length = strcspn(names, ", ");
        snprintf(name, sizeof name, "%.*s", (int)length, names);
        names += length;
        const tn_entry *entry = tn_registry_find(&runtime->registry, TN_ENTRY_PASS, name);
        if (!entry)
            return tn_runtime_unknown(runtime, TN_ENTRY_PASS, "pass", name, line->error);
        TN_TRY(run_pass(line, (const tn_topic_entry *)entry));
    }
    return TN_OK;
}

/* The least stage above `done`, or 0 if there is none. */
static int32_t next_stage(const tn_topic **passes, int32_t done)
{
    int32_t least = 0;
    for (; *passes; passes++)
        if ((*passes)->stage > done && (least == 0 || (*passes)->stage < least))
            least = (*passes)->stage;
    return least;
}

static tn_status run_stages(const pipeline *line, const tn_topic **passes)
{
    for (int32_t stage = next_stage(passes, 0); stage != 0; stage = next_stage(passes, stage)) {
        for (const tn_topic **pass = passes; *pass; pass++)
            if ((*pass)->stage == stage)
                TN_TRY(run_pass(line, TN_CONTAINER(tn_topic_entry, topic, *pass)));
        if (stage != TN_STAGE_SIMPLIFY)
            TN_TRY(run_named(line, "dce"));
    }
    return TN_OK;
}

static tn_status run_default(const pipeline *line)
{
    const tn_topic **passes = tn_runtime_passes(line->program->runtime);
    tn_status status = passes ? run_stages(line, passes) : tn_error_memory(line->error);
    tn_free((void *)passes);
    return status;
}

/* Lowers the nodes that have the kernel that the caller named, so that no pass hides them. */
static tn_status pin_within(const pipeline *line, tn_program *program, bool *found)
{
    const char *name = line->options.kernel;
    for (tn_node *node = program->first; node; node = node->next) {
        tn_program *region;
        for (int32_t i = 0; (region = tn_node_next_region(node, &i));)
            TN_TRY(pin_within(line, region, found));
        if ((node->op->flags & TN_OP_CONSTANT) ||
            !tn_kernel_exists(node->op, line->options.device, name))
            continue;
        tn_kernel_query query = {node->op, line->options.device, node->dtype, name, NULL, NULL};
        tn_status status = tn_kernel_find(&query, &node->kernel, line->error);
        if (status != TN_OK) {
            tn_error_in_op(line->error, node->op);
            tn_error_at_node(line->error, node);
            return status;
        }
        node->lowered = true;
        *found = true;
    }
    return TN_OK;
}

static tn_status pin_kernel(const pipeline *line)
{
    const char *name = line->options.kernel;
    bool found = false;
    TN_TRY(pin_within(line, line->program, &found));
    if (!found)
        return tn_error_set(line->error, TN_NOT_FOUND,
                            "no op of the program has a kernel called '%.200s' on %s", name,
                            tn_device_format(line->program->runtime, line->options.device).text);
    return TN_OK;
}

static tn_status run_pipeline(pipeline *line)
{
    tn_program *program = line->program;
    tn_device device = tn_device_or(line->options.device, tn_device_or(program->device, tn_cpu));
    if (!tn_device_name(program->runtime, device.type))
        return tn_device_absent(program->runtime, device, line->error);
    line->options.device = device;
    program->device = device.type == TN_CPU ? (tn_device){0} : device;
    if (line->options.kernel)
        TN_TRY(pin_kernel(line));
    return line->options.passes ? run_named(line, line->options.passes) : run_default(line);
}

tn_status tn_program_optimize(const tn_program *program, const tn_plan_options *options,
                              tn_program **out_program, tn_error *error)
{
    *out_program = NULL;
    pipeline line = {.error = error};
    TN_TRY(tn_sized_copy(&line.options, sizeof line.options, options, "tn_plan_options", error));
    TN_TRY(tn_program_clone(program, 0, &line.program, error));
    tn_status status = run_pipeline(&line);
    if (status == TN_OK)
        *out_program = line.program;
    else
        tn_program_release(line.program);
    return status;
}
