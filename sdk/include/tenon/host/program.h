/* Building, reading and printing programs.
 *
 * A program owns its nodes and values. A function that fails leaves it as it was.
 * Threads: several may read a program at once, as long as none changes it. */
#ifndef TENON_HOST_PROGRAM_H
#define TENON_HOST_PROGRAM_H

#include <tenon/options.h>
#include <tenon/schema.h>

TN_API TN_NODISCARD tn_status tn_program_create(tn_runtime *runtime, tn_program **out_program,
                                                tn_error *error);
TN_API void tn_program_release(tn_program *program);

/** Adds an input, whose dimensions may be TN_UNKNOWN_DIM. Names must differ. */
TN_API TN_NODISCARD tn_status tn_program_add_input(tn_program *program, const char *name,
                                                   tn_dtype dtype, int32_t rank,
                                                   const int64_t *shape, tn_value **out_value,
                                                   tn_error *error);

/** Appends a use of `op`, checks it, and infers its results.
 *
 * `args` are as for tn_op_call, and are copied. Operands and mutable attributes also take values of
 * this program. A tensor or a number given for an operand becomes a constant. */
TN_API TN_NODISCARD tn_status tn_program_add(tn_program *program, const tn_op *op,
                                             const tn_arg *args, int32_t arg_count,
                                             tn_node **out_node, tn_error *error);

/** The same, for a front end with a language of its own. The node's failures, now and when it runs,
 * start with `source`, which is copied, and `line`. Program text keeps neither. ABI 1.1. */
TN_API TN_NODISCARD tn_status tn_program_add_at(tn_program *program, const char *source,
                                                int32_t line, const tn_op *op, const tn_arg *args,
                                                int32_t arg_count, tn_node **out_node,
                                                tn_error *error);

TN_API TN_NODISCARD tn_status tn_program_add_output(tn_program *program, tn_value *value,
                                                    tn_error *error);

/* Each gives NULL past the last one. */
TN_API tn_value *tn_program_input(const tn_program *program, int32_t index);
TN_API tn_value *tn_program_output(const tn_program *program, int32_t index);
TN_API tn_value *tn_node_result(const tn_node *node, int32_t index);

TN_API int32_t tn_program_input_count(const tn_program *program);
TN_API int32_t tn_program_output_count(const tn_program *program);

/** Its dtype, rank and shape. An absent optional result has TN_NO_DTYPE. */
TN_API const tn_view *tn_value_type(const tn_value *value);

/** The name of an input; NULL for any other value. */
TN_API const char *tn_value_name(const tn_value *value);

/** Reads program text. Messages start with `source`, a file's name or NULL, and the line. */
TN_API TN_NODISCARD tn_status tn_program_parse(tn_runtime *runtime, const char *text, size_t length,
                                               const char *source, tn_program **out_program,
                                               tn_error *error);

/** Reads the program text in a file. */
TN_API TN_NODISCARD tn_status tn_program_load(tn_runtime *runtime, const char *path,
                                              tn_program **out_program, tn_error *error);

/** Writes program text, which the caller passes to tn_free. */
TN_API TN_NODISCARD tn_status tn_program_print(const tn_program *program, char **out_text,
                                               tn_error *error);

/** Draws the program in Graphviz's language, as text that the caller passes to tn_free. */
TN_API TN_NODISCARD tn_status tn_program_draw(const tn_program *program, char **out_text,
                                              tn_error *error);

/** Makes a copy and runs on it the passes that tn_plan_create would, without lowering it. */
TN_API TN_NODISCARD tn_status tn_program_optimize(const tn_program *program,
                                                  const tn_plan_options *options,
                                                  tn_program **out_program, tn_error *error);

#endif
