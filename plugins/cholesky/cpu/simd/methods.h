/* Which engine the `simd` kernels use for a problem. */
#ifndef LA_METHODS_H
#define LA_METHODS_H

#include "../schedule.h"

typedef enum la_method { LA_TINY, LA_VECTORS, LA_LANES, LA_STRIPS, LA_ANY_METHOD } la_method;

/** The engine that should be fastest, of those built for `isa` or a narrower instruction set. A
 * `method` that can do the problem overrides that, and is then the one built for `isa`. */
const la_engine *la_choose_engine(const la_problem *problem, int32_t isa, la_method method);

#endif
