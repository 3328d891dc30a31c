// Opens, checks and closes the fixture. The digest takes only what must match linear mode.
#include "test/support/fixture.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

fixture fx;

// Unguarded on purpose: ThreadSanitizer then reports tracing calls that the scheduler let overlap.
static char words[1 << 16];
static size_t words_length;
static uint64_t digest;
static pthread_t test_thread;

void fixture_fail(const char *file, int line, const char *format, ...) {
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cr_expect_fail("%s:%d, at %u workers (0 is linear): %s%s%s", file, line, fx.workers, message,
                   fx.log.count ? "; first diagnostic: " : "",
                   fx.log.count ? fx.log.messages[0] : "");
    if (pthread_equal(pthread_self(), test_thread)) criterion_abort_test();
}

void fixture_check_equal(const char *file, int line, const char *text, int64_t got,
                         int64_t wanted) {
    if (got != wanted)
        fixture_fail(file, line, "%s is %" PRId64 ", not %" PRId64, text, got, wanted);
}

void fixture_check_text(const char *file, int line, const char *text, const char *part) {
    if (!strstr(text, part)) fixture_fail(file, line, "\"%s\" is not in \"%s\"", part, text);
}

void fixture_check_reported(const char *file, int line, weft_status status, const char *subjects) {
    if (fx.log.count == 0 || fx.log.statuses[0] != status) {
        fixture_fail(file, line, "\"%s\" was reported, not \"%s\"",
                     fx.log.count ? weft_status_name(fx.log.statuses[0]) : "nothing",
                     weft_status_name(status));
    }
    char names[256], *rest = NULL;
    snprintf(names, sizeof names, "%s", subjects);
    for (char *name = strtok_r(names, "|", &rest); name; name = strtok_r(NULL, "|", &rest)) {
        fixture_check_text(file, line, fx.log.messages[0], name);
    }
    recorder_clear(&fx.log);
}

void observe(uint64_t value) {
    digest = XXH64(&value, sizeof value, digest);
}

void trace(const char *format, ...) {
    char word[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word, sizeof word, format, arguments);
    va_end(arguments);
    digest = XXH64(word, strlen(word), digest);
    if (words_length + sizeof word + 1 >= sizeof words) return;
    words_length += (size_t)sprintf(words + words_length, "%s%s", words_length ? " " : "", word);
}

void fixture_check_trace(const char *file, int line, const char *wanted) {
    if (strcmp(words, wanted) != 0) {
        fixture_fail(file, line, "the trace is \"%.1500s\", not \"%s\"", words, wanted);
    }
    words[words_length = 0] = '\0';
}

static void register_types(void) {
    fx.a = weft_component_register_plain(fx.world, "Alpha", sizeof(int64_t), 0);
    fx.b = weft_component_register_plain(fx.world, "Beta", sizeof(int64_t), 0);
    fx.c = weft_component_register_plain(fx.world, "Gamma", sizeof(int64_t), 0);
    fx.d = weft_component_register_plain(fx.world, "Omega", sizeof(int64_t), 0);
    fx.red = weft_component_register(fx.world, &(weft_component_desc){.name = "Red"});
    fx.blue = weft_component_register(fx.world, &(weft_component_desc){.name = "Blue"});
    fx.hot = weft_tag_named(fx.world, "hot");
    fx.cold = weft_tag_named(fx.world, "cold");
    fx.score = weft_resource_register_plain(fx.world, "Score", sizeof(int64_t), 0);
    fx.hits = weft_queue_register_plain(fx.world, "Hit", sizeof(int64_t), 0);
}

void fixture_open(const fixture_desc *desc) {
    fixture_desc resolved = desc ? *desc : (fixture_desc){0};
    memset(&fx, 0, sizeof fx);
    words[words_length = 0] = '\0';
    digest = 0;
    test_thread = pthread_self();
    fx.workers = resolved.workers;

    weft_world_desc *world = &resolved.world;
    if (!world->allocator.allocate) world->allocator = test_allocator_hooks(&fx.memory);
    if (!world->diagnostics.report) world->diagnostics = recorder_hooks(&fx.log);
    if (!world->chunk_size) world->chunk_size = FIXTURE_CHUNK_SIZE;
    fx.world = weft_world_create(world);
    CHECK(fx.world);
    register_types();

    if (fx.workers) {
        fx.pool = weft_pool_create(&(weft_pool_desc){.workers = fx.workers});
        CHECK(fx.pool);
        resolved.sched.executor = weft_pool_executor(fx.pool);
    }
    resolved.sched.linear = fx.workers == 0;
    resolved.sched.always_spread = !resolved.default_spread;
    fx.sched = weft_sched_create(fx.world, &resolved.sched);
    CHECK(fx.sched);
    CHECK_EQ(fx.log.count, 0);
}

uint64_t fixture_close(void) {
    observe(weft_world_hash(fx.world));
    weft_sched_destroy(fx.sched);
    if (fx.pool) weft_pool_destroy(fx.pool);
    weft_world_destroy(fx.world);
    CHECK_EQ(fx.log.count, 0);
    CHECK_EQ(fx.memory.live_bytes, 0);
    CHECK(test_allocator_clean(&fx.memory));
    observe(fx.log.digest);
    return digest;
}

void fixture_compare(const fixture_desc *desc, void (*scenario)(void)) {
    static const uint32_t workers[] = {0, 1, 2, 7, 64, 3};
    fixture_desc run = desc ? *desc : (fixture_desc){0};
    uint64_t linear_digest = 0;
    for (size_t i = 0; i < sizeof workers / sizeof *workers; i++) {
        run.workers = workers[i];
        if (UNDER_TSAN && run.workers != 0 && run.workers != 7 && run.workers != 3) continue;
        run.default_spread = run.workers == 3;
        fixture_open(&run);
        scenario();
        const uint64_t pool_digest = fixture_close();
        if (i == 0) linear_digest = pool_digest;
        CHECK(pool_digest == linear_digest);
    }
}
