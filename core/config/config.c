/* Loading a config file: its version, its plugins and their options. */
#include "config/externs.h"
#include "loader/loader.h"
#include "registry/runtime.h"

enum { NEWEST_VERSION = 1 };

typedef struct loading {
    tn_runtime *runtime;
    tn_document *document;
} loading;

static tn_status read_option(tn_document *document, const tn_yaml *key, const tn_yaml *value,
                             const tn_option **out_option)
{
    bool is_list = value->kind == TN_YAML_LIST || value->kind == TN_YAML_NULL;
    size_t count = is_list ? value->count : 1;
    tn_option *option = TN_ARENA_NEW(&document->arena, tn_option, 1);
    const char **values = TN_ARENA_NEW(&document->arena, const char *, count);
    if (!option || !values)
        return tn_error_memory(document->error);
    for (size_t i = 0; i < count; i++) {
        const tn_yaml *item = is_list ? value->items[i] : value;
        TN_TRY(tn_document_expect(document, item, TN_YAML_TEXT, "an option's value"));
        values[i] = item->text;
    }
    *option = (tn_option){.size = sizeof *option,
                          .count = (int32_t)count,
                          .key = key->text,
                          .values = values,
                          .folder = document->folder,
                          .line = key->line};
    *out_option = option;
    return TN_OK;
}

static tn_status configure(tn_document *document, tn_plugin *plugin, const tn_yaml *map)
{
    TN_TRY(tn_document_expect(document, map, TN_YAML_MAP, "options"));
    if (map->count == 0)
        return TN_OK;
    const tn_option **options = TN_ARENA_NEW(&document->arena, const tn_option *, map->count);
    if (!options)
        return tn_error_memory(document->error);
    for (size_t i = 0; i < map->count; i++)
        TN_TRY(read_option(document, map->items[2 * i], map->items[2 * i + 1], &options[i]));
    return tn_document_at(document, map->line,
                          tn_load_options(plugin, options, (int32_t)map->count, document->error));
}

static tn_status load_plugin(const loading *load, const tn_yaml *name, tn_plugin **out_plugin)
{
    tn_document *document = load->document;
    TN_TRY(tn_document_expect(document, name, TN_YAML_TEXT, "a plugin's name or path"));
    if (!tn_plugin_is_path(name->text))
        return tn_document_at(
            document, name->line,
            tn_load_named(load->runtime, name->text, out_plugin, document->error));
    const char *path = tn_document_resolve(document, name->text);
    if (!path)
        return tn_error_memory(document->error);
    return tn_document_at(document, name->line,
                          tn_load_file(load->runtime, path, out_plugin, document->error));
}

static tn_status add_plugin(const loading *load, const tn_yaml *entry)
{
    tn_plugin *plugin;
    if (entry->kind != TN_YAML_MAP)
        return load_plugin(load, entry, &plugin);

    enum { NAME, OPTIONS, KEY_COUNT };
    static const char *const keys[KEY_COUNT] = {"name", "options"};
    const tn_yaml *fields[KEY_COUNT];
    TN_TRY(tn_document_fields(load->document, entry, keys, KEY_COUNT, fields));
    if (!fields[NAME])
        return tn_document_fail(load->document, entry->line, "this plugin has no 'name'");
    TN_TRY(load_plugin(load, fields[NAME], &plugin));
    return fields[OPTIONS] ? configure(load->document, plugin, fields[OPTIONS]) : TN_OK;
}

/* This comes before the keys are checked, since a newer version may have others. */
static tn_status check_version(const tn_document *document)
{
    const tn_yaml *root = document->root;
    for (size_t i = 0; i < root->count; i++) {
        if (strcmp(root->items[2 * i]->text, "version") != 0)
            continue;
        const tn_yaml *value = root->items[2 * i + 1];
        int32_t version;
        TN_TRY(tn_document_integer(document, value, "version", &version));
        if (version < 1 || version > NEWEST_VERSION)
            return tn_document_fail(document, value->line,
                                    "this file is of version %d, and Tenon %s reads version %d",
                                    version, tn_version(), NEWEST_VERSION);
    }
    return TN_OK;
}

static tn_status apply(void *data, tn_error *error)
{
    const loading *load = data;
    tn_document *document = load->document;
    document->error = error;
    TN_TRY(tn_document_expect(document, document->root, TN_YAML_MAP, "a config file"));
    TN_TRY(check_version(document));

    enum { VERSION, PLUGINS, EXTERNS, KEY_COUNT };
    static const char *const keys[KEY_COUNT] = {"version", "plugins", "externs"};
    const tn_yaml *fields[KEY_COUNT];
    TN_TRY(tn_document_fields(document, document->root, keys, KEY_COUNT, fields));
    if (fields[PLUGINS]) {
        TN_TRY(tn_document_expect(document, fields[PLUGINS], TN_YAML_LIST, "plugins"));
        for (size_t i = 0; i < fields[PLUGINS]->count; i++)
            TN_TRY(add_plugin(load, fields[PLUGINS]->items[i]));
    }
    return fields[EXTERNS] ? tn_config_add_externs(load->runtime, document, fields[EXTERNS])
                           : TN_OK;
}

tn_status tn_runtime_load_config(tn_runtime *runtime, const char *path, tn_error *error)
{
    tn_document document = {.path = path, .error = error};
    tn_status status = tn_document_read(&document);
    if (status == TN_OK)
        status =
            tn_registry_transact(&runtime->registry, apply, &(loading){runtime, &document}, error);
    tn_arena_free(&document.arena);

    if (status != TN_OK && status != TN_OUT_OF_MEMORY && status != TN_IO_ERROR)
        status = TN_PLUGIN_ERROR;
    if (status != TN_OK && error)
        error->code = status;
    return status;
}
