/* What a fuzzer's input may cost and reach.
 *
 * The core opens every library through tn_library_open, and the linker sends those calls here. An
 * input can then choose among a few files of this build, and never supplies a path to dlopen. */
#include "support/error.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the tools' own names. */
tn_status __real_tn_library_open(const char *file, void **out_library, tn_error *error);
tn_status __wrap_tn_library_open(const char *file, void **out_library, tn_error *error);
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);

tn_status __wrap_tn_library_open(const char *file, void **out_library, tn_error *error)
{
    static const char *const allowed[] = {
        BUILD_FOLDER "/plugins/libbase.so",           BUILD_FOLDER "/plugins/libcholesky.so",
        BUILD_FOLDER "/tests/c/libconfig_options.so", BUILD_FOLDER "/tests/c/libexterns.so",
        BUILD_FOLDER "/tests/c/libtext_ops.so",       BUILD_FOLDER "/plugins/libflow.so",
    };
    for (size_t i = 0; i < sizeof allowed / sizeof *allowed; i++)
        if (strcmp(basename(file), basename(allowed[i])) == 0)
            return __real_tn_library_open(allowed[i], out_library, error);
    *out_library = NULL;
    return tn_error_set(error, TN_PLUGIN_ERROR, "a fuzz target opens only its own fixtures");
}

/* A large constant is within the limits, but slow. Here its allocation fails. */
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

const char *__ubsan_default_options(void)
{
    return "halt_on_error=1:print_stacktrace=1";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
