// A type as the bytes describe it, before it is matched to any of the world's.
#ifndef WEFT_ECS_FORMAT_LAYOUT_H
#define WEFT_ECS_FORMAT_LAYOUT_H

#include "ecs/format/decoder.h"

/// Its names lie in the input, and its lists in the decoder's memory.
struct layout {
    bool buffer;    // Each value is a count, and that many of what the rest describes.
    enum form form; // At most FORM_SAVED: detailed fields are fields too.
    uint32_t size;  // Of a written value or element; 0 for FORM_SAVED.
    uint32_t field_count;
    weft_field *fields;   // Their offsets are those in a written value.
    weft_detail *details; // One for each field, then the list's end; or NULL.
};

void weft__get_layout(struct decoder *decoder, struct layout *layout);

/// Describes a type that holds such values as they are: packed and not aligned. What a `save` hook
/// wrote is a buffer of bytes.
weft_component_desc weft__layout_desc(const struct layout *layout, const char *name);

static inline const weft_enumerator *saved_enumerators(const struct layout *layout,
                                                       uint32_t field) {
    return layout->details ? layout->details[field].enumerators : NULL;
}

#endif
