#include "registry/runtime.h"

#include "support/error.h"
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
