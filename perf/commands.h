// weft-bench's commands. Each takes its own name as argv[0], and returns the exit status.
#ifndef PERF_COMMANDS_H
#define PERF_COMMANDS_H

#include <weft/base.h>

WEFT_BEGIN_C

int run_main(int argc, char **argv);
int sweep_main(int argc, char **argv);
int replay_main(int argc, char **argv);
int compare_main(int argc, char **argv);
int rooms_main(int argc, char **argv);

WEFT_END_C

#endif
