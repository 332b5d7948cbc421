/* The kept axes are cut into blocks of results, and the reduced axes into leaves. One block and
 * one leaf make a tile of the input: a plane, which a loop reduces along whichever of its two
 * directions suits the memory. A tree then combines the leaves of each block. */
#include "reduce_axes.h"

#include <math.h>
#include <stdlib.h>

#include "base.h"
#include "map.h"
#include "space.h"

enum {
    TILE = 2048,        /* Elements in a tile that goes through a buffer. */
    ROW_LEAF = 1024,    /* Elements of a row that are combined in vector lanes, not by the tree. */
    COLUMN_LEAF = 32,   /* Likewise of a column, whose elements are combined one by one. */
    WIDE_LEAF = 8,      /* The same, when each row is a stream for the prefetcher to follow. */
    SHORT_AXIS = 8,     /* An axis shorter than this is not worth vectorising. */
    LONG_ROW = 4096,    /* Bytes of a row from which the widest vectors are the fastest. */
    ENOUGH_BLOCKS = 16, /* With fewer, threads share each block's tree... */
    MAX_BRANCHES = 64,  /* ...as up to this many branches. */
    POLLED_LEAVES = 32, /* A tree with more asks first whether the call is cancelled. */
    BLOCK_LEVELS = 2,   /* Whose rows are left to the block: its totals, shifts and remainders. */
};

enum { IN, OUT }; /* The operands of the index spaces. */

typedef struct reducing {
    tn_call *call;
    const base_loops *loops;
    base_reduction kind;
    tn_dtype dtype; /* Of the totals. */
    int64_t size;
    base_map_fn convert; /* From the input's dtype; NULL if that is the same. */
    base_pieces blocks;
    base_pieces leaves;
    bool by_rows; /* Whether a tile has a row for each result, or else a column. */
    int64_t branches;

    /* Each thread has three tiles, then two rows of totals for each level of the tree. */
    char *scratch;
    int64_t scratch_bytes;
    int64_t tile_bytes;
    int64_t row_bytes;
    char *branch_totals;
} reducing;

/* One pass over the elements of one block. */
typedef struct pass {
    const reducing *job;
    const base_reducer *reducer;
    const char *in;
    int64_t width;
    const void *shifts; /* If not NULL, one for each result: the pass reduces exp(x - shift). */
    bool drops_ones;    /* It leaves out those terms that are 1. */
} pass;

static base_plane dense_plane(const void *data, const base_plane *like)
{
    return (base_plane){data, like->rows, like->columns, like->columns, 1};
}

/* Returns the tile with dense rows in the totals' dtype, which is in `scratch` if it has to be. */
static base_plane load_tile(const pass *work, base_plane tile, char *scratch)
{
    const reducing *job = work->job;
    const base_loops *loops = job->loops;
    char *first = scratch;
    char *second = first + job->tile_bytes;
    char *third = second + job->tile_bytes;
    int64_t count = tile.rows * tile.columns;

    bool gaps = tile.rows > 1 && tile.row_stride != tile.columns;
    if ((tile.columns > 1 && tile.column_stride != 1) || (gaps && (job->convert || work->shifts))) {
        int64_t size = tn_dtype_size(job->call->inputs[0].dtype);
        loops->gather->by_size[size](first, tile.columns, &tile);
        tile = dense_plane(first, &tile);
    }
    if (job->convert) {
        base_apply(job->convert, count, second, tile.data);
        tile = dense_plane(second, &tile);
    }
    if (work->shifts) {
        int32_t slot = base_slot(job->dtype);
        char *spare = tile.data == first ? second : first;
        base_plane shifts = {work->shifts, tile.rows, tile.columns, job->by_rows, !job->by_rows};
        loops->gather->by_size[job->size](third, tile.columns, &shifts);
        loops->arithmetic->sub[slot](count, spare,
                                     (base_operand[]){{tile.data, DENSE}, {third, DENSE}});
        base_apply(loops->functions->exp[slot], count, third, spare);
        if (work->drops_ones)
            base_apply(loops->functions->drop_ones[slot], count, spare, third);
        tile = dense_plane(work->drops_ones ? spare : third, &tile);
    }
    return tile;
}

static void reduce_leaf(const pass *work, int64_t index, char *out, char *scratch)
{
    const reducing *job = work->job;
    base_piece leaf = base_pieces_get(&job->leaves, index);
    const char *in = work->in + leaf.offsets.of[IN] * tn_dtype_size(job->call->inputs[0].dtype);
    int64_t kept = job->blocks.axis.strides[IN];
    int64_t reduced = job->leaves.axis.strides[IN];
    base_plane tile = job->by_rows ? (base_plane){in, work->width, leaf.length, kept, reduced}
                                   : (base_plane){in, leaf.length, work->width, reduced, kept};
    tile = load_tile(work, tile, scratch);
    (job->by_rows ? work->reducer->each_row : work->reducer->each_column)(out, &tile);
}

static void combine(const pass *work, char *out, const char *totals, int64_t count)
{
    int64_t stride = work->job->row_bytes / work->job->size;
    work->reducer->each_column(out, &(base_plane){totals, count, work->width, stride, 1});
}

static tn_status reduce_tree(const pass *work, int64_t begin, int64_t end, char *out, char *scratch,
                             char *level)
{
    if (end - begin == 1) {
        reduce_leaf(work, begin, out, scratch);
        return TN_OK;
    }
    if (end - begin > POLLED_LEAVES && tn_poll(work->job->call))
        return TN_CANCELLED;
    int64_t row_bytes = work->job->row_bytes;
    int64_t middle = begin + (end - begin) / 2;
    tn_status status = reduce_tree(work, begin, middle, level, scratch, level + 2 * row_bytes);
    if (!status)
        status = reduce_tree(work, middle, end, level + row_bytes, scratch, level + 2 * row_bytes);
    if (!status)
        combine(work, out, level, 2);
    return status;
}

static char *level_at(const reducing *job, char *scratch, int64_t depth)
{
    return scratch + 3 * job->tile_bytes + 2 * depth * job->row_bytes;
}

static tn_status reduce_branches(void *data, int64_t begin, int64_t end, int32_t thread)
{
    const pass *work = data;
    const reducing *job = work->job;
    char *scratch = job->scratch + thread * job->scratch_bytes;
    int64_t leaves = job->leaves.count;
    tn_status status = TN_OK;
    for (int64_t i = begin; !status && i < end; i++)
        status = reduce_tree(work, leaves * i / job->branches, leaves * (i + 1) / job->branches,
                             job->branch_totals + i * job->row_bytes, scratch,
                             level_at(job, scratch, BLOCK_LEVELS));
    return status;
}

static tn_status run_pass(pass *work, char *out, char *scratch)
{
    const reducing *job = work->job;
    if (job->branches == 1)
        return reduce_tree(work, 0, job->leaves.count, out, scratch,
                           level_at(job, scratch, BLOCK_LEVELS));
    tn_status status = tn_parallel_for(job->call, job->branches, 1, reduce_branches, work);
    if (!status)
        combine(work, out, job->branch_totals, job->branches);
    return status;
}

/* An infinite maximum would turn itself into NaN. Without a shift, it gives the right result. */
static void clear_infinities(const reducing *job, void *shifts, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        if (job->dtype == TN_F32 && isinf(((float *)shifts)[i]))
            ((float *)shifts)[i] = 0;
        if (job->dtype == TN_F64 && isinf(((double *)shifts)[i]))
            ((double *)shifts)[i] = 0;
    }
}

static void divide_by_count(const reducing *job, char *out, const char *totals, int64_t width)
{
    tn_dtype real = tn_dtype_real(job->dtype);
    int64_t count = base_space_count(&job->leaves.outer) * job->leaves.axis.size;
    double divisor;
    double divisors[BLOCK];
    base_apply(base_cast_loop(job->loops, TN_I64, real), 1, &divisor, &count);
    base_repeat(job->loops, divisors, &divisor, tn_dtype_size(real), BLOCK);
    base_operand operands[] = {{totals, DENSE}, {divisors, REPEATED}};
    job->loops->arithmetic->div[base_slot(real)](real == job->dtype ? width : 2 * width, out,
                                                 operands);
}

static double number_at(const reducing *job, const void *row, int64_t index)
{
    return job->dtype == TN_F32 ? ((const float *)row)[index] : ((const double *)row)[index];
}

/* Whether a logsumexp is near 0, with its one largest term, which is 1, making most of the total.
 * Then the digits that were rounded away in adding the rest to that 1 are the result's own. */
static bool is_delicate(const pass *work, const char *totals, int64_t index)
{
    double total = number_at(work->job, totals, index);
    return (total >= 1) & (total < 1.25) & (fabs(number_at(work->job, work->shifts, index)) < 0.25);
}

/* Replaces a block's totals by their logarithms. If some are delicate, a further pass sums the
 * terms apart from the 1. */
static tn_status take_logarithms(pass *work, char *totals, char *scratch)
{
    const reducing *job = work->job;
    char *remainders = level_at(job, scratch, 1);
    char *logarithms = remainders + job->row_bytes;
    base_apply(job->loops->functions->log[base_slot(job->dtype)], work->width, logarithms, totals);
    for (int64_t i = 0; i < work->width; i++) {
        if (!is_delicate(work, totals, i))
            continue;
        if (!work->drops_ones) {
            work->drops_ones = true;
            tn_status status = run_pass(work, remainders, scratch);
            if (status)
                return status;
        }
        if (job->dtype == TN_F32)
            ((float *)logarithms)[i] = log1pf(((float *)remainders)[i]);
        else
            ((double *)logarithms)[i] = log1p(((double *)remainders)[i]);
    }
    memcpy(totals, logarithms, (size_t)(work->width * job->size));
    return TN_OK;
}

/* Turns a block's totals into results, and stores them. */
static void finish(const pass *work, const char *totals, int64_t offset, char *scratch)
{
    const reducing *job = work->job;
    const base_loops *loops = job->loops;
    const tn_view *out = &job->call->outputs[0];
    char *second = scratch + job->tile_bytes;
    int32_t slot = base_slot(job->dtype);
    if (job->kind == REDUCE_MEAN) {
        divide_by_count(job, second, totals, work->width);
        totals = second;
    } else if (job->kind == REDUCE_LOGSUMEXP) {
        loops->arithmetic->add[slot](work->width, second,
                                     (base_operand[]){{totals, DENSE}, {work->shifts, DENSE}});
        totals = second;
    }
    if (out->dtype != job->dtype) {
        base_apply(base_cast_loop(loops, job->dtype, out->dtype), work->width, scratch, totals);
        totals = scratch;
    }
    int64_t size = tn_dtype_size(out->dtype);
    int64_t stride = job->blocks.axis.strides[OUT];
    base_plane results = {totals, 1, work->width, 0, 1};
    if (stride != 1)
        results = (base_plane){totals, work->width, 1, 1, 1};
    loops->gather->by_size[size]((char *)out->data + offset * size, stride, &results);
}

static tn_status reduce_block(const reducing *job, int64_t index, char *scratch)
{
    const tn_view *in = &job->call->inputs[0];
    int64_t row = job->by_rows ? job->leaves.length : job->blocks.length;
    const base_reduce_loops *reducers =
        row * job->size < LONG_ROW ? job->loops->reduce_short : job->loops->reduce;
    int32_t slot = base_slot(job->dtype);
    base_piece block = base_pieces_get(&job->blocks, index);
    char *totals = level_at(job, scratch, 0);
    pass work = {.job = job,
                 .reducer = &reducers->max[slot],
                 .in = (const char *)in->data + block.offsets.of[IN] * tn_dtype_size(in->dtype),
                 .width = block.length};
    if (job->kind == REDUCE_LOGSUMEXP) {
        char *shifts = totals + job->row_bytes;
        tn_status status = run_pass(&work, shifts, scratch);
        if (status)
            return status;
        clear_infinities(job, shifts, work.width);
        work.shifts = shifts;
    }
    if (job->kind == REDUCE_MIN)
        work.reducer = &reducers->min[slot];
    else if (job->kind == REDUCE_PROD)
        work.reducer = &reducers->prod[slot];
    else if (job->kind != REDUCE_MAX)
        work.reducer = &reducers->sum[slot];
    tn_status status = run_pass(&work, totals, scratch);
    if (!status && work.shifts)
        status = take_logarithms(&work, totals, scratch);
    if (!status)
        finish(&work, totals, block.offsets.of[OUT], scratch);
    return status;
}

static tn_status reduce_blocks(void *data, int64_t begin, int64_t end, int32_t thread)
{
    const reducing *job = data;
    tn_status status = TN_OK;
    for (int64_t index = begin; !status && index < end; index++)
        status = reduce_block(job, index, job->scratch + thread * job->scratch_bytes);
    return status;
}

/* Sorts the input's axes into kept and reduced ones, each with the longest strides first. */
static void split_axes(reducing *job, uint64_t reduced)
{
    const tn_view *in = &job->call->inputs[0];
    base_axis axes[TN_MAX_RANK];
    int64_t out_stride = 1;
    for (int32_t i = in->rank - 1; i >= 0; i--) {
        bool kept = !base_has_axis(reduced, i);
        base_axis axis = {in->shape[i], {[IN] = in->strides[i], [OUT] = kept ? out_stride : 0}};
        out_stride *= kept ? axis.size : 1;
        int32_t place = i;
        for (; place + 1 < in->rank && llabs(axes[place + 1].strides[IN]) > llabs(axis.strides[IN]);
             place++)
            axes[place] = axes[place + 1];
        axes[place] = axis;
    }
    job->blocks.outer.rank = 0;
    job->leaves.outer.rank = 0;
    for (int32_t i = 0; i < in->rank; i++)
        base_space_append(axes[i].strides[OUT] ? &job->blocks.outer : &job->leaves.outer, axes[i]);
}

/* Takes the axis for a side of the tiles: the innermost that is not short, or else the last. */
static base_axis take_side(base_space *space)
{
    for (int32_t i = space->rank - 1; i >= 0; i--) {
        if (space->axes[i].size >= SHORT_AXIS)
            return base_space_take(space, i);
    }
    return base_space_take_last(space);
}

static void plan_tiles(reducing *job)
{
    base_axis kept = job->blocks.axis = take_side(&job->blocks.outer);
    base_axis reduced = job->leaves.axis = take_side(&job->leaves.outer);
    if (kept.size < SHORT_AXIS / 2 || reduced.size == 1)
        job->by_rows = kept.size < reduced.size;
    else
        job->by_rows = llabs(reduced.strides[IN]) < llabs(kept.strides[IN]);

    bool buffered = job->convert || job->kind == REDUCE_LOGSUMEXP || kept.strides[IN] != 1;
    bool exact = base_is_extreme(job->kind) || tn_dtype_is_integer(job->dtype);
    if (job->by_rows && exact && !job->convert && reduced.strides[IN] == 1) {
        /* Nothing rounds and nothing is buffered, so only the threads have a use for tiles. */
        int64_t grain = GRAIN_BYTES / job->size;
        base_pieces_cut(&job->leaves, grain);
        base_pieces_cut(&job->blocks, base_min(TILE, grain / job->leaves.length));
    } else if (job->by_rows) {
        base_pieces_cut(&job->leaves, ROW_LEAF);
        base_pieces_cut(&job->blocks, TILE / job->leaves.length);
    } else {
        base_pieces_cut(&job->blocks, buffered ? TILE / WIDE_LEAF : TILE);
        base_pieces_cut(&job->leaves,
                        job->blocks.length > TILE / COLUMN_LEAF ? WIDE_LEAF : COLUMN_LEAF);
    }
}

static int64_t whole_cache_lines(int64_t bytes)
{
    return base_parts(bytes, 64) * 64;
}

static bool allocate_scratch(reducing *job, int64_t threads)
{
    int64_t levels = BLOCK_LEVELS + 1 + 64 - __builtin_clzll((uint64_t)job->leaves.count);
    int64_t tile = base_min(TILE, job->blocks.length * job->leaves.length);
    job->tile_bytes = whole_cache_lines(tile * job->size);
    job->row_bytes = whole_cache_lines(job->blocks.length * job->size);
    job->scratch_bytes = 3 * job->tile_bytes + 2 * levels * job->row_bytes;
    job->scratch =
        tn_workspace(job->call, threads * job->scratch_bytes + job->branches * job->row_bytes);
    if (!job->scratch)
        return false;
    job->branch_totals = job->scratch + threads * job->scratch_bytes;
    return true;
}

tn_status base_reduce_axes(tn_call *call, base_reduction kind, uint64_t axes)
{
    const tn_view *in = &call->inputs[0];
    reducing job; /* Too large to clear on each call. */
    job.call = call;
    job.loops = call->data;
    job.kind = kind;
    job.dtype = base_is_half(call->outputs[0].dtype) ? TN_F32 : call->outputs[0].dtype;
    job.size = tn_dtype_size(job.dtype);
    job.convert = in->dtype == job.dtype ? NULL : base_cast_loop(job.loops, in->dtype, job.dtype);
    split_axes(&job, axes);
    plan_tiles(&job);

    /* The exponential makes an element cost several times what reading it does. */
    int64_t grain = GRAIN_BYTES / (job.size * (kind == REDUCE_LOGSUMEXP ? 4 : 1));
    int64_t per_block = tn_view_count(in) / job.blocks.count;
    job.branches = 1;
    if (job.blocks.count < ENOUGH_BLOCKS)
        job.branches =
            base_max(1, base_min(per_block / grain, base_min(MAX_BRANCHES, job.leaves.count)));
    int64_t block_grain = base_parts(grain, per_block);
    bool threaded = job.branches > 1 || job.blocks.count > block_grain;
    if (!allocate_scratch(&job, threaded ? call->thread_count : 1))
        return TN_OUT_OF_MEMORY;
    if (!threaded || job.branches > 1)
        return reduce_blocks(&job, 0, job.blocks.count, 0);
    return tn_parallel_for(call, job.blocks.count, block_grain, reduce_blocks, &job);
}
