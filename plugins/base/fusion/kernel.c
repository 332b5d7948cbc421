/* The op `base.fused`, whose kernel runs a plan of the body on each slice. */
#include "body.h"
#include "loop.h"
#include "nodes.h"
#include "outline.h"

#include <stdlib.h>
#include <tenon/sample.h>

enum { SLICES_IN_A_TASK = 8 };

/* The slices of one shape: those of the full step, or the shorter ones at the end of a row. */
typedef struct slice_kind {
    tn_plan *plan;
    tn_view *views; /**< Inputs, then outputs; without data. */
    int64_t *shapes;
} slice_kind;

typedef struct prepared {
    const fusion_host *host;
    tn_program *whole;
    loop loop;
    slice_kind kinds[2];
} prepared;

/* One run. Each thread has its own views and its own error. */
typedef struct sweep {
    tn_call *call;
    tn_view *views;
    tn_error *errors;
} sweep;

static int32_t view_count(const tn_call *call)
{
    return call->input_count + call->output_count;
}

static const tn_view *view_at(const tn_call *call, int32_t index)
{
    return index < call->input_count ? &call->inputs[index]
                                     : &call->outputs[index - call->input_count];
}

static int32_t offset_at(const tn_call *call, int32_t index)
{
    return index < call->input_count ? (int32_t)call->attrs[FUSED_OFFSETS].ints[index] : 0;
}

static bool has_known_shapes(const tn_call *call)
{
    for (int32_t i = 0; i < call->input_count; i++) {
        if (fusion_bytes(&call->inputs[i]) == INT64_MAX)
            return false;
    }
    return true;
}

/* A partial result has an index for each slice, on each of the loop's axes that it reduces. */
static tn_status declare_results(tn_call *call, const tn_ir *ir, const tn_program *whole)
{
    bool known = has_known_shapes(call);
    loop cut = known ? fusion_choose_loop(ir, call, whole) : (loop){0};
    for (int32_t i = 0; ir->output(whole, i); i++) {
        const tn_view *type = ir->value_type(ir->output(whole, i));
        int64_t shape[TN_MAX_RANK];
        for (int32_t axis = 0; axis < type->rank; axis++) {
            shape[axis] = type->shape[axis];
            if (!call->attrs[FUSED_PARTIAL].ints[i] || shape[axis] != 1)
                continue;
            if (axis < cut.rank)
                shape[axis] = cut.counts[axis];
            else if (!known && axis < call->attrs[FUSED_DEPTH].i)
                shape[axis] = TN_UNKNOWN_DIM;
        }
        TRY(tn_set_result(call, i, type->dtype, type->rank, shape));
    }
    return TN_OK;
}

static tn_status infer(tn_call *call)
{
    const tn_ir *ir = ((const fusion_host *)call->data)->ir;
    tn_program *body;
    tn_program *whole = NULL;
    tn_status status = fusion_parse_body(call, &body);
    if (status == TN_OK)
        status = fusion_specialize(call, body, call->inputs, &whole);
    if (status == TN_OK)
        status = declare_results(call, ir, whole);
    ir->release(whole);
    ir->release(body);
    return status;
}

static tn_status make_plan(tn_call *call, const tn_program *program, tn_plan **out_plan)
{
    const tn_runner *runner = ((const fusion_host *)call->data)->runner;
    tn_error error;
    tn_status status = runner->plan_create(program, TN_SIZED(tn_plan_options, .passes = "chain"),
                                           out_plan, &error);
    return status == TN_OK ? TN_OK : runner->forward(call, &error);
}

static tn_status shape_slices(tn_call *call, const loop *cut, int64_t length, slice_kind *kind)
{
    size_t count = (size_t)view_count(call) + 1;
    kind->views = calloc(count, sizeof(tn_view));
    kind->shapes = calloc(count, TN_MAX_RANK * sizeof(int64_t));
    if (!kind->views || !kind->shapes)
        return tn_fail(call, TN_OUT_OF_MEMORY, "out of memory");
    for (int32_t i = 0; i < view_count(call); i++) {
        const tn_view *view = view_at(call, i);
        int64_t *shape = kind->shapes + (size_t)i * TN_MAX_RANK;
        for (int32_t axis = 0; axis < view->rank; axis++) {
            int32_t along = axis + offset_at(call, i);
            bool is_cut = along == cut->rank - 1 && view->shape[axis] == cut->extents[along];
            shape[axis] = along >= cut->rank ? view->shape[axis] : 1;
            shape[axis] = is_cut ? length : shape[axis];
        }
        kind->views[i] = *view;
        kind->views[i].shape = shape;
    }
    return TN_OK;
}

static tn_status prepare_kind(tn_call *call, const prepared *self, int64_t length, slice_kind *kind)
{
    TRY(shape_slices(call, &self->loop, length, kind));
    tn_program *program;
    tn_status status = fusion_specialize(call, self->whole, kind->views, &program);
    if (status == TN_OK)
        status = make_plan(call, program, &kind->plan);
    self->host->ir->release(program);
    return status;
}

static tn_status prepare_slices(tn_call *call, prepared *self)
{
    const loop *cut = &self->loop;
    self->loop = fusion_choose_loop(self->host->ir, call, self->whole);
    if (cut->rank == 0)
        return make_plan(call, self->whole, &self->kinds[0].plan);
    TRY(prepare_kind(call, self, cut->step, &self->kinds[0]));
    int64_t rest = cut->extents[cut->rank - 1] % cut->step;
    return rest > 0 ? prepare_kind(call, self, rest, &self->kinds[1]) : TN_OK;
}

static void forget(void *data)
{
    prepared *self = data;
    for (int i = 0; i < 2; i++) {
        self->host->runner->plan_release(self->kinds[i].plan);
        free(self->kinds[i].views);
        free(self->kinds[i].shapes);
    }
    self->host->ir->release(self->whole);
    free(self);
}

static tn_status prepare(tn_call *call)
{
    prepared *self = calloc(1, sizeof *self);
    if (!self)
        return tn_fail(call, TN_OUT_OF_MEMORY, "out of memory");
    self->host = call->data;
    tn_program *body;
    tn_status status = fusion_parse_body(call, &body);
    if (status == TN_OK)
        status = fusion_specialize(call, body, call->inputs, &self->whole);
    self->host->ir->release(body);
    if (status == TN_OK)
        status = prepare_slices(call, self);
    if (status == TN_OK)
        call->prepared = self;
    else
        forget(self);
    return status;
}

/* Points `views` at slice `number`, and gives its kind. */
static const slice_kind *locate(const tn_call *call, int64_t number, tn_view *views)
{
    const prepared *self = call->prepared;
    const loop *cut = &self->loop;
    int32_t last = cut->rank - 1;
    int64_t index[TN_MAX_RANK];
    for (int32_t axis = last; axis >= 0; number /= cut->counts[axis--])
        index[axis] = number % cut->counts[axis];
    const slice_kind *kind = &self->kinds[(index[last] + 1) * cut->step > cut->extents[last]];

    for (int32_t i = 0; i < view_count(call); i++) {
        const tn_view *view = view_at(call, i);
        int32_t offset = offset_at(call, i);
        int64_t start = 0;
        for (int32_t axis = offset; axis <= last; axis++) {
            int64_t size = view->shape[axis - offset];
            int64_t step = axis == last && size == cut->extents[last] ? cut->step : 1;
            start += size == 1 ? 0 : index[axis] * step * view->strides[axis - offset];
        }
        views[i] = *view;
        views[i].data = (char *)view->data + start * tn_dtype_size(view->dtype);
        views[i].shape = kind->views[i].shape;
    }
    return kind;
}

static tn_status run_slices(void *data, int64_t begin, int64_t end, int32_t thread)
{
    const sweep *work = data;
    tn_call *call = work->call;
    const tn_runner *runner = ((const fusion_host *)call->data)->runner;
    tn_view *views = work->views + (size_t)thread * (size_t)view_count(call);
    for (int64_t number = begin; number < end; number++) {
        const tn_plan *plan = locate(call, number, views)->plan;
        TRY(runner->run(call, thread, plan, views, views + call->input_count,
                        &work->errors[thread]));
    }
    return TN_OK;
}

static tn_status run_whole(tn_call *call, const tn_plan *plan, const tn_view *outputs)
{
    const tn_runner *runner = ((const fusion_host *)call->data)->runner;
    tn_error error;
    tn_status status = runner->run(call, -1, plan, call->inputs, outputs, &error);
    return status == TN_OK ? TN_OK : runner->forward(call, &error);
}

/* A slice's failure counts items from the slice's start, and an earlier op may fail on a later
 * slice. Running the body whole finds the failure that the program has without fusion. */
static tn_status fail_as_unfused(tn_call *call, tn_view *outputs)
{
    const prepared *self = call->prepared;
    const tn_ir *ir = self->host->ir;
    for (int32_t i = 0; i < call->output_count; i++) {
        outputs[i] = call->outputs[i];
        outputs[i].shape = ir->value_type(ir->output(self->whole, i))->shape;
    }
    tn_plan *plan;
    TRY(make_plan(call, self->whole, &plan));
    tn_status status = run_whole(call, plan, outputs);
    self->host->runner->plan_release(plan);
    return status;
}

static tn_status run(tn_call *call)
{
    const prepared *self = call->prepared;
    if (self->loop.rank == 0)
        return run_whole(call, self->kinds[0].plan, call->outputs);

    int64_t threads = call->thread_count;
    sweep work = {call, tn_workspace(call, threads * view_count(call) * (int64_t)sizeof(tn_view)),
                  tn_workspace(call, threads * (int64_t)sizeof(tn_error))};
    if (!work.views || !work.errors)
        return TN_OUT_OF_MEMORY;
    for (int64_t thread = 0; thread < threads; thread++)
        work.errors[thread].code = TN_OK;
    tn_status status =
        tn_parallel_for(call, self->loop.slice_count, SLICES_IN_A_TASK, run_slices, &work);
    if (status == TN_OK || status == TN_CANCELLED)
        return status;

    if (status != TN_OUT_OF_MEMORY)
        TRY(fail_as_unfused(call, work.views));
    for (int64_t thread = 0; thread < threads; thread++) {
        if (work.errors[thread].code != TN_OK)
            return self->host->runner->forward(call, &work.errors[thread]);
    }
    return status;
}

/* x * y + x, on enough rows for several slices. */
static tn_status sample_fused(tn_sample *sample)
{
    static const char body[] =
        "func.func @main(%x: tensor<?x33xf64>, %y: tensor<33xf64>) -> tensor<?x33xf64> {\n"
        "  %product = \"base.mul\"(%x, %y)\n"
        "  %sum = \"base.add\"(%product, %x)\n"
        "  return %sum : tensor<?x33xf64>\n"
        "}\n";
    if (sample->dtype != TN_F64)
        return TN_UNSUPPORTED;
    int64_t shape[] = {(int64_t)(sample->seed % 5000), 33};
    if (!sample->set_operand(sample, 0, TN_F64, 2, shape) ||
        !sample->set_operand(sample, 0, TN_F64, 1, shape + 1))
        return TN_OUT_OF_MEMORY;
    TRY(sample->set_attr(sample, 1 + FUSED_BODY, tn_arg_str(body)));
    TRY(sample->set_attr(sample, 1 + FUSED_DEPTH, tn_arg_int(1)));
    TRY(sample->set_attr(sample, 1 + FUSED_OFFSETS, tn_arg_ints((int64_t[]){0, 1}, 2)));
    return sample->set_attr(sample, 1 + FUSED_PARTIAL, tn_arg_bools((int64_t[]){0}, 1));
}

static tn_status add_all(tn_registrar *registrar, fusion_host *host)
{
    if (!host->ir || !host->runner)
        return tn_refuse(registrar, "this host lacks the tables \"tenon.ir\" and \"tenon.runner\"");
    /* Having effects, it runs its body's checks even when its own results are empty or unused. */
    TN_ADD_OP(registrar,
              .schema = "base.fused(Tensor* inputs, str body, int depth = 0, int[] offsets = [], "
                        "bool[] partial = [], str source = \"\", int[] places = []) -> Tensor*",
              .doc = "Runs the program text in `body` on cache-sized slices of its inputs' first "
                     "`depth` axes. The `fuse` pass makes it.",
              .flags = TN_OP_EFFECTS, .infer = infer, .sample = sample_fused, .data = host);
    TN_ADD_KERNEL(registrar, .op = "base.fused", .flags = TN_KERNEL_STRIDED, .run = run,
                  .prepare = prepare, .forget = forget, .data = host);
    return host->ir->add_pass(registrar,
                              TN_SIZED(tn_pass_def, .name = "fuse", .stage = TN_STAGE_FUSE,
                                       .doc = "Groups ops to run together on cache-sized slices.",
                                       .run = fusion_run_pass, .flags = TN_PASS_ANY_EDITION));
}

tn_status base_add_fusion(tn_registrar *registrar)
{
    fusion_host *host = malloc(sizeof *host);
    if (!host)
        return TN_OUT_OF_MEMORY;
    *host = (fusion_host){tn_ir_table(registrar->host), tn_runner_table(registrar->host),
                          registrar->runtime};
    tn_status status = add_all(registrar, host);
    if (status == TN_OK)
        registrar->data = host;
    else
        free(host);
    return status;
}
