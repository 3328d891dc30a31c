// The game's types in the fixture's world, and shorthands for JSON. In the texts that tests give
// and expect, ' stands for ".
#ifndef WEFT_TEST_JSON_SUPPORT_H
#define WEFT_TEST_JSON_SUPPORT_H

#include "test/json/game.h"
#include "test/support/fixture.h"

extern game gx;

/// A test with the fixture open, in linear mode, and `gx` registered in it.
#define GAME_TEST(suite, name)                                                                     \
    FIXTURE_TEST_(suite, name, fixture_open(NULL); gx = game_register(fx.world); name();           \
                  fixture_close(); CHECK_EQ(game_secrets, 0))

/// The text lasts until the next call.
const char *with_quotes(const char *text);

/// Loads the text under the name "level.json".
weft_status load_with(weft_json_load_desc desc, const char *text);
#define LOAD(text) load_with((weft_json_load_desc){0}, text)

/// The text is refused with a message that has these parts, and the world is as it was.
#define CHECK_MISTAKE(text, status, parts) CHECK_REFUSED(LOAD(text), status, with_quotes(parts))

/// What weft_json_write() gives, which Jansson has accepted. It lasts until the next call.
const char *written(weft_json_write_desc desc);
#define WRITTEN(...)                                                                               \
    written((weft_json_write_desc){.from = weft_world_contents(fx.world), __VA_ARGS__})

/// The text has each of the parts, which are written "a|b".
void check_parts(int line, const char *text, const char *parts);
#define CHECK_TEXT(text, parts) check_parts(__LINE__, text, parts)

/// Fails the test if there is none.
weft_entity named(const char *path);
#define AT(path, Type, component) (*WEFT_GET_RAW(fx.world, named(path), Type, gx.component))

/// Another world with the fixture's types and the game's.
game open_twin(void);

/// Loads the text into a twin, and returns that one's hash.
uint64_t hash_of_scene(const char *text, size_t size);

#endif
