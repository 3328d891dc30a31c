// Waits for the process's other threads to sleep. It asks the kernel for their states, since the
// CPU time of a running thread is only brought up to date every few milliseconds.
#include "perf/compare/round.h"
#include "perf/timing.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE_NS 20000000000u
enum { POLL_US = 200, BLIND_WAIT_US = 20000 };

static bool is_running(const char *thread) {
    char text[320];
    snprintf(text, sizeof text, "/proc/self/task/%s/stat", thread);
    FILE *file = fopen(text, "r");
    if (!file) return false; // It has ended.
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    const char *name_end = strrchr(text, ')');
    // D is a brief stop in the kernel, such as for a page.
    return name_end && (strncmp(name_end, ") R", 3) == 0 || strncmp(name_end, ") D", 3) == 0);
}

static size_t count_running(DIR *threads) {
    size_t count = 0;
    rewinddir(threads);
    for (const struct dirent *entry = readdir(threads); entry; entry = readdir(threads)) {
        count += entry->d_name[0] != '.' && is_running(entry->d_name);
    }
    return count;
}

void await_quiet(void) {
    DIR *threads = opendir("/proc/self/task");
    if (!threads) {
        usleep(BLIND_WAIT_US);
        return;
    }
    const uint64_t deadline = now_ns() + PATIENCE_NS;
    while (count_running(threads) > 1) {
        compare_require(now_ns() < deadline, "get idle threads to sleep; unset OMP_WAIT_POLICY");
        usleep(POLL_US);
    }
    closedir(threads);
}
