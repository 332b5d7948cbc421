/* The table "tenon.ir": how a plugin adds passes, and how they read and rewrite programs.
 *
 * A program owns its nodes and values, which stay valid until it is released, even once erased.
 * It belongs to one thread at a time. Functions without a comment are those of
 * <tenon/host/program.h>. */
#ifndef TENON_IR_H
#define TENON_IR_H

#include <tenon/plugin.h>

typedef struct tn_ir tn_ir;

/** Where a node is in a program's text. Line 0 means nowhere. Frozen. */
typedef struct tn_place {
    const char *source; /**< The file's name, or NULL. */
    int32_t line;
    int32_t column;
} tn_place;

/** One run of a pass, on one program. The host runs it on each region first, as a program of its
 * own, unless the node that has the region is lowered. Valid until the callback returns. */
typedef struct tn_pass {
    uint32_t size;
    tn_device device; /**< Where the program will run. */
    const tn_ir *ir;
    tn_runtime *runtime;
    tn_program *program;
    void *data;
    tn_error *error; /**< For the table's functions, or the pass's own message. */
    int32_t depth;   /**< How many regions deep `program` is. ABI 1.1. */
    /** The pass sets it if it changes the order of nodes that have TN_OP_CHECKS. After a failure,
     * the plan then runs the program as it was written, to report the first. ABI 1.1. */
    bool reordered_checks;
} tn_pass;

/** Where a pass stands among those that run by default. Within one stage, earlier ones go first. */
enum {
    TN_STAGE_ON_REQUEST = 0, /**< It runs only when named. */
    TN_STAGE_SIMPLIFY = 100, /**< Folding, common subexpressions and dead code. */
    TN_STAGE_REWRITE = 200,  /**< Replacing ops with better ones. */
    TN_STAGE_FUSE = 300,     /**< Grouping ops, which hides them from later passes. */
};

enum {
    /** The pass reads no attribute of another plugin's op by position. Without this, it is skipped
     * for a program in which such an op uses an attribute that its first edition lacks. */
    TN_PASS_ANY_EDITION = 1U << 0U,
};

typedef struct tn_pass_def {
    uint32_t size;
    int32_t stage;
    const char *name;
    const char *doc;
    tn_status (*run)(tn_pass *pass); /**< The host verifies the program afterwards. */
    void *data;
    uint32_t flags; /**< TN_PASS_*. ABI 1.1. */
} tn_pass_def;

struct tn_ir {
    uint32_t size;
    tn_status (*add_pass)(tn_registrar *registrar, const tn_pass_def *pass);
    const tn_op *(*find_op)(tn_runtime *runtime, const char *name);

    tn_status (*create)(tn_runtime *runtime, tn_program **out_program, tn_error *error);
    tn_status (*parse)(tn_runtime *runtime, const char *text, size_t length, const char *source,
                       tn_program **out_program, tn_error *error);
    tn_status (*print)(const tn_program *program, char **out_text, tn_error *error);
    void (*free_text)(void *text);
    void (*release)(tn_program *program);
    tn_status (*add_input)(tn_program *program, const char *name, tn_dtype dtype, int32_t rank,
                           const int64_t *shape, tn_value **out_value, tn_error *error);
    tn_status (*add_output)(tn_program *program, tn_value *value, tn_error *error);
    tn_value *(*input)(const tn_program *program, int32_t index);
    tn_value *(*output)(const tn_program *program, int32_t index);

    /* Walking the nodes in order. Each gives NULL past the end. */
    tn_node *(*first)(const tn_program *program);
    tn_node *(*last)(const tn_program *program);
    tn_node *(*next)(const tn_node *node);
    tn_node *(*previous)(const tn_node *node);

    const tn_op *(*node_op)(const tn_node *node);
    /** One for each parameter, with defaults filled in. An operand is TN_ARG_VALUE, TN_ARG_VALUES
     * or TN_ARG_NONE; a mutable attribute may be TN_ARG_VALUE. */
    const tn_arg *(*node_args)(const tn_node *node);
    tn_value *(*node_result)(const tn_node *node, int32_t index);
    /** Whether the node came from lowered text, which fixes its kernel. Leave such a node alone. */
    bool (*node_is_lowered)(const tn_node *node);

    const tn_view *(*value_type)(const tn_value *value);
    /** The node that computes it; NULL for an input. */
    tn_node *(*value_node)(const tn_value *value);
    /** How many arguments and outputs of the program it is. */
    int32_t (*value_use_count)(const tn_value *value);
    /** Its elements, borrowed, if it is a constant; else NULL. */
    tn_tensor *(*value_constant)(const tn_value *value);

    /* Small numbers that no other node, or value, of the program has: for a pass's own tables.
     * Each is below the program's limit, which grows as nodes are added. */
    int32_t (*node_id)(const tn_node *node);
    int32_t (*value_id)(const tn_value *value);
    int32_t (*id_limit)(const tn_program *program);

    /** Like tn_program_add, but before `before`, whose place in the source it takes for messages.
     * A NULL `before` appends. */
    tn_status (*insert)(tn_program *program, tn_node *before, const tn_op *op, const tn_arg *args,
                        int32_t arg_count, tn_node **out_node, tn_error *error);
    /** Makes every use of `old` use `value`, whose type must agree with it. */
    tn_status (*replace)(tn_value *old, tn_value *value, tn_error *error);
    /** Removes a node whose results are unused. `next` and `previous` still work on it. */
    tn_status (*erase)(tn_node *node, tn_error *error);

    tn_place (*node_place)(const tn_node *node);
    /** Like `insert`, for a node that stands in for one elsewhere. Its failures, this call's too,
     * are reported at `place`. The program copies the name of the source. */
    tn_status (*insert_at)(tn_program *program, tn_node *before, tn_place place, const tn_op *op,
                           const tn_arg *args, int32_t arg_count, tn_node **out_node,
                           tn_error *error);

    /* ABI 1.1. */

    /** The table of that name and version for the node's op, or NULL; see <tenon/interface.h>. */
    const void *(*find_interface)(const tn_node *node, const char *name, uint32_t version);
    /** Its op's flags, with TN_OP_EFFECTS, TN_OP_CHECKS and TN_OP_WHOLE as its regions have them.
     */
    uint32_t (*node_flags)(const tn_node *node);
    /** The values among its arguments, in order, with each member of a list. NULL past the last. */
    tn_value *(*node_value)(const tn_node *node, int32_t index);
    /** Writes up to `room` of the nodes that use it, once for each use and in no order, and returns
     * how many there are. The rest of its `value_use_count` are outputs. */
    int32_t (*value_users)(const tn_value *value, tn_node **users, int32_t room);
    /** Moves a node to just before `before`, or to the end if that is NULL. */
    tn_status (*move)(tn_node *node, tn_node *before, tn_error *error);
    /** Like `insert_at`, at the place of `model`, which may be in another program. If that is a
     * lowered use of the same op, the new node gets its kernel. */
    tn_status (*insert_like)(tn_program *program, tn_node *before, const tn_node *model,
                             const tn_op *op, const tn_arg *args, int32_t arg_count,
                             tn_node **out_node, tn_error *error);
    /** Appends the nodes of `other`, with a value of `program` for each of its inputs, and sets one
     * for each of its outputs. Types are inferred again. The nodes keep their places, unless
     * `place` is given. On failure, some may have been appended. */
    tn_status (*append)(tn_program *program, const tn_program *other, const tn_place *place,
                        tn_value *const *inputs, tn_value **outputs, tn_error *error);
};

/** NULL if the host lacks this version of the table. */
static inline const tn_ir *tn_ir_table(const tn_host *host)
{
    return (const tn_ir *)host->table("tenon.ir", 1);
}

#endif
