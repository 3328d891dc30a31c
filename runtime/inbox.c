// The inbox's trays. All of their memory is taken up front, so a post cannot run out.
#include "runtime/inbox.h"

#include <string.h>

static size_t tray_size(const Inbox *inbox) {
    return inbox->capacity * sizeof(weft_input) + inbox->byte_capacity;
}

bool weft__inbox_init(Inbox *inbox, const Owner *owner, size_t capacity, size_t byte_capacity) {
    *inbox = (Inbox){.capacity = capacity, .byte_capacity = byte_capacity};
    inbox->filling.inputs = weft__owner_allocate(owner, tray_size(inbox));
    inbox->taken.inputs = weft__owner_allocate(owner, tray_size(inbox));
    return inbox->filling.inputs && inbox->taken.inputs;
}

void weft__inbox_free(Inbox *inbox, const Owner *owner) {
    weft__owner_release(owner, inbox->filling.inputs, tray_size(inbox));
    weft__owner_release(owner, inbox->taken.inputs, tray_size(inbox));
}

bool weft__inbox_put(Inbox *inbox, const weft_input *input) {
    Tray *tray = &inbox->filling;
    if (tray->count == inbox->capacity || input->size > inbox->byte_capacity - tray->bytes) {
        tray->overflowed = true;
        return false;
    }
    char *event = (char *)(tray->inputs + inbox->capacity) + tray->bytes;
    if (input->size) memcpy(event, input->event, input->size);
    tray->inputs[tray->count++] = (weft_input){input->queue, event, input->size};
    tray->bytes += input->size;
    return true;
}

const Tray *weft__inbox_take(Inbox *inbox) {
    const Tray empty = {.inputs = inbox->taken.inputs};
    inbox->taken = inbox->filling;
    inbox->filling = empty;
    return &inbox->taken;
}
