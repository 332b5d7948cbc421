/* Building index spaces, with axes merged wherever all operands allow it, and cutting them up. */
#ifndef TENON_BASE_SPACE_H
#define TENON_BASE_SPACE_H

#include <tenon/strides.h>

#include "axes.h"
#include "loops.h"

/** Adds an innermost axis, unless its size is 1 or it continues the last. */
static inline void base_space_append(base_space *space, base_axis axis)
{
    space->rank = TN_APPEND_INNER_AXIS(space->axes, space->rank, &axis);
}

/** Removes axis `index` and returns it. A space without axes gives one of size 1. */
static inline base_axis base_space_take(base_space *space, int32_t index)
{
    if (space->rank == 0)
        return (base_axis){.size = 1};
    base_axis axis = space->axes[index];
    space->rank--;
    for (int32_t i = index; i < space->rank; i++)
        space->axes[i] = space->axes[i + 1];
    return axis;
}

static inline base_axis base_space_take_last(base_space *space)
{
    return base_space_take(space, space->rank - 1);
}

static inline int64_t base_space_count(const base_space *space)
{
    int64_t count = 1;
    for (int32_t i = 0; i < space->rank; i++)
        count *= space->axes[i].size;
    return count;
}

/** An axis cut into pieces of `length`, the last of which may be shorter, at each point of an
 * outer space. Pieces are numbered in row-major order. */
typedef struct base_pieces {
    base_space outer;
    base_axis axis;
    int64_t length;
    int64_t per_axis;
    int64_t count;
} base_pieces;

/** Completes `pieces`, whose `outer` and `axis` are set. `length` is clamped to what can be. */
static inline void base_pieces_cut(base_pieces *pieces, int64_t length)
{
    pieces->length = base_max(1, base_min(length, pieces->axis.size));
    pieces->per_axis = base_parts(pieces->axis.size, pieces->length);
    pieces->count = base_space_count(&pieces->outer) * pieces->per_axis;
}

typedef struct base_piece {
    base_offsets offsets;
    int64_t length;
    int64_t first; /**< Its first point, counting over the outer space and the axis. */
} base_piece;

static inline base_piece base_pieces_get(const base_pieces *pieces, int64_t index)
{
    int64_t outer = 0;
    if (pieces->outer.rank > 0)
        outer = pieces->per_axis > 1 ? index / pieces->per_axis : index;
    int64_t start = (index - outer * pieces->per_axis) * pieces->length;
    base_piece piece = {.offsets = base_space_locate(&pieces->outer, outer),
                        .length = base_min(pieces->length, pieces->axis.size - start),
                        .first = outer * pieces->axis.size + start};
    for (int32_t operand = 0; operand < MAX_OPERANDS; operand++)
        piece.offsets.of[operand] += start * pieces->axis.strides[operand];
    return piece;
}

#endif
