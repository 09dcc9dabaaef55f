/* The node counts of a `gke.pool`. In GKE a fixed size is per zone, and only autoscaling has
 * totals. */
#ifndef ACCEL_PROVIDERS_GKE_DIALECTS_LUA_NODES_H
#define ACCEL_PROVIDERS_GKE_DIALECTS_LUA_NODES_H

#include "mapping/reader.h"

extern const Codec lua_total_nodes_codec, lua_nodes_per_zone_codec, lua_initial_nodes_codec;

#define LUA_NODE_COUNT_MAPPINGS                                                                    \
  VALUE("nodes", TOTAL_NODES_MIN, .codec = &lua_total_nodes_codec),                                \
      VALUE("nodes_per_zone", ZONE_NODES_MIN, .codec = &lua_nodes_per_zone_codec),                 \
      VALUE("initial_nodes", INITIAL_NODES, .codec = &lua_initial_nodes_codec)

/* Converts the range that was read to a fixed size or to autoscaling. Call it after the zones are
 * read. */
void gke_lua_resolve_node_counts(PoolReader *reader);

#endif
