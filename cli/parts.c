// Names come last on a line, or are followed by free text, so a long one upsets no column.
#include "cli/parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/print.h"
#include "ecs/private_api.h"

static void print_field(const weft_field *field, const weft_enumerator *enumerators) {
    const uint32_t length = field->size / weft_type_size(field->type);
    print_text(stdout, field->name);
    printf(" %s", weft_type_name(field->type));
    if (length > 1) printf("[%" PRIu32 "]", length);
    for (const weft_enumerator *one = enumerators; one && one->name; one++) {
        (void)fputs(one == enumerators ? " (" : "|", stdout);
        print_text(stdout, one->name);
    }
    if (enumerators) putchar(')');
}

static void print_layout(const weft_component_desc *type) {
    if (!type->fields[0].name && type->element_size == 1) {
        (void)fputs(": bytes, any number of them", stdout);
        return;
    }
    (void)fputs(!type->size ? "" : type->element_size ? ": a buffer of " : ": ", stdout);
    if (type->size && !type->fields[0].name) {
        const size_t size = type->element_size ? type->element_size : type->size;
        printf("%zu byte%s, with no fields", size, size == 1 ? "" : "s");
    }
    for (size_t i = 0; i < WEFT_MAX_FIELDS && type->fields[i].name; i++) {
        if (i) (void)fputs(", ", stdout);
        print_field(&type->fields[i], type->details ? type->details[i].enumerators : NULL);
    }
}

void print_types(const weft_file *file) {
    const char *title = "\nTypes\n";
    for (weft_kind kind = 0; weft_kind_name(kind); kind++) {
        const weft_file_part *part;
        for (size_t i = 0; (part = weft_file_part_at(file, i)); i++) {
            if (!part->item.id || part->item.kind != kind) continue;
            printf("%s  %-10s", title, weft_kind_name(kind));
            print_text(stdout, part->item.name);
            if (part->item.type) print_layout(part->item.type);
            putchar('\n');
            title = "";
        }
    }
}

static const char *name_of(const weft_file_part *part) {
    return part->item.id ? part->item.name : part->what;
}

static int by_size(const void *left, const void *right) {
    const weft_file_part *const a = left, *const b = right;
    if (a->bytes != b->bytes) return a->bytes < b->bytes ? 1 : -1;
    return strcmp(name_of(a), name_of(b));
}

void print_space(const char *title, weft_file_part *parts, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) total += parts[i].bytes;
    qsort(parts, count, sizeof *parts, by_size);
    printf("\n%s\n  %13s %6s %11s\n", title, "bytes", "share", "count");
    for (const weft_file_part *part = parts; part < parts + count && part->bytes; part++) {
        printf("  %13" PRIu64 " %5.1f%% ", part->bytes, 100 * (double)part->bytes / (double)total);
        if (part->count) printf("%11" PRIu64, part->count);
        printf("%*s", part->count ? 2 : 13, "");
        if (part->item.id) printf("%s ", weft_kind_name(part->item.kind));
        print_text(stdout, name_of(part));
        putchar('\n');
    }
}

bool print_file_space(const char *title, const weft_file *file) {
    size_t count = 0;
    while (weft_file_part_at(file, count)) count++;
    weft_file_part *const parts = calloc(count + 1, sizeof *parts);
    if (!parts) return !complain("there is no memory");
    for (size_t i = 0; i < count; i++) parts[i] = *weft_file_part_at(file, i);
    print_space(title, parts, count);
    free(parts);
    return true;
}
