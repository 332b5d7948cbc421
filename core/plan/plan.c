/* Compiling a program into a plan: choosing kernels, numbering slots and finding their lives. */
#include "plan/plan.h"

#include "call/binding.h"
#include "plan/failure.h"
#include "registry/devices.h"
#include "registry/kernels.h"
#include "schema/scope.h"

#include <stdlib.h>
#include <tenon/reuse.h>

static bool is_constant(const tn_node *node)
{
    return node->op->flags & TN_OP_CONSTANT;
}

static tn_status note_supports(void *data, const tn_kernel *kernel, tn_error *error)
{
    (void)error;
    *(bool *)data = kernel->def.supports || tn_scope_is_partial(&kernel->scope);
    return TN_OK;
}

/* Asks the kernels about a node's dense operands, if all that they may ask about is known. */
static tn_status choose_by_shape(tn_node *node, tn_device device, tn_arena *arena, tn_error *error)
{
    node->kernel = NULL;
    tn_signature signature;
    TN_TRY(tn_args_describe(node->op, node->args, arena, &signature, error));
    for (int32_t i = 0; i < node->op->attr_count; i++)
        if (signature.attrs[i].kind == TN_ARG_UNKNOWN)
            return TN_OK;
    tn_view *inputs = (tn_view *)signature.inputs;
    for (int32_t i = 0; i < signature.input_count; i++) {
        if (!tn_type_is_static(&inputs[i]))
            return TN_OK;
        inputs[i].device = device;
    }
    tn_request request = {node->op, inputs, signature.input_count, signature.attrs, device, 1,
                          NULL,     NULL};
    tn_binding binding = {0};
    tn_status status = tn_binding_choose(&binding, &request, error);
    node->kernel = binding.kernel;
    tn_binding_free(&binding);
    return status;
}

static tn_status check_placement(const tn_node *node, tn_device device, tn_error *error)
{
    tn_runtime *runtime = node->program->runtime;
    const char *name = tn_device_name(runtime, device.type);
    if (node->kernel && strcmp(node->kernel->info.device, name) != 0)
        return tn_error_set(error, TN_INVALID, "it was lowered for %s, but the plan is for %s",
                            node->kernel->info.device, name);
    for (int32_t i = 0; i < node->op->param_count; i++) {
        const tn_arg *arg = &node->args[i];
        if (arg->kind == TN_ARG_DEVICE &&
            !tn_same_device(tn_device_or(arg->device, device), device))
            return tn_error_set(error, TN_INVALID, "'%s' is %s, but the plan is for %s",
                                node->op->params[i]->name,
                                tn_device_format(runtime, arg->device).text,
                                tn_device_format(runtime, device).text);
    }
    return TN_OK;
}

static tn_status lower(tn_node *node, tn_step *step, tn_device device, tn_error *error)
{
    TN_TRY(check_placement(node, device, error));
    if (node->kernel)
        step->kernel_name = node->kernel->info.name;
    if (node->kernel || (node->op->flags & TN_OP_VIEW))
        return TN_OK;

    node->lowered = true;
    bool asks = false;
    tn_kernel_query query = {node->op, device, node->dtype, NULL, note_supports, &asks};
    TN_TRY(tn_kernel_find(&query, &node->kernel, error));
    if (!asks)
        return TN_OK;
    tn_arena arena = {0};
    tn_status status = choose_by_shape(node, device, &arena, error);
    tn_arena_free(&arena);
    return status;
}

static bool list_inputs(tn_plan *plan, tn_step *step)
{
    const tn_node *node = step->node;
    size_t most = (size_t)node->use_count + (size_t)node->op->operand_count;
    int32_t *inputs = TN_ARENA_NEW(&plan->program->arena, int32_t, most);
    for (int32_t i = 0; inputs && i < node->op->param_count; i++) {
        tn_value *const *values;
        int32_t count = tn_arg_values_of(&node->args[i], &values);
        if (node->op->params[i]->kind != TN_ARG_TENSOR)
            step->reads_attrs = step->reads_attrs || count > 0;
        else if (node->args[i].kind == TN_ARG_NONE)
            inputs[step->input_count++] = TN_ABSENT_SLOT;
        else
            for (int32_t j = 0; j < count; j++)
                inputs[step->input_count++] = plan->slots[values[j]->id];
    }
    step->inputs = inputs;
    if (step->input_count > plan->widest)
        plan->widest = step->input_count;
    return inputs != NULL;
}

static tn_status add_step(tn_plan *plan, tn_node *node, tn_error *error)
{
    tn_step *step = &plan->steps[plan->step_count++];
    step->node = node;
    step->line = node->place.line;
    step->reuses_operand =
        tn_interface_find(node->op, TN_REUSE, 1, tn_node_uses_later_attribute(node)) != NULL;
    step->first_result = plan->slot_count;
    step->result_count = node->result_count;
    for (int32_t i = 0; i < node->result_count; i++)
        plan->slots[node->results[i].id] = plan->slot_count++;
    tn_status status = lower(node, step, plan->device, error);
    if (status != TN_OK) {
        tn_error_in_op(error, node->op);
        tn_error_at_node(error, node);
        return status;
    }
    return list_inputs(plan, step) ? TN_OK : tn_error_memory(error);
}

/* Walking backwards, a slot dies at the first step that is seen to touch it. */
static bool find_deaths(tn_plan *plan)
{
    tn_arena *arena = &plan->program->arena;
    bool *needed = TN_ARENA_NEW(arena, bool, (size_t)plan->slot_count);
    if (!needed)
        return false;
    int32_t first = tn_plan_first_result(plan);
    for (int32_t slot = 0; slot < plan->slot_count; slot++)
        needed[slot] = slot < first || plan->outputs[slot] >= 0;

    for (int32_t i = plan->step_count - 1; i >= 0; i--) {
        tn_step *step = &plan->steps[i];
        int32_t touched = step->node->use_count + step->result_count;
        int32_t *dying = TN_ARENA_NEW(arena, int32_t, (size_t)touched);
        if (!dying)
            return false;
        for (int32_t j = 0; j < touched; j++) {
            int32_t use = j - step->result_count;
            int32_t slot =
                use < 0 ? step->first_result + j : plan->slots[(*step->node->uses[use].place)->id];
            if (!needed[slot])
                dying[step->dying_count++] = slot;
            needed[slot] = true;
        }
        step->dying = dying;
    }
    return true;
}

static tn_status flatten(tn_plan *plan, tn_error *error)
{
    tn_program *program = plan->program;
    size_t nodes = 0;
    for (const tn_node *node = program->first; node; node = node->next)
        nodes++;
    plan->steps = TN_ARENA_NEW(&program->arena, tn_step, nodes);
    plan->constants = TN_ARENA_NEW(&program->arena, tn_tensor *, nodes);
    plan->slots = TN_ARENA_NEW(&program->arena, int32_t, (size_t)program->id_limit);
    plan->outputs = TN_ARENA_NEW(&program->arena, int32_t, (size_t)program->id_limit + 1);
    if (!plan->steps || !plan->constants || !plan->slots || !plan->outputs)
        return tn_error_memory(error);

    plan->slot_count = TN_FIRST_INPUT_SLOT;
    for (int32_t i = 0; i < program->input_count; i++)
        plan->slots[program->inputs[i]->id] = plan->slot_count++;
    for (const tn_node *node = program->first; node; node = node->next) {
        if (is_constant(node)) {
            plan->constants[plan->constant_count++] = node->args[0].tensor;
            plan->slots[node->results[0].id] = plan->slot_count++;
        }
    }
    for (tn_node *node = program->first; node; node = node->next)
        if (!is_constant(node))
            TN_TRY(add_step(plan, node, error));

    for (int32_t slot = 0; slot < plan->slot_count; slot++)
        plan->outputs[slot] = -1;
    for (int32_t i = program->output_count - 1; i >= 0; i--)
        plan->outputs[plan->slots[tn_program_output(program, i)->id]] = i;
    for (tn_step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        step->has_one_temporary = step->result_count == 1 &&
                                  plan->outputs[step->first_result] < 0 && !step->reuses_operand;
    return find_deaths(plan) ? TN_OK : tn_error_memory(error);
}

tn_status tn_plan_create(const tn_program *program, const tn_plan_options *options,
                         tn_plan **out_plan, tn_error *error)
{
    *out_plan = NULL;
    tn_plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return tn_error_memory(error);
    tn_status status = tn_program_optimize(program, options, &plan->program, error);
    if (status == TN_OK) {
        plan->device = tn_device_or(plan->program->device, tn_cpu);
        status = flatten(plan, error);
    }
    if (status == TN_OK)
        status = tn_plan_keep_original(plan, program, error);
    if (status == TN_OK)
        *out_plan = plan;
    else
        tn_plan_release(plan);
    return status;
}

void tn_plan_release(tn_plan *plan)
{
    if (!plan)
        return;
    for (int32_t i = 0; i < TN_CONTEXT_IDS; i++)
        tn_instance_free(plan->idle[i]);
    tn_program_release(plan->program);
    tn_program_release(plan->original);
    free(plan);
}

const tn_program *tn_plan_program(const tn_plan *plan)
{
    return plan->program;
}
