/* Fitting what a caller gave to the attribute that the schema declares. */
#include "schema/attr.h"

#include "support/error.h"

#include <tenon/host.h>

void tn_attr_write_mismatch(const tn_param *param, const char *wanted, const tn_arg *given,
                            tn_error *error)
{
    static const char *const kinds[] = {
        [TN_ARG_BOOL] = "a bool",
        [TN_ARG_INT] = "an int",
        [TN_ARG_FLOAT] = "a float",
        [TN_ARG_COMPLEX] = "a complex number",
        [TN_ARG_STR] = "a string",
        [TN_ARG_DTYPE] = "a dtype",
        [TN_ARG_DEVICE] = "a device",
        [TN_ARG_BOOLS] = "a list of bools",
        [TN_ARG_INTS] = "a list of ints",
        [TN_ARG_FLOATS] = "a list of floats",
        [TN_ARG_STRS] = "a list of strings",
        [TN_ARG_TENSOR] = "a tensor",
        [TN_ARG_TENSORS] = "a list of tensors",
        [TN_ARG_VALUE] = "a program's value",
        [TN_ARG_VALUES] = "a list of a program's values",
        [TN_ARG_REGION] = "a region",
    };
    if (given->kind == TN_ARG_NONE)
        tn_error_write(error, TN_TYPE_ERROR, "'%s' (%s) is missing", param->name, param->type_text);
    else
        tn_error_write(error, TN_TYPE_ERROR, "'%s' must be %s, but got %s", param->name, wanted,
                       given->kind <= TN_ARG_REGION && kinds[given->kind] ? kinds[given->kind]
                                                                          : "no kind of argument");
}

tn_status tn_attr_list(const tn_arg *items, int32_t count, tn_arena *arena, tn_arg *out_list,
                       tn_error *error)
{
    static const tn_kind list_kinds[] = {
        [TN_ARG_BOOL] = TN_ARG_BOOLS,
        [TN_ARG_INT] = TN_ARG_INTS,
        [TN_ARG_FLOAT] = TN_ARG_FLOATS,
        [TN_ARG_STR] = TN_ARG_STRS,
    };
    tn_kind kind = count > 0 ? items[0].kind : TN_ARG_INT;
    for (int32_t i = 0; i < count; i++)
        if (kind == TN_ARG_INT && items[i].kind == TN_ARG_FLOAT)
            kind = TN_ARG_FLOAT;

    void *list = TN_ARENA_NEW(arena, int64_t, (size_t)count);
    if (!list)
        return tn_error_memory(error);
    for (int32_t i = 0; i < count; i++) {
        if (kind == TN_ARG_FLOAT && items[i].kind == TN_ARG_INT)
            ((double *)list)[i] = (double)items[i].i;
        else if (items[i].kind != kind || kind > TN_ARG_STR || list_kinds[kind] == TN_ARG_NONE)
            return tn_error_set(error, TN_TYPE_ERROR,
                                "a list must be all numbers, all bools or all strings");
        else if (kind == TN_ARG_STR)
            ((const char **)list)[i] = items[i].s;
        else
            memcpy((int64_t *)list + i, &items[i].i, sizeof(int64_t));
    }
    *out_list = (tn_arg){.kind = list_kinds[kind], .count = count, .ints = list};
    return TN_OK;
}

tn_status tn_attr_unknown(const tn_param *param, const tn_view *type, tn_arg *out_attr,
                          tn_error *error)
{
    enum { LONGEST = 1 << 20 };
    int64_t count = type->rank == 0 ? 1 : type->shape[0];
    bool is_array = param->kind == TN_ARG_INTS;
    bool fits = type->rank <= 1 && (is_array ? count >= 0 && count <= LONGEST : count == 1) &&
                (param->kind == TN_ARG_SCALAR ? type->dtype != TN_NO_DTYPE
                                              : tn_dtype_is_integer(type->dtype));
    if (fits) {
        *out_attr = (tn_arg){.kind = TN_ARG_UNKNOWN, .count = (int32_t)count};
        return TN_OK;
    }
    const char *single = param->kind == TN_ARG_INT ? "one integer" : "one number";
    return tn_error_set(error, TN_TYPE_ERROR, "'%s' must be %s, but is %s%s", param->name,
                        is_array ? "integers, in a vector of known length" : single,
                        type->dtype ? tn_dtype_name(type->dtype) : "absent",
                        tn_shape_format(type->rank, type->shape).text);
}

tn_status tn_attr_read(const tn_param *param, const tn_view *view, tn_arg *out_attr,
                       tn_arena *arena, tn_error *error)
{
    TN_TRY(tn_attr_unknown(param, view, out_attr, error));
    int32_t count = out_attr->count;
    int64_t *ints = TN_ARENA_NEW(arena, int64_t, (size_t)count);
    if (!ints)
        return tn_error_memory(error);
    int64_t step = view->rank == 0 ? 0 : view->strides[0] * tn_dtype_size(view->dtype);
    for (int32_t i = 0; i < count; i++) {
        *out_attr = tn_element_read(view->dtype, (const char *)view->data + i * step);
        if (view->dtype == TN_U64 && out_attr->kind != TN_ARG_INT)
            return tn_error_set(error, TN_INVALID, "'%s' does not fit in a signed 64-bit integer",
                                param->name);
        ints[i] = out_attr->i;
    }
    if (param->kind == TN_ARG_INTS)
        *out_attr = tn_arg_ints(ints, count);
    return TN_OK;
}

static tn_status coerce_dtype(const tn_param *param, const tn_arg *given, tn_arg *out_attr,
                              tn_error *error)
{
    bool is_text = given->kind == TN_ARG_STR;
    *out_attr = tn_arg_dtype(is_text ? tn_dtype_find(given->s, strlen(given->s)) : given->dtype);
    if (tn_dtype_name(out_attr->dtype))
        return TN_OK;
#define SPACED(constant, name) " " name
    return tn_error_set(error, TN_TYPE_ERROR, "'%s' must be one of" TN_EACH_DTYPE(SPACED) "%s%.64s",
                        param->name, is_text ? ", but is " : "", is_text ? given->s : "");
#undef SPACED
}

static tn_status coerce_list(const tn_param *param, const tn_arg *given, tn_arg *out_attr,
                             tn_arena *arena, tn_error *error)
{
    tn_arg list = *given;
    bool is_single = given->kind <= TN_ARG_STR && given->kind != TN_ARG_COMPLEX;
    if (is_single)
        TN_TRY(tn_attr_list(given, 1, arena, &list, error));
    else if (!tn_kind_is_list(given->kind))
        return tn_attr_mismatch(param, param->type_text, given, error);

    if (list.kind == TN_ARG_INTS && param->kind == TN_ARG_FLOATS) {
        double *floats = TN_ARENA_NEW(arena, double, (size_t)list.count);
        if (!floats)
            return tn_error_memory(error);
        for (int32_t i = 0; i < list.count; i++)
            floats[i] = (double)list.ints[i];
        list = tn_arg_floats(floats, list.count);
    }
    if (list.kind != param->kind && list.count > 0)
        return tn_attr_mismatch(param, param->type_text, given, error);
    *out_attr = list;
    out_attr->kind = param->kind;
    return TN_OK;
}

static bool is_malformed(const tn_arg *given)
{
    if (given->kind == TN_ARG_STR || given->kind == TN_ARG_TENSOR)
        return !given->s;
    if (!tn_arg_is_list(given) && given->kind != TN_ARG_TENSORS && given->kind != TN_ARG_VALUES)
        return false;
    bool malformed = given->count < 0 || (given->count > 0 && !given->ints);
    for (int32_t i = 0; given->kind == TN_ARG_STRS && !malformed && i < given->count; i++)
        malformed = !given->strs[i];
    return malformed;
}

tn_status tn_arg_check(const tn_param *param, const tn_arg *given, tn_error *error)
{
    if (is_malformed(given))
        return tn_error_set(error, TN_INVALID, "'%s' has a null pointer or a negative count",
                            param->name);
    return TN_OK;
}

static bool takes_as_it_is(const tn_param *param, tn_kind kind)
{
    if (param->kind == TN_ARG_SCALAR)
        return tn_kind_is_number(kind);
    return kind == (param->kind == TN_ARG_DENSE ? TN_ARG_TENSOR : param->kind);
}

tn_status tn_attr_coerce(tn_runtime *runtime, const tn_param *param, const tn_arg *given,
                         tn_arg *out_attr, tn_arena *arena, tn_error *error)
{
    tn_kind kind = given->kind;
    if (kind == TN_ARG_NONE) {
        *out_attr = param->default_value;
        return tn_param_is_required(param) ? tn_attr_mismatch(param, param->type_text, given, error)
                                           : TN_OK;
    }
    if (param->kind == TN_ARG_REGION)
        return tn_error_set(error, TN_TYPE_ERROR,
                            "'%s' is a region, which only a node of a program can be given",
                            param->name);
    TN_TRY(tn_arg_check(param, given, error));
    if (kind == TN_ARG_TENSOR && (param->flags & TN_PARAM_MUTABLE))
        return tn_attr_read(param, tn_tensor_view(given->tensor), out_attr, arena, error);
    if (tn_kind_is_list(param->kind))
        return coerce_list(param, given, out_attr, arena, error);
    if (param->kind == TN_ARG_DTYPE && (kind == TN_ARG_DTYPE || kind == TN_ARG_STR))
        return coerce_dtype(param, given, out_attr, error);
    if (param->kind == TN_ARG_DEVICE && kind == TN_ARG_STR) {
        *out_attr = (tn_arg){.kind = TN_ARG_DEVICE};
        return tn_device_parse(runtime, given->s, &out_attr->device, error);
    }

    if (param->kind == TN_ARG_FLOAT && kind == TN_ARG_INT)
        *out_attr = tn_arg_float((double)given->i);
    else if (takes_as_it_is(param, kind))
        *out_attr = kind == TN_ARG_BOOL ? tn_arg_bool(given->i != 0) : *given;
    else
        return tn_attr_mismatch(param, param->type_text, given, error);
    return TN_OK;
}
