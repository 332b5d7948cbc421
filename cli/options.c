#include "options.h"

#include "inputs.h"

#include <stdlib.h>

enum { MAX_THREADS = 1024 };

const cli_option config_option = {
    .name = "--config",
    .value = "FILE",
    .help = "Load this config file, in place of TENON_CONFIG",
};
const cli_option plugin_option = {
    .name = "--plugin",
    .value = "FILE",
    .help = "Load this plugin too; may be repeated",
    .repeats = true,
};
const cli_option device_option = {
    .name = "--device",
    .value = "DEVICE",
    .help = "Use this device: cpu, cuda or cuda:N",
};
const cli_option kernel_option = {
    .name = "--kernel",
    .value = "NAME",
    .help = "Use the kernels of this name",
};
const cli_option passes_option = {
    .name = "--passes",
    .value = "A,B",
    .help = "Run these passes in place of the default ones; '' for none",
};
const cli_option threads_option = {
    .name = "--threads",
    .value = "N",
    .help = "Use at most N threads, in place of TENON_NUM_THREADS",
};
const cli_option json_option = {.name = "--json", .help = "Print JSON"};
const cli_option output_option = {
    .name = "-o",
    .value = "FILE",
    .help = "Write to FILE in place of standard output",
};

tn_status open_runtime(const cli_line *line, tn_runtime **out_runtime, tn_error *error)
{
    tn_runtime_options options = {
        .size = sizeof options,
        .config = option_value(line, &config_option),
    };
    const char *config = options.config ? options.config : getenv("TENON_CONFIG");
    if (config)
        TN_TRY(input_note(config, CLI_OTHER, error));
    TN_TRY(tn_runtime_create(&options, out_runtime, error));
    const char *plugin;
    for (int32_t i = 0; (plugin = option_at(line, &plugin_option, i)); i++) {
        tn_status status = tn_runtime_load(*out_runtime, plugin, error);
        if (status != TN_OK) {
            tn_runtime_release(*out_runtime);
            *out_runtime = NULL;
            return status;
        }
    }
    return TN_OK;
}

tn_status read_device(const cli_line *line, tn_runtime *runtime, tn_device *out_device,
                      tn_error *error)
{
    *out_device = (tn_device){0, 0};
    const char *text = option_value(line, &device_option);
    return text ? tn_device_parse(runtime, text, out_device, error) : TN_OK;
}

tn_status read_threads(const cli_line *line, int32_t *out_threads, tn_error *error)
{
    int64_t threads = 0;
    TN_TRY(option_integer(line, &threads_option, 1, MAX_THREADS, &threads, error));
    *out_threads = (int32_t)threads;
    return TN_OK;
}

tn_status read_plan_options(const cli_line *line, tn_runtime *runtime, tn_plan_options *options,
                            tn_error *error)
{
    *options = (tn_plan_options){
        .size = sizeof *options,
        .kernel = option_value(line, &kernel_option),
        .passes = option_value(line, &passes_option),
    };
    return read_device(line, runtime, &options->device, error);
}

tn_status load_program(const cli_line *line, tn_runtime *runtime, tn_program **out_program,
                       tn_error *error)
{
    *out_program = NULL;
    TN_TRY(input_note(line->operands[0], CLI_PROGRAM, error));
    if (strcmp(line->operands[0], "-") != 0)
        return tn_program_load(runtime, line->operands[0], out_program, error);

    /* This reads to the end, or to a NUL, which the parser then reports. */
    char *text = NULL;
    size_t room = 0;
    ssize_t length = getdelim(&text, &room, '\0', stdin);
    tn_status status = ferror(stdin) || (length < 0 && !feof(stdin))
                           ? fail_system(error, "read", "standard input")
                           : tn_program_parse(runtime, text, length > 0 ? (size_t)length : 0,
                                              "<stdin>", out_program, error);
    free(text);
    return status;
}
