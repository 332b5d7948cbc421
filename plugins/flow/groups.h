/* Grouping: finds ops that treat their first axis as independent items (groups.c), and moves each
 * set of them into a map (outline.c). Which are together depends on what uses what, and never on
 * the order of the statements. */
#ifndef FLOW_GROUPS_H
#define FLOW_GROUPS_H

#include "ops.h"

/** A node, and what the search knows of it. */
typedef struct flow_unit {
    tn_node *node;
    /** If it can be in a map: what it does for one item. A map has no `args`, since its body says.
     */
    bool *mapped;
    const tn_op *op;
    tn_arg *args;
    const tn_op *reduction;
    double divisor;
    bool keeps_axis;

    bool is_member;
    struct flow_unit *leader; /**< Of its group, or the way to that. */
    int32_t level;            /**< A group needs whole results only of groups below its own. */
    int32_t ceiling;          /**< The highest level that it could have. */
    int32_t wanted;           /**< The lowest level of a member that it could pass its items to. */
    int32_t index;            /**< In the program. */
    int32_t rank;             /**< In an order that has each group together, after what it needs. */
    int32_t position;         /**< The index at which it is to run. */
} flow_unit;

/** What the outlines of one program share. */
typedef struct flow_outliner {
    flow_work *work;
    const tn_pass *pass;
    struct double_of *doubles;
    int32_t capacity;
} flow_outliner;

/** Replaces `members`, which stand side by side in that order, with a map. */
tn_status flow_outline(flow_outliner *self, flow_unit *const *members, int32_t count);

#endif
