#include "eval/terraform/terragrunt/files.h"

#include "eval/terraform/files.h"

/* The approximate costs of a path's components, and of a system call. */
enum { MEMORY_PER_PATH_BYTE = 16, FILE_ACCESS_STEPS = 1000 };

static Arena *reserve_path_memory(TfRun *run, const char *directory, const char *path) {
  return tf_reserve_memory(run, MEMORY_PER_PATH_BYTE * (strlen(directory) + strlen(path)));
}

static const char *get_working_directory(const TfRun *run) {
  return run->walker->is_text_input ? "/" : run->walker->query->file_root->working_directory;
}

const char *terragrunt_resolve_path(TfRun *run, const char *directory, const char *path) {
  if (!directory) directory = get_working_directory(run);
  return tf_normalize_path(reserve_path_memory(run, directory, path),
                           *path == '/' ? "/" : directory, path);
}

const char *terragrunt_make_relative_path(TfRun *run, const char *directory, const char *path) {
  return path_make_relative(reserve_path_memory(run, directory, path), directory, path);
}

const char *terragrunt_get_display_path(TfRun *run, const TerragruntFile *unit, const char *path) {
  return *unit->name == '/' ? path
                            : terragrunt_make_relative_path(run, get_working_directory(run), path);
}

TerragruntPathStatus terragrunt_get_path_status(TfRun *run, const char *path) {
  const TfWalker *walker = run->walker;
  tf_consume_steps(run, FILE_ACCESS_STEPS);
  if (walker->is_text_input || !root_resolve_path(reserve_path_memory(run, "", path),
                                                  walker->query->file_root, nullptr, path))
    return TERRAGRUNT_PATH_INACCESSIBLE;
  return path_get_kind(path) == PATH_MISSING ? TERRAGRUNT_PATH_MISSING : TERRAGRUNT_PATH_EXISTS;
}

const TfValue *terragrunt_new_inaccessible_unknown(TfRun *run) {
  return tf_new_unknown(run, "a Terragrunt file outside the root",
                        "check a directory that contains the unit and the files that it refers to");
}

static TerragruntFile *new_file(TfWalker *walker, const char *path, const char *name) {
  TerragruntFile *file = ARENA_NEW(walker->arena, TerragruntFile);
  file->path = path;
  file->name = string_copy(walker->arena, name);
  return file;
}

/* Reports syntax errors only if `is_named_by_user`, or if `source` may contain a GPU pool. */
static void parse_file(TfWalker *walker, TerragruntFile *file, const Source *source,
                       bool is_named_by_user) {
  Findings discarded_findings = {.arena = walker->arena};
  const bool reports_errors = is_named_by_user || tf_has_definite_keyword(walker, source);
  file->body =
      tf_parse_source(walker->arena, source,
                      string_ends_with(source->name, ".json") ? hcl_parse_tfvars_json : hcl_parse,
                      reports_errors ? walker->query->findings : &discarded_findings);
  if (!file->body) return;
  HCL_FOREACH (block, file->body) {
    if (!block->body || !string_equal(block->name, "locals")) continue;
    HCL_FOREACH (local, block->body)
      if (local->value)
        hash_map_put(walker->arena, &file->declarations.locals, local->name, local->value);
  }
}

static const char *make_absolute_path(const TfWalker *walker, const char *name) {
  return tf_normalize_path(walker->arena,
                           *name == '/' ? "/" : walker->query->file_root->working_directory, name);
}

static TerragruntFile *find_cached_file(const TfWalker *walker, const char *name) {
  const ArenaMark mark = arena_get_mark(walker->arena);
  const TerragruntFile *file =
      hash_map_get(&walker->terragrunt_files, make_absolute_path(walker, name));
  arena_release(walker->arena, mark);
  return (TerragruntFile *)file;
}

bool terragrunt_has_read_file(const TfWalker *walker, const char *name) {
  return find_cached_file(walker, name);
}

TerragruntFile *terragrunt_read_file(TfWalker *walker, const char *name, bool is_named_by_user) {
  TerragruntFile *file = find_cached_file(walker, name);
  if (file) return file;
  file = new_file(walker, make_absolute_path(walker, name), name);
  hash_map_put(walker->arena, &walker->terragrunt_files, file->path, file);
  /* Like a variable file, it may assign a secret to any key. */
  TfReadRequest request = {walker->arena,
                           walker->query->findings,
                           file->name,
                           path_resolve_parent(walker->arena, name),
                           .is_named_by_user = is_named_by_user,
                           .privacy = SOURCE_PRIVATE_DATA};
  if (!tf_read_file(walker, &request) || !request.source) return file;
  walker->query->visit_file(request.source, walker->query->data);
  parse_file(walker, file, request.source, is_named_by_user);
  return file;
}

TerragruntFile *terragrunt_parse_text(TfWalker *walker, const Source *source) {
  TerragruntFile *file = new_file(walker, "/" TERRAGRUNT_UNIT_FILE_NAME, source->name);
  source_increase_privacy(source, SOURCE_PRIVATE_DATA);
  parse_file(walker, file, source, true);
  return file;
}
