#include "trace.h"

static PyObject *trace_new(PyTypeObject *type, PyObject *Py_UNUSED(args),
                           PyObject *Py_UNUSED(keywords))
{
    tn_py_trace *self = (tn_py_trace *)type->tp_alloc(type, 0);
    tn_error error;
    if (self && tn_trace_create(&self->trace, &error) != TN_OK) {
        Py_DECREF(self);
        return tn_py_raise(&error);
    }
    return (PyObject *)self;
}

static void trace_dealloc(PyObject *self)
{
    tn_trace_release(((tn_py_trace *)self)->trace);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *trace_str(PyObject *self)
{
    char *text = NULL;
    tn_error error;
    if (tn_trace_print(((tn_py_trace *)self)->trace, &text, &error) != TN_OK)
        return tn_py_raise(&error);
    return tn_py_take_text(text);
}

PyTypeObject tn_py_trace_type = {
    .ob_base = TN_PY_TYPE_HEAD,
    .tp_name = "tenon._core.Trace",
    .tp_doc = "A recording of kernel runs. str() gives it as a Chrome trace.",
    .tp_basicsize = sizeof(tn_py_trace),
    .tp_new = trace_new,
    .tp_dealloc = trace_dealloc,
    .tp_str = trace_str,
};
