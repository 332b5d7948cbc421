/* A registering callback's life, and the table of host functions that it is given. */
#include "registry/registrar.h"

#include "ir/passes.h"
#include "plan/runner.h"
#include "registry/runtime.h"
#include "support/error.h"

#include <stdio.h>

tn_status tn_name_check(const char *name, const char *what, const char *also, tn_error *error)
{
    if (!name || name[0] == '\0')
        return tn_error_set(error, TN_PLUGIN_ERROR, "a %s has no name", what);
    if (strlen(name) > TN_MAX_NAME)
        return tn_error_set(error, TN_PLUGIN_ERROR, "the %s name '%.32s...' is over %d bytes long",
                            what, name, TN_MAX_NAME);
    for (const char *c = name; *c; c++)
        if (!(*c >= 'a' && *c <= 'z') && !(*c >= 'A' && *c <= 'Z') && !(*c >= '0' && *c <= '9') &&
            *c != '_' && !strchr(also, *c))
            return tn_error_set(error, TN_PLUGIN_ERROR,
                                "the %s name '%s' may hold only letters, digits and \"_%s\"", what,
                                name, also);
    return TN_OK;
}

tn_error *tn_registrar_error(tn_registrar *registrar)
{
    tn_registration *registration = (tn_registration *)registrar;
    return registration->status == TN_OK ? registration->error : NULL;
}

tn_status tn_registrar_note(tn_registrar *registrar, tn_status status)
{
    tn_registration *registration = (tn_registration *)registrar;
    if (registration->status == TN_OK)
        registration->status = status;
    return status;
}

tn_status tn_register(tn_plugin *plugin, tn_register_fn callback, void **data, tn_error *error)
{
    static _Atomic uint64_t callbacks;
    tn_registration registration = {
        .registrar = {.size = sizeof(tn_registrar),
                      .isa = plugin->runtime->isa,
                      .host = &tn_host_table,
                      .plugin = plugin,
                      .runtime = plugin->runtime,
                      .path = plugin->info.path,
                      .data = *data},
        .callback = ++callbacks,
        .error = error,
    };
    tn_status status = callback(&registration.registrar);
    *data = registration.registrar.data;

    if (registration.status != TN_OK)
        status = registration.status;
    else if (status == TN_OUT_OF_MEMORY)
        status = tn_error_memory(error);
    else if (status != TN_OK)
        tn_error_write(error, status, "it failed with status %d, and gave no reason", status);
    else
        status = tn_gradients_check(&registration, error);

    if (status != TN_OK && status != TN_OUT_OF_MEMORY)
        status = TN_PLUGIN_ERROR;
    if (status != TN_OK && error) {
        error->code = status;
        snprintf(error->plugin, sizeof error->plugin, "%s", plugin->info.name);
    }
    return status;
}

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
