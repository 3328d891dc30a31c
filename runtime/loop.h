// The runtime's work on the libuv loop. For the loop thread.
#ifndef WEFT_RUNTIME_LOOP_H
#define WEFT_RUNTIME_LOOP_H

#include "runtime/state.h"

/// Puts the runtime's handles on the loop. Returns a libuv error, with nothing left on the loop, if
/// it cannot.
int weft__loop_join(weft_runtime *runtime);

/// Does all that is due, and sets the alarm for the rest.
void weft__loop_serve(weft_runtime *runtime);

#endif
