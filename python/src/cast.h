/* One call of an op from Python, and the casting of its arguments. */
#ifndef TENON_PYTHON_CAST_H
#define TENON_PYTHON_CAST_H

#include "arrays.h"

/** An op's name without its dialect, for messages. */
static inline const char *tn_py_function_name(const tn_op *op)
{
    return strchr(op->name, '.') + 1;
}

typedef struct tn_py_call {
    const tn_op *op;
    uint64_t generation;
    PyObject *returned; /**< Set if the shortcut has made the call. */
    bool recurs;        /**< The shortcut wants to learn it. */
    uint32_t import_flags;
    int32_t cast_count; /**< How many of `args` are set. The call owns the tensors among them. */
    struct tn_py_program *program; /**< The open one, or NULL in an eager call. */
    tn_py_origin origin;
    PyObject *out;  /**< Borrowed; NULL if it was not given. */
    PyObject *kept; /**< A list of what `args` point into, or NULL. */
    size_t scratch_used;
    PyObject *given[TN_MAX_PARAMS]; /**< Borrowed; NULL for one that was not given. */
    tn_arg args[TN_MAX_PARAMS];
    int64_t scratch[TN_MAX_RANK];
} tn_py_call;

/* Each casts the argument of parameter `index`. Call them in the parameters' order. */
bool tn_py_cast_operand(tn_py_call *call, int32_t index);
bool tn_py_cast_operands(tn_py_call *call, int32_t index);
bool tn_py_cast_dense(tn_py_call *call, int32_t index);
bool tn_py_cast_bool(tn_py_call *call, int32_t index);
bool tn_py_cast_int(tn_py_call *call, int32_t index);
bool tn_py_cast_float(tn_py_call *call, int32_t index);
bool tn_py_cast_scalar(tn_py_call *call, int32_t index);
bool tn_py_cast_str(tn_py_call *call, int32_t index);
bool tn_py_cast_dtype(tn_py_call *call, int32_t index);
bool tn_py_cast_device(tn_py_call *call, int32_t index);
bool tn_py_cast_list(tn_py_call *call, int32_t index);

/** Calls whichever of those the parameter needs. */
bool tn_py_cast(tn_py_call *call, int32_t index);

/** Where some mutable attribute is a value, makes values of the literals given for the others. */
bool tn_py_cast_literals_to_values(tn_py_call *call);

#endif
