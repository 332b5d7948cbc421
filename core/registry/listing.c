/* What hosts see of the registry. */
#include "registry/runtime.h"
#include "support/error.h"

#include <stdlib.h>
#include <tenon/sample.h>

/* The public part, at `offset`, of each entry that no newer one hides, from the oldest. */
static const void **list(tn_runtime *runtime, tn_entry_kind kind, size_t offset)
{
    const tn_entry *newest = tn_registry_newest(&runtime->registry, kind);
    size_t room = 0;
    for (const tn_entry *entry = newest; entry; entry = entry->older)
        room++;
    const void **items = (const void **)calloc(room + 1, sizeof *items);
    if (!items)
        return NULL;

    size_t first = room;
    for (const tn_entry *entry = newest; entry; entry = tn_entry_next_older(entry))
        if (tn_registry_find(&runtime->registry, kind, entry->name) == entry)
            items[--first] = (const char *)entry + offset;
    memmove((void *)items, (const void *)(items + first), (room + 1 - first) * sizeof *items);
    return items;
}

const tn_plugin_info **tn_runtime_plugins(tn_runtime *runtime)
{
    return (const tn_plugin_info **)list(runtime, TN_ENTRY_PLUGIN, offsetof(tn_plugin, info));
}

const tn_topic **tn_runtime_dialects(tn_runtime *runtime)
{
    return (const tn_topic **)list(runtime, TN_ENTRY_DIALECT, offsetof(tn_topic_entry, topic));
}

const tn_topic **tn_runtime_passes(tn_runtime *runtime)
{
    return (const tn_topic **)list(runtime, TN_ENTRY_PASS, offsetof(tn_topic_entry, topic));
}

const tn_op **tn_runtime_ops(tn_runtime *runtime)
{
    const tn_op **ops = (const tn_op **)list(runtime, TN_ENTRY_OP, offsetof(tn_op_entry, op));
    for (const tn_op **from = ops, **to = ops; from && (*to = *from); from++)
        to += !((*from)->flags & TN_OP_OBSOLETE);
    return ops;
}

const void *tn_interface_find(const tn_op *op, const char *name, uint32_t version, bool own_only)
{
    const tn_entry *entry =
        tn_registry_find(&tn_op_runtime(op)->registry, TN_ENTRY_INTERFACE, op->name);
    for (; entry; entry = tn_entry_next_namesake(entry)) {
        const tn_interface_entry *interface = (const tn_interface_entry *)entry;
        if (interface->op == op && interface->def.version == version &&
            strcmp(interface->def.name, name) == 0 &&
            (!own_only || entry->owner == tn_op_entry_of(op)->entry.owner))
            return interface->def.table;
    }
    return NULL;
}

uint64_t tn_runtime_generation(const tn_runtime *runtime)
{
    return runtime->registry.generation;
}

int32_t tn_runtime_threads(const tn_runtime *runtime)
{
    return runtime->threads;
}

const tn_op *tn_runtime_find_op(tn_runtime *runtime, const char *name)
{
    const tn_entry *entry = tn_registry_find(&runtime->registry, TN_ENTRY_OP, name);
    return entry ? &((const tn_op_entry *)entry)->op : NULL;
}

void tn_runtime_suggest(tn_runtime *runtime, tn_entry_kind kind, const char *name, tn_error *error)
{
    const void **entries = list(runtime, kind, 0);
    size_t count = 0;
    for (; entries && entries[count]; count++)
        entries[count] = ((const tn_entry *)entries[count])->name;
    tn_error_suggest(error, name, (const char *const *)entries, count);
    free((void *)entries);
}

tn_status tn_runtime_unknown(tn_runtime *runtime, tn_entry_kind kind, const char *what,
                             const char *name, tn_error *error)
{
    tn_error_write(error, TN_NOT_FOUND, "there is no %s '%.200s'", what, name);
    tn_runtime_suggest(runtime, kind, name, error);
    return TN_NOT_FOUND;
}

tn_status tn_runtime_get_op(tn_runtime *runtime, const char *name, const tn_op **out_op,
                            tn_error *error)
{
    *out_op = tn_runtime_find_op(runtime, name);
    return *out_op ? TN_OK : tn_runtime_unknown(runtime, TN_ENTRY_OP, "op", name, error);
}

tn_status tn_op_find_param(const tn_op *op, const char *name, int32_t *out_index, tn_error *error)
{
    const char *names[TN_MAX_PARAMS];
    for (*out_index = 0; *out_index < op->param_count; ++*out_index) {
        names[*out_index] = op->params[*out_index]->name;
        if (strcmp(names[*out_index], name) == 0)
            return TN_OK;
    }
    tn_error_write(error, TN_TYPE_ERROR, "there is no parameter '%.200s'", name);
    tn_error_suggest(error, name, names, (size_t)op->param_count);
    tn_error_in_op(error, op);
    return TN_TYPE_ERROR;
}

tn_status tn_op_sample(const tn_op *op, tn_sample *sample)
{
    const tn_op_def *def = &tn_op_entry_of(op)->def;
    sample->data = def->data;
    return def->sample ? def->sample(sample) : TN_OK;
}
