/* An engine whose every primitive queues work on the whole batch, so that a recipe runs once. */
#include "vendor.h"

#include "elements.h"
#include "libraries.h"

#include <limits.h>
#include <tenon/cuda.cuh>
#include <tenon/extern.h>

typedef struct run run;

/* What the `data` of a recipe's matrix points to. */
typedef struct stack {
    run *owner;
    la_array array;
    bool is_scratch;
} stack;

struct run {
    la_job *job;
    la_handles *handles;
    la_array info; /* Of each distinct matrix. */
    int32_t stack_count;
    stack stacks[LA_ITEM + LA_MAX_SCRATCH + 1];
};

static run *run_of(const la_matrix *matrix)
{
    return ((stack *)matrix->data)->owner;
}

static la_array array_of(const la_matrix *matrix)
{
    if (!matrix)
        return (la_array){0};
    la_array array = ((stack *)matrix->data)->array;
    void *data = array.first.data;
    array.first = *matrix;
    array.first.data = data;
    return array;
}

/* The items in which `array` differs. */
static la_extent extent_of(const la_job *job, const la_array *array)
{
    la_extent extent = job->extent;
    for (int32_t axis = 0; axis < extent.axis_count; axis++) {
        if (array->strides[axis] == 0) {
            extent.count /= extent.lengths[axis];
            extent.lengths[axis] = 1;
        }
    }
    return extent;
}

/* Sets the strides of a dense batch in which each `sharers` consecutive items are one. */
static void pack(const la_job *job, la_array *array, int64_t sharers)
{
    int64_t items = 1;
    for (int32_t axis = 0; axis < job->extent.axis_count; axis++) {
        array->strides[axis] = items / sharers * array->first.rows * array->first.columns;
        items *= job->extent.lengths[axis];
    }
}

static void queue_step(la_job *job, la_step step)
{
    step.dtype = step.dtype ? step.dtype : job->dtype;
    step.extent = extent_of(job, step.action == LA_GIVE_VERDICT ? &step.from : &step.to);
    if (job->status == TN_OK)
        la_job_check(job, la_queue_step(job->stream, &step));
}

static void apply(la_action action, const la_matrix *to, double alpha, const la_matrix *from,
                  const la_matrix *other)
{
    queue_step(run_of(to)->job, (la_step){action, .to = array_of(to), .from = array_of(from),
                                          .other = array_of(other), .alpha = alpha});
}

static void copy(const la_matrix *to, const la_matrix *from)
{
    apply(LA_COPY, to, 0, from, NULL);
}

static void mirror(const la_matrix *matrix)
{
    apply(LA_MIRROR, matrix, 0, NULL, NULL);
}

static void clear_upper(const la_matrix *matrix, bool diagonal)
{
    apply(diagonal ? LA_CLEAR_WITH_PIVOT : LA_CLEAR_UPPER, matrix, 0, NULL, NULL);
}

static void add(const la_matrix *to, double alpha, const la_matrix *from)
{
    apply(LA_ADD, to, alpha, from, NULL);
}

static void scale(const la_matrix *to, double alpha, const la_matrix *weight, const la_matrix *from)
{
    apply(LA_SCALE, to, alpha, from, weight);
}

static void drop_columns(const la_matrix *matrix, const la_matrix *weights)
{
    apply(LA_DROP_COLUMNS, matrix, 0, NULL, weights);
}

static void add_up(const la_matrix *to, const la_matrix *from)
{
    apply(LA_ADD_UP, to, 0, from, NULL);
}

/* Scratch that is about to be computed from the matrix alone needs one item for each matrix. */
static void share(const la_matrix *scratch)
{
    stack *items = scratch->data;
    if (items->is_scratch)
        pack(items->owner->job, &items->array, items->owner->job->sharers);
}

static void log_determinant(const la_matrix *to, const la_matrix *l)
{
    share(to);
    apply(LA_LOG_DETERMINANT, to, 0, l, NULL);
}

static void log_density(const la_matrix *to, const la_matrix *determinant,
                        const la_matrix *whitened)
{
    apply(LA_LOG_DENSITY, to, 0, whitened, determinant);
}

static void mend_density(const la_matrix *to, const la_matrix *x, const la_matrix *mean)
{
    apply(LA_MEND_DENSITY, to, 0, x, mean);
}

/* cuSOLVER's `info` need not tell of a pivot that is NaN or infinite. */
static void factor(la_worker *worker, const la_matrix *a, const la_matrix *l)
{
    (void)worker;
    run *work = run_of(l);
    la_array factors = array_of(l);
    la_extent extent = extent_of(work->job, &factors);
    apply(LA_COPY_LOWER, l, 0, a, NULL);
    la_potrf(work->job, work->handles, &extent, &factors, work->info.first.data);
    queue_step(work->job, (la_step){LA_FIND_BAD_PIVOT, .to = work->info, .from = factors});
}

/* An upper factor arrives as L = U^T, so that the matrix is conj(L) L^T. */
static void solve(la_worker *worker, const la_matrix *l, la_sweep sweep, const la_matrix *b,
                  const la_matrix *x)
{
    run *work = run_of(x);
    la_array triangles = array_of(l);
    la_array solutions = array_of(x);
    la_extent extent = extent_of(work->job, &solutions);
    bool both = (sweep & LA_BOTH) == LA_BOTH;
    if (x->data != b->data)
        copy(x, b);
    if (sweep & LA_FORWARD)
        la_trsm(work->job, work->handles, &extent, &triangles, false, both && worker->upper,
                &solutions);
    if (sweep & LA_BACKWARD)
        la_trsm(work->job, work->handles, &extent, &triangles, true, both && !worker->upper,
                &solutions);

    /* Only a caller's own triangle can have a subnormal pivot, since a factor's are square roots.
     */
    la_matrix triangle = sweep & LA_BACKWARD ? la_transposed(l) : *l;
    if (!both && !worker->unit_diagonal && x->data != b->data)
        apply(sweep & LA_BACKWARD ? LA_REDO_BACKWARD : LA_REDO_FORWARD, x, 0, b, &triangle);
}

static void invert(la_worker *worker, const la_matrix *l, const la_matrix *inverse)
{
    share(inverse);
    apply(LA_SET_IDENTITY, inverse, 0, NULL, NULL);
    solve(worker, l, LA_BOTH, inverse, inverse);
    mirror(inverse);
}

static void multiply(la_worker *worker, const la_product *product)
{
    (void)worker;
    run *work = run_of(product->to);
    la_array to = array_of(product->to);
    la_array a = array_of(product->a);
    la_array b = array_of(product->b);
    if (product->from && product->from->data != product->to->data)
        copy(product->to, product->from);
    la_gemm(work->job, work->handles, &work->job->extent, product->alpha, &a, &b,
            product->from ? 1 : 0, &to);
}

static const la_engine engine = {
    .factor = factor,
    .solve = solve,
    .invert = invert,
    .multiply = multiply,
    .copy = copy,
    .mirror = mirror,
    .clear_upper = clear_upper,
    .add = add,
    .scale = scale,
    .log_determinant = log_determinant,
    .log_density = log_density,
    .mend_density = mend_density,
    .drop_columns = drop_columns,
    .add_up = add_up,
};

static la_matrix add_stack(run *work, la_array array, bool is_scratch)
{
    stack *items = &work->stacks[work->stack_count++];
    *items = (stack){work, array, is_scratch};
    array.first.data = items;
    return array.first;
}

static la_array allocate(la_job *job, int64_t rows, int64_t columns, int64_t sharers,
                         int64_t element_bytes)
{
    int64_t bytes;
    if (__builtin_mul_overflow(job->extent.count / sharers, rows * columns * element_bytes, &bytes))
        bytes = INT64_MAX;
    la_array array = {.first = {la_job_workspace(job, bytes), rows, columns, columns, 1}};
    pack(job, &array, sharers);
    return array;
}

static void set_up(run *work, la_worker *worker)
{
    la_job *job = work->job;
    const la_batch *batch = &job->batch;
    int64_t element_bytes = tn_dtype_size(job->dtype);
    for (int32_t index = 0; index < LA_MAX_INPUTS; index++)
        worker->in[index] = add_stack(work, job->arrays[index], false);
    for (int32_t index = 0; index < LA_MAX_OUTPUTS; index++)
        worker->out[index] = add_stack(work, job->arrays[LA_FIRST_OUTPUT + index], false);
    for (int32_t index = 0; index < LA_MAX_SCRATCH; index++) {
        la_role role = batch->recipe->scratch[index];
        int64_t rows = role == LA_NUMBER ? 1 : batch->n;
        int64_t columns = role == LA_COLUMNS ? batch->k : rows;
        if (role != LA_ABSENT)
            worker->scratch[index] =
                add_stack(work, allocate(job, rows, columns, 1, element_bytes), true);
    }

    if (batch->recipe->returns_factor)
        worker->factor = worker->out[0];
    else if (batch->recipe->factors)
        worker->factor =
            add_stack(work, allocate(job, batch->n, batch->n, job->sharers, element_bytes), true);
    work->info = la_returns_info(batch) ? job->arrays[LA_FIRST_OUTPUT + 1]
                                        : allocate(job, 1, 1, job->sharers, sizeof(int32_t));
}

static void find_zeros(run *work)
{
    la_job *job = work->job;
    size_t bytes = (size_t)(job->extent.count / job->sharers) * sizeof(int32_t);
    la_job_check(job, cudaMemsetAsync(work->info.first.data, 0, bytes, job->stream));
    if (!job->batch.unit_diagonal)
        queue_step(job, (la_step){LA_FIND_ZERO, .to = work->info,
                                  .from = job->arrays[job->batch.recipe->matrix]});
}

static void finish(run *work)
{
    la_job *job = work->job;
    la_action action = job->batch.recipe->returns_factor ? LA_FINISH_FACTOR : LA_SPOIL;
    for (int32_t index = 0; index < job->call->output_count; index++)
        if (job->batch.recipe->outputs[index] != LA_INFO)
            queue_step(job,
                       (la_step){action, job->call->outputs[index].dtype,
                                 .to = job->arrays[LA_FIRST_OUTPUT + index], .other = work->info});
    if (job->verdict)
        queue_step(job, (la_step){LA_GIVE_VERDICT, .to.first.data = job->verdict,
                                  .from = work->info, .other = job->arrays[LA_ITEM]});
}

/* An item whose cotangent is zero has zero gradients, even if it failed. */
static void clear_unused(la_job *job)
{
    const la_recipe *recipe = job->batch.recipe;
    int32_t last = job->call->input_count - 1;
    la_array used = allocate(job, 1, 1, 1, sizeof(int32_t));
    size_t bytes = (size_t)job->extent.count * sizeof(int32_t);
    if (job->status == TN_OK)
        la_job_check(job, cudaMemsetAsync(used.first.data, 0, bytes, job->stream));
    la_action find = recipe->inputs[last] == LA_TRIANGLE ? LA_FIND_LOWER_USE : LA_FIND_USE;
    queue_step(job, (la_step){find, .to = used, .from = job->arrays[last]});
    for (int32_t index = 0; index < job->call->output_count; index++) {
        la_array result = job->arrays[LA_FIRST_OUTPUT + index];
        if (recipe->sums_points && recipe->outputs[index] == LA_COLUMNS)
            queue_step(job, (la_step){LA_DROP_COLUMNS, .to = result, .other = job->arrays[last]});
        else
            queue_step(job, (la_step){LA_CLEAR_UNUSED, .to = result, .other = used});
    }
}

static void queue_recipe(la_job *job, void *handles)
{
    const la_batch *batch = &job->batch;
    run work = {.job = job, .handles = handles};
    la_worker worker = {.engine = &engine,
                        .upper = batch->upper,
                        .transposed = batch->transposed,
                        .unit_diagonal = batch->unit_diagonal,
                        .new_matrix = true};
    set_up(&work, &worker);
    if (job->status != TN_OK)
        return;
    if (!batch->recipe->factors)
        find_zeros(&work);
    batch->recipe->run(&worker);
    finish(&work);
    if (batch->recipe->is_gradient)
        clear_unused(job);
}

static tn_status la_call_libraries(tn_call *call, void *handles, void *stream, int64_t items)
{
    (void)items; /* Asking for them makes this one call for the whole batch. */
    for (int32_t index = 0; index < call->op->dim_count; index++)
        if (call->dims[index] > INT_MAX)
            return tn_fail(call, TN_UNSUPPORTED, "'%s' is %lld, which is too large for cuBLAS",
                           call->op->dims[index]->name, (long long)call->dims[index]);
    return la_job_run(call, stream, call->data, queue_recipe, handles);
}

void la_add_vendor_kernels(tn_registrar *registrar)
{
    for (const la_recipe *recipe = la_recipes; recipe->op; recipe++)
        TN_ADD_EXTERN(registrar, tn_status, la_call_libraries, (tn_call *, void *, void *, int64_t),
                      .op = recipe->op, .call = "la_call_libraries(call, state, stream, batch)",
                      .name = "cusolver", .device = "cuda", .flags = TN_KERNEL_STRIDED_BATCH,
                      .data = (void *)recipe, .open = la_handles_open,
                      .close = tn_cuda_state_return);
}
