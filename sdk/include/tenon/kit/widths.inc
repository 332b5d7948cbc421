/* For <tenon/item.inc>: a body at every width of vector, each with the instructions that it needs.
 */

#define TN_BYTES 0
#include <tenon/kit/variant.inc>
#undef TN_BYTES

#define TN_BYTES 16
#include <tenon/kit/variant.inc>
#undef TN_BYTES

#ifdef __x86_64__
#define TN_BYTES 32
TN_BEGIN_TARGET("avx2")
#include <tenon/kit/variant.inc>
TN_END_TARGET()
#undef TN_BYTES

#define TN_BYTES 64
TN_BEGIN_TARGET("avx512f,avx512dq,avx512vl,avx512bw")
#include <tenon/kit/variant.inc>
TN_END_TARGET()
#undef TN_BYTES
#endif
