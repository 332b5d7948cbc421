/* Schemas: one that is refused leaves no op behind, and one that is accepted can be called. */
#include "fuzz.h"
#include "loader/registrar.h"
#include "registry/runtime.h"

#include <stdlib.h>

static tn_status do_nothing(tn_call *call)
{
    (void)call;
    return TN_OK;
}

static tn_status add_op(tn_registrar *registrar)
{
    return TN_ADD_OP(registrar, .schema = registrar->data);
}

/* Infermeta lets a schema leave its results open. */
static tn_status add_inferring_op(tn_registrar *registrar)
{
    return TN_ADD_OP(registrar, .schema = registrar->data, .infer = do_nothing);
}

static tn_status add_kernel(tn_registrar *registrar)
{
    return TN_ADD_KERNEL(registrar, .op = registrar->data, .run = do_nothing);
}

static void try_schema(tn_register_fn add, char *schema)
{
    tn_runtime *runtime = empty_runtime();
    bool is_accepted = succeeds(runtime->host->extend(&runtime->self, add, schema, &error));
    const tn_op **ops = tn_runtime_ops(runtime);
    require(is_accepted == (ops[0] != NULL), "there is an op just if its schema was accepted");
    if (is_accepted) {
        void *name = (void *)ops[0]->name;
        require(runtime->host->extend(&runtime->self, add_kernel, name, &error) == TN_OK,
                "an op takes a kernel");
        exercise_op(runtime, ops[0]);
    }
    tn_free((void *)ops);
    tn_runtime_release(runtime);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *schema = text_of(bytes, length);
    try_schema(add_op, schema);
    try_schema(add_inferring_op, schema);
    free(schema);
    return 0;
}
