/* The shortcut for a small call, of an op or of a plan, whose key has been seen before.
 *
 * Each key has one slot in a table: all ops share one, and each plan has its own. */
#ifndef TENON_PYTHON_SHORTCUT_H
#define TENON_PYTHON_SHORTCUT_H

#include "key.h"
#include "window.h"

/** It starts zeroed. */
typedef struct tn_py_slot {
    struct tn_py_shortcut *known;
    uint64_t last_miss;
} tn_py_slot;

/** Makes the call if the slot knows its key, and returns whether it did; `*returned` is then the
 * result, or NULL with an exception. Otherwise it may set `*recurs`, and sets no exception. */
bool tn_py_shortcut_take(tn_py_slot *slot, tn_py_key *key, PyObject **returned, bool *recurs);

/* Each learns a call that `recurs` and has just succeeded, from what the full path made of its
 * arguments. Make the key again first: if they changed meanwhile, it is then ignored. None sets an
 * exception. */
void tn_py_shortcut_learn_op(tn_py_slot *slot, const tn_py_key *key, const tn_op *op,
                             const tn_arg *args);
void tn_py_shortcut_learn_view(tn_py_slot *slot, const tn_py_key *key, const tn_py_window *window);

/** Returns false if the plan is one that cannot be bound. */
bool tn_py_shortcut_learn_plan(tn_py_slot *slot, const tn_py_key *key, const tn_plan *plan,
                               tn_tensor *const *inputs, int32_t count);

/** Empties a slot that no call is using. */
void tn_py_shortcut_forget(tn_py_slot *slot);

#endif
