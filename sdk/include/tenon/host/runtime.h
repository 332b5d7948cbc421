/* Creating a runtime and loading plugins into it. Threads: all of it may be called at once. */
#ifndef TENON_HOST_RUNTIME_H
#define TENON_HOST_RUNTIME_H

#include <tenon/types.h>

struct tn_option;

enum {
    TN_RUNTIME_NO_BUNDLED = 1U << 0U,     /**< Load a bundled plugin only when it is named. */
    TN_RUNTIME_NO_ENVIRONMENT = 1U << 1U, /**< Ignore TENON_PLUGIN_PATH and TENON_CONFIG. */
};

typedef struct tn_runtime_options {
    uint32_t size;
    uint32_t flags;
    const char *config; /**< A config file to load in place of the one in TENON_CONFIG. */
    /** Gets every line of the log. Without it, the lines that TENON_LOG allows go to stderr. */
    void (*log)(void *data, int32_t level, const char *message);
    void *log_data;
} tn_runtime_options;

/** The release, such as "1.0.0". */
TN_API const char *tn_version(void);

/** Frees text or an array that Tenon returned. */
TN_API void tn_free(void *memory);

/** Creates a runtime and loads the bundled plugins, those in the folders of TENON_PLUGIN_PATH, and
 * the config file. `options` may be NULL. */
TN_API TN_NODISCARD tn_status tn_runtime_create(const tn_runtime_options *options,
                                                tn_runtime **out_runtime, tn_error *error);
TN_API tn_runtime *tn_runtime_retain(tn_runtime *runtime);
TN_API void tn_runtime_release(tn_runtime *runtime);

/** Loads a plugin and those it needs, all or nothing. One that is loaded already is left as it is.
 *
 * `plugin` is a path if it has a slash or ends in ".so". Otherwise it is a name, and libNAME.so is
 * sought in TENON_PLUGIN_PATH and the installation. Fails with TN_PLUGIN_ERROR. */
TN_API TN_NODISCARD tn_status tn_runtime_load(tn_runtime *runtime, const char *plugin,
                                              tn_error *error);

/** Loads a plugin as tn_runtime_load does, and gives it `count` options as a config file would.
 * tn_option is in <tenon/plugin.h>. */
TN_API TN_NODISCARD tn_status tn_runtime_configure(tn_runtime *runtime, const char *plugin,
                                                   const struct tn_option *const *options,
                                                   int32_t count, tn_error *error);

/** Loads the plugins and externs of a config file, all or nothing. */
TN_API TN_NODISCARD tn_status tn_runtime_load_config(tn_runtime *runtime, const char *path,
                                                     tn_error *error);

/** The threads of a context that does not choose. Since ABI 1.1. */
TN_API int32_t tn_runtime_threads(const tn_runtime *runtime);

/** Reads a device such as "cpu" or "cuda:1". It does not load or open the device. */
TN_API TN_NODISCARD tn_status tn_device_parse(tn_runtime *runtime, const char *text,
                                              tn_device *out_device, tn_error *error);

/** The name of a type of device, or NULL if no plugin offers it. */
TN_API const char *tn_device_name(tn_runtime *runtime, int32_t type);

#endif
