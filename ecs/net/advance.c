// An update writes the confirmed state, rolls back and replays if the prediction for that tick was
// wrong, and then runs the new ticks. An input goes to the same tick on both sides, unless it is
// late.
#include "ecs/net/advance.h"

#include "ecs/core/check.h"
#include "ecs/net/client_events.h"
#include "ecs/net/clock.h"
#include "ecs/net/ghosts.h"
#include "ecs/net/mirroring.h"
#include "ecs/net/prediction.h"

static weft_status emit_inputs(weft_client *client, uint64_t tick) {
    const struct item *const item = client->protocol.input;
    if (client->inputs_timed - client->inputs_emitted >
        client->inputs_timed - client->inputs_applied)
        client->inputs_emitted = client->inputs_applied;
    weft_status status = WEFT_OK;
    for (uint32_t count = 0;
         !status && count < WEFT_NET_INPUTS_PER_TICK &&
         client->inputs_emitted != client->inputs_timed &&
         client->input_ticks[client->inputs_emitted % WEFT_NET_MAX_INPUTS] <= tick;
         count++) {
        char *const input = client_scratch(client, item->stride);
        if (!input) return weft__no_memory(client->world, "emit an input");
        memcpy(input, client_input_at(client, client->inputs_emitted++), item->stride);
        weft__structs_map(item, input, 1, weft__to_local, client);
        if (item->address)
            memcpy(input + item->address->offset, &client->stats.number, sizeof(uint32_t));
        status = weft_emit(client->world, (weft_queue){item->handle}, input, item->stride);
    }
    return status;
}

static weft_status run_tick(weft_client *client, const struct ticker *ticker, uint64_t tick) {
    weft_status status = emit_inputs(client, tick);
    keep_first(&status, ticker->tick(ticker->arg, tick));
    keep_first(&status, weft__prediction_keep(client, tick + 1));
    return status;
}

static weft_status replay(weft_client *client, const struct ticker *ticker) {
    bool done;
    weft_status status = weft__mirrors_write(client, MIRROR_ROLLBACK, &done);
    if (!done) return status;
    client->must_redo = false;
    client->inputs_emitted = client->inputs_applied;
    keep_first(&status, weft__prediction_keep(client, client->stats.confirmed_tick));
    client->stats.replaying = true;
    for (uint64_t tick = client->stats.confirmed_tick; tick < client->stats.predicted_tick;
         tick++) {
        keep_first(&status, run_tick(client, ticker, tick));
        client->stats.replayed_ticks++;
    }
    client->stats.replaying = false;
    return status;
}

static weft_status reconcile(weft_client *client, const struct ticker *ticker) {
    const bool predicting = ticker && client->running;
    if (client->restored && !weft__ghosts_adopt(client))
        return weft__no_memory(client->world, "find the mirrors");
    if (predicting) weft__early_spawns_merge(client);
    bool done;
    weft_status status =
        weft__mirrors_write(client, predicting ? MIRROR_UNPREDICTED : MIRROR_ALL, &done);
    if (!done) return status;
    if (predicting && !client->must_redo) {
        const enum verdict verdict = weft__prediction_check(client);
        client->stats.mispredictions += verdict == PREDICTION_WRONG;
        client->must_redo = verdict != PREDICTION_HOLDS;
    }
    client->must_redo |= !predicting;
    if (predicting && client->must_redo) keep_first(&status, replay(client, ticker));
    keep_first(&status, weft__events_emit(client));
    weft__ghosts_sweep(client, false);
    return status;
}

weft_status weft__client_advance(weft_client *client, const struct ticker *ticker,
                                 const char *call) {
    if (!client) return weft__check_given(NULL, client, "client", call);
    weft_status status = weft__check_idle(client->world, call);
    if (status) return status;
    if (ticker && ticker->world != client->world) {
        return weft__fail(client->world, WEFT_ERR_FOREIGN,
                          "%s needs a scheduler of the client's own world", call);
    }
    uint32_t ticks = weft__clock_advance(client);
    status = reconcile(client, ticker);
    for (; ticks; ticks--) {
        const uint64_t tick = client->stats.predicted_tick;
        for (uint32_t count = 0;
             count < WEFT_NET_INPUTS_PER_TICK && client->inputs_timed != client->inputs_end;
             count++)
            client->input_ticks[client->inputs_timed++ % WEFT_NET_MAX_INPUTS] = tick;
        if (ticker && !client->must_redo) keep_first(&status, run_tick(client, ticker, tick));
        client->stats.predicted_tick++;
    }
    return status;
}

weft_status weft_client_update(weft_client *client) {
    return weft__client_advance(client, NULL, __func__);
}
