/* Combines the variable files of a root module into environments. The repository does not say which
 * files are passed together, so that is inferred from their names and their variables. */
#ifndef ACCEL_EVAL_TERRAFORM_ENVIRONMENTS_H
#define ACCEL_EVAL_TERRAFORM_ENVIRONMENTS_H

#include "eval/terraform/environment_files.h"

typedef struct TfClassifiedFile TfClassifiedFile;

struct TfEnvironment {
  const char *name;                        /* The path of `file`, unless a project file names it. */
  const TfEnvironmentFile *file;           /* nullptr if a project file gives it none. */
  TfEnvironmentFileList layers;            /* The files that apply before `file`, in order. */
  const TfClassifiedFile *classified_file; /* nullptr if a project file declares it. */
  const HashMap *first_files_by_variable;  /* Of the files that define an environment. */
};

typedef ARRAY(TfEnvironment) TfEnvironmentList;

/* Returns the environments of `module->environment_files`, ordered by path. */
TfEnvironmentList tf_build_environments(Arena *arena, const TfModuleSource *module);

/* Returns a file that assigns `variable_name` and may or may not be combined with `environment`, or
 * nullptr. */
const TfEnvironmentFile *tf_find_complementary_file(const TfEnvironment *environment,
                                                    const char *variable_name);

/* Returns whether a variable has a value only in `module->environment_files`, so that the module
 * cannot be applied without one. */
bool tf_requires_environment(const TfWalker *walker, const TfModuleSource *module);

/* Merges the findings from `first_index` on, which come from `environment_count` environments of
 * one module. A finding that all of them have, or that the defaults have too, is kept once, and
 * names no environment. */
void tf_merge_environment_findings(Findings *findings, size_t first_index, size_t environment_count,
                                   Arena *scratch_arena);

#endif
