/* The executor's loop. When shapes repeat, a step costs a few stores and one call. */
#include "plan/instance.h"

#include "call/transfer.h"

/* Bindings that were checked in this run, and so will not change before any step that shares them
 * is checked again. They are filed by a hash of their request. */
enum { RECENT_BITS = 6 };
typedef struct recent_bindings {
    tn_binding *by_hash[1U << RECENT_BITS];
} recent_bindings;

static tn_binding **place_among(recent_bindings *recent, const tn_request *request)
{
    const uint64_t multiplier = 0x9E3779B97F4A7C15U;
    uint64_t hash = (uintptr_t)request->op * multiplier;
    for (int32_t i = 0; i < request->input_count; i++)
        hash = (hash + (uint64_t)tn_view_count(&request->inputs[i])) * multiplier;
    return &recent->by_hash[hash >> (64U - RECENT_BITS)];
}

static tn_status bind(tn_instance *instance, int32_t index, const tn_request *request,
                      recent_bindings *recent)
{
    tn_binding **earlier = place_among(recent, request);
    if (*earlier && !request->kernel_name && tn_binding_is_ready_for(*earlier, request)) {
        instance->bound[index] = *earlier;
        return TN_OK;
    }
    tn_binding *own = instance->bound[index] = &instance->bindings[index];
    TN_TRY(tn_binding_update(own, request, instance->context->error));
    if (!request->kernel_name && !own->reshapes)
        *earlier = own;
    return TN_OK;
}

static tn_status update_binding(tn_instance *instance, int32_t index, recent_bindings *recent)
{
    const tn_step *step = &instance->plan->steps[index];
    tn_context *context = instance->context;
    const tn_plan *plan = instance->plan;
    const tn_op *op = step->node->op;
    tn_arg attrs[TN_MAX_PARAMS];
    for (int32_t i = 0; i < op->param_count; i++) {
        const tn_param *param = op->params[i];
        const tn_arg *arg = &step->node->args[i];
        if (param->kind == TN_ARG_TENSOR)
            continue;
        attrs[param->slot] = *arg;
        if (arg->kind == TN_ARG_VALUE) {
            tn_view view = tn_slot_view(&instance->slots[plan->slots[arg->value->id]]);
            TN_TRY(tn_transfer_attr(context, param, &view, &attrs[param->slot]));
        }
    }
    for (int32_t i = 0; i < step->input_count; i++)
        instance->views[i] = tn_slot_view(&instance->slots[step->inputs[i]]);

    /* A kernel that was chosen by shape may not be the best for other strides, but it will do. */
    tn_request request = {
        op,           instance->views,          step->input_count,  attrs,
        plan->device, context->options.threads, step->node->kernel, step->kernel_name};
    TN_TRY(bind(instance, index, &request, recent));
    tn_binding *binding = instance->bound[index];

    /* Later steps, and the caller, rely on the types that were inferred with the program. */
    bool agrees = binding->signature.result_count == step->result_count;
    for (int32_t i = 0; agrees && i < step->result_count; i++) {
        agrees = tn_types_agree(&binding->signature.results[i], &step->node->results[i].type);
        instance->slots[step->first_result + i].type = &binding->signature.results[i];
    }
    if (agrees)
        return TN_OK;
    binding->ready = false;
    return tn_error_set(context->error, TN_KERNEL_ERROR,
                        "its infermeta gives other results now than when the program was built");
}

/* The buffer of an operand that is updated in place, or may be, if nothing else needs the old
 * value. */
static const tn_slot *spent_operand(const tn_instance *instance, const tn_step *step,
                                    const tn_binding *binding, int32_t place)
{
    int32_t tied = binding->routes[place].tied;
    if (tied < 0 && step->reuses_operand && place == step->input_count && step->input_count > 0)
        tied = 0;
    if (tied < 0)
        return NULL;
    int32_t index = step->inputs[tied];
    int32_t uses = 0;
    for (int32_t i = 0; i < step->input_count; i++)
        uses += step->inputs[i] == index;
    const tn_slot *slot = &instance->slots[index];
    const tn_view *result = &binding->signature.results[place - step->input_count];
    for (int32_t i = 0; uses == 1 && i < step->dying_count; i++)
        if (step->dying[i] == index && slot->owner->pool_class != 0 &&
            tn_tensor_is_unshared(slot->owner) && tn_same_type(slot->type, result) &&
            tn_view_is_dense(slot->type))
            return slot;
    return NULL;
}

static tn_status find_memory(tn_instance *instance, const tn_step *step, const tn_binding *binding,
                             int32_t index)
{
    tn_context *context = instance->context;
    tn_slot *slot = &instance->slots[step->first_result + index];
    int32_t output = instance->plan->outputs[step->first_result + index];
    const tn_view *type = slot->type;
    const tn_slot *spent = spent_operand(instance, step, binding, step->input_count + index);
    tn_tensor *target = output >= 0 ? instance->targets[output] : NULL;
    if (spent && output < 0) {
        *slot = (tn_slot){spent->data, tn_tensor_retain(spent->owner), type};
        return TN_OK;
    }
    if (target && tn_same_type(&target->view, type))
        slot->owner = tn_tensor_retain(target);
    else if (output >= 0 && !target)
        TN_TRY(tn_memory_result(context, type, &slot->owner));
    else
        TN_TRY(tn_buffer_take(context, type->device, tn_view_bytes(type), &slot->owner));
    slot->data = slot->owner->view.data;
    return TN_OK;
}

static inline tn_status place_results(tn_instance *instance, const tn_step *step,
                                      tn_binding *binding)
{
    for (int32_t i = 0; i < step->result_count; i++) {
        int32_t place = step->input_count + i;
        const tn_route *route = &binding->routes[place];
        tn_slot *slot = &instance->slots[step->first_result + i];
        bool is_ordinary = route->tied < 0 && !step->reuses_operand &&
                           instance->plan->outputs[step->first_result + i] < 0;
        slot->owner = is_ordinary ? tn_buffer_reuse(instance->context, route->pool_class) : NULL;
        if (slot->owner)
            slot->data = slot->owner->view.data;
        else if (route->supply == TN_BY_CALLER)
            TN_TRY(find_memory(instance, step, binding, i));
        else
            continue;
        tn_binding_set(binding, place, slot->data, slot->owner);
    }
    return TN_OK;
}

/* Takes over the results whose memory the binding found. */
static void collect_results(tn_instance *instance, const tn_step *step, const tn_binding *binding)
{
    for (int32_t i = 0; i < step->result_count; i++) {
        int32_t place = step->input_count + i;
        tn_supply supply = binding->routes[place].supply;
        tn_slot *slot = &instance->slots[step->first_result + i];
        if (supply == TN_BY_CALLER || supply == TN_ABSENT)
            continue;
        slot->data = binding->views[place].data;
        slot->owner = binding->owners[place];
        if (supply != TN_BY_VIEW)
            slot->type = &slot->owner->view;
    }
}

static inline void set_inputs(const tn_slot *slots, const tn_step *step, tn_binding *binding)
{
    for (int32_t i = 0; i < step->input_count; i++)
        tn_binding_set(binding, i, slots[step->inputs[i]].data, slots[step->inputs[i]].owner);
}

static inline void release_dying(tn_context *context, tn_slot *slots, const tn_step *step)
{
    for (int32_t i = 0; i < step->dying_count; i++) {
        tn_slot *slot = &slots[step->dying[i]];
        if (slot->owner)
            tn_buffer_give(context, slot->owner);
        slot->owner = NULL;
    }
}

__attribute__((noinline)) static tn_status run_step(tn_instance *instance, const tn_step *step,
                                                    tn_binding *binding)
{
    set_inputs(instance->slots, step, binding);
    TN_TRY(place_results(instance, step, binding));
    TN_TRY(tn_binding_run(binding, instance->context, step->line));
    if (!binding->run)
        collect_results(instance, step, binding);
    release_dying(instance->context, instance->slots, step);
    return TN_OK;
}

static tn_status fail_at(const tn_instance *instance, const tn_step *step, tn_status status)
{
    tn_error *error = instance->context->error;
    /* An error from a plan that this kernel ran already names its own op. */
    if (error && error->op[0] == '\0')
        tn_error_in_op(error, step->node->op);
    tn_error_at_node(error, step->node);
    return status;
}

__attribute__((noinline)) static tn_status run_unsettled(tn_instance *instance, int32_t first)
{
    const tn_plan *plan = instance->plan;
    recent_bindings recent = {0};
    for (int32_t i = first; i < plan->step_count; i++) {
        tn_status status = tn_context_poll(instance->context);
        if (status == TN_OK)
            status = update_binding(instance, i, &recent);
        if (status == TN_OK)
            status = run_step(instance, &plan->steps[i], instance->bound[i]);
        if (status != TN_OK)
            return fail_at(instance, &plan->steps[i], status);
    }
    return TN_OK;
}

tn_status tn_instance_foresee(tn_instance *instance, bool *out_is_fixed)
{
    const tn_plan *plan = instance->plan;
    recent_bindings recent = {0};
    /* With no memory in the slots, their alignment is a guess, which the first run will check. */
    instance->settled_threads = 0;
    *out_is_fixed = true;
    for (int32_t i = 0; *out_is_fixed && i < plan->step_count; i++) {
        tn_status status = update_binding(instance, i, &recent);
        if (status != TN_OK)
            return fail_at(instance, &plan->steps[i], status);
        *out_is_fixed = !instance->bound[i]->reshapes;
    }
    return TN_OK;
}

/* Most steps call a kernel directly, for one result that goes in an idle buffer. This takes that
 * buffer, or returns NULL for any other step. */
static inline tn_tensor *take_plain_result(tn_context *context, const tn_step *step,
                                           const tn_binding *binding)
{
    if (!step->has_one_temporary || !binding->run)
        return NULL;
    return tn_buffer_reuse(context, binding->routes[step->input_count].pool_class);
}

static inline tn_status run_plain_step(tn_context *context, tn_slot *slots, const tn_step *step,
                                       tn_binding *binding, tn_tensor *result)
{
    set_inputs(slots, step, binding);
    slots[step->first_result].owner = result;
    slots[step->first_result].data = result->view.data;
    tn_binding_set(binding, step->input_count, result->view.data, result);
    TN_TRY(tn_binding_run(binding, context, step->line));
    release_dying(context, slots, step);
    return TN_OK;
}

tn_status tn_instance_run(tn_instance *instance, bool unsettled)
{
    if (unsettled)
        return run_unsettled(instance, 0);
    tn_context *context = instance->context;
    const tn_step *step = instance->plan->steps;
    int32_t count = instance->plan->step_count;
    for (int32_t i = 0; i < count; i++, step++) {
        tn_binding *binding = instance->bound[i];
        /* From the first step whose shapes depend on values, any later one's may. */
        if (step->reads_attrs || binding->reshapes)
            return run_unsettled(instance, i);
        tn_status status = tn_context_poll(context);
        if (status == TN_OK) {
            tn_tensor *result = take_plain_result(context, step, binding);
            status = result ? run_plain_step(context, instance->slots, step, binding, result)
                            : run_step(instance, step, binding);
        }
        if (status != TN_OK)
            return fail_at(instance, step, status);
    }
    return TN_OK;
}
