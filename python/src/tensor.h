/* tenon.Tensor: a tensor as a Python object. */
#ifndef TENON_PYTHON_TENSOR_H
#define TENON_PYTHON_TENSOR_H

#include "common.h"

typedef struct tn_py_tensor {
    PyObject_HEAD
    tn_tensor *tensor;
    void *stream; /**< On a device, the stream that computes its elements. */
} tn_py_tensor;

extern PyTypeObject tn_py_tensor_type;

/** Takes `tensor`, even if it fails. */
PyObject *tn_py_tensor_new(tn_tensor *tensor, void *stream);

/** A dense copy of `tensor` on `device`. */
tn_tensor *tn_py_copy(const tn_tensor *tensor, tn_device device, void *stream);

/** Waits for the work on `stream`, without the GIL. */
bool tn_py_synchronize(tn_device device, void *stream);

/** Makes a NumPy array of `view`, which lies in `tensor`. It takes `tensor`, even if it fails. */
PyObject *tn_py_to_numpy(tn_tensor *tensor, const tn_view *view, bool writable);

#endif
