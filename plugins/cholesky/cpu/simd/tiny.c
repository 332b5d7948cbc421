/* Cholesky of the smallest matrices, an item in each lane, as straight-line code for each order. */
#include "build.h"
#include "pivots.h"
#include "variants.h"

enum { MAX_SIZE = LA_TINY_ORDER * LA_TINY_ORDER };

TN_INLINE bool are_adjacent(const tn_lane_rows *rows)
{
    return rows->offsets[1] == 1 && rows->offsets[LANES - 1] == LANES - 1;
}

/* How many of a matrix's elements to transpose at once, when that many are left. */
TN_INLINE int part_length(int left, int size)
{
    return size >= LANES && left > 4 ? LANES : 4;
}

/* The compiler drops the loads of elements that are never used. */
TN_INLINE void load_matrix(vec *matrix, const real *first, const tn_lane_rows *rows, int size)
{
    if (size == 1) {
        matrix[0] =
            are_adjacent(rows) ? *(const tn_loose_vector *)first : tn_gather_one(first, rows);
        return;
    }
    TN_UNROLLED
    for (int next = 0; next < size;) {
        int count = part_length(size - next, size);
        int start = next + count <= size ? next : size - count;
        if (count == 4)
            tn_gather_four(matrix + start, first + start, rows);
        else
            tn_gather_square(matrix + start, first + start, rows);
        next += count;
    }
}

TN_INLINE void store_matrix(real *first, const tn_lane_rows *rows, const vec *matrix, int size)
{
    if (size == 1) {
        if (are_adjacent(rows))
            *(tn_loose_vector *)first = matrix[0];
        else
            tn_scatter_one(first, rows, matrix[0]);
        return;
    }
    TN_UNROLLED
    for (int next = 0; next < size;) {
        int count = part_length(size - next, size);
        int start = next + count <= size ? next : size - count;
        if (count == 4)
            tn_deinterleave_four(first + start, rows, matrix + start, 1);
        else
            tn_scatter_square(first + start, rows, matrix + start, 1);
        next += count;
    }
}

/* What memory does while a group is factored. */
typedef struct traffic {
    const char *input; /**< To prefetch; or NULL. */
    char *unwritten; /**< Where the last group's factors belong, if they are in `stage`; or NULL. */
    const char *stage;
} traffic;

/* A share for each column, since a burst would hold up the arithmetic. */
TN_INLINE void move_share(const traffic *memory, int column, int n)
{
    size_t bytes = sizeof(vec) * n;
    size_t offset = bytes * column;
    if (memory->input)
        tn_prefetch((char *)tn_opaque(memory->input) + offset, bytes);
    if (memory->unwritten)
        la_stream_bytes((char *)tn_opaque(memory->unwritten) + offset, memory->stage + offset,
                        bytes);
}

TN_INLINE bool factor_matrix(vec *matrix, int32_t *info, const traffic *memory, int n, bool upper)
{
    int down = upper ? 1 : n;
    int across = upper ? n : 1;
    pivot_check check = start_pivot_check();
    TN_UNROLLED
    for (int column = 0; column < n; column++) {
        vec reciprocal = {0};
        move_share(memory, column, n);
        TN_UNROLLED
        for (int row = column; row < n; row++) {
            vec value = matrix[row * down + column * across];
            TN_UNROLLED
            for (int k = 0; k < column; k++)
                value -= matrix[row * down + k * across] * matrix[column * down + k * across];
            if (row == column) {
                check_pivot(&check, value);
                value = tn_sqrt(value);
                reciprocal = 1 / value;
            } else {
                value *= reciprocal;
                matrix[column * down + row * across] = (vec){0};
            }
            matrix[row * down + column * across] = value;
        }
    }
    return finish_pivot_check(&check, info);
}

/* Otherwise the compiler works out every element's offset before the loop, and spills them all. */
TN_INLINE tn_lane_rows fresh_copy(const tn_lane_rows *rows)
{
    return *(const tn_lane_rows *)tn_opaque(rows);
}

TN_INLINE bool factor_items(const la_items *a, const la_items *l, int32_t *info,
                            la_residence residence, int n, bool upper)
{
    const size_t bytes = sizeof(vec) * n * n;
    const size_t lead = bytes + LA_LEAD_BYTES;
    const int64_t count = a->count;
    /* Smaller groups are read so nearly in order that the processor keeps up by itself. */
    const bool prefetches = residence != LA_IN_CACHE && a->stride == n * n && bytes >= 512;
    const bool streams = LA_CAN_STREAM && prefetches && residence == LA_ALL_COLD &&
                         l->stride == n * n && count >= 2 * LANES;
    /* Streams are aligned, so each starts `skew` bytes early, with the end of the group before,
     * which is in stage[0]. The first group, and the end of the last, get ordinary stores. */
    const size_t skew = (uintptr_t)l->first.data % sizeof(vec);
    vec stage[1 + MAX_SIZE];
    traffic memory = {.stage = (const char *)(stage + 1) - skew};
    tn_lane_rows from;
    tn_lane_rows to;
    bool failed = false;
    tn_place_rows(&from, a->stride, count);
    tn_place_rows(&to, l->stride, count);
    for (int64_t item = 0; item < count; item += LANES) {
        const real *input = (const real *)a->first.data + item * a->stride;
        real *output = (real *)l->first.data + item * l->stride;
        if (item > 0 && count - item < LANES) {
            tn_place_rows(&from, a->stride, count - item);
            tn_place_rows(&to, l->stride, count - item);
        }
        memory.input = prefetches ? (const char *)input + lead : NULL;
        vec matrix[MAX_SIZE];
        tn_lane_rows rows = fresh_copy(&from);
        load_matrix(matrix, tn_opaque(input), &rows, n * n);
        failed |= factor_matrix(matrix, info + item, &memory, n, upper);
        rows = fresh_copy(&to);
        bool stages = streams && item > 0 && count - item >= LANES;
        if (stages)
            stage[0] = item == LANES ? ((const tn_loose_vector *)output)[-1] : stage[n * n];
        store_matrix(tn_opaque(stages ? (real *)(stage + 1) : output), &rows, matrix, n * n);
        memory.unwritten = stages ? (char *)output - skew : NULL;
    }
    if (memory.unwritten)
        la_stream_bytes(memory.unwritten, memory.stage, bytes);
    if (streams)
        ((tn_loose_vector *)l->first.data)[count / LANES * n * n - 1] = stage[n * n];
    return failed;
}

#define DEFINE_ORDER(n)                                                                            \
    static bool factor_order_##n(const la_items *a, const la_items *l, int32_t *info,              \
                                 la_residence residence)                                           \
    {                                                                                              \
        if (n > 1 && a->first.column_stride != 1)                                                  \
            return factor_items(a, l, info, residence, n, true);                                   \
        return factor_items(a, l, info, residence, n, false);                                      \
    }

DEFINE_ORDER(1)
DEFINE_ORDER(2)
DEFINE_ORDER(3)
DEFINE_ORDER(4)
DEFINE_ORDER(5)
DEFINE_ORDER(6)
DEFINE_ORDER(7)
DEFINE_ORDER(8)

static bool factor_tiny(const la_items *a, const la_items *l, int32_t *info, la_residence residence)
{
    static bool (*const orders[])(const la_items *, const la_items *, int32_t *, la_residence) = {
        factor_order_1, factor_order_2, factor_order_3, factor_order_4,
        factor_order_5, factor_order_6, factor_order_7, factor_order_8};
    return orders[a->first.rows - 1](a, l, info, residence);
}

const la_engine VARIANT(la_tiny) = {.lanes = LANES, .factor_tiny = factor_tiny};
