/* What each build of the engines defines. */
#ifndef LA_VARIANTS_H
#define LA_VARIANTS_H

#include "../../engine.h"

enum {
    LA_TINY_ORDER = 8,    /**< The largest order that has straight-line code of its own. */
    LA_LANES_ORDER = 128, /**< The largest order that a `lanes` engine takes. */
};

#define LA_DECLARE_VARIANT(variant)                                                                \
    extern const la_engine la_tiny_##variant, la_vectors_##variant, la_lanes_##variant,            \
        la_strips_##variant;                                                                       \
    tn_status la_mixture_run_##variant(tn_call *call);                                             \
    tn_status la_rows_run_##variant(tn_call *call)

LA_DECLARE_VARIANT(generic_f32);
LA_DECLARE_VARIANT(generic_f64);
LA_DECLARE_VARIANT(avx2_f32);
LA_DECLARE_VARIANT(avx2_f64);
LA_DECLARE_VARIANT(avx512_f32);
LA_DECLARE_VARIANT(avx512_f64);

#endif
