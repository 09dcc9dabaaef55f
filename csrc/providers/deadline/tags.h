/* The limits on a fleet's tags, which the rules and the writers share. */
#ifndef ACCEL_PROVIDERS_DEADLINE_TAGS_H
#define ACCEL_PROVIDERS_DEADLINE_TAGS_H

#include "document/node.h"
#include "providers/deadline/catalog.h"

/* Returns whether the tags were read from a list, which is their form in the schema of
 * CloudFormation and the awscc provider. `origin` is that of FIELD_TAGS. */
static inline bool deadline_tags_use_resource_schema(const Node *origin) {
  return node_is(origin, NODE_LIST);
}

/* Returns a message if the key or the value of `tag`, an entry of FIELD_TAGS, has a length outside
 * `limits`, and then sets `*invalid_member`. Otherwise returns nullptr. */
const char *deadline_find_tag_length_error(Arena *arena, const DeadlineTagLimits *limits,
                                           const Node *tag, const Node **invalid_member);

#endif
