/* Records the outcome of checking the overlay, and compares two such outcomes. */
#ifndef ACCEL_OPERATIONS_FIX_SNAPSHOT_H
#define ACCEL_OPERATIONS_FIX_SNAPSHOT_H

#include "operations/fix/checker.h"
#include "operations/fix/subjects.h"

typedef struct {
  uint64_t identity; /* Of its rule, its location and its pool's location. */
  const char *rule_id;
  const char *pool_name, *environment; /* Each may be nullptr. */
  Position position;
  ProposedFix fix; /* Only in the user's own inputs. */
} SnapshotError;

typedef ARRAY(Subject *) SubjectList;

typedef struct {
  SubjectList subjects;
  ARRAY(SubjectFindings *) subject_findings; /* Each once, although jobs may share them. */
  ARRAY(SnapshotError) errors;
  HashMap error_keys;
  EditList ineffective_edits; /* The applied edits whose finding remains. */
  const char
      *root_error; /* In a baseline, why the second scope could not be checked, or nullptr. */
} FixSnapshot;

/* Checks each of `scopes`. If `is_baseline` is set, the fixes of the pools that the user's check
 * did not select are merged into the existing `edits`, with which they may conflict. */
FixSnapshot snapshot_take(Arena *arena, const Checker *checker, CheckScopeList scopes,
                          EditSet *edits, bool is_baseline);

typedef enum {
  DIFFERENCE_STATED_VALUE, /* A value that the input states is replaced. */
  DIFFERENCE_OTHER_VALUE,  /* A value is added or removed, or a default changes. */
  DIFFERENCE_ADDED_SUBJECT,
  DIFFERENCE_REMOVED_SUBJECT,
  DIFFERENCE_NEW_ERROR,
} DifferenceKind;

typedef struct {
  const char *id;             /* Equal in all comparisons with one baseline. */
  Subject *subject;           /* The baseline's, unless it is added. nullptr for an error. */
  const Subject *counterpart; /* For a value: the subject after the edits. */
  const SnapshotError *error;
  Position position; /* Of the value or the error; may be empty. */
  DifferenceKind kind;
} Difference;
typedef ARRAY(Difference) DifferenceList;

/* The differences of one subject are adjacent. */
DifferenceList snapshot_compare(Arena *arena, const FixSnapshot *baseline,
                                const FixSnapshot *edited);

#endif
