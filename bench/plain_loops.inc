/* The loops for one dtype. The includer defines T and KERNEL. */

static tn_status KERNEL(normalize)(tn_call *call)
{
    const int64_t n = call->dims[0];
    for (int64_t item = 0; item < call->batch; item++) {
        const T *x = tn_input(call, 0, item);
        T *out = tn_output(call, 0, item);
        T squares = 0;
        for (int64_t i = 0; i < n; i++)
            squares += x[i] * x[i];
        if (squares == 0)
            return tn_fail_item(call, TN_INVALID, item, "vector", "has no direction");
        T scale = (T)call->attrs[0].f / sqrt(squares);
        for (int64_t i = 0; i < n; i++)
            out[i] = scale * x[i];
    }
    return TN_OK;
}

static tn_status KERNEL(sandwich)(tn_call *call)
{
    const int64_t m = call->dims[0], n = call->dims[1];
    T row[MOST];
    for (int64_t item = 0; item < call->batch; item++) {
        const T *f = tn_input(call, 0, item), *p = tn_input(call, 1, item);
        T *out = tn_output(call, 0, item);
        for (int64_t i = 0; i < m; i++) {
            for (int64_t j = 0; j < n; j++) {
                T sum = 0;
                for (int64_t k = 0; k < n; k++)
                    sum += f[i * n + k] * p[k * n + j];
                row[j] = sum;
            }
            for (int64_t j = 0; j < m; j++) {
                T sum = 0;
                for (int64_t k = 0; k < n; k++)
                    sum += row[k] * f[j * n + k];
                out[i * m + j] = sum;
            }
        }
    }
    return TN_OK;
}

static inline T KERNEL(less_dot)(T sum, const T *a, const T *b, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        sum -= a[k] * b[k];
    return sum;
}

static tn_status KERNEL(mahalanobis)(tn_call *call)
{
    const int64_t n = call->dims[0];
    T l[MOST * MOST], y[MOST];
    for (int64_t item = 0; item < call->batch; item++) {
        const T *cov = tn_input(call, 0, item), *x = tn_input(call, 1, item);
        T squares = 0;
        for (int64_t i = 0; i < n; i++) {
            T *row = l + i * n;
            for (int64_t j = 0; j < i; j++)
                row[j] = KERNEL(less_dot)(cov[i * n + j], row, l + j * n, j) * l[j * n + j];
            T pivot = KERNEL(less_dot)(cov[i * n + i], row, row, i);
            if (!(pivot > 0))
                return tn_fail_item(call, TN_LINALG_ERROR, item, "matrix", "is not definite");
            row[i] = 1 / sqrt(pivot);
            y[i] = KERNEL(less_dot)(x[i], row, y, i) * row[i];
            squares += y[i] * y[i];
        }
        *(T *)tn_output(call, 0, item) = sqrt(squares);
    }
    return TN_OK;
}

#undef T
#undef KERNEL
