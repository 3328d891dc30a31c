// The program of docs/guide.md, on the C++ layer (docs/cpp.md). It prints what guide.c does.
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <weft/weft.hpp>

constexpr int plots = 10000, ripe = 3, last_tick = 30;

struct Soil {
    int32_t water;
};
struct Wheat {
    int32_t height;
};
struct Rain {
    int32_t water;
};
struct Sheaf {
    int32_t grains;
};
struct Barn {
    int64_t sheaves, grains;
};

WEFT_TYPE(Soil, "Soil", .fields = {WEFT_FIELDS(Soil, WEFT_I32, water)});
WEFT_TYPE(Wheat, "Wheat", .fields = {WEFT_FIELDS(Wheat, WEFT_I32, height)});
WEFT_TYPE(Rain, "Rain", .fields = {WEFT_FIELDS(Rain, WEFT_I32, water)});
WEFT_TYPE(Sheaf, "Sheaf", .fields = {WEFT_FIELDS(Sheaf, WEFT_I32, grains)});
WEFT_TYPE(Barn, "Barn", .fields = {WEFT_FIELDS(Barn, WEFT_I64, sheaves, grains)});

// Weft has already described the failure on stderr.
static void require(bool ok) {
    if (!ok) std::exit(EXIT_FAILURE);
}

static void add_systems(weft::scheduler &sched) {
    sched.add({.name = "grow", .parallel = true},
              [](weft::ctx ctx, weft::entity plot, Soil &soil, weft::mut<Wheat> wheat) {
                  if (soil.water == 0 || ctx.random(plot) % 4 == 0) return;
                  soil.water--;
                  wheat.edit().height++;
              });
    sched.add({.name = "reap", .parallel = true},
              [](weft::ctx ctx, weft::entity plot, const Wheat &wheat, weft::changed<Wheat>,
                 weft::emitter<Sheaf> sheaves, weft::commands<Wheat> commands) {
                  if (wheat.height < ripe) return;
                  sheaves.emit({20 + int32_t(ctx.random(plot) % 10)});
                  commands.remove<Wheat>(plot);
              });
    sched.add("store", [](weft::events<Sheaf> sheaves, weft::res<Barn> barn) {
        for (const Sheaf &sheaf : sheaves) barn->grains += sheaf.grains;
        barn->sheaves += int64_t(sheaves.size());
    });
    sched.add({.name = "sow", .every = 10},
              [](weft::entity plot, weft::with<Soil>, weft::without<Wheat>,
                 weft::commands<Wheat> commands) { commands.add<Wheat>(plot); });
    sched.add({.name = "soak", .stage = WEFT_STAGE_PRE_UPDATE, .parallel = true},
              [](std::span<Soil> soils, weft::events<Rain> showers) {
                  for (const Rain rain : showers)
                      for (Soil &soil : soils) soil.water += rain.water;
              });
    require(weft_sched_count(sched) == 5);
}

struct Farm {
    weft::world world{{.seed = 7}};
    weft::scheduler sched;

    explicit Farm(weft_pool *pool) : sched(world, pool) {
        for (int i = 0; i < plots; i++) require(world.spawn(Soil{i % 5}, Wheat{}));
        add_systems(sched);
    }

    uint64_t run(int ticks) {
        while (ticks--) require(sched.tick(1.0 / 60) == WEFT_OK);
        return world.hash();
    }

    void show(const char *when) {
        const Barn *barn = world.edit_resource<Barn>();
        std::printf("%s: %" PRIu64 " ticks, %" PRId64 " sheaves, %" PRId64 " grains\n", when,
                    sched.next_tick(), barn->sheaves, barn->grains);
    }
};

static void show_plan(Farm &farm) {
    const weft_sink out = {[](void *, const void *text, size_t size) {
        return std::fwrite(text, 1, size, stdout) == size;
    }};
    require(weft_sched_write_plan(farm.sched, WEFT_PLAN_TABLE, out) == WEFT_OK);
}

static void try_rain(Farm &farm) {
    const weft::snapshot before(farm.world);
    const uint64_t dry = farm.run(10);
    farm.show("dry");

    require(farm.world.restore(before) == WEFT_OK);
    require(farm.world.emit(Rain{2}) == WEFT_OK);
    farm.run(10);
    farm.show("wet");

    require(farm.world.restore(before) == WEFT_OK);
    std::printf("dry again: %s\n", farm.run(10) == dry ? "the same" : "different");
}

static void after_each_tick(const weft_room_state *state) {
    const weft_queue queue = static_cast<Farm *>(state->user)->world.queue<Rain>();
    const Rain rain = {3};
    if (state->tick == 20) weft_room_post(state->runtime, state->room, queue, &rain, sizeof rain);
    if (state->tick + 1 == last_tick) weft_runtime_stop(state->runtime);
}

static void serve(Farm &farm, weft_pool *pool) {
    const weft_runtime_desc desc = {.pool = pool};
    weft_runtime *runtime = weft_runtime_create(&desc);
    const weft_room_desc room = {
        .sched = farm.sched, .rate = 60, .on_ticked = after_each_tick, .user = &farm};
    require(runtime && weft_room_add(runtime, &room).id && weft_runtime_run(runtime) == WEFT_OK);
    weft_runtime_destroy(runtime);
}

int main() {
    const weft::pool pool;
    require(pool);
    Farm farm(pool);
    std::printf("pool and linear: %s\n",
                farm.run(5) == Farm(nullptr).run(5) ? "the same" : "different");
    farm.show("first");
    show_plan(farm);

    try_rain(farm);
    serve(farm, pool);
    farm.show("served");
}
