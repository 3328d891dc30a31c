// Describes the machine through libuv. What cannot be found out is called unknown.
#include "perf/hardware.h"

#include "perf/output.h"
#include <uv.h>

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "gcc " __VERSION__
#endif

typedef struct hardware {
    char cpu[128], system[600];
    unsigned cpus;
} hardware;

static hardware describe(void) {
    hardware found = {"unknown CPU", "unknown system", uv_available_parallelism()};
    uv_cpu_info_t *cpus;
    int count;
    if (uv_cpu_info(&cpus, &count) == 0) {
        if (count > 0)
            snprintf(found.cpu, sizeof found.cpu, "%.*s",
                     whole_characters(cpus[0].model, sizeof found.cpu - 1), cpus[0].model);
        uv_free_cpu_info(cpus, count);
    }
    uv_utsname_t name;
    if (uv_os_uname(&name) == 0) {
        snprintf(found.system, sizeof found.system, "%s %s", name.sysname, name.machine);
    }
    return found;
}

const char *hardware_line(void) {
    static char line[2048];
    const hardware found = describe();
    snprintf(line, sizeof line, "%s, %u CPUs, %s, %s %s", found.cpu, found.cpus, found.system,
             COMPILER, BENCH_FLAGS);
    return line;
}

void hardware_json(json_writer *json) {
    const hardware found = describe();
    json_begin_object(json, "hardware");
    json_text(json, "cpu", found.cpu);
    json_unsigned(json, "cpus", found.cpus);
    json_text(json, "system", found.system);
    json_text(json, "compiler", COMPILER);
    json_text(json, "flags", BENCH_FLAGS);
    json_end_object(json);
}

uint64_t peak_rss_bytes(void) {
    uv_rusage_t usage;
    return uv_getrusage(&usage) == 0 ? usage.ru_maxrss * 1024 : 0;
}
