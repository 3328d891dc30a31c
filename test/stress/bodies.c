// What random systems do. A call stirs all that it sees into its dice, which then decide what it
// writes, emits and commands, and are added to its system's `seen_sum`.
#include "test/stress/trial.h"

/// A call in progress. One that makes a pass or ranges is the `user` of their calls.
struct act {
    struct callback_state *owner;
    weft_ctx *ctx;
    uint64_t dice;
    uint32_t depth;
    uint32_t held;             // Components that parallel calls beside it may be writing.
    bool parallel;             // It may write only its own rows.
    bool iterating;            // It may not change the structure.
    const struct shape *shape; // Of its view.
    bool ordinals, reduces;
};

static void use_declared_access(struct act *act, weft_entity entity);

static struct act begin_act(weft_ctx *ctx, const struct act *pattern, uint64_t key) {
    struct act act = *pattern;
    act.ctx = ctx;
    driver_yield(act.owner->trial);
    stir(&act.dice, weft_ctx_random(ctx, key, act.depth));
    stir(&act.dice, weft_ctx_own_stamp(ctx));
    stir(&act.dice, (uint64_t)(weft_ctx_elapsed(ctx) * 1024));
    stir(&act.dice, *WEFT_LOCALS(ctx, uint64_t));
    return act;
}

static void violate_access(struct act *act, weft_entity entity) {
    const struct trial *const trial = act->owner->trial;
    weft_ctx *const ctx = act->ctx;
    const uint32_t index = roll(&act->dice, trial->program->component_count);
    const struct layout *const layout = &trial->program->components[index];
    const weft_component component = trial->components[index];
    const weft_entity other = some_entity(trial, &act->dice);
    uint64_t seen = 0;
    switch (roll(&act->dice, 10)) {
    case 0: seen = peek(layout, weft_ctx_get(ctx, other, component, layout->size)); break;
    case 1: poke(layout, weft_ctx_edit(ctx, other, component, layout->size), act->dice); break;
    case 2: seen = weft_ctx_disable(ctx, entity, component); break;
    case 3: seen = weft_world_count(weft_ctx_world(ctx)); break;
    case 4: seen = WEFT_CTX_RESOURCE(ctx, struct cells, trial->resources[0])->at[0]; break;
    case 5: seen = weft_ctx_emit(ctx, trial->queues[0], &(struct linked){0}, index * 8); break;
    case 6: seen = weft_ctx_count(ctx, trial->queries[0].query); break;
    default: weft_ctx_fail(ctx, index % 2 ? "it gave up" : "it broke down");
    }
    stir(&act->dice, seen);
}

static void end_act(struct act *act, weft_entity entity) {
    const uint32_t odds = act->owner->spec->violation_odds;
    if (odds && one_in(&act->dice, odds)) violate_access(act, entity);
    if (!act->parallel) stir(WEFT_EDIT_LOCALS(act->ctx, uint64_t), act->dice);
    atomic_fetch_add_explicit(&act->owner->seen_sum, act->dice + float_mode_probe(),
                              memory_order_relaxed);
}

static void maybe_change(struct act *act, weft_entity entity, uint32_t tries) {
    struct trial *const trial = act->owner->trial;
    const struct system_spec *const spec = act->owner->spec;
    if (!spec->command_odds || roll(&act->dice, spec->command_odds) >= tries) return;
    if (one_in(&act->dice, 3)) entity = some_entity(trial, &act->dice);
    if (!act->parallel && system_is_alone(spec) && one_in(&act->dice, act->iterating ? 6 : 2)) {
        const weft_status status =
            change_directly(trial, weft_ctx_world(act->ctx), act->dice, entity);
        trial->told_system |= status && trial->alloc_failure && trial->alloc_failure->failed;
        stir(&act->dice, status);
    } else {
        change_by_command(trial, act->ctx, &act->dice, entity);
    }
}

// Views.

static bool grants_write(weft_term_kind kind) {
    return kind == WEFT_TERM_WRITES || kind == WEFT_TERM_OPTIONAL_WRITES;
}

static void read_row(struct act *act, const weft_view *view, size_t row, char *const *columns) {
    const struct program *const program = act->owner->trial->program;
    stir(&act->dice, weft_view_entity(view, row));
    if (act->shape->changed) {
        reach(act->owner->trial, REACHED_CHANGED, 1);
        stir(&act->dice, weft_view_is_new(view, row) * 2 + weft_view_was_written(view, row));
    }
    for (uint32_t term = 0; term < act->shape->terms.count; term++) {
        const struct clause clause = act->shape->terms.at[term];
        const struct layout *const layout = &program->components[clause.index];
        if (clause.kind > WEFT_TERM_WRITES) stir(&act->dice, weft_view_has(view, term, row));
        if (columns[term]) stir(&act->dice, peek(layout, columns[term] + row * layout->size));
    }
}

static void write_row(struct act *act, const weft_view *view, size_t row, char *const *columns) {
    struct trial *const trial = act->owner->trial;
    for (uint32_t term = 0; term < act->shape->terms.count; term++) {
        const struct clause clause = act->shape->terms.at[term];
        const struct layout *const layout = &trial->program->components[clause.index];
        if (clause.kind == WEFT_TERM_TOGGLES && one_in(&act->dice, 3)) {
            reach(trial, REACHED_TOGGLES, 1);
            (void)(one_in(&act->dice, 3) ? weft_view_disable : weft_view_enable)(view, term, row);
        }
        if (!grants_write(clause.kind) || !columns[term]) continue;
        if (clause.kind == WEFT_TERM_OPTIONAL_WRITES && !weft_view_has(view, term, row)) continue;
        if (!act->owner->spec->writes_by_row) {
            poke(layout, columns[term] + row * layout->size, stir(&act->dice, term));
        } else if (one_in(&act->dice, 3)) {
            poke(layout, weft_view_write_row(view, term, layout->size, row), act->dice);
        }
    }
}

static void visit(weft_ctx *ctx, const weft_view *view, const struct act *pattern) {
    const weft_entity first = weft_view_entity(view, weft_view_row(view, 0));
    struct act act = begin_act(ctx, pattern, first);
    const struct system_spec *const spec = act.owner->spec;
    const struct layout *const layouts = act.owner->trial->program->components;
    if (act.ordinals || !act.parallel) stir(&act.dice, weft_view_ordinal(view));
    if (!act.depth || one_in(&act.dice, 3)) use_declared_access(&act, first);
    char *columns[TERMS] = {0};
    for (uint32_t term = 0; term < act.shape->terms.count; term++) {
        const struct clause clause = act.shape->terms.at[term];
        if (clause.kind > WEFT_TERM_OPTIONAL_WRITES) continue;
        const size_t size = layouts[clause.index].size;
        columns[term] = grants_write(clause.kind) && !spec->writes_by_row
                            ? weft_view_write(view, term, size)
                            : (char *)weft_view_read(view, term, size);
    }
    if (spec->violation_odds && one_in(&act.dice, spec->violation_odds * 4))
        (void)weft_view_write(view, roll(&act.dice, TERMS), sizeof(uint64_t));
    WEFT_EACH_ROW(view, row) {
        read_row(&act, view, row, columns);
        write_row(&act, view, row, columns);
        if (act.depth < 2) maybe_change(&act, weft_view_entity(view, row), 1);
    }
    if (act.reduces && !one_in(&act.dice, 5)) *WEFT_PARTIAL(view, uint64_t) = act.dice;
    end_act(&act, first);
}

static void fold(void *total, const void *partial, void *user) {
    (void)user;
    stir(total, *(const uint64_t *)partial);
}

// Passes and ranges.

static struct act pattern_under(const struct act *act, bool parallel) {
    return (struct act){.owner = act->owner,
                        .dice = act->dice,
                        .depth = act->depth + 1,
                        .held = act->held,
                        .parallel = act->parallel || parallel,
                        .iterating = act->iterating};
}

static void each_of_pass(weft_ctx *ctx, const weft_view *view) {
    visit(ctx, view, weft_ctx_user(ctx));
}

static void make_pass(struct act *act, const struct shape *shape, const weft_query *query) {
    if (act->parallel && (shape_writes(shape) || shape_names(shape) & act->held)) return;
    stir(&act->dice, weft_ctx_count(act->ctx, query));
    uint64_t total = 0;
    weft_pass_desc desc = {.each = each_of_pass, .query = query, .total = &total};
    desc.parallel = !one_in(&act->dice, 3);
    desc.grain = one_in(&act->dice, 3) ? 3 + roll(&act->dice, 20) : 0;
    struct act pattern = pattern_under(act, desc.parallel);
    pattern.shape = shape;
    pattern.iterating = true;
    pattern.ordinals = desc.ordinals = one_in(&act->dice, 3);
    pattern.reduces = one_in(&act->dice, 2);
    if (desc.parallel) pattern.held |= shape_writes(shape);
    if (pattern.reduces) desc.reduce = (weft_reduce){.size = sizeof total, .fold = fold};
    desc.user = &pattern;
    reach(act->owner->trial, REACHED_PASSES, 1);
    stir(&act->dice, weft_ctx_pass(act->ctx, &desc));
    stir(&act->dice, total);
}

static void run_range(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    struct act act = begin_act(ctx, arg, begin << 32 | end);
    struct trial *const trial = act.owner->trial;
    const struct system_spec *const spec = act.owner->spec;
    const weft_entity entity = some_entity(trial, &act.dice);
    uint64_t *const scratch = weft_ctx_scratch(ctx, 1 + roll(&act.dice, 300) * sizeof *scratch + 7);
    if (scratch) *scratch = act.dice;
    reach(trial, REACHED_RANGES, 1);
    use_declared_access(&act, entity);
    maybe_change(&act, entity, 3);
    if (scratch) stir(&act.dice, *scratch);
    const bool may_edit = act.depth == 1 && spec->form > PARALLEL && begin + 1 < CELLS;
    for (uint32_t i = 0; may_edit && i < spec->access.count; i++) {
        if (spec->access.at[i].kind != WEFT_TERM_WRITES_RESOURCE) continue;
        const weft_resource resource = trial->resources[spec->access.at[i].index];
        stir(&WEFT_CTX_EDIT_RESOURCE(ctx, struct cells, resource)->at[begin + 1], act.dice);
    }
    end_act(&act, entity);
}

static void make_ranges(struct act *act) {
    const size_t count = roll(&act->dice, 12), grain = roll(&act->dice, 4);
    struct act pattern = pattern_under(act, true);
    stir(&act->dice, weft_ctx_for(act->ctx, count, grain, run_range, &pattern));
}

static void visit_pair(weft_ctx *ctx, weft_entity source, weft_entity target, const void *payload,
                       void *arg) {
    struct act act = begin_act(ctx, arg, source ^ target << 16);
    struct trial *const trial = act.owner->trial;
    const struct clauses *const access = &act.owner->spec->access;
    reach(trial, REACHED_BY_DEPTH, 1);
    stir(&act.dice, peek_linked(payload));
    for (uint32_t i = 0; i < access->count; i++) {
        if (access->at[i].kind != WEFT_TERM_WRITES) continue;
        const struct layout *const layout = &trial->program->components[access->at[i].index];
        const weft_component component = trial->components[access->at[i].index];
        stir(&act.dice, peek(layout, weft_ctx_get(ctx, target, component, layout->size)));
        stir(&act.dice, peek(layout, weft_ctx_get(ctx, source, component, layout->size)));
        poke(layout, weft_ctx_edit(ctx, source, component, layout->size), act.dice);
    }
    maybe_change(&act, source, 1);
    end_act(&act, source);
}

// What `.access` allows.

static void use_component(struct act *act, struct clause clause) {
    struct trial *const trial = act->owner->trial;
    const struct layout *const layout = &trial->program->components[clause.index];
    const weft_component component = trial->components[clause.index];
    const weft_entity entity = some_entity(trial, &act->dice);
    weft_ctx *const ctx = act->ctx;
    if (act->held >> clause.index & 1) return;
    if (clause.kind == WEFT_TERM_READS_STAMP) {
        const uint64_t stamp = weft_ctx_stamp(ctx, entity, component);
        reach(trial, REACHED_STAMPS, stamp != 0);
        stir(&act->dice, stamp);
        return;
    }
    const weft_presence presence = weft_ctx_presence_of(ctx, entity, component);
    stir(&act->dice,
         peek(layout, weft_ctx_get_raw(ctx, entity, component, layout->size)) + presence);
    if (act->parallel || presence == WEFT_ABSENT) return;
    if (clause.kind == WEFT_TERM_WRITES)
        poke(layout, weft_ctx_edit(ctx, entity, component, layout->size), act->dice);
    if (clause.kind == WEFT_TERM_TOGGLES)
        (void)(presence == WEFT_ENABLED ? weft_ctx_disable : weft_ctx_enable)(ctx, entity,
                                                                              component);
}

static void use_resource(struct act *act, struct clause clause) {
    const weft_resource resource = act->owner->trial->resources[clause.index];
    const struct cells *const cells = WEFT_CTX_RESOURCE(act->ctx, struct cells, resource);
    for (uint32_t i = 0; i < (act->parallel ? 1 : CELLS); i++) stir(&act->dice, cells->at[i]);
    if (clause.kind == WEFT_TERM_WRITES_RESOURCE && !act->parallel)
        WEFT_CTX_EDIT_RESOURCE(act->ctx, struct cells, resource)->at[0] = act->dice;
}

static void use_entries(struct act *act, struct clause clause) {
    static const struct layout event = {LINKED, sizeof(struct linked), 8};
    struct trial *const trial = act->owner->trial;
    const bool removed = clause.kind == WEFT_TERM_CONSUMES_REMOVED;
    const struct layout *const layout =
        removed ? &trial->program->components[clause.index] : &event;
    const weft_events entries =
        removed ? weft_ctx_removed(act->ctx, trial->components[clause.index], layout->size)
                : weft_ctx_events(act->ctx, trial->queues[clause.index], layout->size);
    stir(&act->dice, entries.count << 32 | entries.lost);
    reach(trial, removed ? REACHED_REMOVALS : REACHED_EVENTS, entries.count);
    for (size_t i = 0; i < entries.count; i++) {
        if (layout->size)
            stir(&act->dice, peek(layout, (const char *)entries.values + i * layout->size));
        if (removed) stir(&act->dice, entries.entities[i]);
    }
}

static void use_relation(struct act *act, struct clause clause) {
    struct trial *const trial = act->owner->trial;
    const weft_relation relation = trial->relations[clause.index];
    const weft_entity entity = some_entity(trial, &act->dice);
    const bool by_source = one_in(&act->dice, 2);
    if (!entity) return;
    for (weft_pairs pairs =
             weft_ctx_pairs_of(act->ctx, relation, by_source ? entity : 0, by_source ? 0 : entity);
         weft_pairs_next(&pairs);) {
        reach(trial, REACHED_PAIRS, 1);
        stir(&act->dice, pairs.source * 3 + pairs.target + peek_linked(pairs.payload));
        if (clause.kind != WEFT_TERM_WRITES_RELATION || act->parallel) continue;
        struct linked *const payload =
            weft_ctx_edit_pair(act->ctx, relation, pairs.source, pairs.target, sizeof *payload);
        payload->number = (uint32_t)act->dice;
    }
    if (act->parallel || act->depth || !one_in(&act->dice, act->iterating ? 30 : 4)) return;
    struct act pattern = pattern_under(act, true);
    stir(&act->dice, weft_ctx_pass_by_depth(act->ctx, relation, visit_pair, &pattern));
}

static void use_topology(struct act *act) {
    const struct trial *const trial = act->owner->trial;
    const weft_entity entity = some_entity(trial, &act->dice);
    const uint32_t index = roll(&act->dice, trial->program->component_count);
    stir(&act->dice, weft_ctx_alive(act->ctx, entity) + 2 * weft_ctx_active(act->ctx, entity) +
                         4 * weft_ctx_present(act->ctx, entity, trial->components[index]) +
                         8 * weft_ctx_has_tag(act->ctx, entity, trial->tags[index % TAGS]));
}

static void use(struct act *act, struct clause clause, weft_entity entity) {
    const struct trial *const trial = act->owner->trial;
    const struct linked event = {entity, 3, (uint32_t)act->dice};
    switch (clause.kind) {
    case WEFT_TERM_READS:
    case WEFT_TERM_WRITES:
    case WEFT_TERM_TOGGLES:
    case WEFT_TERM_READS_STAMP:
        for (uint32_t n = act->iterating ? 2 : 8; n; n--) use_component(act, clause);
        break;
    case WEFT_TERM_READS_TOPOLOGY: use_topology(act); break;
    case WEFT_TERM_READS_RESOURCE:
    case WEFT_TERM_WRITES_RESOURCE: use_resource(act, clause); break;
    case WEFT_TERM_EMITS:
        for (uint32_t n = roll(&act->dice, one_in(&act->dice, 30) ? 40 : 3); n; n--)
            (void)WEFT_EMIT(act->ctx, trial->queues[clause.index], event);
        break;
    case WEFT_TERM_CONSUMES:
    case WEFT_TERM_RECEIVES:
    case WEFT_TERM_CONSUMES_REMOVED: use_entries(act, clause); break;
    case WEFT_TERM_READS_RELATION:
    case WEFT_TERM_WRITES_RELATION:
        for (uint32_t n = act->iterating ? 1 : 4; n; n--) use_relation(act, clause);
        break;
    case WEFT_TERM_USES_QUERY:
        if (act->depth > 1 || !one_in(&act->dice, act->iterating || act->depth ? 16 : 1)) break;
        make_pass(act, trial->queries[clause.index].shape, trial->queries[clause.index].query);
        break;
    default: break;
    }
}

static void use_declared_access(struct act *act, weft_entity entity) {
    const struct clauses *const access = &act->owner->spec->access;
    for (uint32_t i = 0; i < access->count; i++) use(act, access->at[i], entity);
    if (act->depth < 2 && one_in(&act->dice, act->iterating || act->depth ? 60 : 3))
        make_ranges(act);
}

// A system's own functions.

static void each(weft_ctx *ctx, const weft_view *view) {
    struct callback_state *const owner = weft_ctx_user(ctx);
    const bool parallel = owner->spec->form == PARALLEL;
    const struct act pattern = {.owner = owner,
                                .held = parallel ? shape_writes(owner->shape) : 0,
                                .parallel = parallel,
                                .iterating = true,
                                .shape = owner->shape,
                                .ordinals = owner->spec->ordinals,
                                .reduces = owner->spec->reduces};
    visit(ctx, view, &pattern);
}

static void run_from(weft_ctx *ctx, uint64_t key) {
    struct callback_state *const owner = weft_ctx_user(ctx);
    struct act act = begin_act(ctx, &(struct act){.owner = owner}, key);
    const weft_entity entity = some_entity(owner->trial, &act.dice);
    maybe_change(&act, entity, 10);
    use_declared_access(&act, entity);
    for (uint32_t n = owner->spec->form == PIPELINE ? 1 + one_in(&act.dice, 3) : 0; n; n--) {
        make_pass(&act, owner->shape, NULL);
        maybe_change(&act, entity, 10);
    }
    for (uint32_t n = 3; n; n--) maybe_change(&act, some_entity(owner->trial, &act.dice), 10);
    end_act(&act, entity);
}

static void run(weft_ctx *ctx) {
    run_from(ctx, 0);
}

static void finish(weft_ctx *ctx, const void *total) {
    reach(((struct callback_state *)weft_ctx_user(ctx))->trial, REACHED_REDUCTIONS, 1);
    run_from(ctx, *(const uint64_t *)total);
}

static bool should_run(weft_ctx *ctx) {
    struct callback_state *const owner = weft_ctx_user(ctx);
    const struct system_spec *const spec = owner->spec;
    uint64_t dice = *WEFT_LOCALS(ctx, uint64_t) + weft_ctx_random(ctx, 0, 0);
    for (uint32_t i = 0; i < spec->access.count; i++) {
        const struct clause clause = spec->access.at[i];
        if (clause.kind != WEFT_TERM_READS_RESOURCE && clause.kind != WEFT_TERM_WRITES_RESOURCE)
            continue;
        const weft_resource resource = owner->trial->resources[clause.index];
        stir(&dice, WEFT_CTX_RESOURCE(ctx, struct cells, resource)->at[0]);
    }
    if (spec->violation_odds && one_in(&dice, spec->violation_odds)) (void)weft_ctx_alive(ctx, 0);
    atomic_fetch_add_explicit(&owner->seen_sum, dice, memory_order_relaxed);
    return !one_in(&dice, 3);
}

void body_bind(weft_system_desc *desc, const struct system_spec *spec) {
    desc->each = spec->form <= PARALLEL ? each : NULL;
    desc->run = spec->form <= PARALLEL ? NULL : run;
    desc->should_run = spec->gated ? should_run : NULL;
    desc->locals_size = sizeof(uint64_t);
    if (spec->reduces) desc->reduce = (weft_reduce){sizeof(uint64_t), fold, finish};
}
