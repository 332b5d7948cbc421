#include "loader/loader.h"

#include "loader/registrar.h"
#include "registry/runtime.h"
#include "support/error.h"
#include "support/sized.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct plugin_file {
    char path[PATH_MAX]; /* Absolute, with links resolved. */
    struct stat info;
} plugin_file;

static tn_status locate(const char *path, plugin_file *file, tn_error *error)
{
    if (!realpath(path, file->path) || stat(file->path, &file->info) != 0)
        return tn_error_set(error, TN_PLUGIN_ERROR, "%s", strerror(errno));
    return TN_OK;
}

static tn_plugin *find_plugin(tn_runtime *runtime, const char *name)
{
    return (tn_plugin *)tn_registry_find(&runtime->registry, TN_ENTRY_PLUGIN, name);
}

static tn_plugin *find_file(tn_runtime *runtime, const plugin_file *file)
{
    tn_entry *entry = tn_registry_newest(&runtime->registry, TN_ENTRY_PLUGIN);
    for (; entry; entry = tn_entry_next_older(entry)) {
        tn_plugin *plugin = (tn_plugin *)entry;
        if (plugin->def.load && plugin->file_device == file->info.st_dev &&
            plugin->file_inode == file->info.st_ino)
            return plugin;
    }
    return NULL;
}

/* A plugin is registered by its name; an owner without code, whose name may repeat, by its path. */
static tn_status add_plugin(tn_runtime *runtime, const plugin_file *file, const tn_plugin_def *def,
                            tn_plugin **out_plugin, tn_error *error)
{
    tn_plugin *plugin = tn_entry_create(TN_ENTRY_PLUGIN, sizeof *plugin, NULL);
    if (!plugin)
        return tn_error_memory(error);
    tn_arena *arena = &plugin->entry.arena;
    plugin->info = (tn_plugin_info){
        .size = sizeof plugin->info,
        .abi_major = def->abi_major,
        .abi_minor = def->abi_minor,
        .name = tn_arena_string(arena, def->name),
        .version = tn_arena_string(arena, def->version ? def->version : ""),
        .path = tn_arena_string(arena, file->path),
    };
    if (!plugin->info.name || !plugin->info.version || !plugin->info.path) {
        tn_entry_discard(&plugin->entry);
        return tn_error_memory(error);
    }
    plugin->entry.name = def->load ? plugin->info.name : plugin->info.path;
    plugin->entry.owner = plugin;
    plugin->def = *def;
    plugin->runtime = runtime;
    plugin->file_device = file->info.st_dev;
    plugin->file_inode = file->info.st_ino;
    TN_TRY(tn_registry_add(&runtime->registry, &plugin->entry, error));
    *out_plugin = plugin;
    return TN_OK;
}

/* Fails with TN_NOT_FOUND if the library is no plugin at all. */
static tn_status read_definition(void *library, const tn_host *host, tn_plugin_def *def,
                                 tn_error *error)
{
    const tn_plugin_def *(*entry)(const tn_host *host);
    *(void **)&entry = dlsym(library, "tn_plugin_entry");
    if (!entry)
        return tn_error_set(error, TN_NOT_FOUND,
                            "it is not a Tenon plugin: it does not export tn_plugin_entry, which "
                            "TN_PLUGIN defines");
    const tn_plugin_def *given = entry(host);
    if (!given)
        return tn_error_set(error, TN_PLUGIN_ERROR, "it declines to run on plugin ABI %d.%d",
                            TN_ABI_MAJOR, TN_ABI_MINOR);
    if (given->abi_major != TN_ABI_MAJOR || given->abi_minor > TN_ABI_MINOR)
        return tn_error_set(error, TN_PLUGIN_ERROR,
                            "it needs plugin ABI %d.%d, and this runtime has %d.%d",
                            given->abi_major, given->abi_minor, TN_ABI_MAJOR, TN_ABI_MINOR);
    if (tn_sized_copy(def, sizeof *def, given, "tn_plugin_def", error) != TN_OK ||
        tn_name_check(def->name, "plugin", "-.", error) != TN_OK)
        return TN_PLUGIN_ERROR;
    return def->load ? TN_OK : tn_error_set(error, TN_PLUGIN_ERROR, "it has no 'load' function");
}

static tn_status load_needs(const tn_plugin *plugin, tn_error *error)
{
    const char *needs = plugin->def.needs ? plugin->def.needs : "";
    for (needs += strspn(needs, " ,"); *needs; needs += strspn(needs, " ,")) {
        char name[TN_MAX_NAME + 2];
        size_t length = strcspn(needs, " ,");
        snprintf(name, sizeof name, "%.*s", (int)length, needs);
        needs += length;

        tn_plugin *needed;
        tn_status status = tn_load_named(plugin->runtime, name, &needed, error);
        if (status == TN_OK && !needed->loaded)
            status = tn_error_set(error, TN_PLUGIN_ERROR, "they need each other");
        if (status != TN_OK) {
            tn_error_prefix(error, "it needs the plugin '%s': ", name);
            return status;
        }
    }
    return TN_OK;
}

/* Whether `load` succeeded, and so is owed an `unload`, is apart from whether the host accepts all
 * that it registered. */
static tn_status call_load(tn_registrar *registrar)
{
    tn_status status = registrar->plugin->def.load(registrar);
    registrar->plugin->loaded = status == TN_OK;
    return status;
}

static tn_status start_plugin(tn_runtime *runtime, const plugin_file *file, void *library,
                              tn_plugin **out_plugin, tn_error *error)
{
    tn_plugin_def def;
    TN_TRY(read_definition(library, runtime->host, &def, error));
    tn_plugin *other = find_plugin(runtime, def.name);
    /* Another thread may have loaded this very file while this one opened it. */
    if (other && other == find_file(runtime, file)) {
        *out_plugin = other;
        return TN_OK;
    }
    if (other && strcmp(other->info.path, file->path) == 0)
        return tn_error_set(error, TN_PLUGIN_ERROR,
                            "it has changed since it was loaded, and only a new runtime can load "
                            "it again");
    if (other)
        return tn_error_set(error, TN_PLUGIN_ERROR,
                            "a plugin named '%s' is already loaded, from %s", def.name,
                            other->info.path);
    TN_TRY(add_plugin(runtime, file, &def, out_plugin, error));
    TN_TRY(load_needs(*out_plugin, error));
    return tn_register(*out_plugin, call_load, &(*out_plugin)->data, error);
}

static tn_status open_plugin(tn_runtime *runtime, const char *path, tn_plugin **out_plugin,
                             tn_error *error)
{
    plugin_file file;
    TN_TRY(locate(path, &file, error));
    *out_plugin = find_file(runtime, &file);
    if (*out_plugin)
        return TN_OK;

    void *library;
    TN_TRY(tn_library_open(file.path, &library, error));
    tn_status status = start_plugin(runtime, &file, library, out_plugin, error);
    const tn_plugin *plugin = *out_plugin;
    if (status == TN_OK) {
        tn_log(runtime, TN_LOG_INFO, "loaded the plugin '%s' from %s", plugin->info.name, path);
        return TN_OK;
    }
    if (plugin && error)
        snprintf(error->plugin, sizeof error->plugin, "%s", plugin->info.name);
    /* Nothing can point into a plugin that never started. */
    if (!plugin || !plugin->loaded)
        dlclose(library);
    if (plugin && status != TN_OUT_OF_MEMORY)
        return TN_PLUGIN_ERROR;
    return status;
}

static tn_status refuse(const char *path, tn_status status, tn_error *error)
{
    if (status != TN_OUT_OF_MEMORY)
        status = TN_PLUGIN_ERROR;
    if (error)
        error->code = status;
    tn_error_prefix(error, "cannot load %s: ", path);
    return status;
}

tn_status tn_load_file(tn_runtime *runtime, const char *path, tn_plugin **out_plugin,
                       tn_error *error)
{
    tn_status status = open_plugin(runtime, path, out_plugin, error);
    return status == TN_OK ? TN_OK : refuse(path, status, error);
}

tn_status tn_load_named(tn_runtime *runtime, const char *name, tn_plugin **out_plugin,
                        tn_error *error)
{
    tn_status status = tn_name_check(name, "plugin", "-.", error);
    if (status != TN_OK)
        return status;
    *out_plugin = find_plugin(runtime, name);
    if (*out_plugin)
        return TN_OK;
    for (size_t i = 0; i < runtime->folder_count; i++) {
        char path[PATH_MAX];
        int length = snprintf(path, sizeof path, "%s/lib%s.so", runtime->folders[i], name);
        if (length < PATH_MAX && access(path, F_OK) == 0)
            return tn_load_file(runtime, path, out_plugin, error);
    }
    tn_error_write(error, TN_PLUGIN_ERROR, "cannot find the plugin '%s'", name);
    tn_runtime_suggest(runtime, TN_ENTRY_PLUGIN, name, error);
    tn_error_append(error, " (there is no lib%s.so in", name);
    for (size_t i = 0; i < runtime->folder_count; i++)
        tn_error_append(error, "%s %s", i > 0 ? " or" : "", runtime->folders[i]);
    tn_error_append(error, ")");
    return TN_PLUGIN_ERROR;
}

static int is_library(const struct dirent *entry)
{
    return fnmatch("lib?*.so", entry->d_name, 0) == 0;
}

static tn_status load_folder_entry(tn_runtime *runtime, const char *folder, const char *file,
                                   tn_error *error)
{
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%.*s", (int)(strlen(file) - strlen("lib.so")), file + 3);
    if (find_plugin(runtime, text))
        return TN_OK;
    snprintf(text, sizeof text, "%s/%s", folder, file);
    tn_plugin *plugin;
    tn_error cause;
    tn_status status = open_plugin(runtime, text, &plugin, &cause);
    if (status == TN_NOT_FOUND)
        tn_log(runtime, TN_LOG_INFO, "skipped %s: %s", text, cause.message);
    if (status == TN_OK || status == TN_NOT_FOUND)
        return TN_OK;
    if (error)
        *error = cause;
    return refuse(text, status, error);
}

tn_status tn_load_folder(tn_runtime *runtime, const char *folder, tn_error *error)
{
    struct dirent **files;
    int count = scandir(folder, &files, is_library, versionsort);
    if (count < 0 && errno == ENOENT)
        return TN_OK;
    if (count < 0) {
        tn_status failure = tn_error_errno(error, TN_PLUGIN_ERROR);
        tn_error_prefix(error, "cannot list the plugins in %s: ", folder);
        return failure;
    }
    tn_status status = TN_OK;
    for (int i = 0; i < count; i++) {
        if (status == TN_OK)
            status = load_folder_entry(runtime, folder, files[i]->d_name, error);
        free(files[i]);
    }
    free((void *)files);
    return status;
}

typedef struct configuration {
    const tn_option *const *options;
    int32_t count;
} configuration;

static tn_status call_configure(tn_registrar *registrar)
{
    const configuration *given = registrar->data;
    registrar->data = registrar->plugin->data;
    return registrar->plugin->def.configure(registrar, given->options, given->count);
}

tn_status tn_load_options(tn_plugin *plugin, const tn_option *const *options, int32_t count,
                          tn_error *error)
{
    if (!plugin->def.configure)
        return tn_error_set(error, TN_PLUGIN_ERROR, "the plugin '%s' takes no options",
                            plugin->info.name);
    void *data = &(configuration){options, count};
    tn_status status = tn_register(plugin, call_configure, &data, error);
    if (status != TN_OK)
        tn_error_prefix(error, "cannot configure the plugin '%s': ", plugin->info.name);
    return status;
}

tn_status tn_load_owner(tn_runtime *runtime, const char *path, tn_plugin **out_plugin,
                        tn_error *error)
{
    /* A pipe has no real path. */
    plugin_file file = {0};
    if (!realpath(path, file.path))
        snprintf(file.path, sizeof file.path, "%s", path);
    *out_plugin = find_plugin(runtime, file.path);
    if (*out_plugin)
        return TN_OK;
    tn_plugin_def def = {
        .abi_major = TN_ABI_MAJOR, .abi_minor = TN_ABI_MINOR, .name = basename(file.path)};
    return add_plugin(runtime, &file, &def, out_plugin, error);
}

typedef struct request {
    tn_runtime *runtime;
    const char *plugin;
    bool configures;
    const tn_option *const *options;
    int32_t count;
} request;

static tn_status load_requested(void *data, tn_error *error)
{
    const request *asked = data;
    tn_plugin *plugin;
    if (tn_plugin_is_path(asked->plugin))
        TN_TRY(tn_load_file(asked->runtime, asked->plugin, &plugin, error));
    else
        TN_TRY(tn_load_named(asked->runtime, asked->plugin, &plugin, error));
    return asked->configures ? tn_load_options(plugin, asked->options, asked->count, error) : TN_OK;
}

tn_status tn_runtime_load(tn_runtime *runtime, const char *plugin, tn_error *error)
{
    request asked = {.runtime = runtime, .plugin = plugin};
    return tn_registry_transact(&runtime->registry, load_requested, &asked, error);
}

tn_status tn_runtime_configure(tn_runtime *runtime, const char *plugin,
                               const tn_option *const *options, int32_t count, tn_error *error)
{
    request asked = {runtime, plugin, true, options, count};
    return tn_registry_transact(&runtime->registry, load_requested, &asked, error);
}
