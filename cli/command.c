/* Finding a subcommand, parsing its options, and printing its help. */
#include "command.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum { HELP_COLUMN = 22, MAX_COMMANDS = 16 };

/* The words that name a command, such as "tenon gen c". */
typedef struct command_path {
    char text[64];
} command_path;

static void print_row(FILE *out, const char *name, const char *value, const char *help)
{
    int width = fprintf(out, "  %s %s", name, value ? value : "");
    fprintf(out, "%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", help);
}

static void print_help(const cli_command *command, const command_path *path)
{
    const char *operands = command->commands ? "COMMAND" : command->operands;
    printf("usage: %s%s%s [OPTION...]\n\n%s.\n", path->text, operands ? " " : "",
           operands ? operands : "", command->summary);
    if (command->details)
        printf("\n%s", command->details);
    if (command->commands) {
        puts("\nCommands:");
        for (const cli_command *const *next = command->commands; *next; next++)
            print_row(stdout, (*next)->name, NULL, (*next)->summary);
    }
    puts("\nOptions:");
    for (const cli_option *const *next = command->options; *next; next++)
        print_row(stdout, (*next)->name, (*next)->value, (*next)->help);
    print_row(stdout, "-h, --help", NULL, "Print this help");
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* "-" stands for a standard stream, and "-1.5" and "-inf" are numbers. */
static bool is_option(const char *word)
{
    return word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1])) &&
           strcmp(word, "-inf") != 0;
}

static bool asks_for_help(char *const *words)
{
    for (; *words && strcmp(*words, "--") != 0; words++) {
        if (is_help(*words))
            return true;
    }
    return false;
}

static tn_status find_option(const cli_command *command, const char *word,
                             const cli_option **out_option, tn_error *error)
{
    char name[TN_MAX_NAME + 1];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const char *names[MAX_OPTIONS + 1] = {"--help"};
    size_t count = 1;
    for (const cli_option *const *next = command->options; *next; next++) {
        *out_option = *next;
        if (strcmp((*next)->name, name) == 0)
            return TN_OK;
        names[count++] = (*next)->name;
    }
    set_message(error, "unknown option '%s'", name);
    suggest(error, name, names, count);
    return CLI_USAGE;
}

/* Reads the option at `**words`, and leaves `*words` at its last word. */
static tn_status parse_option(const cli_command *command, char *const **words, cli_line *line,
                              tn_error *error)
{
    const cli_option *option;
    TN_TRY(find_option(command, **words, &option, error));
    const char *equals = strchr(**words, '=');
    if (equals && !option->value)
        return fail(error, CLI_USAGE, "%s takes no value", option->name);
    if (!option->repeats && option_value(line, option))
        return fail(error, CLI_USAGE, "%s is given twice", option->name);

    const char *value = option->name;
    if (option->value)
        value = equals ? equals + 1 : *++*words;
    if (!value || (option->value && !equals && strncmp(value, "--", 2) == 0))
        return fail(error, CLI_USAGE, "%s needs a value: %s", option->name, option->value);
    line->settings[line->setting_count++] = (cli_setting){option, value};
    return TN_OK;
}

static tn_status parse(const cli_command *command, char *const *words, cli_line *line,
                       tn_error *error)
{
    bool options_ended = false;
    for (; *words; words++) {
        if (options_ended || !is_option(*words))
            line->operands[line->operand_count++] = *words;
        else if (strcmp(*words, "--") == 0)
            options_ended = true;
        else
            TN_TRY(parse_option(command, &words, line, error));
    }
    if (line->operand_count < command->min_operands)
        return fail(error, CLI_USAGE, "expected %s", command->operands);
    if (line->operand_count > command->max_operands)
        return fail(error, CLI_USAGE, "unexpected argument '%s'",
                    line->operands[command->max_operands]);
    return TN_OK;
}

static tn_status parse_and_run(const cli_command *command, char *const *words, tn_error *error)
{
    size_t count = 0;
    while (words[count])
        count++;
    cli_line line = {
        .operands = calloc(count + 1, sizeof *line.operands),
        .settings = calloc(count + 1, sizeof *line.settings),
    };
    tn_status status =
        line.operands && line.settings ? parse(command, words, &line, error) : fail_memory(error);
    if (status == TN_OK)
        status = command->run(&line, error);
    free(line.operands);
    free(line.settings);
    return status;
}

/* Follows `*words` down from the group `*command` as far as they name commands. */
static tn_status descend(const cli_command **command, char *const **words, command_path *path,
                         tn_error *error)
{
    while ((*command)->commands && **words && !is_option(**words)) {
        const char *word = *(*words)++;
        const cli_command *const *next = (*command)->commands;
        const char *names[MAX_COMMANDS];
        size_t count = 0;
        for (; *next && strcmp((*next)->name, word) != 0; next++)
            names[count++] = (*next)->name;
        if (!*next) {
            set_message(error, "unknown command '%s'", word);
            suggest(error, word, names, count);
            return CLI_USAGE;
        }
        *command = *next;
        size_t length = strlen(path->text);
        snprintf(path->text + length, sizeof path->text - length, " %s", word);
    }
    return TN_OK;
}

static tn_status run(const cli_command *command, char *const *words, const command_path *path,
                     tn_error *error)
{
    if (asks_for_help(words)) {
        print_help(command, path);
        return TN_OK;
    }
    if (!command->commands)
        return parse_and_run(command, words, error);
    if (*words)
        return fail(error, CLI_USAGE, "expected a command before '%s'", *words);
    return fail(error, CLI_USAGE, "expected a command");
}

tn_status command_dispatch(const cli_command *group, char *const *words, tn_error *error)
{
    command_path path;
    snprintf(path.text, sizeof path.text, "%s", group->name);
    const cli_command *command = group;
    tn_status status = descend(&command, &words, &path, error);
    if (status == TN_OK)
        status = run(command, words, &path, error);
    if (status == CLI_USAGE)
        set_message(error, "%s\nTry '%s --help'.", error->message, path.text);
    return status;
}

int32_t option_count(const cli_line *line, const cli_option *option)
{
    int32_t count = 0;
    for (int32_t i = 0; i < line->setting_count; i++)
        count += line->settings[i].option == option;
    return count;
}

const char *option_at(const cli_line *line, const cli_option *option, int32_t index)
{
    for (int32_t i = 0; i < line->setting_count; i++) {
        if (line->settings[i].option == option && index-- == 0)
            return line->settings[i].value;
    }
    return NULL;
}

tn_status option_integer(const cli_line *line, const cli_option *option, int64_t least,
                         int64_t most, int64_t *value, tn_error *error)
{
    const char *text = option_value(line, option);
    if (!text)
        return TN_OK;
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    if (errno != 0 || end == text || *end != '\0' || number < least || number > most)
        return fail(error, CLI_USAGE,
                    "%s must be a whole number from %" PRId64 " to %" PRId64 ", but is '%s'",
                    option->name, least, most, text);
    *value = number;
    return TN_OK;
}
