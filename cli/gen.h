/* What the generators of `tenon gen` share: choosing the ops, and where the text goes. */
#ifndef TENON_CLI_GEN_H
#define TENON_CLI_GEN_H

#include "options.h"

typedef struct gen_job {
    const cli_line *line;
    uint32_t unwanted; /**< Ops with any of these flags are left out. */
    tn_runtime *runtime;
    const tn_op *const *ops; /**< The chosen ones, sorted by name, and then NULL. */
    FILE *out;               /**< Writes to it need no checking. */
} gen_job;

typedef tn_status (*gen_fn)(const gen_job *job, tn_error *error);

/** The fields of a generator's cli_command that gen_run reads. */
#define GEN_ARGUMENTS                                                                              \
    .operands = "[DIALECT|OP...]", .max_operands = ANY_NUMBER,                                     \
    .options = {&output_option, RUNTIME_OPTIONS}

/** Loads the plugins, chooses the ops that the operands name, or else all, opens `-o`, and calls
 * `generate`. */
tn_status gen_run(const cli_line *line, gen_fn generate, tn_error *error);

/** The same for a generator of functions, which leaves out the ops that have regions. */
tn_status gen_run_callable(const cli_line *line, gen_fn generate, tn_error *error);

/** The bytes of the op's name that come before its dot. */
static inline int dialect_length(const tn_op *op)
{
    return (int)strcspn(op->name, ".");
}

static inline bool same_dialect(const tn_op *one, const tn_op *other)
{
    return strncmp(one->name, other->name, (size_t)dialect_length(one) + 1) == 0;
}

#endif
