// `weft-bench replay`: repeats a log. Its label is a scene's name, maybe followed by the cost,
// systems, conflicts and size: all that shapes the systems and spaces before the snapshot is
// loaded.
#include "perf/replay.h"

#include "perf/commands.h"
#include "perf/json.h"
#include "perf/measure.h"
#include "perf/output.h"
#include "perf/scene_resize.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <weft/save.h>

weft_recorder *record_scene(const scene_setup *setup, const setup_options *options,
                            const char *path, FILE *stream) {
    char label[128];
    snprintf(label, sizeof label, "%s %" PRIu64 " %" PRIu64 " %a", options->scene->name,
             options->shape.cost, options->shape.systems, options->shape.conflicts);
    const uint64_t size = scene_kept_size(setup->world);
    if (size) snprintf(label + strlen(label), sizeof label - strlen(label), " %" PRIu64, size);
    return weft_recorder_create(
        setup->sched, &(weft_recorder_desc){.path = stream ? NULL : path,
                                            .sink = stream ? output_sink(stream) : (weft_sink){0},
                                            .label = label,
                                            .no_edit_checks = true});
}

static bool read_label(setup_options *options, const char *label) {
    char name[32] = "";
    scene_options *const shape = &options->shape;
    if (sscanf(label, "%31s", name) == 1 && (options->scene = scene_find(name))) {
        *shape = options->scene->defaults;
        uint64_t size = 0;
        sscanf(label, "%*s %" SCNu64 " %" SCNu64 " %la %" SCNu64, &shape->cost, &shape->systems,
               &shape->conflicts, &size);
        if (shape->systems <= SCENE_MAX_SYSTEMS && shape->cost <= SCENE_MAX_COST)
            return !size || scene_take_size(options, size);
    }
    return complain("the log's label, \"%.*s\", is none of the scenes; replay it with the program "
                    "that wrote it",
                    whole_characters(label, 60), label);
}

static void print_json(const weft_replay_report *report) {
    json_writer json = {.file = stdout};
    json_begin_object(&json, NULL);
    json_unsigned(&json, "ticks", report->ticks);
    json_unsigned(&json, "last_tick", report->tick);
    json_bool(&json, "diverged", report->diverged);
    json_bool(&json, "cut", report->cut);
    json_hash(&json, "hash", report->hash);
    json_hash(&json, "logged_hash", report->logged_hash);
    json_end_object(&json);
}

static void print_text(const weft_replay_report *report) {
    if (report->diverged) {
        printf("diverged at tick %" PRIu64 "\nlogged     %016" PRIx64 "\n", report->tick,
               report->logged_hash);
    } else {
        printf("replayed %" PRIu64 " ticks, and all %" PRIu64 " logged hashes agree%s\n",
               report->ticks, report->checked, report->cut ? "; the log was cut short there" : "");
    }
    if (report->checked) printf("hash       %016" PRIx64 "\n", report->hash);
}

static bool replay_log(weft_replay *replay, setup_options *options, bool json) {
    const weft_replay_report *const report = weft_replay_get_report(replay);
    scene_setup setup;
    if (!read_label(options, report->label) || !scene_setup_open(&setup, options)) return false;
    weft_status status = WEFT_OK;
    while (status == WEFT_OK && !report->ended) {
        show_progress("tick", report->ticks, UNKNOWN_TOTAL);
        status = weft_replay_run(replay, setup.sched, 1);
    }
    show_progress("", 0, 0);
    if (status == WEFT_OK || report->diverged) (json ? print_json : print_text)(report);
    scene_setup_close(&setup);
    return status == WEFT_OK;
}

// The standard input is read to its end, into `bytes`, which must outlive the replay.
static weft_replay *open_log(const char *path, weft_buffer *bytes) {
    if (!is_standard_stream(path)) return weft_replay_open(&(weft_replay_desc){.path = path});
    const weft_sink sink = weft_buffer_sink(bytes);
    char part[1 << 16];
    bool kept = true;
    for (size_t count; kept && (count = fread(part, 1, sizeof part, stdin)) > 0;)
        kept = sink.write(sink.user, part, count);
    if (kept && !ferror(stdin))
        return weft_replay_open(&(weft_replay_desc){
            .bytes = bytes->size ? (const void *)bytes->bytes : "", .size = bytes->size});
    complain("cannot read the standard input: %s", strerror(errno));
    return NULL;
}

int replay_main(int argc, char **argv) {
    setup_options options = {0};
    bool json = false;
    const flag flags[] = {
        {"--workers", "N", "threads, the caller's included; default (or 0) the available CPUs",
         .number = &options.workers, .max = WEFT_MAX_WORKERS},
        {"--linear", NULL, "run the systems in order on one thread", .on = &options.linear},
        {"--json", NULL, "print one JSON object", .on = &json},
        {0},
    };
    const command spec = {
        "replay",
        "FILE",
        "Repeats a log from run --record, and exits with 1 at the first tick that differs.",
        1,
        1,
        flags,
        NULL,
        NULL};
    const parsed_flags parsed = flags_parse(&spec, argc, argv);
    if (parsed.stop) return parsed.status;
    weft_buffer bytes = {0};
    weft_replay *const replay = open_log(parsed.operands[0], &bytes);
    const bool agreed = replay && replay_log(replay, &options, json);
    weft_replay_close(replay);
    weft_buffer_free(&bytes);
    return agreed ? EXIT_SUCCESS : EXIT_FAILURE;
}
