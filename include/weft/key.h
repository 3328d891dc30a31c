// Keys: numbers that name entities, and that a model may choose.
#ifndef WEFT_KEY_H
#define WEFT_KEY_H

#include <weft/world.h>

WEFT_BEGIN_C

/// Choose any below 2^48. The next sync replaces a 0 with a new key above those, in row order, and
/// reports a key that two entities have (WEFT_ERR_DUPLICATE).
typedef uint64_t weft_key;

/// The component "weft.Key", which holds a weft_key. The first call registers it, and must come
/// between ticks. Null on failure.
WEFT_API weft_component weft_key_component(weft_world *world);

/// weft_ctx_random() by key, so that the numbers do not depend on the entities' ids.
WEFT_API uint64_t weft_ctx_random_key(const weft_ctx *ctx, weft_key key, uint32_t draw);

WEFT_END_C

#endif
