/* A binding is an op made ready for one set of layouts and attributes: results inferred, kernel
 * chosen, and the kernel's views laid out. Running it again needs only new data pointers. Eager
 * calls and plans both run every op through one. */
#ifndef TENON_CALL_BINDING_H
#define TENON_CALL_BINDING_H

#include "call/frame.h"
#include "call/memory.h"

/** Where an output's memory comes from. */
typedef enum tn_supply {
    TN_BY_CALLER,
    TN_ABSENT,
    TN_BY_VIEW,  /**< It is part of the first input. */
    TN_BOUNDED,  /**< The binding allocates for the bound, and cuts to the reported size. */
    TN_BY_KERNEL /**< The binding allocates when the kernel declares the shape. */
} tn_supply;

/** How one input or output gets to the kernel. */
typedef struct tn_route {
    tn_supply supply;    /**< Of an output. */
    int32_t pool_class;  /**< Of a CPU output that the caller supplies; else 0. */
    int32_t tied;        /**< The index of the route that it shares memory with, or -1. */
    bool copied;         /**< The kernel gets a dense copy of `source`. */
    tn_view *source;     /**< Of an input that is copied or tied. */
    int64_t *dense;      /**< The strides of that copy. */
    int64_t *loop_steps; /**< In elements, along each axis that the host loops over. */
} tn_route;

typedef struct tn_binding {
    tn_frame frame;
    tn_call_fn run;     /**< The kernel's, if nothing else needs doing; else NULL. */
    int64_t elements;   /**< In the inputs and outputs. */
    tn_view *views;     /**< The inputs and then the outputs, as the kernel sees them. */
    tn_tensor **owners; /**< Of each view's memory. */
    tn_route *routes;
    bool ready;
    bool skipped;  /**< Every result is empty. */
    bool reshapes; /**< Some result's shape is known only once it has run. */

    int32_t loop_rank; /**< How many of the batch's axes the host loops over. */
    int64_t view_offset;
    int64_t *sizes; /**< What the kernel reported for each named dimension. */
    uint64_t generation;
    const tn_kernel *kernel;     /**< NULL for a view op. */
    const tn_device_def *device; /**< NULL on the CPU. */
    /** For messages: a kernel whose scope the call exceeds, and the parameter that does. */
    const tn_kernel *passed_over;
    const tn_param *unknown_param;
    tn_signature signature;
    tn_arena arena;
} tn_binding;

typedef struct tn_request {
    const tn_op *op;
    const tn_view *inputs; /**< With strides. Of the data, only its alignment matters. */
    int32_t input_count;
    const tn_arg *attrs;
    tn_device device;
    int32_t thread_count;
    const tn_kernel *kernel; /**< One to try first, or NULL. */
    const char *kernel_name; /**< The name that the kernel must have, or NULL. */
} tn_request;

/** Sets up a binding, which is zeroed or was set up before, as far as choosing its kernel. It
 * copies the request. A failure's message does not name the op. */
TN_NODISCARD tn_status tn_binding_choose(tn_binding *binding, const tn_request *request,
                                         tn_error *error);

bool tn_binding_is_ready_for(const tn_binding *binding, const tn_request *request);

/** Chooses, and prepares the kernel; unless the binding is ready for this very request. */
TN_NODISCARD tn_status tn_binding_update(tn_binding *binding, const tn_request *request,
                                         tn_error *error);

void tn_binding_free(tn_binding *binding);

/** Works out the views and routes for a kernel with these TN_KERNEL_* flags. */
TN_NODISCARD tn_status tn_binding_lay_out(tn_binding *binding, uint32_t flags, tn_error *error);

static inline void tn_binding_set(tn_binding *binding, int32_t index, void *data, tn_tensor *owner)
{
    binding->views[index].data = data;
    binding->owners[index] = owner;
}

TN_NODISCARD tn_status tn_binding_run_fully(tn_binding *binding, int32_t line);
tn_status tn_binding_failed(tn_binding *binding, tn_status status);

/** Runs the op, once the caller has set each input and each TN_BY_CALLER output.
 *
 * For any other output that is present it sets the data and the owner, a reference to which passes
 * to the caller. A failure's message does not name the op. */
TN_NODISCARD static inline tn_status tn_binding_run(tn_binding *binding, tn_context *context,
                                                    int32_t line)
{
    tn_frame *frame = &binding->frame;
    frame->context = context;
    frame->error = context->error;
    frame->failed = false;
    frame->call.flags = context->options.call_flags;
    tn_status status = binding->run && binding->elements < context->watched_elements
                           ? binding->run(&frame->call)
                           : tn_binding_run_fully(binding, line);
    tn_buffers_recall(context);
    return status == TN_OK ? TN_OK : tn_binding_failed(binding, status);
}

/* What tn_set_result, tn_set_dim and tn_retain do while a kernel runs. */
TN_NODISCARD tn_status tn_binding_set_result(tn_binding *binding, int32_t index,
                                             const tn_view *type);
TN_NODISCARD tn_status tn_binding_set_dim(tn_binding *binding, int32_t index, int64_t value);
TN_NODISCARD tn_status tn_binding_retain(tn_binding *binding, const tn_view *view,
                                         tn_tensor **out_tensor);

#endif
