/* Settings: one choice of options, with the idle contexts that were created for it.
 *
 * A context serves one call at a time, and threads and Python ops make several at once, so each
 * call takes one from a free list. The GIL guards the list. */
#include "settings.h"

#include "interrupts.h"
#include "torch.h"
#include "trace.h"
#include "variables.h"

#include <tenon/call.h>

static PyObject *current_settings; /* A ContextVar. */
static PyObject *default_settings;
static bool environment_sets_threads;

void tn_py_run_release_gil(tn_py_run *run)
{
    if (run->thread)
        return;
    run->interruptible = tn_py_interrupts_begin(run->context);
    run->thread = PyEval_SaveThread();
}

static void before_large(void *run)
{
    tn_py_run_release_gil(run);
}

static void op_begin(void *run, const tn_event *event)
{
    tn_trace_begin(((tn_py_run *)run)->settings->trace, event);
}

static void op_end(void *run, const tn_event *event)
{
    tn_trace_end(((tn_py_run *)run)->settings->trace, event);
}

static tn_status allocate(void *data, const tn_view *type, tn_tensor **out_tensor)
{
    tn_py_run *run = data;
    return tn_dlpack_borrow_memory(run->allocator, type, out_tensor, &run->refusal);
}

static tn_py_run *create_run(tn_py_settings *settings, bool borrows_memory)
{
    tn_py_run *run = calloc(1, sizeof *run);
    if (!run) {
        PyErr_NoMemory();
        return NULL;
    }

    run->settings = settings;
    tn_context_options options = settings->options;
    options.data = run;
    options.allocate = options.allocate_buffer = borrows_memory ? allocate : NULL;
    tn_error error;
    if (tn_context_create(tn_py_runtime, &options, &run->context, &error) == TN_OK)
        return run;
    free(run);
    tn_py_raise(&error);
    return NULL;
}

static void free_run(tn_py_run *run)
{
    tn_context_release(run->context);
    free(run);
}

/* Lends the settings that `tenon.options` has chosen, or the default. */
static PyObject *chosen_settings(void)
{
    PyObject *chosen = tn_py_variable(current_settings);
    return chosen == Py_None ? default_settings : chosen;
}

/* Lends `settings`, or the same with fewer threads if torch has fewer and nobody has chosen. */
static tn_py_settings *limit_to_torch(tn_py_settings *settings)
{
    if (settings->options.threads || environment_sets_threads)
        return settings;
    int32_t threads = tn_py_torch_threads();
    if (threads >= tn_runtime_threads(tn_py_runtime))
        return settings;
    if (settings->limited && settings->limited->options.threads == threads)
        return settings->limited;

    tn_py_settings *limited = (tn_py_settings *)PyType_GenericAlloc(&tn_py_settings_type, 0);
    if (!limited)
        return NULL;
    limited->options = settings->options;
    limited->options.threads = threads;
    limited->trace = settings->trace;
    limited->chosen = Py_NewRef(settings->chosen);
    Py_XSETREF(settings->limited, limited);
    return limited;
}

tn_py_settings *tn_py_find_settings(PyObject *defaults, const tn_py_origin *origin)
{
    PyObject *chosen = chosen_settings();
    if (defaults && chosen != default_settings)
        return NULL;
    tn_py_settings *settings = (tn_py_settings *)(defaults ? defaults : chosen);
    if (origin->is_torch && !(settings = limit_to_torch(settings)))
        PyErr_Clear();
    return settings;
}

static PyObject *settings_in_force(PyObject *defaults)
{
    PyObject *chosen = chosen_settings();
    if (chosen == default_settings)
        return Py_NewRef(defaults ? defaults : chosen);
    return defaults ? tn_py_hook("combine_settings", "(OO)", defaults, chosen) : Py_NewRef(chosen);
}

static inline tn_py_run *take_run(tn_py_settings *settings, void *stream,
                                  const tn_dlpack_exchange *allocator)
{
    tn_py_run **idle = &settings->idle[allocator != NULL];
    tn_py_run *run = *idle ? *idle : create_run(settings, allocator != NULL);
    if (!run)
        return NULL;
    Py_INCREF(settings);
    *idle = run->next_idle;
    run->allocator = allocator;
    if (run->stream != stream) {
        run->stream = stream;
        tn_context_set_stream(run->context, stream);
    }
    return run;
}

tn_py_run *tn_py_run_begin_with(tn_py_settings *settings)
{
    return take_run(settings, NULL, NULL);
}

static inline tn_py_run *begin(PyObject *defaults, void *stream,
                               const tn_dlpack_exchange *allocator, bool is_torch)
{
    tn_py_settings *chosen = (tn_py_settings *)settings_in_force(defaults);
    tn_py_settings *settings = chosen && is_torch ? limit_to_torch(chosen) : chosen;
    tn_py_run *run = settings ? take_run(settings, stream, allocator) : NULL;
    Py_XDECREF(chosen);
    return run;
}

tn_py_run *tn_py_run_begin(PyObject *defaults, void *stream)
{
    return begin(defaults, stream, NULL, false);
}

tn_py_run *tn_py_run_begin_for(PyObject *defaults, const tn_py_origin *origin)
{
    bool borrows = origin->device.type != 0 && origin->exchange && origin->exchange->allocate;
    return begin(defaults, origin->stream, borrows ? origin->exchange : NULL, origin->is_torch);
}

/* The core knows only that the allocator failed. */
static void explain_refusal(tn_py_run *run, tn_error *error)
{
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, ": %.*s",
             (int)sizeof error->message / 2, run->refusal.message);
    run->refusal.message[0] = '\0';
}

bool tn_py_run_end(tn_py_run *run, tn_status status, tn_error *error)
{
    if (status != TN_OK && run->refusal.message[0])
        explain_refusal(run, error);
    bool interrupted = false;
    if (run->thread) {
        interrupted = run->interruptible && tn_py_interrupts_end();
        PyEval_RestoreThread(run->thread);
        run->thread = NULL;
    }

    /* A cancellation that came too late for this call would fail the context's next one. */
    tn_py_settings *settings = run->settings;
    if (interrupted) {
        free_run(run);
    } else {
        run->next_idle = settings->idle[run->allocator != NULL];
        settings->idle[run->allocator != NULL] = run;
    }
    Py_DECREF(settings);

    if (status != TN_OK && PyErr_CheckSignals() == 0)
        tn_py_raise(error);
    return status == TN_OK;
}

static PyObject *settings_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"kernel", "threads",     "memory_cap", "device",
                            "trace",  "prefers_nan", NULL};
    tn_context_options options = {
        .size = sizeof options,
        .before_large = before_large,
        .large_elements = TN_PY_LARGE_ELEMENTS,
    };
    long long memory_cap = 0;
    PyObject *device = Py_None;
    tn_py_trace *trace = NULL;
    int prefers_nan = 0;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$siLOO!p:options", names, &options.kernel,
                                     &options.threads, &memory_cap, &device, &tn_py_trace_type,
                                     &trace, &prefers_nan) ||
        !tn_py_read_device(device, &options.device))
        return NULL;
    options.memory_cap = memory_cap;
    options.call_flags = prefers_nan ? TN_CALL_PREFERS_NAN : 0;
    options.op_begin = trace ? op_begin : NULL;
    options.op_end = trace ? op_end : NULL;

    PyObject *chosen = keywords ? PyDict_Copy(keywords) : PyDict_New();
    tn_py_settings *self = chosen ? (tn_py_settings *)PyType_GenericAlloc(type, 0) : NULL;
    if (!self) {
        Py_XDECREF(chosen);
        return NULL;
    }
    self->options = options;
    self->trace = trace ? trace->trace : NULL;
    self->chosen = chosen;
    return (PyObject *)self;
}

static void settings_dealloc(PyObject *object)
{
    tn_py_settings *self = (tn_py_settings *)object;
    for (size_t i = 0; i < Py_ARRAY_LENGTH(self->idle); i++) {
        while (self->idle[i]) {
            tn_py_run *run = self->idle[i];
            self->idle[i] = run->next_idle;
            free_run(run);
        }
    }
    Py_XDECREF(self->limited);
    Py_DECREF(self->chosen);
    PyObject_Free(self);
}

static PyObject *get_chosen(PyObject *self, void *Py_UNUSED(closure))
{
    return PyDict_Copy(((tn_py_settings *)self)->chosen);
}

PyTypeObject tn_py_settings_type = {
    .ob_base = TN_PY_TYPE_HEAD,
    .tp_name = "tenon._core.Settings",
    .tp_doc = "One choice of options.",
    .tp_basicsize = sizeof(tn_py_settings),
    .tp_new = settings_new,
    .tp_dealloc = settings_dealloc,
    .tp_getset = (PyGetSetDef[]){{"chosen", get_chosen, NULL, NULL, NULL}, {0}},
};

bool tn_py_add_settings(PyObject *module)
{
    if (PyModule_AddType(module, &tn_py_settings_type) < 0 ||
        PyModule_AddType(module, &tn_py_trace_type) < 0)
        return false;
    const char *threads = getenv("TENON_NUM_THREADS");
    environment_sets_threads = threads && *threads;
    default_settings = PyObject_CallNoArgs((PyObject *)&tn_py_settings_type);
    if (!default_settings)
        return false;
    ((tn_py_settings *)default_settings)->is_default = true;
    current_settings = PyContextVar_New("tenon.options", NULL);
    return PyModule_AddObjectRef(module, "current_settings", current_settings) == 0;
}
