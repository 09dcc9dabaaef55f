/* Reduces a pool, a job or a set of resource limits to hashes, so that two checks can be compared
 * after their inputs are released. */
#ifndef ACCEL_OPERATIONS_FIX_SUBJECTS_H
#define ACCEL_OPERATIONS_FIX_SUBJECTS_H

#include "mapping/record.h"
#include "operations/fix/edits.h"

typedef struct {
  uint64_t path_hash;
  uint64_t value_hash;
  Position position; /* Empty for a default. */
} SubjectValue;

typedef struct {
  const char *rule_id;
  Position position;
} SubjectFinding;

typedef struct {
  ARRAY(SubjectFinding) list;
  EditList owned_edits; /* The edits that fix them, sorted by address. */
} SubjectFindings;

typedef struct Subject Subject;
struct Subject {
  uint64_t identity; /* Of its kind, location and environment, which a loop's pools share. */
  uint64_t values_hash;
  size_t index;               /* In the order of reading. */
  const SubjectValue *values; /* Sorted by `path_hash`. */
  size_t value_count;
  SubjectFindings *findings;
  const char *name, *environment; /* Each may be nullptr. */
  Position position;
  RecordKind kind;
};

typedef struct {
  Arena *arena;
  const EditSet *edits;
  ARRAY(SubjectValue) values; /* Reused for each subject. */
} SubjectBuilder;

/* Sets all members but `index` and `findings`. `seed` is added to the identity. */
Subject *subject_build(SubjectBuilder *builder, Record record, uint64_t seed);
/* Returns "the pool \"a\" in main.tf (prod.tfvars)". */
const char *subject_describe(Arena *arena, const Subject *subject);

/* Sets `owned_edits` from the applied edits, and sets their `has_owner`. */
void subject_findings_update_owned_edits(Arena *arena, SubjectFindings *findings);
/* Returns whether `edit` is among the `owned_edits` of `subject`. */
bool subject_owns_edit(const Subject *subject, const Edit *edit);

#endif
