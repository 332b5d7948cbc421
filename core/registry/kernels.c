#include "registry/kernels.h"

#include "registry/devices.h"
#include "registry/runtime.h"
#include "support/error.h"

#include <stdio.h>
#include <stdlib.h>

/* Kernels are filed under their op's name, so those of an op that was redefined are among them. */
static const tn_kernel *first_of(const tn_op *op, const tn_entry *entry)
{
    while (entry && ((const tn_kernel *)entry)->op != op)
        entry = tn_entry_next_namesake(entry);
    return (const tn_kernel *)entry;
}

static const tn_kernel *newest(const tn_op *op)
{
    return first_of(op, tn_registry_find(&tn_op_runtime(op)->registry, TN_ENTRY_KERNEL, op->name));
}

static const tn_kernel *older(const tn_kernel *kernel)
{
    return first_of(kernel->op, tn_entry_next_namesake(&kernel->entry));
}

/* A NULL or zero field matches anything. */
typedef struct filter {
    const char *device;
    const char *name;
    tn_dtype dtype;
} filter;

static bool matches(const tn_kernel *kernel, filter wanted)
{
    return (!wanted.dtype || !kernel->info.dtype || kernel->info.dtype == wanted.dtype) &&
           (!wanted.device || strcmp(kernel->info.device, wanted.device) == 0) &&
           (!wanted.name || strcmp(kernel->info.name, wanted.name) == 0);
}

/* The matching kernel that comes after `previous`, or first if that is NULL: by priority, and then
 * from the newest. */
static const tn_kernel *next_preferred(const tn_kernel *list, filter wanted,
                                       const tn_kernel *previous)
{
    const tn_kernel *best = NULL;
    bool passed = false;
    for (const tn_kernel *kernel = list; kernel; kernel = older(kernel)) {
        int32_t priority = kernel->info.priority;
        bool is_after = !previous || priority < previous->info.priority ||
                        (priority == previous->info.priority && passed);
        if (is_after && (!best || priority > best->info.priority) && matches(kernel, wanted))
            best = kernel;
        passed = passed || kernel == previous;
    }
    return best;
}

/* Whether a plugin that is named as the module's file is has been loaded, from there or elsewhere.
 */
static bool is_loaded(tn_runtime *runtime, const tn_module_def *def)
{
    const char *file = basename(def->file);
    char name[TN_MAX_NAME + 1];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(file, "."), file);
    return tn_registry_find(&runtime->registry, TN_ENTRY_PLUGIN, name) != NULL;
}

/* Loads every module of the op's dialect on `device`. Returns the first failure. */
static tn_status load_modules(const tn_op *op, const char *device, tn_error *error)
{
    tn_runtime *runtime = tn_op_runtime(op);
    tn_status first = TN_OK;
    const tn_entry *entry = tn_registry_find(&runtime->registry, TN_ENTRY_MODULE, device);
    for (; entry; entry = tn_entry_next_namesake(entry)) {
        const tn_module_def *def = &((const tn_module *)entry)->def;
        size_t length = strcspn(op->name, ".");
        if (def->device_type != 0 || strncmp(def->dialect, op->name, length) != 0 ||
            def->dialect[length] != '\0' || is_loaded(runtime, def))
            continue;
        tn_status status = runtime->load(runtime, def->file, first == TN_OK ? error : NULL);
        if (first == TN_OK)
            first = status;
    }
    return first;
}

/* Sets `*out_kernel` to NULL if none is accepted. */
static tn_status search(const tn_kernel_query *query, filter wanted, const tn_kernel **out_kernel,
                        tn_error *error)
{
    const tn_kernel *list = newest(query->op);
    const tn_kernel *kernel = next_preferred(list, wanted, NULL);
    for (; kernel && query->accept; kernel = next_preferred(list, wanted, kernel)) {
        tn_status status = query->accept(query->data, kernel, error);
        if (status == TN_OK)
            break;
        if (status != TN_UNSUPPORTED)
            return status;
    }
    *out_kernel = kernel;
    return TN_OK;
}

static tn_status explain_absence(const tn_op *op, filter wanted, tn_error *error)
{
    const tn_kernel *list = newest(op);
    tn_error_write(error, TN_NOT_FOUND, "no kernel");
    if (wanted.name)
        tn_error_append(error, " called '%s'", wanted.name);
    if (wanted.dtype)
        tn_error_append(error, " for %s", tn_dtype_name(wanted.dtype));
    tn_error_append(error, " on %s", wanted.device);
    if (next_preferred(list, wanted, NULL)) {
        tn_error_append(error, " supports these shapes and attributes");
        return TN_NOT_FOUND;
    }

    const char *separator = "; there is ";
    for (const tn_kernel *kernel = list; kernel; kernel = older(kernel)) {
        filter family = {kernel->info.device, kernel->info.name, TN_NO_DTYPE};
        if (next_preferred(list, family, NULL) != kernel)
            continue;
        tn_error_append(error, "%s'%s' on %s", separator, family.name, family.device);
        const char *word = " for";
        for (const tn_kernel *member = kernel; member && member->info.dtype;
             member = next_preferred(list, family, member), word = "")
            tn_error_append(error, "%s %s", word, tn_dtype_name(member->info.dtype));
        separator = ", and ";
    }
    return TN_NOT_FOUND;
}

tn_status tn_kernel_find(const tn_kernel_query *query, const tn_kernel **out_kernel,
                         tn_error *error)
{
    tn_runtime *runtime = tn_op_runtime(query->op);
    tn_device device = tn_device_or(query->device, tn_cpu);
    filter wanted = {tn_device_name(runtime, device.type), query->name, query->dtype};
    if (!wanted.device)
        return tn_device_absent(runtime, device, error);
    TN_TRY(search(query, wanted, out_kernel, error));
    if (*out_kernel)
        return TN_OK;

    tn_error cause;
    tn_status loaded = load_modules(query->op, wanted.device, &cause);
    TN_TRY(search(query, wanted, out_kernel, error));
    if (*out_kernel)
        return TN_OK;
    if (loaded != TN_OK)
        return tn_error_set(error, loaded, "%s", cause.message);
    return explain_absence(query->op, wanted, error);
}

bool tn_kernel_exists(const tn_op *op, tn_device device, const char *name)
{
    const tn_kernel *kernel;
    tn_kernel_query query = {.op = op, .device = device, .name = name};
    return tn_kernel_find(&query, &kernel, NULL) == TN_OK;
}

bool tn_kernel_has_namesake(const tn_op *op, const tn_kernel_def *def)
{
    return next_preferred(newest(op), (filter){def->device, def->name, def->dtype}, NULL);
}

static void load_modules_or_log(const tn_op *op, const char *device)
{
    tn_error error;
    if (load_modules(op, device, &error) != TN_OK)
        tn_log(tn_op_runtime(op), TN_LOG_INFO, "%s", error.message);
}

const tn_kernel_info **tn_op_kernels(const tn_op *op)
{
    load_modules_or_log(op, "cpu");
    const tn_entry *device = tn_registry_newest(&tn_op_runtime(op)->registry, TN_ENTRY_DEVICE);
    for (; device; device = tn_entry_next_older(device))
        load_modules_or_log(op, device->name);

    const tn_kernel *list = newest(op);
    size_t count = 0;
    for (const tn_kernel *kernel = list; kernel; kernel = older(kernel))
        count++;
    const tn_kernel_info **infos = (const tn_kernel_info **)calloc(count + 1, sizeof(void *));
    const tn_kernel *kernel = NULL;
    for (size_t i = 0; infos && i < count; i++) {
        kernel = next_preferred(list, (filter){0}, kernel);
        infos[i] = &kernel->info;
    }
    return infos;
}
