/* `tenon opt`: a program as the passes, and lowering, leave it. */
#include "options.h"
#include "output.h"

static const cli_option lower_option = {
    .name = "--lower",
    .help = "Lower each op to its kernel as well",
};
static const cli_option steps_option = {
    .name = "--print-after-all",
    .help = "Print the program to standard error after each pass",
};
static const cli_option dot_option = {
    .name = "--dot",
    .help = "Draw the program in Graphviz's language",
};

static tn_status show(const tn_program *program, bool drawn, FILE *out, tn_error *error)
{
    char *text;
    TN_TRY(drawn ? tn_program_draw(program, &text, error)
                 : tn_program_print(program, &text, error));
    fputs(text, out);
    tn_free(text);
    return TN_OK;
}

static void show_step(void *data, const char *pass, const tn_program *program)
{
    (void)data;
    tn_error error;
    fprintf(stderr, "// After %s\n", pass);
    if (show(program, false, stderr, &error) != TN_OK)
        fprintf(stderr, "// %s\n", error.message);
}

static tn_status transform(const cli_line *line, tn_runtime *runtime, const tn_program *program,
                           tn_error *error)
{
    tn_plan_options options;
    TN_TRY(read_plan_options(line, runtime, &options, error));
    if (option_value(line, &steps_option))
        options.after_pass = show_step;
    bool drawn = option_value(line, &dot_option) != NULL;
    FILE *out;
    TN_TRY(output_open(option_value(line, &output_option), drawn ? CLI_OTHER : CLI_PROGRAM, &out,
                       error));

    tn_plan *plan = NULL;
    tn_program *optimized = NULL;
    if (option_value(line, &lower_option))
        TN_TRY(tn_plan_create(program, &options, &plan, error));
    else
        TN_TRY(tn_program_optimize(program, &options, &optimized, error));
    tn_status status = show(plan ? tn_plan_program(plan) : optimized, drawn, out, error);
    tn_plan_release(plan);
    tn_program_release(optimized);
    return status;
}

static tn_status opt(const cli_line *line, tn_error *error)
{
    if (option_value(line, &kernel_option) && !option_value(line, &lower_option))
        return fail(error, CLI_USAGE, "--kernel needs --lower");
    tn_runtime *runtime;
    TN_TRY(open_runtime(line, &runtime, error));
    tn_program *program;
    tn_status status = load_program(line, runtime, &program, error);
    if (status == TN_OK)
        status = transform(line, runtime, program, error);
    tn_program_release(program);
    tn_runtime_release(runtime);
    return status;
}

const cli_command opt_command = {
    .name = "opt",
    .summary = "Check and optimise a program, and print it",
    .operands = "PROGRAM",
    .details = "PROGRAM may be - for standard input. `tenon list` names the passes.\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = {&output_option, &passes_option, &lower_option, &steps_option, &dot_option,
                &device_option, &kernel_option, RUNTIME_OPTIONS},
    .run = opt,
};
