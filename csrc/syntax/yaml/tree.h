/* Builds nodes from events, resolving types, tags, aliases and merge keys, with size limits. */
#ifndef ACCEL_SYNTAX_YAML_TREE_H
#define ACCEL_SYNTAX_YAML_TREE_H

#include "base/hash_map.h"
#include "syntax/yaml/events.h"

typedef struct YamlTreeBuilder YamlTreeBuilder;
struct YamlTreeBuilder {
  YamlEventReader *events;
  Arena *anchor_arena; /* Owns the anchored nodes, and outlives every alias to them. */
  HashMap anchors;
  const YamlTreeBuilder *document_builder; /* For a streamed list, the builder of the enclosing
                                              document; otherwise nullptr. */
  size_t value_count;                      /* Values built so far, with aliases expanded. */
  size_t aliased_value_count;              /* The part of `value_count` that aliases added. */
  int max_depth_reached;
  int open_anchor_count; /* The number of anchored nodes that are being built. */
};

/* Builds the node that starts at the current event, and stops at the node's last event. Returns
 * nullptr on an error. */
Node *yaml_tree_build_node(YamlTreeBuilder *builder, Arena *arena, int depth);

#endif
