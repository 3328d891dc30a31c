// Waits for requests that the loop thread starts and finishes.
#ifndef WEFT_RUNTIME_AWAIT_H
#define WEFT_RUNTIME_AWAIT_H

#include "runtime/state.h"

/// Starts the new waits and, in a stop, cancels those that can be cancelled. For the loop thread.
void weft__waits_serve(weft_runtime *runtime);

/// weft_await(), whose failure reads "cannot <verb> <path>". `path` may be NULL.
weft_status weft__await(weft_runtime *runtime, const weft_await_desc *desc, const char *verb,
                        const char *path);

#endif
