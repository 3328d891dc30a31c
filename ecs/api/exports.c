// Compiles the inline functions of this layer's headers as exported ones, for other languages.
#define WEFT_INLINE WEFT_API
#include <weft/ecs.h>
