// A buffer beside a program's own systems, which go on moving and despawning its entities. Each
// entity also has a plain sum of its buffer's elements, which must hold wherever both are seen.
#include <weft/buffer.h>

#include "test/stress/epilogue.h"
#include "test/stress/trial.h"

enum { MOST_ELEMENTS = 12, MOST_HOLDERS = 12, BUFFER_SYSTEMS = 2 };

typedef WEFT_BUFFER(struct linked, 2) Cargo;

struct buffers {
    struct trial *trial;
    weft_component cargo, sum;
    atomic_bool flawed;
};

static uint64_t sum_of(const Cargo *cargo) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < cargo->count; i++) stir(&sum, WEFT_ELEMENTS(cargo)[i].number);
    return sum;
}

static bool change(weft_ctx *ctx, Cargo *cargo, weft_entity target, uint64_t *dice) {
    const struct linked element = {target, 0, (uint32_t)stir(dice, 0)};
    const uint32_t index = roll(dice, cargo->count + 1);
    switch (cargo->count < MOST_ELEMENTS ? roll(dice, 4) : 3) {
    case 0: return WEFT_PUSH(ctx, cargo, element);
    case 1: return WEFT_SPLICE(ctx, cargo, index, 0, WEFT_ELEMENTS(cargo), cargo->count);
    case 2: {
        struct linked *const elements = WEFT_EDIT_ELEMENTS(ctx, cargo);
        if (elements && index < cargo->count) elements[index] = element;
        return elements;
    }
    default: return WEFT_SPLICE(ctx, cargo, index, cargo->count - index, &element, 1);
    }
}

static void change_cargo(weft_ctx *ctx, const weft_view *view) {
    struct buffers *const all = weft_ctx_user(ctx);
    Cargo *const cargo = WEFT_WRITE(view, Cargo, 0);
    uint64_t *const sums = WEFT_WRITE(view, uint64_t, 1);
    WEFT_EACH_ROW(view, i) {
        const weft_entity self = weft_view_entity(view, i);
        uint64_t dice = weft_ctx_random(ctx, self, 0);
        if (sums[i] != sum_of(&cargo[i])) all->flawed = true;
        if (one_in(&dice, 3) || !change(ctx, &cargo[i], self, &dice)) continue;
        sums[i] = sum_of(&cargo[i]);
    }
}

/// Gives a row's buffer to another entity, or with an element for a pending entity to that.
static void pass_on(weft_ctx *ctx, const weft_view *view) {
    struct buffers *const all = weft_ctx_user(ctx);
    const Cargo *const cargo = WEFT_READ(view, Cargo, 0);
    WEFT_EACH_ROW(view, i) {
        uint64_t dice = weft_ctx_random(ctx, weft_view_entity(view, i), 1);
        if (!one_in(&dice, 6)) continue;
        Cargo own = {0};
        const bool spawns = one_in(&dice, 3);
        const weft_entity to =
            spawns ? weft_cmd_spawn(ctx, NULL, 0) : some_entity(all->trial, &dice);
        if (spawns && WEFT_SPLICE(ctx, &own, 0, 0, WEFT_ELEMENTS(&cargo[i]), cargo[i].count))
            (void)WEFT_PUSH(ctx, &own, (struct linked){to, 0, 1});
        const Cargo *const given = spawns ? &own : &cargo[i];
        (void)weft_cmd_set(ctx, to, WEFT_VALUE(all->sum, (uint64_t){sum_of(given)}));
        (void)weft_cmd_set(ctx, to, WEFT_VALUE(all->cargo, *given));
        WEFT_CLEAR(&own);
    }
}

static weft_status fill(const struct buffers *all, weft_entity entity, uint32_t count) {
    weft_world *const world = all->trial->world;
    Cargo own = {0};
    const weft_status status = WEFT_SPLICE(world, &own, 0, 0, NULL, count)
                                   ? weft_set(world, entity, WEFT_VALUE(all->cargo, own))
                                   : WEFT_ERR_NO_MEMORY;
    WEFT_CLEAR(&own);
    return status;
}

static void load_entities(const struct buffers *all, uint64_t *dice) {
    struct trial *const trial = all->trial;
    for (uint32_t i = 0; i < trial->known_count && i < MOST_HOLDERS; i++) {
        const weft_entity entity = trial->known[i];
        const uint32_t count = roll(dice, 5);
        uint64_t sum = 0;
        for (uint32_t n = 0; n < count; n++) stir(&sum, 0);
        // Hooks and cascades may despawn an entity at any change.
        if (weft_alive(trial->world, entity))
            CALL(trial, "set", weft_set(trial->world, entity, WEFT_VALUE(all->sum, sum)));
        if (weft_alive(trial->world, entity)) CALL(trial, "set", fill(all, entity, count));
    }
}

static void buffers(struct trial *trial, uint64_t dice) {
    struct buffers all = {.trial = trial};
    const weft_component_desc cargo = {WEFT_BUFFER_LAYOUT(Cargo), .fields = LINKED_FIELDS};
    MAKE(trial, "component", (all.cargo = weft_component_register(trial->world, &cargo)).id);
    MAKE(trial, "component",
         (all.sum = weft_component_register_plain(trial->world, "sum", 8, 0)).id);
    const uint32_t grain = roll(&dice, 2) * 3;
    const weft_system_desc systems[BUFFER_SYSTEMS] = {
        {"change cargo", (int32_t)roll(&dice, 3) - 1,
         .query = {weft_writes(all.cargo), weft_writes(all.sum)}, .each = change_cargo,
         .user = &all, .parallel = true, .grain = grain, .every = 1 + (uint32_t)(dice >> 40 & 1)},
        {"pass cargo on", (int32_t)(dice >> 50 & 1), .query = {weft_reads(all.cargo)},
         .each = pass_on, .user = &all, .parallel = true, .grain = grain}};
    weft_system added[BUFFER_SYSTEMS];
    for (uint32_t i = 0; i < BUFFER_SYSTEMS; i++)
        MAKE(trial, "system", (added[i] = weft_sched_add(trial->scheds[0], &systems[i])).id);
    load_entities(&all, &dice);
    rollback_play(trial, stir(&dice, 1));
    if (all.flawed && !trial->left_journal) fault(trial, "a buffer differs from its sum");
    for (uint32_t i = 0; i < BUFFER_SYSTEMS; i++)
        CALL(trial, "remove", weft_sched_remove(trial->scheds[0], added[i]));
}

EPILOGUE(buffers)
