#include "call/frame.h"

#include "call/binding.h"
#include "call/memory.h"
#include "call/transfer.h"
#include "registry/devices.h"
#include "registry/runtime.h"
#include "support/workers.h"

static void name_item(const tn_frame *frame, int64_t item, const char *noun)
{
    const tn_signature *signature = frame->signature;
    int64_t index[TN_MAX_RANK] = {item};
    int32_t rank = signature->batch_rank;
    for (int32_t axis = rank - 1; axis >= 0; axis--) {
        int64_t size = signature->batch_shape[axis] > 0 ? signature->batch_shape[axis] : 1;
        index[axis] = item % size;
        item /= size;
    }
    if (rank == 0 && item == 0)
        tn_error_prefix(frame->error, "%s ", noun);
    else
        tn_error_prefix(frame->error, "%s %s ", noun,
                        tn_shape_format(rank > 0 ? rank : 1, index).text);
}

static tn_status fail(tn_call *call, tn_status code, int64_t item, const char *noun,
                      const char *format, va_list arguments)
{
    tn_frame *frame = (tn_frame *)call;
    if (item >= 0)
        item += frame->first_item;
    while (atomic_flag_test_and_set(&frame->lock))
        continue;
    if (!frame->failed || item < frame->failed_item) {
        frame->failed = true;
        frame->failed_item = item;
        tn_error_vset(frame->error, code, format, arguments);
        if (item >= 0 && noun)
            name_item(frame, item, noun);
    }
    atomic_flag_clear(&frame->lock);
    return code;
}

/* Notes that the host's own code has written the frame's error. */
static tn_status noted(tn_frame *frame, tn_status status)
{
    if (status != TN_OK) {
        frame->failed = true;
        frame->failed_item = -1;
    }
    return status;
}

static tn_status require_running(tn_call *call, const char *function)
{
    if (((tn_frame *)call)->phase == TN_RUNNING)
        return TN_OK;
    return tn_fail(call, TN_KERNEL_ERROR, "%s may be called only while a kernel runs", function);
}

static tn_status set_result(tn_call *call, int32_t index, tn_dtype dtype, int32_t rank,
                            const int64_t *shape)
{
    tn_frame *frame = (tn_frame *)call;
    tn_view type = {.rank = rank, .dtype = dtype, .shape = (int64_t *)shape};
    if (frame->phase != TN_INFERRING) {
        TN_TRY(require_running(call, "tn_set_result"));
        return noted(frame, tn_binding_set_result((tn_binding *)frame, index, &type));
    }
    tn_status status = tn_signature_set_result(frame->signature, index, &type, frame->error);
    call->outputs = frame->signature->results;
    call->output_count = frame->signature->result_count;
    return noted(frame, status);
}

static tn_status set_dim(tn_call *call, int32_t index, int64_t value)
{
    tn_frame *frame = (tn_frame *)call;
    if (frame->phase == TN_INFERRING)
        return noted(frame, tn_signature_set_dim(frame->signature, index, value, frame->error));
    TN_TRY(require_running(call, "tn_set_dim"));
    return noted(frame, tn_binding_set_dim((tn_binding *)frame, index, value));
}

static void *workspace(tn_call *call, int64_t bytes)
{
    tn_frame *frame = (tn_frame *)call;
    tn_tensor *buffer;
    if (require_running(call, "tn_workspace") != TN_OK ||
        noted(frame, tn_buffer_borrow(frame->context, call->device, bytes, &buffer)) != TN_OK)
        return NULL;
    return buffer->view.data;
}

static tn_status parallel_for(tn_call *call, int64_t count, int64_t grain, tn_task_fn task,
                              void *data)
{
    tn_context *context = ((tn_frame *)call)->context;
    if (count <= 0)
        return TN_OK;
    if (!context || context->in_loop)
        return task(data, 0, count, 0);
    if (*context->cancel)
        return TN_CANCELLED;
    tn_loop loop = {count, grain > 0 ? grain : 1, call->thread_count, task, data, context->cancel};
    context->in_loop = true;
    tn_status status =
        count <= grain ? task(data, 0, count, 0) : tn_workers_run(context->runtime->workers, &loop);
    context->in_loop = false;
    return status;
}

static tn_status poll(tn_call *call)
{
    const tn_context *context = ((tn_frame *)call)->context;
    return context && *context->cancel ? TN_CANCELLED : TN_OK;
}

static tn_status copy(tn_call *call, const tn_view *to, const tn_view *from)
{
    tn_frame *frame = (tn_frame *)call;
    TN_TRY(require_running(call, "tn_copy"));
    if (!tn_same_type(to, from))
        return tn_fail(call, TN_KERNEL_ERROR, "tn_copy was given views of different types");

    /* A plugin's own view may leave out what one from the host always has. */
    int64_t dense[TN_MAX_RANK];
    TN_TRY(noted(frame, tn_type_check(to->dtype, to->rank, to->shape, 0, frame->error)));
    tn_dense_strides(to->rank, to->shape, dense);
    tn_view ends[2] = {*to, *from};
    for (tn_view *view = ends; view < ends + 2; view++) {
        view->strides = view->strides ? view->strides : dense;
        view->device = tn_device_or(view->device, tn_cpu);
        if (view->byte_offset != 0)
            view->data = (char *)view->data + view->byte_offset;
    }
    return noted(frame, tn_transfer(frame->context, &ends[0], &ends[1]));
}

static tn_status retain(tn_call *call, const tn_view *view, tn_tensor **out_tensor)
{
    *out_tensor = NULL;
    TN_TRY(require_running(call, "tn_retain"));
    return noted((tn_frame *)call, tn_binding_retain((tn_binding *)call, view, out_tensor));
}

static void waited(tn_call *call, const char *reason, int64_t nanoseconds)
{
    tn_context *context = ((tn_frame *)call)->context;
    if (context) {
        context->waited_for = reason;
        context->waited_nanoseconds += nanoseconds;
    }
}

static const tn_call_api api = {
    .size = sizeof api,
    .fail = fail,
    .set_result = set_result,
    .set_dim = set_dim,
    .workspace = workspace,
    .parallel_for = parallel_for,
    .poll = poll,
    .copy = copy,
    .retain = retain,
    .waited = waited,
};

void tn_frame_init(tn_frame *frame, tn_signature *signature, tn_phase phase, tn_error *error)
{
    *frame = (tn_frame){
        .call = {.size = sizeof(tn_call),
                 .thread_count = 1,
                 .api = &api,
                 .inputs = signature->inputs,
                 .outputs = signature->results,
                 .attrs = signature->attrs,
                 .dims = signature->dims,
                 .batch = 1,
                 .input_count = signature->input_count,
                 .output_count = signature->result_count,
                 .op = signature->op},
        .error = error,
        .lock = ATOMIC_FLAG_INIT,
        .phase = phase,
        .signature = signature,
    };
}

tn_status tn_frame_outcome(tn_frame *frame, tn_status status, const char *who)
{
    if (status == TN_OK)
        return TN_OK;
    if (status < 0 || status > TN_CANCELLED)
        status = TN_KERNEL_ERROR;
    if (frame->failed && frame->error)
        frame->error->code = status;
    else if (status == TN_OUT_OF_MEMORY)
        tn_error_write(frame->error, status, "out of memory");
    else if (status == TN_CANCELLED)
        tn_error_write(frame->error, status, "cancelled");
    else
        tn_error_write(frame->error, status, "%s failed, and gave no reason", who);
    frame->failed = false;
    return status;
}
