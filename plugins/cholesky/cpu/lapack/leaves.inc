/* Where the recursion ends: factoring a small matrix, and solving with a small triangle. */

typedef real vector __attribute__((vector_size(TN_NATIVE_BYTES)));

enum {
    FACTOR_LEAF = 16, /* The largest order for each. */
    SOLVE_LEAF = 32,
    PARTS = LA_COMPLEX ? 2 : 1,
    LANES = TN_NATIVE_BYTES / sizeof(real),
    VECTORS = 4 / PARTS, /* In a strip, so that its sums make four chains. */
    WIDTH = VECTORS * LANES,
};

/* a b, without C's recovery of infinities. */
static inline element times(element a, element b)
{
    if (!LA_COMPLEX)
        return a * b;
    return ELEMENT(RE(a) * RE(b) - IM(a) * IM(b), RE(a) * IM(b) + IM(a) * RE(b));
}

/* Returns the 1-based position of the first pivot that is not a finite, positive number, or 0. */
static int32_t factor_leaf(const la_matrix *matrix)
{
    const la_matrix l = *matrix;
    for (int64_t j = 0; j < l.rows; j++) {
        element conjugates[FACTOR_LEAF];
        real pivot = RE(*at(&l, j, j));
        for (int64_t k = 0; k < j; k++) {
            conjugates[k] = ELEMENT(RE(*at(&l, j, k)), -IM(*at(&l, j, k)));
            pivot -= RE(times(*at(&l, j, k), conjugates[k]));
        }
        if (!(pivot > 0 && pivot < INFINITY))
            return (int32_t)j + 1;
        pivot = (real)sqrt(pivot);
        *at(&l, j, j) = pivot;
        real reciprocal = 1 / pivot;
        for (int64_t i = j + 1; i < l.rows; i++) {
            element sum = *at(&l, i, j);
            for (int64_t k = 0; k < j; k++)
                sum -= times(*at(&l, i, k), conjugates[k]);
            *at(&l, i, j) = sum * reciprocal;
        }
    }
    return 0;
}

/* The matrix of a triangular system. */
typedef struct triangle {
    la_matrix matrix;
    bool upper;
    bool conjugate;
    bool unit_diagonal;
} triangle;

/* A system with a lower triangle `l`, which is solved in place. */
typedef struct leaf {
    la_matrix l;
    la_matrix x;
    real sign; /* -1 to conjugate `x` on its way in and out, which is as if `l` were. */
    element reciprocals[SOLVE_LEAF];
} leaf;

/* Solves up to `vectors` vectors of columns, whose real and imaginary parts it holds apart. */
__attribute__((always_inline)) static inline void substitute_strip(const leaf *job, la_matrix x,
                                                                   int vectors)
{
    const la_matrix l = job->l;
    vector known[SOLVE_LEAF][PARTS][VECTORS];
    for (int64_t i = 0; i < x.rows; i++) {
        for (int index = 0; index < vectors * PARTS; index++)
            known[i][index % PARTS][index / PARTS] = (vector){0};
        for (int64_t j = 0; j < x.columns; j++) {
            ((real *)known[i][PARTS - 1])[j] = job->sign * IM(*at(&x, i, j));
            ((real *)known[i][0])[j] = RE(*at(&x, i, j));
        }
    }
    for (int64_t i = 0; i < x.rows; i++) {
        /* By the part of `l`, and then that of `x`. */
        vector sums[VECTORS][2][2] = {{{{0}}}};
        for (int64_t k = 0; k < i; k++) {
            const real *factor = (const real *)at(&l, i, k);
#pragma GCC unroll 8
            for (int index = 0; index < vectors * PARTS * PARTS; index++) {
                int v = index / (PARTS * PARTS);
                int p = index / PARTS % PARTS;
                sums[v][p][index % PARTS] += factor[p] * known[k][index % PARTS][v];
            }
        }
        element scale = job->reciprocals[i];
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++) {
            vector re = known[i][0][v] - (sums[v][0][0] - sums[v][1][1]);
            vector im = known[i][PARTS - 1][v] - (sums[v][0][1] + sums[v][1][0]);
            if (IM(scale) == 0) {
                known[i][PARTS - 1][v] = im * RE(scale);
                known[i][0][v] = re * RE(scale);
            } else {
                known[i][PARTS - 1][v] = im * RE(scale) + re * IM(scale);
                known[i][0][v] = re * RE(scale) - im * IM(scale);
            }
        }
    }
    for (int64_t i = 0; i < x.rows; i++)
        for (int64_t j = 0; j < x.columns; j++)
            *at(&x, i, j) = ELEMENT(((const real *)known[i][0])[j],
                                    job->sign * ((const real *)known[i][PARTS - 1])[j]);
}

static void substitute_strips(const void *data, int64_t begin, int64_t end, char *buffer)
{
    (void)buffer;
    const leaf *job = data;
    for (int64_t left = begin * WIDTH; left < end * WIDTH; left += WIDTH) {
        la_matrix x = slice(&job->x, 0, left, job->x.rows, la_min(WIDTH, job->x.columns - left));
        if (x.columns <= LANES)
            substitute_strip(job, x, 1);
        else
            substitute_strip(job, x, VECTORS);
    }
}

static void substitute_by_dividing(const void *data, int64_t begin, int64_t end, char *buffer)
{
    (void)buffer;
    const leaf *job = data;
    for (int64_t j = begin * WIDTH; j < la_min(end * WIDTH, job->x.columns); j++) {
        element known[SOLVE_LEAF];
        for (int64_t i = 0; i < job->x.rows; i++) {
            element *x = at(&job->x, i, j);
            element rest = ELEMENT(RE(*x), job->sign * IM(*x));
            for (int64_t k = 0; k < i; k++)
                rest -= times(*at(&job->l, i, k), known[k]);
            known[i] = rest / *at(&job->l, i, i);
            *x = ELEMENT(RE(known[i]), job->sign * IM(known[i]));
        }
    }
}

static void substitute_leaf(la_worker *worker, const triangle *t, const la_matrix *x)
{
    int64_t n = x->rows;
    leaf job; /* Too large to clear on each call. */
    job.l = t->matrix;
    job.x = *x;
    job.sign = t->conjugate ? -1 : 1;
    if (t->upper) { /* Read backwards, it is a lower one. */
        job.l =
            (la_matrix){at(&job.l, n - 1, n - 1), n, n, -job.l.row_stride, -job.l.column_stride};
        job.x = (la_matrix){at(x, n - 1, 0), n, x->columns, -x->row_stride, x->column_stride};
    }

    /* The reciprocal of a subnormal pivot overflows. */
    bool is_delicate = false;
    for (int64_t i = 0; i < n; i++) {
        element pivot = t->unit_diagonal ? 1 : *at(&job.l, i, i);
        job.reciprocals[i] = IM(pivot) == 0 ? 1 / RE(pivot) : 1 / pivot;
        is_delicate |= fabs((double)RE(pivot)) + fabs((double)IM(pivot)) <
                       (sizeof(real) == sizeof(float) ? FLT_MIN : DBL_MIN);
    }
    la_spread(worker, la_pieces(x->columns, WIDTH), n * (n + 32) * WIDTH * PARTS * PARTS,
              is_delicate ? substitute_by_dividing : substitute_strips, &job);
}
