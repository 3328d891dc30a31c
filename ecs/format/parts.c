// Parts are drafted into buffers a batch at a time, which bounds their memory, and then copied out
// in order. A draft gives up at a new definition, a hook or a lack of memory, and the calling
// thread then writes that part itself.
#include "ecs/format/parts.h"

#include "ecs/base/parallel_for.h"

enum { DRAFTS_PER_WORKER = 64, MOST_DRAFTS = 1024 };

struct draft {
    const weft_allocator *memory;
    VEC(char) bytes;
    bool whole;
};

struct batch {
    const struct encoder *encoder;
    put_part_fn *put_part;
    const void *arg;
    size_t first; // The part of the first draft.
    struct draft *drafts;
};

static bool append(void *user, const void *bytes, size_t size) {
    struct draft *const draft = user;
    if (!VEC_RESERVE(draft->memory, draft->bytes, draft->bytes.count + size)) return false;
    memcpy(draft->bytes.at + draft->bytes.count, bytes, size);
    draft->bytes.count += (uint32_t)size;
    return true;
}

static void write_drafts(void *arg, size_t begin, size_t end) {
    const struct batch *const batch = arg;
    for (size_t i = begin; i < end; i++) {
        struct draft *const draft = &batch->drafts[i];
        draft->memory = &batch->encoder->schema_world->memory;
        draft->bytes.count = 0;
        struct encoder encoder;
        weft__draft_begin(&encoder, batch->encoder, (weft_sink){append, draft});
        batch->put_part(&encoder, batch->arg, batch->first + i);
        draft->whole = weft__draft_end(&encoder);
    }
}

/// Returns how many parts it wrote. It stops early where the rest are worth drafting again, because
/// they may have given up for want of a definition that has since been written.
static size_t put_batch(struct encoder *encoder, const struct batch *batch, size_t count) {
    const uint32_t definitions = encoder->references.count;
    for (size_t i = 0; i < count && !encoder->status; i++) {
        const struct draft *const draft = &batch->drafts[i];
        if (draft->whole) {
            weft__put_bytes(encoder, draft->bytes.at, draft->bytes.count);
        } else if (encoder->references.count == definitions) {
            batch->put_part(encoder, batch->arg, batch->first + i);
        } else {
            return i;
        }
    }
    return count;
}

void weft__put_parts(struct encoder *encoder, const weft_executor *executor, size_t count,
                     put_part_fn *put_part, const void *arg) {
    const weft_allocator *const memory = &encoder->schema_world->memory;
    const size_t room =
        min_size(min_size((size_t)executor->workers * DRAFTS_PER_WORKER, MOST_DRAFTS), count);
    struct batch batch = {encoder, put_part, arg, 0,
                          executor->workers > 1 && count > 1 ? NEW(memory, struct draft, room)
                                                             : NULL};
    while (batch.first < count && !encoder->status) {
        if (!batch.drafts) {
            put_part(encoder, arg, batch.first++);
            continue;
        }
        const size_t size = min_size(room, count - batch.first);
        weft__parallel_for(executor, size, 1, write_drafts, &batch);
        batch.first += put_batch(encoder, &batch, size);
    }
    for (size_t i = 0; batch.drafts && i < room; i++) VEC_FREE(memory, batch.drafts[i].bytes);
    DELETE(memory, batch.drafts, room);
}
