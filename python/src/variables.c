/* Context variables that asyncio tasks inherit, and other threads do not.
 *
 * A thread can run in a copy of another's context, and in a free-threaded Python each one starts
 * so. A variable therefore holds None, or its value beside the id of the thread that set it. */
#include "variables.h"

typedef struct thread_value {
    PyObject_HEAD
    PyObject *value;
    uint64_t thread;
} thread_value;

int64_t tn_py_thread_values;

/* Unlike the system's id of a thread, this one is never used again. */
static uint64_t this_thread(void)
{
    return PyThreadState_GetID(PyThreadState_Get());
}

static int thread_value_traverse(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(((thread_value *)self)->value);
    return 0;
}

static void thread_value_dealloc(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    Py_DECREF(((thread_value *)self)->value);
    tn_py_thread_values--;
    PyObject_GC_Del(self);
}

static PyTypeObject thread_value_type = {
    .ob_base = TN_PY_TYPE_HEAD,
    .tp_name = "tenon._core.ThreadValue",
    .tp_basicsize = sizeof(thread_value),
    .tp_flags = Py_TPFLAGS_HAVE_GC,
    .tp_traverse = thread_value_traverse,
    .tp_dealloc = thread_value_dealloc,
};

PyObject *tn_py_look_up_variable(PyObject *variable)
{
    PyObject *held = NULL;
    PyContextVar_Get(variable, Py_None, &held); /* It fails only if given something else. */
    Py_DECREF(held);
    bool is_ours =
        Py_IS_TYPE(held, &thread_value_type) && ((thread_value *)held)->thread == this_thread();
    return is_ours ? ((thread_value *)held)->value : Py_None;
}

static PyObject *get_for_thread(PyObject *Py_UNUSED(module), PyObject *variable)
{
    if (!PyContextVar_CheckExact(variable))
        return PyErr_Format(PyExc_TypeError, "expected a ContextVar, but got %R", variable);
    return Py_NewRef(tn_py_variable(variable));
}

static PyObject *set_for_thread(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *variable = NULL;
    PyObject *value = NULL;
    if (!PyArg_ParseTuple(args, "OO:set_for_thread", &variable, &value))
        return NULL;
    thread_value *held = PyObject_GC_New(thread_value, &thread_value_type);
    if (!held)
        return NULL;
    held->value = Py_NewRef(value);
    held->thread = this_thread();
    tn_py_thread_values++;
    PyObject_GC_Track(held);
    PyObject *token = PyContextVar_Set(variable, (PyObject *)held);
    Py_DECREF(held);
    return token;
}

bool tn_py_add_variables(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"get_for_thread", get_for_thread, METH_O, "What this thread has set, or None."},
        {"set_for_thread", set_for_thread, METH_VARARGS, "Sets a variable, and gives its token."},
        {0},
    };
    return PyType_Ready(&thread_value_type) == 0 && PyModule_AddFunctions(module, functions) == 0;
}
