/* Setting up a binding. */
#include "call/binding.h"

#include "registry/devices.h"
#include "registry/kernels.h"
#include "schema/attr.h"
#include "schema/schema.h"
#include "schema/scope.h"

#include <stdalign.h>

static void forget(tn_binding *binding)
{
    if (binding->frame.call.prepared && binding->kernel->def.forget)
        binding->kernel->def.forget(binding->frame.call.prepared);
}

void tn_binding_free(tn_binding *binding)
{
    forget(binding);
    tn_arena_free(&binding->arena);
}

static tn_status copy_request(tn_binding *binding, const tn_request *request, tn_error *error)
{
    /* A stand-in for the data, with the same alignment. */
    alignas(16) static char anywhere[16];
    tn_arena *arena = &binding->arena;
    tn_view *inputs =
        tn_arena_copy(arena, request->inputs, (size_t)request->input_count, sizeof *inputs);
    const tn_arg *attrs = tn_attrs_copy(arena, request->attrs, request->op->attr_count);
    if (!inputs || !attrs)
        return tn_error_memory(error);
    for (tn_view *input = inputs; input < inputs + request->input_count; input++) {
        input->data = input->dtype != TN_NO_DTYPE ? anywhere + tn_misalignment(input) : NULL;
        if (!tn_view_own(input, arena))
            return tn_error_memory(error);
    }
    binding->signature = (tn_signature){
        .op = request->op, .inputs = inputs, .attrs = attrs, .input_count = request->input_count};
    return TN_OK;
}

/* A result of bounded size is allocated at its bound. */
static tn_status settle_result(tn_binding *binding, int32_t index, tn_error *error)
{
    const tn_signature *signature = &binding->signature;
    const tn_op *op = signature->op;
    const tn_param *param = tn_op_result(op, index);
    tn_view *result = &signature->results[index];
    tn_route *route = &binding->routes[signature->input_count + index];
    result->device = binding->frame.call.device;
    if (result->dtype == TN_NO_DTYPE) {
        route->supply = TN_ABSENT;
        return TN_OK;
    }

    int32_t bound = param->rank > 0 && param->dims[0] < 0 ? op->dims[~param->dims[0]]->bound : -1;
    if (bound >= 0) {
        route->supply = TN_BOUNDED;
        result->shape[0] = signature->dims[~param->dims[0]] = signature->dims[bound];
        TN_TRY(tn_type_check(result->dtype, result->rank, result->shape, TN_UNKNOWN_DIM, error));
    }
    if (!tn_type_is_static(result))
        route->supply = TN_BY_KERNEL;
    if (route->supply == TN_BY_KERNEL && !(op->flags & TN_OP_INFERS))
        return tn_error_set(error, TN_INVALID,
                            "the size of '%s' (%s) depends on an argument that is absent",
                            param->name, param->type_text);
    if (route->supply == TN_BY_KERNEL && ((op->flags & TN_OP_VIEW) || param->tied >= 0))
        return tn_error_set(error, TN_KERNEL_ERROR, "infermeta left the shape of '%s' unknown",
                            param->name);
    binding->reshapes = binding->reshapes || route->supply != TN_BY_CALLER;
    if (op->flags & TN_OP_VIEW)
        route->supply = TN_BY_VIEW;
    if (route->supply == TN_BY_CALLER && result->device.type == TN_CPU)
        route->pool_class = tn_pool_class(tn_view_bytes(result));
    return tn_view_own(result, &binding->arena) ? TN_OK : tn_error_memory(error);
}

static tn_status settle_results(tn_binding *binding, tn_error *error)
{
    const tn_signature *signature = &binding->signature;
    size_t count = (size_t)signature->input_count + (size_t)signature->result_count;
    binding->views = TN_ARENA_NEW(&binding->arena, tn_view, count);
    binding->owners = TN_ARENA_NEW(&binding->arena, tn_tensor *, count);
    binding->routes = TN_ARENA_NEW(&binding->arena, tn_route, count);
    binding->sizes = TN_ARENA_NEW(&binding->arena, int64_t, (size_t)signature->op->dim_count);
    if (!binding->views || !binding->owners || !binding->routes || !binding->sizes)
        return tn_error_memory(error);
    binding->frame.call.inputs = binding->views;
    binding->frame.call.outputs = binding->views + signature->input_count;

    for (size_t i = 0; i < count; i++)
        binding->routes[i].tied = -1;
    binding->skipped = signature->result_count > 0 && !(signature->op->flags & TN_OP_EFFECTS);
    for (int32_t i = 0; i < signature->result_count; i++) {
        TN_TRY(settle_result(binding, i, error));
        const tn_view *result = &signature->results[i];
        if (result->dtype != TN_NO_DTYPE && (!tn_type_is_static(result) || tn_view_count(result)))
            binding->skipped = false;
        int32_t tied = tn_op_result(signature->op, i)->tied;
        if (tied >= 0 && result->dtype != TN_NO_DTYPE) {
            int32_t input = signature->op->params[tied]->slot;
            binding->routes[input].tied = signature->input_count + i;
            binding->routes[signature->input_count + i].tied = input;
        }
    }
    return TN_OK;
}

static tn_status try_view(tn_binding *binding, uint32_t flags, tn_error *error)
{
    const tn_op_def *def = &tn_op_entry_of(binding->signature.op)->def;
    TN_TRY(tn_binding_lay_out(binding, flags, error));
    if (binding->skipped)
        return TN_OK;
    binding->frame.call.data = def->data;
    binding->view_offset = 0;
    tn_status status = def->view(&binding->frame.call, binding->signature.results[0].strides,
                                 &binding->view_offset);
    if (status == TN_UNSUPPORTED && flags != 0)
        return try_view(binding, 0, error);
    return tn_frame_outcome(&binding->frame, status, "its view function");
}

static tn_status try_kernel(void *data, const tn_kernel *kernel, tn_error *error)
{
    tn_binding *binding = data;
    TN_TRY(tn_binding_lay_out(binding, kernel->def.flags, error));
    const tn_param *unknown = tn_scope_exceeded_by(kernel, &binding->frame.call);
    if (unknown) {
        binding->passed_over = kernel;
        binding->unknown_param = unknown;
        return TN_UNSUPPORTED;
    }
    binding->frame.call.data = kernel->def.data;
    bool asks = kernel->def.supports && !binding->skipped;
    tn_status status = asks ? kernel->def.supports(&binding->frame.call) : TN_OK;
    if (status != TN_UNSUPPORTED)
        return tn_frame_outcome(&binding->frame, status, "a kernel's 'supports'");
    binding->frame.failed = false;
    return TN_UNSUPPORTED;
}

tn_status tn_binding_choose(tn_binding *binding, const tn_request *request, tn_error *error)
{
    forget(binding);
    tn_arena_reset(&binding->arena);
    *binding = (tn_binding){.arena = binding->arena};
    TN_TRY(copy_request(binding, request, error));
    TN_TRY(tn_signature_infer(&binding->signature, &binding->arena, error));
    tn_frame_init(&binding->frame, &binding->signature, TN_PREPARING, error);
    binding->frame.call.device = request->device;
    binding->frame.call.thread_count = request->thread_count;
    TN_TRY(settle_results(binding, error));
    if (request->op->flags & TN_OP_VIEW)
        return try_view(binding, TN_KERNEL_STRIDED, error);

    binding->kernel = request->kernel;
    tn_status status =
        request->kernel ? try_kernel(binding, request->kernel, error) : TN_UNSUPPORTED;
    if (status != TN_UNSUPPORTED)
        return status;
    tn_kernel_query query = {
        .op = request->op,
        .device = request->device,
        .dtype = binding->signature.dtype,
        .name = request->kernel_name,
        .accept = try_kernel,
        .data = binding,
    };
    status = tn_kernel_find(&query, &binding->kernel, error);
    if (status == TN_NOT_FOUND && binding->passed_over)
        tn_error_append(error, "; '%s' was not written for this '%s'",
                        binding->passed_over->info.name, binding->unknown_param->name);
    return status;
}

bool tn_binding_is_ready_for(const tn_binding *binding, const tn_request *request)
{
    const tn_signature *signature = &binding->signature;
    const tn_call *call = &binding->frame.call;
    bool same = binding->ready && signature->op == request->op &&
                signature->input_count == request->input_count &&
                call->thread_count == request->thread_count &&
                tn_same_device(call->device, request->device);
    for (int32_t i = 0; same && i < request->input_count; i++)
        same = tn_same_layout(&signature->inputs[i], &request->inputs[i]);
    for (int32_t i = 0; same && i < request->op->attr_count; i++)
        same = tn_attr_equal(&signature->attrs[i], &request->attrs[i]);
    return same;
}

static void take_stock(tn_binding *binding)
{
    const tn_call *call = &binding->frame.call;
    bool direct = binding->kernel && !binding->kernel->def.open && !binding->skipped &&
                  !binding->reshapes && binding->loop_rank == 0 && call->device.type == TN_CPU;
    /* Work on another device may block, however small it is. */
    /* A loop may run for any time, however small its operands. */
    bool is_bounded = call->device.type == TN_CPU && !(call->op->flags & TN_OP_REGIONS);
    double elements = is_bounded ? 0 : (double)INT64_MAX;
    for (int32_t i = 0; i < call->input_count + call->output_count; i++) {
        direct = direct && !binding->routes[i].copied && binding->routes[i].tied < 0;
        const tn_signature *signature = &binding->signature;
        const tn_view *type = i < call->input_count ? &signature->inputs[i]
                                                    : &signature->results[i - call->input_count];
        if (tn_type_is_static(type))
            elements += (double)tn_view_count(type);
    }
    binding->run = direct ? binding->kernel->def.run : NULL;
    binding->elements = elements < 0x1p62 ? (int64_t)elements : INT64_MAX;
}

static tn_status rebind(tn_binding *binding, const tn_request *request, tn_error *error)
{
    const tn_device_def *device = NULL;
    if (request->device.type != TN_CPU)
        TN_TRY(tn_device_open(tn_op_runtime(request->op), request->device, &device, error));
    TN_TRY(tn_binding_choose(binding, request, error));
    binding->device = device;
    if (binding->kernel && binding->kernel->def.prepare && !binding->skipped) {
        tn_status status = binding->kernel->def.prepare(&binding->frame.call);
        TN_TRY(tn_frame_outcome(&binding->frame, status, "its kernel's 'prepare'"));
    }
    take_stock(binding);
    binding->frame.phase = TN_RUNNING;
    binding->ready = true;
    return TN_OK;
}

tn_status tn_binding_update(tn_binding *binding, const tn_request *request, tn_error *error)
{
    return tn_binding_is_ready_for(binding, request) ? TN_OK : rebind(binding, request, error);
}
