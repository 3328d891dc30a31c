// Failing one allocation. The call that asked for it must either say so, with a status and a
// diagnostic, or go on exactly as if nothing had happened.
#include "test/stress/trial.h"
#include "test/stress/validate.h"

static void *allocate(void *user, size_t size, size_t alignment) {
    struct alloc_failure *const alloc_failure = user;
    if (!alloc_failure->paused && !alloc_failure->over) {
        alloc_failure->asked++;
        if (alloc_failure->watch) alloc_failure->watch(alloc_failure);
        if (alloc_failure->asked == alloc_failure->fail_at ||
            (alloc_failure->failed && alloc_failure->lasting)) {
            alloc_failure->failed = true;
            return NULL;
        }
    }
    return test_allocator_hooks(&alloc_failure->allocator)
        .allocate(&alloc_failure->allocator, size, alignment);
}

static void release(void *user, void *memory, size_t size) {
    struct alloc_failure *const alloc_failure = user;
    test_allocator_hooks(&alloc_failure->allocator)
        .release(&alloc_failure->allocator, memory, size);
}

weft_allocator alloc_failure_allocator(struct alloc_failure *alloc_failure) {
    return (weft_allocator){allocate, release, alloc_failure};
}

void call_begin(struct trial *trial) {
    struct alloc_failure *const alloc_failure = trial->alloc_failure;
    trial->out_of_memory = trial->hooks_ran = trial->told_system = false;
    if (!alloc_failure) return;
    alloc_failure->calls++;
    alloc_failure->diagnostics = 0;
    if (alloc_failure->fail_at) return;
    inspect(trial, true);
    journal_add(&alloc_failure->hashes, "hash", trial->world ? weft_world_hash(trial->world) : 0);
    inspect(trial, false);
}

static bool judge(struct trial *trial, const char *what, weft_status status, bool all_or_nothing) {
    struct alloc_failure *const alloc_failure = trial->alloc_failure;
    alloc_failure->over = true;
    const char *const flaw = trial->world ? world_flaw(trial->world) : NULL;
    if (flaw) fault(trial, "after %s, %s", what, flaw);
    if (!trial->out_of_memory) {
        if (trial->left_journal) fault(trial, "%s went another way, and did not say why", what);
        return false;
    }
    trial->left_journal = true;
    // What hooks ask for comes after the call's own change and fails by itself, which adding or
    // removing their owner tells only by the diagnostic.
    if (all_or_nothing && trial->hooks_ran) return false;
    if (!status && !trial->told_system)
        fault(trial, "%s ran out of memory, and returned no failure", what);
    if (!all_or_nothing || !status) return false;
    if (trial->world &&
        weft_world_hash(trial->world) != alloc_failure->hashes.at[alloc_failure->calls - 1].value)
        fault(trial, "%s failed, and changed the world", what);
    return true;
}

bool call_end(struct trial *trial, const char *what, weft_status status, bool all_or_nothing) {
    const struct alloc_failure *const alloc_failure = trial->alloc_failure;
    const bool failed = alloc_failure && alloc_failure->failed && !alloc_failure->over;
    if (!failed && trial->out_of_memory) fault(trial, "%s found no memory, though there is", what);
    if (alloc_failure) note(trial, "diagnostics", alloc_failure->diagnostics);
    const bool again = failed && judge(trial, what, status, all_or_nothing);
    note(trial, what, status);
    return again;
}
