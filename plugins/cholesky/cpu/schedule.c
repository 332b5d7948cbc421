/* Makes the schedule for one set of shapes, strides and attributes. */
#include "schedule.h"

#include "residence.h"
#include "streaming.h"
#include "unused.h"

#include <stdlib.h>

/* From this order, a group of 64-byte vectors and its stage overflow the first-level cache. */
enum { MIN_BANDED_ORDER = 20 };

/* A run should fill the lanes, and better still, have one matrix for all of its items. */
static int64_t merit(const la_schedule *schedule, const la_axis *axis)
{
    enum { LONG_ENOUGH = 64 };
    bool shared = axis->strides[schedule->problem.recipe->matrix] == 0;
    return la_min(axis->length, LONG_ENOUGH) * (shared ? schedule->problem.n + 1 : 1);
}

/* Takes the best axis for the runs. Of the others, those that share a matrix move fastest, so
 * that a worker meets all the items of one matrix in a row. */
static void order_axes(la_schedule *schedule)
{
    la_axis *axes = schedule->batch.axes;
    int32_t matrix = schedule->problem.recipe->matrix;
    schedule->run = (la_axis){.length = 1};
    if (schedule->batch.axis_count == 0)
        return;

    int32_t best = 0;
    for (int32_t index = 1; index < schedule->batch.axis_count; index++)
        if (merit(schedule, &axes[index]) > merit(schedule, &axes[best]))
            best = index;
    schedule->run = axes[best];
    schedule->batch.axis_count--;
    memmove(&axes[best], &axes[best + 1],
            (size_t)(schedule->batch.axis_count - best) * sizeof *axes);

    for (int32_t index = 0, front = 0; index < schedule->batch.axis_count; index++) {
        if (axes[index].strides[matrix] != 0)
            continue;
        la_axis shared = axes[index];
        axes[index] = axes[front];
        axes[front++] = shared;
    }
}

static void size_groups(la_schedule *schedule, const tn_call *call)
{
    const la_problem *problem = &schedule->problem;
    la_worker *worker = &schedule->prototype;
    const la_engine *engine = worker->engine;
    schedule->tiny = engine->factor_tiny != NULL;
    worker->merged = engine->lanes == 1 && la_can_merge(problem) &&
                     schedule->run.strides[LA_FIRST_OUTPUT] <= INT32_MAX;
    if (engine->solve_vectors)
        schedule->vector_sweep = problem->recipe->sweeps == 2 ? LA_BOTH : la_one_sweep(worker);
    bool many = schedule->vector_sweep || worker->merged;
    schedule->group_size = schedule->tiny ? LA_TINY_GROUP : many ? LA_MAX_GROUP : engine->lanes;
    schedule->groups_per_run = la_pieces(problem->run_length, schedule->group_size);
    schedule->group_count = schedule->groups_per_run;
    for (int32_t index = 0; index < schedule->batch.axis_count; index++)
        schedule->group_count *= schedule->batch.axes[index].length;

    /* Moving an element costs about as much as eight multiplications. */
    double n = (double)problem->n;
    double item_work = n * (n + 8) * (double)problem->k + 64;
    if (!problem->shared || !problem->recipe->merges)
        item_work += n * n * (n / 6 + 8);
    double group_work = item_work * (double)la_min(schedule->group_size, problem->run_length);
    schedule->grain = (int64_t)(LA_TASK_WORK / group_work) + 1;

    /* A few large matrices leave threads idle, unless they all work on one at a time. */
    enum { LARGE_ORDER = 384 };
    int64_t threads = call->thread_count;
    int64_t rounds = la_pieces(schedule->group_count, threads);
    bool idle = 4 * schedule->group_count <= 3 * rounds * threads;
    worker->spreads = idle && (schedule->group_count == 1 || problem->n >= LARGE_ORDER);
    bool alone = worker->spreads || schedule->group_count <= schedule->grain;
    schedule->worker_count = alone ? 1 : call->thread_count;
}

static void *reserve(la_schedule *schedule, int64_t bytes)
{
    int64_t offset = schedule->worker_bytes;
    schedule->worker_bytes += la_round_up(bytes, LA_CACHE_LINE);
    return (void *)(uintptr_t)offset;
}

/* Rows that are a power of two apart would compete for a few sets of the cache. */
static la_matrix reserve_matrix(la_schedule *schedule, int64_t rows, int64_t columns, bool padded)
{
    int64_t element_bytes = schedule->prototype.engine->element_bytes;
    int64_t per_line = la_max(LA_CACHE_LINE / element_bytes, 1);
    int64_t stride =
        padded && columns > 8 ? (la_pieces(columns, per_line) | 1) * per_line : columns;
    return (la_matrix){reserve(schedule, rows * stride * element_bytes), rows, columns, stride, 1};
}

/* Where a recipe finds an operand: in the caller's memory, or interleaved in the worker's. */
static la_matrix place_operand(la_schedule *schedule, int32_t track)
{
    const la_operand *operand = &schedule->batch.operands[track];
    const la_worker *worker = &schedule->prototype;
    la_matrix matrix = operand->item;
    if (worker->merged && operand->role != LA_TRIANGLE)
        matrix.column_stride = schedule->run.strides[track];
    if (!worker->engine->load || operand->role == LA_ABSENT || operand->role == LA_INFO)
        return matrix;
    if (track == LA_FIRST_OUTPUT && schedule->problem.recipe->returns_factor)
        return worker->in[0];
    if (operand->role == LA_TRIANGLE && matrix.rows >= worker->engine->lanes) {
        la_matrix lines = reserve_matrix(schedule, matrix.rows, matrix.columns, true);
        return matrix.column_stride == 1 ? lines : la_transposed(&lines);
    }
    matrix.data = reserve_matrix(schedule, matrix.rows, matrix.columns, false).data;
    return matrix;
}

/* A matrix that is broadcast counts once. */
static int64_t matrix_bytes(const la_schedule *schedule)
{
    int32_t matrix = schedule->problem.recipe->matrix;
    int64_t bytes =
        schedule->problem.n * schedule->problem.n * tn_dtype_size(schedule->problem.dtype);
    if (!schedule->problem.shared)
        bytes *= schedule->run.length;
    for (int32_t index = 0; index < schedule->batch.axis_count; index++)
        if (schedule->batch.axes[index].strides[matrix] != 0)
            bytes *= schedule->batch.axes[index].length;
    return bytes;
}

/* A staged group is streamed while the next is computed, which hides it best, so long as the stage
 * stays in the first-level cache. */
static la_writing choose_writing(const la_schedule *schedule)
{
    const la_engine *engine = schedule->prototype.engine;
    int32_t track = LA_FIRST_OUTPUT + schedule->problem.recipe->matrix;
    la_role role = schedule->batch.operands[track].role;
    int64_t n = schedule->problem.n;
    if (!LA_CAN_STREAM || (role != LA_TRIANGLE && role != LA_SQUARE) || engine->lanes == 1 ||
        schedule->run.strides[track] != n * n || schedule->matrix_bytes < LA_PROBED_BYTES)
        return LA_CACHED;
    if (schedule->tiny)
        return LA_STREAMED;
    if (role == LA_TRIANGLE && engine->element_bytes == LA_CACHE_LINE &&
        (n >= MIN_BANDED_ORDER || n == 16))
        return LA_STREAMED;
    return n * n * tn_dtype_size(schedule->problem.dtype) >= LA_CACHE_LINE ? LA_STAGED : LA_CACHED;
}

static void lay_out_stage(la_schedule *schedule)
{
    int64_t line_bytes = schedule->problem.n * tn_dtype_size(schedule->problem.dtype);
    schedule->writing = choose_writing(schedule);
    if (schedule->writing == LA_CACHED || schedule->tiny)
        return;
    int64_t lane_bytes = schedule->writing == LA_STAGED ? schedule->problem.n * line_bytes
                                                        : la_band_pitch(line_bytes);
    schedule->stage_bytes = schedule->group_size * lane_bytes;
    schedule->prototype.stage = reserve(schedule, schedule->stage_bytes);
}

static void lay_out_worker(la_schedule *schedule, const tn_call *call)
{
    const la_recipe *recipe = schedule->problem.recipe;
    la_worker *worker = &schedule->prototype;
    const la_engine *engine = worker->engine;
    int64_t n = schedule->problem.n;
    int64_t k = worker->merged ? LA_MAX_GROUP : schedule->problem.k;

    reserve(schedule, sizeof *worker);
    for (int32_t index = 0; index < LA_MAX_INPUTS; index++)
        worker->in[index] = place_operand(schedule, index);
    for (int32_t index = 0; index < LA_MAX_OUTPUTS; index++)
        worker->out[index] = place_operand(schedule, LA_FIRST_OUTPUT + index);
    for (int32_t index = 0; index < LA_MAX_SCRATCH; index++) {
        la_role role = recipe->scratch[index];
        int64_t rows = role == LA_NUMBER ? 1 : n;
        if (role != LA_ABSENT)
            worker->scratch[index] =
                reserve_matrix(schedule, rows, role == LA_COLUMNS ? k : rows, true);
    }

    if (engine->lanes > 1)
        worker->factor = worker->in[recipe->matrix];
    else if (recipe->returns_factor)
        worker->factor = worker->out[0];
    else if (recipe->factors)
        worker->factor = reserve_matrix(schedule, n, n, true);

    if (engine->buffer_bytes)
        worker->buffer_bytes = la_round_up(engine->buffer_bytes(n), LA_CACHE_LINE);
    worker->buffer =
        reserve(schedule, worker->buffer_bytes * (worker->spreads ? call->thread_count : 1));
}

tn_status la_schedule_create(tn_call *call, la_choose_fn choose)
{
    la_schedule *schedule = calloc(1, sizeof *schedule);
    if (!schedule)
        return tn_fail(call, TN_OUT_OF_MEMORY, "out of memory");
    call->prepared = schedule;

    const la_recipe *recipe = call->data;
    la_batch *batch = &schedule->batch;
    la_batch_describe(batch, call, recipe);
    la_problem *problem = &schedule->problem;
    *problem = (la_problem){recipe, call->inputs[0].dtype, .n = batch->n, .k = batch->k};
    order_axes(schedule);
    problem->run_length = schedule->run.length;
    problem->shared = schedule->run.length > 1 && schedule->run.strides[recipe->matrix] == 0;

    la_worker *worker = &schedule->prototype;
    worker->engine = choose(problem);
    worker->upper = batch->upper;
    worker->transposed = batch->transposed;
    worker->unit_diagonal = batch->unit_diagonal;
    schedule->matrix_bytes = matrix_bytes(schedule);
    worker->clears_factor = recipe->returns_factor;
    size_groups(schedule, call);
    lay_out_worker(schedule, call);
    lay_out_stage(schedule);
    return TN_OK;
}

void la_add_kernel(tn_registrar *registrar, const la_recipe *recipe, tn_kernel_def *kernel)
{
    kernel->op = recipe->op;
    kernel->flags = TN_KERNEL_STRIDED_BATCH;
    kernel->data = (void *)recipe;
    kernel->run = recipe->is_gradient ? la_run_gradient : la_schedule_run;
    kernel->forget = free;
    registrar->host->add_kernel(registrar, kernel);
}
