// WEFT_EACH_ROW and WEFT_EACH_RUN, over selections of every density.
#include "test/support/fixture.h"

enum { ROWS = 3000, PATTERNS = 9 };

static bool is_hidden(int64_t pattern, int64_t row) {
    const uint64_t roll = (uint64_t)(row + 1) * 0x9e3779b97f4a7c15U >> 40;
    switch (pattern) {
    case 0: return false;
    case 1: return row == 700;
    case 2: return roll % 100 == 0;
    case 3: return roll * roll / 1000 % 2 == 0;
    case 4: return row % 64 == 0 || row % 256 == 255;
    case 5: return row / 130 % 2 == 0;
    case 6: return row % 300 != 7;
    case 7: return row % 28 == 0 || row % 28 == 5 || row % 28 == 11 || row % 28 == 18;
    default: return row < 2048 && row % 256 != 0;
    }
}

/// Alpha is an entity's number, and `fx.n[0]` the pattern.
static void hide(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    for (size_t i = 0; i < weft_view_count(view); i++)
        (is_hidden(fx.n[0], alpha[i]) ? weft_view_disable : weft_view_enable)(view, 1, i);
}

static void check_rows(const weft_view *view) {
    size_t nth = 0;
    WEFT_EACH_ROW(view, i) {
        CHECK(nth < weft_view_count(view) && i == weft_view_row(view, nth));
        if (nth++ % 2) continue;
        i = 0;
    }
    CHECK_EQ(nth, weft_view_count(view));

    for (size_t last = 0; last < weft_view_count(view); last += 1 + last / 8) {
        nth = 0;
        WEFT_EACH_ROW(view, i) {
            if (nth++ == last) break;
        }
        CHECK_EQ(nth, last + 1);
    }
}

static void check_runs(const weft_view *view) {
    size_t nth = 0, runs = 0, previous_end = 0;
    WEFT_EACH_RUN(view, begin, end) {
        CHECK(begin < end && (!runs || begin > previous_end));
        previous_end = end;
        for (; begin < end; begin++)
            CHECK(nth < weft_view_count(view) && begin == weft_view_row(view, nth++));
        if (runs++ % 2) continue;
        end = 0;
    }
    CHECK_EQ(nth, weft_view_count(view));

    size_t entered = 0;
    WEFT_EACH_RUN(view, first, stop) {
        if (++entered == 2) break;
    }
    CHECK_EQ(entered, runs < 2 ? runs : 2);
}

static void count_visits(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    int64_t *beta = WEFT_WRITE(view, int64_t, 0);
    const int64_t *alpha = WEFT_READ(view, int64_t, 1);
    check_rows(view);
    check_runs(view);
    WEFT_EACH_RUN(view, begin, end) {
        for (size_t i = begin; i < end; i++) {
            CHECK(!is_hidden(fx.n[0], alpha[i]));
            beta[i]++;
        }
    }
}

SCENARIO_WITH(loop, both_loops_visit_just_the_selected_rows, .world.chunk_size = 24 << 10) {
    populate(ROWS, fx.b);
    ADD(.name = "hide", .query = {weft_reads(fx.a), weft_toggles(fx.b)}, .each = hide);
    weft_system_desc visit = {.query = {weft_writes(fx.b), weft_reads(fx.a)}, .each = count_visits};
    visit.name = "serial";
    CHECK(weft_sched_add(fx.sched, &visit).id);
    visit.name = "parallel", visit.parallel = true;
    CHECK(weft_sched_add(fx.sched, &visit).id);
    visit.name = "grained", visit.grain = 100;
    CHECK(weft_sched_add(fx.sched, &visit).id);

    int64_t visits = 0;
    for (int64_t pattern = PATTERNS; pattern--;) {
        fx.n[0] = pattern;
        TICK(1);
        for (int64_t row = 0; row < ROWS; row++) visits += is_hidden(pattern, row) ? 0 : 3;
    }
    CHECK_EQ(sum_of(fx.b), visits);
}

static void write_undeclared(weft_ctx *ctx, const weft_view *view) {
    (void)ctx, (void)WEFT_WRITE(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) fx.n[0]++;
    WEFT_EACH_RUN(view, begin, end) fx.n[0]++;
}

SCENARIO(loop, a_refused_view_has_no_rows_and_no_runs) {
    populate(MANY, ALPHA_ONLY);
    CHECK_OK(weft_disable(fx.world, fx.e[3], fx.a));
    ADD(.name = "sly", .query = {weft_reads(fx.a)}, .each = write_undeclared, .parallel = true);
    CHECK_EQ(try_tick(), WEFT_ERR_ACCESS);
    CHECK_REPORTED(WEFT_ERR_ACCESS, "sly|Alpha");
    CHECK_EQ(fx.n[0], 0);
}
