/* The `simd` kernels: our own, for f32 and f64. */
#ifndef LA_SIMD_KERNELS_H
#define LA_SIMD_KERNELS_H

#include <tenon/plugin.h>

/** Registers them for every op, as built for the registrar's instruction set. */
/** Leaves in `registrar->data` what they need, which `free` releases. */
tn_status la_add_simd_kernels(tn_registrar *registrar);

#endif
