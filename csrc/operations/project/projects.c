#include "operations/project/projects.h"

#include "base/caller.h"
#include "catalog/provider.h"
#include "loader/listings/listing.h"
#include "rules/regions.h"

const char *projects_format_path(const ProjectSet *projects, const char *real_path) {
  const char *working_directory =
      projects->search->shows_absolute_paths ? nullptr : path_resolve(projects->arena, ".");
  return working_directory ? path_make_relative(projects->arena, working_directory, real_path)
                           : real_path;
}

static void add_caller_ignored_ids(const Operation *operation, Project *project) {
  const accel_options *options = operation->caller_options;
  for (size_t i = 0; i < options->ignore_count; i++)
    *ARRAY_PUSH(operation->projects->arena, &project->ignored_ids) = options->ignore[i];
}

static const Listings *read_listings(Operation *operation, const StringList *paths) {
  const ProjectSet *projects = operation->projects;
  if (!paths->count || projects->search->is_preview) return projects->without_file.listings;
  const accel_options *options = operation->caller_options;
  const size_t count = paths->count + options->listing_count;
  accel_input *inputs = ARENA_ARRAY(projects->arena, accel_input, count);
  for (size_t i = 0; i < count; i++)
    inputs[i] =
        i < paths->count ? accel_input_path(paths->items[i]) : options->listings[i - paths->count];
  return listings_read_files(projects->arena, &operation->context->listing_cache,
                             operation->rule_context.catalog, (InputList){inputs, count},
                             &operation->pending_findings);
}

static void mark_paths_used(Operation *operation, const StringList *paths) {
  for (size_t i = 0; i < paths->count; i++)
    skipped_inputs_mark_used(&operation->skipped, paths->items[i]);
}

/* The catalog is complete before the first input is read, so a nested file cannot extend it. */
static void report_unloaded_catalogs(Operation *operation, const ProjectFile *file) {
  const ProjectSet *projects = operation->projects;
  Findings *findings = &operation->pending_findings;
  for (size_t i = 0; !projects->search->is_preview && i < file->catalog_paths.count; i++) {
    const char *path = file->catalog_paths.items[i],
               *real_path = path_resolve(projects->arena, path);
    if (real_path && hash_map_get(&projects->search->catalog_paths, real_path)) continue;
    findings_add(findings, &rule_not_read, file->script.return_location,
                 "the catalog file %s is not loaded, since this file is below the checked path",
                 path)
        ->severity = ACCEL_SEVERITY_WARNING;
    findings_set_hint(findings, "also pass the path %s, or %s", file->directory,
                      caller_format_option_value(findings->arena, OPTION_CATALOG, path));
  }
}

static Project *load_project(Operation *operation, ProjectFile file) {
  ProjectSet *projects = operation->projects;
  Project *project = ARENA_NEW(projects->arena, Project);
  project->file = file;
  project_file_run(operation, arena_new_child(projects->arena), &project->file);
  *ARRAY_PUSH(projects->arena, &projects->loaded) = project;
  add_caller_ignored_ids(operation, project);
  NODE_FOREACH (id, project->file.ignored_ids)
    *ARRAY_PUSH(projects->arena, &project->ignored_ids) = id->text;
  project->listings = read_listings(operation, &project->file.listing_paths);
  report_unloaded_catalogs(operation, &project->file);
  mark_paths_used(operation, &project->file.script.required_paths);
  mark_paths_used(operation, &project->file.catalog_paths);
  mark_paths_used(operation, &project->file.listing_paths);
  return project;
}

static void report_unapplied_file(Operation *operation, const char *real_directory,
                                  const char *reason) {
  Findings *findings = &operation->pending_findings;
  Arena *arena = findings->arena;
  const char *path = path_join(arena, projects_format_path(operation->projects, real_directory),
                               PROJECT_FILE_NAME);
  findings_add(findings, &rule_not_read, location_from_path(arena, path),
               "this file is not applied: %s", reason)
      ->severity = ACCEL_SEVERITY_WARNING;
  findings_set_hint(findings, "to apply it, pass %s",
                    caller_format_option_value(arena, OPTION_CONFIG, path));
}

/* Returns nullptr if `real_directory` has no project file that applies. */
static Project *load_directory(Operation *operation, const char *real_directory) {
  const ProjectSet *projects = operation->projects;
  if (hash_map_get(&projects->search->directories_without_file, real_directory)) return nullptr;
  const ProjectFileState state = project_get_file_state(projects->arena, real_directory);
  if (state == PROJECT_FILE_ABSENT) return nullptr;
  if (state == PROJECT_FILE_PRESENT)
    return load_project(operation,
                        (ProjectFile){.directory = projects_format_path(projects, real_directory),
                                      .real_directory = real_directory});
  report_unapplied_file(operation, real_directory,
                        "another user owns it, and anyone can write to its directory");
  return nullptr;
}

/* Searches up to `real_root`, which is `real_directory` or one of its ancestors. */
static Project *search_upward(Operation *operation, const char *real_directory,
                              const char *real_root) {
  ProjectSet *projects = operation->projects;
  Arena *arena = projects->arena;
  Project *project = (Project *)hash_map_get(&projects->by_real_directory, real_directory);
  if (project) return project;
  project = load_directory(operation, real_directory);
  if (!project)
    project = strlen(real_directory) <= strlen(real_root)
                  ? &projects->without_file
                  : search_upward(operation, path_get_directory(arena, real_directory), real_root);
  hash_map_put(arena, &projects->by_real_directory, real_directory, project);
  return project;
}

Project *projects_find(ProjectSet *projects, const char *real_directory) {
  Operation *operation = projects->owner;
  Arena *arena = projects->arena;
  if (projects->search->source) return projects->common;
  const char *root = project_search_get_root(arena, projects->search, real_directory);
  if (!root) root = project_find_root(arena, operation->options->root, real_directory);
  return search_upward(operation, real_directory, root);
}

static Project *load_named_project(Operation *operation) {
  const ProjectSet *projects = operation->projects;
  const ProjectSearch *search = projects->search;
  const char *real_directory = path_resolve(projects->arena, search->directory);
  if (!real_directory) file_raise_errno(projects->arena, search->directory);
  ProjectFile file = {.script.source = search->source,
                      .directory = search->directory,
                      .real_directory = real_directory};
  if (search->relocated_directory) {
    file.script.directory = search->directory;
    file.real_script_directory = real_directory;
    file.directory = projects_format_path(projects, search->relocated_directory);
    file.real_directory = search->relocated_directory;
  }
  return load_project(operation, file);
}

static Project *load_common_project(ProjectSet *projects) {
  const StringList *directories = &projects->search->operand_directories;
  Project *common = &projects->without_file;
  for (size_t i = 0; i < directories->count; i++) {
    Project *project = projects_find(projects, directories->items[i]);
    common = i == 0 || project == common ? project : &projects->without_file;
  }
  return common;
}

static void report_unapplied_files(Operation *operation) {
  const StringList *directories = &operation->projects->search->unapplied_directories;
  for (size_t i = 0; i < directories->count; i++)
    if (!hash_map_get(&operation->projects->by_real_directory, directories->items[i]))
      report_unapplied_file(operation, directories->items[i], "it is above the root");
}

void projects_load(Operation *operation, const ProjectSearch *search) {
  if (!search) return;
  Arena *arena = arena_new_child(operation->rule_context.arena);
  ProjectSet *projects = operation->projects = ARENA_NEW(arena, ProjectSet);
  *projects = (ProjectSet){.arena = arena,
                           .owner = operation,
                           .search = search,
                           .without_file.listings = operation->rule_context.listings};
  operation->declared_policies.arena = operation->output_arena;
  add_caller_ignored_ids(operation, &projects->without_file);
  projects->common = search->source ? load_named_project(operation) : load_common_project(projects);
  report_unapplied_files(operation);
  projects_select_common(operation);
}

/* Unlike the `region` option, a project's region never omits a pool from a rendering. */
static const char *get_default_region(const Operation *operation, const Project *project) {
  const char *provider_name = operation->projects->search->provider_name;
  if (operation->caller_options->region) return operation->caller_options->region;
  PROVIDER_FOREACH (provider)
    if (string_equal(provider->name, provider_name) &&
        !provider_has_region_name(provider, project->file.region))
      return nullptr;
  return project->file.region;
}

void projects_select(Operation *operation, Project *project) {
  if (!project || project == operation->project) return;
  if (operation->project) operation_flush_findings(operation);
  operation->project = project;
  accel_options *options = ARENA_NEW(operation->projects->arena, accel_options);
  *options = *operation->options;
  options->ignore = project->ignored_ids.items;
  options->ignore_count = project->ignored_ids.count;
  options->strict = operation->caller_options->strict || project->file.is_strict;
  operation->options = options;
  operation->rule_context.default_region = get_default_region(operation, project);
  operation->rule_context.listings = project->listings;
}

void projects_add_to_result(Operation *operation) {
  const ProjectSet *projects = operation->projects;
  if (!projects || !projects->loaded.count) return;
  Arena *arena = operation->output_arena;
  Node *paths = node_add_list(arena, operation->result_value, "config");
  for (size_t i = 0; i < projects->loaded.count; i++)
    node_append(paths, node_new_string(arena, projects->loaded.items[i]->file.script.source->name));
}
