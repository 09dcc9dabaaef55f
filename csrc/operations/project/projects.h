/* The project files of an operation. The nearest one applies to each input. */
#ifndef ACCEL_OPERATIONS_PROJECT_PROJECTS_H
#define ACCEL_OPERATIONS_PROJECT_PROJECTS_H

#include "operations/operation.h"
#include "operations/project/file.h"
#include "operations/project/search.h"

/* The subjects of one kind and one environment, for the policies over all of them. */
typedef struct {
  const char *environment; /* nullptr for the defaults of the modules that have environments. */
  PolicySubjectList subjects;
} SubjectGroup;

typedef struct {
  PolicySubjectList common_subjects; /* They exist in every environment. */
  ARRAY(SubjectGroup *) groups;
  HashMap groups_by_environment;
} SubjectGroups;

struct Project {
  ProjectFile file;       /* Zero for the inputs that have no project file. */
  StringList ignored_ids; /* The file's and the caller's. */
  const Listings *listings;
  SubjectGroups subjects[SUBJECT_KIND_COUNT];
};

struct ProjectSet {
  Arena *arena;
  Operation *owner; /* It runs the files, also for the operation that reads a diff's old side. */
  const ProjectSearch *search;
  ARRAY(Project *) loaded;
  Project without_file;
  Project *common; /* That of all operands, or `without_file` if they differ. */
  HashMap by_real_directory;
  ProjectOldSide *old_side; /* nullptr except in a diff. */
};

/* Loads the projects of the operands into `operation->projects`, if there is a `search`. */
void projects_load(Operation *operation, const ProjectSearch *search);

/* Returns the project of `real_directory`, which need not exist. Raises if its file is invalid. */
Project *projects_find(ProjectSet *projects, const char *real_directory);

/* Makes `project` the current one, and applies its options to `operation`. Flushes the findings of
 * the previous one. Does nothing if `project` is nullptr. */
void projects_select(Operation *operation, Project *project);

/* Selects the project of all operands again, after the inputs are read. */
static inline void projects_select_common(Operation *operation) {
  if (operation->projects) projects_select(operation, operation->projects->common);
}

/* Returns `real_path` as the report shows it: absolute only if the first operand is. */
const char *projects_format_path(const ProjectSet *projects, const char *real_path);

/* Adds "config", the list of the files that applied, to the result. */
void projects_add_to_result(Operation *operation);

#endif
