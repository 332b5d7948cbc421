/* For <tenon/item.inc>: a body in one variant of the kit, and the loops that move its items. */

#ifndef TN_HAS_ITEM_VARIANTS
#include <tenon/kit.inc>

#if TN_BYTES
/* A square at a time, except that a short remainder is not worth another. */
TN_INLINE int64_t TN_VARIANT(tn_item_squares)(int64_t length)
{
    int64_t rest = length % TN_LANES;
    return length > TN_LANES && length > 4 && rest <= 4 ? length - rest : length;
}

/* Each moves all the whole groups of rows that have no gaps, and says how many items that was. */
TN_INLINE int64_t TN_VARIANT(tn_load_packed)(tn_vector *to, const tn_real *from, int64_t count,
                                             int length)
{
    int64_t item = 0;
    for (; count - item >= TN_LANES; item += TN_LANES, to += length)
        tn_interleave_packed(to, from + item * length, length);
    return item;
}

TN_INLINE int64_t TN_VARIANT(tn_store_packed)(tn_real *to, const tn_vector *from, int64_t count,
                                              int length)
{
    int64_t item = 0;
    for (; count - item >= TN_LANES; item += TN_LANES, from += length)
        tn_deinterleave_packed(to + item * length, from, length);
    return item;
}
#endif

static void TN_VARIANT(tn_item_load)(void *groups, const tn_item_rows *given)
{
    const tn_item_rows items = *given;
    const tn_real *from = (const tn_real *)items.first;
    tn_vector *to = (tn_vector *)groups;
#if TN_BYTES
    int64_t item = 0;
    if (items.stride == 1 && items.length == 1)
        item = TN_VARIANT(tn_load_packed)(to, from, items.count, 1);
    else if (items.stride == 2 && items.length == 2)
        item = TN_VARIANT(tn_load_packed)(to, from, items.count, 2);
    else if (items.stride == 3 && items.length == 3)
        item = TN_VARIANT(tn_load_packed)(to, from, items.count, 3);
    else if (items.stride == 4 && items.length == 4 && TN_BYTES == 64)
        item = TN_VARIANT(tn_load_packed)(to, from, items.count, 4);

    int64_t squares = TN_VARIANT(tn_item_squares)(items.length);
    tn_lane_rows rows;
    tn_place_rows(&rows, items.stride, TN_LANES);
    for (; item < items.count; item += TN_LANES) {
        const tn_real *first = from + item * items.stride;
        tn_real *group = (tn_real *)to + item * items.length;
        if (items.count - item < TN_LANES)
            tn_place_rows(&rows, items.stride, items.count - item);
        tn_interleave(group, TN_LANES, first, &rows, squares);
        if (squares < items.length)
            tn_interleave_four(group + (items.length - 4) * TN_LANES, TN_LANES,
                               first + items.length - 4, &rows);
    }
#else
    for (int64_t item = 0; item < items.count; item++)
        memcpy(to + item * items.length, from + item * items.stride,
               (size_t)items.length * sizeof *to);
#endif
}

/* The rows of a result have no gaps. */
static void TN_VARIANT(tn_item_store)(const tn_item_rows *given, const void *groups)
{
    const tn_item_rows items = *given;
    const tn_vector *from = (const tn_vector *)groups;
    tn_real *to = (tn_real *)items.first;
#if TN_BYTES
    int64_t item = 0;
    if (items.length == 1)
        item = TN_VARIANT(tn_store_packed)(to, from, items.count, 1);
    else if (items.length == 2)
        item = TN_VARIANT(tn_store_packed)(to, from, items.count, 2);
    else if (items.length == 3)
        item = TN_VARIANT(tn_store_packed)(to, from, items.count, 3);
    else if (items.length == 4 && TN_BYTES == 64)
        item = TN_VARIANT(tn_store_packed)(to, from, items.count, 4);

    int64_t squares = TN_VARIANT(tn_item_squares)(items.length);
    tn_lane_rows rows;
    tn_place_rows(&rows, items.length, TN_LANES);
    for (; item < items.count; item += TN_LANES) {
        tn_real *first = to + item * items.length;
        const tn_vector *group = from + item / TN_LANES * items.length;
        if (items.count - item < TN_LANES)
            tn_place_rows(&rows, items.length, items.count - item);
        tn_deinterleave(first, &rows, group, 1, squares);
        if (squares < items.length)
            tn_deinterleave_four(first + items.length - 4, &rows, group + items.length - 4, 1);
    }
#else
    memcpy(to, from, (size_t)(items.count * items.length) * sizeof *to);
#endif
}

/* A bit for each lane that is true. */
TN_INLINE uint32_t TN_VARIANT(tn_item_lanes)(tn_mask mask)
{
    uint32_t bits = 0;
    for (int lane = 0; lane < TN_LANES; lane++)
        bits |= TN_LANE(mask, lane) ? 1U << lane : 0;
    return bits;
}

#define TN_ON_FAILURE(mask, ...)                                                                   \
    tn_item_fail(tn_this->owner, tn_this->group, TN_VARIANT(tn_item_lanes)(mask), __VA_ARGS__)
#endif

#include TN_ITEM_FILE

TN_INLINE void TN_LOCAL(tn_run_groups)(tn_item item, const int64_t *dims, int64_t count)
{
    item.dims = dims;
    for (; count > 0; count -= TN_LANES, item.group++) {
        tn_mask active = tn_less(tn_lane_numbers(), (tn_integer)count);
        TN_LOCAL(tn_body)(&item, &active);
    }
}

/* The smallest items spend as long on their loops as in them, so they get copies without loops. */
static void TN_LOCAL(tn_run)(const tn_item *first, int64_t side, int64_t count)
{
    if (TN_BYTES > 16 && side == 2)
        TN_LOCAL(tn_run_groups)(*first, tn_item_twos, count);
    else if (TN_BYTES > 16 && side == 3)
        TN_LOCAL(tn_run_groups)(*first, tn_item_threes, count);
    else if (TN_BYTES > 16 && side == 4)
        TN_LOCAL(tn_run_groups)(*first, tn_item_fours, count);
    else
        TN_LOCAL(tn_run_groups)(*first, first->dims, count);
}
