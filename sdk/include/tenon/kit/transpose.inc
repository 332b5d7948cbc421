/* Moves numbers between rows in memory and the lanes of vectors, for one variant of the kit.
 *
 * A square takes a whole vector of each row, so it touches each cache line as few times as can be.
 * Shorter rows go four elements at a time: the 16-byte pieces of a vector are loaded from different
 * rows, which does the costly part of the transposition for free. */

#define TN_PIECE_LANES (128 / TN_BITS)
#define TN_PIECES (TN_BYTES / 16)

#define tn_piece TN_VARIANT(tn_piece)
typedef tn_real tn_piece __attribute__((vector_size(16), aligned(sizeof(tn_real))));

#if TN_BITS == 32
#define TN_PIECE_AT(lane) lane, lane + 1, lane + 2, lane + 3
#define TN_ZIP_AT(lane) lane, lane + TN_LANES, lane + 1, lane + 1 + TN_LANES
#else
#define TN_PIECE_AT(lane) lane, lane + 1
#define TN_ZIP_AT(lane) lane, lane + TN_LANES
#endif

/* The lanes that `AT` names, in each of that many pieces. */
#define TN_IN_1(AT, lane) AT(lane)
#define TN_IN_2(AT, lane) AT(lane), AT(lane + TN_PIECE_LANES)
#define TN_IN_4(AT, lane) TN_IN_2(AT, lane), TN_IN_2(AT, lane + 2 * TN_PIECE_LANES)
#if TN_PIECES == 1
#define TN_IN_EACH TN_IN_1
#elif TN_PIECES == 2
#define TN_IN_EACH TN_IN_2
#else
#define TN_IN_EACH TN_IN_4
#endif

#define TN_ZIP_LOW(a, b) __builtin_shufflevector(a, b, TN_IN_EACH(TN_ZIP_AT, 0))
#define TN_ZIP_HIGH(a, b) __builtin_shufflevector(a, b, TN_IN_EACH(TN_ZIP_AT, TN_PIECE_LANES / 2))
#define TN_PIECE_OF(value, index)                                                                  \
    __builtin_shufflevector(value, value, TN_PIECE_AT(index *TN_PIECE_LANES))

/** Where each lane's row starts, relative to the first lane's. */
#define tn_lane_rows TN_VARIANT(tn_lane_rows)
typedef struct tn_lane_rows {
    int64_t offsets[TN_LANES];
} tn_lane_rows;

/** Lanes past `count` repeat the last row. */
#define tn_place_rows TN_VARIANT(tn_place_rows)
TN_INLINE void tn_place_rows(tn_lane_rows *rows, int64_t stride, int64_t count)
{
    int64_t offset = 0;
    TN_UNROLLED
    for (int lane = 0; lane < TN_LANES; lane++) {
        rows->offsets[lane] = offset;
        offset += lane + 1 < count ? stride : 0;
    }
}

/* A piece from the row of `lane`, and from each row that has the same place in a later piece. */
#define tn_load_pieces TN_VARIANT(tn_load_pieces)
TN_INLINE tn_vector tn_load_pieces(const tn_real *first, const tn_lane_rows *rows, int lane)
{
    tn_piece pieces[TN_PIECES];
    TN_UNROLLED
    for (int index = 0; index < TN_PIECES; index++)
        pieces[index] = *(const tn_piece *)(first + rows->offsets[lane + index * TN_PIECE_LANES]);
#if TN_PIECES == 1
    return pieces[0];
#elif TN_PIECES == 2
    return __builtin_shufflevector(pieces[0], pieces[1], TN_IN_2(TN_PIECE_AT, 0));
#else
    return __builtin_shufflevector(
        __builtin_shufflevector(pieces[0], pieces[1], TN_IN_2(TN_PIECE_AT, 0)),
        __builtin_shufflevector(pieces[2], pieces[3], TN_IN_2(TN_PIECE_AT, 0)),
        TN_IN_4(TN_PIECE_AT, 0));
#endif
}

#define tn_piece_of TN_VARIANT(tn_piece_of)
TN_INLINE tn_piece tn_piece_of(tn_vector value, int index)
{
#if TN_PIECES == 4
    if (index >= 2)
        return index == 2 ? TN_PIECE_OF(value, 2) : TN_PIECE_OF(value, 3);
#endif
    return index == 0 ? TN_PIECE_OF(value, 0) : TN_PIECE_OF(value, (TN_PIECES > 1));
}

/* Transposes, within each piece, the square that TN_PIECE_LANES vectors make. */
#define tn_transpose_pieces TN_VARIANT(tn_transpose_pieces)
TN_INLINE void tn_transpose_pieces(tn_vector *values)
{
    TN_UNROLLED
    for (int round = 0; round < TN_PIECE_LANES / 2; round++) {
        tn_vector zipped[TN_PIECE_LANES];
        TN_UNROLLED
        for (int index = 0; index < TN_PIECE_LANES / 2; index++) {
            zipped[2 * index] = TN_ZIP_LOW(values[index], values[index + TN_PIECE_LANES / 2]);
            zipped[2 * index + 1] = TN_ZIP_HIGH(values[index], values[index + TN_PIECE_LANES / 2]);
        }
        TN_UNROLLED
        for (int index = 0; index < TN_PIECE_LANES; index++)
            values[index] = zipped[index];
    }
}

#if TN_PIECES == 2
#define TN_EVERY_OTHER(index)                                                                      \
    TN_PIECE_AT(index *TN_PIECE_LANES), TN_PIECE_AT((index + 2) * TN_PIECE_LANES)
#else
#define TN_EVERY_OTHER(index)                                                                      \
    TN_PIECE_AT(index *TN_PIECE_LANES), TN_PIECE_AT((index + 2) * TN_PIECE_LANES),                 \
        TN_PIECE_AT((index + 4) * TN_PIECE_LANES), TN_PIECE_AT((index + 6) * TN_PIECE_LANES)
#endif

/* Transposes the square whose elements are the pieces of every TN_PIECE_LANES-th vector. */
#define tn_exchange_pieces TN_VARIANT(tn_exchange_pieces)
TN_INLINE void tn_exchange_pieces(tn_vector *values)
{
#if TN_PIECES > 1
    TN_UNROLLED
    for (int round = 0; round < TN_PIECES / 2; round++) {
        tn_vector unzipped[TN_PIECES];
        TN_UNROLLED
        for (int index = 0; index < TN_PIECES / 2; index++) {
            tn_vector left = values[2 * index * TN_PIECE_LANES];
            tn_vector right = values[(2 * index + 1) * TN_PIECE_LANES];
            unzipped[index] = __builtin_shufflevector(left, right, TN_EVERY_OTHER(0));
            unzipped[index + TN_PIECES / 2] =
                __builtin_shufflevector(left, right, TN_EVERY_OTHER(1));
        }
        TN_UNROLLED
        for (int index = 0; index < TN_PIECES; index++)
            values[index * TN_PIECE_LANES] = unzipped[index];
    }
#endif
    (void)values;
}

#define tn_transpose_square TN_VARIANT(tn_transpose_square)
TN_INLINE void tn_transpose_square(tn_vector values[TN_LANES])
{
    TN_UNROLLED
    for (int index = 0; index < TN_PIECES; index++)
        tn_transpose_pieces(values + index * TN_PIECE_LANES);
    TN_UNROLLED
    for (int index = 0; index < TN_PIECE_LANES; index++)
        tn_exchange_pieces(values + index);
}

/** Sets `to[i]` to element i of every row, for TN_LANES elements. */
#define tn_gather_square TN_VARIANT(tn_gather_square)
TN_INLINE void tn_gather_square(tn_vector *to, const tn_real *first, const tn_lane_rows *rows)
{
    tn_vector values[TN_LANES];
    TN_UNROLLED
    for (int lane = 0; lane < TN_LANES; lane++)
        values[lane] = *(const tn_loose_vector *)(first + rows->offsets[lane]);
    tn_transpose_square(values);
    TN_UNROLLED
    for (int index = 0; index < TN_LANES; index++)
        to[index] = values[index];
}

/** The reverse, of vectors that are `step` apart. It goes from the last lane to the first, so a row
 * that several lanes share keeps its own lane. */
#define tn_scatter_square TN_VARIANT(tn_scatter_square)
TN_INLINE void tn_scatter_square(tn_real *first, const tn_lane_rows *rows, const tn_vector *from,
                                 int64_t step)
{
    tn_vector values[TN_LANES];
    TN_UNROLLED
    for (int index = 0; index < TN_LANES; index++)
        values[index] = from[index * step];
    tn_transpose_square(values);
    TN_UNROLLED
    for (int lane = TN_LANES - 1; lane >= 0; lane--)
        *(tn_loose_vector *)(first + rows->offsets[lane]) = values[lane];
}

/** Sets `values[i]` to element i of every row. */
#define tn_gather_four TN_VARIANT(tn_gather_four)
TN_INLINE void tn_gather_four(tn_vector values[4], const tn_real *first, const tn_lane_rows *rows)
{
#if TN_LANES == 4
    tn_gather_square(values, first, rows);
#else
    TN_UNROLLED
    for (int start = 0; start < 4; start += TN_PIECE_LANES) {
        TN_UNROLLED
        for (int lane = 0; lane < TN_PIECE_LANES; lane++)
            values[start + lane] = tn_load_pieces(first + start, rows, lane);
        tn_transpose_pieces(values + start);
    }
#endif
}

/** The reverse, which clobbers `values`. It goes from the last lane to the first, so a row that
 * several lanes share keeps its own lane. */
#define tn_scatter_four TN_VARIANT(tn_scatter_four)
TN_INLINE void tn_scatter_four(tn_real *first, const tn_lane_rows *rows, tn_vector values[4])
{
#if TN_LANES == 4
    tn_scatter_square(first, rows, values, 1);
#else
    TN_UNROLLED
    for (int start = 0; start < 4; start += TN_PIECE_LANES) {
        tn_transpose_pieces(values + start);
        TN_UNROLLED
        for (int lane = TN_LANES - 1; lane >= 0; lane--)
            *(tn_piece *)(first + start + rows->offsets[lane]) =
                tn_piece_of(values[start + lane % TN_PIECE_LANES], lane / TN_PIECE_LANES);
    }
#endif
}

/** Stores element i of every row as the vector at `to + i * step`, for four elements. */
#define tn_interleave_four TN_VARIANT(tn_interleave_four)
TN_INLINE void tn_interleave_four(tn_real *to, int64_t step, const tn_real *first,
                                  const tn_lane_rows *rows)
{
    tn_vector values[4];
    tn_gather_four(values, first, rows);
    TN_UNROLLED
    for (int index = 0; index < 4; index++)
        *(tn_loose_vector *)(to + index * step) = values[index];
}

#define tn_deinterleave_four TN_VARIANT(tn_deinterleave_four)
TN_INLINE void tn_deinterleave_four(tn_real *first, const tn_lane_rows *rows, const tn_vector *from,
                                    int64_t step)
{
    tn_vector values[] = {from[0], from[step], from[2 * step], from[3 * step]};
    tn_scatter_four(first, rows, values);
}

#define tn_gather_one TN_VARIANT(tn_gather_one)
TN_INLINE tn_vector tn_gather_one(const tn_real *first, const tn_lane_rows *rows)
{
    tn_vector value = {0};
    TN_UNROLLED
    for (int lane = 0; lane < TN_LANES; lane++)
        value[lane] = first[rows->offsets[lane]];
    return value;
}

#define tn_scatter_one TN_VARIANT(tn_scatter_one)
TN_INLINE void tn_scatter_one(tn_real *first, const tn_lane_rows *rows, tn_vector value)
{
    TN_UNROLLED
    for (int lane = TN_LANES - 1; lane >= 0; lane--)
        first[rows->offsets[lane]] = value[lane];
}

/** Interleaves `length` elements, at least four. The last four may overlap the four before them,
 * so nothing past `length` is touched. */
#define tn_interleave_fours TN_VARIANT(tn_interleave_fours)
TN_INLINE void tn_interleave_fours(tn_real *to, int64_t step, const tn_real *first,
                                   const tn_lane_rows *rows, int64_t length)
{
    for (int64_t next = 0; next < length; next += 4) {
        int64_t start = next < length - 4 ? next : length - 4;
        tn_interleave_four(to + start * step, step, (tn_real *)tn_opaque(first + start), rows);
    }
}

#define tn_deinterleave_fours TN_VARIANT(tn_deinterleave_fours)
TN_INLINE void tn_deinterleave_fours(tn_real *first, const tn_lane_rows *rows,
                                     const tn_vector *from, int64_t step, int64_t length)
{
    for (int64_t next = 0; next < length; next += 4) {
        int64_t start = next < length - 4 ? next : length - 4;
        tn_deinterleave_four((tn_real *)tn_opaque(first + start), rows, from + start * step, step);
    }
}

/** Interleaves any number of elements, but is slow for TN_LANES or more. */
#define tn_interleave_few TN_VARIANT(tn_interleave_few)
TN_INLINE void tn_interleave_few(tn_real *to, int64_t step, const tn_real *first,
                                 const tn_lane_rows *rows, int64_t length)
{
    if (TN_LANES > 4 && length >= 4) {
        tn_interleave_fours(to, step, first, rows, length);
        return;
    }
    TN_ROLLED
    for (int64_t index = 0; index < length; index++)
        *(tn_loose_vector *)(to + index * step) = tn_gather_one(first + index, rows);
}

#define tn_deinterleave_few TN_VARIANT(tn_deinterleave_few)
TN_INLINE void tn_deinterleave_few(tn_real *first, const tn_lane_rows *rows, const tn_vector *from,
                                   int64_t step, int64_t length)
{
    if (TN_LANES > 4 && length >= 4) {
        tn_deinterleave_fours(first, rows, from, step, length);
        return;
    }
    TN_ROLLED
    for (int64_t index = 0; index < length; index++)
        tn_scatter_one(first + index, rows, from[index * step]);
}

/** Interleaves any number of elements. */
#define tn_interleave TN_VARIANT(tn_interleave)
TN_INLINE void tn_interleave(tn_real *to, int64_t step, const tn_real *first,
                             const tn_lane_rows *rows, int64_t length)
{
    if (length < TN_LANES) {
        tn_interleave_few(to, step, first, rows, length);
        return;
    }
    for (int64_t next = 0; next < length; next += TN_LANES) {
        int64_t start = next < length - TN_LANES ? next : length - TN_LANES;
        tn_vector values[TN_LANES];
        tn_gather_square(values, (tn_real *)tn_opaque(first + start), rows);
        TN_UNROLLED
        for (int index = 0; index < TN_LANES; index++)
            *(tn_loose_vector *)(to + (start + index) * step) = values[index];
    }
}

#define tn_deinterleave TN_VARIANT(tn_deinterleave)
TN_INLINE void tn_deinterleave(tn_real *first, const tn_lane_rows *rows, const tn_vector *from,
                               int64_t step, int64_t length)
{
    if (length < TN_LANES) {
        tn_deinterleave_few(first, rows, from, step, length);
        return;
    }
    for (int64_t next = 0; next < length; next += TN_LANES) {
        int64_t start = next < length - TN_LANES ? next : length - TN_LANES;
        tn_scatter_square((tn_real *)tn_opaque(first + start), rows, from + start * step, step);
    }
}

/* A list of INDEX(lane, which) for every lane. */
#define TN_LIST_2(INDEX, lane, which) INDEX((lane), which), INDEX((lane + 1), which)
#define TN_LIST_4(INDEX, lane, which)                                                              \
    TN_LIST_2(INDEX, lane, which), TN_LIST_2(INDEX, lane + 2, which)
#define TN_LIST_8(INDEX, lane, which)                                                              \
    TN_LIST_4(INDEX, lane, which), TN_LIST_4(INDEX, lane + 4, which)
#if TN_LANES == 2
#define TN_LIST(INDEX, which) TN_LIST_2(INDEX, 0, which)
#elif TN_LANES == 4
#define TN_LIST(INDEX, which) TN_LIST_4(INDEX, 0, which)
#elif TN_LANES == 8
#define TN_LIST(INDEX, which) TN_LIST_8(INDEX, 0, which)
#else
#define TN_LIST(INDEX, which) TN_LIST_8(INDEX, 0, which), TN_LIST_8(INDEX, 8, which)
#endif

/* Where a lane of vector `which` comes from, among the lanes of all the vectors given. */
#define TN_FROM_PAIRS(lane, which) (2 * lane + which)
#define TN_TO_PAIRS(lane, which) (lane % 2 * TN_LANES + (which * TN_LANES + lane) / 2)
#define TN_FROM_TRIPLES(lane, which) (3 * lane + which)
#define TN_TO_TRIPLES(lane, which)                                                                 \
    ((which * TN_LANES + lane) % 3 * TN_LANES + (which * TN_LANES + lane) / 3)

/* A shuffle takes two vectors, so one of three takes two steps. */
#define TN_EARLY(lane, pair) TN_EARLY_OF(lane, TN_APPLY(lane, TN_SPREAD pair))
#define TN_LATE(lane, pair) TN_LATE_OF(lane, TN_APPLY(lane, TN_SPREAD pair))
#define TN_EARLY_OF(lane, index) ((index) < 2 * TN_LANES ? (index) : -1)
#define TN_LATE_OF(lane, index) ((index) < 2 * TN_LANES ? lane : (index)-TN_LANES)
#define TN_SPREAD(INDEX, which) INDEX, which
#define TN_APPLY(...) TN_APPLY_TO(__VA_ARGS__)
#define TN_APPLY_TO(lane, INDEX, which) INDEX(lane, which)
#define TN_SHUFFLE_2(a, b, INDEX, which) __builtin_shufflevector(a, b, TN_LIST(INDEX, which))
#define TN_SHUFFLE_3(a, b, c, INDEX, which)                                                        \
    TN_SHUFFLE_2(TN_SHUFFLE_2(a, b, TN_EARLY, (INDEX, which)), c, TN_LATE, (INDEX, which))

/** Interleaves rows of one to four elements that lie one after another, one for every lane.
 */
#define tn_interleave_packed TN_VARIANT(tn_interleave_packed)
TN_INLINE void tn_interleave_packed(tn_vector *to, const tn_real *first, int length)
{
    const tn_loose_vector *from = (const tn_loose_vector *)first;
    tn_vector a = from[0];
    tn_vector b = from[length > 1];
    tn_vector c = from[length > 2 ? 2 : 0];
    tn_vector d = from[length - 1];
    if (length == 1) {
        to[0] = a;
    } else if (length == 2) {
        to[0] = TN_SHUFFLE_2(a, b, TN_FROM_PAIRS, 0);
        to[1] = TN_SHUFFLE_2(a, b, TN_FROM_PAIRS, 1);
    } else if (length == 3) {
        to[0] = TN_SHUFFLE_3(a, b, c, TN_FROM_TRIPLES, 0);
        to[1] = TN_SHUFFLE_3(a, b, c, TN_FROM_TRIPLES, 1);
        to[2] = TN_SHUFFLE_3(a, b, c, TN_FROM_TRIPLES, 2);
    } else {
        tn_vector evens[] = {TN_SHUFFLE_2(a, b, TN_FROM_PAIRS, 0),
                             TN_SHUFFLE_2(c, d, TN_FROM_PAIRS, 0)};
        tn_vector odds[] = {TN_SHUFFLE_2(a, b, TN_FROM_PAIRS, 1),
                            TN_SHUFFLE_2(c, d, TN_FROM_PAIRS, 1)};
        to[0] = TN_SHUFFLE_2(evens[0], evens[1], TN_FROM_PAIRS, 0);
        to[1] = TN_SHUFFLE_2(odds[0], odds[1], TN_FROM_PAIRS, 0);
        to[2] = TN_SHUFFLE_2(evens[0], evens[1], TN_FROM_PAIRS, 1);
        to[3] = TN_SHUFFLE_2(odds[0], odds[1], TN_FROM_PAIRS, 1);
    }
}

#define tn_deinterleave_packed TN_VARIANT(tn_deinterleave_packed)
TN_INLINE void tn_deinterleave_packed(tn_real *first, const tn_vector *from, int length)
{
    tn_loose_vector *to = (tn_loose_vector *)first;
    tn_vector a = from[0];
    tn_vector b = from[length > 1];
    tn_vector c = from[length > 2 ? 2 : 0];
    tn_vector d = from[length - 1];
    if (length == 1) {
        to[0] = a;
    } else if (length == 2) {
        to[0] = TN_SHUFFLE_2(a, b, TN_TO_PAIRS, 0);
        to[1] = TN_SHUFFLE_2(a, b, TN_TO_PAIRS, 1);
    } else if (length == 3) {
        to[0] = TN_SHUFFLE_3(a, b, c, TN_TO_TRIPLES, 0);
        to[1] = TN_SHUFFLE_3(a, b, c, TN_TO_TRIPLES, 1);
        to[2] = TN_SHUFFLE_3(a, b, c, TN_TO_TRIPLES, 2);
    } else {
        tn_vector evens[] = {TN_SHUFFLE_2(a, c, TN_TO_PAIRS, 0),
                             TN_SHUFFLE_2(a, c, TN_TO_PAIRS, 1)};
        tn_vector odds[] = {TN_SHUFFLE_2(b, d, TN_TO_PAIRS, 0), TN_SHUFFLE_2(b, d, TN_TO_PAIRS, 1)};
        to[0] = TN_SHUFFLE_2(evens[0], odds[0], TN_TO_PAIRS, 0);
        to[1] = TN_SHUFFLE_2(evens[0], odds[0], TN_TO_PAIRS, 1);
        to[2] = TN_SHUFFLE_2(evens[1], odds[1], TN_TO_PAIRS, 0);
        to[3] = TN_SHUFFLE_2(evens[1], odds[1], TN_TO_PAIRS, 1);
    }
}

#undef TN_PIECE_AT
#undef TN_ZIP_AT
#undef TN_IN_EACH
#undef TN_EVERY_OTHER
#undef TN_LIST
