/* tn_op_call: running one op now. */
#include "call/eager.h"

#include "call/transfer.h"
#include "registry/devices.h"
#include "registry/runtime.h"
#include "schema/attr.h"
#include "schema/element.h"
#include "schema/schema.h"

#include <stdlib.h>

/* Room for the operands of any op that takes no list. */
enum { FEW = TN_MAX_PARAMS };

typedef struct eager {
    tn_context *context;
    tn_error *error;
    tn_request request;
    tn_view *inputs;
    tn_tensor **operands;
    uint64_t made; /* A bit for each operand that was made from a number. */
    uint64_t hash;
    tn_arg attrs[TN_MAX_PARAMS];
    tn_view few_inputs[FEW];
    tn_tensor *few_operands[FEW];
} eager;

static tn_status add_operand(eager *call, const tn_param *param, tn_tensor *tensor)
{
    if (!tensor)
        return tn_error_set(call->error, TN_INVALID, "'%s' is a null pointer", param->name);
    const tn_view *view = &tensor->view;
    tn_device *device = &call->request.device;
    *device = tn_device_or(*device, view->device);
    if (!tn_same_device(*device, view->device))
        return tn_error_set(call->error, TN_INVALID, "'%s' is on %s, but another operand is on %s",
                            param->name,
                            tn_device_format(call->context->runtime, view->device).text,
                            tn_device_format(call->context->runtime, *device).text);
    call->hash = call->hash * 31 + view->dtype;
    for (int32_t axis = 0; axis < view->rank; axis++)
        call->hash = call->hash * 31 + (uint64_t)(view->shape[axis] + view->strides[axis]);
    call->operands[call->request.input_count] = tensor;
    call->inputs[call->request.input_count++] = *view;
    return TN_OK;
}

static tn_status add_list(eager *call, const tn_param *param, const tn_arg *list)
{
    TN_TRY(tn_arg_check(param, list, call->error));
    size_t before = (size_t)call->request.input_count;
    size_t count = before + (size_t)list->count;
    if (count > FEW) {
        tn_view *inputs = TN_ARENA_NEW(&call->context->scratch, tn_view, count);
        tn_tensor **operands = TN_ARENA_NEW(&call->context->scratch, tn_tensor *, count);
        if (!inputs || !operands)
            return tn_error_memory(call->error);
        call->inputs = memcpy(inputs, call->inputs, before * sizeof *inputs);
        memcpy((void *)operands, (const void *)call->operands, before * sizeof(void *));
        call->operands = operands;
    }
    for (int32_t i = 0; i < list->count; i++)
        TN_TRY(add_operand(call, param, list->tensors[i]));
    return TN_OK;
}

static tn_status read_operand(eager *call, const tn_param *param, const tn_arg *arg)
{
    if (arg->kind == TN_ARG_TENSOR)
        return add_operand(call, param, arg->tensor);
    bool is_list = param->flags & TN_PARAM_LIST;
    if (is_list && arg->kind == TN_ARG_TENSORS)
        return add_list(call, param, arg);
    if (is_list || (arg->kind != TN_ARG_NONE && !tn_kind_is_number(arg->kind)))
        return tn_attr_mismatch(param, is_list ? "a list of tensors" : "a tensor", arg,
                                call->error);
    /* A number waits until the device is known. */
    call->operands[call->request.input_count] = NULL;
    call->inputs[call->request.input_count++] = (tn_view){0};
    return TN_OK;
}

static tn_status read_attr(eager *call, const tn_param *param, const tn_arg *arg)
{
    tn_arg *attr = &call->attrs[param->slot];
    tn_context *context = call->context;
    if (arg->kind == TN_ARG_NONE && param->default_text)
        *attr = param->default_value;
    else if (arg->kind == TN_ARG_TENSOR && arg->tensor && (param->flags & TN_PARAM_MUTABLE))
        TN_TRY(tn_transfer_attr(context, param, &arg->tensor->view, attr));
    else
        TN_TRY(tn_attr_coerce(context->runtime, param, arg, attr, &context->scratch, call->error));
    if (attr->kind == TN_ARG_TENSOR && attr->tensor->view.device.type != TN_CPU)
        return tn_error_set(call->error, TN_INVALID, "'%s' must be on the CPU", param->name);
    if (attr->kind == TN_ARG_BOOL || attr->kind == TN_ARG_INT)
        call->hash = call->hash * 31 + (uint64_t)attr->i;
    return TN_OK;
}

static tn_dtype dtype_of(const tn_arg *arg)
{
    return arg->kind == TN_ARG_TENSOR && arg->tensor ? arg->tensor->view.dtype : TN_NO_DTYPE;
}

static tn_status make_operand(eager *call, const tn_arg *args, int32_t arg_count, int32_t index)
{
    const tn_op *op = call->request.op;
    tn_element element;
    TN_TRY(tn_element_for_operand(op, args, arg_count, index, dtype_of, &element, call->error));
    tn_view number = {.data = element.bytes, .device = tn_cpu, .dtype = element.dtype};
    int32_t slot = op->params[index]->slot;
    TN_TRY(tn_transfer_new(call->context, &number, call->request.device, &call->operands[slot]));
    call->made |= (uint64_t)1 << slot;
    call->operands[slot]->flags |= TN_TENSOR_READ_ONLY;
    call->inputs[slot] = call->operands[slot]->view;
    call->hash += element.dtype;
    return TN_OK;
}

static tn_status read_args(eager *call, const tn_arg *args, int32_t arg_count)
{
    static const tn_arg none;
    const tn_op *op = call->request.op;
    if (tn_op_runtime(op) != call->context->runtime)
        return tn_error_set(call->error, TN_INVALID, "the op belongs to another runtime");
    if (arg_count < 0 || arg_count > op->param_count)
        return tn_error_set(call->error, TN_TYPE_ERROR, "it takes %d arguments, but got %d",
                            op->param_count, arg_count);
    bool has_numbers = false;
    tn_device named = call->context->options.device;
    for (int32_t i = 0; i < op->param_count; i++) {
        const tn_param *param = op->params[i];
        const tn_arg *arg = i < arg_count ? &args[i] : &none;
        if (param->kind == TN_ARG_TENSOR) {
            TN_TRY(read_operand(call, param, arg));
            has_numbers = has_numbers || tn_kind_is_number(arg->kind);
            continue;
        }
        TN_TRY(read_attr(call, param, arg));
        if (call->attrs[param->slot].kind == TN_ARG_DEVICE)
            named = tn_device_or(call->attrs[param->slot].device, named);
    }
    call->request.device = tn_device_or(call->request.device, named);
    call->request.inputs = call->inputs;
    for (int32_t i = 0; has_numbers && i < arg_count; i++)
        if (op->params[i]->kind == TN_ARG_TENSOR && tn_kind_is_number(args[i].kind))
            TN_TRY(make_operand(call, args, arg_count, i));
    return TN_OK;
}

static tn_status find_binding(eager *call, tn_binding **out_binding)
{
    tn_context *context = call->context;
    uint64_t hash = (call->hash + (uintptr_t)call->request.op) * 0x9E3779B97F4A7C15U;
    tn_binding **entry = &context->bindings[(hash >> 32U) % TN_CACHED_BINDINGS];
    if (!*entry)
        *entry = calloc(1, sizeof **entry);
    tn_binding *binding = *entry;
    if (!binding)
        return tn_error_memory(call->error);

    /* What was registered since may include a better kernel. */
    uint64_t generation = context->runtime->registry.generation;
    if (binding->generation != generation)
        binding->ready = false;
    TN_TRY(tn_binding_update(binding, &call->request, call->error));
    binding->generation = generation;
    *out_binding = binding;
    return TN_OK;
}

/* Whether writing to `target` could change what the kernel reads, or another of its outputs. */
static bool is_entangled(const eager *call, const tn_binding *binding, const tn_tensor *target,
                         int32_t place)
{
    for (int32_t i = 0; i < place; i++) {
        const tn_tensor *other = binding->owners[i];
        bool is_caller_memory = other && binding->routes[i].supply == TN_BY_CALLER;
        bool is_update = i == binding->routes[place].tied &&
                         call->inputs[i].data == target->view.data &&
                         tn_same_layout(&call->inputs[i], &target->view);
        if (is_caller_memory && !is_update && tn_views_overlap(&other->view, &target->view))
            return true;
    }
    return false;
}

/* The tensor that must end up holding result `index`, if it is not a new one. */
static tn_tensor *destination_of(const eager *call, const tn_binding *binding,
                                 tn_tensor *const *results, int32_t index)
{
    int32_t tied = binding->routes[call->request.input_count + index].tied;
    if (results[index] || tied < 0)
        return results[index];
    tn_tensor *operand = call->operands[tied];
    bool fits = tn_destination_check(operand, &binding->signature.results[index], 0, NULL) == TN_OK;
    return fits ? operand : NULL;
}

/* Each output gets a reference to what the kernel writes to, which may be the destination. */
static tn_status place_output(eager *call, tn_binding *binding, tn_tensor *const *results,
                              int32_t index)
{
    int32_t place = call->request.input_count + index;
    const tn_view *type = &binding->signature.results[index];
    tn_tensor *target = destination_of(call, binding, results, index);
    if (!target) {
        TN_TRY(tn_memory_result(call->context, type, &target));
    } else {
        TN_TRY(tn_destination_check(target, type, index, call->error));
        if (tn_destination_is_plain(target, type->device) &&
            !is_entangled(call, binding, target, place))
            tn_tensor_retain(target);
        else
            TN_TRY(tn_memory_allocate(call->context, type, &target));
    }
    tn_binding_set(binding, place, target->view.data, target);
    return TN_OK;
}

/* Leaves the output's owner as the tensor to return, or NULL if the caller supplied that. */
static tn_status finish_output(eager *call, tn_binding *binding, tn_tensor *const *results,
                               int32_t index)
{
    int32_t place = call->request.input_count + index;
    tn_supply supply = binding->routes[place].supply;
    tn_tensor **owner = &binding->owners[place];
    tn_tensor *result = destination_of(call, binding, results, index);
    tn_view value = binding->signature.results[index];
    if (supply == TN_BY_VIEW)
        value.data = binding->views[place].data;
    else if (*owner)
        value = (*owner)->view;

    bool is_custom = call->context->options.allocate && supply != TN_BY_CALLER;
    if (result || is_custom) {
        bool is_new = !result;
        if (result != *owner || supply == TN_BY_VIEW)
            TN_TRY(tn_deliver(call->context, &value, value.device, index, &result));
        if (results[index])
            result = NULL;
        else if (!is_new)
            tn_tensor_retain(result);
    } else if (supply == TN_BY_VIEW) {
        result = tn_tensor_alias(&value, *owner, 0);
        if (!result)
            return tn_error_memory(call->error);
    } else {
        return TN_OK;
    }
    tn_tensor_release(*owner);
    *owner = result;
    return TN_OK;
}

static tn_status run(eager *call, tn_binding *binding, tn_tensor **results)
{
    int32_t first = call->request.input_count;
    int32_t count = binding->signature.result_count;
    tn_tensor **owners = binding->owners + first;
    for (int32_t i = 0; i < first; i++)
        tn_binding_set(binding, i, call->inputs[i].data, call->operands[i]);
    for (int32_t i = 0; i < count; i++)
        owners[i] = NULL;

    tn_status status = TN_OK;
    for (int32_t i = 0; i < count && status == TN_OK; i++)
        if (binding->routes[first + i].supply == TN_BY_CALLER)
            status = place_output(call, binding, results, i);
    if (status == TN_OK)
        status = tn_binding_run(binding, call->context, 0);
    for (int32_t i = 0; i < count && status == TN_OK; i++)
        if (results[i] || !binding->run)
            status = finish_output(call, binding, results, i);

    for (int32_t i = 0; i < count; i++) {
        if (status != TN_OK)
            tn_tensor_release(owners[i]);
        else if (!results[i])
            results[i] = owners[i];
    }
    return status;
}

static tn_status call_op(eager *call, const tn_arg *args, int32_t arg_count, tn_tensor **results,
                         int32_t result_count)
{
    TN_TRY(tn_context_poll(call->context));
    TN_TRY(read_args(call, args, arg_count));
    tn_binding *binding;
    TN_TRY(find_binding(call, &binding));
    if (result_count < binding->signature.result_count)
        return tn_error_set(call->error, TN_INVALID, "it has %d results, but there is room for %d",
                            binding->signature.result_count, result_count);
    if (binding->signature.result_count > 1)
        TN_TRY(tn_destinations_check(results, binding->signature.result_count, call->error));
    return run(call, binding, results);
}

/* Its arrays are large, and are left unset. */
static inline void begin(eager *call, tn_context *context, const tn_op *op)
{
    call->context = context;
    call->error = context->error;
    call->request = (tn_request){
        .op = op,
        .attrs = call->attrs,
        .thread_count = context->options.threads,
        .kernel_name = context->options.kernel,
    };
    call->inputs = call->few_inputs;
    call->operands = call->few_operands;
    call->made = 0;
    call->hash = 0;
}

static inline void end(eager *call)
{
    for (; call->made != 0; call->made &= call->made - 1)
        tn_tensor_release(call->operands[__builtin_ctzll(call->made)]);
    if (call->context->scratch.used > 0)
        tn_arena_reset(&call->context->scratch);
}

tn_status tn_eager_bind(tn_context *context, const tn_op *op, const tn_arg *args, int32_t arg_count,
                        tn_binding *binding)
{
    eager call;
    begin(&call, context, op);
    tn_status status = read_args(&call, args, arg_count);
    if (status == TN_OK)
        status = tn_binding_update(binding, &call.request, call.error);
    for (; status == TN_OK && call.made != 0; call.made &= call.made - 1) {
        int32_t slot = __builtin_ctzll(call.made);
        tn_binding_set(binding, slot, call.inputs[slot].data, call.operands[slot]);
    }
    end(&call);
    return status;
}

tn_status tn_op_call(tn_context *context, const tn_op *op, const tn_arg *args, int32_t arg_count,
                     tn_tensor **results, int32_t result_count, tn_error *error)
{
    if (!op)
        return tn_error_set(error, TN_NOT_FOUND, "the op is a null pointer");
    TN_TRY(tn_context_enter(context, error));
    eager call;
    begin(&call, context, op);
    tn_status status = call_op(&call, args, arg_count, results, result_count);
    end(&call);
    if (status != TN_OK)
        tn_error_in_op(error, op);
    return tn_context_leave(context, status);
}
