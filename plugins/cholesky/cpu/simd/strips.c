/* The `strips` engine, for one matrix at a time: consecutive columns in the lanes of a vector.
 *
 * It copies a strip of a few vectors' width into a buffer that stays in the first-level cache,
 * works on it there, and copies it out. The other operand is read where it lies, a number at a
 * time, so it may have any layout. Large matrices are cut into panels that are small enough for
 * that, and joined by matrix products. */
#include "build.h"
#include "variants.h"

typedef real element;
#define ELEMENT_LANES 1
#define LANE(value, lane) (value)
#define ROOT REAL_ROOT
#define SPLAT tn_splat
#define TILE_VECTORS (LANES == 2 ? 2 : 3) /* A strip's width is a multiple of TILE_ROWS. */
#include "../elementwise.inc"
#include "tile.inc"

enum {
    WIDTH = TILE_VECTORS * LANES, /* Columns in a strip. */
    MAX_DIRECT = 384,             /* The largest order that is not cut into panels. */
    PANEL = 192,                  /* Columns in a panel, and the depth of a product's strips. */
    STRIP_BYTES = (MAX_DIRECT + TILE_ROWS) * TILE_VECTORS * (int)sizeof(vec),
};

static strip strip_in(char *buffer)
{
    return (strip){(vec *)buffer, TILE_VECTORS, 1};
}

#include "strips_copy.inc"

#include "strips_multiply.inc"

#include "strips_abreast.inc"

#include "strips_solve.inc"

#include "strips_factor.inc"

static int64_t buffer_bytes(int64_t n)
{
    return la_max(STRIP_BYTES + (n > MAX_UNPACKED ? PACKED_BYTES : 0), n * (int64_t)sizeof(real));
}

const la_engine VARIANT(la_strips) = {
    ELEMENTWISE_PRIMITIVES, .buffer_bytes = buffer_bytes, .factor = factor, .solve = solve,
    .invert = invert,       .multiply = multiply,         .copy = copy,     .mirror = mirror,
};
