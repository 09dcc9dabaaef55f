#include "operations/project/old_side.h"

#include "document/root.h"

/* An input that is not on disk counts as standard input. */
static const char *get_operand_path(InputList inputs) {
  const accel_input *first = inputs.count ? inputs.items : nullptr;
  return first && first->kind == INPUT_PATH && first->data ? first->name : "-";
}

void old_side_enable(Operation *operation, const Operation *new_operation, InputList old_inputs,
                     InputList new_inputs) {
  if (!new_operation->projects) return;
  Arena *arena = new_operation->projects->arena;
  ProjectOldSide *side = ARENA_NEW(arena, ProjectOldSide);
  const char *old_path = get_operand_path(old_inputs), *new_path = get_operand_path(new_inputs);
  side->old_directory = project_get_operand_directory(arena, old_path);
  side->new_directory = project_get_operand_directory(arena, new_path);
  side->is_file = path_get_kind(old_path) != PATH_DIRECTORY;
  if (!side->old_directory || !side->new_directory) return;
  side->has_same_name = string_equal(path_get_basename(old_path), path_get_basename(new_path));
  operation->old_side = new_operation->projects->old_side = side;
  operation->projects = new_operation->projects;
  operation->caller_options = new_operation->caller_options;
  projects_select_common(operation);
}

const char *old_side_map_to_new(Arena *arena, const ProjectOldSide *side, const char *real_path) {
  return project_rebase_path(arena, real_path, side->old_directory, side->new_directory);
}

static const char *map_to_old(Arena *arena, const ProjectOldSide *side, const char *real_path) {
  return real_path ? project_rebase_path(arena, real_path, side->new_directory, side->old_directory)
                   : nullptr;
}

/* Returns the environment with the old side's files. It has no name if it did not exist: the last
 * file of a module defines it, and the earlier ones are layers that other environments share. */
static ProjectEnvironment map_environment(const Operation *operation,
                                          const ProjectEnvironment *environment) {
  Arena *arena = operation->projects->arena;
  const ProjectOldSide *side = operation->old_side;
  ProjectEnvironment mapped = {.name = environment->name};
  bool has_own_file = !environment->files.count;
  for (size_t i = 0; i < environment->files.count; i++) {
    const ProjectVariableFile *file = &environment->files.items[i];
    const char *old_path = map_to_old(arena, side, path_resolve_parent(arena, file->path));
    const bool exists = old_path && path_get_kind(old_path) == PATH_FILE;
    if (!exists && !side->is_file) continue;
    has_own_file |= i + 1 == environment->files.count ||
                    (file->real_module_directory &&
                     !string_equal(file->real_module_directory, file[1].real_module_directory));
    *ARRAY_PUSH(arena, &mapped.files) = (ProjectVariableFile){
        exists ? projects_format_path(operation->projects, old_path) : file->path,
        map_to_old(arena, side, file->real_module_directory)};
  }
  return has_own_file ? mapped : (ProjectEnvironment){};
}

typedef struct {
  Operation operation;
  ProjectFile file;
} OldFileRun;

static void run_old_file(void *data) {
  OldFileRun *run = data;
  project_file_run(&run->operation, arena_new_child(run->operation.projects->arena), &run->file);
}

/* Returns the environments of the old side's own file. An error in it is not reported, since the
 * change may correct it. */
static ProjectEnvironmentList read_old_environments(const Operation *operation,
                                                    const ProjectFile *new_file) {
  const ProjectSet *projects = operation->projects;
  Arena *arena = projects->arena;
  const ProjectOldSide *side = operation->old_side;
  const char *directory = map_to_old(arena, side, new_file->real_directory),
             *root = project_find_root(arena, operation->options->root, side->old_directory);
  if (projects->search->source || string_equal(directory, new_file->real_directory) ||
      !path_is_inside(arena, root, directory) ||
      project_get_file_state(arena, directory) != PROJECT_FILE_PRESENT)
    return (ProjectEnvironmentList){};
  OldFileRun *run = ARENA_NEW(arena, OldFileRun);
  *run = (OldFileRun){
      *operation,
      {.directory = projects_format_path(projects, directory), .real_directory = directory}};
  run->operation.declared_policies = (DeclaredPolicies){.arena = arena};
  const accel_status status = error_handler_call_protected(arena->handler, run_old_file, run);
  if (status == ACCEL_ERROR_MEMORY) RAISE_ERROR(arena, status, "out of memory");
  return run->file.environments ? *run->file.environments : (ProjectEnvironmentList){};
}

static const ProjectEnvironment *find_environment(const ProjectEnvironmentList *environments,
                                                  const char *name) {
  LIST_FOREACH (ProjectEnvironment, environment, *environments)
    if (string_equal(environment->name, name)) return environment;
  return nullptr;
}

/* Returns whether the change deletes a variable file of the old side's `environment`. */
static bool is_deleted(Arena *arena, const ProjectOldSide *side,
                       const ProjectEnvironment *environment) {
  LIST_FOREACH (ProjectVariableFile, file, environment->files) {
    const char *old_path = path_resolve_parent(arena, file->path);
    if (old_path && path_get_kind(old_side_map_to_new(arena, side, old_path)) == PATH_MISSING)
      return true;
  }
  return false;
}

const ProjectEnvironmentList *old_side_get_environments(Operation *operation,
                                                        const ProjectFile *file) {
  Arena *arena = operation->projects->arena;
  ProjectOldSide *side = operation->old_side;
  const ProjectEnvironmentList *cached =
      hash_map_get(&side->environments_by_directory, file->real_directory);
  if (cached) return cached;
  const ProjectEnvironmentList old_environments = read_old_environments(operation, file);
  ProjectEnvironmentList *environments = ARENA_NEW(arena, ProjectEnvironmentList);
  LIST_FOREACH (ProjectEnvironment, environment, *file->environments) {
    const ProjectEnvironment *old = find_environment(&old_environments, environment->name);
    const ProjectEnvironment mapped = old ? *old : map_environment(operation, environment);
    if (mapped.name) *ARRAY_PUSH(arena, environments) = mapped;
  }
  LIST_FOREACH (ProjectEnvironment, old, old_environments)
    if (!find_environment(file->environments, old->name) && is_deleted(arena, side, old))
      *ARRAY_PUSH(arena, environments) = *old;
  hash_map_put(arena, &side->environments_by_directory, file->real_directory, environments);
  return environments;
}
