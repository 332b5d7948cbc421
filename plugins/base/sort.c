/* base.sort and base.argsort. Both sort integer keys with a network, whose time does not depend on
 * their values. Threads take whole lines, or share the work of each line if those are long. */
#include <stdatomic.h>

#include "lines.h"

enum {
    /* Vectors that one task sorts, in its second-level cache. It is a power of the radix. */
    CHUNK = NETWORK_RADIX * NETWORK_RADIX * NETWORK_RADIX * NETWORK_RADIX,
    LONG_LINE = 1 << 16,
    SLACK = 64, /* Bytes after the keys, which fill their last vector. */
};

/* Sorting keys */

typedef struct merging {
    const base_network *network;
    char *keys;
    int64_t vector_bytes;
    int64_t count; /* Of vectors. */
    base_exchange pass;
} merging;

/* Sorts each chunk, or after a pass, finishes its part of the merge. */
static tn_status sort_chunks(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const merging *job = data;
    for (int64_t start = begin * CHUNK; start < end * CHUNK; start += CHUNK) {
        char *keys = job->keys + start * job->vector_bytes;
        if (job->pass.span)
            job->network->settle(keys, base_min(CHUNK, job->count - start), CHUNK, false);
        else
            job->network->sort(keys, base_min(CHUNK, job->count - start));
    }
    return TN_OK;
}

/* Items are the groups of the pass, in one span after another. */
static tn_status exchange_groups(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const merging *job = data;
    base_exchange pass = job->pass;
    while (begin < end) {
        int64_t start = begin / pass.step * pass.span;
        int64_t first = begin % pass.step;
        int64_t groups = base_min(pass.step - first, end - begin);
        pass.count = job->count - start;
        job->network->exchange(job->keys + start * job->vector_bytes, &pass, first, first + groups);
        begin += groups;
    }
    return TN_OK;
}

static tn_status sort_vectors(tn_call *call, merging *job)
{
    if (job->count <= CHUNK) {
        job->network->sort(job->keys, job->count);
        return TN_OK;
    }
    int64_t chunks = base_parts(job->count, CHUNK);
    TN_TRY(tn_parallel_for(call, chunks, 1, sort_chunks, job));
    for (int64_t merged = INT64_C(2) * CHUNK; merged / 2 < job->count; merged *= 2) {
        for (int64_t span = merged; span > CHUNK; span = job->pass.step) {
            job->pass = base_plan_exchange(job->count, span, span == merged);
            TN_TRY(tn_parallel_for(call, base_parts(job->count, span) * job->pass.step, CHUNK / 2,
                                   exchange_groups, job));
        }
        TN_TRY(tn_parallel_for(call, chunks, 1, sort_chunks, job));
    }
    return TN_OK;
}

/* Sorts keys of 4 or 8 bytes. It borrows the SLACK that follows them. */
static tn_status sort_keys(tn_call *call, char *keys, int64_t count, int64_t size)
{
    const base_order_loops *loops = ((const base_loops *)call->data)->order;
    const base_network *network = size == 4 ? &loops->narrow : &loops->wide;
    char borrowed[SLACK];
    char *end = keys + count * size;
    memcpy(borrowed, end, SLACK);
    int64_t greatest = size == 4 ? INT64_C(0x7FFFFFFF7FFFFFFF) : INT64_MAX;
    for (int64_t offset = 0; offset < SLACK; offset += 8)
        memcpy(end + offset, &greatest, 8);
    merging job = {network, keys, network->lanes * size,
                   .count = base_parts(count, network->lanes)};
    tn_status status = sort_vectors(call, &job);
    memcpy(end, borrowed, SLACK);
    return status;
}

/* Sorting lines */

typedef struct sorting {
    tn_call *call;
    const base_order *order;
    base_lines lines;
    bool descending;
    bool gives_indices;
    int64_t size;
    int64_t key_size;
    uint32_t index_bits;
    char *scratch; /* Each thread has room for a line's keys, and for its words if it needs them. */
    int64_t key_bytes;
    int64_t scratch_bytes;
} sorting;

static int64_t key_at(const void *keys, int64_t size, uint64_t index)
{
    return size == 4 ? ((const int32_t *)keys)[index] : ((const int64_t *)keys)[index];
}

/* Sorts words, whose low bits are rising indices, by the keys at those. As much of a key as fits
 * goes above its index, which then breaks ties. Words that tie only for lack of room go again. */
static tn_status sort_words(const sorting *job, const void *keys, uint64_t *words, int64_t count)
{
    const int64_t size = job->key_size;
    const uint32_t bits = job->index_bits;
    const uint64_t mask = (UINT64_C(1) << bits) - 1;
    int64_t least = INT64_MAX;
    int64_t greatest = INT64_MIN;
    for (int64_t i = 0; i < count; i++) {
        least = base_min(least, key_at(keys, size, words[i] & mask));
        greatest = base_max(greatest, key_at(keys, size, words[i] & mask));
    }
    if (least == greatest)
        return TN_OK;
    if (count > LONG_LINE)
        TN_TRY(tn_poll(job->call));
    uint32_t needed = 1 + base_floor_log2((uint64_t)greatest - (uint64_t)least) + bits;
    uint32_t lost = needed > 63 ? needed - 63 : 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t index = words[i] & mask;
        words[i] = ((uint64_t)key_at(keys, size, index) - (uint64_t)least) >> lost << bits | index;
    }
    TN_TRY(sort_keys(job->call, (char *)words, count, 8));
    for (int64_t first = 0, end = 1; lost && end < count; first = end++) {
        while (end < count && (words[end] ^ words[first]) <= mask)
            end++;
        if (end - first > 1)
            TN_TRY(sort_words(job, keys, words + first, end - first));
    }
    return TN_OK;
}

typedef struct one_line {
    const sorting *job;
    const char *x;
    char *out;
    char *keys;
    uint64_t *words;
    atomic_bool has_negative_zero;
} one_line;

static tn_status load_keys(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    one_line *it = data;
    const sorting *job = it->job;
    int64_t stride = job->lines.inner;
    if (job->order->to_keys(it->keys + begin * job->key_size, it->x + begin * stride * job->size,
                            end - begin, stride, job->descending))
        it->has_negative_zero = true;
    uint64_t *words = it->words;
    for (int64_t i = begin; words && i < end; i++)
        words[i] = (uint64_t)i;
    return TN_OK;
}

static tn_status store_results(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    const one_line *it = data;
    const sorting *job = it->job;
    const uint64_t *words = it->words;
    int64_t stride = job->lines.inner;
    if (!words)
        job->order->from_keys(it->out + begin * stride * job->size,
                              it->keys + begin * job->key_size, end - begin, stride,
                              job->descending);
    uint64_t *indices = (uint64_t *)it->out;
    uint64_t mask = (UINT64_C(1) << job->index_bits) - 1;
    for (int64_t i = begin; words && i < end; i++)
        indices[i * stride] = words[i] & mask;
    return TN_OK;
}

static inline tn_status for_whole_line(one_line *it, tn_task_fn task)
{
    int64_t count = it->job->lines.length;
    return count <= LONG_LINE ? task(it, 0, count, 0)
                              : tn_parallel_for(it->job->call, count, LONG_LINE, task, it);
}

static tn_status sort_line(const sorting *job, int64_t offset, char *keys)
{
    int64_t count = job->lines.length;
    one_line it = {.job = job,
                   .x = (const char *)job->call->inputs[0].data + offset * job->size,
                   .out = (char *)job->call->outputs[0].data +
                          offset * (job->gives_indices ? 8 : job->size),
                   .keys = keys,
                   .words = job->gives_indices ? (uint64_t *)(keys + job->key_bytes) : NULL};
    TN_TRY(for_whole_line(&it, load_keys));
    TN_TRY(it.words ? sort_words(job, keys, it.words, count)
                    : sort_keys(job->call, keys, count, job->key_size));
    TN_TRY(for_whole_line(&it, store_results));
    if (!it.words && it.has_negative_zero)
        job->order->restore_zeros(it.out, it.x, count, job->lines.inner);
    return TN_OK;
}

static tn_status sort_lines(void *data, int64_t begin, int64_t end, int32_t thread)
{
    const sorting *job = data;
    const base_lines *lines = &job->lines;
    for (int64_t line = begin; line < end; line++) {
        int64_t offset = line / lines->inner * lines->length * lines->inner + line % lines->inner;
        TN_TRY(sort_line(job, offset, job->scratch + thread * job->scratch_bytes));
    }
    return TN_OK;
}

static int64_t room_for(int64_t count, int64_t size)
{
    return base_parts(count * size, SLACK) * SLACK + SLACK;
}

static tn_status run(tn_call *call, bool gives_indices)
{
    const tn_view *x = &call->inputs[0];
    sorting job = {.call = call,
                   .order = &((const base_loops *)call->data)->order->of[base_slot(x->dtype)],
                   .lines = base_lines_of(x, call->attrs[0].i),
                   .descending = call->attrs[1].i,
                   .gives_indices = gives_indices,
                   .size = tn_dtype_size(x->dtype),
                   .key_size = base_max(4, tn_dtype_size(x->dtype))};
    int64_t length = job.lines.length;
    int64_t count = job.lines.outer * job.lines.inner;
    int64_t grain = base_parts(LONG_LINE / 4, length);
    bool shares_lines = length <= LONG_LINE && count > grain;
    job.index_bits = 1 + base_floor_log2((uint64_t)length);
    job.key_bytes = room_for(length, job.key_size);
    job.scratch_bytes = job.key_bytes + (gives_indices ? room_for(length, 8) : 0);
    job.scratch = tn_workspace(call, (shares_lines ? call->thread_count : 1) * job.scratch_bytes);
    if (!job.scratch)
        return TN_OUT_OF_MEMORY;
    if (shares_lines)
        return tn_parallel_for(call, count, grain, sort_lines, &job);
    for (int64_t line = 0; line < count; line += grain) {
        if (line > 0 && tn_poll(call))
            return TN_CANCELLED;
        TN_TRY(sort_lines(&job, line, base_min(line + grain, count), 0));
    }
    return TN_OK;
}

static tn_status run_sort(tn_call *call)
{
    return run(call, false);
}

static tn_status run_argsort(tn_call *call)
{
    return run(call, true);
}

static tn_status infer_sort(tn_call *call)
{
    return base_infer_along(call, call->inputs[0].dtype);
}

static tn_status infer_argsort(tn_call *call)
{
    return base_infer_along(call, TN_I64);
}

#define SORT(op, result)                                                                           \
    SCHEMA(#op, "(T x, int axis = -1, bool descending = false) -> " result " where T in (" ORDERED \
                ")"),                                                                              \
        .infer = infer_##op, .run = run_##op, .sample = base_sample_along
#define STABLY " Equal elements keep their order, and NaN is the greatest."

const base_op base_sort_ops[] = {
    {SORT(sort, "T"), .doc = "The elements of x, sorted along an axis." STABLY},
    {SORT(argsort, "i64"), .doc = "The indices that sort x along an axis." STABLY},
    {0},
};
