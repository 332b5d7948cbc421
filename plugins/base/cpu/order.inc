/* A base_order for one dtype. The includer defines NAME and its WIDTH, and may define one of
 * IS_BOOL, IS_UNSIGNED and INFINITE. */

#define LOCAL(name) TN_JOIN(name, NAME)
#define Bits OF_WIDTH(i, WIDTH)
#define Unsigned OF_WIDTH(u, WIDTH)
#define GREATEST ((Bits)(UINT64_MAX >> (65 - 8 * sizeof(Bits))))
#define LEAST ((Bits)(-GREATEST - 1))
#define Key LOCAL(stored_key)

/* NOLINTBEGIN(bugprone-narrowing-conversions, bugprone-signed-char-misuse, cert-str34-c) */
typedef __typeof__((Bits)0 + 0) Key;

/* A `flip` of -1 reverses the order of all but NaN. */
TN_INLINE Bits LOCAL(key)(Bits x, Bits flip)
{
#if defined(INFINITE)
    Bits size = x & GREATEST;
    return (Bits)(size > INFINITE ? GREATEST : (x ^ flip) < 0 ? -size : size);
#elif defined(IS_BOOL)
    return (Bits)((x ? GREATEST : LEAST) ^ flip);
#elif defined(IS_UNSIGNED)
    return (Bits)(x ^ LEAST ^ flip);
#else
    return (Bits)(x ^ flip);
#endif
}

TN_INLINE Bits LOCAL(number)(Bits key)
{
#if defined(INFINITE)
    return (Bits)(key < 0 ? LEAST - key : key);
#elif defined(IS_BOOL)
    return (Bits)(key > 0);
#else
    return LOCAL(key)(key, 0);
#endif
}

/* Of a row that fills from 1 to ROUNDS vectors. Each lane keeps its greatest key, and the round in
 * which it met that. The last vector overlaps the one before it. */
TN_INLINE int32_t LOCAL(find_in_vectors)(const Bits *x, int32_t count, Bits flip)
{
    enum { LANES = VECTOR_BYTES / sizeof(Bits) };
    Bits best[LANES];
    Bits rounds[LANES];
    VECTORISED
    for (int32_t i = 0; i < LANES; i++) {
        best[i] = LOCAL(key)(x[i], flip);
        rounds[i] = 0;
    }
    Bits round = 1;
    for (int32_t start = LANES; start < count; start += LANES, round++) {
        const Bits *row = x + (start < count - LANES ? start : count - LANES);
        VECTORISED
        for (int32_t i = 0; i < LANES; i++) {
            Bits key = LOCAL(key)(row[i], flip);
            Bits met = rounds[i];
            Bits so_far = best[i];
            rounds[i] = key > so_far ? round : met;
            best[i] = key < so_far ? so_far : key;
        }
    }
    Bits greatest = LEAST;
#pragma omp simd reduction(max : greatest)
    for (int32_t i = 0; i < LANES; i++)
        greatest = best[i] > greatest ? best[i] : greatest;
    Key first = count;
#pragma omp simd reduction(min : first)
    for (Key i = 0; i < LANES; i++) {
        Key start = rounds[i] * LANES < count - LANES ? rounds[i] * LANES : count - LANES;
        Key place = best[i] == greatest ? start + i : count;
        first = place < first ? place : first;
    }
    return (int32_t)first;
}

/* In any dtype, an extreme is also one of the bits, read with a sign or without. */
TN_INLINE Bits LOCAL(greatest_key)(const Bits *x, int64_t count, Bits flip)
{
    Bits high = x[0];
    Bits low = x[0];
    Unsigned unsigned_high = (Unsigned)x[0];
    Unsigned unsigned_low = (Unsigned)x[0];
#pragma omp simd reduction(max : high, unsigned_high) reduction(min : low, unsigned_low)
    for (int64_t i = 0; i < count; i++) {
        high = x[i] > high ? x[i] : high;
        low = x[i] < low ? x[i] : low;
        unsigned_high = (Unsigned)x[i] > unsigned_high ? (Unsigned)x[i] : unsigned_high;
        unsigned_low = (Unsigned)x[i] < unsigned_low ? (Unsigned)x[i] : unsigned_low;
    }
    return (Bits)base_max(
        base_max(LOCAL(key)(high, flip), LOCAL(key)(low, flip)),
        base_max(LOCAL(key)((Bits)unsigned_high, flip), LOCAL(key)((Bits)unsigned_low, flip)));
}

TN_INLINE int64_t LOCAL(find_in_row)(const Bits *x, int64_t count, Bits flip)
{
    const int64_t lanes = VECTOR_BYTES / sizeof(Bits);
    const int64_t chunk = ROUNDS * lanes;
    Bits best = LEAST;
    int64_t place = 0;
    int64_t start = 0;
    if (count > chunk) {
        for (int64_t next = 0; next < count && best < GREATEST; next += chunk) {
            int64_t first = base_min(next, count - chunk);
            Bits key = LOCAL(greatest_key)(x + first, chunk, flip);
            start = key > best ? first : start;
            best = key > best ? key : best;
        }
        count = chunk;
    }
    if (count >= lanes)
        return start + LOCAL(find_in_vectors)(x + start, (int32_t)count, flip);
    for (int64_t i = 0; i < count; i++) {
        Bits key = LOCAL(key)(x[i], flip);
        place += (i - place) & -(int64_t)(key > best);
        best = key > best ? key : best;
    }
    return place;
}

/* A row in each lane. `step` is the plane's row stride. */
TN_INLINE void LOCAL(find_abreast)(int64_t *places, const base_plane x, int64_t step, Bits flip)
{
    Bits best[LINE_BLOCK];
    for (int64_t i = 0; i < x.rows; i++) {
        best[i] = LEAST;
        places[i] = 0;
    }
    for (int64_t j = 0; j < x.columns; j++) {
        const Bits *column = (const Bits *)x.data + j * x.column_stride;
        VECTORISED
        for (int64_t i = 0; i < x.rows; i++) {
            Bits key = LOCAL(key)(column[i * step], flip);
            places[i] += (j - places[i]) & -(int64_t)(key > best[i]);
            best[i] = key > best[i] ? key : best[i];
        }
    }
}

static void LOCAL(find_extremes)(int64_t *places, const base_plane *in, bool least)
{
    const base_plane x = *in;
    const Bits flip = (Bits)-least;
    if (x.column_stride != 1) {
        LOCAL(find_abreast)(places, x, 1, flip);
    } else if (x.columns <= SHORT_ROW && x.rows >= SHORT_ROW) {
        for (int64_t first = 0; first < x.rows; first += FEW_ROWS) {
            base_plane part = {(const Bits *)x.data + first * x.row_stride,
                               base_min(FEW_ROWS, x.rows - first), x.columns, x.row_stride, 1};
            LOCAL(find_abreast)(places + first, part, x.row_stride, flip);
        }
    } else {
        for (int64_t i = 0; i < x.rows; i++)
            places[i] =
                LOCAL(find_in_row)((const Bits *)x.data + i * x.row_stride, x.columns, flip);
    }
}

static bool LOCAL(to_keys)(void *keys, const void *numbers, int64_t count, int64_t stride,
                           bool descending)
{
    Key *out = keys;
    const Bits *x = numbers;
    Bits least = 0;
    if (stride == 1) {
#pragma omp simd reduction(min : least)
        for (int64_t i = 0; i < count; i++) {
            out[i] = LOCAL(key)(x[i], 0) ^ -(Key)descending;
            least = x[i] < least ? x[i] : least;
        }
    }
    for (int64_t i = 0; stride != 1 && i < count; i++) {
        out[i] = LOCAL(key)(x[i * stride], 0) ^ -(Key)descending;
        least = x[i * stride] < least ? x[i * stride] : least;
    }
#ifdef INFINITE
    return least == LEAST;
#else
    return false;
#endif
}

static void LOCAL(from_keys)(void *numbers, const void *keys, int64_t count, int64_t stride,
                             bool descending)
{
    Bits *out = numbers;
    const Key *in = keys;
    if (stride == 1) {
        VECTORISED
        for (int64_t i = 0; i < count; i++)
            out[i] = LOCAL(number)((Bits)(in[i] ^ -(Key)descending));
    }
    for (int64_t i = 0; stride != 1 && i < count; i++)
        out[i * stride] = LOCAL(number)((Bits)(in[i] ^ -(Key)descending));
}

static void LOCAL(restore_zeros)(void *sorted, const void *numbers, int64_t count, int64_t stride)
{
    Bits *out = sorted;
    const Bits *x = numbers;
    while (*out != 0)
        out += stride;
    for (int64_t i = 0; i < count; i++) {
        if ((x[i * stride] & GREATEST) == 0) {
            *out = x[i * stride];
            out += stride;
        }
    }
}

TN_INLINE bool LOCAL(precedes)(Bits x, Bits key, bool right)
{
    Bits own = LOCAL(key)(x, 0);
    return (own < key) | (right & (own == key));
}

/* Every search halves its range at the same steps, so none of them branches. */
static void LOCAL(search)(int64_t *out, const void *sorted, int64_t size, const void *values,
                          int64_t count, bool right)
{
    const Bits *x = sorted;
    for (int64_t start = 0; start < count; start += SEARCHES) {
        int64_t width = base_min(SEARCHES, count - start);
        int64_t *places = out + start;
        Bits keys[SEARCHES];
        for (int64_t i = 0; i < width; i++) {
            keys[i] = LOCAL(key)(((const Bits *)values)[start + i], 0);
            places[i] = 0;
        }
        for (int64_t left = size; left > 0; left /= 2) {
            int64_t step = left - left / 2;
            VECTORISED
            for (int64_t i = 0; i < width; i++)
                places[i] +=
                    step & -(int64_t)LOCAL(precedes)(x[places[i] + step - 1], keys[i], right);
        }
    }
}
/* NOLINTEND(bugprone-narrowing-conversions, bugprone-signed-char-misuse, cert-str34-c) */

#undef NAME
#undef WIDTH
#undef IS_BOOL
#undef IS_UNSIGNED
#undef INFINITE
