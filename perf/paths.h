// Checks the files that a command's flags name, before any of them is touched.
#ifndef PERF_PATHS_H
#define PERF_PATHS_H

#include <weft/base.h>

typedef struct path_flag {
    const char *name; ///< With its dashes.
    const char *path; ///< NULL if the flag was not given.
} path_flag;

/// Complains and returns false if both flags name one file, by whatever paths, or both are "-".
/// A device, such as /dev/null, may be named twice.
bool paths_differ(path_flag first, path_flag second);

#endif
