// `seven` in EnTT, on one thread, in both ways that its users write it: with views alone, and with
// groups that own the components which the systems read together.
#include "perf/compare/libraries.h"
#include "perf/compare/seven.h"

#include <entt/entity/registry.hpp>
#include <vector>

namespace {

struct Game {
    entt::registry registry;
    std::vector<entt::entity> ids;
    seven_frame &frame = registry.ctx().emplace<seven_frame>();

    explicit Game(size_t count) : ids(count) {
        for (size_t i = 0; i < count; i++) {
            const seven_entity e = seven_first(i);
            const entt::entity id = ids[i] = registry.create();
            if (e.lack != LACKS_POS) registry.emplace<seven_pos>(id, e.pos);
            if (e.lack != LACKS_VEL) registry.emplace<seven_vel>(id, e.vel);
            if (e.lack != LACKS_STATE) registry.emplace<seven_state>(id, e.state);
            if (!e.fighter) continue;
            registry.emplace<seven_role>(id, e.role);
            registry.emplace<seven_health>(id, e.health);
            registry.emplace<seven_damage>(id, e.damage);
            registry.emplace<seven_glyph>(id, e.glyph);
        }
    }

    void step_by_views() {
        registry.view<seven_pos, const seven_vel>().each(
            [](auto &pos, auto &vel) { seven_move(&pos, &vel); });
        registry.view<seven_state>().each([](auto &state) { seven_advance(&state); });
        registry.view<const seven_pos, seven_vel, const seven_state>().each(
            [](auto &pos, auto &vel, auto &state) { seven_steer(&pos, &vel, &state); });
        registry.view<seven_health>().each([](auto &health) { seven_update_health(&health); });
        registry.view<seven_health, const seven_damage>().each(
            [](auto &health, auto &damage) { seven_take_damage(&health, &damage); });
        registry.view<seven_glyph, const seven_role, const seven_health>().each(
            [](auto &glyph, auto &role, auto &health) {
                seven_pick_glyph(&glyph, &role, &health);
            });
        draw();
    }

    // A component can have only one owner, so steering and drawing keep their views.
    void step_by_groups() {
        const auto fighters = registry.group<seven_role, seven_health, seven_damage, seven_glyph>();
        registry.group<seven_pos, seven_vel>().each(
            [](auto &pos, auto &vel) { seven_move(&pos, &vel); });
        for (seven_state &state : registry.storage<seven_state>()) seven_advance(&state);
        registry.view<const seven_pos, seven_vel, const seven_state>().each(
            [](auto &pos, auto &vel, auto &state) { seven_steer(&pos, &vel, &state); });
        for (seven_health &health : registry.storage<seven_health>()) seven_update_health(&health);
        fighters.each([](auto &, auto &health, auto &damage, auto &) {
            seven_take_damage(&health, &damage);
        });
        fighters.each([](auto &role, auto &health, auto &, auto &glyph) {
            seven_pick_glyph(&glyph, &role, &health);
        });
        draw();
    }

    void draw() {
        registry.view<const seven_pos, const seven_glyph>().each(
            [&to = frame](auto &pos, auto &glyph) { seven_draw(&to, &pos, &glyph); });
    }
};

void *create(const compare_setting *setting, const compare_threads *) {
    return setting->workers > 1 ? nullptr : new Game(setting->count);
}

uint64_t checksum(void *state) {
    const Game &game = *static_cast<Game *>(state);
    uint64_t sum = seven_digest_frame(&game.frame);
    for (const entt::entity id : game.ids) {
        const auto [pos, vel, own, health, glyph] =
            game.registry.try_get<seven_pos, seven_vel, seven_state, seven_health, seven_glyph>(id);
        sum += seven_digest({pos, vel, own, health, glyph});
    }
    return sum;
}

void destroy(void *state) {
    delete static_cast<Game *>(state);
}

} // namespace

const compare_contender compare_entt_seven[] = {
    {"seven", create, [](void *state) { static_cast<Game *>(state)->step_by_views(); }, checksum,
     destroy, nullptr, nullptr, "by views"},
    {"seven", create, [](void *state) { static_cast<Game *>(state)->step_by_groups(); }, checksum,
     destroy, nullptr, nullptr, "by groups"},
    {},
};
