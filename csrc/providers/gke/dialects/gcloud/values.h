/* Parses a flag's text into the node type of its mapping, following `gcloud topic escaping`. */
#ifndef ACCEL_PROVIDERS_GKE_DIALECTS_GCLOUD_VALUES_H
#define ACCEL_PROVIDERS_GKE_DIALECTS_GCLOUD_VALUES_H

#include "base/hash_map.h"
#include "eval/shell/script.h"
#include "mapping/reader.h"

/* Returns `text` as a string or unknown node, with its shell expression if the context retains
 * memory. */
Node *gcloud_parse_string(PoolReader *reader, ShellText text);

/* Appends another occurrence of an unmapped flag to `previous`, which becomes a list with one list
 * of items per occurrence. */
void gcloud_append_repeated_flag(Arena *arena, Node *previous, const Node *value);

/* Parses `text` as the value of `mapping`. On an error, adds a finding, marks the fields of
 * `mapping` invalid and returns nullptr. */
Node *gcloud_parse_value(PoolReader *reader, const FieldMapping *mapping, ShellText text);

/* Adds a flag or dictionary item to `items`; a repeated key replaces the earlier value.
 * `items_by_key` indexes the items added so far. */
void gcloud_set_keyed_item(Arena *arena, HashMap *items_by_key, Node *items, const char *key,
                           Node *value);

#endif
