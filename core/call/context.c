#include "call/context.h"

#include "call/binding.h"
#include "call/memory.h"
#include "registry/devices.h"
#include "registry/runtime.h"
#include "support/sized.h"
#include "support/workers.h"

#include <stdlib.h>

struct tn_kernel_state {
    struct tn_kernel_state *next;
    const tn_kernel *kernel;
    tn_device device;
    void *stream;
    void *state;
};

static _Atomic uint64_t used_ids;

static void claim_id(tn_context *context)
{
    uint64_t used = used_ids;
    while (used != UINT64_MAX && !context->owns_id) {
        context->id = __builtin_ctzll(~used);
        context->owns_id =
            atomic_compare_exchange_weak(&used_ids, &used, used | (uint64_t)1 << context->id);
    }
    static _Atomic uint32_t overflow;
    if (!context->owns_id)
        context->id = (int32_t)(overflow++ % TN_CONTEXT_IDS);
}

static tn_status read_options(tn_runtime *runtime, const tn_context_options *given,
                              tn_context_options *options, tn_error *error)
{
    TN_TRY(tn_sized_copy(options, sizeof *options, given, "tn_context_options", error));
    if (options->threads < 0 || options->threads > TN_MAX_THREADS)
        return tn_error_set(error, TN_INVALID, "the thread count is %d, but must be from 1 to %d",
                            options->threads, TN_MAX_THREADS);
    if (options->memory_cap < 0)
        return tn_error_set(error, TN_INVALID, "the memory cap is negative");
    if (options->threads == 0)
        options->threads = runtime->threads;
    if (options->memory_cap == 0)
        options->memory_cap = INT64_MAX;
    options->device = tn_device_or(options->device, tn_cpu);
    return TN_OK;
}

tn_status tn_context_create(tn_runtime *runtime, const tn_context_options *options,
                            tn_context **out_context, tn_error *error)
{
    *out_context = NULL;
    tn_context_options settings;
    TN_TRY(read_options(runtime, options, &settings, error));
    size_t size = sizeof(tn_context) + ((size_t)settings.threads + 1) * sizeof(void *);
    size_t name_size = settings.kernel ? strlen(settings.kernel) + 1 : 0;
    tn_context *context = calloc(1, size + name_size);
    if (!context)
        return tn_error_memory(error);
    if (settings.kernel)
        settings.kernel = memcpy((char *)context + size, settings.kernel, name_size);

    context->runtime = tn_runtime_retain(runtime);
    context->options = settings;
    context->cancel = &context->own_cancel;
    tn_pool_rest(&context->pool);
    if (!settings.op_begin && !settings.op_end)
        context->watched_elements = settings.before_large ? settings.large_elements : INT64_MAX;
    claim_id(context);
    *out_context = context;
    return TN_OK;
}

void tn_context_release(tn_context *context)
{
    if (!context)
        return;
    for (int32_t i = 0; i <= context->options.threads; i++)
        tn_context_release(context->children[i]);
    for (int32_t i = 0; i < TN_CACHED_BINDINGS; i++) {
        if (context->bindings[i])
            tn_binding_free(context->bindings[i]);
        free(context->bindings[i]);
    }
    while (context->states) {
        struct tn_kernel_state *entry = context->states;
        context->states = entry->next;
        if (entry->kernel->def.close)
            entry->kernel->def.close(entry->state);
        free(entry);
    }
    tn_pool_empty(&context->pool);
    tn_arena_free(&context->scratch);
    tn_arena_free(&context->lent);
    if (context->owns_id)
        used_ids &= ~((uint64_t)1 << context->id);
    tn_runtime_release(context->runtime);
    free(context);
}

void tn_context_set_stream(tn_context *context, void *stream)
{
    context->options.stream = stream;
}

void tn_context_cancel(tn_context *context)
{
    context->own_cancel = true;
}

tn_status tn_context_synchronize(tn_context *context, tn_device device, tn_error *error)
{
    if (tn_device_or(device, tn_cpu).type == TN_CPU)
        return TN_OK;
    const tn_device_def *def;
    TN_TRY(tn_device_open(context->runtime, device, &def, error));
    tn_error cause;
    cause.message[0] = '\0';
    tn_status status = def->synchronize(def->data, device.index, context->options.stream, &cause);
    return tn_device_outcome(def, device.index, status, &cause, error);
}

tn_status tn_context_child(tn_context *context, int32_t thread, tn_context **out_child,
                           tn_error *error)
{
    int32_t threads = context->options.threads;
    if (thread < -1 || thread >= threads)
        return tn_error_set(error, TN_INVALID, "there is no thread %d", thread);
    tn_context **child = &context->children[thread + 1];
    if (!*child) {
        tn_context_options options = {.size = sizeof options, .threads = thread < 0 ? threads : 1};
        TN_TRY(tn_context_create(context->runtime, &options, child, error));
        (*child)->cancel = context->cancel;
    }
    (*child)->options.stream = context->options.stream;
    (*child)->options.call_flags = context->options.call_flags;
    (*child)->options.memory_cap = thread < 0 ? context->room : context->room / threads;
    *out_child = *child;
    return TN_OK;
}

tn_status tn_context_open_state(tn_context *context, const tn_kernel *kernel, tn_call *call)
{
    struct tn_kernel_state *entry = context->states;
    for (; entry; entry = entry->next) {
        if (entry->kernel->def.open == kernel->def.open && entry->stream == call->stream &&
            tn_same_device(entry->device, call->device)) {
            call->state = entry->state;
            return TN_OK;
        }
    }
    entry = malloc(sizeof *entry);
    if (!entry)
        return TN_OUT_OF_MEMORY;
    call->state = NULL;
    tn_status status = kernel->def.open(call);
    if (status != TN_OK) {
        free(entry);
        return status;
    }
    *entry =
        (struct tn_kernel_state){context->states, kernel, call->device, call->stream, call->state};
    context->states = entry;
    return TN_OK;
}
