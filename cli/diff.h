// `weft diff`.
#ifndef CLI_DIFF_H
#define CLI_DIFF_H

#include "cli/command.h"

extern const struct command diff_command;

#endif
