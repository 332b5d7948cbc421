/* The steps around the library calls that touch each element once. */
#ifndef LA_CUDA_ELEMENTS_H
#define LA_CUDA_ELEMENTS_H

#include "array.h"

#include <tenon/types.h>

typedef enum la_action {
    /* For each element of `to`: */
    LA_COPY,             /**< from */
    LA_COPY_LOWER,       /**< from, with a real diagonal and zero above it */
    LA_SET_IDENTITY,     /**< 1 on the diagonal, and zero elsewhere */
    LA_CLEAR_UPPER,      /**< Zero above the diagonal. */
    LA_CLEAR_WITH_PIVOT, /**< Zero on it too. */
    LA_MIRROR,           /**< Above the diagonal, the conjugate of what is below it. */
    LA_ADD,              /**< to + alpha from */
    LA_SCALE,            /**< alpha other from, where `other` may have a row for each column */
    LA_DROP_COLUMNS,     /**< Zero, if the row of `other` for its column is. */
    LA_CLEAR_UNUSED,     /**< Zero, if the flag in `other` is 0. */
    LA_SPOIL,            /**< NaN, if the `info` in `other` is not 0 */
    LA_FINISH_FACTOR,    /**< The same, and otherwise zero above the diagonal. */

    /* For each item, where `to` is one number: */
    LA_LOG_DETERMINANT, /**< Of the factor `from`. */
    LA_LOG_DENSITY,     /**< Of the whitened column `from`, with the log determinant in `other`. */
    LA_MEND_DENSITY,    /**< From NaN to -inf, unless the column `from` - `other` has a NaN. */
    LA_ADD_UP,          /**< The sum of the column `from`. */
    LA_GIVE_VERDICT,    /**< Lowers the one verdict by the `info` in `from`, for item `other`. */

    /* For each diagonal element of `from`, lowers the `info` in `to` to its position if it is: */
    LA_FIND_BAD_PIVOT, /**< Not a finite, positive number. */
    LA_FIND_ZERO,

    /* For each row of `from`, sets the flag `to` to 1 if this is not all zero: */
    LA_FIND_USE,       /**< The row. */
    LA_FIND_LOWER_USE, /**< Its part in the lower triangle. */

    /* For each column of `to`, if the triangle `other` has a subnormal pivot, solves again for that
     * column of `from`. A library may multiply by the pivots' reciprocals, which then overflow. */
    LA_REDO_FORWARD,
    LA_REDO_BACKWARD, /**< `other` is an upper triangle. */
} la_action;

typedef struct la_step {
    la_action action;
    tn_dtype dtype;
    la_extent extent;
    la_array to;
    la_array from;
    la_array other;
    double alpha;
} la_step;

TN_EXTERN_C cudaError_t la_queue_step(void *stream, const la_step *step);

/** Lists the address of each matrix, as the libraries' batched routines want. */
TN_EXTERN_C cudaError_t la_queue_addresses(void *stream, const la_extent *extent,
                                           const la_array *array, int64_t element_bytes,
                                           void **out_addresses);

#endif
