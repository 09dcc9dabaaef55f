/* The text of a field's value in the reports of `diff`. */
#ifndef ACCEL_REPORT_DIFF_VALUES_H
#define ACCEL_REPORT_DIFF_VALUES_H

#include "document/node.h"

#define UNKNOWN_TEXT "unknown"

/* Returns `absent_text` if `value` is nullptr or null. If a collection shares many items with
 * `other_value`, which may be nullptr, they are only counted. */
const char *diff_format_value(Arena *arena, const Node *value, const Node *other_value,
                              const char *absent_text);

#endif
