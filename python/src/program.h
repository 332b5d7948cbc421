/* Programs and their values, as Python objects. tenon._program derives the public classes. */
#ifndef TENON_PYTHON_PROGRAM_H
#define TENON_PYTHON_PROGRAM_H

#include "common.h"

typedef struct tn_py_program {
    PyObject_HEAD
    tn_program *program;
    int32_t readers; /**< Threads that read it without the GIL, during which it may not change. */
    bool adding;
    /** It is a trace's, whose methods `_argument`, `_place` and `_added` see each op come in. */
    bool interposes;
} tn_py_program;

extern PyTypeObject tn_py_program_type;

/** Counts one more among the `readers`; the caller takes it off again. */
bool tn_py_program_begin_reading(tn_py_program *program);

/** Lends the program of the innermost `with`; NULL, and no exception, if there is none. */
tn_py_program *tn_py_open_program(void);

/** Makes calls eager until the token is passed to tn_py_reopen_program. Gives None if they are. */
PyObject *tn_py_close_program(void);
void tn_py_reopen_program(PyObject *token);

bool tn_py_is_value(PyObject *object);

/** The tn_value of a Value, which must belong to `program`. That is NULL when none is open. */
tn_value *tn_py_value_in(const tn_py_program *program, PyObject *value);

/** Appends a use of `op`, and gives its results as tn_py_results_export does. `given` has the
 * object that each of `args` was cast from, or NULL. */
PyObject *tn_py_program_add(tn_py_program *program, const tn_op *op, const tn_arg *args,
                            PyObject *const *given);

/** What `print`, which is tn_program_print or tn_program_draw, makes of `program`. */
PyObject *tn_py_program_text(const tn_program *program,
                             tn_status (*print)(const tn_program *, char **, tn_error *));

/** A program of `type`, which later changes to `program` do not reach. */
PyObject *tn_py_program_copy(tn_py_program *program, PyTypeObject *type);

#endif
