/* The IR: a program's nodes, values and uses. */
#ifndef TENON_IR_PROGRAM_H
#define TENON_IR_PROGRAM_H

#include "call/signature.h"
#include "registry/registry.h"

/** One place that holds a value: an argument of a node, or an output of the program. */
typedef struct tn_use {
    tn_value **place;
    tn_node *user; /**< NULL for an output. */
    struct tn_use *next;
} tn_use;

struct tn_value {
    tn_view type; /**< Dtype, rank and shape alone. */
    tn_program *program;
    tn_node *node;    /**< NULL for an input. */
    const char *name; /**< Of an input. */
    int32_t index;    /**< Among its node's results, or the program's inputs. */
    int32_t id;
    int32_t use_count;
    bool migrated; /**< It stands for a result of an obsolete op, and may have another shape. */
    tn_use *uses;  /**< May include stale uses, by nodes that have been erased. */
    tn_tensor *constant; /**< Its elements, once they are known. */
};

struct tn_node {
    tn_program *program;
    const tn_op *op;
    tn_arg *args; /**< One for each parameter, as `node_args` in <tenon/ir.h> describes. */
    tn_value *results;
    tn_use *uses; /**< One for each value among `args`. */
    int32_t use_count;
    int32_t result_count;
    int32_t id;
    tn_place place; /**< Its source is one of the program's own strings. */
    tn_dtype dtype; /**< The one that chooses its kernel. */
    bool lowered;
    bool erased;
    /** Of a lowered node; NULL if the choice waits for the real shapes, or it needs no kernel. */
    const tn_kernel *kernel;
    tn_node *previous;
    tn_node *next;
};

struct tn_program {
    tn_runtime *runtime;
    tn_arena arena;
    const char *source; /**< The file that its text is being read from, or NULL. */
    tn_map sources;     /**< The names of the files that its nodes came from. */
    tn_device device;   /**< The one that its types name; type 0 if they name none. */
    tn_node *first;
    tn_node *last;
    tn_value **inputs;
    tn_use **outputs;
    int32_t input_count;
    int32_t output_count;
    int32_t id_limit;
    tn_map input_names;
    tn_tensor **tensors; /**< Those that it holds a reference to. */
    size_t tensor_count;
    const tn_op **held_ops; /**< Those of its nodes that could otherwise be retired. */
    size_t held_op_count;
    bool checks_are_reordered;  /**< By a pass, here or in a region. */
    int32_t depth;              /**< How many regions deep it is. */
    tn_program *newest_region;  /**< Of its nodes, erased or not. It releases them all. */
    tn_program *older_region;   /**< Of the same program as this one. */
    int64_t evaluated_elements; /**< Read and written by the large nodes that were evaluated. */
};

/** As tn_program_add, before `before`, or at the end if that is NULL. A failure's message starts
 * with the op's name, and not with a place. */
TN_NODISCARD tn_status tn_program_insert(tn_program *program, tn_node *before, const tn_op *op,
                                         const tn_arg *args, int32_t arg_count, tn_node **out_node,
                                         tn_error *error);

/** Makes a node that is not yet in the program. It copies `args`, which are as a node holds them,
 * and the types of its results. NULL when out of memory. */
tn_node *tn_node_create(tn_program *program, const tn_op *op, const tn_arg *args,
                        const tn_view *results, int32_t result_count);

/** Puts a new node before `before`, or at the end if that is NULL. */
void tn_node_link(tn_node *node, tn_node *before);

/** Fills in the op, inputs and attributes of a signature from arguments as a node holds them. */
TN_NODISCARD tn_status tn_args_describe(const tn_op *op, const tn_arg *args, tn_arena *arena,
                                        tn_signature *out_signature, tn_error *error);

/** Computes a value if it is small and depends on no input. NULL if it cannot be had. */
tn_tensor *tn_value_evaluate(tn_value *value);

/** Computes a node's results, if it has no effects and its arguments are all constant. Returns
 * whether their `constant` is set. */
bool tn_node_evaluate(tn_node *node);

/** The op that holds constants, or NULL. */
const tn_op *tn_constant_op(tn_runtime *runtime);

/** Takes over a reference to `tensor`, even if it fails for want of memory. */
bool tn_program_hold(tn_program *program, tn_tensor *tensor);

/** Makes a copy that is to stand `depth` regions deep. */
TN_NODISCARD tn_status tn_program_clone(const tn_program *program, int32_t depth,
                                        tn_program **out_clone, tn_error *error);

/** Checks that every value is computed before it is used. */
TN_NODISCARD tn_status tn_program_verify(const tn_program *program, tn_error *error);

/* As `replace` and `erase` in <tenon/ir.h>. */
TN_NODISCARD tn_status tn_value_replace(tn_value *old, tn_value *value, tn_error *error);
TN_NODISCARD tn_status tn_node_erase(tn_node *node, tn_error *error);

/** Points `place` at the program's own copy of its source's name. False when out of memory. */
bool tn_program_own_place(tn_program *program, tn_place *place);

/** Puts the node's place in the source before the message. */
void tn_error_at_node(tn_error *error, const tn_node *node);

/** As `insert_at` in <tenon/ir.h>. */
TN_NODISCARD tn_status tn_program_insert_at(tn_program *program, tn_node *before, tn_place place,
                                            const tn_op *op, const tn_arg *args, int32_t arg_count,
                                            tn_node **out_node, tn_error *error);

/* As `insert_like`, `append`, `move` and `node_flags` in <tenon/ir.h>. */
TN_NODISCARD tn_status tn_program_insert_like(tn_program *program, tn_node *before,
                                              const tn_node *model, const tn_op *op,
                                              const tn_arg *args, int32_t arg_count,
                                              tn_node **out_node, tn_error *error);
TN_NODISCARD tn_status tn_program_append(tn_program *program, const tn_program *other,
                                         const tn_place *place, tn_value *const *inputs,
                                         tn_value **outputs, tn_error *error);
TN_NODISCARD tn_status tn_node_move(tn_node *node, tn_node *before, tn_error *error);
uint32_t tn_node_flags(const tn_node *node);

/** Which of TN_OP_EFFECTS, TN_OP_CHECKS and TN_OP_WHOLE any of its nodes has. */
uint32_t tn_program_flags(const tn_program *program);

/** Whether the node gives a value to an attribute that its op's first edition lacks. */
bool tn_node_uses_later_attribute(const tn_node *node);

/** Checks that a node of `program` may have the region in `given`. */
TN_NODISCARD tn_status tn_region_check(const tn_program *program, const tn_param *param,
                                       const tn_arg *given, tn_error *error);

/** Replaces each region among a new node's arguments with a copy. False when out of memory. */
bool tn_node_own_regions(tn_node *node);

/** The node's next region from argument `*index` on, which it moves past that; or NULL. */
static inline tn_program *tn_node_next_region(const tn_node *node, int32_t *index)
{
    while ((node->op->flags & TN_OP_REGIONS) && *index < node->op->param_count)
        if (node->args[(*index)++].kind == TN_ARG_REGION)
            return (tn_program *)node->args[*index - 1].region;
    return NULL;
}

/** The values among an argument: none, one, or a list's. */
static inline int32_t tn_arg_values_of(const tn_arg *arg, tn_value *const **out_values)
{
    *out_values = arg->kind == TN_ARG_VALUES ? arg->values : &arg->value;
    return arg->kind == TN_ARG_VALUES ? arg->count : arg->kind == TN_ARG_VALUE;
}

#endif
