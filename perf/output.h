// Errors and output files. An error is one line on stderr, and no failed write goes unreported.
#ifndef PERF_OUTPUT_H
#define PERF_OUTPUT_H

#include <stdio.h>
#include <weft/world.h>

WEFT_BEGIN_C

enum { EXIT_USAGE = 2 }; ///< A bad flag or value; EXIT_FAILURE is for work that failed.

/// Prints "weft-bench: " and the message, with any control character as '?'. Returns false.
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/// Creates the file, or complains and returns NULL.
FILE *output_open(const char *path);

/// Closes the file. Complains and returns false if any write to it failed.
bool output_close(FILE *file, const char *path);

weft_sink output_sink(FILE *file);

WEFT_END_C

#endif
