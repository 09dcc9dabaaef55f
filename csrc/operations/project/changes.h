/* Reports the project files that differ between the two sides of a diff. */
#ifndef ACCEL_OPERATIONS_PROJECT_CHANGES_H
#define ACCEL_OPERATIONS_PROJECT_CHANGES_H

#include "operations/operation.h"

/* Terminated by nullptr. */
extern const Rule *const project_change_rules[];

/* Does nothing unless `operation` has read the new side of a diff. */
void project_changes_report(Operation *operation);

#endif
