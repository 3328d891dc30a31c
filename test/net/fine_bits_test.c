// Ranged floats whose low bits go alone. Every state that a client applies must be right, whichever
// packets it missed.
#include "perf/scenes/dice.h"
#include "test/net/support.h"
#include <math.h>

TestSuite(fine_bits, .fini = close_rig);

enum { TICKS = 300, TRAIL = 100 };

typedef struct Drift {
    float lone, array[3];
    float too_fine; ///< A float cannot tell all of its steps apart.
    double wide;
} Drift;

/// It is large, so it goes through a channel.
typedef struct Trail {
    float at[TRAIL];
} Trail;

static void add_types(rig_side *side) {
    side->net.components[SECRET] = weft_component_register(
        side->world,
        &(weft_component_desc){
            WEFT_LAYOUT(Drift),
            .fields = {WEFT_FIELDS(Drift, WEFT_F32, lone, array, too_fine),
                       WEFT_FIELD(Drift, wide, WEFT_F64)},
            .details = WEFT_DETAILS({"lone", .min = -50, .max = 50, .precision = 0.01},
                                    {"array", .min = -50, .max = 1e4, .precision = 0.01},
                                    {"too_fine", .max = 1e6, .precision = 0.01},
                                    {"wide", .min = -1e9, .max = 1e9, .precision = 0.01})});
    side->net.components[SECRET + 1] = weft_component_register(
        side->world,
        &(weft_component_desc){WEFT_LAYOUT(Trail), .fields = {WEFT_FIELD(Trail, at, WEFT_F32)},
                               .details = WEFT_DETAILS({"at", .max = 1000, .precision = 0.01})});
}

#define DRIFT(side) ((side).net.components[SECRET])
#define TRAIL_OF(side) ((side).net.components[SECRET + 1])

/// Mostly a short step, and now and then a leap, which may leave the range.
static double wander(double from, double home) {
    const uint64_t roll = dice_roll(&r.dice);
    const double share = (double)(roll % 2001) / 1000 - 1;
    return roll / 2001 % 40 ? from + share / 2 : home + share * 80;
}

static bool is_near(double ours, double theirs) {
    return fabs(ours - theirs) <= 0.005 + fabs(theirs) * 0x1p-23;
}

static void check_drift(const Drift *ours, const Drift *theirs) {
    CHECK(is_near(ours->lone, theirs->lone) && is_near(ours->too_fine, theirs->too_fine));
    CHECK(fabs(ours->wide - theirs->wide) <= 0.00501);
    for (int i = 0; i < 3; i++) CHECK(is_near(ours->array[i], theirs->array[i]));
}

static uint64_t play(uint32_t workers) {
    static Drift history[TICKS + 1];
    OPEN(.adjust = add_types, .clients = 3, .workers = workers,
         .link = {.loss = 0.3, .reorder = 0.2, .lag = 2});
    Drift now = {.too_fine = 2e5f};
    const weft_entity entity = SERVER_SPAWN(WEFT_VALUE(DRIFT(r.server), now), WORD(OWNER, 3));
    uint32_t checked = 0;
    for (int tick = 1; tick <= TICKS; tick++) {
        now.lone = (float)wander(now.lone, 0);
        now.array[tick % 3] = (float)wander(now.array[tick % 3], 0);
        now.too_fine = (float)wander(now.too_fine, 2e5);
        now.wide = wander(now.wide, 9e8);
        *WEFT_EDIT(r.server.world, entity, Drift, DRIFT(r.server)) = history[tick] = now;
        if (tick % 70 == 0) *EDIT(entity, uint32_t, OWNER) = (uint32_t)tick / 70;
        rig_step(&r, 1);
        for (const rig_client *one = r.clients; one < r.clients + 3; one++) {
            if (!MIRROR(one, entity)) continue;
            check_drift(WEFT_GET(one->side.world, MIRROR(one, entity), Drift, DRIFT(one->side)),
                        &history[stats_of(one)->confirmed_tick]);
            checked++;
        }
    }
    CHECK(checked > 2 * TICKS && !r.failures);
    return r.digest;
}

Test(fine_bits, every_state_is_right_on_a_bad_link_at_any_worker_count) {
    const uint64_t linear = play(0);
    close_rig();
    CHECK_EQ(play(3), linear);
}

/// Moves the whole trail, and returns the bytes that this took.
static uint64_t move_trail(weft_entity entity, float to) {
    const uint64_t before = session_of(FIRST)->bytes;
    Trail *const trail = WEFT_EDIT(r.server.world, entity, Trail, TRAIL_OF(r.server));
    for (int i = 0; i < TRAIL; i++) trail->at[i] = to;
    rig_step(&r, 5);
    const Trail *const seen =
        WEFT_GET(FIRST->side.world, MIRROR(FIRST, entity), Trail, TRAIL_OF(FIRST->side));
    for (int i = 0; i < TRAIL; i++) CHECK_EQ(seen->at[i], to);
    return session_of(FIRST)->bytes - before;
}

Test(fine_bits, a_short_move_of_a_large_value_takes_fewer_bytes_than_a_long_one) {
    OPEN(.adjust = add_types);
    const weft_entity entity = SERVER_SPAWN(weft_zeroed(TRAIL_OF(r.server)));
    rig_step(&r, 5);
    const uint64_t far = move_trail(entity, 512), near = move_trail(entity, 512.5f);
    CHECK(near + TRAIL <= far); // 8 of each element's 17 bits went.
}
