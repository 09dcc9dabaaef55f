/* Writes a change as an item of the result's "changes". */
#ifndef ACCEL_OPERATIONS_DIFF_RESULT_H
#define ACCEL_OPERATIONS_DIFF_RESULT_H

#include "document/line_finder.h"
#include "rules/diff/change.h"

typedef struct {
  Arena *arena; /* The result's. */
  Node *changes;
  LineFinder line_finder;
  const Source *last_source;
  const char *last_file_name; /* The name of `last_source`, in `arena`. */
} ChangeWriter;

/* Appends `change` without its unknown and sensitive values, and returns the new item. */
Node *result_add_change(ChangeWriter *writer, const PoolChange *change);

#endif
