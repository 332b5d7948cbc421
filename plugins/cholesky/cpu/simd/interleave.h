/* Moves numbers between rows in memory and the lanes of vectors: a transposition.
 *
 * A square takes a whole vector of each row, so it touches each cache line as few times as can be.
 * Shorter rows go four elements at a time: the 16-byte pieces of a vector are loaded from different
 * rows, which does the costly part of the transposition for free. */
#ifndef LA_INTERLEAVE_H
#define LA_INTERLEAVE_H

#include "vector.h"

#define PIECE_LANES (128 / LA_BITS)
#define PIECES (LA_VECTOR_BYTES / 16)

typedef real piece __attribute__((vector_size(16), aligned(sizeof(real))));

#if LA_BITS == 32
#define PIECE_AT(lane) lane, lane + 1, lane + 2, lane + 3
#define ZIP_AT(lane) lane, lane + LANES, lane + 1, lane + 1 + LANES
#else
#define PIECE_AT(lane) lane, lane + 1
#define ZIP_AT(lane) lane, lane + LANES
#endif

/* The lanes that `AT` names, in each of that many pieces. */
#define IN_1(AT, lane) AT(lane)
#define IN_2(AT, lane) AT(lane), AT(lane + PIECE_LANES)
#define IN_4(AT, lane) IN_2(AT, lane), IN_2(AT, lane + 2 * PIECE_LANES)
#if PIECES == 1
#define IN_EACH IN_1
#elif PIECES == 2
#define IN_EACH IN_2
#else
#define IN_EACH IN_4
#endif

#define ZIP_LOW(a, b) __builtin_shufflevector(a, b, IN_EACH(ZIP_AT, 0))
#define ZIP_HIGH(a, b) __builtin_shufflevector(a, b, IN_EACH(ZIP_AT, PIECE_LANES / 2))
#define PIECE_OF(value, index) __builtin_shufflevector(value, value, PIECE_AT(index *PIECE_LANES))

/** Where each lane's row starts, relative to the first lane's. */
typedef struct lane_rows {
    int64_t offsets[LANES];
} lane_rows;

/** Lanes past `count` repeat the last row. */
static ALWAYS_INLINE void place_rows(lane_rows *rows, int64_t stride, int64_t count)
{
    int64_t offset = 0;
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
        rows->offsets[lane] = offset;
        offset += lane + 1 < count ? stride : 0;
    }
}

/* A piece from the row of `lane`, and from each row that has the same place in a later piece. */
static ALWAYS_INLINE vec load_pieces(const real *first, const lane_rows *rows, int lane)
{
    piece pieces[PIECES];
    UNROLLED
    for (int index = 0; index < PIECES; index++)
        pieces[index] = *(const piece *)(first + rows->offsets[lane + index * PIECE_LANES]);
#if PIECES == 1
    return pieces[0];
#elif PIECES == 2
    return __builtin_shufflevector(pieces[0], pieces[1], IN_2(PIECE_AT, 0));
#else
    return __builtin_shufflevector(__builtin_shufflevector(pieces[0], pieces[1], IN_2(PIECE_AT, 0)),
                                   __builtin_shufflevector(pieces[2], pieces[3], IN_2(PIECE_AT, 0)),
                                   IN_4(PIECE_AT, 0));
#endif
}

static ALWAYS_INLINE piece piece_of(vec value, int index)
{
#if PIECES == 4
    if (index >= 2)
        return index == 2 ? PIECE_OF(value, 2) : PIECE_OF(value, 3);
#endif
    return index == 0 ? PIECE_OF(value, 0) : PIECE_OF(value, (PIECES > 1));
}

/* Transposes, within each piece, the square that PIECE_LANES vectors make. */
static ALWAYS_INLINE void transpose_pieces(vec *values)
{
    UNROLLED
    for (int round = 0; round < PIECE_LANES / 2; round++) {
        vec zipped[PIECE_LANES];
        UNROLLED
        for (int index = 0; index < PIECE_LANES / 2; index++) {
            zipped[2 * index] = ZIP_LOW(values[index], values[index + PIECE_LANES / 2]);
            zipped[2 * index + 1] = ZIP_HIGH(values[index], values[index + PIECE_LANES / 2]);
        }
        UNROLLED
        for (int index = 0; index < PIECE_LANES; index++)
            values[index] = zipped[index];
    }
}

#if PIECES == 2
#define EVERY_OTHER(piece) PIECE_AT(piece *PIECE_LANES), PIECE_AT((piece + 2) * PIECE_LANES)
#else
#define EVERY_OTHER(piece)                                                                         \
    PIECE_AT(piece *PIECE_LANES), PIECE_AT((piece + 2) * PIECE_LANES),                             \
        PIECE_AT((piece + 4) * PIECE_LANES), PIECE_AT((piece + 6) * PIECE_LANES)
#endif

/* Transposes the square whose elements are the pieces of every PIECE_LANES-th vector. */
static ALWAYS_INLINE void exchange_pieces(vec *values)
{
#if PIECES > 1
    UNROLLED
    for (int round = 0; round < PIECES / 2; round++) {
        vec unzipped[PIECES];
        UNROLLED
        for (int index = 0; index < PIECES / 2; index++) {
            vec left = values[2 * index * PIECE_LANES];
            vec right = values[(2 * index + 1) * PIECE_LANES];
            unzipped[index] = __builtin_shufflevector(left, right, EVERY_OTHER(0));
            unzipped[index + PIECES / 2] = __builtin_shufflevector(left, right, EVERY_OTHER(1));
        }
        UNROLLED
        for (int index = 0; index < PIECES; index++)
            values[index * PIECE_LANES] = unzipped[index];
    }
#endif
    (void)values;
}

static ALWAYS_INLINE void transpose_square(vec values[LANES])
{
    UNROLLED
    for (int index = 0; index < PIECES; index++)
        transpose_pieces(values + index * PIECE_LANES);
    UNROLLED
    for (int index = 0; index < PIECE_LANES; index++)
        exchange_pieces(values + index);
}

/** Sets `to[i]` to element i of every row, for LANES elements. */
static ALWAYS_INLINE void gather_square(vec *to, const real *first, const lane_rows *rows)
{
    vec values[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        values[lane] = *(const loose_vec *)(first + rows->offsets[lane]);
    transpose_square(values);
    UNROLLED
    for (int index = 0; index < LANES; index++)
        to[index] = values[index];
}

/** The reverse, of vectors that are `step` apart. It goes from the last lane to the first, so a row
 * that several lanes share keeps its own lane. */
static ALWAYS_INLINE void scatter_square(real *first, const lane_rows *rows, const vec *from,
                                         int64_t step)
{
    vec values[LANES];
    UNROLLED
    for (int index = 0; index < LANES; index++)
        values[index] = from[index * step];
    transpose_square(values);
    UNROLLED
    for (int lane = LANES - 1; lane >= 0; lane--)
        *(loose_vec *)(first + rows->offsets[lane]) = values[lane];
}

/** Sets `values[i]` to element i of every row. */
static ALWAYS_INLINE void gather_four(vec values[4], const real *first, const lane_rows *rows)
{
#if LANES == 4
    gather_square(values, first, rows);
#else
    UNROLLED
    for (int start = 0; start < 4; start += PIECE_LANES) {
        UNROLLED
        for (int lane = 0; lane < PIECE_LANES; lane++)
            values[start + lane] = load_pieces(first + start, rows, lane);
        transpose_pieces(values + start);
    }
#endif
}

/** The reverse, which clobbers `values`. It goes from the last lane to the first, so a row that
 * several lanes share keeps its own lane. */
static ALWAYS_INLINE void scatter_four(real *first, const lane_rows *rows, vec values[4])
{
#if LANES == 4
    scatter_square(first, rows, values, 1);
#else
    UNROLLED
    for (int start = 0; start < 4; start += PIECE_LANES) {
        transpose_pieces(values + start);
        UNROLLED
        for (int lane = LANES - 1; lane >= 0; lane--)
            *(piece *)(first + start + rows->offsets[lane]) =
                piece_of(values[start + lane % PIECE_LANES], lane / PIECE_LANES);
    }
#endif
}

/** Stores element i of every row as the vector at `to + i * step`, for four elements. */
static ALWAYS_INLINE void interleave_four(real *to, int64_t step, const real *first,
                                          const lane_rows *rows)
{
    vec values[4];
    gather_four(values, first, rows);
    UNROLLED
    for (int index = 0; index < 4; index++)
        *(loose_vec *)(to + index * step) = values[index];
}

static ALWAYS_INLINE void deinterleave_four(real *first, const lane_rows *rows, const vec *from,
                                            int64_t step)
{
    scatter_four(first, rows, (vec[]){from[0], from[step], from[2 * step], from[3 * step]});
}

static ALWAYS_INLINE vec gather_one(const real *first, const lane_rows *rows)
{
    vec value = {0};
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        value[lane] = first[rows->offsets[lane]];
    return value;
}

static ALWAYS_INLINE void scatter_one(real *first, const lane_rows *rows, vec value)
{
    UNROLLED
    for (int lane = LANES - 1; lane >= 0; lane--)
        first[rows->offsets[lane]] = value[lane];
}

/** Interleaves `length` elements, at least four. The last four may overlap the four before them,
 * so nothing past `length` is touched. */
static ALWAYS_INLINE void interleave_fours(real *to, int64_t step, const real *first,
                                           const lane_rows *rows, int64_t length)
{
    for (int64_t next = 0; next < length; next += 4) {
        int64_t start = la_min(next, length - 4);
        interleave_four(to + start * step, step, opaque(first + start), rows);
    }
}

static ALWAYS_INLINE void deinterleave_fours(real *first, const lane_rows *rows, const vec *from,
                                             int64_t step, int64_t length)
{
    for (int64_t next = 0; next < length; next += 4) {
        int64_t start = la_min(next, length - 4);
        deinterleave_four(opaque(first + start), rows, from + start * step, step);
    }
}

/** Interleaves any number of elements, but is slow for LANES or more. */
static ALWAYS_INLINE void interleave_few(real *to, int64_t step, const real *first,
                                         const lane_rows *rows, int64_t length)
{
    if (LANES > 4 && length >= 4) {
        interleave_fours(to, step, first, rows, length);
        return;
    }
    ROLLED
    for (int64_t index = 0; index < length; index++)
        *(loose_vec *)(to + index * step) = gather_one(first + index, rows);
}

static ALWAYS_INLINE void deinterleave_few(real *first, const lane_rows *rows, const vec *from,
                                           int64_t step, int64_t length)
{
    if (LANES > 4 && length >= 4) {
        deinterleave_fours(first, rows, from, step, length);
        return;
    }
    ROLLED
    for (int64_t index = 0; index < length; index++)
        scatter_one(first + index, rows, from[index * step]);
}

/** Interleaves any number of elements. */
static ALWAYS_INLINE void interleave(real *to, int64_t step, const real *first,
                                     const lane_rows *rows, int64_t length)
{
    if (length < LANES) {
        interleave_few(to, step, first, rows, length);
        return;
    }
    for (int64_t next = 0; next < length; next += LANES) {
        int64_t start = la_min(next, length - LANES);
        vec values[LANES];
        gather_square(values, opaque(first + start), rows);
        UNROLLED
        for (int index = 0; index < LANES; index++)
            *(loose_vec *)(to + (start + index) * step) = values[index];
    }
}

static ALWAYS_INLINE void deinterleave(real *first, const lane_rows *rows, const vec *from,
                                       int64_t step, int64_t length)
{
    if (length < LANES) {
        deinterleave_few(first, rows, from, step, length);
        return;
    }
    for (int64_t next = 0; next < length; next += LANES) {
        int64_t start = la_min(next, length - LANES);
        scatter_square(opaque(first + start), rows, from + start * step, step);
    }
}

#endif
