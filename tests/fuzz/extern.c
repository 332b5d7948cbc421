/* Externs. The input is a schema, a call rule and a prototype, on a line each.
 *
 * No symbol is looked up: whatever the prototype names, the function is `return_zero`. */
#include "extern/prototype.h"
#include "fuzz.h"
#include "loader/registrar.h"
#include "registry/runtime.h"

#include <stdlib.h>
#include <tenon/extern.h>

typedef struct request {
    const char *schema;
    const char *rule;
    tn_prototype prototype;
} request;

/* It reads no argument, and the caller clears them away, so it can stand for any function. */
static int64_t return_zero(void)
{
    return 0;
}

static tn_status add_extern(tn_registrar *registrar)
{
    const request *asked = registrar->data;
    TN_ADD_OP(registrar, .schema = asked->schema);
    return tn_add_extern(registrar, &(tn_extern_def){.size = sizeof(tn_extern_def),
                                                     .type_count = asked->prototype.type_count,
                                                     .types = asked->prototype.types,
                                                     .function = (void (*)(void))return_zero,
                                                     .symbol = asked->prototype.symbol,
                                                     .prototype = asked->prototype.text,
                                                     .op = "f.op",
                                                     .call = asked->rule});
}

static void require_same_types(const tn_prototype *prototype, tn_arena *arena)
{
    tn_prototype again;
    size_t bytes = (size_t)prototype->type_count * sizeof(tn_ctype);
    require(tn_prototype_parse(prototype->text, arena, &again, &error) == TN_OK &&
                again.type_count == prototype->type_count &&
                memcmp(again.types, prototype->types, bytes) == 0,
            "a prototype's plain text has the same types");
}

static void try_extern(request *asked)
{
    tn_runtime *runtime = empty_runtime();
    if (succeeds(runtime->host->extend(&runtime->self, add_extern, asked, &error)))
        exercise_op(runtime, tn_runtime_find_op(runtime, "f.op"));
    tn_runtime_release(runtime);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *text = text_of(bytes, length);
    char *rest = text;
    request asked = {.schema = strsep(&rest, "\n")};
    asked.rule = strsep(&rest, "\n");
    tn_arena arena = {0};
    if (rest && succeeds(tn_prototype_parse(rest, &arena, &asked.prototype, &error))) {
        require_same_types(&asked.prototype, &arena);
        try_extern(&asked);
    }
    tn_arena_free(&arena);
    free(text);
    return 0;
}
