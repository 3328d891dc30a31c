// Erasing from a list.
#include "ecs/base/list.h"

uint32_t weft__list_erase(void *at, uint32_t *count, const void *item) {
    char *const items = at;
    for (size_t i = 0; i * 2 < *count; i++) {
        char *const back = items + (*count - 1 - i) * sizeof item;
        if (memcmp(back, &item, sizeof item) == 0) {
            memmove(back, back + sizeof item, i * sizeof item);
            --*count;
            return 0;
        }
        if (memcmp(items + i * sizeof item, &item, sizeof item) == 0) {
            memmove(items + sizeof item, items, i * sizeof item);
            --*count;
            return 1;
        }
    }
    return 0;
}
