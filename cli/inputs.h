/* The files that a command has read, which no output may destroy. */
#ifndef TENON_CLI_INPUTS_H
#define TENON_CLI_INPUTS_H

#include "status.h"

#include <sys/stat.h>

/** What a file holds. An array or a program may be replaced by a newer one; nothing else may. */
typedef enum cli_contents { CLI_OTHER, CLI_ARRAY, CLI_PROGRAM } cli_contents;

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/** Notes that the file at `path` is read. "-" is standard input. Keeps `path`. */
tn_status input_note(const char *path, cli_contents contents, tn_error *error);

/** The path of an input, or of loaded code, that would be lost if `file` came to hold `contents`;
 * NULL if there is none. */
const char *input_lost_to(const struct stat *file, cli_contents contents);

#endif
