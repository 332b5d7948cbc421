#include "registry/runtime.h"

#include "ir/passes.h"
#include "registry/loader.h"
#include "registry/registrar.h"
#include "support/error.h"
#include "support/sized.h"
#include "support/workers.h"
#include "tensor/blocks.h"

#include <stdio.h>
#include <stdlib.h>

const char *tn_version(void)
{
    return TN_VERSION;
}

void tn_free(void *memory)
{
    free(memory);
}

void tn_log(tn_runtime *runtime, int32_t level, const char *format, ...)
{
    if (!runtime->options.log && level > runtime->log_level)
        return;
    tn_error line;
    va_list arguments;
    va_start(arguments, format);
    tn_error_vset(&line, TN_OK, format, arguments);
    va_end(arguments);
    if (runtime->options.log)
        runtime->options.log(runtime->options.log_data, level, line.message);
    else
        fprintf(stderr, "tenon: %s\n", line.message);
}

static tn_status load_defaults(void *data, tn_error *error)
{
    tn_runtime *runtime = data;
    TN_TRY(tn_register(&runtime->self, tn_register_core_passes, &runtime->self.data, error));

    /* The bundled plugins go first, so that others' kernels win ties with theirs. */
    size_t bundled = runtime->folder_count - 1;
    if (!(runtime->options.flags & TN_RUNTIME_NO_BUNDLED))
        TN_TRY(tn_load_folder(runtime, runtime->folders[bundled], error));
    for (size_t i = 0; i < bundled; i++)
        TN_TRY(tn_load_folder(runtime, runtime->folders[i], error));
    return TN_OK;
}

static tn_status start(tn_runtime *runtime, const tn_runtime_options *options, tn_error *error)
{
    TN_TRY(tn_sized_copy(&runtime->options, sizeof runtime->options, options, "tn_runtime_options",
                         error));
    TN_TRY(tn_environment_read(runtime, error));
    runtime->workers = tn_workers_create();
    if (!runtime->workers)
        return tn_error_memory(error);
    TN_TRY(tn_registry_transact(&runtime->registry, load_defaults, runtime, error));
    const char *config = runtime->options.config;
    return config ? tn_runtime_load_config(runtime, config, error) : TN_OK;
}

tn_status tn_runtime_create(const tn_runtime_options *options, tn_runtime **out_runtime,
                            tn_error *error)
{
    *out_runtime = NULL;
    tn_runtime *runtime = calloc(1, sizeof *runtime);
    if (!runtime)
        return tn_error_memory(error);
    runtime->references = 1;
    runtime->self.runtime = runtime;
    runtime->self.info = (tn_plugin_info){.name = "tenon", .path = "built in"};

    tn_status status = start(runtime, options, error);
    if (status == TN_OK)
        *out_runtime = runtime;
    else
        tn_runtime_release(runtime);
    return status;
}

tn_runtime *tn_runtime_retain(tn_runtime *runtime)
{
    runtime->references++;
    return runtime;
}

void tn_runtime_release(tn_runtime *runtime)
{
    if (!runtime || --runtime->references > 0)
        return;
    tn_workers_free(runtime->workers);
    tn_registry_free(&runtime->registry);
    tn_arena_free(&runtime->arena);
    free(runtime);
    tn_blocks_trim();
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
