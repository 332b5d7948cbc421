/* Matching a call's arguments to an op's parameters, and carrying the call out. */
#include "call.h"

#include "program.h"
#include "results.h"
#include "settings.h"
#include "shortcut.h"
#include "torch.h"
#include "views.h"

enum { SHORTCUT_BITS = 10 };
static tn_py_slot shortcuts[1U << SHORTCUT_BITS];

static PyObject *intern_keywords(const tn_op *op)
{
    PyObject *keywords = PyTuple_New(op->param_count + 1);
    for (int32_t i = 0; keywords && i <= op->param_count; i++) {
        const char *name = i < op->param_count ? op->params[i]->name : "out";
        tn_py_set_item(&keywords, i, tn_py_hook("keyword", "(s)", name));
    }
    return keywords;
}

/* An op with an array for an attribute has no operator in torch. */
static tn_py_caller caller_of(const tn_op *op)
{
    for (int32_t i = 0; i < op->param_count; i++) {
        if (op->params[i]->kind == TN_ARG_DENSE)
            return TN_PY_PROGRAM;
    }
    return TN_PY_PLAIN_OP;
}

static const tn_op *resolve_again(tn_py_binding *binding, uint64_t generation)
{
    const tn_op *op = NULL;
    tn_error error;
    if (tn_runtime_get_op(tn_py_runtime, binding->name, &op, &error) != TN_OK) {
        tn_py_raise(&error);
        return NULL;
    }
    if (binding->schema && strcmp(binding->schema, op->schema) != 0) {
        PyErr_Format(PyExc_NotImplementedError,
                     "the package was built for another version of %s; call tenon.ops.%s", op->name,
                     op->name);
        return NULL;
    }

    if (op != binding->op) {
        PyObject *keywords = intern_keywords(op);
        if (!keywords)
            return NULL;
        Py_XSETREF(binding->keywords, keywords);
        binding->op = op;
        binding->caller = binding->is_torch_kernel ? TN_PY_TORCH_KERNEL : caller_of(op);
        binding->import_flags = op->flags & (TN_OP_VIEW | TN_OP_RETAINS) ? TN_PY_KEEP : 0;
    }
    binding->generation = generation;
    return op;
}

const tn_op *tn_py_resolve(tn_py_binding *binding)
{
    if (!tn_py_runtime) {
        PyErr_SetString(PyExc_RuntimeError, "the package has yet to start its runtime");
        return NULL;
    }
    uint64_t generation = tn_runtime_generation(tn_py_runtime);
    if (binding->op && binding->generation == generation)
        return binding->op;
    return resolve_again(binding, generation);
}

/* Gives the parameter's index, the count of parameters for `out`, or -1 with an exception. */
static int32_t find_keyword(const tn_op *op, PyObject *keywords, PyObject *name)
{
    for (int32_t i = 0; i <= op->param_count; i++) {
        if (PyTuple_GET_ITEM(keywords, i) == name)
            return i;
    }
    for (int32_t i = 0; i <= op->param_count; i++) {
        if (PyUnicode_Compare(PyTuple_GET_ITEM(keywords, i), name) == 0)
            return i;
    }

    Py_XDECREF(tn_py_hook("refuse_keyword", "(sOO)", tn_py_function_name(op), name, keywords));
    return -1;
}

static bool match_keywords(tn_py_call *call, PyObject *keywords, PyObject *names,
                           PyObject *const *values, Py_ssize_t positional)
{
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); i++) {
        PyObject *name = PyTuple_GET_ITEM(names, i);
        int32_t index = find_keyword(call->op, keywords, name);
        if (index < 0)
            return false;
        if (index < positional) {
            PyErr_Format(PyExc_TypeError, "%s(): argument '%U' (position %d) is given twice",
                         tn_py_function_name(call->op), name, index + 1);
            return false;
        }
        if (index < call->op->param_count)
            call->given[index] = values[i];
        else if (values[i] != Py_None)
            call->out = values[i];
    }
    return true;
}

static tn_py_slot *find_slot(tn_py_call *call, tn_py_key *key)
{
    return tn_py_key_of_op(key, call) ? &shortcuts[tn_py_key_place(key, SHORTCUT_BITS)] : NULL;
}

static bool take_shortcut(tn_py_call *call)
{
    tn_py_key key;
    tn_py_slot *slot = find_slot(call, &key);
    return slot && tn_py_shortcut_take(slot, &key, &call->returned, &call->recurs);
}

/* `window` is that of a view that the call made, or NULL. */
static void learn_shortcut(tn_py_call *call, const tn_py_window *window)
{
    tn_py_key key;
    tn_py_slot *slot = find_slot(call, &key);
    if (slot && window)
        tn_py_shortcut_learn_view(slot, &key, window);
    else if (slot)
        tn_py_shortcut_learn_op(slot, &key, call->op, call->args);
}

bool tn_py_call_begin(tn_py_call *call, tn_py_binding *binding, PyObject *const *args,
                      Py_ssize_t count, PyObject *keywords)
{
    call->returned = NULL;
    call->recurs = false;
    call->cast_count = 0;
    call->program = (tn_py_program *)Py_XNewRef((PyObject *)tn_py_open_program());
    call->origin = (tn_py_origin){0};
    call->out = NULL;
    call->kept = NULL;
    call->scratch_used = 0;

    const tn_op *op = call->op = tn_py_resolve(binding);
    if (!op)
        return false;
    call->generation = binding->generation;
    call->import_flags = binding->import_flags;
    call->origin.caller = call->program ? TN_PY_PROGRAM : binding->caller;
    call->origin.is_torch = binding->is_torch_kernel;
    if (count > op->param_count) {
        PyErr_Format(PyExc_TypeError, "%s() takes at most %d positional argument%s, but got %zd",
                     tn_py_function_name(op), op->param_count, op->param_count == 1 ? "" : "s",
                     count);
        return false;
    }

    for (int32_t i = 0; i < op->param_count; i++)
        call->given[i] = i < count ? args[i] : NULL;
    if (keywords && !match_keywords(call, binding->keywords, keywords, args + count, count))
        return false;

    return call->program || (op->flags & TN_OP_RETAINS) || !take_shortcut(call);
}

/* An operand that was updated in place comes back as the caller's own object. */
static void return_updated_operands(const tn_py_call *call, tn_py_results *results)
{
    for (int32_t i = 0; i < call->op->result_count; i++) {
        int32_t tied = call->op->results[i]->tied;
        if (tied >= 0 && !results->objects[i] && call->args[tied].kind == TN_ARG_TENSOR &&
            results->tensors[i] == call->args[tied].tensor)
            results->objects[i] = call->given[tied];
    }
}

static bool run_op(tn_py_call *call, tn_py_results *results)
{
    /* Given an allocator, the core would copy a view. */
    tn_py_run *run = call->op->flags & TN_OP_VIEW ? tn_py_run_begin(NULL, call->origin.stream)
                                                  : tn_py_run_begin_for(NULL, &call->origin);
    if (!run)
        return false;

    tn_error error;
    tn_status status = tn_op_call(run->context, call->op, call->args, call->op->param_count,
                                  results->tensors, results->count, &error);
    return tn_py_run_end(run, status, &error);
}

static PyObject *export_view(tn_py_call *call, tn_py_results *results)
{
    tn_py_window window;
    if (!results->tensors[0] ||
        !tn_py_find_window(call, tn_tensor_view(results->tensors[0]), &window))
        return tn_py_results_export(results, false, &call->origin);
    if (call->recurs)
        learn_shortcut(call, &window);
    call->recurs = false;
    return tn_py_view_through(&window, call->given[0]);
}

static PyObject *call_eagerly(tn_py_call *call)
{
    const tn_op *op = call->op;
    tn_tensor *tensors[TN_MAX_PARAMS];
    PyObject *objects[TN_MAX_PARAMS];
    tn_py_results results = {op->result_count, tensors, objects};
    bool list = tn_op_returns_list(op);
    if (list) {
        bool counted = call->out && PyTuple_Check(call->out);
        results.count =
            counted ? (int32_t)Py_MIN(PyTuple_GET_SIZE(call->out), TN_MAX_PARAMS) : TN_MAX_PARAMS;
    }

    PyObject *returned = NULL;
    if (tn_py_results_begin(&results, call->out, call->out ? tn_py_function_name(op) : NULL,
                            &call->origin) &&
        run_op(call, &results)) {
        return_updated_operands(call, &results);
        while (list && results.count >= op->result_count && !tensors[results.count - 1])
            results.count--;
        returned = op->flags & TN_OP_VIEW ? export_view(call, &results)
                                          : tn_py_results_export(&results, list, &call->origin);
    }
    tn_py_results_release(&results);
    return returned;
}

static PyObject *add_to_program(tn_py_call *call)
{
    if (call->out)
        return PyErr_Format(PyExc_TypeError, "%s(): a program's ops take no 'out'",
                            tn_py_function_name(call->op));
    if (!tn_py_cast_literals_to_values(call))
        return NULL;
    return tn_py_program_add(call->program, call->op, call->args, call->given);
}

/* The cast that met the tensor has failed, and nothing has run. */
static PyObject *call_through_torch(const tn_py_call *call)
{
    PyErr_Clear();
    PyObject *given = PyTuple_New(call->op->param_count);
    for (int32_t i = 0; given && i < call->op->param_count; i++)
        PyTuple_SET_ITEM(given, i, Py_NewRef(call->given[i] ? call->given[i] : Py_None));
    return tn_py_hook("call_through_torch", "(sKNO)", call->op->name,
                      (unsigned long long)call->generation, given, call->out ? call->out : Py_None);
}

PyObject *tn_py_call_end(tn_py_call *call, bool ready)
{
    if (call->returned)
        return call->returned;

    PyObject *returned = NULL;
    if (ready)
        returned = call->program ? add_to_program(call) : call_eagerly(call);
    if (call->origin.diverted)
        returned = call_through_torch(call);
    else if (returned && call->recurs)
        learn_shortcut(call, NULL);

    for (int32_t i = 0; i < call->cast_count; i++) {
        if (call->args[i].kind == TN_ARG_TENSOR)
            tn_tensor_release(call->args[i].tensor);
    }
    Py_XDECREF(call->kept);
    Py_XDECREF((PyObject *)call->program);
    return tn_py_torch_end_loans(&call->origin, returned);
}
