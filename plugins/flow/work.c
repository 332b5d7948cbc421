#include "work.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A block of memory, which may hold a program or a plan as well. */
typedef struct flow_held {
    struct flow_held *older;
    tn_program *program;
    tn_plan *plan;
    max_align_t memory[];
} flow_held;

flow_work flow_work_for_call(const tn_call *call, tn_error *error)
{
    const flow_host *host = call->data;
    return (flow_work){host->ir, host->runner, host->runtime, error, NULL};
}

flow_work flow_work_for_pass(const tn_pass *pass)
{
    return (flow_work){pass->ir, NULL, pass->runtime, pass->error, NULL};
}

flow_work flow_work_beside(const flow_work *work)
{
    flow_work other = *work;
    other.held = NULL;
    return other;
}

void flow_work_free(flow_work *work)
{
    while (work->held) {
        flow_held *block = work->held;
        work->held = block->older;
        if (block->plan)
            work->runner->plan_release(block->plan);
        work->ir->release(block->program);
        free(block);
    }
}

tn_status flow_work_finish(flow_work *work, tn_call *call, tn_status status)
{
    flow_work_free(work);
    return status == TN_OK ? TN_OK : work->runner->forward(call, work->error);
}

void *flow_allocate(flow_work *work, int64_t count, size_t size)
{
    flow_held *block = calloc(1, sizeof *block + (size_t)count * size);
    if (!block) {
        *work->error = (tn_error){.code = TN_OUT_OF_MEMORY, .message = "out of memory"};
        return NULL;
    }
    block->older = work->held;
    work->held = block;
    return block->memory;
}

tn_status flow_fail(const flow_work *work, const char *format, ...)
{
    *work->error = (tn_error){.code = TN_INVALID};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(work->error->message, sizeof work->error->message, format, arguments);
    va_end(arguments);
    return TN_INVALID;
}

void flow_add_to_message(tn_error *error, const char *format, ...)
{
    size_t length = strlen(error->message);
    if (error->code == TN_CANCELLED || error->code == TN_OUT_OF_MEMORY)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + length, sizeof error->message - length, format, arguments);
    va_end(arguments);
}

/* Types */

int64_t flow_bytes(const tn_view *type)
{
    int64_t bytes = tn_dtype_size(type->dtype);
    for (int32_t axis = 0; axis < type->rank; axis++)
        if (type->shape[axis] == TN_UNKNOWN_DIM ||
            __builtin_mul_overflow(bytes, type->shape[axis], &bytes))
            return INT64_MAX;
    return bytes;
}

flow_text flow_type_text(const tn_view *type)
{
    flow_text out;
    char *end = stpcpy(stpcpy(out.text, type->dtype ? tn_dtype_name(type->dtype) : "none"), "[");
    for (int32_t axis = 0; axis < type->rank; axis++) {
        end = stpcpy(end, axis > 0 ? ", " : "");
        if (type->shape[axis] == TN_UNKNOWN_DIM)
            end = stpcpy(end, "?");
        else
            end += snprintf(end, 20, "%" PRId64, type->shape[axis]);
    }
    stpcpy(end, "]");
    return out;
}

bool flow_types_agree(const tn_view *a, const tn_view *b)
{
    bool agree = a->dtype == b->dtype && a->rank == b->rank;
    for (int32_t axis = 0; agree && axis < a->rank; axis++)
        agree = a->shape[axis] == b->shape[axis] || a->shape[axis] == TN_UNKNOWN_DIM ||
                b->shape[axis] == TN_UNKNOWN_DIM;
    return agree;
}

tn_status flow_stack_type(flow_work *work, int64_t count, const tn_view *item, tn_view *out_type)
{
    int32_t added = count != FLOW_NO_AXIS;
    int32_t rank = item->rank + added;
    if (rank > TN_MAX_RANK)
        return flow_fail(work, "a result would have rank %d, and the limit is %d", rank,
                         TN_MAX_RANK);
    int64_t *numbers = FLOW_NEW(work, int64_t, 2 * rank);
    if (!numbers)
        return TN_OUT_OF_MEMORY;
    tn_view type = {NULL, item->device, rank, item->dtype, numbers, numbers + rank, 0};
    uint64_t stride = 1;
    for (int32_t axis = rank - 1; axis >= 0; axis--) {
        type.shape[axis] = axis < added ? count : item->shape[axis - added];
        type.strides[axis] = (int64_t)stride;
        stride *= (uint64_t)type.shape[axis];
    }
    *out_type = type;
    return TN_OK;
}

/* Programs */

int32_t flow_input_count(const tn_ir *ir, const tn_program *program)
{
    int32_t count = 0;
    while (ir->input(program, count))
        count++;
    return count;
}

int32_t flow_output_count(const tn_ir *ir, const tn_program *program)
{
    int32_t count = 0;
    while (ir->output(program, count))
        count++;
    return count;
}

int32_t flow_value_count(const tn_ir *ir, const tn_node *node)
{
    int32_t count = 0;
    while (ir->node_value(node, count))
        count++;
    return count;
}

int32_t flow_result_count(const tn_ir *ir, const tn_node *node)
{
    int32_t count = 0;
    while (ir->node_result(node, count))
        count++;
    return count;
}

uint32_t flow_program_flags(const tn_ir *ir, const tn_program *program)
{
    uint32_t flags = 0;
    for (const tn_node *node = ir->first(program); node; node = ir->next(node))
        flags |= ir->node_flags(node);
    return flags & (TN_OP_EFFECTS | TN_OP_CHECKS | TN_OP_WHOLE);
}

bool flow_node_is(const tn_ir *ir, const tn_node *node, const char *name)
{
    const tn_op *op = ir->node_op(node);
    return (op->flags & TN_OP_REGIONS) && strcmp(op->name, name) == 0;
}

tn_status flow_add_input(const flow_work *work, tn_program *program, int32_t number,
                         const tn_view *type, tn_value **out_input)
{
    char name[16];
    snprintf(name, sizeof name, "x%d", number);
    return work->ir->add_input(program, name, type->dtype, type->rank, type->shape, out_input,
                               work->error);
}

tn_status flow_start_program(flow_work *work, const tn_view *types, int32_t count,
                             tn_program **out_program, tn_value ***out_inputs)
{
    *out_inputs = FLOW_NEW(work, tn_value *, count);
    if (!*out_inputs)
        return TN_OUT_OF_MEMORY;
    TN_TRY(work->ir->create(work->runtime, out_program, work->error));
    work->held->program = *out_program;
    for (int32_t i = 0; i < count; i++)
        TN_TRY(flow_add_input(work, *out_program, i, &types[i], &(*out_inputs)[i]));
    return TN_OK;
}

void flow_put_values(const tn_op *op, const tn_arg *args, tn_value *const *values, tn_arg *out_args)
{
    for (int32_t i = 0; i < op->param_count; i++) {
        out_args[i] = args[i];
        if (args[i].kind == TN_ARG_VALUE) {
            out_args[i].value = *values++;
        } else if (args[i].kind == TN_ARG_VALUES) {
            out_args[i].values = values;
            values += args[i].count;
        }
    }
}

tn_status flow_apply(const flow_work *work, tn_program *program, tn_node *before,
                     const tn_node *model, const char *name, tn_value **value, tn_arg argument)
{
    const tn_ir *ir = work->ir;
    const tn_op *op = ir->find_op(work->runtime, name);
    if (!op)
        return flow_fail(work, "there is no op '%.200s'", name);
    tn_node *added;
    TN_TRY(ir->insert_at(program, before, model ? ir->node_place(model) : (tn_place){0}, op,
                         (tn_arg[]){tn_arg_value(*value), argument}, 2, &added, work->error));
    *value = ir->node_result(added, 0);
    return *value ? TN_OK : flow_fail(work, "%s has no result", name);
}

tn_status flow_bring_to_front(const flow_work *work, tn_program *program, tn_node *before,
                              const tn_node *model, tn_value **value, int64_t from)
{
    int32_t rank = work->ir->value_type(*value)->rank;
    int64_t axes[TN_MAX_RANK];
    for (int32_t axis = 0; axis < rank; axis++)
        axes[axis] = axis == 0 ? from : axis <= from ? axis - 1 : axis;
    if (from <= 0)
        return TN_OK;
    return flow_apply(work, program, before, model, "base.transpose", value,
                      tn_arg_ints(axes, rank));
}

tn_status flow_replace_node(const flow_work *work, tn_program *program, tn_node *node,
                            const tn_arg *args)
{
    const tn_ir *ir = work->ir;
    const tn_op *op = ir->node_op(node);
    tn_node *made;
    TN_TRY(ir->insert(program, node, op, args, op->param_count, &made, work->error));
    for (int32_t i = 0; ir->node_result(made, i); i++)
        TN_TRY(ir->replace(ir->node_result(node, i), ir->node_result(made, i), work->error));
    return ir->erase(node, work->error);
}

/* Sets `*out_type` to all that is known from both, and notes if that is more than `own` knows. */
static tn_status refine(flow_work *work, const tn_view *own, const tn_view *given,
                        tn_view *out_type, bool *learned)
{
    TN_TRY(flow_stack_type(work, FLOW_NO_AXIS, own, out_type));
    for (int32_t axis = 0; axis < own->rank; axis++) {
        if (own->shape[axis] == TN_UNKNOWN_DIM && given->shape[axis] != TN_UNKNOWN_DIM) {
            out_type->shape[axis] = given->shape[axis];
            *learned = true;
        }
    }
    return TN_OK;
}

static tn_status copy_for(flow_work *work, const tn_program *region, const tn_view *types,
                          int32_t count, const tn_program **out_program)
{
    const tn_ir *ir = work->ir;
    int32_t output_count = flow_output_count(ir, region);
    tn_value **outputs = FLOW_NEW(work, tn_value *, output_count);
    if (!outputs)
        return TN_OUT_OF_MEMORY;
    tn_program *copy;
    tn_value **inputs;
    TN_TRY(flow_start_program(work, types, count, &copy, &inputs));
    TN_TRY(ir->append(copy, region, NULL, inputs, outputs, work->error));
    for (int32_t i = 0; i < output_count; i++)
        TN_TRY(ir->add_output(copy, outputs[i], work->error));
    *out_program = copy;
    return TN_OK;
}

tn_status flow_specialize(flow_work *work, const tn_program *region, const char *name,
                          const tn_view *types, int32_t count, const tn_program **out_program)
{
    const tn_ir *ir = work->ir;
    if (flow_input_count(ir, region) != count)
        return flow_fail(work, "'%s' has %d inputs, but is given %d", name,
                         flow_input_count(ir, region), count);
    for (int32_t i = 0; ir->output(region, i); i++)
        if (flow_output_type(ir, region, i)->dtype == TN_NO_DTYPE)
            return flow_fail(work, "output %d of '%s' is absent", i, name);
    tn_view *known = FLOW_NEW(work, tn_view, count);
    if (!known)
        return TN_OUT_OF_MEMORY;
    bool learned = false;
    for (int32_t i = 0; i < count; i++) {
        const tn_view *own = ir->value_type(ir->input(region, i));
        if (!flow_types_agree(own, &types[i]))
            return flow_fail(work, "input %d of '%s' is %s, but is given %s", i, name,
                             flow_type_text(own).text, flow_type_text(&types[i]).text);
        TN_TRY(refine(work, own, &types[i], &known[i], &learned));
    }
    *out_program = region;
    return learned ? copy_for(work, region, known, count, out_program) : TN_OK;
}

tn_status flow_plan(flow_work *work, const tn_program *program, tn_device device,
                    const char *passes, const tn_plan **out_plan)
{
    if (!flow_allocate(work, 0, 0))
        return TN_OUT_OF_MEMORY;
    TN_TRY(work->runner->plan_create(program,
                                     TN_SIZED(tn_plan_options, .device = device, .passes = passes),
                                     &work->held->plan, work->error));
    *out_plan = work->held->plan;
    return TN_OK;
}
