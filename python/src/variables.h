/* Reading the context variables that hold the open program and the options. */
#ifndef TENON_PYTHON_VARIABLES_H
#define TENON_PYTHON_VARIABLES_H

#include "common.h"

/** Lends what this thread has put in a ContextVar; None if it has put nothing there. */
PyObject *tn_py_variable(PyObject *variable);

#endif
