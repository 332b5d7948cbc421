/* Programs and their values: the parts that touch the host API. */
#include "program.h"

#include "dtypes.h"
#include "variables.h"

#include <structmember.h>

typedef struct value_object {
    PyObject_HEAD
    tn_py_program *program;
    tn_value *value;
} value_object;

static PyTypeObject value_type;
static PyObject *open_program; /* A ContextVar. */
static _Thread_local bool are_disguised;

tn_py_program *tn_py_open_program(void)
{
    PyObject *found = tn_py_variable(open_program);
    return found == Py_None ? NULL : (tn_py_program *)found;
}

PyObject *tn_py_close_program(void)
{
    return tn_py_open_program() ? PyContextVar_Set(open_program, Py_None) : Py_NewRef(Py_None);
}

void tn_py_reopen_program(PyObject *token)
{
    if (token != Py_None && PyContextVar_Reset(open_program, token) < 0)
        PyErr_WriteUnraisable(token);
    Py_DECREF(token);
}

bool tn_py_is_value(PyObject *object)
{
    return Py_TYPE(object)->tp_base == &value_type;
}

tn_value *tn_py_value_in(const tn_py_program *program, PyObject *value)
{
    const value_object *self = (const value_object *)value;
    if (self->program == program)
        return self->value;
    Py_XDECREF(PyObject_CallMethod((PyObject *)self->program, "_refuse_stray", NULL));
    return NULL;
}

static PyObject *new_value(tn_py_program *program, tn_value *value)
{
    static PyTypeObject *public_type;
    if (tn_value_type(value)->dtype == TN_NO_DTYPE)
        Py_RETURN_NONE;
    if (!public_type && !(public_type = (PyTypeObject *)tn_py_hook("value_type", "()")))
        return NULL;

    value_object *self = (value_object *)public_type->tp_alloc(public_type, 0);
    if (self) {
        self->program = (tn_py_program *)Py_NewRef(program);
        self->value = value;
    }
    return (PyObject *)self;
}

static void value_dealloc(PyObject *self)
{
    Py_DECREF(((value_object *)self)->program);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *value_shape(PyObject *self, void *Py_UNUSED(closure))
{
    return tn_py_shape(tn_value_type(((value_object *)self)->value));
}

static PyObject *value_dtype(PyObject *self, void *Py_UNUSED(closure))
{
    return tn_py_dtype_object(tn_value_type(((value_object *)self)->value)->dtype);
}

static PyObject *value_name(PyObject *self, void *Py_UNUSED(closure))
{
    return Py_BuildValue("z", tn_value_name(((value_object *)self)->value));
}

static PyObject *value_program(PyObject *self, void *Py_UNUSED(closure))
{
    return Py_NewRef(((value_object *)self)->program);
}

static PyObject *value_identity(PyObject *self, void *Py_UNUSED(closure))
{
    return PyLong_FromVoidPtr(((value_object *)self)->value);
}

static PyObject *value_copy(PyObject *self, PyObject *Py_UNUSED(unused))
{
    return new_value(((value_object *)self)->program, ((value_object *)self)->value);
}

static PyObject *value_become(PyObject *object, PyObject *other)
{
    value_object *self = (value_object *)object;
    if (!tn_py_is_value(other))
        return PyErr_Format(PyExc_TypeError, "expected a Value, but got %R", other);
    tn_value *value = tn_py_value_in(self->program, other);
    if (!value)
        return NULL;
    self->value = value;
    Py_RETURN_NONE;
}

/* `isinstance` asks for this after the real type. */
static PyObject *value_class(PyObject *self, void *Py_UNUSED(closure))
{
    if (!are_disguised)
        return Py_NewRef(Py_TYPE(self));
    are_disguised = false;
    PyObject *program = (PyObject *)((value_object *)self)->program;
    PyObject *apparent = PyObject_CallMethod(program, "_apparent_class", "O", self);
    are_disguised = true;
    return apparent;
}

static PyObject *disguise_values(PyObject *Py_UNUSED(module), PyObject *flag)
{
    are_disguised = flag == Py_True;
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"disguise_values", disguise_values, METH_O,
     "Sets whether, on this thread, a Value's __class__ is that of what it stands for."},
    {0},
};

static PyMethodDef value_methods[] = {
    {"_copy", value_copy, METH_NOARGS, "Another object that stands for the same value."},
    {"_become", value_become, METH_O, "Makes this object stand for the value of another."},
    {0},
};

static PyGetSetDef value_properties[] = {
    {"__class__", value_class, NULL, NULL, NULL},
    {"_program", value_program, NULL, NULL, NULL},
    {"_id", value_identity, NULL, "The same for objects that stand for the same value.", NULL},
    {"_shape", value_shape, NULL, "None stands for a size that is not known yet.", NULL},
    {"dtype", value_dtype, NULL, NULL, NULL},
    {"name", value_name, NULL, "An input's name; None for any other value.", NULL},
    {0},
};

static PyTypeObject value_type = {
    .ob_base = TN_PY_TYPE_HEAD,
    .tp_name = "tenon._core.Value",
    .tp_basicsize = sizeof(value_object),
    .tp_flags = Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_dealloc = value_dealloc,
    .tp_methods = value_methods,
    .tp_getset = value_properties,
};

static bool check_idle(bool busy)
{
    if (busy)
        PyErr_SetString(PyExc_RuntimeError, "another thread is using the program");
    return !busy;
}

static bool check_may_change(const tn_py_program *self)
{
    return check_idle(self->adding || self->readers);
}

bool tn_py_program_begin_reading(tn_py_program *program)
{
    program->readers += !program->adding;
    return check_idle(program->adding);
}

static tn_node *add_node_at(tn_py_program *program, const char *file, int32_t line, const tn_op *op,
                            const tn_arg *args)
{
    if (!check_may_change(program))
        return NULL;

    /* An infermeta function in Python lets other threads run. */
    tn_node *node = NULL;
    tn_error error;
    program->adding = true;
    tn_status status =
        tn_program_add_at(program->program, file, line, op, args, op->param_count, &node, &error);
    program->adding = false;
    if (status != TN_OK)
        tn_py_raise(&error);
    return node;
}

/* A trace's node gets the place in the user's code that it comes from. */
static tn_node *add_node(tn_py_program *program, const tn_op *op, const tn_arg *args)
{
    if (!program->interposes)
        return add_node_at(program, NULL, 0, op, args);

    const char *file = NULL;
    int line = 0;
    PyObject *place = PyObject_CallMethod((PyObject *)program, "_place", NULL);
    bool is_read = place && PyArg_ParseTuple(place, "yi", &file, &line);
    tn_node *node = is_read ? add_node_at(program, file, line, op, args) : NULL;
    Py_XDECREF(place);
    return node;
}

static PyObject *results_of(tn_py_program *program, const tn_op *op, const tn_node *node)
{
    int32_t count = 0;
    while (tn_node_result(node, count))
        count++;
    if (count < 2 && !tn_op_returns_list(op))
        return count ? new_value(program, tn_node_result(node, 0)) : Py_NewRef(Py_None);

    PyObject *values = PyTuple_New(count);
    for (int32_t i = 0; values && i < count; i++)
        tn_py_set_item(&values, i, new_value(program, tn_node_result(node, i)));
    return values;
}

/* The operands whose dtypes decide those of the results: none, if an attribute may. */
static PyObject *deciding_operands(const tn_op *op, PyObject *const *given)
{
    for (int32_t i = 0; i < op->param_count; i++) {
        if (op->params[i]->kind == TN_ARG_DTYPE || op->params[i]->kind == TN_ARG_REGION)
            return PyList_New(0);
    }
    PyObject *operands = PyList_New(0);
    for (int32_t i = 0; operands && i < op->param_count; i++) {
        bool is_free = op->params[i]->kind == TN_ARG_TENSOR && op->params[i]->dtype == TN_NO_DTYPE;
        if (is_free && given[i] && given[i] != Py_None && PyList_Append(operands, given[i]) < 0)
            Py_CLEAR(operands);
    }
    return operands;
}

PyObject *tn_py_program_add(tn_py_program *program, const tn_op *op, const tn_arg *args,
                            PyObject *const *given)
{
    const tn_node *node = add_node(program, op, args);
    PyObject *results = node ? results_of(program, op, node) : NULL;
    if (!results || !program->interposes)
        return results;

    bool is_view = op->flags & TN_OP_VIEW;
    PyObject *objects = PyTuple_New(op->param_count);
    for (int32_t i = 0; objects && i < op->param_count; i++)
        PyTuple_SET_ITEM(objects, i, Py_NewRef(given[i] ? given[i] : Py_None));
    PyObject *tied = PyTuple_New(is_view ? 0 : op->result_count);
    for (int32_t i = 0; tied && i < PyTuple_GET_SIZE(tied); i++)
        tn_py_set_item(&tied, i, PyLong_FromLong(op->results[i]->tied));
    return PyObject_CallMethod((PyObject *)program, "_added", "(sNNiNN)", op->name, objects,
                               results, is_view, tied, deciding_operands(op, given));
}

/* Takes `program`, even if it fails. */
static PyObject *new_program(PyTypeObject *type, tn_program *program)
{
    tn_py_program *self = (tn_py_program *)type->tp_alloc(type, 0);
    if (!self) {
        tn_program_release(program);
        return NULL;
    }
    self->program = program;
    return (PyObject *)self;
}

PyObject *tn_py_program_copy(tn_py_program *program, PyTypeObject *type)
{
    if (!tn_py_program_begin_reading(program))
        return NULL;
    tn_plan_options no_passes = {.size = sizeof no_passes, .passes = ""};
    tn_program *copy = NULL;
    tn_error error;
    tn_status status = tn_program_optimize(program->program, &no_passes, &copy, &error);
    program->readers--;
    return status == TN_OK ? new_program(type, copy) : tn_py_raise(&error);
}

static PyObject *program_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    if (!PyArg_ParseTupleAndKeywords(args, keywords, ":Program", (char *[]){NULL}))
        return NULL;

    tn_program *program = NULL;
    tn_error error;
    if (tn_program_create(tn_py_runtime, &program, &error) != TN_OK)
        return tn_py_raise(&error);
    return new_program(type, program);
}

static void program_dealloc(PyObject *self)
{
    tn_program_release(((tn_py_program *)self)->program);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *program_parse(PyObject *type, PyObject *args)
{
    const char *text = NULL;
    Py_ssize_t length = 0;
    const char *source = NULL;
    if (!PyArg_ParseTuple(args, "s#|y:parse", &text, &length, &source))
        return NULL;

    tn_program *program = NULL;
    tn_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tn_status status =
        tn_program_parse(tn_py_runtime, text, (size_t)length, source, &program, &error);
    PyEval_RestoreThread(thread);
    return status == TN_OK ? new_program((PyTypeObject *)type, program) : tn_py_raise(&error);
}

static PyObject *program_input(PyObject *object, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"name", "shape", "dtype", NULL};
    const char *name = NULL;
    PyObject *shape_object = NULL;
    PyObject *dtype_object = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "sOO:input", names, &name, &shape_object,
                                     &dtype_object))
        return NULL;

    int32_t rank = 0;
    int64_t shape[TN_MAX_RANK];
    tn_dtype dtype = tn_py_read_dtype(dtype_object);
    if (dtype == TN_NO_DTYPE || !tn_py_read_shape(shape_object, &rank, shape)) {
        tn_py_prefix_error("input '%s'", name);
        return NULL;
    }

    tn_py_program *self = (tn_py_program *)object;
    tn_value *value = NULL;
    tn_error error;
    if (!check_may_change(self))
        return NULL;
    if (tn_program_add_input(self->program, name, dtype, rank, shape, &value, &error) != TN_OK)
        return tn_py_raise(&error);
    return new_value(self, value);
}

static PyObject *program_add_output(PyObject *object, PyObject *output)
{
    if (!tn_py_is_value(output))
        return PyErr_Format(PyExc_TypeError, "an output must be a Value, but got %s",
                            Py_TYPE(output)->tp_name);

    tn_py_program *self = (tn_py_program *)object;
    tn_value *value = tn_py_value_in(self, output);
    tn_error error;
    if (!value || !check_may_change(self))
        return NULL;
    if (tn_program_add_output(self->program, value, &error) != TN_OK)
        return tn_py_raise(&error);
    Py_RETURN_NONE;
}

static PyObject *collect_values(PyObject *object, int32_t (*count)(const tn_program *),
                                tn_value *(*get)(const tn_program *, int32_t))
{
    tn_py_program *self = (tn_py_program *)object;
    PyObject *values = PyTuple_New(count(self->program));
    for (int32_t i = 0; values && i < PyTuple_GET_SIZE(values); i++)
        tn_py_set_item(&values, i, new_value(self, get(self->program, i)));
    return values;
}

static PyObject *program_inputs(PyObject *self, void *Py_UNUSED(closure))
{
    return collect_values(self, tn_program_input_count, tn_program_input);
}

static PyObject *program_outputs(PyObject *self, void *Py_UNUSED(closure))
{
    return collect_values(self, tn_program_output_count, tn_program_output);
}

PyObject *tn_py_program_text(const tn_program *program,
                             tn_status (*print)(const tn_program *, char **, tn_error *))
{
    char *text = NULL;
    tn_error error;
    if (print(program, &text, &error) != TN_OK)
        return tn_py_raise(&error);
    return tn_py_take_text(text);
}

static PyObject *program_str(PyObject *self)
{
    return tn_py_program_text(((tn_py_program *)self)->program, tn_program_print);
}

static PyObject *program_dot(PyObject *self, PyObject *Py_UNUSED(unused))
{
    return tn_py_program_text(((tn_py_program *)self)->program, tn_program_draw);
}

static PyObject *program_copy_as(PyObject *self, PyObject *type)
{
    if (!PyType_Check(type) || !PyType_IsSubtype((PyTypeObject *)type, &tn_py_program_type))
        return PyErr_Format(PyExc_TypeError, "expected a class of programs, but got %R", type);
    return tn_py_program_copy((tn_py_program *)self, (PyTypeObject *)type);
}

static PyMethodDef program_methods[] = {
    {"_copy_as", program_copy_as, METH_O, NULL},
    {"input", TN_PY_FUNCTION(program_input), METH_VARARGS | METH_KEYWORDS,
     "input($self, name, shape, dtype)\n--\n\nAdds an input. A size of None is any size."},
    {"dot", program_dot, METH_NOARGS, "Draws the program in Graphviz's language."},
    {"_add_output", program_add_output, METH_O, NULL},
    {"_parse", program_parse, METH_VARARGS | METH_CLASS, NULL},
    {0},
};

static PyGetSetDef program_properties[] = {
    {"inputs", program_inputs, NULL, NULL, NULL},
    {"outputs", program_outputs, NULL, NULL, NULL},
    {0},
};

static PyMemberDef program_members[] = {
    {"_interposes", T_BOOL, offsetof(tn_py_program, interposes), 0, NULL},
    {0},
};

PyTypeObject tn_py_program_type = {
    .ob_base = TN_PY_TYPE_HEAD,
    .tp_name = "tenon._core.Program",
    .tp_basicsize = sizeof(tn_py_program),
    .tp_flags = Py_TPFLAGS_BASETYPE,
    .tp_new = program_new,
    .tp_dealloc = program_dealloc,
    .tp_str = program_str,
    .tp_methods = program_methods,
    .tp_members = program_members,
    .tp_getset = program_properties,
};

bool tn_py_add_program(PyObject *module)
{
    open_program = PyContextVar_New("tenon.Program", NULL);
    return PyModule_AddObjectRef(module, "open_program", open_program) == 0 &&
           PyModule_AddFunctions(module, functions) == 0 &&
           PyModule_AddType(module, &tn_py_program_type) == 0 &&
           PyModule_AddType(module, &value_type) == 0;
}
