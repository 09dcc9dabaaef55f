/* Applies the projects of a diff's new side to its old side, at the corresponding paths. A change
 * to a project file alone thus creates and deletes no pool. */
#ifndef ACCEL_OPERATIONS_PROJECT_OLD_SIDE_H
#define ACCEL_OPERATIONS_PROJECT_OLD_SIDE_H

#include "operations/project/projects.h"

struct ProjectOldSide {
  const char *old_directory, *new_directory; /* The real directories of the two operands. */
  HashMap environments_by_directory;
  /* The directories of the new side in which the walk of either side found a project file. */
  StringList file_directories;
  bool is_file;       /* The old operand is a file, which may have been copied out of its tree. */
  bool has_same_name; /* The two operands have the same basename. */
};

/* Gives the projects of `new_operation` to `operation`, which reads `old_inputs` next. */
void old_side_enable(Operation *operation, const Operation *new_operation, InputList old_inputs,
                     InputList new_inputs);

/* Returns the path on the new side that corresponds to `real_path`. */
const char *old_side_map_to_new(Arena *arena, const ProjectOldSide *side, const char *real_path);

/* Returns the environments of `file`, a project file of the new side, with the old side's files. */
const ProjectEnvironmentList *old_side_get_environments(Operation *operation,
                                                        const ProjectFile *file);

#endif
