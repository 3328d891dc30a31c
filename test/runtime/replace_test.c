// Replacing a file: every call that does it keeps the same promises, and drafts do not pile up.
#define _GNU_SOURCE
#include "ecs/private_api.h"
#include "test/runtime/runtime_fixture.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static simulation sim;

static void set_up(void) {
    rt_open(1);
    sim_open(&sim, NULL, 100);
}

static void tear_down(void) {
    rt_close();
    sim_close(&sim);
}

// Each writer makes a file of more than 100 bytes, and returns whether it succeeded.
typedef bool writer_fn(const char *path);
static const char contents[1000];

static bool by_replace(const char *path) {
    return weft_file_replace(path, contents, sizeof contents, recorder_hooks(&rt.log), NULL) ==
           WEFT_OK;
}

static bool by_save(const char *path) {
    return weft_world_save_file(sim.world, path) == WEFT_OK;
}

static void write_in_a_task(weft_runtime *runtime, void *path) {
    fx.n[1] = weft_await_write(runtime, path, contents, sizeof contents);
    fx.n[0] = 1;
    weft_runtime_wake(runtime);
}

static bool by_await(const char *path) {
    fx.n[0] = 0;
    CHECK_OK(weft_runtime_start_task(rt.runtime, write_in_a_task, (void *)path));
    RUN_UNTIL(fx.n[0]);
    return fx.n[1] == WEFT_OK;
}

static void note_checkpoints(const weft_room_state *state) {
    fx.n[1] = (int64_t)stats_of(state->user).checkpoints;
}

static bool by_checkpoint(const char *path) {
    const weft_room_desc desc = sim_room(
        &sim,
        (weft_room_desc){.paused = true, .checkpoint_path = path, .on_removed = note_checkpoints});
    sim.room = weft_room_add(rt.runtime, &desc);
    CHECK_OK(weft_room_remove(rt.runtime, sim.room));
    rt_pass(0);
    return fx.n[1] == 1;
}

static bool by_log(const char *path) {
    weft_recorder *log = weft_recorder_create(
        sim.sched, &(weft_recorder_desc){.path = path, .diagnostics = recorder_hooks(&rt.log)});
    return log && weft_recorder_close(log) == WEFT_OK;
}

static writer_fn *const writers[] = {by_replace, by_save, by_await, by_checkpoint, by_log};
enum { WRITERS = sizeof writers / sizeof *writers };

static struct stat facts_of(const char *name) {
    struct stat facts = {0};
    CHECK_EQ(lstat(rt_path(name), &facts), 0);
    return facts;
}

static void make_old(const char *name) {
    CHECK_OK(weft_file_replace(rt_path(name), "old", 3, recorder_hooks(&rt.log), NULL));
}

static size_t count_files(void) {
    glob_t found = {0};
    glob(rt_path("*"), 0, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

RUNTIME_TEST(replace, every_writer_keeps_the_mode_and_a_chain_of_links) {
    CHECK(symlink("near", rt_path("far")) == 0 && symlink(rt_path("file"), rt_path("near")) == 0);
    for (size_t i = 0; i < WRITERS; i++) {
        CHECK(writers[i](rt_path("far"))); // The target is yet to be made.
        CHECK(facts_of("file").st_size > 100);
        CHECK(truncate(rt_path("file"), 0) == 0 && chmod(rt_path("file"), 0440) == 0);
        CHECK(writers[i](rt_path("far")));
        CHECK(facts_of("file").st_size > 100 && facts_of("file").st_mode == (S_IFREG | 0440));
        CHECK(S_ISLNK(facts_of("far").st_mode) && S_ISLNK(facts_of("near").st_mode));
        CHECK_EQ(count_files(), 3);
        unlink(rt_path("file"));
    }
}

RUNTIME_TEST(replace, every_writer_refuses_a_circle_of_links_and_a_folder) {
    CHECK_EQ(symlink("circle", rt_path("circle")), 0);
    for (size_t i = 0; i < WRITERS; i++) {
        CHECK(!writers[i](rt_path("circle")));
        EXPECT_REPORT(WEFT_ERR_OS, "symbolic links");
        CHECK(!writers[i](rt.folder));
        EXPECT_REPORT(WEFT_ERR_OS, rt.folder);
    }
    CHECK_EQ(count_files(), 1);
}

RUNTIME_TEST(replace, only_a_log_may_go_to_a_fifo) {
    CHECK_EQ(mkfifo(rt_path("fifo"), 0600), 0);
    const int reader = open(rt_path("fifo"), O_RDONLY | O_NONBLOCK);
    for (size_t i = 0; i < WRITERS; i++) {
        CHECK_EQ(writers[i](rt_path("fifo")), writers[i] == by_log);
        if (writers[i] != by_log) EXPECT_REPORT(WEFT_ERR_OS, "not a regular file");
        CHECK(S_ISFIFO(facts_of("fifo").st_mode));
    }
    char magic[9] = "";
    CHECK(read(reader, magic, 8) == 8 && !strcmp(magic, "WEFTLOG\n"));
    close(reader);
}

RUNTIME_TEST(replace, only_a_log_may_go_to_a_file_that_has_no_name) {
    const int file = memfd_create("log", 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    CHECK(!by_replace(path));
    EXPECT_REPORT(WEFT_ERR_OS, path);
    CHECK(by_log(path) && lseek(file, 0, SEEK_END) > 100);
    close(file);
}

// A limit on the size of files stands for a disk that fills up.
static bool write_to_a_full_disk(writer_fn *writer, const char *path, void (*when_full)(int)) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, when_full);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, limit.rlim_max});
    const bool written = writer(path);
    setrlimit(RLIMIT_FSIZE, &limit);
    return written;
}

RUNTIME_TEST(replace, every_writer_that_fails_leaves_the_old_file_and_no_draft) {
    make_old("file");
    for (size_t i = 0; i < WRITERS; i++) {
        CHECK(!write_to_a_full_disk(writers[i], rt_path("file"), SIG_IGN));
        CHECK_EQ(rt.log.count, 1);
        EXPECT_REPORT(WEFT_ERR_OS, "too large");
        CHECK(facts_of("file").st_size == 3 && count_files() == 1);
    }
}

// SIGXFSZ ends the process in the middle of its write.
static void die_while_writing(const char *path) {
    prctl(PR_SET_DUMPABLE, 0);
    _exit(write_to_a_full_disk(by_replace, path, SIG_DFL));
}

RUNTIME_TEST(replace, killed_writers_leave_one_draft_which_the_next_writer_deletes) {
    for (int i = 0; i < 5; i++) {
        const char *path = rt_path((const char[]){(char)('a' + i), '\0'});
        const pid_t child = fork();
        if (child == 0) die_while_writing(path);
        int ending;
        CHECK(waitpid(child, &ending, 0) == child && WIFSIGNALED(ending));
        CHECK(count_files() == 1 && facts_of("weft-draft-0.tmp").st_size == 100);
    }
    CHECK(by_checkpoint(rt_path("file")));
    CHECK_EQ(count_files(), 1);
}

RUNTIME_TEST(replace, the_draft_of_a_living_writer_is_left_alone) {
    const int draft = open(rt_path("weft-draft-0.tmp"), O_WRONLY | O_CREAT, 0600);
    CHECK(write(draft, "half", 4) == 4 && flock(draft, LOCK_EX) == 0);
    CHECK(by_replace(rt_path("file")));
    CHECK(facts_of("weft-draft-0.tmp").st_size == 4 && count_files() == 2);
    close(draft);
}

static void write_and_read_back(void *path) {
    for (int i = 0; i < 200; i++) {
        char wanted[400], got[400] = "";
        const int length = snprintf(wanted, sizeof wanted, "%s %d", (const char *)path, i);
        CHECK_OK(weft_file_replace(path, wanted, (size_t)length, recorder_hooks(&rt.log), NULL));
        const int file = open(path, O_RDONLY);
        CHECK(read(file, got, sizeof got - 1) == length && !strcmp(got, wanted));
        close(file);
    }
}

RUNTIME_TEST(replace, writers_in_one_folder_never_swap_their_drafts) {
    static const char *const names[] = {"a", "b", "c", "d"};
    uv_thread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        uv_thread_create(&threads[i], write_and_read_back, (void *)rt_path(names[i]));
    for (size_t i = 0; i < 4; i++) uv_thread_join(&threads[i]);
    CHECK_EQ(count_files(), 4);
}

RUNTIME_TEST(replace, a_folder_that_cannot_be_synced_is_reported_but_is_no_failure) {
    make_old("file");
    const char *path = rt_path("file");
    // The draft takes the last descriptor, and the caller keeps it.
    const int last = dup(STDERR_FILENO);
    close(last);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)last + 1, limit.rlim_max});
    int file;
    const weft_status status = weft_file_replace(path, "newer", 5, recorder_hooks(&rt.log), &file);
    setrlimit(RLIMIT_NOFILE, &limit);
    CHECK_OK(status);
    EXPECT_REPORT(WEFT_ERR_OS, "sync the folder");
    CHECK(write(file, "!", 1) == 1 && facts_of("file").st_size == 6);
    close(file);
}

RUNTIME_TEST(replace, the_longest_name_is_written_and_null_is_refused) {
    char name[256] = "";
    CHECK(by_replace(rt_path(memset(name, 'n', sizeof name - 1))));
    int file = 0;
    CHECK_EQ(weft_file_replace(NULL, "x", 1, recorder_hooks(&rt.log), &file), WEFT_ERR_INVALID);
    CHECK_EQ(weft_file_replace(rt_path("file"), NULL, 1, recorder_hooks(&rt.log), NULL),
             WEFT_ERR_INVALID);
    EXPECT_REPORT(WEFT_ERR_INVALID, "weft_file_replace");
    CHECK(file == -1 && count_files() == 1);
}
