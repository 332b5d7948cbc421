/* Context variables that asyncio tasks inherit, and other threads do not.
 *
 * A thread can run in a copy of another's context, and in a free-threaded Python each one starts
 * so. A variable therefore holds None, or its value beside the id of the thread that set it. */
#include "variables.h"

/* Unlike the system's id of a thread, this one is never used again. */
static unsigned long long this_thread(void)
{
    return PyThreadState_GetID(PyThreadState_Get());
}

PyObject *tn_py_variable(PyObject *variable)
{
    PyObject *pair = NULL;
    PyContextVar_Get(variable, Py_None, &pair); /* It fails only if given something else. */
    Py_DECREF(pair);
    bool is_ours =
        pair != Py_None && PyLong_AsUnsignedLongLong(PyTuple_GET_ITEM(pair, 1)) == this_thread();
    return is_ours ? PyTuple_GET_ITEM(pair, 0) : Py_None;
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
    PyObject *pair = Py_BuildValue("(OK)", value, this_thread());
    PyObject *token = pair ? PyContextVar_Set(variable, pair) : NULL;
    Py_XDECREF(pair);
    return token;
}

bool tn_py_add_variables(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"get_for_thread", get_for_thread, METH_O, "What this thread has set, or None."},
        {"set_for_thread", set_for_thread, METH_VARARGS, "Sets a variable, and gives its token."},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
