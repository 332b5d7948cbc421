/* Where an array lies in memory, and a view in its array. */
#ifndef TENON_PYTHON_WINDOW_H
#define TENON_PYTHON_WINDOW_H

#include "common.h"

/** The bytes that an array lies in, counted from its first element. */
typedef struct tn_py_span {
    intptr_t start;
    intptr_t end;
} tn_py_span;

static inline tn_py_span tn_py_span_of(const tn_view *view)
{
    int64_t size = tn_dtype_size(view->dtype);
    tn_py_span bytes = {0, size};
    for (int32_t axis = 0; axis < view->rank; axis++) {
        int64_t reach = Py_MAX(view->shape[axis] - 1, 0) * view->strides[axis] * size;
        *(reach < 0 ? &bytes.start : &bytes.end) += reach;
    }
    return bytes;
}

/** Where a view lies in the array that it is a view of: in bytes for NumPy, else in elements. */
typedef struct tn_py_window {
    int32_t rank;
    int64_t offset;
    int64_t shape[TN_MAX_RANK];
    int64_t strides[TN_MAX_RANK];
    PyObject *tuples; /**< A reference to those two as torch takes them, if it is kept; or NULL. */
} tn_py_window;

#endif
