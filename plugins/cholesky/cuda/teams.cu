/* Gives each team its slabs, and moves their operands and results. */
#include "team.cuh"

namespace
{

constexpr int WIDEST_PANEL = 16;
constexpr int PLAIN_SHARED_BYTES = 48 * 1024;

/* The part of a matrix's columns that a team has in hand. */
struct Slab {
    int64_t first_item;
    int64_t begin;
    int64_t end;
    int32_t info;
    double log_determinant;
};

struct Column {
    int64_t item;
    int64_t index;
};

__device__ Column locate(const la_task &task, const Slab &slab, int64_t column)
{
    int64_t sharer = task.sharers > 1 ? column / task.k : 0;
    return {slab.first_item + sharer, column - sharer * task.k};
}

template <typename T>
__device__ T *element(const la_task &task, const la_array &array, Column column, int64_t row)
{
    const la_matrix &first = array.first;
    return static_cast<T *>(first.data) +
           (la_offset(&task.extent, &array, column.item) + row * first.row_stride +
            column.index * first.column_stride);
}

template <typename T> __device__ T right_hand_side(const la_task &task, Column column, int row)
{
    if (task.goal == LA_GOAL_INVERSE)
        return static_cast<T>(row == column.index);
    T value = *element<T>(task, task.b, column, row);
    return task.goal == LA_GOAL_LOG_DENSITY ? value - *element<T>(task, task.mean, column, row)
                                            : value;
}

template <typename T>
__device__ void put(const la_task &task, const Slab &slab, Column column, int64_t row, T value)
{
    *element<T>(task, task.out, column, row) = slab.info != 0 ? static_cast<T>(NAN) : value;
}

/* An inverse is made exactly symmetric from its lower triangle. */
template <typename T>
__device__ void put_solution(const la_task &task, const Slab &slab, Column column, int row, T value)
{
    if (task.goal == LA_GOAL_SOLUTION || row >= column.index)
        put(task, slab, column, row, value);
    if (task.goal == LA_GOAL_INVERSE && row > column.index)
        put(task, slab, Column{column.item, row}, column.index, value);
}

/* Whitening turns an infinite distance into NaN. Only a NaN in the point or the mean is one. */
template <typename T>
__device__ void put_density(const la_task &task, const Slab &slab, Column column, T density)
{
    bool is_far = isnan(density);
#pragma unroll 1
    for (int row = 0; is_far && row < task.n; row++)
        is_far = !isnan(right_hand_side<T>(task, column, row));
    put(task, slab, column, 0, is_far ? static_cast<T>(-INFINITY) : density);
}

/* Teams that share a warp must take the same number of steps, so a short slab idles at its end. */
template <typename T, int COUNT, typename Members>
__device__ void solve_slab(const la_task &task, const Slab &slab, Members &team)
{
    int row = team.row;
    for (int64_t start = slab.begin; start < slab.begin + task.slab_columns; start += COUNT) {
        T x[COUNT];
#pragma unroll
        for (int c = 0; c < COUNT; c++)
            x[c] = row < task.n && start + c < slab.end
                       ? right_hand_side<T>(task, locate(task, slab, start + c), row)
                       : 0;
        T squares = 0;
#pragma unroll 1
        for (int backward = !task.forward; backward <= task.backward; backward++)
            squares = team.sweep(x, backward, task.unit_diagonal);

        if (task.goal == LA_GOAL_LOG_DENSITY) {
            double sum = squares + slab.log_determinant + task.n * LA_LOG_TWO_PI;
            if (row < COUNT && start + row < slab.end)
                put_density(task, slab, locate(task, slab, start + row),
                            static_cast<T>(-0.5 * sum));
            continue;
        }
#pragma unroll
        for (int c = 0; c < COUNT; c++)
            if (row < task.n && start + c < slab.end)
                put_solution(task, slab, locate(task, slab, start + c), row, x[c]);
    }
}

__device__ void report(const la_task &task, const Slab &slab)
{
    int64_t item = la_offset(&task.extent, &task.item, slab.first_item);
    if (task.info)
        task.info[item] = slab.info;
    if (task.verdict && slab.info != 0)
        atomicMin(task.verdict, la_verdict_of(item, slab.info));
}

/* A team with no slab of its own keeps its warp company on the last, and writes nothing. */
template <typename T, typename Members>
__device__ void do_slab(const la_task &task, Members &team, int64_t index)
{
    bool is_spare = index >= task.slab_count;
    index = is_spare ? task.slab_count - 1 : index;
    int64_t matrix = task.slabs > 1 ? index / task.slabs : index;
    Slab slab = {matrix * task.sharers, (index - matrix * task.slabs) * task.slab_columns, 0, 0, 0};
    int64_t left = task.sharers * task.k - slab.begin;
    if (!is_spare)
        slab.end = slab.begin + (left < task.slab_columns ? left : task.slab_columns);

    Column origin = {slab.first_item, 0};
    bool by_rows = task.matrix.first.column_stride == 1;
    team.load(element<T>(task, task.matrix, origin, 0), by_rows);
    if (task.factors)
        team.factor();
    else if (!task.unit_diagonal)
        team.find_zero();
    slab.info = team.board->failure == INT32_MAX ? 0 : team.board->failure;
    if (team.row == 0 && slab.begin == 0 && !is_spare)
        report(task, slab);

    if (task.goal == LA_GOAL_LOG_DETERMINANT || task.goal == LA_GOAL_LOG_DENSITY)
        slab.log_determinant = team.log_determinant();
    if (task.goal == LA_GOAL_FACTOR) {
        if (!is_spare)
            team.store(element<T>(task, task.out, origin, 0), by_rows, slab.info != 0);
    } else if (task.goal == LA_GOAL_LOG_DETERMINANT) {
#pragma unroll 1
        for (int64_t at = slab.begin + team.row; at < slab.end && team.row < LA_CHUNK;
             at += LA_CHUNK)
            put(task, slab, locate(task, slab, at), 0, static_cast<T>(slab.log_determinant));
    } else if (task.slab_columns == 1) {
        solve_slab<T, 1>(task, slab, team);
    } else {
        solve_slab<T, LA_CHUNK>(task, slab, team);
    }
    team.wait();
}

template <typename T, int WIDTH, la_home HOME>
__global__ void __launch_bounds__(HOME == LA_IN_WARP ? LA_WARP_BLOCK : LA_MOST_ROWS)
    run_teams(const __grid_constant__ la_task task)
{
    int thread = static_cast<int>(threadIdx.x);
    int teams = HOME == LA_IN_WARP ? LA_WARP_BLOCK / task.team_threads : 1;
    int own = HOME == LA_IN_WARP ? thread / task.team_threads : 0;

    Team<T, WIDTH, HOME> team = {task.n, thread - own * task.team_threads, NULL, NULL, NULL, 0};
    team.board = reinterpret_cast<Board<T> *>(tn_cuda_shared + own * task.team_bytes);
    team.numbers = reinterpret_cast<T *>(team.board + 1);
    team.triangle = HOME == LA_IN_WORKSPACE ? static_cast<T *>(task.workspace) +
                                                  int64_t{blockIdx.x} * task.triangle_elements
                                            : team.numbers + task.team_threads;
    for (int64_t first = int64_t{blockIdx.x} * teams; first < task.slab_count;
         first += int64_t{gridDim.x} * teams)
        do_slab<T>(task, team, first + own);
}

using Kernel = void (*)(la_task);

template <typename T> Kernel choose(const la_task &task)
{
    if (task.home == LA_IN_WORKSPACE)
        return run_teams<T, WIDEST_PANEL, LA_IN_WORKSPACE>;
    if (task.home == LA_IN_BLOCK)
        return run_teams<T, WIDEST_PANEL, LA_IN_BLOCK>;
    if (task.panel_width == WIDEST_PANEL)
        return run_teams<T, WIDEST_PANEL, LA_IN_WARP>;
    return task.panel_width == 8 ? run_teams<T, 8, LA_IN_WARP> : run_teams<T, 4, LA_IN_WARP>;
}

} // namespace

void la_teams_arrange(la_task *task, tn_dtype dtype, int32_t most_shared_bytes)
{
    int threads = LA_CHUNK;
    while (threads < task->n)
        threads += threads < TN_CUDA_WARP ? threads : TN_CUDA_WARP;
    int width = threads < WIDEST_PANEL ? threads : WIDEST_PANEL;
    int element_bytes = static_cast<int>(tn_dtype_size(dtype));
    int board_bytes = dtype == TN_F32 ? sizeof(Board<float>) : sizeof(Board<double>);
    task->team_threads = threads;
    task->panel_width = width;
    task->triangle_elements = panel_start((task->n + width - 1) / width, width,
                                          first_height_of(task->n, width, element_bytes));
    task->team_bytes = board_bytes + threads * element_bytes;

    /* An odd number of words, so that the teams of a warp start in different banks. */
    int with_triangle = (task->team_bytes + task->triangle_elements * element_bytes) | WORD_BYTES;
    task->home = LA_IN_WORKSPACE;
    if (with_triangle <= most_shared_bytes) {
        task->home = threads <= TN_CUDA_WARP ? LA_IN_WARP : LA_IN_BLOCK;
        task->team_bytes = with_triangle;
    }
}

cudaError_t la_teams_queue(void *stream, const la_task *task, tn_dtype dtype, int64_t blocks,
                           int32_t most_shared_bytes)
{
    Kernel kernel = dtype == TN_F32 ? choose<float>(*task) : choose<double>(*task);
    int threads = task->home == LA_IN_WARP ? LA_WARP_BLOCK : task->team_threads;
    tn_cuda_grid grid = {blocks, threads, threads / task->team_threads * task->team_bytes};
    cudaError_t error = cudaSuccess;
    if (grid.shared_bytes > PLAIN_SHARED_BYTES)
        error =
            cudaFuncSetAttribute(reinterpret_cast<const void *>(kernel),
                                 cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes);
    return error == cudaSuccess ? tn_cuda_launch(stream, grid, kernel, *task) : error;
}
