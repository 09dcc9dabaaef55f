/* Reports the unknown, missing and duplicate keys of a map that is being read. */
#ifndef ACCEL_MAPPING_KEYS_H
#define ACCEL_MAPPING_KEYS_H

#include "mapping/reader.h"

typedef struct {
  bool is_present;         /* The map has the key, possibly with a null value. */
  bool has_value_or_error; /* If set, the key is not reported as missing. */
} KeyState;

typedef struct {
  const Node *map;
  const FieldMapping *mappings;
  KeyState *states; /* One for each of `mappings`. */
  bool rejects_unknown_keys;
} MapKeys;

/* Reports each key without a mapping if `rejects_unknown_keys` is set, and otherwise those that
 * resemble an absent key with MAPPING_REQUIRED or MAPPING_CHECK_TYPOS. */
void keys_report_unknown(PoolReader *reader, const MapKeys *keys);
/* Reports each required key that has neither a value nor a reported error. */
void keys_report_missing(PoolReader *reader, const MapKeys *keys);
void keys_report_duplicate(PoolReader *reader, const FieldMapping *mapping, const Node *member);

#endif
