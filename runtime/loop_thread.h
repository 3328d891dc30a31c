// Knows which thread runs the loop, and whether it is running now, also when the host calls
// uv_run() itself.
#ifndef WEFT_RUNTIME_LOOP_THREAD_H
#define WEFT_RUNTIME_LOOP_THREAD_H

#include "runtime/state.h"

/// Puts the handles of `runtime->probe` on the loop, and returns how many they are. They do not
/// keep the loop alive.
int weft__probe_open(weft_runtime *runtime);

/// Closes them. Each handle's `data` is the runtime.
void weft__probe_close(weft_runtime *runtime, uv_close_cb on_closed);

/// Makes this the loop thread, for a call that runs the loop. Reports WEFT_ERR_BUSY if the loop is
/// running, because libuv's loop must not be entered twice.
weft_status weft__loop_enter(weft_runtime *runtime, const char *call);

/// Ends such a call.
void weft__loop_leave(weft_runtime *runtime);

#endif
