/* A plan: a lowered program as a flat list of steps over numbered slots. */
#ifndef TENON_PLAN_PLAN_H
#define TENON_PLAN_PLAN_H

#include "call/context.h"
#include "ir/program.h"

/* Slot 0 stands for every absent operand. The program's inputs follow it, then its constants, and
 * then the results of each step. */
enum { TN_ABSENT_SLOT = 0, TN_FIRST_INPUT_SLOT = 1 };

typedef struct tn_step {
    const int32_t *inputs;
    const int32_t *dying; /**< The slots that no later step needs. */
    int32_t input_count;
    int32_t dying_count;
    int32_t first_result;
    int32_t result_count;
    int32_t line;
    bool reads_attrs;       /**< A mutable attribute is computed by the program. */
    bool reuses_operand;    /**< Its op has TN_REUSE. */
    bool has_one_temporary; /**< It has one result, which is not an output, and reuses nothing. */
    const tn_node *node;
    const char *kernel_name; /**< The name that its kernel must have, or NULL. */
} tn_step;

struct tn_plan {
    tn_program *program;  /**< Its arena holds the arrays below. */
    tn_program *original; /**< See plan/failure.h; usually NULL. */
    tn_device device;
    tn_step *steps;
    int32_t step_count;
    int32_t slot_count;
    int32_t *slots;   /**< Of each value, by its id. */
    int32_t *outputs; /**< For each slot, the first output that it is, or -1. */
    tn_tensor **constants;
    int32_t constant_count;
    int32_t widest; /**< The most inputs that a step has. */

    /** The state of runs that have ended, for the next to reuse, by the id of their context. */
    _Atomic(struct tn_instance *) idle[TN_CONTEXT_IDS];
};

/** The first slot that holds the result of a step. */
static inline int32_t tn_plan_first_result(const tn_plan *plan)
{
    return TN_FIRST_INPUT_SLOT + plan->program->input_count + plan->constant_count;
}

void tn_instance_free(struct tn_instance *instance);

#endif
