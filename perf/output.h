// Errors and output files. An error is one line on stderr, and no failed write goes unreported.
#ifndef PERF_OUTPUT_H
#define PERF_OUTPUT_H

#include <stdio.h>
#include <weft/world.h>

WEFT_BEGIN_C

enum { EXIT_USAGE = 2 }; ///< A bad flag or value; EXIT_FAILURE is for work that failed.

/// Prints "weft-bench: " and the message, with any control character as '?'. Returns false.
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/// The length of the longest start of `text` that has at most `limit` bytes and does not end inside
/// a UTF-8 character.
int whole_characters(const char *text, int limit);

/// Whether the path is "-", which stands for the standard input or output.
bool is_standard_stream(const char *path);

/// Keeps the standard output for the file "-", and sends all else that is printed to stderr. Call
/// it before printing. Complains and returns false if it cannot.
bool output_reserve_stdout(void);

/// Opens an output, or complains and returns NULL. A regular file is replaced only when the output
/// is closed, by weft_file_replace(). A FIFO, a device and "-" are written as the bytes come.
FILE *output_open(const char *path);

/// Closes the file. Complains and returns false if any write to it failed.
bool output_close(FILE *file, const char *path);

/// Closes an output whose contents could not be made. An older file at its path stays.
void output_discard(FILE *file);

weft_sink output_sink(FILE *file);

WEFT_END_C

#endif
