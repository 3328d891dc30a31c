// Each Criterion test is a process, so changing its directory affects no other.
#define _GNU_SOURCE
#include "test/support/folder.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

static char folder[] = "/tmp/weft-test-XXXXXX";

void enter_temporary_folder(void) {
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void remove_temporary_folder(void) {
    cr_assert(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}
