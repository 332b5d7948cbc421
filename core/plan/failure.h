/* Which of several failures a plan reports. */
#ifndef TENON_PLAN_FAILURE_H
#define TENON_PLAN_FAILURE_H

#include "plan/instance.h"

/** Keeps what `plan` was made from, if that may be needed to find its first failure. */
TN_NODISCARD tn_status tn_plan_keep_original(tn_plan *plan, const tn_program *original,
                                             tn_error *error);

/** Given how a run has failed, gives how the original program does, and rewrites the error. */
tn_status tn_instance_first_failure(const tn_instance *instance, tn_status status);

#endif
