// The files in page/, which embed.cmake turns into this table.
#ifndef WEFT_INSPECT_PAGE_FILES_H
#define WEFT_INSPECT_PAGE_FILES_H

#include <stddef.h>

struct page_file {
    const char *name; // NULL ends the table.
    const char *type;
    const unsigned char *bytes;
    size_t size;
};

extern const struct page_file weft__page_files[];

#endif
