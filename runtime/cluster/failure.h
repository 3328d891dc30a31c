// The first failure of a tile, a rank or the cluster. Which is first never depends on the ranks.
#ifndef WEFT_CLUSTER_FAILURE_H
#define WEFT_CLUSTER_FAILURE_H

#include <weft/cluster.h>

#include "ecs/base/os.h"
#include "ecs/base/text.h"

enum { NO_TILE = WEFT_MAX_TILES, FAILURE_TEXT = 1024 };

/// A failure that breaks the cluster comes before any other; then they go by the rest, in order.
struct cause {
    weft_status status;
    bool breaks;
    uint32_t tile;  // 0 for what concerns none, which then comes first.
    uint32_t place; // In the plan; or a rank.
    uint64_t key;
};

struct failure {
    struct cause cause;
    bool told;   // This rank's diagnostic callback has had the text.
    bool shared; // The other ranks know of it.
    char text[FAILURE_TEXT];
};

bool weft__precedes(struct cause cause, struct cause other);

/// Keeps the failure if it is the first, and returns whether it is.
COLD PRINTF(3) bool weft__note_failure(struct failure *first, struct cause cause,
                                       const char *format, ...);

/// All-zero diagnostics mean stderr.
COLD PRINTF(3) weft_status
    weft__tell(weft_diagnostics diagnostics, weft_status status, const char *format, ...);

#endif
