#include "key.h"

#include "dtypes.h"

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
    IS_OPTIONS,
};

/* The search waits for the hash, so it is multiplied only once, in tn_py_key_place. */
static inline void append(tn_py_key *key, uint64_t word)
{
    key->words[key->length++] = word;
    key->hash = (key->hash << 23U | key->hash >> 41U) + word;
}

static inline bool append_pair(tn_py_key *key, uint64_t kind, uint64_t word)
{
    if (key->length + 2 > TN_KEY_WORDS)
        return false;
    append(key, kind);
    append(key, word);
    return true;
}

static inline bool append_layout(tn_py_key *key, uint64_t kind, int32_t rank, const int64_t *shape,
                                 const int64_t *strides, void *data)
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

static inline bool append_numpy(tn_py_key *key, PyArrayObject *array)
{
    return PyArray_ISALIGNED(array) && PyArray_ISNOTSWAPPED(array) &&
           append_layout(key, IS_NUMPY | (uint64_t)PyArray_TYPE(array) << 32U, PyArray_NDIM(array),
                         PyArray_DIMS(array), PyArray_STRIDES(array), PyArray_DATA(array));
}

static bool append_exchanged(tn_py_key *key, PyObject *object)
{
    tn_view view;
    if (!tn_py_peek(object, &view, key->origin))
        return false;
    uint64_t kind = key->origin->is_torch ? IS_TORCH : IS_EXCHANGED;
    return append_layout(key, kind | (uint64_t)view.dtype << 32U, view.rank, view.shape,
                         view.strides, view.data);
}

static inline bool append_literal(tn_py_key *key, PyObject *object)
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

static bool append_text(tn_py_key *key, const char *text, size_t length)
{
    size_t words = (length + 7) / 8;
    if (words >= (size_t)(TN_KEY_WORDS - key->length))
        return false;
    append(key, IS_TEXT | length << 8U);
    for (size_t start = 0; start < length; start += 8) {
        uint64_t letters = 0;
        memcpy(&letters, text + start, Py_MIN(length - start, sizeof letters));
        append(key, letters);
    }
    return true;
}

/* A dtype or a mode: a str, a type that lives for good, or a NumPy dtype. */
static bool append_name(tn_py_key *key, PyObject *object)
{
    if (PyUnicode_CheckExact(object))
        return PyUnicode_IS_COMPACT_ASCII(object) &&
               append_text(key, PyUnicode_DATA(object), (size_t)PyUnicode_GET_LENGTH(object));
    if (PyType_Check(object))
        return !PyType_HasFeature((PyTypeObject *)object, Py_TPFLAGS_HEAPTYPE) &&
               append_pair(key, IS_TYPE, (uintptr_t)object);
    return PyArray_DescrCheck(object) &&
           append_pair(key, IS_DTYPE, tn_py_dtype_of((PyArray_Descr *)object));
}

static bool append_attribute(tn_py_key *key, PyObject *object)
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

static inline bool append_array(tn_py_key *key, PyObject *object)
{
    return PyArray_CheckExact(object) ? append_numpy(key, (PyArrayObject *)object)
                                      : append_exchanged(key, object);
}

static inline bool append_operand(tn_py_key *key, PyObject *object)
{
    if (object && (PyArray_CheckExact(object) || tn_py_is_known_array(object)))
        return append_array(key, object);
    return append_literal(key, object);
}

static bool append_out(tn_py_key *key, PyObject *out)
{
    return (!PyArray_CheckExact(out) || PyArray_ISWRITEABLE((PyArrayObject *)out)) &&
           append_array(key, out);
}

/* Each `with` makes new settings, so it is what they choose that counts. */
static bool append_options(tn_py_key *key, const tn_context_options *options)
{
    uint64_t device = (uint64_t)options->device.type << 32U | (uint32_t)options->device.index;
    return append_pair(key, IS_OPTIONS, (uint64_t)options->threads) &&
           append_pair(key, device, (uint64_t)options->memory_cap) &&
           (!options->kernel || append_text(key, options->kernel, strlen(options->kernel)));
}

static inline void begin(tn_py_key *key, PyObject *const *given, PyObject *out,
                         tn_py_origin *origin)
{
    key->hash = 0;
    key->length = 0;
    key->array_count = 0;
    key->origin = origin;
    key->given = given;
    key->out = out;
}

static inline bool finish(tn_py_key *key, PyObject *defaults)
{
    /* Only the exchange API makes torch's tensors quickly. */
    if ((key->out && !append_out(key, key->out)) ||
        (key->origin->is_torch && !key->origin->exchange))
        return false;
    key->settings = tn_py_find_settings(defaults, key->origin);
    return key->settings &&
           (key->settings->is_default || append_options(key, &key->settings->options));
}

bool tn_py_key_of_op(tn_py_key *key, tn_py_call *call)
{
    const tn_op *op = call->op;
    begin(key, call->given, call->out, &call->origin);
    bool fits = append_pair(key, (uintptr_t)op, call->generation);
    for (int32_t i = 0; fits && i < op->param_count; i++) {
        fits = op->params[i]->kind == TN_ARG_TENSOR ? append_operand(key, call->given[i])
                                                    : append_attribute(key, call->given[i]);
    }
    return fits && finish(key, NULL);
}

bool tn_py_key_of_plan(tn_py_key *key, PyObject *const *inputs, int32_t count, PyObject *out,
                       PyObject *defaults, tn_py_origin *origin)
{
    begin(key, inputs, out, origin);
    bool fits = true;
    for (int32_t i = 0; fits && i < count; i++)
        fits = inputs[i] && append_array(key, inputs[i]);
    return fits && finish(key, defaults);
}
