// The inbox's two buffers. All of their memory is taken up front, so a post cannot run out.
#include "runtime/inbox.h"
#include "runtime/assert.h"

#include <string.h>

static size_t buffer_size(const struct inbox *inbox) {
    return inbox->capacity * sizeof(weft_input) + inbox->byte_capacity;
}

bool weft__inbox_init(struct inbox *inbox, const struct env *env, size_t capacity,
                      size_t byte_capacity) {
    *inbox = (struct inbox){.capacity = capacity, .byte_capacity = byte_capacity};
    inbox->filling.inputs = weft__env_allocate(env, buffer_size(inbox));
    inbox->taken.inputs = weft__env_allocate(env, buffer_size(inbox));
    return inbox->filling.inputs && inbox->taken.inputs;
}

void weft__inbox_free(struct inbox *inbox, const struct env *env) {
    weft__env_release(env, inbox->filling.inputs, buffer_size(inbox));
    weft__env_release(env, inbox->taken.inputs, buffer_size(inbox));
}

bool weft__inbox_put(struct inbox *inbox, const weft_input *input) {
    struct input_buffer *buffer = &inbox->filling;
    WEFT_ASSERT(buffer->count <= inbox->capacity && buffer->bytes <= inbox->byte_capacity);
    if (buffer->count == inbox->capacity || input->size > inbox->byte_capacity - buffer->bytes) {
        buffer->overflowed = true;
        return false;
    }
    char *event = (char *)(buffer->inputs + inbox->capacity) + buffer->bytes;
    if (input->size) memcpy(event, input->event, input->size);
    buffer->inputs[buffer->count++] = (weft_input){input->queue, event, input->size};
    buffer->bytes += input->size;
    return true;
}

const struct input_buffer *weft__inbox_take(struct inbox *inbox) {
    const struct input_buffer empty = {.inputs = inbox->taken.inputs};
    inbox->taken = inbox->filling;
    inbox->filling = empty;
    return &inbox->taken;
}
