// Prediction: a client runs ahead of its server, and starts again from the confirmed state when the
// two disagree (docs/network.md).
#ifndef WEFT_PREDICT_H
#define WEFT_PREDICT_H

#include <weft/net.h>
#include <weft/sched.h>

WEFT_BEGIN_C

/// Does what weft_client_update() does, and ticks a scheduler of the client's world under the
/// server's tick numbers, with each tick's inputs in their queue. That is usually one tick, and
/// none or more while the lead changes.
///
/// If a mirror with the `predicted` tag was not as the server confirms, all of those first get
/// their confirmed components and tags back, unconfirmed spawns go, and the later ticks run again.
/// Nothing else is rolled back, so the systems should write only what is predicted.
WEFT_API weft_status weft_client_predict(weft_client *client, weft_sched *sched, double dt);

WEFT_END_C

#endif
