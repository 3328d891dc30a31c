// `weft info`.
#ifndef CLI_INFO_H
#define CLI_INFO_H

#include "cli/command.h"
#include "cli/input.h"

extern const struct command info_command;

/// Checks the input, and prints what it holds. Complains if it returns false.
bool print_info(const struct input *input);

#endif
