/* Defines the variant of the kit that TN_BITS and TN_BYTES name; see <tenon/kit.h>. */
#include <tenon/kit.h>

#ifdef __FAST_MATH__
#error "Tenon's kit needs IEEE arithmetic: compile without -ffast-math"
#endif

#include <tenon/kit/vectors.inc>

#include <tenon/kit/elementary.inc>
#if TN_BYTES
#include <tenon/kit/transpose.inc>
#endif
