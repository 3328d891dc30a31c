// The JSON writer. Every value goes through begin_value(), which places commas and keys.
#include "perf/json.h"

#include "perf/output.h"
#include "sched/trace/json_string.h"
#include <inttypes.h>
#include <math.h>

static void write_string(const json_writer *json, const char *text) {
    const weft_sink sink = output_sink(json->file);
    weft__write_json_string(&sink, text);
}

static void begin_value(json_writer *json, const char *key) {
    if (json->needs_comma) fputs(", ", json->file);
    json->needs_comma = true;
    if (!key) return;
    write_string(json, key);
    fputs(": ", json->file);
}

static void begin_group(json_writer *json, const char *key, char bracket) {
    begin_value(json, key);
    fputc(bracket, json->file);
    json->depth++;
    json->needs_comma = false;
}

static void end_group(json_writer *json, char bracket) {
    fputc(bracket, json->file);
    json->needs_comma = true;
    if (--json->depth == 0) fputc('\n', json->file);
}

void json_begin_object(json_writer *json, const char *key) {
    begin_group(json, key, '{');
}
void json_end_object(json_writer *json) {
    end_group(json, '}');
}
void json_begin_array(json_writer *json, const char *key) {
    begin_group(json, key, '[');
}
void json_end_array(json_writer *json) {
    end_group(json, ']');
}

void json_text(json_writer *json, const char *key, const char *value) {
    begin_value(json, key);
    if (value) {
        write_string(json, value);
    } else {
        fputs("null", json->file);
    }
}

static void put_number(json_writer *json, const char *key, double value, int digits) {
    begin_value(json, key);
    if (isfinite(value)) {
        fprintf(json->file, "%.*g", digits, value);
    } else {
        fputs("null", json->file);
    }
}

void json_number(json_writer *json, const char *key, double value) {
    put_number(json, key, value, 6);
}

void json_exact_number(json_writer *json, const char *key, double value) {
    put_number(json, key, value, 17);
}

void json_unsigned(json_writer *json, const char *key, uint64_t value) {
    begin_value(json, key);
    fprintf(json->file, "%" PRIu64, value);
}

void json_bool(json_writer *json, const char *key, bool value) {
    begin_value(json, key);
    fputs(value ? "true" : "false", json->file);
}

void json_hash(json_writer *json, const char *key, uint64_t value) {
    begin_value(json, key);
    fprintf(json->file, "\"%016" PRIx64 "\"", value);
}
