// A tile's parcels. It keeps one for each tile that it has lately sent to.
#include "runtime/cluster/parcel.h"

static void parcel_free(const weft_allocator *memory, struct parcel *parcel) {
    weft__bytes_free(&parcel->bytes);
    DELETE(memory, parcel, 1);
}

void weft__outbox_clear(const weft_allocator *memory, struct outbox *outbox) {
    for (uint32_t i = outbox->parcels.count; i--;) {
        struct parcel *const parcel = outbox->parcels.at[i];
        const bool was_empty = !parcel->bytes.size;
        weft__bytes_clear(&parcel->bytes);
        parcel->section_start = 0;
        if (!was_empty || parcel->bytes.capacity) continue;
        weft__table_erase(&outbox->by_tile, mix64(parcel->to), parcel);
        outbox->parcels.at[i] = outbox->parcels.at[--outbox->parcels.count];
        parcel_free(memory, parcel);
    }
}

void weft__outbox_free(const weft_allocator *memory, struct outbox *outbox) {
    for (uint32_t i = 0; i < outbox->parcels.count; i++) parcel_free(memory, outbox->parcels.at[i]);
    VEC_FREE(memory, outbox->parcels);
    weft__table_free(memory, &outbox->by_tile);
}

static struct parcel *parcel_for(const weft_allocator *memory, struct outbox *outbox, uint32_t to) {
    uint32_t probe = 0;
    struct parcel *parcel = table_next(&outbox->by_tile, mix64(to), &probe);
    if (parcel) return parcel;
    if (!VEC_ROOM(memory, outbox->parcels) || !weft__table_reserve(memory, &outbox->by_tile))
        return NULL;
    parcel = NEW(memory, struct parcel, 1);
    if (!parcel) return NULL;
    *parcel = (struct parcel){.bytes.memory = memory, .to = to};
    outbox->parcels.at[outbox->parcels.count++] = parcel;
    weft__table_insert(&outbox->by_tile, mix64(to), parcel);
    return parcel;
}

static void close_section(struct parcel *parcel) {
    if (parcel->section_start) end_block(&parcel->bytes, parcel->section_start);
    parcel->section_start = 0;
}

struct bytes *weft__section_open(const weft_allocator *memory, struct outbox *outbox, uint32_t to,
                                 uint32_t section) {
    struct parcel *const parcel = parcel_for(memory, outbox, to);
    if (!parcel) return NULL;
    close_section(parcel);
    put_number(&parcel->bytes, section, 4);
    parcel->section = section;
    parcel->section_start = begin_block(&parcel->bytes);
    return &parcel->bytes;
}

bool weft__outbox_close(struct outbox *outbox) {
    bool whole = true;
    for (uint32_t i = 0; i < outbox->parcels.count; i++) {
        close_section(outbox->parcels.at[i]);
        whole &= !outbox->parcels.at[i]->bytes.failed;
    }
    return whole;
}
