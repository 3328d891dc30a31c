// A server and some clients on simulated links, with one type of each kind that can replicate. It
// uses nothing of Criterion's, so that the fuzzers can share it.
#ifndef WEFT_TEST_NET_RIG_H
#define WEFT_TEST_NET_RIG_H

#include "perf/scenes/lossy_link.h"
#include "test/support/alloc.h"
#include "test/support/fixture_recorder.h"
#include <weft/weft.h>

enum { RIG_CLIENTS = 4, RIG_SIDE = 100, RIG_LISTED = 6, RIG_ENTITIES = 4096 };

typedef struct Spot {
    float x, y;
} Spot;

typedef struct Mixed {
    int8_t tiny;
    bool flag;
    uint16_t level; ///< From 10 to 20.
    int32_t count;
    uint64_t wide;
    float exact[2];
    double rounded; ///< To a quarter, with no range.
    weft_entity target;
    char label[8];
} Mixed;

typedef struct Link {
    weft_entity to;
    float weight; ///< To a tenth, from 0 to 10.
} Link;

typedef WEFT_BUFFER(Link, 2) Links;

typedef struct Slab {
    uint32_t head;
    uint8_t bytes[2500];
} Slab;

typedef struct Notice {
    uint32_t client, serial;
    weft_entity subject;
} Notice;

/// The replicated components come first, and the owner's alone last among them.
enum {
    SPOT,
    MIXED,
    MARKER,
    PLAIN,
    RESIDENT,
    LINKS,
    TEXT,
    SLAB,
    SECRET,
    STASH,
    OWNER,
    LOCAL,
    COMPONENTS
};
enum { TO_CLIENT, TO_VIEWERS, TO_ALL, ROUTES };

typedef struct rig_side {
    weft_world *world;
    weft_component c[COMPONENTS]; ///< PLAIN has 12 bytes, TEXT a `char *`, and the rest a uint32_t.
    weft_tag red, mine;
    weft_relation relations[2];        ///< One with a Link for a payload, and the parents.
    weft_resource resources[2];        ///< A Mixed, and Links.
    weft_queue events[ROUTES], inputs; ///< Of Notice.
    weft_space space;
    weft_net_desc net;
} rig_side;

typedef struct rig_client {
    rig_side side;
    uint32_t number;
    weft_client *client;
    weft_sched *sched; ///< If a test sets it, the client predicts with it.
    lossy_link down, up;
    weft_interest interest;
    weft_entity listed[RIG_LISTED];
    weft_packet sent; ///< The server's last.
} rig_client;

typedef struct rig_desc {
    uint64_t seed;
    uint32_t workers, clients, packet_size; ///< No workers is no executor; no clients is one.
    bool wraps;
    lossy_link link;
    void (*adjust)(rig_side *side); ///< May change `net`, after the types are registered.
} rig_desc;

typedef struct rig {
    rig_desc desc;
    rig_side server;
    weft_pool *pool;
    weft_sender *sender;
    weft_sched *sched; ///< If a test sets it, it ticks with the inputs.
    rig_client clients[RIG_CLIENTS];
    uint64_t now, tick, dice;
    uint64_t digest;    ///< Of every packet that the server has made.
    weft_events inputs; ///< Of the last step.
    uint32_t failures;  ///< Of the calls in steps.
    recorder log;
    test_allocator memory; ///< Of every world.
} rig;

/// The calls that this makes cannot fail, and it aborts if one does.
void rig_open(rig *r, const rig_desc *desc);

/// Returns whether all memory came back.
bool rig_close(rig *r);

/// Gives the client a new session, and a new weft_client in the same world.
void rig_connect(rig *r, rig_client *one);
void rig_set_interest(rig *r, rig_client *one, weft_interest interest);

/// The server's half of a tick, the clients' half, and both so many times.
void rig_serve(rig *r);
void rig_update(rig *r, rig_client *one);
void rig_step(rig *r, uint32_t times);

/// Lists the server's entities, and returns how many.
size_t rig_entities(const rig *r, weft_entity entities[RIG_ENTITIES]);

/// Makes one random change to the server's world (rig_changes.c).
void rig_change(rig *r);

/// Takes the next packet from bytes in which each has two for its size, the lower first. It gets
/// the checksum of the first client's session, and lasts until the next call (rig_packets.c).
bool rig_next_packet(const rig *r, const uint8_t **bytes, size_t *size, weft_packet *packet);

// In rig_compare.c. These use nothing of the sender's.

bool rig_sees(const rig *r, const rig_client *one, weft_entity entity);

/// Whether the server's struct, with its ids, is the client's to the declared precision.
bool rig_same_struct(const rig_client *one, const weft_component_desc *type, const void *theirs,
                     const void *ours, bool exact);

/// What the client has wrong, or NULL. The text lasts until the next call.
const char *rig_difference(const rig *r, const rig_client *one);

/// Steps until no client has anything wrong, and returns NULL; or after `most` steps, what one has.
const char *rig_settle(rig *r, uint32_t most);

#endif
