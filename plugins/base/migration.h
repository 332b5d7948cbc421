/* What lets program text of earlier releases open. */
#ifndef BASE_MIGRATION_H
#define BASE_MIGRATION_H

#include <tenon/plugin.h>

void base_add_migrations(tn_registrar *registrar);

#endif
