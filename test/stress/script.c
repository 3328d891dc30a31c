// What the host does: it fills the world, ticks it, notes all that it can see, and edits it between
// ticks.
#include <weft/plan.h>
#include <weft/snapshot.h>

#include "test/stress/epilogue.h"
#include "test/stress/validate.h"

enum { HOOK_BUDGET = 24, BATCH = 70 };

static void list_entities(weft_ctx *ctx, const weft_view *view) {
    struct trial *const trial = weft_ctx_user(ctx);
    WEFT_EACH_ROW(view, row) trial->known[trial->known_count++] = weft_view_entity(view, row);
}

static void begin_step(struct trial *trial) {
    trial->known_count = 0;
    trial->hook_budget = HOOK_BUDGET;
    inspect(trial, true);
    (void)weft_query_each(trial->everyone, list_entities, trial);
    inspect(trial, false);
}

static void edit(struct trial *trial, uint64_t *dice, uint32_t count) {
    while (count--) {
        const weft_entity entity = some_entity(trial, dice);
        CALL(trial, "edit", change_directly(trial, trial->world, *dice, entity));
    }
}

static void spawn_batch(struct trial *trial, uint64_t *dice, uint32_t count) {
    _Alignas(64) unsigned char columns[COMPONENTS][BATCH * LARGEST_VALUE];
    weft_value values[COMPONENTS];
    size_t value_count = 0;
    for (uint32_t i = 0; i < trial->program->component_count; i++) {
        if (one_in(dice, 3)) continue;
        const struct layout *const layout = &trial->program->components[i];
        memset(columns[i], 0, count * layout->size);
        for (uint32_t row = 0; row < count; row++)
            poke(layout, columns[i] + row * layout->size, stir(dice, row));
        values[value_count++] = weft_value_of(trial->components[i], columns[i], layout->size);
    }
    CALL(trial, "spawn many", weft_spawn_many(trial->world, count, values, value_count, NULL));
}

static void populate(struct trial *trial, uint64_t *dice) {
    for (uint32_t left = trial->program->population; left;) {
        const uint32_t count = 1 + roll(dice, left < BATCH ? left : BATCH);
        const uint64_t before = *dice;
        spawn_batch(trial, dice, count);
        left -= count;
        if (one_in(dice, 3)) *dice = before; // So that an archetype may grow past 64 rows.
    }
    begin_step(trial);
    // These make no archetypes, so that ticks still have some to make.
    for (uint32_t n = roll(dice, trial->known_count / 2 + 1); n; n--) {
        const uint32_t nth = roll(dice, trial->known_count), which = roll(dice, 60);
        const weft_entity entity = trial->known[nth], earlier = trial->known[roll(dice, nth)];
        const weft_component component = trial->components[which % trial->program->component_count];
        weft_world *const world = trial->world;
        CALL(trial, "decorate",
             which < 20   ? weft_tag_add(world, entity, trial->tags[which % TAGS])
             : which < 30 ? weft_disable(world, entity, component)
             : nth ? weft_relate(world, trial->relations[which % 2], entity, earlier, NULL, 0)
                   : WEFT_OK);
    }
}

static void note_systems(struct trial *trial, weft_sched *sched) {
    for (size_t i = 0; i < weft_sched_count(sched); i++) {
        const weft_system_report *const system = weft_sched_system_at(sched, i);
        struct callback_state *owner = trial->systems;
        while (owner < trial->systems + SYSTEMS && owner->system.id != system->system.id) owner++;
        struct callback_state added = {.index = SYSTEMS}; // By one of the later parts of a program.
        if (owner == trial->systems + SYSTEMS) owner = &added;
        note(trial, "system, status and outcome",
             owner->index << 16 | system->status << 8 | system->outcome);
        note(trial, "rows", system->rows);
        note(trial, "commands dropped and events lost",
             system->commands_dropped << 32 | system->events_lost);
        note(trial, "seen sum", atomic_exchange(&owner->seen_sum, 0));
        reach(trial, REACHED_ROWS, system->rows);
        reach(trial, REACHED_LOST, system->events_lost);
        reach(trial, REACHED_ALONE, system->alone && system->outcome == WEFT_RAN);
        reach(trial, REACHED_FAILED, system->outcome == WEFT_FAILED);
        if (system->outcome >= WEFT_SKIPPED_DISABLED)
            reach(trial, REACHED_DISABLED + system->outcome - WEFT_SKIPPED_DISABLED, 1);
    }
}

static void note_tick(struct trial *trial, weft_sched *sched) {
    const weft_tick_report *const report = weft_sched_last_tick(sched);
    note_systems(trial, sched);
    note(trial, "systems run, skipped and failed",
         report->systems_run << 16 | report->systems_skipped << 8 | report->systems_failed);
    note(trial, "commands applied and dropped",
         report->commands_applied << 32 | report->commands_dropped);
    reach(trial, REACHED_TICKS, 1);
    reach(trial, REACHED_COMMANDS, report->commands_applied);
    reach(trial, REACHED_DROPPED, report->commands_dropped);
    reach(trial, REACHED_PHASES, report->commands_in_phases);
    reach(trial, REACHED_FALLBACKS, report->fell_back && trial->manner.driver != LINEAR);
}

/// Sets `*began` unless the plan failed to compile.
static weft_status tick(struct trial *trial, weft_sched *sched, uint64_t dice, bool *began) {
    const double dt = 0.25 * (1 + roll(&dice, 4));
    const bool pauses = one_in(&dice, 8);
    const uint64_t number = weft_sched_next_tick(sched);
    weft_status status = WEFT_OK;
    if (!pauses && trial->manner.driver != HOST_GRAPH) {
        status = weft_sched_tick(sched, dt);
    } else if (!(status = weft_sched_begin(sched, dt))) {
        if (pauses) {
            reach(trial, REACHED_PAUSES, 1);
            (void)weft_sched_run_stage(sched, (int32_t)roll(&dice, 2) - 1);
            const weft_entity entity = some_entity(trial, &dice);
            status = change_directly(trial, trial->world, dice, entity);
            note(trial, "edit in a tick", status);
        }
        const weft_status ended = driver_finish_tick(trial, sched);
        if (ended) status = ended;
    }
    *began = weft_sched_next_tick(sched) != number;
    return status;
}

void script_step(struct trial *trial, uint64_t dice) {
    begin_step(trial);
    edit(trial, &dice, roll(&dice, 5));
    const struct linked event = {some_entity(trial, &dice), 4, (uint32_t)dice};
    if (one_in(&dice, 4))
        CALL(trial, "emit",
             weft_emit(trial->world, trial->queues[dice % QUEUES], &event, sizeof event));
    for (uint32_t i = 0; i < trial->program->sched_count; i++) {
        bool began = false;
        const uint64_t own_mode = float_mode_begin(trial, ~dice);
        ATTEMPT(trial, "tick", tick(trial, trial->scheds[i], stir(&dice, i), &began));
        float_mode_end(trial, own_mode);
        if (began) note_tick(trial, trial->scheds[i]);
    }
    uint64_t hash = 0;
    MAKE(trial, "hashing", hash = weft_world_hash(trial->world));
    note(trial, "hash", hash);
    MAKE(trial, "hashing", hash = weft_world_hash_parallel(trial->world, driver_executor(trial)));
    note(trial, "parallel hash", hash);
    // These checks are slow, so the later runs get a sample of them.
    if (!trial->leading && !one_in(&trial->manner.dice, 4)) return;
    inspect(trial, true);
    const char *const flaw = world_flaw(trial->world);
    if (flaw) fault(trial, "%s", flaw);
    review_members(trial, false);
    inspect(trial, false);
}

/// A new watcher moves the stamps that are seen from outside, so a noisy run's are its own.
static void note_stamp(struct trial *trial, uint64_t stamp) {
    if (trial->manner.noisy) {
        trial->noted++;
    } else {
        note(trial, "outside stamp", stamp);
    }
}

static void note_changed(weft_ctx *ctx, const weft_view *view) {
    struct trial *const trial = weft_ctx_user(ctx);
    uint64_t dice = 0, stamps = 0;
    WEFT_EACH_ROW(view, row) {
        stir(&dice, weft_view_entity(view, row));
        stir(&stamps, weft_query_stamp(trial->queries[QUERIES - 1].query, view->entities[row]));
    }
    note(trial, "changed rows", dice);
    note_stamp(trial, stamps);
    if (one_in(&dice, 8)) change_by_command(trial, ctx, &dice, some_entity(trial, &dice));
}

static void watch(struct trial *trial) {
    ATTEMPT(trial, "each since",
            weft_query_each_since(trial->queries[QUERIES - 1].query, trial->since, note_changed,
                                  trial));
    note_stamp(trial, trial->since = weft_world_stamp(trial->world));
    for (uint32_t i = 0; i < 2; i++) {
        if (!trial->readers[i]) continue;
        const size_t size = i ? trial->program->components[0].size : sizeof(struct linked);
        const weft_events entries = weft_reader_take(trial->readers[i], size);
        note(trial, "entries taken and lost", entries.count << 32 | entries.lost);
    }
}

static void make_reader(struct trial *trial, uint32_t index) {
    const weft_term source =
        index ? weft_consumes_removed(trial->components[0]) : weft_consumes(trial->queues[0]);
    weft_reader_destroy(trial->readers[index]);
    MAKE(trial, "reader", trial->readers[index] = weft_reader_create(trial->world, source));
}

static void add_or_remove_system(struct trial *trial, uint64_t *dice) {
    const uint32_t index = roll(dice, trial->program->system_count);
    const struct system_spec *const spec = &trial->program->specs[index];
    struct callback_state *const owner = &trial->systems[index];
    weft_sched *const sched = trial->scheds[spec->sched];
    if (!owner->system.id) {
        reach(trial, REACHED_LATE_SYSTEMS, 1);
        build_system(trial, index);
    } else if (one_in(dice, spec->anchored ? 20 : 2)) {
        reach(trial, REACHED_LATE_SYSTEMS, 1);
        CALL(trial, "remove", weft_sched_remove(sched, owner->system));
        owner->system.id = 0;
    } else {
        const bool enabled = spec->disabled || one_in(dice, 2);
        CALL(trial, "enable", weft_sched_set_enabled(sched, owner->system, enabled));
    }
}

static bool discard(void *user, const void *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return true;
}

static void edit_between_ticks(struct trial *trial, uint64_t *dice) {
    weft_world *const world = trial->world;
    weft_entity despawned[3];
    for (uint32_t i = 0; i < 3; i++) despawned[i] = some_entity(trial, dice);
    switch (roll(dice, 12)) {
    case 0:
    case 1:
        reach(trial, REACHED_COMPACTIONS, 1);
        CALL(trial, "compact", weft_world_compact(world));
        break;
    case 2: spawn_batch(trial, dice, 1 + roll(dice, 20)); break;
    case 3: ATTEMPT(trial, "despawn many", weft_despawn_many(world, despawned, 3)); break;
    case 4: make_reader(trial, roll(dice, 2)); break;
    case 5:
        ATTEMPT(trial, "destroy query", weft_query_destroy(trial->queries[QUERIES - 1].query));
        build_query(trial, QUERIES - 1);
        break;
    case 6:
        CALL(trial, "plan",
             weft_sched_write_plan(trial->scheds[0], *dice % 2, (weft_sink){discard, NULL}));
        break;
    case 7: rollback_play(trial, *dice); break;
    default: add_or_remove_system(trial, dice);
    }
}

/// None of this is noted, and none of it may change what is.
static void make_noise(struct trial *trial) {
    uint64_t *const dice = &trial->manner.dice;
    const weft_component component = trial->components[roll(dice, trial->program->component_count)];
    const weft_query_desc watcher = {.terms = {weft_reads(component)}, .changed = {component}};
    bool done = true;
    switch (roll(dice, 6)) {
    case 0: done = weft_query_create(trial->world, &watcher); break;
    case 1: done = weft_reader_create(trial->world, weft_consumes_removed(component)); break;
    case 2:
        done = weft_reader_create(trial->world, weft_consumes(PICK(dice, trial->queues)));
        break;
    case 3: rollback_keep(trial, true); break;
    default: done = !weft_world_compact(trial->world);
    }
    if (!done) fault(trial, "watching from outside, or compacting, was refused");
}

void script_play(struct trial *trial) {
    const struct program *const program = trial->program;
    uint64_t dice = program->seed * 3;
    const bool populate_first = one_in(&dice, 2);
    if (populate_first) populate(trial, &dice);
    for (uint32_t i = 0; i < QUERIES; i++) build_query(trial, i);
    for (uint32_t i = 0; i < program->system_count; i++) {
        if (!program->specs[i].late) build_system(trial, i);
    }
    if (!populate_first) populate(trial, &dice);
    for (uint32_t step = 0; step < program->steps; step++) {
        if (trial->manner.noisy) make_noise(trial);
        script_step(trial, stir(&dice, step));
        if (one_in(&dice, 2)) watch(trial);
        for (uint32_t n = roll(&dice, 3); n; n--) edit_between_ticks(trial, &dice);
        driver_yield(trial);
    }
    if (one_in(&dice, 3)) held_ids_play(trial, dice);
    epilogues_play(trial, dice);
}
