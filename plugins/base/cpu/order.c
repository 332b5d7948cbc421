/* The loops that put numbers in order, or find their places in it. Each number has a key: a signed
 * integer in the same order, in which both zeros are equal, and NaN is the greatest. */
#include "x86.h"

enum {
    CHUNK = 4096, /* Bytes whose extreme is taken at once, before its place is sought. */
    SHORT_ROW = 16,
    SEARCHES = 16, /* That go on together, so that their cache misses overlap. */
};

/* Bits is the signed integer of a dtype's width. A float's INFINITE is the bits of infinity. */
#define NAME boolean
#define Bits i8
#define IS_BOOL 1
#include "order.inc"

#define NAME i8
#define Bits i8
#include "order.inc"

#define NAME u8
#define Bits i8
#define IS_UNSIGNED 1
#include "order.inc"

#define NAME i16
#define Bits i16
#include "order.inc"

#define NAME u16
#define Bits i16
#define IS_UNSIGNED 1
#include "order.inc"

#define NAME i32
#define Bits i32
#include "order.inc"

#define NAME u32
#define Bits i32
#define IS_UNSIGNED 1
#include "order.inc"

#define NAME i64
#define Bits i64
#include "order.inc"

#define NAME u64
#define Bits i64
#define IS_UNSIGNED 1
#include "order.inc"

#define NAME f16
#define Bits i16
#define INFINITE 0x7C00
#include "order.inc"

#define NAME bf16
#define Bits i16
#define INFINITE 0x7F80
#include "order.inc"

#define NAME f32
#define Bits i32
#define INFINITE 0x7F800000
#include "order.inc"

#define NAME f64
#define Bits i64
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
