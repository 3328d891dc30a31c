// What the C++ layer refuses to compile, and in which words. test/checks/headers compiles it.
#include <string>
#include <weft/weft.hpp>

struct Plain {
    float x, y;
};
struct Preset {
    int value = 1;
};
struct Owning {
    std::string text;
};
struct Marker {};
struct Nameless {
    int value;
};
struct Area : weft::space<Plain, float, 2> {};
WEFT_TYPE(Plain, "Plain");
WEFT_TYPE(Preset, "Preset");
WEFT_TYPE(Owning, "Owning");
WEFT_TYPE(Marker, "Marker");
WEFT_TYPE(Area, "Area");

template <size_t... N> void add_with(weft::scheduler &sched, std::index_sequence<N...>) {
    sched.add("", [](std::conditional_t<N == N, weft::ctx, void>...) {});
}

void misuse(weft::world &world, weft::scheduler &sched) {
    // Refused: has no name for this type
    world.spawn(Nameless{});
    // Refused: cannot run this type
    world.add<Preset>(0);
    // Refused: an event must be trivially copyable
    sched.add("", [](weft::emitter<Owning>) {});
    // Refused: a letter must be trivially copyable
    sched.add("", [](weft::letters<Owning>) {});
    // Refused: gives no span
    sched.add("", [](std::span<Owning>) {});
    // Refused: either rows or spans
    sched.add("", [](std::span<Plain>, Preset &) {});
    // Refused: takes each component once
    sched.add("", [](Plain &, const Plain &) {});
    // Refused: an empty type has no value
    sched.add("", [](const Marker &) {});
    // Refused: may not be mutable
    sched.add("", [calls = 0]() mutable { calls++; });
    // Refused: whose parameters have types
    sched.add("", [](auto &) {});
    // Refused: at most 24 parameters
    add_with(sched, std::make_index_sequence<25>());
    // Refused: a system returns nothing
    sched.add("", [] { return false; });
    // Refused: does not list
    sched.add("", [](weft::commands<Plain> commands) { commands.add<Marker>(0); });
    // Refused: only reads
    sched.add("", [](weft::by_id<const Plain> plains) { plains.edit(0); });
    // Refused: add the function to a scheduler
    weft::each(world, [](const Plain &, weft::changed<Plain>) {});
    // Refused: does not carry this type
    sched.add("", [](weft::search<Area> area) { area.within({}, 1)[0].get<Preset>(); });
}
