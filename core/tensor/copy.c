#include "tensor/copy.h"

#include <stdlib.h>
#include <string.h>

/* One loop of a copy. Steps are in bytes. */
typedef struct loop {
    int64_t count;
    int64_t to_step;
    int64_t from_step;
} loop;

static inline void copy_rows(char *to, const char *from, loop rows, loop columns, size_t size)
{
    for (int64_t i = 0; i < rows.count; i++) {
#pragma GCC unroll 4
        for (int64_t j = 0; j < columns.count; j++)
            memcpy(to + i * rows.to_step + j * columns.to_step,
                   from + i * rows.from_step + j * columns.from_step, size);
    }
}

static void copy_tile(char *to, const char *from, loop rows, loop columns, size_t size)
{
    /* A constant size lets each memcpy become one move. */
    if (size == 1)
        copy_rows(to, from, rows, columns, 1);
    else if (size == 2)
        copy_rows(to, from, rows, columns, 2);
    else if (size == 4)
        copy_rows(to, from, rows, columns, 4);
    else if (size == 8)
        copy_rows(to, from, rows, columns, 8);
    else if (size == 16)
        copy_rows(to, from, rows, columns, 16);
    else
        copy_rows(to, from, rows, columns, size);
}

static loop part_of(loop whole, int64_t start, int64_t most)
{
    whole.count = whole.count - start < most ? whole.count - start : most;
    return whole;
}

/* A transposition goes tile by tile, so that each cache line is used whole. */
static void copy_plane(char *to, const char *from, loop rows, loop columns, size_t size)
{
    enum { TILE = 32 };
    if (rows.from_step == 0 || llabs(rows.from_step) >= llabs(columns.from_step)) {
        copy_tile(to, from, rows, columns, size);
        return;
    }
    for (int64_t i = 0; i < rows.count; i += TILE)
        for (int64_t j = 0; j < columns.count; j += TILE)
            copy_tile(to + i * rows.to_step + j * columns.to_step,
                      from + i * rows.from_step + j * columns.from_step, part_of(rows, i, TILE),
                      part_of(columns, j, TILE), size);
}

/* Merges neighbouring axes, and grows `*size` by those that are dense in both views. The loops come
 * innermost first; there are at least two. */
static int32_t find_loops(const tn_view *to, const tn_view *from, loop *loops, int64_t *size)
{
    int64_t element = *size;
    int32_t count = 0;
    for (int32_t axis = to->rank - 1; axis >= 0; axis--) {
        loop next = {to->shape[axis], to->strides[axis] * element, from->strides[axis] * element};
        loop *inner = &loops[count > 0 ? count - 1 : 0];
        if (next.count == 1)
            continue;
        if (count == 0 && next.to_step == *size && next.from_step == *size)
            *size *= next.count;
        else if (count > 0 && next.to_step == inner->count * inner->to_step &&
                 next.from_step == inner->count * inner->from_step)
            inner->count *= next.count;
        else
            loops[count++] = next;
    }
    while (count < 2)
        loops[count++] = (loop){1, 0, 0};

    /* The loop that reads most closely goes next to the one that writes so. */
    for (int32_t i = 2; i < count; i++) {
        if (loops[i].from_step != 0 && llabs(loops[i].from_step) < llabs(loops[1].from_step) &&
            llabs(loops[i].from_step) < llabs(loops[0].from_step)) {
            loop other = loops[1];
            loops[1] = loops[i];
            loops[i] = other;
        }
    }
    return count;
}

void tn_view_copy(const tn_view *to, const tn_view *from)
{
    if (tn_view_count(to) == 0)
        return;
    loop loops[TN_MAX_RANK];
    int64_t size = tn_dtype_size(to->dtype);
    int32_t count = find_loops(to, from, loops, &size);

    int64_t index[TN_MAX_RANK];
    memset(index, 0, (size_t)count * sizeof *index);
    int64_t to_offset = 0;
    int64_t from_offset = 0;
    for (int32_t level = 0; level < count;) {
        copy_plane((char *)to->data + to_offset, (const char *)from->data + from_offset, loops[1],
                   loops[0], (size_t)size);
        for (level = 2; level < count; level++) {
            bool wraps = ++index[level] == loops[level].count;
            int64_t moves = wraps ? 1 - loops[level].count : 1;
            to_offset += moves * loops[level].to_step;
            from_offset += moves * loops[level].from_step;
            if (!wraps)
                break;
            index[level] = 0;
        }
    }
}
