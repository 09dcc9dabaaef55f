/* The environments that a project file declares for a root module. */
#ifndef ACCEL_EVAL_TERRAFORM_NAMED_ENVIRONMENTS_H
#define ACCEL_EVAL_TERRAFORM_NAMED_ENVIRONMENTS_H

#include "eval/terraform/environments.h"

/* Returns whether the user named a variable file for `module`, which replaces the declared ones. */
bool tf_has_selected_environment(const TfWalker *walker, const TfModuleSource *module);
/* Returns the options that select `environment`, which has a file, for a hint. */
const char *tf_format_environment_options(Arena *arena, const TfEnvironment *environment);

/* Returns those of `declared` that apply to `module`, each with the files that do. */
TfEnvironmentList tf_build_named_environments(TfWalker *walker, TfModuleSource *module,
                                              const ProjectEnvironmentList *declared);

#endif
