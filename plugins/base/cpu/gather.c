/* The loops that make strided elements dense. They are written once, for any element size, and
 * inlined for each. */
#include "narrow.h"

typedef u32 four_words TN_VECTOR_OF(u32, 16);
typedef u64 two_longs __attribute__((vector_size(16), aligned(4), may_alias));

enum { PIECE = 16, LONG_ROW = 256, SMALL_PLANE = 512 }; /* Bytes. */

/* Covers `bytes` bytes, at least `width`, with pieces of that width. They come from `in`, whose
 * offsets are masked as those of a base_operand are. */
TN_INLINE void cover_row(char *out, const char *in, int64_t mask, int64_t bytes, int64_t width)
{
#pragma GCC unroll 2
    for (int64_t i = 0; i < bytes - width; i += width)
        memcpy(out + i, in + (i & mask), (size_t)width);
    memcpy(out + bytes - width, in + ((bytes - width) & mask), (size_t)width);
}

/* Short rows are not worth a call of memcpy. They have at least PIECE bytes. */
TN_INLINE void copy_row(char *out, const char *in, int64_t bytes)
{
    if (bytes >= LONG_ROW)
        memcpy(out, in, (size_t)bytes);
    else
        cover_row(out, in, DENSE, bytes, PIECE);
}

/* The row has at least PIECE bytes. */
TN_INLINE void repeat_in_row(char *out, const char *in, int64_t bytes, int64_t size)
{
    typedef u64 stored TN_VECTOR_OF(u8, VECTOR_BYTES);
    u64 words[2] = {0};
    memcpy(words, in, (size_t)size);
    TN_UNROLLED
    for (int64_t filled = size; filled < 8; filled *= 2)
        words[0] |= words[0] << (8 * filled);
    tn_bits copies;
    TN_UNROLLED
    for (int64_t i = 0; i < VECTOR_BYTES / 8; i++)
        copies[i] = words[size == 16 ? i % 2 : 0];

    if (bytes < VECTOR_BYTES) {
        cover_row(out, (const char *)&(two_longs){copies[0], copies[1]}, REPEATED, bytes, PIECE);
        return;
    }
#pragma GCC unroll 2
    for (int64_t i = 0; i < bytes - VECTOR_BYTES; i += VECTOR_BYTES)
        *(stored *)(out + i) = copies;
    *(stored *)(out + bytes - VECTOR_BYTES) = copies;
}

/* Transposes a square whose rows are PIECE bytes long. Strides are in bytes. */
TN_INLINE void transpose_square(char *out, int64_t out_stride, const char *in, int64_t in_stride,
                                int64_t size)
{
    if (size == 8) {
        two_longs a = *(const two_longs *)in;
        two_longs b = *(const two_longs *)(in + in_stride);
        *(two_longs *)out = __builtin_shufflevector(a, b, 0, 2);
        *(two_longs *)(out + out_stride) = __builtin_shufflevector(a, b, 1, 3);
        return;
    }
    four_words low[2];
    four_words high[2];
    TN_UNROLLED
    for (int64_t i = 0; i < 2; i++) {
        four_words a = *(const four_words *)(in + 2 * i * in_stride);
        four_words b = *(const four_words *)(in + (2 * i + 1) * in_stride);
        low[i] = __builtin_shufflevector(a, b, 0, 4, 1, 5);
        high[i] = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    }
    *(four_words *)out = __builtin_shufflevector(low[0], low[1], 0, 1, 4, 5);
    *(four_words *)(out + out_stride) = __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7);
    *(four_words *)(out + 2 * out_stride) = __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5);
    *(four_words *)(out + 3 * out_stride) = __builtin_shufflevector(high[0], high[1], 2, 3, 6, 7);
}

/* Transposes two squares, one below the other, to lie side by side. AVX2's shuffles treat each half
 * of a vector apart, and so do both at once. */
TN_INLINE void transpose_pair(char *out, int64_t out_stride, const char *in, int64_t in_stride,
                              int64_t size)
{
    int64_t side = PIECE / size;
#ifdef __AVX2__
    __m256i rows[4];
    TN_UNROLLED
    for (int64_t i = 0; i < side; i++)
        rows[i] = _mm256_loadu2_m128i((const void *)(in + (i + side) * in_stride),
                                      (const void *)(in + i * in_stride));
    TN_UNROLLED
    for (int64_t i = 0; i < side; i += 2) {
        __m256i left = rows[0];
        __m256i right = rows[1];
        if (size == 4) {
            left = i ? _mm256_unpackhi_epi32(left, right) : _mm256_unpacklo_epi32(left, right);
            right = i ? _mm256_unpackhi_epi32(rows[2], rows[3])
                      : _mm256_unpacklo_epi32(rows[2], rows[3]);
        }
        _mm256_storeu_si256((void *)(out + i * out_stride), _mm256_unpacklo_epi64(left, right));
        _mm256_storeu_si256((void *)(out + (i + 1) * out_stride),
                            _mm256_unpackhi_epi64(left, right));
    }
#else
    transpose_square(out, out_stride, in, in_stride, size);
    transpose_square(out + PIECE, out_stride, in + side * in_stride, in_stride, size);
#endif
}

/* Whether the plane's columns are dense, and it holds at least one square. */
TN_INLINE bool has_squares(base_plane in, int64_t size)
{
    return (size == 4 || size == 8) && in.row_stride == 1 && in.columns * size >= PIECE &&
           in.rows * size >= PIECE;
}

/* Transposes each block of `squares` squares in `count` planes, before going on to the next. */
TN_INLINE void transpose_blocks(char *out, int64_t out_stride, base_plane in, int64_t count,
                                int64_t step, int64_t size, int64_t squares)
{
    int64_t side = PIECE / size;
    for (int64_t j = 0; j < in.columns; j = tn_next_piece(j, squares * side, in.columns)) {
        const char *column = (const char *)in.data + j * in.column_stride * size;
        for (int64_t i = 0; i < in.rows; i = tn_next_piece(i, side, in.rows)) {
            for (int64_t item = 0; item < count; item++) {
                char *to = out + ((item * in.rows + i) * out_stride + j) * size;
                const char *from = column + (item * step + i) * size;
                if (squares == 1)
                    transpose_square(to, out_stride * size, from, in.column_stride * size, size);
                else
                    transpose_pair(to, out_stride * size, from, in.column_stride * size, size);
            }
        }
    }
}

TN_INLINE void transpose(char *out, int64_t out_stride, base_plane in, int64_t count, int64_t step,
                         int64_t size)
{
    if (in.columns * size / PIECE >= 2)
        transpose_blocks(out, out_stride, in, count, step, size, 2);
    else
        transpose_blocks(out, out_stride, in, count, step, size, 1);
}

/* Strides are in bytes. */
TN_INLINE void copy_each(char *out, int64_t out_stride, const char *in, int64_t in_stride,
                         int64_t count, int64_t size)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        memcpy(out + i * out_stride, in + i * in_stride, (size_t)size);
}

/* Picks every other element for most of a row, and says how many. It leaves at least the last,
 * after which there may be nothing to read. */
TN_INLINE int64_t pick_evens(char *out, const char *in, int64_t count, int64_t size)
{
    int64_t done = 0;
#if VECTOR_BYTES == 32
    for (; size >= 4 && (count - done) * size > VECTOR_BYTES; done += VECTOR_BYTES / size) {
        prefetch_stream(in + 2 * done * size, 2 * VECTOR_BYTES);
        _mm256_storeu_si256((void *)(out + done * size), load_evens(in + 2 * done * size, size));
    }
#else
    (void)out, (void)in, (void)count, (void)size;
#endif
    return done;
}

/* For a constant `stride`, which the compiler then turns into shuffles. */
TN_INLINE void pick_in_rows(char *out, int64_t out_stride, base_plane in, int64_t stride,
                            int64_t size)
{
    for (int64_t i = 0; i < in.rows; i++) {
        const char *from = (const char *)in.data + i * in.row_stride * size;
        char *to = out + i * out_stride * size;
        int64_t done = stride == 2 ? pick_evens(to, from, in.columns, size) : 0;
        VECTORISED
        for (int64_t j = done; j < in.columns; j++)
            memcpy(to + j * size, from + j * stride * size, (size_t)size);
    }
}

TN_INLINE void gather(char *out, int64_t out_stride, base_plane in, int64_t size)
{
    const char *from = in.data;
    int64_t bytes = in.columns * size;
    int64_t out_step = out_stride * size;
    int64_t row_step = in.row_stride * size;
    int64_t column_step = in.column_stride * size;
    if (bytes == PIECE && in.column_stride == 1 && row_step == 0 && out_step == PIECE) {
        repeat_in_row(out, from, in.rows * PIECE, PIECE);
    } else if (bytes >= PIECE && in.column_stride == 1) {
        for (int64_t i = 0; i < in.rows; i++)
            copy_row(out + i * out_step, from + i * row_step, bytes);
    } else if (bytes >= PIECE && in.column_stride == 0) {
        for (int64_t i = 0; i < in.rows; i++)
            repeat_in_row(out + i * out_step, from + i * row_step, bytes, size);
    } else if (bytes >= PIECE && row_step == 0 && in.rows > 1) {
        copy_each(out, size, from, column_step, in.columns, size);
        for (int64_t i = 1; i < in.rows; i++)
            copy_row(out + i * out_step, out, bytes);
    } else if (has_squares(in, size)) {
        transpose(out, out_stride, in, 1, 0, size);
    } else if (size <= 8 && bytes >= LONG_ROW && in.column_stride == 2) {
        pick_in_rows(out, out_stride, in, 2, size);
    } else if (size <= 8 && bytes >= LONG_ROW && in.column_stride == -1) {
        pick_in_rows(out, out_stride, in, -1, size);
    } else if (in.columns < 8 && in.columns < in.rows) {
        for (int64_t j = 0; j < in.columns; j++)
            copy_each(out + j * size, out_step, from + j * column_step, row_step, in.rows, size);
    } else {
        for (int64_t i = 0; i < in.rows; i++)
            copy_each(out + i * out_step, size, from + i * row_step, column_step, in.columns, size);
    }
}

/* A small plane is not worth a loop of its own, so the loop over planes goes innermost. */
TN_INLINE void gather_stack(char *out, base_plane in, int64_t count, int64_t step, int64_t size,
                            base_gather_fn gather_one)
{
    const char *from = in.data;
    int64_t bytes = in.rows * in.columns * size;
    if (bytes > SMALL_PLANE || count < in.rows) {
        for (int64_t item = 0; item < count; item++) {
            in.data = from + item * step * size;
            gather_one(out + item * bytes, in.columns, &in);
        }
    } else if (in.column_stride != 0 && in.column_stride != 1 && has_squares(in, size)) {
        transpose(out, in.columns, in, count, step, size);
    } else {
        for (int64_t i = 0; i < in.rows; i++) {
            base_plane same_row = {from + i * in.row_stride * size, count, in.columns, step,
                                   in.column_stride};
            gather_one(out + i * in.columns * size, in.rows * in.columns, &same_row);
        }
    }
}

#define GATHER_LOOPS(size)                                                                         \
    static void gather_##size(void *out, int64_t out_stride, const base_plane *in)                 \
    {                                                                                              \
        gather(out, out_stride, *in, size);                                                        \
    }                                                                                              \
    static void stack_##size(void *out, const base_plane *first, int64_t count, int64_t step)      \
    {                                                                                              \
        gather_stack(out, *first, count, step, size, gather_##size);                               \
    }

GATHER_LOOPS(1)
GATHER_LOOPS(2)
GATHER_LOOPS(4)
GATHER_LOOPS(8)
GATHER_LOOPS(16)

const base_gather_loops FOR_ISA(base_gather) = {
    .by_size = {[1] = gather_1, [2] = gather_2, [4] = gather_4, [8] = gather_8, [16] = gather_16},
    .stack_by_size = {[1] = stack_1, [2] = stack_2, [4] = stack_4, [8] = stack_8, [16] = stack_16},
};
