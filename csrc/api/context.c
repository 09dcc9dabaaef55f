#include "operations/context.h"
#include "lua/sandbox/definition.h"
#include "lua/sandbox/project.h"

const char *accel_version(void) { return ACCEL_VERSION; }

int accel_version_number(void) { return ACCEL_VERSION_NUMBER; }

accel_status accel_context_new(accel_context **out, const accel_allocator *allocator,
                               accel_error *error) {
  if (!out) return error_set(error, ACCEL_ERROR_USAGE, "accel_context_new: out must not be NULL");
  return context_new(out, allocator, (SandboxFunctions){definition_read, project_script_run},
                     error);
}
