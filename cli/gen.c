/* `tenon gen`: code and documents that are derived from the ops' schemas. */
#include "gen.h"

#include "output.h"

#include <stdlib.h>

static const cli_command *const generators[] = {
    &gen_c_command, &gen_python_c_command, &gen_pyi_command, &gen_docs_command, NULL,
};

const cli_command gen_command = {
    .name = "gen",
    .summary = "Generate code or documents from the ops' schemas",
    .commands = generators,
};

static bool is_named(const tn_op *op, const char *name)
{
    size_t length = strlen(name);
    return strncmp(op->name, name, length) == 0 &&
           (op->name[length] == '\0' || op->name[length] == '.');
}

static bool is_chosen(const cli_line *line, const tn_op *op)
{
    for (int32_t i = 0; i < line->operand_count; i++) {
        if (is_named(op, line->operands[i]))
            return true;
    }
    return line->operand_count == 0;
}

static tn_status check_name(tn_runtime *runtime, const tn_op *const *ops, const char *name,
                            tn_error *error)
{
    for (; *ops; ops++) {
        if (is_named(*ops, name))
            return TN_OK;
    }
    const tn_op *op;
    return tn_runtime_get_op(runtime, name, &op, error);
}

static int by_name(const void *left, const void *right)
{
    return strcmp((*(const tn_op *const *)left)->name, (*(const tn_op *const *)right)->name);
}

static tn_status choose_and_generate(gen_job *job, const tn_op **ops, gen_fn generate,
                                     tn_error *error)
{
    for (int32_t i = 0; i < job->line->operand_count; i++)
        TN_TRY(check_name(job->runtime, ops, job->line->operands[i], error));
    size_t count = 0;
    for (const tn_op **next = ops; *next; next++) {
        if (is_chosen(job->line, *next) && !((*next)->flags & job->unwanted))
            ops[count++] = *next;
    }
    ops[count] = NULL;
    qsort(ops, count, sizeof *ops, by_name);
    job->ops = ops;
    TN_TRY(output_open(option_value(job->line, &output_option), CLI_OTHER, &job->out, error));
    return generate(job, error);
}

static tn_status run_job(gen_job job, gen_fn generate, tn_error *error)
{
    TN_TRY(open_runtime(job.line, &job.runtime, error));
    const tn_op **ops = tn_runtime_ops(job.runtime);
    tn_status status = ops ? choose_and_generate(&job, ops, generate, error) : fail_memory(error);
    tn_free(ops);
    tn_runtime_release(job.runtime);
    return status;
}

tn_status gen_run(const cli_line *line, gen_fn generate, tn_error *error)
{
    return run_job((gen_job){.line = line}, generate, error);
}

tn_status gen_run_callable(const cli_line *line, gen_fn generate, tn_error *error)
{
    return run_job((gen_job){.line = line, .unwanted = TN_OP_REGIONS}, generate, error);
}
