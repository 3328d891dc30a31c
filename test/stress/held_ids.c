// A replica and open transactions in a world that goes back and forth between its snapshots, while
// its systems spawn and despawn. A model says which entity each id stands for.
#include <stdlib.h>
#include <weft/ecs.h>

#include "test/stress/trial.h"

enum { REMOTES = 5, MOST_STATES = 4, ACTIONS = 14 };

/// What a delta leads to. A value of 0 is an entity that does not exist.
struct sent {
    weft_snapshot *snapshot;
    weft_entity remotes[REMOTES];
    uint64_t values[REMOTES];
};

/// What the replica should have.
struct model {
    const struct sent *sent; // NULL before the first delta.
    weft_entity locals[REMOTES];
};

/// A state of the world, and a transaction on the entity that was spawned last before it. No other
/// entity, in any branch of history, has that one's label.
struct state {
    weft_snapshot *snapshot;
    struct model model;
    weft_entity labelled;
    uint64_t label;
    weft_transaction *transaction;
};

struct episode {
    struct trial *trial;
    uint64_t dice, last_number;
    weft_world *sender;
    weft_component original, mirrored, label;
    weft_query *mirrors;
    weft_replica *replica;
    struct model model;
    struct sent sent[ACTIONS + 1];
    struct state states[MOST_STATES];
    uint32_t sent_count, state_count;
};

static uint64_t number_of(const struct episode *episode, weft_entity entity,
                          weft_component component) {
    const uint64_t *const number = WEFT_GET(episode->trial->world, entity, uint64_t, component);
    return number ? *number : 0;
}

static void check_replica(const struct episode *episode) {
    struct trial *const trial = episode->trial;
    const struct model *const model = &episode->model;
    size_t living = 0;
    for (uint32_t i = 0; model->sent && i < REMOTES; i++) {
        const weft_entity remote = model->sent->remotes[i], local = model->locals[i];
        const bool alive = weft_alive(trial->world, local);
        living += alive;
        if (weft_replica_local(episode->replica, remote) != (alive ? local : 0) ||
            weft_replica_remote(episode->replica, local) != (alive ? remote : 0)) {
            fault(trial, "the replica does not have the model's mirrors");
        }
        if (alive && number_of(episode, local, episode->mirrored) != model->sent->values[i])
            fault(trial, "a mirror has another value than was sent");
    }
    if (weft_query_count(episode->mirrors) != living)
        fault(trial, "an entity that is no mirror has a mirror's component");
}

static const struct sent *change_sender(struct episode *episode) {
    struct sent *const sent = &episode->sent[episode->sent_count++];
    if (sent > episode->sent) *sent = sent[-1];
    for (uint32_t i = 0; i < REMOTES; i++) {
        if (one_in(&episode->dice, 2)) continue;
        sent->values[i] = ++episode->last_number;
        const weft_value value = WEFT_VALUE(episode->original, (uint64_t){sent->values[i]});
        if (!sent->remotes[i]) {
            sent->remotes[i] = weft_spawn(episode->sender, &value, 1);
        } else if (one_in(&episode->dice, 2)) {
            (void)weft_set(episode->sender, sent->remotes[i], value);
        } else {
            (void)weft_despawn(episode->sender, sent->remotes[i]);
            sent->remotes[i] = sent->values[i] = 0;
        }
    }
    if (!(sent->snapshot = weft_snapshot_take(episode->sender))) abort();
    return sent;
}

/// Sends a full delta, one from the model's base, or one from the sender's previous state.
static void send_delta(struct episode *episode) {
    struct trial *const trial = episode->trial;
    struct model *const model = &episode->model;
    const struct sent *const to = change_sender(episode);
    const uint32_t way = to == episode->sent ? 0 : roll(&episode->dice, 4);
    const struct sent *const from = !way ? NULL : way == 1 ? model->sent : to - 1;
    weft_buffer bytes = {0};
    const weft_delta_desc desc = {.from = from ? from->snapshot : NULL, .to = to->snapshot};
    if (weft_delta_write(&desc, weft_buffer_sink(&bytes))) abort();
    weft_status status = WEFT_OK;
    CALL(trial, "delta", status = weft_replica_apply(episode->replica, bytes.bytes, bytes.size));
    weft_buffer_free(&bytes);
    if (from &&
        (!model->sent || memcmp(from->values, model->sent->values, sizeof from->values) != 0)) {
        if (status != WEFT_ERR_CONFLICT) fault(trial, "a delta for another base was not refused");
        return;
    }
    // The sender's rows may be in another order though its values are the same again.
    if (status == WEFT_ERR_CONFLICT && from && from != model->sent) return;
    if (status && !trial->hooks_ran) {
        if (status != WEFT_ERR_LIMIT) fault(trial, "a delta for the replica's base was refused");
        return;
    }
    reach(trial, REACHED_DELTAS, 1);
    for (uint32_t i = 0; i < REMOTES; i++) {
        if (from && from->remotes[i] == to->remotes[i]) continue;
        model->locals[i] = weft_replica_local(episode->replica, to->remotes[i]);
        if (to->remotes[i] && !model->locals[i] && !trial->hooks_ran)
            fault(trial, "an entity that entered has no mirror");
    }
    model->sent = to;
}

static weft_status open_transaction(const struct episode *episode, struct state *state) {
    weft_transaction_destroy(state->transaction);
    if (!(state->transaction = weft_transaction_create(state->snapshot))) return WEFT_ERR_NO_MEMORY;
    return weft_transaction_set(state->transaction, state->labelled,
                                WEFT_VALUE(episode->label, (uint64_t){state->label}));
}

static void keep_state(struct episode *episode) {
    struct trial *const trial = episode->trial;
    if (episode->state_count == MOST_STATES) return;
    struct state *const state = &episode->states[episode->state_count++];
    state->label = ++episode->last_number;
    const weft_value label = WEFT_VALUE(episode->label, (uint64_t){state->label});
    CALL(trial, "label", weft_spawn_many(trial->world, 1, &label, 1, &state->labelled));
    MAKE(trial, "snapshot", state->snapshot = weft_snapshot_take(trial->world));
    state->model = episode->model;
    if (weft_snapshot_alive(state->snapshot, state->labelled))
        CALL(trial, "transaction", open_transaction(episode, state));
}

static void commit(struct episode *episode, struct state *state) {
    struct trial *const trial = episode->trial;
    if (!state->transaction) return;
    const bool same = number_of(episode, state->labelled, episode->label) == state->label;
    reach(trial, REACHED_STRANGERS, !same && weft_alive(trial->world, state->labelled));
    weft_status status = WEFT_OK;
    CALL(trial, "commit", status = weft_transaction_commit(state->transaction, trial->world));
    if (status != (same ? WEFT_OK : WEFT_ERR_STALE))
        fault(trial, "a commit on %s entity was %s", same ? "its own" : "another or a dead",
              weft_status_name(status));
    if (!status) CALL(trial, "transaction", open_transaction(episode, state));
}

static void act(struct episode *episode) {
    struct trial *const trial = episode->trial;
    const uint32_t action = roll(&episode->dice, 10);
    const struct state *const state = &episode->states[roll(&episode->dice, episode->state_count)];
    if (action < 4) {
        send_delta(episode);
    } else if (action < 6) {
        keep_state(episode);
    } else if (action < 9) {
        rollback_go_to(trial, state->snapshot, one_in(&episode->dice, 4));
        episode->model = state->model;
    } else {
        script_step(trial, stir(&episode->dice, action));
    }
    inspect(trial, true);
    check_replica(episode);
    inspect(trial, false);
    commit(episode, &episode->states[roll(&episode->dice, episode->state_count)]);
}

static weft_component register_number(weft_world *world, const char *name) {
    return weft_component_register_plain(world, name, sizeof(uint64_t), 0);
}

void held_ids_play(struct trial *trial, uint64_t dice) {
    struct episode episode = {.trial = trial, .dice = dice, .sender = weft_world_create(NULL)};
    weft_world *const world = trial->world;
    episode.original = register_number(episode.sender, "mirrored");
    MAKE(trial, "component", (episode.mirrored = register_number(world, "mirrored")).id);
    MAKE(trial, "component", (episode.label = register_number(world, "label")).id);
    const weft_query_desc mirrors = {.terms = {weft_reads(episode.mirrored)},
                                     .include_inactive = true};
    MAKE(trial, "query", episode.mirrors = weft_query_create(world, &mirrors));
    MAKE(trial, "replica", episode.replica = weft_replica_create(world));
    trial->rolled_back = true;
    keep_state(&episode);
    for (uint32_t i = 0; i < ACTIONS; i++) act(&episode);
    for (uint32_t i = 0; i < episode.state_count; i++) {
        weft_transaction_destroy(episode.states[i].transaction);
        weft_snapshot_release(episode.states[i].snapshot);
    }
    for (uint32_t i = 0; i < episode.sent_count; i++)
        weft_snapshot_release(episode.sent[i].snapshot);
    weft_replica_destroy(episode.replica);
    weft_world_destroy(episode.sender);
}
