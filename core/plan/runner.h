/* The table "tenon.runner". */
#ifndef TENON_PLAN_RUNNER_H
#define TENON_PLAN_RUNNER_H

#include <tenon/runner.h>

extern const tn_runner tn_runner_functions;

#endif
