/* The gradients of the items that nothing has used. */
#ifndef LA_UNUSED_H
#define LA_UNUSED_H

#include <tenon/call.h>

/** Runs a gradient op's schedule, and then zeroes the results of each item whose cotangent is zero.
 * An item that failed, or is not finite, would otherwise give NaN, and spoil every sum it joins. */
tn_status la_run_gradient(tn_call *call);

#endif
