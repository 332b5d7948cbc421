/* The loops that put numbers in order, or find their places in it. Each number has a key: a signed
 * integer in the same order, in which both zeros are equal, and NaN is the greatest. */
#include "x86.h"

enum {
    ROUNDS = 127,   /* Vectors in a chunk of a long row. Any integer can count them. */
    FEW_ROWS = 64,  /* Of short rows, which stay in the nearest cache. */
    SHORT_ROW = 48, /* Elements, up to which a lane takes a whole row. */
    SEARCHES = 16,  /* That go on together, so that their cache misses overlap. */
};

#define OF_WIDTH(letter, width) PASTE(letter, width)
#define PASTE(a, b) a##b

/* A float's INFINITE is the bits of infinity. */
#define NAME boolean
#define WIDTH 8
#define IS_BOOL 1
#include "order.inc"

#define NAME i8
#define WIDTH 8
#include "order.inc"

#define NAME u8
#define WIDTH 8
#define IS_UNSIGNED 1
#include "order.inc"

#define NAME i16
#define WIDTH 16
#include "order.inc"

#define NAME u16
#define WIDTH 16
#define IS_UNSIGNED 1
#include "order.inc"

#define NAME i32
#define WIDTH 32
#include "order.inc"

#define NAME u32
#define WIDTH 32
#define IS_UNSIGNED 1
#include "order.inc"

#define NAME i64
#define WIDTH 64
#include "order.inc"

#define NAME u64
#define WIDTH 64
#define IS_UNSIGNED 1
#include "order.inc"

#define NAME f16
#define WIDTH 16
#define INFINITE 0x7C00
#include "order.inc"

#define NAME bf16
#define WIDTH 16
#define INFINITE 0x7F80
#include "order.inc"

#define NAME f32
#define WIDTH 32
#define INFINITE 0x7F800000
#include "order.inc"

#define NAME f64
#define WIDTH 64
#define INFINITE 0x7FF0000000000000
#include "order.inc"

#define T i32
#define WIDTH 32
#define PACKED epi32
#include "network.inc"

#define T i64
#define WIDTH 64
#define PACKED epi64
#include "network.inc"

#define ORDER(name)                                                                                \
    {                                                                                              \
        find_extremes_##name, to_keys_##name, from_keys_##name, restore_zeros_##name,              \
            search_##name                                                                          \
    }

const base_order_loops FOR_ISA(base_order) = {
    .of =
        {
            [SLOT(TN_BOOL)] = ORDER(boolean),
            [SLOT(TN_I8)] = ORDER(i8),
            [SLOT(TN_I16)] = ORDER(i16),
            [SLOT(TN_I32)] = ORDER(i32),
            [SLOT(TN_I64)] = ORDER(i64),
            [SLOT(TN_U8)] = ORDER(u8),
            [SLOT(TN_U16)] = ORDER(u16),
            [SLOT(TN_U32)] = ORDER(u32),
            [SLOT(TN_U64)] = ORDER(u64),
            [SLOT(TN_F16)] = ORDER(f16),
            [SLOT(TN_BF16)] = ORDER(bf16),
            [SLOT(TN_F32)] = ORDER(f32),
            [SLOT(TN_F64)] = ORDER(f64),
        },
    .narrow = {VECTOR_BYTES / 4, sort_i32, settle_i32, exchange_i32},
    .wide = {VECTOR_BYTES / 8, sort_i64, settle_i64, exchange_i64},
};
