/* The inputs that name a GPU and gave no pool, so that a result never omits one silently. */
#ifndef ACCEL_MAPPING_SKIPPED_H
#define ACCEL_MAPPING_SKIPPED_H

#include "base/hash_map.h"
#include "base/strings.h"
#include "document/source.h"

typedef struct {
  const char *file;
  uint32_t line;
  const char *reason; /* Starts in lower case, has no full stop, and quotes nothing of the file. */
  bool covers_whole_file; /* The entry is dropped if the file is used or has another entry. */
} SkippedInput;

typedef struct {
  Arena *arena;
  /* The remaining members are zero-initialized. */
  ARRAY(SkippedInput) entries;
  StringList used_files;
  HashMap used_file_set;
} SkippedInputs;

/* Records that the part of an input at `location` was not checked, even if other parts of the file
 * give pools. */
PRINTF_LIKE(3, 4)
void skipped_inputs_add(SkippedInputs *skipped, SourceLocation location, const char *format, ...);
/* Like skipped_inputs_add. A caller with many entries in one source passes the same `locator`, so
 * that the lines are counted once. */
void skipped_inputs_add_with_locator(SkippedInputs *skipped, Locator *locator,
                                     SourceLocation location, const char *reason);
/* Like skipped_inputs_add, for an entry that covers the whole file. Copies `reason`. */
void skipped_inputs_add_unless_used(SkippedInputs *skipped, SourceLocation location,
                                    const char *reason);
/* Records that `file` gave a pool, a pool's GPU or machine, or a finding that is not a note. */
void skipped_inputs_mark_used(SkippedInputs *skipped, const char *file);

/* Returns whether skipped_inputs_mark_used was called for the normalized path `file`. */
bool skipped_inputs_is_used(const SkippedInputs *skipped, const char *file);

/* Sorts the entries by location, and drops the duplicates and those that cover a used file. */
void skipped_inputs_finish(SkippedInputs *skipped);

#endif
