// Counts usable CPUs: the affinity mask, capped by the tightest quota on the process's cgroup (v1
// or v2) and its ancestors. A missing or malformed file is no quota.
#include "jobs/cpus.h"

#include "jobs/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/jobs.h>

enum { PATH_SIZE = 4096, VALUE_SIZE = 64 };

static uint32_t smaller(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static bool read_value(const char *folder, const char *name, char *value) {
    char path[PATH_SIZE + VALUE_SIZE];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return weft__os_read_text(path, value, VALUE_SIZE);
}

// "max" and -1, which mean no quota, both parse to less than 1.
static uint32_t cpus_of(const char *quota_text, const char *period_text) {
    long long quota = strtoll(quota_text, NULL, 10), period = strtoll(period_text, NULL, 10);
    if (quota < 1 || period < 1) return UINT32_MAX;
    long long cpus = (quota - 1) / period + 1;
    return cpus < UINT32_MAX ? (uint32_t)cpus : UINT32_MAX;
}

static uint32_t folder_quota(const char *folder) {
    char quota[VALUE_SIZE], period[VALUE_SIZE];
    if (read_value(folder, "cpu.max", quota)) return cpus_of(quota, quota + strcspn(quota, " "));
    if (read_value(folder, "cpu.cfs_quota_us", quota) &&
        read_value(folder, "cpu.cfs_period_us", period))
        return cpus_of(quota, period);
    return UINT32_MAX;
}

// Climbs to the mount, which in a container is the process's cgroup whatever its path says.
static uint32_t tightest_quota(const char *root, const char *mount, const char *cgroup) {
    char folder[PATH_SIZE];
    int mount_length = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s", root, mount);
    if (mount_length < 0 || mount_length >= PATH_SIZE) return UINT32_MAX;
    char *below = folder + mount_length;
    snprintf(below, sizeof folder - (size_t)mount_length, "%s", cgroup);
    uint32_t cpus = folder_quota(folder);
    for (char *slash; (slash = strrchr(below, '/'));) {
        *slash = '\0';
        cpus = smaller(cpus, folder_quota(folder));
    }
    return cpus;
}

static bool lists_cpu(const char *controllers) {
    for (const char *name = controllers; *name; name += *name == ',') {
        size_t length = strcspn(name, ",");
        if (length == 3 && strncmp(name, "cpu", 3) == 0) return true;
        name += length;
    }
    return false;
}

// A line is "id:controllers:path", with no controllers in v2.
static uint32_t line_quota(const char *root, char *line) {
    char *controllers = strchr(line, ':');
    char *cgroup = controllers ? strchr(++controllers, ':') : NULL;
    if (!cgroup) return UINT32_MAX;
    *cgroup++ = '\0';
    if (!*controllers) return tightest_quota(root, "", cgroup);
    if (!lists_cpu(controllers)) return UINT32_MAX;
    return smaller(tightest_quota(root, controllers, cgroup), tightest_quota(root, "cpu", cgroup));
}

uint32_t weft__cgroup_cpus(const char *root) {
    char path[PATH_SIZE], lines[2 * PATH_SIZE];
    snprintf(path, sizeof path, "%s/proc/self/cgroup", root);
    if (!weft__os_read_text(path, lines, sizeof lines))
        snprintf(lines, sizeof lines, "0::/\n1:cpu:/");
    uint32_t cpus = UINT32_MAX;
    char *rest = NULL;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        cpus = smaller(cpus, line_quota(root, line));
    return cpus;
}

uint32_t weft_available_cpus(void) {
    return smaller(weft__os_allowed_cpus(NULL, 0), weft__cgroup_cpus(""));
}
