// Typed systems do what their C originals do, and fail cleanly.
#include <criterion/criterion.h>
#include <memory>
#include <stdexcept>

#include "test/cpp/battle.h"
#include "test/cpp/support.hpp"

WEFT_TYPE(Place, "Place");
WEFT_TYPE(Pace, "Pace");
WEFT_TYPE(Health, "Health");
WEFT_TYPE(Armour, "Armour");
WEFT_TYPE(Blow, "Blow");
WEFT_TYPE(Death, "Death");
WEFT_TYPE(Score, "Score");

namespace {

struct Stunned {};
struct Field : weft::space<Place, float, 2, Health> {};
WEFT_TYPE(Stunned, "Stunned");
WEFT_TYPE(Field, "Field");

void march(weft::ctx ctx, std::span<Place> place, std::span<const Pace> pace) {
    for (size_t i = 0; i < place.size(); i++) {
        place[i].x += pace[i].x * float(ctx.dt());
        place[i].y += pace[i].y * float(ctx.dt());
    }
}

void strike(weft::entity self, const Place &place, weft::without<Stunned>,
            const weft::search<Field> &field, weft::mailer<Blow> blows) {
    for (const auto foe : field.within(place, 1, self))
        blows.send(foe.entity(), {foe.get<Health>().points % 3 + (foe[1] > place.y)});
}

void suffer(weft::mut<Health> health, Armour *armour, weft::letters<Blow> blows) noexcept {
    int32_t force = 0;
    for (const Blow &blow : blows) force += blow.force;
    if (armour) {
        armour->points -= force;
    } else if (force) {
        health.edit().points -= force;
    }
}

void fall(weft::ctx ctx, weft::entity self, Health health, const Place &place,
          weft::changed<Health>, weft::emitter<Death> deaths,
          weft::commands<Place, Pace, Health, Stunned> &commands) {
    if (health.points <= 0) {
        deaths.emit({self});
        commands.despawn(self);
        commands.set(commands.spawn(place), Health{9});
    } else if (ctx.random(self, 1) % 8 == 0) {
        commands.add<Stunned>(self);
        commands.disable<Pace>(self);
    }
}

void count(weft::events<Death> deaths, weft::res<Score> score, weft::by_id<const Armour> armour,
           weft::locals<uint64_t> total) {
    for (const Death &death : deaths) {
        score->last = death.who;
        score->armour += armour.get(death.who - 1) != nullptr;
    }
    score->deaths = *total += deaths.size();
}

weft_system add_port(const weft::scheduler &sched, int nth) {
    switch (nth) {
    case 0: return sched.add({.name = "march", .parallel = true}, march);
    case 1: return sched.add({.name = "strike", .parallel = true}, strike);
    case 2: return sched.add({.name = "suffer", .parallel = true}, suffer);
    case 3: return sched.add({.name = "fall", .parallel = true}, fall);
    default: return sched.add("count", count);
    }
}

/// Returns each tick's hash and each system's terms and rows. The bits say which are in C++.
std::string fight(uint32_t workers, unsigned ported) {
    Game game(workers);
    battle handles = battle_begin(game.world);
    cr_assert((game.sched.add_sync<Field, Blow>("sync").id));
    for (int nth = 0; nth < BATTLE_SYSTEMS; nth++)
        cr_assert(
            (ported >> nth & 1 ? add_port(game.sched, nth) : battle_add(game.sched, &handles, nth))
                .id,
            "%s", game.said.c_str());
    std::string story;
    for (int tick = 0; tick < 12; tick++) {
        cr_assert(game.sched.tick(0.3) == WEFT_OK, "%s", game.said.c_str());
        story += std::to_string(game.world.hash());
        for (size_t i = 0; const weft_system_report *system = weft_sched_system_at(game.sched, i);
             i++) {
            story += ' ' + std::to_string(system->rows);
            for (size_t n = 0; n < system->query_count; n++)
                story += char('A' + system->query[n].kind);
            for (size_t n = 0; n < system->access_count; n++)
                story += char('A' + system->access[n].kind);
        }
    }
    const Score *score = game.world.edit_resource<Score>();
    cr_assert(score->deaths > 100 && score->armour > 0);
    return story;
}

} // namespace

Test(systems, a_port_keeps_the_hash_and_the_access) {
    const std::string original = fight(0, 0);
    for (const uint32_t workers : worker_counts)
        for (const unsigned ported : {0b11111U, 0b01010U})
            cr_assert(fight(workers, ported) == original);
}

Test(systems, an_exception_fails_its_system_with_its_message) {
    uint64_t linear = 0;
    for (const uint32_t workers : worker_counts) {
        Game game(workers);
        for (int i = 0; i < 2000; i++) game.world.spawn(Age{i});
        const weft_system thrower = game.sched.add({.name = "thrower", .parallel = true},
                                                   [](Age &age, weft::commands<Name> commands) {
                                                       commands.spawn(Name{std::string(40, 'x')});
                                                       if (age.years++ == 700)
                                                           throw std::runtime_error("too old");
                                                   });
        game.sched.add("odd", [] { throw 3; });
        cr_assert(game.sched.tick(1) == WEFT_ERR_FAILED);
        cr_assert(game.has_said("\"thrower\" failed: too old") &&
                  game.has_said("not a std::exception"));
        cr_assert(game.world.count() == 2000);
        if (!workers) linear = game.world.hash();
        cr_assert(game.world.hash() == linear);

        game.sched.remove(thrower);
        game.sched.remove(weft_sched_find(game.sched, "odd"));
        cr_assert(game.sched.tick(1) == WEFT_OK);
    }
}

Test(systems, captures_end_with_their_system) {
    const auto token = std::make_shared<int>();
    {
        Game game;
        const weft_system first = game.sched.add("first", [token] { ++*token; });
        game.sched.add("second", [token, only = std::make_unique<int>(10)] { *token += *only; });
        cr_assert(!game.sched.add("second", [token] {}).id);
        cr_assert(token.use_count() == 3);
        cr_assert(game.sched.tick(1) == WEFT_OK && *token == 11);
        cr_assert(game.sched.remove(first) == WEFT_OK && token.use_count() == 2);
    }
    cr_assert(token.use_count() == 1);
}

Test(systems, spans_hold_just_the_matching_rows) {
    Game game;
    const weft_tag chosen = weft_tag_named(game.world, "chosen");
    for (int i = 0; i < 1000; i++) {
        const weft::entity id = game.world.spawn(Age{i});
        if (i % 7) weft_tag_add(game.world, id, chosen);
        if (i % 50 == 1) game.world.disable<Age>(id);
    }
    game.sched.add({.name = "stamp", .query = {weft_tagged(chosen)}},
                   [](std::span<const weft::entity> ids, std::span<Age> ages) {
                       for (size_t i = 0; i < ages.size(); i++)
                           ages[i].years = -1 - int32_t(ids[i]);
                   });
    cr_assert(game.sched.tick(1) == WEFT_OK);
    int stamped = 0, wrong = 0;
    cr_assert(weft::each(game.world, [&](weft::entity id, const Age &age) {
                  stamped += age.years < 0;
                  wrong += (age.years == -1 - int32_t(id)) != weft_has_tag(game.world, id, chosen);
              }) == WEFT_OK);
    cr_assert(stamped == 1000 - 143 - 18 && !wrong);
}

Test(systems, empty_events_are_counted_and_need_not_wake) {
    Game game;
    size_t woken = 0, runs = 0, seen = 0;
    game.sched.add("woken", [&](weft::events<Stunned>) { woken++; });
    game.sched.add("always", [&](weft::events<Stunned, false> events) {
        runs++;
        seen += events.size();
    });
    cr_assert(game.sched.tick(1) == WEFT_OK);
    cr_assert(!game.world.emit(Stunned{}) && !game.world.emit(Stunned{}));
    cr_assert(game.sched.tick(1) == WEFT_OK);
    cr_assert(woken == 1 && runs == 2 && seen == 2);
}

Test(systems, a_space_must_be_added_before_its_users) {
    Game game;
    cr_assert(!game.sched.add_sync<Field>("sync").id && !add_port(game.sched, 1).id);
    cr_assert(weft::add_space<Field>(game.world, {.high = {9, 9}, .reach = 1}).id);
    cr_assert(add_port(game.sched, 1).id && game.world.spawn(Place{1, 1}));
    cr_assert(game.sched.tick(1) != WEFT_OK, "it searched a space that no sync builds");
    cr_assert(game.sched.add_sync<Field>("sync").id && game.sched.tick(1) == WEFT_OK);
}

Test(systems, const_parameters_only_read) {
    Game game(2);
    game.world.spawn(Age{1}, Health{1});
    const auto reader = [](const Age &, const Health *, weft::res<const Score>) {};
    game.sched.add("first", reader);
    game.sched.add("second", reader);
    cr_assert(weft_sched_compile(game.sched) == WEFT_OK);
    cr_assert(weft_sched_system_at(game.sched, 1)->batch == 0);
}

Test(systems, options_order_them_and_pick_their_ticks) {
    Game game;
    std::string story;
    game.sched.add("late", [&] { story += 'l'; });
    game.sched.add({.name = "early", .before = {"late"}, .every = 3, .offset = 1},
                   [&] { story += 'e'; });
    for (int tick = 0; tick < 3; tick++) cr_assert(game.sched.tick(1) == WEFT_OK);
    cr_assert(story == "lell");
}

Test(systems, a_change_of_either_type_is_seen_and_a_command_enables) {
    Game game;
    const weft::entity id = game.world.spawn(Age{1}, Health{1}, Armour{1});
    game.world.disable<Armour>(id);
    int runs = 0;
    game.sched.add("watch", [&](weft::entity self, const Age &, const Health &, weft::changed<Age>,
                                weft::changed<Health>, weft::commands<Armour> commands) {
        runs++;
        commands.enable<Armour>(self);
    });
    cr_assert(!game.world.has<Armour>(id) && !game.sched.tick(1) && game.world.has<Armour>(id));
    game.world.edit<Age>(id)->years++;
    cr_assert(!game.sched.tick(1) && runs == 2);
    game.world.edit<Health>(id)->points++;
    cr_assert(!game.sched.tick(1) && runs == 3);
}

Test(systems, events_past_a_queues_capacity_are_counted) {
    Game game;
    const weft_queue_desc bounded = {
        .name = "Death", .size = sizeof(Death), .alignment = alignof(Death), .capacity = 2};
    cr_assert(weft_queue_register(game.world, &bounded).id);
    uint64_t lost = 0;
    game.sched.add("count", [&](weft::events<Death> deaths) { lost = deaths.lost(); });
    for (int i = 0; i < 5; i++) game.world.emit(Death{});
    cr_assert(game.sched.tick(1) == WEFT_OK && lost == 3);
}

Test(systems, a_letter_goes_by_key_to_the_nearest_other) {
    Game game;
    const weft_component key = weft_key_component(game.world);
    weft::add_space<Field>(game.world, {.high = {9, 9}, .reach = 2, .keyed = true});
    const weft::entity sender = game.world.spawn(Place{1, 1}, Health{}, Age{});
    const weft::entity other = game.world.spawn(Place{2, 1}, Health{});
    for (const weft::entity id : {sender, other}) weft_add(game.world, id, key);
    game.sched.add_sync<Field>("build");
    game.sched.add("send", [](weft::entity self, const Place &place, weft::with<Age>,
                              const weft::search<Field> &field, weft::mailer<Blow> blows) {
        for (const auto near : field.nearest(place, 2, 1, self)) blows.send_key(near.key(), {1});
    });
    game.sched.add_sync<Blow>("deliver", WEFT_STAGE_UPDATE + 1);
    weft::entity struck = 0;
    game.sched.add({.name = "open", .stage = WEFT_STAGE_UPDATE + 1},
                   [&](weft::entity self, weft::letters<Blow>) { struck = self; });
    cr_assert(game.sched.tick(1) == WEFT_OK && struck == other);
}
