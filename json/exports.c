// Compiles the inline functions of this layer's header as exported ones, for other languages.
#include <weft/ecs.h>

#undef WEFT_INLINE
#define WEFT_INLINE WEFT_API
#include <weft/json.h>
