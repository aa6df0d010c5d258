#include "base/cores.h"

#include "banp/common.h"
#include "base/numbers.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The start of the file whose path is `folder` and then `name`; empty if there is none. */
static char *read_text(const char *folder, const char *name, char *text, size_t room) {
    char path[PATH_MAX];
    int file =
        snprintf(path, sizeof path, "%s%s", folder, name) < PATH_MAX ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = file >= 0 ? read(file, text, room - 1) : 0;
    if (file >= 0)
        close(file);
    text[BANP_MAX(size, 0)] = 0;
    return text;
}

/* A group may run for `quota` microseconds in each `period`. Version 2 has both in one file, and writes "max"
 * for no quota; version 1 writes −1. */
static int group_cores(const char *folder, bool version_2) {
    char text[64], *rest;
    long long quota = strtoll(
        read_text(folder, version_2 ? "/cpu.max" : "/cpu.cfs_quota_us", text, sizeof text), &rest, 10);
    if (quota <= 0)
        return INT_MAX;
    long long period =
        strtoll(version_2 ? rest : read_text(folder, "/cpu.cfs_period_us", text, sizeof text), NULL, 10);
    return period > 0 ? (int)BANP_MIN((quota - 1) / period + 1, INT_MAX) : INT_MAX;
}

/* A container may be told its group's full path, yet have that group mounted as the top. So folders that do
 * not exist are passed on the way up. */
static int hierarchy_cores(const char *root, char *group, bool version_2) {
    int cores = INT_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char folder[PATH_MAX];
        *end = 0;
        (void)snprintf(folder, sizeof folder, "%s%s%s", root, version_2 ? "" : "/cpu", group);
        int own = group_cores(folder, version_2);
        cores = BANP_MIN(cores, own);
    }
    return cores;
}

static bool lists_cpu(char *controllers) {
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return true;
    return false;
}

/* Each line is NUMBER:CONTROLLERS:GROUP, with no controllers in version 2. */
int banp_cgroup_cores(const char *membership, const char *root) {
    char text[8192], *lines = read_text(membership, "", text, sizeof text);
    int cores = INT_MAX;
    while (lines) {
        char *group = strsep(&lines, "\n");
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group)
            continue;
        bool version_2 = !*controllers;
        int own = version_2 || lists_cpu(controllers) ? hierarchy_cores(root, group, version_2) : INT_MAX;
        cores = BANP_MIN(cores, own);
    }
    return cores;
}

static int allowed_cores(void) {
#ifdef __linux__
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return CPU_COUNT(&cores);
#endif
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

int banp_core_count(void) {
    int quota = banp_cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup"), allowed = allowed_cores();
    return BANP_MIN(quota, allowed);
}
