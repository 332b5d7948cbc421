#include "copy.h"

#include <tenon/cuda.cuh>
#include <tenon/strides.h>

namespace
{

/* Strides are in words. */
struct Axis {
    int64_t size;
    int64_t to;
    int64_t from;
};

/* The axes of a copy, innermost first. */
struct Walk {
    int32_t rank;
    Axis axes[TN_MAX_RANK + 1];

    void add(Axis axis)
    {
        rank = TN_APPEND_OUTER_AXIS(axes, rank, &axis);
    }
};

struct Few {
    unsigned char bytes[CUDA_FEW_BYTES];
};

template <typename Word>
cudaError_t copy_words(void *stream, const tn_view *to, const tn_view *from)
{
    int64_t words = tn_dtype_size(to->dtype) / int64_t{sizeof(Word)};
    Walk walk = {};
    walk.add({words, 1, 1});
    for (int32_t axis = to->rank - 1; axis >= 0; axis--)
        walk.add({to->shape[axis], to->strides[axis] * words, from->strides[axis] * words});

    Word *target = static_cast<Word *>(to->data);
    const Word *source = static_cast<const Word *>(from->data);
    return tn_cuda_queue_for(stream, tn_view_count(to) * words, [=] __device__(int64_t index) {
        int64_t to_offset = 0;
        int64_t from_offset = 0;
        for (int32_t level = 0; level < walk.rank; level++) {
            const Axis &axis = walk.axes[level];
            int64_t rest = level + 1 < walk.rank ? index / axis.size : 0;
            to_offset += (index - rest * axis.size) * axis.to;
            from_offset += (index - rest * axis.size) * axis.from;
            index = rest;
        }
        target[to_offset] = source[from_offset];
    });
}

} // namespace

cudaError_t cuda_copy_strided(void *stream, const tn_view *to, const tn_view *from)
{
    /* The widest word that divides the element and both addresses. */
    uintptr_t bits = reinterpret_cast<uintptr_t>(to->data) |
                     reinterpret_cast<uintptr_t>(from->data) |
                     static_cast<uintptr_t>(tn_dtype_size(to->dtype));
    if (bits % sizeof(uint64_t) == 0)
        return copy_words<uint64_t>(stream, to, from);
    if (bits % sizeof(uint32_t) == 0)
        return copy_words<uint32_t>(stream, to, from);
    if (bits % sizeof(uint16_t) == 0)
        return copy_words<uint16_t>(stream, to, from);
    return copy_words<uint8_t>(stream, to, from);
}

cudaError_t cuda_upload_few(void *stream, void *to, const void *from, int64_t bytes)
{
    Few few = {};
    memcpy(few.bytes, from, static_cast<size_t>(bytes));
    unsigned char *target = static_cast<unsigned char *>(to);
    return tn_cuda_queue_for(stream, bytes,
                             [=] __device__(int64_t index) { target[index] = few.bytes[index]; });
}
