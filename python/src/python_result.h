/* What a Python op's body returns, checked and copied into the call's outputs. */
#ifndef TENON_PYTHON_PYTHON_RESULT_H
#define TENON_PYTHON_PYTHON_RESULT_H

#include "common.h"

#include <tenon/call.h>

/** `arguments` are the body's. A failure either sets an exception or has been told to `call`. */
tn_status tn_py_store_results(tn_call *call, PyObject *returned, PyObject *arguments);

/** `view` as its pattern has it. The host gives every view of a pattern op the batch's dimensions,
 * even one that has no `...`. */
tn_view tn_py_without_batch(const tn_call *call, const tn_param *param, const tn_view *view);

#endif
