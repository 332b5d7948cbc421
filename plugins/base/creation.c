/* The ops that make a tensor from attributes and shapes alone. */
#include <math.h>

#include "base.h"
#include "map.h"

static tn_status infer_constant(tn_call *call)
{
    const tn_view *value = tn_tensor_view(call->attrs[0].tensor);
    return tn_set_result(call, 0, value->dtype, value->rank, value->shape);
}

static tn_status run_constant(tn_call *call)
{
    return tn_copy(call, &call->outputs[0], tn_tensor_view(call->attrs[0].tensor));
}

/* The number of bits that a positive value of an integer dtype may use. */
static int32_t value_bits(tn_dtype dtype)
{
    return 8 * (int32_t)tn_dtype_size(dtype) - tn_dtype_is_signed(dtype);
}

static tn_status check_integer(tn_call *call, int64_t value, tn_dtype dtype)
{
    if (!tn_dtype_is_integer(dtype))
        return TN_OK;
    uint64_t magnitude = (uint64_t)(value < 0 ? ~value : value);
    if ((value >= 0 || tn_dtype_is_signed(dtype)) && magnitude >> (value_bits(dtype) - 1) <= 1)
        return TN_OK;
    return tn_fail(call, TN_INVALID, "%" PRId64 " does not fit in %s", value, tn_dtype_name(dtype));
}

static tn_status check_float(tn_call *call, double value, tn_dtype dtype)
{
    if (!tn_dtype_is_integer(dtype))
        return TN_OK;
    double limit = ldexp(1, value_bits(dtype));
    if (trunc(value) >= (tn_dtype_is_signed(dtype) ? -limit : 0) && value < limit)
        return TN_OK;
    return tn_fail(call, TN_INVALID, "%g does not fit in %s", value, tn_dtype_name(dtype));
}

static tn_status check_scalar(tn_call *call, const tn_arg *value, tn_dtype dtype)
{
    if (value->kind == TN_ARG_COMPLEX && value->z[1] != 0 && !tn_dtype_is_complex(dtype))
        return tn_fail(call, TN_TYPE_ERROR, "'value' is complex, but 'dtype' is %s",
                       tn_dtype_name(dtype));
    if (value->kind == TN_ARG_COMPLEX || value->kind == TN_ARG_FLOAT)
        return check_float(call, value->f, dtype);
    return value->kind == TN_ARG_INT ? check_integer(call, value->i, dtype) : TN_OK;
}

enum { FULL_SHAPE, FULL_VALUE, FULL_DTYPE };

static tn_status infer_full(tn_call *call)
{
    tn_dtype dtype = call->attrs[FULL_DTYPE].dtype;
    tn_status status = check_scalar(call, &call->attrs[FULL_VALUE], dtype);
    return status ? status : base_infer_from_shape(call, dtype, &call->attrs[FULL_SHAPE]);
}

static tn_status run_full(tn_call *call)
{
    const tn_arg *value = &call->attrs[FULL_VALUE];
    if (value->kind == TN_ARG_COMPLEX)
        return base_fill(call, call->outputs, TN_C128, value->z);
    if (value->kind == TN_ARG_FLOAT)
        return base_fill(call, call->outputs, TN_F64, &value->f);
    return base_fill(call, call->outputs, TN_I64, &value->i);
}

static tn_status sample_full(tn_sample *sample)
{
    tn_status status = SAMPLE_INTS(sample, FULL_SHAPE, base_sample_size(sample, 0, 70), 3);
    return status ? status : sample->set_attr(sample, FULL_VALUE, tn_arg_float(1.5));
}

static tn_status infer_int_array(tn_call *call)
{
    const tn_arg *value = &call->attrs[0];
    tn_dtype dtype = call->attrs[1].dtype;
    for (int32_t i = 0; i < value->count; i++) {
        if (check_integer(call, value->ints[i], dtype))
            return TN_INVALID;
    }
    return tn_set_result(call, 0, dtype, 1, &(int64_t){value->count});
}

static tn_status run_int_array(tn_call *call)
{
    tn_view values = call->outputs[0];
    values.data = (void *)call->attrs[0].ints;
    values.dtype = TN_I64;
    return base_cast(call, call->outputs, &values);
}

static tn_status sample_int_array(tn_sample *sample)
{
    return SAMPLE_INTS(sample, 0, base_sample_size(sample, 0, 100), 0,
                       tn_dtype_is_unsigned(sample->dtype) ? 7 : -7);
}

enum { EYE_ROWS, EYE_COLUMNS, EYE_DTYPE };

static tn_status infer_eye(tn_call *call)
{
    const tn_arg *rows = &call->attrs[EYE_ROWS];
    const tn_arg *columns = &call->attrs[EYE_COLUMNS];
    int64_t shape[2] = {TN_UNKNOWN_DIM, TN_UNKNOWN_DIM};
    if (rows->kind != TN_ARG_UNKNOWN) {
        if (rows->i < 0)
            return tn_fail(call, TN_INVALID, "'num_rows' must be 0 or more, but is %" PRId64,
                           rows->i);
        shape[0] = rows->i;
    }
    if (columns->kind != TN_ARG_UNKNOWN) {
        if (columns->i < -1)
            return tn_fail(call, TN_INVALID,
                           "'num_columns' must be 0 or more, or -1 for a square, but is %" PRId64,
                           columns->i);
        shape[1] = columns->i == -1 ? shape[0] : columns->i;
    }
    return tn_set_result(call, 0, call->attrs[EYE_DTYPE].dtype, 2, shape);
}

static tn_status run_eye(tn_call *call)
{
    const tn_view *out = &call->outputs[0];
    tn_view corner = {.data = out->data, .dtype = out->dtype};
    tn_status status = base_fill(call, out, TN_F32, &(float){0});
    if (!status)
        status = base_fill(call, &corner, TN_F32, &(float){1});
    if (status)
        return status;

    const base_loops *loops = call->data;
    int64_t size = tn_dtype_size(out->dtype);
    base_plane ones = {out->data, .rows = base_min(out->shape[0], out->shape[1]) - 1, .columns = 1};
    int64_t step = out->shape[1] + 1;
    if (ones.rows > 0)
        loops->gather->by_size[size]((char *)out->data + step * size, step, &ones);
    return TN_OK;
}

static tn_status sample_eye(tn_sample *sample)
{
    tn_arg rows = tn_arg_int(base_sample_size(sample, 0, 40));
    tn_arg columns = tn_arg_int(base_sample_size(sample, 1, 40) - 2);
    tn_status status = sample->set_attr(sample, EYE_ROWS, rows);
    return status ? status : sample->set_attr(sample, EYE_COLUMNS, columns);
}

enum { RANGE_COUNT, RANGE_DTYPE };

static tn_status infer_arange(tn_call *call)
{
    const tn_arg *count = &call->attrs[RANGE_COUNT];
    tn_dtype dtype = call->attrs[RANGE_DTYPE].dtype;
    if (count->kind == TN_ARG_UNKNOWN)
        return tn_set_result(call, 0, dtype, 1, &(int64_t){TN_UNKNOWN_DIM});
    if (count->i < 0)
        return tn_fail(call, TN_INVALID, "'count' must be 0 or more, but is %" PRId64, count->i);
    TN_TRY(check_integer(call, base_max(count->i - 1, 0), dtype));
    return tn_set_result(call, 0, dtype, 1, &count->i);
}

static tn_status fill_with_places(void *data, int64_t begin, int64_t end, int32_t thread)
{
    (void)thread;
    enum { TILE = 512 };
    tn_call *call = data;
    const base_loops *loops = call->data;
    const tn_view *out = &call->outputs[0];
    base_map cast = base_map_cast(loops, TN_I64, out->dtype);
    _Alignas(64) int64_t first[TILE];
    _Alignas(64) int64_t places[TILE];
    _Alignas(64) double between[TILE];
    int64_t offset[BLOCK];
    for (int64_t i = 0; i < base_min(TILE, end - begin); i++)
        first[i] = i;
    for (; begin < end; begin += TILE) {
        int64_t count = base_min(TILE, end - begin);
        void *result = (char *)out->data + begin * tn_dtype_size(out->dtype);
        base_repeat(loops, offset, &begin, 8, BLOCK);
        loops->arithmetic->add[SLOT(TN_I64)](count, out->dtype == TN_I64 ? result : places,
                                             (base_operand[]){{first, DENSE}, {offset, REPEATED}});
        if (cast.convert_operand)
            base_apply(cast.convert_operand, count, between, places);
        if (out->dtype != TN_I64)
            base_apply(cast.loop, count, result, cast.convert_operand ? (void *)between : places);
    }
    return TN_OK;
}

static tn_status run_arange(tn_call *call)
{
    return tn_parallel_for(call, call->outputs[0].shape[0], GRAIN_BYTES / 8, fill_with_places,
                           call);
}

static tn_status sample_arange(tn_sample *sample)
{
    return sample->set_attr(sample, RANGE_COUNT, tn_arg_int(base_sample_size(sample, 0, 100)));
}

static tn_status infer_size(tn_call *call)
{
    int64_t axis = call->attrs[0].i;
    if (call->attrs[0].kind != TN_ARG_NONE)
        TN_TRY(base_resolve_axis(call, &axis, call->inputs[0].rank));
    return tn_set_result(call, 0, TN_I64, 0, NULL);
}

static tn_status run_size(tn_call *call)
{
    const tn_view *x = &call->inputs[0];
    const tn_arg *axis = &call->attrs[0];
    *(int64_t *)call->outputs[0].data =
        axis->kind == TN_ARG_NONE ? tn_view_count(x) : x->shape[base_axis_index(axis->i, x->rank)];
    return TN_OK;
}

const base_op base_creation_ops[] = {
    {SCHEMA("constant", "(dense value) -> Tensor"), .flags = TN_OP_CONSTANT,
     .infer = infer_constant, .run = run_constant, .doc = "A tensor that the program holds."},
    {SCHEMA("full", "(IntArray shape, Scalar value, dtype dtype = f32, device? device) -> Tensor"),
     .infer = infer_full, .run = run_full, .sample = sample_full,
     .doc = "A tensor whose elements are all `value`, which must fit an integer dtype."},
    {SCHEMA("full_int_array", "(int[] value, dtype dtype = i64, device? device) -> Tensor"),
     .infer = infer_int_array, .run = run_int_array, .sample = sample_int_array,
     .doc = "A tensor of rank 1 with the given integers, such as a shape or a list of axes."},
    {SCHEMA("eye", "(IntScalar num_rows, IntScalar num_columns = -1, dtype dtype = f32, "
                   "device? device) -> Tensor"),
     .infer = infer_eye, .run = run_eye, .sample = sample_eye,
     .doc = "A matrix with ones on its diagonal and zeros elsewhere. It is square if "
            "`num_columns` is -1."},
    {SCHEMA("arange", "(IntScalar count, dtype dtype = i64, device? device) -> Tensor"),
     .infer = infer_arange, .run = run_arange, .sample = sample_arange,
     .doc = "The numbers from 0 to `count` - 1, which must fit an integer dtype."},
    {SCHEMA("size", "(T x, int? axis) -> i64[]"), .infer = infer_size, .run = run_size,
     .kernel_flags = TN_KERNEL_STRIDED,
     .doc = "The size of an axis of x, or without one, its number of elements."},
    {0},
};
