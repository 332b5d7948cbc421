/* What every file of the extension shares: CPython, the runtime and the way errors travel.
 *
 * Unless its comment says otherwise, a function here or in a neighbouring header needs the GIL, and
 * one that fails sets a Python exception and returns NULL or false. */
#ifndef TENON_PYTHON_COMMON_H
#define TENON_PYTHON_COMMON_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <tenon/host.h>

/** The runtime that the package created or joined. It lasts as long as the process. */
extern tn_runtime *tn_py_runtime;

/** Calls the function `name` of tenon._hooks, with arguments as for Py_BuildValue("(...)"). */
PyObject *tn_py_hook(const char *name, const char *format, ...);

/** Raises the exception that matches `error`, and returns NULL. */
PyObject *tn_py_raise(const tn_error *error);

/** Clears the pending exception, and gives it, with its traceback. */
PyObject *tn_py_take_exception(void);

/** If the pending exception is about a wrong value or type, puts a subject before its message,
 * formatted as by PyUnicode_FromFormat. */
void tn_py_prefix_error(const char *format, ...);

/** The UTF-8 of a str, which it lends. It refuses a str that holds a NUL. */
const char *tn_py_text(PyObject *text);

/** Makes a str of text from the runtime, and frees the text. */
PyObject *tn_py_take_text(char *text);

/** The shape of `view` as a tuple, in which an unknown dimension is None. */
PyObject *tn_py_shape(const tn_view *view);

/** Reads a sequence of ints, with None or -1 for unknown, into room for TN_MAX_RANK of them. */
bool tn_py_read_shape(PyObject *object, int32_t *rank, int64_t *shape);

/** A device as users write it: "cpu" or "cuda:0". */
PyObject *tn_py_device_object(tn_device device);

/** Reads a str or a torch.device. None is the device of type 0, which means the default. */
bool tn_py_read_device(PyObject *object, tn_device *out_device);

/** Puts `item`, a new reference or NULL, in a new tuple. On NULL it drops and clears `*tuple`. */
static inline void tn_py_set_item(PyObject **tuple, Py_ssize_t index, PyObject *item)
{
    if (item)
        PyTuple_SET_ITEM(*tuple, index, item);
    else
        Py_CLEAR(*tuple);
}

/** Drops a reference. Threads: any, with or without the GIL. */
void tn_py_release(void *object);

/** Puts a function of any of CPython's calling conventions in a PyMethodDef. */
#define TN_PY_FUNCTION(function) ((PyCFunction)(void (*)(void))(function))

/** The `ob_base` of a static type. */
#define TN_PY_TYPE_HEAD                                                                            \
    {                                                                                              \
        PyObject_HEAD_INIT(NULL) 0                                                                 \
    }

/* Each file adds its types and functions to the module `tenon._core`. */
bool tn_py_add_arrays(PyObject *module);
bool tn_py_add_tensor(PyObject *module);
bool tn_py_add_variables(PyObject *module);
bool tn_py_add_settings(PyObject *module);
bool tn_py_add_interrupts(PyObject *module);
bool tn_py_add_op(PyObject *module);
bool tn_py_add_registry(PyObject *module);
bool tn_py_add_program(PyObject *module);
bool tn_py_add_executable(PyObject *module);
bool tn_py_add_signatures(PyObject *module);
bool tn_py_add_replay(PyObject *module);
bool tn_py_add_python_operator(PyObject *module);

#endif
