// The two halves of a sender's frame: the capture on the world's thread, and the write anywhere.
// Each step of a write gives the same result however its work is divided among the lanes.
#include "ecs/base/float_mode.h"
#include "ecs/base/parallel_for.h"
#include "ecs/core/check.h"
#include "ecs/net/interest.h"
#include "ecs/net/state_writer.h"
#include "ecs/net/tracks.h"
#include "ecs/snapshot/take.h"

enum { TYPICAL_AGES = 64 };

/// Events are in order of their queues' names, and then as they were emitted.
static const struct item *event_item(const weft_sender *sender, uint32_t nth) {
    return item_at(sender, sender->protocol.state_count + nth);
}

static bool reserve_events(weft_sender *sender) {
    uint64_t count = sender->events.count, bytes = sender->event_bytes.count + WRITER_SLACK;
    for (uint32_t nth = 0; nth < sender->protocol.event_count; nth++) {
        const struct item *const item = event_item(sender, nth);
        const size_t depth = weft_queue_depth(sender->world, (weft_queue){item->handle});
        count += depth;
        bytes += depth * (item->most_bits / 8 + 3);
    }
    return bytes <= UINT32_MAX && VEC_RESERVE(sender->protocol.memory, sender->events, count) &&
           VEC_RESERVE(sender->protocol.memory, sender->event_bytes, bytes);
}

static void route_event(weft_sender *sender, uint32_t nth, const char *value) {
    const struct item *const item = event_item(sender, nth);
    struct routed_event event = {.offset = sender->event_bytes.count};
    if (item->address) {
        memcpy(item->address->type == WEFT_U32 ? (void *)&event.client : &event.subject,
               value + item->address->offset, item->address->width);
        if (!event.client && !event.subject) return;
    }
    struct bit_writer writer = writer_at(sender->event_bytes.at + event.offset);
    put_gamma(&writer, nth + 1);
    weft__struct_put(&writer, item, value, false);
    event.size = (uint32_t)end_byte(&writer);
    sender->event_bytes.count += event.size;
    sender->events.at[sender->events.count++] = event;
}

static weft_status capture_events(weft_sender *sender) {
    weft_status status = WEFT_OK;
    for (uint32_t nth = 0; nth < sender->protocol.event_count; nth++) {
        const struct item *const item = event_item(sender, nth);
        const weft_events events = weft_reader_take(sender->readers[nth], item->stride);
        for (size_t i = 0; i < events.count; i++)
            route_event(sender, nth, (const char *)events.values + i * item->stride);
        if (!events.lost) continue;
        status = weft__fail(sender->world, WEFT_ERR_FULL,
                            "%s overflowed between two captures, so clients miss some of its "
                            "events; raise its capacity",
                            item->name);
    }
    return status;
}

weft_status weft_sender_capture(weft_sender *sender, uint64_t next_tick) {
    if (!sender) return weft__check_given(NULL, sender, "sender", __func__);
    if (next_tick > MOST_TICK)
        return weft__fail(sender->world, WEFT_ERR_LIMIT, "%s got a tick past 2^62", __func__);
    weft_snapshot *snapshot;
    const weft_status status = weft__snapshot_take(sender->world, __func__, &snapshot);
    if (status) return status;
    if (!reserve_events(sender)) {
        weft_snapshot_release(snapshot);
        return weft__no_memory(sender->world, "capture events");
    }
    weft_snapshot_release(sender->snapshot);
    sender->snapshot = snapshot;
    sender->tick = sender->input_tick = next_tick;
    for (uint32_t i = 0; i < sender->sessions.count; i++)
        sender->sessions.at[i]->inputs_captured = sender->sessions.at[i]->inputs_taken;
    return capture_events(sender);
}

static bool reserve_frame(weft_sender *sender) {
    const weft_allocator *const memory = sender->protocol.memory;
    const size_t tracks = max_size(sender->tracks.count, (size_t)sender->snapshot->slots + 1);
    if (!VEC_RESERVE(memory, sender->tracks, tracks) ||
        !VEC_RESERVE(memory, sender->changed, tracks) ||
        !VEC_RESERVE(memory, sender->viewers, tracks)) {
        return false;
    }
    for (uint32_t i = 0; i < sender->lanes.count; i++) {
        struct lane *const lane = &sender->lanes.at[i];
        lane->status = WEFT_OK;
        lane->touched.count = 0;
        if (!VEC_RESERVE(memory, lane->marks, tracks / 64 + 1) ||
            !VEC_RESERVE(memory, lane->hears, sender->events.count)) {
            return false;
        }
    }
    sender->tracks.count = (uint32_t)tracks;
    return weft__interest_prepare(sender);
}

/// The last frame of the most clients.
static uint32_t typical_frame(const weft_sender *sender) {
    uint32_t counts[TYPICAL_AGES] = {0}, best = 1;
    for (uint32_t i = 0; i < sender->sessions.count; i++) {
        const uint32_t age = sender->frame - sender->sessions.at[i]->acked;
        if (age < TYPICAL_AGES && ++counts[age] > counts[best]) best = age;
    }
    return sender->frame - best;
}

struct step {
    weft_sender *sender;
    enum { FIND_INTEREST, START_TRACKS, UPDATE_TRACKS, WRITE_PACKETS } kind;
    uint32_t typical;
};

static void run_lane(const struct step *step, uint32_t number) {
    weft_sender *const sender = step->sender;
    if (step->kind == START_TRACKS) {
        weft__tracks_start(sender, number);
    } else if (step->kind == UPDATE_TRACKS) {
        weft__tracks_update(sender, number, step->typical);
    } else {
        for (uint32_t i = number; i < sender->sessions.count; i += sender->lanes.count) {
            (step->kind == FIND_INTEREST)
                ? weft__interest_update(sender, &sender->lanes.at[number], sender->sessions.at[i])
                : weft__state_write(sender, &sender->lanes.at[number], sender->sessions.at[i]);
        }
    }
}

static void run_lanes(void *arg, size_t begin, size_t end) {
    const struct step *const step = arg;
    const uint64_t own_mode = swap_float_mode(step->sender->float_mode);
    for (size_t lane = begin; lane < end; lane++) run_lane(step, (uint32_t)lane);
    swap_float_mode(own_mode);
}

/// Keeps the first failure, or else a lack of memory. Returns false after that.
static bool collect_failures(const weft_sender *sender, weft_status *first) {
    for (uint32_t i = 0; i < sender->lanes.count; i++) {
        struct lane *const lane = &sender->lanes.at[i];
        if (!*first || lane->status == WEFT_ERR_NO_MEMORY) *first = lane->status;
        lane->status = WEFT_OK;
    }
    return *first != WEFT_ERR_NO_MEMORY;
}

static bool run_step(struct step step, weft_status *first) {
    weft__parallel_for(&step.sender->executor, step.sender->lanes.count, 1, run_lanes, &step);
    return collect_failures(step.sender, first);
}

/// A value that could not be read holds up nothing else, and is tried again in the next frame.
static weft_status write_frame(weft_sender *sender) {
    weft_status status = WEFT_OK;
    bool enough = run_step((struct step){sender, FIND_INTEREST, 0}, &status);
    weft__interest_finish(sender);
    if (enough) weft__tracks_prepare(sender);
    enough = collect_failures(sender, &status) &&
             run_step((struct step){sender, START_TRACKS, 0}, &status) &&
             run_step((struct step){sender, UPDATE_TRACKS, typical_frame(sender)}, &status);
    weft_snapshot_release(sender->previous);
    sender->previous = status ? NULL : weft_snapshot_retain(sender->snapshot);
    if (enough) run_step((struct step){sender, WRITE_PACKETS, 0}, &status);
    return status;
}

weft_status weft_sender_write(weft_sender *sender) {
    if (!sender) return weft__check_given(NULL, sender, "sender", __func__);
    const weft_world *const types = sender->protocol.types;
    if (!sender->snapshot) {
        return weft__fail(types, WEFT_ERR_ORDER,
                          "%s has nothing to write; call weft_sender_capture()", __func__);
    }
    if (sender->frame == UINT32_MAX - 1)
        return weft__fail(types, WEFT_ERR_LIMIT, "a sender makes 2^32 - 2 writes; create another");
    for (uint32_t i = 0; i < sender->sessions.count; i++) sender->sessions.at[i]->packet_size = 0;
    sender->frame++;
    sender->float_mode = get_float_mode();
    const weft_status status = reserve_frame(sender) ? write_frame(sender) : WEFT_ERR_NO_MEMORY;
    weft_snapshot_release(sender->snapshot);
    sender->snapshot = NULL;
    return status == WEFT_ERR_NO_MEMORY ? weft__no_memory(types, "write packets") : status;
}
