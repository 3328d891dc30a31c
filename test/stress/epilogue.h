// An epilogue goes on from where a program ends, with some feature beside the program's own
// systems. Each is played after one program in five, so some programs have several.
#ifndef WEFT_STRESS_EPILOGUE_H
#define WEFT_STRESS_EPILOGUE_H

#include "test/stress/trial.h"

struct epilogue {
    const char *name;
    void (*play)(struct trial *trial, uint64_t dice);
    bool own_worlds;       // It leaves the program's world alone, so no allocation of its fails.
    struct epilogue *next; // By name.
};

void epilogue_register(struct epilogue *epilogue);

/// Stands after the function, in its file.
#define EPILOGUE(function) EPILOGUE_OF_KIND(function, false)
#define EPILOGUE_WITH_OWN_WORLDS(function) EPILOGUE_OF_KIND(function, true)
#define EPILOGUE_OF_KIND(function, own_worlds)                                                     \
    __attribute__((constructor)) static void register_##function(void) {                           \
        static struct epilogue epilogue = {#function, function, own_worlds, NULL};                 \
        epilogue_register(&epilogue);                                                              \
    }

void epilogues_play(struct trial *trial, uint64_t dice);

#endif
