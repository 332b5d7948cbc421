/* The runtime object. */
#ifndef TENON_REGISTRY_RUNTIME_H
#define TENON_REGISTRY_RUNTIME_H

#include "registry/registry.h"

struct tn_runtime {
    atomic_long references;
    tn_registry registry;
    tn_plugin self; /**< Owns the passes that the core registers. */
    tn_runtime_options options;
    tn_arena arena;
    const char **folders; /**< Where plugins are sought: TENON_PLUGIN_PATH, then the bundled. */
    size_t folder_count;
    int32_t isa;
    int32_t threads; /**< A context's default. */
    int32_t log_level;
    struct tn_workers *workers;

    /* The only ways from a lower layer of the core into a higher one. */
    const tn_host *host; /**< What plugins are handed. */
    const tn_ir *ir;     /**< What passes are handed. */
    /** tn_runtime_load, for a lookup that needs a module. */
    tn_status (*load)(tn_runtime *runtime, const char *plugin, tn_error *error);
};

/** Appends "; did you mean 'x'?" if an entry of that kind has a name close to `name`. */
void tn_runtime_suggest(tn_runtime *runtime, tn_entry_kind kind, const char *name, tn_error *error);

/** Fails with TN_NOT_FOUND for a `what` called `name`, and suggests a similar one. */
tn_status tn_runtime_unknown(tn_runtime *runtime, tn_entry_kind kind, const char *what,
                             const char *name, tn_error *error);

/** Sets the ISA, threads, log level and plugin folders from the machine and the environment. */
TN_NODISCARD tn_status tn_environment_read(tn_runtime *runtime, tn_error *error);

TN_PRINTF(3, 4) void tn_log(tn_runtime *runtime, int32_t level, const char *format, ...);

#endif
