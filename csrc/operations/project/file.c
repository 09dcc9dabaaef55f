#include "operations/project/file.h"

#include "catalog/provider.h"
#include "document/root.h"
#include "eval/terraform/paths.h"
#include "operations/operation.h"
#include "operations/project/key_location.h"
#include "operations/project/search.h"
#include "rules/regions.h"

/* The directory that paths are relative to, and the root that confines them. */
typedef struct {
  const char *directory, *real_directory, *real_root;
} PathBase;

typedef struct {
  Arena *arena;
  ProjectFile *file;
  PathBase base, script_base;
  SourceLocation location; /* Of the value being read. */
} OptionReader;

[[noreturn]] PRINTF_LIKE(2, 3) static void raise_error(const OptionReader *reader,
                                                       const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = string_vformat(reader->arena, format, arguments);
  va_end(arguments);
  Locator locator = {};
  locator_seek(&locator, reader->location);
  RAISE_ERROR(reader->arena, ACCEL_ERROR_INVALID, "%s:%u: %s", reader->location.source->name,
              locator.line, message);
}

static void require_type(const OptionReader *reader, bool is_valid, const char *name,
                         const char *expected, const Node *value) {
  if (is_valid) return;
  raise_error(reader, "%s: expected %s, got %s", name, expected,
              value->tag ? string_format(reader->arena, "a value created by %s", value->tag)
              : value->kind == NODE_MAP ? "a table with named keys"
                                        : node_describe(reader->arena, value));
}

static OptionReader make_member_reader(const OptionReader *reader, const Node *member) {
  OptionReader member_reader = *reader;
  member_reader.location = key_location_find_key(reader->location, member->key);
  return member_reader;
}

static bool is_plain_map(const Node *value) { return value->kind == NODE_MAP && !value->tag; }

/* Returns `value`, a string or a list of them, as a list whose items are located. */
static const Node *read_strings(const OptionReader *reader, const char *name, const Node *value) {
  const bool is_string = value->kind == NODE_STRING;
  require_type(reader,
               is_string || value->kind == NODE_LIST || (is_plain_map(value) && !value->count),
               name, "a string or a list of them", value);
  Node *list = node_new(reader->arena, NODE_LIST);
  SourceLocation location = reader->location;
  for (const Node *item = is_string ? value : value->first; item;
       item = is_string ? nullptr : item->next) {
    require_type(reader, item->kind == NODE_STRING && *item->text, name, "non-empty strings", item);
    location = key_location_find_string(location, item->text);
    node_append(list, node_new_string(reader->arena, item->text))->location = location;
  }
  return list;
}

/* Returns `relative_path` as the report shows it. A path outside the root is not accessed. */
static const char *resolve_path(const OptionReader *reader, const char *name,
                                const char *relative_path, PathKind kind) {
  Arena *arena = reader->arena;
  const PathBase *base = &reader->base;
  FileRoot root = {.arena = arena_new_child(arena), .working_directory = base->real_directory};
  root_add_path(&root, base->real_root);
  const char *quoted_path = string_quote(arena, relative_path),
             *real_path = root_resolve_path(arena, &root, base->real_directory, relative_path);
  arena_free(root.arena);
  if (!real_path)
    raise_error(reader, "%s: %s is outside the root, %s", name, quoted_path, base->real_root);
  const PathKind actual_kind = path_get_kind(real_path);
  if (actual_kind != kind)
    raise_error(reader, "%s: %s %s", name, quoted_path,
                actual_kind == PATH_MISSING
                    ? string_format(arena, "does not exist in %s", base->real_directory)
                : kind == PATH_FILE ? "is not a regular file"
                                    : "is not a directory");
  const char *path =
      tf_normalize_path(arena, *relative_path == '/' ? "/" : base->directory, relative_path);
  return string_equal(path_resolve(arena, path), real_path) ? path : real_path;
}

static StringList read_file_paths(const OptionReader *reader, const char *name, const Node *value) {
  StringList paths = {};
  OptionReader item_reader = *reader;
  NODE_FOREACH (item, read_strings(reader, name, value)) {
    item_reader.location = item->location;
    *ARRAY_PUSH(reader->arena, &paths) = resolve_path(&item_reader, name, item->text, PATH_FILE);
  }
  return paths;
}

static void read_exclusions(const OptionReader *reader, const Node *value) {
  OptionReader item_reader = *reader;
  NODE_FOREACH (item, read_strings(reader, value->key, value)) {
    item_reader.location = item->location;
    const StringList components = string_split(reader->arena, item->text, "/");
    if (string_list_contains(&components, "..") || *item->text == '!')
      raise_error(&item_reader, "exclude: %s %s", string_quote(reader->arena, item->text),
                  *item->text == '!' ? "is a negation, which is not supported"
                                     : "is outside the directory that this file applies to");
    selection_add_relative_exclusion(reader->arena, &reader->file->exclusions, item->text);
  }
}

static bool has_terraform_source(Arena *arena, const char *directory) {
  const StringList names = directory_list_names(arena, directory);
  for (size_t i = 0; i < names.count; i++)
    if (tf_is_source_file(names.items[i])) return true;
  return false;
}

/* Returns the real path of the nearest module in or above the directory of `path`, or nullptr. */
static const char *find_enclosing_module(const OptionReader *reader, const char *path) {
  Arena *arena = reader->arena;
  const char *directory = path_resolve(arena, path_get_directory(arena, path));
  for (; directory && path_is_inside(arena, reader->file->real_directory, directory);
       directory = path_get_directory(arena, directory)) {
    if (has_terraform_source(arena, directory)) return directory;
    if (string_equal(directory, "/")) break;
  }
  return nullptr;
}

/* `module_directory` is a real path, or nullptr to infer it from each file. */
static void add_variable_files(const OptionReader *reader, ProjectEnvironment *environment,
                               const Node *value, const char *module_directory) {
  const char *name = string_format(reader->arena, "environments.%s", environment->name);
  const StringList paths = read_file_paths(reader, name, value);
  if (module_directory && !paths.count)
    raise_error(reader, "%s: expected a variable file for %s", name,
                string_quote(reader->arena, value->key));
  for (size_t i = 0; i < paths.count; i++)
    *ARRAY_PUSH(reader->arena, &environment->files) = (ProjectVariableFile){
        paths.items[i],
        module_directory ? module_directory : find_enclosing_module(reader, paths.items[i])};
}

static ProjectEnvironment read_environment(const OptionReader *reader, const Node *value) {
  Arena *arena = reader->arena;
  ProjectEnvironment environment = {.name = value->key};
  if (!is_plain_map(value)) add_variable_files(reader, &environment, value, nullptr);
  NODE_FOREACH (files, is_plain_map(value) ? value : nullptr) {
    const OptionReader module_reader = make_member_reader(reader, files);
    const char *name = string_format(arena, "environments.%s: the module directory", value->key),
               *directory = resolve_path(&module_reader, name, files->key, PATH_DIRECTORY);
    if (!has_terraform_source(arena, directory))
      raise_error(&module_reader, "%s %s has no Terraform source", name,
                  string_quote(arena, files->key));
    add_variable_files(&module_reader, &environment, files, path_resolve(arena, directory));
  }
  return environment;
}

static void read_environments(const OptionReader *reader, const Node *value) {
  require_type(reader, is_plain_map(value), value->key,
               "a table of variable files by name, such as { prod = \"prod.tfvars\" }", value);
  ProjectEnvironmentList *environments = ARENA_NEW(reader->arena, ProjectEnvironmentList);
  NODE_FOREACH (member, value) {
    const OptionReader member_reader = make_member_reader(reader, member);
    *ARRAY_PUSH(reader->arena, environments) = read_environment(&member_reader, member);
  }
  reader->file->environments = environments;
}

static void read_region(const OptionReader *reader, const Node *value) {
  require_type(reader, regions_is_name(node_as_string(value)), value->key,
               regions_format_expected_name(reader->arena), value);
  reader->file->region = value->text;
}

static void read_strict(const OptionReader *reader, const Node *value) {
  require_type(reader, value->kind == NODE_BOOLEAN, value->key, "true or false", value);
  reader->file->is_strict = value->boolean;
}

static void read_ignored_ids(const OptionReader *reader, const Node *value) {
  reader->file->ignored_ids = read_strings(reader, value->key, value);
}

static StringList read_script_file_paths(const OptionReader *reader, const Node *value) {
  OptionReader script_reader = *reader;
  script_reader.base = reader->script_base;
  return read_file_paths(&script_reader, value->key, value);
}

static void read_catalogs(const OptionReader *reader, const Node *value) {
  reader->file->catalog_paths = read_script_file_paths(reader, value);
}

static void read_listings(const OptionReader *reader, const Node *value) {
  reader->file->listing_paths = read_script_file_paths(reader, value);
}

static const struct {
  const char *key;
  void (*read)(const OptionReader *reader, const Node *value);
} project_options[] = {
    {"catalog", read_catalogs},   {"environments", read_environments}, {"exclude", read_exclusions},
    {"ignore", read_ignored_ids}, {"listing", read_listings},          {"region", read_region},
    {"strict", read_strict},
};

static void read_option(const OptionReader *reader, const Node *member) {
  Arena *arena = reader->arena;
  StringList keys = {};
  FuzzyMatcher matcher = {.query = member->key};
  for (size_t i = 0; i < COUNT_OF(project_options); i++) {
    if (string_equal(member->key, project_options[i].key)) {
      project_options[i].read(reader, member);
      return;
    }
    *ARRAY_PUSH(arena, &keys) = project_options[i].key;
    fuzzy_matcher_add_candidate(&matcher, project_options[i].key);
  }
  const char *suggestion = fuzzy_matcher_get_match(&matcher);
  raise_error(reader, "unknown key %s; %s", string_quote(arena, member->key),
              suggestion ? string_format(arena, "did you mean %s?", suggestion)
                         : string_format(arena, "valid keys are %s",
                                         string_list_format_series(arena, &keys, "and")));
}

/* Whoever can change the checked files controls a link, so its target must be Lua in the root. */
static const Source *read_source(Arena *arena, const ProjectFile *file, const char *real_root) {
  const char *path = path_join(arena, file->directory, PROJECT_FILE_NAME),
             *real_path = path_resolve(arena, path);
  if (!real_path || !path_is_inside(arena, real_root, real_path) ||
      !string_ends_with(real_path, ".lua") || path_get_kind(real_path) != PATH_FILE)
    RAISE_ERROR(arena, ACCEL_ERROR_IO,
                "cannot read %s: expected a regular file, or a link to a .lua file in the root",
                path);
  return source_read(arena, path);
}

static void run_script(Operation *operation, Arena *arena, ProjectFile *file,
                       const PathBase *base) {
  ProjectScript *script = &file->script;
  if (!script->source) script->source = read_source(arena, file, base->real_root);
  script->directory = base->directory;
  script->root = project_rebase_path(arena, base->real_root, base->real_directory, base->directory);
  Findings *errors = ARENA_NEW(arena, Findings);
  errors->arena = arena;
  script->context =
      (ReadContext){.arena = arena, .findings = errors, .variables = node_new(arena, NODE_MAP)};
  operation->context->sandbox.run_project_script(operation, script);
  if (errors->count)
    RAISE_ERROR(arena, ACCEL_ERROR_INVALID, "%s", finding_format(arena, errors->items));
}

static PathBase make_path_base(const Operation *operation, Arena *arena, const char *directory,
                               const char *real_directory) {
  return (PathBase){directory, real_directory,
                    project_find_root(arena, operation->options->root, real_directory)};
}

void project_file_run(Operation *operation, Arena *arena, ProjectFile *file) {
  const PathBase base = make_path_base(operation, arena, file->directory, file->real_directory);
  const PathBase script_base =
      file->real_script_directory
          ? make_path_base(operation, arena, file->script.directory, file->real_script_directory)
          : base;
  run_script(operation, arena, file, &script_base);
  const Node *options = file->script.returned_value;
  if (!options) return;
  const OptionReader reader = {arena, file, base, script_base, file->script.return_location};
  require_type(&reader, is_plain_map(options), "the result", "a table of options", options);
  NODE_FOREACH (member, options) {
    const OptionReader member_reader = make_member_reader(&reader, member);
    if (member->kind != NODE_NULL) read_option(&member_reader, member);
  }
}
