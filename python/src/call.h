/* The one path from a Python call to an op: match the arguments to parameters, cast each, then run
 * the op or add it to the open program.
 *
 *     tn_py_call call;
 *     bool ready = tn_py_call_begin(&call, &binding, args, count, keywords) &&
 *                  tn_py_cast_operand(&call, 0) && tn_py_cast_bool(&call, 1);
 *     return tn_py_call_end(&call, ready);
 *
 * Generated functions spell the casts out like this; tenon.ops picks them from the schema. */
#ifndef TENON_PYTHON_CALL_H
#define TENON_PYTHON_CALL_H

#include "arrays.h"

/** An op's name, and what it last resolved to. Set what comes before `op`; zero the rest. */
typedef struct tn_py_binding {
    const char *name;
    const char *schema; /**< If set, the one that the caller's casts were generated from. */
    bool is_torch_kernel;
    const tn_op *op;
    uint64_t generation;
    PyObject *keywords; /**< The parameters' names and then `out`, interned. */
    uint32_t import_flags;
    bool is_python;
    tn_py_caller caller;
} tn_py_binding;

/** Resolves the name, again if anything has been registered since, and gives the op. */
const tn_op *tn_py_resolve(tn_py_binding *binding);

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

/** Takes arguments as METH_FASTCALL | METH_KEYWORDS has them. Returns whether to go on and cast:
 * it may have failed, or made the whole call by the shortcut. End the call either way. */
bool tn_py_call_begin(tn_py_call *call, tn_py_binding *binding, PyObject *const *args,
                      Py_ssize_t count, PyObject *keywords);

/** Carries the call out if it is `ready`, and frees what it holds. */
PyObject *tn_py_call_end(tn_py_call *call, bool ready);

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

/** An attribute as a Python object; None for one that is absent or not yet known. */
PyObject *tn_py_attribute_object(const tn_arg *arg);

#endif
