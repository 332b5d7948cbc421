#include "attributes.h"

#include "dtypes.h"
#include "tensor.h"

static PyObject *list_object(const tn_arg *arg)
{
    PyObject *list = PyList_New(arg->count);
    for (int32_t i = 0; list && i < arg->count; i++) {
        tn_arg item = tn_arg_item(arg, i);
        PyObject *object = tn_py_attribute_object(&item);
        if (object)
            PyList_SET_ITEM(list, i, object);
        else
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *dense_object(const tn_tensor *tensor)
{
    tn_tensor *copy = tn_py_copy(tensor, (tn_device){TN_CPU, 0}, NULL);
    return copy ? tn_py_to_numpy(copy, tn_tensor_view(copy), true) : NULL;
}

PyObject *tn_py_attribute_object(const tn_arg *arg)
{
    switch (arg->kind) {
    case TN_ARG_BOOL:
        return PyBool_FromLong(arg->i != 0);
    case TN_ARG_INT:
        return PyLong_FromLongLong(arg->i);
    case TN_ARG_FLOAT:
        return PyFloat_FromDouble(arg->f);
    case TN_ARG_COMPLEX:
        return PyComplex_FromDoubles(arg->z[0], arg->z[1]);
    case TN_ARG_STR:
        return PyUnicode_FromString(arg->s);
    case TN_ARG_DTYPE:
        return arg->dtype == TN_NO_DTYPE ? Py_NewRef(Py_None) : tn_py_dtype_object(arg->dtype);
    case TN_ARG_DEVICE:
        return tn_py_device_object(arg->device);
    case TN_ARG_BOOLS:
    case TN_ARG_INTS:
    case TN_ARG_FLOATS:
    case TN_ARG_STRS:
        return list_object(arg);
    case TN_ARG_TENSOR:
        return dense_object(arg->tensor);
    default:
        Py_RETURN_NONE;
    }
}
