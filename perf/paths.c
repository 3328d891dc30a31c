// Two paths name one file if they lead to one inode or, for a file that is yet to be made, to one
// name in one folder.
#include "perf/paths.h"

#include "perf/output.h"
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

static bool same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool stat_folder_of(const char *path, struct stat *folder) {
    char copy[PATH_MAX];
    return snprintf(copy, sizeof copy, "%s", path) < PATH_MAX && stat(dirname(copy), folder) == 0;
}

static const char *last_name(const char *path) {
    const char *const slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool same_file(const char *first, const char *second) {
    if (is_standard_stream(first) || is_standard_stream(second)) return strcmp(first, second) == 0;
    struct stat a, b;
    if (stat(first, &a) == 0 && stat(second, &b) == 0)
        return S_ISREG(a.st_mode) && same_inode(&a, &b);
    return strcmp(last_name(first), last_name(second)) == 0 && stat_folder_of(first, &a) &&
           stat_folder_of(second, &b) && same_inode(&a, &b);
}

bool paths_differ(path_flag first, path_flag second) {
    if (!first.path || !second.path || !same_file(first.path, second.path)) return true;
    return complain("%s and %s both name %s; give each a file of its own", first.name, second.name,
                    second.path);
}
