// Printing. Results go to the standard output, and trouble is one line on the standard error.
#ifndef CLI_PRINT_H
#define CLI_PRINT_H

#include <stdio.h>
#include <weft/world.h>

/// Prints "weft: " and the message, unless something has complained before. Returns 2.
__attribute__((format(printf, 1, 2))) int complain(const char *format, ...);
void forget_complaint(void);

/// They complain, and start with the subject unless that is NULL. It must outlive them.
weft_diagnostics complaining_diagnostics(const char *subject);

/// Prints a text from a file, with each control character as '?'.
void print_text(FILE *file, const char *text);

/// It complains when it fails.
weft_sink stream_sink(FILE *file);

#endif
