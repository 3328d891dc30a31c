// plugin-host PLUGIN: loads plugin.c, shares a pool with it, and goes on after unloading it.
#include "test/jobs/programs/fib.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static weft_pool *pool;
static weft_group group;
static weft_status (*plugin_wait)(weft_pool *pool, weft_group *group);

static void require(bool holds, const char *failure) {
    if (holds) return;
    fprintf(stderr, "%s\n", failure);
    exit(1);
}

static void wait_for_own_group(void *status) {
    *(weft_status *)status = plugin_wait(pool, &group);
}

static void share_a_pool(const char *path, uint32_t workers) {
    void *plugin = dlopen(path, RTLD_NOW);
    require(plugin, dlerror());
    bool (*uses_own_pool)(void) = (bool (*)(void))dlsym(plugin, "plugin_uses_own_pool");
    weft_job_fn *const *plugin_fib_job = dlsym(plugin, "plugin_fib_job");
    plugin_wait = (weft_status(*)(weft_pool *, weft_group *))dlsym(plugin, "plugin_wait");
    require(uses_own_pool(), "the plug-in's own pool gave a wrong result");

    pool = weft_pool_create(&(weft_pool_desc){.workers = workers});
    require(fib_is_right(pool, *plugin_fib_job), "the shared pool gave a wrong result");
    weft_status status = WEFT_OK;
    weft_pool_submit(pool, &group, wait_for_own_group, &status);
    plugin_wait(pool, &group);
    require(status == WEFT_ERR_CYCLE, "the plug-in did not know which job had called it");

    dlclose(plugin);
    require(fib_is_right(pool, fib_job), "the pool gave a wrong result after the plug-in had gone");
    weft_pool_destroy(pool);
}

int main(int argc, char **argv) {
    require(argc == 2, "usage: plugin-host PLUGIN");
    for (uint32_t workers = 1; workers <= 3; workers++) share_a_pool(argv[1], workers);
    return 0;
}
