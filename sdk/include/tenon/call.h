/* What a kernel or an infermeta function sees, and what it may ask of the host. */
#ifndef TENON_CALL_H
#define TENON_CALL_H

#include <stdarg.h>
#include <tenon/schema.h>

typedef struct tn_call tn_call;

/** Does items `begin` to `end` of a tn_parallel_for. No two tasks of one loop run at once with
 * the same `thread`, which is below `call->thread_count`. */
typedef tn_status (*tn_task_fn)(void *data, int64_t begin, int64_t end, int32_t thread);

/** The host's side of the functions below, which document it. */
typedef struct tn_call_api {
    uint32_t size;
    tn_status (*fail)(tn_call *call, tn_status code, int64_t item, const char *noun,
                      const char *format, va_list arguments);
    tn_status (*set_result)(tn_call *call, int32_t index, tn_dtype dtype, int32_t rank,
                            const int64_t *shape);
    tn_status (*set_dim)(tn_call *call, int32_t index, int64_t value);
    void *(*workspace)(tn_call *call, int64_t bytes);
    tn_status (*parallel_for)(tn_call *call, int64_t count, int64_t grain, tn_task_fn task,
                              void *data);
    tn_status (*poll)(tn_call *call);
    tn_status (*copy)(tn_call *call, const tn_view *to, const tn_view *from);
    tn_status (*retain)(tn_call *call, const tn_view *view, tn_tensor **out_tensor);
    void (*waited)(tn_call *call, const char *reason, int64_t nanoseconds);
} tn_call_api;

/** The widest instruction set that the CPU has and TENON_ISA allows. */
enum { TN_ISA_GENERIC = 0, TN_ISA_AVX2 = 1, TN_ISA_AVX512 = 2 };

enum {
    /** In place of TN_LINALG_ERROR, the caller would rather have NaN in the results of the items
     * that fail, and the others done. A kernel that cannot give that fails as usual. */
    TN_CALL_PREFERS_NAN = 1U << 0U,
};

/** One use of an op. The host owns it; it is valid until the callback returns.
 *
 * `inputs` has a view for each operand in schema order, with a list's members last. An absent
 * operand or result has TN_NO_DTYPE and NULL data. `attrs` has each attribute in schema order,
 * already of the declared kind.
 *
 * A kernel of a pattern op sees each view as `[batch, trailing dimensions...]`. The trailing
 * dimensions are dense, and so are the outputs. An input's `strides[0]` is anything: 0 when it is
 * broadcast or has no `...`. The host may run the kernel several times, on parts of the batch.
 * A kernel of any other op sees dense views of the real shapes. TN_KERNEL_STRIDED_* relax both.
 * Data is aligned to its elements' size, or on the CPU to that of a complex number's parts. An
 * output overlaps nothing, except that one tied to a `!` operand is that input. No kernel runs when
 * every result is empty, unless the op has effects.
 *
 * An infermeta function sees the real shapes, in which dimensions may be TN_UNKNOWN_DIM, and
 * neither data nor strides. `outputs` holds what the patterns have decided. */
struct tn_call {
    uint32_t size;
    int32_t thread_count;
    const tn_call_api *api;
    const tn_view *inputs;
    const tn_view *outputs;
    const tn_arg *attrs;
    const int64_t *dims; /**< The pattern's named dimensions, in order of first appearance. */
    int64_t batch;       /**< Items in a pattern op's batch. */
    void *data;          /**< The `data` that was registered with the callback. */
    void *prepared;      /**< Set by the kernel's `prepare`. */
    int32_t input_count;
    int32_t output_count;
    void *state;  /**< Set by the kernel's `open`. */
    void *stream; /**< The device's stream; NULL on the CPU. */
    tn_device device;
    const tn_op *op;
    uint64_t flags; /**< TN_CALL_* */
};

/** Item `item` of a view whose first dimension is the batch; NULL if the view is absent. */
static inline void *tn_view_item(const tn_view *view, int64_t item)
{
    if (view->dtype == TN_NO_DTYPE)
        return NULL;
    return (char *)view->data + item * view->strides[0] * tn_dtype_size(view->dtype);
}

/** Item `item` of a pattern op's input `index`. */
static inline const void *tn_input(const tn_call *call, int32_t index, int64_t item)
{
    return tn_view_item(&call->inputs[index], item);
}

/** Item `item` of a pattern op's output `index`. */
static inline void *tn_output(const tn_call *call, int32_t index, int64_t item)
{
    return tn_view_item(&call->outputs[index], item);
}

/** Records why the callback fails, and returns `code` for it to return. The host adds the op's
 * name and place. Threads: tasks may call it. */
TN_PRINTF(3, 4)
static inline tn_status tn_fail(tn_call *call, tn_status code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (call->api->fail)(call, code, -1, NULL, format, arguments);
    va_end(arguments);
    return code;
}

/** Like tn_fail, for one item of the batch. The message starts with `noun` and the item's index
 * in the caller's own shape: "matrix [5, 17] ". Of several failures, the lowest item's is kept. */
TN_PRINTF(5, 6)
static inline tn_status tn_fail_item(tn_call *call, tn_status code, int64_t item, const char *noun,
                                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (call->api->fail)(call, code, item, noun, format, arguments);
    va_end(arguments);
    return code;
}

/** In infermeta, declares result `index`, and copies `shape`. TN_NO_DTYPE makes an optional result
 * absent. Index `output_count` appends to a list of results. `call->outputs` may move.
 *
 * If infermeta leaves a dimension unknown even for real shapes, the kernel finds that output's
 * data NULL, and calls this with the true shape to have it allocated. */
static inline tn_status tn_set_result(tn_call *call, int32_t index, tn_dtype dtype, int32_t rank,
                                      const int64_t *shape)
{
    return call->api->set_result(call, index, dtype, rank, shape);
}

/** Reports the size of named dimension `index`: in a kernel, the `k` of a `k <= n`, whose results
 * have room for `n`; in infermeta, a dimension that only results have. */
static inline tn_status tn_set_dim(tn_call *call, int32_t index, int64_t value)
{
    return call->api->set_dim(call, index, value);
}

/** Scratch memory on the kernel's device, aligned to 64 bytes, which the host takes back when the
 * kernel returns. On NULL, return TN_OUT_OF_MEMORY. Threads: not from a task. */
static inline void *tn_workspace(tn_call *call, int64_t bytes)
{
    return call->api->workspace(call, bytes);
}

/** Runs `task` over `count` items on the host's threads, and waits for it.
 *
 * Each range starts at a multiple of `grain`; pick one worth at least ten microseconds, so that
 * small calls stay on this thread. Returns the failure of the lowest range, or TN_CANCELLED. A
 * nested loop runs inline, with `thread` 0. */
static inline tn_status tn_parallel_for(tn_call *call, int64_t count, int64_t grain,
                                        tn_task_fn task, void *data)
{
    return call->api->parallel_for(call, count, grain, task, data);
}

/** TN_CANCELLED once the caller has asked to stop. Threads: tasks may call it. */
static inline tn_status tn_poll(tn_call *call)
{
    return call->api->poll(call);
}

/** Copies between two views of one dtype and shape that do not overlap, with any strides and on
 * any devices. A copy to the CPU has finished on return. Threads: not from a task, except that
 * since ABI 1.1 a task may copy within the CPU's memory. */
static inline tn_status tn_copy(tn_call *call, const tn_view *to, const tn_view *from)
{
    return call->api->copy(call, to, from);
}

/** Makes a tensor of one of this call's inputs or outputs that may outlive the call. It shares the
 * memory, unless the caller only lent that, in which case it is a copy. Release it through
 * tn_runner. Threads: not from a task. */
static inline tn_status tn_retain(tn_call *call, const tn_view *view, tn_tensor **out_tensor)
{
    return call->api->retain(call, view, out_tensor);
}

/** Tells profilers that the kernel spent time waiting for `reason`, a string literal. */
static inline void tn_waited(tn_call *call, const char *reason, int64_t nanoseconds)
{
    call->api->waited(call, reason, nanoseconds);
}

#endif
