/* The result is cut into tiles of adjacent elements: a piece of one axis, with all of the axes
 * inside it. Within a tile, an operand is dense, or one repeated number, or else it is gathered
 * into a buffer that stays in the first-level cache. So the loops only ever see dense data, and
 * run at full speed even when the innermost axis is short. */
#include "map.h"

#include "bands.h"
#include "base.h"
#include "space.h"

enum {
    TILE_BYTES = 8192,   /* Of a tile that goes through a buffer. */
    STREAM_BYTES = 1024, /* Of one so short that its operands and result are fetched together. */
    LONG_ROW = 128,      /* Elements that are worth a call of the loop to themselves. */
};

typedef enum layout { LAYOUT_DENSE, LAYOUT_REPEATED, LAYOUT_SCATTERED } layout;

typedef struct walk {
    const base_loops *loops;
    const base_map *map;
    const tn_view *out;
    const tn_view *in;
    int32_t count;
    layout layouts[MAX_OPERANDS];
    base_pieces tiles;
    base_space inner; /* The axes inside the one that is cut. */
    int64_t inner_count;
} walk;

/* One operand's buffers, and what they hold, so that a broadcast tile is gathered only once. */
typedef struct stage {
    _Alignas(64) char gathered[TILE_BYTES];
    char converted[TILE_BYTES];
    const char *source;
    int64_t length;
} stage;

/* Gathers `length` steps of `stride`, each with the inner axes from `axis` on. Returns the end. */
static char *gather(const walk *job, int32_t operand, char *out, const char *in, int64_t length,
                    int64_t stride, int32_t axis)
{
    int64_t size = tn_dtype_size(job->in[operand].dtype);
    const base_axis *next = &job->inner.axes[axis];
    if (job->inner.rank - axis == 2) {
        base_plane first = {in, next[0].size, next[1].size, next[0].strides[operand],
                            next[1].strides[operand]};
        job->loops->gather->stack_by_size[size](out, &first, length, stride);
        return out + length * first.rows * first.columns * size;
    }
    if (job->inner.rank - axis > 2) {
        for (int64_t i = 0; i < length; i++)
            out = gather(job, operand, out, in + i * stride * size, next->size,
                         next->strides[operand], axis + 1);
        return out;
    }
    base_plane plane = {in, 1, length, 0, stride};
    if (axis < job->inner.rank)
        plane = (base_plane){in, length, next->size, stride, next->strides[operand]};
    job->loops->gather->by_size[size](out, plane.columns, &plane);
    return out + plane.rows * plane.columns * size;
}

static base_operand stage_operand(const walk *job, int32_t operand, const base_piece *tile,
                                  stage *buffers)
{
    int64_t size = tn_dtype_size(job->in[operand].dtype);
    const char *source = (const char *)job->in[operand].data + tile->offsets.of[operand] * size;
    layout kind = job->layouts[operand];
    base_map_fn convert = job->map->convert_operand;
    const char *dense = kind == LAYOUT_DENSE ? source : buffers->gathered;
    if (source != buffers->source || tile->length > buffers->length) {
        int64_t count = kind == LAYOUT_REPEATED ? BLOCK : tile->length * job->inner_count;
        if (kind == LAYOUT_REPEATED)
            base_repeat(job->loops, buffers->gathered, source, size, count);
        if (kind == LAYOUT_SCATTERED)
            gather(job, operand, buffers->gathered, source, tile->length,
                   job->tiles.axis.strides[operand], 0);
        if (convert)
            base_apply(convert, count, buffers->converted, dense);
        buffers->source = source;
        buffers->length = tile->length;
    }
    return (base_operand){convert ? buffers->converted : dense,
                          kind == LAYOUT_REPEATED ? REPEATED : DENSE};
}

static tn_status run_tiles(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const walk *job = data;
    const base_map *map = job->map;
    int64_t size = tn_dtype_size(job->out->dtype);
    _Alignas(64) char result[TILE_BYTES];
    stage buffers[MAX_OPERANDS];
    for (int32_t i = 0; i < MAX_OPERANDS; i++) {
        buffers[i].source = NULL;
        buffers[i].length = 0;
    }

    for (int64_t index = begin; index < end; index++) {
        base_piece tile = base_pieces_get(&job->tiles, index);
        base_operand operands[MAX_OPERANDS];
        for (int32_t i = 0; i < job->count; i++)
            operands[i] = stage_operand(job, i, &tile, &buffers[i]);
        int64_t count = tile.length * job->inner_count;
        char *out = (char *)job->out->data + tile.first * job->inner_count * size;
        map->loop(count, map->convert_result ? result : out, operands);
        if (map->convert_result)
            base_apply(map->convert_result, count, out, result);
    }
    return TN_OK;
}

static layout find_layout(const walk *job, int32_t operand)
{
    bool dense = true;
    bool repeated = true;
    int64_t expected = 1;
    for (int32_t i = job->inner.rank - 1; i >= -1; i--) {
        const base_axis *axis = i >= 0 ? &job->inner.axes[i] : &job->tiles.axis;
        dense &= axis->strides[operand] == expected;
        repeated &= axis->strides[operand] == 0;
        expected *= axis->size;
    }
    if (dense)
        return LAYOUT_DENSE;
    return repeated ? LAYOUT_REPEATED : LAYOUT_SCATTERED;
}

/* Whether the loop can take the rows along `axis` just as they are. */
static bool rows_need_no_buffer(const walk *job, const base_axis *axis)
{
    bool direct = axis->size >= LONG_ROW && !job->map->convert_operand && !job->map->convert_result;
    for (int32_t i = 0; i < job->count; i++)
        direct &= axis->strides[i] == 0 || axis->strides[i] == 1;
    return direct;
}

/* Whether the result is too large for the cache, and its long rows pick every other element. */
static bool rows_stream(const walk *job, const base_axis *axis, int64_t widest)
{
    bool picks = false;
    for (int32_t i = 0; i < job->count; i++)
        picks |= axis->strides[i] == 2;
    return picks && axis->size >= LONG_ROW && tn_view_count(job->out) > 4 * GRAIN_BYTES / widest;
}

/* Moves as many of the innermost axes into each tile as `capacity` elements allow. */
static void fill_tiles(walk *job, int64_t capacity)
{
    base_space *outer = &job->tiles.outer;
    int32_t cut = outer->rank - 1;
    while (cut > 0 && 2 * job->inner_count * outer->axes[cut].size <= capacity)
        job->inner_count *= outer->axes[cut--].size;
    for (int32_t i = cut + 1; i < outer->rank; i++)
        job->inner.axes[job->inner.rank++] = outer->axes[i];
    outer->rank = cut + 1;
}

static void find_space(walk *job)
{
    base_space *outer = &job->tiles.outer;
    outer->rank = 0;
    for (int32_t i = 0; i < job->out->rank; i++) {
        base_axis axis = {.size = job->out->shape[i]};
        for (int32_t operand = 0; operand < job->count; operand++)
            axis.strides[operand] = job->in[operand].strides[i];
        base_space_append(outer, axis);
    }
}

static void plan_tiles(walk *job, int64_t widest)
{
    base_space *outer = &job->tiles.outer;
    job->inner.rank = 0;
    job->inner_count = 1;
    base_axis rows = outer->rank > 0 ? outer->axes[outer->rank - 1] : (base_axis){.size = 1};
    int64_t capacity = TILE_BYTES / widest;
    if (rows_need_no_buffer(job, &rows))
        capacity = GRAIN_BYTES / widest;
    else if (rows_stream(job, &rows, widest))
        capacity = STREAM_BYTES / widest;
    else
        fill_tiles(job, capacity);
    job->tiles.axis = base_space_take_last(outer);
    base_pieces_cut(&job->tiles, capacity / job->inner_count);
    for (int32_t i = 0; i < job->count; i++)
        job->layouts[i] = find_layout(job, i);
}

__attribute__((noinline)) static tn_status run_in_tiles(tn_call *call, const base_map *map,
                                                        const tn_view *out, const tn_view *in,
                                                        int32_t count)
{
    /* Conversions lead to f32 or f64, or from them. */
    bool converts = map->convert_operand || map->convert_result;
    int64_t widest = converts ? 8 : 1;
    widest = base_max(widest, tn_dtype_size(out->dtype));
    widest = base_max(widest, tn_dtype_size(in[count - 1].dtype));

    walk job; /* Too large to clear on each call. */
    job.loops = call->data;
    job.map = map;
    job.out = out;
    job.in = in;
    job.count = count;
    find_space(&job);
    if (!converts && base_bands_suit(&job.tiles.outer))
        return base_bands_run(call, map->loop, out, in, count, &job.tiles.outer);
    plan_tiles(&job, widest);
    int64_t grain = base_parts(GRAIN_BYTES, job.tiles.length * job.inner_count * widest);
    if (job.tiles.count <= grain)
        return run_tiles(&job, 0, job.tiles.count, 0);
    return tn_parallel_for(call, job.tiles.count, grain, run_tiles, &job);
}

/* Tiny ops and the tiles of fused loops take this path, so it does no more than it must. */
tn_status base_map_run(tn_call *call, const base_map *map, const tn_view *out, const tn_view *in,
                       int32_t count)
{
    int64_t elements = tn_view_count(out);
    if (elements > GRAIN_BYTES / MAX_ELEMENT || map->convert_operand || map->convert_result)
        return run_in_tiles(call, map, out, in, count);

    _Alignas(64) char blocks[MAX_OPERANDS][BLOCK * MAX_ELEMENT];
    base_operand operands[MAX_OPERANDS];
    for (int32_t i = 0; i < count; i++) {
        int64_t unlike_result = 0;
        int64_t any_stride = 0;
        for (int32_t axis = 0; axis < out->rank; axis++) {
            if (out->shape[axis] == 1)
                continue;
            unlike_result |= in[i].strides[axis] ^ out->strides[axis];
            any_stride |= in[i].strides[axis];
        }
        operands[i] = (base_operand){in[i].data, DENSE};
        if (!unlike_result)
            continue;
        if (any_stride)
            return run_in_tiles(call, map, out, in, count);
        base_repeat(call->data, blocks[i], in[i].data, tn_dtype_size(in[i].dtype),
                    base_min(elements, BLOCK));
        operands[i] = (base_operand){blocks[i], REPEATED};
    }
    map->loop(elements, out->data, operands);
    return TN_OK;
}

base_map base_map_cast(const base_loops *loops, tn_dtype from, tn_dtype to)
{
    base_map_fn direct = base_cast_loop(loops, from, to);
    if (direct)
        return (base_map){.loop = direct};

    /* A float in between that loses nothing that the result would keep. */
    tn_dtype between = TN_F64;
    if (base_is_half(from) || tn_dtype_size(from) <= 2)
        between = TN_F32;
    else if (tn_dtype_is_complex(from))
        between = tn_dtype_real(from);
    else if (tn_dtype_is_complex(to))
        between = tn_dtype_real(to);
    return (base_map){.convert_operand = base_cast_loop(loops, from, between),
                      .loop = base_cast_loop(loops, between, to)};
}

tn_status base_cast(tn_call *call, const tn_view *to, const tn_view *from)
{
    base_map cast = base_map_cast(call->data, from->dtype, to->dtype);
    return base_map_run(call, &cast, to, from, 1);
}

tn_view base_allocate_dense(tn_call *call, const tn_view *like, tn_dtype dtype, int64_t *strides)
{
    for (int32_t i = 0; i < like->rank; i++)
        strides[i] = base_size_product(like->shape, i + 1, like->rank);
    void *data = tn_workspace(call, tn_view_count(like) * tn_dtype_size(dtype));
    return (tn_view){data, like->device, like->rank, dtype, like->shape, strides, 0};
}

tn_status base_make_dense(tn_call *call, tn_view *view, tn_dtype dtype, int64_t *strides)
{
    if (view->dtype == dtype && tn_view_is_dense(view))
        return TN_OK;
    tn_view given = *view;
    *view = base_allocate_dense(call, &given, dtype, strides);
    if (!view->data)
        return TN_OUT_OF_MEMORY;
    return given.dtype == dtype ? tn_copy(call, view, &given) : base_cast(call, view, &given);
}

tn_status base_widen(tn_call *call, tn_view *view)
{
    tn_view given = *view;
    view->dtype = TN_F32;
    view->data = tn_workspace(call, tn_view_count(view) * tn_dtype_size(TN_F32));
    return view->data ? base_cast(call, view, &given) : TN_OUT_OF_MEMORY;
}

typedef struct filling {
    const base_loops *loops;
    char *out;
    const void *element;
    int64_t size;
} filling;

static tn_status fill_range(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const filling *job = data;
    base_repeat(job->loops, job->out + begin * job->size, job->element, job->size, end - begin);
    return TN_OK;
}

tn_status base_fill(tn_call *call, const tn_view *out, tn_dtype from, const void *element)
{
    _Alignas(MAX_ELEMENT) char between[MAX_ELEMENT];
    _Alignas(MAX_ELEMENT) char converted[MAX_ELEMENT];
    base_map cast = base_map_cast(call->data, from, out->dtype);
    if (cast.convert_operand)
        base_apply(cast.convert_operand, 1, between, element);
    base_apply(cast.loop, 1, converted, cast.convert_operand ? between : element);

    filling job = {call->data, out->data, converted, tn_dtype_size(out->dtype)};
    return tn_parallel_for(call, tn_view_count(out), GRAIN_BYTES / job.size, fill_range, &job);
}
