// The rig's worlds and its steps. Clients register their types in another order than the server.
#include "test/net/rig.h"

#include "perf/scenes/dice.h"
#include <stdio.h>
#include <stdlib.h>

static void require(const rig *r, bool holds) {
    if (holds) return;
    fprintf(stderr, "the rig failed: %s\n", r->log.count ? r->log.messages[0] : "no message");
    abort();
}

static void free_text(void *value, weft_entity entity, void *user) {
    (void)entity, (void)user;
    free(*(char **)value);
}

static bool load_text(void *value, const void *bytes, size_t size, void *user) {
    (void)user;
    return (*(char **)value = strndup(bytes, size)) != NULL;
}

static bool copy_text(void *to, const void *from, void *user) {
    const char *const text = *(char *const *)from;
    return load_text(to, text, strlen(text), user);
}

static bool save_text(const void *value, const weft_sink *sink, void *user) {
    (void)user;
    const char *const text = *(char *const *)value;
    return sink->write(sink->user, text, strlen(text));
}

#define MIXED_FIELDS                                                                               \
    .fields = {WEFT_FIELD(Mixed, tiny, WEFT_I8),     WEFT_FIELD(Mixed, flag, WEFT_BOOL),           \
               WEFT_FIELD(Mixed, level, WEFT_U16),   WEFT_FIELD(Mixed, count, WEFT_I32),           \
               WEFT_FIELD(Mixed, wide, WEFT_U64),    WEFT_FIELD(Mixed, exact, WEFT_F32),           \
               WEFT_FIELD(Mixed, rounded, WEFT_F64), WEFT_FIELD(Mixed, target, WEFT_ENTITY),       \
               WEFT_FIELD(Mixed, label, WEFT_STRING)},                                             \
    .details = WEFT_DETAILS({"level", .min = 10, .max = 20}, {"rounded", .precision = 0.25})
#define LINK_FIELDS                                                                                \
    .fields = {WEFT_FIELD(Link, to, WEFT_ENTITY), WEFT_FIELD(Link, weight, WEFT_F32)},             \
    .details = WEFT_DETAILS({"weight", .max = 10, .precision = 0.1})
#define LINKS_NAMED(label)                                                                         \
    { label, sizeof(Links), WEFT_ALIGNOF(Links), .element_size = sizeof(Link), LINK_FIELDS }

static void register_components(rig_side *side, bool backwards) {
    const weft_component_desc descs[COMPONENTS] = {
        [SPOT] = {WEFT_LAYOUT(Spot), .fields = {WEFT_FIELDS(Spot, WEFT_F32, x, y)},
                  .details = WEFT_DETAILS({"x", .min = -0.123, .max = RIG_SIDE, .precision = 0.01},
                                          {"y", .max = RIG_SIDE / 2.0, .precision = 0.01})},
        [MIXED] = {WEFT_LAYOUT(Mixed), MIXED_FIELDS},
        [MARKER] = {.name = "Marker"},
        [PLAIN] = {"Plain", 12},
        [RESIDENT] = {"Resident", 4, .resident = true},
        [LINKS] = LINKS_NAMED("Links"),
        [TEXT] = {"Text", sizeof(char *), .on_detach = free_text, .copy = copy_text,
                  .save = save_text, .load = load_text},
        [SLAB] = {WEFT_LAYOUT(Slab),
                  .fields = {WEFT_FIELD(Slab, head, WEFT_U32), WEFT_FIELD(Slab, bytes, WEFT_U8)}},
        [SECRET] = {"Secret", 4},
        [STASH] = LINKS_NAMED("Stash"),
        [OWNER] = {"Owner", 4},
        [LOCAL] = {"Local", 4},
    };
    for (int n = 0; n < COMPONENTS; n++) {
        const int i = backwards ? COMPONENTS - 1 - n : n;
        side->c[i] = weft_component_register(side->world, &descs[i]);
    }
    for (int i = 0; i < SECRET; i++)
        side->net.components[backwards ? SECRET - 1 - i : i] = side->c[i];
    side->net.owner_only[0] = side->c[SECRET];
    side->net.owner_only[1] = side->c[STASH];
    side->net.owner = side->c[OWNER];
    side->net.interpolated[0] = side->c[SPOT];
}

static weft_queue register_queue(weft_world *world, const char *name) {
    return weft_queue_register(
        world, &(weft_queue_desc){name, sizeof(Notice),
                                  .fields = {WEFT_FIELDS(Notice, WEFT_U32, client, serial),
                                             WEFT_FIELD(Notice, subject, WEFT_ENTITY)}});
}

static void open_side(rig *r, rig_side *side) {
    weft_world *const world = side->world =
        weft_world_create(&(weft_world_desc){.allocator = test_allocator_hooks(&r->memory),
                                             .diagnostics = recorder_hooks(&r->log),
                                             .chunk_size = 4096});
    register_components(side, side != &r->server);
    weft_net_desc *const net = &side->net;
    net->tags[0] = side->red = weft_tag_named(world, "red");
    net->owned = side->mine = weft_tag_named(world, "mine");
    side->relations[0] =
        weft_relation_register(world, &(weft_relation_desc){"Likes", sizeof(Link), LINK_FIELDS});
    side->relations[1] = weft_parent_relation(world);
    side->resources[0] = weft_resource_register(
        world, &(weft_resource_desc){"Weather", sizeof(Mixed), MIXED_FIELDS});
    side->resources[1] = weft_resource_register(world, &(weft_resource_desc)LINKS_NAMED("Ledger"));
    memcpy(net->relations, side->relations, sizeof side->relations);
    memcpy(net->resources, side->resources, sizeof side->resources);
    static const char *const routes[ROUTES][2] = {
        {"Direct", "client"}, {"Nearby", "subject"}, {"General", NULL}};
    for (int i = 0; i < ROUTES; i++)
        net->events[i] =
            (weft_route){side->events[i] = register_queue(world, routes[i][0]), routes[i][1]};
    net->inputs = (weft_route){side->inputs = register_queue(world, "Input"), "client"};
    net->space = side->space = weft_space_register(
        world, &(weft_space_desc){"field", side->c[SPOT], 2, WEFT_F32, .high = {RIG_SIDE, RIG_SIDE},
                                  .wrap = {r->desc.wraps}, .reach = 5,
                                  .filter = {weft_excluded(side->c[LOCAL])}});
    net->packet_size = r->desc.packet_size;
    if (r->desc.adjust) r->desc.adjust(side);
    require(r, !r->log.count);
}

void rig_set_interest(rig *r, rig_client *one, weft_interest interest) {
    if (interest.entities.count) {
        interest.entities.entities = memmove(one->listed, interest.entities.entities,
                                             interest.entities.count * sizeof *one->listed);
    }
    one->interest = interest;
    require(r, !weft_sender_set_interest(r->sender, one->number, &interest));
}

void rig_connect(rig *r, rig_client *one) {
    if (one->client) require(r, !weft_sender_remove(r->sender, one->number));
    weft_client_destroy(one->client);
    one->down.count = one->up.count = 0;
    one->client =
        weft_client_create(one->side.world, (++one->side.net.session_key, &one->side.net));
    require(r, one->client && !weft_sender_add(r->sender, one->number, one->side.net.session_key));
    rig_set_interest(r, one, one->interest);
}

void rig_open(rig *r, const rig_desc *desc) {
    memset(r, 0, sizeof *r);
    r->desc = *desc;
    r->desc.clients += !desc->clients;
    r->dice = desc->seed;
    open_side(r, &r->server);
    if (desc->workers) {
        r->pool = weft_pool_create(&(weft_pool_desc){.workers = desc->workers});
        r->server.net.executor = weft_pool_executor(r->pool);
    }
    require(r, (r->sender = weft_sender_create(r->server.world, &r->server.net)));
    for (uint32_t i = 0; i < r->desc.clients; i++) {
        rig_client *const one = &r->clients[i];
        open_side(r, &one->side);
        one->number = i + 1;
        one->side.net.session_key = (uint64_t)one->number << 32;
        one->down = one->up = desc->link;
        one->down.dice = dice_roll(&r->dice);
        one->up.dice = dice_roll(&r->dice);
        one->interest.everything = true;
        rig_connect(r, one);
    }
}

bool rig_close(rig *r) {
    for (rig_client *one = r->clients; one < r->clients + r->desc.clients; one++) {
        weft_client_destroy(one->client);
        weft_sched_destroy(one->sched);
        weft_world_destroy(one->side.world);
        link_free(&one->down);
        link_free(&one->up);
    }
    weft_sender_destroy(r->sender);
    weft_sched_destroy(r->sched);
    weft_world_destroy(r->server.world);
    weft_pool_destroy(r->pool);
    return test_allocator_clean(&r->memory);
}

static void count(rig *r, weft_status status) {
    r->failures += status != WEFT_OK;
}

void rig_serve(rig *r) {
    for (rig_client *one = r->clients; one < r->clients + r->desc.clients; one++) {
        for (weft_packet packet; link_receive(&one->up, r->now, &packet);)
            count(r, weft_sender_receive(r->sender, one->number, packet.bytes, packet.size));
    }
    r->inputs = weft_sender_take_inputs(r->sender, r->tick++);
    for (size_t i = 0; r->sched && i < r->inputs.count; i++)
        count(r, weft_emit(r->server.world, r->server.inputs, (const Notice *)r->inputs.values + i,
                           sizeof(Notice)));
    if (r->sched) count(r, weft_sched_tick(r->sched, 1));
    const weft_status status = weft_sender_capture(r->sender, r->tick);
    count(r, status ? status : weft_sender_write(r->sender));
    for (rig_client *one = r->clients; !status && one < r->clients + r->desc.clients; one++) {
        one->sent = weft_sender_packet(r->sender, one->number);
        require(r, one->sent.size <= (r->desc.packet_size ? r->desc.packet_size : 1200) &&
                       link_send(&one->down, r->now, one->sent));
        for (size_t i = 0; i < one->sent.size; i++)
            r->digest = r->digest * 1099511628211U + ((const uint8_t *)one->sent.bytes)[i];
    }
}

void rig_update(rig *r, rig_client *one) {
    for (weft_packet packet; link_receive(&one->down, r->now, &packet);)
        count(r, weft_client_receive(one->client, packet.bytes, packet.size));
    count(r, one->sched ? weft_client_predict(one->client, one->sched, 1)
                        : weft_client_update(one->client));
    require(r, link_send(&one->up, r->now, weft_client_packet(one->client)));
}

void rig_step(rig *r, uint32_t times) {
    for (; times; times--, r->now++) {
        rig_serve(r);
        for (uint32_t i = 0; i < r->desc.clients; i++) rig_update(r, &r->clients[i]);
    }
}

typedef struct listing {
    weft_entity *entities;
    size_t count;
} listing;

static void list_rows(weft_ctx *ctx, const weft_view *view) {
    listing *const list = weft_ctx_user(ctx);
    WEFT_EACH_ROW(view, i) list->entities[list->count++] = weft_view_entity(view, i);
}

size_t rig_entities(const rig *r, weft_entity entities[RIG_ENTITIES]) {
    require(r, weft_world_count(r->server.world) <= RIG_ENTITIES);
    listing list = {entities, 0};
    weft_query *const all =
        weft_query_create(r->server.world, &(weft_query_desc){.include_inactive = true});
    require(r, all && !weft_query_each(all, list_rows, &list) && !weft_query_destroy(all));
    return list.count;
}
