/* Reading the context variables that hold the open program and the options. */
#ifndef TENON_PYTHON_VARIABLES_H
#define TENON_PYTHON_VARIABLES_H

#include "common.h"

/** How many values that were put in any variable still exist. Mostly there is none to look for. */
extern int64_t tn_py_thread_values;

PyObject *tn_py_look_up_variable(PyObject *variable);

/** Lends what this thread has put in a ContextVar; None if it has put nothing there. */
static inline PyObject *tn_py_variable(PyObject *variable)
{
    return tn_py_thread_values ? tn_py_look_up_variable(variable) : Py_None;
}

#endif
