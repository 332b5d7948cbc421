/* The gemm_loops for real numbers of type T. */

typedef T Vector TN_VECTOR_OF(T, TN_NATIVE_BYTES);
typedef T TYPED(four) TN_VECTOR_OF(T, 4 * sizeof(T));

/* Packing */

TN_INLINE void TYPED(copy_row)(T *out, const T *in, int64_t count)
{
    if (count < LANES) {
        TN_UNROLLED
        for (int64_t j = 0; j < LANES - 1; j++)
            if (j < count)
                out[j] = in[j];
        return;
    }
    for (int64_t j = 0; j < count - LANES; j += LANES)
        *(Vector *)(out + j) = *(const Vector *)(in + j);
    *(Vector *)(out + count - LANES) = *(const Vector *)(in + count - LANES);
}

TN_INLINE void TYPED(transpose_square)(T *out, int64_t out_stride, const T *in, int64_t in_stride)
{
    TYPED(four) pairs[2][2];
    TN_UNROLLED
    for (int64_t i = 0; i < 2; i++) {
        TYPED(four) a = *(const TYPED(four) *)(in + 2 * i * in_stride);
        TYPED(four) b = *(const TYPED(four) *)(in + (2 * i + 1) * in_stride);
        pairs[0][i] = __builtin_shufflevector(a, b, 0, 4, 2, 6);
        pairs[1][i] = __builtin_shufflevector(a, b, 1, 5, 3, 7);
    }
    TN_UNROLLED
    for (int64_t i = 0; i < 2; i++) {
        *(TYPED(four) *)(out + i * out_stride) =
            __builtin_shufflevector(pairs[i][0], pairs[i][1], 0, 1, 4, 5);
        *(TYPED(four) *)(out + (i + 2) * out_stride) =
            __builtin_shufflevector(pairs[i][0], pairs[i][1], 2, 3, 6, 7);
    }
}

/* For a real block of at least 4 x 4 whose columns are dense. The last squares overlap others. */
static void TYPED(transpose)(T *out, int64_t stride, gemm_block in)
{
    for (int64_t top = 0; top < in.rows; top += 2 * SLAB) {
        for (int64_t left = 0; left < in.columns; left += 4) {
            int64_t j = gemm_min(left, in.columns - 4);
            const T *column = (const T *)in.data + j * in.column_stride;
            for (int64_t row = top; row < gemm_min(top + 2 * SLAB, in.rows); row += 4) {
                int64_t i = gemm_min(row, in.rows - 4);
                TYPED(transpose_square)(out + i * stride + j, stride, column + i, in.column_stride);
            }
        }
    }
}

TN_INLINE void TYPED(copy_elements)(T *out, int64_t stride, gemm_block in, int64_t parts)
{
    for (int64_t top = 0; top < in.rows; top += SLAB) {
        int64_t bottom = gemm_min(top + SLAB, in.rows);
        for (int64_t j = 0; j < in.columns; j++) {
            const T *column = (const T *)in.data + j * in.column_stride * parts;
            for (int64_t i = top; i < bottom; i++)
                memcpy(out + i * stride + j * parts, column + i * in.row_stride * parts,
                       (size_t)parts * sizeof(T));
        }
    }
}

static void TYPED(conjugate_row)(T *row, int64_t count)
{
    Vector signs;
    for (int64_t lane = 0; lane < LANES; lane++)
        signs[lane] = lane % 2 ? -1 : 1;
    int64_t j = 0;
    for (; count - j >= LANES; j += LANES)
        *(Vector *)(row + j) *= signs;
    for (; j < count; j += 2)
        row[j + 1] = -row[j + 1];
}

static void TYPED(pack_rows)(void *result, int64_t stride, const gemm_block *block)
{
    const gemm_block in = *block;
    T *out = result;
    if (in.column_stride == 1) {
        for (int64_t i = 0; i < in.rows; i++) {
            const T *row = (const T *)in.data + i * in.row_stride * in.parts;
            TYPED(copy_row)(out + i * stride, row, in.columns * in.parts);
        }
    } else if (in.parts == 2) {
        TYPED(copy_elements)(out, stride, in, 2);
    } else if (in.row_stride == 1 && in.rows >= 4 && in.columns >= 4) {
        TYPED(transpose)(out, stride, in);
    } else {
        TYPED(copy_elements)(out, stride, in, 1);
    }
    for (int64_t i = 0; in.conjugate && i < in.rows; i++)
        TYPED(conjugate_row)(out + i * stride, 2 * in.columns);
}

/* Sets `out` to i times `in`. `count` real numbers make whole vectors. */
TN_INLINE void TYPED(rotate)(T *restrict out, const T *restrict in, int64_t count)
{
    for (int64_t start = 0; start < count; start += LANES) {
        TN_UNROLLED
        for (int64_t j = start; j < start + LANES; j += 2) {
            out[j] = -1 * in[j + 1];
            out[j + 1] = 1 * in[j];
        }
    }
}

static void TYPED(pack_strips)(void *result, const gemm_block *in)
{
    int64_t parts = in->parts;
    int64_t slab = llabs(in->column_stride) <= llabs(in->row_stride) ? SLAB : in->rows;
    for (int64_t top = 0; top < in->rows; top += slab) {
        for (int64_t left = 0; left < in->columns; left += WIDTH / parts) {
            gemm_block part = *in;
            part.data =
                (const T *)in->data + (top * in->row_stride + left * in->column_stride) * parts;
            part.rows = gemm_min(slab, in->rows - top);
            part.columns = gemm_min(WIDTH / parts, in->columns - left);
            int64_t width = gemm_pieces(part.columns * parts, LANES) * LANES;
            T *out = (T *)result + (left * parts * in->rows + top * width) * parts;
            if (part.columns * parts < width)
                memset(out, 0, (size_t)(part.rows * parts * width) * sizeof(T));
            TYPED(pack_rows)(out, parts * width, &part);
            for (int64_t i = 0; parts == 2 && i < part.rows; i++)
                TYPED(rotate)(out + (2 * i + 1) * width, out + 2 * i * width, width);
        }
    }
}

/* Matrices */

static void TYPED(store_ragged)(T *c, const T *sums, int64_t count, const gemm_target *target)
{
    T alpha = (T)target->alpha;
    for (int64_t j = 0; j < count; j++)
        c[j] = target->accumulates ? alpha * sums[j] + c[j] : alpha * sums[j];
}

/* The strip from column `left` on. A band that lacks rows repeats its last, and drops the sums. */
TN_INLINE void TYPED(multiply_tile)(const gemm_band *band, int64_t left, int64_t vectors)
{
    const gemm_target target = band->target;
    const Vector *b = (const Vector *)((const T *)band->strips + left * band->depth);
    T *c = (T *)target.c + left;
    const T *a[TILE_ROWS];
    Vector sums[TILE_ROWS][TILE_VECTORS];
    TN_UNROLLED
    for (int64_t i = 0; i < TILE_ROWS; i++) {
        int64_t row = gemm_min(i, band->rows - 1);
        a[i] = (const T *)band->a + row * band->a_stride;
        __builtin_prefetch(c + row * target.stride + vectors * LANES - 1);
        TN_UNROLLED
        for (int64_t v = 0; v < vectors; v++) {
            __builtin_prefetch(c + row * target.stride + v * LANES);
            sums[i][v] = (Vector){0};
        }
    }
    for (int64_t l = 0; l < band->depth; l++, b += vectors) {
        TN_UNROLLED
        for (int64_t i = 0; i < TILE_ROWS; i++) {
            TN_UNROLLED
            for (int64_t v = 0; v < vectors; v++)
                sums[i][v] += a[i][l] * b[v];
        }
    }

    int64_t columns = band->columns - left;
    T alpha = (T)target.alpha;
    Vector last[TILE_ROWS];
    int64_t rows = band->rows;
    TN_UNROLLED
    for (int64_t i = 0; i < TILE_ROWS; i++) {
        last[i] = sums[i][vectors - 1];
        TN_UNROLLED
        for (int64_t v = 0; v < vectors; v++) {
            if (i >= rows || (v + 1) * LANES > columns)
                continue;
            Vector *out = (Vector *)(c + i * target.stride) + v;
            *out = target.accumulates ? alpha * sums[i][v] + *out : alpha * sums[i][v];
        }
    }
    int64_t whole = (vectors - 1) * LANES;
    for (int64_t i = 0; columns < vectors * LANES && i < rows; i++) {
        T *out = c + i * target.stride + whole;
        TYPED(store_ragged)(out, (const T *)&last[i], columns - whole, &target);
    }
}

static void TYPED(multiply)(const gemm_band *band)
{
    for (int64_t left = 0; left < band->columns; left += WIDTH) {
        int64_t vectors = gemm_pieces(band->columns - left, LANES);
        if (vectors >= TILE_VECTORS)
            TYPED(multiply_tile)(band, left, TILE_VECTORS);
        else if (vectors == 1)
            TYPED(multiply_tile)(band, left, 1);
        else
            TYPED(multiply_tile)(band, left, TILE_VECTORS - 1);
    }
}

/* A matrix and a vector */

/* Part p of a sum is the real dot product of a row with `x[p]`. */
TN_INLINE void TYPED(dot_some_rows)(T *sums, gemm_block in, const T *const *x, int64_t rows,
                                    int64_t parts)
{
    const T *a = in.data;
    int64_t stride = in.row_stride * parts;
    int64_t depth = in.columns * parts;
    Vector totals[STREAMS][2] = {{{0}}};
    int64_t whole = 0;
    for (; depth - whole >= LANES; whole += LANES) {
        TN_UNROLLED
        for (int64_t i = 0; i < rows * parts; i++)
            totals[i / parts][i % parts] += *(const Vector *)(a + i / parts * stride + whole) *
                                            *(const Vector *)(x[i % parts] + whole);
    }
    TN_UNROLLED
    for (int64_t i = 0; i < rows * parts; i++) {
        T total = 0;
        for (int64_t lane = 0; lane < LANES; lane++)
            total += totals[i / parts][i % parts][lane];
        for (int64_t l = whole; l < depth; l++)
            total += a[i / parts * stride + l] * x[i % parts][l];
        sums[i] = total;
    }
}

TN_INLINE void TYPED(dot_all_rows)(T *sums, gemm_block in, const T *const *x, int64_t parts)
{
    const T *first = in.data;
    for (int64_t i = 0; i < in.rows;) {
        in.data = first + i * in.row_stride * parts;
        if (in.rows - i >= STREAMS) {
            TYPED(dot_some_rows)(sums + i * parts, in, x, STREAMS, parts);
            i += STREAMS;
        } else {
            TYPED(dot_some_rows)(sums + i * parts, in, x, 1, parts);
            i++;
        }
    }
}

static void TYPED(dot_rows)(void *sums, const gemm_block *matrix, const void *vector, void *spare)
{
    const T *x = vector;
    if (matrix->parts == 1) {
        TYPED(dot_all_rows)(sums, *matrix, &x, 1);
        return;
    }
    int64_t depth = 2 * matrix->columns;
    T *restrict conjugate = spare;
    T *restrict swapped = conjugate + gemm_pieces(depth, LANES) * LANES;
#pragma omp simd
    for (int64_t l = 0; l < depth; l += 2) {
        conjugate[l] = x[l];
        conjugate[l + 1] = -x[l + 1];
        swapped[l] = x[l + 1];
        swapped[l + 1] = x[l];
    }
    TYPED(dot_all_rows)(sums, *matrix, (const T *[]){conjugate, swapped}, 2);
}

/* Adds to `totals[p]` some columns, each times part p of its element of `x`. */
TN_INLINE void TYPED(add_some_columns)(T *const *totals, gemm_block in, const T *x, int64_t columns,
                                       int64_t parts)
{
    const T *a = in.data;
    int64_t stride = in.column_stride * parts;
    int64_t length = in.rows * parts;
    T factors[2 * STREAMS];
    memcpy(factors, x, (size_t)(columns * parts) * sizeof(T));
    int64_t i = 0;
    for (; length - i >= LANES; i += LANES) {
        TN_UNROLLED
        for (int64_t p = 0; p < parts; p++) {
            Vector sum = factors[p] * *(const Vector *)(a + i);
            TN_UNROLLED
            for (int64_t j = 1; j < columns; j++)
                sum += factors[j * parts + p] * *(const Vector *)(a + j * stride + i);
            *(Vector *)(totals[p] + i) += sum;
        }
    }
    for (; i < length; i++) {
        TN_UNROLLED
        for (int64_t p = 0; p < parts; p++) {
            T sum = factors[p] * a[i];
            TN_UNROLLED
            for (int64_t j = 1; j < columns; j++)
                sum += factors[j * parts + p] * a[j * stride + i];
            totals[p][i] += sum;
        }
    }
}

TN_INLINE void TYPED(add_all_columns)(T *const *totals, gemm_block in, const T *x, int64_t parts)
{
    const T *first = in.data;
    for (int64_t p = 0; p < parts; p++)
        memset(totals[p], 0, (size_t)(in.rows * parts) * sizeof(T));
    for (int64_t j = 0; j < in.columns;) {
        in.data = first + j * in.column_stride * parts;
        if (in.columns - j >= STREAMS) {
            TYPED(add_some_columns)(totals, in, x + j * parts, STREAMS, parts);
            j += STREAMS;
        } else {
            TYPED(add_some_columns)(totals, in, x + j * parts, 1, parts);
            j++;
        }
    }
}

static void TYPED(add_columns)(void *sums, const gemm_block *matrix, const void *vector,
                               void *spare)
{
    T *const totals[] = {sums, spare};
    if (matrix->parts == 1) {
        TYPED(add_all_columns)(totals, *matrix, vector, 1);
        return;
    }
    TYPED(add_all_columns)(totals, *matrix, vector, 2);
    for (int64_t i = 0; i < 2 * matrix->rows; i += 2) {
        totals[0][i] -= totals[1][i + 1];
        totals[0][i + 1] += totals[1][i];
    }
}

static void TYPED(store_column)(const gemm_target *target, const gemm_block *sums)
{
    for (int64_t p = 0; p < sums->parts; p++) {
        T alpha = (T)(p == 1 && sums->conjugate ? -target->alpha : target->alpha);
        for (int64_t i = 0; i < sums->rows; i++) {
            T *c = (T *)target->c + i * target->stride + p;
            T sum = ((const T *)sums->data)[i * sums->parts + p];
            *c = target->accumulates ? alpha * sum + *c : alpha * sum;
        }
    }
}

static const gemm_loops TYPED(loops) = {
    .tile_rows = TILE_ROWS,
    .strip_width = WIDTH,
    .block_width = BLOCK_WIDTH,
    .pack_rows = TYPED(pack_rows),
    .pack_strips = TYPED(pack_strips),
    .multiply = TYPED(multiply),
    .dot_rows = TYPED(dot_rows),
    .add_columns = TYPED(add_columns),
    .store_column = TYPED(store_column),
};
