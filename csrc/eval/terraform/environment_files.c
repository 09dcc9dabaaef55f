#include "eval/terraform/environment_files.h"

#include "eval/terraform/terragrunt/files.h"

typedef struct {
  TfWalker *walker;
  const TfModuleSourceList *modules;
  const StringList *directories;
  Arena *scratch_arena;
  HashMap directory_set;
  /* Set by resolve_directories. Most repositories have no file that needs them. */
  StringList real_directories;
  HashMap directories_by_real_path;
} Matcher;

static void resolve_directories(Matcher *matcher) {
  Arena *arena = matcher->walker->arena;
  if (matcher->real_directories.count) return;
  for (size_t i = 0; i < matcher->directories->count; i++) {
    const char *path = matcher->directories->items[i], *real_path = path_resolve(arena, path);
    if (real_path && !hash_map_put(arena, &matcher->directories_by_real_path, real_path, path))
      *ARRAY_PUSH(arena, &matcher->real_directories) = real_path;
  }
}

/* Returns the real path of the nearest module directory that contains `file`, or nullptr. */
static const char *find_enclosing_directory(const Matcher *matcher, const TfEnvironmentFile *file) {
  char *path = string_copy(matcher->walker->arena, file->real_directory);
  for (char *slash = strchr(path, '\0'); slash; slash = strrchr(path, '/')) {
    *slash = '\0';
    if (hash_map_get(&matcher->directories_by_real_path, path)) return path;
  }
  return nullptr;
}

/* Returns the module at `real_path` if it is one of `matcher->modules`, or else nullptr. */
static TfModuleSource *find_relevant_module(const Matcher *matcher, const char *real_path) {
  TfModuleSource *module =
      real_path ? (TfModuleSource *)hash_map_get(&matcher->walker->module_sources, real_path)
                : nullptr;
  return module && module->is_input && module->may_reach_matching_block ? module : nullptr;
}

TfReadRequest tf_make_environment_read_request(const TfEnvironmentFile *file, Arena *arena,
                                               Findings *findings) {
  return (TfReadRequest){arena,
                         findings,
                         file->path,
                         file->real_directory,
                         .is_named_by_user = file->is_named_by_user,
                         .accepts_placeholders = !file->is_named_by_user};
}

void tf_read_environment_variable_names(TfWalker *walker, TfEnvironmentFile *file,
                                        Arena *scratch_arena) {
  Findings discarded_findings = {.arena = scratch_arena};
  TfReadRequest request =
      tf_make_environment_read_request(file, scratch_arena, &discarded_findings);
  request.is_preview = true;
  const HclBody *body = tf_parse_variable_file(walker, &request, scratch_arena);
  file->info = request.file_info;
  file->is_invalid = !body && discarded_findings.count;
  for (const HclItem *item = body ? body->first_item : nullptr; item; item = item->next)
    if (item->value && hash_map_add_key(walker->arena, &file->variable_name_set, item->name))
      *ARRAY_PUSH(walker->arena, &file->variable_names) = string_copy(walker->arena, item->name);
  arena_release(scratch_arena, (ArenaMark){});
}

size_t tf_count_declared_variables(const TfModuleSource *module, const TfEnvironmentFile *file) {
  size_t count = 0;
  for (size_t i = 0; i < file->variable_names.count; i++)
    count += hash_map_get(&module->variables, file->variable_names.items[i]) != nullptr;
  return count;
}

/* Returns whether `word` occurs in `file_name` between separators, and before the extension. */
static bool has_name_word(const char *file_name, const char *word) {
  const size_t length = strlen(word);
  for (const char *match = file_name; length && (match = strstr(match, word)); match++)
    if ((match == file_name || strchr("-_.", match[-1])) && strspn(match + length, "-_."))
      return true;
  return false;
}

/* Returns how many components of the absolute `module_path` occur in the path of `file`, in the
 * same order. test/a3/gke/input/x.tfvars mirrors a3/gke, and so does a3/gke-prod.tfvars. */
static size_t count_shared_components(const char *module_path, const TfEnvironmentFile *file) {
  const char *directory = file->real_directory, *name = path_get_basename(file->path);
  /* Every module named "terraform" would match terraform.tfvars. */
  size_t count =
      !tf_is_default_variable_file(name) && has_name_word(name, path_get_basename(module_path));
  for (const char *component = module_path, *end; *component; component = end) {
    end = strchrnul(component + 1, '/');
    const size_t length = (size_t)(end - component);
    for (const char *other = directory; *other; other = strchrnul(other + 1, '/')) {
      if (strncmp(other, component, length) != 0 || (other[length] && other[length] != '/'))
        continue;
      directory = other + length;
      count++;
      break;
    }
  }
  return count;
}

/* How well a file fits a module. The members are in descending order of significance. */
typedef struct {
  size_t shared_component_count;
  size_t declared_count;
  bool is_root;
} MatchRank;

static int compare_ranks(MatchRank a, MatchRank b) {
  int order = COMPARE(a.shared_component_count, b.shared_component_count);
  if (!order) order = COMPARE(a.declared_count, b.declared_count);
  return order ? order : COMPARE(a.is_root, b.is_root);
}

/* Returns whether a module without matching blocks fits `file` better than `rank`. Only the nearby
 * ones are parsed. */
static bool has_better_irrelevant_module(const Matcher *matcher, const TfEnvironmentFile *file,
                                         const char *enclosing_directory, MatchRank rank) {
  for (size_t i = 0; i < matcher->real_directories.count; i++) {
    const char *real_path = matcher->real_directories.items[i];
    const size_t shared_count = count_shared_components(real_path, file);
    const bool is_nearer =
        shared_count > rank.shared_component_count || string_equal(real_path, enclosing_directory);
    if ((!is_nearer && (shared_count < rank.shared_component_count ||
                        rank.declared_count == file->variable_names.count)) ||
        find_relevant_module(matcher, real_path))
      continue;
    TfModuleSource *module = tf_read_module_source(
        matcher->walker, hash_map_get(&matcher->directories_by_real_path, real_path), false);
    if (!module) continue;
    tf_parse_module_source(matcher->walker, module);
    if (tf_count_declared_variables(module, file) + is_nearer > rank.declared_count) return true;
  }
  return false;
}

/* Returns the best modules for `file` among those that declare most of its variables. */
static TfModuleSourceList find_best_modules(const Matcher *matcher, const TfEnvironmentFile *file,
                                            const char *enclosing_directory) {
  const size_t min_declared_count = file->is_named_by_user ? 1 : file->variable_names.count / 2 + 1;
  TfModuleSourceList best_modules = {};
  MatchRank best_rank = {};
  for (size_t i = 0; i < matcher->modules->count; i++) {
    TfModuleSource *module = matcher->modules->items[i];
    MatchRank rank = {.declared_count = tf_count_declared_variables(module, file),
                      .is_root = !module->is_called};
    if (rank.declared_count < min_declared_count) continue;
    rank.shared_component_count = count_shared_components(module->real_path, file);
    const int order = compare_ranks(rank, best_rank);
    if (order < 0) continue;
    if (order > 0) best_modules.count = 0;
    best_rank = rank;
    *ARRAY_PUSH(matcher->walker->arena, &best_modules) = module;
  }
  if (best_modules.count && !file->is_named_by_user &&
      has_better_irrelevant_module(matcher, file, enclosing_directory, best_rank))
    best_modules.count = 0;
  return best_modules;
}

/* Adds `file` to `module`, unless the module already has it under another name. */
static void add_file_to_module(TfWalker *walker, TfModuleSource *module,
                               const TfEnvironmentFile *file) {
  tf_read_default_variable_files(walker, module);
  if (hash_map_add_key(walker->arena, &module->variable_file_ids, file->info.inode_key))
    *ARRAY_PUSH(walker->arena, &module->environment_files) = file;
}

/* Returns whether `file` is for `terraform init -backend-config`, whose `region` and `project` are
 * not the module's. */
static bool is_backend_configuration(const TfEnvironmentFile *file) {
  static const char *const arguments[] = {"acl",
                                          "bucket",
                                          "credentials",
                                          "dynamodb_table",
                                          "encrypt",
                                          "impersonate_service_account",
                                          "key",
                                          "kms_key_id",
                                          "prefix",
                                          "profile",
                                          "project",
                                          "region",
                                          "role_arn",
                                          "use_lockfile",
                                          "workspace_key_prefix",
                                          nullptr};
  for (size_t i = 0; i < file->variable_names.count; i++)
    if (!string_equals_any(file->variable_names.items[i], arguments)) return false;
  return hash_map_get(&file->variable_name_set, "bucket");
}

static void match_file(Matcher *matcher, const char *path, bool is_named_by_user) {
  TfWalker *walker = matcher->walker;
  const char *directory = path_get_directory(walker->arena, path);
  if (tf_is_default_variable_file(path_get_basename(path)) &&
      hash_map_get(&matcher->directory_set, directory))
    return;
  TfEnvironmentFile *file = ARENA_NEW(walker->arena, TfEnvironmentFile);
  *file = (TfEnvironmentFile){path, path_resolve(walker->arena, directory),
                              .is_named_by_user = is_named_by_user};
  if (!file->real_directory || terragrunt_has_read_file(walker, path)) return;
  /* Only its unit supplies the other variables. */
  const char *unit_path = path_join(walker->arena, file->real_directory, TERRAGRUNT_UNIT_FILE_NAME);
  if (!is_named_by_user && !hash_map_get(&matcher->directory_set, directory) &&
      path_get_kind(unit_path) != PATH_MISSING)
    return;
  resolve_directories(matcher);
  const char *enclosing_directory = find_enclosing_directory(matcher, file);
  TfModuleSource *enclosing_module = find_relevant_module(matcher, enclosing_directory);
  const bool is_in_module_directory = string_equal(enclosing_directory, file->real_directory);
  if (is_in_module_directory && !enclosing_module) return;
  tf_read_environment_variable_names(walker, file, matcher->scratch_arena);
  if (!is_named_by_user && is_backend_configuration(file)) return;
  const size_t declared_count =
      enclosing_module ? tf_count_declared_variables(enclosing_module, file) : 0;
  TfModuleSourceList modules = {};
  if (!declared_count ||
      (!is_in_module_directory && 2 * declared_count < file->variable_names.count))
    modules = find_best_modules(matcher, file, enclosing_directory);
  if (!modules.count && enclosing_module && (declared_count || file->is_invalid))
    *ARRAY_PUSH(walker->arena, &modules) = enclosing_module;
  for (size_t i = 0; i < modules.count; i++) add_file_to_module(walker, modules.items[i], file);
}

void tf_match_environment_files(TfWalker *walker, const TfModuleSourceList *modules,
                                const StringList *directories) {
  const FileRoot *root = walker->query->file_root;
  if (!modules->count) return;
  Matcher matcher = {walker, modules, directories,
                     .scratch_arena = arena_new_child(walker->query->arena)};
  for (size_t i = 0; i < directories->count; i++)
    hash_map_put(walker->arena, &matcher.directory_set, directories->items[i], directories);
  const StringList *named_paths = &root->selection->named_variable_files;
  for (size_t i = 0; i < named_paths->count; i++) match_file(&matcher, named_paths->items[i], true);
  for (size_t i = 0; !walker->has_explicit_files && i < root->walked_variable_files.count; i++)
    match_file(&matcher, root->walked_variable_files.items[i], false);
}
