#include "items.h"

#include "base.h"

#include <tenon/axes.h>

static const tn_view *operand_type(const tn_ir *ir, const tn_node *node, int32_t index)
{
    return ir->value_type(ir->node_value(node, index));
}

static const tn_view *result_type(const tn_ir *ir, const tn_node *node)
{
    return ir->value_type(ir->node_result(node, 0));
}

/* Of the sizes from axis `first` on; -1 if one is unknown. */
static int64_t known_count(const tn_view *type, int32_t first)
{
    for (int32_t axis = first; axis < type->rank; axis++)
        if (type->shape[axis] == TN_UNKNOWN_DIM)
            return -1;
    return base_size_product(type->shape, first, type->rank);
}

/* Whether the first operand is the only value that differs between items. */
static bool only_first_is_mapped(const tn_batch *batch)
{
    for (int32_t i = 1; batch->ir->node_value(batch->node, i); i++)
        if (batch->mapped[i])
            return false;
    return true;
}

/* transpose */

static int64_t source_axis(const tn_arg *axes, int32_t axis, int32_t rank)
{
    return axes->kind == TN_ARG_NONE ? rank - 1 - axis : base_axis_index(axes->ints[axis], rank);
}

static tn_status split_transpose(tn_split *split)
{
    int32_t rank = operand_type(split->ir, split->node, 0)->rank;
    if (rank == 0 || source_axis(&split->args[1], 0, rank) != 0)
        return TN_UNSUPPORTED;
    for (int32_t axis = 1; axis < rank; axis++)
        split->room[axis - 1] = source_axis(&split->args[1], axis, rank) - 1;
    split->args[1] = tn_arg_ints(split->room, rank - 1);
    split->mapped[0] = true;
    return TN_OK;
}

static tn_status batch_transpose(tn_batch *batch)
{
    int32_t rank = operand_type(batch->ir, batch->node, 0)->rank;
    batch->room[0] = 0;
    for (int32_t axis = 0; axis < rank; axis++)
        batch->room[axis + 1] = source_axis(&batch->args[1], axis, rank) + 1;
    batch->args[1] = tn_arg_ints(batch->room, rank + 1);
    return tn_batch_finish(batch);
}

/* reshape and broadcast_to */

static tn_status split_reshape(tn_split *split)
{
    const tn_view *x = operand_type(split->ir, split->node, 0);
    const tn_view *out = result_type(split->ir, split->node);
    if (x->rank == 0 || out->rank == 0 || known_count(x, 1) <= 0 ||
        known_count(x, 1) != known_count(out, 1) ||
        (split->args[1].ints[0] != -1 && x->shape[0] != out->shape[0]))
        return TN_UNSUPPORTED;
    split->args[1] = tn_arg_ints(out->shape + 1, out->rank - 1);
    split->mapped[0] = true;
    return TN_OK;
}

/* Puts the number of items before the shape. With no items, a -1 there would be ambiguous. */
static tn_status batch_shape(tn_batch *batch)
{
    const tn_arg *shape = &batch->args[1];
    const tn_view *x = batch->ir->value_type(batch->args[0].value);
    const tn_view *out = result_type(batch->ir, batch->node);
    if (shape->kind != TN_ARG_INTS)
        return TN_UNSUPPORTED;
    batch->room[0] = x->shape[0];
    for (int32_t axis = 0; axis < shape->count; axis++)
        batch->room[axis + 1] = shape->ints[axis] < 0 ? out->shape[axis] : shape->ints[axis];
    batch->args[1] = tn_arg_ints(batch->room, shape->count + 1);
    return tn_batch_finish(batch);
}

static tn_status batch_broadcast_to(tn_batch *batch)
{
    if (!only_first_is_mapped(batch))
        return TN_UNSUPPORTED;
    int32_t added =
        result_type(batch->ir, batch->node)->rank - operand_type(batch->ir, batch->node, 0)->rank;
    TN_TRY(tn_batch_pad(batch, &batch->args[0].value, added));
    return batch_shape(batch);
}

/* chain, whose operands broadcast */

static tn_status batch_chain(tn_batch *batch)
{
    int32_t rank = result_type(batch->ir, batch->node)->rank;
    tn_value **values = (tn_value **)batch->args[0].values;
    for (int32_t i = 0; i < batch->args[0].count; i++)
        if (batch->mapped[i])
            TN_TRY(tn_batch_pad(batch, &values[i],
                                rank - operand_type(batch->ir, batch->node, i)->rank));
    return tn_batch_finish(batch);
}

/* The reductions, for which an empty list means every axis */

enum { X, AXIS, KEEPDIM };

static uint64_t reduced_axes(const tn_arg *axes, int32_t rank)
{
    uint64_t mask = axes->count == 0 ? UINT64_MAX : 0;
    for (int32_t i = 0; i < axes->count; i++)
        mask |= UINT64_C(1) << (uint32_t)base_axis_index(axes->ints[i], rank);
    return mask;
}

static tn_arg list_axes(uint64_t mask, int32_t rank, int64_t *room)
{
    int32_t count = 0;
    for (int32_t axis = 0; axis < rank; axis++)
        if (base_has_axis(mask, axis))
            room[count++] = axis;
    return tn_arg_ints(room, count);
}

/* A mean over the items is their sum over a count, which has to be known. */
static tn_status sum_for_mean(tn_split *split, const tn_view *x, uint64_t mask)
{
    split->op = split->ir->find_op(split->runtime, "base.sum");
    split->divisor = 1;
    for (int32_t axis = 0; axis < x->rank; axis++)
        if (base_has_axis(mask, axis))
            split->divisor *= (double)base_max(x->shape[axis], 0);
    return split->divisor > 0 ? TN_OK : TN_UNSUPPORTED;
}

static tn_status split_reduction(tn_split *split)
{
    const tn_view *x = operand_type(split->ir, split->node, X);
    tn_dtype dtype = result_type(split->ir, split->node)->dtype;
    uint64_t mask = reduced_axes(&split->args[AXIS], x->rank);
    split->args[AXIS] = list_axes(mask >> 1U, x->rank - 1, split->room);
    split->mapped[X] = true;
    if (!base_has_axis(mask, 0))
        return TN_OK;

    /* Partial results in half precision would lose what the kernel keeps in single. */
    bool is_mean = strcmp(split->op->name, "base.mean") == 0;
    if (dtype == TN_F16 || dtype == TN_BF16 || (is_mean && dtype != x->dtype))
        return TN_UNSUPPORTED;
    if (is_mean)
        TN_TRY(sum_for_mean(split, x, mask));
    split->reduction = split->op;
    split->keeps_axis = split->args[KEEPDIM].i;
    if (split->args[AXIS].count == 0) {
        split->op = dtype == x->dtype ? NULL : split->ir->find_op(split->runtime, "base.cast");
        split->args[AXIS] = tn_arg_dtype(dtype);
    }
    return TN_OK;
}

static tn_status batch_reduction(tn_batch *batch)
{
    int32_t rank = operand_type(batch->ir, batch->node, X)->rank;
    if (batch->args[AXIS].kind != TN_ARG_INTS)
        return TN_UNSUPPORTED;
    uint64_t mask = reduced_axes(&batch->args[AXIS], rank);
    if (rank == 0) {
        TN_TRY(tn_batch_pad(batch, &batch->args[X].value, ++rank));
        batch->args[KEEPDIM] = tn_arg_bool(false);
    }
    batch->args[AXIS] = list_axes(mask << 1U, rank + 1, batch->room);
    return tn_batch_finish(batch);
}

/* matmul */

enum { A, B, TRANSPOSE_A, TRANSPOSE_B };

static int32_t batch_rank(const tn_view *matrices)
{
    return (int32_t)base_max(matrices->rank - 2, 0);
}

/* Without a batch, each row of A stands alone. */
static tn_status split_matmul(tn_split *split)
{
    const tn_view *a = operand_type(split->ir, split->node, A);
    const tn_view *b = operand_type(split->ir, split->node, B);
    int32_t rank = (int32_t)base_max(batch_rank(a), batch_rank(b));
    if (rank == 0 && (a->rank < 2 || split->args[TRANSPOSE_A].i))
        return TN_UNSUPPORTED;
    split->mapped[A] = batch_rank(a) == rank;
    split->mapped[B] = rank > 0 && batch_rank(b) == rank;
    return TN_OK;
}

/* Takes from the result the axes of size 1 that were added to vectors. */
static tn_status drop_added_axes(tn_batch *batch, bool of_a, bool of_b, bool has_columns)
{
    const tn_view *type = batch->ir->value_type(batch->results[0]);
    int32_t rank = 0;
    for (int32_t axis = 0; axis < type->rank; axis++)
        if (!(of_a && axis == type->rank - 1 - has_columns) && !(of_b && axis == type->rank - 1))
            batch->room[rank++] = type->shape[axis];
    return tn_batch_apply(batch, "base.reshape", batch->results, tn_arg_ints(batch->room, rank));
}

/* Vectors that all meet one matrix are the rows of one product. */
static tn_status batch_matmul(tn_batch *batch)
{
    tn_arg *args = batch->args;
    const tn_view *types[] = {operand_type(batch->ir, batch->node, A),
                              operand_type(batch->ir, batch->node, B)};
    bool are_vectors[2];
    for (int32_t i = A; i <= B; i++) {
        are_vectors[i] = batch->mapped[i] && types[i]->rank == 1;
        args[TRANSPOSE_A + i].i &= types[i]->rank > 1;
    }
    if (are_vectors[A] && !batch->mapped[B] && types[B]->rank <= 2)
        return tn_batch_finish(batch);
    if (are_vectors[B] && !batch->mapped[A] && types[A]->rank <= 2) {
        tn_arg swapped[] = {args[B], args[A], tn_arg_bool(false),
                            tn_arg_bool(types[A]->rank == 2 && !args[TRANSPOSE_A].i)};
        memcpy(args, swapped, sizeof swapped);
        return tn_batch_finish(batch);
    }
    int32_t rank = (int32_t)base_max(batch_rank(types[A]), batch_rank(types[B]));
    for (int32_t i = A; i <= B; i++) {
        if (are_vectors[i])
            TN_TRY(tn_batch_apply(batch, "base.expand_dims", &args[i].value, tn_arg_int(1 + i)));
        if (batch->mapped[i])
            TN_TRY(tn_batch_pad(batch, &args[i].value, rank - batch_rank(types[i])));
    }
    TN_TRY(tn_batch_finish(batch));
    if (!are_vectors[A] && !are_vectors[B])
        return TN_OK;
    return drop_added_axes(batch, are_vectors[A], are_vectors[B],
                           types[B]->rank > 1 || are_vectors[B]);
}

/* take */

enum { INDICES = 1, TAKE_AXIS };

static int32_t taken_axis(const tn_arg *args, const tn_view *x)
{
    return args[TAKE_AXIS].kind == TN_ARG_NONE ? 0 : base_axis_index(args[TAKE_AXIS].i, x->rank);
}

static tn_status split_take(tn_split *split)
{
    int32_t axis = taken_axis(split->args, operand_type(split->ir, split->node, X));
    split->mapped[axis == 0 ? INDICES : X] = true;
    if (axis > 0)
        split->args[TAKE_AXIS].i = axis - 1;
    return TN_OK;
}

static tn_status add_range(tn_batch *batch, int64_t count, tn_value **out_value)
{
    const tn_ir *ir = batch->ir;
    tn_arg argument = tn_arg_int(count);
    tn_node *added;
    TN_TRY(ir->insert_like(batch->program, NULL, batch->node,
                           ir->find_op(batch->runtime, "base.arange"), &argument, 1, &added,
                           batch->error));
    *out_value = ir->node_result(added, 0);
    return TN_OK;
}

/* Makes the rows of all the items one first axis, and each item's indices those of its own rows.
 * Taking from a range first checks the indices, so that none can reach into another item. */
static tn_status pool_rows(tn_batch *batch)
{
    tn_arg *args = batch->args;
    const tn_view *x = batch->ir->value_type(args[X].value);
    int32_t index_rank = batch->ir->value_type(args[INDICES].value)->rank;
    if (known_count(x, 0) < 0)
        return TN_UNSUPPORTED;
    tn_value *rows;
    tn_value *starts;
    TN_TRY(add_range(batch, x->shape[1], &rows));
    TN_TRY(tn_batch_apply(batch, "base.take", &rows, args[INDICES]));
    TN_TRY(add_range(batch, x->shape[0], &starts));
    TN_TRY(tn_batch_apply(batch, "base.mul", &starts, tn_arg_int(x->shape[1])));
    TN_TRY(tn_batch_pad(batch, &starts, index_rank - 1));
    TN_TRY(tn_batch_apply(batch, "base.add", &rows, tn_arg_value(starts)));
    args[INDICES].value = rows;
    memcpy(batch->room, x->shape + 1, (size_t)(x->rank - 1) * sizeof *x->shape);
    batch->room[0] *= x->shape[0];
    return tn_batch_apply(batch, "base.reshape", &args[X].value,
                          tn_arg_ints(batch->room, x->rank - 1));
}

static tn_status batch_take(tn_batch *batch)
{
    tn_arg *args = batch->args;
    int32_t axis = taken_axis(args, operand_type(batch->ir, batch->node, X));
    if (!batch->mapped[X]) {
        TN_TRY(tn_batch_finish(batch));
        int32_t rank = batch->ir->value_type(batch->results[0])->rank;
        for (int32_t i = 0; i < rank; i++)
            batch->room[i] = i == 0 ? axis : i <= axis ? i - 1 : i;
        return axis == 0 ? TN_OK
                         : tn_batch_apply(batch, "base.transpose", batch->results,
                                          tn_arg_ints(batch->room, rank));
    }
    if (args[TAKE_AXIS].kind == TN_ARG_NONE) {
        const tn_view *x = batch->ir->value_type(args[X].value);
        TN_TRY(tn_batch_apply(batch, "base.reshape", &args[X].value,
                              tn_arg_ints((int64_t[]){x->shape[0], known_count(x, 1)}, 2)));
    }
    if (batch->mapped[INDICES])
        TN_TRY(axis == 0 ? pool_rows(batch) : TN_UNSUPPORTED);
    args[TAKE_AXIS] = tn_arg_int(batch->mapped[INDICES] ? 0 : axis + 1);
    return tn_batch_finish(batch);
}

/* scatter and update_slice, whose updates broadcast to a part of x */

enum { SCATTERED = 2, SCATTER_AXIS };
enum { INSERTED = 1, SLICED_AXES, DROPPED_AXES = 6 };

/* Gives x an axis of items if it lacks one, and lines up that of the updates with it. */
static tn_status batch_update(tn_batch *batch, int32_t updates, int32_t part_rank)
{
    const tn_view *x = operand_type(batch->ir, batch->node, X);
    if (!batch->mapped[X]) {
        if (known_count(x, 0) < 0)
            return TN_UNSUPPORTED;
        batch->room[0] = batch->extent;
        memcpy(batch->room + 1, x->shape, (size_t)x->rank * sizeof *x->shape);
        TN_TRY(tn_batch_apply(batch, "base.broadcast_to", &batch->args[X].value,
                              tn_arg_ints(batch->room, x->rank + 1)));
    }
    int32_t missing = part_rank - operand_type(batch->ir, batch->node, updates)->rank;
    return tn_batch_pad(batch, &batch->args[updates].value, batch->mapped[updates] ? missing : 0);
}

static int32_t scattered_rank(const tn_ir *ir, const tn_node *node)
{
    return operand_type(ir, node, X)->rank - 1 + operand_type(ir, node, INDICES)->rank;
}

static tn_status split_scatter(tn_split *split)
{
    tn_arg *axis = &split->args[SCATTER_AXIS];
    axis->i = base_axis_index(axis->i, operand_type(split->ir, split->node, X)->rank) - 1;
    split->mapped[X] = true;
    split->mapped[SCATTERED] = operand_type(split->ir, split->node, SCATTERED)->rank ==
                               scattered_rank(split->ir, split->node);
    return axis->i < 0 ? TN_UNSUPPORTED : TN_OK;
}

static tn_status batch_scatter(tn_batch *batch)
{
    tn_arg *axis = &batch->args[SCATTER_AXIS];
    axis->i = base_axis_index(axis->i, operand_type(batch->ir, batch->node, X)->rank);
    if (batch->mapped[INDICES] && axis->i > 0)
        return TN_UNSUPPORTED;
    TN_TRY(batch_update(batch, SCATTERED, scattered_rank(batch->ir, batch->node)));
    if (!batch->mapped[INDICES]) {
        axis->i++;
        return tn_batch_finish(batch);
    }
    const tn_view *x = batch->ir->value_type(batch->args[X].value);
    TN_TRY(pool_rows(batch));
    TN_TRY(tn_batch_finish(batch));
    return tn_batch_apply(batch, "base.reshape", batch->results, tn_arg_ints(x->shape, x->rank));
}

/* Adds `change` to each axis of the slice. False if one then has no place. */
static bool shift_slice(tn_arg *args, int32_t rank, int32_t change, int64_t *room)
{
    tn_arg *lists[] = {&args[SLICED_AXES], &args[DROPPED_AXES]};
    for (int32_t which = 0; which < 2; which++, room += TN_MAX_RANK) {
        for (int32_t i = 0; i < lists[which]->count; i++) {
            room[i] = base_axis_index(lists[which]->ints[i], rank) + change;
            if (room[i] < 0)
                return false;
        }
        lists[which]->ints = room;
    }
    return true;
}

static tn_status split_update_slice(tn_split *split)
{
    int32_t rank = operand_type(split->ir, split->node, X)->rank;
    split->mapped[X] = true;
    split->mapped[INSERTED] = operand_type(split->ir, split->node, INSERTED)->rank ==
                              rank - split->args[DROPPED_AXES].count;
    return rank > 0 && shift_slice(split->args, rank, -1, split->room) ? TN_OK : TN_UNSUPPORTED;
}

static tn_status batch_update_slice(tn_batch *batch)
{
    int32_t rank = operand_type(batch->ir, batch->node, X)->rank;
    for (int32_t i = INSERTED + 1; batch->ir->node_value(batch->node, i); i++)
        if (batch->mapped[i])
            return TN_UNSUPPORTED;
    TN_TRY(batch_update(batch, INSERTED, rank - batch->args[DROPPED_AXES].count));
    shift_slice(batch->args, rank, 1, batch->room);
    return tn_batch_finish(batch);
}

#define AXES(...)                                                                                  \
    {                                                                                              \
        sizeof(tn_axes), __VA_ARGS__                                                               \
    }
#define REDUCTION .split = split_reduction, .batch = batch_reduction

void base_add_axes(tn_registrar *registrar)
{
    static const struct {
        const char *op;
        tn_axes axes;
    } all[] = {
        {"base.argmax", AXES(.along = "axis")},
        {"base.argmin", AXES(.along = "axis")},
        {"base.argsort", AXES(.along = "axis")},
        {"base.broadcast_to", AXES(.batch = batch_broadcast_to)},
        {"base.chain", AXES(.batch = batch_chain)},
        {"base.concat", AXES(.along = "axis")},
        {"base.cumprod", AXES(.along = "axis")},
        {"base.cumsum", AXES(.along = "axis")},
        {"base.diagonal", AXES(.along = "axis1 axis2")},
        {"base.expand_dims", AXES(.along = "axis")},
        {"base.logsumexp", AXES(.flags = TN_AXES_COMBINES, REDUCTION)},
        {"base.matmul", AXES(.split = split_matmul, .batch = batch_matmul)},
        {"base.max", AXES(.flags = TN_AXES_COMBINES, REDUCTION)},
        {"base.mean", AXES(REDUCTION)},
        {"base.min", AXES(.flags = TN_AXES_COMBINES, REDUCTION)},
        {"base.prod", AXES(.flags = TN_AXES_COMBINES, REDUCTION)},
        {"base.reshape", AXES(.split = split_reshape, .batch = batch_shape)},
        {"base.scatter", AXES(.split = split_scatter, .batch = batch_scatter)},
        {"base.slice", AXES(.along = "axes drop_axes")},
        {"base.sort", AXES(.along = "axis")},
        {"base.stack", AXES(.along = "axis")},
        {"base.sum", AXES(.flags = TN_AXES_COMBINES, REDUCTION)},
        {"base.take", AXES(.flags = TN_AXES_PICKS, .split = split_take, .batch = batch_take)},
        {"base.take_along_axis", AXES(.along = "axis")},
        {"base.transpose", AXES(.split = split_transpose, .batch = batch_transpose)},
        {"base.update_slice", AXES(.split = split_update_slice, .batch = batch_update_slice)},
    };
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        TN_ADD_AXES(registrar, all[i].op, &all[i].axes);
}
