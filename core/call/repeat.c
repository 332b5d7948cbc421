/* A repeat: a binding of the caller's own, with a list of the views that change between runs. */
#include "call/eager.h"

#include <stdlib.h>

struct tn_repeat {
    tn_binding binding;
    tn_context *context;
    int32_t *places; /* For each entry of a run's `data`, the index of its view. */
    int32_t place_count;
};

/* Stands for the owner of all that a run lends. Only its flags are ever read. */
static tn_tensor lender = {.flags = TN_TENSOR_LENT};

static bool is_plain(const tn_binding *binding)
{
    const tn_signature *signature = &binding->signature;
    bool plain = binding->run != NULL;
    for (int32_t i = 0; plain && i < signature->input_count; i++)
        plain = !tn_misalignment(&signature->inputs[i]);
    for (int32_t i = 0; plain && i < signature->result_count; i++)
        plain = binding->routes[signature->input_count + i].supply == TN_BY_CALLER;
    for (int32_t i = 0; plain && i < signature->op->attr_count; i++)
        plain = signature->attrs[i].kind != TN_ARG_TENSOR;
    return plain;
}

static tn_status list_places(tn_repeat *repeat, tn_error *error)
{
    tn_binding *binding = &repeat->binding;
    if (!is_plain(binding))
        return tn_error_set(error, TN_UNSUPPORTED, "this call is too involved to repeat");

    int32_t count = binding->signature.input_count + binding->signature.result_count;
    repeat->places = TN_ARENA_NEW(&binding->arena, int32_t, (size_t)count);
    if (!repeat->places)
        return tn_error_memory(error);
    for (int32_t i = 0; i < count; i++) {
        if (binding->owners[i] || binding->views[i].dtype == TN_NO_DTYPE)
            continue;
        binding->owners[i] = &lender;
        repeat->places[repeat->place_count++] = i;
    }
    return TN_OK;
}

tn_status tn_repeat_create(tn_context *context, const tn_op *op, const tn_arg *args,
                           int32_t arg_count, tn_repeat **out_repeat, tn_error *error)
{
    *out_repeat = NULL;
    if (!op)
        return tn_error_set(error, TN_NOT_FOUND, "the op is a null pointer");
    TN_TRY(tn_context_enter(context, error));
    tn_repeat *repeat = calloc(1, sizeof *repeat);
    tn_status status = repeat ? tn_eager_bind(context, op, args, arg_count, &repeat->binding)
                              : tn_error_memory(error);
    if (status == TN_OK)
        status = list_places(repeat, error);
    if (status == TN_OK) {
        repeat->context = context;
        *out_repeat = repeat;
    } else {
        tn_repeat_release(repeat);
        tn_error_in_op(error, op);
    }
    return tn_context_leave(context, status);
}

void tn_repeat_release(tn_repeat *repeat)
{
    if (!repeat)
        return;
    tn_binding *binding = &repeat->binding;
    for (int32_t i = 0; binding->ready && i < binding->signature.input_count; i++)
        if (binding->owners[i] != &lender)
            tn_tensor_release(binding->owners[i]);
    tn_binding_free(binding);
    free(repeat);
}

const tn_view *tn_repeat_result(const tn_repeat *repeat, int32_t index)
{
    const tn_signature *signature = &repeat->binding.signature;
    return index >= 0 && index < signature->result_count ? &signature->results[index] : NULL;
}

tn_status tn_repeat_run(tn_repeat *repeat, void *const *data, tn_error *error)
{
    tn_context *context = repeat->context;
    TN_TRY(tn_context_enter(context, error));
    for (int32_t i = 0; i < repeat->place_count; i++)
        repeat->binding.views[repeat->places[i]].data = data[i];
    tn_status status = tn_context_poll(context);
    if (status == TN_OK)
        status = tn_binding_run(&repeat->binding, context, 0);
    if (status != TN_OK)
        tn_error_in_op(error, repeat->binding.signature.op);
    return tn_context_leave(context, status);
}
