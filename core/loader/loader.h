/* Loading plugins. Call these inside tn_registry_transact. */
#ifndef TENON_LOADER_LOADER_H
#define TENON_LOADER_LOADER_H

#include "registry/registry.h"

/** Whether a user's `plugin` is a path, and not a name. */
static inline bool tn_plugin_is_path(const char *plugin)
{
    const char *dot = strrchr(plugin, '.');
    return strchr(plugin, '/') || (dot && strcmp(dot, ".so") == 0);
}

/** Loads the plugin file at `path`, unless it is loaded already. A failure's message starts with
 * "cannot load `path`: ". */
TN_NODISCARD tn_status tn_load_file(tn_runtime *runtime, const char *path, tn_plugin **out_plugin,
                                    tn_error *error);

/** Finds the plugin called `name` among those loaded, or else on the search path. */
TN_NODISCARD tn_status tn_load_named(tn_runtime *runtime, const char *name, tn_plugin **out_plugin,
                                     tn_error *error);

/** Loads each lib*.so in `folder` that is a plugin, unless one of its name is loaded already. */
TN_NODISCARD tn_status tn_load_folder(tn_runtime *runtime, const char *folder, tn_error *error);

/** Gives options to a plugin. It is an error if the plugin takes none. */
TN_NODISCARD tn_status tn_load_options(tn_plugin *plugin, const tn_option *const *options,
                                       int32_t count, tn_error *error);

/** The plugin without code that owns what the file at `path` declares. It is created on first use,
 * and is the same for every name of that file. */
TN_NODISCARD tn_status tn_load_owner(tn_runtime *runtime, const char *path, tn_plugin **out_plugin,
                                     tn_error *error);

/** As dlopen, for a path or a soname; but it refuses a truncated file, sees a rebuilt one,
 * and keeps the floating-point environment. The message of a failure gives the cause, and leaves
 * naming the file to you. */
TN_NODISCARD tn_status tn_library_open(const char *file, void **out_library, tn_error *error);

#endif
