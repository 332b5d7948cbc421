#include "elements.h"

#include <tenon/cuda.cuh>

namespace
{

/* One item of an array. An element is PARTS reals: two if it is complex. */
template <typename Real, int PARTS> struct Matrix {
    struct alignas(sizeof(Real)) Element {
        Real parts[PARTS];
    };

    const la_matrix &shape;
    Element *data;

    __device__ Matrix(const la_step &step, const la_array &array, int64_t item)
        : shape(array.first),
          data(static_cast<Element *>(shape.data) + la_offset(&step.extent, &array, item))
    {
    }

    __device__ Element &at(int64_t row, int64_t column) const
    {
        return data[row * shape.row_stride + column * shape.column_stride];
    }

    __device__ Real &real(int64_t row = 0, int64_t column = 0) const
    {
        return at(row, column).parts[0];
    }
};

__device__ int32_t *info_of(const la_step &step, const la_array &array, int64_t item)
{
    return static_cast<int32_t *>(array.first.data) + la_offset(&step.extent, &array, item);
}

template <typename Real, int PARTS>
__device__ void set_element(const la_step &step, int64_t item, int64_t row, int64_t column)
{
    using Items = Matrix<Real, PARTS>;
    Items to(step, step.to, item);
    Items from(step, step.from, item);
    typename Items::Element &target = to.at(row, column);
    switch (step.action) {
    case LA_COPY:
        target = from.at(row, column);
        break;
    case LA_COPY_LOWER:
        target = column <= row ? from.at(row, column) : typename Items::Element{};
        if (PARTS == 2 && column == row)
            target.parts[PARTS - 1] = 0;
        break;
    case LA_SET_IDENTITY:
        target = {{static_cast<Real>(row == column)}};
        break;
    case LA_MIRROR:
        if (column > row)
            target = to.at(column, row);
        if (PARTS == 2 && column >= row)
            target.parts[PARTS - 1] = column > row ? -target.parts[PARTS - 1] : 0;
        break;
    case LA_ADD:
        to.real(row, column) += static_cast<Real>(step.alpha) * from.real(row, column);
        break;
    case LA_SCALE: {
        Real weight = Items(step, step.other, item).real(step.other.first.rows > 1 ? column : 0);
        to.real(row, column) = static_cast<Real>(step.alpha) * weight * from.real(row, column);
        break;
    }
    case LA_DROP_COLUMNS:
        if (Items(step, step.other, item).real(column) == 0)
            target = {};
        break;
    case LA_CLEAR_UNUSED:
        if (*info_of(step, step.other, item) == 0)
            target = {};
        break;
    case LA_SPOIL:
    case LA_FINISH_FACTOR:
        if (*info_of(step, step.other, item) != 0)
            for (Real &part : target.parts)
                part = static_cast<Real>(NAN);
        else if (step.action == LA_FINISH_FACTOR && column > row)
            target = {};
        break;
    default:
        if (column > row || (column == row && step.action == LA_CLEAR_WITH_PIVOT))
            target = {};
    }
}

template <typename Real, int PARTS> __device__ void sum_item(const la_step &step, int64_t item)
{
    Matrix<Real, PARTS> from(step, step.from, item);
    double sum = 0;
    for (int64_t row = 0; row < from.shape.rows; row++) {
        double value = from.real(row, step.action == LA_LOG_DENSITY ? 0 : row);
        sum += step.action == LA_LOG_DENSITY ? value * value + LA_LOG_TWO_PI : 2 * log(value);
    }
    if (step.action == LA_LOG_DENSITY)
        sum = -0.5 * (sum + Matrix<Real, 1>(step, step.other, item).real());
    Matrix<Real, 1>(step, step.to, item).real() = static_cast<Real>(sum);
}

template <typename Real> __device__ void add_up(const la_step &step, int64_t item)
{
    Matrix<Real, 1> from(step, step.from, item);
    double sum = 0;
    for (int64_t row = 0; row < from.shape.rows; row++)
        sum += from.real(row);
    Matrix<Real, 1>(step, step.to, item).real() = static_cast<Real>(sum);
}

template <typename Real> __device__ void mend_density(const la_step &step, int64_t item)
{
    Matrix<Real, 1> x(step, step.from, item);
    Matrix<Real, 1> mean(step, step.other, item);
    Real &density = Matrix<Real, 1>(step, step.to, item).real();
    bool is_far = isnan(density);
    for (int64_t row = 0; is_far && row < x.shape.rows; row++)
        is_far = !isnan(x.real(row) - mean.real(row));
    if (is_far)
        density = static_cast<Real>(-INFINITY);
}

template <typename Real> __device__ void find_use(const la_step &step, int64_t item, int64_t row)
{
    Matrix<Real, 1> from(step, step.from, item);
    int64_t columns = step.action == LA_FIND_LOWER_USE ? row + 1 : from.shape.columns;
    bool is_used = false;
    for (int64_t column = 0; !is_used && column < columns; column++)
        is_used = from.real(row, column) != 0;
    if (is_used)
        atomicCAS(info_of(step, step.to, item), 0, 1);
}

template <typename Real, int PARTS>
__device__ void check_pivot(const la_step &step, int64_t item, int64_t row)
{
    const Real *pivot = Matrix<Real, PARTS>(step, step.from, item).at(row, row).parts;
    bool is_bad = step.action == LA_FIND_ZERO ? pivot[0] == 0 && pivot[PARTS - 1] == 0
                                              : !(pivot[0] > 0 && pivot[0] < INFINITY);
    int32_t *info = info_of(step, step.to, item);
    int32_t position = static_cast<int32_t>(row + 1);
    if (is_bad && atomicCAS(info, 0, position) != 0)
        atomicMin(info, position);
}

/* A number of either kind, for the rare solve that is done again. */
template <typename Real> struct Number {
    Real real;
    Real imaginary;

    template <int PARTS> __device__ static Number of(const Real (&parts)[PARTS])
    {
        return {parts[0], PARTS == 2 ? parts[PARTS - 1] : 0};
    }

    __device__ Real size() const
    {
        return fmax(fabs(real), fabs(imaginary));
    }

    __device__ Number operator*(Number other) const
    {
        return {real * other.real - imaginary * other.imaginary,
                real * other.imaginary + imaginary * other.real};
    }

    __device__ Number operator/(Real divisor) const
    {
        return {real / divisor, imaginary / divisor};
    }

    __device__ Number operator/(Number divisor) const
    {
        Number unit = divisor / divisor.size();
        Real square = unit.real * unit.real + unit.imaginary * unit.imaginary;
        return *this / divisor.size() * Number{unit.real, -unit.imaginary} / square;
    }
};

template <typename Real, int PARTS>
__device__ void redo_column(const la_step &step, int64_t item, int64_t column)
{
    using Value = Number<Real>;
    Matrix<Real, PARTS> x(step, step.to, item);
    Matrix<Real, PARTS> b(step, step.from, item);
    Matrix<Real, PARTS> triangle(step, step.other, item);
    int64_t n = triangle.shape.rows;
    bool is_needed = false;
#pragma unroll 1
    for (int64_t row = 0; row < n; row++)
        is_needed |= Value::of(triangle.at(row, row).parts).size() < LA_LEAST_NORMAL(Real);

    bool backward = step.action == LA_REDO_BACKWARD;
    for (int64_t done = 0; is_needed && done < n; done++) {
        int64_t row = backward ? n - 1 - done : done;
        Value rest = Value::of(b.at(row, column).parts);
#pragma unroll 1
        for (int64_t each = 0; each < done; each++) {
            int64_t known = backward ? n - 1 - each : each;
            Value term =
                Value::of(triangle.at(row, known).parts) * Value::of(x.at(known, column).parts);
            rest = {rest.real - term.real, rest.imaginary - term.imaginary};
        }
        Value solution = rest / Value::of(triangle.at(row, row).parts);
        x.at(row, column).parts[PARTS - 1] = solution.imaginary;
        x.real(row, column) = solution.real;
    }
}

template <typename Real, int PARTS> cudaError_t queue(void *stream, const la_step step)
{
    int64_t items = step.extent.count;
    if (step.action == LA_LOG_DETERMINANT || step.action == LA_LOG_DENSITY)
        return tn_cuda_queue_for(
            stream, items, [=] __device__(int64_t item) { sum_item<Real, PARTS>(step, item); });

    if (step.action == LA_MEND_DENSITY)
        return tn_cuda_queue_for(stream, items,
                                 [=] __device__(int64_t item) { mend_density<Real>(step, item); });
    if (step.action == LA_ADD_UP)
        return tn_cuda_queue_for(stream, items,
                                 [=] __device__(int64_t item) { add_up<Real>(step, item); });

    int64_t n = step.from.first.rows;
    if (step.action == LA_FIND_BAD_PIVOT || step.action == LA_FIND_ZERO)
        return tn_cuda_queue_for(stream, items * n, [=] __device__(int64_t index) {
            check_pivot<Real, PARTS>(step, index / n, index % n);
        });
    if (step.action == LA_FIND_USE || step.action == LA_FIND_LOWER_USE)
        return tn_cuda_queue_for(stream, items * n, [=] __device__(int64_t index) {
            find_use<Real>(step, index / n, index % n);
        });

    const la_matrix &to = step.to.first;
    int64_t columns = to.columns;
    if (step.action == LA_REDO_FORWARD || step.action == LA_REDO_BACKWARD)
        return tn_cuda_queue_for(stream, items * columns, [=] __device__(int64_t index) {
            redo_column<Real, PARTS>(step, index / columns, index % columns);
        });

    /* Neighbouring threads write neighbouring elements. */
    bool by_rows = to.column_stride == 1;
    int64_t size = to.rows * to.columns;
    int64_t length = by_rows ? to.columns : to.rows;
    return tn_cuda_queue_for(stream, items * size, [=] __device__(int64_t index) {
        int64_t item = index / size;
        int64_t line = (index - item * size) / length;
        int64_t place = index - item * size - line * length;
        set_element<Real, PARTS>(step, item, by_rows ? line : place, by_rows ? place : line);
    });
}

cudaError_t give_verdict(void *stream, const la_step step)
{
    return tn_cuda_queue_for(stream, step.extent.count, [=] __device__(int64_t item) {
        int32_t info = *info_of(step, step.from, item);
        if (info != 0)
            atomicMin(static_cast<la_verdict *>(step.to.first.data),
                      la_verdict_of(la_offset(&step.extent, &step.other, item), info));
    });
}

} // namespace

cudaError_t la_queue_step(void *stream, const la_step *step)
{
    if (step->action == LA_GIVE_VERDICT)
        return give_verdict(stream, *step);
    if (step->dtype == TN_F32)
        return queue<float, 1>(stream, *step);
    if (step->dtype == TN_F64)
        return queue<double, 1>(stream, *step);
    return step->dtype == TN_C64 ? queue<float, 2>(stream, *step) : queue<double, 2>(stream, *step);
}

cudaError_t la_queue_addresses(void *stream, const la_extent *extent, const la_array *array,
                               int64_t element_bytes, void **out_addresses)
{
    la_extent axes = *extent;
    la_array items = *array;
    return tn_cuda_queue_for(stream, axes.count, [=] __device__(int64_t item) {
        out_addresses[item] =
            static_cast<char *>(items.first.data) + la_offset(&axes, &items, item) * element_bytes;
    });
}
