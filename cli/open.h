// weft open
#ifndef CLI_OPEN_H
#define CLI_OPEN_H

#include "cli/command.h"

extern const struct command open_command;

#endif
