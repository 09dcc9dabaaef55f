/* The callbacks through which the readers of files apply the project files (.accelrc.lua). */
#ifndef ACCEL_BASE_PROJECT_HOOKS_H
#define ACCEL_BASE_PROJECT_HOOKS_H

#include "base/files.h"

#define PROJECT_FILE_NAME ".accelrc.lua"

typedef struct {
  const char *path;
  const char *real_module_directory; /* nullptr if it applies to any module that declares one of its
                                        variables. */
} ProjectVariableFile;

typedef struct {
  const char *name;
  ARRAY(ProjectVariableFile) files; /* In ascending precedence. */
} ProjectEnvironment;

typedef ARRAY(ProjectEnvironment) ProjectEnvironmentList;

/* Each may raise the error of a project file. */
typedef struct {
  /* Called when a walk enters a `directory` that has a project file. */
  void (*load_directory)(void *data, const char *directory);
  bool (*is_excluded)(void *data, const char *path);
  /* Applies the project of `directory` to what is read next, and may flush the pending findings.
   * Returns its environments, or nullptr if it declares none. */
  const ProjectEnvironmentList *(*select_directory)(void *data, const char *directory);
  void *data;
} ProjectHooks;

/* Returns whether `path` is standard input or a pipe, to which the project of the working directory
 * applies. */
static inline bool path_is_stream(const char *path) {
  return string_equals_any(path, STRING_ARRAY("-", "/dev/stdin")) ||
         path_get_kind(path) == PATH_OTHER;
}

/* `hooks` may be nullptr. */
static inline const ProjectEnvironmentList *project_hooks_select(const ProjectHooks *hooks,
                                                                 const char *directory) {
  return hooks ? hooks->select_directory(hooks->data, directory) : nullptr;
}

#endif
