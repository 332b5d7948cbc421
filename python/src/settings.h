/* The settings that calls run under, and the contexts that carry them out. */
#ifndef TENON_PYTHON_SETTINGS_H
#define TENON_PYTHON_SETTINGS_H

#include "arrays.h"

#include <tenon/host/trace.h>

/** Winning the GIL back from a busy thread takes milliseconds, so smaller kernels keep it.
 * Factoring a matrix of this size, the slowest work for its elements, takes some tens of
 * microseconds. */
enum { TN_PY_LARGE_ELEMENTS = 16384 };

typedef struct tn_py_trace {
    PyObject_HEAD
    tn_trace *trace;
} tn_py_trace;

extern PyTypeObject tn_py_trace_type;
extern PyTypeObject tn_py_settings_type;

/** One call's hold on a context. */
typedef struct tn_py_run {
    tn_context *context;
    struct tn_py_settings *settings;
    PyThreadState *thread; /**< Set while the call goes without the GIL. */
    bool interruptible;
    void *stream;
    const tn_dlpack_exchange *allocator; /**< Set if the context takes its memory from a library. */
    tn_error refusal;                    /**< Its message is empty unless that library failed. */
    struct tn_py_run *next_idle;
} tn_py_run;

/** The one context, which has no callbacks and is never released, for the options in force. NULL,
 * with no exception, under `tenon.trace` or once very many choices of options have had one. */
tn_context *tn_py_lasting_context(const tn_py_origin *origin);

/** Takes an idle context of the settings in force, which `tenon.options` chooses, on top of
 * `defaults`, a Settings or NULL. Each success needs a tn_py_run_end. */
tn_py_run *tn_py_run_begin(PyObject *defaults, void *stream);

/** The same, on the origin's stream. On a device, results and workspace come from the origin's
 * library if it offers that: then the two share one pool, and it owns what its graphs capture.
 * For torch, it uses no more threads than torch does, unless Tenon's own count has been set. */
tn_py_run *tn_py_run_begin_for(PyObject *defaults, const tn_py_origin *origin);

/** Lets other Python threads run, and Ctrl-C cancel, until tn_py_run_end. A large kernel does this
 * by itself. Threads: the one that began the run, with or without the GIL. */
void tn_py_run_release_gil(tn_py_run *run);

/** Takes the GIL back, returns the context, and raises `error` unless `status` is TN_OK. */
bool tn_py_run_end(tn_py_run *run, tn_status status, tn_error *error);

#endif
