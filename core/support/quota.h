/* The CPU time that the process's control groups allow it, as in a container with a CPU limit. */
#ifndef TENON_SUPPORT_QUOTA_H
#define TENON_SUPPORT_QUOTA_H

#include <stdint.h>

/** The smallest quota of the process's groups and their ancestors, rounded up to whole CPUs; or
 * INT32_MAX if there is none. It reads /proc and /sys under `root`, which is "" for the real ones.
 */
int32_t tn_cpu_quota(const char *root);

#endif
