/* The edits that one pass of `check --fix` considers. Offsets refer to the text at the start of the
 * pass. No edit adds or removes a line. */
#ifndef ACCEL_OPERATIONS_FIX_EDITS_H
#define ACCEL_OPERATIONS_FIX_EDITS_H

#include "operations/fix/files.h"

/* An offset or, if `line` is not 0, only a line. `file` is nullptr for no location. */
typedef struct {
  FixFile *file;
  uint32_t offset;
  uint32_t line;
} Position;

/* The fix of one finding. */
typedef struct {
  FixFile *file; /* nullptr if there is no fix. */
  const char *file_name;
  const char *rule_id;
  const char *message;
  const char *before, *after;
  uint32_t offset;
  uint32_t line, column;
  uint32_t call_line; /* The line of a finding in Lua, which may not be that of its literal. */
  bool is_safe;
  bool is_inline; /* It replaces a value that is written in its field, and is not in Lua. */
} ProposedFix;

/* The merged fixes of one range. */
struct Edit {
  ProposedFix fix; /* The first, whose `line` and `column` edit_set_prepare sets. */
  ARRAY(uint32_t) call_lines;
  StringList rule_ids;     /* Of all its findings. */
  const char *skip_reason; /* Set once it is rejected. */
  uint32_t length;
  uint32_t applied_offset; /* Its start in the edited text. */
  bool has_safe_fix, has_unsafe_fix;
  bool has_indirect_fix; /* One of its fixes is not inline. */
  bool is_follow_up;     /* Its finding is an error that another edit revealed. */
  bool is_withdrawn;     /* A follow-up that waits for its finding to appear again. */
  bool has_owner;        /* A pool, a job or a set of limits has its finding. */
};

typedef struct {
  Arena *arena;
  Arena *text_arena; /* Owns the texts that edit_set_apply creates. */
  FixFiles *files;
  EditList edits;
  HashMap edits_by_range;
  HashMap pool_names; /* Of the findings that the user's own check reported with a fix. */
} EditSet;

/* Converts a location in the text with the applied edits. One inside an edit gives its start. */
Position edit_set_get_position(const EditSet *set, SourceLocation location);
/* Returns the applied edit that contains `position` or, for a line, those of its findings. */
EditList position_find_edits(Position position);
uint64_t position_add_to_hash(uint64_t hash, Position position);

/* Returns the fix of `finding`, allocated in `arena`. */
ProposedFix edit_set_get_fix(const EditSet *set, Arena *arena, const Finding *finding);
/* Merges `fix` into the edit of its range, and returns that. If there is none, it adds one if
 * `should_add` is set, and otherwise returns nullptr. */
Edit *edit_set_merge_fix(EditSet *set, const ProposedFix *fix, bool should_add);
/* Loads the files, sorts the edits, and rejects those that cannot be applied. */
void edit_set_prepare(EditSet *set);

/* Returns whether the options ask for `edit`, even if it is rejected. */
bool edit_is_requested(const EditSet *set, const Edit *edit);
/* Returns the requested edits that are neither rejected nor withdrawn, in order. */
EditList edit_set_list_candidates(const EditSet *set, Arena *arena);
/* Makes the overlay show exactly `edits`, which are in order. */
void edit_set_apply(EditSet *set, EditList edits);
/* Makes the applied edits part of the text that the next pass starts with. */
void edit_set_commit(EditSet *set);

#endif
