/* The tables of functions by which plugins reach every layer of the core. */
#ifndef TENON_HOST_TABLES_H
#define TENON_HOST_TABLES_H

#include <tenon/ir.h>
#include <tenon/plugin.h>

extern const tn_host tn_host_table;
extern const tn_ir tn_ir_functions;

#endif
