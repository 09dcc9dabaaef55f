/* Applies the projects of an operation to the files that it reads. */
#ifndef ACCEL_OPERATIONS_PROJECT_HOOKS_H
#define ACCEL_OPERATIONS_PROJECT_HOOKS_H

#include "base/project_hooks.h"
#include "operations/operation.h"

/* Returns nullptr if no project file can apply to `operation`. */
const ProjectHooks *project_hooks_new(Operation *operation);

#endif
