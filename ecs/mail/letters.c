// The public calls that send and open letters, and that cancel timed ones.
#include "ecs/api/events.h"
#include "ecs/call/violation.h"
#include "ecs/pass/pass.h"
#include "ecs/storage/delivery.h"

static weft_status check_letter(weft_ctx *ctx, weft_mailbox handle, const void *value,
                                size_t size) {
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
    return check_right(ctx, KIND_QUEUE, box->queue.id, MAY_WRITE);
}

static weft_status send_to(weft_ctx *ctx, weft_mailbox handle, struct address address,
                           const void *value, size_t size) {
    weft_status status = check_letter(ctx, handle, value, size);
    if (status) return status;
    const struct mailbox *const box = mailbox_at(ctx->world, handle_index(handle.id));
    status = weft_ctx_emit(ctx, box->queue, NULL, 0);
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

/// With `ticks` 0, it cancels.
static weft_status request(weft_ctx *ctx, weft_mailbox handle, uint64_t ticks, uint64_t id,
                           struct address address, const void *value, size_t size) {
    weft_status status = check_letter(ctx, handle, value, size);
    if (status) return status;
    char *letter = NULL;
    status = weft__request_timer(ctx, mailbox_at(ctx->world, handle_index(handle.id))->queue, ticks,
                                 id, &letter);
    if (!letter) return status;
    memcpy(letter, &address, sizeof address);
    if (value) copy_value(letter + sizeof address, value, size);
    return WEFT_OK;
}

weft_status weft_ctx_send_after(weft_ctx *ctx, weft_mailbox box, uint64_t ticks, uint64_t id,
                                weft_entity to, const void *value, size_t size) {
    return ticks ? request(ctx, box, ticks, id, (struct address){.entity = to}, value, size)
                 : weft_ctx_send(ctx, box, to, value, size);
}

weft_status weft_ctx_send_key_after(weft_ctx *ctx, weft_mailbox box, uint64_t ticks, uint64_t id,
                                    weft_key to, const void *value, size_t size) {
    return ticks ? request(ctx, box, ticks, id, (struct address){.key = to}, value, size)
                 : weft_ctx_send_key(ctx, box, to, value, size);
}

weft_status weft_ctx_cancel_mail(weft_ctx *ctx, weft_mailbox box, weft_entity to, uint64_t id) {
    return request(ctx, box, 0, id, (struct address){.entity = to}, NULL, 0);
}

weft_status weft_ctx_cancel_mail_key(weft_ctx *ctx, weft_mailbox box, weft_key to, uint64_t id) {
    return request(ctx, box, 0, id, (struct address){.key = to}, NULL, 0);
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
