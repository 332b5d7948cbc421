/* Streaming stores, which write whole cache lines straight to memory.
 *
 * An ordinary store first reads the line that it is about to replace, and then keeps it in the
 * cache. For a result that is too large to stay there, that doubles the traffic, and holds up the
 * arithmetic while the lines arrive. */
#ifndef LA_STREAMING_H
#define LA_STREAMING_H

#include "../engine.h"

#include <string.h>
#include <tenon/kit.h>

typedef float la_stream_unit __attribute__((vector_size(TN_NATIVE_BYTES), aligned(1), may_alias));

#ifdef __x86_64__
#define LA_CAN_STREAM 1
#ifdef __AVX__
#define LA_STREAM "vmovntps"
#else
#define LA_STREAM "movntps"
#endif

/** `to` is aligned to a vector. */
static inline void la_stream(void *to, la_stream_unit value)
{
    __asm__(LA_STREAM " %1, %0" : "=m"(*(la_stream_unit *)to) : "v"(value));
}

/** Orders this thread's streamed lines before whatever it stores next. */
static inline void la_stream_fence(void)
{
    __asm__ volatile("sfence" : : : "memory");
}
#else
#define LA_CAN_STREAM 0

static inline void la_stream(void *to, la_stream_unit value)
{
    *(la_stream_unit *)to = value;
}

static inline void la_stream_fence(void)
{
}
#endif

static inline void la_stream_bytes(char *to, const char *from, uint64_t bytes)
{
#pragma GCC unroll 8
    for (uint64_t done = 0; done < bytes; done += TN_NATIVE_BYTES)
        la_stream(to + done, *(const la_stream_unit *)(from + done));
}

/** Bytes of each lane that an outlet gathers before it streams them; see simd/outlet.h. */
enum { LA_BAND_BYTES = 640 };

/** The room for that, one more line of a matrix, and the start of the next item. */
static inline int64_t la_band_pitch(int64_t line_bytes)
{
    return (la_pieces(LA_BAND_BYTES + line_bytes + LA_CACHE_LINE, LA_CACHE_LINE) | 1) *
           LA_CACHE_LINE;
}

/** Streams the next `bytes`, which are whole lines, and no more than are pending. */
static inline void la_pending_write(la_pending *pending, uint64_t bytes)
{
    la_pending left = *pending;
    la_stream_bytes(left.to, left.from, bytes);
    *pending = (la_pending){left.to + bytes, left.from + bytes, left.bytes - bytes};
}

/** Takes on a copy of at least a line. The lines that it shares with others are written now. */
static inline void la_pending_start(la_pending *pending, char *to, const char *from, uint64_t bytes)
{
    uint64_t head = -(uintptr_t)to % LA_CACHE_LINE;
    uint64_t tail = (bytes - head) % LA_CACHE_LINE;
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): every result has data. */
    memcpy(to, from, head);
    memcpy(to + bytes - tail, from + bytes - tail, tail);
    *pending = (la_pending){to + head, from + head, bytes - head - tail};
}

/** Asks for the part of the next group that goes with `work` units of this one's, and writes a
 * part of the last. Spread over a computation, these calls let the memory work at the same time as
 * the arithmetic does. Writing is the faster, since it must be over before this group is stored. */
TN_INLINE void la_prefetch_some(la_lookahead *lookahead, uint64_t work)
{
    enum { FETCHED = 4 * LA_CACHE_LINE, WRITTEN = 6 * LA_CACHE_LINE };
    if (!lookahead->active)
        return;
    uint64_t end = (lookahead->work += work) * lookahead->pace / LA_PACE_UNIT;
    uint64_t offset = lookahead->offset;
    const char *input = lookahead->input;
    const char *output = lookahead->output;
    TN_ROLLED
    for (; offset < end; offset += FETCHED) {
        tn_prefetch(input + offset, FETCHED);
        if (output)
            tn_prefetch(output + offset, FETCHED);
        else if (lookahead->pending.bytes >= WRITTEN)
            la_pending_write(&lookahead->pending, WRITTEN);
    }
    lookahead->offset = offset;
}

#endif
