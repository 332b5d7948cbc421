/* Item bodies that use each part of the kit, and a pass that prints those of a program. */
#include <stdio.h>
#include <tenon/rewrite.h>

#define TN_ITEM functions
#include <tenon/item.inc>

#define TN_ITEM shift
#include <tenon/item.inc>

#define TN_ITEM halvings
#include <tenon/item.inc>

#define TN_ITEM turn
#define TN_ITEM_FILE "rotate.item"
#include <tenon/item.inc>

static tn_status print_body(tn_pass *pass, tn_node *node)
{
    const tn_item_body *body =
        (const tn_item_body *)pass->ir->find_interface(node, TN_ITEM_BODY, 1);
    const tn_item_sizes sizes = {{5}};
    if (body)
        printf("%s/* scratch: %g */\n", body->source, body->scratch(&sizes));
    return TN_OK;
}

static tn_status print_bodies(tn_pass *pass)
{
    return tn_pass_visit(pass, print_body);
}

static tn_status load(tn_registrar *registrar)
{
    TN_ADD_OP(registrar,
              .schema = "kit.function(T[...] x, int which) -> T[...] where T in (f32, f64)");
    TN_ADD_ITEM(registrar, "kit.function", functions);
    TN_ADD_OP(registrar, .schema = "kit.shift(T[..., n] x, T[..., n]? offset) -> T[..., n] where T "
                                   "in (f16, bf16, f32, f64)");
    TN_ADD_ITEM(registrar, "kit.shift", shift);
    TN_ADD_OP(registrar, .schema = "kit.halvings(T[...] x, I[...] start, B[...] wanted) -> (T[...] "
                                   "rest, I[...] steps, B[...] is_even) where T in (f32, f64), I "
                                   "in (i8, i16, i32, i64, u8, u16, u32, u64), B in (bool)");
    TN_ADD_ITEM(registrar, "kit.halvings", halvings);
    TN_ADD_OP(registrar, .schema = "kit.rotate(T[..., n]! z) -> T[..., n] where T in (c64, c128)");
    TN_ADD_ITEM(registrar, "kit.rotate", turn);
    return TN_ADD_PASS(registrar, .name = "print-bodies", .run = print_bodies);
}

TN_PLUGIN(.name = "items", .load = load)
