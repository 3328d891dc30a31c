// The lives of the hub and its subjects.
#ifndef WEFT_INSPECT_SUBJECT_H
#define WEFT_INSPECT_SUBJECT_H

#include "runtime/inspect/state.h"

/// These two give a reference, or NULL if there is no memory.
struct hub *weft__hub_create(const weft_inspector_desc *desc);
struct subject *weft__subject_create(struct hub *hub, const char *name, weft_sched *sched);

/// Ends every wait, now and later.
void weft__hub_close(struct hub *hub);
void weft__hub_release(struct hub *hub);

/// Lets requests find it.
void weft__subject_publish(struct subject *subject);

/// Returns a reference to the subject of that name, or with NULL to the first; or NULL.
struct subject *weft__subject_find(struct hub *hub, const char *name);

/// Gives references to at most `count` subjects from `offset` on, and returns how many.
size_t weft__subjects_list(struct hub *hub, size_t offset, struct subject **listed, size_t count,
                           size_t *total);

/// Hides a published subject, waits for the request that has its turn, frees all that it holds of
/// the world, and drops the first reference. For whoever has the world.
void weft__subject_end(struct subject *subject);
void weft__subject_release(struct subject *subject);

/// Frees its samples. The caller has its turn.
void weft__subject_drop_samples(struct subject *subject);

#endif
