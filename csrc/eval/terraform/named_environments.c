#include "eval/terraform/named_environments.h"

#include "base/caller.h"

bool tf_has_selected_environment(const TfWalker *walker, const TfModuleSource *module) {
  for (size_t i = 0; i < module->environment_files.count; i++)
    if (module->environment_files.items[i]->is_named_by_user) return true;
  return walker->query->variable_files.count;
}

const char *tf_format_environment_options(Arena *arena, const TfEnvironment *environment) {
  const char *options = caller_format_option_value(arena, OPTION_VAR_FILE, environment->file->path);
  for (size_t i = environment->classified_file ? 0 : environment->layers.count; i--;)
    options = STRING_CONCATENATE(
        arena,
        caller_format_option_value(arena, OPTION_VAR_FILE, environment->layers.items[i]->path), " ",
        options);
  return options;
}

/* Returns nullptr if `declared` does not apply to `module`. */
static const TfEnvironmentFile *match_file(TfWalker *walker, const TfModuleSource *module,
                                           const ProjectVariableFile *declared,
                                           Arena *scratch_arena) {
  const char *module_directory = declared->real_module_directory;
  if (module_directory ? !string_equal(module_directory, module->real_path) : module->is_called)
    return nullptr;
  TfEnvironmentFile *file = ARENA_NEW(walker->arena, TfEnvironmentFile);
  file->path = declared->path;
  file->real_directory = path_resolve(walker->arena, path_get_directory(walker->arena, file->path));
  if (module_directory) return file;
  tf_read_environment_variable_names(walker, file, scratch_arena);
  return file->is_invalid || tf_count_declared_variables(module, file) ? file : nullptr;
}

TfEnvironmentList tf_build_named_environments(TfWalker *walker, TfModuleSource *module,
                                              const ProjectEnvironmentList *declared) {
  Arena *arena = walker->arena, *scratch_arena = arena_new_child(arena);
  TfEnvironmentList environments = {};
  for (size_t i = 0; i < declared->count; i++) {
    const ProjectEnvironment *named = &declared->items[i];
    TfEnvironment environment = {.name = named->name};
    for (size_t j = 0; j < named->files.count; j++) {
      const TfEnvironmentFile *file =
          match_file(walker, module, &named->files.items[j], scratch_arena);
      if (!file) continue;
      if (environment.file) *ARRAY_PUSH(arena, &environment.layers) = environment.file;
      environment.file = file;
    }
    if (environment.file || (!named->files.count && !module->is_called))
      *ARRAY_PUSH(arena, &environments) = environment;
  }
  arena_free(scratch_arena);
  return environments;
}
