#include "registry/registry.h"

#include "support/error.h"

#include <string.h>

enum { STAGED, LIVE, DEAD };

struct tn_transaction {
    struct tn_transaction *next;
    const tn_registry *registry;
    pthread_t thread;
    uint64_t commits; /* How many there had been when it began. */
    tn_entry *staged;
};

/* One lock serves every runtime, so that fork can take it. It is only ever held for a lookup or a
 * commit. The links between entries never change, so walking them needs no lock. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* Those of every thread and runtime, newest first. */
static struct tn_transaction *open_transactions;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

/* A child has only the thread that forked. Its new threads get the others' stacks and ids, so those
 * threads' transactions have to fail now. */
static void unlock_in_child(void)
{
    for (struct tn_transaction **link = &open_transactions; *link;) {
        if (pthread_equal((*link)->thread, pthread_self())) {
            link = &(*link)->next;
            continue;
        }
        for (tn_entry *entry = (*link)->staged; entry; entry = entry->staged)
            entry->state = DEAD;
        *link = (*link)->next;
    }
    unlock();
}

__attribute__((constructor)) static void guard_fork(void)
{
    pthread_atfork(lock, unlock, unlock_in_child);
}

void *tn_entry_create(tn_entry_kind kind, size_t size, tn_plugin *owner)
{
    tn_arena arena = {0};
    tn_entry *entry = tn_arena_alloc(&arena, 1, size);
    if (entry) {
        entry->kind = kind;
        entry->owner = owner;
        entry->arena = arena;
    }
    return entry;
}

void tn_entry_discard(tn_entry *entry)
{
    tn_arena arena = entry->arena;
    tn_arena_free(&arena);
}

bool tn_entry_is_live(const tn_entry *entry)
{
    return entry->state == LIVE;
}

static bool is_visible(const tn_entry *entry)
{
    int state = atomic_load(&entry->state);
    return state == LIVE || (state == STAGED && pthread_equal(entry->thread, pthread_self()));
}

static tn_entry *first_namesake(tn_entry *entry)
{
    while (entry && !is_visible(entry))
        entry = entry->namesake;
    return entry;
}

static tn_entry *first_older(tn_entry *entry)
{
    while (entry && !is_visible(entry))
        entry = entry->older;
    return entry;
}

tn_entry *tn_entry_next_namesake(const tn_entry *entry)
{
    return first_namesake(entry->namesake);
}

tn_entry *tn_entry_next_older(const tn_entry *entry)
{
    return first_older(entry->older);
}

static tn_entry *namesakes(const tn_registry *registry, tn_entry_kind kind, const char *name)
{
    return tn_map_get(&registry->by_name[kind], name, strlen(name));
}

tn_entry *tn_registry_find(tn_registry *registry, tn_entry_kind kind, const char *name)
{
    lock();
    tn_entry *entry = first_namesake(namesakes(registry, kind, name));
    unlock();
    return entry;
}

tn_entry *tn_registry_newest(tn_registry *registry, tn_entry_kind kind)
{
    lock();
    tn_entry *entry = first_older(registry->newest[kind]);
    unlock();
    return entry;
}

/* The link to this thread's innermost transaction on `registry`, at or after `link`. */
static struct tn_transaction **find_transaction(const tn_registry *registry,
                                                struct tn_transaction **link)
{
    while (*link &&
           ((*link)->registry != registry || !pthread_equal((*link)->thread, pthread_self())))
        link = &(*link)->next;
    return link;
}

tn_status tn_registry_add(tn_registry *registry, tn_entry *entry, tn_error *error)
{
    entry->thread = pthread_self();
    lock();
    struct tn_transaction *transaction = *find_transaction(registry, &open_transactions);
    entry->namesake = namesakes(registry, entry->kind, entry->name);
    bool added = transaction && tn_map_put(&registry->by_name[entry->kind], entry->name,
                                           strlen(entry->name), entry);
    if (added) {
        entry->older = registry->newest[entry->kind];
        registry->newest[entry->kind] = entry;
        entry->staged = transaction->staged;
        transaction->staged = entry;
        registry->generation++;
    }
    unlock();
    if (added)
        return TN_OK;
    tn_entry_discard(entry);
    if (!transaction)
        return tn_error_set(error, TN_PLUGIN_ERROR, "a registrar was used from another thread");
    return tn_error_memory(error);
}

/* Whether another thread has claimed one of the transaction's names since it began. */
static bool has_conflict(const tn_registry *registry, const struct tn_transaction *transaction)
{
    if (registry->commits == transaction->commits)
        return false;
    for (const tn_entry *entry = transaction->staged; entry; entry = entry->staged) {
        if (entry->kind == TN_ENTRY_KERNEL || entry->kind == TN_ENTRY_MODULE ||
            entry->kind == TN_ENTRY_INTERFACE)
            continue;
        const tn_entry *other = namesakes(registry, entry->kind, entry->name);
        for (; other; other = other->namesake)
            if (other->commit > transaction->commits && other->owner != entry->owner)
                return true;
    }
    return false;
}

static void retire_if_unused(tn_op_entry *op)
{
    if (op->redefined && op->holders == 0 && !atomic_exchange(&op->retired, true))
        op->def.retire(op->def.data);
}

void tn_op_hold(const tn_op *op)
{
    TN_CONTAINER(tn_op_entry, op, op)->holders++;
}

void tn_op_let_go(const tn_op *op)
{
    tn_op_entry *entry = TN_CONTAINER(tn_op_entry, op, op);
    entry->holders--;
    retire_if_unused(entry);
}

/* Tells the ops that these entries, which have just gone live, have redefined. */
static void supersede(const tn_entry *committed)
{
    for (; committed; committed = committed->staged) {
        if (committed->kind != TN_ENTRY_OP)
            continue;
        tn_op_entry *older = (tn_op_entry *)tn_entry_next_namesake(committed);
        if (older && older->def.retire) {
            older->redefined = true;
            retire_if_unused(older);
        }
    }
}

/* Closes the transaction. Returns false if it lost a race, and must be repeated. */
static bool finish(tn_registry *registry, struct tn_transaction *transaction, bool succeeded)
{
    lock();
    struct tn_transaction **link = find_transaction(registry, &open_transactions);
    *link = transaction->next;
    struct tn_transaction *outer = *find_transaction(registry, link);
    bool lost = !outer && has_conflict(registry, transaction);
    bool live = succeeded && !outer && !lost;
    registry->commits += live;

    for (tn_entry *entry = transaction->staged, *next; entry; entry = next) {
        next = entry->staged;
        if (succeeded && outer) {
            entry->staged = outer->staged;
            outer->staged = entry;
        } else {
            entry->commit = live ? registry->commits : 0;
            atomic_store(&entry->state, live ? LIVE : DEAD);
        }
    }
    registry->generation += transaction->staged != NULL;
    unlock();
    if (live)
        supersede(transaction->staged);
    return !lost;
}

tn_status tn_registry_transact(tn_registry *registry,
                               tn_status (*change)(void *data, tn_error *error), void *data,
                               tn_error *error)
{
    for (;;) {
        lock();
        struct tn_transaction transaction = {open_transactions, registry, pthread_self(),
                                             registry->commits, NULL};
        open_transactions = &transaction;
        unlock();
        tn_status status = change(data, error);
        if (finish(registry, &transaction, status == TN_OK))
            return status;
    }
}

void tn_registry_free(tn_registry *registry)
{
    for (tn_entry *entry = registry->newest[TN_ENTRY_PLUGIN]; entry; entry = entry->older) {
        const tn_plugin *plugin = (const tn_plugin *)entry;
        if (plugin->loaded && plugin->def.unload)
            plugin->def.unload(plugin->data);
    }
    for (int kind = 0; kind < TN_ENTRY_KINDS; kind++) {
        tn_map_free(&registry->by_name[kind]);
        for (tn_entry *entry = registry->newest[kind], *older; entry; entry = older) {
            older = entry->older;
            tn_entry_discard(entry);
        }
    }
}
