/* The context object, and the state of the one call or run that it is serving. */
#ifndef TENON_CALL_CONTEXT_H
#define TENON_CALL_CONTEXT_H

#include "registry/registry.h"
#include "support/error.h"
#include "tensor/tensor.h"

enum { TN_CONTEXT_IDS = 64, TN_CACHED_BINDINGS = 64, TN_POOL_CLASSES = 4 * 64 };

/** CPU buffers that wait for reuse, in classes of size; see "call/memory.h". */
typedef struct tn_pool {
    tn_tensor *idle[TN_POOL_CLASSES];
    int64_t idle_bytes;
    int64_t limit; /**< It keeps no more than this. A plan lifts that while it runs. */
    int64_t peak;
} tn_pool;

struct tn_context {
    tn_runtime *runtime;
    tn_context_options options; /**< With the defaults filled in. */
    atomic_bool *cancel;        /**< Its own flag, or that of the context it works for. */

    /* Of the current call. */
    bool busy;
    bool in_loop;
    tn_error *error;
    tn_tensor *temporaries; /**< What the running kernel borrowed. */
    int64_t room;           /**< Bytes left under the cap. */
    int64_t nested_runs;    /**< Plans that the kernel in hand has run, while it is watched. */
    const char *waited_for;
    int64_t waited_nanoseconds;

    /** A kernel with this many elements or more needs callbacks. */
    int64_t watched_elements;
    /** Small, and unique among live contexts while there are few. Plans file their state by it. */
    int32_t id;
    bool owns_id;
    atomic_bool own_cancel;
    tn_arena scratch; /**< For one call's attributes and lists. */
    tn_arena lent;    /**< For the tensors that a kernel lends to a plan run here. */
    tn_pool pool;
    struct tn_binding *bindings[TN_CACHED_BINDINGS];
    struct tn_kernel_state *states;
    tn_context *children[]; /**< For a kernel itself, and then for each of its threads. */
};

/** Starts a call. It fails if the context is in one already. */
static inline tn_status tn_context_enter(tn_context *context, tn_error *error)
{
    if (context->busy)
        return tn_error_set(error, TN_INVALID, "the context is in use; each call needs its own");
    context->busy = true;
    context->error = error;
    context->room = context->options.memory_cap;
    return TN_OK;
}

static inline tn_status tn_context_leave(tn_context *context, tn_status status)
{
    context->busy = false;
    if (status == TN_CANCELLED)
        context->own_cancel = false;
    return status;
}

static inline tn_status tn_context_poll(const tn_context *context)
{
    if (atomic_load_explicit(context->cancel, memory_order_relaxed))
        return tn_error_set(context->error, TN_CANCELLED, "cancelled");
    return TN_OK;
}

/** The context in which a kernel runs a plan: on task `thread`, or with all threads for -1. */
TN_NODISCARD tn_status tn_context_child(tn_context *context, int32_t thread, tn_context **out_child,
                                        tn_error *error);

/** Sets `call->state` for the call's device and stream, running the kernel's `open` if need be. */
TN_NODISCARD tn_status tn_context_open_state(tn_context *context, const tn_kernel *kernel,
                                             tn_call *call);

#endif
