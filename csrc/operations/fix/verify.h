/* Decides which edits to keep, by checking the edited files in memory. */
#ifndef ACCEL_OPERATIONS_FIX_VERIFY_H
#define ACCEL_OPERATIONS_FIX_VERIFY_H

#include "operations/fix/checker.h"

/* Rejects each edit that leaves its finding, causes an error, or changes a pool or job that did not
 * have its finding. Adds the fixes of errors that an edit reveals. Returns the remaining edits,
 * which are then applied. */
EditList verify_edits(const Checker *checker, EditSet *edits);

#endif
