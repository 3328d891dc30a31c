// A run from its world's creation to its destruction, and the journal that it keeps or follows.
#include "test/stress/trial.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void describe(const struct trial *trial, char *text, size_t size) {
    static const char *const drivers[] = {"linear mode", "the caller", "the pool", "host tasks",
                                          "the host's graph"};
    const struct manner *const manner = &trial->manner;
    char alloc_failure[64] = "";
    if (trial->alloc_failure) {
        (void)snprintf(alloc_failure, sizeof alloc_failure, ", failing allocation %zu%s",
                       trial->alloc_failure->fail_at,
                       trial->alloc_failure->lasting ? " onwards" : "");
    }
    (void)snprintf(text, size, "seed %" PRIu64 " on %s (%u workers%s%s%s%s)", trial->program->seed,
                   drivers[manner->driver], manner->workers, manner->no_chains ? ", no chains" : "",
                   manner->always_spread ? ", always spread" : "", manner->noisy ? ", noisy" : "",
                   alloc_failure);
}

void fault(struct trial *trial, const char *format, ...) {
    char *const text = trial->stress->fault;
    if (*text) return;
    describe(trial, text, FAULT_SIZE / 2);
    size_t length = strlen(text);
    text[length++] = ':';
    text[length++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + length, FAULT_SIZE - length, format, arguments);
    va_end(arguments);
    if (trial->stress->verbose) printf("fault: %s\n", text);
}

void journal_add(struct journal *journal, const char *what, uint64_t value) {
    if (journal->count == journal->capacity) {
        journal->capacity = journal->capacity * 2 + 1024;
        journal->at = realloc(journal->at, journal->capacity * sizeof *journal->at);
        if (!journal->at) abort();
    }
    journal->at[journal->count++] = (struct entry){what, value};
}

void note(struct trial *trial, const char *what, uint64_t value) {
    if (trial->stress->verbose) printf("%6zu %s %#" PRIx64 "\n", trial->noted, what, value);
    stir(&trial->digest, value);
    const size_t index = trial->noted++;
    if (trial->leading) journal_add(trial->journal, what, value);
    if (trial->leading || trial->left_journal) return;
    const struct entry expected =
        index < trial->journal->count ? trial->journal->at[index] : (struct entry){"nothing", 0};
    if (expected.what == what && expected.value == value) return;
    if (trial->alloc_failure && trial->alloc_failure->failed && !trial->alloc_failure->over) {
        trial->left_journal = true; // The call's end tells whether it owns up.
        return;
    }
    fault(trial, "note %zu is %s %#" PRIx64 ", but the first run's was %s %#" PRIx64, index, what,
          value, expected.what, expected.value);
}

static void on_diagnostic(void *user, weft_status status, const char *message) {
    struct trial *const trial = user;
    if (trial->stress->verbose) printf("       %s: %s\n", weft_status_name(status), message);
    trial->out_of_memory |= status == WEFT_ERR_NO_MEMORY;
    reach(trial, REACHED_VIOLATIONS, status == WEFT_ERR_ACCESS);
    uint64_t text = status;
    for (; *message; message++) text = text * 131 + (unsigned char)*message;
    // With no memory to hold a diagnostic until the tick's end, the world delivers it at once.
    if (trial->alloc_failure) {
        trial->alloc_failure->diagnostics += text;
    } else {
        note(trial, "diagnostic", text);
    }
}

static void set_up(struct trial *trial) {
    const struct program *const program = trial->program;
    weft_world_desc world = {.diagnostics = {on_diagnostic, trial},
                             .seed = program->seed,
                             .chunk_size = program->chunk_size,
                             .max_entities = program->max_entities,
                             .first_stamp = program->first_stamp,
                             .first_generation = program->first_generation};
    if (trial->alloc_failure) world.allocator = alloc_failure_allocator(trial->alloc_failure);
    MAKE(trial, "world", trial->world = weft_world_create(&world));
    build_types(trial);
    MAKE(trial, "query",
         trial->everyone =
             weft_query_create(trial->world, &(weft_query_desc){.include_inactive = true}));
    for (uint32_t i = 0; i < program->sched_count; i++) {
        weft_sched_desc sched = driver_desc(trial);
        sched.name = i ? "second" : NULL;
        MAKE(trial, "scheduler", trial->scheds[i] = weft_sched_create(trial->world, &sched));
    }
}

static void tear_down(struct trial *trial) {
    if (trial->alloc_failure) trial->alloc_failure->over = true;
    for (uint32_t i = 0; i < SCHEDS; i++) weft_sched_destroy(trial->scheds[i]);
    for (uint32_t i = 0; i < SYSTEMS; i++) {
        if (trial->systems[i].members) fault(trial, "some members of s%u never exited", i);
    }
    note(trial, "last hash", weft_world_hash(trial->world));
    trial->hook_budget = 0;
    weft_world_destroy(trial->world);
    rollback_keep(trial, false);
    driver_drain(trial);
    note(trial, "end", 0);
    if (trial->attached) fault(trial, "%ld more attaches than detaches", (long)trial->attached);
    if (trial->alloc_failure && !test_allocator_clean(&trial->alloc_failure->allocator))
        fault(trial, "memory was leaked, or released with a wrong size");
}

bool trial_run(struct stress *stress, const struct program *program, struct manner manner,
               struct journal *journal, struct alloc_failure *alloc_failure) {
    struct trial trial = {.program = program,
                          .stress = stress,
                          .manner = manner,
                          .journal = journal,
                          .leading = !journal->count,
                          .alloc_failure = alloc_failure};
    if (stress->verbose) {
        char title[FAULT_SIZE];
        describe(&trial, title, sizeof title);
        printf("%s\n", title);
    }
    set_up(&trial);
    script_play(&trial);
    tear_down(&trial);
    stress->runs++;
    for (enum feature feature = 0; feature < FEATURES; feature++)
        stress->reached[feature] += trial.reached[feature];
    return !*stress->fault;
}
