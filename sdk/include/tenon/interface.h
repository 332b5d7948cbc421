/* Interfaces: tables that any plugin attaches to any op, and that others fetch by name and version.
 *
 * A pass that asks through an interface needs no list of ops, so a third party's op takes part as
 * a bundled one does. The host knows only "tenon.expansion"; <tenon/axes.h> defines another, and a
 * plugin may define its own. ABI 1.1. */
#ifndef TENON_INTERFACE_H
#define TENON_INTERFACE_H

#include <tenon/ir.h>

/** Of several for one op, name and version, the latest is used. It is held to the op's parameters
 * as a kernel without a `schema` is: unless it comes from the op's own plugin, it is not offered
 * for a node that uses a later attribute. */
struct tn_interface_def {
    uint32_t size;
    uint32_t version;
    const char *op;    /**< This plugin's, or that of one it needs. */
    const char *name;  /**< Letters, digits and "_.-"; start your own with your plugin's name. */
    const void *table; /**< Not copied: it must live as long as the runtime. */
};

/** Registers an interface from the fields of tn_interface_def, and gives the status. */
#define TN_ADD_INTERFACE(registrar, ...)                                                           \
    (registrar)->host->add_interface(registrar, TN_SIZED(tn_interface_def, __VA_ARGS__))

/** The same op as a program of other ones. Version 1. */
#define TN_EXPANSION "tenon.expansion"

typedef struct tn_expansion {
    uint32_t size;
    /** Makes a program, which the caller releases, that computes the results of `op` from an input
     * for each value among `args`. Those are as `node_args` gives them, except that an attribute
     * may be left out. */
    tn_status (*expand)(const tn_ir *ir, tn_runtime *runtime, const tn_op *op, const tn_arg *args,
                        tn_program **out_program, tn_error *error);
} tn_expansion;

#endif
