// The requests' side: getting things from whoever has a subject's world. The caller has the
// subject's turn, and every wait is bounded.
#ifndef WEFT_INSPECT_ASK_H
#define WEFT_INSPECT_ASK_H

#include "runtime/inspect/state.h"

/// Returns the newest sample, after waiting for another if one is due; or NULL if there is none
/// yet. It lasts until the turn ends, or this is next called for that kind.
const struct sample *weft__ask_sample(struct subject *subject, enum sample_kind kind);

/// Puts off a running subject's next snapshot, to pay for processor time that a request has used.
void weft__charge_request(struct subject *subject, uint64_t cost_ns);

/// Has the function run between ticks. Returns false if it has not been, and will not be.
bool weft__ask_task(struct subject *subject, void (*run)(void *user), void *user);

enum pace { PACE_PAUSE, PACE_RESUME, PACE_STEP };

/// Returns whether it has taken effect. If not, it still will.
bool weft__ask_pace(struct subject *subject, enum pace pace);

#endif
