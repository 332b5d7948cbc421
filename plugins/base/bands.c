/* The result is cut into bands of rows, and each band into tiles. A tile is tall enough to use
 * whole cache lines of a transposed operand, and small enough for the first-level cache.
 *
 * If every operand is transposed, the loop runs down their columns and its result is transposed.
 * Otherwise those operands are transposed, and the loop runs along rows. */
#include "bands.h"

#include "base.h"

enum {
    LONG_ROW = 256,
    CACHED_BYTES = 1 << 21, /* Of a result that gains nothing from prefetches. */

    /* For loops along rows. */
    BAND_BYTES = 256, /* Of each column of a band... */
    BAND_ROWS = 64,   /* ...unless that makes more rows than this. */
    TILE_BYTES = 1 << 14,

    /* For loops down columns. */
    COLUMN_BYTES = 1024,
    PADDED_COLUMN_BYTES = COLUMN_BYTES + 64, /* Keeps a row's elements out of one cache set. */
    TILE_COLUMNS = 32,
    COLUMNS_AHEAD = 4,
};

typedef struct banding {
    tn_call *call;
    const base_loops *loops;
    base_map_fn loop;
    const tn_view *out;
    const tn_view *in;
    int32_t count;
    base_pieces bands;
    base_axis columns;
    bool by_columns;
    bool prefetches;
    int64_t width; /* Of a tile. */
} banding;

/* A tile touches too many short runs for the hardware to see the next ones coming. */
static inline void prefetch_run(const char *first, int64_t bytes)
{
    for (int64_t line = 0; line < bytes + 63; line += 64)
        __builtin_prefetch(first + line, 0, 2);
}

static const char *operand_at(const banding *job, int32_t operand, const base_piece *band,
                              int64_t column)
{
    int64_t offset = band->offsets.of[operand] + column * job->columns.strides[operand];
    return (const char *)job->in[operand].data + offset * tn_dtype_size(job->in[operand].dtype);
}

static char *result_at(const banding *job, int64_t row, int64_t column)
{
    int64_t offset = row * job->columns.size + column;
    return (char *)job->out->data + offset * tn_dtype_size(job->out->dtype);
}

/* Returns an operand's tile with dense rows, which is in `buffer` if it has to be. */
static base_plane load_rows(const banding *job, int32_t operand, const base_piece *band,
                            int64_t left, int64_t width, char *buffer)
{
    int64_t size = tn_dtype_size(job->in[operand].dtype);
    base_plane tile = {operand_at(job, operand, band, left), band->length, width,
                       job->bands.axis.strides[operand], job->columns.strides[operand]};
    if (tile.column_stride == 1)
        return tile;
    for (int64_t j = 0; job->prefetches && tile.row_stride == 1 && j < width; j++)
        prefetch_run(operand_at(job, operand, band, left + width + j), tile.rows * size);
    job->loops->gather->by_size[size](buffer, width, &tile);
    return (base_plane){buffer, tile.rows, width, width, 1};
}

static void run_rows(const banding *job, const base_piece *band, int64_t left, int64_t width)
{
    _Alignas(64) char buffers[MAX_OPERANDS][TILE_BYTES];
    base_plane tiles[MAX_OPERANDS];
    for (int32_t i = 0; i < job->count; i++)
        tiles[i] = load_rows(job, i, band, left, width, buffers[i]);

    int64_t bytes = width * tn_dtype_size(job->out->dtype);
    for (int64_t row = 0; row < band->length; row++) {
        base_operand operands[MAX_OPERANDS];
        for (int32_t i = 0; i < job->count; i++) {
            int64_t offset = row * tiles[i].row_stride * tn_dtype_size(job->in[i].dtype);
            operands[i] = (base_operand){(const char *)tiles[i].data + offset, DENSE};
        }
        char *out = result_at(job, band->first + row, left);
        if (job->prefetches)
            prefetch_run(out + bytes, bytes);
        job->loop(width, out, operands);
    }
}

static void run_columns(const banding *job, const base_piece *band, int64_t left, int64_t width)
{
    _Alignas(64) char columns[TILE_COLUMNS][PADDED_COLUMN_BYTES];
    for (int64_t j = 0; j < width; j++) {
        base_operand operands[MAX_OPERANDS];
        for (int32_t i = 0; i < job->count; i++) {
            operands[i] = (base_operand){operand_at(job, i, band, left + j), DENSE};
            if (job->prefetches)
                prefetch_run(operand_at(job, i, band, left + j + COLUMNS_AHEAD),
                             band->length * tn_dtype_size(job->in[i].dtype));
        }
        job->loop(band->length, columns[j], operands);
    }
    int64_t size = tn_dtype_size(job->out->dtype);
    base_plane tile = {columns, band->length, width, 1, PADDED_COLUMN_BYTES / size};
    job->loops->gather->by_size[size](result_at(job, band->first, left), job->columns.size, &tile);
}

static tn_status run_bands(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const banding *job = data;
    for (int64_t index = begin; index < end; index++) {
        base_piece band = base_pieces_get(&job->bands, index);
        for (int64_t left = 0; left < job->columns.size; left += job->width) {
            if (left % (256 * job->width) == 0 && tn_poll(job->call))
                return TN_CANCELLED;
            int64_t width = base_min(job->width, job->columns.size - left);
            (job->by_columns ? run_columns : run_rows)(job, &band, left, width);
        }
    }
    return TN_OK;
}

bool base_bands_suit(const base_space *space)
{
    if (space->rank < 2 || space->axes[space->rank - 1].size < LONG_ROW)
        return false;
    const base_axis *rows = &space->axes[space->rank - 2];
    const base_axis *columns = rows + 1;
    bool transposed = false;
    for (int32_t i = 0; i < MAX_OPERANDS; i++)
        transposed |= rows->strides[i] == 1 && columns->strides[i] > 1;
    return transposed;
}

/* `size` is that of the widest element. */
static void plan_tiles(banding *job, int64_t size)
{
    job->by_columns = job->bands.axis.size >= 4 * BLOCK;
    for (int32_t i = 0; i < job->count; i++)
        job->by_columns &= job->bands.axis.strides[i] == 1;
    if (job->by_columns) {
        base_pieces_cut(&job->bands, COLUMN_BYTES / size);
        job->width = TILE_COLUMNS;
    } else {
        base_pieces_cut(&job->bands, base_min(BAND_BYTES / size, BAND_ROWS));
        job->width = TILE_BYTES / (job->bands.length * size) / BLOCK * BLOCK;
    }
    job->prefetches = tn_view_count(job->out) > CACHED_BYTES / size;
}

tn_status base_bands_run(tn_call *call, base_map_fn loop, const tn_view *out, const tn_view *in,
                         int32_t count, const base_space *space)
{
    banding job = {call, call->data, loop, out, in, count, .bands.outer = *space};
    int64_t size = base_max(tn_dtype_size(in[count - 1].dtype), tn_dtype_size(out->dtype));
    job.columns = base_space_take_last(&job.bands.outer);
    job.bands.axis = base_space_take_last(&job.bands.outer);
    plan_tiles(&job, size);
    int64_t grain = base_parts(GRAIN_BYTES, job.bands.length * job.columns.size * size);
    return tn_parallel_for(call, job.bands.count, grain, run_bands, &job);
}
