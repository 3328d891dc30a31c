#include "test/memory/stacks.h"

#include <criterion/criterion.h>
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>

#include "ecs/base/memory.h"

enum { TABLE_SIZE = 1 << 16, OWN_FRAMES = 3, MOST_FRAMES = 64 };

// NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's name.
extern const char __executable_start[];

static struct {
    size_t count;
    uint64_t hashes[TABLE_SIZE];
} seen;

bool stack_is_new(int frames) {
    const char *const more = getenv("WEFT_MEMORY_FRAMES");
    const size_t wanted = OWN_FRAMES + frames + (more ? strtoul(more, NULL, 10) : 0);
    void *addresses[MOST_FRAMES];
    const int count = backtrace(addresses, (int)min_size(wanted, MOST_FRAMES));
    uint64_t hash = 1;
    for (int i = 0; i < count; i++) hash = hash_combine(hash, (uintptr_t)addresses[i]);
    size_t at = hash % TABLE_SIZE;
    while (seen.hashes[at] && seen.hashes[at] != hash) at = (at + 1) % TABLE_SIZE;
    if (seen.hashes[at]) return false;
    if (++seen.count == TABLE_SIZE) abort();
    seen.hashes[at] = hash;
    return true;
}

void stacks_forget(void) {
    memset(&seen, 0, sizeof seen);
}

void stack_log(void) {
    const char *const path = getenv("WEFT_MEMORY_LOG");
    if (!path) return;
    void *addresses[MOST_FRAMES];
    const int count = backtrace(addresses, MOST_FRAMES);
    FILE *const file = fopen(path, "a");
    cr_assert(file, "cannot open %s", path);
    for (int i = 0; i < count; i++)
        (void)fprintf(file, "%zx ",
                      (size_t)((uintptr_t)addresses[i] - (uintptr_t)__executable_start));
    cr_assert(fputc('\n', file) != EOF && !fclose(file));
}
