/* What every part of the plugin builds programs with: the host's tables, a place for a failure, and
 * the memory, programs and plans that are all let go of together. */
#ifndef FLOW_WORK_H
#define FLOW_WORK_H

#include <tenon/axes.h>
#include <tenon/runner.h>

/** The `data` of the plugin's ops and kernels. */
typedef struct flow_host {
    const tn_ir *ir;
    const tn_runner *runner;
    tn_runtime *runtime;
} flow_host;

typedef struct flow_work {
    const tn_ir *ir;
    const tn_runner *runner; /**< NULL in a pass. */
    tn_runtime *runtime;
    tn_error *error;
    struct flow_held *held;
} flow_work;

flow_work flow_work_for_call(const tn_call *call, tn_error *error);
flow_work flow_work_for_pass(const tn_pass *pass);

/** Another one like `work`, for what is needed for less long. */
flow_work flow_work_beside(const flow_work *work);

void flow_work_free(flow_work *work);

/** Frees `work`, and gives a failure in it to `call`. */
tn_status flow_work_finish(flow_work *work, tn_call *call, tn_status status);

/** Zeroed memory. On NULL, return TN_OUT_OF_MEMORY. */
void *flow_allocate(flow_work *work, int64_t count, size_t size);
#define FLOW_NEW(work, type, count) ((type *)flow_allocate(work, count, sizeof(type)))

TN_PRINTF(2, 3) tn_status flow_fail(const flow_work *work, const char *format, ...);

/** Adds to the end of a failure's message. */
TN_PRINTF(2, 3) void flow_add_to_message(tn_error *error, const char *format, ...);

/* Types */

/** INT64_MAX if a size is unknown. */
int64_t flow_bytes(const tn_view *type);

/** Such as "f64[3, ?]", for a message: flow_type_text(type).text. */
typedef struct flow_text {
    char text[TN_MAX_RANK * 22 + 8];
} flow_text;
flow_text flow_type_text(const tn_view *type);

/** Whether they have one dtype and rank, and no sizes that are known to differ. */
bool flow_types_agree(const tn_view *a, const tn_view *b);

/** One index of the first axis, which is where `view` starts. */
static inline tn_view flow_item_of(const tn_view *view)
{
    tn_view item = *view;
    item.rank--;
    item.shape++;
    item.strides = view->strides ? view->strides + 1 : NULL;
    return item;
}

/** A dense type, with strides: `count` of `item`, or with FLOW_NO_AXIS, a copy of it. */
enum { FLOW_NO_AXIS = -2 };
tn_status flow_stack_type(flow_work *work, int64_t count, const tn_view *item, tn_view *out_type);

/* Programs */

int32_t flow_input_count(const tn_ir *ir, const tn_program *program);
int32_t flow_output_count(const tn_ir *ir, const tn_program *program);
int32_t flow_value_count(const tn_ir *ir, const tn_node *node);
int32_t flow_result_count(const tn_ir *ir, const tn_node *node);

static inline const tn_view *flow_output_type(const tn_ir *ir, const tn_program *program,
                                              int32_t index)
{
    return ir->value_type(ir->output(program, index));
}

/** Of TN_OP_EFFECTS, TN_OP_CHECKS and TN_OP_WHOLE, those that any of its nodes has. */
uint32_t flow_program_flags(const tn_ir *ir, const tn_program *program);

/** Whether `node` is a use of this plugin's op called `name`. */
bool flow_node_is(const tn_ir *ir, const tn_node *node, const char *name);

/** A new program with an input of each type. `*out_inputs` lists them. */
tn_status flow_start_program(flow_work *work, const tn_view *types, int32_t count,
                             tn_program **out_program, tn_value ***out_inputs);
tn_status flow_add_input(const flow_work *work, tn_program *program, int32_t number,
                         const tn_view *type, tn_value **out_input);

/** Copies a node's `args`, with the next of `values` in place of each of theirs. */
void flow_put_values(const tn_op *op, const tn_arg *args, tn_value *const *values,
                     tn_arg *out_args);

/** Replaces `*value` with the result of the op called `name` on it and `argument`, which goes into
 * `program` before `before`. It takes the place of `model`, unless that is NULL. */
tn_status flow_apply(const flow_work *work, tn_program *program, tn_node *before,
                     const tn_node *model, const char *name, tn_value **value, tn_arg argument);

/** The same, for a view in which axis `from` comes first. */
tn_status flow_bring_to_front(const flow_work *work, tn_program *program, tn_node *before,
                              const tn_node *model, tn_value **value, int64_t from);

/** Replaces `node` with a use of its op on `args`, which has the same results. */
tn_status flow_replace_node(const flow_work *work, tn_program *program, tn_node *node,
                            const tn_arg *args);

/** The region called `name`, for inputs of these types: itself, or a copy that knows more sizes. */
tn_status flow_specialize(flow_work *work, const tn_program *region, const char *name,
                          const tn_view *types, int32_t count, const tn_program **out_program);

tn_status flow_plan(flow_work *work, const tn_program *program, tn_device device,
                    const char *passes, const tn_plan **out_plan);

#endif
