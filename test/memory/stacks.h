// Telling allocations apart by their call stacks. Only one thread at a time may use this.
//
// In the environment, WEFT_MEMORY_FRAMES adds so many frames to those that are compared, and
// WEFT_MEMORY_LOG names a file for the stacks that were refused, which sites.py reads.
#ifndef WEFT_TEST_MEMORY_STACKS_H
#define WEFT_TEST_MEMORY_STACKS_H

#include <stdbool.h>

/// Whether no earlier call had the same `frames` frames, above those of its caller and theirs.
bool stack_is_new(int frames);
void stacks_forget(void);

/// Adds a line to the log, if there is one: each return address, as an offset into the program.
void stack_log(void);

#endif
