/* Turning each kind of definition that a plugin gives into a checked entry. */
#include "loader/registrar.h"

#include "registry/devices.h"
#include "registry/kernels.h"
#include "registry/runtime.h"
#include "schema/schema.h"
#include "schema/scope.h"
#include "support/error.h"
#include "support/sized.h"

#include <stdio.h>

/* Fills in a new entry from a definition. */
typedef tn_status (*fill_fn)(tn_entry *entry, const void *def, tn_registrar *registrar,
                             tn_error *error);

static tn_status create(tn_registrar *registrar, tn_entry_kind kind, size_t size, fill_fn fill,
                        const void *def, tn_entry **out_entry, tn_error *error)
{
    tn_entry *entry = tn_entry_create(kind, size, registrar->plugin);
    if (!entry)
        return tn_error_memory(error);
    tn_status status = fill(entry, def, registrar, error);
    if (status == TN_OK)
        *out_entry = entry;
    else
        tn_entry_discard(entry);
    return status;
}

static tn_status add(tn_registrar *registrar, tn_entry_kind kind, size_t size, fill_fn fill,
                     const void *def)
{
    tn_error *error = tn_registrar_error(registrar);
    tn_entry *entry;
    tn_status status = create(registrar, kind, size, fill, def, &entry, error);
    if (status == TN_OK)
        status = tn_registry_add(&registrar->runtime->registry, entry, error);
    return tn_registrar_note(registrar, status);
}

/* Replaces `*text` with the entry's own copy of it, or of `fallback` if it is NULL. */
static tn_status own(tn_entry *entry, const char **text, const char *fallback, tn_error *error)
{
    if (!*text && !fallback)
        return TN_OK;
    *text = tn_arena_string(&entry->arena, *text ? *text : fallback);
    return *text ? TN_OK : tn_error_memory(error);
}

static tn_status own_name(tn_entry *entry, const char **name, const char *fallback,
                          const char *what, const char *also, tn_error *error)
{
    TN_TRY(own(entry, name, fallback, error));
    return tn_name_check(*name, what, also, error);
}

static tn_status taken(const tn_entry *other, const char *what, tn_error *error)
{
    return tn_error_set(error, TN_PLUGIN_ERROR, "the %s '%s' is already defined by '%s' (%s)", what,
                        other->name, other->owner->info.name, other->owner->info.path);
}

static tn_status fill_topic(tn_topic_entry *entry, const char *name, const char *doc,
                            const char *what, const char *also, tn_error *error)
{
    TN_TRY(own_name(&entry->entry, &name, NULL, what, also, error));
    TN_TRY(own(&entry->entry, &doc, "", error));
    entry->topic = (tn_topic){sizeof entry->topic, entry->pass.stage, name, doc};
    entry->entry.name = name;
    return TN_OK;
}

static tn_status fill_dialect(tn_entry *entry, const void *given, tn_registrar *registrar,
                              tn_error *error)
{
    (void)registrar;
    tn_dialect_def def;
    TN_TRY(tn_sized_copy(&def, sizeof def, given, "tn_dialect_def", error));
    return fill_topic((tn_topic_entry *)entry, def.name, def.doc, "dialect", "", error);
}

tn_status tn_add_dialect(tn_registrar *registrar, const tn_dialect_def *def)
{
    return add(registrar, TN_ENTRY_DIALECT, sizeof(tn_topic_entry), fill_dialect, def);
}

static tn_status fill_pass(tn_entry *entry, const void *given, tn_registrar *registrar,
                           tn_error *error)
{
    tn_pass_def *def = &((tn_topic_entry *)entry)->pass;
    TN_TRY(tn_sized_copy(def, sizeof *def, given, "tn_pass_def", error));
    TN_TRY(fill_topic((tn_topic_entry *)entry, def->name, def->doc, "pass", "-.", error));
    if (!def->run)
        return tn_error_set(error, TN_PLUGIN_ERROR, "the pass '%s' has no 'run'", entry->name);
    const tn_entry *other =
        tn_registry_find(&registrar->runtime->registry, TN_ENTRY_PASS, entry->name);
    return other ? taken(other, "pass", error) : TN_OK;
}

tn_status tn_add_pass(tn_registrar *registrar, const tn_pass_def *def)
{
    return add(registrar, TN_ENTRY_PASS, sizeof(tn_topic_entry), fill_pass, def);
}

static tn_status fill_op(tn_entry *entry, const void *given, tn_registrar *registrar,
                         tn_error *error)
{
    tn_op_entry *op = (tn_op_entry *)entry;
    TN_TRY(tn_sized_copy(&op->def, sizeof op->def, given, "tn_op_def", error));
    if (!op->def.schema)
        return tn_error_set(error, TN_PLUGIN_ERROR, "an op has no schema");
    TN_TRY(own(entry, &op->def.schema, NULL, error));
    TN_TRY(own(entry, &op->def.doc, "", error));
    TN_TRY(own(entry, &op->def.grad, NULL, error));
    const uint32_t declared = TN_OP_EFFECTS | TN_OP_CHECKS | TN_OP_CONSTANT | TN_OP_STACKS |
                              TN_OP_WHOLE | TN_OP_OBSOLETE | TN_OP_RETAINS;
    op->op = (tn_op){
        .size = sizeof op->op,
        .flags = (op->def.flags & declared) | (op->def.infer ? TN_OP_INFERS : 0) |
                 (op->def.view ? TN_OP_VIEW : 0),
        .schema = op->def.schema,
        .doc = op->def.doc,
        .plugin = registrar->plugin->info.name,
        .grad = op->def.grad,
    };
    TN_TRY(tn_schema_parse(&op->op, registrar->runtime, &entry->arena, error));
    entry->name = op->op.name;

    tn_registration *registration = (tn_registration *)registrar;
    op->callback = registration->callback;
    const tn_entry *other =
        tn_registry_find(&registrar->runtime->registry, TN_ENTRY_OP, entry->name);
    if (other && (other->owner != entry->owner ||
                  ((const tn_op_entry *)other)->callback == registration->callback))
        return taken(other, "op", error);
    registration->op_count++;
    return TN_OK;
}

tn_status tn_add_op(tn_registrar *registrar, const tn_op_def *def)
{
    return add(registrar, TN_ENTRY_OP, sizeof(tn_op_entry), fill_op, def);
}

static tn_status check_kernel(const tn_kernel_def *def, const tn_op *op, tn_error *error)
{
    if (!def->run)
        return tn_error_set(error, TN_PLUGIN_ERROR, "it has no 'run'");
    if (op->flags & TN_OP_VIEW)
        return tn_error_set(error, TN_PLUGIN_ERROR, "the op is a view, and takes no kernels");
    if (def->dtype != TN_NO_DTYPE && !tn_dtype_name(def->dtype))
        return tn_error_set(error, TN_PLUGIN_ERROR, "%#x is not a dtype", def->dtype);
    if (def->dtype != TN_NO_DTYPE && op->variable_count > 0 &&
        !tn_variable_allows(op->variables[0], def->dtype))
        return tn_error_set(error, TN_PLUGIN_ERROR, "it is for %s, which the schema's %s cannot be",
                            tn_dtype_name(def->dtype), op->variables[0]->name);
    return TN_OK;
}

/* Unnamed rivals are numbered, or else only one of them could be selected, and checked. */
static tn_status name_kernel(tn_kernel *kernel, const char *plugin, tn_error *error)
{
    tn_kernel_def named = kernel->def;
    char numbered[TN_MAX_NAME + 1];
    if (!named.name) {
        named.name = plugin;
        for (int number = 2; tn_kernel_has_namesake(kernel->op, &named); number++) {
            snprintf(numbered, sizeof numbered, "%.100s-%d", plugin, number);
            named.name = numbered;
        }
    }
    return own_name(&kernel->entry, &kernel->def.name, named.name, "kernel", "-.", error);
}

static tn_status fill_kernel(tn_entry *entry, const void *given, tn_registrar *registrar,
                             tn_error *error)
{
    tn_kernel *kernel = (tn_kernel *)entry;
    tn_kernel_def *def = &kernel->def;
    TN_TRY(tn_sized_copy(def, sizeof *def, given, "tn_kernel_def", error));
    if (!def->op)
        return tn_error_set(error, TN_PLUGIN_ERROR, "a kernel names no op");
    tn_status status = tn_runtime_get_op(registrar->runtime, def->op, &kernel->op, error);
    if (status == TN_OK)
        status = check_kernel(def, kernel->op, error);
    if (status != TN_OK) {
        tn_error_prefix(error, "a kernel for %s: ", def->op);
        return status;
    }

    const char *plugin = registrar->plugin->info.name;
    TN_TRY(own_name(entry, &def->device, "cpu", "device", "", error));
    TN_TRY(name_kernel(kernel, plugin, error));
    TN_TRY(own_name(entry, &def->lowers_to, "kernel.call", "lowered op", ".", error));
    TN_TRY(own(entry, &def->schema, NULL, error));
    def->op = kernel->op->name;
    entry->name = def->op;
    kernel->info = (tn_kernel_info){
        .size = sizeof kernel->info,
        .flags = def->flags,
        .name = def->name,
        .plugin = plugin,
        .device = def->device,
        .dtype = def->dtype,
        .priority = def->priority,
        .lowers_to = def->lowers_to,
    };
    return TN_OK;
}

tn_status tn_kernel_create(tn_registrar *registrar, const tn_kernel_def *def,
                           tn_kernel **out_kernel, tn_error *error)
{
    tn_entry *entry;
    TN_TRY(create(registrar, TN_ENTRY_KERNEL, sizeof(tn_kernel), fill_kernel, def, &entry, error));
    *out_kernel = (tn_kernel *)entry;
    return TN_OK;
}

static tn_status fill_native_kernel(tn_entry *entry, const void *given, tn_registrar *registrar,
                                    tn_error *error)
{
    TN_TRY(fill_kernel(entry, given, registrar, error));
    tn_status status = tn_scope_settle((tn_kernel *)entry, (tn_usage){0}, error);
    if (status != TN_OK)
        tn_error_prefix(error, "a kernel for %s: ", entry->name);
    return status;
}

tn_status tn_add_kernel(tn_registrar *registrar, const tn_kernel_def *def)
{
    return add(registrar, TN_ENTRY_KERNEL, sizeof(tn_kernel), fill_native_kernel, def);
}

static tn_status fill_interface(tn_entry *entry, const void *given, tn_registrar *registrar,
                                tn_error *error)
{
    tn_interface_entry *interface = (tn_interface_entry *)entry;
    tn_interface_def *def = &interface->def;
    TN_TRY(tn_sized_copy(def, sizeof *def, given, "tn_interface_def", error));
    TN_TRY(own_name(entry, &def->name, NULL, "table of an interface", "-.", error));
    if (!def->op || !def->table)
        return tn_error_set(error, TN_PLUGIN_ERROR, "the interface '%s' needs an op and a table",
                            def->name);
    tn_status status = tn_runtime_get_op(registrar->runtime, def->op, &interface->op, error);
    if (status != TN_OK) {
        tn_error_prefix(error, "the interface '%s': ", def->name);
        return status;
    }
    entry->name = def->op = interface->op->name;
    return TN_OK;
}

tn_status tn_add_interface(tn_registrar *registrar, const tn_interface_def *def)
{
    return add(registrar, TN_ENTRY_INTERFACE, sizeof(tn_interface_entry), fill_interface, def);
}

static tn_status fill_module(tn_entry *entry, const void *given, tn_registrar *registrar,
                             tn_error *error)
{
    tn_module_def *def = &((tn_module *)entry)->def;
    TN_TRY(tn_sized_copy(def, sizeof *def, given, "tn_module_def", error));
    if (!def->file)
        return tn_error_set(error, TN_PLUGIN_ERROR, "a module names no file");
    TN_TRY(own_name(entry, &def->device, "cpu", "device", "", error));
    if (def->device_type == 0)
        TN_TRY(own_name(entry, &def->dialect, NULL, "module's dialect", "", error));
    entry->name = def->device;

    int folder = def->file[0] == '/' ? 0 : (int)(basename(registrar->path) - registrar->path);
    size_t size = (size_t)folder + strlen(def->file) + 1;
    char *path = tn_arena_alloc(&entry->arena, size, 1);
    if (!path)
        return tn_error_memory(error);
    snprintf(path, size, "%.*s%s", folder, registrar->path, def->file);
    def->file = path;
    return TN_OK;
}

tn_status tn_add_module(tn_registrar *registrar, const tn_module_def *def)
{
    return add(registrar, TN_ENTRY_MODULE, sizeof(tn_module), fill_module, def);
}

static tn_status fill_device(tn_entry *entry, const void *given, tn_registrar *registrar,
                             tn_error *error)
{
    tn_device_def *def = &((tn_device_entry *)entry)->def;
    TN_TRY(tn_sized_copy(def, sizeof *def, given, "tn_device_def", error));
    TN_TRY(own_name(entry, &def->name, NULL, "device", "", error));
    entry->name = def->name;
    if (def->type <= TN_CPU || strcmp(def->name, "cpu") == 0)
        return tn_error_set(error, TN_PLUGIN_ERROR,
                            "the device '%s' needs a name and a type other than the CPU's",
                            def->name);
    if (!def->open || !def->allocate || !def->free || !def->copy || !def->synchronize)
        return tn_error_set(error, TN_PLUGIN_ERROR,
                            "the device '%s' needs open, allocate, free, copy and synchronize",
                            def->name);
    const tn_entry *other =
        tn_registry_find(&registrar->runtime->registry, TN_ENTRY_DEVICE, def->name);
    if (!other)
        other = (const tn_entry *)tn_device_find(registrar->runtime, def->type);
    return other ? taken(other, "device", error) : TN_OK;
}

tn_status tn_add_device(tn_registrar *registrar, const tn_device_def *def)
{
    return add(registrar, TN_ENTRY_DEVICE, sizeof(tn_device_entry), fill_device, def);
}
