#include "tensor/copy.h"

#include <stdlib.h>
#include <string.h>
#include <tenon/call.h>
#include <tenon/kit.h>
#include <tenon/strides.h>

/* One loop of a copy. Steps are in bytes. */
typedef struct loop {
    int64_t count;
    int64_t to_step;
    int64_t from_step;
} loop;

/* The two innermost loops, over elements of `size` bytes. */
typedef struct plane {
    loop rows;
    loop columns;
    int64_t size;
} plane;

typedef void (*plane_fn)(char *to, const char *from, const plane *given);

enum {
    TILE = 32, /* Elements along each side. */
    BAND = 16, /* Rows that a transposition in registers writes side by side. */
    MOVE = 16, /* Bytes, as is the next. */
    LONG_ELEMENT = 256,
};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* With constant sizes and steps, each memcpy becomes one move, and the loop may become shuffles. */
TN_INLINE void copy_rows(char *restrict to, const char *restrict from, loop rows, loop columns,
                         int64_t size)
{
    for (int64_t i = 0; i < rows.count; i++) {
        TN_UNROLL(4)
        for (int64_t j = 0; j < columns.count; j++)
            memcpy(to + i * rows.to_step + j * columns.to_step,
                   from + i * rows.from_step + j * columns.from_step, (size_t)size);
    }
}

TN_INLINE void copy_elements(char *to, const char *from, plane it, int64_t size)
{
    int64_t count = it.columns.count;
    bool fills_vectors = size < MOVE && it.columns.to_step == size && count >= TILE;
    if (fills_vectors && it.columns.from_step == 0)
        copy_rows(to, from, it.rows, (loop){count, size, 0}, size);
    else if (fills_vectors && it.columns.from_step == -size)
        copy_rows(to, from, it.rows, (loop){count, size, -size}, size);
    else if (fills_vectors && it.columns.from_step == 2 * size)
        copy_rows(to, from, it.rows, (loop){count, size, 2 * size}, size);
    else
        copy_rows(to, from, it.rows, it.columns, size);
}

/* Covers each element with moves of `width`, the last of which overlaps the one before. */
TN_INLINE void cover_elements(char *to, const char *from, plane it, int64_t width)
{
    for (int64_t i = 0; i < it.rows.count; i++) {
        for (int64_t j = 0; j < it.columns.count; j++) {
            char *target = to + i * it.rows.to_step + j * it.columns.to_step;
            const char *source = from + i * it.rows.from_step + j * it.columns.from_step;
            memcpy(target, source, (size_t)width);
            for (int64_t done = width; width == MOVE && done < it.size - width; done += width)
                memcpy(target + done, tn_opaque(source + done), (size_t)width);
            memcpy(target + it.size - width, source + it.size - width, (size_t)width);
        }
    }
}

TN_INLINE void copy_any_plane(char *to, const char *from, const plane *it)
{
    if (it->size == 1)
        copy_elements(to, from, *it, 1);
    else if (it->size == 2)
        copy_elements(to, from, *it, 2);
    else if (it->size == 4)
        copy_elements(to, from, *it, 4);
    else if (it->size == 8)
        copy_elements(to, from, *it, 8);
    else if (it->size == 16)
        copy_elements(to, from, *it, 16);
    else if (it->size < 4 || it->size >= LONG_ELEMENT)
        copy_rows(to, from, it->rows, it->columns, it->size);
    else if (it->size < 8)
        cover_elements(to, from, *it, 4);
    else if (it->size < 16)
        cover_elements(to, from, *it, 8);
    else
        cover_elements(to, from, *it, 16);
}

static void copy_plane(char *to, const char *from, const plane *it)
{
    copy_any_plane(to, from, it);
}

/* A transposition goes tile by tile, so that each cache line is used whole. */
static void copy_tiles(char *to, const char *from, const plane *it)
{
    plane tile = *it;
    for (int64_t i = 0; i < it->rows.count; i += TILE) {
        for (int64_t j = 0; j < it->columns.count; j += TILE) {
            tile.rows.count = least(TILE, it->rows.count - i);
            tile.columns.count = least(TILE, it->columns.count - j);
            copy_plane(to + i * tile.rows.to_step + j * tile.columns.to_step,
                       from + i * tile.rows.from_step + j * tile.columns.from_step, &tile);
        }
    }
}

#define TN_BYTES 16
#define TN_BITS 32
#include "tensor/transpose.inc"
#define TN_BITS 64
#include "tensor/transpose.inc"
#undef TN_BYTES

#ifdef __x86_64__
TN_BEGIN_TARGET("avx2")
static void copy_plane_avx2(char *to, const char *from, const plane *it)
{
    copy_any_plane(to, from, it);
}

#define TN_BYTES 32
#define TN_BITS 32
#include "tensor/transpose.inc"
#define TN_BITS 64
#include "tensor/transpose.inc"
TN_END_TARGET()
#define IF_AVX2(condition, wide, narrow) ((condition) ? (wide) : (narrow))
#else
#define IF_AVX2(condition, wide, narrow) ((void)(condition), (narrow))
#endif

/* `offsets` has the bits of both views' addresses, and of all their steps. */
static plane_fn choose_method(const plane *it, uintptr_t offsets, bool has_avx2)
{
    if (it->rows.from_step == 0 || llabs(it->rows.from_step) >= llabs(it->columns.from_step))
        return IF_AVX2(has_avx2, copy_plane_avx2, copy_plane);
    if (it->rows.from_step != it->size || it->columns.to_step != it->size ||
        least(it->rows.count, it->columns.count) < 4)
        return copy_tiles;
    if (it->size == 4 && offsets % 4 == 0)
        return IF_AVX2(has_avx2 && it->columns.count >= 8, transpose_32_32, transpose_32_16);
    if (it->size == 8 && offsets % 8 == 0)
        return IF_AVX2(has_avx2, transpose_64_32, transpose_64_16);
    return copy_tiles;
}

/* Merges neighbouring axes, and grows `*size` by those that are dense in both views. The loops come
 * innermost first; there are at least two. */
static int32_t find_loops(const tn_view *to, const tn_view *from, loop *loops, int64_t *size)
{
    int32_t count = 0;
    for (int32_t axis = to->rank - 1; axis >= 0; axis--) {
        loop next = {to->shape[axis], to->strides[axis] * *size, from->strides[axis] * *size};
        count = TN_APPEND_OUTER_AXIS(loops, count, &next);
    }
    if (count > 0 && loops[0].to_step == *size && loops[0].from_step == *size) {
        *size *= loops[0].count;
        memmove(loops, loops + 1, (size_t)--count * sizeof *loops);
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

void tn_view_copy(const tn_view *to, const tn_view *from, int32_t isa)
{
    if (tn_view_count(to) == 0)
        return;
    loop loops[TN_MAX_RANK];
    loops[0] = (loop){1, 0, 0};
    int64_t size = tn_dtype_size(to->dtype);
    int32_t count = find_loops(to, from, loops, &size);
    const plane inner = {loops[1], loops[0], size};
    uintptr_t offsets = (uintptr_t)to->data | (uintptr_t)from->data;
    for (int32_t level = 0; level < count; level++)
        offsets |= (uintptr_t)(loops[level].to_step | loops[level].from_step);
    plane_fn method = choose_method(&inner, offsets, isa >= TN_ISA_AVX2);

    int64_t index[TN_MAX_RANK];
    memset(index, 0, (size_t)count * sizeof *index);
    int64_t to_offset = 0;
    int64_t from_offset = 0;
    for (int32_t level = 0; level < count;) {
        method((char *)to->data + to_offset, (const char *)from->data + from_offset, &inner);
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
