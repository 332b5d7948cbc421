/* Arrays of any library as tensors, and tensors as arrays of the caller's library, without copies.
 */
#ifndef TENON_PYTHON_ARRAYS_H
#define TENON_PYTHON_ARRAYS_H

#include "origin.h"

enum {
    /** The tensor may outlive the call, so it holds a reference. Without this it only borrows. */
    TN_PY_KEEP = 1U << 0U,
    /** The caller expects to see writes to the tensor, so a converted copy will not do. */
    TN_PY_WRITE = 1U << 1U,
};

/** Makes a tensor of an array, a buffer or nested lists, and notes its library in `origin`.
 * Gives NULL with no exception if `object` is none of those, or if the origin is `diverted`. */
tn_tensor *tn_py_import(PyObject *object, uint32_t flags, tn_py_origin *origin);

/** The same, but numbers and lists, which have no dtype of their own, take `dtype` if they fit. */
tn_tensor *tn_py_import_as(PyObject *object, tn_dtype dtype, uint32_t flags, tn_py_origin *origin);

/** Tells the array's library that it is about to be written to, as TN_PY_WRITE does. */
bool tn_py_note_write(PyObject *object);

/** A quick test that spares the slower ones. It may miss an array, but only says yes to one. */
bool tn_py_is_known_array(PyObject *object);

/** Borrows the view of such an array if it is on the CPU, aligned, and can be read just as it is.
 * It notes the library in `origin`, and sets no exception. */
bool tn_py_peek(PyObject *object, tn_view *out_view, tn_py_origin *origin);

/** Makes a dense CPU array of NumPy's or of the origin's exchange API, and gives its memory. */
PyObject *tn_py_empty(const tn_view *type, const tn_py_origin *origin, void **out_data);

/** Waits for the call if it read memory that another stream may reuse once it is let go. */
bool tn_py_finish_reading(const tn_py_origin *origin);

/** Makes an array of the origin's library. It takes `tensor`, even if it fails. */
PyObject *tn_py_export(tn_tensor *tensor, const tn_py_origin *origin);

#endif
