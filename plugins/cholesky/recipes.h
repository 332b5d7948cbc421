/* Recipes: each op as a few calls of an engine's primitives. */
#ifndef LA_RECIPES_H
#define LA_RECIPES_H

#include "engine.h"

/** How a recipe sees an operand, a result or a piece of scratch memory. */
typedef enum la_role {
    LA_ABSENT,
    LA_TRIANGLE, /**< n x n, of which only the lower triangle counts. */
    LA_SQUARE,   /**< n x n */
    LA_COLUMNS,  /**< n x k */
    LA_NUMBER,   /**< 1 x 1 */
    LA_INFO,     /**< The result that takes the worker's `info` in place of a failure. */
} la_role;

typedef struct la_recipe {
    const char *op;
    void (*run)(la_worker *worker);
    la_role inputs[LA_MAX_INPUTS];
    la_role outputs[LA_MAX_OUTPUTS];
    la_role scratch[LA_MAX_SCRATCH];
    int32_t matrix;      /**< The input that is factored, or solved with. */
    int32_t sweeps;      /**< If not 0, the op is nothing but that many triangular solves. */
    bool factors;        /**< It needs the worker's `factor`. */
    bool returns_factor; /**< That is its first result, and all that it computes. */
    bool merges;         /**< Items with the same matrix may be given as further columns. */
    bool is_gradient;    /**< Its last input is a cotangent; where that is zero, so are results. */
    /** An item has k points, whose vectors are its rows, and whose numbers are k x 1. */
    bool sums_points;
} la_recipe;

/** Ends with a recipe whose `op` is NULL. */
extern const la_recipe la_recipes[];

#endif
