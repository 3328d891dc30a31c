// Formatting messages, and delivering them.
#include "ecs/base/text.h"

#include <stdio.h>
#include <string.h>

size_t weft__vformat(char *text, size_t size, const char *format, va_list arguments) {
    static const char ellipsis[] = "...";
    const size_t length = (size_t)vsnprintf(text, size, format, arguments);
    if (length < size) return length;
    if (size < sizeof ellipsis) {
        text[0] = '\0';
        return 0;
    }
    const size_t kept = (size_t)weft__text_prefix(text, size - sizeof ellipsis);
    memcpy(text + kept, ellipsis, sizeof ellipsis);
    return kept + sizeof ellipsis - 1;
}

size_t weft__format(char *text, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t length = weft__vformat(text, size, format, arguments);
    va_end(arguments);
    return length;
}

void weft__report(weft_diagnostics diagnostics, weft_status status, const char *message) {
    if (diagnostics.report) {
        diagnostics.report(diagnostics.user, status, message);
    } else {
        (void)fprintf(stderr, "weft: %s\n", message);
    }
}
