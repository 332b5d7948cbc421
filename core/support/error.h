/* Filling in a tn_error. The innermost code states the cause; callers put the place before it. */
#ifndef TENON_SUPPORT_ERROR_H
#define TENON_SUPPORT_ERROR_H

#include <stdarg.h>
#include <tenon/schema.h>

/* All of these accept a NULL `error`. */

void tn_error_vset(tn_error *error, tn_status code, const char *format, va_list arguments);
__attribute__((cold))
TN_PRINTF(3, 4) void tn_error_write(tn_error *error, tn_status code, const char *format, ...);

/** Starts a new error, and is `code`. It is a macro so that analysers see that value. */
#define tn_error_set(error, code, ...) (tn_error_write(error, code, __VA_ARGS__), (tn_status)(code))
#define tn_error_memory(error) tn_error_set(error, TN_OUT_OF_MEMORY, "out of memory")

/** Starts an error that says what `errno` does. Returns `code`, or TN_OUT_OF_MEMORY if that is the
 * cause. */
tn_status tn_error_errno(tn_error *error, tn_status code);

/** Puts text before or after the message. */
TN_PRINTF(2, 3) void tn_error_prefix(tn_error *error, const char *format, ...);
TN_PRINTF(2, 3) void tn_error_append(tn_error *error, const char *format, ...);

/** Names `op` and its plugin, and puts "op: " before the message. */
void tn_error_in_op(tn_error *error, const tn_op *op);

/** Sets the line, and puts "source:line:column: " before the message. It does nothing for line 0,
 * and leaves out a column of 0. */
void tn_error_at(tn_error *error, const char *source, int32_t line, int32_t column);

/** Appends "; did you mean 'x'?" if one of the candidates is close to `word`. */
void tn_error_suggest(tn_error *error, const char *word, const char *const *candidates,
                      size_t count);

/** A shape or index for a message: "[2, ?, 3]". */
typedef struct tn_shape_text {
    char text[TN_MAX_RANK * 22 + 3];
} tn_shape_text;
tn_shape_text tn_shape_format(int32_t rank, const int64_t *shape);

#endif
