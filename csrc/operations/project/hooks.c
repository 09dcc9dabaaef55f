#include "operations/project/hooks.h"

#include "document/root.h"
#include "operations/project/old_side.h"

typedef struct {
  Project *project;
  const char *real_path;     /* On the new side of a diff; nullptr if it is missing. */
  const char *relative_path; /* From the project's directory; nullptr if it is not under it. */
  const ProjectEnvironmentList *environments;
} ProjectDirectory;

typedef struct {
  Operation *operation;
  Arena *scratch_arena;
  HashMap directories_by_path;
} HookState;

static const ProjectDirectory *resolve_directory(HookState *state, const char *path) {
  Operation *operation = state->operation;
  Arena *arena = operation->projects->arena;
  const ProjectDirectory *cached = hash_map_get(&state->directories_by_path, path);
  if (cached) return cached;
  ProjectDirectory *directory = ARENA_NEW(arena, ProjectDirectory);
  const char *real_path = path_resolve(arena, path);
  if (real_path && operation->old_side)
    real_path = old_side_map_to_new(arena, operation->old_side, real_path);
  directory->real_path = real_path;
  directory->project =
      real_path ? projects_find(operation->projects, real_path) : operation->projects->common;
  const ProjectFile *file = &directory->project->file;
  if (real_path && file->real_directory && path_is_inside(arena, file->real_directory, real_path))
    directory->relative_path = path_make_relative(arena, file->real_directory, real_path);
  directory->environments = operation->old_side && file->environments
                                ? old_side_get_environments(operation, file)
                                : file->environments;
  hash_map_put(arena, &state->directories_by_path, string_copy(arena, path), directory);
  return directory;
}

/* Returns false in a tree without project files, whose directories then need no system call. */
static bool may_have_project(const HookState *state) {
  return state->operation->projects->loaded.count || state->operation->old_side;
}

static void load_directory(void *data, const char *path) {
  HookState *state = data;
  const ProjectSet *projects = state->operation->projects;
  const char *real_path = resolve_directory(state, path)->real_path;
  if (projects->old_side && real_path)
    *ARRAY_PUSH(projects->arena, &projects->old_side->file_directories) = real_path;
}

static bool is_excluded(void *data, const char *path) {
  HookState *state = data;
  if (!may_have_project(state)) return false;
  Arena *arena = state->scratch_arena;
  arena_release(arena, (ArenaMark){});
  const ProjectDirectory *directory = resolve_directory(state, path_get_directory(arena, path));
  return directory->relative_path &&
         selection_is_excluded(arena, &directory->project->file.exclusions,
                               path_join(arena, directory->relative_path, path_get_basename(path)));
}

static const ProjectEnvironmentList *select_directory(void *data, const char *path) {
  HookState *state = data;
  if (!may_have_project(state)) return nullptr;
  const ProjectDirectory *directory = resolve_directory(state, path);
  projects_select(state->operation, directory->project);
  return directory->environments;
}

const ProjectHooks *project_hooks_new(Operation *operation) {
  if (!operation->projects) return nullptr;
  Arena *arena = operation->projects->arena;
  HookState *state = ARENA_NEW(arena, HookState);
  *state = (HookState){operation, .scratch_arena = arena_new_child(arena)};
  ProjectHooks *hooks = ARENA_NEW(arena, ProjectHooks);
  *hooks = (ProjectHooks){load_directory, is_excluded, select_directory, state};
  return hooks;
}
