// The `weft` command, as a shell runs it.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "test/json/game.h"
#include "test/perf/shell.h"

#define STORED(path) "'" WEFT_SOURCE_DIR "/test/" path "'"

TestSuite(command, .init = enter_temporary_folder, .fini = remove_temporary_folder);

/// Returns what it printed. Trouble is one line on the standard error, and nothing else is there.
static const char *weft(int status, const char *arguments) {
    char command[4096];
    snprintf(command, sizeof command, "'%s/weft' >out 2>err %s", WEFT_BIN_DIR, arguments);
    const int result = system(command);
    const char *const errors = file_text("err");
    cr_assert(WIFEXITED(result) && WEXITSTATUS(result) == status, "weft %s: %d, %s", arguments,
              WEXITSTATUS(result), errors);
    cr_assert(status == 2 ? strchr(errors, '\n') == errors + strlen(errors) - 1 : !*errors,
              "weft %s: %s", arguments, errors);
    return status == 2 ? errors : file_text("out");
}

static void expect(int status, const char *arguments, const char *part) {
    const char *const text = weft(status, arguments);
    EXPECT_TEXT(text, part);
}

static size_t count_entities(const char *arguments) {
    size_t count = 0;
    for (const char *at = weft(0, arguments); (at = strstr(at, "{\"id\"")); at++) count++;
    return count;
}

/// Saves the fleet as a.weft, and with two changes as b.weft.
static void save_fleets(void) {
    const game types = game_register(weft_world_create(NULL));
    weft_world *const world = types.world;
    cr_assert(!weft_json_load_file(world, WEFT_SOURCE_DIR "/test/fuzz/corpus/scene/fleet.json"));
    cr_assert(!weft_world_save_file(world, "a.weft"));
    WEFT_EDIT(world, weft_lookup(world, 0, "flagship"), Position, types.position)->x = 4;
    weft_tag_add(world, weft_lookup(world, 0, "raider"), weft_tag_named(world, "a\n\x1b[2J"));
    cr_assert(!weft_world_save_file(world, "b.weft"));
    weft_world_destroy(world);
}

Test(command, opens_the_files_of_the_first_release) {
    expect(
        0, "show " STORED("snapshot/format1.weft"),
        "{\"id\": \"0x100000001\", \"components\": {\"Body\": {\"kind\": 11, \"position\": "
        "[11, 11], \"buddy\": null}, \"Count\": \"0b00000000000000\", \"Name\": \"6f74746572\"}}");
    parsed("json", "out");
    expect(0, "info - <" STORED("snapshot/format1.weft"), "a Weft save, format 1, 737 bytes");
    expect(0, "info " STORED("snapshot/format1.weft"),
           "Body: kind u8, position f32[2], buddy entity");
    expect(0, "info " STORED("pinned/format1.weftlog"), "40, from tick 2; 40 with a hash");
    expect(0, "info " STORED("fuzz/corpus/delta/step"), "19 enter, 2 change, 1 leave");
    expect(0, "info " STORED("fuzz/corpus/transfer/sample"),
           "20   6.8%           1  relation Follows");
}

Test(command, show_chooses_entities_and_components) {
    save_fleets();
    cr_assert_eq(count_entities("show a.weft"), 14);
    cr_assert_eq(count_entities("show a.weft --with Hostile -w Aim,armed"), 7);
    cr_assert_eq(count_entities("show --limit=2 - <a.weft"), 2);
    cr_assert_eq(count_entities("show a.weft -c 'Sign, Position'"), 4);
    cr_assert_eq(count_entities("show a.weft -e 0x100000000,4294967297 -e /raider/left"), 3);
    expect(0, "show a.weft --entity flagship --component Health",
           "\"name\": \"flagship\", \"components\": {\"Health\": {\"hp\": 0, \"most\": 300}}}");
    expect(0, "show a.weft -e raider", "{\"kind\": \"gold\", \"count\": 3,");
    expect(0, "info a.weft", "Cargo: a buffer of kind u8 (ore|fuel|gold), count u16, maker entity");
    expect(2, "show a.weft -e left", "no entity with the path left");
    expect(2, "show a.weft -e 0x300000000", "no entity with the id");
    expect(2, "show a.weft -c Speed", "no component \"Speed\"");
}

Test(command, diff_exits_as_diff_does) {
    save_fleets();
    cr_assert_str_empty(weft(0, "diff a.weft - <a.weft"));
    cr_assert_str_eq(weft(1, "diff a.weft b.weft"),
                     "0x100000006 Position.x: 1.5 -> 4\n"
                     "0x10000000b tag a\\n\\u001B[2J: false -> true\n");
    cr_assert_str_eq(weft(1, "diff -n 1 a.weft b.weft"),
                     "0x100000006 Position.x: 1.5 -> 4\nand more\n");
    cr_assert_str_eq(weft(1, "diff a.weft b.weft -q"), "a.weft and b.weft differ\n");
    expect(0, "info b.weft", "tag       a??[2J\n");
    expect(2, "diff a.weft none", "cannot open none: No such file");
    expect(2, "diff - - <a.weft", "only one");
    expect(2, "diff a.weft b.weft >/dev/full", "cannot write");
}

Test(command, diff_compares_arenas) {
    bench(0, "run arena --entities 2000 --ticks 3 --linear --save a.weft");
    bench(0, "run arena --entities 2000 --ticks 3 --workers 3 --save b.weft");
    cr_assert_str_empty(weft(0, "diff a.weft b.weft"));
    bench(0, "run arena --entities 2000 --ticks 4 --linear --save b.weft");
    expect(1, "diff a.weft b.weft", " Position.x: ");
}

Test(command, a_damaged_or_foreign_file_gets_one_line) {
    save_fleets();
    cr_assert(
        !system("head -c 200 a.weft >cut; : >empty; printf 'WEFTS\\11........' >new; "
                "head -c 9000 " STORED("pinned/format1.weftlog") " >short.log; "
                                                                 "{ head -c 5000 short.log; tail "
                                                                 "-c 3000 short.log; } >bad.log"));
    expect(2, "show cut", "cut is truncated or corrupted");
    expect(2, "info empty", "empty is empty");
    expect(2, "info new", "upgrade");
    expect(2, "info /dev/zero", "is not a Weft save, delta, transfer or log");
    expect(2, "info .", "Is a directory");
    expect(2, "info bad.log", "bad.log: the log is damaged");
    expect(0, "info short.log", "cut short");
    expect(2, "show short.log", "is a log, not a save");
    expect(2, "diff a.weft " STORED("fuzz/corpus/delta/full"), "is a delta, not a save");
    expect(2, "info " STORED("cluster/format1/weft-manifest"), "is a cluster's manifest");
    expect(2, "show a.weft >/dev/full", "cannot write");
}

Test(command, explains_itself) {
    expect(0, "--help", "  diff  A B ");
    expect(0, "--version", "weft 0.");
    expect(0, "show --help", "-e, --entity ID");
    expect(2, "", "name a command");
    expect(2, "shw", "no command \"shw\"");
    expect(2, "show", "takes FILE");
    expect(2, "info a b", "takes FILE");
    expect(2, "show a --colour", "does not take --colour");
    expect(2, "diff a b -x", "does not take -x");
    expect(2, "show a --entity", "--entity needs a value");
    expect(2, "diff a b --limit 1k", "whole number");
}
