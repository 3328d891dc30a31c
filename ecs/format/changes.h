// Telling the caller of a load what it changes, and what it loses.
#ifndef WEFT_ECS_FORMAT_CHANGES_H
#define WEFT_ECS_FORMAT_CHANGES_H

#include "ecs/format/decoder.h"

/// For all but losses. It makes the change's text.
void weft__note_change(const struct decoder *decoder, weft_load_change change);

/// Reports the text too, and if the decoder is strict fails it with `status`.
PRINTF(4)
void weft__note_loss(struct decoder *decoder, weft_load_change change, weft_status status,
                     const char *format, ...);

/// Reports how many values did not fit, if there were too many to report each.
void weft__note_unfit_total(const struct decoder *decoder);

#endif
