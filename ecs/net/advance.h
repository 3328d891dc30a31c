// A client's update, with all that it needs of a scheduler.
#ifndef WEFT_ECS_NET_ADVANCE_H
#define WEFT_ECS_NET_ADVANCE_H

#include <weft/net.h>

struct ticker {
    const weft_world *world;
    weft_status (*tick)(void *arg, uint64_t number);
    void *arg;
};

/// `ticker` is NULL for a client that does not predict.
weft_status weft__client_advance(weft_client *client, const struct ticker *ticker,
                                 const char *call);

#endif
