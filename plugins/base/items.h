/* How the ops that take axes treat a leading axis of items: their "tenon.axes". */
#ifndef BASE_ITEMS_H
#define BASE_ITEMS_H

#include <tenon/plugin.h>

/** Attaches them to the ops, which have been registered. */
void base_add_axes(tn_registrar *registrar);

/** Lets a plan run `scatter` and `update_slice` in their operand's memory. */
void base_add_reuse(tn_registrar *registrar);

#endif
