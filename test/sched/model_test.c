// Filters, hooks and change sets against a brute-force model, under seeded random edits.
//
// The model is an array of plain records. Every edit goes to both it and the world; after each one
// the model asks each filter about the entity, to learn who entered, left or was written.
#include "test/support/fixture.h"

#include <stdio.h>
#include <string.h>

enum { ENTITIES = 80, COMPONENTS = 3, TAGS = 2, WATCHERS = 8, TERMS = 3, ROUNDS = 40, EDITS = 25 };

typedef struct record {
    weft_entity entity; ///< 0 while the slot is free.
    bool active, tags[TAGS];
    weft_presence presence[COMPONENTS];
    int64_t values[COMPONENTS];
} record;

typedef struct term {
    weft_term_kind kind;
    int index;
} term;

typedef struct watcher {
    term terms[TERMS];
    int changed;
    char name[8];
    // What the model expects, and what the world has shown.
    bool matches[ENTITIES], entered[ENTITIES], written[ENTITIES];
    bool hooked[ENTITIES];
    int seen[ENTITIES];
} watcher;

static struct {
    uint64_t random;
    weft_component components[COMPONENTS];
    weft_tag tags[TAGS];
    record records[ENTITIES];
    watcher watchers[WATCHERS];
    int changes_seen;
} model;

static int roll(int sides) {
    model.random = model.random * 6364136223846793005u + 1442695040888963407u;
    return (int)((model.random >> 33) % (uint64_t)sides);
}

static bool holds(const record *subject, term test) {
    switch (test.kind) {
    case WEFT_TERM_EXCLUDED: return subject->presence[test.index] == WEFT_ABSENT;
    case WEFT_TERM_DISABLED: return subject->presence[test.index] != WEFT_ENABLED;
    case WEFT_TERM_TOGGLES: return subject->presence[test.index] != WEFT_ABSENT;
    case WEFT_TERM_OPTIONAL_READS: return true;
    case WEFT_TERM_TAGGED: return subject->tags[test.index];
    case WEFT_TERM_NOT_TAGGED: return !subject->tags[test.index];
    default: return subject->presence[test.index] == WEFT_ENABLED;
    }
}

static bool matches(const record *subject, const watcher *filter) {
    bool all = subject->entity && subject->active, wants_any = false, any = false;
    for (const term *test = filter->terms; test < filter->terms + TERMS; test++) {
        if (test->kind == WEFT_TERM_ANY_OF)
            wants_any = true, any |= holds(subject, *test);
        else
            all &= holds(subject, *test);
    }
    return all && any == wants_any;
}

// Brings the expectations up to date after an edit that wrote a component, or none (-1).
static void note_edit(int slot, int written) {
    const record *subject = &model.records[slot];
    for (watcher *filter = model.watchers; filter < model.watchers + WATCHERS; filter++) {
        const bool now = matches(subject, filter);
        filter->entered[slot] |= now && !filter->matches[slot];
        filter->matches[slot] = now;
        filter->written[slot] |= written == filter->changed;
    }
}

static void set_presence(int slot, int index, weft_presence presence) {
    const bool differs = model.records[slot].presence[index] != presence;
    model.records[slot].presence[index] = presence;
    note_edit(slot, differs && presence != WEFT_ABSENT ? index : -1);
}

// Each entity keeps its slot in Omega, which no filter names.
static void spawn(int slot) {
    model.records[slot] = (record){.entity = SPAWN(INT(fx.d, slot)), .active = true};
    note_edit(slot, -1);
}

#define APPLY(call, ...)                                                                           \
    CHECK_OK(ctx ? weft_cmd_##call(ctx, __VA_ARGS__) : weft_##call(fx.world, __VA_ARGS__))

static void edit_component(weft_ctx *ctx, int slot) {
    record *subject = &model.records[slot];
    const int index = roll(COMPONENTS);
    const weft_component component = model.components[index];
    const bool present = subject->presence[index] != WEFT_ABSENT;
    switch (roll(6)) {
    case 0:
    case 1:
        subject->values[index] = roll(1000);
        APPLY(set, subject->entity, WEFT_VALUE(component, subject->values[index]));
        subject->presence[index] = WEFT_ENABLED;
        note_edit(slot, index);
        break;
    case 2:
        APPLY(add, subject->entity, component);
        if (!present) subject->values[index] = 0, set_presence(slot, index, WEFT_ENABLED);
        break;
    case 3:
        APPLY(remove, subject->entity, component);
        set_presence(slot, index, WEFT_ABSENT);
        break;
    case 4:
        APPLY(disable, subject->entity, component);
        if (present) set_presence(slot, index, WEFT_DISABLED);
        break;
    default:
        if (present)
            APPLY(enable, subject->entity, component), set_presence(slot, index, WEFT_ENABLED);
    }
}

// By command if there is a ctx, and else at once.
static void edit(weft_ctx *ctx) {
    const int slot = roll(ENTITIES), kind = roll(20), tag = roll(TAGS);
    record *subject = &model.records[slot];
    if (!subject->entity) {
        if (!ctx) spawn(slot);
    } else if (kind == 0) {
        APPLY(despawn, subject->entity);
        *subject = (record){0};
    } else if (kind < 3) {
        subject->active = roll(4);
        APPLY(set_active, subject->entity, subject->active);
    } else if (kind < 7) {
        subject->tags[tag] = !subject->tags[tag];
        if (subject->tags[tag])
            APPLY(tag_add, subject->entity, model.tags[tag]);
        else
            APPLY(tag_remove, subject->entity, model.tags[tag]);
    } else {
        edit_component(ctx, slot);
    }
    note_edit(slot, -1);
}

static void edit_by_command(weft_ctx *ctx) {
    for (int i = 0; i < EDITS; i++) edit(ctx);
}

static bool is_due(int64_t slot, uint64_t tick) {
    return ((uint64_t)slot + tick * 3) % 11 == 0;
}

static void flip_due_rows(weft_ctx *ctx, const weft_view *view) {
    const int64_t *slots = WEFT_READ(view, int64_t, 1);
    WEFT_EACH_ROW(view, i) {
        if (!is_due(slots[i], weft_ctx_tick(ctx))) continue;
        CHECK_OK((weft_view_has(view, 0, i) ? weft_view_disable : weft_view_enable)(view, 0, i));
    }
}

static void bump_due_rows(weft_ctx *ctx, const weft_view *view) {
    const int64_t *slots = WEFT_READ(view, int64_t, 1);
    WEFT_EACH_ROW(view, i) {
        if (is_due(slots[i], weft_ctx_tick(ctx) + 1)) ++*WEFT_WRITE_ROW(view, int64_t, 0, i);
    }
}

// What the two systems above did to Alpha and Beta.
static void model_direct_edits(uint64_t tick) {
    for (int slot = 0; slot < ENTITIES; slot++) {
        record *subject = &model.records[slot];
        if (subject->active && subject->presence[0] != WEFT_ABSENT && is_due(slot, tick)) {
            set_presence(slot, 0,
                         subject->presence[0] == WEFT_ENABLED ? WEFT_DISABLED : WEFT_ENABLED);
        }
        if (subject->active && subject->presence[1] == WEFT_ENABLED && is_due(slot, tick + 1)) {
            subject->values[1]++;
            note_edit(slot, 1);
        }
    }
}

static void hook(weft_ctx *ctx, weft_entity entity, bool entering) {
    watcher *filter = weft_ctx_user(ctx);
    const int64_t slot = *WEFT_CTX_GET_RAW(ctx, entity, int64_t, fx.d);
    CHECK(filter->hooked[slot] != entering);
    filter->hooked[slot] = entering;
    observe((uint64_t)(slot * WATCHERS + (filter - model.watchers)));
}

static void enter(weft_ctx *ctx, weft_entity entity) {
    hook(ctx, entity, true);
}

static void leave(weft_ctx *ctx, weft_entity entity) {
    hook(ctx, entity, false);
}

static void see(weft_ctx *ctx, const weft_view *view) {
    watcher *filter = weft_ctx_user(ctx);
    const int64_t *slots = WEFT_READ(view, int64_t, TERMS);
    WEFT_EACH_ROW(view, i) filter->seen[slots[i]] += weft_view_is_new(view, i) ? 2 : 1;
}

static void add_watcher(watcher *filter) {
    static const weft_term_kind kinds[] = {
        WEFT_TERM_READS,   WEFT_TERM_REQUIRED,  WEFT_TERM_EXCLUDED, WEFT_TERM_DISABLED,
        WEFT_TERM_TOGGLES, WEFT_TERM_ANY_OF,    WEFT_TERM_ANY_OF,   WEFT_TERM_OPTIONAL_READS,
        WEFT_TERM_TAGGED,  WEFT_TERM_NOT_TAGGED};
    snprintf(filter->name, sizeof filter->name, "w%c", (char)('0' + (filter - model.watchers)));
    filter->changed = roll(COMPONENTS);
    weft_system_desc desc = {.name = filter->name,
                             .user = filter,
                             .each = see,
                             .parallel = true,
                             .changed = {model.components[filter->changed]},
                             .on_enter = enter,
                             .on_exit = leave};
    desc.every = (uint32_t)roll(4);
    for (int i = 0; i < TERMS; i++) {
        const weft_term_kind kind = kinds[roll(sizeof kinds / sizeof *kinds)];
        const bool of_tag = kind == WEFT_TERM_TAGGED || kind == WEFT_TERM_NOT_TAGGED;
        const int index = of_tag ? roll(TAGS) : i;
        filter->terms[i] = (term){kind, index};
        desc.query[i] =
            weft_term_of(kind, of_tag ? model.tags[index].id : model.components[index].id);
    }
    desc.query[TERMS] = weft_reads(fx.d);
    CHECK(weft_sched_add(fx.sched, &desc).id);
}

static void check_watcher(watcher *filter) {
    const weft_system_report *report = report_of(filter->name);
    const bool due = report->outcome != WEFT_SKIPPED_RATE;
    size_t count = 0, changes = 0;
    for (int slot = 0; slot < ENTITIES; slot++) {
        const int expected = filter->entered[slot] ? 2 : filter->written[slot];
        CHECK_EQ(filter->hooked[slot], filter->matches[slot]);
        CHECK_EQ(filter->seen[slot], due && filter->matches[slot] ? expected : 0);
        count += filter->matches[slot];
        changes += filter->seen[slot] != 0;
        if (due) filter->seen[slot] = filter->entered[slot] = filter->written[slot] = false;
    }
    CHECK_EQ(weft_query_count(weft_sched_query(fx.sched, report->system)), count);
    CHECK_EQ(report->rows, changes);
    if (due) CHECK_EQ(report->outcome, changes ? WEFT_RAN : WEFT_SKIPPED_UNCHANGED);
    model.changes_seen += (int)changes;
}

static void check_record(const record *subject) {
    CHECK_EQ(weft_active(fx.world, subject->entity), subject->active);
    for (int i = 0; i < TAGS; i++)
        CHECK_EQ(weft_has_tag(fx.world, subject->entity, model.tags[i]), subject->tags[i]);
    for (int i = 0; i < COMPONENTS; i++) {
        CHECK_EQ(weft_presence_of(fx.world, subject->entity, model.components[i]),
                 subject->presence[i]);
        CHECK_EQ(value_of(subject->entity, model.components[i]),
                 subject->presence[i] == WEFT_ENABLED ? subject->values[i] : MISSING);
    }
}

static uint64_t seed;

static void follow_the_model(void) {
    memset(&model, 0, sizeof model);
    model.random = seed;
    memcpy(model.components, (weft_component[]){fx.a, fx.b, fx.c}, sizeof model.components);
    memcpy(model.tags, (weft_tag[]){fx.hot, fx.cold}, sizeof model.tags);
    ADD(.name = "commands", .stage = -1, .run = edit_by_command, .access = {weft_no_access()});
    ADD(.name = "flip", .query = {weft_toggles(fx.a), weft_reads(fx.d)}, .each = flip_due_rows,
        .parallel = true);
    ADD(.name = "bump", .query = {weft_writes(fx.b), weft_reads(fx.d)}, .each = bump_due_rows,
        .parallel = true);
    for (int i = 0; i < WATCHERS; i++) add_watcher(&model.watchers[i]);
    for (int slot = 0; slot < ENTITIES; slot++) spawn(slot);

    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < EDITS; i++) edit(NULL);
        if (roll(8) == 0) CHECK_OK(weft_world_compact(fx.world));
        TICK(1);
        model_direct_edits((uint64_t)round);
        for (int i = 0; i < WATCHERS; i++) check_watcher(&model.watchers[i]);
        for (int slot = 0; slot < ENTITIES; slot++) check_record(&model.records[slot]);
    }
    CHECK(model.changes_seen > ROUNDS);
}

Test(model, linear_mode_agrees_with_it) {
    for (seed = 100; seed < (UNDER_TSAN ? 102 : 130); seed++) {
        fixture_open(&(fixture_desc){.world.chunk_size = seed % 2 ? 64 : 1 << 15});
        follow_the_model();
        fixture_close();
    }
}

Test(model, the_pool_agrees_with_it) {
    for (seed = 1; seed <= 3; seed++) {
        fixture_compare(&(fixture_desc){.world.chunk_size = 64 << seed}, follow_the_model);
    }
}
