/* The settings that calls run under, and the contexts that carry them out. */
#ifndef TENON_PYTHON_SETTINGS_H
#define TENON_PYTHON_SETTINGS_H

#include "origin.h"

/** Winning the GIL back from a busy thread takes milliseconds, so smaller kernels keep it.
 * Factoring a matrix of this size, the slowest work for its elements, takes some tens of
 * microseconds. */
enum { TN_PY_LARGE_ELEMENTS = 16384 };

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

typedef struct tn_py_settings {
    PyObject_HEAD
    tn_context_options options;
    tn_trace *trace;
    PyObject *chosen;   /**< The keywords that made it, which keep what those two point to. */
    tn_py_run *idle[2]; /**< Those without an `allocator`, and those with one. */
    struct tn_py_settings *limited; /**< The same with torch's count of threads, once needed. */
    bool is_default;
} tn_py_settings;

/** Lends the settings that tn_py_run_begin_for would use, until any Python code runs. NULL, with no
 * exception, if it would have to make them by combining `defaults` with others. */
tn_py_settings *tn_py_find_settings(PyObject *defaults, const tn_py_origin *origin);

/** Takes an idle context of those settings, for a call on the CPU. */
tn_py_run *tn_py_run_begin_with(tn_py_settings *settings);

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

/** The same, but without listening for Ctrl-C, which takes a system call. */
static inline void tn_py_run_release_gil_briefly(tn_py_run *run)
{
    run->interruptible = false;
    run->thread = PyEval_SaveThread();
}

/** Takes the GIL back, returns the context, and raises `error` unless `status` is TN_OK. */
bool tn_py_run_end(tn_py_run *run, tn_status status, tn_error *error);

#endif
