// A program's types, queries and systems, made real in a world, and their hooks. Hooks run on one
// thread, so they take notes directly.
#include <stdio.h>
#include <stdlib.h>

#include "test/stress/trial.h"

static bool attach_value(struct trial *trial, struct owning *value, bool is_copy) {
    value->is_copy = malloc(sizeof *value->is_copy);
    if (!value->is_copy) abort();
    *value->is_copy = is_copy;
    atomic_fetch_add_explicit(&trial->attached, 1, memory_order_relaxed);
    return true;
}

static void on_attach(void *value, weft_entity entity, void *user) {
    reach(user, REACHED_ATTACHED, 1);
    note(user, "attach", ((struct owning *)value)->number ^ entity);
    attach_value(user, value, false);
}

static void on_detach(void *bytes, weft_entity entity, void *user) {
    struct trial *const trial = user;
    const struct owning *const value = bytes;
    // How long a copy lasts depends on who watches from outside, and a restore turns all to copies.
    if (!*value->is_copy && !trial->rolled_back) note(trial, "detach", value->number ^ entity);
    free(value->is_copy);
    atomic_fetch_sub_explicit(&trial->attached, 1, memory_order_relaxed);
}

static bool copy(void *to, const void *from, void *user) {
    *(struct owning *)to = *(const struct owning *)from;
    return attach_value(user, to, true);
}

static bool save(const void *value, const weft_sink *sink, void *user) {
    (void)user;
    return sink->write(sink->user, &((const struct owning *)value)->number, sizeof(uint64_t));
}

static bool load(void *value, const void *bytes, size_t size, void *user) {
    if (size != sizeof(uint64_t)) return false;
    memcpy(&((struct owning *)value)->number, bytes, size);
    return attach_value(user, value, true);
}

/// Names and indices have different orders.
static const char *const names[] = {"m", "c", "x", "a", "mm", "b", "z"};

static void build_component(struct trial *trial, uint32_t index) {
    const struct layout *const layout = &trial->program->components[index];
    weft_component_desc desc = {0};
    if (layout->value_kind == LINKED) desc = (weft_component_desc){.fields = LINKED_FIELDS};
    if (layout->value_kind == OWNING) {
        desc = (weft_component_desc){.on_attach = on_attach,
                                     .on_detach = on_detach,
                                     .copy = copy,
                                     .save = save,
                                     .load = load,
                                     .user = trial};
    }
    desc.name = names[index];
    desc.size = layout->size;
    desc.alignment = layout->alignment;
    MAKE(trial, "component",
         (trial->components[index] = weft_component_register(trial->world, &desc)).id);
}

static uint32_t nth_of(const struct trial *trial, uint32_t n, uint32_t count) {
    return trial->manner.noisy ? count - 1 - n : n;
}

void build_types(struct trial *trial) {
    const struct program *const program = trial->program;
    weft_world *const world = trial->world;
    for (uint32_t n = 0; n < program->component_count; n++)
        build_component(trial, nth_of(trial, n, program->component_count));
    for (uint32_t n = 0; n < TAGS; n++) {
        const uint32_t i = nth_of(trial, n, TAGS);
        MAKE(trial, "tag", (trial->tags[i] = weft_tag_named(world, names[i])).id);
    }
    for (uint32_t n = 0; n < RESOURCES; n++) {
        const uint32_t i = nth_of(trial, n, RESOURCES);
        const weft_resource_desc desc = {.name = names[i], .size = sizeof(struct cells)};
        MAKE(trial, "resource", (trial->resources[i] = weft_resource_register(world, &desc)).id);
    }
    for (uint32_t n = 0; n < QUEUES; n++) {
        const uint32_t i = nth_of(trial, n, QUEUES);
        const weft_queue_desc desc = {.name = names[i],
                                      .size = sizeof(struct linked),
                                      .fields = LINKED_FIELDS,
                                      .capacity = program->capacities[i]};
        MAKE(trial, "queue", (trial->queues[i] = weft_queue_register(world, &desc)).id);
    }
    for (uint32_t n = 0; n < RELATIONS; n++) {
        const uint32_t i = nth_of(trial, n, RELATIONS);
        const weft_relation_desc desc = {.name = names[i],
                                         .size = sizeof(struct linked),
                                         .fields = LINKED_FIELDS,
                                         .despawn_sources = program->despawn_sources[i]};
        MAKE(trial, "relation", (trial->relations[i] = weft_relation_register(world, &desc)).id);
    }
}

static void change_in_hook(struct trial *trial, weft_ctx *ctx, uint64_t dice, weft_entity entity) {
    if (!trial->hook_budget) return;
    trial->hook_budget--;
    reach(trial, REACHED_HOOK_CHANGES, 1);
    if (one_in(&dice, 2)) entity = some_entity(trial, &dice);
    const struct linked event = {entity, 2, (uint32_t)dice};
    switch (roll(&dice, 5)) {
    case 0: (void)WEFT_EMIT(ctx, trial->queues[roll(&dice, QUEUES)], event); break;
    case 1:
    case 2: change_by_command(trial, ctx, &dice, entity); break;
    default:
        note(trial, "change in a hook", change_directly(trial, weft_ctx_world(ctx), dice, entity));
    }
    if (one_in(&dice, 40)) weft_ctx_fail(ctx, "a hook gave up");
}

static void on_cross(weft_ctx *ctx, weft_entity entity, bool enter) {
    struct callback_state *const owner = weft_ctx_user(ctx);
    struct trial *const trial = owner->trial;
    bool *const inside = &owner->inside[(uint32_t)entity % SLOTS];
    if (*inside == enter) fault(trial, "the hooks of owner %u did not alternate", owner->index);
    *inside = enter;
    owner->members += enter ? 1 : UINT32_MAX;
    trial->hooks_ran = true;
    reach(trial, REACHED_HOOKS, 1);
    uint64_t dice = owner->index;
    stir(&dice, entity);
    stir(&dice, weft_ctx_own_stamp(ctx));
    for (uint32_t i = 0; i < trial->program->component_count; i++) {
        const struct layout *const layout = &trial->program->components[i];
        stir(&dice,
             peek(layout, weft_ctx_get_raw(ctx, entity, trial->components[i], layout->size)));
    }
    note(trial, enter ? "enter" : "exit", dice << 8 | owner->index);
    if (owner->shape->hooks_change && one_in(&dice, 3)) change_in_hook(trial, ctx, dice, entity);
}

static void on_enter(weft_ctx *ctx, weft_entity entity) {
    on_cross(ctx, entity, true);
}

static void on_leave(weft_ctx *ctx, weft_entity entity) {
    on_cross(ctx, entity, false);
}

static void on_lifecycle(weft_ctx *ctx) {
    const struct callback_state *const owner = weft_ctx_user(ctx);
    struct trial *const trial = owner->trial;
    uint64_t dice = weft_ctx_random(ctx, 0, 0);
    trial->hooks_ran = true;
    note(trial, "init or shutdown", owner->index);
    const weft_entity entity = some_entity(trial, &dice);
    change_in_hook(trial, ctx, dice, entity);
}

static uint64_t id_of(const struct trial *trial, struct clause clause) {
    switch (clause.kind) {
    case WEFT_TERM_TAGGED:
    case WEFT_TERM_NOT_TAGGED: return trial->tags[clause.index].id;
    case WEFT_TERM_NO_ACCESS:
    case WEFT_TERM_READS_TOPOLOGY:
    case WEFT_TERM_SPAWNS:
    case WEFT_TERM_DESPAWNS: return 0;
    case WEFT_TERM_READS_RESOURCE:
    case WEFT_TERM_WRITES_RESOURCE: return trial->resources[clause.index].id;
    case WEFT_TERM_EMITS:
    case WEFT_TERM_CONSUMES:
    case WEFT_TERM_RECEIVES: return trial->queues[clause.index].id;
    case WEFT_TERM_READS_RELATION:
    case WEFT_TERM_WRITES_RELATION: return trial->relations[clause.index].id;
    case WEFT_TERM_USES_QUERY: return weft_uses_query(trial->queries[clause.index].query).id;
    default: return trial->components[clause.index].id;
    }
}

static void fill_terms(const struct trial *trial, weft_term *terms, const struct clauses *clauses) {
    for (uint32_t i = 0; i < clauses->count; i++)
        terms[i] = weft_term_of(clauses->at[i].kind, id_of(trial, clauses->at[i]));
}

static void fill_changed(const struct trial *trial, weft_component *changed, uint32_t mask) {
    for (; mask; mask &= mask - 1) *changed++ = trial->components[__builtin_ctz(mask)];
}

void build_query(struct trial *trial, uint32_t index) {
    const struct shape *const shape = &trial->program->queries[index];
    struct callback_state *const owner = &trial->queries[index];
    *owner = (struct callback_state){.trial = trial, .shape = shape, .index = SYSTEMS + index};
    weft_query_desc desc = {.include_inactive = shape->include_inactive,
                            .on_enter = shape->hooked ? on_enter : NULL,
                            .on_exit = shape->hooked ? on_leave : NULL,
                            .user = owner};
    fill_terms(trial, desc.terms, &shape->terms);
    fill_changed(trial, desc.changed, shape->changed);
    MAKE(trial, "query", owner->query = weft_query_create(trial->world, &desc));
}

static void fill_orders(const char **orders, const char *const *system_names, uint32_t mask) {
    for (; mask; mask &= mask - 1) *orders++ = system_names[__builtin_ctz(mask)];
}

void build_system(struct trial *trial, uint32_t index) {
    static const char *const system_names[SYSTEMS] = {"s0", "s1", "s2", "s3", "s4",  "s5",
                                                      "s6", "s7", "s8", "s9", "s10", "s11"};
    const struct system_spec *const spec = &trial->program->specs[index];
    struct callback_state *const owner = &trial->systems[index];
    *owner = (struct callback_state){
        .trial = trial, .spec = spec, .shape = &spec->query, .index = index};
    weft_system_desc desc = {
        .name = system_names[index],
        .stage = spec->stage,
        .user = owner,
        .parallel = spec->form == PARALLEL,
        .grain = spec->grain,
        .ordinals = spec->ordinals,
        .exclusive = spec->form == EXCLUSIVE,
        .flush = spec->flush,
        .pinned = spec->pinned,
        .hosted = spec->form == HOSTED,
        .disabled = spec->disabled,
        .every = spec->every,
        .offset = spec->offset,
        .ignore_own_changes = spec->ignore_own_changes,
        .drop_skipped_events = spec->drop_skipped_events,
        .on_enter = spec->query.hooked ? on_enter : NULL,
        .on_exit = spec->query.hooked ? on_leave : NULL,
        .on_init = spec->has_lifecycle ? on_lifecycle : NULL,
        .on_shutdown = spec->has_lifecycle ? on_lifecycle : NULL,
    };
    body_bind(&desc, spec);
    fill_orders(desc.after, system_names, spec->after);
    fill_orders(desc.before, system_names, spec->before);
    fill_terms(trial, desc.query, &spec->query.terms);
    if (spec->form != UNKNOWN) fill_terms(trial, desc.access, &spec->access);
    fill_changed(trial, desc.changed, spec->query.changed);
    MAKE(trial, "system", (owner->system = weft_sched_add(trial->scheds[spec->sched], &desc)).id);
}

static void admit_members(weft_ctx *ctx, const weft_view *view) {
    struct callback_state *const owner = weft_ctx_user(ctx);
    WEFT_EACH_ROW(view, row) {
        bool *const inside = &owner->inside[(uint32_t)weft_view_entity(view, row) % SLOTS];
        owner->members += !*inside;
        *inside = true;
    }
}

static void review(struct callback_state *owner, const weft_query *query, bool restored) {
    if (!query || !owner->shape->hooked) return;
    if (restored) memset(owner->inside, 0, sizeof owner->inside);
    const uint32_t entered = owner->members *= !restored;
    (void)weft_query_each(query, admit_members, owner);
    if (!restored && (owner->members != entered || weft_query_count(query) != entered))
        fault(owner->trial, "the hooks of owner %u disagree with its query", owner->index);
}

void review_members(struct trial *trial, bool restored) {
    for (uint32_t i = 0; i < QUERIES; i++)
        review(&trial->queries[i], trial->queries[i].query, restored);
    for (struct callback_state *owner = trial->systems; owner < trial->systems + SYSTEMS; owner++) {
        if (!owner->system.id) continue;
        review(owner, weft_sched_query(trial->scheds[owner->spec->sched], owner->system), restored);
    }
}
