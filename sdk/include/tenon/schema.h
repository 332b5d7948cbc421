/* A registered op as the runtime parsed it from its schema.
 *
 * The runtime owns these structs. They never change, and live as long as it does, even after
 * the op is redefined. */
#ifndef TENON_SCHEMA_H
#define TENON_SCHEMA_H

#include <tenon/arg.h>

/** Of one op; also the limit on its results and its named dimensions. */
#define TN_MAX_PARAMS 64

enum {
    TN_PARAM_OPTIONAL = 1U << 0U, /**< `?` */
    TN_PARAM_INPLACE = 1U << 1U,  /**< `!`, on the operand and on the result tied to it. */
    TN_PARAM_LIST = 1U << 2U,     /**< `*` */
    TN_PARAM_SHAPED = 1U << 3U,   /**< It has a shape pattern. */
    TN_PARAM_BATCHED = 1U << 4U,  /**< The pattern starts with `...`. */
    TN_PARAM_REAL = 1U << 5U,     /**< A result of dtype `real(T)`. */
    TN_PARAM_MUTABLE = 1U << 6U,  /**< Scalar, IntScalar or IntArray: takes a value too. */
    TN_PARAM_LATER = 1U << 7U,    /**< After the `;`: not in the op's first edition. ABI 1.1. */
};

/** A parameter or a result. */
typedef struct tn_param {
    uint32_t size;
    tn_kind kind; /**< TN_ARG_TENSOR for an operand or result; any other is an attribute. */
    uint32_t flags;
    int32_t slot;             /**< Its index among a tn_call's inputs, attrs or outputs. */
    const char *name;         /**< An unnamed result is "out"; of several, "out0", "out1"... */
    const char *type_text;    /**< As in the schema, such as "T[..., n, n]". */
    const char *default_text; /**< As in the schema; NULL if it has no default. */
    tn_arg default_value;
    tn_dtype dtype;      /**< A fixed dtype, or TN_NO_DTYPE. */
    int32_t variable;    /**< Index into tn_op.variables, or -1. */
    int32_t tied;        /**< With INPLACE, the index of its result or its parameter; else -1. */
    int32_t rank;        /**< Dimensions in the pattern, not counting `...`. */
    const int64_t *dims; /**< Each is a size, or if negative, ~index into tn_op.dims. */
} tn_param;

/** Whether every call must give it. */
static inline bool tn_param_is_required(const tn_param *param)
{
    return !param->default_text && !(param->flags & TN_PARAM_OPTIONAL);
}

/** A dtype variable, such as `T`. */
typedef struct tn_variable {
    uint32_t size;
    int32_t dtype_count; /**< 0 if it has no `where` clause, and so takes any dtype. */
    const tn_dtype *dtypes;
    const char *name;
    int32_t later_dtype_count; /**< How many of `dtypes` are after the `;`. ABI 1.1. */
} tn_variable;

/** A named dimension, such as `n`. */
typedef struct tn_dim {
    uint32_t size;
    int32_t bound; /**< For the `k` of `k <= n`, the index of `n`; else -1. */
    const char *name;
    int32_t param; /**< The `int` attribute of the same name, which gives its size; else -1. */
} tn_dim;

enum {
    /** It does more than compute its results. Passes never merge, move, fold or drop it. */
    TN_OP_EFFECTS = 1U << 0U,
    /** It fails for some values, and callers rely on that. Passes never drop it, and keep the
     * order of such failures. */
    TN_OP_CHECKS = 1U << 1U,
    /** Its one result is its one parameter, a `dense` attribute. Programs hold constants in the
     * first such op that was registered. */
    TN_OP_CONSTANT = 1U << 2U,
    /** Given operands of rank 0, its first result is a vector of them, in order. Where that is a
     * mutable attribute, infermeta sees the constants among them. */
    TN_OP_STACKS = 1U << 3U,
    /** It must run on the caller's thread, or costs much to start. Passes never slice it. */
    TN_OP_WHOLE = 1U << 4U,
    /** Only stored text has it, and its TN_EXPANSION takes its place when that is read. It is not
     * listed. ABI 1.1. */
    TN_OP_OBSOLETE = 1U << 5U,
    /** Its kernels keep their operands with tn_retain. A host that can then shares its memory, and
     * does not just lend it, so nothing is copied. ABI 1.1. */
    TN_OP_RETAINS = 1U << 6U,

    /* The runtime derives the flags below. */

    /** Every operand and result has a shape pattern, so its kernels see a batch. */
    TN_OP_PATTERN = 1U << 16U,
    /** A pattern op whose results all start with `...`: each item of the batch stands alone. */
    TN_OP_ITEMWISE = 1U << 17U,
    /** Its result is a view of its first operand. */
    TN_OP_VIEW = 1U << 18U,
    /** It has an infermeta function. */
    TN_OP_INFERS = 1U << 19U,
    /** It has a `region`. So it also gets TN_OP_EFFECTS, since that may hold anything; `node_flags`
     * in <tenon/ir.h> looks inside. ABI 1.1. */
    TN_OP_REGIONS = 1U << 20U,
};

typedef struct tn_op {
    uint32_t size;
    uint32_t flags;
    const char *name;   /**< "dialect.op" */
    const char *schema; /**< As registered. */
    const char *doc;    /**< Never NULL. */
    const char *plugin; /**< The name of its owner. */
    const char *grad;   /**< The name of its gradient op, or NULL. */
    int32_t param_count;
    int32_t result_count;
    int32_t variable_count;
    int32_t dim_count;
    int32_t operand_count; /**< Parameters of kind TN_ARG_TENSOR; a list counts once. */
    int32_t attr_count;
    const tn_param *const *params;
    const tn_param *const *results;
    const tn_variable *const *variables; /**< In order of first appearance. */
    const tn_dim *const *dims;           /**< In order of first appearance. */
} tn_op;

#endif
