/* Checking and adding what a plugin registers. */
#ifndef TENON_LOADER_REGISTRAR_H
#define TENON_LOADER_REGISTRAR_H

#include "registry/registry.h"

/** The host's side of a tn_registrar. */
typedef struct tn_registration {
    tn_registrar registrar;
    uint64_t callback; /**< A number that no other registration has. */
    tn_status status;  /**< Of the first failure. */
    int32_t op_count;  /**< How many ops it has added. */
    tn_error *error;
} tn_registration;

/** Calls `callback` with a registrar whose `data` is `*data`, and stores that back afterwards.
 * Call it inside tn_registry_transact. */
TN_NODISCARD tn_status tn_register(tn_plugin *plugin, tn_register_fn callback, void **data,
                                   tn_error *error);

/** Where an `add_` function writes its failure: NULL once an earlier one has failed. */
tn_error *tn_registrar_error(tn_registrar *registrar);

/** Notes the outcome of an `add_` function, and returns it. */
tn_status tn_registrar_note(tn_registrar *registrar, tn_status status);

/** Checks the name of a `what`: letters, digits, `_`, and any of the characters in `also`. */
TN_NODISCARD tn_status tn_name_check(const char *name, const char *what, const char *also,
                                     tn_error *error);

/** Checks `def` and makes its kernel, which the caller may finish, and then must pass to
 * tn_registry_add or tn_entry_discard. */
TN_NODISCARD tn_status tn_kernel_create(tn_registrar *registrar, const tn_kernel_def *def,
                                        tn_kernel **out_kernel, tn_error *error);

/** Checks that each op in the registration has the gradient op that it names. */
TN_NODISCARD tn_status tn_gradients_check(const tn_registration *registration, tn_error *error);

/* The `add_` functions of the host's tables. */
tn_status tn_add_dialect(tn_registrar *registrar, const tn_dialect_def *def);
tn_status tn_add_op(tn_registrar *registrar, const tn_op_def *def);
tn_status tn_add_kernel(tn_registrar *registrar, const tn_kernel_def *def);
tn_status tn_add_extern(tn_registrar *registrar, const tn_extern_def *def);
tn_status tn_add_interface(tn_registrar *registrar, const tn_interface_def *def);
tn_status tn_add_module(tn_registrar *registrar, const tn_module_def *def);
tn_status tn_add_pass(tn_registrar *registrar, const tn_pass_def *def);
tn_status tn_add_device(tn_registrar *registrar, const tn_device_def *def);

#endif
