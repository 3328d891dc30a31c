// Reading types and values, and converting them to the world's.
#ifndef WEFT_ECS_FORMAT_CONVERT_H
#define WEFT_ECS_FORMAT_CONVERT_H

#include "ecs/format/definition.h"

/// NULL after a failure. Callers must leave out what is `dropped`, and skip its values.
const struct definition *weft__get_reference(struct decoder *decoder, enum kind kind);

/// Fills raw memory with values of the world's type. Adds the held ones to `*held`, after a failure
/// too.
void weft__get_values(struct decoder *decoder, const struct definition *definition, char *to,
                      size_t count, size_t *held);
void weft__skip_values(struct decoder *decoder, const struct definition *definition, size_t count);

/// Fills raw memory with a value that the input lacks.
void weft__new_value(const struct type *type, char *to, size_t *held);

/// Checks that the body has been read to its end, and reports the losses that only then are known.
void weft__decoder_finish(struct decoder *decoder);

/// The tag's index in `world`, which names it if need be.
uint32_t weft__name_tag(struct decoder *decoder, weft_world *world, const char *name);

#endif
