/* The types of arrays, as the key of a trace. */
#ifndef TENON_PYTHON_SIGNATURE_H
#define TENON_PYTHON_SIGNATURE_H

#include "common.h"

/** The bytes that stand for the arrays' types and the ops' definitions; None if one is no array.
 * If `likely`, which may be NULL, has those bytes, it gives that object. */
PyObject *tn_py_array_types(PyObject *const *args, Py_ssize_t count, PyObject *likely);

#endif
