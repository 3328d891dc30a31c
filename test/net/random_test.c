// Random worlds over random links. WEFT_NET_SEEDS in the environment sets how many.
#include "perf/scenes/dice.h"
#include "test/net/rig.h"
#include "test/support/fixture.h"
#include <stdlib.h>

enum { TICKS = 120, RING = 64 };

/// What one client has been told, and has told the server.
typedef struct witness {
    rig_client *one;
    weft_reader *readers[ROUTES];
    weft_query *mirrors;
    uint32_t heard[ROUTES], sent, applied; // Serials.
    int64_t inside;                        // Entries less exits.
    bool reconnected;
} witness;

static rig r;
static witness witnesses[RIG_CLIENTS];
static uint32_t serials[ROUTES], direct_serials[RIG_CLIENTS];
static weft_snapshot *ring[RING];

static uint32_t roll(uint32_t sides) {
    return (uint32_t)(dice_roll(&r.dice) % sides);
}

static void on_enter(weft_ctx *ctx, weft_entity entity) {
    witness *const w = weft_ctx_user(ctx);
    w->inside++;
    CHECK_EQ(weft_client_local(w->one->client, weft_client_remote(w->one->client, entity)), entity);
}

static void on_leave(weft_ctx *ctx, weft_entity entity) {
    witness *const w = weft_ctx_user(ctx);
    w->inside--;
    CHECK(!w->one->client || weft_client_remote(w->one->client, entity));
}

static void open_random(uint64_t seed, uint32_t workers) {
    static const uint32_t sizes[] = {256, 400, 1200, 1200, 9000};
    static const double losses[] = {0, 0.05, 0.2, 0.5};
    rig_desc desc = {.seed = seed, .workers = workers};
    desc.clients = 1 + dice_roll(&seed) % RIG_CLIENTS;
    desc.packet_size = sizes[dice_roll(&seed) % 5];
    desc.wraps = dice_roll(&seed) % 2;
    desc.link.lag = dice_roll(&seed) % 8 ? dice_roll(&seed) % 5 : 20;
    desc.link.loss = losses[dice_roll(&seed) % 4];
    desc.link.reorder = desc.link.repeat = losses[dice_roll(&seed) % 3];
    rig_open(&r, &desc);
    // Its ticks settle the events, which a restore would otherwise give to the sender again.
    r.sched = weft_sched_create(r.server.world, &(weft_sched_desc){.linear = true});
    memset(serials, 0, sizeof serials);
    memset(direct_serials, 0, sizeof direct_serials);
    for (uint32_t i = 0; i < desc.clients; i++) {
        witness *const w = &witnesses[i];
        *w = (witness){.one = &r.clients[i]};
        weft_world *const world = w->one->side.world;
        for (int route = 0; route < ROUTES; route++)
            w->readers[route] =
                weft_reader_create(world, weft_consumes(w->one->side.events[route]));
        w->mirrors = weft_query_create(world, &(weft_query_desc){.include_inactive = true,
                                                                 .on_enter = on_enter,
                                                                 .on_exit = on_leave,
                                                                 .user = w});
    }
}

static void change_interest(rig_client *one, const weft_entity *all, size_t count) {
    weft_entity listed[RIG_LISTED];
    weft_interest interest = {.everything = !roll(6), .entities = {listed, 0}};
    interest.radius = roll(4) * 17.5;
    interest.around = roll(2) ? all[roll((uint32_t)count)] : 0;
    for (uint32_t more = roll(RIG_LISTED); more; more--)
        listed[interest.entities.count++] = all[roll((uint32_t)count)];
    rig_set_interest(&r, one, interest);
}

static void act(void) {
    for (uint32_t changes = roll(12); changes; changes--) rig_change(&r);
    static weft_entity all[RIG_ENTITIES];
    const size_t count = rig_entities(&r, all);
    witness *const w = &witnesses[roll(r.desc.clients)];
    if (count && !roll(6)) change_interest(w->one, all, count);
    for (uint32_t events = roll(3); count && events; events--) {
        const uint32_t route = roll(ROUTES);
        const Notice notice = {
            w->one->number,
            ++*(route == TO_CLIENT ? &direct_serials[w - witnesses] : &serials[route]),
            all[roll((uint32_t)count)]};
        CHECK_OK(weft_emit(r.server.world, r.server.events[route], &notice, sizeof notice));
    }
    CHECK_OK(weft_client_input(w->one->client, &(Notice){.serial = ++w->sent}, sizeof(Notice)));
}

/// A new session owes nothing of the old one's events and inputs.
static void check_serial(const witness *w, uint32_t *last, uint32_t serial, bool every) {
    CHECK(every && !w->reconnected ? serial == *last + 1 : serial > *last);
    *last = serial;
}

static void take_notices(void) {
    for (size_t i = 0; i < r.inputs.count; i++) {
        const Notice *const input = (const Notice *)r.inputs.values + i;
        witness *const w = &witnesses[input->client - 1];
        check_serial(w, &w->applied, input->serial, true);
    }
    for (witness *w = witnesses; w < witnesses + r.desc.clients; w++) {
        for (int route = 0; route < ROUTES; route++) {
            const weft_events events = weft_reader_take(w->readers[route], sizeof(Notice));
            for (size_t i = 0; i < events.count; i++)
                check_serial(w, &w->heard[route], ((const Notice *)events.values)[i].serial,
                             route != TO_VIEWERS);
        }
    }
}

/// A state that leaves nothing out is the server's of that tick, whatever was lost before it.
static void check_state(const rig_client *one) {
    const weft_client_stats *const stats = weft_client_get_stats(one->client);
    const weft_snapshot *const then = ring[stats->confirmed_tick % RING];
    if (!stats->complete || r.tick - stats->confirmed_tick >= RING || r.desc.packet_size < 1200)
        return;
    static weft_entity all[RIG_ENTITIES];
    for (size_t i = rig_entities(&r, all); i--;) {
        const weft_entity local = weft_client_local(one->client, all[i]);
        for (int c = SPOT; local && c <= MIXED; c++) {
            const weft_component_desc *const type =
                weft_component_describe(r.server.world, r.server.c[c]);
            const void *const theirs =
                weft_snapshot_get_raw(then, all[i], r.server.c[c], type->size);
            const void *const ours =
                weft_get_raw(one->side.world, local, one->side.c[c], type->size);
            CHECK(theirs && ours ? rig_same_struct(one, type, theirs, ours, false)
                                 : theirs == ours);
        }
    }
}

/// A restore would drop the events that a failed capture has left in their queues.
static void disturb(bool short_of_memory) {
    witness *const w = &witnesses[roll(r.desc.clients)];
    const weft_snapshot *const earlier = ring[(r.tick - roll(20)) % RING];
    if (!roll(60) && earlier && !short_of_memory)
        CHECK_OK(weft_world_restore(r.server.world, earlier));
    if (!roll(60)) CHECK_OK(weft_world_compact(r.server.world));
    if (!roll(200) || weft_sender_get_stats(r.sender, w->one->number)->status) {
        rig_connect(&r, w->one);
        w->reconnected = true;
    }
}

static void play_tick(bool short_of_memory) {
    disturb(short_of_memory);
    act();
    if (short_of_memory) {
        const uint32_t after = roll(1U << roll(9));
        test_allocator_refuse(&r.memory, after, roll(2) ? 1 : SIZE_MAX);
    }
    rig_step(&r, 1);
    test_allocator_refuse(&r.memory, 0, 0);
    weft_snapshot *const taken = weft_snapshot_take(r.server.world);
    weft_snapshot_release(ring[r.tick % RING]);
    ring[r.tick % RING] = taken;
    take_notices();
    if (!short_of_memory) check_state(&r.clients[roll(r.desc.clients)]);
}

static bool has_heard_all(void) {
    bool all = true;
    for (const witness *w = witnesses; w < witnesses + r.desc.clients; w++) {
        all &= w->reconnected || (w->heard[TO_CLIENT] == direct_serials[w - witnesses] &&
                                  w->heard[TO_ALL] == serials[TO_ALL] && w->applied == w->sent);
    }
    return all;
}

/// Returns a digest of the server's packets.
static uint64_t play(uint64_t seed, uint32_t workers, bool short_of_memory) {
    open_random(seed, workers);
    for (int i = 0; i < 100; i++) rig_change(&r);
    for (int tick = 0; tick < TICKS; tick++) play_tick(short_of_memory);
    cr_assert_eq(r.failures != 0, short_of_memory, "seed %d: %s", (int)seed, r.log.messages[0]);
    for (size_t i = 0; i < r.log.count && i < RECORDER_KEPT; i++)
        cr_assert_eq(r.log.statuses[i], WEFT_ERR_NO_MEMORY, "seed %d: %s", (int)seed,
                     r.log.messages[i]);
    for (witness *w = witnesses; w < witnesses + r.desc.clients; w++) {
        if (weft_sender_get_stats(r.sender, w->one->number)->status)
            rig_connect(&r, w->one), w->reconnected = true;
    }
    for (int tick = 0; tick < 5000 && !has_heard_all(); tick++) rig_step(&r, 1), take_notices();
    cr_assert(has_heard_all(), "seed %d", (int)seed);
    const char *const difference = rig_settle(&r, 40000);
    cr_assert_null(difference, "seed %d: %s", (int)seed, difference);
    for (witness *w = witnesses; w < witnesses + r.desc.clients; w++) {
        CHECK_EQ(w->inside, weft_world_count(w->one->side.world));
        weft_query_destroy(w->mirrors);
    }
    for (int i = 0; i < RING; i++) weft_snapshot_release(ring[i]), ring[i] = NULL;
    cr_assert(rig_close(&r), "seed %d leaks", (int)seed);
    return r.digest;
}

static uint64_t seeds(uint64_t usual) {
    const char *const text = getenv("WEFT_NET_SEEDS");
    return text ? strtoull(text, NULL, 10) : UNDER_TSAN ? 1 : usual;
}

Test(random, worlds_converge_over_any_link) {
    for (uint64_t seed = 1; seed <= seeds(8); seed++) play(seed, 0, false);
}

Test(random, packets_are_the_same_at_any_worker_count) {
    for (uint64_t seed = 1001; seed <= 1000 + seeds(2); seed++) {
        const uint64_t digest = play(seed, 0, false);
        cr_assert_eq(play(seed, 2, false), digest);
        cr_assert_eq(play(seed, 7, false), digest);
    }
}

Test(random, worlds_converge_after_running_out_of_memory) {
    for (uint64_t seed = 2001; seed <= 2000 + seeds(4); seed++) play(seed, 0, true);
}
