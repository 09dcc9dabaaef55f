/* Attaches project files to a context. */
#ifndef ACCEL_OPERATIONS_PROJECT_CONFIGURE_H
#define ACCEL_OPERATIONS_PROJECT_CONFIGURE_H

#include "loader/input.h"
#include "operations/context.h"

typedef struct {
  const accel_input *file; /* nullptr to search from `operands`. */
  InputList operands;
  const char *old_operand_path; /* The old side of a diff, or nullptr. */
  InputList other_catalogs;     /* The caller adds them afterwards. */
  const accel_options *options; /* For the root and the sandbox; may be nullptr. */
  const char *provider_name;
} ProjectRequest;

/* Makes the operations of `context` apply the requested files, and adds their catalog files. */
accel_status context_configure_projects(accel_context *context, const ProjectRequest *request,
                                        accel_error *error);

#endif
