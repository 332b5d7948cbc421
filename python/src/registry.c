/* What the runtime holds, as plain tuples. tenon._schema gives their fields names. */
#include "attributes.h"
#include "dtypes.h"

typedef PyObject *(*describer)(const void *item);

/* Describes `count` items, or with a negative count, those before a NULL. */
static PyObject *describe_each(const void *items, int32_t count, describer describe)
{
    const void *const *pointers = items;
    PyObject *list = PyList_New(0);
    for (int32_t i = 0; list && (count < 0 ? pointers[i] != NULL : i < count); i++) {
        PyObject *item = describe(pointers[i]);
        if (!item || PyList_Append(list, item) < 0)
            Py_CLEAR(list);
        Py_XDECREF(item);
    }
    return list;
}

/* Takes a list from the runtime. */
static PyObject *describe_list(void *items, describer describe)
{
    PyObject *list = items ? describe_each(items, -1, describe) : PyErr_NoMemory();
    tn_free(items);
    return list;
}

static PyObject *optional_dtype(tn_dtype dtype)
{
    tn_arg arg = tn_arg_dtype(dtype);
    return tn_py_attribute_object(&arg);
}

static PyObject *describe_param(const void *item)
{
    const tn_param *param = item;
    tn_arg dims = tn_arg_ints(param->dims, param->rank);
    return Py_BuildValue(
        "(sIIsNNNiiN)", param->name, param->kind, param->flags, param->type_text,
        PyBool_FromLong(tn_param_is_required(param)), tn_py_attribute_object(&param->default_value),
        optional_dtype(param->dtype), param->variable, param->tied, tn_py_attribute_object(&dims));
}

static PyObject *describe_variable(const void *item)
{
    const tn_variable *variable = item;
    PyObject *dtypes = PyTuple_New(variable->dtype_count);
    for (int32_t i = 0; dtypes && i < variable->dtype_count; i++)
        tn_py_set_item(&dtypes, i, tn_py_dtype_object(variable->dtypes[i]));
    return Py_BuildValue("(sN)", variable->name, dtypes);
}

static PyObject *describe_dim(const void *item)
{
    const tn_dim *dim = item;
    return Py_BuildValue("(si)", dim->name, dim->bound);
}

static PyObject *describe_kernel(const void *item)
{
    const tn_kernel_info *kernel = item;
    return Py_BuildValue("(sssNi)", kernel->name, kernel->plugin, kernel->device,
                         optional_dtype(kernel->dtype), kernel->priority);
}

static PyObject *describe_plugin(const void *item)
{
    const tn_plugin_info *plugin = item;
    return Py_BuildValue("(NsN)", PyUnicode_DecodeFSDefault(plugin->name), plugin->version,
                         PyUnicode_DecodeFSDefault(plugin->path));
}

static PyObject *describe_name(const void *item)
{
    return PyUnicode_FromString(((const tn_op *)item)->name);
}

static const tn_op *find_op(PyObject *name)
{
    const char *text = tn_py_text(name);
    const tn_op *op = NULL;
    tn_error error;
    if (text && tn_runtime_get_op(tn_py_runtime, text, &op, &error) != TN_OK)
        tn_py_raise(&error);
    return op;
}

static PyObject *schema(PyObject *Py_UNUSED(module), PyObject *name)
{
    const tn_op *op = find_op(name);
    if (!op)
        return NULL;
    return Py_BuildValue("(sssszINNNN)", op->name, op->schema, op->doc, op->plugin, op->grad,
                         op->flags, describe_each(op->params, op->param_count, describe_param),
                         describe_each(op->results, op->result_count, describe_param),
                         describe_each(op->variables, op->variable_count, describe_variable),
                         describe_each(op->dims, op->dim_count, describe_dim));
}

static PyObject *check_edition(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *name;
    const char *text;
    const tn_op *op = PyArg_ParseTuple(args, "Us", &name, &text) ? find_op(name) : NULL;
    if (!op)
        return NULL;
    tn_error error;
    if (tn_op_check_edition(op, text, &error) == TN_OK)
        Py_RETURN_NONE;
    tn_py_raise(&error);
    return NULL;
}

static PyObject *kernels(PyObject *Py_UNUSED(module), PyObject *name)
{
    const tn_op *op = find_op(name);
    if (!op)
        return NULL;

    PyThreadState *thread = PyEval_SaveThread(); /* It may load modules. */
    const tn_kernel_info **list = tn_op_kernels(op);
    PyEval_RestoreThread(thread);
    return describe_list((void *)list, describe_kernel);
}

static PyObject *op_names(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    return describe_list((void *)tn_runtime_ops(tn_py_runtime), describe_name);
}

static PyObject *plugins(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    return describe_list((void *)tn_runtime_plugins(tn_py_runtime), describe_plugin);
}

bool tn_py_add_registry(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"schema", schema, METH_O, NULL},
        {"check_edition", check_edition, METH_VARARGS, NULL},
        {"kernels", kernels, METH_O, NULL},
        {"op_names", op_names, METH_NOARGS, NULL},
        {"plugins", plugins, METH_NOARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
