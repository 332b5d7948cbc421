/* Starting a runtime. */
#include "host/tables.h"
#include "ir/passes.h"
#include "loader/loader.h"
#include "loader/registrar.h"
#include "registry/runtime.h"
#include "support/error.h"
#include "support/sized.h"
#include "support/workers.h"

#include <stdlib.h>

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
    runtime->host = &tn_host_table;
    runtime->ir = &tn_ir_functions;
    runtime->load = tn_runtime_load;
    runtime->self.runtime = runtime;
    runtime->self.info = (tn_plugin_info){.name = "tenon", .path = "built in"};

    tn_status status = start(runtime, options, error);
    if (status == TN_OK)
        *out_runtime = runtime;
    else
        tn_runtime_release(runtime);
    return status;
}
