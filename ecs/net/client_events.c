// An event whose subject had no room in its packet waits a while for it, and holds up the rest.
#include "ecs/net/client_events.h"

#include "ecs/core/check.h"
#include "ecs/net/ghosts.h"

enum { MOST_WAITS = 32 };

const struct item *weft__event_get(weft_client *client, struct bit_reader *reader) {
    const uint32_t nth = get_gamma(reader) - 1;
    if (!expect(reader, nth < client->protocol.event_count)) return NULL;
    const struct item *const item = client_item(client, client->protocol.state_count + nth);
    char *const value = client_scratch(client, item->stride);
    if (!value) return NULL;
    weft__struct_get(reader, item, memset(value, 0, item->stride), false);
    return item;
}

static bool lacks_subject(const weft_client *client, const struct item *item) {
    if (!item->address || item->address->type != WEFT_ENTITY) return false;
    weft_entity subject;
    memcpy(&subject, client->scratch.at + item->address->offset, sizeof subject);
    return !weft__ghost_of(client, subject);
}

/// A mirror that has just gone gives its dead id.
static weft_entity to_last_local(weft_entity remote, const void *client) {
    const struct ghost *const ghost = weft__ghost_of(client, remote);
    return ghost ? ghost->local : 0;
}

weft_status weft__events_emit(weft_client *client) {
    struct incoming *const channel = &client->channels[CHANNEL_EVENTS];
    weft_status status = WEFT_OK;
    uint32_t done = 0;
    struct bit_reader message;
    for (uint32_t at = 0; weft__channel_next(channel, &at, &message); done = at) {
        const struct item *const item = weft__event_get(client, &message);
        if (!item) {
            status = weft__no_memory(client->world, "read an event");
            break;
        }
        if (!client->stats.complete && client->event_waits < MOST_WAITS &&
            lacks_subject(client, item)) {
            client->event_waits++;
            break;
        }
        weft__structs_map(item, (char *)client->scratch.at, 1, to_last_local, client);
        status =
            weft_emit(client->world, (weft_queue){item->handle}, client->scratch.at, item->stride);
        if (status) break;
    }
    if (done == channel->checked) client->event_waits = 0;
    weft__channel_drop(client->protocol.memory, channel, done);
    return status;
}
