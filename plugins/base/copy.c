/* The views are cut into planes whose rows are dense in the destination. A row that is too long for
 * one task counts as a column, which can be cut. */
#include "copy.h"

#include "base.h"
#include "space.h"

enum { FROM, TO }; /* The operands of the index space. */

typedef struct copying {
    base_gather_fn gather;
    int64_t size;
    char *to;
    const char *from;
    base_pieces rows;
    base_axis columns;
} copying;

static tn_status copy_planes(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const copying *job = data;
    const int64_t *strides = job->rows.axis.strides;
    for (int64_t index = begin; index < end; index++) {
        base_piece rows = base_pieces_get(&job->rows, index);
        base_plane plane = {job->from + rows.offsets.of[FROM] * job->size, rows.length,
                            job->columns.size, strides[FROM], job->columns.strides[FROM]};
        if (plane.columns == 1 && strides[TO] == 1)
            plane = base_transposed(plane);
        job->gather(job->to + rows.offsets.of[TO] * job->size, strides[TO], &plane);
    }
    return TN_OK;
}

tn_status base_copy(tn_call *call, const tn_view *to, const tn_view *from)
{
    if (tn_view_count(to) == 0)
        return TN_OK;
    const base_loops *loops = call->data;
    int64_t size = tn_dtype_size(to->dtype);
    copying job = {loops->gather->by_size[size], size, to->data, from->data, .columns.size = 1};
    base_space *outer = &job.rows.outer;
    for (int32_t i = 0; i < to->rank; i++)
        base_space_append(outer, (base_axis){to->shape[i], {from->strides[i], to->strides[i]}});
    if (outer->rank > 0 && outer->axes[outer->rank - 1].strides[TO] == 1 &&
        outer->axes[outer->rank - 1].size <= GRAIN_BYTES / size)
        job.columns = base_space_take_last(outer);
    job.rows.axis = base_space_take_last(outer);

    int64_t row_bytes = job.columns.size * size;
    base_pieces_cut(&job.rows, GRAIN_BYTES / 4 / row_bytes);
    int64_t grain = base_parts(GRAIN_BYTES, job.rows.length * row_bytes);
    return tn_parallel_for(call, job.rows.count, grain, copy_planes, &job);
}
