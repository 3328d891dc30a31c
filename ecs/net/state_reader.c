// Taking a server's packet. All of it is checked before anything changes, with the messages that
// its segments complete. States apply in order, so a late one is passed over and never confirmed.
#include "ecs/core/check.h"
#include "ecs/net/client_events.h"
#include "ecs/net/clock.h"
#include "ecs/net/record_reader.h"

struct state {
    uint32_t frame, number, inputs_applied, inputs_received, heard_update;
    uint64_t tick, late_inputs, heard_tick;
    struct bit_reader records;
    bool complete, joined;
    struct incoming channels[CHANNEL_COUNT];
};

static void get_head(const weft_client *client, struct bit_reader *reader, struct state *state) {
    state->frame = get_word(reader);
    state->tick = get_number(reader, MOST_TICK);
    state->number = (uint32_t)get_number(reader, WEFT_NET_MAX_CLIENTS);
    state->inputs_applied = get_word(reader);
    state->inputs_received = state->inputs_applied + (uint32_t)get_number(reader, INT32_MAX);
    state->late_inputs = get_number(reader, UINT64_MAX);
    state->heard_update = (uint32_t)get_number(reader, client->updates);
    state->heard_tick = state->tick + unzigzag(get_number(reader, UINT64_MAX));
    expect(reader, state->frame && state->heard_tick <= MOST_TICK + 1);
    if (state->frame <= client->frame) return;
    const uint32_t timed = client->inputs_timed;
    expect(reader, timed - state->inputs_applied <= timed - client->inputs_applied &&
                       timed - state->inputs_received <= timed - state->inputs_applied);
}

// The next two return false if there is no memory.

static bool check_messages(weft_client *client, struct bit_reader *reader, uint32_t number,
                           struct incoming *channel) {
    for (struct bit_reader message;
         !reader->failed && weft__channel_next(channel, &channel->checked, &message);) {
        const bool enough = number == CHANNEL_EVENTS
                                ? weft__event_get(client, &message) != NULL
                                : weft__large_values_get(client, &message, false);
        if (!enough && !message.failed) return false;
        expect(reader, expect_end(&message));
    }
    return true;
}

static bool check_body(weft_client *client, struct bit_reader *reader, struct state *state) {
    state->records = *reader;
    if (!weft__records_get(client, reader, false)) return false;
    state->complete = get_bits(reader, 1);
    state->joined = get_bits(reader, 1);
    for (uint32_t i = 0; i < CHANNEL_COUNT; i++) {
        if (!weft__segment_get(client->protocol.memory, reader, &client->channels[i],
                               &state->channels[i]) ||
            !check_messages(client, reader, i, &state->channels[i])) {
            return false;
        }
    }
    expect_end(reader);
    return true;
}

static bool apply_large_values(weft_client *client) {
    struct incoming *const channel = &client->channels[CHANNEL_LARGE];
    uint32_t done = 0;
    struct bit_reader message;
    for (uint32_t at = 0; weft__channel_next(channel, &at, &message); done = at) {
        if (!weft__large_values_get(client, &message, true)) break;
    }
    weft__channel_drop(client->protocol.memory, channel, done);
    return !channel->checked;
}

static bool apply(weft_client *client, struct state *state) {
    const uint32_t skipped = state->frame - client->frame;
    client->ack_bits = skipped < ACK_BITS ? client->ack_bits >> skipped : 0;
    client->frame = state->frame;
    client->endpoint.agreed = true;
    client->inputs_applied = state->inputs_applied;
    client->inputs_received = state->inputs_received;
    client->stats.number = state->number;
    client->stats.confirmed_tick = state->tick;
    client->stats.late_inputs = state->late_inputs;
    client->stats.complete = false;
    weft__clock_hear(client, state->heard_update, state->heard_tick);
    memcpy(client->channels, state->channels, sizeof client->channels);
    if (!weft__records_get(client, &state->records, true) || !apply_large_values(client))
        return false;
    client->ack_bits |= 1U << (ACK_BITS - 1);
    client->joined |= state->joined;
    client->stats.complete = state->complete;
    client->stats.states++;
    if (state->complete) client->complete_tick = state->tick;
    return true;
}

static weft_status receive(weft_client *client, const void *bytes, size_t size) {
    struct bit_reader reader;
    const weft_status status = weft__packet_open(&client->endpoint, bytes, size, &reader);
    if (status) return status;
    struct state state;
    get_head(client, &reader, &state);
    if (!reader.failed && state.frame <= client->frame) return WEFT_OK;
    const bool enough = check_body(client, &reader, &state);
    if (reader.failed) return weft__packet_malformed(&client->endpoint);
    return enough && apply(client, &state)
               ? WEFT_OK
               : weft__no_memory(client->protocol.types, "read a packet");
}

weft_status weft_client_receive(weft_client *client, const void *bytes, size_t size) {
    if (!client) return weft__check_given(NULL, client, "client", __func__);
    weft_status status = weft__check_idle(client->world, __func__);
    if (status) return status;
    status = receive(client, bytes, size);
    client->stats.refused += status != WEFT_OK;
    return status;
}
