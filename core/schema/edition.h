/* The editions of an op. A later one adds attributes at the end, which calls may leave out, and
 * dtypes. Nothing else changes, so every call of an earlier edition is one of the later. */
#ifndef TENON_SCHEMA_EDITION_H
#define TENON_SCHEMA_EDITION_H

#include "support/arena.h"

#include <tenon/host/registry.h>

/** Checks that `op` is `earlier` or a later edition of it. A failure says where they part. */
TN_NODISCARD tn_status tn_edition_check(const tn_op *earlier, const tn_op *op, tn_error *error);

/** Parses `schema` into `arena`, and checks it as an edition of `op`. */
TN_NODISCARD tn_status tn_edition_parse(const char *schema, const tn_op *op, tn_runtime *runtime,
                                        tn_arena *arena, tn_op *out_edition, tn_error *error);

#endif
