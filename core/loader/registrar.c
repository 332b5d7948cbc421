/* A registering callback's life. */
#include "loader/registrar.h"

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
                      .host = plugin->runtime->host,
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
