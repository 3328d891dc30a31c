// Commands run in the test's folder, where their output is kept in files.
#define _XOPEN_SOURCE 700
#include "test/perf/shell.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

const char *file_text(const char *path) {
    static char text[1 << 16];
    FILE *const file = fopen(path, "rb");
    cr_assert(file, "%s is missing", path);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static void run(int status, const char *command) {
    const int result = system(command);
    cr_assert(WIFEXITED(result) && WEXITSTATUS(result) == status, "%s\nexited with %d, not %d:\n%s",
              command, WEXITSTATUS(result), status, file_text("err"));
}

void bench(int status, const char *arguments) {
    char command[4096];
    snprintf(command, sizeof command, "'%s/weft-bench' >out 2>err %s", WEFT_BIN_DIR, arguments);
    run(status, command);
}

const char *parsed(const char *kind, const char *path) {
    char command[4096];
    snprintf(command, sizeof command, "'%s' -I '%s/test/perf/parse_output.py' %s %s >parsed 2>err",
             PYTHON, WEFT_SOURCE_DIR, kind, path);
    run(0, command);
    return file_text("parsed");
}
