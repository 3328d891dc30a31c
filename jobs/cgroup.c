// Finds the tightest CPU quota on the process's cgroup (v1 or v2) and its ancestors, wherever
// mountinfo says that they are mounted. A missing or malformed file is no quota.
#include "jobs/cgroup.h"

#include "jobs/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_SIZE = 4096, VALUE_SIZE = 64 };

struct search {
    const char *root;
    char v1_cgroup[PATH_SIZE], v2_cgroup[PATH_SIZE]; ///< The process's, or empty if it has none.
    uint32_t cpus;
};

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

static bool lists_cpu(const char *controllers) {
    for (const char *name = controllers; *name; name += *name == ',') {
        size_t length = strcspn(name, ",");
        if (length == 3 && strncmp(name, "cpu", 3) == 0) return true;
        name += length;
    }
    return false;
}

// A line of /proc/self/cgroup is "id:controllers:path", with no controllers in v2.
static void note_cgroup(char *line, void *arg) {
    struct search *search = arg;
    char *controllers = strchr(line, ':');
    char *cgroup = controllers ? strchr(++controllers, ':') : NULL;
    if (!cgroup) return;
    *cgroup++ = '\0';
    if (!*controllers) snprintf(search->v2_cgroup, PATH_SIZE, "%s", cgroup);
    if (lists_cpu(controllers)) snprintf(search->v1_cgroup, PATH_SIZE, "%s", cgroup);
}

// Reads the quotas from the cgroup up to the mount point. The mount shows the cgroup `top` and
// those below it, and in a container that is often the process's own.
static void search_mount(struct search *search, const char *point, const char *top,
                         const char *cgroup) {
    const size_t skipped = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (!*cgroup || strncmp(cgroup, top, skipped) != 0 ||
        (cgroup[skipped] && cgroup[skipped] != '/'))
        return;
    char folder[PATH_SIZE];
    const int length =
        snprintf(folder, sizeof folder, "%s%s%s", search->root, point, cgroup + skipped);
    if (length < 0 || length >= PATH_SIZE) return;
    char *below = folder + strlen(search->root) + strlen(point);
    for (char *end = folder + length; end; end = strrchr(below, '/')) {
        *end = '\0';
        search->cpus = smaller(search->cpus, folder_quota(folder));
    }
}

// mountinfo writes a space, a tab, a newline or a backslash as a backslash and three octal digits.
static const char *unescape(char *path) {
    char *out = path;
    for (const char *in = path; *in; out++) {
        const bool escaped = *in == '\\' && strspn(in + 1, "01234567") >= 3;
        *out = (char)(escaped ? (in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0') : *in);
        in += escaped ? 4 : 1;
    }
    *out = '\0';
    return path;
}

// Splits at single spaces, since a field may be empty. False if there are fewer than `count`
// fields.
static bool split(char *text, char **fields, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fields[i] = text;
        text = text ? strchr(text, ' ') : NULL;
        if (text) *text++ = '\0';
    }
    return fields[count - 1] != NULL;
}

// A line of mountinfo is "id parent device top point options... - type source options".
static void note_mount(char *line, void *arg) {
    enum { TOP = 3, POINT, MOUNT_FIELDS };
    enum { TYPE, OPTIONS = 2, SYSTEM_FIELDS };
    struct search *search = arg;
    char *mount[MOUNT_FIELDS], *file_system[SYSTEM_FIELDS], *dash = strstr(line, " - ");
    if (!dash) return;
    *dash = '\0';
    if (!split(line, mount, MOUNT_FIELDS) || !split(dash + 3, file_system, SYSTEM_FIELDS)) return;
    const char *point = unescape(mount[POINT]), *top = unescape(mount[TOP]);
    if (strcmp(file_system[TYPE], "cgroup2") == 0)
        search_mount(search, point, top, search->v2_cgroup);
    if (strcmp(file_system[TYPE], "cgroup") == 0 && lists_cpu(file_system[OPTIONS]))
        search_mount(search, point, top, search->v1_cgroup);
}

static bool read_proc(struct search *search, const char *name,
                      void (*visit)(char *line, void *arg)) {
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/proc/self/%s", search->root, name);
    return weft__os_read_lines(path, visit, search);
}

// Where /proc is hidden, the usual mount points may still show a quota.
uint32_t weft__cgroup_cpus(const char *root) {
    struct search search = {.root = root, .cpus = UINT32_MAX};
    if (!read_proc(&search, "cgroup", note_cgroup)) search.v1_cgroup[0] = search.v2_cgroup[0] = '/';
    if (!read_proc(&search, "mountinfo", note_mount)) {
        search_mount(&search, "/sys/fs/cgroup", "/", search.v2_cgroup);
        search_mount(&search, "/sys/fs/cgroup/cpu", "/", search.v1_cgroup);
        search_mount(&search, "/sys/fs/cgroup/cpu,cpuacct", "/", search.v1_cgroup);
    }
    return search.cpus;
}
