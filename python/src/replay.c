/* The call of a jitted function: finding a trace that still holds, and running it.
 *
 * A trace is a _Trace of tenon._jit, and a check is a Check of tenon._reads. */
#include "program.h"
#include "signature.h"

#include <structmember.h>

enum { TRACE_RUN, TRACE_CHECKS, TRACE_HELD, TRACE_HELD_TYPES };
enum { CHECK_FUNCTION, CHECK_ARGS, CHECK_EXPECTED, CHECK_PLACE };

typedef struct replayer {
    PyObject_HEAD
    vectorcallfunc vectorcall;
    PyObject *cache; /* From each key to a tuple of traces. */
    PyObject *last;  /* The last key and its traces, which spare a call making and finding them. */
} replayer;

static PyObject *stale; /* What a call gives when the function must be traced. */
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

    PyObject *expected = PyTuple_GET_ITEM(trace, TRACE_HELD_TYPES);
    PyObject *types = tn_py_array_types(held, held_count, expected);
    Py_XDECREF(types);
    return types == expected;
}

/* `inputs` has the arguments' arrays, and then the held ones, which the checks may replace. */
static PyObject *run_if_valid(PyObject *trace, PyObject **inputs, Py_ssize_t count,
                              Py_ssize_t held_count)
{
    if (!still_holds(trace, inputs + count, held_count))
        return PyErr_Occurred() ? NULL : Py_NewRef(stale);
    return PyObject_Vectorcall(PyTuple_GET_ITEM(trace, TRACE_RUN), inputs,
                               (size_t)(count + held_count), NULL);
}

static PyObject *try_trace(PyObject *trace, PyObject *const *arrays, Py_ssize_t count)
{
    PyObject *held = PyTuple_GET_ITEM(trace, TRACE_HELD);
    Py_ssize_t held_count = PyTuple_GET_SIZE(held);
    if (held_count == 0)
        return run_if_valid(trace, (PyObject **)arrays, count, 0);

    PyObject *inputs = PyTuple_New(count + held_count);
    if (!inputs)
        return NULL;
    for (Py_ssize_t i = 0; i < count + held_count; i++)
        PyTuple_SET_ITEM(inputs, i,
                         Py_NewRef(i < count ? arrays[i] : PyTuple_GET_ITEM(held, i - count)));
    PyObject *result = run_if_valid(trace, PySequence_Fast_ITEMS(inputs), count, held_count);
    Py_DECREF(inputs);
    return result;
}

/* Takes `traces`, which is NULL if the cache has none or has raised an exception. */
static PyObject *try_traces(PyObject *traces, PyObject *const *arrays, Py_ssize_t count)
{
    if (!traces)
        return PyErr_Occurred() ? NULL : Py_NewRef(stale);

    PyObject *result = Py_NewRef(stale);
    for (Py_ssize_t i = 0; result == stale && i < PyTuple_GET_SIZE(traces); i++)
        Py_SETREF(result, try_trace(PyTuple_GET_ITEM(traces, i), arrays, count));
    Py_DECREF(traces);
    return result;
}

static PyObject *replayer_replay(PyObject *self, PyObject *const *args, Py_ssize_t count)
{
    if (count < 1)
        return PyErr_Format(PyExc_TypeError, "_replay() takes a key");
    PyObject *traces = PyDict_GetItemWithError(((replayer *)self)->cache, args[0]);
    return try_traces(Py_XNewRef(traces), args + 1, count - 1);
}

/* Most calls pass nothing but arrays, by position, and their key is the types of those. */
static PyObject *find_positional(replayer *self, PyObject *const *args, Py_ssize_t count)
{
    PyObject *last = Py_XNewRef(self->last); /* Looking at an array may run Python code. */
    PyObject *last_key = last ? PyTuple_GET_ITEM(last, 0) : NULL;
    PyObject *key = tn_py_array_types(args, count, last_key);
    PyObject *traces = NULL;
    if (key && key == last_key) {
        traces = Py_NewRef(PyTuple_GET_ITEM(last, 1));
    } else if (key && (traces = Py_XNewRef(PyDict_GetItemWithError(self->cache, key)))) {
        PyObject *pair = PyTuple_Pack(2, key, traces);
        if (!pair)
            Py_CLEAR(traces);
        Py_XSETREF(self->last, pair);
    }
    Py_XDECREF(key);
    Py_XDECREF(last);
    return traces;
}

static PyObject *replayer_call(PyObject *self, PyObject *const *args, size_t count,
                               PyObject *keywords)
{
    if ((!keywords || PyTuple_GET_SIZE(keywords) == 0) && !tn_py_open_program()) {
        Py_ssize_t given = PyVectorcall_NARGS(count);
        PyObject *result = try_traces(find_positional((replayer *)self, args, given), args, given);
        if (result != stale)
            return result;
        Py_DECREF(result);
    }

    PyObject *method = PyObject_GetAttr(self, call_name);
    PyObject *result = method ? PyObject_Vectorcall(method, args, count, keywords) : NULL;
    Py_CLEAR(((replayer *)self)->last); /* That may have changed the cache. */
    Py_XDECREF(method);
    return result;
}

static PyObject *replayer_new(PyTypeObject *type, PyObject *Py_UNUSED(args),
                              PyObject *Py_UNUSED(keywords))
{
    type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL; /* Before Python 3.12, no subclass inherits it. */
    replayer *self = (replayer *)type->tp_alloc(type, 0);
    if (!self)
        return NULL;
    self->vectorcall = replayer_call;
    self->cache = PyDict_New();
    if (!self->cache)
        Py_CLEAR(self);
    return (PyObject *)self;
}

static int replayer_traverse(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(((replayer *)self)->cache);
    Py_VISIT(((replayer *)self)->last);
    return 0;
}

static int replayer_clear(PyObject *self)
{
    Py_CLEAR(((replayer *)self)->last);
    return 0;
}

static void replayer_dealloc(PyObject *object)
{
    replayer *self = (replayer *)object;
    PyObject_GC_UnTrack(object);
    Py_XDECREF(self->cache);
    Py_XDECREF(self->last);
    Py_TYPE(object)->tp_free(object);
}

static PyMethodDef methods[] = {
    {"_replay", TN_PY_FUNCTION(replayer_replay), METH_FASTCALL,
     "Takes a key and then the arrays. It may give STALE."},
    {0},
};

static PyMemberDef members[] = {
    {"_cache", T_OBJECT, offsetof(replayer, cache), READONLY, NULL},
    {0},
};

static PyTypeObject replayer_type = {
    .ob_base = TN_PY_TYPE_HEAD,
    .tp_name = "tenon._core.Replayer",
    .tp_doc = "Runs a trace from the dict `_cache`, or leaves the call to the method `_call`.",
    .tp_basicsize = sizeof(replayer),
    .tp_flags = Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(replayer, vectorcall),
    .tp_call = PyVectorcall_Call,
    .tp_new = replayer_new,
    .tp_traverse = replayer_traverse,
    .tp_clear = replayer_clear,
    .tp_dealloc = replayer_dealloc,
    .tp_methods = methods,
    .tp_members = members,
};

/* Every trace checks this, and `getattr` would take a fifth of the smallest call. */
static PyObject *code_of(PyObject *Py_UNUSED(module), PyObject *function)
{
    return Py_XNewRef(PyFunction_GetCode(function));
}

static PyObject *are_same(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *a, *b;
    return PyArg_ParseTuple(args, "OO", &a, &b) ? PyBool_FromLong(is_same(a, b)) : NULL;
}

bool tn_py_add_replay(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"code_of", code_of, METH_O, "A function's `__code__`."},
        {"are_same", are_same, METH_VARARGS, "Whether a check would take one for the other."},
        {0},
    };
    call_name = PyUnicode_InternFromString("_call");
    stale = call_name ? PyObject_CallNoArgs((PyObject *)&PyBaseObject_Type) : NULL;
    return PyModule_AddObjectRef(module, "STALE", stale) == 0 &&
           PyModule_AddFunctions(module, functions) == 0 &&
           PyModule_AddType(module, &replayer_type) == 0;
}
