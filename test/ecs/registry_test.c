// Descriptors, registration, and the hooks of types that own something.
#include "test/support/fixture.h"

#include <criterion/redirect.h>
#include <string.h>

#define REGISTER(...) weft_component_register(fx.world, &(weft_component_desc){__VA_ARGS__})

Test(registry, failures_go_to_stderr_by_default, .init = cr_redirect_stderr) {
    weft_world *world = weft_world_create(NULL);
    cr_assert(weft_component_register_plain(world, "Twice", 4, 4).id);
    cr_assert(!weft_component_register_plain(world, "Twice", 4, 4).id);
    weft_world_destroy(world);
    weft_world_destroy(NULL);
    char line[256] = "";
    fflush(stderr);
    cr_assert(fgets(line, sizeof line, cr_get_redirected_stderr()));
    cr_assert(strncmp(line, "weft: ", 6) == 0 && strstr(line, "Twice"), "%s", line);
}

WORLD_TEST(registry, descriptors_are_copied_with_their_strings) {
    char name[] = "Mass", field[] = "kg";
    const weft_component mass =
        REGISTER(.name = name, .size = 24, .fields = {{field, WEFT_F64, 0, 8}});
    name[0] = field[0] = 'X';
    const weft_component_desc *desc = weft_component_describe(fx.world, mass);
    CHECK(strcmp(desc->name, "Mass") == 0 && strcmp(desc->fields[0].name, "kg") == 0);
    CHECK_EQ(desc->alignment, 8);
    CHECK_EQ(weft_component_find(fx.world, "Mass").id, mass.id);
    CHECK_EQ(weft_component_at(fx.world, 6).id, mass.id);
    CHECK_EQ(weft_component_at(fx.world, 7).id, 0);
}

WORLD_TEST(registry, an_older_descriptor_gets_defaults_for_what_it_lacks) {
    const weft_component_desc desc = {.name = "Old", .size = 8, .transient = true};
    const weft_component old =
        weft_component_register_sized(fx.world, &desc, offsetof(weft_component_desc, transient));
    CHECK(old.id && !weft_component_describe(fx.world, old)->transient);

    const weft_system_desc system = {.name = "old", .run = run_nothing, .disabled = true};
    CHECK(weft_sched_add_sized(fx.sched, &system, offsetof(weft_system_desc, disabled)).id);
    TICK(1);
    CHECK_EQ(report_of("old")->outcome, WEFT_RAN);
}

WORLD_TEST(registry, a_newer_descriptor_is_taken_only_if_its_additions_are_zero) {
    struct {
        weft_component_desc desc;
        uint64_t addition;
    } type = {{.name = "New"}, 1};
    CHECK_FAILS(!weft_component_register_sized(fx.world, &type.desc, sizeof type).id,
                WEFT_ERR_VERSION, "newer");
    type.addition = 0;
    CHECK(weft_component_register_sized(fx.world, &type.desc, sizeof type).id);

    struct {
        weft_system_desc desc;
        uint64_t addition;
    } system = {{.name = "new", .run = run_nothing}, 1};
    CHECK_FAILS(!weft_sched_add_sized(fx.sched, &system.desc, sizeof system).id, WEFT_ERR_VERSION,
                "newer");
    system.addition = 0;
    CHECK(weft_sched_add_sized(fx.sched, &system.desc, sizeof system).id);
}

WORLD_TEST(registry, bad_types_are_refused_by_name) {
    CHECK_FAILS(!REGISTER(.name = "Alpha", .size = 8).id, WEFT_ERR_DUPLICATE, "Alpha");
    CHECK_FAILS(!REGISTER(.size = 8).id, WEFT_ERR_INVALID, "name");
    CHECK_FAILS(!REGISTER(.name = "Odd", .size = 6, .alignment = 3).id, WEFT_ERR_INVALID, "Odd");
    CHECK_FAILS(!REGISTER(.name = "Odd", .size = 12, .alignment = 8).id, WEFT_ERR_INVALID, "Odd");
    CHECK_FAILS(!REGISTER(.name = "Odd", .size = 8, .fields = {{"far", WEFT_U32, 8, 4}}).id,
                WEFT_ERR_INVALID, "Odd|far");
    CHECK_FAILS(!REGISTER(.name = "Odd", .size = 8, .fields = {{"cut", WEFT_U64, 0, 4}}).id,
                WEFT_ERR_INVALID, "Odd|cut");
    CHECK_FAILS(!weft_resource_register_plain(fx.world, "Score", 8, 8).id, WEFT_ERR_DUPLICATE,
                "Score");
    CHECK_FAILS(!weft_queue_register_plain(fx.world, "Hit", 8, 8).id, WEFT_ERR_DUPLICATE, "Hit");
    CHECK(REGISTER(.name = "Odd", .size = 8).id);
}

WORLD_TEST(registry, columns_keep_a_large_alignment) {
    const weft_component byte = REGISTER(.name = "Byte", .size = 1);
    const weft_component wide = REGISTER(.name = "Wide", .size = 512, .alignment = 512);
    for (int i = 0; i < 40; i++) {
        const weft_entity entity = SPAWN(weft_zeroed(byte), weft_zeroed(wide));
        const void *value = weft_get(fx.world, entity, wide, 512);
        CHECK(value && (uintptr_t)value % 512 == 0);
    }
}

WORLD_TEST(registry, a_world_outlives_its_schedulers) {
    populate(1, ALPHA_ONLY);
    weft_world_destroy(fx.world);
    CHECK_REPORTED(WEFT_ERR_BUSY, "scheduler");
    CHECK_EQ(value_of(fx.e[0], fx.a), 0);
}

static void trace_attach(void *value, weft_entity entity, void *user) {
    (void)user;
    trace("attach%s:%d", entity ? "" : "0", (int)*(int64_t *)value);
}

static void trace_detach(void *value, weft_entity entity, void *user) {
    (void)user;
    trace("detach%s:%d", entity ? "" : "0", (int)*(int64_t *)value);
}

static const weft_component_desc owner = {
    .name = "Owner", .size = 8, .on_attach = trace_attach, .on_detach = trace_detach};

Test(registry, each_owned_value_is_attached_and_detached_once) {
    fixture_open(NULL);
    const weft_component owned = weft_component_register(fx.world, &owner);
    const weft_entity first = SPAWN(INT(owned, 1)), second = SPAWN(INT(owned, 2));
    CHECK_OK(weft_set(fx.world, first, INT(owned, 3)));
    CHECK_TRACE("attach:1 attach:2 detach:1 attach:3");
    CHECK_OK(weft_add(fx.world, first, fx.a));
    CHECK_OK(weft_disable(fx.world, first, owned));
    CHECK_OK(weft_world_compact(fx.world));
    CHECK_TRACE("");
    CHECK_OK(weft_remove(fx.world, first, owned));
    CHECK_OK(weft_despawn(fx.world, second));
    CHECK(SPAWN(INT(owned, 4)));
    fixture_close();
    CHECK_TRACE("detach:3 detach:2 attach:4 detach:4");
}

Test(registry, a_resource_starts_zeroed_and_attached) {
    fixture_open(NULL);
    const weft_resource owned = weft_resource_register(fx.world, &owner);
    *WEFT_EDIT_RESOURCE(fx.world, int64_t, owned) = 5;
    fixture_close();
    CHECK_TRACE("attach0:0 detach0:5");
}

static void hand_over(weft_ctx *ctx) {
    const weft_component *owned = weft_ctx_user(ctx);
    weft_cmd_set(ctx, fx.e[0], INT(*owned, 1));
    weft_cmd_set(ctx, fx.e[0], INT(*owned, 2));
    weft_cmd_despawn(ctx, fx.e[0]);
    weft_cmd_set(ctx, fx.e[0], INT(*owned, 3));
}

static void hand_over_and_fail(weft_ctx *ctx) {
    const weft_component *owned = weft_ctx_user(ctx);
    WEFT_CMD_SPAWN(ctx, INT(*owned, 4));
    weft_ctx_fail(ctx, "no thanks");
}

SCENARIO(registry, values_of_dropped_commands_do_not_leak) {
    weft_component owned = weft_component_register(fx.world, &owner);
    populate(1, ALPHA_ONLY);
    ADD(.name = "hand over", .run = hand_over, .user = &owned);
    TICK(1);
    CHECK_TRACE("attach:1 detach:1 attach:2 detach:2 attach0:3 detach0:3");
    CHECK_EQ(weft_world_run(fx.world, hand_over_and_fail, &owned), WEFT_ERR_FAILED);
    CHECK_REPORTED(WEFT_ERR_FAILED, "no thanks");
    CHECK_TRACE("attach0:4 detach0:4");
}
