// Nothing that a file holds can start a new line, or speak to the terminal.
#include "cli/print.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

void print_text(FILE *file, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        const bool is_c1 = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        at += is_c1;
        (void)putc(is_c1 || *at < ' ' || *at == 0x7f ? '?' : *at, file);
    }
}

static bool complained;

void forget_complaint(void) {
    complained = false;
}

int complain(const char *format, ...) {
    if (complained) return 2;
    complained = true;
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)fflush(stdout);
    (void)fputs("weft: ", stderr);
    print_text(stderr, message);
    (void)fputc('\n', stderr);
    return 2;
}

static void report(void *user, weft_status status, const char *message) {
    (void)status;
    complain("%s%s%s", user ? (const char *)user : "", user ? ": " : "", message);
}

weft_diagnostics complaining_diagnostics(const char *subject) {
    return (weft_diagnostics){report, (void *)subject};
}

static bool write_stream(void *file, const void *bytes, size_t size) {
    if (fwrite(bytes, 1, size, file) == size) return true;
    complain("cannot write the output: %s", strerror(errno));
    return false;
}

weft_sink stream_sink(FILE *file) {
    return (weft_sink){write_stream, file};
}
