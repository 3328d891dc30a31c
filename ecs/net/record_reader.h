// Reading records into ghosts. Each is read twice: first only to check it, and then for good.
#ifndef WEFT_ECS_NET_RECORD_READER_H
#define WEFT_ECS_NET_RECORD_READER_H

#include "ecs/net/client_state.h"

// These return false if there is no memory. A ghost is then left between two of its states, from
// which the next record still leads to the right one.

/// A packet's records, with the mark that ends them.
bool weft__records_get(weft_client *client, struct bit_reader *reader, bool for_good);

/// A message of the channel for large values.
bool weft__large_values_get(weft_client *client, struct bit_reader *reader, bool for_good);

#endif
