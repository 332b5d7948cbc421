/* tenon.Executable: a compiled program, which is called like a function. */
#include "program.h"
#include "results.h"
#include "settings.h"
#include "shortcut.h"
#include "torch.h"

#include <structmember.h>

enum { STACK_SLOTS = 32, SHORTCUT_BITS = 4 };

typedef struct executable {
    PyObject_HEAD
    vectorcallfunc vectorcall;
    tn_plan *plan;
    int32_t input_count;
    int32_t output_count;
    PyObject *positions; /* From each input's name to its index. */
    PyObject *settings;  /* NULL for the default. */
    PyObject *source;    /* For pickling: a copy of the program, the device, kernel and passes. */
    bool is_unbindable;
    tn_py_slot shortcuts[1U << SHORTCUT_BITS];
} executable;

/* One call. `given` and `inputs` have an entry for each input. */
typedef struct frame {
    executable *self;
    PyObject **given;
    tn_tensor **inputs;
    int32_t imported;
    bool recurs;
    PyObject *out;
    tn_py_origin origin;
    tn_py_results results;
} frame;

static const tn_value *input_of(const executable *self, int32_t index)
{
    return tn_program_input(tn_plan_program(self->plan), index);
}

static bool match_keyword(frame *call, PyObject *name, PyObject *value)
{
    PyObject *position = PyDict_GetItemWithError(call->self->positions, name);
    if (position) {
        PyObject **given = &call->given[PyLong_AsLong(position)];
        if (*given)
            PyErr_Format(PyExc_TypeError, "program(): input '%U' is given twice", name);
        *given = value;
    } else if (PyUnicode_CompareWithASCIIString(name, "out") == 0) {
        call->out = value == Py_None ? NULL : value;
    } else {
        Py_XDECREF(tn_py_hook("refuse_keyword", "(sOO)", "program", name, call->self->positions));
    }
    return !PyErr_Occurred();
}

static bool match(frame *call, PyObject *const *args, Py_ssize_t count, PyObject *keywords)
{
    int32_t input_count = call->self->input_count;
    if (count > input_count) {
        PyErr_Format(PyExc_TypeError, "program() takes %d input%s, but got %zd", input_count,
                     input_count == 1 ? "" : "s", count);
        return false;
    }

    for (int32_t i = 0; i < input_count; i++)
        call->given[i] = i < count ? args[i] : NULL;
    for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); i++) {
        if (!match_keyword(call, PyTuple_GET_ITEM(keywords, i), args[count + i]))
            return false;
    }
    return true;
}

static bool import_input(frame *call, int32_t index)
{
    PyObject *given = call->given[index];
    const tn_value *input = input_of(call->self, index);
    tn_dtype dtype = tn_value_type(input)->dtype;
    call->inputs[index] = given ? tn_py_import_as(given, dtype, TN_PY_KEEP, &call->origin) : NULL;
    if (call->inputs[index])
        return true;

    if (!given)
        PyErr_SetString(PyExc_TypeError, "must be given");
    else if (!PyErr_Occurred())
        PyErr_Format(PyExc_TypeError, "must be an array, but got %s", Py_TYPE(given)->tp_name);
    tn_py_prefix_error("program(): input '%s' (position %d)", tn_value_name(input), index + 1);
    return false;
}

static bool run_plan(frame *call)
{
    tn_py_run *run = tn_py_run_begin_for(call->self->settings, &call->origin);
    if (!run)
        return false;

    tn_error error;
    tn_status status = tn_plan_run(call->self->plan, run->context, call->inputs, call->imported,
                                   call->results.tensors, call->results.count, &error);
    return tn_py_run_end(run, status, &error);
}

static tn_py_slot *find_slot(frame *call, tn_py_key *key)
{
    executable *self = call->self;
    if (self->is_unbindable || !tn_py_key_of_plan(key, call->given, self->input_count, call->out,
                                                  self->settings, &call->origin))
        return NULL;
    return &self->shortcuts[tn_py_key_place(key, SHORTCUT_BITS)];
}

static bool take_shortcut(frame *call, PyObject **returned)
{
    tn_py_key key;
    tn_py_slot *slot = find_slot(call, &key);
    return slot && tn_py_shortcut_take(slot, &key, returned, &call->recurs);
}

static void learn_shortcut(frame *call)
{
    tn_py_key key;
    tn_py_slot *slot = find_slot(call, &key);
    if (slot &&
        !tn_py_shortcut_learn_plan(slot, &key, call->self->plan, call->inputs, call->imported))
        call->self->is_unbindable = true;
}

static PyObject *import_and_run(frame *call)
{
    while (call->imported < call->self->input_count && import_input(call, call->imported))
        call->imported++;

    PyObject *returned = NULL;
    if (call->imported == call->self->input_count) {
        if (tn_py_results_begin(&call->results, call->out, "program", &call->origin) &&
            run_plan(call))
            returned = tn_py_results_export(&call->results, false, &call->origin);
        tn_py_results_release(&call->results);
    }
    if (returned && call->recurs)
        learn_shortcut(call);
    for (int32_t i = 0; i < call->imported; i++)
        tn_tensor_release(call->inputs[i]);
    return tn_py_torch_end_loans(&call->origin, returned);
}

static PyObject *executable_call(PyObject *object, PyObject *const *args, size_t count,
                                 PyObject *keywords)
{
    executable *self = (executable *)object;
    size_t total = (size_t)self->input_count + (size_t)self->output_count;
    PyObject *few_objects[STACK_SLOTS];
    tn_tensor *few_tensors[STACK_SLOTS];
    bool few = total <= STACK_SLOTS;
    PyObject **objects = few ? few_objects : calloc(total, sizeof(PyObject *));
    tn_tensor **tensors = few ? few_tensors : calloc(total, sizeof(tn_tensor *));

    PyObject *returned = NULL;
    if (objects && tensors) {
        frame call = {.self = self, .given = objects, .inputs = tensors};
        call.results = (tn_py_results){self->output_count, tensors + self->input_count,
                                       objects + self->input_count};
        if (match(&call, args, PyVectorcall_NARGS(count), keywords) &&
            !take_shortcut(&call, &returned))
            returned = import_and_run(&call);
    } else {
        PyErr_NoMemory();
    }
    if (!few) {
        free(objects);
        free(tensors);
    }
    return returned;
}

static PyObject *index_inputs(const executable *self)
{
    PyObject *positions = PyDict_New();
    for (int32_t i = 0; positions && i < self->input_count; i++) {
        PyObject *position = PyLong_FromLong(i);
        if (!position ||
            PyDict_SetItemString(positions, tn_value_name(input_of(self, i)), position) < 0)
            Py_CLEAR(positions);
        Py_XDECREF(position);
    }
    return positions;
}

static bool compile(executable *self, tn_py_program *program, const tn_plan_options *options)
{
    if (!tn_py_program_begin_reading(program))
        return false;
    tn_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tn_status status = tn_plan_create(program->program, options, &self->plan, &error);
    PyEval_RestoreThread(thread);
    program->readers--;
    if (status != TN_OK) {
        tn_py_raise(&error);
        return false;
    }

    self->input_count = tn_program_input_count(program->program);
    self->output_count = tn_program_output_count(program->program);
    self->positions = index_inputs(self);
    return self->positions != NULL;
}

static PyObject *executable_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords))
{
    tn_plan_options options = {.size = sizeof options};
    tn_py_program *program = NULL;
    PyObject *device = NULL;
    PyObject *settings = NULL;
    if (!PyArg_ParseTuple(args, "O!Ozz|O!:compile", &tn_py_program_type, &program, &device,
                          &options.kernel, &options.passes, &tn_py_settings_type, &settings) ||
        !tn_py_read_device(device, &options.device))
        return NULL;

    executable *self = (executable *)type->tp_alloc(type, 0);
    if (!self)
        return NULL;
    self->vectorcall = executable_call;
    self->settings = Py_XNewRef(settings);
    self->source = Py_BuildValue("(NOzz)", tn_py_program_copy(program, Py_TYPE(program)), device,
                                 options.kernel, options.passes);
    if (!self->source || !compile(self, program, &options))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void executable_dealloc(PyObject *object)
{
    executable *self = (executable *)object;
    for (size_t i = 0; i < Py_ARRAY_LENGTH(self->shortcuts); i++)
        tn_py_shortcut_forget(&self->shortcuts[i]);
    tn_plan_release(self->plan);
    Py_XDECREF(self->positions);
    Py_XDECREF(self->settings);
    Py_XDECREF(self->source);
    Py_TYPE(object)->tp_free(object);
}

static PyObject *executable_str(PyObject *self)
{
    return tn_py_program_text(tn_plan_program(((executable *)self)->plan), tn_program_print);
}

static PyMemberDef members[] = {
    {"_settings", T_OBJECT, offsetof(executable, settings), READONLY, NULL},
    {"_source", T_OBJECT, offsetof(executable, source), READONLY, NULL},
    {0},
};

static PyTypeObject executable_type = {
    .ob_base = TN_PY_TYPE_HEAD,
    .tp_name = "tenon.Executable",
    .tp_doc = "A compiled program. Call it with its inputs; str() gives its lowered text.",
    .tp_basicsize = sizeof(executable),
    .tp_flags = Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(executable, vectorcall),
    .tp_call = PyVectorcall_Call,
    .tp_new = executable_new,
    .tp_dealloc = executable_dealloc,
    .tp_str = executable_str,
    .tp_members = members,
};

bool tn_py_add_executable(PyObject *module)
{
    return PyModule_AddType(module, &executable_type) == 0;
}
