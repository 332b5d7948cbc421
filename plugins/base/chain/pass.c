/* The `chain` pass. Walking backwards, an op joins the chain that holds all its users, or else ends
 * a new one. So a chain has one result, and can run where its last op stands. */
#include "chain.h"

#include <stdlib.h>
#include <tenon/rewrite.h>

/** Below this order, packing a triangle costs more than it saves; above the other, it outgrows
 * the cache. */
enum { LEAST_ORDER = 12, MOST_ORDER = 64 };

/* What the walk knows of a value. */
typedef struct note {
    struct note *chain;  /**< That of its chain's result, if its op is in one. */
    struct note *reader; /**< The last chain that was seen to use it... */
    int32_t reads;       /**< ...and how many times in a row. */
    int32_t number;      /**< Among the values of the chain being written. */
    tn_value *value;
    bool is_listed;
    int32_t length; /**< Of the chain, if it is a chain's result. */
} note;

static note *note_of(const tn_ir *ir, note *notes, const tn_value *value)
{
    return &notes[ir->value_id(value)];
}

static note *result_note(const tn_ir *ir, note *notes, const tn_node *node)
{
    return note_of(ir, notes, ir->node_result(node, 0));
}

static bool is_known(const tn_view *type)
{
    for (int32_t axis = 0; axis < type->rank; axis++)
        if (type->shape[axis] == TN_UNKNOWN_DIM)
            return false;
    return true;
}

static bool has_fit_result(const tn_ir *ir, const tn_node *node)
{
    const tn_view *type = ir->value_type(ir->node_result(node, 0));
    return (type->dtype == TN_F32 || type->dtype == TN_F64) && is_known(type) &&
           ir->value_type(ir->node_args(node)[0].value)->dtype == type->dtype;
}

static bool is_link(const tn_ir *ir, const tn_node *node)
{
    return !ir->node_is_lowered(node) && chain_find_link(ir->node_op(node)->name) &&
           has_fit_result(ir, node);
}

static bool is_closing_triangle(const tn_ir *ir, const tn_node *node)
{
    if (!tn_node_is(ir, node, "base.tril") || ir->node_args(node)[1].i != 0 ||
        !has_fit_result(ir, node))
        return false;
    const tn_view *type = ir->value_type(ir->node_result(node, 0));
    int64_t order = type->shape[type->rank - 1];
    return order == type->shape[type->rank - 2] && order >= LEAST_ORDER && order <= MOST_ORDER;
}

static bool can_join(const tn_ir *ir, const note *result)
{
    if (!result->reader || result->reads != ir->value_use_count(result->value) ||
        result->reader->length == CHAIN_MAX_OPS)
        return false;
    const tn_view *own = ir->value_type(result->value);
    const tn_view *last = ir->value_type(result->reader->value);
    return own->rank == last->rank && tn_view_count(own) == tn_view_count(last);
}

static void place_node(const tn_ir *ir, note *notes, tn_node *node)
{
    bool may_join = is_link(ir, node);
    if (!may_join && !is_closing_triangle(ir, node))
        return;
    note *result = result_note(ir, notes, node);
    result->value = ir->node_result(node, 0);
    note *chain = result->chain = may_join && can_join(ir, result) ? result->reader : result;
    chain->length++;
    for (int32_t i = 0; ir->node_value(node, i); i++) {
        note *read = note_of(ir, notes, ir->node_value(node, i));
        read->reads = read->reader == chain ? read->reads + 1 : 1;
        read->reader = chain;
    }
}

typedef struct listing {
    tn_node *nodes[CHAIN_MAX_OPS];
    int32_t node_count;
    tn_value *inputs[CHAIN_MAX_INPUTS];
    int32_t input_count;
} listing;

/* Lists each op straight after those that it uses, so that most results are used from registers. */
static void list_value(const tn_ir *ir, note *notes, const note *chain, tn_value *value,
                       listing *out)
{
    note *own = note_of(ir, notes, value);
    if (own->chain != chain) {
        if (own->number >= out->input_count || out->inputs[own->number] != value)
            out->inputs[own->number = out->input_count++] = value;
    } else if (!own->is_listed) {
        own->is_listed = true;
        tn_node *maker = ir->value_node(value);
        for (int32_t i = 0; ir->node_value(maker, i); i++)
            list_value(ir, notes, chain, ir->node_value(maker, i), out);
        out->nodes[out->node_count++] = maker;
    }
}

static tn_status write_chain(tn_pass *pass, note *notes, const note *chain)
{
    const tn_ir *ir = pass->ir;
    listing list = {0};
    list_value(ir, notes, chain, chain->value, &list);
    for (int32_t i = 0; i < list.node_count; i++)
        result_note(ir, notes, list.nodes[i])->number = list.input_count + i;
    tn_node *last = list.nodes[list.node_count - 1];
    bool lower = !is_link(ir, last);
    const char *ops[CHAIN_MAX_OPS];
    int64_t operands[2 * CHAIN_MAX_OPS];
    int32_t operand_count = 0;
    for (int32_t i = 0; i < list.node_count - lower; i++) {
        ops[i] = ir->node_op(list.nodes[i])->name;
        for (int32_t j = 0; ir->node_value(list.nodes[i], j); j++)
            operands[operand_count++] =
                note_of(ir, notes, ir->node_value(list.nodes[i], j))->number;
    }
    tn_arg args[] = {tn_arg_values(list.inputs, list.input_count),
                     tn_arg_strs(ops, list.node_count - lower),
                     tn_arg_ints(operands, operand_count), tn_arg_bool(lower)};
    TN_TRY(tn_node_substitute(pass, last, ir->node_place(last),
                              ir->find_op(pass->runtime, "base.chain"), args));
    for (int32_t i = list.node_count - 2; i >= 0; i--)
        TN_TRY(ir->erase(list.nodes[i], pass->error));
    return TN_OK;
}

static tn_status run(tn_pass *pass)
{
    const tn_ir *ir = pass->ir;
    int32_t limit = ir->id_limit(pass->program);
    if (pass->device.type != TN_CPU)
        return TN_OK;
    /* A chain's op and result get ids too, and stand for at least two of each. */
    note *notes = calloc(2 * (size_t)limit + 1, sizeof *notes);
    if (!notes)
        return TN_OUT_OF_MEMORY;
    for (tn_node *node = ir->last(pass->program); node; node = ir->previous(node))
        place_node(ir, notes, node);
    tn_status status = TN_OK;
    for (int32_t id = 0; id < limit && status == TN_OK; id++) {
        if (notes[id].length > 1)
            status = write_chain(pass, notes, &notes[id]);
    }
    free(notes);
    return status;
}

tn_status base_add_chain_pass(tn_registrar *registrar)
{
    return TN_ADD_PASS(registrar, .name = "chain", .stage = TN_STAGE_ON_REQUEST,
                       .doc =
                           "Joins elementwise ops of one known shape. A map runs it on each slice.",
                       .run = run, .flags = TN_PASS_ANY_EDITION);
}
