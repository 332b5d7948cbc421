/* The `rows` kernel's arithmetic: a tiny solve as a few sums of the rows of its right-hand sides,
 * where they lie. Nothing is interleaved, which would cost more than the solve. */
#include "../../ops.h"
#include "../schedule.h"
#include "build.h"
#include "special.h"
#include "variants.h"

enum { UPPER, TRANSPOSE_A, UNIT_DIAGONAL };

typedef real quad __attribute__((vector_size(4 * sizeof(real)), aligned(sizeof(real))));
typedef real pair __attribute__((vector_size(2 * sizeof(real)), aligned(sizeof(real))));

/* One item as a lower system. A backward one is that, read from its far end. */
typedef struct lower_system {
    const real *a;
    const real *b;
    real *x;
    int64_t down;   /**< From one row of `a` to the next. */
    int64_t across; /**< From one column to the next. */
    int64_t step;   /**< From one row of `b` and `x` to the next. */
} lower_system;

/* Solves for the columns from `column` on that a `type` holds. */
#define DEFINE_SOLVE(type)                                                                         \
    TN_INLINE void solve_##type(const lower_system *item, const real *reciprocals, int64_t column, \
                                int n)                                                             \
    {                                                                                              \
        type rows[LA_ROWS_ORDER];                                                                  \
        TN_UNROLLED                                                                                \
        for (int i = 0; i < n; i++) {                                                              \
            rows[i] = *(const type *)(item->b + i * item->step + column);                          \
            TN_UNROLLED                                                                            \
            for (int j = 0; j < i; j++)                                                            \
                rows[i] -= item->a[i * item->down + j * item->across] * rows[j];                   \
            rows[i] *= reciprocals[i];                                                             \
        }                                                                                          \
        TN_UNROLLED                                                                                \
        for (int i = 0; i < n; i++)                                                                \
            *(type *)(item->x + i * item->step + column) = rows[i];                                \
    }

DEFINE_SOLVE(quad)
DEFINE_SOLVE(pair)
DEFINE_SOLVE(real)

TN_INLINE void solve_item(const lower_system *item, const real *reciprocals, int64_t k, int n)
{
    int64_t column = 0;
    for (; k - column >= 4; column += 4)
        solve_quad(item, reciprocals, column, n);
    if (k & 2)
        solve_pair(item, reciprocals, column, n);
    if (k & 1)
        solve_real(item, reciprocals, k - 1, n);
}

/* For a pivot whose reciprocal may overflow. */
static NEVER_INLINE tn_status solve_by_division(tn_call *call, lower_system item, int64_t index)
{
    int64_t n = call->inputs[1].shape[1];
    int64_t k = call->inputs[1].shape[2];
    const real *matrix = tn_input(call, 0, index);
    for (int64_t i = 0; i < n; i++) {
        if (matrix[i * (n + 1)] != 0)
            continue;
        if (!(call->flags & TN_CALL_PREFERS_NAN))
            return la_fail_singular(call, index, i + 1);
        for (int64_t j = 0; j < n * k; j++)
            ((real *)tn_output(call, 0, index))[j] = (real)NAN;
        return TN_OK;
    }
    for (int64_t column = 0; column < k; column++) {
        for (int64_t i = 0; i < n; i++) {
            real value = item.b[i * item.step + column];
            for (int64_t j = 0; j < i; j++)
                value -= item.a[i * item.down + j * item.across] * item.x[j * item.step + column];
            item.x[i * item.step + column] = value / item.a[i * (item.down + item.across)];
        }
    }
    return TN_OK;
}

TN_INLINE lower_system system_of(const tn_call *call, int64_t index, int n)
{
    const tn_view *a = &call->inputs[0];
    const tn_view *b = &call->inputs[1];
    int64_t k = b->shape[2];
    bool transposed = call->attrs[TRANSPOSE_A].i;
    int64_t direction = call->attrs[UPPER].i != transposed ? -1 : 1;
    int64_t first = direction < 0 ? n - 1 : 0;
    return (lower_system){(const real *)a->data + index * a->strides[0] + first * (n + 1),
                          (const real *)b->data + index * b->strides[0] + first * k,
                          (real *)call->outputs->data + (index * n + first) * k,
                          direction * (transposed ? 1 : n),
                          direction * (transposed ? n : 1),
                          direction * k};
}

TN_INLINE tn_status solve_items(tn_call *call, int64_t begin, int64_t end, int n)
{
    const int64_t k = call->inputs[1].shape[2];
    const int64_t a_stride = call->inputs[0].strides[0];
    const int64_t b_stride = call->inputs[1].strides[0];
    const bool unit_diagonal = call->attrs[UNIT_DIAGONAL].i;
    lower_system item = system_of(call, begin, n);
    for (int64_t index = begin;; item.a += a_stride, item.b += b_stride, item.x += n * k) {
        real reciprocals[LA_ROWS_ORDER];
        bool is_delicate = false;
        TN_UNROLLED
        for (int i = 0; i < n; i++) {
            real pivot = unit_diagonal ? 1 : item.a[i * (item.down + item.across)];
            is_delicate |= REAL_ABS(pivot) < TN_SMALLEST_NORMAL;
            reciprocals[i] = 1 / pivot;
        }
        if (__builtin_expect(!is_delicate, 1))
            solve_item(&item, reciprocals, k, n);
        else if (solve_by_division(call, item, index) != TN_OK)
            return TN_LINALG_ERROR;
        if (++index == end)
            return TN_OK;
    }
}

static tn_status solve_range(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    tn_call *call = data;
    switch (call->dims[0]) {
    case 1:
        return solve_items(call, begin, end, 1);
    case 2:
        return solve_items(call, begin, end, 2);
    case 3:
        return solve_items(call, begin, end, 3);
    default:
        return solve_items(call, begin, end, LA_ROWS_ORDER);
    }
}

tn_status VARIANT(la_rows_run)(tn_call *call)
{
    int64_t item_work = 64 + 8 * call->dims[0] * call->inputs[1].shape[2];
    return tn_parallel_for(call, call->batch, LA_TASK_WORK / item_work, solve_range, call);
}
