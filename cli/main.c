/* The `tenon` program: its subcommands, and how their outcome becomes an exit status. */
#include "command.h"
#include "output.h"
#include "signals.h"

static const cli_command *const commands[] = {
    &run_command,   &call_command, &opt_command, &list_command, &new_command,
    &check_command, &gen_command,  &sdk_command, NULL,
};

static const cli_option version_option = {.name = "--version", .help = "Print the version"};

static const cli_command program = {
    .name = "tenon",
    .summary = "Run tensor operators from plugins",
    .details = "The exit status is 0 for success, 1 for a failure and 2 for wrong usage.\n",
    .options = {&version_option},
    .commands = commands,
};

static tn_status run(int count, char **words, tn_error *error)
{
    if (count != 2 || strcmp(words[1], version_option.name) != 0)
        return command_dispatch(&program, words + 1, error);
    printf("tenon %s (plugin ABI %d.%d)\n", tn_version(), TN_ABI_MAJOR, TN_ABI_MINOR);
    return TN_OK;
}

int main(int count, char **words)
{
    tn_error error;
    tn_status status = outputs_hold_descriptors(&error);
    if (status == TN_OK)
        status = run(count, words, &error);
    if (status == TN_OK)
        status = outputs_commit(&error);
    outputs_discard(NULL);
    signals_deliver();

    if (status == TN_OK)
        return 0;
    if (status != CLI_REPORTED)
        fprintf(stderr, "tenon: %s\n", error.message);
    return status == CLI_USAGE ? 2 : 1;
}
