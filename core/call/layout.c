/* Fitting operands to what a kernel accepts, with as little copying as will do.
 *
 * A pattern op's kernel wants one flat batch, with one stride for each operand. The axes at the end
 * of the batch often merge into one. The host then loops over the others, or, where that would mean
 * many tiny runs, copies the operands that stand in the way. */
#include "call/binding.h"

#include "schema/schema.h"

#include <tenon/strides.h>

/* A run of this many items is long enough to repay a call of the kernel. */
enum { LONG_RUN = 256 };

typedef struct operand {
    const tn_view *real; /* The caller's view, or the type of a result. */
    tn_route *route;
    int32_t leading; /* How many of its dimensions belong to the batch. */
} operand;

static operand operand_at(const tn_binding *binding, int32_t index)
{
    const tn_signature *signature = &binding->signature;
    int32_t result = index - signature->input_count;
    const tn_param *param =
        result < 0 ? tn_op_operand(signature->op, index) : tn_op_result(signature->op, result);
    operand it = {result < 0 ? &signature->inputs[index] : &signature->results[result],
                  &binding->routes[index], 0};
    if ((signature->op->flags & TN_OP_PATTERN) && it.real->dtype != TN_NO_DTYPE)
        it.leading = it.real->rank - param->rank;
    return it;
}

/* The elements as the kernel finds them: where they were, or in the copy. */
static tn_view staged(operand it)
{
    tn_view view = it.route->copied ? *it.route->source : *it.real;
    if (it.route->copied)
        view.strides = it.route->dense;
    return view;
}

/* The stride of `view`, whose last `trailing` dimensions are no part of the batch, along an axis of
 * the batch. */
static int64_t batch_stride(const tn_view *view, int32_t trailing, const tn_signature *signature,
                            int32_t axis)
{
    int32_t own = axis - (signature->batch_rank - (view->rank - trailing));
    return own < 0 || view->shape[own] == 1 ? 0 : view->strides[own];
}

/* Makes a view of an operand's items, after `rank` leading dimensions of the caller's choosing. */
static bool start_view(tn_view *view, const tn_view *items, int32_t trailing, int32_t rank,
                       tn_arena *arena)
{
    int64_t *sizes = TN_ARENA_NEW(arena, int64_t, 2 * (size_t)(rank + trailing));
    if (!sizes)
        return false;
    tn_view made = {NULL, items->device, rank + trailing, items->dtype, sizes, NULL, 0};
    made.strides = sizes + made.rank;
    for (int32_t i = 1; i <= trailing; i++) {
        made.shape[made.rank - i] = items->shape[items->rank - i];
        made.strides[made.rank - i] = items->strides[items->rank - i];
    }
    *view = made;
    return true;
}

/* Makes a view of `items` that is broadcast to the whole batch. */
static bool spread(tn_view *view, const tn_view *items, int32_t trailing,
                   const tn_signature *signature)
{
    if (!start_view(view, items, trailing, signature->batch_rank, signature->arena))
        return false;
    for (int32_t axis = 0; axis < signature->batch_rank; axis++) {
        view->shape[axis] = signature->batch_shape[axis];
        view->strides[axis] = batch_stride(items, trailing, signature, axis);
    }
    return true;
}

/* Arranges a dense copy: of the whole batch if `expand`, or else only of the distinct items. */
static tn_status plan_copy(tn_binding *binding, operand it, bool expand, tn_error *error)
{
    tn_view *source = TN_ARENA_NEW(&binding->arena, tn_view, 1);
    if (!source)
        return tn_error_memory(error);
    *source = *it.real;
    if (!(expand ? spread(source, it.real, it.real->rank - it.leading, &binding->signature)
                 : tn_view_own(source, &binding->arena)))
        return tn_error_memory(error);
    TN_TRY(tn_type_check(source->dtype, source->rank, source->shape, 0, error));
    for (int32_t axis = 0; !expand && axis < it.leading; axis++)
        if (source->strides[axis] == 0 && source->shape[axis] > 1)
            source->shape[axis] = 1;

    it.route->source = source;
    it.route->dense = TN_ARENA_NEW(&binding->arena, int64_t, (size_t)source->rank);
    if (!it.route->dense)
        return tn_error_memory(error);
    tn_dense_strides(source->rank, source->shape, it.route->dense);
    it.route->copied = true;
    return TN_OK;
}

static bool has_dense_items(operand it)
{
    tn_view items = *it.real;
    items.rank -= it.leading;
    items.shape += it.leading;
    items.strides += it.leading;
    return tn_view_is_dense(&items);
}

/* An operand that is updated in place is copied into its result, and so takes that shape. */
static tn_status plan_update(tn_binding *binding, int32_t index, tn_error *error)
{
    const tn_signature *signature = &binding->signature;
    tn_route *route = &binding->routes[index];
    const tn_view *input = &signature->inputs[index];
    const tn_view *result = &signature->results[route->tied - signature->input_count];
    route->source = tn_arena_copy(&binding->arena, input, 1, sizeof *input);
    route->dense = result->strides;
    route->copied = true;
    int32_t trailing = tn_op_operand(signature->op, index)->rank;
    if (!route->source ||
        (!tn_same_type(input, result) && !spread(route->source, input, trailing, signature)))
        return tn_error_memory(error);
    return TN_OK;
}

static tn_status stage_input(tn_binding *binding, int32_t index, uint32_t flags, tn_error *error)
{
    operand it = operand_at(binding, index);
    it.route->copied = false;
    if (it.real->dtype == TN_NO_DTYPE)
        return TN_OK;
    if (it.route->tied >= 0)
        return plan_update(binding, index, error);
    bool fits =
        !tn_misalignment(it.real) && ((flags & TN_KERNEL_STRIDED_ITEMS) || has_dense_items(it));
    return fits ? TN_OK : plan_copy(binding, it, false, error);
}

/* The first axis from which the batch is flat for this operand, and its stride there. */
static int32_t flat_from(const tn_signature *signature, operand it, int64_t *out_stride)
{
    tn_view view = staged(it);
    int32_t trailing = it.real->rank - it.leading;
    struct {
        int64_t size;
        int64_t stride;
    } axes[2] = {{1, 0}}, next;
    int32_t rank = 0;
    int32_t axis = signature->batch_rank;
    while (axis > 0 && rank < 2) {
        next.size = signature->batch_shape[--axis];
        next.stride = batch_stride(&view, trailing, signature, axis);
        if (next.size > 0)
            rank = TN_APPEND_OUTER_AXIS(axes, rank, &next);
    }
    *out_stride = axes[0].stride;
    return rank < 2 ? 0 : axis + 1;
}

static int64_t items_from(const tn_signature *signature, int32_t axis)
{
    tn_view batch = {.rank = signature->batch_rank - axis, .shape = signature->batch_shape + axis};
    return tn_view_count(&batch);
}

/* Whether looping over the leading axes is better than a copy that is spread over the batch. */
static bool should_loop(const tn_binding *binding, operand it, int32_t axis)
{
    const tn_signature *signature = &binding->signature;
    if (!(signature->op->flags & TN_OP_ITEMWISE) || binding->reshapes)
        return false;
    double copy = (double)items_from(signature, 0);
    for (int32_t i = it.leading; i < it.real->rank; i++)
        copy *= (double)it.real->shape[i];
    bool is_modest = copy <= (double)tn_view_count(it.real);
    for (int32_t i = 0; i < signature->result_count; i++)
        is_modest = is_modest || copy <= (double)tn_view_count(&signature->results[i]);
    return !is_modest ||
           (items_from(signature, axis) >= LONG_RUN && binding->frame.call.device.type == TN_CPU);
}

static tn_status flatten(tn_binding *binding, tn_error *error)
{
    for (int32_t i = 0; i < binding->signature.input_count && !binding->skipped; i++) {
        operand it = operand_at(binding, i);
        int64_t stride;
        int32_t axis = flat_from(&binding->signature, it, &stride);
        if (axis > 0 && !should_loop(binding, it, axis))
            TN_TRY(plan_copy(binding, it, true, error));
        else if (axis > binding->loop_rank)
            binding->loop_rank = axis;
    }
    return TN_OK;
}

static bool make_flat_view(tn_binding *binding, tn_view *view, operand it)
{
    const tn_signature *signature = &binding->signature;
    tn_view items = staged(it);
    int32_t trailing = it.real->rank - it.leading;
    it.route->loop_steps = TN_ARENA_NEW(&binding->arena, int64_t, (size_t)binding->loop_rank);
    if (!it.route->loop_steps || !start_view(view, &items, trailing, 1, &binding->arena))
        return false;
    for (int32_t axis = 0; axis < binding->loop_rank; axis++)
        it.route->loop_steps[axis] = batch_stride(&items, trailing, signature, axis);
    view->shape[0] = binding->frame.call.batch;
    flat_from(signature, it, &view->strides[0]);

    /* A lone item counts as dense, which is what kernels have their fastest path for. */
    if (view->shape[0] == 1)
        view->strides[0] = tn_view_count(view);
    return true;
}

static bool make_view(tn_binding *binding, int32_t index, uint32_t flags)
{
    operand it = operand_at(binding, index);
    tn_view *view = &binding->views[index];
    tn_view items = staged(it);
    *view = items;
    view->data = NULL;
    if (it.real->dtype == TN_NO_DTYPE || it.route->supply == TN_BY_KERNEL ||
        !(binding->signature.op->flags & TN_OP_PATTERN))
        return true;
    if (flags & TN_KERNEL_STRIDED_BATCH)
        return spread(view, &items, it.real->rank - it.leading, &binding->signature);
    return make_flat_view(binding, view, it);
}

tn_status tn_binding_lay_out(tn_binding *binding, uint32_t flags, tn_error *error)
{
    const tn_signature *signature = &binding->signature;
    binding->loop_rank = 0;
    for (int32_t i = 0; i < signature->input_count; i++)
        TN_TRY(stage_input(binding, i, flags, error));
    if (signature->op->flags & TN_OP_PATTERN) {
        TN_TRY(tn_type_check(TN_U8, signature->batch_rank, signature->batch_shape, 0, error));
        if (!(flags & TN_KERNEL_STRIDED_BATCH))
            TN_TRY(flatten(binding, error));
        binding->frame.call.batch = items_from(signature, binding->loop_rank);
    }
    for (int32_t i = 0; i < signature->input_count + signature->result_count; i++) {
        if (!make_view(binding, i, flags))
            return tn_error_memory(error);
        if (binding->views[i].rank > TN_MAX_RANK)
            return tn_error_set(error, TN_INVALID, "broadcasting gives a rank above %d",
                                TN_MAX_RANK);
    }
    return TN_OK;
}
