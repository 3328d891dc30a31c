// The herd. Its three syncs make entities migrate while letters wait, and after some were
// delivered.
#include "test/cluster/herd.h"

#include <math.h>
#include <stdlib.h>

#include "test/stress/dice.h"

typedef WEFT_BUFFER(uint32_t, 2) Trail;

/// Zeros, or a number on the heap.
typedef struct Note {
    uint64_t *number;
} Note;

static uint64_t mixed(uint64_t a, uint64_t b) {
    return stir(&a, b);
}

static uint64_t number_of(const Note *note) {
    return note->number ? *note->number : 0;
}

static bool load_note(void *value, const void *bytes, size_t size, void *user) {
    (void)user;
    ((Note *)value)->number = NULL;
    if (size != sizeof(uint64_t)) return false;
    if (memcmp(bytes, &(uint64_t){0}, size) == 0) return true;
    uint64_t *const number = malloc(size);
    if (number) ((Note *)value)->number = memcpy(number, bytes, size);
    return number;
}

static bool copy_note(void *to, const void *from, void *user) {
    return load_note(to, &(uint64_t){number_of(from)}, sizeof(uint64_t), user);
}

static bool save_note(const void *value, const weft_sink *sink, void *user) {
    (void)user;
    return sink->write(sink->user, &(uint64_t){number_of(value)}, sizeof(uint64_t));
}

static void free_note(void *value, weft_entity entity, void *user) {
    (void)entity, (void)user;
    free(((Note *)value)->number);
}

enum { PLACE, MIND, KEY, FOURTH, FIFTH, SIXTH, SEVENTH };

static uint64_t look_in(weft_ctx *ctx, weft_space space, const void *at, size_t number_size,
                        weft_entity self, uint64_t mind) {
    const weft_points *const points = weft_ctx_points(ctx, space);
    const uint64_t *const minds = WEFT_CARRIED(points, uint64_t, 0);
    const uint8_t *const moods = WEFT_CARRIED(points, uint8_t, 1);
    const weft_found near = weft_ctx_within_except(ctx, space, at, HERD_REACH, self);
    for (size_t n = 0; n < near.count; n++) {
        const uint32_t j = near.points[n];
        uint64_t x = 0;
        memcpy(&x, (const char *)points->axes[0] + j * number_size, number_size);
        mind = mixed(mixed(mind, points->keys[j] ^ x), minds[j] + moods[j]);
    }
    return mind;
}

static void look(weft_ctx *ctx, const weft_view *view) {
    const herd *const h = weft_ctx_user(ctx);
    const herd_place *const place = WEFT_READ(view, herd_place, PLACE);
    uint64_t *const mind = WEFT_WRITE(view, uint64_t, MIND);
    WEFT_EACH_ROW(view, i) {
        const float narrow[3] = {(float)place[i].at[0], (float)place[i].at[1],
                                 (float)place[i].at[2]};
        mind[i] =
            look_in(ctx, h->animals, &place[i], sizeof(double), weft_view_entity(view, i), mind[i]);
        mind[i] = look_in(ctx, h->shadows, narrow, sizeof(float), 0, mind[i]);
        mind[i] += *WEFT_CTX_RESOURCE(ctx, uint64_t, h->census);
        if (h->options->local) mind[i] += weft_ctx_random(ctx, weft_view_entity(view, i), 0) + i;
    }
}

/// The index is from before the last migration.
static void look_back(weft_ctx *ctx, const weft_view *view) {
    const herd *const h = weft_ctx_user(ctx);
    const herd_place *const place = WEFT_READ(view, herd_place, PLACE);
    uint64_t *const mind = WEFT_WRITE(view, uint64_t, MIND);
    WEFT_EACH_ROW(view, i)
        mind[i] =
            look_in(ctx, h->animals, &place[i], sizeof(double), weft_view_entity(view, i), mind[i]);
}

static weft_key any_key(const herd *h, uint64_t *dice) {
    return 1 + roll(dice, h->options->animals);
}

static void write_letters(weft_ctx *ctx, const weft_view *view) {
    const herd *const h = weft_ctx_user(ctx);
    const herd_place *const place = WEFT_READ(view, herd_place, PLACE);
    const uint64_t *const mind = WEFT_READ(view, uint64_t, MIND);
    const weft_key *const key = WEFT_READ(view, weft_key, KEY);
    const weft_points *const points = weft_ctx_points(ctx, h->animals);
    WEFT_EACH_ROW(view, i) {
        const weft_entity self = weft_view_entity(view, i);
        uint64_t dice = weft_ctx_random_key(ctx, key[i], 0);
        const weft_found near =
            weft_ctx_nearest_except(ctx, h->animals, &place[i], HERD_REACH, 1, self);
        if (near.count) WEFT_SEND_KEY(ctx, h->pokes, points->keys[near.points[0]], mind[i]);
        if (one_in(&dice, 4)) WEFT_SEND_KEY(ctx, h->pokes, any_key(h, &dice), mind[i]);
        if (one_in(&dice, 3)) WEFT_SEND(ctx, h->reminders, self, mind[i]);
        if (one_in(&dice, 3))
            WEFT_SEND_AFTER(ctx, h->reminders, 1 + key[i] % 5, mind[i] % 2, self, mind[i]);
        if (one_in(&dice, 8)) weft_ctx_cancel_mail(ctx, h->reminders, self, 0);
        if (one_in(&dice, 2))
            weft_ctx_send_key_after(ctx, h->pokes, 1 + key[i] % 3, 7, any_key(h, &dice), &mind[i],
                                    sizeof *mind);
        if (h->options->local) WEFT_EMIT(ctx, h->rumours, mind[i]);
    }
}

static void cancel_letters(weft_ctx *ctx, const weft_view *view) {
    const herd *const h = weft_ctx_user(ctx);
    const weft_key *const key = WEFT_READ(view, weft_key, KEY);
    WEFT_EACH_ROW(view, i) {
        uint64_t dice = weft_ctx_random_key(ctx, key[i], 0);
        if (one_in(&dice, 4)) weft_ctx_cancel_mail_key(ctx, h->pokes, any_key(h, &dice), 7);
    }
}

/// A multiple of a half, so that many lie on edges, and just a reach apart.
static double anywhere(uint64_t *dice) {
    return roll(dice, 2 * (uint32_t)HERD_SIDE + 1) / 2.0;
}

static void wander(weft_ctx *ctx, const weft_view *view) {
    const herd_options *const options = ((const herd *)weft_ctx_user(ctx))->options;
    herd_place *const place = WEFT_WRITE(view, herd_place, PLACE);
    const weft_key *const key = WEFT_READ(view, weft_key, KEY);
    float(*const shadow)[3] = weft_view_write(view, FOURTH, sizeof *shadow);
    WEFT_EACH_ROW(view, i) {
        uint64_t dice = weft_ctx_random_key(ctx, key[i], 0);
        const bool jumps = one_in(&dice, 8);
        for (int a = 0; a < (options->solid ? 3 : 2); a++) {
            const double moved =
                jumps ? anywhere(&dice) : place[i].at[a] + roll(&dice, 3001) / 1000.0 - 1.5;
            place[i].at[a] = options->walled || jumps ? moved : fmod(moved + HERD_SIDE, HERD_SIDE);
            if (shadow) shadow[i][a] = (float)anywhere(&dice);
        }
    }
}

static void open_letters(weft_ctx *ctx, const weft_view *view) {
    const bool in_order = ((const herd *)weft_ctx_user(ctx))->options->local;
    uint64_t *const mind = WEFT_WRITE(view, uint64_t, MIND);
    WEFT_EACH_ROW(view, i) {
        const weft_events mail = weft_view_mail(view, FOURTH, i, sizeof(uint64_t));
        for (size_t n = 0; n < mail.count; n++)
            mind[i] += mixed(((const uint64_t *)mail.values)[n], in_order ? n : 0);
    }
}

static void change_parts(weft_ctx *ctx, const herd *h, weft_entity self, uint64_t *dice) {
    if (one_in(dice, 6)) weft_cmd_tag_add(ctx, self, h->marked);
    if (one_in(dice, 6)) weft_cmd_tag_remove(ctx, self, h->marked);
    if (one_in(dice, 6)) weft_cmd_set(ctx, self, WEFT_VALUE(h->mood, (uint8_t){(uint8_t)*dice}));
    if (one_in(dice, 6)) weft_cmd_disable(ctx, self, h->mood);
    if (one_in(dice, 6)) weft_cmd_set(ctx, self, WEFT_VALUE(h->burden, *dice));
    if (one_in(dice, 6)) weft_cmd_remove(ctx, self, h->burden);
    if (one_in(dice, 9)) weft_cmd_add(ctx, self, h->note);
    if (one_in(dice, 90)) weft_cmd_set_active(ctx, self, false);
    if (one_in(dice, 40)) weft_cmd_despawn(ctx, self);
}

static void give_birth(weft_ctx *ctx, const herd *h, const herd_place *place, uint64_t dice) {
    const weft_key chosen = (dice >> 17 | (weft_key)1 << 32);
    const weft_value values[] = {WEFT_VALUE(h->place, *place), WEFT_VALUE(h->mind, dice),
                                 weft_zeroed(h->trail),
                                 WEFT_VALUE(h->key, (weft_key){h->options->local ? 0 : chosen})};
    weft_cmd_spawn(ctx, values, h->options->local && one_in(&dice, 2) ? 3 : 4);
}

static void live(weft_ctx *ctx, const weft_view *view) {
    const herd *const h = weft_ctx_user(ctx);
    const herd_place *const place = WEFT_READ(view, herd_place, PLACE);
    uint64_t *const mind = WEFT_WRITE(view, uint64_t, MIND);
    const weft_key *const key = WEFT_READ(view, weft_key, KEY);
    Trail *const trail = WEFT_WRITE(view, Trail, FOURTH);
    Note *const note = WEFT_WRITE(view, Note, FIFTH);
    const uint64_t *const burden = WEFT_READ(view, uint64_t, SIXTH);
    *WEFT_PARTIAL(view, uint64_t) = weft_view_count(view);
    WEFT_EACH_ROW(view, i) {
        uint64_t dice = weft_ctx_random_key(ctx, key[i], 0);
        for (uint32_t n = 0; n < trail[i].count; n++)
            mind[i] = mixed(mind[i], WEFT_ELEMENTS(&trail[i])[n]);
        if (one_in(&dice, 2)) (void)WEFT_PUSH(ctx, &trail[i], (uint32_t)mind[i]);
        if (note) mind[i] += number_of(&note[i]);
        if (note && !note[i].number) (void)load_note(&note[i], &mind[i], sizeof *mind, NULL);
        if (weft_view_has(view, SIXTH, i)) mind[i] += burden[i];
        change_parts(ctx, h, weft_view_entity(view, i), &dice);
        if (one_in(&dice, 30)) give_birth(ctx, h, &place[i], dice);
    }
}

static void add_count(void *total, const void *part, void *user) {
    (void)user;
    *(uint64_t *)total += *(const uint64_t *)part;
}

static void fold_census(void *total, const void *part, void *user) {
    if (((const herd *)user)->options->local) *(uint64_t *)total *= 3;
    add_count(total, part, NULL);
}

static void keep_count(weft_ctx *ctx, const void *total) {
    *WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, ((const herd *)weft_ctx_user(ctx))->counted) =
        *(const uint64_t *)total;
}

static void count_up(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    uint64_t *const mind = WEFT_WRITE(view, uint64_t, MIND);
    WEFT_EACH_ROW(view, i) mind[i]++;
}

static void hear_rumours(weft_ctx *ctx) {
    const herd *const h = weft_ctx_user(ctx);
    const weft_events heard = weft_ctx_events(ctx, h->rumours, sizeof(uint64_t));
    uint64_t *const all = WEFT_EDIT_LOCALS(ctx, uint64_t);
    for (size_t n = 0; n < heard.count; n++) stir(all, ((const uint64_t *)heard.values)[n]);
    *WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, h->counted) += *all;
}

static void greet(weft_ctx *ctx, weft_entity entity) {
    WEFT_SEND(ctx, ((const herd *)weft_ctx_user(ctx))->pokes, entity, entity);
}

static void register_types(herd *h, weft_world *world) {
    h->place = weft_component_register_plain(world, "Place", sizeof(herd_place), 0);
    h->shadow = weft_component_register_plain(world, "Shadow", 3 * sizeof(float), 0);
    h->mind = weft_component_register_plain(world, "Mind", sizeof(uint64_t), 0);
    h->mood = weft_component_register_plain(world, "Mood", 1, 0);
    h->trail = weft_component_register(world, &(weft_component_desc){WEFT_BUFFER_LAYOUT(Trail)});
    h->note = weft_component_register(
        world, &(weft_component_desc){WEFT_LAYOUT(Note), .on_detach = free_note, .copy = copy_note,
                                      .save = save_note, .load = load_note});
    h->burden = weft_component_register(
        world,
        &(weft_component_desc){.name = "Burden", .size = sizeof(uint64_t), .resident = true});
    h->key = weft_key_component(world);
    h->marked = weft_tag_named(world, "marked");
    h->counted = weft_resource_register_plain(world, "Counted", sizeof(uint64_t), 0);
    h->census = weft_resource_register_plain(world, "Census", sizeof(uint64_t), 0);
    h->rumours = weft_queue_register_plain(world, "Rumour", sizeof(uint64_t), 0);
    h->pokes = weft_mailbox_register_plain(world, "Poke", sizeof(uint64_t), 0);
    h->reminders = weft_mailbox_register_plain(world, "Reminder", sizeof(uint64_t), 0);
    const bool wraps = !h->options->walled;
    weft_space_desc space = {.name = "animals",
                             .position = h->place,
                             .dimensions = h->options->solid ? 3 : 2,
                             .type = WEFT_F64,
                             .high = {HERD_SIDE, HERD_SIDE, HERD_SIDE},
                             .wrap = {wraps, wraps, wraps},
                             .reach = HERD_REACH,
                             .cell = 2,
                             .carry = {h->mind, h->mood},
                             .keyed = true};
    h->animals = weft_space_register(world, &space);
    space.name = "shadows";
    space.position = h->shadow;
    space.type = WEFT_F32;
    space.filter[0] = weft_not_tagged(h->marked);
    h->shadows = weft_space_register(world, &space);
}

/// It puts the place, the mind and the key before the system's own terms.
static bool add(herd *h, weft_sched *sched, weft_system_desc *desc) {
    memmove(desc->query + FOURTH, desc->query, (SEVENTH - FOURTH) * sizeof *desc->query);
    desc->query[PLACE] = desc->each == wander ? weft_writes(h->place) : weft_reads(h->place);
    desc->query[MIND] = weft_writes(h->mind);
    desc->query[KEY] = weft_reads(h->key);
    desc->user = h;
    desc->parallel = true;
    return weft_sched_add(sched, desc).id;
}

#define ADD(...) add(h, sched, &(weft_system_desc){__VA_ARGS__})
#define SYNC(...) weft_sched_add_sync(sched, &(weft_sync_desc){.user = h, __VA_ARGS__}).id

static bool add_local_systems(herd *h, weft_sched *sched) {
    const weft_system_desc hearing = {
        .name = "hear",
        .stage = 2,
        .run = hear_rumours,
        .user = h,
        .every = 3,
        .locals_size = sizeof(uint64_t),
        .access = {weft_consumes(h->rumours), weft_writes_resource(h->counted)}};
    return weft_sched_add(sched, &hearing).id &&
           ADD(.name = "notice", .stage = 2, .query = {weft_reads(h->mood)}, .changed = {h->mood},
               .each = count_up, .on_enter = greet);
}

static bool setup(weft_sched *sched, void *handles, void *user) {
    herd *const h = handles;
    h->options = user;
    register_types(h, weft_sched_world(sched));
    const weft_term searches = weft_searches(h->animals), pokes = weft_sends(h->pokes);
    return SYNC(.name = "dawn", .spaces = {h->animals, h->shadows}, .mailboxes = {h->pokes}) &&
           SYNC(.name = "count", .totals = {{h->counted, h->census, fold_census}}) &&
           ADD(.name = "look", .each = look,
               .access = {searches, weft_searches(h->shadows), weft_reads_resource(h->census)}) &&
           ADD(.name = "open early", .each = open_letters,
               .query = {weft_opens(h->pokes), weft_tagged(h->marked)}) &&
           ADD(.name = "cancel early", .each = cancel_letters, .access = {pokes}) &&
           ADD(.name = "write", .each = write_letters,
               .access = {searches, pokes, weft_sends(h->reminders), weft_emits(h->rumours)}) &&
           ADD(.name = "cancel late", .each = cancel_letters, .access = {pokes}) &&
           ADD(.name = "wander", .each = wander, .query = {weft_optional_writes(h->shadow)}) &&
           SYNC(.name = "noon", .stage = 1, .spaces = {h->animals}) &&
           ADD(.name = "open", .stage = 1, .each = open_letters,
               .query = {weft_opens(h->pokes), weft_required(h->mood)}) &&
           ADD(.name = "live", .stage = 1, .each = live,
               .reduce = {sizeof(uint64_t), add_count, keep_count},
               .query = {weft_writes(h->trail), weft_optional_writes(h->note),
                         weft_optional_reads(h->burden)},
               .access = {weft_writes_resource(h->counted)}) &&
           ADD(.name = "wander on", .stage = 1, .each = wander,
               .query = {weft_optional_writes(h->shadow)}) &&
           SYNC(.name = "dusk", .stage = 2, .mailboxes = {h->reminders, h->pokes}) &&
           ADD(.name = "look back", .stage = 2, .each = look_back, .access = {searches}) &&
           ADD(.name = "remember", .stage = 2, .each = open_letters,
               .query = {weft_opens(h->reminders)}) &&
           ADD(.name = "open late", .stage = 2, .each = open_letters,
               .query = {weft_opens(h->pokes)}) &&
           (!h->options->local || add_local_systems(h, sched)) &&
           (!h->options->more || h->options->more(h, sched));
}

static bool populate(weft_world *world, const weft_tile *tile, void *handles, void *user) {
    const herd *const h = handles;
    const herd_options *const options = user;
    uint64_t dice = options->seed;
    for (weft_key key = 1; key <= options->animals; key++) {
        herd_place place = {{0}};
        for (int a = 0; a < (options->solid ? 3 : 2); a++) place.at[a] = anywhere(&dice);
        if (!weft_tile_has(tile, place.at[0], place.at[1], place.at[2])) continue;
        const weft_value values[] = {WEFT_VALUE(h->place, place), WEFT_VALUE(h->mind, dice),
                                     weft_zeroed(h->trail), WEFT_VALUE(h->key, key),
                                     weft_zeroed(h->shadow)};
        if (!weft_spawn(world, values, key % 3 ? 4 : 5)) return false;
    }
    return true;
}

weft_cluster_desc herd_desc(const herd_options *options) {
    return (weft_cluster_desc){.seed = options->seed,
                               .chunk_size = 1024,
                               .tiles = {options->tiles[0], options->tiles[1], options->tiles[2]},
                               .handles_size = sizeof(herd),
                               .user = (void *)options,
                               .setup = setup,
                               .populate = populate};
}

static uint64_t hash_animal(weft_key key, const herd_place *place, const uint64_t *mind) {
    uint64_t bits[3];
    memcpy(bits, place, sizeof bits);
    return mixed(mixed(mixed(mixed(key, *mind), bits[0]), bits[1]), bits[2]);
}

struct by_key {
    uint64_t sum;
    weft_key last;
};

/// A key out of order, or a missing value, spoils the sum.
static void add_animal(weft_key key, const void *const *values, void *user) {
    struct by_key *const all = user;
    all->sum +=
        values[0] && values[1] && key > all->last ? hash_animal(key, values[0], values[1]) : 1;
    all->last = key;
}

uint64_t herd_by_key(weft_cluster *cluster) {
    struct by_key all = {0};
    return weft_cluster_gather(cluster, (const char *[]){"Place", "Mind"}, 2, add_animal, &all)
               ? 0
               : all.sum;
}

uint64_t herd_alone(const herd_options *options, uint32_t ticks) {
    weft_world *const world = weft_world_create(&(weft_world_desc){.seed = options->seed});
    weft_sched *const sched = weft_sched_create(world, &(weft_sched_desc){.linear = true});
    herd h = {0};
    bool well = setup(sched, &h, (void *)options) &&
                populate(world, &(weft_tile){.counts = {1, 1, 1}}, &h, (void *)options);
    while (well && ticks--) well = weft_sched_tick(sched, 1) == WEFT_OK;
    uint64_t sum = 0;
    for (weft_entity e = 0; well && (e = weft_contents_next_entity(weft_world_contents(world), e));)
        sum += hash_animal(*WEFT_GET(world, e, weft_key, h.key),
                           WEFT_GET(world, e, herd_place, h.place),
                           WEFT_GET(world, e, uint64_t, h.mind));
    weft_sched_destroy(sched);
    weft_world_destroy(world);
    return sum;
}
