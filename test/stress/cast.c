// A program's types, queries and systems, made real in a world, and their hooks. Hooks run on one
// thread, so they take notes directly.
#include <stdio.h>
#include <stdlib.h>

#include "test/stress/trial.h"

static bool take_hold(struct trial *trial, struct owning *value, bool is_copy) {
    value->is_copy = malloc(sizeof *value->is_copy);
    if (!value->is_copy) abort();
    *value->is_copy = is_copy;
    atomic_fetch_add_explicit(&trial->attached, 1, memory_order_relaxed);
    return true;
}

static void on_attach(void *value, weft_entity entity, void *user) {
    reach(user, REACHED_ATTACHED, 1);
    note(user, "attach", ((struct owning *)value)->number ^ entity);
    take_hold(user, value, false);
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
    return take_hold(user, to, true);
}

static bool save(const void *value, const weft_sink *sink, void *user) {
    (void)user;
    return sink->write(sink->user, &((const struct owning *)value)->number, sizeof(uint64_t));
}

static bool load(void *value, const void *bytes, size_t size, void *user) {
    if (size != sizeof(uint64_t)) return false;
    memcpy(&((struct owning *)value)->number, bytes, size);
    return take_hold(user, value, true);
}

/// Names and indices have different orders.
static const char *const names[] = {"m", "c", "x", "a", "mm", "b", "z"};

static void cast_component(struct trial *trial, uint32_t index) {
    const struct layout *const layout = &trial->program->components[index];
    weft_component_desc desc = {0};
    if (layout->texture == LINKED) desc = (weft_component_desc){.fields = LINKED_FIELDS};
    if (layout->texture == OWNING) {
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

void cast_types(struct trial *trial) {
    const struct program *const program = trial->program;
    weft_world *const world = trial->world;
    for (uint32_t n = 0; n < program->component_count; n++)
        cast_component(trial, nth_of(trial, n, program->component_count));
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

static void meddle(struct trial *trial, weft_ctx *ctx, uint64_t dice, weft_entity entity) {
    if (!trial->fuel) return;
    trial->fuel--;
    reach(trial, REACHED_MEDDLING, 1);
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
    struct player *const player = weft_ctx_user(ctx);
    struct trial *const trial = player->trial;
    bool *const inside = &player->inside[(uint32_t)entity % SLOTS];
    if (*inside == enter) fault(trial, "the hooks of player %u did not alternate", player->index);
    *inside = enter;
    player->members += enter ? 1 : UINT32_MAX;
    trial->hooks_ran = true;
    reach(trial, REACHED_HOOKS, 1);
    uint64_t dice = player->index;
    stir(&dice, entity);
    stir(&dice, weft_ctx_own_stamp(ctx));
    for (uint32_t i = 0; i < trial->program->component_count; i++) {
        const struct layout *const layout = &trial->program->components[i];
        stir(&dice,
             peek(layout, weft_ctx_get_raw(ctx, entity, trial->components[i], layout->size)));
    }
    note(trial, enter ? "enter" : "exit", dice << 8 | player->index);
    if (player->shape->meddles && one_in(&dice, 3)) meddle(trial, ctx, dice, entity);
}

static void on_enter(weft_ctx *ctx, weft_entity entity) {
    on_cross(ctx, entity, true);
}

static void on_leave(weft_ctx *ctx, weft_entity entity) {
    on_cross(ctx, entity, false);
}

static void on_lifecycle(weft_ctx *ctx) {
    const struct player *const player = weft_ctx_user(ctx);
    struct trial *const trial = player->trial;
    uint64_t dice = weft_ctx_random(ctx, 0, 0);
    trial->hooks_ran = true;
    note(trial, "init or shutdown", player->index);
    const weft_entity entity = some_entity(trial, &dice);
    meddle(trial, ctx, dice, entity);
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

void cast_query(struct trial *trial, uint32_t index) {
    const struct shape *const shape = &trial->program->queries[index];
    struct player *const player = &trial->queries[index];
    *player = (struct player){.trial = trial, .shape = shape, .index = ROLES + index};
    weft_query_desc desc = {.include_inactive = shape->include_inactive,
                            .on_enter = shape->hooked ? on_enter : NULL,
                            .on_exit = shape->hooked ? on_leave : NULL,
                            .user = player};
    fill_terms(trial, desc.terms, &shape->terms);
    fill_changed(trial, desc.changed, shape->changed);
    MAKE(trial, "query", player->query = weft_query_create(trial->world, &desc));
}

static void fill_orders(const char **orders, const char *const *role_names, uint32_t mask) {
    for (; mask; mask &= mask - 1) *orders++ = role_names[__builtin_ctz(mask)];
}

void cast_system(struct trial *trial, uint32_t index) {
    static const char *const role_names[ROLES] = {"s0", "s1", "s2", "s3", "s4",  "s5",
                                                  "s6", "s7", "s8", "s9", "s10", "s11"};
    const struct role *const role = &trial->program->roles[index];
    struct player *const player = &trial->systems[index];
    *player = (struct player){.trial = trial, .role = role, .shape = &role->query, .index = index};
    weft_system_desc desc = {
        .name = role_names[index],
        .stage = role->stage,
        .user = player,
        .parallel = role->form == PARALLEL,
        .grain = role->grain,
        .ordinals = role->ordinals,
        .exclusive = role->form == EXCLUSIVE,
        .flush = role->flush,
        .pinned = role->pinned,
        .hosted = role->form == HOSTED,
        .disabled = role->disabled,
        .every = role->every,
        .offset = role->offset,
        .ignore_own_changes = role->ignore_own_changes,
        .drop_skipped_events = role->drop_skipped_events,
        .on_enter = role->query.hooked ? on_enter : NULL,
        .on_exit = role->query.hooked ? on_leave : NULL,
        .on_init = role->has_lifecycle ? on_lifecycle : NULL,
        .on_shutdown = role->has_lifecycle ? on_lifecycle : NULL,
    };
    body_bind(&desc, role);
    fill_orders(desc.after, role_names, role->after);
    fill_orders(desc.before, role_names, role->before);
    fill_terms(trial, desc.query, &role->query.terms);
    if (role->form != UNKNOWN) fill_terms(trial, desc.access, &role->access);
    fill_changed(trial, desc.changed, role->query.changed);
    MAKE(trial, "system", (player->system = weft_sched_add(trial->scheds[role->sched], &desc)).id);
}

static void admit_members(weft_ctx *ctx, const weft_view *view) {
    struct player *const player = weft_ctx_user(ctx);
    WEFT_EACH_ROW(view, row) {
        bool *const inside = &player->inside[(uint32_t)weft_view_entity(view, row) % SLOTS];
        player->members += !*inside;
        *inside = true;
    }
}

static void review(struct player *player, const weft_query *query, bool restored) {
    if (!query || !player->shape->hooked) return;
    if (restored) memset(player->inside, 0, sizeof player->inside);
    const uint32_t entered = player->members *= !restored;
    (void)weft_query_each(query, admit_members, player);
    if (!restored && (player->members != entered || weft_query_count(query) != entered))
        fault(player->trial, "the hooks of player %u disagree with its query", player->index);
}

void review_members(struct trial *trial, bool restored) {
    for (uint32_t i = 0; i < QUERIES; i++)
        review(&trial->queries[i], trial->queries[i].query, restored);
    for (struct player *player = trial->systems; player < trial->systems + ROLES; player++) {
        if (!player->system.id) continue;
        review(player, weft_sched_query(trial->scheds[player->role->sched], player->system),
               restored);
    }
}
