/* Reads and writes the entry maps of fields.h: tags, custom amounts and custom attributes. */
#ifndef ACCEL_PROVIDERS_DEADLINE_DIALECTS_ENTRIES_H
#define ACCEL_PROVIDERS_DEADLINE_DIALECTS_ENTRIES_H

#include "mapping/reader.h"
#include "mapping/writer.h"

/* A list of maps. */
extern const Codec deadline_entry_list_codec;
/* A map of strings in the API, and a list of maps in CloudFormation and Terraform. */
extern const Codec deadline_tags_codec;

/* Adds an entry to `entries`, a value of `field_id`, with the key of `member` as its name. */
Node *deadline_add_named_entry(Arena *arena, Node *entries, FieldId field_id, const Node *member);
/* Converts `value` to the type of the entry member `key`, and adds it to `entry` unless it is
 * absent or invalid. */
void deadline_read_entry_member(PoolReader *reader, Node *entry, const char *key,
                                const Node *value);
/* Reads the tags from a map of strings. */
void deadline_read_tag_map(PoolReader *reader, const FieldMapping *mapping, const Node *value);

/* Returns the entries of `field_id`, which is set, with their expressions resolved. Omits those
 * with an unknown value that the output cannot keep; the left-behind note lists them. */
Node *deadline_build_entries(PoolWriter *writer, FieldId field_id);

#endif
