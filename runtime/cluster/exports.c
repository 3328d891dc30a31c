// Compiles the inline functions of this layer's headers as exported ones, for other languages.
#include <weft/sched.h>

#undef WEFT_INLINE
#define WEFT_INLINE WEFT_API
#include <weft/cluster.h>
