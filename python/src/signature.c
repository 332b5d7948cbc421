/* The types of arrays, whatever their library, for @tenon.jit to trace with and to look up. */
#include "signature.h"

#include "arrays.h"
#include "dtypes.h"

static PyObject *array_type(PyObject *Py_UNUSED(module), PyObject *array)
{
    tn_tensor *tensor = tn_py_import(array, 0, &(tn_py_origin){0});
    if (!tensor && !PyErr_Occurred())
        PyErr_Format(PyExc_TypeError, "expected an array, but got %s", Py_TYPE(array)->tp_name);
    if (!tensor)
        return NULL;

    const tn_view *view = tn_tensor_view(tensor);
    PyObject *type = Py_BuildValue("(NNN)", tn_py_shape(view), tn_py_dtype_object(view->dtype),
                                   tn_py_device_object(view->device));
    tn_tensor_release(tensor);
    return type;
}

/* The device, rank and dtype lie side by side in a view. */
enum {
    HEAD_BYTES = offsetof(tn_view, shape) - offsetof(tn_view, device),
    MOST_BYTES = sizeof(uintptr_t) + HEAD_BYTES + TN_MAX_RANK * sizeof(int64_t),
    FEW_ARRAYS = 16,
};

static char *append_view(char *end, PyObject *array, const tn_view *view)
{
    uintptr_t library = (uintptr_t)Py_TYPE(array);
    end = mempcpy(end, &library, sizeof library);
    end = mempcpy(end, (const char *)view + offsetof(tn_view, device), HEAD_BYTES);
    for (int32_t axis = 0; axis < view->rank; axis++)
        end = mempcpy(end, &view->shape[axis], sizeof(int64_t));
    return end;
}

static char *append_type(char *end, PyObject *array)
{
    if (PyArray_CheckExact(array)) {
        PyArrayObject *own = (PyArrayObject *)array;
        tn_view view = {
            .device = {TN_CPU, 0},
            .rank = PyArray_NDIM(own),
            .dtype = tn_py_dtype_of(PyArray_DESCR(own)),
            .shape = PyArray_DIMS(own),
        };
        if (view.dtype != TN_NO_DTYPE && view.rank <= TN_MAX_RANK)
            return append_view(end, array, &view);
    }

    tn_view lent;
    if (tn_py_peek(array, &lent, &(tn_py_origin){0}))
        return append_view(end, array, &lent);

    tn_tensor *tensor = tn_py_import(array, 0, &(tn_py_origin){0});
    end = tensor ? append_view(end, array, tn_tensor_view(tensor)) : NULL;
    tn_tensor_release(tensor);
    return end;
}

static PyObject *make_key(const char *bytes, Py_ssize_t size, PyObject *likely)
{
    if (likely && PyBytes_GET_SIZE(likely) == size &&
        memcmp(PyBytes_AS_STRING(likely), bytes, (size_t)size) == 0)
        return Py_NewRef(likely);
    return PyBytes_FromStringAndSize(bytes, size);
}

static bool is_array(PyObject *object)
{
    return PyArray_Check(object) || tn_py_is_known_array(object) ||
           (!PyLong_Check(object) && !PyFloat_Check(object) &&
            PyObject_HasAttrString((PyObject *)Py_TYPE(object), "__dlpack__"));
}

PyObject *tn_py_array_types(PyObject *const *args, Py_ssize_t count, PyObject *likely)
{
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!is_array(args[i]))
            Py_RETURN_NONE;
    }

    /* A trace is of the ops as they were, and one of them may have been redefined since. */
    uint64_t generation = tn_runtime_generation(tn_py_runtime);
    char few[(FEW_ARRAYS + 1) * MOST_BYTES];
    char *start = count <= FEW_ARRAYS ? few : calloc((size_t)count + 1, MOST_BYTES);
    char *end = start ? mempcpy(start, &generation, sizeof generation) : PyErr_NoMemory();
    for (Py_ssize_t i = 0; end && i < count; i++)
        end = append_type(end, args[i]);
    PyObject *key = end ? make_key(start, end - start, likely) : NULL;
    if (start != few)
        free(start);
    return key;
}

static PyObject *array_types(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count)
{
    return tn_py_array_types(args, count, NULL);
}

bool tn_py_add_signatures(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"array_type", array_type, METH_O, "The shape, dtype and device of an array."},
        {"array_types", TN_PY_FUNCTION(array_types), METH_FASTCALL,
         "A key of the arrays' types and the ops' definitions; None if one is not an array."},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
