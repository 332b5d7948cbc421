/* `tenon sdk`: the flags and folders for building against this Tenon. */
#include "command.h"
#include "escape.h"
#include "installation.h"

static const cli_option cflags_option = {
    .name = "--cflags", .help = "Print the compiler's flags for a plugin or a host"};
static const cli_option libs_option = {
    .name = "--libs", .help = "Print the linker's flags for a host; a plugin needs none"};
static const cli_option include_option = {.name = "--include-dir",
                                          .help = "Print the folder of the headers"};
static const cli_option pkg_config_option = {.name = "--pkg-config-path",
                                             .help = "Print the folder for PKG_CONFIG_PATH"};
static const cli_option cmake_option = {.name = "--cmake-dir",
                                        .help = "Print the folder for CMake's tenon_DIR"};

static tn_status print_flags(const cli_option *option, tn_error *error)
{
    char folder[PATH_MAX];
    bool links = option == &libs_option;
    TN_TRY(find_installed(links ? PART_LIBRARY : PART_HEADERS, folder, error));
    fputs(links ? "-L" : "-fPIC -iquote. -I", stdout);
    write_shell_word(stdout, folder);
    if (links) {
        /* A wheel cannot hold the link libtenon.so, and -Wl would split a folder at its commas. */
        printf(" -l:libtenon.so.%d -Xlinker -rpath -Xlinker ", TN_ABI_MAJOR);
        write_shell_word(stdout, folder);
    }
    return TN_OK;
}

static tn_status print_folder(const cli_option *option, tn_error *error)
{
    installed_part part = PART_HEADERS;
    if (option != &include_option)
        part = option == &cmake_option ? PART_CMAKE : PART_PKG_CONFIG;
    char folder[PATH_MAX];
    TN_TRY(find_installed(part, folder, error));
    fputs(folder, stdout);
    return TN_OK;
}

static tn_status run(const cli_line *line, tn_error *error)
{
    int32_t flags = option_count(line, &cflags_option) + option_count(line, &libs_option);
    if (line->setting_count != 1 && (flags == 0 || flags != line->setting_count))
        return fail(error, CLI_USAGE,
                    "sdk takes --cflags, --libs or both, or else one of --include-dir, "
                    "--pkg-config-path and --cmake-dir");
    for (int32_t i = 0; i < line->setting_count; i++) {
        const cli_option *option = line->settings[i].option;
        TN_TRY(flags ? print_flags(option, error) : print_folder(option, error));
        putchar(i + 1 < line->setting_count ? ' ' : '\n');
    }
    return TN_OK;
}

const cli_command sdk_command = {
    .name = "sdk",
    .summary = "Print the flags and folders for building against Tenon",
    .details = "A plugin:  cc -shared $(tenon sdk --cflags) op.c -o libop.so\n"
               "A host:    cc host.c $(tenon sdk --cflags --libs)\n"
               "Flags are quoted for a shell if Tenon's path needs it; then use `eval`.\n",
    .options = {&cflags_option, &libs_option, &include_option, &pkg_config_option, &cmake_option},
    .run = run,
};
