/* For <tenon/item.inc>: the kernel that runs any body, and its registration.
 *
 * A task takes a block of items at a time, small enough to stay in the first-level cache. It moves
 * each operand into groups, which have an item in each lane, runs the body on every group, and
 * moves the results out. The last group is padded with copies of its last item. */
#ifndef TENON_KIT_DRIVER_INC
#define TENON_KIT_DRIVER_INC

#include <tenon/item.h>

enum {
    TN_ITEM_BLOCK_BYTES = 12 << 10,
    TN_ITEM_BLOCK_GROUPS = 32,
    TN_ITEM_TASK_BYTES = 256 << 10,
    /* A larger group would leave the second-level cache, so such items go one at a time. */
    TN_ITEM_GROUP_BYTES = 512 << 10,
};

#define TN_EIGHT(x) x, x, x, x, x, x, x, x
#define TN_SIXTY_FOUR(x)                                                                           \
    TN_EIGHT(x), TN_EIGHT(x), TN_EIGHT(x), TN_EIGHT(x), TN_EIGHT(x), TN_EIGHT(x), TN_EIGHT(x),     \
        TN_EIGHT(x)
static const int64_t tn_item_twos[TN_MAX_PARAMS] = {TN_SIXTY_FOUR(2)};
static const int64_t tn_item_threes[TN_MAX_PARAMS] = {TN_SIXTY_FOUR(3)};
static const int64_t tn_item_fours[TN_MAX_PARAMS] = {TN_SIXTY_FOUR(4)};

/* Items in the caller's memory. The sizes count real numbers, of which a complex one is two. */
typedef struct tn_item_rows {
    char *first;
    int64_t stride;
    int64_t length;
    int64_t count;
    tn_dtype dtype;
} tn_item_rows;

/* A body in one variant of the kit. */
typedef struct tn_item_variant {
    int64_t lanes;
    int64_t lane_bytes;
    void (*load)(void *groups, const tn_item_rows *items);
    void (*run)(const tn_item *first, int64_t side, int64_t count);
    void (*store)(const tn_item_rows *items, const void *groups);
} tn_item_variant;

#define TN_ITEM_VARIANT(bits, bytes)                                                               \
    {                                                                                              \
        (bytes) ? 8 * (bytes) / (bits) : 1, (bits) / 8, tn_item_load_##bits##_##bytes,             \
            TN_JOIN(TN_ITEM, tn_run_##bits##_##bytes), tn_item_store_##bits##_##bytes              \
    }
#define TN_ITEM_VARIANTS(bytes)                                                                    \
    {                                                                                              \
        TN_ITEM_VARIANT(32, bytes), TN_ITEM_VARIANT(64, bytes)                                     \
    }

/* The last index is 1 for 64 bits. */
typedef struct tn_item_kernels {
    tn_item_body body;
    tn_item_variant scalars[2];
    tn_item_variant vectors[TN_ISA_AVX512 + 1][2];
} tn_item_kernels;

/* One call. Its operands come first, and then its results. */
typedef struct tn_item_job {
    tn_call *call;
    const tn_item_variant *variant;
    int32_t count;
    tn_item_rows rows[2 * TN_MAX_PARAMS];
    int64_t side;   /* The size that all the named dimensions have, or else 0. */
    int64_t groups; /* In a block. */
    char *memory;
    int64_t thread_bytes;
} tn_item_job;

typedef struct tn_item_block {
    const tn_item_job *job;
    int64_t first;
    tn_item_array arrays[2 * TN_MAX_PARAMS];
    int64_t lowest_failure;
    tn_status status;
    uint32_t spoiled[TN_ITEM_BLOCK_GROUPS]; /* For each group, a bit for each lane that gets NaN. */
} tn_item_block;

/* One number of any real dtype, on its way to or from a lane. */
typedef struct tn_item_number {
    double real;
    int64_t integer;
} tn_item_number;

static inline tn_item_number tn_item_read(const void *from, tn_dtype dtype)
{
    tn_item_number number = {0, 0};
    if (dtype == TN_F64)
        number.real = *(const double *)from;
    else if (dtype == TN_F32)
        number.real = *(const float *)from;
    else if (dtype == TN_F16)
        number.real = tn_f16_to_float(*(const uint16_t *)from);
    else if (dtype == TN_BF16)
        number.real = tn_bf16_to_float(*(const uint16_t *)from);
    else if (dtype == TN_BOOL)
        number.integer = *(const uint8_t *)from ? -1 : 0;
    else if (dtype == TN_I8 || dtype == TN_U8)
        number.integer = dtype == TN_I8 ? *(const int8_t *)from : *(const uint8_t *)from;
    else if (dtype == TN_I16 || dtype == TN_U16)
        number.integer = dtype == TN_I16 ? *(const int16_t *)from : *(const uint16_t *)from;
    else if (dtype == TN_I32 || dtype == TN_U32)
        number.integer =
            dtype == TN_I32 ? (int64_t) * (const int32_t *)from : *(const uint32_t *)from;
    else
        number.integer = *(const int64_t *)from;
    return number;
}

static inline void tn_item_write(void *to, tn_dtype dtype, tn_item_number number)
{
    if (dtype == TN_F64)
        *(double *)to = number.real;
    else if (dtype == TN_F32)
        *(float *)to = (float)number.real;
    else if (dtype == TN_F16)
        *(uint16_t *)to = tn_double_to_f16(number.real);
    else if (dtype == TN_BF16)
        *(uint16_t *)to = tn_float_to_bf16((float)number.real);
    else if (dtype == TN_BOOL)
        *(uint8_t *)to = number.integer != 0;
    else if (tn_dtype_size(dtype) == 1)
        *(uint8_t *)to = (uint8_t)number.integer;
    else if (tn_dtype_size(dtype) == 2)
        *(uint16_t *)to = (uint16_t)number.integer;
    else if (tn_dtype_size(dtype) == 4)
        *(uint32_t *)to = (uint32_t)number.integer;
    else
        *(int64_t *)to = number.integer;
}

/* The dtype that numbers of `dtype` have in a lane. */
static inline tn_dtype tn_item_lane_dtype(const tn_item_variant *variant, tn_dtype dtype)
{
    if (tn_dtype_is_float(dtype))
        return variant->lane_bytes == 4 ? TN_F32 : TN_F64;
    return variant->lane_bytes == 4 ? TN_I32 : TN_I64;
}

/* Moves items whose dtype is narrower than a lane, a number at a time. */
static inline void tn_item_convert(const tn_item_variant *variant, char *groups,
                                   const tn_item_rows *items, bool loads)
{
    tn_dtype wide = tn_item_lane_dtype(variant, items->dtype);
    int64_t size = tn_dtype_size(items->dtype);
    for (int64_t first = 0; first < items->count; first += variant->lanes) {
        for (int64_t i = 0; i < items->length; i++) {
            for (int64_t item = first; item < first + variant->lanes; item++) {
                int64_t row = item < items->count ? item : items->count - 1;
                char *element = items->first + (row * items->stride + i) * size;
                if (loads)
                    tn_item_write(groups, wide, tn_item_read(element, items->dtype));
                else if (row == item)
                    tn_item_write(element, items->dtype, tn_item_read(groups, wide));
                groups += variant->lane_bytes;
            }
        }
    }
}

/* Moves `count` items of operand or result `index`, from the block's first. */
static inline void tn_item_move(const tn_item_block *block, int32_t index, int64_t count)
{
    const tn_item_variant *variant = block->job->variant;
    tn_item_rows items = block->job->rows[index];
    char *groups = (char *)block->arrays[index].first;
    bool loads = index < block->job->call->input_count;
    if (items.length == 0)
        return;
    items.first += block->first * items.stride * tn_dtype_size(items.dtype);
    items.count = count;
    if (tn_dtype_size(items.dtype) != variant->lane_bytes)
        tn_item_convert(variant, groups, &items, loads);
    else if (loads)
        variant->load(groups, &items);
    else
        variant->store(&items, groups);
}

/* Fails the items of a group that have a bit in `lanes`. */
TN_PRINTF(6, 7)
__attribute__((cold, unused)) static void tn_item_fail(void *owner, int64_t group, uint32_t lanes,
                                                       tn_status code, const char *noun,
                                                       const char *format, ...)
{
    tn_item_block *block = (tn_item_block *)owner;
    tn_call *call = block->job->call;
    if (code == TN_LINALG_ERROR && (call->flags & TN_CALL_PREFERS_NAN)) {
        block->spoiled[group] |= lanes;
        return;
    }
    int64_t item = block->first + group * block->job->variant->lanes + __builtin_ctz(lanes);
    if (block->status != TN_OK && block->lowest_failure < item)
        return;
    block->lowest_failure = item;
    block->status = code;
    va_list arguments;
    va_start(arguments, format);
    (call->api->fail)(call, code, item, noun, format, arguments);
    va_end(arguments);
}

/* Overwrites the results of an item that failed, after they have been stored. */
static inline void tn_item_spoil(const tn_item_job *job, int64_t item)
{
    const tn_item_number nothing = {__builtin_nan(""), 0};
    for (int32_t index = job->call->input_count; index < job->count; index++) {
        const tn_item_rows *rows = &job->rows[index];
        for (int64_t i = item * rows->length; i < (item + 1) * rows->length; i++)
            tn_item_write(rows->first + i * tn_dtype_size(rows->dtype), rows->dtype, nothing);
    }
}

static inline tn_status tn_item_run_block(tn_item_block *block, const tn_item *item, int64_t count)
{
    const tn_item_job *job = block->job;
    int64_t lanes = job->variant->lanes;
    memset(block->spoiled, 0, sizeof block->spoiled);
    for (int32_t index = 0; index < job->call->input_count; index++) {
        if (job->rows[index].stride != 0)
            tn_item_move(block, index, count);
    }
    job->variant->run(item, job->side, count);
    TN_TRY(block->status);
    for (int32_t index = job->call->input_count; index < job->count; index++)
        tn_item_move(block, index, count);
    for (int64_t group = 0; group * lanes < count; group++) {
        for (uint32_t left = block->spoiled[group]; left; left &= left - 1)
            tn_item_spoil(job, block->first + group * lanes + __builtin_ctz(left));
    }
    return TN_OK;
}

static inline tn_status tn_item_run_task(void *data, int64_t begin, int64_t end, int32_t thread)
{
    const tn_item_job *job = (const tn_item_job *)data;
    tn_call *call = job->call;
    char *memory = job->memory + thread * job->thread_bytes;
    tn_item_block block;
    block.job = job;
    block.first = begin;
    block.status = TN_OK;
    for (int32_t index = 0; index < job->count; index++) {
        /* An operand that the items share is one group, which is loaded once. */
        const tn_item_rows *rows = &job->rows[index];
        int64_t bytes = rows->length * job->variant->lanes * job->variant->lane_bytes;
        block.arrays[index].first = rows->dtype == TN_NO_DTYPE ? NULL : memory;
        block.arrays[index].step = rows->stride != 0 ? bytes : 0;
        memory += bytes * (rows->stride != 0 ? job->groups : 1);
        if (rows->stride == 0)
            tn_item_move(&block, index, 1);
    }

    const tn_item item = {
        block.arrays, block.arrays + call->input_count, call->dims, call->attrs, memory, 0, &block};
    int64_t most = job->groups * job->variant->lanes;
    for (; block.first < end; block.first += most) {
        TN_TRY(tn_poll(call));
        TN_TRY(
            tn_item_run_block(&block, &item, end - block.first < most ? end - block.first : most));
    }
    return TN_OK;
}

static inline tn_item_rows tn_item_rows_of(const tn_view *view, bool is_result)
{
    tn_item_rows rows = {(char *)view->data, 0, 0, 0, tn_dtype_real(view->dtype)};
    if (view->dtype == TN_NO_DTYPE)
        return rows;
    int64_t parts = tn_dtype_is_complex(view->dtype) ? 2 : 1;
    rows.length = parts;
    for (int32_t axis = 1; axis < view->rank; axis++)
        rows.length *= view->shape[axis];
    rows.stride = is_result ? rows.length : view->strides[0] * parts;
    return rows;
}

static inline tn_status tn_item_run(tn_call *call, int32_t isa)
{
    const tn_item_kernels *kernels = (const tn_item_kernels *)call->data;
    tn_item_job job;
    tn_item_sizes sizes;
    job.side = 0;
    for (int32_t i = 0; i < call->op->dim_count; i++) {
        sizes.dims[i] = (double)call->dims[i];
        job.side = i == 0 || job.side == call->dims[i] ? call->dims[i] : 0;
    }
    double scratch = kernels->body.scratch(&sizes);
    double numbers = 1; /* Of one item's operands and results; never 0. */

    bool is_wide = false;
    job.call = call;
    job.count = call->input_count + call->output_count;
    for (int32_t index = 0; index < job.count; index++) {
        int32_t result = index - call->input_count;
        job.rows[index] = tn_item_rows_of(
            result < 0 ? &call->inputs[index] : &call->outputs[result], result >= 0);
        numbers += (double)job.rows[index].length;
        is_wide |= tn_item_bits(job.rows[index].dtype) == 64;
    }
    scratch = scratch > 0 ? scratch : 0;
    if (numbers + scratch > 0x1p44)
        return tn_fail(call, TN_OUT_OF_MEMORY, "one item needs room for %g numbers",
                       numbers + scratch);

    const tn_item_variant *variant = &kernels->vectors[isa][is_wide];
    int64_t total = (int64_t)(numbers + scratch);
    if (call->batch == 1 || total * variant->lanes * variant->lane_bytes > TN_ITEM_GROUP_BYTES)
        variant = &kernels->scalars[is_wide];
    int64_t vector_bytes = variant->lanes * variant->lane_bytes;
    int64_t group_bytes = (int64_t)numbers * vector_bytes;
    job.variant = variant;
    job.groups = 1 + TN_ITEM_BLOCK_BYTES / group_bytes;
    if (job.groups > TN_ITEM_BLOCK_GROUPS)
        job.groups = TN_ITEM_BLOCK_GROUPS;
    int64_t block_bytes = job.groups * group_bytes;
    int64_t grain = job.groups * variant->lanes * (1 + TN_ITEM_TASK_BYTES / block_bytes);

    job.thread_bytes = (block_bytes + (int64_t)scratch * vector_bytes + 63) / 64 * 64;
    int64_t threads = call->batch > grain ? call->thread_count : 1;
    job.memory = (char *)tn_workspace(call, threads * job.thread_bytes);
    if (!job.memory)
        return TN_OUT_OF_MEMORY;
    if (threads == 1)
        return tn_item_run_task(&job, 0, call->batch, 0);
    return tn_parallel_for(call, call->batch, grain, tn_item_run_task, &job);
}

static inline tn_status tn_item_run_generic(tn_call *call)
{
    return tn_item_run(call, TN_ISA_GENERIC);
}

static inline tn_status tn_item_run_avx2(tn_call *call)
{
    return tn_item_run(call, TN_ISA_AVX2);
}

static inline tn_status tn_item_run_avx512(tn_call *call)
{
    return tn_item_run(call, TN_ISA_AVX512);
}

/* A body reads the dtypes of one family alike. */
static inline int tn_item_family(tn_dtype dtype)
{
    if (tn_dtype_is_complex(dtype))
        return 0;
    return tn_dtype_is_float(dtype) ? 1 : dtype == TN_BOOL ? 2 : 3;
}

static inline tn_status tn_item_check_param(tn_registrar *registrar, const tn_op *op,
                                            const tn_param *param)
{
    if (param->kind != TN_ARG_TENSOR)
        return TN_OK;
    if (param->flags & TN_PARAM_LIST)
        return tn_refuse(registrar, "%s cannot have an item body: '%s' is a list", op->name,
                         param->name);
    const tn_variable *variable = param->variable < 0 ? NULL : op->variables[param->variable];
    bool is_alike = variable ? variable->dtype_count > 0 : param->dtype != TN_NO_DTYPE;
    for (int32_t i = 1; variable && i < variable->dtype_count; i++)
        is_alike &= tn_item_family(variable->dtypes[i]) == tn_item_family(variable->dtypes[0]);
    if (!is_alike)
        return tn_refuse(registrar,
                         "%s cannot have an item body: the dtypes of '%s' must be all real floats, "
                         "all complex, all integers or bool, as with `where T in (f32, f64)`",
                         op->name, param->name);
    return TN_OK;
}

static inline tn_status tn_item_add(tn_registrar *registrar, const char *name,
                                    const tn_item_kernels *kernels)
{
    const tn_op *op = tn_ir_table(registrar->host)->find_op(registrar->runtime, name);
    if (!op)
        return tn_refuse(registrar, "an item body is for '%s', but there is no such op", name);
    if (!(op->flags & TN_OP_ITEMWISE))
        return tn_refuse(registrar,
                         "%s cannot have an item body: each operand needs a shape pattern, and "
                         "each result one that starts with `...`",
                         name);
    for (int32_t i = 0; i < op->param_count; i++)
        TN_TRY(tn_item_check_param(registrar, op, op->params[i]));
    for (int32_t i = 0; i < op->result_count; i++)
        TN_TRY(tn_item_check_param(registrar, op, op->results[i]));

    tn_call_fn run = tn_item_run_generic;
    if (registrar->isa >= TN_ISA_AVX2)
        run = registrar->isa == TN_ISA_AVX2 ? tn_item_run_avx2 : tn_item_run_avx512;
    TN_TRY(TN_ADD_KERNEL(registrar, .op = name, .run = run, .data = (void *)kernels));
    return TN_ADD_INTERFACE(registrar, .op = name, .name = TN_ITEM_BODY, .version = 1,
                            .table = &kernels->body);
}

/** Gives the op called `op` the body `name`: a CPU kernel, and the interface. Gives the status. */
#define TN_ADD_ITEM(registrar, op, name) tn_item_add(registrar, op, &tn_kernels_##name)

#endif
