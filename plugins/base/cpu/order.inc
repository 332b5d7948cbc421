/* A base_order for one dtype. The includer defines NAME and Bits, and may define one of IS_BOOL,
 * IS_UNSIGNED and INFINITE. */

#define LOCAL(name) TN_JOIN(name, NAME)
#define GREATEST ((Bits)(UINT64_MAX >> (65 - 8 * sizeof(Bits))))
#define LEAST ((Bits)(-GREATEST - 1))
#define Key LOCAL(stored_key)

/* NOLINTBEGIN(hicpp-signed-bitwise, bugprone-signed-char-misuse, cert-str34-c) */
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

TN_INLINE Bits LOCAL(greatest_key)(const Bits *x, int64_t count, Bits flip)
{
    Bits best = LEAST;
#pragma omp simd reduction(max : best)
    for (int64_t i = 0; i < count; i++)
        best = LOCAL(key)(x[i], flip) > best ? LOCAL(key)(x[i], flip) : best;
    return best;
}

TN_INLINE int64_t LOCAL(find_in_row)(const Bits *x, int64_t count, Bits flip)
{
    const int64_t step = count < SHORT_ROW ? 1 : CHUNK / (int64_t)sizeof(Bits);
    Bits best = LEAST;
    int64_t place = 0;
    if (step == 1) {
        for (int64_t i = 0; i < count; i++) {
            Bits key = LOCAL(key)(x[i], flip);
            place += (i - place) & -(int64_t)(key > best);
            best = key > best ? key : best;
        }
        return place;
    }
    for (int64_t start = 0; start < count && best < GREATEST; start += step) {
        Bits key = LOCAL(greatest_key)(x + start, base_min(step, count - start), flip);
        place = key > best ? start : place;
        best = key > best ? key : best;
    }
    int32_t length = (int32_t)base_min(step, count - place);
    int32_t first = length;
#pragma omp simd reduction(min : first)
    for (int32_t i = 0; i < length; i++) {
        int32_t found = LOCAL(key)(x[place + i], flip) == best ? i : length;
        first = found < first ? found : first;
    }
    return place + first;
}

static void LOCAL(find_extremes)(int64_t *places, const base_plane *in, bool least)
{
    const base_plane x = *in;
    const Bits flip = (Bits)-least;
    if (x.column_stride == 1) {
        for (int64_t i = 0; i < x.rows; i++)
            places[i] =
                LOCAL(find_in_row)((const Bits *)x.data + i * x.row_stride, x.columns, flip);
        return;
    }
    Bits best[LINE_BLOCK];
    for (int64_t i = 0; i < x.rows; i++) {
        best[i] = LEAST;
        places[i] = 0;
    }
    for (int64_t j = 0; j < x.columns; j++) {
        const Bits *column = (const Bits *)x.data + j * x.column_stride;
        VECTORISED
        for (int64_t i = 0; i < x.rows; i++) {
            Bits key = LOCAL(key)(column[i], flip);
            places[i] += (j - places[i]) & -(int64_t)(key > best[i]);
            best[i] = key > best[i] ? key : best[i];
        }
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
    return (LOCAL(key)(x, 0) < key) | (right & (LOCAL(key)(x, 0) == key));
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
/* NOLINTEND(hicpp-signed-bitwise, bugprone-signed-char-misuse, cert-str34-c) */

#undef NAME
#undef Bits
#undef IS_BOOL
#undef IS_UNSIGNED
#undef INFINITE
