/* The `strips` engine's triangular solves. */

/* With this few right-hand sides most lanes of a strip would idle, so each is solved alone. */
enum { MAX_ALONE = LANES / 4 + 1 };

static int64_t sweeps_in(la_sweep sweep)
{
    return sweep == LA_BOTH ? 2 : 1;
}

/* sums[i] = lines[i] . x, over `begin` to `end`, which are a multiple of 4 apart. */
TN_INLINE void dot_lines(real *sums, const real *const *lines, const real *x, int64_t begin,
                         int64_t end)
{
    vec wide[TILE_ROWS] = {0};
    int64_t k = begin;
    TN_ROLLED
    for (; k + LANES <= end; k += LANES) {
        TN_UNROLLED
        for (int r = 0; r < TILE_ROWS; r++)
            wide[r] += *(const tn_loose_vector *)(lines[r] + k) * *(const tn_loose_vector *)(x + k);
    }
    TN_UNROLLED
    for (int r = 0; r < TILE_ROWS; r++) {
        tn_piece sum = tn_piece_of(wide[r], 0);
        TN_UNROLLED
        for (int index = 1; index < TN_PIECES; index++)
            sum += tn_piece_of(wide[r], index);
        TN_ROLLED
        for (int64_t rest = k; LANES > 4 && rest < end; rest += TN_PIECE_LANES)
            sum += *(const tn_piece *)(lines[r] + rest) * *(const tn_piece *)(x + rest);
        sums[r] = sum[0] + sum[1];
        if (TN_PIECE_LANES == 4)
            sums[r] += sum[TN_PIECE_LANES - 2] + sum[TN_PIECE_LANES - 1];
    }
}

#define SUBTRACT_LINES(type, x, lines, weights, k)                                                 \
    (*(type *)(x + k) -=                                                                           \
     weights[0] * *(const type *)(lines[0] + k) + weights[1] * *(const type *)(lines[1] + k) +     \
     weights[2] * *(const type *)(lines[2] + k) + weights[3] * *(const type *)(lines[3] + k))

/* x -= sum of weights[i] lines[i], over such a range. */
TN_INLINE void subtract_lines(real *x, const real *const *lines, const real *weights, int64_t begin,
                              int64_t end)
{
    int64_t k = begin;
    TN_ROLLED
    for (; k + LANES <= end; k += LANES)
        SUBTRACT_LINES(tn_loose_vector, x, lines, weights, k);
    TN_ROLLED
    for (; LANES > 4 && k < end; k += TN_PIECE_LANES)
        SUBTRACT_LINES(tn_piece, x, lines, weights, k);
}

/* Solves for the `count` unknowns from `done` steps into the sweep. If the triangle's rows are
 * contiguous they take dot products with what is known; otherwise its columns are, and they are
 * subtracted from what is not. */
TN_INLINE void solve_unknowns(const la_matrix *system, real *x, bool backward, bool unit_diagonal,
                              int64_t done, int64_t count)
{
    int64_t n = system->rows;
    bool dots = system->column_stride == 1;
    int64_t places[TILE_ROWS];
    const real *lines[TILE_ROWS];
    real values[TILE_ROWS] = {0};
    TN_UNROLLED
    for (int r = 0; r < TILE_ROWS; r++) {
        int64_t step = done + la_min(r, count - 1);
        places[r] = backward ? n - 1 - step : step;
        lines[r] = dots ? at(system, places[r], 0) : at(system, 0, places[r]);
    }
    if (dots)
        dot_lines(values, lines, x, backward ? n - done : 0, backward ? n : done);
    TN_UNROLLED
    for (int r = 0; r < TILE_ROWS; r++) {
        if (r >= count)
            break;
        real value = x[places[r]] - values[r];
        real pivot = unit_diagonal ? 1 : *at(system, places[r], places[r]);
        TN_UNROLLED
        for (int known = 0; known < r; known++)
            value -= *at(system, places[r], places[known]) * values[known];
        values[r] = __builtin_expect(REAL_ABS(pivot) < TN_SMALLEST_NORMAL, false)
                        ? value / pivot
                        : value * (1 / pivot);
        x[places[r]] = values[r];
    }
    if (!dots)
        subtract_lines(x, lines, values, backward ? 0 : done + count,
                       backward ? n - done - count : n);
}

/* The odd unknowns go where they keep the ranges above a multiple of 4 long. */
static NEVER_INLINE void solve_vector(la_worker *worker, const la_matrix *l, bool backward, real *x)
{
    const la_matrix system = backward ? la_transposed(l) : *l;
    bool unit_diagonal = worker->unit_diagonal;
    int64_t ragged = l->rows % TILE_ROWS;
    int64_t ragged_at = system.column_stride == 1 ? l->rows - ragged : 0;
    for (int64_t done = 0; done < system.rows;) {
        int64_t count = done == ragged_at && ragged > 0 ? ragged : TILE_ROWS;
        la_prefetch_some(&worker->lookahead, 1);
        if (count == TILE_ROWS)
            solve_unknowns(&system, x, backward, unit_diagonal, done, TILE_ROWS);
        else
            solve_unknowns(&system, x, backward, unit_diagonal, done, count);
        done += count;
    }
}

static void solve_each_alone(la_worker *worker, const la_matrix *l, la_sweep sweep,
                             const la_matrix *b, const la_matrix *x)
{
    real *vector = (real *)worker->buffer;
    int64_t n = l->rows;
    check_diagonal(worker, l);
    for (int64_t column = 0; column < x->columns; column++) {
        for (int64_t row = 0; row < n; row++)
            vector[row] = *at(b, row, column);
        if (sweep & LA_FORWARD)
            solve_vector(worker, l, false, vector);
        if (sweep & LA_BACKWARD)
            solve_vector(worker, l, true, vector);
        for (int64_t row = 0; row < n; row++)
            *at(x, row, column) = vector[row];
    }
}

/* `reciprocals` has room for whole vectors. */
static triangle prepare_triangle(const la_matrix *l, bool unit_diagonal, vec *reciprocals)
{
    mask subnormal = {0};
    for (int64_t row = 0; row < l->rows; row += LANES) {
        tn_lane_rows diagonal;
        tn_place_rows(&diagonal, l->row_stride + l->column_stride, l->rows - row);
        vec pivots = unit_diagonal ? tn_splat(1) : tn_gather_one(at(l, row, row), &diagonal);
        reciprocals[row / LANES] = 1 / pivots;
        subnormal |= is_subnormal(pivots);
    }
    return (triangle){*l, (const real *)reciprocals, 1, tn_any(subnormal)};
}

static NEVER_INLINE void substitute_forward(const triangle *given, char *buffer, int64_t columns,
                                            la_lookahead *lookahead)
{
    triangle system = *given;
    system.reciprocal_stride = 1;
    substitute(&system, strip_in(buffer), strip_in(buffer), la_pieces(columns, LANES), lookahead);
}

static NEVER_INLINE void substitute_backward(const triangle *given, char *buffer, int64_t columns,
                                             la_lookahead *lookahead)
{
    triangle system = transposed_from_far_end(given);
    strip x = from_last_row(strip_in(buffer), system.matrix.rows - 1);
    substitute(&system, x, x, la_pieces(columns, LANES), lookahead);
}

typedef struct solve_job {
    triangle system;
    la_sweep sweep;
    const la_matrix *b;
    const la_matrix *x;
    la_lookahead *lookahead; /* With several threads at work it is inactive, and never written. */
} solve_job;

/* Does those of strips `begin` to `end` that can go abreast, and returns the first that is left. */
static int64_t solve_whole_strips(const solve_job *job, int64_t begin, int64_t end, char *buffer)
{
    int64_t n = job->system.matrix.rows;
    if (n > MAX_ABREAST_ORDER || job->sweep & LA_LOWER_ONLY || job->system.has_subnormal)
        return begin;
    end = la_min(end, job->x->columns / WIDTH);
    while (begin < end) {
        int64_t count = la_min(ABREAST_ROWS / n, end - begin);
        la_matrix b = slice(job->b, 0, begin * WIDTH, n, count * WIDTH);
        la_matrix x = slice(job->x, 0, begin * WIDTH, n, count * WIDTH);
        solve_abreast(&job->system, job->sweep, &b, &x, buffer, job->lookahead);
        begin += count;
    }
    return begin;
}

static void solve_strips(const void *data, int64_t begin, int64_t end, char *buffer)
{
    const solve_job *job = data;
    int64_t n = job->system.matrix.rows;
    begin = solve_whole_strips(job, begin, end, buffer);
    for (int64_t column = begin * WIDTH; column < end * WIDTH; column += WIDTH) {
        int64_t columns = la_min(WIDTH, job->x->columns - column);
        int64_t first = job->sweep & LA_LOWER_ONLY ? column : 0;
        triangle system = trailing_triangle(&job->system, first);
        la_matrix b = slice(job->b, first, column, n - first, columns);
        la_matrix x = slice(job->x, first, column, n - first, columns);
        pack_strip((vec *)buffer, &b);
        if (job->sweep & LA_FORWARD)
            substitute_forward(&system, buffer, columns, job->lookahead);
        if (job->sweep & LA_BACKWARD)
            substitute_backward(&system, buffer, columns, job->lookahead);
        unpack_strip(&x, (vec *)buffer);
    }
}

/* Returns whether the diagonal has a subnormal number, or a zero. */
static bool solve_directly(la_worker *worker, const la_matrix *l, la_sweep sweep,
                           const la_matrix *b, const la_matrix *x)
{
    int64_t n = l->rows;
    int64_t count = la_pieces(x->columns, WIDTH);
    la_matrix packed = {worker->buffer + STRIP_BYTES, n, n, PACKED_STRIDE, 1};
    bool is_scattered = la_max(l->row_stride, l->column_stride) > PACKED_STRIDE;
    if (n > MAX_UNPACKED && n <= PANEL && count >= 8 && is_scattered) {
        copy(&packed, l);
        l = &packed;
    }
    vec reciprocals[MAX_DIRECT / LANES];
    solve_job job = {prepare_triangle(l, worker->unit_diagonal, reciprocals), sweep, b, x,
                     &worker->lookahead};
    la_spread(worker, count, WIDTH * n * (sweeps_in(sweep) * n / 2 + 16), solve_strips, &job);
    return job.system.has_subnormal;
}

/* Solves with one diagonal block after another, and takes each solution from the rows to come.
 * `sweep` has one direction. */
static void sweep_panels(la_worker *worker, const la_matrix *l, la_sweep sweep, const la_matrix *x)
{
    bool backward = sweep & LA_BACKWARD;
    const la_matrix system = backward ? la_transposed(l) : *l;
    int64_t n = l->rows;
    for (int64_t done = 0; done < n; done += PANEL) {
        int64_t first = backward ? (n - done - 1) / PANEL * PANEL : done;
        int64_t size = la_min(PANEL, n - first);
        int64_t left = backward ? first : n - first - size;
        la_matrix diagonal = slice(l, first, first, size, size);
        la_matrix solved = slice(x, first, 0, size, x->columns);
        solve_directly(worker, &diagonal, first == 0 ? sweep : sweep & LA_BOTH, &solved, &solved);
        if (left == 0)
            break;
        la_matrix coupling = slice(&system, backward ? 0 : first + size, first, left, size);
        la_matrix rest = slice(x, backward ? 0 : first + size, 0, left, x->columns);
        multiply(worker, &(la_product){&rest, &rest, -1, &coupling, &solved, .lower = false});
    }
}

static void solve_by_panels(la_worker *worker, const la_matrix *l, la_sweep sweep,
                            const la_matrix *x)
{
    int64_t width = sweep & LA_LOWER_ONLY ? PANEL : x->columns;
    for (int64_t first = 0; first < x->columns; first += width) {
        int64_t order = l->rows - first;
        la_matrix rest = slice(l, first, first, order, order);
        la_matrix part = slice(x, first, first, order, la_min(width, x->columns - first));
        if (sweep & LA_FORWARD)
            sweep_panels(worker, &rest, sweep & ~LA_BACKWARD, &part);
        if (sweep & LA_BACKWARD)
            sweep_panels(worker, &rest, sweep & ~LA_FORWARD, &part);
    }
}

static void solve(la_worker *worker, const la_matrix *l, la_sweep sweep, const la_matrix *b,
                  const la_matrix *x)
{
    if (x->columns <= MAX_ALONE && !worker->merged) {
        solve_each_alone(worker, l, sweep, b, x);
    } else if (l->rows <= MAX_DIRECT) {
        if (solve_directly(worker, l, sweep, b, x))
            check_diagonal(worker, l);
    } else {
        check_diagonal(worker, l);
        if (x->data != b->data)
            copy(x, b);
        solve_by_panels(worker, l, sweep, x);
    }
}
