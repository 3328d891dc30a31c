// The frame of a report and its plain elements. All outside text goes through html_clipped().
#include "perf/html.h"

#include "perf/hardware.h"
#include "perf/output.h"
#include "runtime/inspect/drawing/markup.h"
#include <stdarg.h>
#include <string.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
    "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
    "<meta http-equiv='Content-Security-Policy'"
    " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<style>\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:#1c2430;background:#fff;max-width:1100px;"
    "margin:32px auto;padding:0 20px}\n"
    "h1{font-size:26px;margin:0} h2{font-size:19px;margin:36px 0 4px}\n"
    "p{color:#566173;margin:4px 0 12px}\n"
    "table{border-collapse:collapse;width:100%;font-size:14px;margin:12px 0}\n"
    "th,td{text-align:left;padding:4px 10px;border-bottom:1px solid #e3e7ee;vertical-align:top}\n"
    "td{overflow-wrap:break-word;max-width:600px} th{color:#566173;font-weight:600}\n"
    "tr:hover td{background:#f4f6fa}\n"
    ".n{text-align:right;font-variant-numeric:tabular-nums;white-space:nowrap}\n"
    ".scroll{overflow:auto} summary{cursor:pointer;color:#2f6fd0}\n"
    "svg{font:12px system-ui,sans-serif;fill:#1c2430} svg[role=img]{max-width:100%;height:auto}\n"
    ".grid{stroke:#e3e7ee} .rule{stroke:#566173} .dim{fill:#566173}\n"
    ".mid{text-anchor:middle} .end{text-anchor:end}\n"
    ".edge:hover path{stroke:#d1493f;stroke-width:2.5}\n"
    ".key{display:inline-block;margin-right:14px;white-space:nowrap;font-size:13px}\n"
    ".key i{display:inline-block;width:10px;height:10px;margin-right:5px;border-radius:2px}\n"
    "</style>\n";

FILE *html_open(const char *path, const char *title) {
    FILE *const page = output_open(path);
    if (!page) return NULL;
    fputs(head, page);
    html_element(page, "title", title);
    fputs("</head><body>\n", page);
    html_element(page, "h1", title);
    html_element(page, "p", hardware_line());
    return page;
}

bool html_close(FILE *page, const char *path) {
    fputs("</body></html>\n", page);
    return output_close(page, path);
}

void html_section(FILE *page, const char *heading, const char *note) {
    fputc('\n', page);
    html_element(page, "h2", heading);
    if (note) html_element(page, "p", note);
}

void html_clipped(FILE *page, const char *text, size_t limit) {
    weft__markup_text(page, text, limit);
}

/// Writes text, escaped for an element or a quoted attribute.
static void html_text(FILE *page, const char *text) {
    html_clipped(page, text, SIZE_MAX);
}

void html_element(FILE *page, const char *tag, const char *text) {
    fprintf(page, "<%s>", tag);
    html_text(page, text);
    fprintf(page, "</%s>", tag);
}

void html_begin_table(FILE *page, const char *columns) {
    fputs("<div class='scroll'><table><tr>", page);
    while (*columns) {
        const bool numeric = *columns == '>';
        columns += numeric;
        const size_t length = strcspn(columns, "|");
        fprintf(page, "<th%s>%.*s</th>", numeric ? " class='n'" : "", (int)length, columns);
        columns += length + (columns[length] == '|');
    }
}

void html_number_cell(FILE *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("<td class='n'>", page);
    vfprintf(page, format, arguments);
    fputs("</td>", page);
    va_end(arguments);
}

void html_end_table(FILE *page) {
    fputs("</table></div>\n", page);
}
