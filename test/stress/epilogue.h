// An epilogue goes on from where a program ends, with some feature beside the program's own
// systems. Each is played after one program in five, so some programs have several.
#ifndef WEFT_STRESS_EPILOGUE_H
#define WEFT_STRESS_EPILOGUE_H

#include "test/stress/trial.h"

struct epilogue {
    const char *name;
    void (*play)(struct trial *trial, uint64_t dice);
    struct epilogue *next; // By name.
};

void epilogue_register(struct epilogue *epilogue);

/// Stands after the function, in its file.
#define EPILOGUE(function)                                                                         \
    __attribute__((constructor)) static void register_##function(void) {                           \
        static struct epilogue epilogue = {#function, function, NULL};                             \
        epilogue_register(&epilogue);                                                              \
    }

void epilogues_play(struct trial *trial, uint64_t dice);

#endif
