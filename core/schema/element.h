/* Numbers given in place of operands. */
#ifndef TENON_SCHEMA_ELEMENT_H
#define TENON_SCHEMA_ELEMENT_H

#include <stdalign.h>
#include <tenon/schema.h>

/** One element of any dtype. */
typedef struct tn_element {
    alignas(16) unsigned char bytes[16];
    tn_dtype dtype;
} tn_element;

/** Whether an integer dtype holds `value`. */
bool tn_integer_fits(tn_dtype dtype, int64_t value);

/** The dtype of an operand that has one; else TN_NO_DTYPE. */
typedef tn_dtype (*tn_dtype_fn)(const tn_arg *arg);

/** Converts the number in `args[index]` to the dtype that the schema and the other operands call
 * for. It is an error if that loses the number's kind, or its range as an integer. */
TN_NODISCARD tn_status tn_element_for_operand(const tn_op *op, const tn_arg *args,
                                              int32_t arg_count, int32_t index,
                                              tn_dtype_fn dtype_of, tn_element *out_element,
                                              tn_error *error);

#endif
