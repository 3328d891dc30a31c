// The simulation that the two oneTBB examples run: sparks that drift, cool and are replaced.
#pragma once

#include <cstdio>
#include <weft/weft.h>

struct Position {
    float x, y;
};
struct Velocity {
    float x, y;
};
struct Heat {
    float degrees;
};

class Sparks {
  public:
    static constexpr int ticks = 60;
    static constexpr double dt = 1.0 / 60;

    weft_world *const world = weft_world_create(nullptr);
    weft_sched *const sched;
    const weft_component position = WEFT_COMPONENT(world, Position);
    const weft_component velocity = WEFT_COMPONENT(world, Velocity);
    const weft_component heat = WEFT_COMPONENT(world, Heat);

    explicit Sparks(const weft_sched_desc &desc) : sched(weft_sched_create(world, &desc)) {
        for (int i = 0; i < 20000; i++) {
            WEFT_SPAWN(world, weft_zeroed(position),
                       WEFT_VALUE(velocity, Velocity{float(i % 7), 9}),
                       WEFT_VALUE(heat, Heat{float(i % 100)}));
        }
        add("move", move, weft_writes(position), weft_reads(velocity));
        add("cool", cool, weft_writes(heat));
    }
    Sparks(const Sparks &) = delete;
    ~Sparks() {
        weft_sched_destroy(sched);
        weft_world_destroy(world);
    }

    /// Returns the world's hash, or 0 if a tick failed.
    uint64_t run() {
        for (int tick = 0; tick < ticks; tick++) {
            if (weft_sched_tick(sched, dt) != WEFT_OK) return 0;
        }
        return weft_world_hash(world);
    }

    static weft_sched_desc linear() {
        weft_sched_desc desc{};
        desc.linear = true;
        return desc;
    }

  private:
    void add(const char *name, weft_each_fn *each, weft_term first, weft_term second = {}) {
        weft_system_desc desc{};
        desc.name = name;
        desc.query[0] = first;
        desc.query[1] = second;
        desc.each = each;
        desc.user = this;
        desc.parallel = true;
        weft_sched_add(sched, &desc);
    }

    static void move(weft_ctx *ctx, const weft_view *view) {
        Position *p = WEFT_WRITE(view, Position, 0);
        const Velocity *v = WEFT_READ(view, Velocity, 1);
        const auto step = float(weft_ctx_dt(ctx));
        WEFT_EACH_ROW(view, i) p[i] = {p[i].x + v[i].x * step, p[i].y + v[i].y * step};
    }

    static void cool(weft_ctx *ctx, const weft_view *view) {
        const auto &self = *static_cast<const Sparks *>(weft_ctx_user(ctx));
        Heat *h = WEFT_WRITE(view, Heat, 0);
        WEFT_EACH_ROW(view, i) {
            if (--h[i].degrees > 0) continue;
            weft_cmd_despawn(ctx, weft_view_entity(view, i));
            WEFT_CMD_SPAWN(ctx, weft_zeroed(self.position),
                           WEFT_VALUE(self.velocity, Velocity{1, 9}),
                           WEFT_VALUE(self.heat, Heat{100}));
        }
    }
};

/// Returns the exit status.
inline int compare(const char *host, uint64_t hash, uint64_t linear_hash) {
    const bool same = hash != 0 && hash == linear_hash;
    std::printf("%s: the hash %s linear mode's\n", host, same ? "equals" : "DIFFERS from");
    return same ? 0 : 1;
}
