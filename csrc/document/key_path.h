/* Formats key paths as Lua expressions, such as `config.accelerators[1]` and `labels["a.b"]`. */
#ifndef ACCEL_DOCUMENT_KEY_PATH_H
#define ACCEL_DOCUMENT_KEY_PATH_H

#include "base/arena.h"

/* Returns the path of the member `key` or, if that is nullptr, of the item at the 1-based
 * `list_index`. A `parent_path` of nullptr represents the root. */
const char *key_path_format_child(Arena *arena, const char *parent_path, const char *key,
                                  size_t list_index);

/* Converts offsets in JSON text to key paths. It caches its position, so ascending offsets take one
 * pass in total. */
typedef struct KeyPathScanner KeyPathScanner;

/* `json` must be valid, have no whitespace between tokens, and nest at most MAX_NESTING_DEPTH
 * levels. */
KeyPathScanner *key_path_scanner_new(Arena *arena, const char *json);

/* Returns the path of the key or value at `offset`, or nullptr for the root. */
const char *key_path_scanner_format(Arena *arena, KeyPathScanner *scanner, size_t offset);

#endif
