/* The interface of an op that gives a changed copy of its first operand. ABI 1.1. */
#ifndef TENON_REUSE_H
#define TENON_REUSE_H

#include <tenon/interface.h>

/** Version 1. Where nothing else needs that operand, and it is dense, a plan may give the first
 * result its memory. Each kernel of the op must allow for that, and can then skip the copy. */
#define TN_REUSE "tenon.reuse"

typedef struct tn_reuse {
    uint32_t size;
} tn_reuse;

#endif
