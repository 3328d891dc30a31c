// Describes the machine and the build, so that no figure is published without them.
#ifndef PERF_HARDWARE_H
#define PERF_HARDWARE_H

#include "perf/json.h"

WEFT_BEGIN_C

/// One line: CPU, CPUs that the process may use, system, compiler and flags. The text is static.
const char *hardware_line(void);

/// The same as the member "hardware".
void hardware_json(json_writer *json);

/// The most memory that the process has had resident.
uint64_t peak_rss_bytes(void);

WEFT_END_C

#endif
