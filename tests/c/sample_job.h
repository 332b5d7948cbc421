/* A small job that gives each bundled pass work, calls an extern, and has a known answer.
 *
 * Only job_config asserts, so the rest may run on any thread, and while allocations fail. */
#ifndef TENON_TESTS_SAMPLE_JOB_H
#define TENON_TESTS_SAMPLE_JOB_H

#include "support.h"

/** Writes the config file that the job needs, and returns its path. */
const char *job_config(void);

extern const char job_text[];

/** Runs a plan of the job on `batch` matrices. Fails with TN_KERNEL_ERROR for a wrong answer. */
tn_status job_run(const tn_plan *plan, tn_context *own, int64_t batch, tn_error *out_error);

/** Fails with TN_KERNEL_ERROR unless the elements of a dense f64 tensor sum to `expected`. */
tn_status expect_total(const tn_tensor *tensor, double expected, tn_error *out_error);

#endif
