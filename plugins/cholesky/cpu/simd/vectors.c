/* Solves for one right-hand side of each item, an item in each lane.
 *
 * Each element of a triangle is used once, so it goes from the caller's memory to the arithmetic
 * without being stored. The lines in memory are either equations, which take a dot product with
 * what is known, or the coefficients of one unknown, which are subtracted from what is not. */
#include "build.h"
#include "variants.h"

enum { BAND = 4 };

/* A triangle whose line i has elements 0 to i. An upper one in memory is that, read from its far
 * end: `direction` is then -1, and the unknowns run backwards too. */
typedef struct lines {
    const real *first;
    const tn_lane_rows *rows;
    int64_t n;
    int direction;
    bool unit_diagonal;
    vec *x;
    mask *singular;
    const char **ahead; /* The next line to prefetch; NULL for none. */
} lines;

TN_INLINE const real *place(const lines *system, int64_t line, int64_t index)
{
    return tn_opaque(system->first + system->direction * (line * system->n + index));
}

TN_INLINE vec *unknown(const lines *system, int64_t index)
{
    return system->x + system->direction * index;
}

TN_INLINE vec read_one(const lines *system, int64_t line, int64_t index)
{
    return tn_gather_one(place(system, line, index), system->rows);
}

TN_INLINE void read_four(vec values[4], const lines *system, int64_t line, int64_t start)
{
    bool forward = system->direction > 0;
    if (*system->ahead) {
        /* The next group's squares are twice what is read of these. */
        tn_prefetch(*system->ahead, 8 * sizeof(vec));
        *system->ahead += 8 * sizeof(vec);
    }
    vec stored[4];
    tn_gather_four(stored, place(system, line, forward ? start : start + 3), system->rows);
    TN_UNROLLED
    for (int index = 0; index < 4; index++)
        values[index] = stored[forward ? index : 3 - index];
}

/* The reciprocal does not have to wait for `value`. */
TN_INLINE vec divide(const lines *system, vec value, vec pivot)
{
    if (system->unit_diagonal)
        return value;
    vec quotient = value * (1 / pivot);
    if (__builtin_expect(!tn_any(is_subnormal(pivot)), true))
        return quotient;
    *system->singular |= (mask)(pivot == 0);
    return tn_select(is_subnormal(pivot), value / pivot, quotient);
}

/* Subtracts from `count` unknowns their lines' products with the first `known`. */
TN_INLINE void subtract_dots(vec *values, const lines *system, int64_t first, int count,
                             int64_t known)
{
    vec sums[BAND] = {0};
    for (int64_t start = 0; start < known; start += 4) {
        TN_UNROLLED
        for (int line = 0; line < count; line++) {
            vec coefficients[4];
            read_four(coefficients, system, first + line, start);
            TN_UNROLLED
            for (int index = 0; index < 4; index++)
                sums[line] += coefficients[index] * *unknown(system, start + index);
        }
    }
    TN_UNROLLED
    for (int line = 0; line < count; line++)
        values[line] = *unknown(system, first + line) - sums[line];
}

TN_INLINE void solve_by_dots(const lines *system)
{
    int64_t whole = system->n - system->n % BAND;
    vec values[BAND];
    for (int64_t first = 0; first < whole; first += BAND) {
        subtract_dots(values, system, first, BAND, first);
        TN_UNROLLED
        for (int line = 0; line < BAND; line++) {
            vec coefficients[4];
            read_four(coefficients, system, first + line, first);
            TN_UNROLLED
            for (int index = 0; index < line; index++)
                values[line] -= coefficients[index] * values[index];
            values[line] = divide(system, values[line], coefficients[line]);
            *unknown(system, first + line) = values[line];
        }
    }
    for (int64_t line = whole; line < system->n; line++) {
        subtract_dots(values, system, line, 1, whole);
        for (int64_t index = whole; index < line; index++)
            values[0] -= read_one(system, line, index) * *unknown(system, index);
        *unknown(system, line) = divide(system, values[0], read_one(system, line, line));
    }
}

/* Subtracts `count` lines, times `values`, from the first `left` unknowns. */
TN_INLINE void subtract_multiples(const vec *values, const lines *system, int64_t first, int count,
                                  int64_t left)
{
    for (int64_t start = left - 4; start >= 0; start -= 4) {
        vec sums[4] = {0};
        TN_UNROLLED
        for (int line = count - 1; line >= 0; line--) {
            vec coefficients[4];
            read_four(coefficients, system, first + line, start);
            TN_UNROLLED
            for (int index = 0; index < 4; index++)
                sums[index] += coefficients[index] * values[line];
        }
        TN_UNROLLED
        for (int index = 0; index < 4; index++)
            *unknown(system, start + index) -= sums[index];
    }
}

TN_INLINE void solve_by_multiples(const lines *system)
{
    int64_t whole = system->n - system->n % BAND;
    vec values[BAND];
    for (int64_t line = system->n - 1; line >= whole; line--) {
        values[0] = divide(system, *unknown(system, line), read_one(system, line, line));
        *unknown(system, line) = values[0];
        for (int64_t index = whole; index < line; index++)
            *unknown(system, index) -= read_one(system, line, index) * values[0];
        subtract_multiples(values, system, line, 1, whole);
    }
    for (int64_t first = whole - BAND; first >= 0; first -= BAND) {
        TN_UNROLLED
        for (int line = 0; line < BAND; line++)
            values[line] = *unknown(system, first + line);
        TN_UNROLLED
        for (int line = BAND - 1; line >= 0; line--) {
            vec coefficients[4];
            read_four(coefficients, system, first + line, first);
            values[line] = divide(system, values[line], coefficients[line]);
            *unknown(system, first + line) = values[line];
            TN_UNROLLED
            for (int index = 0; index < line; index++)
                values[index] -= coefficients[index] * values[line];
        }
        subtract_multiples(values, system, first, BAND, first);
    }
}

TN_INLINE void solve_lines(const lines *system, bool are_equations)
{
    if (are_equations)
        solve_by_dots(system);
    else
        solve_by_multiples(system);
}

TN_INLINE void sweep_lines(lines system, la_sweep sweep, bool upper)
{
    if (upper) {
        system.first += system.n * system.n - 1;
        system.x += system.n - 1;
        system.direction = -1;
    }
    if (sweep & LA_FORWARD) {
        solve_lines(&system, !upper);
        *system.ahead = NULL;
    }
    if (sweep & LA_BACKWARD)
        solve_lines(&system, upper);
}

static void find_zeros(const la_items *l, int32_t *info)
{
    int64_t n = l->first.rows;
    for (int64_t item = 0; item < l->count; item++) {
        const real *matrix = (const real *)l->first.data + item * l->stride;
        info[item] = 0;
        for (int64_t row = n - 1; row >= 0; row--)
            if (matrix[row * (n + 1)] == 0)
                info[item] = (int32_t)(row + 1);
    }
}

static void solve_vectors(la_worker *worker, const la_items *l, la_sweep sweep, const la_items *b,
                          const la_items *x)
{
    int64_t n = l->first.rows;
    vec unknowns[LA_LANES_ORDER];
    mask singular = {0};
    bool prefetches = worker->residence != LA_IN_CACHE && l->stride == n * n;
    tn_lane_rows matrices;
    tn_lane_rows from;
    tn_lane_rows to;
    tn_place_rows(&matrices, l->stride, LANES);
    tn_place_rows(&from, b->stride, LANES);
    tn_place_rows(&to, x->stride, LANES);
    for (int64_t item = 0; item < l->count; item += LANES) {
        int64_t left = l->count - item;
        if (left < LANES) {
            tn_place_rows(&matrices, l->stride, left);
            tn_place_rows(&from, b->stride, left);
            tn_place_rows(&to, x->stride, left);
        }
        const real *first = (const real *)l->first.data + item * l->stride;
        const char *ahead =
            prefetches ? (const char *)(first + LANES * l->stride) + LA_LEAD_BYTES : NULL;
        lines system = {.first = first,
                        .rows = &matrices,
                        .n = n,
                        .direction = 1,
                        .unit_diagonal = worker->unit_diagonal,
                        .x = unknowns,
                        .singular = &singular,
                        .ahead = &ahead};
        tn_interleave((real *)unknowns, LANES, (const real *)b->first.data + item * b->stride,
                      &from, n);
        if (l->first.column_stride == 1)
            sweep_lines(system, sweep, false);
        else
            sweep_lines(system, sweep, true);
        tn_deinterleave((real *)x->first.data + item * x->stride, &to, unknowns, 1, n);
    }
    worker->failed = tn_any(singular);
    if (worker->failed)
        find_zeros(l, worker->info);
}

const la_engine VARIANT(la_vectors) = {.lanes = LANES, .solve_vectors = solve_vectors};
