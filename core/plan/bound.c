/* Bound calls. An op's is a binding of the caller's own, and a plan's is an instance. Either way,
 * a run stores the new addresses and goes on to the kernels. */
#include "call/eager.h"
#include "plan/instance.h"

#include <stdlib.h>

struct tn_bound_call {
    tn_runtime *runtime;
    int32_t threads;
    int32_t place_count;
    void ***places; /* Where each entry of a run's `data` goes. */
    const tn_view *results;
    int32_t result_count;

    tn_instance *instance; /* NULL for an op. */
    tn_tensor **lent;      /* The plan's inputs and outputs. */

    const tn_op *op;    /* Held. */
    tn_binding binding; /* Its arena holds the arrays above, for a plan too. */
};

/* Stands for the owner of all that an op's run lends. Only its flags are ever read. */
static tn_tensor lender = {.flags = TN_TENSOR_LENT};

static tn_status refuse(tn_error *error)
{
    return tn_error_set(error, TN_UNSUPPORTED, "this call is too involved to bind");
}

/* Ops */

static bool is_plain_op(const tn_binding *binding)
{
    const tn_signature *signature = &binding->signature;
    bool plain = binding->run && !(signature->op->flags & TN_OP_RETAINS);
    for (int32_t i = 0; plain && i < signature->input_count; i++)
        plain = !tn_misalignment(&signature->inputs[i]);
    for (int32_t i = 0; plain && i < signature->result_count; i++)
        plain = binding->routes[signature->input_count + i].supply == TN_BY_CALLER;
    for (int32_t i = 0; plain && i < signature->op->attr_count; i++)
        plain = signature->attrs[i].kind != TN_ARG_TENSOR;
    return plain;
}

static tn_status bind_op(tn_bound_call *call, tn_context *context, const tn_op *op,
                         const tn_arg *args, int32_t arg_count)
{
    tn_binding *binding = &call->binding;
    TN_TRY(tn_eager_bind(context, op, args, arg_count, binding));
    if (!is_plain_op(binding))
        return refuse(context->error);

    int32_t count = binding->signature.input_count + binding->signature.result_count;
    call->places = TN_ARENA_NEW(&binding->arena, void **, (size_t)count);
    if (!call->places)
        return tn_error_memory(context->error);
    for (int32_t i = 0; i < count; i++) {
        if (binding->owners[i] || binding->views[i].dtype == TN_NO_DTYPE)
            continue;
        binding->owners[i] = &lender;
        call->places[call->place_count++] = &binding->views[i].data;
    }
    call->results = binding->signature.results;
    call->result_count = binding->signature.result_count;
    call->op = op;
    tn_op_hold(op);
    return TN_OK;
}

static inline tn_status run_op(tn_bound_call *call, tn_context *context)
{
    tn_status status = tn_context_poll(context);
    if (status == TN_OK)
        status = tn_binding_run(&call->binding, context, 0);
    if (status != TN_OK)
        tn_error_in_op(context->error, call->op);
    return status;
}

/* Plans */

static bool is_plain_plan(const tn_plan *plan, tn_tensor *const *inputs)
{
    bool plain = plan->device.type == TN_CPU;
    for (int32_t i = 0; plain && i < plan->program->input_count; i++)
        plain = inputs[i]->view.device.type == TN_CPU && !tn_misalignment(&inputs[i]->view);
    for (const tn_step *step = plan->steps; plain && step < plan->steps + plan->step_count; step++)
        plain = !step->reads_attrs && !(step->node->op->flags & TN_OP_RETAINS);
    return plain;
}

/* Adds a tensor like `view`, whose memory each run will lend. */
static const tn_view *add_lent(tn_bound_call *call, const tn_view *view, uint32_t flags)
{
    void *memory = tn_arena_alloc(&call->binding.arena, 1, tn_tensor_size(view->rank));
    if (!memory)
        return NULL;
    tn_tensor *tensor = tn_tensor_place(memory, view, flags | TN_TENSOR_LENT);
    call->lent[call->place_count] = tensor;
    call->places[call->place_count++] = &tensor->view.data;
    return &tensor->view;
}

static tn_status add_outputs(tn_bound_call *call, tn_error *error)
{
    const tn_plan *plan = call->instance->plan;
    int32_t count = plan->program->output_count;
    tn_view *results = TN_ARENA_NEW(&call->binding.arena, tn_view, (size_t)count);
    if (!results)
        return tn_error_memory(error);
    for (int32_t i = 0; i < count; i++) {
        int32_t slot = plan->slots[tn_program_output(plan->program, i)->id];
        const tn_view *type = call->instance->slots[slot].type;
        if (type->dtype == TN_NO_DTYPE)
            return refuse(error);
        tn_view dense = {.rank = type->rank, .dtype = type->dtype, .shape = type->shape};
        const tn_view *result = add_lent(call, &dense, 0);
        if (!result)
            return tn_error_memory(error);
        results[i] = *result;
    }
    call->results = results;
    call->result_count = count;
    return TN_OK;
}

static tn_status bind_plan(tn_bound_call *call, tn_context *context, const tn_plan *plan,
                           tn_tensor *const *inputs)
{
    const tn_program *program = plan->program;
    TN_TRY(tn_plan_check_inputs(plan, inputs, context->error));
    if (!is_plain_plan(plan, inputs))
        return refuse(context->error);

    size_t count = (size_t)program->input_count + (size_t)program->output_count;
    call->places = TN_ARENA_NEW(&call->binding.arena, void **, count);
    call->lent = TN_ARENA_NEW(&call->binding.arena, tn_tensor *, count);
    if (!call->places || !call->lent)
        return tn_error_memory(context->error);
    for (int32_t i = 0; i < program->input_count; i++)
        if (!add_lent(call, &inputs[i]->view, TN_TENSOR_READ_ONLY))
            return tn_error_memory(context->error);

    bool is_fixed = false;
    TN_TRY(tn_instance_take(plan, context, &call->instance));
    tn_instance_lend(call->instance, call->lent);
    TN_TRY(tn_instance_foresee(call->instance, &is_fixed));
    return is_fixed ? add_outputs(call, context->error) : refuse(context->error);
}

/* Either */

static tn_status begin(tn_context *context, tn_bound_call **out_call, tn_error *error)
{
    TN_TRY(tn_context_enter(context, error));
    tn_bound_call *call = *out_call = calloc(1, sizeof *call);
    if (!call)
        return tn_context_leave(context, tn_error_memory(error));
    call->runtime = tn_runtime_retain(context->runtime);
    call->threads = context->options.threads;
    return TN_OK;
}

static tn_status end(tn_context *context, tn_status status, tn_bound_call **out_call)
{
    if (status != TN_OK) {
        tn_bound_call_release(*out_call);
        *out_call = NULL;
    }
    return tn_context_leave(context, status);
}

tn_status tn_op_bind(tn_context *context, const tn_op *op, const tn_arg *args, int32_t arg_count,
                     tn_bound_call **out_call, tn_error *error)
{
    *out_call = NULL;
    if (!op)
        return tn_error_set(error, TN_NOT_FOUND, "the op is a null pointer");
    TN_TRY(begin(context, out_call, error));
    tn_status status = bind_op(*out_call, context, op, args, arg_count);
    if (status != TN_OK)
        tn_error_in_op(error, op);
    return end(context, status, out_call);
}

tn_status tn_plan_bind(const tn_plan *plan, tn_context *context, tn_tensor *const *inputs,
                       int32_t input_count, tn_bound_call **out_call, tn_error *error)
{
    *out_call = NULL;
    TN_TRY(tn_plan_check_use(plan, context, input_count, plan->program->output_count, error));
    TN_TRY(begin(context, out_call, error));
    return end(context, bind_plan(*out_call, context, plan, inputs), out_call);
}

void tn_bound_call_release(tn_bound_call *call)
{
    if (!call)
        return;
    tn_instance_free(call->instance);
    tn_binding *binding = &call->binding;
    for (int32_t i = 0; binding->ready && i < binding->signature.input_count; i++)
        if (binding->owners[i] != &lender)
            tn_tensor_release(binding->owners[i]);
    tn_binding_free(binding);
    if (call->op)
        tn_op_let_go(call->op);
    tn_runtime_release(call->runtime);
    free(call);
}

const tn_view *tn_bound_call_result(const tn_bound_call *call, int32_t index)
{
    return index >= 0 && index < call->result_count ? &call->results[index] : NULL;
}

tn_status tn_bound_call_run(tn_bound_call *call, tn_context *context, void *const *data,
                            tn_error *error)
{
    if (context->runtime != call->runtime || context->options.threads != call->threads)
        return tn_error_set(error, TN_INVALID,
                            "the call was bound in a context of another runtime or thread count");
    TN_TRY(tn_context_enter(context, error));
    for (int32_t i = 0; i < call->place_count; i++)
        *call->places[i] = data[i];
    return tn_context_leave(context, call->instance
                                         ? tn_instance_run_lent(call->instance, context, call->lent)
                                         : run_op(call, context));
}
