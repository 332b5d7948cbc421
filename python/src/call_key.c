#include "call_key.h"

#include "dtypes.h"
#include "settings.h"

/* Each argument's words start with one of these, in the low byte. */
enum {
    OMITTED,
    IS_FALSE,
    IS_TRUE,
    IS_INT,
    IS_FLOAT,
    IS_NUMPY_FLOAT,
    IS_LIST,
    IS_TEXT,
    IS_TYPE,
    IS_DTYPE,
    IS_NUMPY,
    IS_EXCHANGED,
    IS_TORCH,
};

static inline void append(tn_py_call_key *key, uint64_t word)
{
    key->words[key->length++] = word;
    key->hash = (key->hash + word) * 0x9E3779B97F4A7C15U;
}

static inline bool append_pair(tn_py_call_key *key, uint64_t kind, uint64_t word)
{
    if (key->length + 2 > TN_KEY_WORDS)
        return false;
    append(key, kind);
    append(key, word);
    return true;
}

static inline bool append_array(tn_py_call_key *key, uint64_t kind, int32_t rank,
                                const int64_t *shape, const int64_t *strides, void *data)
{
    if (key->length + 1 + 2 * rank > TN_KEY_WORDS || key->array_count == TN_KEY_ARRAYS)
        return false;
    append(key, kind | (uint64_t)rank << 8U);
    for (int32_t axis = 0; axis < rank; axis++) {
        append(key, (uint64_t)shape[axis]);
        append(key, (uint64_t)strides[axis]);
    }
    key->data[key->array_count++] = data;
    return true;
}

static inline bool append_numpy(tn_py_call_key *key, PyArrayObject *array)
{
    return PyArray_ISALIGNED(array) && PyArray_ISNOTSWAPPED(array) &&
           append_array(key, IS_NUMPY | (uint64_t)PyArray_TYPE(array) << 32U, PyArray_NDIM(array),
                        PyArray_DIMS(array), PyArray_STRIDES(array), PyArray_DATA(array));
}

static bool append_exchanged(tn_py_call_key *key, PyObject *object, tn_py_origin *origin)
{
    tn_view view;
    if (!tn_py_peek(object, &view, origin))
        return false;
    uint64_t kind = origin->is_torch ? IS_TORCH : IS_EXCHANGED;
    return append_array(key, kind | (uint64_t)view.dtype << 32U, view.rank, view.shape,
                        view.strides, view.data);
}

static inline bool append_literal(tn_py_call_key *key, PyObject *object)
{
    if (!object || object == Py_None)
        return append_pair(key, OMITTED, 0);
    if (PyBool_Check(object))
        return append_pair(key, object == Py_True ? IS_TRUE : IS_FALSE, 0);
    if (PyFloat_CheckExact(object) || Py_IS_TYPE(object, &PyDoubleArrType_Type))
        return append_pair(key, PyFloat_CheckExact(object) ? IS_FLOAT : IS_NUMPY_FLOAT,
                           (uint64_t)tn_arg_float(PyFloat_AS_DOUBLE(object)).i);

    int overflow = 0;
    return PyLong_CheckExact(object) &&
           append_pair(key, IS_INT, (uint64_t)PyLong_AsLongLongAndOverflow(object, &overflow)) &&
           !overflow;
}

/* A dtype or a mode: a str that fits in a word, a type that lives for good, or a NumPy dtype. */
static bool append_name(tn_py_call_key *key, PyObject *object)
{
    if (PyUnicode_CheckExact(object)) {
        uint64_t letters = 0;
        size_t length = (size_t)PyUnicode_GET_LENGTH(object);
        if (!PyUnicode_IS_COMPACT_ASCII(object) || length > sizeof letters)
            return false;
        memcpy(&letters, PyUnicode_DATA(object), length);
        return append_pair(key, IS_TEXT | length << 8U, letters);
    }
    if (PyType_Check(object))
        return !PyType_HasFeature((PyTypeObject *)object, Py_TPFLAGS_HEAPTYPE) &&
               append_pair(key, IS_TYPE, (uintptr_t)object);
    return PyArray_DescrCheck(object) &&
           append_pair(key, IS_DTYPE, tn_py_dtype_of((PyArray_Descr *)object));
}

static bool append_attribute(tn_py_call_key *key, PyObject *object)
{
    if (append_literal(key, object))
        return true;
    if (!object || (!PyList_CheckExact(object) && !PyTuple_CheckExact(object)))
        return object && append_name(key, object);

    Py_ssize_t count = PySequence_Fast_GET_SIZE(object);
    /* As an axis, `()` is not `[]`. */
    bool fits = append_pair(key, IS_LIST, count ? (uint64_t)count : (uintptr_t)Py_TYPE(object));
    for (Py_ssize_t i = 0; fits && i < count; i++)
        fits = append_literal(key, PySequence_Fast_GET_ITEM(object, i));
    return fits;
}

static inline bool append_operand(tn_py_call_key *key, PyObject *object, tn_py_origin *origin)
{
    if (object && PyArray_CheckExact(object))
        return append_numpy(key, (PyArrayObject *)object);
    if (object && tn_py_is_known_array(object))
        return append_exchanged(key, object, origin);
    return append_literal(key, object);
}

static bool append_out(tn_py_call_key *key, PyObject *out, tn_py_origin *origin)
{
    if (!PyArray_CheckExact(out))
        return append_exchanged(key, out, origin);
    return PyArray_ISWRITEABLE((PyArrayObject *)out) && append_numpy(key, (PyArrayObject *)out);
}

bool tn_py_call_key_make(tn_py_call_key *key, tn_py_call *call)
{
    const tn_op *op = call->op;
    key->hash = 0;
    key->length = 0;
    key->array_count = 0;
    bool fits = append_pair(key, (uintptr_t)op, call->generation);
    for (int32_t i = 0; fits && i < op->param_count; i++) {
        fits = op->params[i]->kind == TN_ARG_TENSOR
                   ? append_operand(key, call->given[i], &call->origin)
                   : append_attribute(key, call->given[i]);
    }
    if (!fits || (call->out && !append_out(key, call->out, &call->origin)) ||
        key->length == TN_KEY_WORDS)
        return false;

    /* Only the exchange API makes torch's tensors quickly. */
    if (call->origin.is_torch && !call->origin.exchange)
        return false;
    key->context = tn_py_lasting_context(&call->origin);
    append(key, (uintptr_t)key->context);
    return key->context != NULL;
}
