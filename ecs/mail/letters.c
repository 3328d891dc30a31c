// The public calls that send and open letters.
#include "ecs/call/violation.h"
#include "ecs/pass/pass.h"
#include "ecs/storage/delivery.h"

static weft_status send_to(weft_ctx *ctx, weft_mailbox handle, struct address address,
                           const void *value, size_t size) {
    if (!is_handle(ctx->world, KIND_MAILBOX, handle.id))
        return weft__violate_handle(ctx, KIND_MAILBOX, handle.id);
    const struct mailbox *const box = mailbox_at(ctx->world, handle_index(handle.id));
    const struct grant *const grant = grant_for(ctx->system, box->queue.id);
    if (!(grant && grant->rights & MAY_WRITE) && !(ctx->mode & (CTX_WHOLE | CTX_SHOULD_RUN))) {
        return weft__violate(ctx, WEFT_ERR_ACCESS,
                             "sent to mailbox %s without declaring it; add weft_sends() to its "
                             ".access",
                             box->type.named.name);
    }
    if (!fits(&box->type, value, size)) return weft__violate_size(ctx, &box->type, size);
    const weft_status status = weft_ctx_emit(ctx, box->queue, NULL, 0);
    if (status) return status;
    // That left the emitter just past an event of zeros. Renamed, it serves WEFT_SEND.
    weft_emitter *const emitter = &ctx->head.emitter;
    char *const letter = emitter->next - emitter->size;
    memcpy(letter, &address, sizeof address);
    if (value) copy_value(letter + sizeof address, value, size);
    emitter->queue = handle.id;
    emitter->size = box->type.size;
    return WEFT_OK;
}

weft_status weft_ctx_send(weft_ctx *ctx, weft_mailbox box, weft_entity to, const void *value,
                          size_t size) {
    return send_to(ctx, box, (struct address){.entity = to}, value, size);
}

weft_status weft_ctx_send_key(weft_ctx *ctx, weft_mailbox box, weft_key to, const void *value,
                              size_t size) {
    return send_to(ctx, box, (struct address){.key = to}, value, size);
}

COLD static weft_events refuse_mail(struct view *view, size_t term, size_t row, size_t size) {
    const weft_query *const query = view->match->query;
    view->rows.count = 0;
    if (term >= query->term_count || query->terms[term].kind != WEFT_TERM_OPENS) {
        weft__violate(view->ctx, WEFT_ERR_ACCESS,
                      "asked for the letters of term %zu, which is not a weft_opens() term", term);
    } else if (row >= view->end - view->begin) {
        weft__violate(view->ctx, WEFT_ERR_ACCESS,
                      "used row %zu, which is not in its view; take rows from WEFT_EACH_ROW", row);
    } else {
        weft__violate_size(view->ctx, &mailbox_at(query->world, query->terms[term].index)->type,
                           size);
    }
    return (weft_events){0};
}

weft_events weft_view_mail(const weft_view *rows, size_t term, size_t row, size_t size) {
    struct view *const view = (struct view *)rows;
    const weft_query *const query = view->match->query;
    if (UNLIKELY(term >= WEFT_MAX_TERMS || !(query->opening_terms >> term & 1) ||
                 row >= view->end - view->begin)) {
        return refuse_mail(view, term, row, size);
    }
    const struct mailbox *const box = mailbox_at(query->world, query->terms[term].index);
    if (UNLIKELY(size != box->type.size)) return refuse_mail(view, term, row, size);
    const struct delivery *const delivery = box->delivery;
    const struct recipient *const recipient = recipient_of(delivery, rows->entities[row]);
    if (!recipient) return (weft_events){0};
    // Several systems may open the same letters at once.
    STORE(delivery->unopened[recipient - delivery->recipients], false);
    return (weft_events){.values = delivery->values + recipient->first * size,
                         .count = recipient->count};
}
