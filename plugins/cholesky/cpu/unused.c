#include "unused.h"

#include "schedule.h"

enum { GRAIN = 4096 };

typedef struct walk {
    const tn_call *call;
    la_batch batch;
    int32_t cotangent;
} walk;

static bool is_zero_at(const la_operand *operand, const void *data, int64_t index)
{
    if (operand->scalar_bytes == sizeof(float))
        return ((const float *)data)[index] == 0;
    return ((const double *)data)[index] == 0;
}

static bool is_zero(const la_operand *operand, const void *data, int64_t offset)
{
    const la_matrix *item = &operand->item;
    for (int64_t row = 0; row < item->rows; row++) {
        int64_t columns = operand->role == LA_TRIANGLE ? row + 1 : item->columns;
        for (int64_t column = 0; column < columns; column++)
            if (!is_zero_at(operand, data,
                            offset + row * item->row_stride + column * item->column_stride))
                return false;
    }
    return true;
}

/* Zeroes `count` scalars of a result, from scalar `first` on. */
static void clear(const walk *work, int32_t track, int64_t first, int64_t count)
{
    int64_t bytes = work->batch.operands[track].scalar_bytes;
    memset((char *)la_view_of(work->call, track)->data + first * bytes, 0, (size_t)(count * bytes));
}

static void clear_item(const walk *work, int64_t item)
{
    for (int32_t index = 0; index < work->call->output_count; index++) {
        const la_matrix *shape = &work->batch.operands[LA_FIRST_OUTPUT + index].item;
        int64_t size = shape->rows * shape->columns;
        clear(work, LA_FIRST_OUTPUT + index, item * size, size);
    }
}

static void clear_points(const walk *work, int64_t item, int64_t offset)
{
    const la_batch *batch = &work->batch;
    const void *weights = work->call->inputs[work->cotangent].data;
    for (int64_t point = 0; point < batch->k; point++) {
        if (!is_zero_at(&batch->operands[work->cotangent], weights, offset + point))
            continue;
        for (int32_t track = LA_FIRST_OUTPUT; track < LA_ITEM; track++)
            if (batch->operands[track].role == LA_COLUMNS)
                clear(work, track, (item * batch->k + point) * batch->n, batch->n);
    }
}

static int64_t cotangent_offset(const walk *work, int64_t item)
{
    const la_axis *axis = work->batch.axes;
    int64_t offset = 0;
    for (int32_t left = work->batch.axis_count; left > 1; left--, axis++) {
        offset += item % axis->length * axis->strides[work->cotangent];
        item /= axis->length;
    }
    return offset + item * axis->strides[work->cotangent];
}

static tn_status clear_unused(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const walk *work = data;
    const void *cotangents = work->call->inputs[work->cotangent].data;
    for (int64_t item = begin; item < end; item++) {
        int64_t offset = cotangent_offset(work, item);
        if (is_zero(&work->batch.operands[work->cotangent], cotangents, offset))
            clear_item(work, item);
        else if (work->batch.recipe->sums_points)
            clear_points(work, item, offset);
    }
    return TN_OK;
}

tn_status la_run_gradient(tn_call *call)
{
    tn_status status = la_schedule_run(call);
    walk work = {.call = call, .cotangent = call->input_count - 1};
    la_batch_describe(&work.batch, call, call->data);
    if (status != TN_OK || work.batch.hollow)
        return status;
    return tn_parallel_for(call, call->batch, GRAIN, clear_unused, &work);
}
