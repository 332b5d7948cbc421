/* Computing constant values while a program is built or compiled.
 *
 * The core knows no op, so it does this by running their CPU kernels. One that fails is left for
 * the run, which reports it in its place. */
#include "ir/program.h"

#include "tensor/tensor.h"

/* A few lines of text can ask for any amount of work, so all of it is bounded. Elements are counted
 * over a node's operands and results. */
enum {
    SMALL_ELEMENTS = 1024,              /* By how much a result may exceed the operands. */
    FREE_ELEMENTS = 4 * SMALL_ELEMENTS, /* A node of no more is evaluated, whatever came before. */
    MOST_NODE_ELEMENTS = 1 << 23,
    MOST_PROGRAM_ELEMENTS = 1 << 26,
    MOST_VISITS = 1024, /* To values, in search of one constant. */
    DEEPEST = 16,
};

/* The elements that computing the node would read and write, or -1 if it is not worth it. */
static int64_t cost_of(const tn_node *node)
{
    int64_t read = 0;
    for (int32_t i = 0; i < node->use_count; i++) {
        const tn_tensor *constant = (*node->uses[i].place)->constant;
        if (!constant || read > MOST_NODE_ELEMENTS)
            return -1;
        read += tn_view_count(&constant->view);
    }
    if (node->result_count == 0 || node->result_count > TN_MAX_PARAMS)
        return -1;
    int64_t cost = read;
    for (int32_t i = 0; i < node->result_count; i++) {
        const tn_view *type = &node->results[i].type;
        if (type->dtype == TN_NO_DTYPE || !tn_type_is_static(type) ||
            tn_view_count(type) > read + SMALL_ELEMENTS)
            return -1;
        cost += tn_view_count(type);
    }
    return cost <= MOST_NODE_ELEMENTS ? cost : -1;
}

/* Charges the node to its program's budget, if it fits. */
static bool can_afford(const tn_node *node)
{
    int64_t cost = cost_of(node);
    if (cost <= FREE_ELEMENTS)
        return cost >= 0;
    if (node->program->evaluated_elements + cost > MOST_PROGRAM_ELEMENTS)
        return false;
    node->program->evaluated_elements += cost;
    return true;
}

static bool read_args(const tn_node *node, tn_arena *arena, tn_arg *args)
{
    for (int32_t i = 0; i < node->op->param_count; i++) {
        const tn_arg *arg = &node->args[i];
        args[i] = arg->kind == TN_ARG_VALUE ? tn_arg_tensor(arg->value->constant) : *arg;
        if (arg->kind == TN_ARG_DEVICE)
            args[i].device = (tn_device){TN_CPU, 0};
        if (arg->kind != TN_ARG_VALUES)
            continue;
        tn_tensor **tensors = TN_ARENA_NEW(arena, tn_tensor *, (size_t)arg->count);
        if (!tensors)
            return false;
        for (int32_t j = 0; j < arg->count; j++)
            tensors[j] = arg->values[j]->constant;
        args[i] = tn_arg_tensors(tensors, arg->count);
    }
    return true;
}

/* The program holds the results, whether or not they turn out to be of use. */
static bool compute(tn_node *node, const tn_arg *args, tn_tensor **results)
{
    for (int32_t i = 0; i < node->result_count; i++) {
        results[i] = tn_tensor_allocate(&node->results[i].type);
        if (!results[i] || !tn_program_hold(node->program, results[i]))
            return false;
    }
    tn_context *context;
    if (tn_context_create(node->program->runtime, NULL, &context, NULL) != TN_OK)
        return false;
    tn_status status = tn_op_call(context, node->op, args, node->op->param_count, results,
                                  node->result_count, NULL);
    tn_context_release(context);
    return status == TN_OK;
}

bool tn_node_evaluate(tn_node *node)
{
    if (node->result_count > 0 && node->results[0].constant)
        return true;
    if ((node->op->flags & TN_OP_EFFECTS) || !can_afford(node))
        return false;
    tn_arena arena = {0};
    tn_arg args[TN_MAX_PARAMS];
    tn_tensor *results[TN_MAX_PARAMS];
    bool computed = read_args(node, &arena, args) && compute(node, args, results);
    tn_arena_free(&arena);
    for (int32_t i = 0; computed && i < node->result_count; i++) {
        results[i]->flags = TN_TENSOR_FROZEN | TN_TENSOR_READ_ONLY;
        node->results[i].constant = results[i];
    }
    return computed;
}

static tn_tensor *evaluate(tn_value *value, int32_t depth, int32_t *visits)
{
    tn_node *node = value->node;
    if (value->constant || !node || depth == DEEPEST)
        return value->constant;
    for (int32_t i = 0; i < node->use_count; i++)
        if (++*visits > MOST_VISITS || !evaluate(*node->uses[i].place, depth + 1, visits))
            return NULL;
    return tn_node_evaluate(node) ? value->constant : NULL;
}

tn_tensor *tn_value_evaluate(tn_value *value)
{
    int32_t visits = 0;
    return evaluate(value, 0, &visits);
}
