/* Runs a project file, and then its policies on each pool and job as it is read. */
#ifndef ACCEL_LUA_SANDBOX_PROJECT_H
#define ACCEL_LUA_SANDBOX_PROJECT_H

#include "operations/project/script.h"

/* Implements ProjectScriptRunner. */
void project_script_run(Operation *operation, ProjectScript *script);

#endif
