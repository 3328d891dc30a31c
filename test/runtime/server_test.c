// The example server as a process, on loopback ports that it picks itself. Every wait here is for
// something to happen, and is bounded by an alarm that takes the server down with the test.
#define _GNU_SOURCE
#include "docs/examples/server/protocol.h"
#include "test/runtime/runtime_fixture.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct process {
    pid_t pid;
    FILE *output; ///< Its stdout and stderr.
} process;

static process server;
static char port[8], metrics_port[8];

static void set_up(void) {
    alarm(120);
    signal(SIGPIPE, SIG_IGN);
}

static void tear_down(void) {
    rt_close();
}

static process launch(const char *const *argv) {
    if (access(argv[0], X_OK) != 0) cr_skip_test("%s is not built", argv[0]);
    int ends[2];
    cr_assert_eq(pipe2(ends, O_CLOEXEC), 0);
    const pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        execv(argv[0], (char *const *)argv);
        _exit(127);
    }
    cr_assert_gt(pid, 0);
    close(ends[1]);
    return (process){pid, fdopen(ends[0], "r")};
}

#define LAUNCH(program, ...) launch((const char *[]){(WEFT_BIN_DIR "/" program), __VA_ARGS__, NULL})
#define SERVE(...)                                                                                 \
    (require_inspector(), LAUNCH("weft-server", "--port", "0", "--metrics-port", "0", "--rooms",   \
                                 "2", "--entities", "200", "--rate", "100", __VA_ARGS__))

static void require_inspector(void) {
    const process help = LAUNCH("weft-server", "--help");
    bool has_metrics = false;
    for (char line[256]; fgets(line, sizeof line, help.output);)
        has_metrics |= strstr(line, "(7401)") != NULL;
    fclose(help.output);
    waitpid(help.pid, NULL, 0);
    if (!has_metrics) cr_skip_test("these tests read /metrics, which needs the inspector");
}

// Skips to the line that has `text`, and returns it from there.
static const char *expect_line(process child, const char *text) {
    static char line[1024];
    while (fgets(line, sizeof line, child.output))
        if (strstr(line, text)) return strstr(line, text);
    cr_assert_fail("the process ended without saying \"%s\"; its last line was: %s", text, line);
    return "";
}

static int finish(process child) {
    for (int byte; (byte = fgetc(child.output)) != EOF;) fputc(byte, stderr);
    fclose(child.output);
    int status;
    cr_assert_eq(waitpid(child.pid, &status, 0), child.pid);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static int stop_server(int signal_number) {
    kill(server.pid, signal_number);
    return finish(server);
}

static void read_ports(void) {
    const char *line = expect_line(server, "listening on");
    CHECK_EQ(sscanf(line,
                    "listening on 127.0.0.1: clients at port %7[0-9], /metrics at port %7[0-9]",
                    port, metrics_port),
             2);
}

static process start_client(const char *room, const char *updates) {
    return LAUNCH("weft-client", "--port", port, "--room", room, "--updates", updates);
}

// Returns the first tick that it saw.
static unsigned long long check_client(process client) {
    unsigned long long first = 0;
    const char *line = expect_line(client, "from tick");
    CHECK(sscanf(line, "from tick %llu", &first) == 1 && strstr(line, "with its ship"));
    CHECK_EQ(finish(client), 0);
    return first;
}

static int dial(const char *number) {
    const int line = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), smallest = 1;
    if (number == port) setsockopt(line, SOL_SOCKET, SO_RCVBUF, &smallest, sizeof smallest);
    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", atoi(number), &address);
    cr_assert_eq(connect(line, (struct sockaddr *)&address, sizeof address), 0);
    return line;
}

static bool say(int line, uint32_t verb, uint32_t room) {
    const struct {
        uint32_t length;
        request body;
    } frame = {sizeof(request), {verb, room, {1, 0}}};
    return write(line, &frame, sizeof frame) == sizeof frame;
}

static const char *read_to_end(int line) {
    static char text[1 << 17];
    size_t size = 0;
    for (ssize_t count; (count = read(line, text + size, sizeof text - 1 - size)) > 0;)
        size += (size_t)count;
    text[size] = '\0';
    close(line);
    return text;
}

static const char *fetch(const char *head) {
    const int line = dial(metrics_port);
    CHECK(write(line, head, strlen(head)) > 0);
    return read_to_end(line);
}

static unsigned long long metric(const char *name) {
    const char *found = strstr(fetch("GET /metrics HTTP/1.0\r\nHost: any.test\r\n\r\n"), name);
    cr_assert(found, "no %s", name);
    return strtoull(found + strlen(name), NULL, 10);
}

static unsigned long long resume(const char *workers) {
    server = SERVE("--checkpoints", rt.folder, "--checkpoint-every", "10", "--workers", workers);
    const unsigned long long tick =
        strtoull(strrchr(expect_line(server, "room-1.weft resumes at tick"), ' '), NULL, 10);
    read_ports();
    return tick;
}

RUNTIME_TEST(server, serves_replicas_is_killed_and_resumes_from_its_checkpoint) {
    server = SERVE("--checkpoints", rt_path(""), "--checkpoint-every", "10", "--workers", "2");
    read_ports();
    const process stays = start_client("1", "1000000");
    const process clients[] = {start_client("0", "30"), start_client("1", "30"),
                               start_client("1", "40")};
    for (size_t i = 0; i < 3; i++) check_client(clients[i]);
    unsigned long long saved;
    while ((saved = metric("weft_room_checkpoint_tick{room=\"room-1\"} ")) < 30)
        check_client(start_client("1", "10"));
    CHECK(metric("weft_room_inputs_total{room=\"room-1\"} ") > 0);
    CHECK_EQ(stop_server(SIGKILL), -SIGKILL);
    expect_line(stays, "the server closed the connection");
    CHECK_EQ(finish(stays), 1);

    const unsigned long long resumed = resume("1");
    CHECK(resumed >= saved);
    CHECK(check_client(start_client("1", "15")) >= resumed);
    const unsigned long long ticks = metric("weft_room_ticks_total{room=\"room-1\"} ");
    CHECK_EQ(stop_server(SIGTERM), 0);

    // A clean stop loses no tick.
    CHECK(resume("3") >= resumed + ticks);
    CHECK_EQ(stop_server(SIGINT), 0);
}

RUNTIME_TEST(server, drops_bad_clients_and_serves_the_good_one_throughout) {
    server = SERVE("--backlog", "16384", "--timeout", "100000");
    read_ports();
    const process good = start_client("0", "0");

    int line = dial(port);
    CHECK_EQ(write(line, "\xff\xff\xff\xff", 4), 4);
    expect_line(server, "garbage");
    read_to_end(line);
    line = dial(port);
    CHECK(say(line, HELLO, 0) && say(line, ARENA_LEAVE, 0));
    expect_line(server, "garbage");
    read_to_end(line);
    line = dial(port);
    CHECK(say(line, HELLO, 2));
    expect_line(server, "no seat");
    read_to_end(line);

    // Closing with an update unread resets the connection.
    char byte;
    line = dial(port);
    CHECK(say(line, HELLO, 0) && read(line, &byte, 1) == 1);
    close(line);
    expect_line(server, "vanished");

    line = dial(port);
    CHECK(say(line, HELLO, 0));
    expect_line(server, "slow");
    close(line);

    CHECK_CONTAINS(fetch("GET /secrets HTTP/1.0\r\n\r\n"), "404");
    static char endless[40000];
    CHECK(!strstr(fetch(memset(endless, 'a', sizeof endless - 1)), "200 OK"));
    check_client(start_client("0", "10"));
    CHECK_EQ(metric("weft_room_failures_total{room=\"room-0\"} "), 0);
    CHECK_EQ(stop_server(SIGINT), 0);
    check_client(good);
}

RUNTIME_TEST(server, shows_its_rooms_in_the_inspector) {
    server = SERVE("--inspect", "0");
    read_ports();
    const char *line = expect_line(server, "inspector at");
    CHECK_EQ(sscanf(line, "inspector at http://127.0.0.1:%7[0-9]", metrics_port), 1);
    while (!strstr(fetch("GET /api/rooms HTTP/1.0\r\nHost: localhost\r\n\r\n"), "room-1"))
        uv_sleep(1);
    CHECK_CONTAINS(fetch("POST /api/pause HTTP/1.0\r\nHost: localhost\r\n\r\n"), "read-only");
    CHECK_EQ(stop_server(SIGTERM), 0);
}

RUNTIME_TEST(server, drops_a_client_that_floods_it) {
    server = SERVE("--rate", "1");
    read_ports();
    const int line = dial(port);
    CHECK(say(line, HELLO, 0));
    for (int i = 0; i < 100000 && say(line, ARENA_STEER, 0);) i++;
    expect_line(server, "flood");
    close(line);
    CHECK_EQ(stop_server(SIGTERM), 0);
}

RUNTIME_TEST(server, drops_silent_connections) {
    server = SERVE("--timeout", "50");
    read_ports();
    const int lines[] = {dial(port), dial(port)};
    CHECK_EQ(write(lines[1], "\x10\0\0\0half", 8), 8);
    for (size_t i = 0; i < 2; i++) {
        expect_line(server, "silent");
        CHECK(!*read_to_end(lines[i]));
    }
    CHECK_EQ(stop_server(SIGTERM), 0);
}

RUNTIME_TEST(server, keeps_descriptors_for_its_checkpoints_from_a_crowd) {
    enum { LIMIT = 100 };
    struct rlimit old;
    getrlimit(RLIMIT_NOFILE, &old);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, old.rlim_max});
    server = SERVE("--checkpoints", rt_path(""), "--timeout", "100000");
    setrlimit(RLIMIT_NOFILE, &old);
    read_ports();
    int lines[LIMIT];
    for (int i = 0; i < LIMIT; i++) lines[i] = dial(port);
    read_to_end(lines[0]);
    CHECK_EQ(metric("\nweft_rooms "), 2);
    CHECK_EQ(stop_server(SIGTERM), 0);
    for (int i = 1; i < LIMIT; i++) close(lines[i]);
}

RUNTIME_TEST(server, connections_that_say_nothing_give_way_to_those_that_speak) {
    enum { LIMIT = 80, CROWD = 40 }; // The server then takes 16 clients, and 8 scrapers.
    struct rlimit old;
    getrlimit(RLIMIT_NOFILE, &old);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, old.rlim_max});
    server = SERVE("--timeout", "1000000");
    setrlimit(RLIMIT_NOFILE, &old);
    read_ports();
    const process early = start_client("0", "0");
    while (!metric("weft_room_inputs_total{room=\"room-0\"} "))
        check_client(start_client("1", "10"));

    int lines[CROWD];
    for (int i = 0; i < CROWD; i++) lines[i] = dial(i % 2 ? metrics_port : port);
    check_client(start_client("1", "10"));
    CHECK_EQ(metric("\nweft_rooms "), 2);
    CHECK(!*read_to_end(lines[0]) && !*read_to_end(lines[1]));
    const unsigned long long inputs = metric("weft_room_inputs_total{room=\"room-0\"} ");
    // The early client kept its place, so its inputs still come.
    while (metric("weft_room_inputs_total{room=\"room-0\"} ") < inputs + 10)
        check_client(start_client("1", "10"));
    CHECK_EQ(stop_server(SIGTERM), 0);
    check_client(early);
    for (int i = 2; i < CROWD; i++) close(lines[i]);
}

RUNTIME_TEST(server, refuses_a_damaged_checkpoint_and_leaves_it_alone) {
    const char *path = rt_path("room-1.weft");
    FILE *file = fopen(path, "w+");
    CHECK(fputs("not a world", file) >= 0 && fflush(file) == 0);
    CHECK_EQ(finish(SERVE("--checkpoints", rt.folder)), 1);
    char text[32] = "";
    CHECK((file = freopen(path, "r", file)) && fgets(text, sizeof text, file) && fclose(file) == 0);
    cr_assert_str_eq(text, "not a world");
}

RUNTIME_TEST(server, refuses_bad_flags_and_a_port_that_is_taken) {
    CHECK_EQ(finish(SERVE("--rooms", "0")), 2);
    CHECK_EQ(finish(SERVE("--host", "not an address")), 1);
    server = SERVE("--workers", "1");
    read_ports();
    const process second = SERVE("--port", port);
    expect_line(second, "address already in use");
    CHECK_EQ(finish(second), 1);
    CHECK_EQ(stop_server(SIGTERM), 0);
}

RUNTIME_TEST(server, the_rooms_benchmark_reports_on_a_small_load) {
    const process bench = LAUNCH("weft-bench", "rooms", "--rooms", "2", "--entities", "100",
                                 "--clients", "3", "--seconds", "1");
    expect_line(bench, "2 rooms of 100 entities at 30 Hz, 3 clients");
    expect_line(bench, "p99");
    expect_line(bench, "idle room");
    CHECK_EQ(finish(bench), 0);
}

RUNTIME_TEST(server, an_inspected_benchmark_ends_cleanly_while_it_is_paused) {
    require_inspector();
    setenv("WEFT_TOKEN", "sesame", true);
    server = LAUNCH("weft-bench", "run", "arena", "--entities", "200", "--inspect", "0");
    const char *line = expect_line(server, "inspector at");
    CHECK_EQ(sscanf(line, "inspector at http://127.0.0.1:%7[0-9]", metrics_port), 1);
    CHECK_CONTAINS(fetch("POST /api/pause HTTP/1.0\r\nHost: localhost\r\n"
                         "Authorization: Bearer sesame\r\n\r\n"),
                   "\"paused\":true");
    kill(server.pid, SIGINT);
    expect_line(server, "hash");
    CHECK_EQ(finish(server), 0);
}
