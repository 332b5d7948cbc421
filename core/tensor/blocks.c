#include "tensor/blocks.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, MOST_KEPT = 64, MOST_KEPT_BYTES = 256 << 20 };

/* Sizes that keep changing fill whatever room there is, so only a few blocks may take it all. */
enum { FEW_KEPT = 8, MANY_KEPT_BYTES = MOST_KEPT_BYTES / 2 };

/* Nobody waits for the lock: whoever finds it taken goes to the C library. So a fork is safe. */
static atomic_flag busy = ATOMIC_FLAG_INIT;
static tn_block kept[MOST_KEPT]; /* From the oldest. */
static size_t kept_count;
static size_t kept_bytes;

static tn_block remove_kept(size_t index)
{
    tn_block block = kept[index];
    kept_count--;
    kept_bytes -= block.bytes;
    memmove(&kept[index], &kept[index + 1], (kept_count - index) * sizeof block);
    return block;
}

static tn_block take_kept(size_t bytes)
{
    tn_block block = {NULL, bytes};
    if (atomic_flag_test_and_set(&busy))
        return block;
    for (size_t i = kept_count; i-- > 0 && !block.memory;)
        if (kept[i].bytes >= bytes && kept[i].bytes - bytes <= bytes / 4)
            block = remove_kept(i);
    atomic_flag_clear(&busy);
    return block;
}

tn_block tn_block_take(size_t bytes)
{
    tn_block block = take_kept(bytes);
    if (block.memory)
        return block;
    if (posix_memalign(&block.memory, HUGE_PAGE, bytes) != 0)
        return (tn_block){0};
    madvise(block.memory, bytes, MADV_HUGEPAGE);
    return block;
}

void tn_block_give(tn_block block)
{
    if (block.bytes > MOST_KEPT_BYTES || atomic_flag_test_and_set(&busy)) {
        free(block.memory);
        return;
    }
    while (kept_count == MOST_KEPT ||
           kept_bytes + block.bytes > (kept_count < FEW_KEPT ? MOST_KEPT_BYTES : MANY_KEPT_BYTES))
        free(remove_kept(0).memory);
    kept[kept_count++] = block;
    kept_bytes += block.bytes;
    atomic_flag_clear(&busy);
}

void tn_blocks_trim(void)
{
    if (atomic_flag_test_and_set(&busy))
        return;
    while (kept_count > 0)
        free(remove_kept(kept_count - 1).memory);
    atomic_flag_clear(&busy);
}
