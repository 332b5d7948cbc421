#include "support/quota.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where a version of cgroups has the time that a group may use, and the period that this is of. */
typedef struct layout {
    const char *mount;
    const char *quota_file;
    const char *period_file;
    int period_place; /* Among the numbers in that file. */
} layout;

static const layout version_1 = {"/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us", 0};
static const layout version_2 = {"/sys/fs/cgroup", "cpu.max", "cpu.max", 1};

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* 0 if there is no such number. */
static long long read_number(const char *folder, const char *name, int place)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return 0;
    char line[64];
    char *next = fgets(line, sizeof line, file);
    fclose(file);
    long long number = 0;
    for (int i = 0; next && i <= place; i++)
        number = strtoll(next, &next, 10);
    return number;
}

/* A container may see its own group mounted as the top one, and then finds no folder below that. */
static int32_t smallest_quota(const char *root, const layout *files, char *group, int32_t cpus)
{
    for (;;) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s%s%s", root, files->mount, group);
        long long quota = read_number(folder, files->quota_file, 0);
        long long period =
            quota > 0 ? read_number(folder, files->period_file, files->period_place) : 0;
        if (period > 0 && (quota - 1) / period < cpus)
            cpus = (int32_t)((quota - 1) / period + 1);
        char *slash = strrchr(group, '/');
        if (!slash)
            return cpus;
        *slash = '\0';
    }
}

static bool lists_cpu(char *controllers)
{
    for (char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

int32_t tn_cpu_quota(const char *root)
{
    int32_t cpus = INT32_MAX;
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups)
        return cpus;
    /* Each line is "number:controllers:group". That of version 2 lists no controller. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (group && controllers[0] == '\0')
            cpus = smallest_quota(root, &version_2, group, cpus);
        else if (group && lists_cpu(controllers))
            cpus = smallest_quota(root, &version_1, group, cpus);
    }
    fclose(groups);
    return cpus;
}
