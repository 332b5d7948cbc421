#include "subject.h"

#include "../options.h"
#include "detectors.h"
#include "guard.h"

#include <limits.h>
#include <stdlib.h>

/* The registry's lists before and after the file was loaded. They only ever grow at the end, except
 * that an op may be redefined. */
typedef struct listing {
    const tn_plugin_info **old_plugins;
    const tn_plugin_info **plugins;
    const tn_op **old_ops;
    const tn_op **ops;
} listing;

static bool is_config(const char *file)
{
    const char *dot = strrchr(file, '.');
    return dot && (strcmp(dot, ".yaml") == 0 || strcmp(dot, ".yml") == 0);
}

/* Whether the file loaded the plugin that `name` belongs to, or is that plugin. */
static bool is_under_test(const listing *lists, const char *file, const char *name)
{
    char path[PATH_MAX];
    bool is_new = false;
    for (size_t i = 0; lists->plugins[i]; i++) {
        const tn_plugin_info *plugin = lists->plugins[i];
        is_new = is_new || !lists->old_plugins[i];
        if (plugin->name == name)
            return is_new || (!is_config(file) && strcmp(name, file) == 0) ||
                   (realpath(file, path) && strcmp(path, plugin->path) == 0);
    }
    return false;
}

/* An op belongs to the file if the file defines it, or gives it a kernel. */
static tn_status belongs(const listing *lists, const char *file, const tn_op *op, bool *out_belongs,
                         tn_error *error)
{
    size_t old = 0;
    while (lists->old_ops[old] && lists->old_ops[old] != op)
        old++;
    *out_belongs = !lists->old_ops[old] || is_under_test(lists, file, op->plugin);
    if (*out_belongs)
        return TN_OK;

    const tn_kernel_info **kernels = tn_op_kernels(op);
    if (!kernels)
        return fail_memory(error);
    for (size_t i = 0; kernels[i] && !*out_belongs; i++)
        *out_belongs = is_under_test(lists, file, kernels[i]->plugin);
    tn_free((void *)kernels);
    return TN_OK;
}

static tn_status choose_op(const check_subject *subject, tn_runtime *runtime, listing *lists,
                           const tn_op **out_op, tn_error *error)
{
    lists->old_plugins = tn_runtime_plugins(runtime);
    lists->old_ops = tn_runtime_ops(runtime);
    TN_TRY((is_config(subject->file) ? tn_runtime_load_config
                                     : tn_runtime_load)(runtime, subject->file, error));
    if (subject->op) {
        board->op_count = 1;
        return tn_runtime_get_op(runtime, subject->op, out_op, error);
    }
    lists->plugins = tn_runtime_plugins(runtime);
    lists->ops = tn_runtime_ops(runtime);
    if (!lists->old_plugins || !lists->old_ops || !lists->plugins || !lists->ops)
        return fail_memory(error);

    for (size_t i = 0; lists->ops[i]; i++) {
        bool is_ours;
        TN_TRY(belongs(lists, subject->file, lists->ops[i], &is_ours, error));
        if (is_ours && board->op_count++ == subject->index)
            *out_op = lists->ops[i];
    }
    if (!*out_op)
        return fail(error, TN_NOT_FOUND, "%s adds no op and no kernel to check", subject->file);
    return TN_OK;
}

static tn_status check_op(const check_subject *subject, tn_runtime *runtime, const tn_op *op,
                          tn_error *error)
{
    snprintf(board->op, sizeof board->op, "%s", op->name);
    const tn_kernel_info **kernels = tn_op_kernels(op);
    if (!kernels)
        return fail_memory(error);
    guard_watch(); /* Last, in case a library has set a handler of its own. */

    tn_status status = TN_OK;
    for (size_t i = 0; status == TN_OK && kernels[i]; i++)
        if (kernels[i]->header)
            status = check_prototype(kernels[i], subject->file, error);

    int32_t count = trial_count(op);
    if (status == TN_OK && subject->trial >= count)
        status = fail(error, CLI_USAGE, "the last trial of %s is %d", op->name, count - 1);
    for (int32_t number = 0; status == TN_OK && number < count; number++)
        if (subject->trial < 0 || subject->trial == number)
            status = examine(runtime, op, kernels, number, error);
    tn_free((void *)kernels);
    return status;
}

tn_status subject_check(const check_subject *subject, tn_error *error)
{
    unsetenv("TENON_CONFIG"); /* It would hide what the file adds. */
    tn_runtime *runtime;
    TN_TRY(open_runtime(subject->line, &runtime, error));

    listing lists = {0};
    const tn_op *op = NULL;
    tn_status status = choose_op(subject, runtime, &lists, &op, error);
    tn_free((void *)lists.old_plugins);
    tn_free((void *)lists.plugins);
    tn_free((void *)lists.old_ops);
    tn_free((void *)lists.ops);
    if (status == TN_OK)
        status = check_op(subject, runtime, op, error);

    if (status == TN_OK) {
        board->trial = -1;
        board->kernel[0] = '\0';
        snprintf(board->input, sizeof board->input, "none: the runtime is being released");
    }
    tn_runtime_release(runtime);
    return status;
}
