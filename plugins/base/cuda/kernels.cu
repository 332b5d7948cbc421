/* In each kernel a thread computes one result by itself. They are in one file, because nvcc spends
 * seconds on the headers of each. */
#include <tenon/cuda.cuh>

#include "elements.cuh"

namespace
{

/* Signed integers wrap around, as unsigned ones do. */
template <typename T> using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

template <typename T> __device__ T apply_function(base_gpu_formula formula, T x, T y)
{
    switch (formula) {
    case GPU_DIV:
        return x / y;
    case GPU_EXP:
        return exp(x);
    case GPU_LOG:
        return log(x);
    default:
        return sqrt(x);
    }
}

template <typename T> __device__ T apply(base_gpu_formula formula, T x, T y)
{
    switch (formula) {
    case GPU_ADD:
        return Wrapping<T>(x) + Wrapping<T>(y);
    case GPU_SUB:
        return Wrapping<T>(x) - Wrapping<T>(y);
    case GPU_MUL:
        return Wrapping<T>(x) * Wrapping<T>(y);
    case GPU_NEG:
        return -Wrapping<T>(x);
    case GPU_EQUAL:
        return convert<T>(x == y);
    case GPU_WHERE:
    case GPU_CAST:
        return x;
    default:
        break;
    }
    if constexpr (is_complex<T>)
        return apply_function(formula, x, y);
    else if constexpr (std::is_integral_v<T>)
        return x < y;
    else
        return formula == GPU_LESS ? T(x < y) : apply_function(formula, x, y);
}

template <typename T> struct Map {
    base_gpu_map job;

    __device__ void operator()(int64_t index) const
    {
        base_offsets at = base_space_locate(&job.space, index);
        base_gpu_array first = job.in[0];
        int64_t offset = at.of[0];
        T y = {};
        if (job.formula == GPU_WHERE) {
            bool is_true = static_cast<const uint8_t *>(first.data)[offset] != 0;
            first = is_true ? job.in[1] : job.in[2];
            offset = is_true ? at.of[1] : at.of[2];
        } else if (job.in[1].data) {
            y = load<T>(job.in[1], at.of[1]);
        }
        store(job.out, index, apply(job.formula, load<T>(first, offset), y));
    }
};

template <typename T> struct Reduction {
    base_gpu_reduction job;

    __device__ T element(int64_t start, int64_t index) const
    {
        return load<T>(job.in, start + base_space_locate(&job.reduced, index).of[0]);
    }

    __device__ T sum(int64_t start, int64_t part) const
    {
        Wrapping<T> total = element(start, part);
        for (int64_t index = part + job.parts; index < job.length; index += job.parts)
            total = total + Wrapping<T>(element(start, index));
        return total;
    }

    __device__ T maximum(int64_t start, int64_t part) const
    {
        T best = element(start, part);
        for (int64_t index = part + job.parts; index < job.length; index += job.parts) {
            T next = element(start, index);
            best = next > best || next != next ? next : best;
        }
        return best;
    }

    __device__ T log_sum_exp(int64_t start, int64_t part, T greatest) const
    {
        if (!isfinite(greatest))
            return greatest;
        /* The greatest term is 1, and would round the small ones away. */
        T ties = -1;
        T rest = 0;
        for (int64_t index = part; index < job.length; index += job.parts) {
            T shifted = element(start, index) - greatest;
            ties += shifted == 0;
            rest += shifted == 0 ? 0 : exp(shifted);
        }
        return greatest + log1p(ties + rest);
    }

    __device__ T reduce(int64_t start, int64_t part) const
    {
        if constexpr (is_complex<T>) {
            T total = sum(start, part);
            return {total.re / job.divisor, total.im / job.divisor};
        } else if constexpr (std::is_integral_v<T>) {
            return job.kind == GPU_SUM ? sum(start, part) : maximum(start, part);
        } else {
            if (job.kind == GPU_SUM || job.kind == GPU_MEAN)
                return sum(start, part) / job.divisor;
            T greatest = maximum(start, part);
            return job.kind == GPU_MAX ? greatest : log_sum_exp(start, part, greatest);
        }
    }

    __device__ void operator()(int64_t index) const
    {
        int64_t row = job.by_rows ? index / job.parts : index % job.rows;
        int64_t part = job.by_rows ? index % job.parts : index / job.rows;
        store(job.out, index, reduce(base_space_locate(&job.kept, row).of[0], part));
    }
};

template <typename T> struct Products {
    base_gpu_products job;

    __device__ void operator()(int64_t index) const
    {
        base_offsets at = base_space_locate(&job.space, index);
        T total = {};
#pragma unroll 1
        for (int64_t i = 0; i < job.length; i++)
            total = total + load<T>(job.in[0], at.of[0] + i * job.steps[0]) *
                                load<T>(job.in[1], at.of[1] + i * job.steps[1]);
        store(job.out, index, total);
    }
};

template <typename T> tn_status fill(tn_call *call, int64_t count, int64_t step, T value)
{
    base_gpu_array out = base_gpu_array_of(call->outputs);
    return tn_cuda_for(call, count,
                       [=] __device__(int64_t index) { store(out, index * step, value); });
}

/* An element is moved as one or more words. */
template <typename Word> tn_status keep_triangle(tn_call *call, bool upper)
{
    const Word *in = static_cast<const Word *>(call->inputs[0].data);
    Word *out = static_cast<Word *>(call->outputs[0].data);
    int64_t words = tn_dtype_size(call->outputs[0].dtype) / int64_t{sizeof(Word)};
    int64_t item_step = call->inputs[0].strides[0] * words;
    int64_t width = call->dims[1] * words;
    int64_t size = call->dims[0] * width;
    int64_t k = call->attrs[0].i;
    return tn_cuda_for(call, call->batch * size, [=] __device__(int64_t index) {
        int64_t place = index % size;
        int64_t diagonal = place % width / words - place / width;
        bool is_kept = upper ? diagonal >= k : diagonal <= k;
        out[index] = is_kept ? in[index / size * item_step + place] : Word{0};
    });
}

} // namespace

tn_status base_gpu_run_map(tn_call *call, const base_gpu_map *job)
{
    switch (job->computed) {
    case TN_I64:
        return tn_cuda_for(call, job->count, Map<int64_t>{*job});
    case TN_U64:
        return tn_cuda_for(call, job->count, Map<uint64_t>{*job});
    case TN_F32:
        return tn_cuda_for(call, job->count, Map<float>{*job});
    case TN_F64:
        return tn_cuda_for(call, job->count, Map<double>{*job});
    case TN_C64:
        return tn_cuda_for(call, job->count, Map<Complex<float>>{*job});
    default:
        return tn_cuda_for(call, job->count, Map<Complex<double>>{*job});
    }
}

tn_status base_gpu_fill(tn_call *call, int64_t count, int64_t step, tn_arg value)
{
    if (value.kind != TN_ARG_FLOAT && value.kind != TN_ARG_COMPLEX)
        return fill(call, count, step, value.i);
    double imaginary = value.kind == TN_ARG_COMPLEX ? value.z[1] : 0;
    return fill(call, count, step, Complex<double>{value.f, imaginary});
}

tn_status base_gpu_keep_triangle(tn_call *call, bool upper)
{
    return tn_dtype_size(call->outputs[0].dtype) < 4 ? keep_triangle<uint8_t>(call, upper)
                                                     : keep_triangle<uint32_t>(call, upper);
}

tn_status base_gpu_run_reduction(tn_call *call, const base_gpu_reduction *job)
{
    int64_t count = job->rows * job->parts;
    switch (job->computed) {
    case TN_I64:
        return tn_cuda_for(call, count, Reduction<int64_t>{*job});
    case TN_U64:
        return tn_cuda_for(call, count, Reduction<uint64_t>{*job});
    case TN_F64:
        return tn_cuda_for(call, count, Reduction<double>{*job});
    default:
        return tn_cuda_for(call, count, Reduction<Complex<double>>{*job});
    }
}

tn_status base_gpu_run_products(tn_call *call, const base_gpu_products *job)
{
    if (tn_dtype_is_complex(job->out.dtype))
        return tn_cuda_for(call, job->count, Products<Complex<double>>{*job});
    if (tn_dtype_is_float(job->out.dtype))
        return tn_cuda_for(call, job->count, Products<double>{*job});
    return tn_cuda_for(call, job->count, Products<uint64_t>{*job});
}
