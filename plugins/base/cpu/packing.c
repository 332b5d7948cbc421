/* The loops that pack the lower triangles of square matrices, row after row, and unpack them. */
#include "build.h"

#define DEFINE_LOOPS(T)                                                                            \
    static char *pack_##T(void *out, const base_plane *in)                                         \
    {                                                                                              \
        return pack(out, *in, sizeof(T));                                                          \
    }                                                                                              \
    static void unpack_##T(void *out, const void *in, int64_t count, int64_t order)                \
    {                                                                                              \
        unpack(out, in, count, order, sizeof(T));                                                  \
    }

typedef u64 piece TN_VECTOR_OF(u32, VECTOR_BYTES);

/* Copies whole vectors, of which the last may overrun the row, but stays within `readable` bytes.
 */
TN_INLINE void copy_roughly(char *out, const char *in, int64_t bytes, int64_t readable)
{
    int64_t i = 0;
    for (; bytes - i > VECTOR_BYTES; i += VECTOR_BYTES)
        *(piece *)(out + i) = *(const piece *)(in + i);
    i = base_min(i, readable - VECTOR_BYTES);
    *(piece *)(out + i) = *(const piece *)(in + i);
}

TN_INLINE void repeat_roughly(char *out, const char *in, int64_t bytes, int64_t size)
{
    u64 word = 0;
    memcpy(&word, in, (size_t)size);
    piece repeated = (piece){0} + (size == 8 ? word : word | word << 32U);
    for (int64_t i = 0; i < bytes; i += VECTOR_BYTES)
        *(piece *)(out + i) = repeated;
}

TN_INLINE char *pack(char *out, base_plane in, int64_t size)
{
    const char *row = in.data;
    int64_t width = in.columns * size;
    int64_t step = in.row_stride * size;
    if (in.column_stride == 0) {
        for (int64_t bytes = size; bytes <= width; out += bytes, bytes += size, row += step)
            repeat_roughly(out, row, bytes, size);
    } else if (in.column_stride == 1 && width >= VECTOR_BYTES) {
        for (int64_t bytes = size; bytes <= width; out += bytes, bytes += size, row += step)
            copy_roughly(out, row, bytes, width);
    } else {
        for (int64_t i = 0; i < in.rows; i++, row += step) {
            for (int64_t j = 0; j <= i; j++, out += size)
                memcpy(out, row + j * in.column_stride * size, (size_t)size);
        }
    }
    return out;
}

TN_INLINE void unpack(char *out, const char *in, int64_t count, int64_t order, int64_t size)
{
    int64_t width = order * size;
    memset(out, 0, (size_t)(count * order * width));
    for (int64_t item = 0; item < count; item++) {
        for (int64_t bytes = size; bytes <= width; in += bytes, bytes += size, out += width) {
            if (bytes >= VECTOR_BYTES)
                copy_roughly(out, in, bytes, bytes);
            for (int64_t i = 0; bytes < VECTOR_BYTES && i < bytes; i += size)
                memcpy(out + i, in + i, (size_t)size);
        }
    }
}

DEFINE_LOOPS(u32)
DEFINE_LOOPS(u64)

const base_triangle_loops FOR_ISA(base_triangle) = {
    .pack = {[4] = pack_u32, [8] = pack_u64},
    .unpack = {[4] = unpack_u32, [8] = unpack_u64},
};
