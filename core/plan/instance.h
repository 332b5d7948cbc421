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
    bool outputs_are_apart; /**< Whether this run's are known to overlap nothing of the caller's. */
    tn_arena arena;
    tn_arena layout_arena;
} tn_instance;

/* The checks that a run starts with. */
TN_NODISCARD tn_status tn_plan_check_use(const tn_plan *plan, const tn_context *context,
                                         int32_t input_count, int32_t output_count,
                                         tn_error *error);
TN_NODISCARD tn_status tn_plan_check_inputs(const tn_plan *plan, tn_tensor *const *inputs,
                                            tn_error *error);

/** Takes the instance that the plan keeps for `context`, which has been entered, or makes one. */
TN_NODISCARD tn_status tn_instance_take(const tn_plan *plan, tn_context *context,
                                        tn_instance **out_instance);

/** Sets the slots of the inputs, which have been checked and are on the plan's device. */
static inline void tn_instance_lend(tn_instance *instance, tn_tensor *const *inputs)
{
    for (int32_t i = 0; i < instance->plan->program->input_count; i++)
        instance->slots[TN_FIRST_INPUT_SLOT + i] =
            (tn_slot){inputs[i]->view.data, inputs[i], &inputs[i]->view};
}

/** Gives each slot its type without running anything, in a plan that computes no attribute. It
 * stops at a step whose shapes depend on values, and says whether it came to the end. */
TN_NODISCARD tn_status tn_instance_foresee(tn_instance *instance, bool *out_is_fixed);

/** Runs the plan, in a context that has been entered, on its inputs and then its outputs. Those are
 * laid out as in every earlier run since it was foreseen, and an output overlaps nothing. */
TN_NODISCARD tn_status tn_instance_run_lent(tn_instance *instance, tn_context *context,
                                            tn_tensor *const *tensors);

/** Runs every step, once the slots of the inputs and constants are set. With `unsettled`, it checks
 * each binding first. */
TN_NODISCARD tn_status tn_instance_run(tn_instance *instance, bool unsettled);

#endif
