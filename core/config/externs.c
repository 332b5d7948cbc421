#include "config/externs.h"

#include "extern/prototype.h"
#include "loader/loader.h"
#include "loader/registrar.h"

#include <dlfcn.h>
#include <link.h>
#include <tenon/extern.h>

/* The first four are required, and the last three belong with an `op` that is a schema. */
enum {
    OP,
    LIBRARY,
    PROTOTYPE,
    CALL,
    HEADER,
    DTYPE,
    NAME,
    PRIORITY,
    SCHEMA,
    DOC,
    GRAD,
    EFFECTS,
    KEY_COUNT
};
static const char *const keys[KEY_COUNT] = {
    [OP] = "op",         [LIBRARY] = "library", [PROTOTYPE] = "prototype", [CALL] = "call",
    [HEADER] = "header", [DTYPE] = "dtype",     [NAME] = "name",           [PRIORITY] = "priority",
    [SCHEMA] = "schema", [DOC] = "doc",         [GRAD] = "grad",           [EFFECTS] = "effects",
};

typedef struct entry {
    tn_document *document;
    tn_registrar *registrar;
    const tn_yaml *fields[KEY_COUNT];
} entry;

#define FAIL_AT(from, key, ...)                                                                    \
    tn_document_fail((from)->document, (from)->fields[key]->line, __VA_ARGS__)

static tn_status at(const entry *from, int key, tn_status status)
{
    return tn_document_at(from->document, from->fields[key]->line, status);
}

static const char *text_of(const entry *from, int key)
{
    return from->fields[key] ? from->fields[key]->text : NULL;
}

static tn_status read_fields(entry *from, const tn_yaml *map)
{
    TN_TRY(tn_document_expect(from->document, map, TN_YAML_MAP, "an extern"));
    TN_TRY(tn_document_fields(from->document, map, keys, KEY_COUNT, from->fields));
    for (int key = 0; key < KEY_COUNT; key++) {
        if (from->fields[key])
            TN_TRY(tn_document_expect(from->document, from->fields[key], TN_YAML_TEXT, keys[key]));
        else if (key <= CALL)
            return tn_document_fail(from->document, map->line, "this extern has no '%s'",
                                    keys[key]);
    }
    return TN_OK;
}

/* Defines the op if `op` is a schema, and gives its name. */
static tn_status define_op(const entry *from, const char **out_name)
{
    const char *schema = text_of(from, OP);
    schema += strspn(schema, " \t\r\n");
    if (!strchr(schema, '(')) {
        const tn_op *op;
        TN_TRY(at(from, OP,
                  tn_runtime_get_op(from->registrar->runtime, schema, &op, from->document->error)));
        for (int key = DOC; key < KEY_COUNT; key++)
            if (from->fields[key])
                return FAIL_AT(from, key, "'%s' belongs with the op's schema", keys[key]);
        *out_name = schema;
        return TN_OK;
    }

    bool has_effects = false;
    if (from->fields[EFFECTS])
        TN_TRY(tn_document_boolean(from->document, from->fields[EFFECTS], "effects", &has_effects));
    TN_TRY(at(from, OP,
              TN_ADD_OP(from->registrar, .flags = TN_OP_WHOLE | (has_effects ? TN_OP_EFFECTS : 0),
                        .schema = schema, .doc = text_of(from, DOC), .grad = text_of(from, GRAD))));
    *out_name = tn_arena_text(&from->document->arena, schema, strcspn(schema, "( \t\r\n"));
    return *out_name ? TN_OK : tn_error_memory(from->document->error);
}

static bool is_variable(void *address)
{
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    return dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT;
}

static tn_status find_function(const entry *from, tn_extern_def *def)
{
    tn_error *error = from->document->error;
    const char *name = text_of(from, LIBRARY);
    if (name[0] == '\0') /* dlopen would give the program itself. */
        return FAIL_AT(from, LIBRARY, "library is empty");
    const char *file = strchr(name, '/') ? tn_document_resolve(from->document, name) : name;
    if (!file)
        return tn_error_memory(error);
    void *library;
    tn_status status = tn_library_open(file, &library, error);
    if (status != TN_OK) {
        tn_error_prefix(error, "cannot load %s: ", name);
        return at(from, LIBRARY, status);
    }
    void *address = dlsym(library, def->symbol);
    if (!address || is_variable(address))
        return FAIL_AT(from, PROTOTYPE, "%s has no function called %s", name, def->symbol);
    memcpy((void *)&def->function, (const void *)&address, sizeof address);
    return TN_OK;
}

static tn_status read_settings(const entry *from, tn_extern_def *def)
{
    def->name = from->fields[NAME] ? text_of(from, NAME) : def->symbol;
    def->schema = text_of(from, SCHEMA);
    def->header = text_of(from, HEADER);
    if (def->header && (def->header[0] == '\0' || strpbrk(def->header, "<>\"\\\r\n")))
        return FAIL_AT(from, HEADER, "header must be a file's name alone, such as math.h");
    const char *dtype = text_of(from, DTYPE);
    def->dtype = dtype ? tn_dtype_find(dtype, strlen(dtype)) : TN_NO_DTYPE;
    if (dtype && def->dtype == TN_NO_DTYPE)
        return FAIL_AT(from, DTYPE, "'%.127s' is not a dtype, such as f32, c128 or i64", dtype);
    if (!from->fields[PRIORITY])
        return TN_OK;
    return tn_document_integer(from->document, from->fields[PRIORITY], "priority", &def->priority);
}

static tn_status add_entry(entry *from, const tn_yaml *map)
{
    TN_TRY(read_fields(from, map));
    tn_extern_def def = {.size = sizeof def, .call = text_of(from, CALL)};
    TN_TRY(define_op(from, &def.op));

    tn_prototype prototype;
    TN_TRY(at(from, PROTOTYPE,
              tn_prototype_parse(text_of(from, PROTOTYPE), &from->document->arena, &prototype,
                                 from->document->error)));
    def.type_count = prototype.type_count;
    def.types = prototype.types;
    def.symbol = prototype.symbol;
    def.prototype = prototype.text;
    TN_TRY(read_settings(from, &def));
    TN_TRY(find_function(from, &def));
    return at(from, CALL, tn_add_extern(from->registrar, &def));
}

typedef struct section {
    tn_document *document;
    const tn_yaml *list;
    bool is_read; /* Every entry was accepted. */
} section;

static tn_status add_entries(tn_registrar *registrar)
{
    section *externs = registrar->data;
    entry from = {.document = externs->document, .registrar = registrar};
    for (size_t i = 0; i < externs->list->count; i++)
        TN_TRY(tn_registrar_note(registrar, add_entry(&from, externs->list->items[i])));
    externs->is_read = true;
    return TN_OK;
}

tn_status tn_config_add_externs(tn_runtime *runtime, tn_document *document, const tn_yaml *list)
{
    TN_TRY(tn_document_expect(document, list, TN_YAML_LIST, "externs"));
    if (list->count == 0)
        return TN_OK;
    tn_plugin *owner;
    TN_TRY(tn_load_owner(runtime, document->path, &owner, document->error));
    section externs = {document, list, false};
    void *data = &externs;
    tn_status status = tn_register(owner, add_entries, &data, document->error);
    /* Gradients are checked last, when no one entry is to blame. */
    return externs.is_read ? tn_document_at(document, list->line, status) : status;
}
