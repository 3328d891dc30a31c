// The list of epilogues, and which of them a program gets.
#include "test/stress/epilogue.h"

static struct epilogue *epilogues;

void epilogue_register(struct epilogue *epilogue) {
    struct epilogue **link = &epilogues;
    while (*link && strcmp((*link)->name, epilogue->name) < 0) link = &(*link)->next;
    epilogue->next = *link;
    *link = epilogue;
}

const char *epilogue_name(size_t index) {
    const struct epilogue *epilogue = epilogues;
    while (epilogue && index--) epilogue = epilogue->next;
    return epilogue ? epilogue->name : NULL;
}

bool epilogue_has_own_worlds(const char *name) {
    const struct epilogue *epilogue = epilogues;
    while (epilogue && strcmp(epilogue->name, name) != 0) epilogue = epilogue->next;
    return epilogue && epilogue->own_worlds;
}

void epilogues_play(struct trial *trial, uint64_t dice) {
    const char *const only = trial->stress->only_epilogue;
    struct alloc_failure *const failure = trial->alloc_failure;
    if (failure) failure->before_epilogues = failure->asked;
    for (const struct epilogue *epilogue = epilogues; epilogue; epilogue = epilogue->next) {
        // By name, so that a new epilogue leaves the others' dice as they are.
        uint64_t own = dice;
        for (const char *letter = epilogue->name; *letter; letter++) stir(&own, (uint64_t)*letter);
        if (only ? !strcmp(only, epilogue->name) : one_in(&own, 5)) epilogue->play(trial, own);
    }
}
