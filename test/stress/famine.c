// Failing one allocation. The call that it strikes must either own up, with a status and a
// diagnostic, or go on exactly as if nothing had happened.
#include "test/stress/trial.h"
#include "test/stress/validate.h"

static void *allocate(void *user, size_t size, size_t alignment) {
    struct famine *const famine = user;
    if (!famine->paused && !famine->over &&
        (++famine->asked == famine->victim || (famine->struck && famine->lasting))) {
        famine->struck = true;
        return NULL;
    }
    return test_allocator_hooks(&famine->allocator).allocate(&famine->allocator, size, alignment);
}

static void release(void *user, void *memory, size_t size) {
    struct famine *const famine = user;
    test_allocator_hooks(&famine->allocator).release(&famine->allocator, memory, size);
}

weft_allocator famine_allocator(struct famine *famine) {
    return (weft_allocator){allocate, release, famine};
}

void call_begin(struct trial *trial) {
    struct famine *const famine = trial->famine;
    trial->out_of_memory = trial->hooks_ran = trial->told_system = false;
    if (!famine) return;
    famine->calls++;
    famine->diagnostics = 0;
    if (famine->victim) return;
    inspect(trial, true);
    journal_add(&famine->hashes, "hash", trial->world ? weft_world_hash(trial->world) : 0);
    inspect(trial, false);
}

static bool judge(struct trial *trial, const char *what, weft_status status, bool all_or_nothing) {
    struct famine *const famine = trial->famine;
    famine->over = true;
    const char *const flaw = trial->world ? world_flaw(trial->world) : NULL;
    if (flaw) fault(trial, "after %s, %s", what, flaw);
    if (!trial->out_of_memory) {
        if (trial->astray) fault(trial, "%s went another way, and did not say why", what);
        return false;
    }
    trial->astray = true;
    // What hooks ask for comes after the call's own change and fails by itself, which adding or
    // removing their owner tells only by the diagnostic.
    if (all_or_nothing && trial->hooks_ran) return false;
    if (!status && !trial->told_system)
        fault(trial, "%s ran out of memory, and returned no failure", what);
    if (!all_or_nothing || !status) return false;
    if (trial->world && weft_world_hash(trial->world) != famine->hashes.at[famine->calls - 1].value)
        fault(trial, "%s failed, and changed the world", what);
    return true;
}

bool call_end(struct trial *trial, const char *what, weft_status status, bool all_or_nothing) {
    const struct famine *const famine = trial->famine;
    const bool struck = famine && famine->struck && !famine->over;
    if (!struck && trial->out_of_memory) fault(trial, "%s found no memory, though there is", what);
    if (famine) note(trial, "diagnostics", famine->diagnostics);
    const bool again = struck && judge(trial, what, status, all_or_nothing);
    note(trial, what, status);
    return again;
}
