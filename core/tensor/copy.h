/* The strided copy behind tn_copy, transfers and constants. */
#ifndef TENON_TENSOR_COPY_H
#define TENON_TENSOR_COPY_H

#include <tenon/types.h>

/** Copies between views of one dtype and shape in the CPU's memory, at any alignment, with the
 * instructions that `isa` allows. */
void tn_view_copy(const tn_view *to, const tn_view *from, int32_t isa);

#endif
