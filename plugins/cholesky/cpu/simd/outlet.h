/* An outlet: streams a group's results to memory a band at a time, while they are being stored.
 *
 * Staging a whole group of large matrices would take it through the second-level cache and back.
 * Here each lane has a short stage, which stays in the first. Its item may start anywhere in a
 * cache line, so the lines that it streams are skewed against that stage, and the last of them ends
 * with the start of the next lane's item. */
#ifndef LA_OUTLET_H
#define LA_OUTLET_H

#include "build.h"

typedef struct outlet {
    char *stage;
    int64_t pitch; /**< Bytes from one lane's stage to the next. */
    char *to;      /**< The items, which lie side by side. Each is longer than a band. */
    int64_t item_bytes;
    int64_t count;
    int64_t done;   /**< Bytes of each item that come before the stage. */
    int64_t filled; /**< Bytes in each lane's stage. The user adds to it. */
    char heads[LANES][LA_CACHE_LINE];
} outlet;

TN_INLINE void open_outlet(outlet *out, const la_items *to, char *stage)
{
    int64_t line_bytes = to->first.rows * (int64_t)sizeof(real);
    out->stage = stage;
    out->pitch = la_band_pitch(line_bytes);
    out->to = to->first.data;
    out->item_bytes = to->first.rows * line_bytes;
    out->count = to->count;
    out->done = out->filled = 0;
}

TN_INLINE int64_t skew(const char *item)
{
    return (int64_t)(-(uintptr_t)item % LA_CACHE_LINE);
}

/** Streams the lines that every lane has whole, and moves what is left to the front. */
static NEVER_INLINE void drain_outlet(outlet *out)
{
    const int64_t bytes = (out->filled / LA_CACHE_LINE - 1) * LA_CACHE_LINE;
    const int64_t pitch = out->pitch;
    const int64_t item_bytes = out->item_bytes;
    char *from = out->stage;
    char *to = out->to + out->done;
    for (int64_t lane = 0; lane < out->count && out->done == 0; lane++)
        memcpy(out->heads[lane], from + lane * pitch, LA_CACHE_LINE);
    for (int64_t left = out->count; left > 0; left--, from += pitch, to += item_bytes) {
        TN_ROLLED
        for (int64_t offset = skew(to); offset < bytes; offset += LA_CACHE_LINE)
            la_stream_bytes(to + offset, from + offset, LA_CACHE_LINE);
        memcpy(from, from + bytes, 2 * (size_t)LA_CACHE_LINE);
    }
    out->done += bytes;
    out->filled -= bytes;
}

/** Writes the rest. The lines that the group shares with other groups get ordinary stores. */
static NEVER_INLINE void close_outlet(const outlet *out)
{
    const int64_t filled = out->filled;
    memcpy(out->to, out->heads[0], (size_t)skew(out->to));
    for (int64_t lane = 0; lane + 1 < out->count; lane++)
        memcpy(out->stage + lane * out->pitch + filled, out->heads[lane + 1], LA_CACHE_LINE);
    for (int64_t lane = 0; lane < out->count; lane++) {
        const char *from = out->stage + lane * out->pitch;
        char *to = out->to + lane * out->item_bytes + out->done;
        int64_t end = lane + 1 < out->count ? filled : filled - LA_CACHE_LINE + 1;
        int64_t offset = skew(to);
        TN_ROLLED
        for (; offset < end; offset += LA_CACHE_LINE)
            la_stream_bytes(to + offset, from + offset, LA_CACHE_LINE);
        if (offset < filled)
            memcpy(to + offset, from + offset, (size_t)(filled - offset));
    }
}

#endif
