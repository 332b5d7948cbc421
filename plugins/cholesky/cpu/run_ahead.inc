/* What a run asks memory for before it needs it. */

/* Only lanes have a use for it. */
static void find_residence(batch *work)
{
    const la_schedule *schedule = work->schedule;
    if (schedule->matrix_bytes < LA_PROBED_BYTES || schedule->prototype.engine->lanes == 1)
        return;
    int32_t input = schedule->problem.recipe->matrix;
    int32_t output = LA_FIRST_OUTPUT + input;
    group middle;
    middle.offsets[input] = schedule->run.length / 2 * schedule->run.strides[input];
    middle.offsets[output] = schedule->run.length / 2 * schedule->run.strides[output];
    work->residence =
        la_find_residence(address(work, &middle, input),
                          schedule->writing == LA_CACHED ? NULL : address(work, &middle, output),
                          schedule->matrix_bytes);
    if (work->residence == LA_ALL_COLD)
        work->writing = schedule->writing;
}

/* Of a group's items in a track, if they lie side by side; otherwise 0. */
static int64_t dense_bytes(const la_schedule *schedule, int32_t track, int64_t count)
{
    const la_operand *operand = &schedule->batch.operands[track];
    int64_t size = operand->item.rows * operand->item.columns;
    return schedule->run.strides[track] == size ? count * size * operand->scalar_bytes : 0;
}

static void prefetch_range(const char *first, int64_t bytes)
{
    for (int64_t offset = 0; offset < bytes; offset += LA_CACHE_LINE)
        __builtin_prefetch(first + offset);
    __asm__ volatile(""); /* GCC drops a call of a function that only prefetches. */
}

/* Memory is much quicker to give a group in order than in the order that lanes read it. */
static void fetch_first_group(const batch *work, const char *first, const la_worker *worker)
{
    int64_t bytes =
        dense_bytes(work->schedule, work->schedule->problem.recipe->matrix, worker->engine->lanes);
    prefetch_range(first, bytes > 0 ? bytes + LA_LEAD_BYTES : 0);
}

/* The columns of the group after the next. They are too few to need a pace. */
static void fetch_columns(const batch *work, const group *items)
{
    for (int32_t track = 0; track < LA_ITEM; track++) {
        if (work->schedule->batch.operands[track].role != LA_COLUMNS)
            continue;
        int64_t bytes = dense_bytes(work->schedule, track, items->count);
        prefetch_range(address(work, items, track) + 2 * bytes, la_min(bytes, LA_LEAD_BYTES));
    }
}

/* Points the engine at the matrices to come, if they lie side by side. Asking no sooner than need
 * be keeps them from pushing the matrices at hand out of the cache: lanes store their results last,
 * and a factorization in strips goes through both matrices in order. */
static void look_ahead(const batch *work, const group *items, la_worker *worker)
{
    const la_schedule *schedule = work->schedule;
    const la_recipe *recipe = schedule->problem.recipe;
    int32_t input = recipe->matrix;
    int32_t output = LA_FIRST_OUTPUT + input;
    int64_t size = schedule->problem.n * schedule->problem.n;
    uint64_t bytes = size * schedule->batch.operands[input].scalar_bytes * items->count;
    la_lookahead *ahead = &worker->lookahead;
    uint64_t last_work = ahead->work;
    ahead->active = false;
    ahead->offset = ahead->work = ahead->pace = 0;
    if (items->following == 0 || worker->spreads || schedule->run.strides[input] != size)
        return;

    bool has_lanes = worker->engine->lanes > 1;
    uint64_t lead = recipe->returns_factor && !has_lanes ? bytes / 2 : bytes;
    ahead->active = true;
    ahead->input = address(work, items, input) + lead + LA_LEAD_BYTES;
    if (work->writing != LA_CACHED) {
        ahead->output = NULL;
    } else if (schedule->run.strides[output] == size) {
        ahead->output = address(work, items, output) + (has_lanes ? 0 : lead);
    } else {
        bytes /= 2;
        ahead->output = ahead->input + bytes;
    }
    enum { USUAL_PACE = 32 * LA_PACE_UNIT };
    ahead->pace = last_work > 0 ? bytes * LA_PACE_UNIT / last_work : has_lanes ? USUAL_PACE : 0;
}
