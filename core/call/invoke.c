/* Running a binding that needs more than one call of its kernel. */
#include "call/binding.h"

#include "call/transfer.h"
#include "registry/devices.h"
#include "schema/schema.h"

#include <stdio.h>

static tn_status stage_input(tn_binding *binding, int32_t index)
{
    tn_context *context = binding->frame.context;
    const tn_route *route = &binding->routes[index];
    tn_view from = *route->source;
    from.data = binding->views[index].data;
    tn_view to = from;
    to.strides = route->dense;
    tn_tensor *owner;
    if (route->tied >= 0) {
        to.data = binding->views[route->tied].data;
        owner = binding->owners[route->tied];
    } else {
        TN_TRY(tn_buffer_borrow(context, to.device, tn_view_bytes(&to), &owner));
        to.data = owner->view.data;
    }
    tn_binding_set(binding, index, to.data, owner);
    return to.data == from.data ? TN_OK : tn_transfer(context, &to, &from);
}

static tn_status start_output(tn_binding *binding, int32_t index)
{
    const tn_view *type = &binding->signature.results[index - binding->signature.input_count];
    if (binding->routes[index].supply == TN_BY_KERNEL)
        binding->views[index] = *type;
    if (binding->routes[index].supply != TN_BOUNDED)
        return TN_OK;
    TN_TRY(tn_memory_for_kernel(binding->frame.context, type, &binding->owners[index]));
    binding->views[index].data = binding->owners[index]->view.data;
    return TN_OK;
}

tn_status tn_binding_set_result(tn_binding *binding, int32_t index, const tn_view *type)
{
    const tn_signature *signature = &binding->signature;
    tn_error *error = binding->frame.error;
    int32_t place = signature->input_count + index;
    if (index < 0 || index >= signature->result_count ||
        binding->routes[place].supply != TN_BY_KERNEL || binding->owners[place])
        return tn_error_set(error, TN_KERNEL_ERROR, "the shape of result %d is already decided",
                            index);
    TN_TRY(tn_type_check(type->dtype, type->rank, type->shape, 0, error));
    const tn_view *inferred = &signature->results[index];
    if (!tn_types_agree(type, inferred))
        return tn_error_set(
            error, TN_KERNEL_ERROR, "result %d is %s%s, but infermeta said %s%s", index,
            tn_dtype_name(type->dtype), tn_shape_format(type->rank, type->shape).text,
            tn_dtype_name(inferred->dtype), tn_shape_format(inferred->rank, inferred->shape).text);
    tn_view placed = *type;
    placed.device = inferred->device;
    TN_TRY(tn_memory_for_kernel(binding->frame.context, &placed, &binding->owners[place]));
    binding->views[place] = binding->owners[place]->view;
    return TN_OK;
}

tn_status tn_binding_set_dim(tn_binding *binding, int32_t index, int64_t value)
{
    const tn_signature *signature = &binding->signature;
    const tn_op *op = signature->op;
    if (index < 0 || index >= op->dim_count || op->dims[index]->bound < 0)
        return tn_error_set(binding->frame.error, TN_KERNEL_ERROR,
                            "the kernel set dimension %d, which is not a bounded size", index);
    if (value < 0 || value > signature->dims[index])
        return tn_error_set(binding->frame.error, TN_KERNEL_ERROR,
                            "the kernel reported %s = %jd, which is not from 0 to %jd",
                            op->dims[index]->name, (intmax_t)value,
                            (intmax_t)signature->dims[index]);
    binding->sizes[index] = value;
    return TN_OK;
}

tn_status tn_binding_retain(tn_binding *binding, const tn_view *view, tn_tensor **out_tensor)
{
    const tn_call *call = &binding->frame.call;
    uintptr_t index = ((uintptr_t)view - (uintptr_t)binding->views) / sizeof *view;
    if (index >= (uintptr_t)call->input_count + (uintptr_t)call->output_count ||
        !binding->owners[index])
        return tn_error_set(binding->frame.error, TN_KERNEL_ERROR,
                            "tn_retain takes one of the call's own inputs or outputs");
    tn_tensor *owner = binding->owners[index];
    bool is_input = index < (uintptr_t)call->input_count && binding->routes[index].tied < 0;
    uint32_t flags = is_input ? TN_TENSOR_READ_ONLY : 0;
    if (owner->flags & TN_TENSOR_LENT) {
        TN_TRY(tn_transfer_new(binding->frame.context, view, view->device, out_tensor));
        (*out_tensor)->flags |= flags;
        return TN_OK;
    }
    *out_tensor = tn_tensor_alias(view, owner, flags);
    return *out_tensor ? TN_OK : tn_error_memory(binding->frame.error);
}

static tn_status finish_output(tn_binding *binding, int32_t index)
{
    const tn_op *op = binding->signature.op;
    const tn_param *param = tn_op_result(op, index - binding->signature.input_count);
    tn_supply supply = binding->routes[index].supply;
    if (supply == TN_BOUNDED && !binding->skipped) {
        int64_t size = binding->sizes[~param->dims[0]];
        if (size == TN_UNKNOWN_DIM)
            return tn_fail(&binding->frame.call, TN_KERNEL_ERROR,
                           "the kernel did not report '%s' with tn_set_dim",
                           op->dims[~param->dims[0]]->name);
        binding->owners[index]->view.shape[0] = size;
    }
    if (supply == TN_BY_KERNEL && !binding->owners[index])
        return tn_fail(&binding->frame.call, TN_KERNEL_ERROR,
                       "the kernel did not give the shape of '%s' with tn_set_result", param->name);
    return TN_OK;
}

static void move_views(tn_binding *binding, int32_t axis, int64_t moves)
{
    const tn_call *call = &binding->frame.call;
    for (int32_t i = 0; i < call->input_count + call->output_count; i++) {
        tn_view *view = &binding->views[i];
        if (view->dtype != TN_NO_DTYPE)
            view->data = (char *)view->data +
                         moves * binding->routes[i].loop_steps[axis] * tn_dtype_size(view->dtype);
    }
}

/* Runs the kernel for each index of the batch's axes from `axis` to the flat ones. */
static tn_status loop(tn_binding *binding, int32_t axis)
{
    tn_call *call = &binding->frame.call;
    if (axis == binding->loop_rank) {
        TN_TRY(binding->kernel->def.run(call));
        binding->frame.first_item += call->batch;
        return TN_OK;
    }
    int64_t count = binding->signature.batch_shape[axis];
    for (int64_t i = 0; i < count; i++) {
        TN_TRY(tn_poll(call));
        /* The copies of inputs must stay, but each run's workspace can go. */
        tn_context *context = binding->frame.context;
        tn_tensor *copies = context->temporaries;
        context->temporaries = NULL;
        tn_status status = loop(binding, axis + 1);
        tn_buffers_recall(context);
        context->temporaries = copies;
        TN_TRY(status);
        move_views(binding, axis, i + 1 < count ? 1 : 1 - count);
    }
    return TN_OK;
}

static tn_status run_kernel(tn_binding *binding)
{
    tn_call *call = &binding->frame.call;
    call->stream = call->device.type == TN_CPU ? NULL : binding->frame.context->options.stream;
    if (binding->kernel->def.open)
        TN_TRY(tn_context_open_state(binding->frame.context, binding->kernel, call));
    for (int32_t i = 0; i < call->op->dim_count; i++)
        binding->sizes[i] = TN_UNKNOWN_DIM;
    tn_status status = loop(binding, 0);
    binding->frame.first_item = 0;
    return status;
}

static tn_status run_on_device(tn_binding *binding)
{
    const tn_device_def *device = binding->device;
    int32_t index = binding->frame.call.device.index;
    int64_t previous = 0;
    tn_error cause;
    cause.message[0] = '\0';
    tn_status status =
        device->enter ? device->enter(device->data, index, &previous, &cause) : TN_OK;
    if (status != TN_OK) {
        binding->frame.failed = true;
        return tn_device_outcome(device, index, status, &cause, binding->frame.error);
    }
    status = run_kernel(binding);
    if (device->leave)
        device->leave(device->data, index, previous);
    return status;
}

static void make_view(tn_binding *binding)
{
    const tn_view *input = &binding->views[0];
    int64_t offset = binding->skipped ? 0 : binding->view_offset * tn_dtype_size(input->dtype);
    tn_binding_set(binding, binding->signature.input_count,
                   offset != 0 ? (char *)input->data + offset : input->data,
                   tn_tensor_retain(binding->owners[0]));
}

static tn_status set_up(tn_binding *binding)
{
    const tn_call *call = &binding->frame.call;
    for (int32_t i = 0; i < call->output_count; i++)
        TN_TRY(start_output(binding, call->input_count + i));
    for (int32_t i = 0; i < call->input_count && !binding->skipped; i++)
        if (binding->routes[i].copied)
            TN_TRY(stage_input(binding, i));
    return TN_OK;
}

static tn_status run_stages(tn_binding *binding)
{
    const tn_call *call = &binding->frame.call;
    tn_status status = set_up(binding);
    if (status != TN_OK) {
        binding->frame.failed = true;
        return status;
    }
    if (!binding->kernel)
        make_view(binding);
    else if (!binding->skipped)
        TN_TRY(binding->device ? run_on_device(binding) : run_kernel(binding));
    for (int32_t i = 0; i < call->output_count; i++)
        TN_TRY(finish_output(binding, call->input_count + i));
    return TN_OK;
}

/* Runs the stages, and lets no output of the binding's own outlive a failure. */
static tn_status run_or_clean_up(tn_binding *binding)
{
    const tn_call *call = &binding->frame.call;
    int32_t end = call->input_count + call->output_count;
    for (int32_t i = call->input_count; i < end; i++)
        if (binding->routes[i].supply != TN_BY_CALLER)
            binding->owners[i] = NULL;
    tn_status status = run_stages(binding);
    for (int32_t i = call->input_count; status != TN_OK && i < end; i++) {
        if (binding->routes[i].supply != TN_BY_CALLER) {
            tn_tensor_release(binding->owners[i]);
            binding->owners[i] = NULL;
        }
    }
    return status;
}

tn_status tn_binding_run_fully(tn_binding *binding, int32_t line)
{
    tn_context *context = binding->frame.context;
    const tn_context_options *options = &context->options;
    if (!binding->kernel || binding->elements < context->watched_elements)
        return run_or_clean_up(binding);

    if (options->before_large && binding->elements >= options->large_elements)
        options->before_large(options->data);
    tn_event event = {
        .size = sizeof event,
        .line = line,
        .op = binding->signature.op,
        .kernel = &binding->kernel->info,
        .inputs = binding->signature.inputs,
        .input_count = binding->signature.input_count,
    };
    context->nested_runs = 0;
    context->waited_for = NULL;
    context->waited_nanoseconds = 0;
    if (options->op_begin)
        options->op_begin(options->data, &event);
    event.status = run_or_clean_up(binding);
    event.waited_for = context->waited_for;
    event.waited_nanoseconds = context->waited_nanoseconds;
    if (options->op_end)
        options->op_end(options->data, &event);
    return event.status;
}

tn_status tn_binding_failed(tn_binding *binding, tn_status status)
{
    tn_error *error = binding->frame.error;
    status = tn_frame_outcome(&binding->frame, status, "its kernel");
    if (error && binding->kernel && error->plugin[0] == '\0')
        snprintf(error->plugin, sizeof error->plugin, "%s", binding->kernel->info.plugin);
    return status;
}
