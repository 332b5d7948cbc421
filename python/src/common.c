/* The way back into the package, and what travels it: exceptions, text, shapes and devices.
 * tenon._errors and tenon._hooks choose the exceptions' types and words. */
#include "common.h"

tn_runtime *tn_py_runtime;

PyObject *tn_py_hook(const char *name, const char *format, ...)
{
    static PyObject *hooks;
    if (!hooks && !(hooks = PyImport_ImportModule("tenon._hooks")))
        return NULL;

    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *function = arguments ? PyObject_GetAttrString(hooks, name) : NULL;
    PyObject *result = function ? PyObject_CallObject(function, arguments) : NULL;
    Py_XDECREF(function);
    Py_XDECREF(arguments);
    return result;
}

/* Takes `exception`, which is NULL if making it raised another. */
static void raise_object(PyObject *exception)
{
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
}

PyObject *tn_py_raise(const tn_error *error)
{
    raise_object(tn_py_hook("exception", "(iyy)", error->code, error->message, error->op));
    return NULL;
}

PyObject *tn_py_take_exception(void)
{
    PyObject *type = NULL;
    PyObject *exception = NULL;
    PyObject *traceback = NULL;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (traceback)
        PyException_SetTraceback(exception, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return exception;
}

void tn_py_prefix_error(const char *format, ...)
{
    PyObject *exception = tn_py_take_exception();
    va_list values;
    va_start(values, format);
    PyObject *subject = PyUnicode_FromFormatV(format, values);
    va_end(values);
    raise_object(tn_py_hook("with_subject", "(NN)", exception, subject));
}

const char *tn_py_text(PyObject *text)
{
    const char *bytes = NULL;
    return PyArg_Parse(text, "s", &bytes) ? bytes : NULL;
}

PyObject *tn_py_take_text(char *text)
{
    PyObject *object = PyUnicode_FromString(text);
    tn_free(text);
    return object;
}

PyObject *tn_py_shape(const tn_view *view)
{
    PyObject *shape = PyTuple_New(view->rank);
    for (int32_t axis = 0; shape && axis < view->rank; axis++) {
        int64_t size = view->shape[axis];
        tn_py_set_item(&shape, axis,
                       size == TN_UNKNOWN_DIM ? Py_NewRef(Py_None) : PyLong_FromLongLong(size));
    }
    return shape;
}

bool tn_py_read_shape(PyObject *object, int32_t *rank, int64_t *shape)
{
    PyObject *sizes =
        PySequence_Check(object)
            ? PySequence_Tuple(object)
            : PyErr_Format(PyExc_TypeError, "a shape is a sequence of sizes, but got %s",
                           Py_TYPE(object)->tp_name);
    if (!sizes)
        return false;

    Py_ssize_t count = PyTuple_GET_SIZE(sizes);
    if (count > TN_MAX_RANK)
        PyErr_Format(PyExc_ValueError, "a shape has at most %d dimensions, but got %zd",
                     TN_MAX_RANK, count);
    for (Py_ssize_t axis = 0; axis < count && !PyErr_Occurred(); axis++) {
        PyObject *size = PyTuple_GET_ITEM(sizes, axis);
        shape[axis] = size == Py_None ? TN_UNKNOWN_DIM : PyLong_AsLongLong(size);
    }
    *rank = (int32_t)count;
    Py_DECREF(sizes);
    return !PyErr_Occurred();
}

PyObject *tn_py_device_object(tn_device device)
{
    if (device.type == TN_CPU)
        return PyUnicode_FromString("cpu");
    const char *name = tn_device_name(tn_py_runtime, device.type);
    return name ? PyUnicode_FromFormat("%s:%d", name, device.index) : Py_NewRef(Py_None);
}

bool tn_py_read_device(PyObject *object, tn_device *out_device)
{
    *out_device = (tn_device){0};
    if (object == Py_None)
        return true;
    if (!PyUnicode_Check(object) && strcmp(Py_TYPE(object)->tp_name, "torch.device") != 0) {
        PyErr_Format(PyExc_TypeError, "a device is a str such as 'cpu' or 'cuda:0', but got %s",
                     Py_TYPE(object)->tp_name);
        return false;
    }

    PyObject *name = PyObject_Str(object);
    const char *text = name ? tn_py_text(name) : NULL;
    tn_error error;
    if (text && tn_device_parse(tn_py_runtime, text, out_device, &error) != TN_OK)
        tn_py_raise(&error);
    Py_XDECREF(name);
    return !PyErr_Occurred();
}

void tn_py_release(void *object)
{
    if (!Py_IsInitialized())
        return;
    PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF((PyObject *)object);
    PyGILState_Release(state);
}
