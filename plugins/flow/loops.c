/* The ops flow.scan, flow.while and flow.cond, each of which runs a plan of its regions.
 *
 * A loop's carries go back and forth between its results and one more buffer each. They are dense
 * from the first step, so that the body is bound only once. */
#include "ops.h"

#include <inttypes.h>

typedef struct loop {
    flow_prepared base;
    const tn_plan *plans[2]; /**< For each region. */
    tn_view *inputs;         /**< Of those. */
    tn_view *outputs;
    int64_t length; /**< Of a scan. */
} loop;

static tn_status check_count(const flow_work *work, const char *name, int64_t count, int64_t most)
{
    if (count >= 0 && count <= most)
        return TN_OK;
    return flow_fail(work, "'%s' is %" PRId64 ", but must be from 0 to %" PRId64, name, count,
                     most);
}

static tn_status declare_carries(tn_call *call, flow_work *work, const tn_program *body,
                                 int32_t carries)
{
    if (flow_output_count(work->ir, body) < carries)
        return flow_fail(work, "'body' must give %d carries, but has %d outputs", carries,
                         flow_output_count(work->ir, body));
    for (int32_t i = 0; i < carries; i++) {
        const tn_view *first = work->ir->value_type(work->ir->input(body, i));
        const tn_view *next = flow_output_type(work->ir, body, i);
        if (!flow_types_agree(first, next)) {
            flow_fail(work, "carry %d is %s, but 'body' makes it %s; a carry must keep its type", i,
                      flow_type_text(first).text, flow_type_text(next).text);
            return work->error->code = first->dtype == next->dtype ? TN_INVALID : TN_TYPE_ERROR;
        }
        TN_TRY(flow_declare(call, work, i, FLOW_NO_AXIS, first));
    }
    return TN_OK;
}

static tn_status make_views(const tn_call *call, loop *self)
{
    self->inputs = FLOW_NEW(&self->base.work, tn_view, call->input_count);
    self->outputs = FLOW_NEW(&self->base.work, tn_view, call->output_count);
    return self->inputs && self->outputs ? TN_OK : TN_OUT_OF_MEMORY;
}

/* Points the body at the operands. The carries start in the results if `in_results`. */
static tn_status start_loop(tn_call *call, int32_t carries, bool in_results)
{
    loop *self = call->prepared;
    memcpy(self->inputs, call->inputs, (size_t)call->input_count * sizeof(tn_view));
    for (int32_t i = 0; i < carries; i++) {
        self->inputs[i] = self->outputs[i] = call->outputs[i];
        void *spare = tn_workspace(call, flow_bytes(&call->outputs[i]));
        if (!spare)
            return TN_OUT_OF_MEMORY;
        (in_results ? self->outputs : self->inputs)[i].data = spare;
        TN_TRY(tn_copy(call, &self->inputs[i], &call->inputs[i]));
    }
    return TN_OK;
}

static tn_status run_region(tn_call *call, int32_t region, const tn_view *inputs,
                            const tn_view *outputs, int64_t step)
{
    loop *self = call->prepared;
    const tn_runner *runner = self->base.work.runner;
    TN_TRY(tn_poll(call));
    if (runner->run(call, -1, self->plans[region], inputs, outputs, &self->base.error) == TN_OK)
        return TN_OK;
    if (step >= 0)
        flow_add_to_message(&self->base.error, ", in step %" PRId64 " of the loop", step);
    return runner->forward(call, &self->base.error);
}

static void swap_carries(const loop *self, int32_t carries)
{
    for (int32_t i = 0; i < carries; i++) {
        void *used = self->inputs[i].data;
        self->inputs[i].data = self->outputs[i].data;
        self->outputs[i].data = used;
    }
}

static tn_view step_of(const tn_view *view, int64_t step)
{
    tn_view item = flow_item_of(view);
    if (view->data)
        item.data = tn_view_item(view, step);
    return item;
}

static tn_status read_bool(tn_call *call, const tn_view *view, bool *out_value)
{
    uint8_t byte = 0;
    if (view->device.type == TN_CPU)
        byte = *(const uint8_t *)view->data;
    else
        TN_TRY(tn_copy(call, &(tn_view){&byte, {TN_CPU, 0}, .dtype = TN_BOOL}, view));
    *out_value = byte != 0;
    return TN_OK;
}

/* flow.scan */

static tn_status describe_scan(const tn_call *call, flow_work *work, const tn_program **out_body,
                               int64_t *out_length)
{
    int64_t carries = call->attrs[SCAN_CARRIES].i;
    int64_t scanned = call->attrs[SCAN_SCANNED].i;
    int64_t length = call->attrs[SCAN_LENGTH].i;
    TN_TRY(check_count(work, "carries", carries, call->input_count));
    TN_TRY(check_count(work, "scanned", scanned, call->input_count - carries));
    if (length < (scanned > 0 ? TN_UNKNOWN_DIM : 0))
        return flow_fail(work, "it needs something to scan, or a 'length' of 0 or more");
    tn_view *types = FLOW_NEW(work, tn_view, call->input_count);
    if (!types)
        return TN_OUT_OF_MEMORY;
    for (int32_t i = 0; i < call->input_count; i++) {
        const tn_view *operand = &call->inputs[i];
        types[i] = *operand;
        if (i < carries || i >= carries + scanned)
            continue;
        if (operand->rank == 0)
            return flow_fail(work, "operand %d has no axis to scan", i);
        if (length == TN_UNKNOWN_DIM)
            length = operand->shape[0];
        if (operand->shape[0] != length && operand->shape[0] != TN_UNKNOWN_DIM)
            return flow_fail(work, "it has %" PRId64 " steps, but operand %d is %s", length, i,
                             flow_type_text(operand).text);
        types[i] = flow_item_of(operand);
    }
    *out_length = length;
    return flow_specialize(work, call->attrs[SCAN_BODY].region, "body", types, call->input_count,
                           out_body);
}

static tn_status infer_scan(tn_call *call, flow_work *work)
{
    const tn_program *body = NULL;
    int64_t length = 0;
    TN_TRY(describe_scan(call, work, &body, &length));
    int32_t carries = (int32_t)call->attrs[SCAN_CARRIES].i;
    TN_TRY(declare_carries(call, work, body, carries));
    for (int32_t i = carries; work->ir->output(body, i); i++)
        TN_TRY(flow_declare(call, work, i, length, flow_output_type(work->ir, body, i)));
    return TN_OK;
}

tn_status flow_infer_scan(tn_call *call)
{
    return flow_infer(call, infer_scan);
}

static tn_status fill_scan(tn_call *call, void *state)
{
    loop *self = state;
    const tn_program *body = NULL;
    TN_TRY(describe_scan(call, &self->base.work, &body, &self->length));
    TN_TRY(flow_plan(&self->base.work, body, call->device, "", &self->plans[SCAN_BODY]));
    return make_views(call, self);
}

tn_status flow_prepare_scan(tn_call *call)
{
    return flow_prepare(call, sizeof(loop), fill_scan);
}

tn_status flow_run_scan(tn_call *call)
{
    const loop *self = call->prepared;
    int32_t carries = (int32_t)call->attrs[SCAN_CARRIES].i;
    int32_t shared = carries + (int32_t)call->attrs[SCAN_SCANNED].i;
    TN_TRY(start_loop(call, carries, self->length % 2 == 0));
    for (int64_t done = 0; done < self->length; done++) {
        int64_t step = call->attrs[SCAN_REVERSE].i ? self->length - 1 - done : done;
        for (int32_t i = carries; i < shared; i++)
            self->inputs[i] = step_of(&call->inputs[i], step);
        for (int32_t i = carries; i < call->output_count; i++)
            self->outputs[i] = step_of(&call->outputs[i], step);
        TN_TRY(run_region(call, SCAN_BODY, self->inputs, self->outputs, step));
        swap_carries(self, carries);
    }
    return TN_OK;
}

/* flow.while and flow.cond, each of whose two regions take the same operands */

static bool is_one_bool(const tn_view *type)
{
    return type->dtype == TN_BOOL && type->rank == 0;
}

static tn_status specialize_both(const tn_call *call, flow_work *work, const tn_program *regions[2])
{
    int32_t first = call->op->operand_count - 1;
    for (int32_t i = 0; i < 2; i++)
        TN_TRY(flow_specialize(work, call->attrs[i].region, call->op->params[first + 1 + i]->name,
                               call->inputs + first, call->input_count - first, &regions[i]));
    return TN_OK;
}

static tn_status fill_both(tn_call *call, void *state)
{
    loop *self = state;
    const tn_program *regions[2];
    TN_TRY(specialize_both(call, &self->base.work, regions));
    for (int32_t i = 0; i < 2; i++)
        TN_TRY(flow_plan(&self->base.work, regions[i], call->device, "", &self->plans[i]));
    return make_views(call, self);
}

static tn_status infer_while(tn_call *call, flow_work *work)
{
    const tn_ir *ir = work->ir;
    const tn_program *regions[2];
    int64_t carries = call->attrs[WHILE_CARRIES].i;
    TN_TRY(check_count(work, "carries", carries, call->input_count));
    TN_TRY(specialize_both(call, work, regions));
    const tn_program *condition = regions[WHILE_CONDITION];
    if (flow_output_count(ir, condition) != 1 || !is_one_bool(flow_output_type(ir, condition, 0)))
        return flow_fail(work, "'condition' must give one bool of rank 0");
    if (flow_output_count(ir, regions[WHILE_BODY]) > carries)
        return flow_fail(work, "'body' must give just the %d carries", (int32_t)carries);
    return declare_carries(call, work, regions[WHILE_BODY], (int32_t)carries);
}

tn_status flow_infer_while(tn_call *call)
{
    return flow_infer(call, infer_while);
}

tn_status flow_prepare_while(tn_call *call)
{
    return flow_prepare(call, sizeof(loop), fill_both);
}

tn_status flow_run_while(tn_call *call)
{
    const loop *self = call->prepared;
    int32_t carries = call->output_count;
    tn_view verdict = {tn_workspace(call, 1), call->device, .dtype = TN_BOOL};
    if (!verdict.data)
        return TN_OUT_OF_MEMORY;
    TN_TRY(start_loop(call, carries, true));
    for (int64_t step = 0;; step++) {
        bool goes_on;
        TN_TRY(run_region(call, WHILE_CONDITION, self->inputs, &verdict, step));
        TN_TRY(read_bool(call, &verdict, &goes_on));
        if (!goes_on)
            break;
        TN_TRY(run_region(call, WHILE_BODY, self->inputs, self->outputs, step));
        swap_carries(self, carries);
    }
    for (int32_t i = 0; i < carries; i++)
        if (self->inputs[i].data != call->outputs[i].data)
            TN_TRY(tn_copy(call, &call->outputs[i], &self->inputs[i]));
    return TN_OK;
}

static tn_status infer_cond(tn_call *call, flow_work *work)
{
    const tn_ir *ir = work->ir;
    const tn_program *regions[2];
    if (!is_one_bool(call->inputs))
        return flow_fail(work, "'predicate' must be one bool of rank 0, but is %s",
                         flow_type_text(call->inputs).text);
    TN_TRY(specialize_both(call, work, regions));
    int32_t count = flow_output_count(ir, regions[COND_ON_TRUE]);
    if (flow_output_count(ir, regions[COND_ON_FALSE]) != count)
        return flow_fail(work, "'on_true' has %d outputs, but 'on_false' has %d", count,
                         flow_output_count(ir, regions[COND_ON_FALSE]));
    for (int32_t i = 0; i < count; i++) {
        const tn_view *yes = flow_output_type(ir, regions[COND_ON_TRUE], i);
        const tn_view *no = flow_output_type(ir, regions[COND_ON_FALSE], i);
        if (!flow_types_agree(yes, no))
            return flow_fail(work, "output %d of 'on_true' is %s, but that of 'on_false' is %s", i,
                             flow_type_text(yes).text, flow_type_text(no).text);
        TN_TRY(flow_declare(call, work, i, FLOW_NO_AXIS, flow_bytes(yes) < INT64_MAX ? yes : no));
    }
    return TN_OK;
}

tn_status flow_infer_cond(tn_call *call)
{
    return flow_infer(call, infer_cond);
}

tn_status flow_prepare_cond(tn_call *call)
{
    return flow_prepare(call, sizeof(loop), fill_both);
}

tn_status flow_run_cond(tn_call *call)
{
    bool holds;
    TN_TRY(read_bool(call, call->inputs, &holds));
    return run_region(call, holds ? COND_ON_TRUE : COND_ON_FALSE, call->inputs + 1, call->outputs,
                      -1);
}
