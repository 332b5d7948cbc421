/* Finds, without a branch, the first pivot in each lane that is not finite and positive. */
#ifndef LA_PIVOTS_H
#define LA_PIVOTS_H

#include "build.h"

typedef struct pivot_check {
    mask good;  /**< -1 while every pivot has been good. */
    mask count; /**< Of the good pivots before the first bad one. */
} pivot_check;

TN_INLINE pivot_check start_pivot_check(void)
{
    return (pivot_check){(mask){0} - 1, {0}};
}

TN_INLINE void check_pivot(pivot_check *check, vec pivot)
{
    check->good &= (mask)(pivot > 0) & (mask)(pivot < (real)INFINITY);
    check->count -= check->good;
}

/** Stores an `info` for each lane, and returns whether any failed. */
TN_INLINE bool finish_pivot_check(const pivot_check *check, int32_t *info)
{
    typedef int32_t infos __attribute__((vector_size(4 * LANES), aligned(4)));
    *(infos *)info = __builtin_convertvector((check->count + 1) & ~check->good, infos);
    return tn_any(~check->good);
}

#endif
