/* Large blocks of CPU memory.
 *
 * The C library returns these to the system when they are freed, and faulting their pages in again
 * costs more than most kernels do. So they use huge pages, and the last few are kept for reuse. */
#ifndef TENON_TENSOR_BLOCKS_H
#define TENON_TENSOR_BLOCKS_H

#include <stddef.h>

enum { TN_BLOCK_MINIMUM = 2 << 20 };

typedef struct tn_block {
    void *memory; /**< NULL when out of memory. */
    size_t bytes;
} tn_block;

/** A block of at least `bytes`. */
tn_block tn_block_take(size_t bytes);
void tn_block_give(tn_block block);

/** Frees the blocks that are being kept. */
void tn_blocks_trim(void);

#endif
