// Runs weft-bench, and the parser of its output, in a temporary folder of the test's own.
#ifndef WEFT_TEST_PERF_SHELL_H
#define WEFT_TEST_PERF_SHELL_H

#include <criterion/criterion.h>
#include <string.h>

#include "test/support/folder.h"

/// Runs `weft-bench arguments` through the shell, with its output in the files "out" and "err", and
/// fails the test unless it exits with `status`.
void bench(int status, const char *arguments);

/// The start of a file. The text lasts until the next call of this or parsed().
const char *file_text(const char *path);

/// What parse_output.py prints for a file of the kind "json", "trace" or "html", if it accepts it.
const char *parsed(const char *kind, const char *path);

#define EXPECT_TEXT(text, part) cr_assert(strstr(text, part), "no \"%s\" in:\n%s", part, text)

/// A name that would break out of JSON, DOT or HTML if it were written as it is; how a reader
/// should see it; and the part that every format keeps.
#define HOSTILE_TEXT "</title><script>\"a\" & 'b' \\ \xc3\xa9"
#define HOSTILE_NAME HOSTILE_TEXT "\xff"
#define HOSTILE_AS_READ HOSTILE_TEXT "\xef\xbf\xbd"

#endif
