// A seen track that leaves stays until the client confirms that, so a session has at most one for
// each track. A silent client's are kept up too, since they decide which events it hears.
#include "ecs/net/interest.h"

#include <stdlib.h>

#include "ecs/net/point_grid.h"
#include "ecs/net/tracks.h"

/// A prefab without its marker would be an ordinary entity to the client.
static bool is_replicated(const weft_sender *sender, const struct archetype *archetype) {
    const struct type *const prefab =
        type_named(sender->snapshot->schema_world, KIND_COMPONENT, WEFT_PREFAB_MARKER);
    if (prefab && column_of(archetype, prefab->named.index) != NO_COLUMN)
        return item_of_component(&sender->protocol, prefab->named.index) != NO_ITEM;
    for (uint32_t i = 0; i < archetype->column_count; i++) {
        const uint32_t item = item_of_component(&sender->protocol, archetype->columns[i].component);
        if (item != NO_ITEM && !item_at(sender, item)->owner_only) return true;
    }
    return false;
}

static bool list_chunk(weft_sender *sender, struct chunk *chunk, bool everything) {
    const weft_allocator *const memory = sender->protocol.memory;
    const weft_entity *const entities = entities_of(chunk);
    if (everything && is_replicated(sender, chunk->archetype)) {
        number_vec *const general = &sender->general;
        if (!VEC_RESERVE(memory, *general, (size_t)general->count + chunk->count)) return false;
        for (uint32_t row = 0; row < chunk->count; row++)
            general->at[general->count++] = track_of(entities[row]);
    }
    if (sender->owner == NO_INDEX || column_of(chunk->archetype, sender->owner) == NO_COLUMN)
        return true;
    for (uint32_t row = 0; row < chunk->count; row++) {
        struct session *const session =
            find_session(sender, weft__owner_at(sender, (struct place){chunk, row}));
        if (session && !VEC_PUSH(memory, session->owned, track_of(entities[row]))) return false;
    }
    return true;
}

/// Where the list of the event's address starts; NULL if nobody can hear it.
static uint32_t *first_link(weft_sender *sender, const struct routed_event *event) {
    if (event->subject) {
        const uint32_t track = track_of(event->subject);
        return track < sender->tracks.count ? &sender->first_events.at[track] : NULL;
    }
    if (!event->client) return &sender->first_broadcast;
    struct session *const session = find_session(sender, event->client);
    return session ? &session->first_event : NULL;
}

/// A session then visits only the events that it hears, however many the others have.
static bool link_events(weft_sender *sender) {
    if (sender->events.count &&
        !VEC_RESERVE(sender->protocol.memory, sender->first_events, sender->tracks.count))
        return false;
    for (uint32_t link = sender->events.count; link; link--) {
        struct routed_event *const event = &sender->events.at[link - 1];
        uint32_t *const first = first_link(sender, event);
        if (!first) continue;
        event->alive = locate_in_snapshot(sender->snapshot, event->subject).chunk != NULL;
        event->next = *first;
        *first = link;
    }
    return true;
}

bool weft__interest_prepare(weft_sender *sender) {
    const weft_snapshot *const snapshot = sender->snapshot;
    double radius = 0;
    bool everything = false;
    for (uint32_t i = 0; i < sender->sessions.count; i++) {
        struct session *const session = sender->sessions.at[i];
        session->owned.count = 0;
        everything |= session->everything;
        if (session->radius > radius) radius = session->radius;
    }
    sender->general.count = 0;
    for (uint32_t nth = 0; nth < snapshot->chunk_order.count; nth++) {
        if (!list_chunk(sender, &snapshot_chunk_at(snapshot, nth)->chunk, everything)) return false;
    }
    return (radius == 0 ||
            weft__point_grid_build(sender->protocol.memory, &sender->grid, snapshot, radius)) &&
           link_events(sender);
}

void weft__interest_finish(weft_sender *sender) {
    for (uint32_t i = 0; i < sender->events.count; i++) {
        uint32_t *const first = first_link(sender, &sender->events.at[i]);
        if (first) *first = 0;
    }
    sender->events.count = sender->event_bytes.count = 0;
}

static bool find_around(const weft_sender *sender, struct lane *lane, double radius,
                        weft_entity centre) {
    const char *const position =
        raw_value(locate_in_snapshot(sender->snapshot, centre), sender->grid.position);
    return !position || weft__point_grid_find(sender->protocol.memory, &sender->grid, position,
                                              radius, &lane->found);
}

static void append(number_vec *found, const number_vec *more) {
    if (more->count) memcpy(found->at + found->count, more->at, more->count * sizeof *more->at);
    found->count += more->count;
}

/// Lists the tracks that the client sees, some maybe more than once.
static bool find_seen(const weft_sender *sender, struct lane *lane, const struct session *session) {
    number_vec *const found = &lane->found;
    found->count = 0;
    if (!VEC_RESERVE(sender->protocol.memory, *found,
                     (size_t)1 + session->owned.count + session->listed.count +
                         (session->everything ? sender->general.count : 0))) {
        return false;
    }
    found->at[found->count++] = RESOURCES;
    append(found, &session->owned);
    if (session->everything) append(found, &sender->general);
    for (uint32_t i = 0; i < session->listed.count; i++) {
        if (locate_in_snapshot(sender->snapshot, session->listed.at[i]).chunk)
            found->at[found->count++] = track_of(session->listed.at[i]);
    }
    if (session->radius == 0) return true;
    if (session->around) return find_around(sender, lane, session->radius, session->around);
    for (uint32_t i = 0; i < session->owned.count; i++) {
        const uint32_t slot = session->owned.at[i] - 1;
        const weft_entity owned = (weft_entity)record_at(sender->snapshot, slot)->generation << 32;
        if (!find_around(sender, lane, session->radius, owned | slot)) return false;
    }
    return true;
}

ALWAYS_INLINE bool take_mark(uint64_t *marks, uint32_t track) {
    const uint64_t word = marks[track / 64];
    marks[track / 64] = word & ~row_bit(track);
    return word >> track % 64 & 1;
}

static void count_viewer(weft_sender *sender, struct lane *lane, struct session *session,
                         uint32_t track, bool enters) {
    const uint32_t step = enters ? 1 : UINT32_MAX;
    if (track != RESOURCES) session->stats.visible += step;
    // Relaxed: the counts are read only after the lanes have been joined.
    if (__atomic_fetch_add(&sender->viewers.at[track], step, __ATOMIC_RELAXED) == !enters)
        lane_has(lane, VEC_PUSH(sender->protocol.memory, lane->touched, track));
}

static void merge(weft_sender *sender, struct lane *lane, struct session *session) {
    uint64_t *const marks = lane->marks.at;
    const uint32_t *const found = lane->found.at, count = lane->found.count;
    for (uint32_t i = 0; i < count; i++) marks[found[i] / 64] |= row_bit(found[i]);
    uint32_t unmatched = count;
    for (uint32_t i = session->seen_tracks.count; i--;) {
        struct seen_track *const seen_track = &session->seen_tracks.at[i];
        const bool seen = take_mark(marks, seen_track->track);
        unmatched -= seen;
        if (LIKELY(seen != seen_track->leaving)) continue;
        count_viewer(sender, lane, session, seen_track->track, seen);
        session->initial -= seen_track->initial;
        *seen_track = (struct seen_track){
            .track = seen_track->track, .leaving = !seen, .was_sent = seen_track->was_sent};
        if (!seen_track->was_sent)
            *seen_track = session->seen_tracks.at[--session->seen_tracks.count];
    }
    const bool initial = !session->first_frame;
    for (uint32_t i = 0; unmatched && i < count; i++) {
        if (LIKELY(!(marks[found[i] / 64] & row_bit(found[i])))) continue;
        marks[found[i] / 64] ^= row_bit(found[i]);
        unmatched--;
        const struct seen_track seen_track = {.track = found[i], .initial = initial};
        if (!lane_has(lane, VEC_PUSH(sender->protocol.memory, session->seen_tracks, seen_track)))
            continue;
        session->initial += initial;
        count_viewer(sender, lane, session, found[i], true);
    }
}

/// Lists the events of the subjects that are alive, or else of the dead. Those are heard by
/// whoever saw them last, which the seen tracks and the tracks still tell before the merge.
static void find_heard(const weft_sender *sender, struct lane *lane, const struct session *session,
                       bool alive) {
    for (uint32_t i = 0; i < session->seen_tracks.count; i++) {
        const struct seen_track *const seen = &session->seen_tracks.at[i];
        uint32_t link = seen->leaving ? 0 : sender->first_events.at[seen->track];
        for (; link; link = sender->events.at[link - 1].next) {
            const struct routed_event *const event = &sender->events.at[link - 1];
            if (event->alive == alive &&
                (alive || sender->tracks.at[seen->track].entity == event->subject))
                lane->hears.at[lane->hears.count++] = link;
        }
    }
}

static int ascending(const void *left, const void *right) {
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static weft_status give_events(const weft_sender *sender, struct lane *lane,
                               struct session *session) {
    struct outgoing *const channel = &session->channels[CHANNEL_EVENTS];
    number_vec *const hears = &lane->hears;
    for (uint32_t link = session->first_event; link; link = sender->events.at[link - 1].next)
        hears->at[hears->count++] = link;
    qsort(hears->at, hears->count, sizeof *hears->at, ascending);
    for (uint32_t nth = 0, broadcast = sender->first_broadcast; nth < hears->count || broadcast;) {
        const bool own = nth < hears->count && (!broadcast || hears->at[nth] < broadcast);
        const struct routed_event *const event =
            &sender->events.at[(own ? hears->at[nth++] : broadcast) - 1];
        if (!own) broadcast = event->next;
        if ((size_t)unconfirmed(channel) + event->size > sender->max_backlog) return WEFT_ERR_FULL;
        if (!weft__channel_send(sender->protocol.memory, channel,
                                sender->event_bytes.at + event->offset, event->size)) {
            return WEFT_ERR_NO_MEMORY;
        }
    }
    return WEFT_OK;
}

void weft__interest_update(weft_sender *sender, struct lane *lane, struct session *session) {
    if (session->stats.status) return;
    lane->hears.count = 0;
    if (sender->events.count) find_heard(sender, lane, session, false);
    if (lane_has(lane, find_seen(sender, lane, session))) merge(sender, lane, session);
    if (!session->first_frame && !lane->status) session->first_frame = sender->frame;
    if (!sender->events.count) return;
    find_heard(sender, lane, session, true);
    session->stats.status = give_events(sender, lane, session);
    lane_has(lane, session->stats.status != WEFT_ERR_NO_MEMORY);
}
