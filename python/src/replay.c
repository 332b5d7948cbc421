/* The call of a jitted function: finding a trace that still holds, and running it.
 *
 * A trace is a _Trace of tenon._jit, and a check is a Check of tenon._reads. */
#include "program.h"

enum { TRACE_RUN, TRACE_CHECKS, TRACE_HELD, TRACE_HELD_TYPES };
enum { CHECK_FUNCTION, CHECK_ARGS, CHECK_EXPECTED, CHECK_PLACE };

static PyObject *stale; /* What a call gives when the function must be traced. */
static PyObject *cache_name;
static PyObject *call_name;

/* Whether no trace could tell the two apart. Unlike `==`, it runs no code of the user's. */
static bool is_same(PyObject *a, PyObject *b)
{
    if (a == b || !Py_IS_TYPE(a, Py_TYPE(b)))
        return a == b;
    if (PyFloat_Check(a) && !PyType_HasFeature(Py_TYPE(a), Py_TPFLAGS_HEAPTYPE))
        return tn_arg_float(PyFloat_AS_DOUBLE(a)).i == tn_arg_float(PyFloat_AS_DOUBLE(b)).i;
    if (PyLong_CheckExact(a) || PyUnicode_CheckExact(a) || PyBytes_CheckExact(a))
        return PyObject_RichCompareBool(a, b, Py_EQ) == 1;
    if (!PyTuple_CheckExact(a) || PyTuple_GET_SIZE(a) != PyTuple_GET_SIZE(b) ||
        Py_EnterRecursiveCall(""))
        return false;

    bool same = true;
    for (Py_ssize_t i = 0; same && i < PyTuple_GET_SIZE(a); i++)
        same = is_same(PyTuple_GET_ITEM(a, i), PyTuple_GET_ITEM(b, i));
    Py_LeaveRecursiveCall();
    return same;
}

/* Repeats a read. One that finds a held array puts it in `held`, which owns its items. */
static bool passes(PyObject *check, PyObject **held)
{
    PyObject *args = PyTuple_GET_ITEM(check, CHECK_ARGS);
    PyObject *found = PyObject_Vectorcall(PyTuple_GET_ITEM(check, CHECK_FUNCTION),
                                          PySequence_Fast_ITEMS(args), Py_SIZE(args), NULL);
    if (!found) {
        if (!PyErr_ExceptionMatches(PyExc_Exception))
            return false;
        PyErr_Clear();
        found = Py_NewRef(Py_NotImplemented);
    }

    PyObject *place = PyTuple_GET_ITEM(check, CHECK_PLACE);
    if (place != Py_None) {
        Py_ssize_t index = PyLong_AsSsize_t(place);
        Py_SETREF(held[index], found);
        return true;
    }
    bool same = is_same(found, PyTuple_GET_ITEM(check, CHECK_EXPECTED));
    Py_DECREF(found);
    return same;
}

static bool still_holds(PyObject *trace, PyObject **held, Py_ssize_t held_count)
{
    PyObject *checks = PyTuple_GET_ITEM(trace, TRACE_CHECKS);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(checks); i++) {
        if (!passes(PyTuple_GET_ITEM(checks, i), held))
            return false;
    }
    if (held_count == 0)
        return true;

    PyObject *types = tn_py_array_types(held, held_count);
    bool same = types && is_same(types, PyTuple_GET_ITEM(trace, TRACE_HELD_TYPES));
    Py_XDECREF(types);
    return same;
}

static PyObject *try_trace(PyObject *trace, PyObject *arrays)
{
    /* With nothing held this is `arrays` itself, and otherwise a new tuple that we may change. */
    PyObject *held = PyTuple_GET_ITEM(trace, TRACE_HELD);
    Py_ssize_t count = PyTuple_GET_SIZE(arrays);
    Py_ssize_t held_count = PyTuple_GET_SIZE(held);
    PyObject *inputs = held_count ? PyTuple_New(count + held_count) : Py_NewRef(arrays);
    if (!inputs)
        return NULL;
    PyObject **items = PySequence_Fast_ITEMS(inputs);
    for (Py_ssize_t i = 0; held_count && i < count + held_count; i++)
        items[i] =
            Py_NewRef(i < count ? PyTuple_GET_ITEM(arrays, i) : PyTuple_GET_ITEM(held, i - count));

    PyObject *result = NULL;
    if (still_holds(trace, items + count, held_count))
        result = PyObject_Call(PyTuple_GET_ITEM(trace, TRACE_RUN), inputs, NULL);
    else if (!PyErr_Occurred())
        result = Py_NewRef(stale);
    Py_DECREF(inputs);
    return result;
}

static PyObject *try_traces(PyObject *self, PyObject *key, PyObject *arrays)
{
    PyObject *cache = PyObject_GetAttr(self, cache_name);
    PyObject *traces = cache ? Py_XNewRef(PyDict_GetItemWithError(cache, key)) : NULL;
    Py_XDECREF(cache);
    if (!traces)
        return PyErr_Occurred() ? NULL : Py_NewRef(stale);

    PyObject *result = Py_NewRef(stale);
    for (Py_ssize_t i = 0; result == stale && i < PyTuple_GET_SIZE(traces); i++)
        Py_SETREF(result, try_trace(PyTuple_GET_ITEM(traces, i), arrays));
    Py_DECREF(traces);
    return result;
}

static PyObject *replayer_replay(PyObject *self, PyObject *args)
{
    PyObject *key = NULL;
    PyObject *arrays = NULL;
    if (!PyArg_ParseTuple(args, "OO!:replay", &key, &PyTuple_Type, &arrays))
        return NULL;
    return try_traces(self, key, arrays);
}

/* Most calls pass nothing but arrays, by position, and their key is the types of those. */
static PyObject *replayer_call(PyObject *self, PyObject *args, PyObject *keywords)
{
    if ((!keywords || PyDict_GET_SIZE(keywords) == 0) && !tn_py_open_program()) {
        PyObject *key = tn_py_array_types(PySequence_Fast_ITEMS(args), PyTuple_GET_SIZE(args));
        PyObject *result = key ? try_traces(self, key, args) : NULL;
        Py_XDECREF(key);
        if (result != stale)
            return result;
        Py_DECREF(result);
    }

    PyObject *method = PyObject_GetAttr(self, call_name);
    PyObject *result = method ? PyObject_Call(method, args, keywords) : NULL;
    Py_XDECREF(method);
    return result;
}

static PyMethodDef methods[] = {
    {"_replay", replayer_replay, METH_VARARGS, "Takes a key and the arrays. It may give STALE."},
    {0},
};

static PyTypeObject replayer_type = {
    .ob_base = TN_PY_TYPE_HEAD,
    .tp_name = "tenon._core.Replayer",
    .tp_doc = "Runs a trace from the dict `_cache`, or leaves the call to the method `_call`.",
    .tp_basicsize = sizeof(PyObject),
    .tp_flags = Py_TPFLAGS_BASETYPE,
    .tp_new = PyType_GenericNew,
    .tp_call = replayer_call,
    .tp_methods = methods,
};

bool tn_py_add_replay(PyObject *module)
{
    cache_name = PyUnicode_InternFromString("_cache");
    call_name = PyUnicode_InternFromString("_call");
    stale = cache_name && call_name ? PyObject_CallNoArgs((PyObject *)&PyBaseObject_Type) : NULL;
    return PyModule_AddObjectRef(module, "STALE", stale) == 0 &&
           PyModule_AddType(module, &replayer_type) == 0;
}
