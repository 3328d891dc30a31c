// The two tables of `weft info`: a file's types, and what takes its space.
#ifndef CLI_PARTS_H
#define CLI_PARTS_H

#include <weft/file.h>

void print_types(const weft_file *file);

/// Sorts the parts, and prints those that have bytes, the largest first.
void print_space(const char *title, weft_file_part *parts, size_t count);

/// The same for all of a file's. Complains if it returns false.
bool print_file_space(const char *title, const weft_file *file);

#endif
