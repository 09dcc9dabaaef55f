/* The snapshot of the unedited text, against which a pass verifies its edits. */
#ifndef ACCEL_OPERATIONS_FIX_BASELINE_H
#define ACCEL_OPERATIONS_FIX_BASELINE_H

#include "operations/fix/snapshot.h"

/* Zero-initialise it for each pass. */
typedef struct {
  CheckScopeList scopes; /* Empty until `snapshot` is taken. */
  FixSnapshot snapshot;
  HashMap invalid_terraform_files; /* File names, by each real directory above them. */
  const char *root_error;          /* Why the root cannot be checked, or nullptr. */
  bool includes_root;
} Baseline;

/* Makes `baseline` cover all that the candidates of `edits` can affect, rejects those for which
 * that is impossible, and returns the others. */
EditList baseline_prepare(Baseline *baseline, const Checker *checker, EditSet *edits);

#endif
