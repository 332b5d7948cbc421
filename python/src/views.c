#include "views.h"

#include "numpy_api.h"
#include "torch.h"

bool tn_py_find_window(const tn_py_call *call, const tn_view *result, tn_py_window *out_window)
{
    if (call->origin.is_torch)
        return !call->out && call->given[0] &&
               tn_py_torch_find_window(result, &call->origin, out_window) == call->given[0];
    if (call->out || call->origin.exchange || call->origin.producer ||
        call->op->params[0]->kind != TN_ARG_TENSOR || call->args[0].kind != TN_ARG_TENSOR ||
        !PyArray_CheckExact(call->given[0]))
        return false;

    /* The cast or the core may have had to copy the operand. */
    const tn_view *operand = tn_tensor_view(call->args[0].tensor);
    tn_py_span span = tn_py_span_of(operand);
    intptr_t offset = tn_view_count(result) ? (intptr_t)result->data - (intptr_t)operand->data : 0;
    if (operand->data != PyArray_DATA((PyArrayObject *)call->given[0]) ||
        result->dtype != operand->dtype || offset < span.start || offset >= span.end)
        return false;

    out_window->tuples = NULL;
    out_window->rank = result->rank;
    out_window->offset = offset;
    for (int32_t axis = 0; axis < result->rank; axis++) {
        out_window->shape[axis] = result->shape[axis];
        out_window->strides[axis] = result->strides[axis] * tn_dtype_size(result->dtype);
    }
    return true;
}

PyObject *tn_py_view_through(const tn_py_window *window, PyObject *operand)
{
    if (!PyArray_CheckExact(operand))
        return tn_py_torch_view(window, operand);

    PyArrayObject *whole = (PyArrayObject *)operand;
    PyObject *view = PyArray_NewFromDescr(
        &PyArray_Type, (PyArray_Descr *)Py_NewRef(PyArray_DESCR(whole)), window->rank,
        window->shape, window->strides, PyArray_BYTES(whole) + window->offset,
        PyArray_FLAGS(whole) & NPY_ARRAY_WRITEABLE, NULL);
    if (view && PyArray_SetBaseObject((PyArrayObject *)view, Py_NewRef(operand)) < 0)
        Py_CLEAR(view);
    return view;
}
