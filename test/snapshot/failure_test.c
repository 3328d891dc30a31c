// Damaged bytes, exhausted memory, failing hooks and limits. Each refusal leaves the world alone.
#include <stdio.h>
#include <stdlib.h>

#include "test/snapshot/support.h"

/// A sender, a receiver that mirrors it, and what the sender has to say next.
static struct {
    sample_world sender, receiver;
    weft_replica *replica;
    weft_entity e[6];
    weft_snapshot *from, *to;
    weft_buffer messages[3];
} s;

enum { SNAPSHOT, DELTA, TRANSFER };

static void set_up(void) {
    open_sample_world(&s.sender, (sample_world_desc){0});
    open_sample_world(&s.receiver, (sample_world_desc){.reversed = true});
    sample_world_make_saved_state(&s.sender, s.e);
    s.from = take(s.sender.world);
    s.replica = weft_replica_create(s.receiver.world);
    weft_buffer full = delta_of(&(weft_delta_desc){.to = s.from});
    CHECK_OK(weft_replica_apply(s.replica, full.bytes, full.size));
    weft_buffer_free(&full);
    sample_world_populate(&s.sender, 2);
    weft_despawn(s.sender.world, s.e[3]);
    weft_remove(s.sender.world, s.e[1], s.sender.name);
    weft_enable(s.sender.world, s.e[2], s.sender.count);
    weft_tag_add(s.sender.world, s.e[0], weft_tag_named(s.sender.world, "new"));
    s.to = take(s.sender.world);
    s.messages[SNAPSHOT] = bytes_of(s.sender.world);
    s.messages[DELTA] = delta_of(&(weft_delta_desc){.from = s.from, .to = s.to});
    s.messages[TRANSFER] = export_of(s.sender.world, NULL);
}

static void tear_down(void) {
    for (int i = 0; i < 3; i++) weft_buffer_free(&s.messages[i]);
    weft_snapshot_release(s.from);
    weft_snapshot_release(s.to);
    weft_replica_destroy(s.replica);
    close_sample_world(&s.sender);
    close_sample_world(&s.receiver);
}

static weft_status receive(int kind, weft_buffer bytes) {
    if (kind == DELTA) return weft_replica_apply(s.replica, bytes.bytes, bytes.size);
    return (kind == SNAPSHOT ? load_bytes : import_bytes)(s.receiver.world, bytes);
}

static void check_rejected(int kind, weft_buffer bytes, weft_status status, const char *why) {
    CHECK_EQ(receive(kind, bytes), status);
    CHECK_REPORTED(status, why);
}

WORLD_TEST(damage, every_truncation_and_bit_flip_is_refused) {
    set_up();
    const uint64_t state = state_of(s.receiver.world);
    for (int kind = 0; kind < 3; kind++) {
        const weft_buffer whole = s.messages[kind];
        for (size_t size = 0; size < whole.size; size++) {
            check_rejected(kind, (weft_buffer){whole.bytes, size, 0}, WEFT_ERR_FORMAT, "truncated");
        }
        for (size_t bit = 0; bit < whole.size * 8; bit++) {
            whole.bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
            check_rejected(kind, whole, bit > 40 && bit < 48 ? WEFT_ERR_VERSION : WEFT_ERR_FORMAT,
                           "");
            whole.bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
        }
        check_rejected(kind, s.messages[(kind + 1) % 3], WEFT_ERR_FORMAT, ", not a ");
        check_rejected(kind, (weft_buffer){(unsigned char *)"GIF89a", 6, 0}, WEFT_ERR_FORMAT,
                       "Weft");
        whole.bytes[5] = WEFT_FORMAT_VERSION + 1;
        sample_world_reseal(whole.bytes, whole.size);
        check_rejected(kind, whole, WEFT_ERR_VERSION, "upgrade");
    }
    CHECK(state_of(s.receiver.world) == state);
    tear_down();
}

/// Returns whether the bytes were accepted, in which case everything has been set up anew.
static bool try_resealed(int kind, size_t size, size_t at, unsigned flip) {
    unsigned char *const bytes = memcpy(malloc(size), s.messages[kind].bytes, size);
    bytes[at] ^= (unsigned char)flip;
    sample_world_reseal(bytes, size);
    const uint64_t hash = weft_world_hash(s.receiver.world);
    const bool accepted = receive(kind, (weft_buffer){bytes, size, 0}) == WEFT_OK;
    free(bytes);
    CHECK(accepted || (fx.log.count && weft_world_hash(s.receiver.world) == hash));
    recorder_clear(&fx.log);
    if (!accepted) return false;
    tick_sample_world(&s.receiver, 1);
    CHECK(state_of(s.receiver.world));
    tear_down();
    set_up();
    return true;
}

WORLD_TEST(damage, behind_a_good_checksum_it_is_refused_or_leaves_a_sound_world) {
    set_up();
    for (int kind = 0; kind < 3; kind++) {
        const size_t size = s.messages[kind].size;
        for (size_t at = 6; at < size - 8; at++) {
            CHECK(!try_resealed(kind, at + 8, 0, 0));
            if (at % 3 == 0) try_resealed(kind, size, at, 1U << at % 8);
        }
    }
    tear_down();
}

WORLD_TEST(damage, a_size_is_checked_before_it_is_allocated) {
    populate(1, ALPHA_ONLY);
    weft_buffer bytes = bytes_of(fx.world);
    enum { SLOTS_AT = 31 };
    CHECK_EQ(bytes.bytes[SLOTS_AT], 1);
    memcpy(bytes.bytes + SLOTS_AT, (unsigned char[]){0xff, 0xff, 0xff, 0xff, 3, 1}, 6);
    sample_world_reseal(bytes.bytes, bytes.size);
    test_allocator_refuse(&fx.memory, 100, SIZE_MAX);
    CHECK_REFUSED(load_bytes(fx.world, bytes), WEFT_ERR_FORMAT, "greater than what follows");
    test_allocator_refuse(&fx.memory, 0, 0);
    weft_buffer_free(&bytes);
}

static weft_status commit_something(void) {
    sample_world *const sw = &s.receiver;
    weft_snapshot *const snapshot = weft_snapshot_take(sw->world);
    weft_transaction *const t = snapshot ? weft_transaction_create(snapshot) : NULL;
    weft_snapshot_release(snapshot);
    if (!t) return fx.log.statuses[0];
    const weft_entity named = weft_replica_local(s.replica, s.e[1]);
    weft_transaction_expect(t, named, sw->name);
    weft_transaction_despawn(t, named);
    weft_transaction_tag_add(t, weft_replica_local(s.replica, s.e[0]), sw->tags[1]);
    WEFT_TRANSACTION_SPAWN(t, weft_zeroed(sw->name), weft_zeroed(sw->mark));
    const weft_status status = weft_transaction_commit(t, sw->world);
    weft_transaction_destroy(t);
    return status;
}

/// For the receiver's going to a state of the sender's.
static weft_status expect_empty_replica(weft_status status) {
    if (!status) CHECK_REPORTED(WEFT_ERR_CONFLICT, "replicas are now empty");
    return status;
}

static weft_status attempt(int operation) {
    if (operation == SNAPSHOT) return expect_empty_replica(receive(SNAPSHOT, s.messages[SNAPSHOT]));
    if (operation < 3) return receive(operation, s.messages[operation]);
    if (operation == 3) return expect_empty_replica(weft_world_restore(s.receiver.world, s.to));
    if (operation == 4) return weft_world_restore(s.sender.world, s.from);
    if (operation == 5) return commit_something();
    weft_buffer bytes = {0};
    const weft_sink sink = weft_buffer_sink(&bytes);
    const weft_delta_desc delta = {.from = s.from, .to = s.to, .sees = &(weft_entity_set){s.e, 6}};
    weft_status status = weft_world_save(s.receiver.world, sink);
    if (!status) status = weft_delta_write(&delta, sink);
    if (!status) status = weft_snapshot_export(s.to, NULL, sink);
    weft_buffer_free(&bytes);
    return status;
}

enum { OPERATIONS = 7 };

static uint64_t both_states(void) {
    return state_of(s.sender.world) * 3 + state_of(s.receiver.world) +
           weft_replica_hash(s.replica, NULL);
}

/// Fails each operation at its every allocation, or at its every call of a Name's hooks.
static void fail_every(weft_status failure) {
    for (int operation = 0; operation < OPERATIONS; operation++) {
        set_up();
        const uint64_t before = both_states();
        CHECK_OK(attempt(operation));
        const uint64_t after = both_states();
        tear_down();
        size_t nth = 0;
        for (weft_status status = failure; status; nth++) {
            set_up();
            if (failure == WEFT_ERR_NO_MEMORY) test_allocator_refuse(&fx.memory, nth, 1);
            if (failure == WEFT_ERR_FAILED) sample_world_hook_fails = (long)nth + 1;
            status = attempt(operation);
            test_allocator_refuse(&fx.memory, 0, 0);
            sample_world_hook_fails = 0;
            if (status) {
                CHECK_EQ(status, failure);
                CHECK_REPORTED(failure, failure == WEFT_ERR_FAILED ? "hook" : "memory");
                CHECK(both_states() == before);
                CHECK_OK(attempt(operation));
            }
            CHECK(both_states() == after);
            tear_down();
        }
        CHECK(nth > 1);
    }
}

WORLD_TEST(failure, any_allocation_may_fail) {
    fail_every(WEFT_ERR_NO_MEMORY);
}

WORLD_TEST(failure, any_copy_save_or_load_may_fail) {
    fail_every(WEFT_ERR_FAILED);
}

WORLD_TEST(limits, entities_at_the_limit_and_one_past_it) {
    for (int past = 0; past < 2; past++) {
        sample_world sw, small;
        open_sample_world(&sw, (sample_world_desc){0});
        sample_world_populate(&sw, 8 + past);
        weft_snapshot *const snapshot = take(sw.world);
        weft_buffer messages[] = {bytes_of(sw.world), export_of(sw.world, NULL)};
        for (int way = 0; way < 3; way++) {
            open_sample_world(&small, (sample_world_desc){.world.max_entities = 8});
            CHECK_EQ(way == 2 ? weft_world_restore(small.world, snapshot)
                              : (way ? import_bytes : load_bytes)(small.world, messages[way]),
                     past ? WEFT_ERR_LIMIT : WEFT_OK);
            if (past) CHECK_REPORTED(WEFT_ERR_LIMIT, "max_entities");
            CHECK_EQ(weft_world_count(small.world), past ? 0 : 8);
            close_sample_world(&small);
        }
        weft_buffer_free(&messages[0]);
        weft_buffer_free(&messages[1]);
        weft_snapshot_release(snapshot);
        close_sample_world(&sw);
    }
}

WORLD_TEST(limits, the_widest_entity_and_the_largest_type_survive_and_no_more) {
    static weft_value values[WEFT_MAX_ENTITY_COMPONENTS];
    static char names[WEFT_MAX_FIELDS][WEFT_MAX_NAME + 1];
    weft_component_desc huge = {
        .name = names[0], .size = WEFT_MAX_VALUE_SIZE, .alignment = WEFT_MAX_ALIGNMENT};
    for (uint32_t i = 0; i < WEFT_MAX_FIELDS; i++) {
        memset(names[i], (int)('0' + i), WEFT_MAX_NAME);
        huge.fields[i] = (weft_field){names[i], WEFT_U8, i * 16384, 16384};
    }
    values[0] = weft_zeroed(weft_component_register(fx.world, &huge));
    for (int i = 1; i < WEFT_MAX_ENTITY_COMPONENTS; i++) {
        char name[16];
        snprintf(name, sizeof name, "c%d", i);
        values[i] = weft_zeroed(weft_component_register_plain(fx.world, name, 1, 0));
    }
    for (int past = 1; past >= 0; past--) {
        weft_snapshot *const snapshot = take(fx.world);
        weft_transaction *const t = weft_transaction_create(snapshot);
        const weft_entity pending = weft_transaction_spawn(t, values, WEFT_MAX_ENTITY_COMPONENTS);
        if (past) {
            weft_transaction_set(t, pending, weft_zeroed(fx.red));
            CHECK_REFUSED(weft_transaction_commit(t, fx.world), WEFT_ERR_LIMIT, "1024");
        } else {
            CHECK_OK(weft_transaction_commit(t, fx.world));
        }
        fx.e[0] = weft_transaction_resolve(t, pending);
        weft_transaction_destroy(t);
        weft_snapshot_release(snapshot);
    }
    ((char *)weft_edit(fx.world, fx.e[0], values[0].component, huge.size))[huge.size - 1] = 9;
    weft_buffer bytes = bytes_of(fx.world);
    weft_snapshot *loaded;
    CHECK_OK(weft_snapshot_load(
        fx.world, &(weft_load_desc){.bytes = bytes.bytes, .size = bytes.size}, &loaded));
    const char *const value = weft_snapshot_get(loaded, fx.e[0], values[0].component, huge.size);
    CHECK((uintptr_t)value % WEFT_MAX_ALIGNMENT == 0 && value[huge.size - 1] == 9);
    weft_snapshot_release(loaded);

    enum { FIRST_NAME_AT = 36 };
    CHECK_EQ(bytes.bytes[FIRST_NAME_AT + WEFT_MAX_NAME], 0);
    bytes.bytes[FIRST_NAME_AT + WEFT_MAX_NAME] = '0';
    sample_world_reseal(bytes.bytes, bytes.size);
    CHECK_REFUSED(load_bytes(fx.world, bytes), WEFT_ERR_FORMAT, "name");
    weft_buffer_free(&bytes);
}
