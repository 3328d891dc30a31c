// Types are one component by name, and values that own things are made and ended exactly once.
#include <atomic>
#include <criterion/criterion.h>
#include <dlfcn.h>
#include <memory>
#include <vector>

#include "test/cpp/support.hpp"

namespace {

std::atomic<int> living;
bool constructors_throw;

/// Knows if it has been moved as bytes.
struct alignas(64) Counted {
    const Counted *self = this;
    Counted() {
        if (constructors_throw) throw std::bad_alloc();
        living++;
    }
    Counted(const Counted &) : Counted() {}
    ~Counted() {
        living -= self == this && uintptr_t(this) % 64 == 0;
    }
};

struct Sprites {
    std::vector<std::unique_ptr<int>> frames;
};
struct Rules {
    int32_t lives = 3;
};
struct WideAge {
    int64_t years;
};
struct Stunned {
    int32_t ticks;
};
struct PlainName {
    uint64_t bits;
};

WEFT_TYPE(Counted, "Counted");
WEFT_TYPE(Sprites, "Sprites", .transient = true);
WEFT_TYPE(Rules, "Rules");
WEFT_TYPE(Stunned, "Stunned", .resident = true);
WEFT_TYPE(WideAge, "Age");
WEFT_TYPE(PlainName, "Name");

void add_chatter(const Game &game) {
    game.sched.add({.name = "chatter", .parallel = true},
                   [](weft::ctx ctx, weft::entity self, Name &name, const Counted *counted,
                      weft::commands<Name, Age, Counted> commands) {
                       const uint64_t dice = ctx.random(self) % 8;
                       name.text += counted ? 'c' : 'n';
                       if (dice == 0) commands.despawn(self);
                       if (dice <= 1) commands.set(self, Counted());
                       if (dice == 2) commands.spawn(name, Counted());
                       if (dice == 3) commands.add<Age>(self);
                       if (dice == 4) commands.remove<Counted>(self);
                   });
    game.sched.add("last", [](const Name &name, weft::res<Name> last) { last->text = name.text; });
}

} // namespace

WEFT_TYPE(std::string, "string");

Test(values, strings_survive_a_move_between_archetypes) {
    const Game game;
    const weft::entity bob = game.world.spawn(std::string("bob")),
                       eve = game.world.spawn(std::string("eve"));
    cr_assert(game.world.add<Age>(bob) == WEFT_OK && game.world.has<Age>(bob));
    *game.world.edit<std::string>(eve) += "!";
    cr_assert(*game.world.get<std::string>(bob) == "bob" &&
              *game.world.get<std::string>(eve) == "eve!");
    cr_assert(game.world.remove<std::string>(bob) == WEFT_OK && !game.world.get<std::string>(bob));
}

Test(values, boxes_give_one_result_on_any_workers_and_roll_back) {
    uint64_t linear = 0;
    for (const uint32_t workers : worker_counts) {
        const Game game(workers);
        add_chatter(game);
        for (int i = 0; i < 400; i++) game.world.spawn(Name{std::to_string(i)});
        const auto run = [&] {
            for (int tick = 0; tick < 3; tick++) cr_assert(game.sched.tick(1) == WEFT_OK);
            return game.world.hash();
        };
        const uint64_t first = run();
        const weft::snapshot before(game.world);
        const uint64_t second = run();
        if (!workers) linear = second;
        cr_assert(second == linear && living > 0);
        cr_assert(game.world.restore(before) == WEFT_OK && game.world.hash() == first &&
                  run() == second);
    }
    cr_assert(living == 0);
}

Test(values, saves_and_snapshots_hold_their_own_copies) {
    Game from, to;
    const weft::entity id = from.world.spawn(Name{"a name too long to lie inside its string"});
    const weft::component<Name> name = from.world.component<Name>();
    weft::snapshot kept;
    {
        const weft::snapshot taken(from.world);
        kept = taken;
    }
    const uint64_t hash = from.world.hash();
    from.world.edit<Name>(id)->text = "other";
    cr_assert(from.world.hash() != hash && kept.get(id, name)->text.size() == 40);

    const std::string path = WEFT_BIN_DIR "/cpp-values.weft";
    to.world.component<Name>();
    cr_assert(kept.save(path.c_str()) == WEFT_OK && to.world.load(path.c_str()) == WEFT_OK);
    std::remove(path.c_str());
    cr_assert(to.world.hash() == hash && to.world.get<Name>(id)->text == kept.get(id, name)->text);
}

Test(values, c_code_can_add_and_copy_a_box) {
    const Game game;
    const weft_component name = game.world.component<Name>();
    const weft::entity first = game.world.spawn(Name{"first"}), second = game.world.spawn();
    cr_assert(weft_add(game.world, second, name) == WEFT_OK &&
              game.world.get<Name>(second)->text.empty());
    const void *row = weft_get(game.world, first, name, sizeof row);
    cr_assert(weft_set(game.world, second, weft_value_of(name, row, sizeof row)) == WEFT_OK);
    game.world.despawn(first);
    cr_assert(game.world.get<Name>(second)->text == "first");
}

Test(values, refused_and_queued_values_end_once) {
    {
        const Game game;
        const weft::entity dead = game.world.spawn();
        game.world.despawn(dead);
        cr_assert(game.world.set(dead, Counted()) == WEFT_ERR_STALE);
        cr_assert(!game.world.spawn(Counted(), Counted()));
        cr_assert(living == 0);

        // Inside a hook a set is queued. The hook's failure drops it, and is returned by a spawn
        // whose own values the world has taken.
        const weft_query_desc watcher = {.terms = {weft_reads(game.world.component<Age>())},
                                         .on_enter = [](weft_ctx *ctx, weft_entity id) {
                                             const weft::world_ref world = weft_ctx_world(ctx);
                                             world.set(id, Counted());
                                             if (world.get<Age>(id)->years)
                                                 weft_ctx_fail(ctx, "no");
                                         }};
        cr_assert(weft_query_create(game.world, &watcher));
        cr_assert(game.world.has<Counted>(game.world.spawn(Age{0})) && living == 1);
        game.world.spawn(Age{1}, Counted());
        cr_assert(game.has_said("failed: no") && living == 2);
    }
    cr_assert(living == 0);
}

Test(values, no_value_leaks_when_memory_runs_out) {
    for (size_t allowed = 0;; allowed++) {
        static size_t left;
        left = SIZE_MAX;
        const weft_allocator scarce = {
            [](void *, size_t size, size_t alignment) {
                return left && left--
                           ? aligned_alloc(alignment, (size + alignment - 1) & -alignment)
                           : nullptr;
            },
            [](void *, void *memory, size_t) { free(memory); }};
        {
            const Game game(0, scarce);
            left = allowed;
            add_chatter(game);
            for (int i = 0; i < 20; i++) game.world.spawn(Name{}, Counted());
            game.sched.tick(1);
            const weft::snapshot taken(game.world);
            if (taken) game.world.restore(taken);
        }
        cr_assert(living == 0, "with %zu allocations", allowed);
        if (left) break;
    }
}

Test(values, a_constructor_that_throws_in_a_hook_fails_what_needs_it) {
    const Game game;
    const weft::entity whole = game.world.spawn(Counted()), hollow = game.world.spawn();
    constructors_throw = true;
    cr_assert(!weft::snapshot(game.world) && game.has_said("copy hook of Counted failed"));
    game.world.add<Counted>(hollow);
    cr_assert(game.world.get<Counted>(whole) && !game.world.get<Counted>(hollow));
    game.sched.add("reader", [](const Counted &) {});
    cr_assert(game.sched.tick(1) == WEFT_ERR_FAILED && game.has_said("could not be constructed"));
}

Test(values, a_transient_type_need_not_be_copyable) {
    const Game game;
    Sprites sprites;
    sprites.frames.push_back(std::make_unique<int>(5));
    const weft::entity id = game.world.spawn(std::move(sprites));
    const weft::snapshot before(game.world);
    cr_assert(*game.world.get<Sprites>(id)->frames[0] == 5);
    game.world.despawn(id);
    cr_assert(game.world.restore(before) == WEFT_OK && game.world.get<Sprites>(id)->frames.empty());
}

Test(values, a_resource_starts_as_its_type_says) {
    const Game game;
    cr_assert(game.world.edit_resource<Rules>()->lives-- == 3);
    cr_assert(
        weft::world_ref(static_cast<weft_world *>(game.world)).edit_resource<Rules>()->lives == 2);
}

Test(values, a_name_is_refused_to_another_layout) {
    const Game game;
    cr_assert(game.world.spawn(Age{}, Name{}));
    cr_assert(!game.world.component<WideAge>().id && game.has_said("\"Age\""));
    cr_assert(!game.world.spawn(PlainName{8}) && !game.sched.add("wide", [](WideAge &) {}).id);
}

Test(values, removing_a_resident_type_moves_no_row) {
    const weft::world world;
    const weft::entity id = world.spawn(Age{4}, Stunned{2});
    const Age *const age = world.get<Age>(id);
    cr_assert(world.remove<Stunned>(id) == WEFT_OK && !world.has<Stunned>(id));
    cr_assert(world.get<Age>(id) == age);
}

Test(values, copies_of_an_entity_own_their_values) {
    {
        const weft::world world;
        const weft::entity original = world.spawn(Counted());
        cr_assert(weft_clone(world, original, nullptr));
        cr_assert(weft_instantiate_many(world, original, 3, nullptr, nullptr) == WEFT_OK);
        cr_assert(living == 5);
    }
    cr_assert(living == 0);
}

Test(values, a_moved_world_keeps_its_own_handles) {
    weft::world first, second;
    const weft::entity id = first.spawn(Name{}, Age{4});
    second.spawn(Age{5}, Counted());
    second = std::move(first);
    cr_assert(living == 0 && second.get<Age>(id)->years == 4);
}

Test(values, a_shared_library_finds_the_same_components) {
    void *const library = dlopen(PLUGIN_PATH, RTLD_NOW | RTLD_LOCAL);
    cr_assert(library, "%s", dlerror());
    const Game game(2);
    const weft::entity host = game.world.spawn(Age{40}, Name{"host"});
    const weft::entity guest =
        reinterpret_cast<weft_entity (*)(weft_sched *)>(dlsym(library, "plugin_join"))(game.sched);
    cr_assert(game.sched.tick(1) == WEFT_OK && !weft_component_at(game.world, 2).id);
    cr_assert(game.world.get<Name>(host)->text == "host!" &&
              game.world.get<Age>(guest)->years == 2);
}
