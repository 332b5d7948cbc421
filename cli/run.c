/* `tenon run`: a program, with its inputs from .npy files. */
#include "session.h"

#include <stdlib.h>

/* Each array has an entry for each of the program's inputs. */
typedef struct bindings {
    int32_t count;
    const char **names;
    const char **paths;
} bindings;

static tn_status find_input(const bindings *inputs, const char *name, int32_t *out_index,
                            tn_error *error)
{
    for (*out_index = 0; *out_index < inputs->count; ++*out_index) {
        if (strcmp(inputs->names[*out_index], name) == 0)
            return TN_OK;
    }
    set_message(error, "the program has no input '%s'", name);
    suggest(error, name, inputs->names, (size_t)inputs->count);
    return CLI_USAGE;
}

static tn_status bind_inputs(const char *const *words, bindings *inputs, tn_error *error)
{
    for (int32_t position = 0; *words; words++) {
        char name[TN_MAX_NAME + 1];
        const char *path;
        int32_t index = position;
        if (split_named(*words, name, &path))
            TN_TRY(find_input(inputs, name, &index, error));
        else if (position++ == inputs->count)
            return fail(error, CLI_USAGE, "the program has no further input for '%s'", path);
        if (inputs->paths[index])
            return fail(error, CLI_USAGE, "input '%s' is given twice", inputs->names[index]);
        inputs->paths[index] = path;
    }
    for (int32_t i = 0; i < inputs->count; i++) {
        if (!inputs->paths[i])
            return fail(error, CLI_USAGE, "input '%s' is not given; add %s=FILE", inputs->names[i],
                        inputs->names[i]);
    }
    return TN_OK;
}

static tn_status read_inputs(cli_session *session, const tn_program *program, tn_error *error)
{
    bindings inputs = {.count = tn_program_input_count(program)};
    inputs.names = calloc(2 * (size_t)inputs.count + 1, sizeof *inputs.names);
    if (!inputs.names)
        return fail_memory(error);
    inputs.paths = inputs.names + inputs.count;
    for (int32_t i = 0; i < inputs.count; i++)
        inputs.names[i] = tn_value_name(tn_program_input(program, i));

    tn_status status = bind_inputs(session->line->operands + 1, &inputs, error);
    for (int32_t i = 0; status == TN_OK && i < inputs.count; i++)
        status = read_array_input(inputs.paths[i], &session->inputs[i], error);
    free(inputs.names);
    return status;
}

/* An output may be an optional result that is absent, which takes no file. */
static bool has_every_output(const tn_program *program)
{
    for (int32_t i = 0; i < tn_program_output_count(program); i++) {
        if (tn_value_type(tn_program_output(program, i))->dtype == TN_NO_DTYPE)
            return false;
    }
    return true;
}

static tn_status plan_and_run(cli_session *session, const tn_program *program, tn_error *error)
{
    tn_plan_options options;
    TN_TRY(read_plan_options(session->line, session->runtime, &options, error));
    TN_TRY(read_inputs(session, program, error));
    TN_TRY(session_expect(session, tn_program_output_count(program), has_every_output(program),
                          error));
    tn_plan *plan;
    TN_TRY(tn_plan_create(program, &options, &plan, error));
    tn_status status =
        tn_plan_run(plan, session->context, session->inputs, tn_program_input_count(program),
                    session->results, session->result_count, error);
    tn_plan_release(plan);
    return status;
}

static tn_status run_program(cli_session *session, tn_error *error)
{
    tn_program *program;
    TN_TRY(load_program(session->line, session->runtime, &program, error));
    tn_status status = plan_and_run(session, program, error);
    tn_program_release(program);
    return status;
}

static tn_status run(const cli_line *line, tn_error *error)
{
    return session_run(line, run_program, error);
}

const cli_command run_command = {
    .name = "run",
    .summary = "Run a program",
    .operands = "PROGRAM [[NAME=]FILE...]",
    .details = "Each input is a .npy file, or - for standard input. Those without a name follow\n"
               "the program's order:\n\n"
               "  tenon run model.mlir a=a.npy -o out.npy\n",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .options = {SESSION_OPTIONS, &passes_option},
    .run = run,
};
