// Saving and loading: streams, paths, crashes, changed types, and the file of format 1.
#define _GNU_SOURCE
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/snapshot/support.h"

static char folder[] = "/tmp/weft-file-XXXXXX", path[64];

static void make_folder(void) {
    CHECK(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/world", folder);
}

/// Returns how many files it had.
static size_t remove_folder(void) {
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    const size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) unlink(found.gl_pathv[i]);
    globfree(&found);
    CHECK(rmdir(folder) == 0);
    return count;
}

static weft_status load_path(weft_world *world, const char *from) {
    return weft_world_load(world, &(weft_load_desc){.path = from});
}

static ptrdiff_t read_a_little(void *user, void *bytes, size_t size) {
    return (ptrdiff_t)fread(bytes, 1, size < 1000 ? size : 1000, user);
}

static ptrdiff_t fail_to_read(void *user, void *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return -1;
}

static bool fail_to_write(void *user, const void *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return false;
}

WORLD_TEST(file, paths_and_streams_hold_the_same_state) {
    make_folder();
    populate(5000, fx.b);
    const uint64_t state = state_of(fx.world);
    CHECK_OK(weft_world_save_file(fx.world, path));
    CHECK(chmod(path, 0640) == 0);
    CHECK_OK(weft_world_save_file(fx.world, path));
    struct stat facts;
    CHECK(stat(path, &facts) == 0 && (facts.st_mode & 0777) == 0640);
    for (int streamed = 0; streamed < 2; streamed++) {
        FILE *const file = fopen(path, "rb");
        weft_load_desc desc = {.path = path};
        if (streamed) desc = (weft_load_desc){.source = {read_a_little, file}};
        weft_despawn(fx.world, fx.e[0]);
        desc.max_size = (uint64_t)facts.st_size - 1;
        CHECK_REFUSED(weft_world_load(fx.world, &desc), WEFT_ERR_LIMIT, "max_size");
        rewind(file);
        desc.max_size++;
        CHECK_OK(weft_world_load(fx.world, &desc));
        CHECK(state_of(fx.world) == state);
        fclose(file);
    }
    CHECK_REFUSED(load_path(fx.world, folder), WEFT_ERR_OS, "directory");
    CHECK_EQ(remove_folder(), 1);
    CHECK_REFUSED(load_path(fx.world, path), WEFT_ERR_OS, "No such file");
    CHECK_REFUSED(weft_world_save_file(fx.world, path), WEFT_ERR_OS, "No such file");
    CHECK_REFUSED(weft_world_save(fx.world, (weft_sink){fail_to_write, NULL}), WEFT_ERR_FAILED,
                  "sink");
    CHECK_REFUSED(weft_world_save(fx.world, (weft_sink){0}), WEFT_ERR_INVALID, "sink");
    CHECK_REFUSED(weft_world_load(fx.world, &(weft_load_desc){.source.read = fail_to_read}),
                  WEFT_ERR_FAILED, "source");
    CHECK_REFUSED(weft_world_load(fx.world, NULL), WEFT_ERR_INVALID, ".path");
}

WORLD_TEST(file, a_save_follows_a_link_and_replaces_only_a_regular_file) {
    make_folder();
    char link[80];
    snprintf(link, sizeof link, "%s-link", path);
    CHECK(mkfifo(path, 0600) == 0 && symlink(path, link) == 0);
    CHECK_REFUSED(weft_world_save_file(fx.world, link), WEFT_ERR_OS, "not a regular file");
    CHECK(unlink(path) == 0);
    CHECK_OK(weft_world_save_file(fx.world, path));
    populate(1, ALPHA_ONLY);
    CHECK_OK(weft_world_save_file(fx.world, link));
    CHECK_OK(load_path(fx.world, path));
    CHECK_EQ(weft_world_count(fx.world), 1);
    CHECK_EQ(remove_folder(), 2);
}

static void die_at_once(int signal_number) {
    (void)signal_number;
    raise(SIGKILL);
}

/// A limit on the size of files stands for a disk that fills up after so many bytes.
static weft_status save_with_room(rlim_t room, void (*when_full)(int)) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, when_full);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, limit.rlim_max});
    const weft_status status = weft_world_save_file(fx.world, path);
    setrlimit(RLIMIT_FSIZE, &limit);
    return status;
}

WORLD_TEST(file, a_full_disk_or_a_kill_leaves_the_old_file_whole) {
    make_folder();
    populate(1000, fx.b);
    const uint64_t state = state_of(fx.world);
    CHECK_OK(weft_world_save_file(fx.world, path));
    struct stat facts;
    CHECK(stat(path, &facts) == 0);
    const rlim_t rooms[] = {0, 5000, (rlim_t)facts.st_size - 1};
    for (size_t i = 0; i < 3; i++) {
        weft_set(fx.world, fx.e[0], INT(fx.a, -1));
        CHECK_REFUSED(save_with_room(rooms[i], SIG_IGN), WEFT_ERR_OS, "world|too large");
        const pid_t child = fork();
        if (child == 0) _exit((int)save_with_room(rooms[i], die_at_once));
        int ending;
        CHECK(waitpid(child, &ending, 0) == child && WIFSIGNALED(ending));
        CHECK_OK(load_path(fx.world, path));
        CHECK(state_of(fx.world) == state);
    }
    CHECK_OK(weft_world_save_file(fx.world, path));
    CHECK_EQ(remove_folder(), 1); // Each saver deleted the draft of the killed one before it.
}

typedef struct Old {
    int32_t kept, dropped, retyped;
    uint16_t shrunk[3], grown[1];
} Old;

typedef struct New {
    uint16_t grown[2], shrunk[2];
    float retyped;
    int64_t added;
    int32_t kept;
} New;

static const weft_component_desc old_unit = {
    .name = "Unit",
    .size = sizeof(Old),
    .fields = {WEFT_FIELD(Old, kept, WEFT_I32), WEFT_FIELD(Old, dropped, WEFT_I32),
               WEFT_FIELD(Old, retyped, WEFT_I32), WEFT_FIELD(Old, shrunk, WEFT_U16),
               WEFT_FIELD(Old, grown, WEFT_U16)}};

static const weft_component_desc new_unit = {
    .name = "Unit",
    .size = sizeof(New),
    .fields = {WEFT_FIELD(New, grown, WEFT_U16), WEFT_FIELD(New, shrunk, WEFT_U16),
               WEFT_FIELD(New, retyped, WEFT_F32), WEFT_FIELD(New, added, WEFT_I64),
               WEFT_FIELD(New, kept, WEFT_I32)}};

/// Saves a world of Units, the last of which goes to fx.e[0].
static weft_buffer save_units(const weft_component_desc *desc) {
    weft_world *const world = bare_world();
    const weft_component unit = weft_component_register(world, desc);
    for (int i = 0; i < 3000; i++) {
        fx.e[0] = WEFT_SPAWN(world, WEFT_VALUE(unit, (Old){i, 2, 3, {4, 5, 6}, {7}}));
    }
    weft_disable(world, fx.e[0], unit);
    const weft_buffer bytes = bytes_of(world);
    weft_world_destroy(world);
    return bytes;
}

WORLD_TEST(file, loading_before_the_scheduler_is_made_is_reported) {
    weft_world *const saved = bare_world(), *const world = bare_world();
    weft_sched *const sched = weft_sched_create(saved, &(weft_sched_desc){.name = "main"});
    CHECK_OK(weft_sched_tick(sched, 1));
    CHECK(weft_spawn(saved, NULL, 0));
    weft_buffer bytes = bytes_of(saved);
    const weft_load_desc strict = {.bytes = bytes.bytes, .size = bytes.size, .strict = true};
    CHECK_REFUSED(weft_world_load(world, &strict), WEFT_ERR_UNKNOWN, "\"main\"");
    CHECK_EQ(weft_world_count(world), 0);
    CHECK_OK(load_bytes(world, bytes));
    CHECK_REPORTED(WEFT_ERR_UNKNOWN, "\"main\"");
    CHECK_EQ(weft_world_count(world), 1);
    CHECK_OK(weft_world_load(saved, &strict));
    weft_buffer_free(&bytes);
    weft_sched_destroy(sched);
    weft_world_destroy(saved);
    weft_world_destroy(world);
}

WORLD_TEST(file, fields_match_by_name_and_every_loss_is_reported) {
    weft_buffer bytes = save_units(&old_unit);
    weft_world *const world = bare_world();
    const weft_component unit = weft_component_register(world, &new_unit);
    const weft_load_desc strict = {.bytes = bytes.bytes, .size = bytes.size, .strict = true};
    CHECK_REFUSED(weft_world_load(world, &strict), WEFT_ERR_UNKNOWN, "Unit.dropped");
    CHECK_EQ(weft_world_count(world), 0);
    CHECK_OK(load_bytes(world, bytes));
    CHECK_EQ(fx.log.count, 2);
    CHECK(recorder_has(&fx.log, WEFT_ERR_SIZE, "Unit.shrunk"));
    CHECK_REPORTED(WEFT_ERR_UNKNOWN, "Unit.dropped");
    const New *const loaded = WEFT_GET_RAW(world, fx.e[0], New, unit);
    CHECK(loaded->kept == 2999 && loaded->added == 0 && loaded->retyped == 3);
    CHECK(loaded->grown[0] == 7 && loaded->grown[1] == 0 && loaded->shrunk[1] == 5);
    CHECK_EQ(weft_presence_of(world, fx.e[0], unit), WEFT_DISABLED);
    weft_world_destroy(world);
    weft_buffer_free(&bytes);
}

static void check_load_as(weft_buffer bytes, const weft_component_desc *desc, weft_status status,
                          weft_status reported) {
    weft_world *const world = bare_world();
    weft_component_register(world, desc);
    CHECK_EQ(load_bytes(world, bytes), status);
    if (reported) CHECK_REPORTED(reported, "Unit");
    CHECK_EQ(weft_world_count(world), status ? 0 : 3000);
    weft_world_destroy(world);
}

WORLD_TEST(file, a_type_that_cannot_be_converted_is_refused) {
    weft_buffer bytes = save_units(&(weft_component_desc){.name = "Unit", .size = sizeof(Old)});
    check_load_as(bytes, &old_unit, WEFT_OK, WEFT_OK);
    check_load_as(bytes, &new_unit, WEFT_ERR_SIZE, WEFT_ERR_SIZE);
    check_load_as(bytes, &(weft_component_desc){.name = "Other"}, WEFT_ERR_UNKNOWN,
                  WEFT_ERR_UNKNOWN);
    check_load_as(bytes, &(weft_component_desc){.name = "Unit"}, WEFT_OK, WEFT_ERR_UNKNOWN);
    weft_buffer_free(&bytes);
}

WORLD_TEST(file, another_chunk_size_loads_with_a_warning) {
    sample_world sw, other;
    open_sample_world(&sw, (sample_world_desc){0});
    open_sample_world(&other, (sample_world_desc){.world.chunk_size = 4000});
    sample_world_populate(&sw, 300);
    tick_sample_world(&sw, 7);
    weft_buffer there = bytes_of(sw.world);
    const uint64_t state = state_of(sw.world);
    CHECK_OK(load_bytes(other.world, there));
    CHECK_REPORTED(WEFT_ERR_SIZE, "chunk_size|512|4000");
    CHECK(weft_world_hash(other.world) == weft_world_hash(sw.world));
    weft_buffer back = bytes_of(other.world);
    CHECK_OK(load_bytes(sw.world, back));
    CHECK_REPORTED(WEFT_ERR_SIZE, "chunk_size");
    CHECK(state_of(sw.world) == state);
    weft_buffer_free(&there);
    weft_buffer_free(&back);
    close_sample_world(&sw);
    close_sample_world(&other);
}

/// The file is never made again: every later version must read it as it is.
WORLD_TEST(file, format_1_still_opens) {
    sample_world sw;
    open_sample_world(&sw, (sample_world_desc){.reversed = true});
    CHECK_OK(load_path(sw.world, WEFT_SOURCE_DIR "/test/snapshot/format1.weft"));
    const weft_entity first = (weft_entity)1 << 32;
    const Body *const body = WEFT_GET(sw.world, first, Body, sw.body);
    CHECK(body->kind == 10 && body->position[1] == 10 && body->buddy == first + 1);
    CHECK(strcmp(WEFT_GET(sw.world, first + 1, Name, sw.name)->text, "otter") == 0);
    CHECK_EQ(*WEFT_GET_RAW(sw.world, first + 2, int64_t, sw.count), 12);
    CHECK_EQ(weft_presence_of(sw.world, first + 2, sw.count), WEFT_DISABLED);
    CHECK_EQ(weft_presence_of(sw.world, first + 2, sw.mark), WEFT_ENABLED);
    CHECK_EQ(*WEFT_GET(sw.world, first + 2, int64_t, sw.cache), 0);
    CHECK(!weft_active(sw.world, first + 3) && weft_has_tag(sw.world, first + 3, sw.tags[2]));
    weft_pairs pairs = weft_pairs_of(sw.world, sw.follows, first, first + 1);
    CHECK(weft_pairs_next(&pairs) && *(const int32_t *)pairs.payload == -7);
    CHECK_EQ(*WEFT_EDIT_RESOURCE(sw.world, uint64_t, sw.ledger), 0x0102030405060708);
    CHECK(strcmp(WEFT_EDIT_RESOURCE(sw.world, Name, sw.motto)->text, "onward") == 0);
    CHECK(weft_queue_depth(sw.world, sw.hits) == 1 && weft_queue_depth(sw.world, sw.pings) == 1);
    CHECK(weft_world_count(sw.world) == 4 && weft_sched_next_tick(sw.sched) == 2);

    sample_world sample;
    weft_entity entities[6];
    open_sample_world(&sample, (sample_world_desc){0});
    sample_world_make_saved_state(&sample, entities);
    weft_snapshot *const loaded = take(sw.world), *const made = take(sample.world);
    weft_difference difference;
    CHECK_OK(weft_snapshot_diff(loaded, made, &difference));
    CHECK_CONTAINS(difference.text, "the same");
    CHECK(sample_world_spawn(&sw, 0) == 3 * first + 4);
    tick_sample_world(&sw, 4);
    weft_snapshot_release(loaded);
    weft_snapshot_release(made);
    close_sample_world(&sample);
    close_sample_world(&sw);
}
