// Players: their input, their ships and what is near them. Input comes from outside, so nothing in
// it is trusted.
#include "perf/scenes/arena_game.h"

enum { PLAYER_RELOAD_TIME = 6 };

static uint32_t seats_taken(const Roster *roster) {
    return roster->count < ARENA_MAX_PLAYERS ? roster->count : ARENA_MAX_PLAYERS;
}

// Returns the first free seat if the player has none.
static uint32_t find_seat(const Roster *roster, uint32_t player) {
    uint32_t seat = 0;
    while (seat < seats_taken(roster) && roster->player[seat] != player) seat++;
    return seat;
}

static void join(spawner *maker, Roster *roster, uint32_t player) {
    const arena_scene *const arena = maker->arena;
    if (roster->count >= ARENA_MAX_PLAYERS) return;
    const weft_entity ship = arena_spawn_ship(maker, player % FACTIONS, FULL_HEALTH, true);
    if (!ship) return;
    weft_tag_add(arena->world, ship, arena->piloted);
    const uint32_t seat = roster->count++;
    roster->player[seat] = player;
    roster->ship[seat] = ship;
    roster->next_shot[seat] = 0;
}

static void leave(const arena_scene *arena, Roster *roster, uint32_t seat) {
    weft_despawn(arena->world, roster->ship[seat]);
    const uint32_t last = roster->count = seats_taken(roster) - 1;
    roster->player[seat] = roster->player[last];
    roster->ship[seat] = roster->ship[last];
    roster->next_shot[seat] = roster->next_shot[last];
}

static void fire(const spawner *maker, Roster *roster, uint32_t seat, arena_vec aim,
                 uint64_t tick) {
    const arena_scene *const arena = maker->arena;
    const arena_vec *const from =
        WEFT_GET(arena->world, roster->ship[seat], arena_vec, arena->position);
    if (!from || tick < roster->next_shot[seat] || vec_square(aim) == 0) return;
    roster->next_shot[seat] = tick + PLAYER_RELOAD_TIME;
    arena_spawn_shot(maker, *from, vec_unit(aim),
                     (Shot){SHOT_LIFE, roster->player[seat] % FACTIONS});
}

static void obey(spawner *maker, Roster *roster, const arena_input *input, uint64_t tick) {
    const arena_scene *const arena = maker->arena;
    const uint32_t seat = find_seat(roster, input->player);
    const float square = vec_square(input->direction);
    if (seat == seats_taken(roster)) {
        if (input->action == ARENA_JOIN) join(maker, roster, input->player);
    } else if (input->action == ARENA_LEAVE) {
        leave(arena, roster, seat);
    } else if (input->action == ARENA_STEER && isfinite(square)) {
        const arena_vec helm = square > 1 ? vec_unit(input->direction) : input->direction;
        weft_set(arena->world, roster->ship[seat], WEFT_VALUE(arena->helm, helm));
    } else if (input->action == ARENA_FIRE && isfinite(square)) {
        fire(maker, roster, seat, input->direction, tick);
    }
}

void arena_take_input(weft_ctx *ctx) {
    const arena_scene *const arena = weft_ctx_user(ctx);
    Roster *const roster = WEFT_CTX_EDIT_RESOURCE(ctx, Roster, arena->roster);
    spawner maker = {.arena = arena,
                     .field = field_length(WEFT_CTX_RESOURCE(ctx, Match, arena->match)),
                     .dice = weft_ctx_random(ctx, 0, 0)};
    const weft_events events = weft_ctx_events(ctx, arena->input, sizeof(arena_input));
    for (size_t i = 0; i < events.count; i++) {
        obey(&maker, roster, (const arena_input *)events.values + i, weft_ctx_tick(ctx));
    }
}

weft_entity arena_player_ship(const arena_scene *arena, uint32_t player) {
    const Roster *const roster = WEFT_EDIT_RESOURCE(arena->world, Roster, arena->roster);
    if (!roster) return 0;
    const uint32_t seat = find_seat(roster, player);
    return seat < seats_taken(roster) ? roster->ship[seat] : 0;
}

typedef struct lookout {
    arena_vec centre;
    float radius, field;
    weft_entity *entities;
    size_t count, capacity;
} lookout;

// The shorter way round the field.
static float gap(float a, float b, float field) {
    const float direct = fabsf(a - b), around = field - direct;
    return direct < around ? direct : around;
}

static void look(weft_ctx *ctx, const weft_view *view) {
    lookout *const out = weft_ctx_user(ctx);
    const arena_vec *const position = WEFT_READ(view, arena_vec, 0);
    WEFT_EACH_ROW(view, i) {
        const arena_vec apart = {gap(position[i].x, out->centre.x, out->field),
                                 gap(position[i].y, out->centre.y, out->field)};
        if (vec_square(apart) <= out->radius * out->radius && out->count < out->capacity) {
            out->entities[out->count++] = weft_view_entity(view, i);
        }
    }
}

size_t arena_near(const arena_scene *arena, weft_entity centre, float radius, weft_entity *entities,
                  size_t capacity) {
    const Match *const match = WEFT_EDIT_RESOURCE(arena->world, Match, arena->match);
    const arena_vec *const position = WEFT_GET(arena->world, centre, arena_vec, arena->position);
    if (!match || !position) return 0;
    lookout out = {*position, radius, field_length(match), entities, 0, capacity};
    weft_query_each(arena->placed, look, &out);
    return out.count;
}
