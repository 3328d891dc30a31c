// Searches, mail and a component that owns memory, on the C++ layer: each bird calls to the nearest
// one of another flock, which writes the call down.
#include <cstdio>
#include <string>
#include <weft/weft.hpp>

struct Position {
    float x, y;
};
struct Velocity {
    float x, y;
};
struct Flock {
    int32_t number;
};
struct Call {
    int32_t flock;
};
struct Diary {
    std::string text;
};
struct Sky : weft::space<Position, float, 2, Flock> {};

WEFT_TYPE(Position, "Position", .fields = {WEFT_FIELDS(Position, WEFT_F32, x, y)});
WEFT_TYPE(Velocity, "Velocity");
WEFT_TYPE(Flock, "Flock");
WEFT_TYPE(Call, "Call");
WEFT_TYPE(Sky, "Sky");
WEFT_TYPE(
    Diary, "Diary",
    .save =
        [](const Diary &diary, const weft_sink &sink) {
            return sink.write(sink.user, diary.text.data(), diary.text.size());
        },
    .load =
        [](Diary &diary, std::span<const std::byte> bytes) {
            diary.text.assign(reinterpret_cast<const char *>(bytes.data()), bytes.size());
            return true;
        });

int main() {
    weft::pool pool;
    weft::world world;
    weft::scheduler sched(world, pool);
    const weft::entity wren = world.spawn(Position{0, 5}, Velocity{1, 0}, Flock{1}, Diary{"wren:"});
    world.spawn(Position{4, 5}, Flock{2});
    world.spawn(Position{7, 6}, Flock{3});

    sched.add({.name = "move", .stage = WEFT_STAGE_PRE_UPDATE, .parallel = true},
              [](weft::ctx ctx, Position &at, const Velocity &velocity) {
                  at.x += velocity.x * float(ctx.dt());
                  at.y += velocity.y * float(ctx.dt());
              });

    weft::add_space<Sky>(world, {.high = {10, 10}, .reach = 2});
    sched.add_sync<Sky, Call>("sync");
    sched.add({.name = "call", .parallel = true},
              [](const Position &at, Flock own, weft::search<Sky> sky, weft::mailer<Call> calls) {
                  for (const auto bird : sky.nearest(at, 2, 8)) {
                      if (bird.get<Flock>().number == own.number) continue;
                      calls.send(bird.entity(), {own.number});
                      break;
                  }
              });
    sched.add("listen", [](Diary &diary, weft::letters<Call> calls) {
        for (const Call &call : calls) diary.text += ' ' + std::to_string(call.flock);
    });

    for (int tick = 0; tick < 10; tick++)
        if (sched.tick(1) != WEFT_OK) return 1;
    std::puts(world.get<Diary>(wren)->text.c_str());
}
