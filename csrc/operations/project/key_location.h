/* Locates the parts of a project file's result in its text, since Lua records no line for a table's
 * members. Each function searches from `start` and then from the beginning of the file, and returns
 * `start` if the part is computed or comes from another file. */
#ifndef ACCEL_OPERATIONS_PROJECT_KEY_LOCATION_H
#define ACCEL_OPERATIONS_PROJECT_KEY_LOCATION_H

#include "document/source.h"

SourceLocation key_location_find_key(SourceLocation start, const char *key);
SourceLocation key_location_find_string(SourceLocation start, const char *string);

#endif
