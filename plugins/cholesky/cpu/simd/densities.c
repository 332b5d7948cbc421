/* The `mixture` kernel's arithmetic, with a point in each lane.
 *
 * A tile of points is interleaved once, and then whitened for one component after another, by a
 * substitution that keeps ROWS rows in registers and sums their squares as it goes. */
#include "../../ops.h"
#include "../schedule.h"
#include "build.h"
#include "special.h"
#include "variants.h"

enum {
    ROWS = 4,
    VECTORS = 3,
    TILE = VECTORS * LANES,
    STORED = 8, /**< Components whose densities are stored together. */
    /** Of the packed components that the tiles pass over: they stay in the second-level cache. */
    PACKED_BYTES = 128 * 1024,
};

/* The components in hand. Each LANES of them are packed together, a component in each lane, in the
 * order in which they are read: the density's constant, and then for each ROWS rows, their means
 * and inverted pivots, and their columns below the diagonal. Each row is divided by its pivot,
 * which takes that multiplication out of the chain from one row to the next. */
typedef struct components {
    const tn_call *call;
    la_mixture axes;
    int64_t n;
    int64_t padding; /**< Rows of zeros that come first, and make the order a multiple of ROWS. */
    int64_t first;
    int64_t count;
    vec *packed;
    int64_t packed_count; /**< Vectors for LANES components. */
} components;

static vec padded_element(const la_matrix *matrix, int64_t row, int64_t column)
{
    if (row < 0 || column < 0)
        return (vec){0};
    return ((const vec *)matrix->data)[row * matrix->row_stride + column];
}

static void pack(vec *out, const la_matrix *means, const la_matrix *l, int64_t padding)
{
    for (int64_t first = -padding; first < l->rows; first += ROWS) {
        vec scales[ROWS];
        for (int64_t row = first; row < first + ROWS; row++) {
            scales[row - first] = row < 0 ? (vec){0} : 1 / padded_element(l, row, row);
            *out++ = padded_element(means, row, 0);
            *out++ = scales[row - first];
        }
        for (int64_t column = -padding; column < first + ROWS; column++) {
            for (int64_t row = la_max(first, column + 1); row < first + ROWS; row++)
                *out++ = padded_element(l, row, column) * scales[row - first];
        }
    }
}

static la_items items_from(const tn_view *view, int64_t rows, int64_t columns, int64_t stride,
                           int64_t first, int64_t count)
{
    return (la_items){
        {(real *)view->data + first * stride, rows, columns, columns, 1}, stride, count};
}

/* Factors and packs the components in hand. `scratch` has room for n + 1 rows of n vectors. */
static tn_status prepare_components(tn_call *call, const components *all, vec *scratch)
{
    const la_engine *engine = &VARIANT(la_lanes);
    const la_mixture_axis *axis = &all->axes.components;
    int64_t n = all->n;
    la_matrix means = {scratch, n, 1, 1, 1};
    la_matrix l = {scratch + n, n, n, n, 1};
    la_worker worker = {.engine = engine};
    for (int64_t done = 0; done < all->count; done += LANES) {
        int64_t first = all->first + done;
        int64_t count = la_min(LANES, all->count - done);
        la_items mean = items_from(&call->inputs[1], n, 1, axis->mean, first, count);
        la_items covariance = items_from(&call->inputs[2], n, n, axis->covariance, first, count);
        engine->load(&worker, &means, &mean, false);
        engine->load(&worker, &l, &covariance, true);
        engine->factor(&worker, &l, &l);
        vec *out = all->packed + done / LANES * all->packed_count;
        engine->log_determinant(&(la_matrix){out, 1, 1, 1, 1}, &l);
        *out += (real)((double)n * LA_LOG_TWO_PI);
        for (int64_t lane = 0; lane < count; lane++) {
            if (worker.info[lane] == 0)
                continue;
            if (!(call->flags & TN_CALL_PREFERS_NAN))
                return la_fail_indefinite(call, (first + lane) * axis->out, worker.info[lane]);
            (*out)[lane] = (real)NAN;
        }
        pack(out + 1, &means, &l, all->padding);
    }
    return TN_OK;
}

/* Whitens rows `first` to `first + ROWS`, and returns the coefficients of the next rows. */
TN_INLINE const real *whiten_rows(const real *coefficient, vec (*x)[VECTORS],
                                  vec (*whitened)[VECTORS], int64_t first, vec *squares)
{
    vec rows[ROWS][VECTORS];
    TN_UNROLLED
    for (int row = 0; row < ROWS; row++, coefficient += 2 * LANES) {
        TN_UNROLLED
        for (int v = 0; v < VECTORS; v++)
            rows[row][v] = (x[first + row][v] - coefficient[0]) * coefficient[LANES];
    }
    TN_ROLLED
    for (int64_t column = 0; column < first; column++, coefficient += ROWS * LANES) {
        TN_UNROLLED
        for (int i = 0; i < ROWS * VECTORS; i++)
            rows[i / VECTORS][i % VECTORS] -=
                coefficient[i / VECTORS * LANES] * whitened[column][i % VECTORS];
    }
    TN_UNROLLED
    for (int column = 0; column < ROWS; column++) {
        TN_UNROLLED
        for (int row = column + 1; row < ROWS; row++, coefficient += LANES) {
            TN_UNROLLED
            for (int v = 0; v < VECTORS; v++)
                rows[row][v] -= *coefficient * rows[column][v];
        }
        TN_UNROLLED
        for (int v = 0; v < VECTORS; v++) {
            whitened[first + column][v] = rows[column][v];
            squares[v] += rows[column][v] * rows[column][v];
        }
    }
    return coefficient;
}

/* Sets `densities` to those of the tile's points under the component at `packed`. */
TN_INLINE void find_densities(vec *densities, const real *packed, vec (*x)[VECTORS], int64_t order)
{
    vec whitened[LA_MIXTURE_ORDER][VECTORS];
    vec squares[VECTORS] = {0};
    const real *coefficient = packed + LANES;
    for (int64_t first = 0; first < order; first += ROWS)
        coefficient = whiten_rows(coefficient, x, whitened, first, squares);
    TN_UNROLLED
    for (int v = 0; v < VECTORS; v++)
        densities[v] = (real)-0.5 * (squares[v] + *packed);
}

TN_INLINE void prefetch_rows(const real *first, const tn_lane_rows *rows)
{
    for (int lane = 0; lane < LANES; lane++)
        __builtin_prefetch(first + rows->offsets[lane]);
}

static void store(real *out, const tn_lane_rows *rows, int64_t stride, const vec *densities,
                  int64_t count)
{
    if (stride == 1) {
        tn_deinterleave(out, rows, densities, VECTORS, count);
        return;
    }
    for (int64_t index = 0; index < count; index++)
        tn_scatter_one(out + index * stride, rows, densities[index * VECTORS]);
}

/* Whitening turns an infinite distance into NaN, which `mend_density` puts right. */
static void mend_tile(const components *all, int64_t point)
{
    const tn_call *call = all->call;
    const la_mixture_axis *points = &all->axes.points;
    const la_mixture_axis *axis = &all->axes.components;
    int64_t count = la_min(TILE, points->length - point);
    la_matrix x = {(real *)call->inputs[0].data + point * points->x, all->n, count, 1, points->x};
    for (int64_t index = 0; index < all->count; index++) {
        int64_t component = all->first + index;
        real *densities =
            (real *)call->outputs[0].data + point * points->out + component * axis->out;
        la_matrix to = {densities, 1, count, 1, points->out};
        la_matrix mean = {(real *)call->inputs[1].data + component * axis->mean, all->n, count, 1,
                          0};
        bool has_failed = isnan(all->packed[index / LANES * all->packed_count][index % LANES]);
        if (!has_failed)
            VARIANT(la_strips).mend_density(&to, &x, &mean);
    }
}

static void run_tile(const components *all, int64_t point, vec (*x)[VECTORS])
{
    const la_mixture_axis *points = &all->axes.points;
    real *out[VECTORS];
    tn_lane_rows rows[VECTORS];
    for (int v = 0; v < VECTORS; v++) {
        int64_t start = la_min(point + v * LANES, points->length - 1);
        tn_place_rows(&rows[v], points->x, points->length - start);
        tn_interleave((real *)&x[all->padding][v], TILE,
                      (const real *)all->call->inputs[0].data + start * points->x, &rows[v],
                      all->n);
        tn_place_rows(&rows[v], points->out, points->length - start);
        out[v] = (real *)all->call->outputs[0].data + start * points->out;
    }
    int64_t stride = all->axes.components.out;
    vec total = {0};
    for (int64_t done = 0; done < all->count; done += STORED) {
        int64_t count = la_min(STORED, all->count - done);
        vec densities[STORED][VECTORS];
        for (int v = 0; v < VECTORS; v++)
            prefetch_rows(out[v] + (all->first + done) * stride, &rows[v]);
        for (int64_t index = done; index < done + count; index++) {
            const real *packed = (const real *)(all->packed + index / LANES * all->packed_count);
            find_densities(densities[index - done], packed + index % LANES, x,
                           all->padding + all->n);
            TN_UNROLLED
            for (int v = 0; v < VECTORS; v++)
                total += densities[index - done][v];
        }
        for (int v = 0; v < VECTORS; v++)
            store(out[v] + (all->first + done) * stride, &rows[v], stride, &densities[0][v], count);
    }
    bool has_nan = false;
    for (int lane = 0; lane < LANES; lane++)
        has_nan |= isnan(total[lane]);
    if (has_nan)
        mend_tile(all, point);
}

static tn_status run_tiles(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    vec x[LA_MIXTURE_ORDER][VECTORS];
    memset(x, 0, ROWS * sizeof x[0]);
    for (int64_t index = begin; index < end; index++)
        run_tile(data, index * TILE, x);
    return TN_OK;
}

tn_status VARIANT(la_mixture_run)(tn_call *call)
{
    int64_t n = call->dims[0];
    int64_t order = la_round_up(n, ROWS);
    components all = {
        .call = call, .n = n, .padding = order - n, .packed_count = 1 + order * (order + 3) / 2};
    la_mixture_describe(call, &all.axes);
    int64_t total = all.axes.components.length;
    int64_t groups = la_min(la_pieces(PACKED_BYTES, all.packed_count * (int64_t)sizeof(vec)),
                            la_pieces(total, LANES));
    all.packed =
        tn_workspace(call, (groups * all.packed_count + n * (n + 1)) * (int64_t)sizeof(vec));
    if (!all.packed)
        return TN_OUT_OF_MEMORY;

    tn_status status = TN_OK;
    for (; all.first < total && status == TN_OK; all.first += all.count) {
        all.count = la_min(groups * LANES, total - all.first);
        status = prepare_components(call, &all, all.packed + groups * all.packed_count);
        int64_t grain = la_pieces(LA_TASK_WORK, TILE * all.count * all.packed_count);
        if (status == TN_OK)
            status = tn_parallel_for(call, la_pieces(all.axes.points.length, TILE), grain,
                                     run_tiles, &all);
    }
    return status;
}
