/* What one run of a plan needs beside the plan, and keeps for the next: a binding for each step.
 * Its buffers are the context's, so that a plan at rest holds none. */
#ifndef TENON_PLAN_INSTANCE_H
#define TENON_PLAN_INSTANCE_H

#include "call/binding.h"
#include "plan/plan.h"

/** Where one value is during a run. */
typedef struct tn_slot {
    void *data;
    tn_tensor *owner;    /**< A reference, unless the slot is an input's or a constant's. */
    const tn_view *type; /**< With the strides, but not the data. */
} tn_slot;

static inline tn_view tn_slot_view(const tn_slot *slot)
{
    tn_view view = *slot->type;
    view.data = slot->data;
    return view;
}

typedef struct tn_instance {
    const tn_plan *plan;
    tn_context *context;
    tn_slot *slots;
    tn_binding *bindings; /**< Each step's own. */
    /** The one that each step runs: its own, or an earlier step's that is the same. A long program
     * then has few, which stay in the cache. */
    tn_binding **bound;
    tn_tensor **targets; /**< For each output, what its step may write straight into, or NULL. */
    tn_view *views;      /**< Room for one step's inputs. */
    tn_tensor **moved;   /**< Copies of the inputs, then the constants, on the plan's device. */
    tn_view *layouts;    /**< Of the last run's inputs. */
    /** The bindings suit inputs with those layouts, under this many threads; 0 if they may not. */
    int32_t settled_threads;
    tn_arena arena;
    tn_arena layout_arena;
} tn_instance;

/** Runs every step, once the slots of the inputs and constants are set. With `unsettled`, it checks
 * each binding first. */
TN_NODISCARD tn_status tn_instance_run(tn_instance *instance, bool unsettled);

#endif
