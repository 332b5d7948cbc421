#include "schema/element.h"

#include "schema/attr.h"
#include "schema/schema.h"
#include "support/error.h"

#include <inttypes.h>
#include <string.h>
#include <tenon/dtype.h>
#include <tenon/host/tensor.h>

typedef union any_element {
    double f64[2];
    float f32[2];
    uint64_t u64;
    uint16_t half;
} any_element;

tn_arg tn_element_read(tn_dtype dtype, const void *element)
{
    any_element any = {0};
    memcpy(&any, element, (size_t)tn_dtype_size(dtype));
    uint64_t sign = (uint64_t)1 << ((8 * (uint64_t)tn_dtype_size(dtype) - 1) & 63U);
    switch (dtype) {
    case TN_BOOL:
        return tn_arg_bool(any.u64 != 0);
    case TN_F16:
        return tn_arg_float(tn_f16_to_float(any.half));
    case TN_BF16:
        return tn_arg_float(tn_bf16_to_float(any.half));
    case TN_F32:
        return tn_arg_float(any.f32[0]);
    case TN_F64:
        return tn_arg_float(any.f64[0]);
    case TN_C64:
        return (tn_arg){.kind = TN_ARG_COMPLEX, .z = {any.f32[0], any.f32[1]}};
    case TN_C128:
        return (tn_arg){.kind = TN_ARG_COMPLEX, .z = {any.f64[0], any.f64[1]}};
    default:
        if (tn_dtype_is_signed(dtype))
            return tn_arg_int((int64_t)((any.u64 ^ sign) - sign));
        return any.u64 <= INT64_MAX ? tn_arg_int((int64_t)any.u64) : tn_arg_float((double)any.u64);
    }
}

/* The widest kind of number that a dtype holds. The kinds are numbered in that order. */
static tn_kind kind_of(tn_dtype dtype)
{
    if (dtype == TN_BOOL)
        return TN_ARG_BOOL;
    if (tn_dtype_is_integer(dtype))
        return TN_ARG_INT;
    return tn_dtype_is_float(dtype) ? TN_ARG_FLOAT : TN_ARG_COMPLEX;
}

/* A tensor with the same dtype variable decides. If there is none, the widest number does. */
static tn_dtype choose_dtype(const tn_op *op, const tn_arg *args, int32_t arg_count, int32_t index,
                             tn_dtype_fn dtype_of)
{
    const tn_param *param = op->params[index];
    if (param->dtype != TN_NO_DTYPE)
        return param->dtype;
    tn_kind widest = args[index].kind;
    for (int32_t i = 0; i < arg_count && param->variable >= 0; i++) {
        if (op->params[i]->variable != param->variable)
            continue;
        if (dtype_of(&args[i]) != TN_NO_DTYPE)
            return dtype_of(&args[i]);
        if (tn_kind_is_number(args[i].kind) && args[i].kind > widest)
            widest = args[i].kind;
    }
    static const tn_dtype choices[] = {TN_BOOL, TN_I64, TN_F64, TN_F32, TN_C128};
    for (size_t i = 0; i < sizeof choices / sizeof choices[0]; i++)
        if (kind_of(choices[i]) >= widest &&
            (param->variable < 0 || tn_variable_allows(op->variables[param->variable], choices[i])))
            return choices[i];
    return op->variables[param->variable]->dtypes[0];
}

bool tn_integer_fits(tn_dtype dtype, int64_t value)
{
    uint64_t spare_bits = 64 - 8 * (uint64_t)tn_dtype_size(dtype);
    if (tn_dtype_is_unsigned(dtype))
        return value >= 0 && (uint64_t)value <= UINT64_MAX >> spare_bits;
    int64_t largest = (int64_t)((uint64_t)INT64_MAX >> spare_bits);
    return value >= -largest - 1 && value <= largest;
}

static any_element convert(tn_dtype dtype, const tn_arg *number)
{
    double real = number->kind <= TN_ARG_INT ? (double)number->i : number->f;
    double imaginary = number->kind == TN_ARG_COMPLEX ? number->z[1] : 0;
    switch (tn_dtype_real(dtype)) {
    case TN_F16:
        return (any_element){.half = tn_double_to_f16(real)};
    case TN_BF16:
        return (any_element){.half = tn_float_to_bf16((float)real)};
    case TN_F32:
        return (any_element){.f32 = {(float)real, (float)imaginary}};
    case TN_F64:
        return (any_element){.f64 = {real, imaginary}};
    default:
        return (any_element){.u64 = (uint64_t)number->i};
    }
}

tn_status tn_element_for_operand(const tn_op *op, const tn_arg *args, int32_t arg_count,
                                 int32_t index, tn_dtype_fn dtype_of, tn_element *out_element,
                                 tn_error *error)
{
    const tn_arg *number = &args[index];
    tn_dtype dtype = choose_dtype(op, args, arg_count, index, dtype_of);
    if (number->kind > kind_of(dtype))
        return tn_attr_mismatch(op->params[index], tn_dtype_name(dtype), number, error);
    if (tn_dtype_is_integer(dtype) && !tn_integer_fits(dtype, number->i))
        return tn_error_set(error, TN_INVALID, "'%s' is %" PRId64 ", which does not fit in %s",
                            op->params[index]->name, number->i, tn_dtype_name(dtype));
    any_element any = convert(dtype, number);
    memcpy(out_element->bytes, &any, sizeof any);
    out_element->dtype = dtype;
    return TN_OK;
}
