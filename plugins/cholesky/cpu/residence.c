/* Size alone does not tell: a program that brings 200 KB of fresh matrices needs prefetching and
 * streaming stores, which halve its time, and one that has just computed them is better off
 * without. No instruction says where a line is, but the time that one load takes does. */
#include "residence.h"

#include <time.h>

enum {
    CORE_CACHE_BYTES = 512 << 10, /* With as much again of results, it fills a core's own caches. */
    SHARED_CACHE_BYTES = 8 << 20, /* The same, for its share of the last level. */
    MEMORY_NANOSECONDS = 60,      /* The last level answers sooner than this, and memory later. */
};

static int64_t nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* Reading the clock waits for the loads before it. The first interval is the clock's own cost. */
static bool is_in_memory(const volatile char *byte)
{
    int64_t start = nanoseconds();
    int64_t middle = nanoseconds();
    (void)*byte;
    return nanoseconds() - middle > middle - start + MEMORY_NANOSECONDS;
}

la_residence la_find_residence(const char *input, const char *output, int64_t bytes)
{
    if (bytes >= SHARED_CACHE_BYTES)
        return LA_ALL_COLD;
    if (bytes < LA_PROBED_BYTES || !is_in_memory(input))
        return LA_IN_CACHE;
    /* A small result in memory that was just used is likely to be used again at once. */
    if (bytes < CORE_CACHE_BYTES && output && !is_in_memory(output))
        return LA_COLD_INPUT;
    return LA_ALL_COLD;
}
