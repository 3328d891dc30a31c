// All outside text in a picture or a report goes through weft__markup_text().
#include "runtime/inspect/drawing/markup.h"

#include <string.h>

#include "ecs/base/utf8.h"

void weft__markup_text(FILE *page, const char *text, size_t limit) {
    for (size_t written = 0; *text; written++) {
        size_t length = weft__utf8_length(text);
        if (written + 1 >= limit && text[length ? length : 1]) {
            fputs("&#8230;", page);
            return;
        }
        if (!length || (unsigned char)*text < ' ') {
            fputs("&#65533;", page);
            length = 1;
        } else if (strchr("<>&\"'", *text)) {
            fprintf(page, "&#%d;", *text);
        } else {
            fwrite(text, 1, length, page);
        }
        text += length;
    }
}

const char *weft__system_colour(size_t system) {
    static const char *const colours[] = {"#7f8fa9", "#b39b7d", "#4c8be0", "#f28e2b", "#59a14f",
                                          "#a5d68f", "#b07aa1", "#edc948", "#45b5ad", "#9c755f",
                                          "#ff9da7", "#d37295", "#e15759", "#3a5ba8", "#9ccbf0",
                                          "#c9b3e6", "#8a8f2a", "#6b4c9a"};
    return colours[system % (sizeof colours / sizeof *colours)];
}
