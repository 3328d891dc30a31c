// A subject's recent ticks. No call may be made with the hub's lock held.
#ifndef WEFT_INSPECT_HISTORY_H
#define WEFT_INSPECT_HISTORY_H

#include "runtime/inspect/state.h"

enum { MAX_KEPT_TICKS = 3600 };

/// These two are for whoever has the world. Turning it off frees its ticks. The problem is static.
void weft__history_switch(struct subject *subject, bool on, const char *problem);

/// Keeps the world as it is now, if the history is on and lacks that.
void weft__history_record(struct subject *subject);

/// Returns a reference to the state before that tick, or NULL.
weft_snapshot *weft__history_find(struct subject *subject, uint64_t tick);

/// This subject's share of the inspector's budget.
size_t weft__history_budget(const struct subject *subject);

#endif
