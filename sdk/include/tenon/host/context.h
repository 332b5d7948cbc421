/* Contexts, and calling one op. Threads: a context serves one call at a time, so each thread, and
 * each nested call, needs its own. */
#ifndef TENON_HOST_CONTEXT_H
#define TENON_HOST_CONTEXT_H

#include <tenon/host/registry.h>

/** One run of a kernel, as a profiler sees it. Valid until the callback returns. */
typedef struct tn_event {
    uint32_t size;
    int32_t line; /**< In the program; 0 if there is none. */
    const tn_op *op;
    const tn_kernel_info *kernel;
    const tn_view *inputs; /**< The real dtypes and shapes, without data. */
    int32_t input_count;
    tn_status status;       /**< At the end. */
    const char *waited_for; /**< At the end: what the kernel waited for, or NULL. */
    int64_t waited_nanoseconds;
} tn_event;

/** A zero field means the default. The context copies this struct and `kernel`. */
typedef struct tn_context_options {
    uint32_t size;
    int32_t threads;  /**< The default is TENON_NUM_THREADS, else every CPU that may be used. */
    tn_device device; /**< Where tn_tensor_create and ops without operands put tensors. */
    void *stream;     /**< For whichever device a call runs on. */
    /** The kernel that tn_op_call must use. */
    const char *kernel;
    /** Bytes that one call or run may hold at once, results included. */
    int64_t memory_cap;
    /** Allocates a dense result of the dtype, shape and device in `type`, in place of Tenon. */
    tn_status (*allocate)(void *data, const tn_view *type, tn_tensor **out_tensor);
    void (*op_begin)(void *data, const tn_event *event);
    void (*op_end)(void *data, const tn_event *event);
    /** Called before a kernel runs whose operands and results hold at least `large_elements` in
     * all, or that is not on the CPU: a host can let go of a lock of its own only when it pays. */
    void (*before_large)(void *data);
    int64_t large_elements;
    void *data; /**< For the callbacks. */
    /** Like `allocate`, for a kernel's workspace, copies of its operands, and results whose size it
     * decides. `type` is u8[n], to be aligned to 64 bytes. The cap does not count these. */
    tn_status (*allocate_buffer)(void *data, const tn_view *type, tn_tensor **out_tensor);
    uint64_t call_flags; /**< What each kernel finds in `tn_call.flags`; see <tenon/call.h>. */
} tn_context_options;

/** `options` may be NULL. */
TN_API TN_NODISCARD tn_status tn_context_create(tn_runtime *runtime,
                                                const tn_context_options *options,
                                                tn_context **out_context, tn_error *error);
TN_API void tn_context_release(tn_context *context);

/** Changes the stream for later calls. */
TN_API void tn_context_set_stream(tn_context *context, void *stream);

/** Waits for the work queued on the context's stream of `device`. */
TN_API TN_NODISCARD tn_status tn_context_synchronize(tn_context *context, tn_device device,
                                                     tn_error *error);

/** Makes the current call or run, or else the next one, fail with TN_CANCELLED.
 * Threads: any thread may call it, and so may a signal handler. */
TN_API void tn_context_cancel(tn_context *context);

/** Runs `op` now, on the device of its operands.
 *
 * `args` follow the schema's order; those missing at the end, or TN_ARG_NONE, take their defaults.
 * A number given for an operand becomes a rank-0 tensor of the dtype that the schema calls for. A
 * mutable attribute takes a tensor too. A `!` operand is updated, unless it is read-only or
 * broadcast, or its result is supplied.
 *
 * `results` has `result_count` entries: the op's own count, or if it returns a list, at least as
 * many as it gives. Each NULL entry receives a new tensor, which the caller releases; it stays NULL
 * on failure, or if that result is absent. Any other entry is a tensor of the right type, which is
 * written to, and may overlap an operand, but not another entry. */
TN_API TN_NODISCARD tn_status tn_op_call(tn_context *context, const tn_op *op, const tn_arg *args,
                                         int32_t arg_count, tn_tensor **results,
                                         int32_t result_count, tn_error *error);

#endif
