// Converting one written value that is not a buffer, or one element of a buffer.
#ifndef WEFT_ECS_FORMAT_ELEMENT_H
#define WEFT_ECS_FORMAT_ELEMENT_H

#include "ecs/format/definition.h"

/// Fills raw memory from `size` written bytes, and notes what does not fit. `owner` may be 0.
void weft__convert_element(struct decoder *decoder, struct definition *definition, char *to,
                           const char *from, size_t size, weft_entity owner);

#endif
