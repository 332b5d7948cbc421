/* The `flow` plugin: the ops that have regions, and the passes that make and tidy them. */
#include "ops.h"

#include <stdlib.h>
#include <tenon/rewrite.h>

static const struct {
    const char *name;
    const char *schema;
    const char *doc;
    tn_call_fn infer;
    tn_call_fn prepare;
    tn_call_fn run;
} ops[] = {
    {"flow.map",
     "flow.map(Tensor* operands, region body, int[] axes, str[] reductions = [], "
     "bool broadcasts = false) -> Tensor*",
     "Runs `body` for each item. An operand's items lie along its entry in `axes`; with -1, all "
     "items share it. A result has the items on its first axis, unless its entry in `reductions` "
     "names an op, such as `base.sum`, that combines them. With `broadcasts`, an axis of size 1 "
     "goes with any other.",
     flow_infer_map, flow_prepare_map, flow_run_map},
    {"flow.scan",
     "flow.scan(Tensor* operands, region body, int carries, int scanned, int length = -1, "
     "bool reverse = false) -> Tensor*",
     "Runs `body` for each step. The operands are `carries` first values, then `scanned` tensors "
     "that have the steps on their first axis, and then those that all steps share. `body` gives "
     "the next carries, and then outputs. The results are the last carries, and the outputs "
     "stacked.",
     flow_infer_scan, flow_prepare_scan, flow_run_scan},
    {"flow.while",
     "flow.while(Tensor* operands, region condition, region body, int carries) -> Tensor*",
     "Replaces the first `carries` operands with what `body` gives, for as long as `condition` "
     "holds. Both take all the operands.",
     flow_infer_while, flow_prepare_while, flow_run_while},
    {"flow.cond",
     "flow.cond(Tensor predicate, Tensor* operands, region on_true, region on_false) -> Tensor*",
     "What one of the regions gives for the operands, by one bool. The other does not run.",
     flow_infer_cond, flow_prepare_cond, flow_run_cond},
};

tn_status flow_infer(tn_call *call, tn_status (*infer)(tn_call *call, flow_work *work))
{
    tn_error error;
    flow_work work = flow_work_for_call(call, &error);
    return flow_work_finish(&work, call, infer(call, &work));
}

tn_status flow_declare(tn_call *call, flow_work *work, int32_t index, int64_t count,
                       const tn_view *item)
{
    tn_view type;
    TN_TRY(flow_stack_type(work, count, item, &type));
    tn_status status = tn_set_result(call, index, type.dtype, type.rank, type.shape);
    if (status == TN_OK)
        return TN_OK;
    flow_fail(work, "result %d cannot be %s", index, flow_type_text(&type).text);
    return work->error->code = status;
}

static void forget(void *state)
{
    flow_work_free(&((flow_prepared *)state)->work);
    free(state);
}

tn_status flow_prepare(tn_call *call, size_t size, tn_status (*fill)(tn_call *call, void *state))
{
    for (int32_t i = 0; i < call->output_count; i++)
        if (flow_bytes(&call->outputs[i]) == INT64_MAX)
            return tn_fail(call, TN_INVALID, "result %d has a size that depends on values: %s", i,
                           flow_type_text(&call->outputs[i]).text);
    flow_prepared *state = calloc(1, size);
    if (!state)
        return tn_fail(call, TN_OUT_OF_MEMORY, "out of memory");
    state->work = flow_work_for_call(call, &state->error);
    tn_status status = fill(call, state);
    if (status == TN_OK) {
        call->prepared = state;
        return TN_OK;
    }
    status = flow_work_finish(&state->work, call, status);
    free(state);
    return status;
}

static tn_status load(tn_registrar *registrar)
{
    static const char *const devices[] = {"cpu", "cuda"};
    flow_host tables = {tn_ir_table(registrar->host), tn_runner_table(registrar->host),
                        registrar->runtime};
    flow_host *host = registrar->data = malloc(sizeof *host);
    if (!host)
        return TN_OUT_OF_MEMORY;
    *host = tables;

    TN_ADD_DIALECT(registrar, .name = "flow", .doc = "Maps, loops and branches, in programs.");
    for (size_t i = 0; i < sizeof ops / sizeof ops[0]; i++) {
        TN_ADD_OP(registrar, .schema = ops[i].schema, .doc = ops[i].doc, .infer = ops[i].infer,
                  .data = host);
        for (size_t j = 0; j < sizeof devices / sizeof devices[0]; j++)
            TN_ADD_KERNEL(registrar, .op = ops[i].name, .device = devices[j],
                          .flags = TN_KERNEL_STRIDED, .prepare = ops[i].prepare, .run = ops[i].run,
                          .forget = forget, .data = host);
    }
    TN_ADD_PASS(registrar, .name = "prune", .stage = TN_STAGE_REWRITE, .run = flow_prune,
                .doc = "Drops the results of a map, a scan or a branch that nothing uses.",
                .flags = TN_PASS_ANY_EDITION);
    TN_ADD_PASS(registrar, .name = "hoist", .stage = TN_STAGE_REWRITE, .run = flow_hoist,
                .doc = "Moves out of a map or a scan what is the same for every item or step.",
                .flags = TN_PASS_ANY_EDITION);
    TN_ADD_PASS(registrar, .name = "fuse", .stage = TN_STAGE_FUSE, .run = flow_fuse,
                .doc = "Groups ops into maps, which run on cache-sized slices.",
                .flags = TN_PASS_ANY_EDITION);
    return TN_OK;
}

TN_PLUGIN(.name = "flow", .version = FLOW_VERSION, .needs = "base", .load = load, .unload = free)
