/* What `run` and `call` share: a context, the trace, Ctrl-C, and what becomes of the results. */
#ifndef TENON_CLI_SESSION_H
#define TENON_CLI_SESSION_H

#include "options.h"

extern const cli_option result_option;
extern const cli_option trace_option;

/** The options that session_run reads, for a cli_command's list. */
#define SESSION_OPTIONS                                                                            \
    &result_option, &device_option, &kernel_option, &threads_option, &trace_option, RUNTIME_OPTIONS

typedef struct cli_session {
    const cli_line *line;
    tn_runtime *runtime;
    tn_context *context;
    tn_device device; /**< Type 0 if none was asked for. */
    /** One place for each operand of the command line. The session releases what is put there. */
    tn_tensor **inputs;
    tn_tensor **results; /**< From session_expect; released likewise. */
    int32_t result_count;
    const tn_op *op; /**< If set, it names the results. */
    FILE **files;    /**< One for each `-o`; without any, standard output. */
    tn_trace *trace;
    FILE *trace_file;
} cli_session;

typedef tn_status (*session_fn)(cli_session *session, tn_error *error);

/** Sets up a session and calls `compute`, which reads the inputs, calls session_expect, and fills
 * `results`. Then saves or prints those that are not NULL. */
tn_status session_run(const cli_line *line, session_fn compute, tn_error *error);

/** Makes room for `count` results, and opens their files so that a wrong path shows before the work
 * is done. With `exact`, none will be absent. From here on, Ctrl-C cancels the context. */
tn_status session_expect(cli_session *session, int32_t count, bool exact, tn_error *error);

/** Reads a .npy file, and notes it as an input. */
tn_status read_array_input(const char *path, tn_tensor **out_tensor, tn_error *error);

/** Whether `word` is NAME=VALUE, where NAME has no slash. If so, copies NAME and points at VALUE;
 * if not, `*out_value` is the whole word. */
bool split_named(const char *word, char name[TN_MAX_NAME + 1], const char **out_value);

#endif
