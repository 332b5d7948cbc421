/* Engines: the few primitives from which every op is built, once for each way of running them.
 *
 * A triangular matrix is always a lower one here; an upper one arrives transposed. Right-hand sides
 * are always columns. One of a matrix's strides is 1, unless it has a single row or column. */
#ifndef LA_ENGINE_H
#define LA_ENGINE_H

#include "matrix.h"

#include <tenon/call.h>

enum {
    LA_MAX_INPUTS = 4,
    LA_MAX_OUTPUTS = 3,
    LA_MAX_SCRATCH = 2,
    LA_MAX_GROUP = 192,   /**< Items that a worker takes at once. Every lane count divides it. */
    LA_TINY_GROUP = 1024, /**< The same, for `factor_tiny`. */
    LA_MAX_LANES = 16,
    LA_PACE_UNIT = 1024,
    LA_CACHE_LINE = 64,
    LA_LEAD_BYTES = 8192, /**< What memory delivers while one request is under way. */
};

typedef struct la_engine la_engine;

/** Whole cache lines of a result that are still in a worker's memory. */
typedef struct la_pending {
    char *to;
    const char *from;
    uint64_t bytes;
} la_pending;

/** Where a batch is when its call starts. */
typedef enum la_residence {
    LA_IN_CACHE,
    LA_COLD_INPUT, /**< Its matrices are worth prefetching. */
    LA_ALL_COLD,   /**< Its results are also worth writing past the cache. */
} la_residence;

/** How lanes write the matrices of a result. */
typedef enum la_writing {
    LA_CACHED,   /**< With ordinary stores. */
    LA_STAGED,   /**< To the worker's `stage`, whose zeros are there already. */
    LA_STREAMED, /**< Past the cache, as they are stored. They are triangles, and lie side by side.
                  */
} la_writing;

/** Two ranges of memory that are needed soon, which an engine prefetches while it computes. The
 * pace comes from the work that the last group took. */
typedef struct la_lookahead {
    bool active;
    const char *input;
    const char *output; /**< NULL if there is only one. */
    uint64_t offset;    /**< Of the next line to ask for. */
    uint64_t work;      /**< Done on this group so far, in the engine's own units. */
    uint64_t pace;      /**< Bytes for each LA_PACE_UNIT of work. */
    la_pending pending; /**< It is written at the same pace. */
} la_lookahead;

typedef struct la_failure {
    int64_t item;
    int32_t info; /**< 0 if nothing has failed. */
} la_failure;

/** What one thread has to work on a group of items with. */
typedef struct la_worker {
    const la_engine *engine;
    la_matrix in[LA_MAX_INPUTS];
    la_matrix out[LA_MAX_OUTPUTS];
    la_matrix scratch[LA_MAX_SCRATCH];
    la_matrix factor; /**< Where the op's matrix is factored to. */
    /** Where a group's resulting matrices wait to be streamed, while the next group is computed. */
    char *stage;

    bool upper;         /**< The op's triangles were transposed on their way here. */
    bool transposed;    /**< A triangular solve is with the transpose of the lower triangle. */
    bool unit_diagonal; /**< A triangular solve takes the diagonal to be 1. */
    bool clears_factor; /**< The factor is a result, and needs zeros above its diagonal. */
    bool merged;        /**< Each column is an item, so all must be rounded alike. */
    bool new_matrix;    /**< Otherwise `factor`, `scratch` and `info` are as the last group left. */
    bool failed;        /**< Some `info` is not 0. */

    la_residence residence;

    /** The engine's own memory. With `spreads`, that of each thread follows it. */
    char *buffer;
    int64_t buffer_bytes;
    bool spreads; /**< This is the only worker, and may share a primitive among the threads. */
    tn_call *call;
    tn_status status; /**< TN_CANCELLED makes the primitives return early. */
    la_lookahead lookahead;

    const void *last_matrix;     /**< Where the last group's first matrix was. */
    int64_t last_count;          /**< Lanes that hold matrices from there on. */
    la_failure failure;          /**< Of the lowest item so far. */
    int32_t info[LA_TINY_GROUP]; /**< For each lane: 0, or the 1-based position of the failure. */
} la_worker;

/** What a solve computes. */
typedef uint32_t la_sweep;
enum {
    LA_FORWARD = 1U << 0U,              /**< x = L^-1 b */
    LA_BACKWARD = 1U << 1U,             /**< x = L^-T b */
    LA_BOTH = LA_FORWARD | LA_BACKWARD, /**< x = (L L^H)^-1 b */
    /** Only the lower triangle of a square x is wanted, which takes a third of the work. With
     * LA_FORWARD, b must be lower triangular. */
    LA_LOWER_ONLY = 1U << 2U,
};

/** What a triangular solve computes. */
static inline la_sweep la_one_sweep(const la_worker *worker)
{
    return worker->transposed ? LA_BACKWARD : LA_FORWARD;
}

/** to = from + alpha a b */
typedef struct la_product {
    const la_matrix *to;
    const la_matrix *from; /**< NULL for zero. It may be `to`, and is laid out as that is. */
    double alpha;
    const la_matrix *a;
    const la_matrix *b;
    bool lower;      /**< Only the lower triangle is wanted; the rest of `to` may get anything. */
    bool a_is_upper; /**< `a` is zero below its diagonal. */
} la_product;

/** One operand of consecutive items. */
typedef struct la_items {
    la_matrix first;
    int64_t stride; /**< In scalars. */
    int64_t count;
} la_items;

struct la_engine {
    /** Items that one element holds. With more than 1, an element is a vector, and operands pass
     * through `load` and `store`; otherwise the engine works on the caller's memory. */
    int64_t lanes;
    int64_t element_bytes;
    int64_t (*buffer_bytes)(int64_t n); /**< NULL if it needs no buffer. */

    /** `to` is laid out as `from` is, but the lines of a `lower` triangle of order `lanes` or more
     * may be any distance apart. */
    void (*load)(la_worker *worker, const la_matrix *to, const la_items *from, bool lower);
    /** With `lower`, the rest of each item is zero. */
    void (*store)(la_worker *worker, const la_items *to, const la_matrix *from, bool lower,
                  la_writing writing);
    /** Factors up to LA_TINY_GROUP items of order up to LA_TINY_ORDER, straight from and to the
     * caller's memory. Sets `info` for whole vectors of items, and returns whether any failed. */
    bool (*factor_tiny)(const la_items *a, const la_items *l, int32_t *info,
                        la_residence residence);
    /** Solves up to LA_MAX_GROUP items that have one right-hand side each, also straight from and
     * to the caller's memory. Sets `failed`, and with that `info`. */
    void (*solve_vectors)(la_worker *worker, const la_items *l, la_sweep sweep, const la_items *b,
                          const la_items *x);

    /** Factors the lower triangle of `a`, and sets `info`. With lanes, that is in place. */
    void (*factor)(la_worker *worker, const la_matrix *a, const la_matrix *l);
    /** `x` may be `b`. A zero on the diagonal sets `info`, unless that is set already. */
    void (*solve)(la_worker *worker, const la_matrix *l, la_sweep sweep, const la_matrix *b,
                  const la_matrix *x);
    /** Sets all of `inverse` to that of L L^H, and `info` as `solve` does. */
    void (*invert)(la_worker *worker, const la_matrix *l, const la_matrix *inverse);
    void (*multiply)(la_worker *worker, const la_product *product);
    void (*copy)(const la_matrix *to, const la_matrix *from);
    /** Copies the lower triangle's conjugate over the upper one. */
    void (*mirror)(const la_matrix *matrix);

    /* The rest is in elementwise.inc. */

    /** Zeroes what is above the diagonal, and with `diagonal` that too. */
    void (*clear_upper)(const la_matrix *matrix, bool diagonal);
    /** to += alpha from */
    void (*add)(const la_matrix *to, double alpha, const la_matrix *from);
    /** to = alpha weight from, where `weight` is one element, or has a row for each column. */
    void (*scale)(const la_matrix *to, double alpha, const la_matrix *weight,
                  const la_matrix *from);
    /** Zeroes each column whose row of `weights` is zero. */
    void (*drop_columns)(const la_matrix *matrix, const la_matrix *weights);
    /** Sets the one element `to` to the sum of the column `from`. */
    void (*add_up)(const la_matrix *to, const la_matrix *from);
    /** Sets `to`, which is real, to log det(L L^H). */
    void (*log_determinant)(const la_matrix *to, const la_matrix *l);
    /** Sets the row `to` to the normal log density of each column of `whitened`. */
    void (*log_density)(const la_matrix *to, const la_matrix *log_determinant,
                        const la_matrix *whitened);
    /** Whitening turns an infinite distance into NaN. This sets each NaN in the row `to` to -inf,
     * unless that column of x - mean has a NaN itself. */
    void (*mend_density)(const la_matrix *to, const la_matrix *x, const la_matrix *mean);
};

/** Does pieces `begin` to `end` of a primitive, with `buffer` to itself. */
typedef void (*la_piece_fn)(const void *job, int64_t begin, int64_t end, char *buffer);

/** Does `count` pieces of about `work` multiplications each, on several threads if it may. */
void la_spread(la_worker *worker, int64_t count, int64_t work, la_piece_fn run, const void *job);

#endif
