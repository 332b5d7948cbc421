/* What the module's entry point takes from its other files. */
#ifndef TENON_BASE_CUDA_MODULE_H
#define TENON_BASE_CUDA_MODULE_H

#include <tenon/plugin.h>

#include "kernels.h"

/** Does a call of one of the reductions. */
tn_status base_gpu_reduce(tn_call *call, base_gpu_reduction_kind kind);

void base_gpu_add_matmul(tn_registrar *registrar);

#endif
