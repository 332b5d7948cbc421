/* Compiles the item body that TN_ITEM names, for each dtype and instruction set; see
 * <tenon/item.h>. A file may include this for any number of bodies.
 *
 * The body is NAME.item, or else TN_ITEM_FILE, in the compiler's working folder or one of its `-I`
 * folders. Products and sums are never fused, so that results have the same bits on every CPU. */
#include <tenon/item.h>
#include <tenon/kit/driver.inc>

#ifndef TN_ITEM_FILE
#define TN_ITEM_FILE TN_QUOTE(TN_ITEM.item)
#endif

#pragma push_macro("T")
#pragma push_macro("TN_BITS")
#pragma push_macro("TN_BYTES")
#undef T
#undef TN_BITS
#undef TN_BYTES
#define T tn_vector

#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC push_options
#pragma GCC optimize("fp-contract=off", "peel-loops")
#endif

#define TN_BITS 32
#include <tenon/kit/widths.inc>
#undef TN_BITS

#define TN_BITS 64
#include <tenon/kit/widths.inc>
#undef TN_BITS

#ifdef __clang__
#pragma STDC FP_CONTRACT DEFAULT
#else
#pragma GCC pop_options
#endif

#pragma pop_macro("T")
#pragma pop_macro("TN_BITS")
#pragma pop_macro("TN_BYTES")

/* Set once a body has brought in the kit. */
#define TN_HAS_ITEM_VARIANTS

/* clang-format off */
__asm__(".pushsection .rodata\n"
        TN_QUOTE(TN_JOIN(tn_source, TN_ITEM)) ":\n"
        ".incbin \"" TN_ITEM_FILE "\"\n"
        ".byte 0\n"
        ".popsection");
/* clang-format on */
TN_EXTERN_C __attribute__((visibility("hidden"))) const char TN_JOIN(tn_source, TN_ITEM)[];

static const tn_item_kernels TN_JOIN(tn_kernels, TN_ITEM) = {
    {sizeof(tn_item_body), TN_ABI_MINOR, TN_JOIN(tn_source, TN_ITEM),
     TN_JOIN(TN_ITEM, tn_scratch_64_0)},
    TN_ITEM_VARIANTS(0),
    {TN_ITEM_VARIANTS(16),
#ifdef __x86_64__
     TN_ITEM_VARIANTS(32), TN_ITEM_VARIANTS(64)
#endif
    },
};

#undef TN_ITEM
#undef TN_ITEM_FILE
