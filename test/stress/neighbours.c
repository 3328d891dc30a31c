// A space and a mailbox beside a program's own systems, which go on moving, hiding and despawning
// the entities. Searches must equal brute force, and each letter a copy that went as an event,
// whether it was timed, cancelled or sent to an entity that had yet to be spawned.
// Coordinates are quarters, so distances are exact in every floating-point mode.
#include <stdlib.h>

#include "test/stress/epilogue.h"

enum { SIDE = 12, REACH = 2, LAST_STAGE = 100, MOST_NEAREST = 3, NEIGHBOUR_SYSTEMS = 6 };

struct neighbours {
    struct trial *trial;
    weft_component spot, key;
    weft_space space;
    weft_mailbox box;
    weft_queue copies;
    bool wraps, keyed;
    struct point {
        float at[2];
        weft_entity entity;
        uint64_t order; // Within a cell.
    } points[MOST_ENTITIES];
    uint32_t point_count;
    _Atomic uint64_t opened;
    _Atomic(const char *) flaw;
};

static void expect(struct neighbours *all, bool holds, const char *flaw) {
    if (!holds) all->flaw = flaw;
}

static void list_points(weft_ctx *ctx, const weft_view *view) {
    struct neighbours *const all = weft_ctx_user(ctx);
    const float(*const at)[2] = weft_view_read(view, 0, sizeof *at);
    const weft_key *const keys = WEFT_READ(view, weft_key, 1);
    WEFT_EACH_ROW(view, i) {
        const uint64_t order = all->keyed ? keys[i] : all->point_count;
        all->points[all->point_count++] =
            (struct point){{at[i][0], at[i][1]}, weft_view_entity(view, i), order};
    }
}

static void list_all(weft_ctx *ctx) {
    ((struct neighbours *)weft_ctx_user(ctx))->point_count = 0;
    (void)weft_ctx_pass(ctx, &(weft_pass_desc){.each = list_points});
}

struct hit {
    uint64_t square, cell, order; // It sorts by these.
    weft_entity entity;
};

static int by_place(const void *left, const void *right) {
    const struct hit *const a = left, *const b = right;
    if (a->square != b->square) return a->square < b->square ? -1 : 1;
    if (a->cell != b->cell) return a->cell < b->cell ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static size_t brute_force(const struct neighbours *all, const float *at, weft_entity self,
                          bool by_distance, struct hit *hits) {
    size_t count = 0;
    for (const struct point *point = all->points; point < all->points + all->point_count; point++) {
        float x = point->at[0];
        if (all->wraps) x += x - at[0] > SIDE / 2.0F ? -SIDE : at[0] - x > SIDE / 2.0F ? SIDE : 0;
        const float square =
            (x - at[0]) * (x - at[0]) + (point->at[1] - at[1]) * (point->at[1] - at[1]);
        if (square >= REACH * REACH || point->entity == self) continue;
        const uint64_t cell =
            (uint64_t)(point->at[1] / REACH) << 32 | (uint64_t)((x + SIDE) / REACH);
        hits[count++] = (struct hit){by_distance ? (uint64_t)(square * 16) : 0, cell, point->order,
                                     point->entity};
    }
    qsort(hits, count, sizeof *hits, by_place);
    return count;
}

static weft_found search(weft_ctx *ctx, const float *at, weft_entity self, uint32_t k) {
    struct neighbours *const all = weft_ctx_user(ctx);
    const weft_found found = k ? weft_ctx_nearest_except(ctx, all->space, at, REACH, k, self)
                               : weft_ctx_within_except(ctx, all->space, at, REACH, self);
    struct hit hits[MOST_ENTITIES];
    const size_t count = brute_force(all, at, self, k, hits);
    bool same = found.count == (k && k < count ? k : count);
    const weft_points *const points = weft_ctx_points(ctx, all->space);
    for (size_t n = 0; same && n < found.count; n++)
        same = points->entities[found.points[n]] == hits[n].entity;
    expect(all, same, "a search differs from brute force");
    reach(all->trial, REACHED_NEIGHBOURS, found.count);
    return found;
}

/// Sends a letter and its copy, now or later, after maybe cancelling those with its id.
static void post(weft_ctx *ctx, struct linked letter, weft_key key, uint64_t *dice) {
    const struct neighbours *const all = weft_ctx_user(ctx);
    const uint64_t ticks = one_in(dice, 2) ? roll(dice, 4) : 0, id = key ? key : letter.target;
    if (one_in(dice, 4)) {
        (void)weft_ctx_cancel_events(ctx, all->copies, id);
        (void)(key ? weft_ctx_cancel_mail_key(ctx, all->box, key, id)
                   : weft_ctx_cancel_mail(ctx, all->box, letter.target, id));
    }
    (void)WEFT_EMIT_AFTER(ctx, all->copies, ticks, id, letter);
    if (ticks) {
        (void)(key ? weft_ctx_send_key_after(ctx, all->box, ticks, id, key, &letter, sizeof letter)
                   : WEFT_SEND_AFTER(ctx, all->box, ticks, id, letter.target, letter));
    } else {
        (void)(key ? WEFT_SEND_KEY(ctx, all->box, key, letter)
                   : WEFT_SEND(ctx, all->box, letter.target, letter));
    }
}

static void write_to_neighbours(weft_ctx *ctx, const weft_view *view) {
    struct neighbours *const all = weft_ctx_user(ctx);
    const weft_points *const points = weft_ctx_points(ctx, all->space);
    const float(*const at)[2] = weft_view_read(view, 0, sizeof *at);
    WEFT_EACH_ROW(view, i) {
        const weft_entity self = weft_view_entity(view, i);
        uint64_t dice = weft_ctx_random(ctx, self, 0);
        if (!one_in(&dice, 3)) continue;
        const weft_found found = search(ctx, at[i], self, roll(&dice, MOST_NEAREST + 1));
        for (size_t n = 0; n < found.count && n < MOST_NEAREST; n++) {
            const uint32_t j = found.points[n];
            const struct linked letter = {points->entities[j], 0, (uint32_t)stir(&dice, n)};
            post(ctx, letter, all->keyed && n % 2 ? points->keys[j] : 0, &dice);
        }
        if (!one_in(&dice, 8)) continue;
        const weft_entity young =
            WEFT_CMD_SPAWN(ctx, WEFT_VALUE(all->spot, at[i]), weft_zeroed(all->key));
        post(ctx, (struct linked){young, 1, (uint32_t)dice}, 0, &dice);
    }
}

static void place(float *at, uint64_t dice) {
    at[0] = (float)roll(&dice, SIDE * 4) / 4;
    at[1] = (float)roll(&dice, SIDE * 4) / 4;
}

static void open_letters(weft_ctx *ctx, const weft_view *view) {
    struct neighbours *const all = weft_ctx_user(ctx);
    const weft_events sent = weft_ctx_events(ctx, all->copies, sizeof(struct linked));
    const struct linked *const copies = sent.values;
    float(*const at)[2] = weft_view_write(view, 0, sizeof *at);
    WEFT_EACH_ROW(view, i) {
        const weft_events mail = weft_view_mail(view, 1, i, sizeof(struct linked));
        uint64_t got = 0, wanted = 0;
        for (size_t n = 0; n < mail.count; n++)
            stir(&got, peek_linked((const struct linked *)mail.values + n));
        for (size_t n = 0; n < sent.count; n++) {
            if (copies[n].target == weft_view_entity(view, i))
                stir(&wanted, peek_linked(&copies[n]));
        }
        expect(all, mail.count && got == wanted, "a row's letters differ from the serial model's");
        place(at[i], got);
        all->opened += mail.count;
        reach(all->trial, REACHED_LETTERS, mail.count);
    }
}

static void count_letters(weft_ctx *ctx) {
    struct neighbours *const all = weft_ctx_user(ctx);
    const weft_events sent = weft_ctx_events(ctx, all->copies, sizeof(struct linked));
    uint64_t due = 0;
    for (size_t n = 0; n < sent.count; n++) {
        const weft_entity target = ((const struct linked *)sent.values)[n].target;
        expect(all, !target || target >> 32 & 1, "an event kept a pending id");
        due += weft_ctx_active(ctx, target);
    }
    expect(all, atomic_exchange(&all->opened, 0) == due, "some letters were not opened");
}

static void register_types(struct neighbours *all, weft_term filter) {
    struct trial *const trial = all->trial;
    weft_world *const world = trial->world;
    MAKE(trial, "component", (all->spot = weft_component_register_plain(world, "spot", 8, 0)).id);
    const weft_space_desc space = {.name = "space",
                                   .position = all->spot,
                                   .dimensions = 2,
                                   .type = WEFT_F32,
                                   .high = {SIDE, SIDE},
                                   .wrap = {all->wraps},
                                   .reach = REACH,
                                   .filter = {filter},
                                   .keyed = all->keyed};
    MAKE(trial, "space", (all->space = weft_space_register(world, &space)).id);
    const weft_mailbox_desc box = {"box", sizeof(struct linked), .fields = LINKED_FIELDS};
    MAKE(trial, "mailbox", (all->box = weft_mailbox_register(world, &box)).id);
    const weft_queue_desc copies = {"copies", sizeof(struct linked), .fields = LINKED_FIELDS};
    MAKE(trial, "queue", (all->copies = weft_queue_register(world, &copies)).id);
}

static void add_systems(struct neighbours *all, weft_term filter, uint64_t *dice,
                        weft_system added[NEIGHBOUR_SYSTEMS]) {
    struct trial *const trial = all->trial;
    weft_sched *const sched = trial->scheds[0];
    const int32_t delivery = (int32_t)roll(dice, 3) - 1,
                  opening = delivery + (int32_t)roll(dice, 2);
    const weft_sync_desc syncs[] = {{"post", delivery, .mailboxes = {all->box}},
                                    {"index", LAST_STAGE, .spaces = {all->space}}};
    for (uint32_t i = 0; i < 2; i++)
        MAKE(trial, "sync", (added[i] = weft_sched_add_sync(sched, &syncs[i])).id);
    MAKE(trial, "keys", (all->key = weft_key_component(trial->world)).id);
    const uint32_t grain = roll(dice, 2) * 5;
    const weft_system_desc systems[NEIGHBOUR_SYSTEMS - 2] = {
        {"open", opening, .query = {weft_writes(all->spot), weft_opens(all->box)},
         .access = {weft_receives(all->copies)}, .each = open_letters, .user = all,
         .parallel = true, .grain = grain},
        {"count", opening, .after = {"open"},
         .access = {weft_receives(all->copies), weft_reads_topology()}, .run = count_letters,
         .user = all},
        {"list", LAST_STAGE, .query = {weft_reads(all->spot), weft_reads(all->key), filter},
         .run = list_all, .user = all},
        {"write", LAST_STAGE, .after = {"list"}, .query = {weft_reads(all->spot)},
         .access = {weft_searches(all->space), weft_sends(all->box), weft_emits(all->copies)},
         .each = write_to_neighbours, .user = all, .parallel = true, .grain = grain}};
    for (uint32_t i = 2; i < NEIGHBOUR_SYSTEMS; i++)
        MAKE(trial, "system", (added[i] = weft_sched_add(sched, &systems[i - 2])).id);
}

static void place_entities(const struct neighbours *all, uint64_t *dice) {
    struct trial *const trial = all->trial;
    for (uint32_t i = 0; i < trial->known_count; i++) {
        const weft_entity entity = trial->known[i];
        float at[2];
        place(at, stir(dice, i));
        // Hooks and cascades may despawn an entity at any change.
        const weft_key key = one_in(dice, 2) ? MOST_ENTITIES - i : 0;
        if (weft_alive(trial->world, entity))
            CALL(trial, "set", weft_set(trial->world, entity, WEFT_VALUE(all->key, key)));
        if (weft_alive(trial->world, entity))
            CALL(trial, "set", weft_set(trial->world, entity, WEFT_VALUE(all->spot, at)));
    }
}

static void neighbours(struct trial *trial, uint64_t dice) {
    struct neighbours all = {.trial = trial, .wraps = one_in(&dice, 2)};
    all.keyed = one_in(&dice, 2);
    const weft_term filters[] = {{0},
                                 weft_not_tagged(trial->tags[0]),
                                 weft_required(trial->components[0]),
                                 weft_disabled(trial->components[0])};
    const weft_term filter = PICK(&dice, filters);
    weft_system added[NEIGHBOUR_SYSTEMS];
    register_types(&all, filter);
    add_systems(&all, filter, &dice, added);
    place_entities(&all, &dice);
    script_step(trial, stir(&dice, 0));
    rollback_play(trial, stir(&dice, 1));
    if (all.flaw && !trial->left_journal) fault(trial, "%s", all.flaw);
    if (!trial->left_journal &&
        weft_queue_timers(trial->world, all.copies) != weft_mailbox_timers(trial->world, all.box))
        fault(trial, "timed letters and their copies differ in number");
    note(trial, "letters dropped", weft_mailbox_dropped(trial->world, all.box));
    for (uint32_t i = 0; i < NEIGHBOUR_SYSTEMS; i++)
        CALL(trial, "remove", weft_sched_remove(trial->scheds[0], added[i]));
}

EPILOGUE(neighbours)
