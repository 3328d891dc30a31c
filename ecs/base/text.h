// Messages of a bounded length. They are never cut inside a UTF-8 character.
#ifndef WEFT_ECS_BASE_TEXT_H
#define WEFT_ECS_BASE_TEXT_H

#include <stdarg.h>
#include <weft/base.h>

#include "ecs/base/utf8.h"

// To mingw-w64's gcc, plain `printf` means Microsoft's old formats.
#if defined(_WIN32) && !defined(__clang__)
#define PRINTF(format_at) __attribute__((format(gnu_printf, format_at, (format_at) + 1)))
#else
#define PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#endif

/// Like snprintf(), but returns the length that was written, and ends text that is cut with "...".
/// `size` is at least 1.
PRINTF(3) size_t weft__format(char *text, size_t size, const char *format, ...);
size_t weft__vformat(char *text, size_t size, const char *format, va_list arguments);

/// Gives a message to the callback, or without one to stderr.
void weft__report(weft_diagnostics diagnostics, weft_status status, const char *message);

#endif
