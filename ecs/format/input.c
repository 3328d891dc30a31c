// Reading a source's bytes into memory, up to a limit.
#include "ecs/format/input.h"

#include "ecs/core/check.h"
#include "ecs/format/wire.h"

enum { FIRST_READ = 1 << 16 };

static bool grow(const weft_world *world, struct input *input, size_t capacity) {
    char *const bytes = weft__allocate(&world->memory, capacity, 1);
    if (!bytes) return false;
    if (input->size) memcpy(bytes, input->bytes, input->size);
    weft__release(&world->memory, input->bytes, input->capacity);
    input->bytes = bytes;
    input->capacity = capacity;
    return true;
}

static bool is_foreign(const struct input *input) {
    return input->size >= MAGIC_SIZE && memcmp(input->bytes, WIRE_MAGIC, MAGIC_SIZE) != 0;
}

weft_status weft__read_source(const weft_world *world, weft_source source, uint64_t most,
                              struct input *input) {
    while (input->size <= most && !is_foreign(input)) {
        const size_t capacity = min_size(max_size(input->size * 2, FIRST_READ) - 1, most) + 1;
        if (input->size == input->capacity && !grow(world, input, capacity)) {
            return weft__no_memory(world, "read a snapshot");
        }
        const size_t room = input->capacity - input->size;
        const ptrdiff_t count = source.read(source.user, input->bytes + input->size, room);
        if (count < 0 || (size_t)count > room) return WEFT_ERR_FAILED;
        if (!count) break;
        input->size += (size_t)count;
    }
    return WEFT_OK;
}

weft_status weft__too_long(const weft_world *world, uint64_t most) {
    return weft__fail(world, WEFT_ERR_LIMIT,
                      "the snapshot to load is longer than its .max_size, %llu bytes",
                      (unsigned long long)most);
}
