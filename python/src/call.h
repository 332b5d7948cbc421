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

#include "cast.h"

/** An op's name, and what it last resolved to. Set what comes before `op`; zero the rest. */
typedef struct tn_py_binding {
    const char *name;
    const char *schema; /**< If set, the one that the caller's casts were generated from. */
    bool is_torch_kernel;
    const tn_op *op;
    uint64_t generation;
    PyObject *keywords; /**< The parameters' names and then `out`, interned. */
    uint32_t import_flags;
    tn_py_caller caller;
} tn_py_binding;

/** Resolves the name, again if anything has been registered since, and gives the op. */
const tn_op *tn_py_resolve(tn_py_binding *binding);

/** Takes arguments as METH_FASTCALL | METH_KEYWORDS has them. Returns whether to go on and cast:
 * it may have failed, or made the whole call by the shortcut. End the call either way. */
bool tn_py_call_begin(tn_py_call *call, tn_py_binding *binding, PyObject *const *args,
                      Py_ssize_t count, PyObject *keywords);

/** Carries the call out if it is `ready`, and frees what it holds. */
PyObject *tn_py_call_end(tn_py_call *call, bool ready);

#endif
