// Text of a bounded length. It is never cut inside a UTF-8 character.
#ifndef WEFT_ECS_BASE_TEXT_H
#define WEFT_ECS_BASE_TEXT_H

#include <stdarg.h>
#include <stddef.h>

// To mingw-w64's gcc, plain `printf` means Microsoft's old formats.
#if defined(_WIN32) && !defined(__clang__)
#define PRINTF(format_at) __attribute__((format(gnu_printf, format_at, (format_at) + 1)))
#else
#define PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#endif

/// The length of the longest start of `text` that has at most `most` bytes, for "%.*s".
int weft__text_prefix(const char *text, size_t most);

/// Like snprintf(), but returns the length that was written, and ends text that is cut with "...".
/// `size` is at least 1.
PRINTF(3) size_t weft__format(char *text, size_t size, const char *format, ...);
size_t weft__vformat(char *text, size_t size, const char *format, va_list arguments);

#endif
