/* Runs an elementwise loop over operands with any strides. */
#ifndef TENON_BASE_MAP_H
#define TENON_BASE_MAP_H

#include <tenon/call.h>

#include "loops.h"

/** A loop, and the conversions around it for a dtype that it does not take itself. */
typedef struct base_map {
    base_map_fn loop;
    base_map_fn convert_operand; /**< May be NULL. Applies to every operand. */
    base_map_fn convert_result;  /**< May be NULL. */
} base_map;

/** Fills the dense `out`, which is not empty, from `count` views of its shape. `call->data` is the
 * base_loops. */
tn_status base_map_run(tn_call *call, const base_map *map, const tn_view *out, const tn_view *in,
                       int32_t count);

/** The map that converts between two dtypes. */
base_map base_map_cast(const base_loops *loops, tn_dtype from, tn_dtype to);

/** Fills the dense `to`, which is not empty, from a view of its shape and of any dtype. */
tn_status base_cast(tn_call *call, const tn_view *to, const tn_view *from);

/** Describes a dense tensor of the shape of `like` in the workspace. Its data is NULL on failure.
 */
tn_view base_allocate_dense(tn_call *call, const tn_view *like, tn_dtype dtype, int64_t *strides);

/** Unless `*view`, which is not empty, is dense and has `dtype`, replaces it by such a copy in the
 * workspace, whose strides go in `strides`. */
tn_status base_make_dense(tn_call *call, tn_view *view, tn_dtype dtype, int64_t *strides);

/** Replaces a dense view of halves, which is not empty, by a copy in f32 in the workspace. */
tn_status base_widen(tn_call *call, tn_view *view);

/** Sets every element of the dense `out` to `element`, which has dtype `from`. */
tn_status base_fill(tn_call *call, const tn_view *out, tn_dtype from, const void *element);

/** Writes `count` copies of the `size` bytes at `element`. */
static inline void base_repeat(const base_loops *loops, void *out, const void *element,
                               int64_t size, int64_t count)
{
    loops->gather->by_size[size](out, 0, &(base_plane){element, .rows = 1, .columns = count});
}

#endif
