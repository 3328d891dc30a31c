#include "test/pinned/transcript.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

weft_buffer transcript;

void note(const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const weft_sink sink = weft_buffer_sink(&transcript);
    CHECK(sink.write(sink.user, text, strlen(text)));
}

void note_entity(const char *prefix, weft_entity entity) {
    note("%s%" PRIu32 ".%" PRIu32, prefix, (uint32_t)entity, (uint32_t)(entity >> 32));
}

// The state between steps.

static void note_view(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    note(" [");
    WEFT_EACH_ROW(view, i) note_entity(" ", weft_view_entity(view, i));
    note(" ]");
}

static void note_components(const noted_world *w, weft_entity entity) {
    for (size_t i = 0;; i++) {
        const weft_component component = weft_entity_component_at(w->world, entity, i);
        if (!component.id) return;
        const weft_component_desc *const type = weft_component_describe(w->world, component);
        const bool disabled = weft_presence_of(w->world, entity, component) == WEFT_DISABLED;
        note(" %s%s", disabled ? "!" : "", type->name);
        if (component.id == w->link.id) {
            note_entity("=", WEFT_GET_RAW(w->world, entity, Link, component)->to);
        } else if (type->size) {
            note("=%" PRId64, *WEFT_GET_RAW(w->world, entity, int64_t, component));
        }
    }
}

static void note_pairs(const noted_world *w, weft_entity entity) {
    for (weft_pairs p = weft_pairs_of(w->world, w->likes, entity, 0); weft_pairs_next(&p);) {
        note_entity(" likes:", p.target);
        note("=%" PRId64, *(const int64_t *)p.payload);
    }
    for (weft_pairs p = weft_pairs_of(w->world, w->child_of, 0, entity); weft_pairs_next(&p);) {
        note_entity(" child:", p.source);
    }
}

static void note_contents(weft_ctx *ctx, const weft_view *view) {
    const noted_world *const w = weft_ctx_user(ctx);
    WEFT_EACH_ROW(view, i) {
        const weft_entity entity = weft_view_entity(view, i);
        note_entity("\n  ", entity);
        note(" @%" PRIu64, weft_query_stamp(w->numbered, entity));
        note_components(w, entity);
        if (!weft_active(w->world, entity)) note(" inactive");
        if (weft_has_tag(w->world, entity, w->red)) note(" #red");
        if (weft_has_tag(w->world, entity, w->blue)) note(" #blue");
        note_pairs(w, entity);
    }
}

void note_state(noted_world *w) {
    const uint64_t stamp = weft_world_stamp(w->world);
    note("\nhash %016" PRIx64 ", stamp %" PRIu64 "\nviews", weft_world_hash(w->world), stamp);
    CHECK_OK(weft_query_each(w->all, note_view, NULL));
    note("\nchanged");
    CHECK_OK(weft_query_each_since(w->numbered, w->last_stamp, note_view, NULL));
    CHECK_OK(weft_query_each(w->all, note_contents, w));
    note("\n\n");
    w->last_stamp = stamp;
}

// Hooks. Copies, which belong to no entity, are not noted.

static void attach(void *value, weft_entity entity, void *user) {
    (void)value, (void)user;
    if (entity) note_entity(" attach:", entity);
}

static void detach(void *value, weft_entity entity, void *user) {
    (void)value, (void)user;
    if (entity) note_entity(" detach:", entity);
}

static bool copy(void *to, const void *from, void *user) {
    (void)user;
    memcpy(to, from, sizeof(int64_t));
    return true;
}

static bool save(const void *value, const weft_sink *sink, void *user) {
    (void)user;
    return sink->write(sink->user, value, sizeof(int64_t));
}

static bool load(void *value, const void *bytes, size_t size, void *user) {
    return size == sizeof(int64_t) && copy(value, bytes, user);
}

static void owned_enters(weft_ctx *ctx, weft_entity entity) {
    const noted_world *const w = weft_ctx_user(ctx);
    note_entity(" enter:", entity);
    CHECK_OK(weft_cmd_add(ctx, entity, w->mark));
}

/// A negative value leaves a new entity behind, so that hooks take ids too.
static void owned_exits(weft_ctx *ctx, weft_entity entity) {
    const noted_world *const w = weft_ctx_user(ctx);
    const int64_t last = *WEFT_CTX_GET_RAW(ctx, entity, int64_t, w->owned);
    note_entity(" exit:", entity);
    if (last < 0) CHECK(WEFT_CMD_SPAWN(ctx, INT(w->number, last)));
}

/// The second round of the cascade that owned_enters() starts.
static void mark_enters(weft_ctx *ctx, weft_entity entity) {
    const noted_world *const w = weft_ctx_user(ctx);
    note_entity(" marked:", entity);
    CHECK_OK(weft_cmd_tag_add(ctx, entity, w->blue));
}

// Systems.

static void note_changes(weft_ctx *ctx, const weft_view *view) {
    const noted_world *const w = weft_ctx_user(ctx);
    note("\n  sees [");
    WEFT_EACH_ROW(view, i) {
        const weft_entity entity = weft_view_entity(view, i);
        note_entity(" ", entity);
        note("%s%s@%" PRIu64, weft_view_is_new(view, i) ? "n" : "",
             weft_view_was_written(view, i) ? "w" : "", weft_ctx_stamp(ctx, entity, w->number));
    }
    note(" ]");
}

static void note_events(weft_ctx *ctx) {
    const noted_world *const w = weft_ctx_user(ctx);
    note("\n  tick %" PRIu64 " @%" PRIu64, weft_ctx_tick(ctx), weft_ctx_own_stamp(ctx));
    const weft_events removed = weft_ctx_removed(ctx, w->number, sizeof(int64_t));
    for (size_t i = 0; i < removed.count; i++) {
        note_entity(" removed:", removed.entities[i]);
        note("=%" PRId64, ((const int64_t *)removed.values)[i]);
    }
    const weft_events hits = weft_ctx_events(ctx, w->hits, sizeof(weft_entity));
    for (size_t i = 0; i < hits.count; i++) {
        note_entity(" hit:", ((const weft_entity *)hits.values)[i]);
    }
}

static void register_types(noted_world *w) {
    const weft_component_desc owned = {.name = "Owned",
                                       .size = sizeof(int64_t),
                                       .on_attach = attach,
                                       .on_detach = detach,
                                       .copy = copy,
                                       .save = save,
                                       .load = load};
    const weft_component_desc link = {WEFT_LAYOUT(Link),
                                      .fields = {WEFT_FIELD(Link, to, WEFT_ENTITY)}};
    const weft_relation_desc likes = {.name = "Likes", .size = sizeof(int64_t)};
    const weft_relation_desc child_of = {.name = "ChildOf", .despawn_sources = true};
    w->number = weft_component_register_plain(w->world, "Number", sizeof(int64_t), 0);
    w->owned = weft_component_register(w->world, &owned);
    w->link = weft_component_register(w->world, &link);
    w->mark = weft_component_register_plain(w->world, "Mark", 0, 0);
    w->red = weft_tag_named(w->world, "red");
    w->blue = weft_tag_named(w->world, "blue");
    w->likes = weft_relation_register(w->world, &likes);
    w->child_of = weft_relation_register(w->world, &child_of);
    w->hits = weft_queue_register_plain(w->world, "Hit", sizeof(weft_entity), 0);
}

static void create_queries(noted_world *w) {
    const weft_query_desc numbered = {.terms = {weft_reads(w->number)}, .changed = {w->number}};
    const weft_query_desc owned = {.terms = {weft_required(w->owned)},
                                   .on_enter = owned_enters,
                                   .on_exit = owned_exits,
                                   .user = w};
    const weft_query_desc marked = {
        .terms = {weft_required(w->mark)}, .on_enter = mark_enters, .user = w};
    w->all = weft_query_create(w->world, &(weft_query_desc){.include_inactive = true});
    w->numbered = weft_query_create(w->world, &numbered);
    CHECK(w->all && w->numbered);
    CHECK(weft_query_create(w->world, &owned));
    CHECK(weft_query_create(w->world, &marked));
}

static void add_systems(noted_world *w) {
    const weft_term in_order =
        weft_writes_resource(weft_resource_register_plain(w->world, "Transcript", 0, 0));
    const weft_system_desc events = {
        .name = "events",
        .access = {in_order, weft_consumes_removed(w->number), weft_consumes(w->hits)},
        .run = note_events,
        .user = w};
    const weft_system_desc changes = {.name = "changes",
                                      .query = {weft_reads(w->number)},
                                      .changed = {w->number},
                                      .access = {in_order, weft_reads_stamp(w->number)},
                                      .each = note_changes,
                                      .user = w};
    CHECK(weft_sched_add(w->sched, &events).id);
    CHECK(weft_sched_add(w->sched, &changes).id);
}

void noted_world_open(noted_world *w, uint32_t workers) {
    const weft_world_desc world = {.allocator = test_allocator_hooks(&fx.memory),
                                   .diagnostics = recorder_hooks(&fx.log),
                                   .seed = 12,
                                   .chunk_size = 96};
    *w = (noted_world){.world = weft_world_create(&world)};
    CHECK(w->world);
    if (workers) w->pool = weft_pool_create(&(weft_pool_desc){.workers = workers});
    const weft_sched_desc sched = {
        .executor = weft_pool_executor(w->pool), .linear = !workers, .always_spread = true};
    w->sched = weft_sched_create(w->world, &sched);
    CHECK(w->sched);
    register_types(w);
    create_queries(w);
    add_systems(w);
}

void noted_world_close(noted_world *w) {
    weft_sched_destroy(w->sched);
    weft_pool_destroy(w->pool);
    weft_world_destroy(w->world);
}
