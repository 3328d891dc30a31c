// The callback gets every change. The diagnostics get the losses, but of a million values that do
// not fit only the first few, and their number.
#include "ecs/format/changes.h"

enum { UNFIT_REPORTS = 16 };

void weft__note_change(const struct decoder *decoder, weft_load_change change) {
    static const char *const phrases[] = {
        [WEFT_LOAD_RENAMED] = "was saved as ",
        [WEFT_LOAD_CONVERTED] = "is converted",
        [WEFT_LOAD_ADDED] = "was not saved, and gets its default",
        [WEFT_LOAD_UPGRADED] = "is upgraded",
        [WEFT_LOAD_DROPPED] = "is dropped, as declared",
    };
    if (!decoder->on_change || decoder->status) return;
    char text[MESSAGE_SIZE];
    weft__format(text, sizeof text, "%s%s%s %s%s", change.name, change.field ? "." : "",
                 change.field ? change.field : "", phrases[change.kind],
                 change.former ? change.former : "");
    change.text = text;
    decoder->on_change(&change, decoder->user);
}

void weft__note_loss(struct decoder *decoder, weft_load_change change, weft_status status,
                     const char *format, ...) {
    if (decoder->status) return;
    const bool reported = change.kind != WEFT_LOAD_UNFIT || ++decoder->unfit <= UNFIT_REPORTS;
    if (!reported && !decoder->on_change) return;
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    weft__vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    change.text = text;
    if (decoder->on_change) decoder->on_change(&change, decoder->user);
    if (reported) weft__fail(decoder->world, status, "%s", text);
    if (decoder->strict) decoder->status = status;
}

void weft__note_unfit_total(const struct decoder *decoder) {
    if (decoder->status || decoder->unfit <= UNFIT_REPORTS) return;
    weft__fail(decoder->world, WEFT_ERR_SIZE,
               "%s has %llu values in all that do not fit their fields; .on_change gets each",
               decoder->subject, (unsigned long long)decoder->unfit);
}
