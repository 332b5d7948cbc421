/* Whether a batch is in the cache, which decides how it is best read and written. It never changes
 * a result. */
#ifndef LA_RESIDENCE_H
#define LA_RESIDENCE_H

#include "../engine.h"

/** Less than this is taken to be in the cache, since asking would cost more than it could save. */
enum { LA_PROBED_BYTES = 48 << 10 };

/** Of a batch whose matrices fill `bytes`. `input` points to one in the middle of it, and `output`
 * to that item's resulting matrix, or is NULL. */
la_residence la_find_residence(const char *input, const char *output, int64_t bytes);

#endif
