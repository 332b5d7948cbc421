/* The result of a view op as NumPy or torch would make it: an array whose base is the operand's.
 *
 * With a tensor in between, each view of a view would keep the last one alive, and dropping a long
 * chain of them would overflow the stack. */
#ifndef TENON_PYTHON_VIEWS_H
#define TENON_PYTHON_VIEWS_H

#include "cast.h"
#include "window.h"

/** Whether `result` is a view of the call's first argument, and both are for NumPy to hold, or both
 * for torch. If so, it sets `*out_window`. It sets no exception. */
bool tn_py_find_window(const tn_py_call *call, const tn_view *result, tn_py_window *out_window);

/** Makes that view of `operand`, an array of the library and layout that the call's had. */
PyObject *tn_py_view_through(const tn_py_window *window, PyObject *operand);

#endif
