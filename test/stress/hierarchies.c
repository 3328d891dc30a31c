// Trees over a program's own entities, which its systems go on changing and despawning. What the
// passes by depth, the terms and the names give must equal a plain walk of the pairs.
#include "test/stress/epilogue.h"

enum { LAST_STAGE = 100, TREE_SYSTEMS = 6, PARTS = 3 };

static const char *const names[] = {"", "a", "b", "c", "d", "e"};

struct node {
    uint32_t depth, size; // Through unbroken lines of active entities that have a node.
};

struct trees {
    struct trial *trial;
    weft_component node, heard, link;
    weft_relation parent, follows, needs;
    weft_entity prefab;
    _Atomic(const char *) flaw;
};

static void expect(struct trees *all, bool holds, const char *flaw) {
    if (!holds) all->flaw = flaw;
}

static void copy_by_command(const struct trees *all, weft_ctx *ctx, weft_entity self,
                            uint64_t *dice) {
    const struct linked links[2] = {{self, 1, (uint32_t)*dice}, {all->prefab, 2, 0}};
    const weft_override overrides[] = {{WEFT_VALUE(all->link, links[0]), .per_copy = true},
                                       {weft_zeroed(all->link), .path = "b"},
                                       {weft_zeroed(all->node), "a", .remove = true}};
    const weft_copy_desc desc = {.parent = one_in(dice, 2) ? self : 0,
                                 .overrides = overrides,
                                 .override_count = roll(dice, 4)};
    weft_entity roots[2] = {0};
    if (one_in(dice, 2)) {
        roots[1] =
            weft_cmd_clone(ctx, self, &(weft_copy_desc){.without_children = one_in(dice, 2)});
    } else {
        (void)weft_cmd_instantiate_many(ctx, all->prefab, 2, &desc, roots);
    }
    (void)weft_cmd_relate(ctx, all->follows, self, roots[1], NULL, 0);
    reach(all->trial, REACHED_INSTANTIATED, 1);
}

static void reshape(weft_ctx *ctx, const weft_view *view) {
    const struct trees *const all = weft_ctx_user(ctx);
    WEFT_EACH_ROW(view, i) {
        const weft_entity self = weft_view_entity(view, i);
        uint64_t dice = weft_ctx_random(ctx, self, 0);
        const weft_entity other = some_entity(all->trial, &dice);
        switch (roll(&dice, 24)) {
        case 0:
        case 1:
            (void)weft_cmd_set_parent(ctx, self, one_in(&dice, 5) ? 0 : other);
            reach(all->trial, REACHED_REPARENTED, 1);
            break;
        case 2: (void)weft_cmd_set_name(ctx, self, PICK(&dice, names)); break;
        case 3: (void)weft_cmd_relate(ctx, all->follows, self, other, NULL, 0); break;
        case 4: (void)weft_cmd_relate(ctx, all->needs, self, other, NULL, 0); break;
        case 5: copy_by_command(all, ctx, self, &dice); break;
        case 6: (void)(one_in(&dice, 3) && weft_cmd_despawn(ctx, self)); break;
        default: break;
        }
    }
}

static const struct node *node_at(weft_ctx *ctx, weft_entity entity) {
    const struct trees *const all = weft_ctx_user(ctx);
    return weft_ctx_active(ctx, entity) ? WEFT_CTX_GET(ctx, entity, struct node, all->node) : NULL;
}

static void count_depths(weft_ctx *ctx, const weft_view *view) {
    struct node *const node = WEFT_WRITE(view, struct node, 0);
    const struct node *const *const above = WEFT_READ_TARGETS(view, struct node, 1);
    WEFT_EACH_ROW(view, i) {
        const bool linked = above[i] && weft_ctx_active(ctx, weft_view_target(view, 1, i));
        node[i].depth = linked ? above[i]->depth + 1 : 0;
    }
}

static uint32_t size_below(weft_ctx *ctx, weft_entity entity) {
    uint32_t size = 0;
    for (weft_pairs p = weft_ctx_children_of(ctx, entity); weft_pairs_next(&p);) {
        const struct node *const child = node_at(ctx, p.source);
        size += child ? child->size : 0;
    }
    return size;
}

static void count_sizes(weft_ctx *ctx, const weft_view *view) {
    struct node *const node = WEFT_WRITE(view, struct node, 0);
    WEFT_EACH_ROW(view, i) node[i].size = 1 + size_below(ctx, weft_view_entity(view, i));
}

static void reset_sizes(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    struct node *const node = WEFT_WRITE(view, struct node, 0);
    WEFT_EACH_ROW(view, i) node[i].size = 1;
}

static void add_size(weft_ctx *ctx, weft_entity child, weft_entity parent, const void *payload,
                     void *arg) {
    (void)payload;
    const struct node *const below = node_at(ctx, child);
    if (below && node_at(ctx, parent))
        WEFT_CTX_EDIT(ctx, parent, struct node, ((const struct trees *)arg)->node)->size +=
            below->size;
}

static void check_nodes(weft_ctx *ctx, const weft_view *view) {
    struct trees *const all = weft_ctx_user(ctx);
    const struct node *const node = WEFT_READ(view, struct node, 0);
    WEFT_EACH_ROW(view, i) {
        const weft_entity self = weft_view_entity(view, i), parent = weft_ctx_parent_of(ctx, self);
        const struct node *const above = node_at(ctx, parent);
        expect(all, node[i].depth == (above ? above->depth + 1 : 0), "a depth is wrong");
        expect(all, node[i].size == 1 + size_below(ctx, self), "a subtree's size is wrong");
        const char *const name = weft_ctx_name_of(ctx, self);
        expect(all, !name || weft_ctx_lookup(ctx, parent, name) == self, "a name finds another");
        const weft_entity *const heard = WEFT_CTX_GET(ctx, self, weft_entity, all->heard);
        weft_pairs followed = weft_ctx_pairs_of(ctx, all->follows, self, 0);
        (void)weft_pairs_next(&followed);
        expect(all, !heard || *heard == followed.target, "a change of target went unheard");
        expect(all, !weft_pairs_next(&followed), "an exclusive relation has two targets");
    }
}

static void measure(weft_ctx *ctx) {
    struct trees *const all = weft_ctx_user(ctx);
    weft_depth_pass_desc pass = {.relation = all->parent, .each = count_depths, .user = all};
    (void)weft_ctx_pass_by_depth_with(ctx, &pass);
    pass.upward = true;
    if (weft_ctx_tick(ctx) % 2) {
        pass.each = count_sizes;
    } else {
        (void)weft_ctx_pass(ctx, &(weft_pass_desc){.each = reset_sizes, .parallel = true});
        pass.each = NULL;
        pass.visit = add_size;
    }
    (void)weft_ctx_pass_by_depth_with(ctx, &pass);
    (void)weft_ctx_pass(ctx, &(weft_pass_desc){.each = check_nodes});
    reach(all->trial, REACHED_DEPTH_PASSES, 2);
}

static void hear(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    weft_entity *const heard = WEFT_WRITE(view, weft_entity, 0);
    WEFT_EACH_ROW(view, i) heard[i] = weft_view_target(view, 1, i);
}

static void check_selection(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        const weft_entity parent = weft_ctx_parent_of(ctx, weft_view_entity(view, i));
        expect(weft_ctx_user(ctx), weft_view_has(view, 0, i) == (parent != 0),
               "a term on a relation selects the wrong row");
    }
}

static void stir_link(weft_ctx *ctx, weft_entity entity) {
    const struct trees *const all = weft_ctx_user(ctx);
    struct linked *const link = WEFT_CTX_EDIT(ctx, entity, struct linked, all->link);
    if (link) link->number = link->number * 3 + (uint32_t)weft_ctx_parent_of(ctx, entity);
}

static void register_types(struct trees *all, uint64_t *dice) {
    struct trial *const trial = all->trial;
    weft_world *const world = trial->world;
    const weft_component_desc link = {"link", sizeof(struct linked), .fields = LINKED_FIELDS};
    MAKE(trial, "component", (all->link = weft_component_register(world, &link)).id);
    MAKE(trial, "component", (all->node = WEFT_COMPONENT(world, struct node)).id);
    MAKE(trial, "component", (all->heard = weft_component_register_plain(world, "heard", 8, 8)).id);
    MAKE(trial, "relation", (all->parent = weft_parent_relation(world)).id);
    const weft_relation_desc follows = {"follows", .exclusive = true,
                                        .despawn_sources_first = one_in(dice, 4)};
    const weft_relation_desc needs = {"needs", .acyclic = true, .despawn_sources = one_in(dice, 4)};
    MAKE(trial, "relation", (all->follows = weft_relation_register(world, &follows)).id);
    MAKE(trial, "relation", (all->needs = weft_relation_register(world, &needs)).id);
}

static void add_systems(struct trees *all, uint64_t *dice, weft_system added[TREE_SYSTEMS]) {
    const weft_term tree = weft_reads_relation(all->parent);
    const weft_system_desc systems[TREE_SYSTEMS] = {
        {"reshape", (int32_t)roll(dice, 3) - 1, .query = {weft_required(all->node)},
         .each = reshape, .parallel = true, .grain = roll(dice, 2) * 5},
        {"hear", LAST_STAGE,
         .query = {weft_writes(all->heard), weft_reads_target(all->follows, all->link)},
         .changed = {all->heard}, .ignore_own_changes = true, .each = hear, .parallel = true},
        {"measure", LAST_STAGE,
         .query = {weft_writes(all->node), weft_reads_target(all->parent, all->node)},
         .access = {tree, weft_reads_relation(all->follows), weft_writes(all->node),
                    weft_reads(all->heard), weft_reads_topology()},
         .run = measure},
        {"children", .query = {weft_related(all->parent)}, .access = {tree},
         .each = check_selection, .on_enter = stir_link, .on_exit = stir_link, .parallel = true},
        {"roots", .query = {weft_not_related(all->parent)}, .access = {tree},
         .each = check_selection, .parallel = true},
        {"siblings", .query = {weft_related_to(all->parent, all->trial->known[0] | 1ULL << 32)},
         .access = {tree}, .each = check_selection}};
    for (uint32_t i = 0; i < TREE_SYSTEMS; i++) {
        weft_system_desc desc = systems[i];
        desc.user = all;
        MAKE(all->trial, "system", (added[i] = weft_sched_add(all->trial->scheds[0], &desc)).id);
    }
}

static void make_prefab(struct trees *all) {
    struct trial *const trial = all->trial;
    weft_world *const world = trial->world;
    weft_entity parts[PARTS] = {0};
    for (uint32_t i = 0; i < PARTS; i++) {
        const struct linked link = {parts[0], 0, i};
        MAKE(trial, "prefab",
             parts[i] = WEFT_PREFAB(world, weft_zeroed(all->node), WEFT_VALUE(all->link, link)));
        if (!i || !parts[i]) continue;
        CALL(trial, "parent", weft_set_parent(world, parts[i], parts[0]));
        CALL(trial, "name", weft_set_name(world, parts[i], names[i]));
        CALL(trial, "tag", weft_tag_add(world, parts[i], trial->tags[0]));
    }
    MAKE(trial, "variant", all->prefab = weft_prefab_derive(world, parts[0], NULL));
}

static void grow_trees(const struct trees *all, uint64_t *dice) {
    struct trial *const trial = all->trial;
    weft_world *const world = trial->world;
    // Each allocation that may fail costs a whole run, so those runs get small trees.
    const uint32_t most = trial->alloc_failure ? 5 : MOST_ENTITIES;
    for (uint32_t i = 0; i < trial->known_count && i < most; i++) {
        const weft_entity entity = trial->known[i], earlier = trial->known[roll(dice, i)];
        // Hooks and cascades may despawn an entity at any change, and it is then refused.
        if (!one_in(dice, 8)) CALL(trial, "add", weft_add(world, entity, all->node));
        if (one_in(dice, 2)) CALL(trial, "add", weft_add(world, entity, all->heard));
        if (one_in(dice, 4)) CALL(trial, "add", weft_add(world, entity, all->link));
        if (i && !one_in(dice, 3)) CALL(trial, "parent", weft_set_parent(world, entity, earlier));
    }
    CALL(trial, "instantiate", weft_instantiate_many(world, all->prefab, 2, NULL, NULL));
    const weft_entity original = some_entity(trial, dice);
    MAKE(trial, "clone", weft_clone(world, original, NULL));
}

static void hierarchies(struct trial *trial, uint64_t dice) {
    struct trees all = {.trial = trial};
    weft_system added[TREE_SYSTEMS];
    register_types(&all, &dice);
    make_prefab(&all);
    add_systems(&all, &dice, added);
    grow_trees(&all, &dice);
    if (!trial->alloc_failure) script_step(trial, stir(&dice, 0));
    rollback_play(trial, stir(&dice, 1));
    if (all.flaw && !trial->left_journal) fault(trial, "%s", all.flaw);
    for (uint32_t i = 0; i < TREE_SYSTEMS; i++)
        CALL(trial, "remove", weft_sched_remove(trial->scheds[0], added[i]));
}

EPILOGUE(hierarchies)
