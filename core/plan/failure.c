/* Of several failures, a plan reports the one that its program meets first, even if a pass has put
 * its checks in another order. That is found by running the program as it was written, which costs
 * nothing until something fails. */
#include "plan/failure.h"

#include <stdlib.h>

tn_status tn_plan_keep_original(tn_plan *plan, const tn_program *original, tn_error *error)
{
    if (!plan->program->checks_are_reordered || (tn_program_flags(original) & TN_OP_EFFECTS))
        return TN_OK;
    return tn_program_clone(original, 0, &plan->original, error);
}

/* `tensors` has room for the inputs and the outputs. */
static tn_status run_original(const tn_instance *instance, tn_tensor **tensors, tn_error *error)
{
    const tn_plan *plan = instance->plan;
    int32_t input_count = plan->program->input_count;
    int32_t output_count = plan->program->output_count;
    for (int32_t i = 0; i < input_count; i++)
        tensors[i] = instance->slots[TN_FIRST_INPUT_SLOT + i].owner;
    tn_context *child;
    tn_plan *ordered;
    TN_TRY(tn_context_child(instance->context, -1, &child, error));
    TN_TRY(tn_plan_create(plan->original,
                          TN_SIZED(tn_plan_options, .device = plan->device, .passes = "dce"),
                          &ordered, error));
    tn_status status = tn_plan_run(ordered, child, tensors, input_count, tensors + input_count,
                                   output_count, error);
    for (int32_t i = 0; i < output_count; i++)
        tn_tensor_release(tensors[input_count + i]);
    tn_plan_release(ordered);
    return status;
}

static bool is_of_values(tn_status status)
{
    return status != TN_OK && status != TN_CANCELLED && status != TN_OUT_OF_MEMORY;
}

tn_status tn_instance_first_failure(const tn_instance *instance, tn_status status)
{
    const tn_program *original = instance->plan->original;
    if (!original || !is_of_values(status))
        return status;
    size_t count = (size_t)original->input_count + (size_t)original->output_count;
    tn_tensor **tensors = (tn_tensor **)calloc(count + 1, sizeof(tn_tensor *));
    tn_error first;
    tn_status outcome = tensors ? run_original(instance, tensors, &first) : TN_OUT_OF_MEMORY;
    free((void *)tensors);
    if (!is_of_values(outcome))
        return status;
    if (instance->context->error)
        *instance->context->error = first;
    return outcome;
}
