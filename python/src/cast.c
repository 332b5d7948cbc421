/* Python objects as tn_args.
 *
 * A reader here fails with no exception when the object is of the wrong type; `cast_with` then says
 * which type was expected. The core checks the rest: shapes, dtypes and ranges. */
#include "cast.h"

#include "attributes.h"
#include "dtypes.h"
#include "program.h"
#include "tensor.h"

typedef bool (*reader)(tn_py_call *call, const tn_param *param, PyObject *object, tn_arg *arg);

/* Takes `object`, which may be NULL with an exception, and lends it for the rest of the call. */
static PyObject *keep(tn_py_call *call, PyObject *object)
{
    if (object && !call->kept)
        call->kept = PyList_New(0);
    bool kept = object && call->kept && PyList_Append(call->kept, object) == 0;
    Py_XDECREF(object);
    return kept ? object : NULL;
}

/* Room for `count` numbers or pointers, for the rest of the call. */
static void *reserve(tn_py_call *call, Py_ssize_t count)
{
    if ((size_t)count <= Py_ARRAY_LENGTH(call->scratch) - call->scratch_used) {
        call->scratch_used += (size_t)count;
        return call->scratch + call->scratch_used - count;
    }
    if (count > INT32_MAX)
        return PyErr_Format(PyExc_ValueError, "a list has at most %d items", INT32_MAX);
    PyObject *bytes = keep(call, PyByteArray_FromStringAndSize(NULL, count * 8));
    return bytes ? PyByteArray_AS_STRING(bytes) : NULL;
}

static bool is_bool(PyObject *object)
{
    return PyBool_Check(object) || PyArray_IsScalar(object, Bool);
}

static bool is_number(PyObject *object)
{
    return PyFloat_Check(object) || PyLong_Check(object) || PyComplex_Check(object) ||
           PyArray_IsScalar(object, Number) || is_bool(object);
}

static bool is_list(PyObject *object)
{
    return PyTuple_Check(object) || PyList_Check(object) || PyRange_Check(object);
}

static bool read_bool(tn_py_call *Py_UNUSED(call), const tn_param *Py_UNUSED(param),
                      PyObject *object, tn_arg *arg)
{
    if (!is_bool(object))
        return false;
    *arg = tn_arg_bool(PyObject_IsTrue(object) == 1);
    return true;
}

static bool read_plain_int(tn_py_call *Py_UNUSED(call), const tn_param *Py_UNUSED(param),
                           PyObject *object, tn_arg *arg)
{
    if (!PyLong_CheckExact(object) && (!PyIndex_Check(object) || is_bool(object)))
        return false;

    int overflow = 0;
    *arg = tn_arg_int(PyLong_AsLongLongAndOverflow(object, &overflow));
    if (overflow)
        PyErr_SetString(PyExc_ValueError, "must fit in a signed 64-bit integer");
    return arg->i != -1 || !PyErr_Occurred();
}

static bool read_float(tn_py_call *Py_UNUSED(call), const tn_param *Py_UNUSED(param),
                       PyObject *object, tn_arg *arg)
{
    if (!PyFloat_Check(object) && !PyArray_IsScalar(object, Floating) &&
        !PyArray_IsScalar(object, Integer) && (!PyLong_Check(object) || PyBool_Check(object)))
        return false;
    *arg = tn_arg_float(PyFloat_AsDouble(object));
    return arg->f != -1 || !PyErr_Occurred();
}

static bool read_str(tn_py_call *Py_UNUSED(call), const tn_param *Py_UNUSED(param),
                     PyObject *object, tn_arg *arg)
{
    *arg = tn_arg_str(PyUnicode_Check(object) ? tn_py_text(object) : NULL);
    return arg->s != NULL;
}

static bool read_dtype(tn_py_call *Py_UNUSED(call), const tn_param *Py_UNUSED(param),
                       PyObject *object, tn_arg *arg)
{
    *arg = tn_arg_dtype(is_number(object) ? TN_NO_DTYPE : tn_py_read_dtype(object));
    return arg->dtype != TN_NO_DTYPE;
}

static bool read_device(tn_py_call *Py_UNUSED(call), const tn_param *Py_UNUSED(param),
                        PyObject *object, tn_arg *arg)
{
    arg->kind = TN_ARG_DEVICE;
    return tn_py_read_device(object, &arg->device);
}

static bool read_array(tn_py_call *call, const tn_param *param, PyObject *object, tn_arg *arg)
{
    bool updated = (param->flags & TN_PARAM_INPLACE) && !call->program;
    uint32_t flags = updated ? TN_PY_KEEP | TN_PY_WRITE : call->import_flags;
    tn_tensor *tensor = tn_py_import(object, flags, &call->origin);
    if (tensor && call->program) {
        /* A constant must not change when the user's array does. */
        tn_tensor *shared = tensor;
        tensor = tn_py_copy(shared, (tn_device){TN_CPU, 0}, call->origin.stream);
        tn_tensor_release(shared);
    }
    *arg = tn_arg_tensor(tensor);
    return tensor != NULL;
}

/* The arguments whose dtype a number for `param` would take, with None for the other ones. */
static PyObject *arguments_alike(const tn_py_call *call, const tn_param *param)
{
    PyObject *alike = PyTuple_New(call->op->param_count);
    for (int32_t i = 0; alike && i < call->op->param_count; i++) {
        bool shares = param->variable >= 0 && call->op->params[i]->variable == param->variable;
        PyTuple_SET_ITEM(alike, i, Py_NewRef(shares && call->given[i] ? call->given[i] : Py_None));
    }
    return alike;
}

/* Lends what the open program wants in place of an operand or a Value. */
static PyObject *interpose(tn_py_call *call, const tn_param *param, PyObject *object)
{
    if (!call->program || !call->program->interposes ||
        (param->kind != TN_ARG_TENSOR && !tn_py_is_value(object)))
        return object;
    bool fixes = param->kind == TN_ARG_TENSOR && param->dtype != TN_NO_DTYPE;
    PyObject *dtype = fixes ? tn_py_dtype_object(param->dtype) : Py_NewRef(Py_None);
    return keep(call, PyObject_CallMethod((PyObject *)call->program, "_argument", "(OiNN)", object,
                                          (param->flags & TN_PARAM_INPLACE) != 0, dtype,
                                          arguments_alike(call, param)));
}

static bool read_value_or_array(tn_py_call *call, const tn_param *param, PyObject *object,
                                tn_arg *arg)
{
    object = interpose(call, param, object);
    if (!object)
        return false;
    if (!tn_py_is_value(object))
        return read_array(call, param, object, arg);
    *arg = tn_arg_value(tn_py_value_in(call->program, object));
    return arg->value != NULL;
}

/* No tn_arg holds an int beyond i64, so it goes as a float or as an array of u64. */
static bool read_large_int(tn_py_call *call, const tn_param *param, PyObject *object, tn_arg *arg)
{
    PyObject *number =
        keep(call, param->kind == TN_ARG_TENSOR
                       ? tn_py_hook("large_operand", "(OzN)", object, tn_dtype_name(param->dtype),
                                    arguments_alike(call, param))
                       : tn_py_hook("large_scalar", "(O)", object));
    if (!number)
        return false;
    return (PyFloat_Check(number) ? read_float : read_array)(call, param, number, arg);
}

static bool read_number(tn_py_call *call, const tn_param *param, PyObject *object, tn_arg *arg)
{
    if (PyFloat_CheckExact(object))
        return read_float(call, param, object, arg);
    if (is_bool(object))
        return read_bool(call, param, object, arg);
    if (PyIndex_Check(object)) {
        int overflow = 0;
        *arg = tn_arg_int(PyLong_AsLongLongAndOverflow(object, &overflow));
        return overflow ? read_large_int(call, param, object, arg) : !PyErr_Occurred();
    }
    if (!PyComplex_Check(object) && !PyArray_IsScalar(object, ComplexFloating))
        return read_float(call, param, object, arg);

    Py_complex number = PyComplex_AsCComplex(object);
    *arg = (tn_arg){.kind = TN_ARG_COMPLEX, .z = {number.real, number.imag}};
    return !PyErr_Occurred();
}

static bool has_array_operand(const tn_py_call *call)
{
    for (int32_t i = 0; i < call->op->param_count; i++) {
        PyObject *given = call->given[i];
        if (call->op->params[i]->kind == TN_ARG_TENSOR && given && given != Py_None &&
            !is_number(given))
            return true;
    }
    return false;
}

/* Beside an array, a NumPy scalar is a number, and takes that array's dtype. Alone, it keeps its
 * own. */
static bool read_operand(tn_py_call *call, const tn_param *param, PyObject *object, tn_arg *arg)
{
    if (PyArray_CheckExact(object) && !call->program)
        return read_array(call, param, object, arg);
    bool numeric = PyFloat_CheckExact(object) ||
                   (!tn_py_is_known_array(object) && is_number(object) &&
                    (!PyArray_IsScalar(object, Generic) || has_array_operand(call)));
    return (numeric ? read_number : read_value_or_array)(call, param, object, arg);
}

static bool read_scalar(tn_py_call *call, const tn_param *param, PyObject *object, tn_arg *arg)
{
    if (is_number(object))
        return read_number(call, param, object, arg);
    return !is_list(object) && read_value_or_array(call, param, object, arg);
}

static bool read_int(tn_py_call *call, const tn_param *param, PyObject *object, tn_arg *arg)
{
    if (PyLong_CheckExact(object) || !(param->flags & TN_PARAM_MUTABLE) || is_number(object))
        return read_plain_int(call, param, object, arg);
    return !is_list(object) && read_value_or_array(call, param, object, arg);
}

static bool refuse_item(Py_ssize_t index, PyObject *item, const char *expected)
{
    if (!PyErr_Occurred())
        PyErr_Format(PyExc_TypeError, "must be a list of %s, but item %zd is %s", expected, index,
                     Py_TYPE(item)->tp_name);
    return false;
}

/* A tuple of a list's items, which nothing that runs during the call can change. */
static PyObject *freeze(tn_py_call *call, PyObject *list)
{
    return PyTuple_CheckExact(list) ? list : keep(call, PySequence_Tuple(list));
}

/* An item of a mutable list may be an array of one integer, as it may be such a Value. */
static bool read_listed_int(tn_py_call *call, const tn_param *param, PyObject *object, tn_arg *arg)
{
    if (!PyLong_CheckExact(object) && (param->flags & TN_PARAM_MUTABLE))
        object = keep(call, tn_py_hook("single_item", "(O)", object));
    return object && read_plain_int(call, param, object, arg);
}

static bool read_items(tn_py_call *call, const tn_param *param, PyObject *items, tn_arg *arg)
{
    static const struct {
        reader read;
        const char *name;
    } kinds[] = {
        {read_bool, "bool"}, {read_listed_int, "int"}, {read_float, "float"}, {read_str, "str"}};
    tn_kind kind = param->kind - TN_ARG_BOOLS;
    Py_ssize_t count = PyTuple_GET_SIZE(items);
    int64_t *elements = reserve(call, count);
    for (Py_ssize_t i = 0; elements && i < count; i++) {
        tn_arg item;
        if (!kinds[kind].read(call, param, PyTuple_GET_ITEM(items, i), &item))
            return refuse_item(i, PyTuple_GET_ITEM(items, i), kinds[kind].name);
        memcpy(&elements[i], &item.i, sizeof item.i); /* Each kind of item takes these 8 bytes. */
    }
    *arg = (tn_arg){.kind = param->kind, .count = (int32_t)count, .ints = elements};
    return elements != NULL;
}

static bool holds_value(PyObject *items)
{
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(items); i++) {
        if (tn_py_is_value(PyTuple_GET_ITEM(items, i)))
            return true;
    }
    return false;
}

/* For a reduction, and for any op that follows their convention, no axes stand for all. */
static bool is_axis_list(const tn_param *param)
{
    return strcmp(param->name, "axis") == 0 && param->default_value.kind == TN_ARG_INTS &&
           param->default_value.count == 0;
}

static bool read_list(tn_py_call *call, const tn_param *param, PyObject *object, tn_arg *arg)
{
    bool mutable = param->flags & TN_PARAM_MUTABLE;
    if (!is_list(object)) {
        if (param->kind == TN_ARG_INTS && (mutable || !PyArray_Check(object)))
            return read_int(call, param, object, arg);
        if (!PyArray_Check(object))
            return false;
    }

    PyObject *items = freeze(call, object);
    if (!items)
        return false;
    if (PyTuple_GET_SIZE(items) == 0 && !PyList_Check(object) && is_axis_list(param)) {
        Py_XDECREF(tn_py_hook("refuse_no_axes", "(O)", object));
        return false;
    }
    if (!mutable || !call->program || !holds_value(items))
        return read_items(call, param, items, arg);
    PyObject *stacked = keep(call, tn_py_hook("stack_ints", "(O)", items));
    return stacked && read_value_or_array(call, param, stacked, arg);
}

/* Gives the tn_value or the tn_tensor of one member of a list of operands. */
static void *read_member(tn_py_call *call, const tn_param *param, PyObject *item)
{
    item = interpose(call, param, item);
    if (item && call->program && !tn_py_is_value(item))
        item = keep(call, tn_py_hook("constant", "(O)", item));

    tn_arg member;
    if (!item || !read_value_or_array(call, param, item, &member))
        return NULL;
    if (member.kind == TN_ARG_VALUE)
        return member.value;
    return keep(call, tn_py_tensor_new(member.tensor, NULL)) ? member.tensor : NULL;
}

static bool read_operands(tn_py_call *call, const tn_param *param, PyObject *object, tn_arg *arg)
{
    PyObject *items = is_list(object) ? freeze(call, object) : NULL;
    void **members = items ? reserve(call, PyTuple_GET_SIZE(items)) : NULL;
    if (!members)
        return false;

    int32_t count = (int32_t)PyTuple_GET_SIZE(items);
    for (int32_t i = 0; i < count; i++) {
        members[i] = read_member(call, param, PyTuple_GET_ITEM(items, i));
        if (!members[i])
            return refuse_item(i, PyTuple_GET_ITEM(items, i), "arrays");
    }
    *arg = call->program ? tn_arg_values((tn_value **)members, count)
                         : tn_arg_tensors((tn_tensor **)members, count);
    return true;
}

/* It takes a copy, since another thread may add to the program during the call. */
static bool read_region(tn_py_call *call, const tn_param *Py_UNUSED(param), PyObject *object,
                        tn_arg *arg)
{
    if (!PyObject_TypeCheck(object, &tn_py_program_type))
        return false;
    PyObject *copy = keep(call, tn_py_program_copy((tn_py_program *)object, &tn_py_program_type));
    *arg = tn_arg_region(copy ? ((tn_py_program *)copy)->program : NULL);
    return copy != NULL;
}

__attribute__((cold)) static bool refuse(const tn_py_call *call, int32_t index,
                                         const char *expected)
{
    const tn_param *param = call->op->params[index];
    const PyObject *given = call->given[index];
    bool takes_value = (param->flags & TN_PARAM_MUTABLE) ||
                       (param->kind == TN_ARG_TENSOR && !(param->flags & TN_PARAM_LIST));
    if (!given)
        PyErr_SetString(PyExc_TypeError, "must be given");
    else if (!PyErr_Occurred())
        PyErr_Format(PyExc_TypeError, "must be %s%s, but got %s", expected,
                     takes_value ? " or Value" : "", given->ob_type->tp_name);
    tn_py_prefix_error("%s(): argument '%s' (position %d)", tn_py_function_name(call->op),
                       param->name, index + 1);
    return false;
}

static inline bool cast_with(tn_py_call *call, int32_t index, reader read, const char *expected)
{
    const tn_param *param = call->op->params[index];
    PyObject *given = call->given[index];
    tn_arg *arg = &call->args[index];
    if ((!given || given == Py_None) && !tn_param_is_required(param))
        *arg = (tn_arg){.kind = TN_ARG_NONE};
    else if (!given || given == Py_None || !read(call, param, given, arg))
        return refuse(call, index, expected);
    call->cast_count = index + 1;
    return true;
}

#define DEFINE_CAST(name, read, expected)                                                          \
    bool tn_py_cast_##name(tn_py_call *call, int32_t index)                                        \
    {                                                                                              \
        return cast_with(call, index, read, expected);                                             \
    }

DEFINE_CAST(operand, read_operand, "an array, a number")
DEFINE_CAST(operands, read_operands, "a list of arrays or Values")
DEFINE_CAST(dense, read_array, "an array")
DEFINE_CAST(bool, read_bool, "bool")
DEFINE_CAST(int, read_int, "int")
DEFINE_CAST(float, read_float, "float")
DEFINE_CAST(scalar, read_scalar, "a number")
DEFINE_CAST(str, read_str, "str")
DEFINE_CAST(dtype, read_dtype, "a dtype")
DEFINE_CAST(device, read_device, "a device")
DEFINE_CAST(list, read_list, "a list")

bool tn_py_cast(tn_py_call *call, int32_t index)
{
    const tn_param *param = call->op->params[index];
    switch (param->kind) {
    case TN_ARG_TENSOR:
        if (param->flags & TN_PARAM_LIST)
            return tn_py_cast_operands(call, index);
        return tn_py_cast_operand(call, index);
    case TN_ARG_DENSE:
        return tn_py_cast_dense(call, index);
    case TN_ARG_BOOL:
        return tn_py_cast_bool(call, index);
    case TN_ARG_INT:
        return tn_py_cast_int(call, index);
    case TN_ARG_FLOAT:
        return tn_py_cast_float(call, index);
    case TN_ARG_SCALAR:
        return tn_py_cast_scalar(call, index);
    case TN_ARG_STR:
        return tn_py_cast_str(call, index);
    case TN_ARG_DTYPE:
        return tn_py_cast_dtype(call, index);
    case TN_ARG_DEVICE:
        return tn_py_cast_device(call, index);
    case TN_ARG_REGION:
        return cast_with(call, index, read_region, "a Program");
    default:
        return tn_py_cast_list(call, index);
    }
}

static bool is_mutable(const tn_py_call *call, int32_t index)
{
    return call->op->params[index]->flags & TN_PARAM_MUTABLE;
}

bool tn_py_cast_literals_to_values(tn_py_call *call)
{
    bool any_value = false;
    for (int32_t i = 0; i < call->op->param_count; i++)
        any_value |= is_mutable(call, i) && call->args[i].kind == TN_ARG_VALUE;

    for (int32_t i = 0; any_value && i < call->op->param_count; i++) {
        tn_arg *arg = &call->args[i];
        if (!is_mutable(call, i) || arg->kind == TN_ARG_NONE || arg->kind == TN_ARG_VALUE ||
            arg->kind == TN_ARG_TENSOR)
            continue;
        PyObject *value = keep(call, tn_py_hook("literal", "(N)", tn_py_attribute_object(arg)));
        if (!value || !read_value_or_array(call, call->op->params[i], value, arg))
            return false;
    }
    return true;
}
