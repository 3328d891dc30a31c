// What the pictures have in common. This folder is compiled into both the inspector and the HTML
// report, and needs only the core libraries.
#ifndef WEFT_INSPECT_DRAWING_MARKUP_H
#define WEFT_INSPECT_DRAWING_MARKUP_H

#include <stdio.h>

/// Writes at most `limit` characters, escaped for an element or a quoted attribute, with an
/// ellipsis if there were more.
void weft__markup_text(FILE *page, const char *text, size_t limit);

/// The colour of the system at that place in the plan; the same in every picture.
const char *weft__system_colour(size_t system);

#endif
