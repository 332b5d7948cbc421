/* tn_plan_run: taking in a run's inputs, and handing over its outputs. */
#include "plan/instance.h"

#include "call/transfer.h"
#include "plan/failure.h"
#include "registry/devices.h"

#include <stdlib.h>

void tn_instance_free(tn_instance *instance)
{
    if (!instance)
        return;
    const tn_plan *plan = instance->plan;
    for (int32_t i = 0; instance->bindings && i < plan->step_count; i++)
        tn_binding_free(&instance->bindings[i]);
    for (int32_t i = 0; instance->moved && i < plan->constant_count; i++)
        tn_tensor_release(instance->moved[plan->program->input_count + i]);
    tn_arena_free(&instance->layout_arena);
    tn_arena_free(&instance->arena);
    free(instance);
}

static tn_status set_slot(tn_instance *instance, int32_t index, tn_tensor *tensor)
{
    tn_tensor **moved = &instance->moved[index];
    tn_device device = instance->plan->device;
    if (!tn_same_device(tensor->view.device, device)) {
        TN_TRY(tn_transfer_new(instance->context, &tensor->view, device, moved));
        tensor = *moved;
    }
    instance->slots[TN_FIRST_INPUT_SLOT + index] =
        (tn_slot){tensor->view.data, tensor, &tensor->view};
    return TN_OK;
}

static tn_status fill_instance(tn_instance *instance)
{
    static const tn_view absent;
    const tn_plan *plan = instance->plan;
    size_t inputs = (size_t)plan->program->input_count;
    tn_arena *arena = &instance->arena;
    instance->slots = TN_ARENA_NEW(arena, tn_slot, (size_t)plan->slot_count);
    instance->bindings = TN_ARENA_NEW(arena, tn_binding, (size_t)plan->step_count);
    instance->bound = TN_ARENA_NEW(arena, tn_binding *, (size_t)plan->step_count);
    instance->targets = TN_ARENA_NEW(arena, tn_tensor *, (size_t)plan->program->output_count);
    instance->views = TN_ARENA_NEW(arena, tn_view, (size_t)plan->widest);
    instance->moved = TN_ARENA_NEW(arena, tn_tensor *, inputs + (size_t)plan->constant_count);
    instance->layouts = TN_ARENA_NEW(arena, tn_view, inputs);
    if (!instance->slots || !instance->bindings || !instance->bound || !instance->targets ||
        !instance->views || !instance->moved || !instance->layouts)
        return tn_error_memory(instance->context->error);
    instance->slots[TN_ABSENT_SLOT].type = &absent;
    for (int32_t i = 0; i < plan->constant_count; i++)
        TN_TRY(set_slot(instance, (int32_t)inputs + i, plan->constants[i]));
    /* Later runs may read the constants from other streams. */
    return plan->constant_count > 0
               ? tn_context_synchronize(instance->context, plan->device, instance->context->error)
               : TN_OK;
}

/* The idle instances are only a cache, which is why a plan counts as immutable. */
static tn_instance *swap_idle(const tn_plan *plan, const tn_context *context, tn_instance *instance)
{
    return atomic_exchange(&((tn_plan *)plan)->idle[context->id], instance);
}

tn_status tn_instance_take(const tn_plan *plan, tn_context *context, tn_instance **out_instance)
{
    tn_instance *instance = swap_idle(plan, context, NULL);
    bool is_new = !instance;
    if (is_new)
        instance = calloc(1, sizeof *instance);
    if (!instance)
        return tn_error_memory(context->error);
    instance->plan = plan;
    instance->context = context;
    tn_status status = is_new ? fill_instance(instance) : TN_OK;
    if (status == TN_OK)
        *out_instance = instance;
    else
        tn_instance_free(instance);
    return status;
}

static tn_status check_input(const tn_value *input, const tn_tensor *tensor, tn_error *error)
{
    if (!tensor)
        return tn_error_set(error, TN_TYPE_ERROR, "the input '%s' is missing", input->name);
    const tn_view *type = &input->type;
    const tn_view *view = &tensor->view;
    if (tn_types_agree(type, view))
        return TN_OK;
    return tn_error_set(error, type->dtype == view->dtype ? TN_INVALID : TN_TYPE_ERROR,
                        "the input '%s' must be %s%s, but is %s%s", input->name,
                        tn_dtype_name(type->dtype), tn_shape_format(type->rank, type->shape).text,
                        tn_dtype_name(view->dtype), tn_shape_format(view->rank, view->shape).text);
}

tn_status tn_plan_check_inputs(const tn_plan *plan, tn_tensor *const *inputs, tn_error *error)
{
    for (int32_t i = 0; i < plan->program->input_count; i++)
        TN_TRY(check_input(plan->program->inputs[i], inputs[i], error));
    return TN_OK;
}

static tn_status remember_layouts(tn_instance *instance)
{
    tn_arena_reset(&instance->layout_arena);
    for (int32_t i = 0; i < instance->plan->program->input_count; i++) {
        instance->layouts[i] = *instance->slots[TN_FIRST_INPUT_SLOT + i].type;
        if (!tn_view_own(&instance->layouts[i], &instance->layout_arena))
            return tn_error_memory(instance->context->error);
    }
    return TN_OK;
}

static tn_status take_inputs(tn_instance *instance, tn_tensor *const *inputs, bool *unsettled)
{
    TN_TRY(tn_plan_check_inputs(instance->plan, inputs, instance->context->error));
    for (int32_t i = 0; i < instance->plan->program->input_count; i++) {
        TN_TRY(set_slot(instance, i, inputs[i]));
        *unsettled = *unsettled || !tn_same_layout(&instance->layouts[i],
                                                   instance->slots[TN_FIRST_INPUT_SLOT + i].type);
    }
    return *unsettled ? remember_layouts(instance) : TN_OK;
}

static bool overlaps_any(const tn_tensor *tensor, tn_tensor *const *others, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        if (others[i] && tn_views_overlap(&tensor->view, &others[i]->view))
            return true;
    return false;
}

/* An output that cannot be written directly gets this target, which no type matches. */
static tn_tensor indirect;

static void choose_targets(tn_instance *instance, tn_tensor *const *inputs, tn_tensor **outputs,
                           tn_device home)
{
    const tn_plan *plan = instance->plan;
    for (int32_t i = 0; i < plan->program->output_count; i++) {
        tn_tensor *given = outputs[i];
        bool is_direct = given ? tn_destination_is_plain(given, plan->device) &&
                                     !tn_tensor_is_read_only(given) &&
                                     (instance->outputs_are_apart ||
                                      (!overlaps_any(given, inputs, plan->program->input_count) &&
                                       !overlaps_any(given, outputs, i)))
                               : tn_same_device(home, plan->device);
        instance->targets[i] = is_direct ? given : &indirect;
    }
}

/* Whether the slot's memory can become a new output as it is, as when it is a reshaped buffer. */
static bool can_hand_over(const tn_instance *instance, int32_t index, const tn_slot *slot)
{
    return index >= tn_plan_first_result(instance->plan) && slot->owner &&
           (slot->owner->flags & TN_TENSOR_ALLOCATED) && tn_tensor_is_unshared(slot->owner) &&
           !instance->context->options.allocate && tn_view_is_dense(slot->type) &&
           tn_view_bytes(slot->type) >= tn_view_bytes(&slot->owner->view) / 2;
}

/* Leaves the target as the new tensor to return, if there is to be one. */
static tn_status finish_output(tn_instance *instance, int32_t output, tn_tensor *given,
                               tn_device home)
{
    const tn_plan *plan = instance->plan;
    const tn_value *value = tn_program_output(plan->program, output);
    int32_t index = plan->slots[value->id];
    const tn_slot *slot = &instance->slots[index];
    tn_tensor **target = &instance->targets[output];
    bool is_direct = *target != &indirect && plan->outputs[index] == output;
    bool is_own = index >= tn_plan_first_result(plan) && !(value->node->op->flags & TN_OP_VIEW);
    tn_view view = tn_slot_view(slot);

    *target = NULL;
    if (given)
        return is_own && slot->owner == given
                   ? TN_OK
                   : tn_deliver(instance->context, &view, home, output, &given);
    bool is_late = slot->owner && slot->type == &slot->owner->view;
    if (is_direct && is_own && slot->owner && !(is_late && instance->context->options.allocate)) {
        *target = tn_tensor_retain(slot->owner);
        return TN_OK;
    }
    if (!is_direct || !can_hand_over(instance, index, slot))
        return tn_deliver(instance->context, &view, home, output, target);
    *target = tn_tensor_alias(&view, slot->owner, 0);
    return *target ? TN_OK : tn_error_memory(instance->context->error);
}

/* An output that is a view of an input is read last, when another may have overwritten that. */
static tn_status protect_views(tn_instance *instance, tn_tensor *const *outputs)
{
    const tn_plan *plan = instance->plan;
    int32_t count = plan->program->output_count;
    int32_t supplied = 0; /* No output from here to `i` is the caller's. */
    for (int32_t i = 1; i < count; i++) {
        supplied = outputs[i - 1] ? i : supplied;
        int32_t index = plan->slots[tn_program_output(plan->program, i)->id];
        tn_slot *slot = &instance->slots[index];
        if (!slot->owner || slot->owner == instance->targets[i] ||
            !overlaps_any(slot->owner, outputs, supplied))
            continue;
        tn_view view = tn_slot_view(slot);
        tn_tensor *copy;
        TN_TRY(tn_transfer_new(instance->context, &view, view.device, &copy));
        if (index >= tn_plan_first_result(plan))
            tn_buffer_give(instance->context, slot->owner);
        else
            instance->moved[index - TN_FIRST_INPUT_SLOT] = copy;
        *slot = (tn_slot){copy->view.data, copy, &copy->view};
        instance->settled_threads = 0;
    }
    return TN_OK;
}

static tn_status hand_over(tn_instance *instance, tn_tensor **outputs, tn_device home)
{
    if (!instance->outputs_are_apart)
        TN_TRY(protect_views(instance, outputs));
    int32_t count = instance->plan->program->output_count;
    tn_status status = TN_OK;
    int32_t done = 0;
    for (; done < count && status == TN_OK; done++)
        status = finish_output(instance, done, outputs[done], home);
    for (int32_t i = 0; i < done; i++) {
        if (status != TN_OK)
            tn_tensor_release(instance->targets[i]);
        else if (!outputs[i])
            outputs[i] = instance->targets[i];
    }
    return status;
}

static void let_go(tn_instance *instance, int32_t index)
{
    tn_slot *slot = &instance->slots[index];
    if (index >= tn_plan_first_result(instance->plan) && slot->owner) {
        tn_buffer_give(instance->context, slot->owner);
        slot->owner = NULL;
    }
}

static void clean_up(tn_instance *instance, tn_status status)
{
    const tn_plan *plan = instance->plan;
    for (int32_t i = 0; i < plan->program->output_count; i++)
        let_go(instance, plan->slots[tn_program_output(plan->program, i)->id]);
    for (int32_t i = 0; status != TN_OK && i < plan->slot_count; i++)
        let_go(instance, i);
    for (int32_t i = 0; i < plan->program->input_count; i++) {
        tn_tensor_release(instance->moved[i]);
        instance->moved[i] = NULL;
    }
    if (instance->context->scratch.used > 0)
        tn_arena_reset(&instance->context->scratch);
    tn_pool_rest(&instance->context->pool);
}

static tn_status run_steps(tn_instance *instance, bool unsettled, tn_tensor **outputs,
                           tn_device home)
{
    instance->context->pool.limit = INT64_MAX; /* Later steps will want what earlier ones let go. */
    tn_status status = tn_instance_run(instance, unsettled);
    if (status != TN_OK)
        return tn_instance_first_failure(instance, status);
    instance->settled_threads = instance->context->options.threads;
    return hand_over(instance, outputs, home);
}

static tn_status run(tn_instance *instance, tn_tensor *const *inputs, tn_tensor **outputs)
{
    const tn_plan *plan = instance->plan;
    bool unsettled = instance->settled_threads != instance->context->options.threads;
    instance->settled_threads = 0;
    TN_TRY(take_inputs(instance, inputs, &unsettled));

    tn_device home = plan->program->input_count > 0 ? tn_cpu : plan->device;
    for (int32_t i = 0; i < plan->program->input_count; i++)
        if (inputs[i]->view.device.type != TN_CPU)
            home = plan->device;
    choose_targets(instance, inputs, outputs, home);
    return run_steps(instance, unsettled, outputs, home);
}

tn_status tn_instance_run_lent(tn_instance *instance, tn_context *context,
                               tn_tensor *const *tensors)
{
    const tn_program *program = instance->plan->program;
    tn_tensor **outputs = (tn_tensor **)tensors + program->input_count;
    bool unsettled = instance->settled_threads == 0;
    instance->settled_threads = 0;
    instance->context = context;
    instance->outputs_are_apart = true;
    tn_instance_lend(instance, tensors);
    for (int32_t i = 0; i < program->output_count; i++)
        instance->targets[i] = outputs[i];
    tn_status status = run_steps(instance, unsettled, outputs, tn_cpu);
    clean_up(instance, status);
    return status;
}

tn_status tn_plan_check_use(const tn_plan *plan, const tn_context *context, int32_t input_count,
                            int32_t output_count, tn_error *error)
{
    const tn_program *program = plan->program;
    if (program->runtime != context->runtime)
        return tn_error_set(error, TN_INVALID, "the plan belongs to another runtime");
    if (input_count != program->input_count || output_count != program->output_count)
        return tn_error_set(error, TN_TYPE_ERROR,
                            "the program has %d inputs and %d outputs, but got %d and %d",
                            program->input_count, program->output_count, input_count, output_count);
    return TN_OK;
}

tn_status tn_plan_run(const tn_plan *plan, tn_context *context, tn_tensor *const *inputs,
                      int32_t input_count, tn_tensor **outputs, int32_t output_count,
                      tn_error *error)
{
    enum { FEW_OUTPUTS = 32 };
    TN_TRY(tn_plan_check_use(plan, context, input_count, output_count, error));
    bool are_apart = output_count > FEW_OUTPUTS &&
                     tn_destinations_are_apart(outputs, output_count, inputs, input_count);
    if (output_count > 1 && !are_apart)
        TN_TRY(tn_destinations_check(outputs, output_count, error));
    TN_TRY(tn_context_enter(context, error));

    tn_instance *instance;
    tn_status status = tn_instance_take(plan, context, &instance);
    if (status == TN_OK) {
        instance->outputs_are_apart = are_apart;
        status = run(instance, inputs, outputs);
        clean_up(instance, status);
        tn_instance_free(swap_idle(plan, context, instance));
    }
    return tn_context_leave(context, status);
}
