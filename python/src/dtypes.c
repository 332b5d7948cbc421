/* Tenon's dtypes as NumPy's, and back. */
#define TN_PY_IMPORTS_NUMPY
#include "dtypes.h"

/* Expands to X(Tenon's dtype, NumPy's type number) for each dtype that both have. */
#define EACH_SHARED_DTYPE(X)                                                                       \
    X(TN_BOOL, NPY_BOOL)                                                                           \
    X(TN_I8, NPY_INT8)                                                                             \
    X(TN_I16, NPY_INT16)                                                                           \
    X(TN_I32, NPY_INT32)                                                                           \
    X(TN_I64, NPY_INT64)                                                                           \
    X(TN_U8, NPY_UINT8)                                                                            \
    X(TN_U16, NPY_UINT16)                                                                          \
    X(TN_U32, NPY_UINT32)                                                                          \
    X(TN_U64, NPY_UINT64)                                                                          \
    X(TN_F16, NPY_FLOAT16)                                                                         \
    X(TN_F32, NPY_FLOAT32)                                                                         \
    X(TN_F64, NPY_FLOAT64)                                                                         \
    X(TN_C64, NPY_COMPLEX64)                                                                       \
    X(TN_C128, NPY_COMPLEX128)

tn_dtype tn_py_dtype_of(const PyArray_Descr *descr)
{
#define ENTRY(dtype, number) [number] = (dtype),
    static const tn_dtype dtypes[] = {
        [NPY_LONGLONG] = TN_I64, [NPY_ULONGLONG] = TN_U64, EACH_SHARED_DTYPE(ENTRY)};
#undef ENTRY
    if ((size_t)descr->type_num < Py_ARRAY_LENGTH(dtypes))
        return dtypes[descr->type_num];
    return strcmp(descr->typeobj->tp_name, "ml_dtypes.bfloat16") == 0 ? TN_BF16 : TN_NO_DTYPE;
}

PyArray_Descr *tn_py_descr(tn_dtype dtype)
{
#define CASE(dtype, number)                                                                        \
    case dtype:                                                                                    \
        return PyArray_DescrFromType(number);
    switch (dtype) {
        EACH_SHARED_DTYPE(CASE)
    default:
        return (PyArray_Descr *)tn_py_hook("bfloat16", "()");
    }
#undef CASE
}

bool tn_py_numpy_has_bf16(void)
{
    PyArray_Descr *descr = tn_py_descr(TN_BF16);
    PyErr_Clear();
    Py_XDECREF(descr);
    return descr != NULL;
}

PyObject *tn_py_dtype_object(tn_dtype dtype)
{
    if (dtype == TN_BF16 && !tn_py_numpy_has_bf16())
        return PyUnicode_FromString("bfloat16");
    return (PyObject *)tn_py_descr(dtype);
}

static tn_dtype read_name(PyObject *object)
{
    const char *name = tn_py_text(object);
    if (!name)
        return TN_NO_DTYPE;
    if (strcmp(name, "i8") == 0 || strcmp(name, "u8") == 0) {
        const char *sign = name[0] == 'u' ? "u" : "";
        PyErr_Format(PyExc_ValueError,
                     "'%s' is 8 bits to Tenon and 8 bytes to NumPy; write '%sint8' or '%sint64'",
                     name, sign, sign);
        return TN_NO_DTYPE;
    }
    return strcmp(name, "bfloat16") == 0 ? TN_BF16 : tn_dtype_find(name, strlen(name));
}

tn_dtype tn_py_read_dtype(PyObject *object)
{
    if (strcmp(Py_TYPE(object)->tp_name, "torch.dtype") == 0) {
        PyObject *name = tn_py_hook("torch_dtype_name", "(O)", object);
        tn_dtype dtype = name ? tn_py_read_dtype(name) : TN_NO_DTYPE;
        Py_XDECREF(name);
        return dtype;
    }

    tn_dtype dtype = PyUnicode_Check(object) ? read_name(object) : TN_NO_DTYPE;
    PyArray_Descr *descr = NULL;
    if (dtype != TN_NO_DTYPE || PyErr_Occurred() || !PyArray_DescrConverter2(object, &descr))
        return dtype;

    dtype = descr ? tn_py_dtype_of(descr) : TN_NO_DTYPE;
    if (dtype == TN_NO_DTYPE)
        PyErr_Format(PyExc_TypeError, "Tenon has no dtype %S", descr ? (PyObject *)descr : object);
    Py_XDECREF(descr);
    return dtype;
}

bool tn_py_import_numpy(void)
{
    import_array1(false);
    return true;
}
