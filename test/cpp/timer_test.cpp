// The macros of timer.h, which in C++ take temporaries.
#include <criterion/criterion.h>
#include <span>
#include <string>
#include <weft/sched.h>

namespace {

struct Blast {
    int32_t power, radius;
};

struct Fuses {
    weft_queue queue;
    weft_mailbox box;
    weft_entity target;
    std::string heard;

    void hear(weft_ctx *ctx, const char *way, weft_events events) {
        for (const Blast &blast :
             std::span(static_cast<const Blast *>(events.values), events.count)) {
            heard += std::to_string(weft_ctx_tick(ctx)) + way + std::to_string(blast.power) + "/" +
                     std::to_string(blast.radius) + " ";
        }
    }
};

void light(weft_ctx *ctx) {
    Fuses &fuses = *static_cast<Fuses *>(weft_ctx_user(ctx));
    fuses.hear(ctx, " event ", weft_ctx_events(ctx, fuses.queue, sizeof(Blast)));
    if (weft_ctx_tick(ctx)) return;
    const Blast named{5, 6};
    WEFT_EMIT_AFTER(ctx, fuses.queue, 3, 0, Blast{1, 2});
    WEFT_EMIT_AFTER(ctx, fuses.queue, 1, 0, named);
    WEFT_EMIT_AFTER(ctx, fuses.queue, 1, 7, named);
    WEFT_SEND_AFTER(ctx, fuses.box, 2, 0, fuses.target, Blast{3, 4});
    WEFT_SEND_AFTER(ctx, fuses.box, 4, 0, fuses.target, named);
    WEFT_SEND_AFTER(ctx, fuses.box, 4, 7, fuses.target, named);
    weft_ctx_cancel_events(ctx, fuses.queue, 7);
    weft_ctx_cancel_mail(ctx, fuses.box, fuses.target, 7);
}

void open_mail(weft_ctx *ctx, const weft_view *view) {
    Fuses &fuses = *static_cast<Fuses *>(weft_ctx_user(ctx));
    WEFT_EACH_ROW(view, i) fuses.hear(ctx, " letter ", weft_view_mail(view, 0, i, sizeof(Blast)));
}

} // namespace

Test(timer, the_macros_take_variables_and_temporaries) {
    weft_world *const world = weft_world_create(nullptr);
    weft_sched *const sched = weft_sched_create(world, nullptr);
    Fuses fuses{WEFT_QUEUE(world, Blast),
                weft_mailbox_register_plain(world, "Letter", sizeof(Blast), 0),
                weft_spawn(world, nullptr, 0), ""};
    weft_sync_desc post{};
    post.name = "post";
    post.mailboxes[0] = fuses.box;
    weft_system_desc lighting{}, opening{};
    lighting.name = "light";
    lighting.access[0] = weft_emits(fuses.queue);
    lighting.access[1] = weft_receives(fuses.queue);
    lighting.access[2] = weft_sends(fuses.box);
    lighting.run = light;
    opening.name = "open";
    opening.query[0] = weft_opens(fuses.box);
    opening.each = open_mail;
    lighting.user = opening.user = &fuses;
    cr_assert(weft_sched_add_sync(sched, &post).id && weft_sched_add(sched, &lighting).id &&
              weft_sched_add(sched, &opening).id);
    for (int tick = 0; tick < 6; tick++) cr_assert_eq(weft_sched_tick(sched, 1), WEFT_OK);
    cr_assert_str_eq(fuses.heard.c_str(), "1 event 5/6 2 letter 3/4 3 event 1/2 4 letter 5/6 ");
    weft_sched_destroy(sched);
    weft_world_destroy(world);
}
