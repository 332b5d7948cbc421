/* The table that a plugin is handed, and through which it fetches the others. */
#include "host/tables.h"

#include "loader/registrar.h"
#include "plan/runner.h"
#include "registry/runtime.h"
#include "support/error.h"

static tn_status fail(tn_registrar *registrar, const char *format, va_list arguments)
{
    tn_error_vset(tn_registrar_error(registrar), TN_PLUGIN_ERROR, format, arguments);
    return tn_registrar_note(registrar, TN_PLUGIN_ERROR);
}

static const void *table(const char *name, uint32_t version)
{
    static const tn_devices devices = {.size = sizeof devices, .add = tn_add_device};
    if (version != 1)
        return NULL;
    if (strcmp(name, "tenon.ir") == 0)
        return &tn_ir_functions;
    if (strcmp(name, "tenon.runner") == 0)
        return &tn_runner_functions;
    return strcmp(name, "tenon.device") == 0 ? &devices : NULL;
}

typedef struct extension {
    tn_plugin *plugin;
    tn_register_fn callback;
    void *data;
} extension;

static tn_status run_extension(void *data, tn_error *error)
{
    extension given = *(extension *)data;
    return tn_register(given.plugin, given.callback, &given.data, error);
}

static tn_status extend(tn_plugin *plugin, tn_register_fn callback, void *data, tn_error *error)
{
    return tn_registry_transact(&plugin->runtime->registry, run_extension,
                                &(extension){plugin, callback, data}, error);
}

static void log_line(tn_plugin *plugin, int32_t level, const char *message)
{
    tn_log(plugin->runtime, level, "%s: %s", plugin->info.name, message);
}

const tn_host tn_host_table = {
    .size = sizeof(tn_host),
    .abi_major = TN_ABI_MAJOR,
    .abi_minor = TN_ABI_MINOR,
    .fail = fail,
    .add_dialect = tn_add_dialect,
    .add_op = tn_add_op,
    .add_kernel = tn_add_kernel,
    .add_extern = tn_add_extern,
    .add_module = tn_add_module,
    .table = table,
    .extend = extend,
    .log = log_line,
    .add_interface = tn_add_interface,
};
