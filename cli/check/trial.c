#include "trial.h"

#include "attributes.h"

#include <math.h>
#include <stdlib.h>

/* Sizes that are worked out from the schema, so that the operands hold about this many elements. */
enum { FILL = -1, LONG_BATCH_ELEMENTS = 70000, LARGE_ITEM_ELEMENTS = 17000, LONGEST_SIDE = 2053 };

enum {
    BROADCAST = 1U << 0U,
    DEFAULTS = 1U << 1U,
    GRADIENT = 1U << 2U,
    NO_EVEN_OPTIONALS = 1U << 3U, /* Counting the optional operands from 0. */
    NO_ODD_OPTIONALS = 1U << 4U,
    NO_OPTIONALS = NO_EVEN_OPTIONALS | NO_ODD_OPTIONALS,
};

typedef struct sizes {
    int32_t batch_rank;
    int64_t batch[2];
    int64_t dims[3];    /* The named dimensions take these in turn. */
    int32_t plain_rank; /* Of an operand without a pattern, after the batch. */
    uint32_t flags;
} sizes;

/* The simplest come first, since the first finding is the one that is reported. */
static const sizes all_sizes[] = {
    {1, {2}, {3, 4, 2}, 1, GRADIENT | DEFAULTS},
    {0, {0}, {1, 1, 1}, 0, 0},
    {1, {1}, {1, 1, 1}, 1, GRADIENT},
    {0, {0}, {4, 4, 4}, 2, GRADIENT | NO_OPTIONALS},
    {1, {7}, {5, 7, 3}, 2, GRADIENT | NO_ODD_OPTIONALS},
    {2, {3, 2}, {2, 3, 4}, 1, GRADIENT | BROADCAST},
    {1, {19}, {8, 16, 8}, 0, NO_EVEN_OPTIONALS},
    {1, {3}, {33, 19, 21}, 2, 0},
    {1, {0}, {3, 4, 2}, 1, 0},
    {1, {2}, {0, 3, 2}, 2, 0},
    {1, {2}, {3, 0, 0}, 2, 0},
    {1, {FILL}, {3, 4, 2}, 1, 0},
    {1, {2}, {FILL, FILL, FILL}, 2, DEFAULTS},
};

#define DTYPE_ENTRY(constant, name) constant,
static const tn_dtype any_dtype[] = {TN_EACH_DTYPE(DTYPE_ENTRY)};

/* A block that lives as long as its trial does. */
typedef struct owned {
    struct owned *next;
    tn_tensor *tensor;
    max_align_t bytes[];
} owned;

static owned *own(trial *made, size_t bytes)
{
    owned *block = calloc(1, sizeof *block + bytes);
    if (block) {
        block->next = made->owned;
        made->owned = block;
    }
    return block;
}

static void *own_copy(trial *made, const void *bytes, size_t length)
{
    owned *block = own(made, length);
    if (block && length > 0)
        memcpy(block->bytes, bytes, length);
    return block ? block->bytes : NULL;
}

void trial_free(trial *made)
{
    while (made->owned) {
        owned *block = made->owned;
        made->owned = block->next;
        tn_tensor_release(block->tensor);
        free(block);
    }
}

static bool is_operand(const tn_param *param)
{
    return param->kind == TN_ARG_TENSOR;
}

static int32_t list_dtypes(const tn_op *op, const tn_dtype **out_dtypes)
{
    if (op->variable_count > 0 && op->variables[0]->dtype_count > 0) {
        *out_dtypes = op->variables[0]->dtypes;
        return op->variables[0]->dtype_count;
    }
    static const tn_dtype unused = TN_F64;
    *out_dtypes = &unused;
    for (int32_t i = 0; i < op->param_count; i++) {
        const tn_param *param = op->params[i];
        if (is_operand(param) ? param->dtype == TN_NO_DTYPE
                              : param->kind == TN_ARG_DTYPE || param->kind == TN_ARG_DENSE) {
            *out_dtypes = any_dtype;
            return LENGTH(any_dtype);
        }
    }
    return 1;
}

int32_t trial_count(const tn_op *op)
{
    const tn_dtype *dtypes;
    return (int32_t)LENGTH(all_sizes) * list_dtypes(op, &dtypes);
}

static tn_dtype dtype_for(const trial *made, const tn_param *param)
{
    if (param->dtype != TN_NO_DTYPE)
        return param->dtype;
    if (!is_operand(param) || param->variable <= 0)
        return made->sample.dtype;
    const tn_variable *variable = made->call.op->variables[param->variable];
    return variable->dtype_count > 0 ? variable->dtypes[made->turn % variable->dtype_count]
                                     : made->sample.dtype;
}

static const tn_view *set_operand(tn_sample *sample, int32_t param, tn_dtype dtype, int32_t rank,
                                  const int64_t *shape)
{
    trial *made = (trial *)sample;
    tn_arg *arg = &made->call.args[param];
    bool is_list = sample->op->params[param]->flags & TN_PARAM_LIST;
    owned *block = is_list && arg->count == MAX_MEMBERS ? NULL : own(made, 0);
    if (!block || tn_tensor_create(NULL, dtype, rank, shape, &block->tensor, NULL) != TN_OK)
        return NULL;
    if (is_list)
        made->members[arg->count] = block->tensor;
    *arg = is_list ? tn_arg_tensors(made->members, arg->count + 1) : tn_arg_tensor(block->tensor);
    fill_random(tn_tensor_view(block->tensor), made->key.attempt != ATTEMPT_WILD, &made->random);
    return tn_tensor_view(block->tensor);
}

static const char *const *own_strings(trial *made, const char *const *strings, int32_t count)
{
    const char **copies = own_copy(made, strings, (size_t)count * sizeof *strings);
    for (int32_t i = 0; copies && i < count; i++)
        if (!(copies[i] = own_copy(made, strings[i], strlen(strings[i]) + 1)))
            return NULL;
    return copies;
}

static tn_status set_attr(tn_sample *sample, int32_t param, tn_arg value)
{
    trial *made = (trial *)sample;
    bool copied = true;
    if (value.kind == TN_ARG_STR) {
        value.s = own_copy(made, value.s, strlen(value.s) + 1);
        copied = value.s;
    } else if (value.kind == TN_ARG_STRS) {
        value.strs = own_strings(made, value.strs, value.count);
        copied = value.strs;
    } else if (value.kind >= TN_ARG_BOOLS && value.kind <= TN_ARG_FLOATS) {
        value.ints = own_copy(made, value.ints, (size_t)value.count * sizeof(int64_t));
        copied = value.ints;
    } else if (value.kind == TN_ARG_TENSOR) {
        owned *block = own(made, 0);
        if (block)
            block->tensor = tn_tensor_retain(value.tensor);
        copied = block;
    }
    if (copied)
        made->call.args[param] = value;
    return copied ? TN_OK : TN_OUT_OF_MEMORY;
}

/* Each further three are one smaller, so that a kernel which mixes two of them up is found. */
static int64_t named_size(const sizes *size, int64_t index)
{
    int64_t first = size->dims[index % 3];
    return first > index / 3 ? first - index / 3 : first;
}

/* Appends the dimensions of one item, and gives the new rank. */
static int32_t append_item(const tn_param *param, const sizes *size, int32_t rank, int64_t *shape)
{
    bool is_shaped = param->flags & TN_PARAM_SHAPED;
    int32_t count = is_shaped ? param->rank : size->plain_rank;
    for (int32_t axis = 0; axis < count && rank < TN_MAX_RANK; axis++) {
        int64_t dim = is_shaped ? param->dims[axis] : ~(int64_t)axis;
        shape[rank++] = dim >= 0 ? dim : named_size(size, ~dim);
    }
    return rank;
}

/* Replaces each FILL, and shrinks the dimensions of an op that has many. */
static sizes fit_sizes(const tn_op *op, sizes size)
{
    int32_t rank = 1;
    for (int32_t i = 0; i < op->param_count; i++) {
        const tn_param *param = op->params[i];
        int32_t own_rank = param->flags & TN_PARAM_SHAPED ? param->rank : size.plain_rank;
        rank = is_operand(param) && own_rank > rank ? own_rank : rank;
    }
    int64_t side = (int64_t)fmin(pow(LARGE_ITEM_ELEMENTS, 1.0 / rank), LONGEST_SIDE) | 1;
    for (size_t i = 0; i < LENGTH(size.dims); i++)
        size.dims[i] = size.dims[i] == FILL || size.dims[i] > side ? side : size.dims[i];

    double largest = 1;
    for (int32_t i = 0; size.batch[0] == FILL && i < op->param_count; i++) {
        int64_t shape[TN_MAX_RANK];
        tn_view item = {.shape = shape, .rank = append_item(op->params[i], &size, 0, shape)};
        largest = is_operand(op->params[i]) ? fmax(largest, (double)tn_view_count(&item)) : largest;
    }
    if (size.batch[0] == FILL)
        size.batch[0] = (int64_t)(LONG_BATCH_ELEMENTS / largest) | 1;
    return size;
}

static tn_status propose_tensor(trial *made, int32_t index, const sizes *size)
{
    const tn_param *param = made->call.op->params[index];
    bool is_shaped = param->flags & TN_PARAM_SHAPED;
    int64_t shape[TN_MAX_RANK] = {size->batch[0], size->batch[1]};
    int32_t rank = !is_shaped || (param->flags & TN_PARAM_BATCHED) ? size->batch_rank : 0;
    if ((size->flags & BROADCAST) && is_shaped && rank == 2 && param->slot % 3 > 0 &&
        !(param->flags & TN_PARAM_INPLACE)) {
        /* Against [3, 2]: first no batch at all, and then [3, 1]. */
        rank = param->slot % 3 == 1 ? 0 : 2;
        shape[1] = 1;
    }
    rank = append_item(param, size, rank, shape);
    return set_operand(&made->sample, index, dtype_for(made, param), rank, shape)
               ? TN_OK
               : TN_OUT_OF_MEMORY;
}

/* Settles what the op's `sample` has left open. */
static tn_status complete(trial *made, int32_t index, const sizes *size)
{
    const tn_param *param = made->call.op->params[index];
    if (made->call.args[index].kind != TN_ARG_NONE)
        return TN_OK;
    if (param->flags & TN_PARAM_LIST) {
        TN_TRY(propose_tensor(made, index, size));
        return propose_tensor(made, index, size);
    }
    if (param->kind == TN_ARG_DENSE)
        return propose_tensor(made, index, size);
    choose_attribute(made, index);
    return TN_OK;
}

static void drop_optionals(call_args *call, uint32_t flags)
{
    uint32_t side = NO_EVEN_OPTIONALS;
    for (int32_t i = 0; i < call->op->param_count; i++) {
        const tn_param *param = call->op->params[i];
        if (!is_operand(param) || !(param->flags & TN_PARAM_OPTIONAL))
            continue;
        if (flags & side)
            call->args[i] = (tn_arg){0};
        side ^= NO_OPTIONALS;
    }
}

static tn_status fill_args(trial *made, const sizes *size)
{
    const tn_op *op = made->call.op;
    for (int32_t i = 0; i < op->param_count; i++)
        if (is_operand(op->params[i]) && !(op->params[i]->flags & TN_PARAM_LIST))
            TN_TRY(propose_tensor(made, i, size));
    TN_TRY(tn_op_sample(op, &made->sample));
    for (int32_t i = 0; i < op->param_count; i++)
        TN_TRY(complete(made, i, size));
    drop_optionals(&made->call, size->flags);
    return TN_OK;
}

tn_status trial_make(tn_runtime *runtime, const tn_op *op, trial_key key, trial *out_trial,
                     tn_error *error)
{
    const tn_dtype *dtypes;
    int32_t dtype_count = list_dtypes(op, &dtypes);
    const sizes *size = &all_sizes[key.number / dtype_count];
    uint64_t state = (uint64_t)key.number << 32U | key.redraw;
    uint64_t seed = random_next(&state);
    *out_trial = (trial){
        .sample = {.size = sizeof(tn_sample),
                   .dtype = dtypes[key.number % dtype_count],
                   .op = op,
                   .seed = seed,
                   .args = out_trial->call.args,
                   .set_operand = set_operand,
                   .set_attr = set_attr},
        .key = key,
        .call = {.runtime = runtime, .op = op},
        .is_large = size->batch[0] == FILL || size->dims[0] == FILL,
        .suits_gradient = size->flags & GRADIENT,
        .keeps_defaults = size->flags & DEFAULTS,
        .turn = key.number / dtype_count + key.number % dtype_count,
        .random = random_next(&state),
    };
    sizes fitted = fit_sizes(op, *size);
    tn_status status = fill_args(out_trial, &fitted);
    if (status == TN_OUT_OF_MEMORY)
        return fail_memory(error);
    return status == TN_OK
               ? TN_OK
               : fail(error, status, "the `sample` of %s fails with status %d", op->name, status);
}
