#include "operations/project/changes.h"

#include "document/root.h"
#include "operations/project/old_side.h"

static const Rule rule_config_changed = {
    .id = "config-changed",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A change leaves the project files as they are",
    .reason =
        "A project file, its modules, catalog files and listings determine what is checked. A "
        "change that edits, adds or deletes one can hide its own findings.",
    .sources = {"docs/reference/check.md"},
};

const Rule *const project_change_rules[] = {&rule_config_changed, nullptr};

typedef struct {
  Operation *operation;
  Arena *arena;
  const char *old_tree, *new_tree; /* The outermost real directories that correspond. */
  HashMap compared_paths;
} TreeComparison;

/* A link's target outside `real_tree` is not read. */
static bool is_readable(Arena *arena, const char *real_tree, const char *real_path) {
  return path_is_inside(arena, real_tree, real_path) && path_get_kind(real_path) == PATH_FILE;
}

static bool are_files_equal(const TreeComparison *comparison, const char *old_real_path,
                            const char *new_real_path) {
  Arena *arena = comparison->arena;
  if (!old_real_path || !new_real_path) return old_real_path == new_real_path;
  if (string_equal(old_real_path, new_real_path)) return true;
  if (!is_readable(arena, comparison->old_tree, old_real_path) ||
      !is_readable(arena, comparison->new_tree, new_real_path) ||
      file_get_info(arena, old_real_path).size != file_get_info(arena, new_real_path).size)
    return false;
  size_t old_length, new_length;
  const char *old_bytes = file_read(arena, old_real_path, &old_length),
             *new_bytes = file_read(arena, new_real_path, &new_length);
  return old_length == new_length && memcmp(old_bytes, new_bytes, new_length) == 0;
}

static void compare_file(TreeComparison *comparison, const char *new_path) {
  Arena *arena = comparison->arena;
  if (!hash_map_add_key(arena, &comparison->compared_paths, new_path)) return;
  const ProjectSet *projects = comparison->operation->projects;
  const char *old_path =
                 project_rebase_path(arena, new_path, comparison->new_tree, comparison->old_tree),
             *old_real_path = path_resolve(arena, old_path),
             *new_real_path = path_resolve(arena, new_path);
  /* A file operand may have been copied without its project file. */
  if (are_files_equal(comparison, old_real_path, new_real_path) ||
      (!old_real_path && projects->old_side->is_file))
    return;
  Findings *findings = &comparison->operation->pending_findings;
  const char *shown_path = projects_format_path(projects, new_real_path ? new_path : old_path),
             *verb = old_real_path ? "edits" : "adds";
  findings_add(findings, &rule_config_changed, location_from_path(findings->arena, shown_path),
               "the change %s this file, which determines what is checked",
               new_real_path ? verb : "deletes")
      ->is_unsuppressible = true;
  findings_set_hint(findings, "review its policies and options");
}

static void compare_project_file(TreeComparison *comparison, const char *new_directory) {
  if (path_is_inside(comparison->arena, comparison->new_tree, new_directory))
    compare_file(comparison, path_join(comparison->arena, new_directory, PROJECT_FILE_NAME));
}

/* `paths` are on the old side if the `config` option names its file. */
static void compare_used_files(TreeComparison *comparison, const StringList *paths) {
  Arena *arena = comparison->arena;
  const char *old_tree = comparison->old_tree, *new_tree = comparison->new_tree;
  for (size_t i = 0; i < paths->count; i++) {
    const char *path = path_resolve_parent(arena, paths->items[i]);
    if (!path) continue;
    const bool is_new = path_is_inside(arena, new_tree, path);
    /* One work tree may be inside the other. */
    if (path_is_inside(arena, old_tree, path) && (!is_new || strlen(old_tree) > strlen(new_tree)))
      compare_file(comparison, project_rebase_path(arena, path, old_tree, new_tree));
    else if (is_new)
      compare_file(comparison, path);
  }
}

/* Ascends from the operands while their directories have equal names, up to either root. */
static void find_trees(TreeComparison *comparison, const ProjectOldSide *side) {
  Arena *arena = comparison->arena;
  const char *root_option = comparison->operation->options->root,
             *old_root = project_find_root(arena, nullptr, side->old_directory),
             *new_root = project_find_root(arena, root_option, side->new_directory),
             *old_tree = side->old_directory, *new_tree = side->new_directory;
  while (!string_equal(old_tree, old_root) && !string_equal(new_tree, new_root) &&
         string_equal(path_get_basename(old_tree), path_get_basename(new_tree))) {
    old_tree = path_get_directory(arena, old_tree);
    new_tree = path_get_directory(arena, new_tree);
  }
  comparison->old_tree = old_tree;
  comparison->new_tree = new_tree;
}

void project_changes_report(Operation *operation) {
  const ProjectSet *projects = operation->projects;
  const ProjectOldSide *side = projects && !operation->old_side ? projects->old_side : nullptr;
  /* A project's own `ignore` must not hide the change that adds it. */
  const accel_options *options = operation->caller_options;
  if (!side || (side->is_file && !side->has_same_name) ||
      name_list_contains((NameList){options->ignore, options->ignore_count},
                         rule_config_changed.id))
    return;
  TreeComparison comparison = {operation, .arena = arena_new_child(projects->arena)};
  find_trees(&comparison, side);
  for (const char *directory = side->new_directory;;
       directory = path_get_directory(comparison.arena, directory)) {
    compare_project_file(&comparison, directory);
    if (string_equal(directory, comparison.new_tree)) break;
  }
  for (size_t i = 0; i < side->file_directories.count; i++)
    compare_project_file(&comparison, side->file_directories.items[i]);
  for (size_t i = 0; i < projects->loaded.count; i++) {
    const ProjectFile *file = &projects->loaded.items[i]->file;
    compare_used_files(&comparison, &file->script.required_paths);
    compare_used_files(&comparison, &file->catalog_paths);
    compare_used_files(&comparison, &file->listing_paths);
  }
  arena_free(comparison.arena);
}
