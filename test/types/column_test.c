// Snapshots share the owning columns that have not been written, and only those.
#include "test/types/support.h"

/// An index into `cells`, so that a write through it leaves the row's bytes as they were.
typedef struct Handle {
    uint32_t cell;
} Handle;

enum { CELLS = 1 << 15 };
static int64_t cells[CELLS];
static uint32_t cell_count;
static size_t hook_calls;
static weft_component handles[2];

static bool copy(void *to, const void *from, void *user) {
    (void)user;
    hook_calls++;
    CHECK(cell_count < CELLS);
    cells[cell_count] = cells[((const Handle *)from)->cell];
    ((Handle *)to)->cell = cell_count++;
    return true;
}

static bool save(const void *value, const weft_sink *sink, void *user) {
    (void)user;
    hook_calls++;
    return sink->write(sink->user, &cells[((const Handle *)value)->cell], sizeof *cells);
}

static bool load(void *value, const void *bytes, size_t size, void *user) {
    (void)value, (void)bytes, (void)size, (void)user;
    return false;
}

static void set_up(void) {
    cell_count = 0;
    memset(cells, 0, sizeof cells);
    handles[0] =
        REGISTER(fx.world, "Bag", sizeof(Handle), .copy = copy, .save = save, .load = load);
    handles[1] =
        REGISTER(fx.world, "Path", sizeof(Handle), .copy = copy, .save = save, .load = load);
    for (int i = 0; i < MANY; i++) {
        fx.e[0] = SPAWN(INT(fx.a, i), WEFT_VALUE(handles[0], (Handle){cell_count}),
                        WEFT_VALUE(handles[1], (Handle){cell_count + 1}));
        cell_count += 2;
    }
}

/// Replaces the snapshot, writes the delta to the new one, and returns the hooks' calls.
static size_t follow(weft_snapshot **snapshot) {
    hook_calls = 0;
    weft_snapshot *const next = take(fx.world);
    weft_buffer delta = delta_of(&(weft_delta_desc){.from = *snapshot, .to = next});
    weft_buffer_free(&delta);
    weft_snapshot_release(*snapshot);
    *snapshot = next;
    return hook_calls;
}

static void write_by_id(weft_ctx *ctx) {
    ++*WEFT_CTX_EDIT(ctx, fx.e[0], int64_t, fx.a);
}

SCENARIO(columns, moving_entities_calls_no_hook_of_what_they_own) {
    set_up();
    ADD("move", .query = {weft_writes(fx.a), weft_reads(handles[0])}, .each = increment,
        .parallel = true);
    ADD("poke", .access = {weft_writes(fx.a)}, .run = write_by_id);
    ADD("watch", .query = {weft_reads(fx.a)}, .changed = {fx.a}, .each = each_nothing);
    weft_snapshot *snapshot = NULL;
    CHECK(follow(&snapshot) > 0);
    for (int tick = 0; tick < 3; tick++) {
        TICK(1);
        CHECK_OK(weft_set(fx.world, fx.e[0], INT(fx.a, tick)));
        CHECK_OK(weft_set_active(fx.world, fx.e[0], tick % 2));
        CHECK_EQ(follow(&snapshot), 0);
    }
    weft_snapshot_release(snapshot);
}

static void write_in_view(weft_ctx *ctx, const weft_view *view) {
    increment(ctx, view);
    const Handle *const own = WEFT_WRITE(view, Handle, 1);
    WEFT_EACH_ROW(view, i) cells[own[i].cell]++;
}

static void write_handle_by_id(weft_ctx *ctx) {
    cells[WEFT_CTX_EDIT(ctx, fx.e[0], Handle, handles[0])->cell]++;
}

static void write_somehow(int way) {
    const Handle same = *WEFT_GET(fx.world, fx.e[0], Handle, handles[0]);
    if (way < 2) {
        const weft_system system =
            way ? ADD("view", .query = {weft_writes(fx.a), weft_writes(handles[0])},
                      .each = write_in_view, .parallel = true)
                : ADD("id", .access = {weft_writes(handles[0])}, .run = write_handle_by_id);
        TICK(1);
        CHECK_OK(weft_sched_remove(fx.sched, system));
    } else if (way == 2) {
        cells[same.cell]++;
        CHECK_OK(weft_set(fx.world, fx.e[0], WEFT_VALUE(handles[0], same)));
    } else {
        // The last row leaves its chunk, is written elsewhere, and comes back to the same place.
        if (way == 4) CHECK_OK(weft_add(fx.world, fx.e[0], fx.red));
        cells[WEFT_EDIT(fx.world, fx.e[0], Handle, handles[0])->cell]++;
        if (way == 4) CHECK_OK(weft_remove(fx.world, fx.e[0], fx.red));
    }
}

SCENARIO(columns, every_way_of_writing_one_is_seen) {
    set_up();
    weft_snapshot *snapshot = take(fx.world);
    for (int way = 0; way < 5; way++) {
        CHECK_OK(weft_set(fx.world, fx.e[0], INT(fx.a, way)));
        write_somehow(way);
        const weft_snapshot *const old = snapshot;
        hook_calls = 0;
        snapshot = take(fx.world);
        CHECK(hook_calls && hook_calls <= MANY);
        CHECK_EQ(cells[WEFT_SNAPSHOT_GET(old, fx.e[0], Handle, handles[0])->cell], way);
        CHECK_EQ(cells[WEFT_SNAPSHOT_GET(snapshot, fx.e[0], Handle, handles[0])->cell], way + 1);
        weft_snapshot_release(old);
    }
    weft_snapshot_release(snapshot);
}
