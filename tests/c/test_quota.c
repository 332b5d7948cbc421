/* The CPU quota of control groups, read from made-up copies of /proc and /sys. */
#include "support.h"
#include "support/quota.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define V1 "sys/fs/cgroup/cpu/"
#define V2 "sys/fs/cgroup/"

typedef struct machine {
    int32_t cpus;
    const char *groups;
    const char *files[3][2];
} machine;

static const machine machines[] = {
    {2, "0::/\n", {{V2 "cpu.max", "200000 100000\n"}}},
    {3, "0::/\n", {{V2 "cpu.max", "101000 50000\n"}}},
    {1, "0::/a\n", {{V2 "a/cpu.max", "1000 100000\n"}}},
    {INT32_MAX, "0::/\n", {{V2 "cpu.max", "max 100000\n"}}},
    {4,
     "0::/a/b/c\n",
     {{V2 "a/b/c/cpu.max", "max 100000\n"},
      {V2 "a/b/cpu.max", "800000 100000\n"},
      {V2 "a/cpu.max", "400000 100000\n"}}},
    {INT32_MAX, "0::/a\n", {{V2 "b/cpu.max", "100000 100000\n"}}},
    {5,
     "3:cpuset:/b\n2:cpu,cpuacct:/a\n0::/\n",
     {{V1 "a/cpu.cfs_quota_us", "500000\n"}, {V1 "a/cpu.cfs_period_us", "100000\n"}}},
    {6,
     "2:cpuacct,cpu:/docker/unseen\n",
     {{V1 "cpu.cfs_quota_us", "600000\n"}, {V1 "cpu.cfs_period_us", "100000\n"}}},
    {INT32_MAX,
     "1:cpu:/\n",
     {{V1 "cpu.cfs_quota_us", "-1\n"}, {V1 "cpu.cfs_period_us", "100000\n"}}},
    {INT32_MAX, "nonsense\n0::/\n", {{V2 "cpu.max", "100000\n"}}},
    {INT32_MAX, NULL, {{V2 "cpu.max", "100000 100000\n"}}},
};

static void write_under(const char *root, const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path + strlen(root) + 1, '/'); slash;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    ck_assert_int_eq(fclose(file), 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

START_TEST(the_quota_is_the_smallest_above_the_process)
{
    const machine *sample = &machines[_i];
    char root[] = "quota-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(root));
    if (sample->groups)
        write_under(root, "proc/self/cgroup", sample->groups);
    for (int i = 0; i < 3 && sample->files[i][0]; i++)
        write_under(root, sample->files[i][0], sample->files[i][1]);
    int32_t cpus = tn_cpu_quota(root);
    ck_assert_int_eq(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    ck_assert_int_eq(cpus, sample->cpus);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_quota_is_the_smallest_above_the_process, 0,
                        sizeof machines / sizeof machines[0]);
}
