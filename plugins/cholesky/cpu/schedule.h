/* A schedule: how one call's batch is cut into groups, and where each group's operands are.
 *
 * The batch is a set of runs along one of its axes. Each run is cut into groups, and a worker takes
 * one group at a time: an item, an item for each lane, or many items that share their matrix. */
#ifndef LA_SCHEDULE_H
#define LA_SCHEDULE_H

#include "../batch.h"

#include <tenon/plugin.h>

/** Multiplications that make it worth waking another thread. */
enum { LA_TASK_WORK = 400000 };

/** What the choice of an engine rests on. */
typedef struct la_problem {
    const la_recipe *recipe;
    tn_dtype dtype;
    int64_t n;
    int64_t k;          /**< Right-hand sides of an item; 0 for an op that has none. */
    int64_t run_length; /**< Items in a run. */
    bool shared;        /**< All the items of a run have the same matrix. */
} la_problem;

/** Whether a run's items can be the columns of one solve. */
static inline bool la_can_merge(const la_problem *problem)
{
    return problem->recipe->merges && problem->shared && problem->k == 1;
}

/** Whether the op is just a solve, for one right-hand side of each item. */
static inline bool la_solves_vectors(const la_problem *problem)
{
    return problem->recipe->sweeps > 0 && problem->k == 1;
}

typedef const la_engine *(*la_choose_fn)(const la_problem *problem);

typedef struct la_schedule {
    la_problem problem;
    bool tiny;             /**< The engine's `factor_tiny` does all the work. */
    la_sweep vector_sweep; /**< If not 0, its `solve_vectors` does. */
    int64_t group_size;    /**< In items. */
    la_writing writing; /**< In a cold batch, of the result that is shaped as the op's matrix is. */
    int64_t matrix_bytes; /**< Of that matrix, over a whole batch of them. */
    int64_t stage_bytes;
    int64_t groups_per_run;
    int64_t group_count;
    int64_t grain; /**< Groups in a task. */
    int32_t worker_count;
    /** Each worker starts as a copy of this. Until then, a matrix that lives in the worker's own
     * memory has an offset from the worker in place of its data, and any other has NULL. */
    la_worker prototype;
    int64_t worker_bytes;
    la_axis run;
    la_batch batch; /**< Its axes are those other than `run`; the first one moves fastest. */
} la_schedule;

/** For a kernel's `prepare`, whose `data` is a recipe: sets `call->prepared` to a schedule, which
 * `free` releases. */
tn_status la_schedule_create(tn_call *call, la_choose_fn choose);

/** The `run` of such a kernel. It does every item, even if some fail; their results are NaN. */
tn_status la_schedule_run(tn_call *call);

/** Registers a kernel for `recipe`. `kernel` has its name, dtype, priority and callbacks. */
void la_add_kernel(tn_registrar *registrar, const la_recipe *recipe, tn_kernel_def *kernel);

#endif
