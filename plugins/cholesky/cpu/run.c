/* Runs a schedule: hands each group to the recipe, and deals with the items that fail. */
#include "../ops.h"
#include "residence.h"
#include "schedule.h"
#include "streaming.h"

/* One call, as all its tasks see it. */
typedef struct batch {
    tn_call *call;
    const la_schedule *schedule;
    char *data[LA_ITEM];
    char *workers;
    la_residence residence;
    la_writing writing;
} batch;

/* The items that a worker has in hand. */
typedef struct group {
    int64_t offsets[LA_TRACKS];
    int64_t count;
    int64_t following; /* Items of the run after these. */
} group;

static char *address(const batch *work, const group *items, int32_t track)
{
    return work->data[track] +
           items->offsets[track] * work->schedule->batch.operands[track].scalar_bytes;
}

static la_items items_of(const batch *work, const group *items, int32_t track)
{
    const la_schedule *schedule = work->schedule;
    la_items operand = {schedule->batch.operands[track].item, schedule->run.strides[track],
                        items->count};
    operand.first.data = address(work, items, track);
    return operand;
}

static la_worker *worker_of(const batch *work, int32_t thread)
{
    return (la_worker *)(work->workers + thread * work->schedule->worker_bytes);
}

static void anchor(la_worker *worker, la_matrix *matrices, int32_t count)
{
    for (int32_t index = 0; index < count; index++)
        matrices[index].data = (char *)worker + (uintptr_t)matrices[index].data;
}

static void start_worker(const batch *work, int32_t thread)
{
    la_worker *worker = worker_of(work, thread);
    memcpy(worker, &work->schedule->prototype, offsetof(la_worker, info));
    anchor(worker, worker->in, LA_MAX_INPUTS);
    anchor(worker, worker->out, LA_MAX_OUTPUTS);
    anchor(worker, worker->scratch, LA_MAX_SCRATCH);
    anchor(worker, &worker->factor, 1);
    worker->buffer = (char *)worker + (uintptr_t)worker->buffer;
    worker->call = work->call;
    if (worker->stage)
        worker->stage = (char *)worker + (uintptr_t)worker->stage;
    worker->residence = work->residence;
    if (work->writing == LA_STAGED)
        memset(worker->stage, 0, (size_t)work->schedule->stage_bytes);
}

static void find_group(const la_schedule *schedule, int64_t index, group *items)
{
    int64_t rest = 0;
    if (index >= schedule->groups_per_run) {
        rest = index / schedule->groups_per_run;
        index %= schedule->groups_per_run;
    }
    int64_t start = index * schedule->group_size;
    for (int32_t track = 0; track < LA_TRACKS; track++)
        items->offsets[track] = start * schedule->run.strides[track];
    for (const la_axis *axis = schedule->batch.axes; rest > 0; rest /= axis->length, axis++)
        for (int32_t track = 0; track < LA_TRACKS; track++)
            items->offsets[track] += rest % axis->length * axis->strides[track];
    items->count = la_min(schedule->group_size, schedule->run.length - start);
    items->following = schedule->run.length - start - items->count;
}

static void next_in_run(const la_schedule *schedule, group *items)
{
    for (int32_t track = 0; track < LA_TRACKS; track++)
        items->offsets[track] += schedule->group_size * schedule->run.strides[track];
    items->count = la_min(schedule->group_size, items->following);
    items->following -= items->count;
}

#include "run_ahead.inc"

static void write_pending(la_worker *worker)
{
    la_pending_write(&worker->lookahead.pending, worker->lookahead.pending.bytes);
}

/* The stage keeps its zeros from one group to the next. */
static void store_through_stage(const batch *work, const la_items *to, const la_matrix *from,
                                bool lower, la_worker *worker)
{
    const la_engine *engine = worker->engine;
    la_items staged = *to;
    staged.first.data = worker->stage;
    write_pending(worker);
    engine->store(worker, &staged, from, lower, LA_STAGED);
    la_pending_start(&worker->lookahead.pending, to->first.data, worker->stage,
                     to->count * (work->schedule->stage_bytes / engine->lanes));
}

static void catch_up(const batch *work, la_worker *worker)
{
    if (work->writing == LA_CACHED)
        return;
    write_pending(worker);
    la_stream_fence();
}

static void run_interleaved(const batch *work, const group *items, la_worker *worker)
{
    const la_recipe *recipe = work->schedule->problem.recipe;
    if (work->residence != LA_IN_CACHE)
        fetch_columns(work, items);
    for (int32_t index = 0; index < work->call->input_count; index++) {
        if (index == recipe->matrix && !worker->new_matrix)
            continue;
        la_items from = items_of(work, items, index);
        worker->engine->load(worker, &worker->in[index], &from,
                             recipe->inputs[index] == LA_TRIANGLE);
    }
    recipe->run(worker);
    for (int32_t index = 0; index < work->call->output_count; index++) {
        if (recipe->outputs[index] == LA_INFO)
            continue;
        la_items to = items_of(work, items, LA_FIRST_OUTPUT + index);
        bool lower = recipe->outputs[index] == LA_TRIANGLE;
        la_writing writing = index == recipe->matrix ? work->writing : LA_CACHED;
        if (writing == LA_STAGED)
            store_through_stage(work, &to, &worker->out[index], lower, worker);
        else
            worker->engine->store(worker, &to, &worker->out[index], lower, writing);
    }
}

static void bind(const batch *work, const group *items, int32_t track, la_worker *worker)
{
    la_matrix *matrix =
        track < LA_FIRST_OUTPUT ? &worker->in[track] : &worker->out[track - LA_FIRST_OUTPUT];
    matrix->data = address(work, items, track);
    if (worker->merged && work->schedule->batch.operands[track].role != LA_TRIANGLE)
        matrix->columns = items->count;
}

static void run_in_place(const batch *work, const group *items, la_worker *worker)
{
    const la_recipe *recipe = work->schedule->problem.recipe;
    for (int32_t index = 0; index < work->call->input_count; index++)
        bind(work, items, index, worker);
    for (int32_t index = 0; index < work->call->output_count; index++)
        bind(work, items, LA_FIRST_OUTPUT + index, worker);
    if (worker->merged && recipe->scratch[0] == LA_COLUMNS)
        worker->scratch[0].columns = items->count;
    if (recipe->returns_factor)
        worker->factor.data = worker->out[0].data;
    recipe->run(worker);
}

static void run_tiny(const batch *work, const group *items, la_worker *worker)
{
    la_items a = items_of(work, items, 0);
    la_items l = items_of(work, items, LA_FIRST_OUTPUT);
    worker->failed = worker->engine->factor_tiny(&a, &l, worker->info, work->residence);
}

static void run_vectors(const batch *work, const group *items, la_worker *worker)
{
    la_items l = items_of(work, items, 0);
    la_items b = items_of(work, items, 1);
    la_items x = items_of(work, items, LA_FIRST_OUTPUT);
    worker->engine->solve_vectors(worker, &l, work->schedule->vector_sweep, &b, &x);
}

/* A number whose bits are all 1 is a NaN, in every dtype. */
static void spoil_item(const batch *work, const group *items, int64_t item)
{
    const la_schedule *schedule = work->schedule;
    for (int32_t track = LA_FIRST_OUTPUT; track < LA_ITEM; track++) {
        const la_operand *result = &schedule->batch.operands[track];
        if (result->role == LA_ABSENT || result->role == LA_INFO)
            continue;
        memset(address(work, items, track) +
                   item * schedule->run.strides[track] * result->scalar_bytes,
               0xFF, (size_t)(result->item.rows * result->item.columns * result->scalar_bytes));
    }
}

static void record_failures(const batch *work, const group *items, la_worker *worker)
{
    catch_up(work, worker);
    for (int64_t item = 0; item < items->count; item++) {
        int32_t info = worker->info[worker->merged ? 0 : item];
        if (info == 0)
            continue;
        spoil_item(work, items, item);
        int64_t index = items->offsets[LA_ITEM] + item * work->schedule->run.strides[LA_ITEM];
        if (worker->failure.info == 0 || index < worker->failure.item)
            worker->failure = (la_failure){index, info};
    }
}

static void store_info(const batch *work, const group *items, const la_worker *worker)
{
    int32_t *info = (int32_t *)address(work, items, LA_FIRST_OUTPUT + 1);
    int64_t stride = work->schedule->run.strides[LA_FIRST_OUTPUT + 1];
    for (int64_t item = 0; item < items->count; item++)
        info[item * stride] = worker->info[item];
}

static void run_group(const batch *work, const group *items, la_worker *worker)
{
    const la_schedule *schedule = work->schedule;
    const la_recipe *recipe = schedule->problem.recipe;
    const void *matrix = address(work, items, recipe->matrix);
    if (!worker->last_matrix && work->residence != LA_IN_CACHE)
        fetch_first_group(work, matrix, worker);
    worker->new_matrix = recipe->returns_factor || matrix != worker->last_matrix ||
                         items->count > worker->last_count;
    worker->last_matrix = matrix;
    worker->last_count = schedule->problem.shared ? LA_MAX_GROUP : items->count;
    if (worker->new_matrix) {
        memset(worker->info, 0, LA_MAX_LANES * sizeof worker->info[0]);
        worker->failed = false;
    }
    look_ahead(work, items, worker);

    if (schedule->tiny)
        run_tiny(work, items, worker);
    else if (schedule->vector_sweep)
        run_vectors(work, items, worker);
    else if (worker->engine->lanes > 1)
        run_interleaved(work, items, worker);
    else
        run_in_place(work, items, worker);

    if (worker->failed)
        record_failures(work, items, worker);
    if (la_returns_info(&schedule->batch))
        store_info(work, items, worker);
}

static tn_status run_groups(void *data, int64_t begin, int64_t end, int32_t thread)
{
    const batch *work = data;
    const la_schedule *schedule = work->schedule;
    la_worker *worker = worker_of(work, thread);
    group items = {.following = 0};
    for (int64_t index = begin; index < end && worker->status == TN_OK; index++) {
        if (items.following > 0)
            next_in_run(schedule, &items);
        else
            find_group(schedule, index, &items);
        run_group(work, &items, worker);
    }
    if (work->writing != LA_CACHED)
        la_stream_fence();
    return worker->status;
}

static tn_status run_alone(batch *work)
{
    const la_schedule *schedule = work->schedule;
    tn_status status = TN_OK;
    for (int64_t begin = 0; begin < schedule->group_count && status == TN_OK;) {
        int64_t end = la_min(begin + schedule->grain, schedule->group_count);
        status = run_groups(work, begin, end, 0);
        if (status == TN_OK && end < schedule->group_count)
            status = tn_poll(work->call);
        begin = end;
    }
    return status;
}

static tn_status report_failure(const batch *work)
{
    la_failure first = {0};
    for (int32_t thread = 0; thread < work->schedule->worker_count; thread++) {
        la_failure failure = worker_of(work, thread)->failure;
        if (failure.info != 0 && (first.info == 0 || failure.item < first.item))
            first = failure;
    }
    if (first.info == 0 || la_returns_info(&work->schedule->batch) ||
        (work->call->flags & TN_CALL_PREFERS_NAN))
        return TN_OK;
    if (work->schedule->problem.recipe->factors)
        return la_fail_indefinite(work->call, first.item, first.info);
    return la_fail_singular(work->call, first.item, first.info);
}

static tn_status clear_results(const tn_call *call)
{
    for (int32_t index = 0; index < call->output_count; index++) {
        const tn_view *result = &call->outputs[index];
        int64_t bytes = tn_view_count(result) * tn_dtype_size(result->dtype);
        if (bytes > 0)
            memset(result->data, 0, (size_t)bytes);
    }
    return TN_OK;
}

/* For one tiny group, making a worker would cost as much as the arithmetic. A failure is left for
 * the usual way to find again. */
static bool factor_without_worker(const tn_call *call, const la_schedule *schedule)
{
    int32_t info[LA_TINY_GROUP];
    int64_t count = schedule->run.length;
    la_items a = {schedule->batch.operands[0].item, schedule->run.strides[0], count};
    la_items l = {a.first, schedule->run.strides[LA_FIRST_OUTPUT], count};
    a.first.data = call->inputs[0].data;
    l.first.data = call->outputs[0].data;
    if (schedule->prototype.engine->factor_tiny(&a, &l, info, LA_IN_CACHE))
        return false;
    if (la_returns_info(&schedule->batch))
        memset(call->outputs[1].data, 0, (size_t)count * sizeof info[0]);
    return true;
}

tn_status la_schedule_run(tn_call *call)
{
    const la_schedule *schedule = call->prepared;
    if (schedule->batch.hollow)
        return clear_results(call);
    if (schedule->tiny && schedule->group_count == 1 && schedule->matrix_bytes < LA_PROBED_BYTES &&
        factor_without_worker(call, schedule))
        return TN_OK;

    batch work = {.call = call, .schedule = schedule};
    for (int32_t index = 0; index < call->input_count; index++)
        work.data[index] = call->inputs[index].data;
    for (int32_t index = 0; index < call->output_count; index++)
        work.data[LA_FIRST_OUTPUT + index] = call->outputs[index].data;
    find_residence(&work);
    work.workers = tn_workspace(call, schedule->worker_count * schedule->worker_bytes);
    if (!work.workers)
        return TN_OUT_OF_MEMORY;
    for (int32_t thread = 0; thread < schedule->worker_count; thread++)
        start_worker(&work, thread);

    tn_status status =
        schedule->worker_count == 1
            ? run_alone(&work)
            : tn_parallel_for(call, schedule->group_count, schedule->grain, run_groups, &work);
    for (int32_t thread = 0; thread < schedule->worker_count; thread++)
        catch_up(&work, worker_of(&work, thread));
    return status != TN_OK ? status : report_failure(&work);
}

typedef struct spread {
    const la_worker *worker;
    la_piece_fn run;
    const void *job;
} spread;

static tn_status run_pieces(void *data, int64_t begin, int64_t end, int32_t thread)
{
    const spread *work = data;
    work->run(work->job, begin, end, work->worker->buffer + thread * work->worker->buffer_bytes);
    return TN_OK;
}

void la_spread(la_worker *worker, int64_t count, int64_t work, la_piece_fn run, const void *job)
{
    if (worker->status != TN_OK)
        return;
    if (count * work <= 2 * LA_TASK_WORK) {
        run(job, 0, count, worker->buffer);
        return;
    }
    int64_t grain = la_pieces(LA_TASK_WORK, work);
    if (worker->spreads) {
        worker->status =
            tn_parallel_for(worker->call, count, grain, run_pieces, &(spread){worker, run, job});
        return;
    }
    for (int64_t begin = 0; begin < count && worker->status == TN_OK; begin += 16 * grain) {
        run(job, begin, la_min(begin + 16 * grain, count), worker->buffer);
        worker->status = tn_poll(worker->call);
    }
}
