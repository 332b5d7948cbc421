#include "inputs.h"

#include <link.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct input {
    struct input *next;
    const char *path;
    cli_contents contents;
    struct stat file;
} input;

static input *inputs;

tn_status input_note(const char *path, cli_contents contents, tn_error *error)
{
    bool is_standard = strcmp(path, "-") == 0;
    input read = {
        .next = inputs, .path = is_standard ? "on standard input" : path, .contents = contents};
    if ((is_standard ? fstat(STDIN_FILENO, &read.file) : stat(path, &read.file)) != 0)
        return TN_OK; /* Reading it will say why. */
    input *kept = malloc(sizeof *kept);
    if (!kept)
        return fail_memory(error);
    *kept = read;
    inputs = kept;
    return TN_OK;
}

typedef struct search {
    const struct stat *file;
    const char *found;
} search;

static int match_library(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    search *sought = data;
    struct stat file;
    if (stat(library->dlpi_name, &file) == 0 && is_same_file(&file, sought->file))
        sought->found = library->dlpi_name;
    return sought->found != NULL;
}

const char *input_lost_to(const struct stat *file, cli_contents contents)
{
    if (!S_ISREG(file->st_mode))
        return NULL;
    for (const input *read = inputs; read; read = read->next) {
        if (is_same_file(&read->file, file) &&
            (contents == CLI_OTHER || contents != read->contents))
            return read->path;
    }
    search sought = {file, NULL};
    dl_iterate_phdr(match_library, &sought);
    return sought.found;
}
