/* The passes that need to know no op. */
#ifndef TENON_IR_PASSES_H
#define TENON_IR_PASSES_H

#include <tenon/ir.h>

/** Registers `fold`, `cse` and `dce`. */
tn_status tn_register_core_passes(tn_registrar *registrar);

#endif
