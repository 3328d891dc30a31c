// Each entity pushes another, chosen at random in each tick: by mail, or by events that one system
// applies by id. A push's effect depends on those before it.
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

typedef struct pushing {
    fixture f;
    weft_mailbox box;
    weft_queue queue;
} pushing;

typedef struct push {
    weft_entity to;
    float amount;
} push;

// In a new world, ids count up from the first.
static weft_entity target_of(const pushing *p, weft_entity from, uint64_t tick) {
    return p->f.ids[0] + ((scramble(from + (tick << 40)) >> 32) * p->f.setting.count >> 32);
}

static void receive(vec3 *pos, float amount) {
    pos->x = pos->x / 2 + amount;
}

static void send_letters(weft_ctx *ctx, const weft_view *view) {
    const pushing *const p = weft_ctx_user(ctx);
    const vec3 *const vel = WEFT_READ(view, vec3, 0);
    const uint64_t tick = weft_ctx_tick(ctx);
    WEFT_EACH_ROW(view, i) {
        WEFT_SEND(ctx, p->box, target_of(p, weft_view_entity(view, i), tick), vel[i].x);
    }
}

static void open_letters(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    vec3 *const pos = WEFT_WRITE(view, vec3, 0);
    WEFT_EACH_ROW(view, i) {
        const weft_events mail = weft_view_mail(view, 1, i, sizeof(float));
        for (size_t n = 0; n < mail.count; n++) receive(&pos[i], ((const float *)mail.values)[n]);
    }
}

static void emit_events(weft_ctx *ctx, const weft_view *view) {
    const pushing *const p = weft_ctx_user(ctx);
    const vec3 *const vel = WEFT_READ(view, vec3, 0);
    const uint64_t tick = weft_ctx_tick(ctx);
    WEFT_EACH_ROW(view, i) {
        WEFT_EMIT(ctx, p->queue, (push){target_of(p, weft_view_entity(view, i), tick), vel[i].x});
    }
}

static void apply_events(weft_ctx *ctx) {
    const pushing *const p = weft_ctx_user(ctx);
    const weft_events events = weft_ctx_events(ctx, p->queue, sizeof(push));
    const push *const pushes = events.values;
    for (size_t n = 0; n < events.count; n++)
        receive(WEFT_CTX_EDIT(ctx, pushes[n].to, vec3, p->f.pos), pushes[n].amount);
}

static void add_mail(pushing *p) {
    p->box = WEFT_MAILBOX(p->f.world, float);
    const weft_sync_desc sync = {.name = "sync", .stage = 1, .mailboxes = {p->box}};
    compare_require(weft_sched_add_sync(p->f.sched, &sync).id, "add a sync");
    fixture_add(&p->f, &(weft_system_desc){.query = {weft_reads(p->f.vel)},
                                           .access = {weft_sends(p->box)},
                                           .each = send_letters,
                                           .user = p,
                                           .parallel = true});
    fixture_add(&p->f, &(weft_system_desc){.stage = 1,
                                           .query = {weft_writes(p->f.pos), weft_opens(p->box)},
                                           .each = open_letters,
                                           .parallel = true});
}

static void add_events(pushing *p) {
    p->queue = WEFT_QUEUE(p->f.world, push);
    fixture_add(&p->f, &(weft_system_desc){.query = {weft_reads(p->f.vel)},
                                           .access = {weft_emits(p->queue)},
                                           .each = emit_events,
                                           .user = p,
                                           .parallel = true});
    fixture_add(&p->f,
                &(weft_system_desc){.access = {weft_consumes(p->queue), weft_writes(p->f.pos)},
                                    .run = apply_events,
                                    .user = p});
}

static void *create(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    pushing *const p = fixture_create(sizeof *p, setting, false);
    fixture_spawn_all(&p->f);
    (setting->variant == COMPARE_BY_EVENTS ? add_events : add_mail)(p);
    return p;
}

const compare_contender compare_weft_letters[] = {
    {"letters", create, fixture_tick, fixture_sum_positions, .destroy = fixture_destroy},
    {0},
};
