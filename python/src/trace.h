/* A recording of kernel runs, for `tenon.trace`. */
#ifndef TENON_PYTHON_TRACE_H
#define TENON_PYTHON_TRACE_H

#include "common.h"

typedef struct tn_py_trace {
    PyObject_HEAD
    tn_trace *trace;
} tn_py_trace;

extern PyTypeObject tn_py_trace_type;

#endif
