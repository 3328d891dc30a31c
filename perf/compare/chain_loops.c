// The loops of `chain`. CMake compiles this file several times, each with its own CHAIN_LOOPS.
#include "perf/compare/chain_loops.h"

#ifndef CHAIN_LOOPS
#define CHAIN_LOOPS chain_loops_default
#endif

// Compilers trust `restrict` only on parameters.
#define PAIR_LOOPS(name, kernel, to, from)                                                         \
    static void name##_system(weft_ctx *ctx, const weft_view *view) {                              \
        (void)ctx;                                                                                 \
        vec3 *written = WEFT_WRITE(view, vec3, 0);                                                 \
        const vec3 *read = WEFT_READ(view, vec3, 1);                                               \
        WEFT_EACH_ROW(view, i) kernel(&written[i], &read[i]);                                      \
    }                                                                                              \
    static void name##_rows(vec3 *restrict written, const vec3 *restrict read, size_t count) {     \
        for (size_t i = 0; i < count; i++) kernel(&written[i], &read[i]);                          \
    }                                                                                              \
    static void name(size_t begin, size_t end, void *arg) {                                        \
        const chain_columns *columns = arg;                                                        \
        name##_rows(columns->to + begin, columns->from + begin, end - begin);                      \
    }
#define SINGLE_LOOPS(name, kernel, to)                                                             \
    static void name##_system(weft_ctx *ctx, const weft_view *view) {                              \
        (void)ctx;                                                                                 \
        vec3 *written = WEFT_WRITE(view, vec3, 0);                                                 \
        WEFT_EACH_ROW(view, i) kernel(&written[i]);                                                \
    }                                                                                              \
    static void name(size_t begin, size_t end, void *arg) {                                        \
        vec3 *written = ((const chain_columns *)arg)->to;                                          \
        for (size_t i = begin; i < end; i++) kernel(&written[i]);                                  \
    }

PAIR_LOOPS(pull, negate, acc, pos)
PAIR_LOOPS(drag, damp, acc, vel)
PAIR_LOOPS(accelerate, advance, vel, acc)
SINGLE_LOOPS(limit_speed, clamp_vel, vel)
PAIR_LOOPS(move, advance, pos, vel)
SINGLE_LOOPS(confine, clamp_pos, pos)

static void fused_rows(vec3 *restrict pos, vec3 *restrict vel, vec3 *restrict acc, size_t count) {
    // With limits that it knows, gcc turns the clamps into branches and leaves the loop scalar.
    static const volatile float limits[] = {VEL_LIMIT, POS_LIMIT};
    const float vel_limit = limits[0], pos_limit = limits[1];
    for (size_t i = 0; i < count; i++) {
        negate(&acc[i], &pos[i]);
        damp(&acc[i], &vel[i]);
        advance(&vel[i], &acc[i]);
        clamp_to(&vel[i], vel_limit);
        advance(&pos[i], &vel[i]);
        clamp_to(&pos[i], pos_limit);
    }
}

static void fused(size_t begin, size_t end, void *arg) {
    const chain_columns *columns = arg;
    fused_rows(columns->pos + begin, columns->vel + begin, columns->acc + begin, end - begin);
}

const chain_loops CHAIN_LOOPS = {
    .systems = {pull_system, drag_system, accelerate_system, limit_speed_system, move_system,
                confine_system},
    .arrays = {pull, drag, accelerate, limit_speed, move, confine},
    .fused = fused,
};
