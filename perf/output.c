// Errors and output files. Writes are checked once, through the stream's error flag, on closing.
#include "perf/output.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

bool complain(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *at = message; *at; at++) {
        if ((unsigned char)*at < ' ') *at = '?';
    }
    fprintf(stderr, "weft-bench: %s\n", message);
    return false;
}

FILE *output_open(const char *path) {
    FILE *const file = fopen(path, "wb");
    if (!file) complain("cannot create %s: %s", path, strerror(errno));
    return file;
}

bool output_close(FILE *file, const char *path) {
    const bool failed = ferror(file);
    if (fclose(file) == 0 && !failed) return true;
    return complain("cannot write %s: %s", path, strerror(errno));
}

static bool write_file(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}

weft_sink output_sink(FILE *file) {
    return (weft_sink){write_file, file};
}
