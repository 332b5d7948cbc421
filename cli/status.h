/* How the program's functions fail: a status, and a message that `main` prints. */
#ifndef TENON_CLI_STATUS_H
#define TENON_CLI_STATUS_H

#include <errno.h>
#include <string.h>
#include <tenon/host.h>
#include <tenon/sample.h> /* Before the macro `fail`, which is also a field there. */

/* Statuses of the program's own. Every failure exits with 1, except CLI_USAGE. */
enum {
    CLI_USAGE = -1,    /**< The command line is wrong. The exit status is 2. */
    CLI_REPORTED = -2, /**< The command has printed its failure, and there is no message. */
};

#define LENGTH(array) (sizeof(array) / sizeof(array)[0])

TN_PRINTF(2, 3) void set_message(tn_error *error, const char *format, ...);

/** Sets the message, and is `code`. It is a macro so that analysers see that value. */
#define fail(error, code, ...) (set_message(error, __VA_ARGS__), (tn_status)(code))
#define fail_memory(error) fail(error, TN_OUT_OF_MEMORY, "out of memory")

/** Fails with "cannot `verb` `path`: " and the reason in errno. */
#define fail_system(error, verb, path)                                                             \
    fail(error, TN_IO_ERROR, "cannot %s %s: %s", verb, path, strerror(errno))

/** Appends "; did you mean 'x'?" if one of the candidates is close to `word`. */
void suggest(tn_error *error, const char *word, const char *const *candidates, size_t count);

#endif
