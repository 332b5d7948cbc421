/* What a runtime holds, and how additions to it are all or nothing.
 *
 * Everything registered is an entry. An entry is staged when it is added, and only the thread that
 * added it sees it; it goes live when that thread's outermost transaction commits. No entry is
 * freed before the runtime is, so a pointer to one never dangles. */
#ifndef TENON_REGISTRY_REGISTRY_H
#define TENON_REGISTRY_REGISTRY_H

#include "support/arena.h"
#include "support/map.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>
#include <tenon/device.h>
#include <tenon/host.h>
#include <tenon/interface.h>

typedef enum tn_entry_kind {
    TN_ENTRY_PLUGIN,
    TN_ENTRY_DIALECT,
    TN_ENTRY_OP,
    TN_ENTRY_KERNEL,    /**< Named after its op. */
    TN_ENTRY_MODULE,    /**< Named after its device. */
    TN_ENTRY_INTERFACE, /**< Named after its op. */
    TN_ENTRY_PASS,
    TN_ENTRY_DEVICE,
    TN_ENTRY_KINDS
} tn_entry_kind;

typedef struct tn_entry {
    tn_entry_kind kind;
    atomic_int state;
    pthread_t thread; /**< The one that staged it. */
    uint64_t commit;  /**< The number of the commit that made it live. */
    const char *name;
    tn_plugin *owner;
    struct tn_entry *namesake; /**< The next older entry of this kind and name. */
    struct tn_entry *older;    /**< The next older entry of this kind. */
    struct tn_entry *staged;   /**< The one that its thread staged before it. */
    tn_arena arena;            /**< Holds the entry itself, and all that it points to. */
} tn_entry;

struct tn_plugin {
    tn_entry entry;
    tn_plugin_info info;
    tn_plugin_def def;
    tn_runtime *runtime;
    void *data;
    bool loaded; /**< Its `load` succeeded, so `unload` is due. */
    dev_t file_device;
    ino_t file_inode;
};

/** A dialect or a pass. */
typedef struct tn_topic_entry {
    tn_entry entry;
    tn_topic topic;
    tn_pass_def pass;
} tn_topic_entry;

typedef struct tn_op_entry {
    tn_entry entry;
    tn_op op;
    tn_op_def def;
    uint64_t callback; /**< Which registering callback added it. */
    /* These are kept only if it has a `retire`. */
    _Atomic int64_t holders;
    atomic_bool redefined;
    atomic_bool retired;
} tn_op_entry;

/** What of its op a kernel understands; see schema/scope.h. */
typedef struct tn_scope {
    uint64_t unknown_params;      /**< A bit for each parameter that a call must leave out. */
    const tn_variable *variables; /**< With the dtypes that it knows; NULL if that is all. */
} tn_scope;

typedef struct tn_kernel {
    tn_entry entry;
    tn_kernel_info info;
    tn_kernel_def def;
    const tn_op *op;
    tn_scope scope;
    struct tn_extern *callee; /**< Of an extern; else NULL. */
} tn_kernel;

typedef struct tn_interface_entry {
    tn_entry entry;
    tn_interface_def def;
    const tn_op *op;
} tn_interface_entry;

typedef struct tn_module {
    tn_entry entry;
    tn_module_def def; /**< Its `file` is absolute. */
} tn_module;

typedef struct tn_device_entry {
    tn_entry entry;
    tn_device_def def;
} tn_device_entry;

#define TN_CONTAINER(type, field, pointer)                                                         \
    ((type *)(void *)((char *)(pointer)-offsetof(type, field)))

static inline const tn_op_entry *tn_op_entry_of(const tn_op *op)
{
    return TN_CONTAINER(tn_op_entry, op, op);
}

static inline tn_runtime *tn_op_runtime(const tn_op *op)
{
    return tn_op_entry_of(op)->entry.owner->runtime;
}

/* An op that has a `retire` is not retired while a program holds it. Threads: any. */
void tn_op_hold(const tn_op *op);
void tn_op_let_go(const tn_op *op);

/** The latest such table for `op`; with `own_only`, of those from the op's own plugin. Or NULL. */
const void *tn_interface_find(const tn_op *op, const char *name, uint32_t version, bool own_only);

typedef struct tn_registry {
    tn_map by_name[TN_ENTRY_KINDS];
    tn_entry *newest[TN_ENTRY_KINDS];
    _Atomic(const tn_op *) constant_op; /**< Once one that is live has been found. */
    uint64_t commits;
    _Atomic uint64_t generation;
} tn_registry;

/** A zeroed entry of `size` bytes in an arena of its own; NULL when out of memory. */
void *tn_entry_create(tn_entry_kind kind, size_t size, tn_plugin *owner);

/** Frees an entry that was never added. */
void tn_entry_discard(tn_entry *entry);

/** Stages a named entry in this thread's open transaction. It takes the entry even if it fails. */
TN_NODISCARD tn_status tn_registry_add(tn_registry *registry, tn_entry *entry, tn_error *error);

/* Lookups give the newest entry that this thread sees, or NULL. */
tn_entry *tn_registry_find(tn_registry *registry, tn_entry_kind kind, const char *name);
tn_entry *tn_registry_newest(tn_registry *registry, tn_entry_kind kind);
tn_entry *tn_entry_next_namesake(const tn_entry *entry);
tn_entry *tn_entry_next_older(const tn_entry *entry);

/** Whether every thread sees it, for good. */
bool tn_entry_is_live(const tn_entry *entry);

/** Runs `change`, and keeps what it adds only if it succeeds. Transactions nest. If another thread
 * commits one of the same names meanwhile, `change` runs again. */
TN_NODISCARD tn_status tn_registry_transact(tn_registry *registry,
                                            tn_status (*change)(void *data, tn_error *error),
                                            void *data, tn_error *error);

void tn_registry_free(tn_registry *registry);

#endif
