/* Python functions as ops: the package's half of the plugin `pyop`. It registers them in that
 * plugin's name, and holds their infermeta function and their kernel. Both run on any thread, with
 * or without the GIL, under a host in Python or in C. */
#include "python_operator.h"

#include "attributes.h"
#include "dtypes.h"
#include "program.h"
#include "python_result.h"
#include "tensor.h"

#include <time.h>

/* It lasts as long as the runtime, but lets go of its functions when the op is retired. */
typedef struct definition {
    tn_op_def op;
    const char *name;
    PyObject *bind;      /* Gives the tuple below, once the schema has been parsed. */
    PyObject *functions; /* The body and the infermeta function. */
} definition;

enum { BODY, INFER };

static tn_python_link plugin;

/* Turns the pending exception into the call's failure. A Python caller gets it back as it was. */
static tn_status fail_with_exception(tn_call *call)
{
    PyObject *report = tn_py_hook("op_failed", "(N)", tn_py_take_exception());
    int status = TN_KERNEL_ERROR;
    const char *message = "its Python function raised an exception";
    if (!report || !PyArg_ParseTuple(report, "iy", &status, &message))
        PyErr_Clear();
    tn_fail(call, status, "%s", message);
    Py_XDECREF(report);
    return status;
}

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* A level takes some 20 KB of the C stack, which would run out before Python's own limit came. */
static tn_status run_nested(tn_call *call, tn_call_fn work)
{
    enum { MOST_LEVELS = 64 };
    static _Thread_local int levels;
    if (levels == MOST_LEVELS) {
        PyErr_Format(PyExc_RecursionError, "Python ops are nested more than %d deep", MOST_LEVELS);
        return TN_KERNEL_ERROR;
    }
    levels++;
    tn_status status = work(call);
    levels--;
    return status;
}

/* Runs `work` with the GIL, and reports any exception that it leaves. Its own calls of Tenon are
 * eager, even while a program is open. */
static tn_status enter_python(tn_call *call, tn_call_fn work, bool report_wait)
{
    if (!Py_IsInitialized())
        return tn_fail(call, TN_KERNEL_ERROR, "the Python interpreter has ended");

    int64_t start = report_wait && !PyGILState_Check() ? nanoseconds() : 0;
    PyGILState_STATE state = PyGILState_Ensure();
    if (start)
        tn_waited(call, "GIL", nanoseconds() - start);

    PyObject *token = tn_py_close_program();
    tn_status status = token ? run_nested(call, work) : TN_OUT_OF_MEMORY;
    if (PyErr_Occurred())
        status = fail_with_exception(call);
    if (token)
        tn_py_reopen_program(token);
    PyGILState_Release(state);
    return status;
}

typedef PyObject *(*operand_fn)(tn_call *call, const tn_param *param, const tn_view *view);

static PyObject *argument_of(tn_call *call, const tn_param *param, operand_fn make_operand)
{
    if (param->kind != TN_ARG_TENSOR)
        return tn_py_attribute_object(&call->attrs[param->slot]);

    const tn_view *view = &call->inputs[param->slot];
    if (!(param->flags & TN_PARAM_LIST))
        return view->dtype == TN_NO_DTYPE ? Py_NewRef(Py_None) : make_operand(call, param, view);

    PyObject *members = PyTuple_New(call->input_count - param->slot);
    for (int32_t i = 0; members && i < PyTuple_GET_SIZE(members); i++)
        tn_py_set_item(&members, i, make_operand(call, param, view + i));
    return members;
}

/* A tuple with an object for each parameter. */
static PyObject *arguments_of(tn_call *call, operand_fn make_operand)
{
    PyObject *arguments = PyTuple_New(call->op->param_count);
    for (int32_t i = 0; arguments && i < call->op->param_count; i++)
        tn_py_set_item(&arguments, i, argument_of(call, call->op->params[i], make_operand));
    return arguments;
}

static PyObject *meta_tensor(tn_call *Py_UNUSED(call), const tn_param *Py_UNUSED(param),
                             const tn_view *view)
{
    return tn_py_hook("MetaTensor", "(NN)", tn_py_shape(view), tn_py_dtype_object(view->dtype));
}

/* `type` is a MetaTensor, or None for a result that is absent. */
static tn_status declare_result(tn_call *call, int32_t index, PyObject *type)
{
    tn_dtype dtype = TN_NO_DTYPE;
    int32_t rank = 0;
    int64_t shape[TN_MAX_RANK];
    if (type != Py_None) {
        PyObject *shape_object = NULL;
        PyObject *dtype_object = NULL;
        if (PyArg_Parse(type, "(OO)", &shape_object, &dtype_object) &&
            tn_py_read_shape(shape_object, &rank, shape))
            dtype = tn_py_read_dtype(dtype_object);
        if (dtype == TN_NO_DTYPE) {
            tn_py_prefix_error("the infer_meta of %s, for result %d", call->op->name, index);
            return TN_INVALID;
        }
    }
    return tn_set_result(call, index, dtype, rank, shape);
}

/* A call that began as its op was redefined, or a host that kept the op, gets the new functions. */
static PyObject *call_function(const tn_call *call, int which, PyObject *arguments)
{
    PyObject *functions = Py_XNewRef(((definition *)call->data)->functions);
    if (!functions)
        functions = tn_py_hook("redefined_functions", "(ss)", call->op->name, call->op->schema);
    PyObject *returned =
        functions ? PyObject_Call(PyTuple_GET_ITEM(functions, which), arguments, NULL) : NULL;
    Py_XDECREF(functions);
    return returned;
}

static tn_status call_infer(tn_call *call)
{
    PyObject *arguments = arguments_of(call, meta_tensor);
    PyObject *types = arguments ? call_function(call, INFER, arguments) : NULL;
    tn_status status = types ? TN_OK : TN_KERNEL_ERROR;
    for (int32_t i = 0; status == TN_OK && i < PyTuple_GET_SIZE(types); i++)
        status = declare_result(call, i, PyTuple_GET_ITEM(types, i));
    Py_XDECREF(types);
    Py_XDECREF(arguments);
    return status;
}

static void release_tensor(void *tensor)
{
    tn_tensor_release(tensor);
}

/* Makes a tenon.Tensor of `view`, which lies in `whole`. It takes `whole`, even if it fails. */
static PyObject *device_array(tn_tensor *whole, const tn_view *view, bool writable, void *stream)
{
    tn_tensor *part = NULL;
    tn_error error;
    uint32_t flags = writable ? 0 : TN_TENSOR_READ_ONLY;
    if (tn_tensor_wrap(view, flags, release_tensor, whole, &part, &error) == TN_OK)
        return tn_py_tensor_new(part, stream);
    tn_tensor_release(whole);
    return tn_py_raise(&error);
}

/* The array holds its tensor, since the body or a traceback may keep it. */
static PyObject *operand_array(tn_call *call, const tn_param *param, const tn_view *view)
{
    tn_tensor *tensor = NULL;
    if (tn_retain(call, view, &tensor) != TN_OK)
        return PyErr_NoMemory();
    tn_view own = tn_py_without_batch(call, param, tn_tensor_view(tensor));
    bool writable = param->flags & TN_PARAM_INPLACE;
    return own.device.type == TN_CPU ? tn_py_to_numpy(tensor, &own, writable)
                                     : device_array(tensor, &own, writable, call->stream);
}

static tn_status call_body(tn_call *call)
{
    PyObject *arguments = arguments_of(call, operand_array);
    PyObject *returned = arguments ? call_function(call, BODY, arguments) : NULL;
    tn_status status = returned ? tn_py_store_results(call, returned, arguments) : TN_KERNEL_ERROR;
    Py_XDECREF(returned);
    Py_XDECREF(arguments);
    return status;
}

static tn_status infer(tn_call *call)
{
    return enter_python(call, call_infer, false);
}

static tn_status run(tn_call *call)
{
    return enter_python(call, call_body, true);
}

static void retire(void *data)
{
    if (!Py_IsInitialized())
        return;
    PyGILState_STATE state = PyGILState_Ensure();
    Py_CLEAR(((definition *)data)->functions);
    PyGILState_Release(state);
}

static tn_status add_op(tn_registrar *registrar)
{
    definition *op = registrar->data;
    tn_status status = registrar->host->add_op(registrar, &op->op);
    if (status != TN_OK)
        return status;

    PyObject *functions = PyObject_CallNoArgs(op->bind);
    if (!functions)
        return tn_refuse(registrar, "Python raised an exception");
    Py_XSETREF(op->functions, functions);
    static const char *const devices[] = {"cuda", "cpu"};
    for (size_t i = 0; status == TN_OK && i < Py_ARRAY_LENGTH(devices); i++)
        status = TN_ADD_KERNEL(registrar, .op = op->name, .name = "python", .device = devices[i],
                               .flags = TN_KERNEL_STRIDED, .run = run, .data = op,
                               .lowers_to = "py_func.call");
    return status;
}

static bool link_plugin(void)
{
    if (plugin.host)
        return true;

    tn_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tn_status status = tn_runtime_configure(tn_py_runtime, "pyop", NULL, 0, &error);
    PyEval_RestoreThread(thread);
    if (status != TN_OK)
        tn_py_raise(&error);
    return status == TN_OK;
}

static PyObject *define(PyObject *Py_UNUSED(module), PyObject *args)
{
    definition given = {.op = {.size = sizeof given.op}};
    int infers = 0;
    int is_pure = 0;
    if (!PyArg_ParseTuple(args, "sszzppO:define", &given.name, &given.op.schema, &given.op.doc,
                          &given.op.grad, &infers, &is_pure, &given.bind) ||
        !link_plugin())
        return NULL;

    definition *op = malloc(sizeof *op);
    if (!op)
        return PyErr_NoMemory();
    *op = given;
    /* We cannot see what a Python function does, so it has effects unless its author says not.
     * In slices it would take the GIL for each, on threads that the GIL's holder may wait for. */
    op->op.flags = TN_OP_WHOLE | TN_OP_RETAINS | (is_pure ? 0 : TN_OP_EFFECTS);
    op->op.infer = infers ? infer : NULL;
    op->op.data = op;
    op->op.retire = retire;

    tn_error error;
    if (plugin.host->extend(plugin.plugin, add_op, op, &error) == TN_OK)
        Py_RETURN_NONE;
    Py_XDECREF(op->functions);
    free(op);
    return PyErr_Occurred() ? NULL : tn_py_raise(&error);
}

static PyObject *join(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const tn_python_link *link = PyCapsule_GetPointer(capsule, TN_PYTHON_LINK);
    if (!link)
        return PyErr_Format(PyExc_ImportError, "it is of another release than the plugin pyop");
    if (!tn_py_runtime)
        tn_py_runtime = tn_runtime_retain(link->runtime);
    if (tn_py_runtime != link->runtime)
        Py_RETURN_FALSE;
    plugin = *link;
    Py_RETURN_TRUE;
}

bool tn_py_add_python_operator(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"define", define, METH_VARARGS, "Takes name, schema, doc, grad, infers, pure and bind."},
        {"join", join, METH_O, "Takes pyop's link. False if the package has another runtime."},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
