/* A base_reducer for elements of type T. The includer defines NAME, COMBINE(a, b) for two numbers,
 * COMBINE_VECTORS(a, b), and PARTS, which is 2 if an element is a complex pair of T. */

#define LOCAL(name) TN_JOIN(name, NAME)
#define Vector LOCAL(vector)
#define LANES (int64_t)(VECTOR_BYTES / sizeof(T))

typedef T Vector TN_VECTOR_OF(T, VECTOR_BYTES);

/* Combines the whole vectors of a row that has at least one. Four chains hide the latency. */
TN_INLINE Vector LOCAL(fold_vectors)(const Vector *row, int64_t count)
{
    Vector total = row[0];
    int64_t i = 1;
    if (count >= 4) {
        Vector second = row[1];
        Vector third = row[2];
        Vector fourth = row[3];
        for (i = 4; count - i >= 4; i += 4) {
            prefetch_stream(row + i, 4 * VECTOR_BYTES);
            total = COMBINE_VECTORS(total, row[i]);
            second = COMBINE_VECTORS(second, row[i + 1]);
            third = COMBINE_VECTORS(third, row[i + 2]);
            fourth = COMBINE_VECTORS(fourth, row[i + 3]);
        }
        total = COMBINE_VECTORS(total, second);
        third = COMBINE_VECTORS(third, fourth);
        total = COMBINE_VECTORS(total, third);
    }
    for (; i < count; i++)
        total = COMBINE_VECTORS(total, row[i]);
    return total;
}

/* Leaves the result in the first PARTS lanes. */
TN_INLINE Vector LOCAL(fold_lanes)(Vector total)
{
    TN_UNROLLED
    for (int64_t bytes = VECTOR_BYTES / 2; bytes >= PARTS * (int64_t)sizeof(T); bytes /= 2) {
        Vector upper = (Vector)tn_shift_down((tn_bits)total, bytes);
        total = COMBINE_VECTORS(total, upper);
    }
    return total;
}

static void LOCAL(each_row)(void *result, const base_plane *plane)
{
    const base_plane in = *plane;
    int64_t length = in.columns * PARTS;
    int64_t vectors = length / LANES;
    for (int64_t i = 0; i < in.rows; i++) {
        const T *row = (const T *)in.data + i * in.row_stride * PARTS;
        Vector folded = {0};
        if (vectors > 0)
            folded = LOCAL(fold_lanes)(LOCAL(fold_vectors)((const Vector *)row, vectors));
        TN_UNROLLED
        for (int64_t part = 0; part < PARTS; part++) {
            T total = (T)(vectors > 0 ? folded[part] : row[part]);
            for (int64_t j = base_max(vectors * LANES, PARTS) + part; j < length; j += PARTS)
                total = COMBINE(total, row[j]);
            ((T *)result)[i * PARTS + part] = total;
        }
    }
}

/* Does the columns in pieces of `vectors` vectors, which stay in registers. */
TN_INLINE void LOCAL(fold_rows)(T *out, const T *in, int64_t rows, int64_t stride, int64_t width,
                                int64_t vectors)
{
    for (int64_t j = 0; j < width; j = tn_next_piece(j, vectors * LANES, width)) {
        Vector totals[4];
        TN_UNROLLED
        for (int64_t v = 0; v < vectors; v++)
            totals[v] = ((const Vector *)(in + j))[v];
        for (int64_t i = 1; i < rows; i++) {
            TN_UNROLLED
            for (int64_t v = 0; v < vectors; v++)
                totals[v] = COMBINE_VECTORS(totals[v], ((const Vector *)(in + i * stride + j))[v]);
        }
        TN_UNROLLED
        for (int64_t v = 0; v < vectors; v++)
            ((Vector *)(out + j))[v] = totals[v];
    }
}

static void LOCAL(each_column)(void *result, const base_plane *plane)
{
    T *out = result;
    const T *in = plane->data;
    int64_t rows = plane->rows;
    int64_t stride = plane->row_stride * PARTS;
    int64_t width = plane->columns * PARTS;
    if (width >= 4 * LANES) {
        LOCAL(fold_rows)(out, in, rows, stride, width, 4);
    } else if (width >= LANES) {
        LOCAL(fold_rows)(out, in, rows, stride, width, 1);
    } else {
        for (int64_t j = 0; j < width; j++) {
            T total = in[j];
            for (int64_t i = 1; i < rows; i++)
                total = COMBINE(total, in[i * stride + j]);
            out[j] = total;
        }
    }
}

#undef LOCAL
#undef Vector
#undef LANES
#undef T
