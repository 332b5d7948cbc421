/* Looking at what plugins have registered. Threads: all of it may be called at once.
 *
 * What these return lives as long as the runtime. A list is a NULL-terminated array, which the
 * caller passes to tn_free; the list itself is NULL when out of memory. */
#ifndef TENON_HOST_REGISTRY_H
#define TENON_HOST_REGISTRY_H

#include <tenon/schema.h>

typedef struct tn_sample tn_sample;

typedef struct tn_plugin_info {
    uint32_t size;
    uint16_t abi_major;
    uint16_t abi_minor;
    /** For the externs of a config file, that file's name, which another file may have too. The
     * `plugin` of each op and kernel that it owns is this same pointer. */
    const char *name;
    const char *version; /**< Never NULL. */
    const char *path;    /**< Of the plugin, or of the config file. */
} tn_plugin_info;

typedef struct tn_kernel_info {
    uint32_t size;
    uint32_t flags;
    const char *name;
    const char *plugin;
    const char *device;
    tn_dtype dtype;
    int32_t priority;
    const char *lowers_to;
    const char *symbol;    /**< Of an extern; else NULL. */
    const char *prototype; /**< Of an extern; else NULL. */
    const char *header;    /**< Of an extern from a config file that names one; else NULL. */
} tn_kernel_info;

/** A dialect or a pass. */
typedef struct tn_topic {
    uint32_t size;
    int32_t stage; /**< Of a pass; see <tenon/ir.h>. */
    const char *name;
    const char *doc;
} tn_topic;

/** The op called `name`, or NULL. */
TN_API const tn_op *tn_runtime_find_op(tn_runtime *runtime, const char *name);

/** Like tn_runtime_find_op, but fails with TN_NOT_FOUND and suggests a similar name. */
TN_API TN_NODISCARD tn_status tn_runtime_get_op(tn_runtime *runtime, const char *name,
                                                const tn_op **out_op, tn_error *error);

/** A number that changes whenever something is registered. */
TN_API uint64_t tn_runtime_generation(const tn_runtime *runtime);

/* In the order of registration. */
TN_API const tn_plugin_info **tn_runtime_plugins(tn_runtime *runtime);
TN_API const tn_topic **tn_runtime_dialects(tn_runtime *runtime);
TN_API const tn_topic **tn_runtime_passes(tn_runtime *runtime);
TN_API const tn_op **tn_runtime_ops(tn_runtime *runtime);

/** An op's kernels, most preferred first. This loads its modules for the CPU and for each device
 * in use; one that cannot load is logged and left out. */
TN_API const tn_kernel_info **tn_op_kernels(const tn_op *op);

/** The declaration that result `index` falls under, as a list declares all that follow it. */
static inline const tn_param *tn_op_result(const tn_op *op, int32_t index)
{
    return op->results[index < op->result_count ? index : op->result_count - 1];
}

/** Whether its last result is a list. */
static inline bool tn_op_returns_list(const tn_op *op)
{
    return op->result_count > 0 && (op->results[op->result_count - 1]->flags & TN_PARAM_LIST);
}

/** Finds the parameter called `name`, or fails with TN_TYPE_ERROR and suggests a similar one. */
TN_API TN_NODISCARD tn_status tn_op_find_param(const tn_op *op, const char *name,
                                               int32_t *out_index, tn_error *error);

/** Reads a value for parameter `index` from text, as a schema writes defaults; a `str` is taken as
 * it stands, and an operand takes a number. The caller passes `*out_arg` to tn_free. */
TN_API TN_NODISCARD tn_status tn_op_parse_arg(const tn_op *op, int32_t index, const char *text,
                                              tn_arg **out_arg, tn_error *error);

/** Checks that `schema` is the op's, or an earlier edition of it, so that every call which was
 * written for `schema` means the same now. Fails with TN_INVALID, and says where they part. */
TN_API TN_NODISCARD tn_status tn_op_check_edition(const tn_op *op, const char *schema,
                                                  tn_error *error);

/** Sets `sample->data` and runs the op's `sample` callback, if it has one. */
TN_API TN_NODISCARD tn_status tn_op_sample(const tn_op *op, tn_sample *sample);

/** Of `count` candidates, the one that `word` is most likely a slip for; NULL if none is close. */
TN_API const char *tn_suggest(const char *word, const char *const *candidates, size_t count);

#endif
