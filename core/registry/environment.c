/* What a runtime takes from the machine and from TENON_* variables. */
#include "registry/runtime.h"
#include "support/error.h"
#include "support/quota.h"
#include "support/scanner.h"
#include "support/workers.h"

#include <dlfcn.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* An empty variable counts as unset. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] != '\0' ? value : NULL;
}

/* Leaves `*index` alone if the variable is unset. */
static tn_status read_choice(const char *name, const char *const *choices, int32_t count,
                             int32_t *index, tn_error *error)
{
    const char *value = variable(name);
    if (!value)
        return TN_OK;
    for (*index = 0; *index < count; ++*index)
        if (strcasecmp(value, choices[*index]) == 0)
            return TN_OK;
    tn_error_write(error, TN_INVALID, "%s is '%.64s', but must be one of:", name, value);
    for (int32_t i = 0; i < count; i++)
        tn_error_append(error, " %s", choices[i]);
    return TN_INVALID;
}

static int32_t widest_isa(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return TN_ISA_GENERIC;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return TN_ISA_AVX512;
    return TN_ISA_AVX2;
#else
    return TN_ISA_GENERIC;
#endif
}

/* OMP_NUM_THREADS is how launchers tell every library to share the CPUs. It may be a list, whose
 * first number is for the outermost loops. A bad value is for OpenMP to complain of. */
static int32_t default_threads(void)
{
    cpu_set_t cpus;
    int32_t threads = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
    const char *value = variable("OMP_NUM_THREADS");
    long asked = value ? strtol(value, NULL, 10) : 0;
    if (asked > 0 && asked < threads)
        threads = (int32_t)asked;
    int32_t quota = tn_cpu_quota("");
    return quota < threads ? quota : threads;
}

static tn_status read_threads(int32_t *threads, tn_error *error)
{
    const char *value = variable("TENON_NUM_THREADS");
    if (!value) {
        *threads = default_threads();
        return TN_OK;
    }
    tn_scanner scanner = {value, value, NULL};
    tn_arg count;
    if (tn_scan_number(&scanner, &count) != TN_OK || tn_scan_end(&scanner) != TN_OK ||
        count.kind != TN_ARG_INT || count.i < 1 || count.i > TN_MAX_THREADS)
        return tn_error_set(error, TN_INVALID,
                            "TENON_NUM_THREADS is '%.64s', but must be from 1 to %d", value,
                            TN_MAX_THREADS);
    *threads = (int32_t)count.i;
    return TN_OK;
}

/* Folders are kept absolute, as the process may change its own. */
static tn_status add_folder(tn_runtime *runtime, const char *text, size_t length,
                            const char *suffix, tn_error *error)
{
    char given[PATH_MAX];
    char absolute[PATH_MAX];
    snprintf(given, sizeof given, "%.*s%s", (int)length, text, suffix);
    const char *folder =
        tn_arena_string(&runtime->arena, realpath(given, absolute) ? absolute : given);
    runtime->folders = (const char **)tn_arena_grow(&runtime->arena, (void *)runtime->folders,
                                                    runtime->folder_count, sizeof folder);
    if (!folder || !runtime->folders)
        return tn_error_memory(error);
    runtime->folders[runtime->folder_count++] = folder;
    return TN_OK;
}

static tn_status read_folders(tn_runtime *runtime, tn_error *error)
{
    const char *path = variable("TENON_PLUGIN_PATH");
    if (!path || (runtime->options.flags & TN_RUNTIME_NO_ENVIRONMENT))
        path = "";
    for (path += strspn(path, ":"); *path; path += strspn(path, ":")) {
        size_t length = strcspn(path, ":");
        TN_TRY(add_folder(runtime, path, length, "", error));
        path += length;
    }

    static const char anchor;
    Dl_info library;
    dladdr(&anchor, &library);
    size_t length = (size_t)(basename(library.dli_fname) - library.dli_fname);
    return add_folder(runtime, library.dli_fname, length, TN_PLUGIN_FOLDER, error);
}

tn_status tn_environment_read(tn_runtime *runtime, tn_error *error)
{
    static const char *const isas[] = {"generic", "avx2", "avx512"};
    int32_t widest = widest_isa();
    int32_t allowed = widest;
    TN_TRY(read_choice("TENON_ISA", isas, 3, &allowed, error));
    runtime->isa = allowed < widest ? allowed : widest;

    static const char *const levels[] = {"off", "error", "warning", "info", "debug"};
    runtime->log_level = TN_LOG_WARNING;
    TN_TRY(read_choice("TENON_LOG", levels, 5, &runtime->log_level, error));
    TN_TRY(read_threads(&runtime->threads, error));
    TN_TRY(read_folders(runtime, error));

    if (!runtime->options.config && !(runtime->options.flags & TN_RUNTIME_NO_ENVIRONMENT))
        runtime->options.config = variable("TENON_CONFIG");
    return TN_OK;
}
