// Reading types and values, and converting them to the world's.
#ifndef WEFT_ECS_FORMAT_CONVERT_H
#define WEFT_ECS_FORMAT_CONVERT_H

#include "ecs/format/decoder.h"

const struct definition *weft__get_reference(struct decoder *decoder, enum kind kind);

/// Fills raw memory with values of the world's type. Adds the held ones to `*held`.
void weft__get_values(struct decoder *decoder, const struct definition *definition, char *to,
                      size_t count, size_t *held);

/// The tag's index in `world`, which names it if need be.
uint32_t weft__name_tag(struct decoder *decoder, weft_world *world, const char *name);

#endif
