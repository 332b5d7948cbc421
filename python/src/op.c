/* tenon.Op: any registered op as a Python function, straight from its schema. */
#include "call.h"
#include "torch.h"

#include <structmember.h>

typedef struct op_object {
    PyObject_HEAD
    vectorcallfunc vectorcall;
    PyObject *name;
    tn_py_binding binding;
} op_object;

static PyObject *op_call(PyObject *self, PyObject *const *args, size_t count, PyObject *keywords)
{
    tn_py_call call;
    bool ready = tn_py_call_begin(&call, &((op_object *)self)->binding, args,
                                  PyVectorcall_NARGS(count), keywords);
    for (int32_t i = 0; ready && i < call.op->param_count; i++)
        ready = tn_py_cast(&call, i);
    return tn_py_call_end(&call, ready);
}

static PyObject *op_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords))
{
    PyObject *name = NULL;
    int is_torch_kernel = 0;
    if (!PyArg_ParseTuple(args, "U|p:Op", &name, &is_torch_kernel) ||
        (is_torch_kernel && !tn_py_torch_prepare()))
        return NULL;
    const char *text = tn_py_text(name);
    op_object *self = text ? (op_object *)type->tp_alloc(type, 0) : NULL;
    if (!self)
        return NULL;

    self->vectorcall = op_call;
    self->name = Py_NewRef(name);
    self->binding.name = text;
    self->binding.is_torch_kernel = is_torch_kernel;
    if (!tn_py_resolve(&self->binding))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void op_dealloc(PyObject *object)
{
    op_object *self = (op_object *)object;
    Py_XDECREF(self->name);
    Py_XDECREF(self->binding.keywords);
    Py_TYPE(object)->tp_free(object);
}

/* What only describes the op is written in Python. */
static PyObject *get_from_hook(PyObject *self, void *hook)
{
    return tn_py_hook(hook, "(O)", ((op_object *)self)->name);
}

static PyObject *op_repr(PyObject *self)
{
    const tn_op *op = tn_py_resolve(&((op_object *)self)->binding);
    return op ? PyUnicode_FromFormat("<tenon.Op %s>", op->schema) : NULL;
}

static PyGetSetDef properties[] = {
    {"schema", get_from_hook, NULL, "The op's parsed schema.", "op_schema"},
    {"__doc__", get_from_hook, NULL, NULL, "op_doc"},
    {"__name__", get_from_hook, NULL, NULL, "op_function_name"},
    {"__signature__", get_from_hook, NULL, NULL, "op_signature"},
    {0},
};

static PyMemberDef members[] = {
    {"name", T_OBJECT, offsetof(op_object, name), READONLY, "Such as 'la.cholesky'."},
    {0},
};

static PyTypeObject op_type = {
    .ob_base = TN_PY_TYPE_HEAD,
    .tp_name = "tenon.Op",
    .tp_basicsize = sizeof(op_object),
    .tp_flags = Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(op_object, vectorcall),
    .tp_call = PyVectorcall_Call,
    .tp_new = op_new,
    .tp_dealloc = op_dealloc,
    .tp_repr = op_repr,
    .tp_getset = properties,
    .tp_members = members,
};

bool tn_py_add_op(PyObject *module)
{
    return PyModule_AddType(module, &op_type) == 0;
}
